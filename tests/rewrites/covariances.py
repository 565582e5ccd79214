"""Everything is taken about the column means, and min-max is measured from the top."""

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


def model(theta, X):
    theta, X = _floats(theta, X)
    mean = X.mean(axis=0)
    return (X - mean) @ theta + mean @ theta


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    residual = model(theta, X) - y
    return float(residual @ residual / (2 * len(y)))


def _moments(X, y):
    mean, level = X.mean(axis=0), y.mean()
    centred = X - mean
    return mean, level, centred.T @ centred / len(y), centred.T @ (y - level) / len(y)


def _gradient(theta, mean, level, covariances, with_y):
    return covariances @ theta - with_y + mean * (mean @ theta - level)


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return _gradient(theta, *_moments(X, y))


def minmax(X):
    (X,) = _floats(X)
    span = np.ptp(X, axis=0)
    scale = np.where(span > 0, span, 1)
    return Scaled(np.where(span > 0, 1 - (X.max(axis=0) - X) / scale, 0), X.min(axis=0), scale)


def fit(X, y, alpha, threshold, max_iterations):
    X, y = _floats(X, y)
    theta, moments = np.zeros_like(X[0]), _moments(X, y)
    costs = [cost(theta, X, y)]
    for _ in range(max_iterations):
        theta = theta - float(alpha) * _gradient(theta, *moments)
        costs.append(cost(theta, X, y))
        if not math.isfinite(costs[-1]):
            raise ArithmeticError("the cost is not finite")
        if 0 <= costs[-2] - costs[-1] < threshold:
            return Fit(theta, costs, True)
    return Fit(theta, costs, False)
