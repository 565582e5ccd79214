"""Every small edit of some statements that would mend a slip of the hand."""

import ast
import builtins
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise, permutations, product
from operator import attrgetter

import numpy as np

from linreg_spec.binding.hints import Hint, hint, names_the_past
from linreg_spec.binding.loading.facts import DRAWS
from linreg_spec.diagnosis.fixes import expression_slips
from linreg_spec.diagnosis.fixes.code import ATOM, PRODUCT, Code, Edit, binding
from linreg_spec.diagnosis.fixes.expression_slips import Vocabulary, is_variable, likeness, swapped
from linreg_spec.worker import flow

_MOST_PHRASES, _LONGEST_PHRASE, _MOST_NAMES, _USUAL = 14, 24, 40, 4.5
_TOKENS = re.compile(r"\w+|\W")
_UPDATES = {
    "=": "+= -= /=",
    "+=": "-= = *=",
    "-=": "+= =",
    "=-": "-=",
    "=+": "+=",
    "/=": "*= =",
    "*=": "/= -=",
    "//=": "/=",
}
_IMPORTS = {
    "np": "numpy as np",
    "pd": "pandas as pd",
    "math": "math",
    "random": "random",
    "numpy": "numpy",
}
_TURNED = str.maketrans("<>", "><")
_LIBRARIES = ("np", "numpy", "torch", "math")
SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Return, ast.Expr)
_NESTING = (ast.For, ast.While, ast.If, ast.With)


def edits(
    code: Code, chosen: Collection[ast.stmt], scope: Vocabulary
) -> dict[ast.stmt, Iterator[Edit]]:
    """Of each chosen statement, the most natural first. `scope` has the words from outside."""
    words, by_cost = _vocabulary(code, chosen, scope), attrgetter("cost")

    def of(statement: ast.stmt, owner: ast.AST, block: list[ast.stmt]) -> Iterator[Edit]:
        nodes = list(_expressions(statement))
        found = [edit for node in nodes for edit in expression_slips.edits(code, node, words)]
        found += _statement(code, statement, words)
        for twin in _twins(code, statement, block, chosen):
            found += filter(None, [_in_both(code, edit, statement, twin) for edit in _usual(found)])
        if any(isinstance(node, ast.Slice) for node in nodes):
            found += filter(None, [_throughout(code, edit, statement) for edit in _usual(found)])
        if code.stands_alone(statement):
            found += _moves(code, owner, block, block.index(statement), chosen)
            found += _lines_left_out(code, statement, block, words)
            found += _done_again(code, statement, block)
        yield from sorted(_usual(found), key=by_cost)
        found += (edit for node in nodes for edit in expression_slips.omissions(code, node, words))
        yield from sorted((edit for edit in found if edit.cost >= _USUAL), key=by_cost)

    return {
        one: of(one, owner, block)
        for owner, block in code.blocks()
        for one in block
        if one in chosen
    }


def _usual(found: list[Edit]) -> list[Edit]:
    return [edit for edit in found if edit.cost < _USUAL]


def _twins(
    code: Code, statement: ast.stmt, block: list[ast.stmt], chosen: Collection[ast.stmt]
) -> list[ast.stmt]:
    """A later line that may have been copied from it, as the intercept's is from the slope's."""
    later = (one for one in block[block.index(statement) + 1 :][:2] if one in chosen)
    simple = (one for one in later if type(one) is type(statement) in SIMPLE)
    return [one for one in simple if likeness(code.of(statement), code.of(one)) > 0.6][:1]


def _in_both(code: Code, edit: Edit, statement: ast.stmt, twin: ast.stmt) -> Edit | None:
    """With the same change made in the twin, whose slip may hide that the first was mended."""
    first, (start, end) = code.span(statement)[0], code.span(twin)
    head = edit.text[: len(edit.text) - len(code.text) + start]
    text, count = _repeated(code.text[first:start], head[first:], code.text[start:end])
    return Edit(head + text + code.text[end:], edit.reason, edit.cost + 1.2) if count == 1 else None


def _throughout(code: Code, edit: Edit, statement: ast.stmt) -> Edit | None:
    """With the change made all through the statement, as at both ends of a slice."""
    start, end = code.span(statement)
    own = code.text[start:end]
    changed = edit.text[start : len(edit.text) - len(code.text) + end]
    text, count = _repeated(own, changed, own)
    is_apt = count > 1 and edit.text.endswith(code.text[end:])
    return Edit(code.spliced(start, end, text), edit.reason, edit.cost + 0.3) if is_apt else None


def _repeated(before: str, after: str, text: str) -> tuple[str, int]:
    """The text with what makes `before` into `after` done wherever it can be, and how often."""
    old, new = _TOKENS.findall(before), _TOKENS.findall(after)
    first = next((k for k, pair in enumerate(zip(old, new, strict=False)) if len({*pair}) > 1), 0)
    while len(old) > first + 1 and len(new) > first and old[-1] == new[-1]:
        del old[-1], new[-1]
    was, now = "".join(old[first:]), "".join(new[first:])
    opening, closing = r"(?<!\w)(?<!\d\.)" * was[:1].isalnum(), r"(?!\w|\.\d)" * was[-1:].isalnum()
    pattern = opening + re.escape(was) + closing
    return re.subn(pattern, lambda _: now, text) if was.strip() else (text, 0)


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    """Those that are values: not the name of a function, nor what is inside a block."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.stmt, ast.JoinedStr, ast.arguments)):
            continue
        is_called = child is getattr(node, "func", None)
        is_library = flow.variable(child) in _LIBRARIES and not isinstance(child, ast.Subscript)
        is_text = isinstance(child, ast.Constant) and not isinstance(child.value, (int, float))
        if isinstance(child, ast.expr) and not (is_called or is_library or is_text):
            yield child
        if not (is_variable(child) or is_library):
            yield from _expressions(child)


def _vocabulary(code: Code, chosen: Collection[ast.stmt], scope: Vocabulary) -> Vocabulary:
    nodes = list(ast.walk(code.root))
    values = [one for node in nodes if isinstance(node, ast.stmt) for one in _expressions(node)]
    near = [one for node in nodes if node in chosen for one in _expressions(node)]
    given = [node.arg for node in nodes if isinstance(node, ast.arg) and node.arg != "self"]
    named = [code.of(one) for one in (*near, *values) if is_variable(one)]
    read = {code.of(one) for one in values if isinstance(getattr(one, "ctx", None), ast.Load)}
    names = [name for name in dict.fromkeys([*named, *given, *scope.names]) if name != "_"]
    phrases = {
        code.of(one): binding(one)
        for one in (*near, *values)
        if not is_variable(one) and len(code.of(one)) <= _LONGEST_PHRASE and flow.variables(one)
        if isinstance(one, (ast.Subscript, ast.Attribute))
        or isinstance(getattr(one, "op", None), (ast.Pow, ast.Sub, ast.Mult))
        or code.of(one).startswith("len(")
    }
    phrases = dict(sorted(phrases.items(), key=lambda one: one[1] == PRODUCT)[:_MOST_PHRASES])
    # The first entry of θ, where the code takes the others.
    sliced = (one for one in values if isinstance(getattr(one, "slice", None), ast.Slice))
    phrases |= {f"{flow.variable(one)}[0]": ATOM for one in sliced if flow.variable(one)}
    vectors = [name for name in names if flow.last_part(name.lower()).startswith("y")]
    phrases |= {f"len({name})": ATOM for name in vectors[:1]}
    # An entry of the features may be just what is missing.
    counters = [
        code.of(n.target) for n in nodes if isinstance(n, ast.For) and is_variable(n.target)
    ]
    counters += [name for name in given if re.search(rf"\[{name}\]", code.text) or name not in read]
    tables = [name for name in names if hint(name) == Hint.FEATURES][:1]
    indices = [f"[{i}]" for i in counters[-1:]] + [
        f"[{i}][{j}]" for i, j in permutations(counters[-2:], 2)
    ]
    entries = [(table + index, ATOM) for table in tables for index in indices]
    made_of = {change.name: flow.variables(change.value) for change in flow.changes(nodes)}
    # Twice, to see through a prediction and a residual.
    for _ in range(2):
        made_of = {k: v.union(*(made_of.get(n, ()) for n in v)) for k, v in made_of.items()}
    return replace(
        scope,
        names=[name for name in names if name not in (scope.numpy, *scope.functions)][:_MOST_NAMES],
        idle=frozenset(names) - read,
        made_of=made_of,
        phrases=[*phrases.items(), *entries],
        indices=_indices(code, values),
    )


def _indices(code: Code, values: Collection[ast.AST]) -> list[str]:
    picks = (one for one in values if isinstance(one, ast.Subscript) and flow.variables(one.slice))
    return [*dict.fromkeys(code.of(one.slice) for one in picks)][:5]


def _statement(code: Code, statement: ast.stmt, words: Vocabulary) -> Iterator[Edit]:
    if isinstance(statement, (ast.Assign, ast.AugAssign)):
        target = statement.target if isinstance(statement, ast.AugAssign) else statement.targets[-1]
        start, end = code.between(target, statement.value)
        end += isinstance(statement.value, (ast.UnaryOp, ast.BinOp)) and code.text[end] in "+-"
        own = code.text[start:end]
        is_written_out = flow.variables(statement.value) <= {*_LIBRARIES}
        is_a_setting = own == "=" and statement in code.body and is_written_out
        for other in _UPDATES.get(own, "").split() * (not is_a_setting):
            cost = {"+=-=": 0.8, "-=+=": 3.2}.get(own + other, 1.3)
            # A value that starts from the variable has not lost it.
            starts = code.of(statement.value).lstrip("(").startswith(f"{code.of(target)} ")
            cost += 2.5 * (own == "=" and starts)
            reason = f"`{own}` stands where `{other}` belongs"
            # As in `a =+ b`, or `a -= a - b`.
            is_doubled = other == "=" and code.of(statement.value).startswith(
                f"{code.of(target)} {own[0]}"
            )
            is_a_typo = own == other[::-1] == "=+" or is_doubled
            yield Edit(
                code.spliced(start, end, other), reason, 0.6 if is_a_typo else cost, is_a_typo
            )
        if own == "=" and is_variable(target) and is_variable(statement.value):
            yield from swapped(code, [target, statement.value])
            yield from _copies(code, target, statement.value)
        for first, second in pairwise(getattr(statement, "targets", [])):
            for one, rest in ((first, second), (second, first)):
                text = code.spliced(code.span(first)[0], code.span(second)[1], code.of(rest))
                yield Edit(text, f"`{code.of(one)}` must stay as it is", 1.6)
        yield from swapped(code, results := getattr(target, "elts", []))
        given = flow.arguments(statement.value) if results else []
        for first, last in zip(given, given[len(results) - 1 :], strict=False):
            text = ", ".join(map(code.of, results))
            reason = f"each step must start from `{text}`"
            span = code.span(first)[0], code.span(last)[1]
            yield Edit(code.spliced(*span, text), reason, 2.4)
            line, row = f"{code.text[slice(*span)]} = {text}", code.rows(statement).stop
            yield Edit(code.inserted(line, row, code.indent(statement)), reason, 2.5)
        if isinstance(statement, ast.AugAssign):
            whole = f"= {code.of(target)} {own[:-1]} {code.of(statement.value, 2)}"
            text = code.spliced(start, code.span(statement)[1], whole)
            yield Edit(text, f"`{own}` changes the array in place", 3.5)
        elif isinstance(step := statement.value, ast.BinOp) and code.of(step.left) == code.of(
            target
        ):
            sign = code.sign(step)
            text = code.spliced(start, code.span(statement)[1], f"{sign}= {code.of(step.right)}")
            yield Edit(text, "this makes a new array, and leaves the old one as it was", 3.2)
    if isinstance(statement, ast.Expr):
        start, value = code.span(statement)[0], statement.value
        if isinstance(value, ast.Compare) and isinstance(value.ops[0], ast.Eq):
            text = code.spliced(*code.between(value.left, value.comparators[0]), "=")
            yield Edit(text, "`==` only compares, where `=` assigns", 0.3, is_a_typo=True)
        yield Edit(code.spliced(start, start, "return "), "`return` is left out", 1.5)
        passed = [code.of(one) for one in flow.arguments(value) if is_variable(one)]
        for name in (*words.names, *map(", ".join, pairwise(passed))):
            text = code.spliced(start, start, f"{name} = ")
            yield Edit(text, f"the result is not kept in `{name}`", 3)
    if isinstance(statement, ast.FunctionDef) and not isinstance(statement.body[-1], ast.Return):
        kept = [
            code.of(c.target) for c in flow.changes(flow.within(statement)) if _is_written(c.target)
        ]
        kept = list(dict.fromkeys(kept[::-1]))
        for result in (
            *kept,
            *(f"{b}, {a}" for a, b in pairwise(kept)),
            *map(", ".join, pairwise(kept)),
        ):
            text = code.inserted(
                f"return {result}", statement.end_lineno or 0, code.indent(statement.body[0])
            )
            yield Edit(text, "`return` is left out", 2)
    if isinstance(statement, (ast.For, ast.While)):
        yield from _resets(code, statement)
        for line, reason in _carries(code, statement):
            yield Edit(_supplied(code, line, statement, ast.Pass()), reason, 1.5)


def _copies(code: Code, *pair: ast.expr) -> Iterator[Edit]:
    """Two names that are set to each other more than once stay one array until each is a copy."""
    either = "|".join(re.escape(code.of(one)) for one in pair)
    text, count = re.subn(
        rf"(?m)^(\s*({either}) *= *({either}))(?= *(#|$))", r"\1.copy()", code.text
    )
    if count > 1:
        yield Edit(text, expression_slips.NO_COPY, 2.4)


def _is_written(target: ast.AST) -> bool:
    """A change by `return`, or by a call, has a made-up target."""
    return is_variable(target) and hasattr(target, "lineno")


def _resets(code: Code, loop: ast.For | ast.While) -> Iterator[Edit]:
    """A sum, or a library's gradient, must start each pass at zero."""
    nodes, first = list(flow.within(loop)), loop.body[0]
    calls = [node.func for node in nodes if isinstance(node, ast.Call)]
    steps = [code.of(f.value) for f in calls if isinstance(f, ast.Attribute) and f.attr == "step"]
    lines = [f"{optimiser}.zero_grad()" for optimiser in steps]
    held = [code.of(n.value) for n in nodes if isinstance(n, ast.Attribute) and n.attr == "grad"]
    cleared = [f"{name}.grad = None" for name in dict.fromkeys(held)]
    lines += [*cleared, "\n".join(cleared)]
    inner = (node for one in nodes if isinstance(one, ast.For) for node in flow.within(one))
    # Each parameter may have a total of its own over the rows.
    lines += [*_zeros(code, nodes), "\n".join(_zeros(code, inner))]
    reason, indent = "the gradient is not set back to zero for each step", code.indent(first)
    for line in filter(None, lines):
        yield Edit(
            code.inserted(line, first.lineno - 1, indent), reason, 2.6 + line.endswith("= 0")
        )
    # A loop over the parameters can clear each only once it has stepped.
    for name in {*held} & flow.variables(getattr(loop, "target", ast.Pass())):
        yield Edit(code.inserted(f"{name}.grad.zero_()", code.rows(loop).stop, indent), reason, 2.5)


def _zeros(code: Code, nodes: Iterable[ast.AST]) -> list[str]:
    """A line for each variable that is added to."""
    sums = (c for c in flow.changes(nodes) if c.increment and _is_written(c.target))
    own = (c for c in sums if c.name in flow.variables(c.value))
    return [*dict.fromkeys(f"{code.of(change.target)} = 0" for change in own)]


def _carries(code: Code, loop: ast.For | ast.While) -> Iterator[tuple[str, str]]:
    """What a new value is compared with must become that value. Each line has its reason."""
    nodes = list(flow.within(loop))
    changed = {change.name for change in flow.changes(nodes)}
    tested = {part for node in nodes if isinstance(node, ast.Compare) for part in ast.walk(node)}
    for one in nodes:
        if isinstance(one, ast.BinOp) and isinstance(one.op, ast.Sub):
            sides = (code.of(side) for side in (one.left, one.right) if is_variable(side))
            for old, new in permutations(sides, 2):
                if new in changed and old not in changed and (one in tested or names_the_past(old)):
                    yield f"{old} = {new}", f"`{old}` is never brought up to date"


def _counts(code: Code, loop: ast.For | ast.While) -> Iterator[tuple[str, str]]:
    """Likewise, what is compared with a limit must count the passes."""
    nodes = list(flow.within(loop))
    moving = {one.name for one in flow.changes(nodes) if flow.variables(one.value)}
    for test in (one for one in nodes if isinstance(one, ast.Compare) and is_variable(one.left)):
        if (name := code.of(test.left)) not in moving and isinstance(loop, ast.While):
            sign = "-" if code.of(test.comparators[0]) == "0" else "+"
            yield f"{name} {sign}= 1", f"`{name}` does not count the passes"


def _lines_left_out(
    code: Code, statement: ast.stmt, block: list[ast.stmt], words: Vocabulary
) -> Iterator[Edit]:
    """Next to a statement: one that is commented out, a library's, or its twin for another name."""
    rows, indent, text = code.rows(statement), code.indent(statement), code.of(statement)
    for row in (rows.start - 1, rows.stop):
        if found := re.fullmatch(
            r"\s*#\s*(\S+\(\)|\S+ *[-+/]?=.*)\s*", "".join(code.lines[row:][:1])
        ):
            line = code.inserted(found[1], row, indent, slice(row, row + 1))
            yield Edit(line, "this line is commented out", 2.5)
    if not isinstance(statement, (ast.Assign, ast.AugAssign, ast.Expr)):
        return
    read = [code.of(one) for one in _expressions(statement) if is_variable(one)]
    lines = [f"{name}.step()" for name in re.findall(r"([\w.]+)\.zero_grad\(", code.text)]
    lines += [f"{name}.backward()" for name in words.names if lines and hint(name) == Hint.COST]
    for line in (line for line in lines if line.rpartition(".")[2] not in code.text):
        yield Edit(code.inserted(line, rows.stop, indent), f"`{line}` is left out", 2.6)

    def renamed(text: str, old: str, new: str) -> str:
        return re.sub(rf"(?<![\w.]){re.escape(old)}\b", new, text)

    beside = [*map(code.of, block)]
    for own, name in product(read[:1], (name for name in words.names if name not in read)):
        twin, reason = renamed(text, own, name), f"the line for `{name}` is left out"
        listed = re.search(rf"\b{re.escape(own)}, *{re.escape(name)}\b", code.text)
        # The two may have a line each for something else.
        together = listed or any(one != renamed(one, own, name) in beside for one in beside)
        yield Edit(code.inserted(twin, rows.stop, indent), reason, 2 if together else 3.9)
        for old, new in product(dict.fromkeys(read[1:]), sorted(words.idle)[:3]):
            yield Edit(code.inserted(renamed(twin, old, new), rows.stop, indent), reason, 3.8)
        if own in words.idle:
            kept = code.inserted(f"{name} = {own}", code.rows(*block).stop, indent)
            yield Edit(kept, f"`{own}` is not kept in `{name}`", 3.4)


def _done_again(code: Code, loop: ast.stmt, block: list[ast.stmt]) -> Iterator[Edit]:
    """What is worked out before a loop, from something that the loop changes, is due there too."""
    if not isinstance(loop, flow.LOOPS):
        return
    changed, indent = _set_by(flow.within(loop)), code.indent(loop.body[0])
    before = (one for one in block[: block.index(loop)] if isinstance(one, ast.Assign))
    for one in flow.changes(before):
        sources = flow.values(one.value) & changed
        if sources and one.name in flow.variables(loop) - changed:
            renewing = (line for line in loop.body if sources & _set_by(ast.walk(line)))
            for row in (*(code.rows(line).stop for line in renewing), loop.body[0].lineno - 1):
                text = code.inserted(code.of(one.statement), row, indent)
                yield Edit(text, f"`{one.name}` is not worked out again in the loop", 2.2)


def _set_by(nodes: Iterable[ast.AST]) -> set[str]:
    return {change.name for change in flow.changes(nodes)}


def _moves(
    code: Code, owner: ast.AST, block: list[ast.stmt], index: int, chosen: Collection[ast.stmt]
) -> Iterator[Edit]:
    """Of a statement, alone or with those after it, as an intercept's goes with a slope's."""
    for end in sorted({*range(index + 1, min(index + 5, len(block))), len(block)}):
        group, several = block[index:end], end > index + 1
        if not all(one in chosen or not isinstance(one, flow.LOOPS) for one in group):
            break
        these, extra = ("these belong", 0.8 * (len(group) - 1)) if several else ("this belongs", 0)
        if isinstance(owner, _NESTING) and len(block) > len(group):
            rows, outside, kind = code.rows(owner), code.indent(owner), _kind(owner)
            for row, where, cost in (
                (rows.stop, "after", 1.4 if end == len(block) else 3),
                (rows.start, "before", 2),
            ):
                reason = f"{these} {where} the {kind}, and not in it"
                yield Edit(code.moved(group, row, outside), reason, cost + extra)
        for place, other in ((k, one) for k, one in enumerate(block) if one not in group):
            rows, far = code.rows(other), max(index - place, place - end + 1)
            if isinstance(other, _NESTING) and (other in chosen or isinstance(other, ast.If)):
                inside = code.rows(*other.body)
                reason = f"{these} in the {_kind(other)}"
                reason += ", to be done on each pass" * isinstance(other, flow.LOOPS)
                for row in (inside.start, inside.stop)[place < index :]:
                    text = code.moved(group, row, code.indent(other.body[0]))
                    # Little belongs beside a `break`.
                    odd = isinstance(other, ast.If) + isinstance(other.body[-1], ast.Break)
                    yield Edit(text, reason, 1.4 + far / 4 + extra + odd)
            if code.stands_alone(other) and not several:
                row = rows.start if place < index else rows.stop
                reason = f"this comes too {'late' if place < index else 'early'}"
                # The diff of two neighbours may show either as the one that moves.
                reason = "two lines are in the wrong order" if far == 1 else reason
                yield Edit(code.moved(group, row, code.indent(other)), reason, 2.6 + far / 4)
        changes, rows = list(flow.changes(group)), code.rows(*group)
        assigns = all(isinstance(one, (ast.Assign, ast.AugAssign)) for one in group)
        if several and assigns and len(changes) == len(group) and all(c.increment for c in changes):
            values = [_new_value(code, one) for one in group]
            line = f"{', '.join(code.of(c.target) for c in changes)} = {', '.join(values)}"
            text = code.inserted(line, rows.start, code.indent(group[0]), rows)
            yield Edit(text, "each parameter must move from the old values of the others", 2.7)
        if not several and len(block) > 1 and isinstance(group[0], SIMPLE):
            yield Edit(code.inserted("", 0, "", rows), "this line is one too many", 3)


def _kind(block: ast.stmt) -> str:
    return "loop" if isinstance(block, flow.LOOPS) else f"`{type(block).__name__.lower()}`"


def _new_value(code: Code, statement: ast.stmt) -> str:
    if isinstance(statement, ast.AugAssign):
        sign = code.text[slice(*code.between(statement.target, statement.value))][:-1]
        return f"{code.of(statement.target)} {sign} {code.of(statement.value, 2)}"
    return code.of(getattr(statement, "value", statement))


def of_sizes(code: Code, names: Collection[str], lines: Collection[int]) -> list[Edit]:
    """In a whole file, of what counts rows or columns: for some globals, or where it raises."""
    functions = (node for node in ast.walk(code.root) if isinstance(node, ast.FunctionDef))
    raising = [f for f in functions if any(f.lineno <= n <= (f.end_lineno or 0) for n in lines)]
    found: list[Edit] = []
    for body in (code.body, *(one.body for one in raising)):
        for one in (one for one in body if isinstance(one, ast.Assign)):
            is_read = one not in code.body or flow.variables(one.targets[0]) & {*names}
            if is_read and flow.mentioned(ast.walk(one)) & {"len", "shape", "size"}:
                found += swapped(code, getattr(one.targets[0], "elts", []), cost=1)
                found += (e for n in _expressions(one) for e in expression_slips.miscounts(code, n))
    return found


def of_draws(code: Code, lines: Collection[int]) -> Iterator[Edit]:
    """In a whole file, of the counts that some lines pick rows by."""
    calls = [n for n in ast.walk(code.root) if isinstance(n, ast.Call) and n.lineno in lines]
    draws = [call for call in calls if flow.mentioned([call.func]) & DRAWS]
    for call in draws or [one for one in calls if flow.mentioned([one.func]) == {"range"}]:
        yield from (
            e for node in _expressions(call) for e in expression_slips.miscounts(code, node)
        )
        yield from swapped(code, call.args[1:], cost=1.4)


def of_tests(code: Code, lines: Collection[int]) -> Iterator[Edit]:
    """In a whole file, of the loops at these lines, whose tests read something that stays put."""
    for _, block in code.blocks():
        for loop, after in pairwise([*block, ast.Pass()]):
            if isinstance(loop, flow.LOOPS) and loop.lineno in lines:
                for line, reason in (*_carries(code, loop), *_counts(code, loop)):
                    yield Edit(_supplied(code, line, loop, after), reason, 1)


def of_entries(code: Code, lines: Collection[int]) -> Iterator[Edit]:
    """In a whole file, of the `while` loops at these lines, which are never entered."""
    for loop in (n for n in ast.walk(code.root) if isinstance(n, ast.While) and n.lineno in lines):
        tests = [one for one in ast.walk(loop.test) if isinstance(one, ast.Compare)]
        spans = sorted(code.between(one.left, one.comparators[0]) for one in tests)
        for chosen in (*([one] for one in spans), spans):
            text = code.text
            for start, end in chosen:
                text = text[:start] + text[start:end].translate(_TURNED) + text[end:]
            # Clauses that are all turned alike were written so together.
            is_alike = len({code.text[slice(*one)] for one in chosen}) == 1 < len(chosen)
            yield Edit(text, "its test is the wrong way round", 1 - is_alike / 2)


def _supplied(code: Code, line: str, loop: ast.For | ast.While, after: ast.stmt) -> str:
    """In the place of a botched line about the same variables, or else just after their test."""
    names, first = flow.variables(ast.parse(line)), loop.body[0]
    is_at_the_head = len(names) > 1 and names <= flow.variables(getattr(loop, "test", ast.Pass()))
    end, indent = first.lineno - 1 if is_at_the_head else code.rows(loop).stop, code.indent(first)
    if isinstance(after, SIMPLE) and flow.variables(after) == names:
        return code.inserted(line, end, indent, code.rows(after))
    alike = (n for n in flow.within(loop) if isinstance(n, SIMPLE) and flow.variables(n) == names)
    botched = next((one for one in alike if code.stands_alone(one)), None)
    return code.spliced(*code.span(botched), line) if botched else code.inserted(line, end, indent)


def of_settings(code: Code, ignored: Collection[str]) -> Iterator[Edit]:
    """In a whole file, of the functions that are given a setting and never read it."""
    for one in (node for node in ast.walk(code.root) if isinstance(node, ast.FunctionDef)):
        idle = {*ignored} & {parameter.arg for parameter in one.args.args} - flow.variables(one)
        for name, change in product(sorted(idle), flow.changes(flow.within(one))):
            is_its_own = flow.last_part(change.name) == name
            counted = (
                flow.arguments(change.value) if flow.operation(change.value) == "range" else []
            )
            for number in [change.value] if is_its_own else counted[-1:]:
                if isinstance(number, ast.Constant):
                    reason = f"`{code.of(number)}` stands where `{name}` belongs"
                    yield Edit(code.replaced(number, name), reason, 2 - is_its_own)


def of_zeros(code: Code) -> Iterator[Edit]:
    """In a whole file. Those that are joined to something are likeliest meant for ones."""
    for node in (node for node in ast.walk(code.root) if isinstance(node, ast.Call)):
        if flow.mentioned([node.func]) == {"zeros"}:
            end, is_alone = code.span(node.func)[1], isinstance(code.parents[node], ast.stmt)
            text = code.spliced(end - len("zeros"), end, "ones")
            yield Edit(text, "`zeros` stands where `ones` belongs", 1 + is_alone)


def of_pairs(code: Code) -> list[Edit]:
    """In a whole file, of the functions that pick the rows of the features or of the targets."""
    found: list[Edit] = []
    for one in (node for node in ast.walk(code.root) if isinstance(node, ast.FunctionDef)):
        values = [node for statement in one.body for node in _expressions(statement)]
        words = Vocabulary(indices=_indices(code, values))
        read = (node for node in values if not isinstance(getattr(node, "ctx", 0), ast.Store))
        found += (edit for node in read for edit in expression_slips.other_rows(code, node, words))
    return [edit for edit in found if edit.text != code.text]


def misspellings(code: Code, lines: Collection[int], unknown: Collection[str]) -> Iterator[Edit]:
    """In a whole file, of what raises on some lines: one of the `unknown` names, or `^`."""
    nodes = list(ast.walk(code.root))
    stored = [n for n in nodes if isinstance(getattr(n, "ctx", None), ast.Store)]
    own = flow.mentioned(stored) | {
        str(getattr(n, "asname", None) or getattr(n, "name", None) or getattr(n, "arg", ""))
        for n in nodes
    }
    for node in nodes:
        if isinstance(node, ast.FunctionDef) and node.name != "__init__" == "__{}__".format(
            *get_close_matches(node.name.strip("_"), ["init"], 1, 0.7) or "?"
        ):
            start = code.text.index(node.name, code.span(node)[0])
            yield Edit(
                code.spliced(start, start + len(node.name), "__init__"), "`__init__` is misspelt", 1
            )
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor) and node.lineno in lines:
            power = code.spliced(*code.between(node.left, node.right), "**")
            yield Edit(power, "`^` stands where `**` belongs", 0)
        if not isinstance(node, (ast.Name, ast.Attribute)) or node.end_lineno not in lines:
            continue
        name, end = "".join(flow.mentioned([node])), code.span(node)[1]
        known = (
            own | {*dir(builtins)}
            if isinstance(node, ast.Name)
            else own | {*dir(np), *dir(np.ndarray), *dir(list), *dir(np.random)}
        )
        if name in _IMPORTS and name not in known:
            first = next(
                one
                for one in code.body
                if not isinstance(getattr(one, "value", None), ast.Constant)
            )
            yield Edit(
                code.inserted(f"import {_IMPORTS[name]}", first.lineno - 1, ""),
                f"`{name}` is never imported",
                0,
            )
        elif name in unknown and name not in known:
            meant = [one for one in known if one.lower() == name.lower()] + get_close_matches(
                name, sorted(known), 2, 0.6
            )
            if getattr(code.parents[node], "func", None) is node:
                meant = [one for one in meant if one not in flow.mentioned(stored)]
            if any(getattr(one, "attr", "") == name for one in stored):
                meant.append(f"self.{name}")
            for rank, other in enumerate(dict.fromkeys(meant)):
                yield Edit(
                    code.spliced(end - len(name), end, other),
                    f"`{name}` is a misspelling of `{other}`",
                    0.5 + rank,
                )
