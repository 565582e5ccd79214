"""The model, its cost, and batch gradient descent."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class Fit(NamedTuple):
    theta: Array
    costs: list[float]
    converged: bool


def model(theta: Array, X: Array) -> Array:
    """Xθ, in floating point so that integers cannot overflow."""
    return np.asarray(X, dtype=np.float64) @ theta


def cost(theta: Array, X: Array, y: Array) -> float:
    """‖Xθ − y‖² / 2m"""
    residual = model(theta, X) - y
    return float(residual @ residual) / (2 * len(y))


def derivative(theta: Array, X: Array, y: Array) -> Array:
    """Xᵀ(Xθ − y) / m"""
    residual = model(theta, X) - y
    return X.T @ residual / len(y)


def derivative_loop(theta: Array, X: Array, y: Array) -> Array:
    """The same derivative, one parameter at a time."""
    residual = model(theta, X) - y
    return np.array([np.mean(residual * X[:, j]) for j in range(len(theta))])


def gradient_step(theta: Array, grad: Array, alpha: float) -> Array:
    """θ − α·grad"""
    return theta - alpha * grad


def should_stop(cost_before: float, cost_after: float, threshold: float) -> bool:
    """The cost did not rise, and fell by less than the threshold."""
    return 0 <= cost_before - cost_after < threshold


def fit(X: Array, y: Array, alpha: float, threshold: float, max_iterations: int) -> Fit:
    """Descend from zero until the cost stops falling or the steps run out."""
    theta = np.zeros(X.shape[1])
    costs = [cost(theta, X, y)]
    for _ in range(max_iterations):
        theta = gradient_step(theta, derivative(theta, X, y), alpha)
        costs.append(cost(theta, X, y))
        if not np.isfinite(costs[-1]):
            raise ArithmeticError(f"the cost is not finite: descent diverged at alpha={alpha}")
        if should_stop(costs[-2], costs[-1], threshold):
            return Fit(theta, costs, converged=True)
    return Fit(theta, costs, converged=False)
