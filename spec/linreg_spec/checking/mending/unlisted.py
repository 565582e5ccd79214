"""What was not understood may be a method that is not listed, and that an edit only cancels."""

import re
from collections.abc import Iterable

import numpy as np

from linreg_spec.binding.hints import Hint, hint
from linreg_spec.binding.loading.program import PLAIN
from linreg_spec.checking.mending.means import ARITHMETIC, Means
from linreg_spec.checking.mending.unknown_runs import UnknownRun, unknown_runs
from linreg_spec.diagnosis.fixes.code import words_in
from linreg_spec.results import Change
from linreg_spec.worker.survey import LIBRARIES


def shows_a_slip(before: Means, changes: list[Change], after: Means) -> bool:
    runs = unknown_runs(before.examined, after.examined)
    if runs and all(run.ignores_theta for run in runs):
        return True
    kept = after.feeding | _sizes(before, after, runs) | _indices(changes) | LIBRARIES
    # A setting may be called `size`, as an attribute of an array is.
    kept |= PLAIN - {leaf.name for leaf in before.held}
    kept |= {one.short_name for one in before.program.definitions}
    rearranges = _are_data(before.feeding - kept) and all(map(_rearranges, changes))
    return _are_data(before.inputs - kept) and not (
        _takes_something_out(before, changes, after, rearranges)
        or _did_well(runs, changes, after, rearranges)
    )


def _takes_something_out(
    before: Means, changes: list[Change], after: Means, rearranges: bool
) -> bool:
    """A function, a schedule or a second rate, going by the text and the numbers that it holds."""
    was = [line for one in changes for line in one.before]
    now = [line for one in changes for line in one.after]
    touches_a_function = not before.operations.isdisjoint(words_in(was))
    adapts = any(one.schedule.name or one.rule.name for one in after.own_methods or after.methods)
    constants = {value for one in after.methods for value in one.constants if value % 1}
    if _transforms(was) - _transforms(now):
        return True
    return before.doubts_some_steps and bool(
        (touches_a_function and not (after.parts or rearranges))
        # Any move of a fixed size would pass for one that is clipped.
        or (any(one.clip for one in after.methods) and not after.operations)
        or (before.changes_its_rate and not adapts)
        # Two rates that an edit makes equal would suit these values alone.
        or len(before.fractions) > max(len(constants), 1)
    )


def _did_well(
    runs: list[UnknownRun], changes: list[Change], after: Means, rearranges: bool
) -> bool:
    """As it was written, some run did what a method does."""
    may_mend_a_method = not all(map(_mends_no_method, changes))
    # A slip adds a factor or a term. What takes more to write, and lowers the cost, was meant.
    is_shorter = sum(map(_operators_lost, changes)) > 1
    is_plain = not any(one.schedule.name or one.rule.name or one.penalty for one in after.methods)
    keeps_a_rule = any(one.rule.name for one in after.methods)
    return any(
        run.is_unchanged
        or (is_shorter and run.gets_nearer)
        or (is_plain and not rearranges and run.goes_downhill)
        or (may_mend_a_method and run.arrives and not (rearranges and keeps_a_rule))
        for run in runs
    )


def _are_data(names: set[str]) -> bool:
    """The wrong data or count may give way to the right, but nothing else may be dropped."""
    return {*map(hint, names)} <= {Hint.FEATURES, Hint.TARGETS, Hint.COUNT}


def _mends_no_method(change: Change) -> bool:
    """No method picks other targets than rows, needs a call left out, steps by leftovers,
    divides a total for each row, never sets one back, or sums for one parameter what it averages
    for another."""
    if "=" not in "".join([*change.before, *change.after]):
        return _rearranges(change)
    if not change.before:
        return all(re.fullmatch(r"\s*\w+ = 0\.?0?", line) for line in change.after)
    is_moved = [*map(str.strip, change.before)] == [*map(str.strip, change.after)]
    deepens = len(change.after[0] if is_moved else "") > len(change.before[0])
    only_scales = not re.search(r"[-+]", "".join(change.before))
    was, now = (_unindexed(one).replace("mean(", "sum(") for one in (change.before, change.after))
    return deepens or (is_moved and only_scales) or _uncopied(was) == _uncopied(now)


def _uncopied(text: str) -> str:
    """No method rests on two names for one array."""
    return text.replace(".copy()", "")


def _transforms(lines: Iterable[str]) -> set[str]:
    """The functions such as `log` that they call. Nobody writes one by accident."""
    called = {name for line in lines for name in re.findall(r"(\w+)\(", line)} - ARITHMETIC
    return {name for name in called if isinstance(vars(np).get(name), np.ufunc)}


def _sizes(before: Means, after: Means, runs: list[UnknownRun]) -> set[str]:
    """The variables that count the rows or the columns. One may have stood for the other."""
    problems = [run.descent.problem for run in runs if run.descent] + after.problems
    # A setting of 1 would pass for the count of a single feature.
    sizes = {size for one in problems for size in (one.m, one.n, one.n - 1)} - {1}
    return {leaf.name for leaf in before.held if leaf.whole and leaf.number in sizes}


def _indices(changes: list[Change]) -> set[str]:
    """The variables that these lines only picked entries by."""
    lines = [line for one in changes for line in one.before]
    return words_in(lines) - words_in([_unindexed(lines)])


def _unindexed(lines: list[str]) -> str:
    return re.sub(r"(?<=\w)\[.*?\]|(?<=range\()\d+", " ", " ".join(lines))


def _rearranges(change: Change) -> bool:
    """It changes only signs, counts, variables or their order, or adds a line. That cancels no
    method."""
    before, after = (
        sorted(re.sub(r"[\w\s+=,<>-]", "", _uncopied("".join(one))))
        for one in (change.before, change.after)
    )
    return before == after or not change.before


def _operators_lost(change: Change) -> int:
    was, now = (re.findall(r"\*\*|[-+*/@]", " ".join(one)) for one in (change.before, change.after))
    return len(was) - len(now)
