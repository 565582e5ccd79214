"""Goals for a loop whose steps are wrong: those of batch descent, or of any listed method."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, product

import numpy as np

from linreg_spec.binding.loading.facts import Leaves
from linreg_spec.binding.runs.snapshots import Guess, Watched, variable
from linreg_spec.binding.runs.walks import Retraced
from linreg_spec.diagnosis.fixes.goals import (
    RAISES,
    READING,
    RUNS,
    SOLVED,
    Score,
    Texts,
)
from linreg_spec.diagnosis.fixes.reruns import (
    FEW_ROWS,
    STEPS,
    LoopGoal,
    Rerun,
    fingerprint,
    thetas_in,
)
from linreg_spec.methods.conventions import GRADIENTS
from linreg_spec.methods.identifying import Choices, Search
from linreg_spec.methods.identifying import identify as method_of
from linreg_spec.methods.method import Method, Walk
from linreg_spec.methods.rows import Batch
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.problem import Problem

_MOST_GUESSES, _MOST_ENTRIES = 48, 40

_CLIPS = r"clip|clamp|norm|min|max|where|If"


class StepsGoal(LoopGoal):
    """A loop's first steps are those of batch descent, under one of the likelier readings."""

    is_of_steps = True

    def __init__(self, rerun: Rerun) -> None:
        watched, wider = rerun.wider.watched, rerun.wider
        guesses = rerun.recogniser.guessing.best(_MOST_GUESSES // 2)
        guesses += wider.guessing.best(_MOST_GUESSES, powers=True)
        rest = [g for one in (rerun.recogniser, wider) for g in one.guessing.best(powers=True)]
        self._guesses = _plausible(rerun, guesses)
        # Where the names say little, the entries of θ that already move rightly say more.
        self._guesses += sorted(_plausible(rerun, rest), key=partial(_unsteady, watched))[:4]
        self._guesses.sort(key=lambda one: one.paths)
        super().__init__(rerun, paths=sorted({p for one in self._guesses for p in one.paths}))
        self._steps = min(STEPS, watched.run.count) if watched.run.count > 1 else STEPS
        self._m = len(guesses[0].pool.columns) if guesses else 0
        self._u = watched.precision(guesses[0]).u if guesses else 0.0
        held = [leaf.number for leaf in watched.first.values() if leaf.size == 1]
        self._rates = [*rerun.recogniser.guessing.rates, *(one for one in held if 0 < one < 1)][:12]

    def score(self, texts: Texts, timed: bool = True) -> Score:
        if not timed:
            self._cut(texts, self._m, FEW_ROWS)
            self._readings = [
                self._reading([*map(self._problem, alike)], paths)
                for paths, alike in groupby(self._guesses, lambda one: one.paths)
            ]
        seen = self._seen(texts, timed)
        if seen.failed or len(seen.states) <= self._steps:
            return Score(RUNS / 2 * (not seen.failed))
        best = RUNS
        for reading in self._readings:
            scores = reading.scores(seen.states, self._u)
            if SOLVED in scores and self._descends(texts):
                return Score(SOLVED, fingerprint(seen))
            best = scores[scores < SOLVED].max(initial=best)
        return Score(best, fingerprint(seen))

    def _problem(self, guess: Guess) -> Problem:
        table, rows = guess.pool.columns, self._request["rows"]
        table = table[: rows["kept"]] if rows.get("count") == len(table) else table
        return Problem(X := table[:, guess.columns], table[:, guess.target], X[0])

    def _reading(self, problems: list[Problem], paths: Sequence[str]) -> "_Readings":
        sizes = [*map(self._rerun.wider.watched.size, paths)]
        return _Readings(problems, paths, sizes, self._rates, self._m)


def _plausible(rerun: Rerun, guesses: list[Guess]) -> list[Guess]:
    # The weights alone may be right, beside an intercept that is wrong.
    needed = {*rerun.recogniser.watched.parameters} - rerun.loop.totals
    guesses = [one for one in guesses if rerun.loop.totals.isdisjoint(one.paths)] or guesses
    guesses = [one for one in guesses if needed <= {*one.paths}] or guesses
    # Right steps towards a copy of a feature may be just the slip.
    guesses = [one for one in guesses if not _aims_at_a_feature(one)] or guesses
    # It would also be right with the features and the targets the wrong way round.
    return [one for one in guesses if not one.defies_the_names] or guesses


def _aims_at_a_feature(guess: Guess) -> bool:
    table = guess.pool.columns[:FEW_ROWS]
    alike = np.isclose(table[:, guess.columns], table[:, [guess.target]], 1e-6, 0)
    return bool(alike.all(axis=0).any()) and not guess.is_as_named


def _unsteady(watched: Watched, guess: Guess) -> float:
    seen, rows = watched.thetas(guess.paths)[0], guess.pool.gram[guess.columns]
    if any(k not in seen or seen[k].size != len(rows) for k in range(STEPS + 1)):
        return 0
    thetas = np.array([seen[k] for k in range(STEPS + 1)])
    return -_steady_share(thetas, thetas[:-1] @ rows[:, guess.columns] - rows[:, guess.target])


def _steady_share(thetas: Array, slopes: Array) -> float:
    """Of θ's entries, those that move by the same multiple of their slope at each step."""
    paces = np.diff(thetas[: len(slopes) + 1], axis=0) / slopes
    return float(np.mean(np.ptp(paces, axis=0) < 1e-5 * abs(paces[0])))


class _Readings:
    """Several guesses at X and y, for the same variables as θ."""

    def __init__(
        self,
        problems: list[Problem],
        paths: Sequence[str],
        sizes: list[int],
        rates: list[float],
        m: int,
    ) -> None:
        self._count, self._paths, self._sizes, paces = len(problems), paths, sizes, []
        for one in problems:
            # A count of rows that was worked out before the loop stays that of all `m`.
            factors = [*(float(g.factor(one.m)) for g in GRADIENTS), one.m / m, 2 * one.m / m]
            paces.append(np.outer(rates, factors).ravel())
        self._moments = np.array([one.X.T @ np.c_[one.X, one.y] / one.m for one in problems])
        self._paces = np.array(paces)

    def scores(self, states: Sequence[Leaves], u: float) -> Array:
        """Each entry earns a part for moving at a steady pace, and more if that is a listed one."""
        scores = np.full(self._count, RUNS)
        thetas = thetas_in(states, self._paths, self._sizes)
        if thetas is None or thetas.shape[1] != self._moments.shape[1]:
            return scores
        moves = -np.diff(thetas, axis=0)
        slopes = thetas[:-1] @ self._moments[:, :, :-1] - self._moments[:, None, :, -1]
        near = 30 * u * abs(thetas[1:]) + max(1e3 * u, 1e-9) * abs(moves).max(axis=1)[:, None]
        paces = np.sum(slopes * moves, axis=1) / np.sum(slopes**2, axis=1)
        steady = np.all(abs(moves - paces[:, None] * slopes) <= near, axis=1)
        if not moves.any() or not steady.any():
            return scores
        some = steady.any(axis=1)
        misses = moves - self._paces[some][:, :, None, None] * slopes[some][:, None]
        right = np.all(abs(misses) <= near, axis=2).mean(axis=2).max(axis=1, initial=0)
        alike = np.ptp(abs(paces[some]), axis=1) <= 1e-4 * abs(paces[some]).max(axis=1)
        moving = (steady & moves.any(axis=0))[some].mean(axis=1)
        scores[some] += 0.35 * moving + 0.35 * right + 0.1 * alike * (moving == 1)
        scores[np.flatnonzero(some)[(right == 1) & moves.any(axis=0).all()]] = SOLVED
        return scores


class MethodGoal(LoopGoal):
    """A loop's first steps are those of another listed method."""

    is_of_steps = True

    def __init__(self, rerun: Rerun) -> None:
        """Raises `LookupError` if its steps cannot be followed."""
        recogniser, ways = rerun.recogniser, list(_ways(rerun))
        # The binder knows best which loop steps, unless it saw none inside the epochs.
        loop = next((way for way in ways[::-1] if way.loop != rerun.loop.id), ways[0]).loop
        ways = [way for way in ways if way.loop == loop]
        paths = sorted({path for way in ways for path in way.paths})
        super().__init__(rerun, loop=loop, paths=paths, most=3 * STEPS)
        self.picks_rows = any(len(way.walk.batches[0].rows) < way.walk.problem.m for way in ways)
        held = [leaf.number for leaf in rerun.point.leaves.values() if leaf.size == 1]
        constants = recogniser.walks.constants
        idle = [one for one in held if 0 < one < 1 and one not in constants.settings][:2]
        rates, idle = [*constants.rates, *idle], [*constants.idle, *idle]
        self._constants = replace(constants, rates=rates, idle=idle, takes_roots=True).meant
        # To rule out every rule and every clip takes far longer than a try.
        watched, callees = self._watched, rerun.program.family(self.loop.fed_by)
        operations = self.loop.operations | rerun.program.operations(callees)
        is_plain = not any(re.match(_CLIPS, name) for name in operations)
        memory = [p for p in watched.movers if p not in paths and not watched.last[p].whole]
        self._ways = []
        for way in ways:
            choices = Choices.of(way.walk, self._constants)
            choices = replace(choices, clip=choices.clip[: 1 if is_plain else None])
            if not (memory or "step" in self.loop.operations or callees):
                choices = replace(choices, rule=choices.rule[:1])
            self._ways.append((way, choices, Search(way.walk, self._constants, choices)))
        self._scores: dict[bytes, float] = {}

    def score(self, texts: Texts, timed: bool = True) -> Score:
        if (seen := self._seen(texts, timed)).failed:
            return Score(RAISES)
        # Right steps may be so by accident, which other changes that take them are not.
        if self._scores.get(key := fingerprint(seen), SOLVED) == SOLVED:
            self._scores[key] = RUNS
            for way, choices, search in self._ways:
                thetas = thetas_in(seen.states, way.paths, way.sizes)
                if thetas is None or (thetas[0] == thetas[1]).all():
                    continue
                thetas = thetas[:, way.order]
                starts = search.may_start(thetas[0] - thetas[1])
                if starts and (method := self._followed(way, choices, thetas)):
                    self._scores[key] = SOLVED
                    # The binder is shown short epochs, which would put a schedule out of step.
                    is_timed = method.schedule.name and way.walk.epochs
                    return Score(SOLVED if is_timed or self._descends(texts) else RUNS, key)
                share = _steady_share(thetas, _slopes(way.walk, thetas))
                self._scores[key] = max(self._scores[key], RUNS + 0.1 * starts + 0.5 * share)
        return Score(self._scores[key], key)

    def _followed(self, way: Retraced, choices: Choices, thetas: Array) -> Method | None:
        batches = [batch for batch in way.walk.batches if batch.step < len(thetas) - 1]
        walk = replace(way.walk, batches=batches, thetas=dict(enumerate(map(Ball, thetas))))
        method = method_of(walk, self._constants, choices)
        self.surplus += READING / 4
        # Moves of a fixed size would pass for those of any gradient that is clipped.
        varies = np.ptp(abs(np.diff(thetas, axis=0)), axis=0).max() > 1e-6 * abs(thetas).max()
        return method if method and method.parts and (varies or not method.clip) else None


def _slopes(walk: Walk, thetas: Array) -> Array:
    X, y = walk.problem.X, walk.problem.y
    steps = zip(walk.batches[:STEPS], thetas[:-1], strict=False)
    return np.array([(X[b.rows] @ theta - y[b.targets]) @ X[b.rows] for b, theta in steps])


def _epochs(rerun: Rerun, guess: Guess) -> Iterator[Retraced]:
    """The first of a sound loop, which a slip may hide: slices of any order that it holds."""
    watched, walks = rerun.recogniser.watched, rerun.recogniser.walks
    inner = [*map(rerun.program.run, watched.run.children[:1])] if walks.go_by_rows else []
    start = watched.thetas(guess.paths)[0].get(0, np.empty(0))
    if not inner or len(start) != len(guess.order):
        return
    problem = watched.problem(guess, start[guess.order])
    m, orders = problem.m, [np.arange(problem.m)]
    arrays = (leaf.numbers for leaf in watched.states.get(1, watched.last).values())
    for held in (one.reshape(m, -1)[:, -1] for one in arrays if one.shape[:1] == (m,) and one.size):
        orders += [
            np.argsort(one, kind="stable")[np.argsort(np.argsort(held, kind="stable"))]
            for one in (orders[0], problem.y, problem.X[:, -1])
            if np.array_equal(np.sort(held), np.sort(one))
        ]
    sizes = [int(one) for one in walks.constants.all if 2 < one < m and one % 1 == 0]
    fitting = [size for size in (1, *sizes) if abs(m / size - inner[0].count) <= 2]
    for order, size in product(orders, fitting or sizes[:2] or [1]):
        count = min(-(-m // size), 3 * STEPS)
        picked = [order[k * size : (k + 1) * size] for k in range(count)]
        batches = [Batch(k, 0, k, rows, rows) for k, rows in enumerate(picked)]
        thetas = dict.fromkeys(range(count + 1), Ball(problem.theta))
        walk = Walk(problem, batches, thetas, watched.precision(guess), [-(-m // size)])
        widths = [*map(watched.size, guess.paths)]
        if count > 1:
            yield Retraced(walk, inner[0].loop, guess.paths, widths, guess.order)


def _ways(rerun: Rerun) -> Iterator[Retraced]:
    """Each way that a mended loop may pick its rows, under the likelier readings."""
    recogniser, seen = rerun.recogniser, set()
    guesses = _plausible(rerun, recogniser.guessing.best(_MOST_GUESSES))
    ways = [way for guess in guesses[:1] for way in _epochs(rerun, guess)]
    ways += recogniser.walks.retraced()
    # Names may not tell the slope from the intercept.
    for way in [way for way in ways if way.sizes == [1, 1]]:
        problem = replace(way.walk.problem, X=way.walk.problem.X[:, ::-1])
        ways.append(replace(way, walk=replace(way.walk, problem=problem)))
    for way in ways:
        walk, batches = way.walk, way.walk.batches
        if any({*way.paths} < {*other.paths} <= {*recogniser.watched.parameters} for other in ways):
            continue
        if any(not np.array_equal(one.rows, one.targets) for one in batches):
            # Once they are picked alike, the later epochs may draw other random numbers.
            first = [one for one in batches if not one.epoch]
            batches = [replace(b, targets=b.rows) for b in (first if first[2:] else batches)]
        key = way.loop, walk.problem.X.tobytes(), walk.problem.y.tobytes(), *way.order
        if (key := (*key, *(one.rows.tobytes() for one in batches[: 3 * STEPS]))) not in seen:
            seen.add(key)
            yield replace(way, walk=replace(walk, batches=batches))


class FreshGoal(LoopGoal):
    """The binder takes a changed loop for a descent.

    That is slow, but needs no reading of the faulty run, in which a slip may hide θ itself.
    """

    is_of_steps = True
    head_start, breadth, _most_walked = 1200, (1000, 0), 5

    def __init__(self, rerun: Rerun) -> None:
        small = (p for p, leaf in rerun.point.leaves.items() if leaf.size <= _MOST_ENTRIES)
        held = {*rerun.wider.watched.movers, *(p for p in small if variable(p) in rerun.loop.feeds)}
        paths = sorted(path for path in held if variable(path) not in rerun.loop.fresh)
        inner = (loop for loop in rerun.program.loops if loop.picks and loop.feedback)
        super().__init__(rerun, paths=paths, cuts=[(loop.id, STEPS) for loop in inner])
        self.work = 1
        if self._watched.run.error or self.loop.leftovers:
            # A run that was cut short gave the other goals little to read, and a step that follows
            # an inner loop has most likely strayed from it.
            self.head_start = 0
        self._tried: Counter[bytes] = Counter()

    def score(self, texts: Texts, timed: bool = True) -> Score:
        if (seen := self._seen(texts, timed)).failed or not timed:
            return Score(RUNS)
        # Two changes may take the same steps, and only one of them read as a descent.
        self._tried[key := fingerprint(seen)] += 1
        return Score(SOLVED if self._tried[key] <= 3 and self._descends(texts) else RUNS, key)
