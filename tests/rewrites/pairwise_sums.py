"""Every sum is a balanced tree: neighbours are combined until one term is left."""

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


def _tree(terms, combine=np.add):
    while len(terms) > 1:
        paired = len(terms) // 2 * 2
        terms = np.concatenate([combine(terms[:paired:2], terms[1:paired:2]), terms[paired:]])
    return terms[0]


def model(theta, X):
    theta, X = _floats(theta, X)
    return _tree((X * theta).T)


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return float(_tree(np.square(model(theta, X) - y)) / (2 * len(y)))


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return _tree(X * (model(theta, X) - y)[:, np.newaxis]) / len(y)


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
    constant = _tree(X, np.minimum) == _tree(X, np.maximum)
    offset = np.where(constant, X[0], _tree(X) / len(X))
    scale = np.where(constant, 1, np.sqrt(_tree(np.square(X - offset)) / len(X)))
    return Scaled((X - offset) / scale, offset, scale)


def minmax(X):
    (X,) = _floats(X)
    low, high = _tree(X, np.minimum), _tree(X, np.maximum)
    scale = np.where(low == high, 1, high - low)
    return Scaled((X - low) / scale, low, scale)
