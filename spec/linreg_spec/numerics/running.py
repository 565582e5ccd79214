"""A running bound: a formula is worked out as it is written, with all that its rounding may add.

A formula written for plain arrays works on these too, so each update rule is written once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg_spec.numerics import bounds
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.precision import FLOAT64, Array, Precision, norm
from linreg_spec.numerics.problem import Problem

# A float, an array or a `Running`.
Number = Any


@dataclass(frozen=True)
class Running:
    value: Any
    radius: Any
    precision: Precision

    __array_ufunc__ = None

    @property
    def ball(self) -> Ball:
        return Ball(self.value, np.nan_to_num(self.radius, nan=np.inf))

    def of(self, other: Number) -> "Running":
        """A constant may have been rounded, as 0.9 is."""
        return other if isinstance(other, Running) else self.rounded(other, 0.0)

    def rounded(self, value: Any, spread: Any, times: int = 2) -> "Running":
        """Each operation counts twice, to admit regrouping, and the checker's own count too."""
        u = self.precision.u + FLOAT64.u
        return Running(value, spread + times * u * abs(value) + self.precision.tiny, self.precision)

    def __add__(self, other: Number) -> "Running":
        other = self.of(other)
        return self.rounded(self.value + other.value, self.radius + other.radius)

    def __neg__(self) -> "Running":
        return Running(-self.value, self.radius, self.precision)

    def __sub__(self, other: Number) -> "Running":
        return self + -self.of(other)

    def __rsub__(self, other: Number) -> "Running":
        return self.of(other) - self

    def __mul__(self, other: Number) -> "Running":
        other = self.of(other)
        spread = self.radius * (abs(other.value) + other.radius) + abs(self.value) * other.radius
        return self.rounded(self.value * other.value, spread)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Number) -> "Running":
        """Nothing is known of a quotient whose divisor may be zero."""
        other = self.of(other)
        value, least = self.value / other.value, np.maximum(abs(other.value) - other.radius, 0)
        return self.rounded(value, (self.radius + abs(value) * other.radius) / least)

    def __pow__(self, power: float) -> "Running":
        """A square root, or a whole power, which may be built up by that many products."""
        value = self.value**power
        if power == 0.5:
            return self.rounded(value, np.fmin(self.radius**0.5, self.radius / value))
        steepest = power * (abs(self.value) + self.radius) ** (power - 1)
        return self.rounded(value, steepest * self.radius, int(power) + 1)


def gradient(problem: Problem, theta: Number) -> Number:
    """Xᵀ(Xθ − y)/m. An error E in θ moves it by at most |X|ᵀ|X|E/m."""
    if not isinstance(theta, Running):
        return problem.plain_gradient(theta)
    at = problem.at(abs(theta.value) + theta.radius)
    rounding = bounds.derivative(at, theta.precision) + bounds.derivative(at, FLOAT64)
    moved = abs(problem.X).T @ (abs(problem.X) @ theta.radius) / problem.m
    return Running(problem.plain_gradient(theta.value), rounding + moved, theta.precision)


def sign(x: Number, at_zero: float) -> Number:
    """It may be anything where x may lie on either side of zero."""
    if not isinstance(x, Running):
        return np.where(x == 0, at_zero, np.sign(x))
    unsure = (x.radius > 0) & (abs(x.value) <= x.radius)
    return Running(sign(x.value, at_zero), 2.0 * unsure, x.precision)


def projected(x: Number, nearest: Callable[[Array], Array], limit: Number) -> Number:
    """The nearest point of a convex set of size `limit`. That moves no two points apart."""
    if not isinstance(x, Running):
        return nearest(x)
    value = nearest(x.value)
    spread = norm(x.radius) + norm(x.of(limit).radius)
    return x.rounded(value, np.full(value.shape, spread), value.size + 4)


def value_of(x: Number) -> Any:
    return x.value if isinstance(x, Running) else x
