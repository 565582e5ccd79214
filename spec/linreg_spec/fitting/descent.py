"""Descend with the reference's functions, and keep a record of the way."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal

import numpy as np

from linreg_reference import cost, derivative, gradient_step, should_stop
from linreg_reference.descent import Array
from linreg_spec.fitting.least_squares import EPSILON
from linreg_spec.fitting.moments import Problem
from linreg_spec.fitting.spectrum import MOST_STEPS, Spectrum

Ending = Literal["settled", "threshold", "max-iterations", "diverged"]
RUNAWAY = 1e6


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
