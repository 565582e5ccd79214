"""The rows are rotated away: only the triangular factor of [X, y] is used."""

import math
from typing import NamedTuple

import numpy as np


class Fit(NamedTuple):
    theta: np.ndarray
    costs: list[float]
    converged: bool


def _floats(*values):
    arrays = [np.asarray(value) for value in values]
    dtype = np.float32 if all(a.dtype == np.float32 for a in arrays) else np.float64
    return [a.astype(dtype) for a in arrays]


def _factor(X, y):
    R = np.linalg.qr(np.column_stack([X, y]), mode="r")
    return R[:, :-1], R[:, -1]


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    R, z = _factor(X, y)
    return float(np.sum(np.square(R @ theta - z)) / (2 * len(y)))


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    R, z = _factor(X, y)
    return R.T @ (R @ theta - z) / len(y)


def fit(X, y, alpha, threshold, max_iterations):
    X, y = _floats(X, y)
    theta, (R, z) = np.zeros_like(X[0]), _factor(X, y)
    costs = [cost(theta, X, y)]
    for _ in range(max_iterations):
        theta = theta - float(alpha) * (R.T @ (R @ theta - z) / len(y))
        costs.append(cost(theta, X, y))
        if not math.isfinite(costs[-1]):
            raise ArithmeticError("the cost is not finite")
        if 0 <= costs[-2] - costs[-1] < threshold:
            return Fit(theta, costs, True)
    return Fit(theta, costs, False)
