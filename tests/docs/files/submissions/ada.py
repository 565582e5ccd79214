import numpy as np


def compute_cost(X, y, theta):
    return np.mean((np.asarray(X, dtype=float) @ theta - y) ** 2)
