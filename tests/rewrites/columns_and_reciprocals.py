"""One column at a time, multiplying by a reciprocal wherever the formula divides."""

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


def _add_columns(total, theta, X):
    for weight, column in zip(theta, X.T, strict=True):
        total = total + weight * column
    return total


def model(theta, X):
    theta, X = _floats(theta, X)
    return _add_columns(np.zeros_like(X[:, 0]), theta, X)


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return float(0.5 / len(y) * np.square(_add_columns(-y, theta, X)).sum())


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return 1 / len(y) * (X.T * _add_columns(-y, theta, X)).sum(axis=1)


def derivative_loop(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    weighted = _add_columns(-y, theta, X) * (1 / len(y))
    return np.array([np.vdot(column, weighted) for column in X.T])


def gradient_step(theta, grad, alpha):
    theta, grad = _floats(theta, grad)
    return theta + grad * -float(alpha)


def fit(X, y, alpha, threshold, max_iterations):
    X, y = _floats(X, y)
    theta = np.zeros_like(X[0])
    costs = [cost(theta, X, y)]
    converged = False
    while not converged and len(costs) <= max_iterations:
        theta = gradient_step(theta, derivative(theta, X, y), alpha)
        before, after = costs[-1], cost(theta, X, y)
        if not math.isfinite(after):
            raise FloatingPointError(f"descent diverged on step {len(costs)}")
        costs.append(after)
        converged = 0 <= before - after < threshold
    return Fit(theta, costs, converged)


def _by_column(X, statistics):
    (X,) = _floats(X)
    scaled, offset, scale = np.zeros_like(X), X[0].copy(), np.ones_like(X[0])
    for j, column in enumerate(X.T):
        if column.min() < column.max():
            offset[j], scale[j] = statistics(column)
            scaled[:, j] = (column - offset[j]) * np.reciprocal(scale[j])
    return Scaled(scaled, offset, scale)


def _mean_and_deviation(column):
    share = 1 / len(column)
    mean = column.sum() * share
    return mean, np.sqrt(np.square(column - mean).sum() * share)


def zscore(X):
    return _by_column(X, _mean_and_deviation)


def minmax(X):
    return _by_column(X, lambda column: (column.min(), np.ptp(column)))
