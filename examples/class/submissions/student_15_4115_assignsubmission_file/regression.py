import numpy as np


def compute_cost(X, y, theta):
    errors = X @ theta - y
    return np.sum(errors**2) / (2 * len(y))


def gradient_descent(X, y, theta, alpha, steps):
    history = []
    for _ in range(steps):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        history.append(compute_cost(X, y, theta))
    return theta, history
