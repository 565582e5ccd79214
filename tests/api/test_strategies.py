"""The exported strategies, as someone with a law of their own would use them."""

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from linreg_reference import cost
from linreg_spec import strategies
from linreg_spec.strategies import Domain, Problem, problems, small_integers

NAMES = [name for name in strategies.__all__ if name.islower()]


def ignores_the_sign(cost, problem):
    """A law of our own. Negation is exact, so it needs no tolerance."""
    X, y, theta = problem.X, problem.y, problem.theta
    return cost(-theta, X, -y) == cost(theta, X, y)


@given(problems())
def test_a_law_of_ones_own_holds_for_right_code(problem):
    assert ignores_the_sign(cost, problem)


def test_it_fails_for_wrong_code_on_a_problem_that_can_be_worked_by_hand():
    def unsquared(theta, X, y):
        return np.mean(X @ theta - y)

    least = find(small_integers(), lambda problem: not ignores_the_sign(unsquared, problem))
    assert least.X.shape == (1, 1)
    assert {*least.X.flat, *least.y, *least.theta} <= {0, 1}


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=10)
@given(data=st.data())
def test_each_draws_finite_arrays_that_fit_together(name, data):
    problem = data.draw(getattr(strategies, name)())
    assert isinstance(problem, Problem)
    assert problem.X.shape == (*problem.y.shape, *problem.theta.shape)
    assert np.isfinite(problem.X @ problem.theta - problem.y).all()


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=10)
@given(data=st.data())
def test_each_keeps_to_the_domain(name, data):
    problem = data.draw(getattr(strategies, name)(Domain(ones=True, columns=3)))
    assert problem.X.shape[1] == 3
    assert (problem.X[:, 0] == 1).all()
