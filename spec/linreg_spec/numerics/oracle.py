"""The formulas, evaluated without rounding."""

import numpy as np

from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.exact import Exact
from linreg_spec.numerics.memory import remembered
from linreg_spec.numerics.precision import Array, norm
from linreg_spec.numerics.problem import Problem


@remembered
def model(problem: Problem) -> Ball:
    return Ball.of(problem.exact_X @ Exact.of(problem.theta))


@remembered
def cost(problem: Problem) -> Ball:
    residual = _residual(problem)
    return Ball.of(residual @ residual / (2 * problem.m))


def cost_near(problem: Problem, theta: Ball) -> Ball:
    """J over a ball of radius d, where it moves by at most ‖g‖d + Ld²/2."""
    if not np.all(abs(theta.value) < 1e100):
        return Ball(np.nan)
    at, d = problem.at(theta.value), norm(theta.radius)
    return cost(at).widened(derivative(at).norm().high * d + problem.L * d * d / 2)


@remembered
def derivative(problem: Problem) -> Ball:
    return Ball.of(problem.exact_X.T @ _residual(problem) / problem.m)


def step(theta: Array, grad: Array, alpha: float) -> Ball:
    return Ball.of(Exact.of(theta) - Exact.of(grad) * Exact.of(alpha))


@remembered
def zscore(X: Array, ddof: int) -> Ball:
    """`ddof` is 0 for the population's deviation and 1 for the sample's."""
    exact = Exact.of(X)
    centred = exact - exact.column_sums() / len(X)
    deviation = ((centred * centred).column_sums() / (len(X) - ddof)).sqrt()
    return Ball.rounded(centred.over(deviation))


@remembered
def minmax(X: Array) -> Ball:
    least, greatest = Exact.of(np.min(X, axis=0)), Exact.of(np.max(X, axis=0))
    return Ball.rounded((Exact.of(X) - least).over(greatest - least))


@remembered
def _residual(problem: Problem) -> Exact:
    return problem.exact_X @ Exact.of(problem.theta) - problem.exact_y
