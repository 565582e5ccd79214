from fractions import Fraction

import numpy as np
import pytest

import linreg_reference as reference
from linreg_spec.methods.batch import SHORT_RUN, Path
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.precision import FLOAT32, FLOAT64
from linreg_spec.numerics.problem import Problem
from tests.numerics.rationals import encloses, fractions

X = np.array([[1, 2], [1, -1], [1, 0.5], [1, 3]])
Y, START = np.array([3, -1, 0.25, 7]), np.array([0.5, -2])
# L is about 4, and 7 for the collinear features. Short fractions keep plain iteration quick.
RUNS = {
    "slow": (X, Fraction(1, 1024)),
    "brisk": (X, Fraction(1, 8)),
    "oscillating": (X, Fraction(15, 32)),
    "diverging": (X, Fraction(17, 32)),
    "collinear": (X[:, [1, 1]], Fraction(1, 16)),
}
STEPS = [0, 1, 2, 10, SHORT_RUN, SHORT_RUN + 1, 64, 255, 300]


def path_of(run, precision=FLOAT64):
    features, rate = RUNS[run]
    return Path(Problem(features, Y, START), Ball(START), rate, precision)


def iterates(features, y, theta, rate):
    """Plain descent, in whatever arithmetic it is given."""
    for k in range(STEPS[-1] + 1):
        residual = features @ theta - y
        gradient = features.T @ residual / len(y)
        if k in STEPS:
            yield k, theta, gradient, residual @ residual / (2 * len(y))
        theta = theta - rate * gradient


@pytest.mark.parametrize("run", RUNS)
def test_short_and_long_runs_are_plain_exact_iteration(run):
    path, (features, rate) = path_of(run), RUNS[run]
    for k, theta, gradient, cost in iterates(*map(fractions, (features, Y, START)), rate):
        assert np.array_equal(path.theta(k).value, theta.astype(float))
        assert encloses(path.gradient(k), gradient)
        assert encloses(path.cost(k), cost)


@pytest.mark.parametrize("precision", [FLOAT64, FLOAT32], ids=lambda p: p.dtype)
@pytest.mark.parametrize("run", RUNS)
def test_a_rounded_run_stays_within_the_radius(run, precision):
    path, (features, rate) = path_of(run, precision), RUNS[run]
    data = (values.astype(precision.dtype) for values in (features, Y, START))
    for k, *rounded in iterates(*data, float(rate)):
        for ball, value in zip(
            (path.theta(k), path.gradient(k), path.cost(k)), rounded, strict=True
        ):
            assert np.all(abs(value - ball.value) <= ball.radius)


@pytest.mark.parametrize("k", [1, 10, 1000])
def test_the_radius_does_not_hide_a_rate_that_is_off_by_1e_10(k):
    alpha = 2.0**-10
    path = Path(Problem(X, Y, START), Ball([0, 0]), Fraction(alpha), FLOAT64)
    theta = reference.fit(X, Y, alpha * (1 + 1e-10), 0, k).theta
    assert np.any(abs(theta - path.theta(k).value) > path.theta(k).radius)


@pytest.mark.parametrize("k", [1, 10, 100])
def test_doubt_about_the_start_is_carried_along(k):
    problem, rate = Problem(X, Y, START), RUNS["slow"][1]
    unsure = Path(problem, Ball(START, 1e-3), rate, FLOAT64)
    moved = Path(problem, Ball(START + 1e-3), rate, FLOAT64)
    assert encloses(unsure.theta(k), fractions(moved.theta(k).value))


@pytest.mark.parametrize("run", ["slow", "oscillating", "collinear"])
def test_no_iterate_is_longer_than_the_reach(run):
    path = path_of(run)
    assert all(np.linalg.norm(path.theta(k).value) <= path.reach(k) for k in STEPS)


@pytest.mark.parametrize("k", [0, 1, 7, 300, 4321])
def test_the_step_is_found_from_its_theta(k):
    path = path_of("slow")
    assert path.nearest(path.theta(k).value, 100_000) == k
