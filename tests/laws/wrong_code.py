"""Wrong implementations for the laws that no catalogued mistake breaks."""

import numpy as np

import linreg_reference as reference


def model_with_a_constant(theta, X):
    return reference.model(theta, X) + 1


def model_of_centred_rows(theta, X):
    return reference.model(theta, X - X.mean(axis=0))


def cost_without_the_half(theta, X, y):
    return 2 * reference.cost(theta, X, y)


def rounded_cost(theta, X, y):
    return round(reference.cost(theta, X, y), 4)


def cost_of_the_first_feature(theta, X, y):
    return reference.cost(theta[:2], X[:, :2], y)


def cost(theta, X, y):
    """Right for columns only."""
    return np.sum(((X @ theta).reshape(-1, 1) - y) ** 2) / (2 * len(y))


def fit_from_ones(X, y, alpha, threshold, max_iterations):
    ones = np.ones(X.shape[1])
    result = reference.fit(X, y - X @ ones, alpha, threshold, max_iterations)
    return result._replace(theta=result.theta + ones)


def fit_that_strays(X, y, alpha, threshold, max_iterations):
    """It moves along the directions that the cost cannot see."""
    result = reference.fit(X, y, alpha, threshold, max_iterations)
    unseen = np.eye(X.shape[1]) - np.linalg.pinv(X) @ X
    return result._replace(theta=result.theta + unseen[-1].round(6))


def solve_that_gives_up(X, y):
    theta, _, rank, _ = np.linalg.lstsq(X, y, rcond=None)
    return theta * (rank == len(theta))


def fit_that_keeps_one_array(X, y, alpha, max_iterations):
    theta, path = np.zeros(X.shape[1]), []
    for _ in range(max_iterations):
        theta -= alpha * reference.derivative(theta, X, y)
        path.append(theta)
    return theta, path


def fit_that_halves_its_rate(X, y, alpha, max_iterations):
    theta = np.zeros(X.shape[1])
    for _ in range(max_iterations):
        before, theta = theta, theta - alpha * reference.derivative(theta, X, y)
        if reference.cost(theta, X, y) > 1.001 * reference.cost(before, X, y):
            alpha /= 2
    return theta


def solve_with_a_cut_off(X, y):
    return np.linalg.pinv(X, rcond=1e-4) @ y


def fit_that_stops_on_a_small_theta(X, y, alpha, threshold, max_iterations):
    theta = np.zeros(X.shape[1])
    for _ in range(max_iterations):
        theta = theta - alpha * reference.derivative(theta, X, y)
        if np.linalg.norm(theta) < threshold:
            break
    return theta
