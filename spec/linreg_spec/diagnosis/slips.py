"""Every small edit of some statements that would mend a slip of the hand."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise, permutations

import numpy as np

from linreg_spec.binding.hints import Hint, hint
from linreg_spec.diagnosis import expression_slips
from linreg_spec.diagnosis.code import ATOM, SUM, Code, Edit, binding
from linreg_spec.diagnosis.expression_slips import Vocabulary, is_variable, swapped
from linreg_spec.worker import flow

_MOST_PHRASES, _LONGEST_PHRASE, _MOST_NAMES = 10, 24, 24
_UPDATES = {
    "=": "+= -=",
    "+=": "-= =",
    "-=": "+= =",
    "=-": "-=",
    "=+": "+=",
    "/=": "*=",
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
_SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Return, ast.Expr)


def edits(
    code: Code, chosen: Collection[ast.stmt], scope: Vocabulary, usual: bool
) -> Iterator[Edit]:
    """Of the `chosen` statements. `scope` has the words from outside the code."""
    words = _vocabulary(code, chosen, scope)
    for statement in (
        one for one in ast.walk(code.root) if isinstance(one, ast.stmt) and one in chosen
    ):
        for node in _expressions(statement):
            yield from expression_slips.edits(code, node, words)
            yield from () if usual else expression_slips.omissions(code, node, words)
        yield from _statement(code, statement, words)
    yield from _depths(code, chosen)


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    """Those that are values: not the name of a function, nor what is inside a block."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.stmt, ast.JoinedStr, ast.arguments)):
            continue
        is_called = child is getattr(node, "func", None)
        is_library = is_called and flow.variable(child) in ("np", "numpy", "torch", "math")
        is_text = isinstance(child, ast.Constant) and not isinstance(child.value, (int, float))
        if isinstance(child, ast.expr) and not (is_called or is_text):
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
        or isinstance(getattr(one, "op", None), (ast.Pow, ast.Sub))
        or code.of(one).startswith("len(")
    }
    vectors = [name for name in names if name.lower().rpartition(".")[2].startswith("y")]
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
    picks = (one for one in values if isinstance(one, ast.Subscript) and flow.variables(one.slice))
    scope = replace(scope, indices=[*dict.fromkeys(code.of(one.slice) for one in picks)][:4])
    idle = frozenset(names) - read
    names.sort(key=lambda name: name not in named and name not in given)
    return replace(
        scope,
        names=names[:_MOST_NAMES],
        idle=idle,
        phrases=[*phrases.items()][:_MOST_PHRASES] + entries,
    )


def _statement(code: Code, statement: ast.stmt, words: Vocabulary) -> Iterator[Edit]:
    if isinstance(statement, (ast.Assign, ast.AugAssign)):
        target = statement.target if isinstance(statement, ast.AugAssign) else statement.targets[-1]
        start, end = code.between(target, statement.value)
        end += isinstance(statement.value, (ast.UnaryOp, ast.BinOp)) and code.text[end] in "+-"
        own = code.text[start:end]
        for other in _UPDATES.get(own, "").split():
            yield Edit(
                code.spliced(start, end, other), f"`{own}` stands where `{other}` belongs", 1.3
            )
        yield from swapped(code, results := getattr(target, "elts", []))
        given = getattr(statement.value, "args", []) if results else []
        for first, last in zip(given, given[len(results) - 1 :], strict=False):
            text = ", ".join(map(code.of, results))
            reason = f"each step must start from `{text}`"
            yield Edit(code.spliced(code.span(first)[0], code.span(last)[1], text), reason, 2.4)
        for name in words.names if isinstance(statement, ast.Assign) else ():
            text = code.replaced(statement.value, f"{name} - {code.of(statement.value, 2)}", SUM)
            reason = f"the step must be taken from `{name}`"
            yield Edit(text, reason, 3.4 if name in words.idle else 5.2)
        if isinstance(statement, ast.AugAssign):
            whole = f"= {code.of(target)} {own[:-1]} {code.of(statement.value, 2)}"
            text = code.spliced(start, code.span(statement)[1], whole)
            yield Edit(text, f"`{own}` changes the array in place", 3.5)
    if isinstance(statement, ast.Expr):
        start = code.span(statement)[0]
        yield Edit(code.spliced(start, start, "return "), "`return` is left out", 1.5)
        for name in words.names:
            yield Edit(
                code.spliced(start, start, f"{name} = "), f"the result is not kept in `{name}`", 3
            )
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
    sums = [code.of(c.target) for c in flow.changes(nodes) if c.increment and _is_written(c.target)]
    lines += [f"{name} = 0" for name in dict.fromkeys(sums)]
    for line in filter(None, lines):
        text = code.inserted(line, first.lineno - 1, code.indent(first))
        yield Edit(
            text, "the gradient is not set back to zero for each step", 2.4 + line.endswith("= 0")
        )


def _depths(code: Code, chosen: Collection[ast.stmt]) -> Iterator[Edit]:
    for owner, block in code.blocks():
        loose = [one for one in block if isinstance(one, _SIMPLE) and code.stands_alone(one)]
        for one in (one for one in loose if one in chosen or isinstance(one, ast.Return)):
            yield from _moves(code, owner, block, one)
        for size in (2, 3, 4):
            yield from _together(code, owner, block, size, loose)


def _moves(code: Code, owner: ast.AST, block: list[ast.stmt], one: ast.stmt) -> Iterator[Edit]:
    index = block.index(one)
    if isinstance(owner, (ast.For, ast.While, ast.If)) and len(block) > 1:
        outside = code.indent(owner)
        after = code.moved(one, owner.end_lineno or 0, outside)
        yield Edit(
            after, "this belongs after the loop, and not in it", 1.4 if one is block[-1] else 3
        )
        yield Edit(
            code.moved(one, owner.lineno - 1, outside),
            "this belongs before the loop, and not in it",
            2,
        )
    for place, other in enumerate(block):
        if isinstance(other, (ast.For, ast.While)):
            inside, cost = code.indent(other.body[0]), 1.4 + abs(place - index) / 4
            rows = [other.body[0].lineno - 1] if place > index else []
            for row in (*rows, other.end_lineno or 0):
                yield Edit(
                    code.moved(one, row, inside),
                    "this belongs in the loop, to be done on each pass",
                    cost,
                )
        if other is not one and code.stands_alone(other):
            row = other.lineno - 1 if place < index else other.end_lineno or 0
            reason = f"this comes too {'late' if place < index else 'early'}"
            # The diff of two neighbours may show either as the one that moves.
            reason = "two lines are in the wrong order" if abs(place - index) == 1 else reason
            yield Edit(code.moved(one, row, code.indent(one)), reason, 2.6 + abs(place - index) / 4)
    if len(block) > 1:
        yield Edit(code.inserted("", 0, "", one), "this line is one too many", 3)


def _together(
    code: Code, owner: ast.AST, block: list[ast.stmt], size: int, loose: Collection[ast.stmt]
) -> Iterator[Edit]:
    """Slips that take neighbouring lines with them, as those of a slope and an intercept."""
    for index in range(len(block) - size + 1):
        group = block[index : index + size]
        if not all(one in loose for one in group):
            continue
        rows, own = slice(group[0].lineno - 1, group[-1].end_lineno), code.indent(group[0])
        text = [line.removeprefix(own) for line in code.lines[rows]]

        def placed(row: int, indent: str, rows: slice = rows, text: list[str] = text) -> str:
            lines = [*code.lines, ""]
            lines[rows] = [""] * len(text)
            lines[row] = "".join(indent * bool(line.strip()) + line for line in text) + lines[row]
            return "".join(lines)

        if isinstance(owner, (ast.For, ast.While)) and len(block) > size:
            for row, where in ((owner.end_lineno or 0, "after"), (owner.lineno - 1, "before")):
                yield Edit(
                    placed(row, code.indent(owner)),
                    f"these belong {where} the loop, and not in it",
                    2.5,
                )
        for loop in (one for one in block if isinstance(one, (ast.For, ast.While))):
            row = loop.body[0].lineno - 1 if block.index(loop) > index else loop.end_lineno or 0
            yield Edit(
                placed(row, code.indent(loop.body[0])),
                "these belong in the loop, to be done on each pass",
                2.5,
            )
        changes = list(flow.changes(group))
        assigns = all(isinstance(one, (ast.Assign, ast.AugAssign)) for one in group)
        if assigns and len(changes) == size and all(change.increment for change in changes):
            values = [_new_value(code, one) for one in group]
            line = f"{own}{', '.join(code.of(c.target) for c in changes)} = {', '.join(values)}\n"
            merged = "".join([*code.lines[: rows.start], line, *code.lines[rows.stop :]])
            yield Edit(merged, "each parameter must move from the old values of the others", 2.5)


def _new_value(code: Code, statement: ast.stmt) -> str:
    if isinstance(statement, ast.AugAssign):
        sign = code.text[slice(*code.between(statement.target, statement.value))][:-1]
        return f"{code.of(statement.target)} {sign} {code.of(statement.value, 2)}"
    return code.of(getattr(statement, "value", statement))


def of_sizes(code: Code, names: Collection[str]) -> list[Edit]:
    """In a whole file, of the statements that count the rows or columns for some globals."""
    found: list[Edit] = []
    for one in (one for one in code.body if isinstance(one, ast.Assign)):
        if flow.variables(one.targets[0]) & {*names} and flow.mentioned(ast.walk(one)) & {
            "len",
            "shape",
            "size",
        }:
            found += (
                e for node in _expressions(one) for e in expression_slips.miscounts(code, node)
            )
    return sorted(found, key=lambda edit: edit.cost)


def misspellings(code: Code, lines: Collection[int]) -> Iterator[Edit]:
    """In a whole file, of what raises on some lines: a name that nothing defines, or `^`."""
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
        elif name not in known:
            meant = [one for one in known if one.lower() == name.lower()] + get_close_matches(
                name, sorted(known), 2, 0.6
            )
            if getattr(code.parents[node], "func", None) is node:
                meant = [one for one in meant if one not in flow.mentioned(stored)]
            meant += [f"self.{name}"] * any(getattr(one, "attr", "") == name for one in stored)
            for rank, other in enumerate(dict.fromkeys(meant)):
                yield Edit(
                    code.spliced(end - len(name), end, other),
                    f"`{name}` is a misspelling of `{other}`",
                    0.5 + rank,
                )
