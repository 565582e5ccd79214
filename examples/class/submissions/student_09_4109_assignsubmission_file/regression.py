import numpy as np


def standardise(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def compute_cost(X, y, theta):
    errors = X @ theta - y
    return np.sum(errors**2) / (2 * len(y))


def gradient_descent(X, y, theta, alpha, steps):
    history = []
    for _ in range(steps):
        theta = theta + alpha * X.T @ (X @ theta - y) / len(y)
        history.append(compute_cost(X, y, theta))
    return theta, history


table = np.loadtxt("flats.csv", delimiter=",", skiprows=1)
X = np.column_stack([np.ones(len(table)), standardise(table[:, :2])])
theta, history = gradient_descent(X, table[:, 2], np.zeros(3), 0.3, 200)
print(theta, history[-1])
