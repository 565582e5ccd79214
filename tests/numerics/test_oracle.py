from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings

from linreg_spec.numerics import oracle, strategies
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.problem import Problem
from tests.numerics.rationals import encloses, fractions, value_of

few = settings(max_examples=20)


@few
@given(strategies.problems())
def test_the_formulas_are_rounded_only_once(problem):
    X, y, theta = map(fractions, (problem.X, problem.y, problem.theta))
    residual, grad = X @ theta - y, problem.X[0]
    for ball, exact in [
        (oracle.model(problem), X @ theta),
        (oracle.cost(problem), residual @ residual / (2 * len(y))),
        (oracle.derivative(problem), X.T @ residual / len(y)),
        (oracle.step(problem.theta, grad, 0.1), theta - Fraction(0.1) * fractions(grad)),
    ]:
        assert np.array_equal(ball.value, np.asarray(exact, dtype=float))


@few
@given(strategies.offsets())
def test_the_scalers_lose_nothing_to_an_offset(problem):
    assume(np.ptp(problem.X, axis=0).all())
    X = fractions(problem.X)
    low, centred = X.min(axis=0), X - X.sum(axis=0) / len(X)
    assert encloses(oracle.minmax(problem.X), (X - low) / (X.max(axis=0) - low))
    for ddof in (0, 1):
        z, variance = oracle.zscore(problem.X, ddof), (centred**2).sum(axis=0) / (len(X) - ddof)
        assert encloses(z * Ball(abs(z.value), z.radius), centred * abs(centred) / variance)


@few
@given(strategies.gaussian())
def test_the_cost_over_a_ball_encloses_that_at_its_corner(problem):
    corner = problem.theta + 0.25 * np.sign(oracle.derivative(problem).value)
    near = oracle.cost_near(problem, Ball(problem.theta, 0.2500001))
    assert near.low <= oracle.cost(problem.at(corner)).value <= near.high


@few
@given(strategies.problems() | strategies.rank_deficient())
def test_the_optimum_solves_the_normal_equations_exactly(problem):
    X, y = fractions(problem.X), fractions(problem.y)
    assert not np.any(X.T @ (X @ value_of(problem.optimum) - y))


@pytest.mark.parametrize(
    ("X", "y", "shortest"),
    [
        ([[1, 2], [2, 4]], [5, 10], [1, 2]),
        ([[1, 1, 1]], [1], [Fraction(1, 3)] * 3),
        ([[0, 2], [0, 2]], [1, 3], [0, 1]),
        ([[0, 0]], [1], [0, 0]),
    ],
)
def test_of_many_optima_it_is_the_shortest(X, y, shortest):
    problem = Problem(np.array(X, dtype=float), np.array(y, dtype=float), np.zeros(len(shortest)))
    assert list(value_of(problem.optimum)) == shortest


@few
@given(strategies.problems())
def test_the_rate_is_within_a_half_of_its_pace_over_L(problem):
    assume(problem.X.any())
    L = np.linalg.norm(problem.X, 2) ** 2 / problem.m
    assert 0.4999 < problem.alpha * L / problem.pace < 1.0001
