"""The most that rounding can move each formula, whatever the order of evaluation.

A sum of products errs by at most γ(k) times the sum of their absolute values, where k is the
most roundings on the way from any one product to the result. The terms in η cover underflow.
"""

import numpy as np

from linreg_spec.numerics.precision import FLOAT64, Array, Precision, norm
from linreg_spec.numerics.problem import Problem


def model(problem: Problem, precision: Precision) -> Array:
    terms = abs(problem.X) @ abs(problem.theta)
    return precision.gamma(problem.n + 2) * terms + problem.n * precision.tiny


def cost(problem: Problem, precision: Precision) -> float:
    """The n² admits the expanded form θᵀHθ/2 − bᵀθ + yᵀy/2m, which can even go negative."""
    m, n, s = problem.m, problem.n, _sizes(problem)
    underflow = (m + n) * precision.tiny * _largest_factor(problem, s) ** 2
    return precision.gamma(m + n * n + 2 * n + 8) * float(s @ s) / (2 * m) + underflow


def derivative(problem: Problem, precision: Precision) -> Array:
    m, n, s = problem.m, problem.n, _sizes(problem)
    underflow = (m + n) * precision.tiny * _largest_factor(problem, s)
    return precision.gamma(m + n + 5) * (abs(problem.X).T @ s) / m + underflow


def step(theta: Array, grad: Array, alpha: float, precision: Precision) -> Array:
    return precision.gamma(5) * (abs(theta) + alpha * abs(grad)) + precision.tiny


def descent_step(problem: Problem, alpha: float, precision: Precision) -> Array:
    """A step from the data. Each row's share may be taken from θ in turn: m more roundings."""
    m, n, s = problem.m, problem.n, _sizes(problem)
    terms = abs(problem.theta) + alpha * (abs(problem.X).T @ s) / m
    underflow = (1 + alpha) * (m + n) * precision.tiny * _largest_factor(problem, s)
    return precision.gamma(m + n + 8) * terms + underflow


def drift(problem: Problem, alpha: float, precision: Precision) -> tuple[float, float]:
    """(c, c₀) such that one step errs by at most c‖θ‖ + c₀: `descent_step` in norm."""
    X, y, m, n = abs(problem.X), abs(problem.y), problem.m, problem.n
    gamma, trace = precision.gamma(m + n + 8), float(np.sum(X * X)) / m
    # Each of n entries may lose (1 + α)(m + n)ηW, and W ≤ (1 + max|X|)(1 + √n‖θ‖) + max|y|.
    lost, widest = (1 + alpha) * (m + n) * n * precision.tiny, 1 + float(X.max())
    return (
        gamma * (1 + alpha * trace) + lost * widest,
        gamma * alpha * norm(X.T @ y) / m + lost * (widest + float(y.max())),
    )


def zscore(X: Array, z: Array, precision: Precision, power: int) -> Array:
    """Power 2 admits the one-pass variance, mean(x²) − mean(x)². Power 1 asks for two passes."""
    centring = (abs(X) + abs(X).mean(axis=0)) / X.std(axis=0)
    bound: Array = precision.gamma(len(X) + 8) * (centring + 2 * abs(z) * offset(X) ** power)
    return bound


def offset(X: Array) -> Array:
    """κ = rms(x)/σ by column: how far the data lies from zero, in deviations."""
    kappa: Array = np.sqrt(np.mean(X * X, axis=0)) / X.std(axis=0)
    return kappa


def minmax(X: Array, precision: Precision) -> Array:
    bound: Array = precision.gamma(6) * (abs(X) + abs(X.min(axis=0))) / np.ptp(X, axis=0)
    return bound


def guard(X: Array, z: Array) -> Array:
    """Not rounding: ε ≤ 1e-5 added to σ, to σ² or to the range moves z by |z|ε(1/σ + 1/σ²)."""
    sigma = X.std(axis=0)
    bound: Array = abs(z) * 1e-5 * (1 / sigma + 1 / sigma**2)
    return bound


def solver(problem: Problem, precision: Precision) -> float:
    """In norm, for the least stable method in use: an explicit inverse of H.

    Forming and inverting H errs by n·γ·κ relative to ‖H⁻¹‖ = 1/μ, and the inverse then meets b.
    """
    m, n = problem.m, problem.n
    size = norm(abs(problem.X).T @ abs(problem.y)) / (m * problem.mu)
    return precision.gamma(m + 3 * n + 8) * n * (problem.condition + 1) * size


def scikit_learn(problem: Problem) -> float:
    """In norm: the perturbation bound of least squares. The 32 is empirical, like LAPACK's 30."""
    theta, kappa = problem.optimum.floats(), np.sqrt(problem.condition)
    residual, top = norm(problem.X @ theta - problem.y), np.sqrt(problem.m * problem.L)
    size = norm(theta) + (norm(problem.y) + kappa * residual) / top
    return float(32 * FLOAT64.u * kappa * size)


def _sizes(problem: Problem) -> Array:
    """s = |X||θ| + |y|: how large each residual's terms are before they cancel."""
    return abs(problem.X) @ abs(problem.theta) + abs(problem.y)


def _largest_factor(problem: Problem, s: Array) -> float:
    """W, the most that anything lost to underflow is later multiplied by."""
    return float(1 + abs(problem.theta).sum() + abs(problem.X).max() + s.max())
