"""Means are updated row by row, and the deviation by Welford's recurrence."""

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


def _running_mean(terms):
    mean = terms[0]
    for count, term in enumerate(terms[1:], start=2):
        mean = mean + (term - mean) / count
    return mean


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return float(_running_mean(np.square(X @ theta - y)) / 2)


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return _running_mean(X * (X @ theta - y)[:, np.newaxis])


def fit(X, y, alpha, threshold, max_iterations):
    X, y = _floats(X, y)
    theta = np.zeros(X.shape[1], dtype=X.dtype)
    costs = [cost(theta, X, y)]
    for _ in range(max_iterations):
        theta = theta - float(alpha) * derivative(theta, X, y)
        costs.append(cost(theta, X, y))
        if not math.isfinite(costs[-1]):
            raise ArithmeticError("the cost is not finite")
        if 0 <= costs[-2] - costs[-1] < threshold:
            return Fit(theta, costs, True)
    return Fit(theta, costs, False)


def zscore(X):
    (X,) = _floats(X)
    mean, squares = X[0], np.zeros_like(X[0])
    for count, row in enumerate(X[1:], start=2):
        gap = row - mean
        mean = mean + gap / count
        squares += gap * gap * ((count - 1) / count)
    # A constant column never moves its mean, so its squares are exactly zero.
    scale = np.where(squares == 0, 1, np.sqrt(squares / len(X)))
    return Scaled((X - mean) / scale, mean, scale)


def minmax(X):
    (X,) = _floats(X)
    low = high = X[0]
    for row in X[1:]:
        low, high = np.minimum(low, row), np.maximum(high, row)
    scale = np.where(low == high, 1, high - low)
    return Scaled((X - low) / scale, low, scale)
