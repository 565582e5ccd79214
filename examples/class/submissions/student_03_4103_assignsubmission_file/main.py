import numpy as np
from helpers import compute_cost, standardise


def gradient_descent(X, y, theta, alpha, steps):
    history = []
    for _ in range(steps):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        history.append(compute_cost(X, y, theta))
    return theta, history


table = np.loadtxt("../data/flats.csv", delimiter=",", skiprows=1)
X = np.column_stack([np.ones(len(table)), standardise(table[:, :2])])
theta, history = gradient_descent(X, table[:, 2], np.zeros(3), 0.3, 200)
print(theta, history[-1])
