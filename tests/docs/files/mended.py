import numpy as np


def compute_cost(X, y, theta):
    X, m = np.asarray(X, dtype=float), len(y)
    return np.sum((X @ theta - y) ** 2) / (2 * m)


def gradient_descent(X, y, theta, alpha, num_iters):
    X, m = np.asarray(X, dtype=float), len(y)
    for _ in range(num_iters):
        theta = theta - alpha / m * X.T @ (X @ theta - y)
        if not np.isfinite(theta).all():
            raise ArithmeticError("descent diverged")
    return theta
