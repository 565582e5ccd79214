"""The standard model of floating point: each operation errs by a factor of at most 1 ± u."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Precision:
    dtype: str
    u: float

    @cached_property
    def tiny(self) -> float:
        """η, the smallest normal number: the most that an underflow can lose."""
        return float(np.finfo(self.dtype).tiny)

    def gamma(self, roundings: int) -> float:
        """γ(k), the most that k roundings can change a product of them."""
        lost = roundings * self.u
        return lost / (1 - lost) if lost < 1 else np.inf

    def cast(self, values: ArrayLike) -> Array:
        """The nearest values that this precision holds exactly."""
        if self.dtype == "float64":
            return np.array(values, dtype=float)
        with np.errstate(over="ignore"):
            return np.asarray(values).astype(self.dtype).astype(float)


FLOAT64 = Precision("float64", 2.0**-53)
FLOAT32 = Precision("float32", 2.0**-24)
PRECISIONS = {"float64": FLOAT64, "float32": FLOAT32}

# A trainer that scales inside moves each column by some 6γ(m + 8) of its size, and θ by as much
# when it undoes that. In a step's bound that is under 16 roundings for each one counted.
SCALING_ROUNDINGS = 16
# It may scale by anything, so a guard such as `deviation + 1e-6` is no mistake there. On features
# of unit scale it acts as one more rounding, of up to this size.
GUARDED_ROUNDING = 2.0**-20


def coarser(one: Precision, other: Precision) -> Precision:
    return one if one.u >= other.u else other


def norm(values: ArrayLike) -> float:
    flat = np.asarray(values, dtype=float).ravel("K")
    return sqrt(flat.dot(flat))


def half_unit(decimals: int | None) -> float:
    """The most that rounding to so many decimals changes a value."""
    return 0.0 if decimals is None else 0.5 * 10.0**-decimals
