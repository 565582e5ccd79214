"""Descent by finite differences stays within its bound, and is told from its neighbours."""

from dataclasses import replace

import numpy as np
import pytest

from evidence.methods.judging import problems, run_of
from linreg_reference import cost
from linreg_spec.laws.attempt import judged
from linreg_spec.laws.rules import differences_give_the_slope as LAW
from linreg_spec.methods.differences import Differences
from linreg_spec.methods.method import Method
from linreg_spec.numerics.precision import PRECISIONS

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
    descent = run.descent.following(Method(run.descent.rate, differences=claimed), run.descent.walk)
    return judged(LAW.check(replace(run, descent=descent)))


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
