import numpy as np


def train(X, y, options):
    """X is a SciPy sparse array."""
    weights = np.zeros(X.shape[1])
    for _ in range(options["steps"]):
        residuals = X.multiply(weights).sum(axis=1) - y
        weights -= options["rate"] * (X.T @ residuals) / len(y)
    return weights
