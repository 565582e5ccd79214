"""Finite differences: the gradient is taken from the cost at points close by."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from linreg_spec.numerics import bounds
from linreg_spec.numerics.problem import Problem
from linreg_spec.numerics.running import Number, Running, gradient

_SIDES = {0: "central", 1: "forward", -1: "backward"}


@dataclass(frozen=True)
class Differences:
    width: float
    side: int = 0
    name = "differences"

    def gradient(self, problem: Problem, theta: Number) -> Number:
        """The cost is quadratic, so a quotient is its slope half way between the two points."""
        offset = self.side * self.width / 2 * np.mean(problem.X**2, axis=0)
        g = gradient(problem, theta) + offset
        if not isinstance(theta, Running):
            return g
        furthest = problem.at(abs(theta.value) + theta.radius + self.width)
        return g.rounded(g.value, g.radius + 3 * bounds.cost(furthest, g.precision) / self.width)

    def __str__(self) -> str:
        return f"the gradient from {_SIDES[self.side]} differences of {self.width:g}"


def differences(widths: Iterable[float]) -> Iterator[Differences]:
    return (Differences(width, side) for width in widths if width < 0.5 for side in _SIDES)
