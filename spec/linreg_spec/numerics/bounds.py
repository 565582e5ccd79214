"""The most that rounding can move each formula, whatever the order of evaluation.

A sum of products errs by at most γ(k) times the sum of their absolute values, where k is the
most roundings on the way from any one product to the result. Stable code may also centre or
rotate the rows first, which spreads each entry's rounding over its column. So the bounds take each
column by its size as a whole. The terms in η cover underflow.
"""

import numpy as np

from linreg_spec.numerics.memory import remembered
from linreg_spec.numerics.precision import FLOAT64, Array, Precision, norm
from linreg_spec.numerics.problem import Problem


@remembered
def model(problem: Problem, precision: Precision) -> Array:
    X = abs(problem.X)
    terms: Array = (X + 2 * X.mean(axis=0)) @ abs(problem.theta)
    return precision.gamma(problem.n + 3) * terms + 2 * problem.n * precision.tiny


@remembered
def cost(problem: Problem, precision: Precision) -> float:
    """The n² admits the expanded form θᵀHθ/2 − bᵀθ + yᵀy/2m, which can even go negative."""
    n, S = problem.n, _size(problem)
    underflow = _roundings(problem) * precision.tiny * np.square(_largest_factor(problem))
    return float(precision.gamma(_roundings(problem) + n * n + 2 * n + 16) * S * S / 2 + underflow)


@remembered
def derivative(problem: Problem, precision: Precision) -> Array:
    K, (c, _) = _roundings(problem), problem.sizes
    return precision.gamma(K) * c * _size(problem) + K * precision.tiny * _largest_factor(problem)


def step(theta: Array, grad: Array, alpha: float, precision: Precision) -> Array:
    return precision.gamma(5) * (abs(theta) + alpha * abs(grad)) + precision.tiny


@remembered
def descent_step(problem: Problem, alpha: float, precision: Precision) -> Array:
    """A step from the data. Each row's share may be taken from θ in turn: m more roundings."""
    K, (c, _) = _roundings(problem), problem.sizes
    of_theta = precision.gamma(problem.m + problem.n + 8) * abs(problem.theta)
    underflow = (1 + alpha) * K * precision.tiny * _largest_factor(problem)
    return of_theta + alpha * precision.gamma(K + 3) * c * _size(problem) + underflow


def drift(problem: Problem, alpha: float, precision: Precision) -> tuple[float, float]:
    """(c, c₀) such that one step errs by at most c‖θ‖ + c₀: `descent_step` in norm."""
    m, n, K, (columns, target) = problem.m, problem.n, _roundings(problem), problem.sizes
    of_gradient = alpha * precision.gamma(K + 3) * norm(columns)
    # Each of n entries may lose (1 + α)KηW, and W ≤ (1 + max|X|)(1 + √n‖θ‖) + max|y|.
    lost, widest = (1 + alpha) * K * n * precision.tiny, 1 + float(abs(problem.X).max())
    return (
        precision.gamma(m + n + 8) + of_gradient * norm(columns) + lost * widest,
        of_gradient * target + lost * (widest + float(abs(problem.y).max())),
    )


@remembered
def zscore(X: Array, z: Array, precision: Precision, power: int) -> Array:
    """Power 2 admits the one-pass variance, mean(x²) − mean(x)². Power 1 asks for two passes."""
    sigma = X.std(axis=0)
    centring = (abs(X) + abs(X).mean(axis=0)) / sigma
    underflow = precision.tiny * (1 + len(X) / sigma + abs(z) / sigma**2)
    rounding = precision.gamma(len(X) + 8) * (centring + 2 * abs(z) * offset(X) ** power)
    bound: Array = rounding + underflow
    return bound


@remembered
def offset(X: Array) -> Array:
    """κ = rms(x)/σ by column: how far the data lies from zero, in deviations."""
    kappa: Array = np.sqrt(np.mean(X * X, axis=0)) / X.std(axis=0)
    return kappa


@remembered
def minmax(X: Array, precision: Precision) -> Array:
    """It may be measured from either end."""
    terms = abs(X) + abs(X.min(axis=0)) + abs(X.max(axis=0))
    bound: Array = precision.gamma(6) * terms / np.ptp(X, axis=0) + 2 * precision.tiny
    return bound


def guard(X: Array, z: Array) -> Array:
    """Not rounding: ε ≤ 1e-5 added to σ, to σ² or to the range moves z by |z|ε(1/σ + 1/σ²)."""
    sigma = X.std(axis=0)
    bound: Array = abs(z) * 1e-5 * (1 / sigma + 1 / sigma**2)
    return bound


def eigenvalues(problem: Problem, precision: Precision) -> float:
    """Of H, as a share of L. Forming H takes m roundings. The 8n for solving it is empirical."""
    return precision.gamma(problem.m + 8 * problem.n) * problem.n


def solver(problem: Problem, precision: Precision) -> float:
    """In norm, for the least stable method in use: the normal equations.

    They are solved with H off by γ·trace(H) and b by γ·√trace(H)·rms(y), and ‖H⁻¹‖ = 1/μ. It is
    infinite where that error in H is over μ/10, as a solver may then take H for singular.
    """
    (columns, target), K = problem.sizes, _roundings(problem)
    root, lost = norm(columns), K * problem.n * precision.tiny
    of_H, of_b = (precision.gamma(K) * root * size + lost for size in (root, target))
    if not of_H < problem.mu / 10:
        return np.inf
    return (of_H * norm(problem.optimum.floats()) + of_b) / (problem.mu - of_H) + lost


def scikit_learn(problem: Problem) -> float:
    """In norm: the perturbation bound of least squares. The 32 is empirical, like LAPACK's 30."""
    theta, kappa = problem.optimum.floats(), np.sqrt(problem.condition)
    residual, top = norm(problem.X @ theta - problem.y), np.sqrt(problem.m * problem.L)
    size = norm(theta) + (norm(problem.y) + kappa * residual) / top
    underflow = _roundings(problem) * FLOAT64.tiny * (1 + kappa / top)
    return float(32 * FLOAT64.u * kappa * size + underflow)


def _roundings(problem: Problem) -> int:
    """K. One accumulator for a gradient makes m(n + 1), and covariances some 3m + n + 8."""
    return (problem.m + 4) * (problem.n + 2)


def _size(problem: Problem) -> float:
    """S = cᵀ|θ| + rms(y): how large the residuals' terms are before they cancel."""
    columns, target = problem.sizes
    return float(columns @ abs(problem.theta)) + target


def _largest_factor(problem: Problem) -> float:
    """W, the most that anything lost to underflow is later multiplied by."""
    return float((1 + abs(problem.X).max()) * (1 + abs(problem.theta).sum()) + abs(problem.y).max())
