"""What an author meant, which a fix must keep: an edit can also conform by undoing a method."""

import re

import numpy as np

from linreg_spec.binding.coverage import Why
from linreg_spec.binding.hints import names_a_cost, names_a_penalty
from linreg_spec.binding.loading.facts import DRAWS
from linreg_spec.checking.findings import Examined
from linreg_spec.checking.mending.means import Means
from linreg_spec.diagnosis.fixes.code import words_in
from linreg_spec.laws.law import MUST
from linreg_spec.laws.subject.roles import Role
from linreg_spec.methods.rows import Order
from linreg_spec.results import Change, Verdict

# Each of these leaves some data as it is, so it may do no harm on the author's alone.
_BENDS = {"abs", "clip", "maximum", "minimum", "round", "floor"}


def is_kept(before: Means, after: Means, raised: bool) -> bool:
    """Its steps are still made of all that they were, but for plain arithmetic."""
    keeping = [_roles, _costs, _progress, _intercepts, _targets, _scaling]
    keeping += [_batches, _epochs, _order, _stop_rules, _settings]
    return (
        before.parts <= after.parts
        and all(one <= after.trained.get(loop, one) for loop, one in before.trained.items())
        and (raised or _operations(before, after))
        and all(keeps(before, after) for keeps in keeping)
    )


def suits_any_data(changes: list[Change], after: Means) -> bool:
    """It leaves no bend like one on a line that it changes, unless its method has that."""
    words = words_in(line for one in changes for line in (*one.before, *one.after))
    if any(one.gradient.summed for one in after.methods) and all(map(_is_of_a_count, changes)):
        # With a single feature, to count the columns would turn every mean into a sum.
        return False
    bent = any(one.penalty or one.clip or one.rule.name for one in after.methods)
    # A gradient may reach its loop as an argument, which the source does not show.
    program, functions = after.program, after.examined.found.runner.functions
    places = {p for one in functions if one.role == Role.DERIVATIVE for p in one.reaches or ()}
    passed = program.operations(one for one in program.definitions if one.place in places)
    return bent or not words & _BENDS & (after.all_operations | passed)


def silences_a_penalty(changes: list[Change], before: Means, after: Means) -> bool:
    """Beside right steps, it changes a line with a penalty in it, and then no cost has one."""
    old, new = (one.examined.found.binding for one in (before, after))
    runs = (one.trace.descent for one in old.runs if not one.in_steps)
    is_penalised = any(descent and descent.method.penalty for descent in runs)
    words = words_in(line for one in changes for line in one.before)
    in_costs = [costs.penalty for one in new.runs for costs in one.trace.costs]
    in_costs += [one.conventions.penalty for one in new.functions if one.role == Role.COST]
    is_lost = bool(in_costs) and not (any(in_costs) or before.doubts_some_steps)
    return is_penalised and is_lost and any(map(names_a_penalty, words))


def _is_of_a_count(change: Change) -> bool:
    return any(re.match(r"\s*[\w.]+ *= *(len\(|[\w.]+\.(shape|size))", one) for one in change.after)


def _operations(before: Means, after: Means) -> bool:
    # A step that is known to be wrong may have been made of the wrong function's result.
    is_wrong = before.examined.report.verdict == Verdict.FAILS
    # So may one that goes by the cost.
    costs = {f.place for f in before.examined.found.runner.checked if f.role == Role.COST}
    own = {one.short_name for one in before.program.definitions if is_wrong or one.place in costs}
    return before.operations - own <= after.operations


def _settings(before: Means, after: Means) -> bool:
    """The numbers of its method, such as a second rate or a penalty, still count."""
    settings = {leaf.name for leaf in before.held if leaf.number % 1 or "batch" in leaf.name}
    on = {leaf.name for leaf in before.held if leaf.number}
    # A sweep of a penalty may begin at 0.
    off = {leaf.name for leaf in after.held} - {leaf.name for leaf in after.held if leaf.number}
    numbers = before.fractions
    return (
        settings <= after.feeding
        # A variable that is 0 only silences the term that it is put in.
        and on.isdisjoint(off)
        and off <= before.feeding
        and (len(numbers) < 2 or before.heeded(numbers) <= after.heeded(numbers))
    )


def _roles(before: Means, after: Means) -> bool:
    """A fix must not pass by putting something out of the checker's sight."""
    # Once its steps are right, a loop's own values may show that its cost is.
    traces = (one.trace for one in after.examined.found.binding.runs)
    places = {place for trace in traces if trace.costs for place in trace.reaches}
    in_a_run = {one.name for one in after.program.definitions if one.place in places}
    return _in_sight(before.examined) <= _in_sight(after.examined) | in_a_run


def _costs(before: Means, after: Means) -> bool:
    """Nor by moving a loop's cost to where it is no longer watched."""
    inner = (after.program.run(child) for run in after.runs for child in run.children[:1])
    sides = (before.runs, [*after.runs, *inner])
    old, new = ({site.name for run in runs for site in run.sites if site.notes} for runs in sides)
    return not after.runs or all(name in new for name in old if names_a_cost(name))


def _progress(before: Means, after: Means) -> bool:
    """Right steps at some wild rate are no fix, though another trainer's run may arrive."""
    return after.diverging <= before.diverging


def _in_sight(examined: Examined) -> set[str | None]:
    """Each cost by its name, and None for any descent."""
    bound = examined.report.bindings if examined.report.verdict != Verdict.NOT_CHECKED else []
    roles = (Role.FIT, "run", Role.COST)
    return {one.function if one.role == Role.COST else None for one in bound if one.role in roles}


def _intercepts(before: Means, after: Means) -> bool:
    old, new = (one.examined.found.runner.functions for one in (before, after))
    old = [one for one in old if one.role in (Role.FIT, Role.PREDICT, Role.MODEL)]
    had = {one.name for one in old if one.conventions.domain.ones and not one.given_ones}
    kept = {one.name for one in new if one.conventions.domain.ones or one.given_ones}
    # So must a loop that no function stands for.
    was = {one.n for one in before.problems if np.all(one.X[:, 0] == 1)}
    lost = was - {one.n for one in after.problems}
    is_lost = any(one.n + 1 in lost and np.any(one.X[:, 0] != 1) for one in after.problems)
    return had & {one.name for one in new} <= kept and not is_lost


def _targets(before: Means, after: Means) -> bool:
    """To mend a column must not make other data, where the targets are worked out from it."""
    if all(entry.why != Why.NO_ONES for entry in before.examined.found.binding.coverage.entries):
        return True
    old, new = ({one.y.tobytes() for one in side.problems} for side in (before, after))
    return not old.isdisjoint(new)


def _batches(before: Means, after: Means) -> bool:
    """Their size may change only from a number that it does not hold to one that it does."""
    faults = (one for one in before.examined.found.runner.faults if one.law.level == MUST)
    if any(one.function.role == Role.DERIVATIVE for one in faults):
        # A gradient that leaves rows out only passes for one on a batch.
        return True
    old, new = ({one.rows.size for one in side.own_methods} for side in (before, after))
    held = {leaf.number for leaf in after.held} | {1}
    return not any(old - new) or ((old - new).isdisjoint(held) and new - old <= held)


def _epochs(before: Means, after: Means) -> bool:
    """A step that strayed from its batches is not mended by leaving only one of those."""
    old, new = (
        {side.program.run(child).count for run in side.runs for child in run.children[:1]}
        for side in (before, after)
    )
    return 1 in old or 1 not in new


def _order(before: Means, after: Means) -> bool:
    old, new = ({one.rows.order for one in side.methods} for side in (before, after))
    shuffles = not old.isdisjoint([Order.SHUFFLED, Order.ONCE, Order.EACH_EPOCH])
    # Rows that are skipped also seem to come in an order of their own.
    draws = before.program.facts.mentions & {*DRAWS, "shuffle", "random"}
    return not (shuffles and draws) or new != {Order.IN_ORDER}


def _scaling(before: Means, after: Means) -> bool:
    def scales(side: Means) -> bool:
        functions = side.examined.found.runner.functions
        inside = any(one.conventions.domain.scaler for one in functions)
        return inside or any(one.scaling for one in side.problems)

    return scales(after) or not scales(before)


def _stop_rules(before: Means, after: Means) -> bool:
    old, new = (sum(bool(loop.ending) for loop in side.program.loops) for side in (before, after))
    return old <= new and before.thresholds <= after.thresholds
