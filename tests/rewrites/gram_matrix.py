"""The expanded forms, from XᵀX, Xᵀy and yᵀy; the cost may round to slightly below zero."""

import math
from typing import NamedTuple

import numpy as np


class Fit(NamedTuple):
    theta: np.ndarray
    costs: list[float]
    converged: bool


class Scaled(NamedTuple):
    scaled: np.ndarray
    offset: np.ndarray
    scale: np.ndarray


def _floats(*values):
    arrays = [np.asarray(value) for value in values]
    dtype = np.float32 if all(a.dtype == np.float32 for a in arrays) else np.float64
    return [a.astype(dtype) for a in arrays]


def _moments(X, y):
    return X.T @ X / len(y), X.T @ y / len(y), y @ y / len(y)


def _quadratic(theta, H, b, c):
    return float(theta @ H @ theta / 2 - theta @ b + c / 2)


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return _quadratic(theta, *_moments(X, y))


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    H, b, _ = _moments(X, y)
    return H @ theta - b


def derivative_loop(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return np.array([(column @ X) @ theta - column @ y for column in X.T]) / len(y)


def fit(X, y, alpha, threshold, max_iterations):
    H, b, c = _moments(*_floats(X, y))
    theta = np.zeros_like(b)
    costs = [_quadratic(theta, H, b, c)]
    for _ in range(max_iterations):
        theta = theta - float(alpha) * (H @ theta - b)
        costs.append(_quadratic(theta, H, b, c))
        if not math.isfinite(costs[-1]):
            raise ArithmeticError("the cost is not finite")
        if 0 <= costs[-2] - costs[-1] < threshold:
            return Fit(theta, costs, True)
    return Fit(theta, costs, False)


def minmax(X):
    (X,) = _floats(X)
    low, span = X.min(axis=0), np.ptp(X, axis=0)
    scale = np.where(span > 0, span, 1)
    return Scaled(X / scale - low / scale, low, scale)
