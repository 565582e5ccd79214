"""Every product and sum is an index contraction."""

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
    return np.einsum("j,ij->i", *_floats(theta, X))


def cost(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    residual = model(theta, X) - y
    return float(np.einsum("i,i->", residual, residual) / (2 * len(y)))


def derivative(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    return np.einsum("i,ij->j", model(theta, X) - y, X) / len(y)


def derivative_loop(theta, X, y):
    theta, X, y = _floats(theta, X, y)
    residual = model(theta, X) - y
    return np.array([np.einsum("i,i->", residual, column) for column in X.T]) / len(y)


def gradient_step(theta, grad, alpha):
    pair = np.stack(_floats(theta, grad))
    return np.einsum("k,kj->j", np.array([1, -alpha], dtype=pair.dtype), pair)


def fit(X, y, alpha, threshold, max_iterations):
    X, y = _floats(X, y)
    theta = np.zeros(X.shape[1], dtype=X.dtype)
    costs = [cost(theta, X, y)]
    for _ in range(max_iterations):
        theta = gradient_step(theta, derivative(theta, X, y), alpha)
        costs.append(cost(theta, X, y))
        if not math.isfinite(costs[-1]):
            raise ArithmeticError("the cost is not finite")
        if 0 <= costs[-2] - costs[-1] < threshold:
            return Fit(theta, costs, True)
    return Fit(theta, costs, False)


def zscore(X):
    (X,) = _floats(X)
    constant = np.ptp(X, axis=0) == 0
    offset = np.where(constant, X[0], np.einsum("ij->j", X) / len(X))
    centred = X - offset
    scale = np.where(constant, 1, np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(X)))
    return Scaled(centred / scale, offset, scale)
