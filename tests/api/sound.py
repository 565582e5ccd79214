"""Right code, for the API to be given in each of its ways."""

import numpy as np


def compute_cost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2


def compute_gradient(X, y, theta):
    return X.T @ (X @ theta - y) / len(y)


class Regression:
    """Right unless it is asked to skip rows."""

    def __init__(self, learning_rate=0.01, epochs=100, skip=0):
        self.learning_rate, self.epochs, self.skip = learning_rate, epochs, skip

    def fit(self, X, y):
        self.theta = np.zeros(X.shape[1])
        X, y = X[self.skip :], y[self.skip :]
        for _ in range(self.epochs):
            self.theta = self.theta - self.learning_rate * compute_gradient(X, y, self.theta)
        return self

    def predict(self, X):
        return X @ self.theta
