"""What a change to the code must achieve, as a quick score. Only the whole check proves a fix."""

import pickle
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Protocol

import numpy as np
from msgspec.structs import replace as changed

from linreg_spec.binding import identify
from linreg_spec.binding.descents import Recogniser
from linreg_spec.binding.facts import Container, Definition, Glimpses, Leaves, Loop
from linreg_spec.binding.program import Program
from linreg_spec.binding.snapshots import Guess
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
from linreg_spec.mistakes.evidence import variants
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.memory import Memory
from linreg_spec.numerics.precision import FLOAT64, Array
from linreg_spec.numerics.probes import probes
from linreg_spec.numerics.problem import Example, Problem
from linreg_spec.worker.wire import Message

RAISES, RUNS, SOLVED = 0.0, 0.1, 1.0
_FORMULAS = formulas.DEFINING.keys() - {Role.FIT}
_STEPS, _FEW_ROWS, _MOST_GUESSES, _MOST_ALIKE = 3, 11, 48, 2
# A number, or a variable that is read.
_TOKEN = re.compile(r"\d+\.?\d*(?:[eE]-?\d+)?|(?:self\.)?[^\W\d]\w*+(?!\s*=[^=])")
# The changed text of each definition by its number, and of the loop under None.
Texts = Mapping[int | None, str]


class Goal(Protocol):
    sure: bool
    """Otherwise the code may be meant for another measure, and no edit may take a part out."""

    @property
    def loop(self) -> Loop | None:
        """The one that is run again, if it is not a call that is."""

    @property
    def definitions(self) -> Sequence[Definition]:
        """Those that may hold the fault."""

    @property
    def scalars(self) -> frozenset[str]:
        """The variables that are known to hold a single number."""

    def score(self, texts: Texts, timed: bool = True) -> float: ...


def _scalars(leaves: Leaves) -> frozenset[str]:
    numbers = (
        leaf.name for leaf in leaves.values() if leaf.kind == Container.NUMBER and leaf.number
    )
    return frozenset(prefix + name for name in numbers for prefix in ("", "self."))


def _patches(texts: Texts) -> list[Message]:
    return [{"definition": key, "text": text} for key, text in texts.items() if key is not None]


@dataclass
class LawGoal:
    """A function obeys the law that it broke, under any listed conventions."""

    function: Function
    check: Property
    example: Example | None
    definitions: Sequence[Definition]
    spared: frozenset[str] = frozenset()
    """The variables that its steps are made of, where those are right."""
    loop: None = None
    sure: bool = True
    _scores: dict[bytes, float] = field(default_factory=dict)

    @property
    def scalars(self) -> frozenset[str]:
        caller: Any = self.function.caller
        return _scalars(getattr(caller, "plan", caller).record.inputs)

    def score(self, texts: Texts, timed: bool = True) -> float:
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
        if function.repeatable and function.role in _FORMULAS:
            try:
                if (share := identify.share_right(function, general[0])) < 1:
                    return RUNS + 0.6 * share
            except CallFailed:
                return RAISES
        first = attempt(trials[0][0], Candidate({function.role: function}), trials[0][1])
        if first.error:
            return RAISES
        key = pickle.dumps([one.result for one in first.exchanges])
        if key not in self._scores or not first.failed:
            options = (replace(function, conventions=one) for one in variants(function, True))
            self._scores[key] = max(_obeyed(one, trials) for one in options)
        return max(self._scores[key], 0.75 * (function.role in _FORMULAS and function.repeatable))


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
        loop = changed(self.loop, stepped=self.loop.stepped | self.loop.shifted)
        self.wider = Recogniser(program, seen, loop)

    def glimpses(self, texts: Texts, timed: bool, **request: object) -> Glimpses:
        patches = _patches(texts) if timed else None
        return self.program.retry(run=self.point.run, text=texts[None], patches=patches, **request)

    @property
    def definitions(self) -> list[Definition]:
        return self.program.family({*self.loop.uses, *self.recogniser.watched.run.called})


def _thetas(states: Sequence[Leaves], paths: Sequence[str], sizes: Sequence[int]) -> Array | None:
    with suppress(KeyError, ValueError):
        parts = [
            [np.broadcast_to(s[p].numbers.ravel(), n) for p, n in zip(paths, sizes, strict=True)]
            for s in states
        ]
        thetas = np.array([np.concatenate(one) for one in parts])
        return thetas if len(thetas) > 1 and np.isfinite(thetas).all() else None
    return None


class StepsGoal:
    """A loop's first steps are those of batch descent, under one of the likelier readings."""

    sure = True

    def __init__(self, rerun: Rerun) -> None:
        self._rerun, self.loop, self.definitions = rerun, rerun.loop, rerun.definitions
        self.scalars = _scalars(rerun.point.leaves)
        watched, wider = rerun.wider.watched, rerun.wider
        guesses = rerun.recogniser.best_guesses(_MOST_GUESSES // 2) + wider.best_guesses(
            _MOST_GUESSES, powers=True
        )
        # The weights alone may be right, beside an intercept that is wrong.
        needed = {*rerun.recogniser.watched.parameters}
        guesses = [one for one in guesses if needed <= {*one.paths}] or guesses
        # It would also be right with the features and the targets the wrong way round.
        guesses = [one for one in guesses if not one.defies_the_names] or guesses
        self._steps = min(_STEPS, max(watched.run.count, 1)) if watched.run.count > 1 else _STEPS
        m = len(guesses[0].pool.columns) if guesses else 0
        written = {*self.loop.constants, *(c for one in self.definitions for c in one.constants)}
        self._rows = [m, _FEW_ROWS] if m > 2 * _FEW_ROWS and m not in written else None
        held = [leaf.number for leaf in watched.first.values() if leaf.size == 1]
        rates = np.array([*rerun.recogniser.rates, *(one for one in held if 0 < one < 1)][:12])
        # A count of rows that was worked out before the loop stays that of them all.
        self._readings = [
            _Readings(list(alike), [watched.size(p) for p in paths], rates, self._rows)
            for paths, alike in groupby(sorted(guesses, key=lambda g: g.paths), lambda g: g.paths)
        ]
        self._u = watched.precision(guesses[0]).u if guesses else 0.0
        self._offered: Counter[bytes] = Counter()

    def score(self, texts: Texts, timed: bool = True) -> float:
        paths = sorted({path for one in self._readings for path in one.paths})
        seen = self._rerun.glimpses(
            texts, timed, loop=self.loop.id, paths=paths, most=_STEPS + 1, rows=self._rows
        )
        if seen.failed or len(seen.states) <= self._steps:
            return RUNS / 2 * (not seen.failed)
        score = max((one.score(seen.states, self._u) for one in self._readings), default=RUNS)
        if score == SOLVED:
            # The search goes on only if the check turned down a change that took these steps.
            self._offered[key := _fingerprint(seen.states)] += 1
            return SOLVED if self._offered[key] <= _MOST_ALIKE else RUNS
        return score


def _fingerprint(states: Sequence[Leaves]) -> bytes:
    return b"".join(leaf.numbers.tobytes() for state in states for leaf in state.values())


class _Readings:
    """Several guesses at X and y, for the same variables as θ."""

    def __init__(
        self, guesses: list[Guess], sizes: list[int], rates: Array, rows: list[int] | None
    ) -> None:
        self.paths, self.sizes, moments, paces = guesses[0].paths, sizes, [], []
        for guess in guesses:
            table, m = guess.pool.columns, len(guess.pool.columns)
            table = table[: rows[1]] if rows and rows[0] == m else table
            moments.append(
                table[:, guess.columns].T @ table[:, [*guess.columns, guess.target]] / len(table)
            )
            factors = [float(one.factor(len(table))) for one in GRADIENTS]
            paces.append(np.outer(rates, [*factors, len(table) / m, 2 * len(table) / m]).ravel())
        self._moments, self._paces = np.array(moments), np.array(paces)

    def score(self, states: Sequence[Leaves], u: float) -> float:
        """Each entry earns a part for moving at a steady pace, and more if that is a listed one."""
        if (thetas := _thetas(states, self.paths, self.sizes)) is None:
            return RUNS
        moves = -np.diff(thetas, axis=0)
        slopes = thetas[:-1] @ self._moments[:, :, :-1] - self._moments[:, None, :, -1]
        near = 30 * u * abs(thetas[1:]) + max(1e3 * u, 1e-9) * abs(moves).max(axis=1)[:, None]
        paces = np.sum(slopes * moves, axis=1) / np.sum(slopes**2, axis=1)
        steady = np.all(abs(moves - paces[:, None] * slopes) <= near, axis=1)
        if not moves.any() or not steady.any():
            return RUNS
        some = steady.any(axis=1)
        misses = moves - self._paces[some][:, :, None, None] * slopes[some][:, None]
        right = np.all(abs(misses) <= near, axis=2).mean(axis=2).max(axis=1, initial=0)
        if right.max() == 1 and moves.any(axis=0).all():
            return SOLVED
        alike = np.ptp(abs(paces[some]), axis=1) <= 1e-4 * abs(paces[some]).max(axis=1)
        moving = (steady & moves.any(axis=0))[some].mean(axis=1)
        return RUNS + float(np.max(0.35 * moving + 0.35 * right + 0.1 * alike * (moving == 1)))


class MethodGoal:
    """A loop's first steps are those of another listed method."""

    sure = True

    def __init__(self, rerun: Rerun) -> None:
        self._rerun, self.loop, self.definitions = rerun, rerun.loop, rerun.definitions
        self.scalars = _scalars(rerun.point.leaves)
        walks = rerun.recogniser.walks
        held = [leaf.number for leaf in rerun.point.leaves.values() if leaf.size == 1]
        constants = walks.constants
        idle = [one for one in held if 0 < one < 1 and one not in constants.settings][:2]
        self._constants = replace(
            constants,
            rates=[*constants.rates, *idle],
            idle=[*constants.idle, *idle],
            takes_roots=True,
        ).meant
        self._ways = list(walks.retraced())
        self._scores: dict[bytes, float] = {}
        self._choices = [Choices.of(way.walk, self._constants) for way in self._ways]
        self._searches = [
            Search(way.walk, self._constants, choices)
            for way, choices in zip(self._ways, self._choices, strict=True)
        ]

    def score(self, texts: Texts, timed: bool = True) -> float:
        if not self._ways:
            return RAISES
        loop, paths = self._ways[0].loop, sorted({p for way in self._ways for p in way.paths})
        seen = self._rerun.glimpses(
            texts, timed, loop=loop, paths=paths, most=3 * _STEPS, rows=None
        )
        if seen.failed:
            return RAISES
        if (key := _fingerprint(seen.states)) not in self._scores:
            self._scores[key] = max([RUNS, *self._followed(seen.states, loop)])
        return self._scores[key]

    def _followed(self, states: Sequence[Leaves], loop: int) -> Iterator[float]:
        for way, choices, search in zip(self._ways, self._choices, self._searches, strict=True):
            thetas = _thetas(states, way.paths, way.sizes) if way.loop == loop else None
            if thetas is None or not (move := thetas[0, way.order] - thetas[1, way.order]).any():
                continue
            if not search.may_start(move):
                continue
            batches = [batch for batch in way.walk.batches if batch.step < len(thetas) - 1]
            walk: Walk = replace(
                way.walk, batches=batches, thetas=dict(enumerate(map(Ball, thetas[:, way.order])))
            )
            method = method_of(walk, self._constants, choices)
            # Moves of a fixed size would pass for those of any gradient that is clipped.
            varies = np.ptp(abs(np.diff(thetas, axis=0)), axis=0).max() > 1e-6 * abs(thetas).max()
            yield SOLVED if method and method.parts and (varies or not method.clip) else 0.5


class StopGoal:
    """A loop that stopped too soon takes the same steps, and goes on."""

    sure = True

    def __init__(self, rerun: Rerun, steps: int) -> None:
        self._rerun, self.loop, self.definitions = rerun, rerun.loop, rerun.definitions
        self.scalars, self._most = _scalars(rerun.point.leaves), steps + 2 * _STEPS
        self._first: Array | None = None

    def score(self, texts: Texts, timed: bool = True) -> float:
        watched, guess = self._rerun.recogniser.watched, self._rerun.recogniser.reading.guess
        paths = guess.paths if guess else ()
        seen = self._rerun.glimpses(
            texts, timed, loop=self.loop.id, paths=paths, most=self._most, rows=None
        )
        thetas = _thetas(seen.states, paths, [*map(watched.size, paths)])
        self._first = self._first if timed else thetas
        if thetas is None or self._first is None or len(thetas) < self._most:
            return RUNS
        if not np.array_equal(thetas[:2], self._first[:2]):
            return RUNS
        # A rule that could never hold would go on too.
        lax = {**texts, None: _TOKEN.sub(self._without_limit, texts[None])}
        seen = self._rerun.glimpses(
            lax, timed, loop=self.loop.id, paths=paths, most=self._most, rows=None
        )
        return SOLVED if not seen.failed and len(seen.states) < self._most else RUNS

    def _without_limit(self, token: re.Match[str]) -> str:
        assert self.loop.ending
        text, parts = token[0], {part for one in self.loop.ending.thresholds for part in one}
        is_a_limit = (
            0 < float(text) < 1 and float(text) in parts if text[0].isdigit() else text in parts
        )
        return "1e30" if is_a_limit else text


class CostGoal:
    """What a loop whose steps are right calls its cost is that."""

    def __init__(self, rerun: Rerun, descent: Descent, name: str, sure: bool) -> None:
        self.sure = sure
        self._rerun, self.loop, self.definitions = rerun, rerun.loop, rerun.definitions
        self.scalars = _scalars(rerun.point.leaves)
        self._name, problem = name, descent.problem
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
        self._guess, self._descent = rerun.recogniser.reading.guess, descent
        self._before: set[float] = set()
        self._count = 0

    def score(self, texts: Texts, timed: bool = True) -> float:
        assert self._guess
        paths, descent = self._guess.paths, self._descent
        seen = self._rerun.glimpses(
            texts, timed, loop=self.loop.id, paths=paths, most=_STEPS, rows=None, notes=True
        )
        sizes = [self._rerun.recogniser.watched.size(path) for path in paths]
        thetas = None if seen.failed else _thetas(seen.states, paths, sizes)
        if thetas is None or not np.allclose(
            thetas[-1, self._guess.order], descent.thetas[len(thetas) - 1]
        ):
            return RAISES
        values = [value for name, value in seen.notes if name == self._name]
        right = [bool(np.isclose(self._right, value, 1e-5, 0).any()) for value in values]
        if not timed:
            self._count = len(values)
            self._before = {
                value for value, is_right in zip(values, right, strict=True) if is_right
            }
        mended = [
            is_right
            for value, is_right in zip(values, right, strict=True)
            if value not in self._before
        ]
        # The cost at the start alone is also that of much that ignores θ.
        if len(values) < self._count or len({*values}) < min(len(values), 2):
            return RUNS
        return SOLVED if (all(right) and right if self._name else any(mended)) else RUNS
