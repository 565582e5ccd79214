"""Values with the error that rounding could explain, and arithmetic that carries it along."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Any

import numpy as np

from linreg_spec.numerics.exact import Exact
from linreg_spec.numerics.precision import FLOAT64, Array

Numbers = Array | np.floating[Any] | float | Sequence[Any]

_LEAST = 5e-324


def _outward(radius: Numbers, roundings: int = 6) -> Array:
    """A radius is computed in floats too, so it is raised by all that it may have lost."""
    raised: Array = np.asarray(radius) * (1 + 2 * roundings * FLOAT64.u) + roundings * _LEAST
    return raised


def _length(values: Array, order: float) -> float:
    """Squares would underflow."""
    sizes = abs(np.ravel(values))
    return float(np.hypot.reduce(sizes) if order == 2 else np.linalg.norm(sizes, order))


class Ball:
    """Each true value lies within `radius` of `value`."""

    # Let `matrix @ ball` reach __rmatmul__.
    __array_ufunc__ = None

    def __init__(self, value: Numbers, radius: Numbers = 0.0) -> None:
        self.value: Array = np.asarray(value, dtype=float)
        self.radius: Array = np.zeros(self.value.shape) + radius

    @staticmethod
    def rounded(value: Numbers, radius: Numbers = 0.0) -> "Ball":
        """The result of one more rounding, made by the checker itself."""
        return Ball(value, _outward(np.abs(value) * FLOAT64.u + np.asarray(radius)))

    @staticmethod
    def of(exact: Exact) -> "Ball":
        return Ball.rounded(exact.floats())

    def widened(self, radius: Numbers) -> "Ball":
        return Ball(self.value, _outward(self.radius + np.asarray(radius), 1))

    def __add__(self, other: "Ball") -> "Ball":
        return Ball.rounded(self.value + other.value, self.radius + other.radius)

    def __sub__(self, other: "Ball") -> "Ball":
        return Ball.rounded(self.value - other.value, self.radius + other.radius)

    def __mul__(self, other: "Ball | Numbers") -> "Ball":
        other = other if isinstance(other, Ball) else Ball(other)
        spread = self.radius * (abs(other.value) + other.radius) + abs(self.value) * other.radius
        return Ball.rounded(self.value * other.value, spread)

    def __truediv__(self, divisor: float) -> "Ball":
        return Ball.rounded(self.value / divisor, self.radius / abs(divisor))

    def __rmatmul__(self, matrix: Array) -> "Ball":
        rounding = FLOAT64.gamma(self.value.size) * abs(self.value)
        spread = abs(matrix) @ _outward(self.radius + rounding)
        return Ball(matrix @ self.value, _outward(spread, self.value.size + 1))

    def __getitem__(self, index: Any) -> "Ball":
        return Ball(self.value[index], self.radius[index])

    def norm(self, order: float = 2) -> "Ball":
        length, roundings = _length(self.value, order), 2 * self.value.size
        spread = _length(self.radius, order) + FLOAT64.gamma(roundings) * length
        return Ball(length, _outward(spread, roundings + 2))

    @property
    def low(self) -> float:
        return float(np.min(self.value - self.radius))

    @property
    def high(self) -> float:
        return float(np.max(self.value + self.radius))


Units = Callable[[Array], Array]


@dataclass(frozen=True)
class Claim:
    """One thing that a law asserts about one example."""

    subject: str
    relation: str
    actual: Any
    expected: Any
    ratio: float
    """Error over bound. The claim holds up to 1; NaN counts as infinite."""
    informative: bool
    """False when rounding could hide a gross mistake, as it does on data that is all zero."""

    @property
    def holds(self) -> bool:
        return self.ratio <= 1


def equal(
    subject: str,
    actual: Ball,
    expected: Ball,
    scale: float | None = None,
    units: Units = np.asarray,
) -> Claim:
    """`scale` is the size of a gross error, where the expected value is no guide to that."""
    error = abs(actual.value - expected.value)
    return _claim(subject, "", actual, expected, error, scale, units)


def at_most(
    subject: str, actual: Ball, limit: Ball, scale: float | None = None, units: Units = np.asarray
) -> Claim:
    return _claim(subject, "at most", actual, limit, actual.value - limit.value, scale, units)


def at_least(
    subject: str, actual: Ball, limit: Ball, scale: float | None = None, units: Units = np.asarray
) -> Claim:
    return _claim(subject, "at least", actual, limit, limit.value - actual.value, scale, units)


def exactly(subject: str, actual: object, expected: object) -> Claim:
    return Claim(subject, "", actual, expected, 0.0 if actual == expected else np.inf, True)


def _claim(
    subject: str,
    relation: str,
    actual: Ball,
    expected: Ball,
    error: Array,
    scale: float | None,
    units: Units,
) -> Claim:
    bound = actual.radius + expected.radius
    with np.errstate(all="ignore"):
        ratio = float(np.where(error <= 0, 0.0, error / bound).max())
        if isnan(ratio) or not np.isfinite(actual.value).all():
            ratio = np.inf
        informative = (100 * bound < (abs(expected.value) if scale is None else scale)).any()
        shown = np.asarray(units(actual.value)), np.asarray(units(expected.value))
    return Claim(subject, relation, *shown, ratio, bool(informative))


class Unsuitable(Exception):
    """The example is outside a law's preconditions, so it says nothing either way."""


def require(precondition: bool | np.bool_) -> None:
    if not precondition:
        raise Unsuitable
