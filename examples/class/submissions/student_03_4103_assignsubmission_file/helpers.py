import numpy as np


def standardise(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def compute_cost(X, y, theta):
    errors = X @ theta - y
    return np.sum(errors**2) / (2 * len(y))
