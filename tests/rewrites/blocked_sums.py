"""Rows are summed in blocks of seven, and then the blocks are summed."""

import math
from typing import NamedTuple

import numpy as np

BLOCK = 7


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


def _blocks(X):
    return [slice(start, start + BLOCK) for start in range(0, len(X), BLOCK)]


def model(theta, X):
    theta, X = _floats(theta, X)
    return np.concatenate([X[rows] @ theta for rows in _blocks(X)])


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    parts = [np.square(X[rows] @ theta - y[rows]).sum() for rows in _blocks(X)]
    return float(np.sum(parts) / (2 * len(y)))


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return sum((X[rows] @ theta - y[rows]) @ X[rows] for rows in _blocks(X)) / len(y)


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
        converged = 0 <= before - after < threshold
    return Fit(theta, costs, converged)


def zscore(X):
    (X,) = _floats(X)
    constant = (X[0] == X).all(axis=0)
    mean = sum(X[rows].sum(axis=0) for rows in _blocks(X)) / len(X)
    squares = sum(np.square(X[rows] - mean).sum(axis=0) for rows in _blocks(X))
    offset = np.where(constant, X[0], mean)
    scale = np.where(constant, 1, np.sqrt(squares / len(X)))
    return Scaled((X - offset) / scale, offset, scale)


def minmax(X):
    (X,) = _floats(X)
    low = np.min([X[rows].min(axis=0) for rows in _blocks(X)], axis=0)
    high = np.max([X[rows].max(axis=0) for rows in _blocks(X)], axis=0)
    scale = np.where(high > low, high - low, 1)
    return Scaled((X - low) / scale, low, scale)
