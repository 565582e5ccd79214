"""Four things that are true of linear regression by gradient descent, tested on the reference.

Hypothesis draws each problem: rows X, targets y and a point theta. L is the greatest curvature of
its cost. No tolerance is a guess: each is the most that rounding could explain on that problem.
Each test names the law that states it in full, in spec/README.md.
"""

from dataclasses import replace

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.linalg import norm
from sklearn.linear_model import LinearRegression

import linreg_reference as reference
from linreg_spec.strategies import Domain, problems, well_conditioned
from tests import tolerances


@given(problems())
def test_the_cost_does_not_rise_at_a_small_rate(problem):
    """Law: step.never-raises-cost"""
    X, y, before = problem.X, problem.y, problem.theta
    alpha = problem.alpha  # at most 1/L
    after = reference.gradient_step(before, reference.derivative(before, X, y), alpha)
    rise = reference.cost(after, X, y) - reference.cost(before, X, y)
    assert rise <= tolerances.rise(problem, alpha)


@given(problems())
def test_the_loop_and_matrix_gradients_agree(problem):
    """Law: derivative.loop-and-matrix-agree"""
    loop = reference.derivative_loop(problem.theta, problem.X, problem.y)
    matrix = reference.derivative(problem.theta, problem.X, problem.y)
    assert np.all(abs(loop - matrix) <= tolerances.two_gradients(problem))


@given(well_conditioned(Domain(ones=True)), st.sampled_from([reference.zscore, reference.minmax]))
def test_predictions_do_not_depend_on_feature_scaling(raw, scaler):
    """Law: scaling.predictions-do-not-depend-on-it"""
    ones, features = raw.X[:, :1], raw.X[:, 1:]
    scaled = replace(raw, X=np.hstack([ones, scaler(features).scaled]))
    difference = reference.model(descend(raw), raw.X) - reference.model(descend(scaled), scaled.X)
    assert norm(difference) <= tolerances.two_scalings(raw, scaled)


@given(well_conditioned())
def test_descent_converges_to_scikit_learns_least_squares(problem):
    """Law: least-squares.agrees-with-scikit-learn"""
    theirs = LinearRegression(fit_intercept=False).fit(problem.X, problem.y).coef_
    assert norm(descend(problem) - theirs) <= tolerances.scikit_learn(problem)


def descend(problem):
    """At the rate 1/L, until only rounding is left. A threshold of 0 never ends it early."""
    assume(problem.condition < 200)  # The steps needed grow with it.
    steps = tolerances.steps_to_converge(problem)
    return reference.fit(problem.X, problem.y, 1 / problem.L, 0, steps).theta
