"""The reference's methods in other forms, which round in other ways and keep to float32."""

import numpy as np

from tests.rewrites.einsum import derivative


def minibatch(X, y, alpha, epochs, batch_size):
    """Each row's share is taken from θ in turn."""
    theta, rng = np.zeros_like(X[0]), np.random.default_rng(0)
    for _ in range(epochs):
        for rows in np.split(rng.permutation(len(y)), range(batch_size, len(y), batch_size)):
            for share in [derivative(theta, X[[i]], y[[i]]) for i in rows]:
                theta = theta - alpha / len(rows) * share
    return theta


def stochastic(X, y, alpha, steps):
    theta, rng = np.zeros_like(X[0]), np.random.default_rng(0)
    for _ in range(steps):
        rows = [rng.integers(len(y))]
        theta = (theta / alpha - derivative(theta, X[rows], y[rows])) * alpha
    return theta


def _weights(X, penalty):
    return (penalty * (np.arange(X.shape[1]) > 0)).astype(X.dtype)


def ridge_cost(theta, X, y, penalty):
    terms = np.append((X @ theta - y) ** 2 / len(y), _weights(X, penalty) * theta * theta)
    return np.cumsum(terms[::-1])[-1] / 2


def ridge_derivative(theta, X, y, penalty):
    return (len(y) * derivative(theta, X, y) + len(y) * _weights(X, penalty) * theta) / len(y)


def ridge(X, y, alpha, steps, penalty):
    """As weight decay."""
    theta = np.zeros_like(X[0])
    for _ in range(steps):
        theta = theta * (1 - alpha * _weights(X, penalty)) - alpha * derivative(theta, X, y)
    return theta


def ridge_solve(X, y, penalty):
    more = np.diag(np.sqrt(len(y) * _weights(X, penalty)))
    return np.linalg.lstsq(np.vstack([X, more]), np.append(y, 0 * X[0]), rcond=0)[0]


def lasso(X, y, alpha, steps, penalty):
    theta, pull = np.zeros_like(X[0]), alpha * _weights(X, penalty)
    for _ in range(steps):
        theta = theta - pull * np.sign(theta) - alpha * derivative(theta, X, y)
    return theta


def momentum(X, y, alpha, steps, beta):
    """Polyak's form, with no velocity."""
    theta = before = np.zeros_like(X[0])
    for _ in range(steps):
        theta, before = theta - alpha * derivative(theta, X, y) + beta * (theta - before), theta
    return theta


def nesterov(X, y, alpha, steps, beta):
    """A plain step from the point ahead."""
    theta = before = np.zeros_like(X[0])
    for _ in range(steps):
        ahead = theta + beta * (theta - before)
        theta, before = ahead - alpha * derivative(ahead, X, y), theta
    return theta


def adagrad(X, y, alpha, steps, epsilon):
    theta = length = np.zeros_like(X[0])
    for _ in range(steps):
        g = derivative(theta, X, y)
        length = np.hypot(length, g)
        theta = theta - alpha / (length + epsilon) * g
    return theta


def rmsprop(X, y, alpha, steps, beta, epsilon):
    theta = squares = np.zeros_like(X[0])
    for _ in range(steps):
        g = derivative(theta, X, y)
        squares = squares + (1 - beta) * (g * g - squares)
        theta = theta - g * (alpha / (squares**0.5 + epsilon))
    return theta


def adam(X, y, alpha, steps, beta1, beta2, epsilon):
    """The powers are built up, and the corrections are moved outwards."""
    theta = mean = squares = np.zeros_like(X[0])
    power1 = power2 = X.dtype.type(1)
    for _ in range(steps):
        g, power1, power2 = derivative(theta, X, y), power1 * beta1, power2 * beta2
        mean, squares = mean + (1 - beta1) * (g - mean), beta2 * squares + (1 - beta2) * g * g
        divisor = np.sqrt(squares) / np.sqrt(1 - power2) + epsilon
        theta = theta - alpha / (1 - power1) * (mean / divisor)
    return theta


def clipped(X, y, alpha, steps, limit):
    theta = np.zeros_like(X[0])
    for _ in range(steps):
        g = derivative(theta, X, y)
        length = np.hypot.reduce(abs(g))
        theta = theta - (alpha * limit * (g / length) if length > limit else alpha * g)
    return theta


def scheduled(X, y, alpha, steps, decay):
    """Each rate is made from the one before."""
    theta, rate = np.zeros_like(X[0]), X.dtype.type(alpha)
    for k in range(steps):
        theta = theta - rate * derivative(theta, X, y)
        rate = rate * ((1 + decay * k) / (1 + decay * (k + 1)))
    return theta


def polynomial(x, y, alpha, steps, degree):
    X = np.cumprod(np.column_stack([np.ones_like(x), *[x] * degree]), axis=1)
    theta = np.zeros_like(X[0])
    for _ in range(steps):
        theta = theta - alpha * derivative(theta, X, y)
    return theta
