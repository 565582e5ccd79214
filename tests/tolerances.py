"""What rounding could explain in each of the four invariants, from the bounds that the laws use."""

from math import ceil, exp, sqrt

from linreg_spec.numerics import bounds, oracle
from linreg_spec.numerics.precision import FLOAT64, norm

E_FOLDS = 40


def rise(problem, alpha):
    """Both costs round. A step that errs by d also moves the second, by at most ‖g‖d + Ld²/2."""
    g = oracle.derivative(problem).value
    d = bounds.descent_step(problem, alpha, FLOAT64)
    furthest = problem.at(abs(problem.theta - alpha * g) + d)
    costs = bounds.cost(problem, FLOAT64) + bounds.cost(furthest, FLOAT64)
    return costs + norm(g) * norm(d) + problem.L * norm(d) ** 2 / 2


def two_gradients(problem):
    return 2 * bounds.derivative(problem, FLOAT64)


def two_scalings(raw, scaled):
    """In norm. Each fit ends near its own optimum, and each prediction rounds.

    So does each scaled feature, twice. That turns the space onto which y is projected, by an angle
    whose sine is at most γ(2)‖Z‖_F/σ_min(Z).
    """
    turn = FLOAT64.gamma(2) * sqrt(scaled.n * scaled.condition)
    return _predictions(raw) + _predictions(scaled) + turn * norm(raw.y)


def scikit_learn(problem):
    return _distance(problem) + bounds.scikit_learn(problem)


def steps_to_converge(problem):
    """At the rate 1/L each step leaves at most ρ = 1 − μ/L of the error, so L/μ steps leave 1/e."""
    return ceil(E_FOLDS * problem.condition)


def _distance(problem):
    """From θ⋆ after those steps. No exact iterate from zero is longer than θ⋆, so each step adds
    at most c‖θ⋆‖ + c₀ to the error, and later steps damp that by ρ + c."""
    c, c0 = bounds.drift(problem, 1 / problem.L, FLOAT64)
    size = norm(problem.optimum.floats())
    return exp(-E_FOLDS) * size + (c * size + c0) / (1 / problem.condition - c)


def _predictions(problem):
    distance = _distance(problem)
    rounding = bounds.model(problem.at(abs(problem.optimum.floats()) + distance), FLOAT64)
    return sqrt(problem.m * problem.L) * distance + norm(rounding)
