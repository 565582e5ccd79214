"""What a change to the code must achieve, as a quick score. Only the whole check proves a fix."""

import pickle
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, groupby, product, takewhile
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace as changed

from linreg_spec.binding import identify, settling
from linreg_spec.binding.descents import MOST_WALKED, Recogniser
from linreg_spec.binding.facts import Container, Definition, Glimpses, Leaves, Loop, Site
from linreg_spec.binding.loop_costs import of_epoch
from linreg_spec.binding.program import Program
from linreg_spec.binding.several_targets import for_each_target
from linreg_spec.binding.snapshots import Guess, Watched, variable
from linreg_spec.binding.walks import Retraced
from linreg_spec.laws import formulas
from linreg_spec.laws.attempt import attempt
from linreg_spec.laws.law import Property
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import CallFailed, Function
from linreg_spec.laws.subject.roles import Role
from linreg_spec.laws.subject.trace import Descent
from linreg_spec.methods.conventions import COSTS, GRADIENTS
from linreg_spec.methods.identifying import Choices, Search
from linreg_spec.methods.identifying import identify as method_of
from linreg_spec.methods.method import Walk
from linreg_spec.methods.penalty import penalties
from linreg_spec.methods.rows import Batch
from linreg_spec.mistakes.evidence import variants
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.memory import Memory
from linreg_spec.numerics.precision import FLOAT64, Array
from linreg_spec.numerics.probes import probes
from linreg_spec.numerics.problem import Example, Problem
from linreg_spec.worker.wire import Message

RAISES, RUNS, SOLVED = 0.0, 0.1, 1.0
_FORMULAS = formulas.DEFINING.keys() - {Role.FIT}
_STEPS, _FEW_ROWS, _MOST_GUESSES, _MOST_ENTRIES = 3, 11, 48, 40
_CLIPS = r"clip|clamp|norm|min|max|where|If"
# A number, or a variable that is read.
_TOKEN = re.compile(r"\d+\.?\d*(?:[eE]-?\d+)?|(?:self\.)?[^\W\d]\w*+(?!\s*=[^=])")
# The changed text of each definition by its number, and of the loop under None.
Texts = Mapping[int | None, str]


class Score(NamedTuple):
    value: float
    results: bytes = b""
    """What the code gave, where that is known."""


class Goal:
    sure = True
    """Otherwise the code may be meant for another measure, and no edit may take a part out."""
    loop: Loop | None = None
    """The one that is run again, if it is not a call that is."""
    is_of_steps = False
    """Its results are that loop's first steps."""
    last_line = 0
    """The statements after that loop are run too, up to this line."""
    subject: object
    """What is to be mended, and at which width."""
    definitions: Sequence[Definition]
    """Those that may hold the fault."""
    scalars: frozenset[str]
    """The variables that are known to hold a single number."""
    work, share = 1.0, 1.0
    """How long a try takes, going by a count of passes, and how much of the search it deserves."""

    readings = 0.0
    """How often it has looked for the method of a changed loop, which takes many tries' time."""
    head_start = 0
    """The work that is done for other goals before its own search begins."""
    breadth = 1200, 2400
    """How many edits are tried before the best of them are followed up, and how many after."""

    def score(self, texts: Texts, timed: bool = True) -> Score:
        """The first is of the code as it stands, and is not `timed`."""
        raise NotImplementedError


def _scalars(leaves: Leaves) -> frozenset[str]:
    # A 0 may be the start of an array.
    numbers = (one.name for one in leaves.values() if one.kind == Container.NUMBER and one.number)
    return frozenset(prefix + name for name in numbers for prefix in ("", "self."))


def _patches(texts: Texts) -> list[Message]:
    return [{"definition": key, "text": text} for key, text in texts.items() if key is not None]


@dataclass
class LawGoal(Goal):
    """A function obeys the law that it broke, under any listed conventions."""

    function: Function
    check: Property
    example: Example | None
    definitions: Sequence[Definition]
    spared: frozenset[str] = frozenset()
    """The variables that its steps are made of, where those are right."""
    _scores: dict[bytes, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        caller: Any = self.function.caller
        function = self.function
        self.subject = function.name, function.role, function.conventions.domain.columns
        self.scalars = _scalars(getattr(caller, "plan", caller).record.inputs)

    def score(self, texts: Texts, timed: bool = True) -> Score:
        caller: Any = self.function.caller
        caller = replace(caller, patches=_patches(texts) if timed else None)
        function = replace(self.function, caller=caller, memory=Memory(), log=[])
        general = probes(function.conventions.domain)
        trials = [(self.check, self.example or general[0])]
        if function.repeatable and isinstance(self.example, Problem):
            trials.append((self.check, general[0]))
        if function.repeatable and function.role in formulas.DEFINING:
            # Small whole numbers would let many a wrong change through.
            trials += [(formulas.is_right, problem) for problem in general[:2]]
        if is_a_formula := function.repeatable and function.role in _FORMULAS:
            try:
                if (share := identify.share_right(function, general[0])) < 1:
                    return Score(RUNS + 0.6 * share)
            except CallFailed:
                return Score(RAISES)
        first = attempt(trials[0][0], Candidate({function.role: function}), trials[0][1])
        if first.error:
            return Score(RAISES)
        key = pickle.dumps([one.result for one in first.exchanges])
        if key not in self._scores or not first.failed:
            options = [replace(function, conventions=one) for one in variants(function, True)]
            with suppress(CallFailed):
                # Only now may its results show their precision.
                options += [settling.matched(function).function] if is_a_formula else []
            self._scores[key] = max(_obeyed(one, trials) for one in options)
        return Score(max(self._scores[key], 0.75 * is_a_formula), key)


def _obeyed(function: Function, trials: Sequence[tuple[Property, Example]]) -> float:
    for done, (check, example) in enumerate(trials):
        if attempt(check, Candidate({function.role: function}), example).failed:
            return RUNS + 0.8 * done / len(trials)
    return SOLVED


class Rerun:
    """A run of a loop that can be made again from its start."""

    def __init__(self, program: Program, number: int) -> None:
        """Raises `LookupError` if it cannot."""
        self.program, self.point = program, program.checkpoint(number)
        if self.point.run is None:
            raise LookupError
        run = program.run(self.point.run)
        self.loop, self.recogniser = program.loops[run.loop], Recogniser(program, run)
        # The slip may be just that it does not read its targets, or its rate.
        first = [changed(s, leaves=self.point.leaves | s.leaves) for s in run.snapshots[:1]]
        seen = changed(run, snapshots=first + run.snapshots[1:])
        # Or that it does not read one of its parameters.
        stepped = self.loop.stepped | self.loop.shifted
        loop = changed(self.loop, stepped=stepped, fresh=self.loop.fresh - self.loop.stepped)
        self.wider = Recogniser(program, seen, loop)

    def glimpses(self, texts: Texts, timed: bool = True, **request: object) -> Glimpses:
        request = {"loop": self.loop.id, "most": _STEPS + 1, "rows": {}, "cuts": [], **request}
        patches = _patches(texts) if timed else None
        return self.program.retry(run=self.point.run, text=texts[None], patches=patches, **request)

    def heeds(self, text: str, number: float) -> bool:
        """Its steps change with the variables that hold this number."""
        paths, scaled = self.recogniser.watched.movers, {"number": number}
        runs = (self.glimpses({None: text}, False, paths=paths, rows=one) for one in ({}, scaled))
        return len({*map(_fingerprint, runs)}) > 1


class _LoopGoal(Goal):
    loop: Loop
    _most_walked = MOST_WALKED

    def __init__(self, rerun: Rerun, **request: Any) -> None:
        self._rerun, self._watched, self.loop = rerun, rerun.recogniser.watched, rerun.loop
        self.definitions = rerun.program.family({*self.loop.uses, *self._watched.run.called})
        self.subject = self.loop, *(pool.given for pool in self._watched.pools[:1])
        self.scalars = _scalars(rerun.point.leaves | self._watched.last)
        self._request = {"rows": {}, **request}
        if request.get("loop", self.loop.id) == self.loop.id:
            inner = map(rerun.program.run, self._watched.run.children[:1])
            self.work += sum(run.count for run in inner) * request.get("most", _STEPS) / 100

    def _seen(self, texts: Texts, timed: bool = True, **rows: object) -> Glimpses:
        return self._rerun.glimpses(
            texts, timed, **self._request | {"rows": self._request["rows"] | rows}
        )

    def _cut(self, texts: Texts, m: int, kept: int) -> None:
        """Go on with only the first rows, if the loop then reads no others."""
        written = {*self.loop.constants, *(c for one in self.definitions for c in one.constants)}
        if m > 2 * kept and m not in written:
            whole, short = self._seen(texts, False), self._seen(texts, False, count=m, kept=kept)
            if whole.failed or not (short.failed or _fingerprint(short) == _fingerprint(whole)):
                self._request["rows"], self.work = {"count": m, "kept": kept}, 1

    def _descends(self, texts: Texts) -> bool:
        """As the binder reads it, and for other targets too: on a line, y can pass for 2x."""
        if not (descent := self._read(texts)):
            return False
        X, y = descent.problem.X, descent.problem.y
        shift = (np.std(y) or 1) * np.cos(2.4 * np.arange(len(y)))
        is_a_feature = (y == X.T).all(axis=1).any()
        return bool(is_a_feature or self._read(texts, targets=y.tolist(), shift=shift.tolist()))

    def _read(self, texts: Texts, **rows: object) -> Descent | None:
        rerun, before = self._rerun, self._watched.run
        self.readings += 1 + 0.5 * bool(before.children or rerun.loop.picks)
        request = {"text": texts[None], "patches": _patches(texts), "rows": rows}
        program, run = rerun.program.rewatched(run=rerun.point.run, most=2 * _STEPS, **request)
        if not run or run.count < min(_STEPS, before.count):
            return None
        recogniser = Recogniser(program, run, most_walked=self._most_walked)
        each = for_each_target(program, recogniser.watched, or_wrong=False)
        may_be_other = rerun.recogniser.has_other_means or rerun.loop.picks or not rerun.loop.shifts
        reading = each[0] if each else recogniser.exact if may_be_other else recogniser.plain
        is_meant = reading and reading.guess and not reading.guess.defies_the_names
        return reading.trace.descent if reading and is_meant else None


def _fingerprint(seen: Glimpses) -> bytes:
    return b"".join(leaf.numbers.tobytes() for state in seen.states for leaf in state.values())


def _thetas(states: Sequence[Leaves], paths: Sequence[str], sizes: Sequence[int]) -> Array | None:
    with suppress(KeyError, ValueError):
        parts = [
            [np.broadcast_to(s[p].numbers.ravel(), n) for p, n in zip(paths, sizes, strict=True)]
            for s in states
        ]
        thetas = np.array([np.concatenate(one) for one in parts])
        return thetas if len(thetas) > 1 and np.isfinite(thetas).all() else None
    return None


class StepsGoal(_LoopGoal):
    """A loop's first steps are those of batch descent, under one of the likelier readings."""

    is_of_steps = True

    def __init__(self, rerun: Rerun) -> None:
        watched, wider = rerun.wider.watched, rerun.wider
        guesses = rerun.recogniser.best_guesses(_MOST_GUESSES // 2)
        guesses += wider.best_guesses(_MOST_GUESSES, powers=True)
        rest = [g for one in (rerun.recogniser, wider) for g in one.best_guesses(powers=True)]
        self._guesses = _plausible(rerun, guesses)
        # Where the names say little, the entries of θ that already move rightly say more.
        self._guesses += sorted(_plausible(rerun, rest), key=partial(_unsteady, watched))[:4]
        self._guesses.sort(key=lambda one: one.paths)
        super().__init__(rerun, paths=sorted({p for one in self._guesses for p in one.paths}))
        self._steps = min(_STEPS, watched.run.count) if watched.run.count > 1 else _STEPS
        self._m = len(guesses[0].pool.columns) if guesses else 0
        self._u = watched.precision(guesses[0]).u if guesses else 0.0
        held = [leaf.number for leaf in watched.first.values() if leaf.size == 1]
        self._rates = [*rerun.recogniser.rates, *(one for one in held if 0 < one < 1)][:12]

    def score(self, texts: Texts, timed: bool = True) -> Score:
        if not timed:
            self._cut(texts, self._m, _FEW_ROWS)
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
                return Score(SOLVED, _fingerprint(seen))
            best = scores[scores < SOLVED].max(initial=best)
        return Score(best, _fingerprint(seen))

    def _problem(self, guess: Guess) -> Problem:
        table, rows = guess.pool.columns, self._request["rows"]
        table = table[: rows["kept"]] if rows.get("count") == len(table) else table
        return Problem(X := table[:, guess.columns], table[:, guess.target], X[0])

    def _reading(self, problems: list[Problem], paths: Sequence[str]) -> "_Readings":
        sizes = [*map(self._rerun.wider.watched.size, paths)]
        return _Readings(problems, paths, sizes, self._rates, self._m)


def _plausible(rerun: Rerun, guesses: list[Guess]) -> list[Guess]:
    # The weights alone may be right, beside an intercept that is wrong.
    needed = {*rerun.recogniser.watched.parameters}
    guesses = [one for one in guesses if needed <= {*one.paths}] or guesses
    # Right steps towards a copy of a feature may be just the slip.
    guesses = [one for one in guesses if not _aims_at_a_feature(one)] or guesses
    # It would also be right with the features and the targets the wrong way round.
    return [one for one in guesses if not one.defies_the_names] or guesses


def _aims_at_a_feature(guess: Guess) -> bool:
    table = guess.pool.columns[:_FEW_ROWS]
    alike = np.isclose(table[:, guess.columns], table[:, [guess.target]], 1e-6, 0)
    return bool(alike.all(axis=0).any()) and not guess.is_as_named


def _unsteady(watched: Watched, guess: Guess) -> float:
    seen, rows = watched.thetas(guess.paths)[0], guess.pool.gram[guess.columns]
    if any(k not in seen or seen[k].size != len(rows) for k in range(_STEPS + 1)):
        return 0
    thetas = np.array([seen[k] for k in range(_STEPS + 1)])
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
        if (thetas := _thetas(states, self._paths, self._sizes)) is None:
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


class MethodGoal(_LoopGoal):
    """A loop's first steps are those of another listed method."""

    is_of_steps = True

    def __init__(self, rerun: Rerun) -> None:
        """Raises `LookupError` if its steps cannot be followed."""
        recogniser, ways = rerun.recogniser, list(_ways(rerun))
        # The binder knows best which loop steps, unless it saw none inside the epochs.
        loop = next((way for way in ways[::-1] if way.loop != rerun.loop.id), ways[0]).loop
        ways = [way for way in ways if way.loop == loop]
        paths = sorted({path for way in ways for path in way.paths})
        super().__init__(rerun, loop=loop, paths=paths, most=3 * _STEPS)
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
        if self._scores.get(key := _fingerprint(seen), SOLVED) == SOLVED:
            self._scores[key] = RUNS
            for way, choices, search in self._ways:
                thetas = _thetas(seen.states, way.paths, way.sizes)
                if thetas is None or (thetas[0] == thetas[1]).all():
                    continue
                thetas = thetas[:, way.order]
                starts = search.may_start(thetas[0] - thetas[1])
                if starts and self._follows(way, choices, thetas):
                    self._scores[key] = SOLVED
                    return Score(SOLVED if self._descends(texts) else RUNS, key)
                share = _steady_share(thetas, _slopes(way.walk, thetas))
                self._scores[key] = max(self._scores[key], RUNS + 0.1 * starts + 0.5 * share)
        return Score(self._scores[key], key)

    def _follows(self, way: Retraced, choices: Choices, thetas: Array) -> bool:
        batches = [batch for batch in way.walk.batches if batch.step < len(thetas) - 1]
        walk = replace(way.walk, batches=batches, thetas=dict(enumerate(map(Ball, thetas))))
        method = method_of(walk, self._constants, choices)
        self.readings += 0.25
        # Moves of a fixed size would pass for those of any gradient that is clipped.
        varies = np.ptp(abs(np.diff(thetas, axis=0)), axis=0).max() > 1e-6 * abs(thetas).max()
        return bool(method and method.parts and (varies or not method.clip))


def _slopes(walk: Walk, thetas: Array) -> Array:
    X, y = walk.problem.X, walk.problem.y
    steps = zip(walk.batches[:_STEPS], thetas[:-1], strict=False)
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
        count = min(-(-m // size), 3 * _STEPS)
        picked = [order[k * size : (k + 1) * size] for k in range(count)]
        batches = [Batch(k, 0, k, rows, rows) for k, rows in enumerate(picked)]
        thetas = dict.fromkeys(range(count + 1), Ball(problem.theta))
        walk = Walk(problem, batches, thetas, watched.precision(guess), [-(-m // size)])
        widths = [*map(watched.size, guess.paths)]
        yield from [Retraced(walk, inner[0].loop, guess.paths, widths, guess.order)] * (count > 1)


def _ways(rerun: Rerun) -> Iterator[Retraced]:
    """Each way that a mended loop may pick its rows, under the likelier readings."""
    recogniser, seen = rerun.recogniser, set()
    guesses = _plausible(rerun, recogniser.best_guesses(_MOST_GUESSES))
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
        if (key := (*key, *(one.rows.tobytes() for one in batches[: 3 * _STEPS]))) not in seen:
            seen.add(key)
            yield replace(way, walk=replace(walk, batches=batches))


class FreshGoal(_LoopGoal):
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
        super().__init__(rerun, paths=paths, cuts=[(loop.id, _STEPS) for loop in inner])
        self.work = 1
        self._tried: Counter[bytes] = Counter()

    def score(self, texts: Texts, timed: bool = True) -> Score:
        if (seen := self._seen(texts, timed)).failed or not timed:
            return Score(RUNS)
        # Two changes may take the same steps, and only one of them read as a descent.
        self._tried[key := _fingerprint(seen)] += 1
        return Score(SOLVED if self._tried[key] <= 3 and self._descends(texts) else RUNS, key)


class EpochGoal(_LoopGoal):
    """In a loop whose steps are right, the target of each row bears on the first epoch."""

    def __init__(self, rerun: Rerun, guess: Guess, descent: Descent) -> None:
        super().__init__(rerun, paths=guess.paths, most=2)
        self.is_one_short = rerun.recogniser.skips_rows(descent)
        """Otherwise its batches are right, and only their count is not."""
        self._y = guess.pool.columns[:, guess.target]
        self._size = descent.method.rows.size + self.is_one_short

    def score(self, texts: Texts, timed: bool = True) -> Score:
        if not timed:
            self._cut(texts, len(self._y), self._size * max(3, _FEW_ROWS // self._size))
        y, missed = self._y[: self._request["rows"].get("kept")], 0
        if (seen := self._seen(texts, timed)).failed:
            return Score(RAISES)
        # Rows are most often lost at either end.
        for row in [0, *range(len(y) - 1, 0, -1)][: 2 * self._size + _FEW_ROWS]:
            shift = (np.arange(len(y)) == row) * (np.std(y) or 1)
            other = self._seen(texts, targets=y.tolist(), shift=shift.tolist())
            missed += _fingerprint(other) == _fingerprint(seen)
            if missed > len(y) % self._size:
                return Score(RUNS, _fingerprint(seen))
        return Score(SOLVED, _fingerprint(seen))


class StopGoal(_LoopGoal):
    """A loop that stopped too soon takes the same steps, and goes on."""

    def __init__(self, rerun: Rerun, steps: int) -> None:
        guess = rerun.recogniser.reading.guess
        self._paths, self._most = guess.paths if guess else (), steps + 2 * _STEPS
        super().__init__(rerun, paths=self._paths, most=self._most)

    def score(self, texts: Texts, timed: bool = True) -> Score:
        sizes = [*map(self._watched.size, self._paths)]
        thetas = _thetas(self._seen(texts, timed).states, self._paths, sizes)
        if not timed:
            self._first = thetas
        if thetas is None or self._first is None or len(thetas) < self._most:
            return Score(RUNS)
        if not np.array_equal(thetas[:2], self._first[:2]):
            return Score(RUNS)
        if not (self.loop.ending and self.loop.ending.thresholds):
            return Score(SOLVED)
        # A rule that could never hold would go on too.
        seen = self._seen({**texts, None: _TOKEN.sub(self._without_limit, texts[None])}, timed)
        return Score(SOLVED if not seen.failed and len(seen.states) < self._most else RUNS)

    def _without_limit(self, token: re.Match[str]) -> str:
        assert self.loop.ending
        text, parts = token[0], {part for one in self.loop.ending.thresholds for part in one}
        is_a_limit = (
            0 < float(text) < 1 and float(text) in parts if text[0].isdigit() else text in parts
        )
        return "1e30" if is_a_limit else text


class CostGoal(_LoopGoal):
    """What a loop whose steps are right calls its cost is that."""

    def __init__(self, rerun: Rerun, descent: Descent, site: Site, sure: bool) -> None:
        assert rerun.recogniser.reading.guess
        self._guess, self._descent = rerun.recogniser.reading.guess, descent
        seen = takewhile(bool, (of_epoch(descent, number) for number in range(_STEPS)))
        epochs = [*filter(None, seen)] if descent.method.rows.name else []
        most = len(epochs) + 1 if 0 < len(epochs) < _STEPS - 1 else _STEPS
        super().__init__(rerun, paths=self._guess.paths, most=most, notes=True, after=site.after)
        self.sure, self._name, problem = sure, site.name, descent.problem
        self.last_line = site.line * site.after
        early = [theta for k, theta in descent.thetas.items() if k <= _STEPS]
        costs = [*map(problem.plain_cost, early)]
        self._right = np.array([scale.own(costs, problem.m) for scale in COSTS])
        if penalty := descent.method.penalty:
            # Otherwise a change that only silenced a wrong penalty would do.
            added = [
                [one.cost(theta, problem.m, FLOAT64).value for theta in early]
                for one in penalties([penalty.strength])
                if not one.at_zero
            ]
            self._right = self._right + np.array(added)[:, None]
        self._right = np.concatenate([self._right, *chain(*epochs)], axis=None)
        self._before: set[float] = set()

    def score(self, texts: Texts, timed: bool = True) -> Score:
        seen = self._seen(texts, timed)
        values = np.array([value for name, value in seen.notes if name == self._name])
        right = np.isclose(self._right, values[:, None], 1e-5, 0).any(axis=1)
        if not timed:
            self._steps, self._count = _fingerprint(seen), len(values)
            self._before = {*values[right]}
        if seen.failed or _fingerprint(seen) != self._steps:
            return Score(RAISES)
        # The cost at the start alone is also that of much that ignores θ.
        is_live = len(values) >= self._count and len({*values}) >= min(len(values), 2)
        is_right = right.all() and right.size if self._name else {*values[right]} - self._before
        return Score(SOLVED if is_live and is_right else RUNS, values.tobytes())
