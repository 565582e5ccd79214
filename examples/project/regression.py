"""Linear regression by batch gradient descent. X holds any column of ones."""

import numpy as np


def mean_squared_error(X, y, weights):
    return np.mean((np.asarray(X, dtype=float) @ weights - y) ** 2)


def gradient(X, y, weights):
    return 2 * X.T @ (np.asarray(X, dtype=float) @ weights - y) / len(y)


def train(X, y, learning_rate, epochs):
    weights = np.zeros(X.shape[1])
    for _ in range(epochs):
        weights -= learning_rate * gradient(X, y, weights)
    return weights
