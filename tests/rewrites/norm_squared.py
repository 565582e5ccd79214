"""Sums of squares are norms, squared again; the residual is one product, [y X]·(−1, θ)."""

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


def _residual(theta, X, y):
    return np.column_stack([y, X]) @ np.insert(theta, 0, -1)


def model(theta, X):
    return np.inner(*_floats(theta, X))


def cost(theta, X, y):
    length = np.linalg.norm(_residual(*_floats(theta, X, y)))
    return float(length * length / (2 * len(y)))


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return _residual(theta, X, y) @ X / len(y)


def should_stop(cost_before, cost_after, threshold):
    return bool(cost_after <= cost_before and abs(cost_after - cost_before) < threshold)


def fit(X, y, alpha, threshold, max_iterations):
    X, y = _floats(X, y)
    theta = np.zeros_like(X[0])
    costs = [cost(theta, X, y)]
    converged = False
    while not converged and len(costs) <= max_iterations:
        theta = theta - float(alpha) * derivative(theta, X, y)
        before, after = costs[-1], cost(theta, X, y)
        if not math.isfinite(after):
            raise FloatingPointError(f"descent diverged on step {len(costs)}")
        costs.append(after)
        converged = should_stop(before, after, threshold)
    return Fit(theta, costs, converged)


def zscore(X):
    (X,) = _floats(X)
    constant = ~np.diff(X, axis=0).any(axis=0)
    offset = np.where(constant, X[0], X.mean(axis=0))
    scale = np.where(constant, 1, np.linalg.norm(X - offset, axis=0) / math.sqrt(len(X)))
    return Scaled((X - offset) / scale, offset, scale)
