"""A way to descend is four independent choices: the rows, a penalty, a rule and a schedule."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg_spec.methods.clipping import Clip
from linreg_spec.methods.conventions import MEAN, Scale
from linreg_spec.methods.differences import Differences
from linreg_spec.methods.penalty import Penalty
from linreg_spec.methods.rows import ALL_ROWS, Batch, Rows
from linreg_spec.methods.rule import PLAIN, Memory, Rule
from linreg_spec.methods.schedule import FIXED, Schedule, Time
from linreg_spec.numerics.ball import Ball, Claim, equal
from linreg_spec.numerics.precision import Precision
from linreg_spec.numerics.problem import Problem
from linreg_spec.numerics.running import Number, Running, gradient

Part = Rows | Penalty | Clip | Rule | Schedule | Differences


class State(NamedTuple):
    theta: Number
    move: Number = 0.0
    memory: Memory = Memory()


@dataclass(frozen=True)
class Method:
    rate: float
    gradient: Scale = MEAN
    rows: Rows = ALL_ROWS
    penalty: Penalty | None = None
    clip: Clip | None = None
    rule: Rule = PLAIN
    schedule: Schedule = FIXED
    differences: Differences | None = None

    def step(self, problem: Problem, batch: Batch, state: State) -> State:
        data, penalty = self.rows.data(problem, batch), self.penalty
        rate, at = self._rate(batch, state.theta), self.rule.ahead(state.theta, state.move)
        slope = self.differences.gradient if self.differences else gradient
        g = slope(data, at) * self.multiple(data.m, problem.m)
        if penalty:
            weights = penalty.weights(problem.n, problem.m, data.m)
            g = g if penalty.proximal else g + penalty.slope(at, weights)
        g = self.clip.clipped(g) if self.clip else g
        move, memory = self.rule.move(g, state.memory, rate, batch.step + 1)
        theta = state.theta - move
        if penalty and penalty.proximal:
            theta = penalty.shrunk(theta, rate * weights)
        return State(theta, move, memory)

    def multiple(self, count: int, m: int) -> float:
        """Of the mean gradient over a batch of `count` of the m rows."""
        scale = self.gradient
        return scale.times * (count if scale.summed else self.rows.share(count, m))

    def _rate(self, batch: Batch, like: Number) -> Number:
        rate = self.rate * self.schedule.factor(Time(batch.step, batch.epoch, batch.place))
        if not isinstance(like, Running) or self.schedule == FIXED:
            return rate
        # It may be built up by a product at each step, and a cosine's cancels.
        largest = max(abs(rate), self.rate * self.schedule.factor(Time(0, 0, 0)))
        return like.rounded(rate, like.precision.gamma(2 * batch.step + 8) * largest)

    @property
    def parts(self) -> list[Part]:
        """Those in which it is not plain batch descent."""
        parts = (self.rows, self.rule, self.penalty, self.clip, self.schedule, self.differences)
        return [part for part in parts if part and part.name]

    @property
    def constants(self) -> set[float]:
        held = (value for part in self.parts for value in vars(part).values())
        return {self.rate, *(value for value in held if type(value) in (int, float))}

    def __str__(self) -> str:
        words = [str(part) for part in self.parts]
        first = words.pop(0) if self.rows.name or self.rule.name else "batch gradient descent"
        return f"{first}, with {' and '.join(words)}" if words else first


@dataclass(frozen=True, eq=False)
class Walk:
    """The steps of a run that were seen, each with its rows."""

    problem: Problem
    batches: Sequence[Batch]
    thetas: Mapping[int, Ball]
    """Before each step, where that was seen."""
    precision: Precision
    epochs: Sequence[int] = ()
    """How many steps each of its whole epochs took, seen or not."""

    def followed(self, rule: Rule) -> list[Batch]:
        """A rule that remembers cannot be followed past a step that was not seen."""
        return self._unbroken if rule.name else list(self.batches)

    @cached_property
    def _unbroken(self) -> list[Batch]:
        return [batch for step, batch in enumerate(self.batches) if batch.step == step]

    def claims(self, method: Method) -> Iterator[Claim]:
        """Each θ that was seen is what the method makes of the one before."""
        for step, began, reached in self.replayed(method):
            if after := self.thetas.get(step):
                moved = float(np.max(abs(reached.value - began.value)))
                yield equal(f"θ after step {step:,}", after, reached.ball, moved)

    def replayed(self, method: Method) -> Iterator[tuple[int, Running, Running]]:
        """After each step: the count, the last θ that was seen, and where a sound run may be."""
        precision, rule = self.precision, method.rule
        began = Running(self.problem.theta, 0 * self.problem.theta, precision)
        state = State(began)
        constants = {one.name: getattr(rule, one.name) for one in fields(rule)}
        rounded = {k: began.of(v) for k, v in constants.items() if isinstance(v, float)}
        method = replace(method, rule=replace(rule, **rounded))
        for batch in self.followed(rule):
            if seen := self.thetas.get(batch.step):
                began = Running(seen.value, seen.radius, precision)
                state = state._replace(theta=began)
            # Each row's share may be taken from θ in turn.
            own = precision.gamma(len(batch.rows) + self.problem.n + 8) * abs(state.theta.value)
            theta, move, memory = method.step(self.problem, batch, state)
            state = State(theta.rounded(theta.value, theta.radius + own), move, memory)
            yield batch.step + 1, began, state.theta
