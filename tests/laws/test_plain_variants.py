"""Finite differences and two rates stay within their bounds, and are told from their neighbours."""

from dataclasses import replace

import numpy as np
import pytest

from evidence.methods.judging import problems, run_of
from linreg_reference import cost, derivative
from linreg_spec.laws import rules
from linreg_spec.laws.attempt import judged
from linreg_spec.methods.differences import Differences
from linreg_spec.methods.method import Method
from linreg_spec.methods.two_rates import TwoRates
from linreg_spec.numerics.precision import PRECISIONS

LAWS = rules.differences_give_the_slope, rules.each_part_keeps_its_rate
SIDES = {0: (1, -1), 1: (1, 0), -1: (0, -1)}


def trial(problem, precision, taken, claimed):
    def code(X, y, alpha, steps, **_):
        theta, (above, below) = np.zeros_like(X[0]), SIDES[taken.side]
        for _ in range(steps):
            moves = np.eye(len(theta), dtype=X.dtype) * taken.width
            rises = [cost(theta + above * d, X, y) - cost(theta + below * d, X, y) for d in moves]
            theta = theta - alpha * np.array(rises, X.dtype) / ((above - below) * taken.width)
        return theta

    run = run_of("clipped", code, problem, precision)
    return held(run, rules.differences_give_the_slope, differences=claimed)


def held(run, law, **parts):
    descent = run.descent.following(Method(run.descent.rate, **parts), run.descent.walk)
    return judged(law.check(replace(run, descent=descent)))


@pytest.mark.parametrize("precision", PRECISIONS.values(), ids=PRECISIONS)
@pytest.mark.parametrize("width", [0.1, 1e-4, 1e-9])
@pytest.mark.parametrize("side", SIDES)
def test_no_width_raises_an_alarm(side, width, precision):
    taken = Differences(width, side)
    trials = [trial(one, precision, taken, taken) for one in problems(0, precision)]
    assert not any(one.failed for one in trials)
    assert width < 0.1 or any(one.informative for one in trials)


@pytest.mark.parametrize("side", [1, -1])
def test_a_one_sided_difference_is_not_the_central_one(side):
    taken, claimed, precision = Differences(1e-3, side), Differences(1e-3), PRECISIONS["float64"]
    assert any(trial(one, precision, taken, claimed).failed for one in problems(0))


@pytest.mark.parametrize("precision", PRECISIONS.values(), ids=PRECISIONS)
@pytest.mark.parametrize("claimed", [0.25, 0.26])
def test_the_intercept_is_held_to_its_own_rate(claimed, precision):
    def code(X, y, alpha, steps, **_):
        theta, rates = np.zeros_like(X[0]), np.full_like(X[0], alpha)
        rates[0] /= 4
        for _ in range(steps):
            theta = theta - rates * derivative(theta, X, y)
        return theta

    runs = [run_of("clipped", code, one, precision) for one in problems(0, precision)]
    law = rules.each_part_keeps_its_rate
    trials = [held(run, law, rule=TwoRates(claimed * run.descent.rate)) for run in runs]
    assert any(one.failed for one in trials) == (claimed != 0.25)
