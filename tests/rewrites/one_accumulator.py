"""Each entry of the gradient is multiplied out, and summed in one accumulator."""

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


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    predictions = X @ theta
    terms = np.concatenate([predictions * predictions, y * y, -2 * predictions * y])
    return float(np.cumsum(terms)[-1] / (2 * len(y)))


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    terms = X.T[:, :, np.newaxis] * np.column_stack([X * theta, -y])
    return np.cumsum(terms.reshape(len(theta), -1), axis=1)[:, -1] / len(y)


def fit(X, y, alpha, threshold, max_iterations):
    X, y = _floats(X, y)
    theta = np.zeros_like(X[0])
    costs = [cost(theta, X, y)]
    for _ in range(max_iterations):
        theta = theta - float(alpha) * derivative(theta, X, y)
        costs.append(cost(theta, X, y))
        if not math.isfinite(costs[-1]):
            raise ArithmeticError("the cost is not finite")
        if 0 <= costs[-2] - costs[-1] < threshold:
            return Fit(theta, costs, True)
    return Fit(theta, costs, False)
