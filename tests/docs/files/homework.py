import numpy as np


def compute_cost(X, y, theta):
    m = len(y)
    return 1 / 2 * m * np.sum((X @ theta - y) ** 2)


def gradient_descent(X, y, theta, alpha, num_iters):
    m = len(y)
    for _ in range(num_iters):
        theta = theta - alpha / m * X.T @ (X @ theta - y)
    return theta
