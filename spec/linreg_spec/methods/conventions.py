"""The closed list of ways in which sound code differs from the reference."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from linreg_spec.methods.batch import Path
from linreg_spec.methods.penalty import Penalty
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import FLOAT64, Array, Precision


@dataclass(frozen=True)
class Scale:
    """A cost or gradient as a multiple of the reference's."""

    name: str
    times: int = 1
    summed: bool = False
    rooted: bool = False

    def factor(self, m: int) -> int:
        return self.times * (m if self.summed else 1)

    def own(self, values: ArrayLike, m: int) -> Array:
        """From the reference's units to these."""
        scaled: Array = np.asarray(values, dtype=float) * self.factor(m)
        return np.sqrt(np.maximum(scaled, 0)) if self.rooted else scaled

    def own_ball(self, ball: Ball, m: int, precision: Precision) -> Ball:
        if not self.rooted:
            return ball * self.factor(m)
        # |√a − √b| is at most √|a − b|, and at most |a − b|/√a.
        value, radius = self.own(ball.value, m), ball.radius * self.times
        with np.errstate(all="ignore"):
            spread = np.fmin(np.sqrt(radius), radius / value)
        return Ball(value, spread + precision.gamma(3) * value)

    def standard(self, own: Ball, m: int) -> Ball:
        """From these units to the reference's. A negative root stays negative."""
        return (own * Ball(abs(own.value), own.radius) if self.rooted else own) / self.factor(m)


HALF_MEAN = Scale("half mean")
COSTS = (
    HALF_MEAN,
    Scale("mean", 2),
    Scale("half sum", summed=True),
    Scale("sum", 2, summed=True),
    Scale("root mean square", 2, rooted=True),
)
MEAN = Scale("mean")
GRADIENTS = (
    MEAN,
    Scale("twice the mean", 2),
    Scale("sum", summed=True),
    Scale("twice the sum", 2, summed=True),
)

DEVIATIONS = ("population", "sample")

ZEROS, CALLERS, ONES, ANOTHER, VARIES = "zeros", "the caller's", "ones", "another point", "varies"
STARTS = (ZEROS, CALLERS, ONES, ANOTHER, VARIES)

BOTH_ENDS, NO_HISTORY, SAMPLED = "both ends", "none", "some of the steps"
UNFINISHED = "without the stopping step"
# Which of the costs J₀ … Jₖ each history holds.
HISTORIES = {
    BOTH_ENDS: slice(None),
    "before each step": slice(-1),
    "after each step": slice(1, None),
    UNFINISHED: slice(None),
    "the last cost": slice(-1, None),
    "the cost before the last step": slice(-2, -1),
    SAMPLED: slice(None),
    NO_HISTORY: slice(0),
}
WHOLE_HISTORIES = (BOTH_ENDS, "before each step", "after each step")
LAST_COSTS = ("the last cost", "the cost before the last step")

REFERENCE, ABSOLUTE, SIGNED = "reference", "absolute cost change", "signed cost change"
PARAMETERS, GRADIENT = "parameter size", "gradient size"
COUNT_ONLY, BUILT_IN, UNLISTED = "count only", "a built-in threshold", "a rule off the list"
COST_RULES = (REFERENCE, ABSOLUTE, SIGNED)
RULES = (*COST_RULES, PARAMETERS, GRADIENT)


@dataclass(frozen=True)
class StopRule:
    kind: str = REFERENCE
    cost: Scale = HALF_MEAN
    order: float = 2
    """Of the norm, for a size."""
    lag: int = 0
    """−1 if it tests before it moves; +1 if it compares the costs that precede each step."""

    def stops(self, before: float, after: float, threshold: float) -> bool:
        fall = abs(before - after) if self.kind == ABSOLUTE else before - after
        return fall < threshold and (fall >= 0 or self.kind == SIGNED)

    def measure(self, path: Path, k: int, gradient: Scale) -> Ball:
        """What is compared with the threshold for step k, in the candidate's units."""
        m = path.problem.m
        if self.kind in COST_RULES:
            costs = [self.cost.own_ball(path.cost(j), m, path.precision) for j in (k - 1, k)]
            return costs[0] - costs[1]
        if self.kind == PARAMETERS:
            size = (path.theta(k) - path.theta(k - 1)).norm(self.order)
        else:
            size = (path.gradient(k - 1) * gradient.factor(m)).norm(self.order)
        return size.widened(path.precision.gamma(path.problem.n + 2) * size.value)


@dataclass(frozen=True)
class Conventions:
    """Each role has its own. The defaults are the reference's."""

    domain: Domain = field(default_factory=Domain)
    decimals: int | None = None
    cost: Scale = HALF_MEAN
    """For a trainer, that of its history."""
    gradient: Scale = MEAN
    penalty: Penalty | None = None
    deviation: str = "population"
    statistics: bool = False
    """A scaler returns its offset and scale too."""
    guarded: bool = False
    """A scaler adds a little to its scale or variance, so as never to divide by zero."""
    start: str = ZEROS
    stop: StopRule = StopRule()
    history: str = BOTH_ENDS
    history_precision: Precision = FLOAT64
    history_decimals: int | None = None

    rate: float | None = None
    """A rate that is hard-coded."""
    count: int | None = None
    """The steps that it was seen to take, where they cannot be chosen."""
    slowdown: float = 1.0
    """Divides the rate, so that so many steps do not converge and hide the path."""
    fewest_steps: int = 1
    """Code that prints every `count // 10` steps cannot take fewer than ten."""
    most_steps: float = np.inf
    """Where its count is written into it, it can only be ended early."""
    least_threshold: float = 0.0
    loose_threshold: float = 0.01
    """For a trainer that has nothing else to stop it."""
    built_in_threshold: float = 0.0
    """It may stop of itself once its progress is less than this: 1 if it was seen to do so."""
    scaled_theta: bool = False
    """It scales the features and returns θ for the scaled ones."""
    ignores_columns: bool = False

    @property
    def precision(self) -> Precision:
        return self.domain.precision
