"""Sums run from last to first, and the residual is y − Xθ with the sign put back later."""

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


def _backwards(terms):
    return np.cumsum(terms[::-1], axis=0)[-1]


def model(theta, X):
    theta, X = _floats(theta, X)
    return _backwards((X * theta).T)


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    shortfall = y - model(theta, X)
    return float(_backwards(shortfall * shortfall) / 2 / len(y))


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    shortfall = y - model(theta, X)
    return -_backwards(shortfall[:, np.newaxis] * X) / len(y)


def derivative_loop(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    shortfall = y - model(theta, X)
    grad = np.empty_like(theta)
    for j in reversed(range(len(theta))):
        grad[j] = _backwards(X[:, j] * shortfall) / -len(y)
    return grad


def gradient_step(theta, grad, alpha):
    theta, grad = _floats(theta, grad)
    return -(grad * float(alpha) - theta)


def should_stop(cost_before, cost_after, threshold):
    return bool(-threshold < cost_after - cost_before <= 0)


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
        converged = should_stop(before, after, threshold)
    return Fit(theta, costs, converged)


def zscore(X):
    (X,) = _floats(X)
    constant = (X[-1] == X).all(axis=0)
    offset = np.where(constant, X[-1], _backwards(X) / len(X))
    scale = np.where(constant, 1, np.sqrt(_backwards(np.square(offset - X)) / len(X)))
    return Scaled((offset - X) / -scale, offset, scale)


def minmax(X):
    (X,) = _floats(X)
    ordered = np.sort(X, axis=0)
    high, low = ordered[-1], ordered[0]
    scale = np.where(high == low, 1, high - low)
    return Scaled((low - X) / -scale, low, scale)
