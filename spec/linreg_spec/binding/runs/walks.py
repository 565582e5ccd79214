"""Follow a watched run step by step, to find the method that takes its steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, islice, starmap, tee
from operator import itemgetter

import numpy as np

from linreg_spec.binding.hints import Hint, hint
from linreg_spec.binding.loading.facts import Container, Definition, Leaf, Leaves, Loop
from linreg_spec.binding.loading.program import PLAIN, Program
from linreg_spec.binding.runs import batches
from linreg_spec.binding.runs.batches import Moment, Picker, Pickings, Way
from linreg_spec.binding.runs.snapshots import Guess, Watched, leaves_some_for_a_test, variable
from linreg_spec.methods.identifying import Choices, Constants
from linreg_spec.methods.method import Walk
from linreg_spec.methods.rows import Batch, Indices
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.problem import Problem

_OPENING, _MOST_PARALLEL, _MOST_OTHERS, _MOST_RATES, _MOST_WAYS = 3, 8, 3, 8, 5
_AUTOGRAD = {"backward", "zero_", "zero_grad"}
_ROOTS = {"sqrt", "Pow", "square", "step"}


@dataclass(frozen=True)
class Steps:
    """The loop that steps, in each of its runs: the run's own loop, or one inside each epoch."""

    runs: Sequence[Watched]
    paths: Sequence[str]
    nested: bool
    moments: list[Moment]
    thetas: dict[int, Array]


@dataclass(frozen=True)
class Retraced:
    """A walk, with where its θ is found."""

    walk: Walk
    loop: int
    paths: Sequence[str]
    sizes: list[int]
    order: list[int]


class Walks:
    def __init__(self, program: Program, watched: Watched, guesses: Sequence[Guess]) -> None:
        """`guesses` come in the order in which their names bear them out."""
        self._program, self._watched, self._guesses = program, watched, guesses
        inner = [program.run(number) for number in watched.run.children]
        stepping = [run for run in inner if run.count and program.loops[run.loop].feedback]
        # Its place in the rows may not have been set back, or what gave them is used up.
        counts = [run.count for run in inner if stepping and run.loop == stepping[0].loop]
        self._runs_dry = counts[1:2] == [0]
        self._known: dict[object, list[Steps]] = {}
        self._ways: dict[object, list[Way]] = {}
        self._pickings: dict[int, Pickings] = {}
        self._found = self._ranked()
        self._inner = [
            Watched(run, program.loops[run.loop])
            for run in stepping
            if run.loop == stepping[0].loop
        ]

    @property
    def go_by_rows(self) -> bool:
        return self._watched.loop.indexed or any(one.loop.indexed for one in self._inner)

    def are_epochs(self, problem: Problem) -> bool:
        """Each pass steps in a loop of its own, which is not one over the parameters."""
        return any(one.loop.picks and one.run.count > problem.n for one in self._inner[:1])

    @cached_property
    def constants(self) -> Constants:
        runs, callees = self._runs, self._callees
        named = {
            (leaf.name, float(value))
            for one in runs
            for path, leaf in one.first.items()
            if one.feeds(path) and variable(path) not in one.loop.fresh
            if not (one.is_stepped(path) and one.moves(path))
            for value in _settings_in(leaf)
        }
        settings = [abs(value) for _, value in sorted(named)]
        given = chain(*(one.defaults for one in callees), *(one.loop.passed for one in runs))
        settings += [value for value in given if value not in settings]
        written = [c for one in runs for c in one.loop.constants]
        written += [c for one in callees for c in one.constants]
        written += [c for one in runs for c in one.values(one.loop.timing)]
        settings, written = (
            [c for c in listed if 0 < c < np.inf] for listed in (settings, written)
        )
        said = {abs(value) for name, value in named if hint(name) == Hint.RATE}
        rates = sorted(
            dict.fromkeys([*settings, *written]), key=lambda c: (c not in said, c in (0.5, 1, 2), c)
        )
        held = (
            leaf for leaf in self._watched.held.values() if hint(leaf.name) in (None, Hint.RATE)
        )
        idle = [
            one.number
            for one in held
            if 0 < one.number < np.inf and one.number not in settings and "seed" not in one.name
        ]
        takes_roots = bool(self._operations & _ROOTS)
        divides = {"square", "Sub", "Div"} <= self._operations
        shared = [rate / self._watched.run.targets for rate in rates[:_MOST_RATES]]
        rates = list(dict.fromkeys(rates[:_MOST_RATES] + shared))
        return Constants(rates, settings, written, idle[:2], takes_roots, divides, sorted(said))

    def choices(self, walk: Walk) -> Choices:
        """Arithmetic alone clips nothing."""
        listed = Choices.of(walk, self.constants)
        branches = any(one.loop.branches for one in self._runs)
        is_smooth = self._operations <= PLAIN | _AUTOGRAD | _ROOTS - {"step"} and not branches
        return replace(listed, clip=[None]) if is_smooth else listed

    @property
    def _runs(self) -> list[Watched]:
        return [self._watched, *self._inner[:1]]

    @cached_property
    def _callees(self) -> list[Definition]:
        return self._program.family({n for one in self._runs for n in one.loop.fed_by})

    @cached_property
    def _operations(self) -> frozenset[str]:
        own = {name for one in self._callees for name in (one.short_name, one.owner)}
        stepping = (one.loop.operations for one in self._runs)
        return self._program.operations(self._callees).union(*stepping) - (own - _ROOTS)

    def likeliest(self) -> Iterator[tuple[Guess, Walk]]:
        """Those whose first move is along the gradient, and then those that come nearest."""
        self._found, mine = tee(self._found)
        return mine

    @cached_property
    def is_robust(self) -> bool:
        """Its first move is along the gradient of errors that are cut off, as Huber's loss is."""
        # The least of these leaves only their signs, as the absolute error does.
        limits = [np.inf, 1e-30, 1.0, *self.constants.all]
        for guess in self._guesses[:_MOST_OTHERS]:
            noise = (1e3 * self._watched.precision(guess).u) ** 2 + 1e-12
            for steps in self._steps(guess):
                problem, move = self._problem(guess, steps), steps.thetas[0] - steps.thetas[1]
                firsts = (listed[0] for _, listed in self._pickers(guess, steps, problem))
                # With no more rows than parameters, some loss would fit any move.
                for batch in (one for one in firsts if len(one.rows) > problem.n > 1):
                    X = problem.X[batch.rows]
                    errors = X @ problem.theta - problem.y[batch.targets]
                    for limit in limits:
                        slope = np.clip(errors, -limit, limit) @ X
                        if slope @ move > 0 and _turn(slope, move) < noise:
                            return limit < np.inf
        return False

    def retraced(self) -> Iterator[Retraced]:
        """Each way to pick rows: a slip may have picked wrong ones.

        It may also have made a wrong guess fit best, so the one that the names bear out is first.
        """
        fitting = [guess for guess, _ in islice(self.likeliest(), 1)]
        for guess in {id(one): one for one in [*self._guesses[:1], *fitting]}.values():
            yield from islice(self._retraced(guess), _MOST_WAYS)

    def _retraced(self, guess: Guess) -> Iterator[Retraced]:
        """In turn, the ways that the variables show and those that fit the first moves best."""
        opened = [*self._opened(guess)]
        ranked = zip(opened, sorted(opened, key=itemgetter(2, 0)), strict=True)
        for _, _, index, picker in dict.fromkeys(chain(*ranked)):
            steps, walk = self._steps(guess)[index], self._walk(guess, index, picker)
            if walk and len({one.rows.tobytes() for one in walk.batches}) > (
                len(walk.batches[0].rows) < walk.problem.m
            ):
                sizes = [steps.runs[0].size(path) for path in steps.paths]
                yield Retraced(walk, steps.runs[0].loop.id, steps.paths, sizes, guess.order)

    def _ranked(self) -> Iterator[tuple[Guess, Walk]]:
        others, left = [], _MOST_PARALLEL
        for guess in self._guesses:
            for angle, parallel, index, picker in sorted(self._opened(guess), key=itemgetter(0)):
                if not (parallel and left):
                    others.append((angle, guess, index, picker))
                elif walk := self._walk(guess, index, picker):
                    left -= 1
                    yield guess, walk
        # A penalty turns the first move aside. The names then count for something.
        nearest = others[:1] + sorted(others[1:], key=itemgetter(0))[:_MOST_OTHERS]
        # So does a second rate, and then some odd choice of rows may fit better than all of them.
        for guess in self._guesses[: _MOST_OTHERS * (len(self.constants.named_rates) > 1)]:
            nearest += [(a, guess, i, p) for a, _, i, p in islice(self._opened(guess), 1)]
        for _, guess, index, picker in nearest:
            if walk := self._walk(guess, index, picker):
                yield guess, walk

    def _opened(self, guess: Guess) -> Iterator[tuple[float, bool, int, Picker]]:
        """Each way to pick its rows, with how far the first moves are from their gradients."""
        for index, steps in enumerate(self._steps(guess)):
            problem, thetas = self._problem(guess, steps), steps.thetas
            noise = 1e3 * self._watched.precision(guess).u
            for picker, listed in self._pickers(guess, steps, problem):
                opening = [_slope_and_move(problem, one, thetas) for one in listed[:_OPENING]]
                angles = [*starmap(_angle, opening)]
                # With one parameter any move is along the gradient, and only a steady pace tells.
                unsteady = _angle(*np.concatenate(opening, axis=1)) * (problem.n == 1)
                yield sum(angles) + unsteady, angles[0] < noise, index, picker

    def _pickers(self, guess: Guess, steps: Steps, problem: Problem) -> list[Way]:
        key = id(steps), id(guess.pool), guess.target, frozenset(guess.columns)
        if key not in self._ways:
            # Two ways to pick may part only in a later epoch.
            first = steps.moments[:_OPENING] + steps.moments[_OPENING:][-2:]
            found: dict[int, Way] = {}
            # What is left over from an inner loop is one of its batches, and not the step's own.
            loop = steps.runs[0].loop
            ways = self._pickings.get(id(steps)) or Pickings(first, self.constants.all)
            self._pickings[id(steps)] = ways
            most = 1 if loop.leftovers or not self._may_pick(loop) else None
            for rows, way in islice(ways.of(problem), most):
                found.setdefault(rows, way)
            self._ways[key] = list(found.values())
        return self._ways[key]

    def _may_pick(self, loop: Loop) -> bool:
        operations = loop.operations | self._program.operations(self._program.family(loop.fed_by))
        return loop.indexed or not operations <= PLAIN - {"Subscript"}

    def _problem(self, guess: Guess, steps: Steps) -> Problem:
        return self._watched.problem(guess, steps.thetas[0])

    def _steps(self, guess: Guess) -> list[Steps]:
        if (key := (guess.paths, tuple(guess.order))) not in self._known:
            options = [self._of([self._watched], guess.paths, guess, False)]
            if paths := self._inner_paths(guess):
                options.insert(0, self._of(self._inner, paths, guess, True))
            self._known[key] = [s for s in options if s and s.moments[1:] and not s.moments[0].step]
        return self._known[key]

    def _inner_paths(self, guess: Guess) -> list[str]:
        """The inner loop may have other names for θ. It goes from one epoch's θ to the next."""
        outer = self._watched
        if not self._inner:
            return []
        inner, states = self._inner[0], (outer.first, outer.states.get(1, outer.last))

        def same(path: str, other: str) -> bool:
            pairs = zip(states, (inner.first, inner.last), strict=True)
            return all(np.array_equal(a[path].numbers, b[other].numbers) for a, b in pairs)

        found = [
            next(
                (one for one in (path, *inner.first) if one in inner.first and same(path, one)), ""
            )
            for path in guess.paths
        ]
        return found if all(found) and len(set(found)) == len(found) else []

    def _of(
        self, runs: Sequence[Watched], paths: Sequence[str], guess: Guess, nested: bool
    ) -> Steps | None:
        largest = float(np.finfo(self._watched.precision(guess).dtype).max) ** 0.2
        starts = accumulate((one.run.count for one in runs), initial=0)
        moments, thetas, ended = [], dict[int, Array](), None
        for epoch, (one, start) in enumerate(zip(runs, starts, strict=False)):
            if not all(path in one.first for path in paths):
                return None
            seen, last = one.thetas(paths)
            if nested and not one.run.error:
                seen.setdefault(one.run.count, last)
            if ended is not None and not np.array_equal(seen[0], ended, equal_nan=True):
                return None
            ended = last
            usable = {
                k: theta[guess.order]
                for k, theta in seen.items()
                if theta.size == len(guess.columns) and np.all(abs(theta) < largest)
            }
            for k in (k for k in usable if k + 1 in usable):
                states: tuple[Leaves, Leaves] = one.states[k], one.states.get(k + 1, one.last)
                empties = (not leaf.size and one.feeds(p) for p, leaf in states[1].items())
                is_last = nested and k == one.run.count - 1
                if is_last and any(empties) and np.array_equal(usable[k], usable[k + 1]):
                    # A last batch with no rows moves nothing.
                    continue
                time = (epoch, k) if nested else (k, 0)
                moments.append(Moment(start + k, *time, k, states))
                thetas |= {start + k: usable[k], start + k + 1: usable[k + 1]}
        return Steps(runs, paths, nested, moments, thetas)

    def _walk(self, guess: Guess, index: int, picker: Picker) -> Walk | None:
        steps = self._steps(guess)[index]
        problem = self._problem(guess, steps)
        if not (listed := batches.batches(picker, steps.moments, problem.m)):
            return None
        if len(listed[0].rows) < problem.m:
            listed = batches.told_apart(listed, problem)
            used = np.unique(np.concatenate([one.rows for one in listed]))
            # A count of the columns may have been taken for that of the rows.
            fewest = max(len(listed[0].rows), problem.n)
            if (kept := self._training_rows(used, fewest, problem)) is not None:
                place = np.searchsorted(kept, np.arange(problem.m))
                listed = [replace(b, rows=place[b.rows], targets=place[b.targets]) for b in listed]
                problem = problem.rows(kept.tolist())
        # A test among the steps may end the last epoch midway.
        last, epochs = steps.runs[-1].loop, self._watched.run.count
        ended = steps.runs[: epochs - 1] if last.counted and last.tested else steps.runs
        whole = [one.run for one in ended if not (one.run.cut or one.run.error)]
        return Walk(
            problem,
            listed,
            {step: Ball(theta) for step, theta in steps.thetas.items()},
            self._watched.precision(guess),
            [run.count for run in whole] + [0] * self._runs_dry if steps.nested else [],
        )

    def _training_rows(self, used: Indices, fewest: int, problem: Problem) -> Indices | None:
        """It may see all the rows, and train on some of them."""
        return next(
            (
                rows
                for rows, by_indices in self._subsets(len(used), problem.y)
                if fewest < len(rows) + by_indices and leaves_some_for_a_test(rows, problem.m)
                if np.isin(used, rows).all()
            ),
            None,
        )

    def _subsets(self, count: int, y: Array) -> Iterator[tuple[Indices, bool]]:
        """Those that it is given by their count, by their indices, or as a table of their own."""
        watched = self._watched
        for path, leaf in watched.first.items():
            if watched.feeds(path) and leaf.whole and hint(leaf.name) != Hint.COUNT:
                # Indices may be shuffled where they are.
                rows, at_last = (np.unique(one.numbers) for one in (leaf, watched.last[path]))
                if np.array_equal(rows, at_last) and (leaf.size > 1 or rows[0] == count):
                    yield rows.astype(int) if leaf.size > 1 else np.arange(count), leaf.size > 1
        for column in (column for pool in watched.pools for column in pool.columns.T):
            if len(found := np.flatnonzero(np.isin(y, column))) == len(column):
                yield found, False


def _settings_in(leaf: Leaf) -> list[float]:
    """A number, a pair, or one number that is spread over an array, as a penalty may be."""
    if leaf.size == 1 or (leaf.size == 2 and leaf.kind == Container.TUPLE):
        return list(leaf.numbers.flat)
    spread = leaf.numbers[leaf.numbers != 0]
    return [spread[0]] if spread.size and spread[0] != 1 and np.ptp(spread) == 0 else []


def _slope_and_move(problem: Problem, batch: Batch, thetas: dict[int, Array]) -> list[Array]:
    X, theta = problem.X[batch.rows], thetas[batch.step]
    return [(X @ theta - problem.y[batch.targets]) @ X, theta - thetas[batch.step + 1]]


def _angle(slope: Array, move: Array) -> float:
    """Its sine squared: from the gradient, or from its signs, where an adaptive rule first goes."""
    if not (slope.any() or move.any()):
        return 0.0
    along, signs = _turn(slope, move), _turn(np.sign(slope), move)
    return min(1.0, along, signs * (signs > 1e-6))


def _turn(one: Array, other: Array) -> float:
    """The square of the sine of the angle between them."""
    return abs(float(1 - (one @ other) ** 2 / (one @ one) / (other @ other)))
