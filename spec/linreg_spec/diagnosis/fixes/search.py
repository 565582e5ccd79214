"""Search for the edits that reach a goal. A count of tries bounds it, so it always ends alike."""

import ast
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from heapq import heappop, heappush, merge
from itertools import islice, takewhile
from time import monotonic

from linreg_spec.binding.loading.facts import Loop
from linreg_spec.diagnosis.fixes import slips
from linreg_spec.diagnosis.fixes.code import ATOM, SUM, Code, Edit
from linreg_spec.diagnosis.fixes.drafting import Draft, Unit
from linreg_spec.diagnosis.fixes.evasions import evades, is_in_bounds
from linreg_spec.diagnosis.fixes.expression_slips import Vocabulary, key_of
from linreg_spec.diagnosis.fixes.goals import RUNS, SOLVED, Goal, LawGoal, Score
from linreg_spec.diagnosis.fixes.run_goals import CostGoal, EpochGoal
from linreg_spec.diagnosis.fixes.step_goals import FreshGoal
from linreg_spec.worker import flow

MOST_EDITS = 3
_LATER = 500, 500
_MOST_GOALS, _HEAD_START, _MOST_FOLLOWED, _MOST_ALIKE, _BEFORE_THE_LOOP = 6, 400, 2, 3, 12


class Tries:
    def __init__(self, count: int, seconds: float) -> None:
        """The count ends the search, but for code that is very slow to try."""
        self.left, self._deadline = count, monotonic() + seconds

    @contextmanager
    def halved(self) -> Iterator[None]:
        """Meanwhile, half of them are kept back."""
        self.left -= (kept := self.left // 2)
        try:
            yield
        finally:
            self.left += kept

    @property
    def are_spent(self) -> bool:
        return self.left <= 0 or self.are_late

    @property
    def are_late(self) -> bool:
        return monotonic() > self._deadline


class Fixer:
    def __init__(
        self, file: str, code: Code, tries: Tries, sound: Collection[int], raising: Collection[int]
    ) -> None:
        """`sound` are the definitions that obey their laws, and `raising` the lines that raise."""
        self._file, self._code, self._tries, self._sound = file, code, tries, sound
        self._raising = raising
        self._nodes = list(ast.walk(code.root))
        aliases = (node for node in self._nodes if isinstance(node, ast.alias))
        numpy = next((one.asname or one.name for one in aliases if one.name == "numpy"), None)
        defined = (node for node in self._nodes if isinstance(node, ast.FunctionDef))
        functions = {f.name: [p.arg for p in f.args.args if p.arg != "self"] for f in defined}
        listed = (key for node in self._nodes for key in getattr(node, "keys", [key_of(node)]))
        keys = [key.value for key in listed if isinstance(getattr(key, "value", None), str)]
        self._words = Vocabulary(functions=functions, numpy=numpy, keys=[*dict.fromkeys(keys)][:12])
        self._offered: Counter[bytes] = Counter()

    def drafts(self, goals: Iterator[Goal], most: int) -> Iterator[Draft]:
        """Those of up to `most` edits that reach some goal.

        The goals share the work, so that a hopeless or a slow one cannot starve the others.
        """
        turns = [(_HEAD_START * k * 1.0, k, self._search(goals, most)) for k in range(_MOST_GOALS)]
        while turns and not self._tries.are_spent:
            work, rank, search = heappop(turns)
            for more, draft in islice(search, 1):
                self._tries.left -= 1
                heappush(turns, (work + more, rank, search))
                yield from filter(None, [draft])

    def _search(self, goals: Iterator[Goal], most: int) -> Iterator[tuple[float, Draft | None]]:
        """For the next goal that is not yet reached: each try's work, and any draft that does."""
        for goal in goals:
            first = Draft(tuple(self._units(goal)))
            if first.units and (start := goal.score(first.texts, timed=False)).value < SOLVED:
                break
        else:
            return
        yield goal.head_start, None
        # Two usual slips are likelier than one rare one, and that is likelier than three.
        stages = [(0.0, start, first, self._edited(goal, first, start))]
        while stages:
            stages.sort(key=lambda one: (one[0], -one[1].value))
            level, before, draft, edited = stages.pop(0)
            depth, better = len(draft.edits), dict[bytes, tuple[Score, Draft]]()
            batch: Iterable[Draft] = islice(
                edited, (_LATER if depth else goal.breadth)[level > depth]
            )
            if isinstance(goal, FreshGoal):
                # No other goal can follow a step into another loop.
                batch = sorted(batch, key=lambda one: not one.only_changes_depth)
            for after in batch:
                spent = goal.surplus
                score = goal.score(after.texts)
                self._tries.left -= (extra := round(goal.surplus - spent))
                # The search goes on only if the check turned down a draft with these results.
                solves = score.value == SOLVED and self._offered[score.results] < _MOST_ALIKE
                solves = solves and not evades(goal, first, after)
                self._offered[score.results] += solves
                yield (goal.work + extra) / goal.share, after if solves else None
                if before.value + 0.01 < score.value < SOLVED and goal.sure and depth + 1 < most:
                    better.setdefault(score.results or bytes(len(better)), (score, after))
            if level == depth:
                stages.append((level + 1.5, before, draft, edited))
            for score, after in sorted(better.values(), key=lambda one: -one[0].value)[
                :_MOST_FOLLOWED
            ]:
                stages.append((depth + 1, score, after, self._edited(goal, after, score)))

    def _units(self, goal: Goal) -> Iterator[Unit]:
        taken = range(0)
        if goal.loop and goal.loop.file == self._file:
            yield (unit := self._around(goal.loop, goal.last_line))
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

    def _around(self, loop: Loop, last_line: int) -> Unit:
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
        due = [one for one in block[index + 1 :] if one.lineno <= last_line]
        around, whole = before + after * (not due), [*before, block[index], *(due or after)]
        rows = slice(whole[0].lineno - 1, whole[-1].end_lineno)
        idle = dict.fromkeys((one.lineno - 1, one.end_lineno) for one in around)
        return Unit(
            None, rows, "".join(code.lines[rows]), tuple("".join(code.lines[a:b]) for a, b in idle)
        )

    def _edited(self, goal: Goal, draft: Draft, score: Score) -> Iterator[Draft]:
        """With one more edit: the most natural first, in the statements that are most suspect."""
        listed = []
        # Of two edits that are as natural, the one in the helper is nearer the fault.
        for unit in draft.units[::-1]:
            with suppress(SyntaxError):
                code = Code(unit.text)
                scope = replace(self._words, names=self._others(unit), scalars=goal.scalars)
                culprits = _feeding(code, {line - unit.rows.start for line in self._raising})
                for one, edits in slips.edits(code, _chosen(goal, code, unit), scope).items():
                    # What is set before the loop may have other uses, which no goal sees.
                    alibi = 0.8 * ("".join(code.lines[code.rows(one)]) in unit.idle)
                    # To undo a caller's slip inside its helper would spoil what was right.
                    alibi += 1.2 * (unit.key in self._sound) - 1.2 * (one in culprits)
                    if isinstance(value := _share_of(one), ast.expr):
                        more = " + 0.25" if not flow.variables(value) else ""
                        text = code.replaced(value, f"{code.of(value, ATOM)} * 1.5{more}", SUM)
                        spoilt = goal.score(draft.edited(unit, Edit(text, "", 0)).texts)
                        # To spoil it changes nothing, or only breaks what was right.
                        breaks = RUNS <= spoilt.value < score.value
                        alibi += 1.2 * (breaks or bool(spoilt.results and spoilt == score))
                        # What the steps are made of is right already, where only the cost is not.
                        alibi += 2.4 * (isinstance(goal, CostGoal) and spoilt.value < RUNS)
                    listed.append(_ranked(unit, edits, alibi))
        seen = {unit.text for unit in draft.units}
        for _, unit, edit in merge(*listed, key=lambda one: one[0]):
            is_natural = draft.cost + edit.cost <= goal.dearest
            if is_natural and edit.text not in seen and is_in_bounds(goal, unit, edit):
                seen.add(edit.text)
                yield draft.edited(unit, edit)

    def _others(self, unit: Unit) -> list[str]:
        """The parameters and variables of the scopes around it, and what its object holds."""
        line, found = unit.rows.start + 1, list[str]()
        scopes = [n for n in self._nodes if isinstance(n, (ast.FunctionDef, ast.ClassDef))]
        around = [one for one in scopes if one.lineno <= line <= (one.end_lineno or 0)]
        holders: Sequence[ast.AST] = [*around[::-1], self._code.root]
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


def _share_of(statement: ast.stmt) -> ast.AST | None:
    """What it computes. To scale all of a step would spoil even one that has the wrong sign."""
    value = getattr(statement, "value", None)
    steps = (
        one for one in flow.changes([statement]) if one.name == flow.variable(one.base or statement)
    )
    return next((one.increment for one in steps if hasattr(one.increment, "lineno")), value)


def _feeding(code: Code, lines: set[int]) -> set[ast.AST]:
    """The simple statements on these lines, and those that set what they read."""
    simple = (node for node in ast.walk(code.root) if isinstance(node, slips.SIMPLE))
    changes = list(flow.changes(simple))
    spans = ((change, code.rows(change.statement)) for change in changes)
    there = [change for change, rows in spans if any(rows.start < n <= rows.stop for n in lines)]
    read = set().union(*(flow.variables(change.value) for change in there))
    return {c.statement for c in changes if c in there or c.name in read}


def _ranked(unit: Unit, edits: Iterator[Edit], more: float) -> Iterator[tuple[float, Unit, Edit]]:
    return ((edit.cost + more, unit, edit) for edit in edits)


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
    shown: set[ast.AST] = {one for one in statements if _only_shows(one) or _selects(one)}
    if isinstance(goal, EpochGoal) and not goal.is_one_short:
        heads = {one for one in statements if isinstance(one, ast.For)}
        counts = set().union(*(flow.variables(one.iter) for one in heads))
        changes = flow.changes(one for one in statements if one not in heads)
        slicing = (
            c for c in changes if c.name in counts or ast.Slice in map(type, ast.walk(c.value))
        )
        return {*heads, *(one.statement for one in slicing if isinstance(one.statement, ast.stmt))}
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
        return {*code.body[code.body.index(loops[0]) + 1 :]} if goal.last_line else inside - fed
    read = flow.variables(loops[0])
    before = [one for one in code.body[: code.body.index(loops[0])] if isinstance(one, ast.Assign)]
    # Only the last to set a variable can be run again alone.
    last = {change.name: one for one in before for change in flow.changes([one])}
    before = [one for name, one in last.items() if name in read and len(code.of(one)) < 100]
    # Descent may start from any number.
    starts = [last[name] for name in (goal.loop.stepped - goal.loop.totals) & last.keys()]
    before = [one for one in before if one not in starts or not isinstance(one.value, ast.Constant)]
    after = [
        one
        for one in code.body[code.body.index(loops[0]) + 1 :]
        if isinstance(one, (ast.Assign, ast.AugAssign, ast.Expr, ast.With))
        if one not in shown
    ]
    recording = {
        one
        for one in inside
        if isinstance(one, ast.Expr)
        and "append" in flow.mentioned(ast.walk(one))
        and not flow.variables(getattr(one.value, "func", one)) & goal.loop.stepped
    }
    return (inside - shown - recording) | {*before, *after}


def _selects(statement: ast.stmt) -> bool:
    """It tests an option, or for every so many passes. An edit could only switch its body off."""
    parts = list(ast.walk(statement.test)) if isinstance(statement, ast.If) else []
    is_an_option = any(isinstance(getattr(one, "value", None), str) for one in parts)
    leaves = any(isinstance(one, (ast.Break, ast.Return)) for one in ast.walk(statement))
    return is_an_option or (not leaves and any(isinstance(one, ast.Mod) for one in parts))


def _only_shows(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return all(map(_only_shows, statement.body + statement.orelse))
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(call, ast.Call) and flow.variable(call.func) in ("print", "plt", "ax")
