"""The five rows that every chapter works on. They are chosen so that L, μ and σ come out round."""

import numpy as np
from numpy.typing import ArrayLike

import linreg_reference as reference
from linreg_reference.descent import Array
from linreg_spec.numerics.problem import Problem

_x = np.array([0, 1, 1.5, 2, 3])
_y = np.array([4.0, 4, 6, 6, 10])


def _line(feature: Array) -> Problem:
    return Problem(np.column_stack([np.ones(len(feature)), feature]), _y, np.zeros(2))


ROWS = _line(_x).at(np.array([1.0, 4]))
DOUBLED = _line(2 * _x)
SCALED = _line(reference.zscore(DOUBLED.X).scaled[:, 1])


def cost(problem: Problem, theta: Array) -> float:
    return reference.cost(theta, problem.X, problem.y)


def path(problem: Problem, pace: float, steps: int) -> Array:
    """θ₀, θ₁, … from the problem's θ, at the rate pace/L."""
    thetas = [problem.theta]
    for _ in range(steps):
        gradient = reference.derivative(thetas[-1], problem.X, problem.y)
        thetas.append(reference.gradient_step(thetas[-1], gradient, pace / problem.L))
    return np.array(thetas)


def show(values: ArrayLike, digits: int = 4) -> str:
    """A number or a vector. The first rounding drops the bits that differ between machines."""
    array = np.asarray(values).round(10) + 0.0
    if array.ndim:
        return f"({', '.join(show(value, digits) for value in array)})"
    return f"{array:.{digits}g}".replace("-", "−")
