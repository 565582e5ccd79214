"""Search for the edits that reach a goal. A count of tries bounds it, so it always ends alike."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from time import monotonic

from linreg_spec.binding.facts import Loop
from linreg_spec.diagnosis import slips
from linreg_spec.diagnosis.code import Code, Edit
from linreg_spec.diagnosis.expression_slips import Vocabulary
from linreg_spec.diagnosis.goals import SOLVED, CostGoal, Goal, LawGoal, StopGoal
from linreg_spec.worker import flow

MOST_EDITS = 3
# The usual slips are tried for every goal before the far more numerous omissions are for any.
_USUAL, _MOST_AT_FIRST, _MOST_LATER = 4.0, 2000, 500
_MOST_FOLLOWED, _BEFORE_THE_LOOP = 2, 12
# As in `(b - b)`, which takes a term out unseen.
_CANCELLED = re.compile(
    r"(?:[(=+]\s*([\w.]+)\s*-\s*\1|-\s*([\w.]+)\s*\+\s*\2)\s*(?:[)+]|$)", re.MULTILINE
)


@dataclass(frozen=True)
class Unit:
    """A definition, or a loop with the statements around it."""

    key: int | None
    rows: slice
    text: str
    idle: tuple[str, ...] = ()
    """The statements around a loop, which are not run again unless they are changed."""

    @cached_property
    def other_loops(self) -> list[str]:
        return [one for one in self.idle if re.match(r"\s*(for|while)\b", one)]

    @property
    def to_run(self) -> str:
        text = "\n" + self.text
        for statement in self.idle:
            text = text.replace("\n" + statement, "\n", 1)
        return text[1:]


@dataclass(frozen=True)
class Draft:
    units: tuple[Unit, ...]
    edits: tuple[tuple[Unit, Edit], ...] = ()
    """Each with its unit as it was before."""

    def edited(self, unit: Unit, edit: Edit) -> "Draft":
        units = tuple(replace(one, text=edit.text) if one is unit else one for one in self.units)
        return Draft(units, (*self.edits, (unit, edit)))

    @property
    def texts(self) -> dict[int | None, str]:
        changed = {None, *(unit.key for unit, _ in self.edits)}
        return {unit.key: unit.to_run for unit in self.units if unit.key in changed}


Scored = tuple[float, Goal, Draft]


class Tries:
    def __init__(self, count: int, seconds: float) -> None:
        """The count ends the search, but for code that is very slow to try."""
        self.left, self._deadline = count, monotonic() + seconds

    @property
    def are_spent(self) -> bool:
        return self.left <= 0 or self.are_late

    @property
    def are_late(self) -> bool:
        return monotonic() > self._deadline


class Fixer:
    def __init__(self, file: str, code: Code, tries: Tries, settings: set[str]) -> None:
        """`settings` are the variables that hold the numbers of its method, and must stay in it."""
        self._settings = settings
        self._file, self._code, self._tries = file, code, tries
        self._nodes = list(ast.walk(code.root))
        aliases = (node for node in self._nodes if isinstance(node, ast.alias))
        self._numpy = next((one.asname or one.name for one in aliases if one.name == "numpy"), None)

    def drafts(self, goals: Sequence[Goal], most: int) -> Iterator[Draft]:
        """Those of up to `most` edits that reach some goal, the fewest and most natural first."""
        starts = [(goal, Draft(tuple(self._units(goal)))) for goal in goals]
        scored = [
            (goal.score(draft.texts, timed=False), goal, draft)
            for goal, draft in starts
            if draft.units
        ]
        front = [one for one in scored if one[0] < SOLVED]
        for depth in range(most):
            better: list[Scored] = []
            for usual in (True, False):
                for start in front:
                    edits = sorted(self._edits(*start[1:], usual), key=lambda one: one[1].cost)
                    yield from self._tried(
                        start, edits[: _MOST_LATER if depth else _MOST_AT_FIRST], better
                    )
            front = sorted(better, key=lambda one: -one[0])[:_MOST_FOLLOWED]

    def _tried(
        self, start: Scored, edits: list[tuple[Unit, Edit]], better: list[Scored]
    ) -> Iterator[Draft]:
        before, goal, draft = start
        for unit, edit in edits:
            if self._tries.are_spent:
                return
            self._tries.left -= 1
            if (score := goal.score((after := draft.edited(unit, edit)).texts)) == SOLVED:
                yield after
            elif score > before + 0.01 and goal.sure:
                better.append((score, goal, after))

    def _units(self, goal: Goal) -> Iterator[Unit]:
        taken = range(0)
        if goal.loop and goal.loop.file == self._file:
            yield (unit := self._around(goal.loop))
            taken = range(unit.rows.start, unit.rows.stop)
        elif goal.loop:
            return
        for one in goal.definitions:
            if (
                one.file == self._file
                and one.line - 1 not in taken
                and one.last_line - 1 not in taken
            ):
                rows = slice(one.line - 1, one.last_line)
                yield Unit(one.id, rows, "".join(self._code.lines[rows]))

    def _around(self, loop: Loop) -> Unit:
        code = self._code
        block, index = next(
            (block, index)
            for _, block in code.blocks()
            for index, one in enumerate(block)
            if isinstance(one, flow.LOOPS) and one.lineno == loop.line
        )
        # A definition is a unit of its own.
        before = [*takewhile(_is_plain, block[:index][::-1][:_BEFORE_THE_LOOP])][::-1]
        after = [*takewhile(_is_plain, block[index + 1 : index + 4])]
        around, whole = before + after, [*before, block[index], *after]
        rows = slice(whole[0].lineno - 1, whole[-1].end_lineno)
        idle = dict.fromkeys((one.lineno - 1, one.end_lineno) for one in around)
        return Unit(
            None, rows, "".join(code.lines[rows]), tuple("".join(code.lines[a:b]) for a, b in idle)
        )

    def _edits(self, goal: Goal, draft: Draft, usual: bool) -> Iterator[tuple[Unit, Edit]]:
        # Of two edits that are as natural, the one in the helper is nearer the fault.
        for unit in draft.units[::-1]:
            with suppress(SyntaxError):
                code, seen = Code(unit.text), {unit.text}
                scope = Vocabulary(self._others(unit), frozenset(), [], self._numpy, goal.scalars)
                # One use of a setting may be a slip only if it has another.
                sums = (n for n in ast.walk(code.root) if isinstance(n, ast.BinOp))
                used = Counter(
                    name
                    for n in sums
                    for side in (n.left, n.right)
                    for name in flow.mentioned([side])
                )
                words = [rf"\b{name}\b" for name in self._settings if used[name] == 1]
                kept = {word: len(re.findall(word, unit.text)) for word in words}
                cancelled = len(_CANCELLED.findall(unit.text))
                chosen = _chosen(goal, code, unit)
                if unit.idle and not usual:
                    chosen -= {one for one in code.body if not isinstance(one, flow.LOOPS)}
                edits = slips.edits(code, chosen, scope, usual)
                for edit in sorted(edits, key=lambda one: one.cost):
                    if (
                        (edit.cost < _USUAL) == usual
                        and edit.text not in seen
                        and (goal.sure or _keeps_its_parts(unit, edit))
                        and (not isinstance(goal, StopGoal) or _measures_the_same(unit, edit))
                        and len(_CANCELLED.findall(edit.text)) <= cancelled
                        and all(loop in edit.text for loop in unit.other_loops)
                        and all(
                            len(re.findall(word, edit.text)) >= count
                            for word, count in kept.items()
                        )
                    ):
                        seen.add(edit.text)
                        yield unit, edit

    def _others(self, unit: Unit) -> list[str]:
        """The parameters and variables of the scopes around it, and what its object holds."""
        line, found = unit.rows.start + 1, list[str]()
        scopes = [n for n in self._nodes if isinstance(n, (ast.FunctionDef, ast.ClassDef))]
        around = [one for one in scopes if one.lineno <= line <= (one.end_lineno or 0)]
        holders: Sequence[ast.AST] = around[::-1] or [self._code.root] * (unit.key is None)
        for scope in holders:
            nodes = list(ast.walk(scope) if isinstance(scope, ast.ClassDef) else flow.within(scope))
            set_before = [
                c.name
                for c in flow.changes(nodes)
                if "." in c.name or vars(c.statement).get("lineno", 0) < line
            ]
            given = [node.arg for node in nodes if isinstance(node, ast.arg) and node.arg != "self"]
            found += (
                [n for n in set_before if "." in n]
                if isinstance(scope, ast.ClassDef)
                else given + set_before[::-1]
            )
        return [name for name in dict.fromkeys(found) if name not in ("", "return")]


def _keeps_its_parts(unit: Unit, edit: Edit) -> bool:
    texts = unit.to_run, replace(unit, text=edit.text).to_run
    before, after = (re.findall(r"[\w.]+\(?", text) for text in texts)
    variables = {word for word in before if word[0].isalpha() and not word.endswith("(")}
    return len(after) >= len(before) and all(word in " ".join(after) for word in variables)


def _measures_the_same(unit: Unit, edit: Edit) -> bool:
    """To compare anything else with a threshold would also keep a loop going."""
    texts = (re.sub(r"\b(abs|and|or)\b", "", text) for text in (unit.text, edit.text))
    before, after = (sorted(re.findall(r"\w+|[-+*/]", text)) for text in texts)
    return before == after


def _is_plain(statement: ast.stmt) -> bool:
    return not isinstance(statement, (ast.FunctionDef, ast.ClassDef))


def _chosen(goal: Goal, code: Code, unit: Unit) -> set[ast.stmt]:
    """The statements that may feed the wrong value."""
    statements = [node for node in ast.walk(code.root) if isinstance(node, ast.stmt)]
    loops = [
        one
        for one in code.body
        if isinstance(one, flow.LOOPS) and "".join(code.lines[code.rows(one)]) not in unit.idle
    ]
    shown: set[ast.AST] = {one for one in statements if _only_shows(one)}
    if isinstance(goal, LawGoal):
        looped = (n for one in statements if isinstance(one, flow.LOOPS) for n in flow.within(one))
        shown |= {
            c.statement
            for c in flow.changes(looped)
            if c.name in goal.spared and not isinstance(c.statement, ast.For)
        }
        return {
            one
            for one in statements
            if one not in shown and not isinstance(getattr(one, "value", None), ast.Constant)
        } | {one for one in statements if isinstance(one, ast.Assign) and one not in shown}
    if unit.key is not None or not loops:
        return {
            one
            for one in statements
            if (one not in shown and not isinstance(getattr(one, "value", None), ast.Constant))
            or isinstance(one, ast.Assign)
        }
    assert goal.loop
    inside = {one for one in ast.walk(loops[0]) if isinstance(one, ast.stmt)}
    if isinstance(goal, CostGoal):
        fed = {c.statement for c in flow.changes(inside) if c.name in goal.loop.stepped}
        return inside - fed
    read = flow.variables(loops[0])
    before = [one for one in code.body[: code.body.index(loops[0])] if isinstance(one, ast.Assign)]
    # Only the last to set a variable can be run again alone.
    last = {change.name: one for one in before for change in flow.changes([one])}
    before = [one for name, one in last.items() if name in read and len(code.of(one)) < 100]
    # Descent may start from any number.
    starts = [last[name] for name in goal.loop.stepped & last.keys()]
    before = [one for one in before if one not in starts or not isinstance(one.value, ast.Constant)]
    after = [
        one
        for one in code.body[code.body.index(loops[0]) + 1 :]
        if isinstance(one, (ast.Assign, ast.AugAssign))
    ]
    recording = {
        one
        for one in inside
        if isinstance(one, ast.Expr)
        and "append" in flow.mentioned(ast.walk(one))
        and not flow.variables(getattr(one.value, "func", one)) & goal.loop.stepped
    }
    return (inside - shown - recording) | {*before, *after}


def _only_shows(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return all(map(_only_shows, statement.body + statement.orelse))
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(call, ast.Call) and flow.variable(call.func) in ("print", "plt", "ax")
