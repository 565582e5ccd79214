"""Every sum carries its rounding error forward (compensated summation)."""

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


def _kahan(terms):
    total = lost = terms.dtype.type(0)
    for term in terms:
        corrected = term - lost
        grown = total + corrected
        lost = (grown - total) - corrected
        total = grown
    return total


def model(theta, X):
    theta, X = _floats(theta, X)
    return _kahan((X * theta).T)


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return float(_kahan(np.square(model(theta, X) - y)) / (2 * len(y)))


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return _kahan(X * (model(theta, X) - y)[:, np.newaxis]) / len(y)


def derivative_loop(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    residual = model(theta, X) - y
    return np.array([_kahan(column * residual) for column in X.T]) / len(y)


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
    varies = X.max(axis=0) > X.min(axis=0)
    offset = np.where(varies, _kahan(X) / len(X), X[0])
    scale = np.where(varies, np.sqrt(_kahan(np.square(X - offset)) / len(X)), 1)
    return Scaled((X - offset) / scale, offset, scale)
