"""The other ways to descend. Each starts from zero, and differs from plain descent in one thing."""

import numpy as np

from .descent import Array, cost, derivative


def minibatch(X: Array, y: Array, alpha: float, epochs: int, batch_size: int = 4) -> Array:
    """Each epoch shuffles the rows, and takes a step on each batch of them."""
    theta, rng = np.zeros(X.shape[1]), np.random.default_rng(0)
    for _ in range(epochs):
        order = rng.permutation(len(y))
        for first in range(0, len(y), batch_size):
            rows = order[first : first + batch_size]
            theta = theta - alpha * derivative(theta, X[rows], y[rows])
    return theta


def stochastic(X: Array, y: Array, alpha: float, steps: int) -> Array:
    """Each step is on one row, drawn with replacement."""
    theta, rng = np.zeros(X.shape[1]), np.random.default_rng(0)
    for _ in range(steps):
        i = rng.integers(len(y))
        theta = theta - alpha * X[i] * (X[i] @ theta - y[i])
    return theta


def ridge_cost(theta: Array, X: Array, y: Array, penalty: float = 0.25) -> float:
    """J + λ‖θ‖²/2, without the intercept θ₀"""
    return cost(theta, X, y) + penalty * float(theta[1:] @ theta[1:]) / 2


def ridge_derivative(theta: Array, X: Array, y: Array, penalty: float = 0.25) -> Array:
    """g + λθ, without the intercept"""
    slope: Array = penalty * np.append(0, theta[1:])
    return derivative(theta, X, y) + slope


def ridge(X: Array, y: Array, alpha: float, steps: int, penalty: float = 0.25) -> Array:
    """Plain descent on the penalised cost."""
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        theta = theta - alpha * ridge_derivative(theta, X, y, penalty)
    return theta


def ridge_solve(X: Array, y: Array, penalty: float = 0.25) -> Array:
    """Where the penalised gradient is zero: (H + λI)θ = b, without the intercept's λ."""
    m, n = X.shape
    penalties = np.diag([0] + [penalty] * (n - 1))
    return np.linalg.solve(X.T @ X / m + penalties, X.T @ y / m)


def lasso(X: Array, y: Array, alpha: float, steps: int, penalty: float = 0.25) -> Array:
    """The slope of λ|θ| is λ·sign θ."""
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        slope = penalty * np.append(0, np.sign(theta[1:]))
        theta = theta - alpha * (derivative(theta, X, y) + slope)
    return theta


def momentum(X: Array, y: Array, alpha: float, steps: int, beta: float = 0.9) -> Array:
    """The heavy ball: each step carries on a part β of the one before."""
    theta, velocity = np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for _ in range(steps):
        velocity = beta * velocity + derivative(theta, X, y)
        theta = theta - alpha * velocity
    return theta


def nesterov(X: Array, y: Array, alpha: float, steps: int, beta: float = 0.9) -> Array:
    """The gradient is taken where the velocity is about to carry θ."""
    theta, velocity = np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for _ in range(steps):
        velocity = beta * velocity + derivative(theta - alpha * beta * velocity, X, y)
        theta = theta - alpha * velocity
    return theta


def adagrad(X: Array, y: Array, alpha: float, steps: int, epsilon: float = 1e-8) -> Array:
    """Each parameter's step is divided by the root of the sum of its squared gradients."""
    theta, squares = np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for _ in range(steps):
        g = derivative(theta, X, y)
        squares = squares + g**2
        theta = theta - alpha * g / (np.sqrt(squares) + epsilon)
    return theta


def rmsprop(
    X: Array, y: Array, alpha: float, steps: int, beta: float = 0.9, epsilon: float = 1e-8
) -> Array:
    """AdaGrad with an average that forgets, in place of the sum."""
    theta, squares = np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for _ in range(steps):
        g = derivative(theta, X, y)
        squares = beta * squares + (1 - beta) * g**2
        theta = theta - alpha * g / (np.sqrt(squares) + epsilon)
    return theta


def adam(
    X: Array,
    y: Array,
    alpha: float,
    steps: int,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
) -> Array:
    """RMSprop on an average of the gradients. Both averages are corrected for their start at 0."""
    theta, mean, squares = np.zeros(X.shape[1]), np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for t in range(1, steps + 1):
        g = derivative(theta, X, y)
        mean = beta1 * mean + (1 - beta1) * g
        squares = beta2 * squares + (1 - beta2) * g**2
        size = np.sqrt(squares / (1 - beta2**t))
        theta = theta - alpha * mean / (1 - beta1**t) / (size + epsilon)
    return theta


def clipped(X: Array, y: Array, alpha: float, steps: int, limit: float = 0.5) -> Array:
    """A gradient that is longer than the limit is cut back to it."""
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        g = derivative(theta, X, y)
        theta = theta - alpha * g * limit / max(limit, float(np.linalg.norm(g)))
    return theta


def scheduled(X: Array, y: Array, alpha: float, steps: int, decay: float = 0.125) -> Array:
    """The rate at step k is α/(1 + dk)."""
    theta = np.zeros(X.shape[1])
    for k in range(steps):
        theta = theta - alpha / (1 + decay * k) * derivative(theta, X, y)
    return theta


def polynomial(x: Array, y: Array, alpha: float, steps: int, degree: int = 3) -> Array:
    """Plain descent on the powers 1, x, x², … of one feature."""
    X = np.column_stack([x**power for power in range(degree + 1)])
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        theta = theta - alpha * derivative(theta, X, y)
    return theta
