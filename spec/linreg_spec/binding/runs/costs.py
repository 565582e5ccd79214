"""Which of the numbers that a loop computes, keeps or prints are its cost."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import filterfalse, islice, product

import numpy as np
from numpy.typing import NDArray

from linreg_spec.binding.hints import Hint, Purpose, hint, names_a_cost, names_errors, purpose
from linreg_spec.binding.loading.facts import Site
from linreg_spec.binding.loading.program import PLAIN, Program
from linreg_spec.binding.measures import (
    MEAN_ERROR,
    PART,
    is_a_multiple,
    is_affine,
    is_the_variance,
    other_measure,
)
from linreg_spec.binding.runs.descents import Reading
from linreg_spec.binding.runs.snapshots import Guess, variable
from linreg_spec.laws import runs
from linreg_spec.laws.attempt import judged
from linreg_spec.laws.subject.function import Place
from linreg_spec.laws.subject.trace import Costs, Descent
from linreg_spec.methods.conventions import COSTS
from linreg_spec.methods.method import Walk
from linreg_spec.methods.penalty import Penalty, penalties
from linreg_spec.mistakes.matching.evidence import Explanation
from linreg_spec.mistakes.matching.recognising import in_costs
from linreg_spec.numerics.precision import FLOAT64, Array, half_unit
from linreg_spec.numerics.probes import decimals_of, mismatch
from linreg_spec.numerics.problem import Problem

_MOST_HELD_OUT = 200
_OF_COSTS = (Hint.COST, Hint.RESIDUALS)


@dataclass
class LoopCosts:
    right: list[Costs] = field(default_factory=list)
    wrong: list[tuple[Costs, Explanation]] = field(default_factory=list)
    unknown: list[Site] = field(default_factory=list)
    meant: list[Site] = field(default_factory=list)
    """Of those, the ones that a slip may have kept from being its cost."""
    through: set[str] = field(default_factory=set)
    """The names of the functions whose values were the right costs."""


def loop_costs(program: Program, reading: Reading) -> LoopCosts:
    """For a run whose steps are right."""
    watched, found, descent = reading.watched, LoopCosts(), reading.trace.descent
    assert descent
    family = program.family(watched.loop.uses)
    squaring = {
        one.short_name for one in family if "square" in program.operations(program.reach(one))
    }
    doubtful, accounted, terms = [], set[str](), set[str]()
    for site in filterfalse(_counts_the_passes, watched.run.sites):
        options = list(as_costs(reading, site))
        squares = "square" in site.operations or bool(squaring & {*site.calls})
        if site.after and (squares or names_a_cost(site.name)):
            _add_last(found, reading, site, options)
        if site.after or not options:
            continue
        likely = squares or names_a_cost(site.name)
        if right := _right(reading, options, likely):
            found.right.append(right)
            terms |= site.sources - {site.name}
        # While the errors have one sign, their total is also that of their sizes.
        likely &= squares or not site.operations <= PLAIN
        if right or (likely and _is_over_batches(descent, site, site.name in watched.loop.zeroed)):
            found.through |= {*site.calls}
            accounted |= {site.name} - watched.loop.feeds
        elif site.name in watched.loop.feeds or _is_in_other_units(reading, options, found.right):
            continue
        elif measure := next(filter(None, map(_other_measure, options)), None):
            # Only its name can tell a metric from a wrong cost. But errors that cancel are neither.
            signed = measure in (PART, MEAN_ERROR) and any(
                map(names_a_cost, {site.name, *site.calls})
            )
            if signed and (wrong := _wrong(options, reading, signed)):
                found.wrong.append(wrong)
            elif signed or (measure in (PART, MEAN_ERROR) and _totals_errors(site)):
                doubtful.append(site)
        elif (squares or names_a_cost(site.name)) and (wrong := _wrong(options, reading)):
            found.wrong.append(wrong)
        elif squares and _is_a_multiple(reading, options):
            found.unknown.append(site)
            found.meant += [site] * names_a_cost(site.name)
        elif squares or names_a_cost(site.name) or _totals_errors(site):
            doubtful.append(site)
    # Beside a right cost, something else that squares is more likely a norm or a difference.
    has_its_own = any(one.problem is descent.problem for one in found.right)
    doubtful = [site for site in doubtful if names_a_cost(site.name) or not has_its_own]
    doubtful = [site for site in doubtful if not site.compares & accounted]
    doubtful = [site for site in doubtful if site.name not in terms]
    # So is a difference of two things that both come from θ.
    changes = [site for site in doubtful if site.compares & watched.loop.stepped - {site.name}]
    doubtful = [site for site in doubtful if names_a_cost(site.name) or site not in changes]
    doubtful = [site for site in doubtful if purpose(site.name) != Purpose.METRIC]
    found.unknown = [site for site in found.unknown if not site.compares & accounted] + doubtful
    idle = watched.loop.constant.items()
    found.unknown += [
        Site(name, at, frozenset(), [], []) for name, at in idle if names_a_cost(name)
    ]
    found.unknown += [] if found.right or found.wrong or descent.walk else _kept_by_helpers(reading)
    found.meant += [
        one
        for one in doubtful
        if not one.name
        or hint(one.name) in _OF_COSTS
        or any(map(names_a_cost, {*one.calls, *one.sources}))
    ]
    if descent.walk and descent.walk.epochs:
        found.unknown += _of_batches(program, reading, descent.walk)
    return found


def _kept_by_helpers(reading: Reading) -> list[Site]:
    """What is called a cost and changes from pass to pass, though no line of the loop sets it."""
    watched, descent = reading.watched, reading.trace.descent
    assert descent
    costs = [descent.problem.plain_cost(theta) for theta in descent.thetas.values()]
    right = np.ravel([scale.own(costs, descent.problem.m) for scale in COSTS])
    kept = {
        path: leaf.numbers.ravel()
        for path, leaf in watched.last.items()
        if names_a_cost(leaf.name) and leaf.size and leaf is not watched.first.get(path)
        if variable(path) not in watched.loop.changed
    }
    if any(_is_near(value, right).any() for one in kept.values() for value in one[[0, -1]]):
        return []
    return [Site(path, watched.loop.line, frozenset(), [], []) for path in kept]


def _counts_the_passes(site: Site) -> bool:
    """A counter may be called `j`, as a cost is."""
    return len(site.notes) > 1 and {value - step for step, value in site.notes} in ({0}, {1})


def _add_last(found: LoopCosts, reading: Reading, site: Site, options: list[Costs]) -> None:
    """Much that squares is worked out after a fit, so only a name or a known mistake counts."""
    if not options or _right(reading, options, True) or _other_measure(options[0]):
        return
    if is_the_variance(options[0].problem.at(options[0].thetas[0]), options[0].values):
        return
    is_named = names_a_cost(site.name)
    # Much is next to nothing once θ has arrived, so that such a value shows no mistake.
    tells = abs(options[0].values[0]) > 1e-12 * np.mean(options[0].problem.y ** 2)
    if tells and (is_named or not site.name) and (wrong := _wrong(options, reading, fewest=1)):
        found.wrong.append(wrong)
    elif is_named:
        found.unknown.append(site)
        found.meant.append(site)


def _is_in_other_units(reading: Reading, options: list[Costs], right: list[Costs]) -> bool:
    """Those of the targets before they were scaled, or a right cost in thousands or the like."""
    assert reading.guess
    shown, y = options[0], options[0].problem.y
    raws = (one for one in reading.guess.pool.columns.T if len(one) == len(y) and is_affine(one, y))
    stretches = {one.var() / y.var() for one in raws} - {1}
    for costs, stretch in product(options, stretches):
        plain = [costs.problem.plain_cost(theta) * stretch for theta in costs.thetas]
        if any(mismatch(costs.values, scale.own(plain, len(y))) < 1e-6 for scale in COSTS):
            return True
    # A count of its rows would explain such a factor as well.
    units = [10.0**power for power in range(3, 13) if 10**power != len(y)]
    alike = [one.values for one in right if one.values.shape == shown.values.shape]
    return any(np.allclose(shown.values * by, v, 1e-9, 0) for v, by in product(alike, units))


def _totals_errors(site: Site) -> bool:
    """With their signs, so that they cancel."""
    is_plain = site.operations - {*site.calls} <= PLAIN and "abs" not in site.calls
    return is_plain and names_errors(site.name)


def _of_batches(program: Program, reading: Reading, walk: Walk) -> Iterator[Site]:
    """What the first epoch calls a cost, and is none on the step's batch or on all the rows."""
    assert reading.trace.descent
    method, batches = reading.trace.descent.method, {b.step: b for b in walk.batches if not b.epoch}
    for run in map(program.run, reading.watched.run.children[:1]):
        loop = program.loops[run.loop]
        # A library's gradient is that of the loss, so right steps vouch for it.
        named = [s for s in run.sites if names_a_cost(s.name) and s.name not in loop.feeds]
        for site in named if loop.feedback and "backward" not in loop.operations else ():
            fitting = np.array(True)
            for step, value in ((k, value) for k, value in site.notes if k in batches):
                own = method.rows.data(walk.problem, batches[step])
                each = [_costs_at(step, data, walk, method.penalty) for data in (own, walk.problem)]
                fitting = fitting & _is_near(value, np.concatenate(each))
            if not (fitting.any() or site.compares & {s.name for s in named}):
                yield site


def _costs_at(step: int, data: Problem, walk: Walk, penalty: Penalty | None) -> Array:
    """Before the step and after it, in each unit, and with the penalty or without."""
    return np.array(
        [
            scale.own(data.plain_cost(theta), data.m)
            + (added.cost(theta, walk.problem.m, FLOAT64).value if added else 0)
            for theta in (walk.thetas[step + lag].value for lag in (0, 1))
            for scale, added in product(COSTS, {None, penalty})
        ]
    )


def _is_near(value: float, expected: Array) -> NDArray[np.bool_]:
    return abs(expected - value) <= 1e-4 * abs(value) + half_unit(decimals_of([np.array([value])]))


def as_costs(reading: Reading, site: Site) -> Iterator[Costs]:
    """Before the step, after it, or kept from the pass before."""
    descent = reading.trace.descent
    assert descent
    place, last = Place(reading.watched.loop.file, site.line), reading.trace.last
    if site.after:
        if site.notes and last is not None and np.all(abs(last) < 1e15):
            yield Costs(place, np.array([site.notes[0][1]]), [last], descent.problem)
        return
    usable = {k: theta for k, theta, _ in descent.pairs} | {
        k + 1: after for k, _, after in descent.pairs
    }
    for lag in (0, 1, -1):
        seen = [
            (value, usable[k + lag])
            for k, value in site.notes
            if k + lag in usable and np.all(abs(usable[k + lag]) < 1e15)
        ]
        if seen:
            values, thetas = zip(*seen, strict=True)
            yield Costs(place, np.array(values), thetas, descent.problem)


def _right(reading: Reading, options: list[Costs], held_out_too: bool) -> Costs | None:
    descent = reading.trace.descent
    assert descent
    problems = [
        descent.problem,
        *(islice(_held_out(reading), _MOST_HELD_OUT) if held_out_too else ()),
    ]
    strengths = dict.fromkeys(reading.settings if held_out_too else ())
    listed = [one for one in penalties(strengths) if not one.at_zero]
    options = [replace(costs, decimals=decimals_of([costs.values])) for costs in options]
    for problem, penalty in [*product(problems, [None]), *product(problems[:1], listed)]:
        for costs in options:
            plain = [problem.plain_cost(theta) for theta in costs.thetas]
            added = (
                [penalty.cost(t, problem.m, FLOAT64).value for t in costs.thetas] if penalty else 0
            )
            for scale in COSTS:
                expected = scale.own(plain, problem.m) + added
                if mismatch(costs.values, expected, costs.decimals) < 1e-2:
                    option = replace(costs, problem=problem, scale=scale, penalty=penalty)
                    # Near enough to be no mistake, even where float32 leaves its bound loose.
                    if not judged(runs.costs_are_right(option, descent.precision)).failed:
                        return option
    return None


def of_epoch(descent: Descent, number: int, strictly: bool = False) -> tuple[Array, Array] | None:
    """The costs on each of its batches, a row for each, and their totals and means.

    None unless all of its steps were seen. A total of means is often divided by the rows, which is
    only a smaller unit. But taken `strictly`, as for a fix, that is no mean.
    """
    walk, method = descent.walk, descent.method
    batches = [batch for batch in walk.batches if batch.epoch == number] if walk else []
    if not walk or len(batches) < [*walk.epochs[number : number + 1], 1][0]:
        return None
    sizes, tables = (
        [len(b.rows) for b in batches],
        [method.rows.data(walk.problem, b) for b in batches],
    )
    each = np.array(
        [_costs_at(b.step, t, walk, method.penalty) for b, t in zip(batches, tables, strict=True)]
    )
    totals = [
        total / by for total in (each.sum(0), sizes @ each) for by in (1, len(each), walk.problem.m)
    ]
    if strictly:
        summed = [scale.summed for scale, _ in product(COSTS, {None, method.penalty})]
        totals[2] = totals[2][2 * summed]
    return each, np.concatenate([*totals, *map(np.sqrt, totals)])


def _is_over_batches(descent: Descent, site: Site, is_a_total: bool) -> bool:
    """It is the cost on a pass's last batch, or a total or mean of those on all its batches."""
    fitting = np.array(True)
    for number, value in site.notes:
        if not (costs := of_epoch(descent, number)):
            # It cannot be told from a right one.
            break
        each, totals = costs
        fitting = fitting & _is_near(value, totals if is_a_total else np.append(totals, each[-1]))
    return bool(descent.method.rows.name and fitting.any())


def _is_a_multiple(reading: Reading, options: list[Costs]) -> bool:
    """Of the cost on some data, by a factor that is not listed."""
    for problem in islice(_held_out(reading), _MOST_HELD_OUT):
        for costs in (one for one in options if len(one.values) > 2):
            if is_a_multiple(costs.values, np.array([*map(problem.plain_cost, costs.thetas)])):
                return True
    return False


def _held_out(reading: Reading) -> Iterator[Problem]:
    watched, guess = reading.watched, reading.guess
    assert guess and reading.trace.descent
    ones = [j == 0 for j in guess.columns]
    for pool in watched.pools:
        for columns in islice(pool.choices([watched.size(path) for path in guess.paths]), 30):
            for target in range(1, pool.given) if [j == 0 for j in columns] == ones else ():
                # Its own rows, with a feature for the target, are not held out.
                if target not in columns and not (pool is guess.pool and target in guess.columns):
                    other = Guess(guess.paths, pool, columns, target)
                    yield watched.problem(other, reading.trace.descent.problem.theta)


def _other_measure(costs: Costs) -> str | None:
    pairs = zip(costs.values, costs.thetas, strict=True)
    found = [other_measure(costs.problem.at(theta), np.array([value])) for value, theta in pairs]
    return found[0] if all(found) else None


def _wrong(
    options: list[Costs], reading: Reading, claimed: bool = False, fewest: int = 2
) -> tuple[Costs, Explanation] | None:
    assert reading.trace.descent
    for costs in options[:2]:
        found = in_costs(costs, reading.trace.descent.precision, fewest)
        mistake = found and found.mistake
        if (
            found
            and mistake
            and (claimed or not mistake.another_measure)
            and mistake.typical is None
        ):
            return replace(costs, scale=found.conventions.cost), found
    return None
