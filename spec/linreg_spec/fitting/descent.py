"""Descent: taken with the reference's functions, or foreseen from the curvature of the cost."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from linreg_reference import cost, derivative, gradient_step, should_stop
from linreg_reference.descent import Array
from linreg_spec.fitting.least_squares import EPSILON
from linreg_spec.fitting.moments import Problem

Ending = Literal["settled", "threshold", "max-iterations", "diverged"]
RUNAWAY = 1e6
MOST_STEPS = 10**12


@dataclass(frozen=True)
class Spectrum:
    """What the curvature of the cost says about descent before a step is taken."""

    curvatures: Array
    """The eigenvalues of XᵀX/m that are not zero, largest first."""
    directions: Array
    optimum: Array
    """Where descent from zero is heading, along each direction."""

    @classmethod
    def of(cls, problem: Problem, rank: int) -> "Spectrum":
        U, singular, Vt = np.linalg.svd(problem.X, full_matrices=False)
        # Rounding can swallow a small singular value whole when the scales are far apart.
        singular = np.maximum(singular[:rank], singular[0] * 1e-20)
        return cls(singular**2 / len(problem.y), Vt[:rank], U.T[:rank] @ problem.y / singular)

    @property
    def safe_alpha(self) -> float:
        return 1 / float(self.curvatures[0])

    @property
    def max_stable_alpha(self) -> float:
        return 2 * self.safe_alpha

    @property
    def condition_number(self) -> float:
        return float(self.curvatures[0] / self.curvatures[-1])

    def position(self, steps: int, alpha: float) -> Array:
        """Each step leaves 1 − αλ of the way that remains along a direction of curvature λ."""
        pace = alpha * self.curvatures
        # 1 − αλ rounds to 1 along a flat direction, and its logarithm does not.
        slow = -np.expm1(steps * np.log1p(-np.minimum(pace, 0.5)))
        return self.optimum * np.where(pace < 0.5, slow, 1 - (1 - pace) ** steps)

    def excess_cost(self, steps: int, alpha: float) -> float:
        """How far the cost then is above its least."""
        return float(self.curvatures @ (self.optimum - self.position(steps, alpha)) ** 2 / 2)

    def steps_needed(self, alpha: float, arrived: Callable[[Array], bool]) -> int | None:
        """The steps from zero until θ has `arrived`, or None if `MOST_STEPS` are too few."""

        def enough(steps: int) -> bool:
            return arrived(self.position(steps, alpha) @ self.directions)

        if alpha >= self.max_stable_alpha or not enough(MOST_STEPS):
            return None
        return bisect_left(range(MOST_STEPS), True, key=enough)


@dataclass(frozen=True)
class Descent:
    theta: Array
    steps: int
    ending: Ending
    costs: dict[int, float]
    """By step: every one at first, then ever fewer."""
    foreseen: bool = False
    """Worked out from the spectrum, without taking the steps."""


@np.errstate(over="ignore", invalid="ignore")
def descend(problem: Problem, alpha: float, threshold: float | None, max_steps: int) -> Descent:
    """With a threshold, stop by the reference's rule. Without, once the derivative is rounding."""
    X, y = problem.X, problem.y
    theta = np.zeros(X.shape[1])
    current = cost(theta, X, y)
    costs = {0: current}
    next_look, left = 1, math.inf
    for step in range(1, max_steps + 1):
        previous, theta = theta, gradient_step(theta, derivative(theta, X, y), alpha)
        # The cost takes as long as the step itself, so it is worked out only when needed.
        looks = step in (next_look, max_steps)
        if not looks and threshold is None:
            continue
        before, current = current, cost(theta, X, y)
        if not current <= RUNAWAY * costs[0]:
            return Descent(previous, step - 1, "diverged", costs)
        if threshold is not None and should_stop(before, current, threshold):
            return Descent(theta, step, "threshold", costs | {step: current})
        if looks:
            costs[step] = current
            next_look = step + 1 + step // 100
            earlier, left = left, _derivative_in_roundings(theta, X, y)
            # Near the largest stable rate, rounding errors linger and keep it above 1 for good.
            if threshold is None and (left <= 1 or earlier <= left <= 1000):
                return Descent(theta, step, "settled", costs)
    return Descent(theta, max_steps, "max-iterations", costs)


def foresee(
    problem: Problem, spectrum: Spectrum, alpha: float, threshold: float | None, max_steps: int
) -> Descent:
    """Where `descend` would end at a stable rate, if it did not settle first."""

    def stops(step: int) -> bool:
        before, after = (spectrum.excess_cost(k, alpha) for k in (step - 1, step))
        return threshold is not None and before - after < threshold

    def theta(step: int) -> Array:
        return spectrum.position(step, alpha) @ spectrum.directions

    steps = 1 + bisect_left(range(1, min(max_steps, MOST_STEPS)), True, key=stops)
    looks = np.geomspace(1, steps, 200).round().astype(np.int64).tolist()
    costs = {step: cost(theta(step), problem.X, problem.y) for step in [0, *looks]}
    ending: Ending = "threshold" if stops(steps) else "max-iterations"
    return Descent(theta(steps), steps, ending, costs, foreseen=True)


def _derivative_in_roundings(theta: Array, X: Array, y: Array) -> float:
    """The largest part of the derivative, as a multiple of what rounding could leave of it."""
    terms = np.abs(X).T @ (np.abs(X) @ np.abs(theta) + np.abs(y)) / len(y)
    floor = np.linalg.norm(X, axis=0) * np.linalg.norm(y) / len(y)
    rounding = np.maximum(EPSILON * (terms + floor), np.finfo(float).tiny)
    return float(np.max(np.abs(derivative(theta, X, y)) / rounding))
