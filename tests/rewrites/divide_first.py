"""Each term is divided by the row count before it is added."""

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


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    residual = X @ theta - y
    return float((residual / (2 * len(y))) @ residual)


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return (X.T / len(y)) @ (X @ theta - y)


def derivative_loop(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    share = (X @ theta) / len(y) - y / len(y)
    return np.array([share @ column for column in X.T])


def fit(X, y, alpha, threshold, max_iterations):
    X, y = _floats(X, y)
    pull = float(alpha) / len(y) * X.T
    theta = np.zeros_like(X[0])
    costs = [cost(theta, X, y)]
    for _ in range(max_iterations):
        theta = theta + pull @ (y - X @ theta)
        costs.append(cost(theta, X, y))
        if not math.isfinite(costs[-1]):
            raise OverflowError("the cost is not finite")
        if 0 <= costs[-2] - costs[-1] < threshold:
            return Fit(theta, costs, True)
    return Fit(theta, costs, False)


def zscore(X):
    (X,) = _floats(X)
    constant = np.ptp(X, axis=0) == 0
    offset = np.where(constant, X[0], (X / len(X)).sum(axis=0))
    centred = X - offset
    scale = np.where(constant, 1, np.sqrt((centred / len(X) * centred).sum(axis=0)))
    return Scaled(centred / scale, offset, scale)
