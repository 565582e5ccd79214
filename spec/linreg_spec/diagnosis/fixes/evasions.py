"""Edits that reach a goal by leaving some of the author's work out, and so mend nothing."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile

from linreg_spec.binding.hints import Hint, hint, names_a_penalty, names_the_past
from linreg_spec.binding.loading.program import PLAIN
from linreg_spec.diagnosis.fixes.code import Code, Edit
from linreg_spec.diagnosis.fixes.drafting import Draft, Unit
from linreg_spec.diagnosis.fixes.expression_slips import is_variable
from linreg_spec.diagnosis.fixes.goals import Goal
from linreg_spec.diagnosis.fixes.run_goals import CostGoal, StopGoal
from linreg_spec.worker import flow

_INVERSES = (ast.Add, ast.Sub), (ast.Mult, ast.Div)
_OF_TESTS = {"abs", "and", "or", "not", "any", "all", "copy"}
_ZEROS = [ast.dump(ast.Constant(zero)) for zero in (0, 0.0)]


def evades(goal: Goal, before: Draft, after: Draft) -> bool:
    if _undoes(before, after) or _cancellations(after) > _cancellations(before):
        return True
    with suppress(SyntaxError):
        if _silences_its_line(goal, after):
            return True
        idle = _idle_numbers(goal, after)
        return bool(idle and idle - _idle_numbers(goal, before))
    return False


def _cancellations(draft: Draft) -> int:
    """As in `a + b - b`, `/ m * m` or `0 * b`, which take a term or a factor out unseen."""
    nodes = [node for one in draft.units for node in ast.walk(Code(one.to_run).root)]
    chains = (set(_signed(node, *pair)) for node in nodes for pair in _INVERSES)
    factors = (text for node in nodes for text, _ in _signed(node, ast.Mult, ast.Div))
    undone = {text for terms in chains for text, sign in terms if (text, -sign) in terms}
    return len(undone) + sum(text in _ZEROS for text in factors)


def _signed(node: ast.AST, plus: type, minus: type, sign: int = 1) -> Iterator[tuple[str, int]]:
    """The terms of a sum, or the factors of a product."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, (plus, minus)):
        for side, by in ((node.left, sign), (node.right, sign if type(node.op) is plus else -sign)):
            yield from [*_signed(side, plus, minus, by)] or [(ast.dump(side), by)]


def _silences_its_line(goal: Goal, draft: Draft) -> bool:
    """The last edit only keeps an assignment or a call from having any effect."""
    unit, edit = draft.edits[-1]
    old, new = unit.text.split("\n"), edit.text.split("\n")
    changed = [row for row, line in enumerate(new) if len(old) == len(new) and line != old[row]]
    if len(changed) != 1 or not _is_simple(line := new[changed[0]]):
        return False
    new[changed[0]] = line.replace(line.strip(), "pass")
    edited = next(one for one in draft.units if one.key == unit.key)
    results = goal.score(draft.texts).results
    without = draft.edited(edited, Edit("\n".join(new), "", 0))
    return bool(results) and goal.score(without.texts).results == results


def _is_simple(line: str) -> bool:
    with suppress(SyntaxError, IndexError):
        return isinstance(ast.parse(line.strip()).body[0], (ast.Assign, ast.AugAssign, ast.Expr))
    return False


def _idle_numbers(goal: Goal, draft: Draft) -> Counter[float]:
    """Those that a loop's steps or cost are written with, and that could as well be others."""
    found = Counter[float]()
    stepped = goal.loop.stepped if goal.loop and goal.is_of_steps else frozenset()
    scored = frozenset({goal.name}) if isinstance(goal, CostGoal) else stepped
    if scored and (results := goal.score(draft.texts).results):
        code = Code((unit := draft.units[0]).text)
        own = {one.short_name for one in goal.definitions}
        for node, number in _numbers(code, scored, bool(goal.last_line)):
            # One that the author's own function is given may only choose a branch.
            if flow.mentioned([getattr(code.parents[node], "func", node)]) & own:
                continue
            other = number + 1 if isinstance(number, int) else 1.5 * number + 0.25
            changed = draft.edited(unit, Edit(code.replaced(node, str(other)), "", 0))
            found[number] += goal.score(changed.texts).results == results
    return +found


def _numbers(code: Code, scored: frozenset[str], after: bool) -> Iterator[tuple[ast.expr, float]]:
    onwards = [*dropwhile(lambda one: not isinstance(one, flow.LOOPS), code.body)]
    statements = onwards if after else onwards[:1]
    changes = [*flow.changes(node for one in statements for node in ast.walk(one))]
    changes = [one for one in changes if isinstance(one.statement, (ast.Assign, ast.AugAssign))]
    feeds = set(scored)
    for _ in changes:
        feeds = feeds.union(*(flow.variables(one.value) for one in changes if one.name in feeds))
    for statement in dict.fromkeys(one.statement for one in changes if one.name in feeds):
        for node in ast.walk(statement):
            if isinstance(node, ast.Constant) and type(node.value) in (int, float):
                yield node, vars(node)["value"]


def _undoes(before: Draft, after: Draft) -> bool:
    """It leaves one more variable set in vain, or takes out a penalty or a variable's only term."""
    (old, was_set, terms), (new, is_set, terms_now) = _reading(before), _reading(after)
    return (
        len(is_set - new.keys()) > len(was_set - old.keys())
        or (terms_now < terms and any(n not in new or names_a_penalty(n) for n in old - new))
        # To take only the length of something is to drop it.
        or not _dropped(before, after).isdisjoint(new)
    )


def _dropped(before: Draft, after: Draft) -> set[str]:
    """One table of features may give way to another, such as the one with the ones."""
    old, new = _values(before), _values(after)
    others = {name for name in new if hint(name) == Hint.FEATURES}
    return {name for name in old - new if not any(one.startswith(name) for one in others)}


def _values(draft: Draft) -> set[str]:
    return set().union(*(flow.values(Code(one.to_run).root) for one in draft.units))


def _reading(draft: Draft) -> tuple[Counter[str], set[str], int]:
    """How often it reads each variable, its own variables, and how many operators it has."""
    nodes = [node for one in draft.units for node in ast.walk(Code(one.to_run).root)]
    named = [(flow.variable(n) or "", type(vars(n)["ctx"])) for n in nodes if is_variable(n)]
    # Such a name as `len` is no variable, unless the code makes it one.
    builtin = PLAIN - {name for name, use in named if use is ast.Store}
    named = [(name, use) for name, use in named if name not in builtin]
    read = Counter(name for name, use in named if use is ast.Load)
    # A loop may count its passes, and never look at the count.
    counted = (n for n in nodes if isinstance(n, ast.For) and "range" in flow.variables(n.iter))
    local = {name for name, _ in named if "." not in name} - {
        flow.variable(n.target) for n in counted
    }
    return read, local, sum(isinstance(node, ast.operator) for node in nodes)


def _suits_a_test(word: str, old: Counter[str], new: Counter[str]) -> bool:
    """It makes a difference of a sum, or is a cost, an earlier value, or an unused threshold."""
    if word == "-":
        return new["+"] < old["+"]
    is_unused = hint(word) == Hint.THRESHOLD and old[word] < 2
    return word in _OF_TESTS or hint(word) == Hint.COST or names_the_past(word) or is_unused


def is_in_bounds(goal: Goal, unit: Unit, edit: Edit) -> bool:
    """Some goals are reached as well by leaving the work undone."""
    before, after = unit.text, edit.text
    if goal.is_of_a_stop:
        # To compare anything else with a threshold would also keep a loop going.
        old, new = (Counter(re.findall(r"\w+|[-+*/]", text)) for text in (before, after))
        if isinstance(goal, StopGoal):
            return {*(old - new), *(new - old)} <= _OF_TESTS
        return all(_suits_a_test(word, old, new) for word in new - old)
    if isinstance(goal, CostGoal) and goal.is_by_batch and after.count("+=") < before.count("+="):
        # The cost on the last batch alone is a cost too, but a total was meant.
        return False
    if not goal.sure:
        texts = unit.to_run, replace(unit, text=after).to_run
        was, now = (re.findall(r"[\w.]+\(?", text) for text in texts)
        variables = {word for word in was if word[0].isalpha() and not word.endswith("(")}
        if len(now) < len(was) or not all(word in " ".join(now) for word in variables):
            return False
    return True
