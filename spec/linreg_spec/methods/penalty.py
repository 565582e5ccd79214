"""Ridge and lasso: a penalty on the size of θ, in the cost and so in its gradient."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product

import numpy as np

from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.precision import Array, Precision
from linreg_spec.numerics.running import Number, projected, sign, value_of


class Per(Enum):
    """What its strength is divided by."""

    NOTHING = auto()
    ROWS = auto()
    BATCH = auto()


@dataclass(frozen=True)
class Penalty:
    """Σ pⱼθⱼ²/2, or for the lasso Σ pⱼ|θⱼ|, in the code's own units."""

    strength: float
    times: float = 1
    per: Per = Per.NOTHING
    exempt: bool = False
    """The first entry of θ, the intercept, is not penalised."""
    lasso: bool = False
    at_zero: int = 0
    """The slope of |θ| where it has none."""
    proximal: bool = False
    """It is no part of the gradient: after each step, θ is shrunk towards zero."""

    def weights(self, n: int, m: int, count: int) -> Array:
        """p, for a batch of `count` of the m rows."""
        divisor = {Per.NOTHING: 1, Per.ROWS: m, Per.BATCH: count}[self.per]
        return np.where(np.arange(n) >= self.exempt, self.strength * self.times / divisor, 0.0)

    def cost(self, theta: Array, m: int, precision: Precision) -> Ball:
        """Its terms have one sign. They may be summed with the m squares of the residuals."""
        total = self.weights(len(theta), m, m) @ (abs(theta) if self.lasso else theta**2 / 2)
        return Ball(total, precision.gamma(2 * (m + len(theta) + 8)) * total + precision.tiny)

    def slope(self, theta: Number, weights: Array) -> Number:
        return (sign(theta, self.at_zero) if self.lasso else theta) * weights

    def shrunk(self, theta: Number, by: Number) -> Number:
        """Soft thresholding takes from θ its nearest point in a box."""
        limit = value_of(by)
        return theta - projected(theta, lambda values: np.clip(values, -limit, limit), by)

    @property
    def name(self) -> str:
        return "lasso" if self.lasso else "ridge"

    def __str__(self) -> str:
        entries = "all but the intercept" if self.exempt else "every parameter"
        return f"{'proximal ' * self.proximal}{self.name} on {entries}"


_RIDGE = ((1, Per.NOTHING), (2, Per.NOTHING), *product((1, 2), (Per.ROWS, Per.BATCH)))
_LASSO = ((1, Per.NOTHING), *product((1, 0.5), (Per.ROWS, Per.BATCH)))


def penalties(strengths: Iterable[float], batched: bool = False) -> Iterator[Penalty]:
    for strength, exempt in product(strengths, (True, False)):
        for lasso, forms in ((False, _RIDGE), (True, _LASSO)):
            for (times, per), at_zero in product(forms, (0, 1, -1) if lasso else (0,)):
                if batched or per != Per.BATCH:
                    yield Penalty(strength, times, per, exempt, lasso, at_zero)
