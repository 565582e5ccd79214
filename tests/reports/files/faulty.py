import numpy as np


def cost(theta, X, y):
    return np.sum((X @ theta - y) ** 2) / 2 * len(y)


def should_stop(cost_before, cost_after, threshold):
    return cost_before - cost_after > threshold


def zscore(X):
    return (X - X.mean()) / X.std()
