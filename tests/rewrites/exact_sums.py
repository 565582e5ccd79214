"""Products are rounded, but every sum is exact until its last rounding (math.fsum)."""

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


def _row_sums(terms):
    # fsum raises on overflow and on inf - inf, where an ordinary sum gives inf or NaN.
    try:
        return np.array([math.fsum(row) for row in terms.tolist()], dtype=terms.dtype)
    except (OverflowError, ValueError):
        return terms.sum(axis=1)


def _residual(theta, X, y):
    return _row_sums(np.column_stack([X * theta, -y]))


def model(theta, X):
    theta, X = _floats(theta, X)
    return _row_sums(X * theta)


def cost(theta, X, y):
    squares = np.square(_residual(*_floats(theta, X, y)))
    return float((_row_sums(squares[np.newaxis]) / (2 * len(y)))[0])


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return _row_sums(X.T * _residual(theta, X, y)) / len(y)


def gradient_step(theta, grad, alpha):
    theta, grad = _floats(theta, grad)
    return _row_sums(np.column_stack([theta, -float(alpha) * grad]))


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


def zscore(X):
    (X,) = _floats(X)
    varies = (X[0] != X).any(axis=0)
    offset = np.where(varies, _row_sums(X.T) / len(X), X[0])
    centred = X - offset
    scale = np.where(varies, np.sqrt(_row_sums(np.square(centred.T)) / len(X)), 1)
    return Scaled(centred / scale, offset, scale)
