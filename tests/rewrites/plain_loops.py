"""Every sum is a loop over single numbers, from first to last."""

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


def _dot(left, right):
    total = left.dtype.type(0)
    for a, b in zip(left, right, strict=True):
        total += a * b
    return total


def model(theta, X):
    theta, X = _floats(theta, X)
    return np.array([_dot(row, theta) for row in X])


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    residual = model(theta, X) - y
    return float(_dot(residual, residual) / len(y) / 2)


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    grad = np.zeros_like(theta)
    for row, target in zip(X, y, strict=True):
        error = _dot(row, theta) - target
        for j, value in enumerate(row):
            grad[j] += error * value
    return grad / len(y)


def derivative_loop(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    residual = model(theta, X) - y
    return np.array([_dot(column, residual) / len(y) for column in X.T])


def gradient_step(theta, grad, alpha):
    stepped, grad = _floats(theta, grad)
    for j, slope in enumerate(grad):
        stepped[j] -= float(alpha) * slope
    return stepped


def should_stop(cost_before, cost_after, threshold):
    if cost_after > cost_before:
        return False
    return bool(cost_before - cost_after < threshold)


def fit(X, y, alpha, threshold, max_iterations):
    X, y = _floats(X, y)
    theta = np.zeros(X.shape[1], dtype=X.dtype)
    costs = [cost(theta, X, y)]
    for _ in range(max_iterations):
        theta = gradient_step(theta, derivative(theta, X, y), alpha)
        costs.append(cost(theta, X, y))
        if not math.isfinite(costs[-1]):
            raise ArithmeticError("the cost is not finite")
        if should_stop(costs[-2], costs[-1], threshold):
            return Fit(theta, costs, True)
    return Fit(theta, costs, False)


def _by_column(X, statistics):
    (X,) = _floats(X)
    offset, scale = X[0].copy(), np.ones_like(X[0])
    for j, column in enumerate(X.T):
        if any(value != column[0] for value in column):
            offset[j], scale[j] = statistics(column)
    return Scaled((X - offset) / scale, offset, scale)


def _mean_and_deviation(column):
    mean = _dot(column, np.ones_like(column)) / len(column)
    return mean, np.sqrt(_dot(column - mean, column - mean) / len(column))


def zscore(X):
    return _by_column(X, _mean_and_deviation)


def minmax(X):
    return _by_column(X, lambda column: (min(column), max(column) - min(column)))
