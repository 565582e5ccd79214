"""The part of a script that leads to its calls and its loops. The rest is never run."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from linreg_spec.drivers.inputs import Inputs
from linreg_spec.drivers.outline import Outline
from linreg_spec.drivers.syntax import Block, Span, Syntax
from linreg_spec.worker import flow
from linreg_spec.worker.survey import Definition

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Step:
    """A statement, or a call of the author's function within one whose result is dropped."""

    span: Span
    reads: set[str]
    sets: set[str]
    """What it may change, and so what cannot be trusted if it does not run."""
    matters: bool
    """It calls one of the author's functions, or holds a loop that may descend."""
    prepares: bool
    """It may set what its text does not name, as in loading data."""
    obstacle: str
    """Why it cannot be run as its author runs it."""


def steps(outline: Outline, inputs: Inputs, file: str) -> list[Step]:
    """Those that matter, and those that they need."""
    found: list[Step] = []
    needed: set[str] = set()
    for step in reversed(list(_steps(outline, inputs, file))):
        if step.matters or step.sets & needed or (step.prepares and found):
            found.append(step)
            needed |= step.reads
    return found[::-1]


def _steps(outline: Outline, inputs: Inputs, file: str) -> Iterator[Step]:
    syntax, language, survey = outline.files[file], outline.language, outline.survey
    loops, variables = {loop.node for loop in survey.loops}, _sets(syntax.tree)
    for span, whole in _statements(syntax):
        nodes = list(flow.within(whole))
        if theirs := _set_by_other_scripts(outline, file, whole):
            yield Step(span, set(), theirs, False, False, "it runs another script")
        # Where a change through one name may reach another, no statement can be left out.
        prepares = language.changes_in_place or bool(_called(nodes) & language.preparing)
        as_it_is = prepares or _sets(whole) or loops & {*nodes}
        for part in [whole] if as_it_is else _own_calls(outline, whole):
            nodes = [part, *flow.within(part)]
            called = survey.reached(n for one in _own_calls(outline, part) for n in ast.walk(one))
            inner = [node for one in called for node in one.nodes]
            reads = flow.mentioned(nodes).union(*map(inputs.shared, called))
            shared = {n for node in inner if isinstance(node, ast.Global) for n in node.names}
            yield Step(
                syntax.spans.get(part, span),
                reads,
                _sets(part) | shared | (reads & variables if language.changes_in_place else set()),
                bool(called) or any(node in loops for node in _at_once(part)),
                prepares,
                _obstacle(outline, file, [*nodes, *inner], called, span[1]),
            )


def _statements(syntax: Syntax) -> Iterator[tuple[Span, ast.Module]]:
    """Those of the text, each of which may be several of the tree."""
    body = [one for one in syntax.tree.body if one in syntax.spans]
    end = 0
    for start, stop in sorted(map(syntax.spans.__getitem__, body), key=lambda s: (s[0], -s[1])):
        same = [one for one in body if start <= syntax.spans[one][0] < stop]
        if stop > end and not all(isinstance(one, _DEFINITIONS) for one in same):
            yield (start, stop), ast.Module(same, [])
        end = max(end, stop)


def _set_by_other_scripts(outline: Outline, file: str, statement: ast.Module) -> set[str]:
    """Of a file that it names, only the definitions are loaded."""
    nodes = list(flow.within(statement))
    texts = (str(node.value) for node in nodes if isinstance(node, ast.Constant))
    stems = {Path(text.replace("\\", "/")).stem for text in texts} | flow.mentioned(nodes)
    others = (
        one for name, one in outline.files.items() if name != file and Path(name).stem in stems
    )
    return set().union(*(_sets(one.tree) for one in others))


def _obstacle(
    outline: Outline, file: str, nodes: list[ast.AST], called: list[Definition], end: int
) -> str:
    if _called(nodes) & outline.language.prompts:
        return "it asks for input"
    # Only the last definition of a name is loaded.
    spans, own = outline.files[file].spans, [one for one in called if one.file == file]
    replaced = {one.name for one in own if one.replaced}
    if any(one.name in replaced and spans[one.node][0] > end for one in own):
        return "it calls a function that is replaced further down"
    return ""


def _called(nodes: list[ast.AST]) -> set[str]:
    return flow.mentioned(node.func for node in nodes if isinstance(node, ast.Call))


def _sets(scope: ast.AST) -> set[str]:
    # In R, `names(X) <- …` changes X.
    targets = (one.target for one in flow.changes(flow.within(scope)))
    inside = (one.args[0] if isinstance(one, ast.Call) and one.args else one for one in targets)
    return {flow.variable(one) or "" for one in inside} - {"", "return"}


def _at_once(node: ast.AST) -> Iterator[ast.AST]:
    """All in it but the callbacks, which may be called at any time."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, _DEFINITIONS) and not (
            isinstance(child, Block) and isinstance(node, ast.Call)
        ):
            yield from _at_once(child)


def _own_calls(outline: Outline, node: ast.AST) -> Iterator[ast.AST]:
    """The outermost ones."""
    inside: set[ast.AST] = set()
    for one in _at_once(node):
        if isinstance(one, ast.Call) and one not in inside and outline.survey.named([one.func]):
            inside |= {*ast.walk(one)}
            yield one
