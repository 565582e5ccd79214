"""What an author meant, which a fix must keep: an edit can also conform by undoing a method."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from linreg_spec.binding.coverage import Why
from linreg_spec.binding.facts import Leaf, Run
from linreg_spec.binding.hints import PARAMETERS, Hint, hint
from linreg_spec.binding.program import PLAIN, Program
from linreg_spec.binding.snapshots import Watched
from linreg_spec.checking.findings import Examined
from linreg_spec.checking.unknown_runs import UnknownRun, unknown_runs
from linreg_spec.diagnosis.drafting import Manuscript
from linreg_spec.diagnosis.goals import Rerun
from linreg_spec.laws.subject.roles import Role
from linreg_spec.methods.method import Method
from linreg_spec.numerics.problem import Problem
from linreg_spec.results import Change, Verdict
from linreg_spec.worker.survey import LIBRARIES

# A slip may bring these in. To take out any other would be to change the author's method.
_ARITHMETIC = PLAIN | {"square", "Pow", "power", "BitXor", "Mod", "median", "abs"}
# Each of these leaves some data as it is, so it may do no harm on the author's alone.
_BENDS = {"abs", "clip", "maximum", "minimum", "round", "floor"}
_MOST_RUNS = 8


def is_kept(before: Examined, after: Examined, raised: bool) -> bool:
    """Its steps are still made of all that they were, but for plain arithmetic."""
    on, off = (
        {leaf.name for leaf in _held(one) if bool(leaf.number) == is_on}
        for one, is_on in ((before, True), (after, False))
    )
    # A step that is known to be wrong may have been made of the wrong function's result.
    is_wrong = before.report.verdict == Verdict.FAILS
    own = {one.short_name for one in before.watched.definitions if is_wrong}
    # These are the numbers of its method, such as a second rate or a penalty.
    settings = [leaf for leaf in _held(before) if leaf.number % 1 or "batch" in leaf.name]
    numbers = {leaf.number for leaf in settings if leaf.number % 1}
    return (
        _roles(before) <= _roles(after) | _judged_in_a_run(after)
        and _parts(before) <= _parts(after)
        and _keeps_its_intercepts(before, after)
        and _keeps_its_targets(before, after)
        and _keeps_its_batches(before, after)
        and _stop_rules(before) <= _stop_rules(after)
        and (raised or _operations(before.watched) - own <= _operations(after.watched))
        and {leaf.name for leaf in settings} <= _feeding(after)
        # A variable that is 0 only silences the term that it is put in.
        and on.isdisjoint(off)
        and off <= _feeding(before)
        and (len(numbers) < 2 or _heeded(before, numbers) <= _heeded(after, numbers))
    )


def suits_any_data(changes: list[Change], after: Examined) -> bool:
    """It leaves no bend like one on a line that it changes, unless its method has that."""
    lines = (line for one in changes for line in (*one.before, *one.after))
    words = {word for line in lines for word in re.findall(r"\w+", line)}
    bent = any(one.penalty or one.clip or one.rule.name for one in _methods(after))
    # A gradient may reach its loop as an argument, which the source does not show.
    program, functions = after.watched, after.found.runner.functions
    places = {p for one in functions if one.role == Role.DERIVATIVE for p in one.reaches or ()}
    passed = program.operations(one for one in program.definitions if one.place in places)
    return bent or not words & _BENDS & (_all_operations(program) | passed)


def shows_a_slip(before: Examined, changes: list[Change], after: Examined) -> bool:
    """What was not understood may be a method that is not listed, and that the edit cancels."""
    runs = unknown_runs(before, after)
    if runs and all(run.ignores_theta for run in runs):
        return True
    is_no_method = all(map(_mends_no_method, changes))
    if any(run.is_unchanged or (not is_no_method and run.arrives) for run in runs):
        return False
    # A slip adds a factor or a term. What takes more to write, and lowers the cost, was meant.
    if sum(map(_operators_lost, changes)) > 1 and any(run.gets_nearer for run in runs):
        return False
    if _transforms(line for one in changes for line in one.before) - _transforms(
        line for one in changes for line in one.after
    ):
        return False
    methods = _methods(after)
    words = re.findall(r"\w+", " ".join(line for one in changes for line in one.before))
    kept = _feeding(after) | _sizes(before, after, runs) | _indices(changes) | PLAIN | LIBRARIES
    still_fed = _are_data(_feeding(before) - kept)
    rearranged = still_fed and all(map(_rearranges, changes))
    if not (_operations(before.watched).isdisjoint(words) or _parts(after) or rearranged):
        return False
    # Any move of a fixed size would pass for one that is clipped.
    if any(one.clip for one in methods) and not _operations(after.watched):
        return False
    own = _methods(after, own=True) or methods
    if _changes_its_rate(before) and not any(one.schedule.name or one.rule.name for one in own):
        return False
    is_plain = not any(one.schedule.name or one.rule.name or one.penalty for one in methods)
    if is_plain and not rearranged and any(run.goes_downhill for run in runs):
        return False
    # Two rates that an edit makes equal would suit these values alone.
    values = {leaf.number for leaf in _held(before) if leaf.number % 1}
    constants = {value for one in methods for value in one.constants if value % 1}
    return len(values) <= max(len(constants), 1) and _are_data(_inputs(before) - kept)


def _are_data(names: set[str]) -> bool:
    """The wrong data or count may give way to the right, but nothing else may be dropped."""
    return {*map(hint, names)} <= {Hint.FEATURES, Hint.TARGETS, Hint.COUNT}


def _mends_no_method(change: Change) -> bool:
    """No method picks other targets than rows, needs a call left out, or steps by leftovers."""
    if "=" not in "".join([*change.before, *change.after]):
        return _rearranges(change)
    if not change.before:
        return False
    pairs = zip(change.before, change.after, strict=False)
    deepens = len(change.before) == len(change.after) and all(
        new.endswith(old) and new.strip() == old.strip() for old, new in pairs
    )
    return deepens or _unindexed(change.before) == _unindexed(change.after)


def _transforms(lines: Iterable[str]) -> set[str]:
    """The functions such as `log` that they call. Nobody writes one by accident."""
    called = {name for line in lines for name in re.findall(r"(\w+)\(", line)} - _ARITHMETIC
    return {name for name in called if isinstance(vars(np).get(name), np.ufunc)}


def _sizes(examined: Examined, after: Examined, runs: list[UnknownRun]) -> set[str]:
    """The variables that count the rows or the columns. One may have stood for the other."""
    problems = [run.descent.problem for run in runs if run.descent] + _problems(after)
    # A setting of 1 would pass for the count of a single feature.
    sizes = {size for one in problems for size in (one.m, one.n, one.n - 1)} - {1}
    return {leaf.name for leaf in _held(examined) if leaf.whole and leaf.number in sizes}


def _indices(changes: list[Change]) -> set[str]:
    """The variables that these lines only picked entries by."""
    lines = [line for one in changes for line in one.before]
    return {*re.findall(r"\w+", " ".join(lines))} - {*re.findall(r"\w+", _unindexed(lines))}


def _unindexed(lines: list[str]) -> str:
    return re.sub(r"(?<=\w)\[.*?\]|(?<=range\()\d+", " ", " ".join(lines))


def _rearranges(change: Change) -> bool:
    """It changes only signs, counts, variables or their order, or adds a line. That cancels no
    method."""
    before, after = (
        sorted(re.sub(r"[\w\s+=,-]", "", "".join(one))) for one in (change.before, change.after)
    )
    return before == after or not change.before


def _operators_lost(change: Change) -> int:
    was, now = (re.findall(r"\*\*|[-+*/@]", " ".join(one)) for one in (change.before, change.after))
    return len(was) - len(now)


def _changes_its_rate(examined: Examined) -> bool:
    names = (name for loop in examined.watched.loops for name in loop.feeds & loop.changed)
    return any(hint(name.rpartition(".")[2]) == Hint.RATE for name in names)


def _methods(examined: Examined, own: bool = False) -> list[Method]:
    traces = (one.trace for one in examined.found.binding.runs)
    return [one.descent.method for one in traces if one.descent and (one.own or not own)]


def _roles(examined: Examined) -> set[tuple[str, bool]]:
    """A fix must not pass by putting something out of the checker's sight."""
    bound = examined.report.bindings if examined.report.verdict != Verdict.NOT_CHECKED else []
    return {("", True) for one in bound if one.role in (Role.FIT, "run")} | {
        (one.function, False) for one in bound if one.role == Role.COST
    }


def _judged_in_a_run(examined: Examined) -> set[tuple[str, bool]]:
    """Once its steps are right, a loop's own values may show that its cost is."""
    traces = (one.trace for one in examined.found.binding.runs)
    places = {place for trace in traces if trace.costs for place in trace.reaches}
    return {(one.name, False) for one in examined.watched.definitions if one.place in places}


def _keeps_its_intercepts(before: Examined, after: Examined) -> bool:
    old, new = (one.found.runner.functions for one in (before, after))
    old = [one for one in old if one.role in (Role.FIT, Role.PREDICT, Role.MODEL)]
    had = {one.name for one in old if one.conventions.domain.ones and not one.given_ones}
    kept = {one.name for one in new if one.conventions.domain.ones or one.given_ones}
    # So must a loop that no function stands for.
    was = {one.n for one in _problems(before) if np.all(one.X[:, 0] == 1)}
    lost = was - {one.n for one in _problems(after)}
    is_lost = any(one.n + 1 in lost and np.any(one.X[:, 0] != 1) for one in _problems(after))
    return had & {one.name for one in new} <= kept and not is_lost


def _keeps_its_targets(before: Examined, after: Examined) -> bool:
    """To mend a column must not make other data, where the targets are worked out from it."""
    if all(entry.why != Why.NO_ONES for entry in before.found.binding.coverage.entries):
        return True
    old, new = ({one.y.tobytes() for one in _problems(side)} for side in (before, after))
    return not old.isdisjoint(new)


def _problems(examined: Examined) -> list[Problem]:
    return [one.problem for one in examined.found.binding.descents]


def _keeps_its_batches(before: Examined, after: Examined) -> bool:
    """Their size may change only from a number that it does not hold to one that it does."""
    old, new = ({one.rows.size for one in _methods(side, own=True)} for side in (before, after))
    held = {leaf.number for leaf in _held(after)} | {1}
    return not any(old - new) or ((old - new).isdisjoint(held) and new - old <= held)


def _stop_rules(examined: Examined) -> int:
    """How many loops compare something of θ with a threshold."""
    return sum(bool(loop.ending) for loop in examined.watched.loops)


def _parts(examined: Examined) -> set[str]:
    return {part.name for one in _methods(examined) for part in one.parts} - {"stochastic"}


def _operations(program: Program) -> frozenset[str]:
    return _all_operations(program) - _ARITHMETIC


def _all_operations(program: Program) -> frozenset[str]:
    feeding = program.family(number for loop in program.loops for number in loop.fed_by)
    return program.operations(feeding).union(*(loop.operations for loop in program.loops))


def _feeding(examined: Examined) -> set[str]:
    program = examined.watched
    callees = program.family(number for loop in program.loops for number in loop.fed_by)
    names = {name.rpartition(".")[2] for loop in program.loops for name in loop.feeds}
    return names.union(*(one.attributes for one in callees))


def _inputs(examined: Examined) -> set[str]:
    """The variables that its steps are made of, and that no loop sets."""
    loops = examined.watched.loops
    return {name.rpartition(".")[2] for loop in loops for name in loop.feeds - loop.changed}


def _runs(examined: Examined) -> list[Run]:
    binding = examined.found.binding
    numbers = {*binding.doubted_runs, *(one.run for one in binding.runs if one.run is not None)}
    return [*map(examined.watched.run, sorted(numbers))]


def _held(examined: Examined) -> list[Leaf]:
    """The single numbers that its steps are made of."""
    loops, feeding = examined.watched.loops, _feeding(examined)
    # A parameter that one loop leaves still may be moved by another.
    changed = {name.rpartition(".")[2] for loop in loops for name in loop.changed}
    moved = {name for name in changed if hint(name) in PARAMETERS}
    moved |= {name for loop in loops for name in loop.stepped if hint(name) != Hint.RATE}
    watched = (Watched(run, loops[run.loop]) for run in _runs(examined))
    held = (
        leaf for one in watched for leaf in one.held.values() if leaf.name not in one.loop.changed
    )
    return [leaf for leaf in held if leaf.name in feeding - moved]


def _heeded(examined: Examined, numbers: set[float]) -> set[float]:
    """Those that its steps change with. A variable can be read, and yet count for nothing."""
    assert examined.found.target
    manuscript, found = Manuscript.of(examined.found.target), set[float]()
    for run in _runs(examined)[:_MOST_RUNS]:
        with suppress(LookupError):
            loop = (rerun := Rerun(examined.watched, run.id)).loop
            text = manuscript.text_of(loop)
            held = numbers & {leaf.number for leaf in rerun.recogniser.watched.held.values()}
            found |= {n for n in held - found if text and rerun.heeds(text, n)}
    return found
