"""One test for each of `ARTICLE_ERRORS`, in the same order."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from linreg_data import load_article
from linreg_reference import cost, derivative, fit, gradient_step, should_stop, zscore
from linreg_spec.fitting.article import stand_in

ARTICLE = load_article()
X, y = stand_in(ARTICLE).X, stand_in(ARTICLE).y
ALPHA, THRESHOLD = ARTICLE["alpha"], ARTICLE["threshold"]
SCALED = zscore(X).scaled
SCALED_WITH_ONES = np.column_stack([np.ones(5), SCALED])


def least_squares(X):
    return np.linalg.lstsq(X, y, rcond=None)[0]


def curvature(X):
    return np.linalg.norm(X, 2) ** 2 / len(X)


@pytest.fixture(scope="module")
def run():
    return fit(X, y, ALPHA, THRESHOLD, 20_000)


def test_it_stops_far_from_the_optimum(run):
    assert run.theta.round(2).tolist() == [13.13, 12.44, 6.59]
    assert least_squares(X).round(2).tolist() == [10.96, 45.00, 6.25]
    assert round(np.linalg.cond(X.T @ X)) == 69_746


def test_it_never_stops_on_divergence():
    assert 2 / curvature(X) == approx(1.83e-4, abs=5e-7)
    theta = np.zeros(3)
    with np.errstate(all="ignore"):
        while not np.isnan(theta).all():
            before = cost(theta, X, y)
            theta = gradient_step(theta, derivative(theta, X, y), 2 * ALPHA)
            assert not should_stop(before, cost(theta, X, y), THRESHOLD)
    assert not should_stop(np.nan, np.nan, THRESHOLD)


def test_it_has_no_intercept():
    assert len(ARTICLE["published"]["theta"]) == 3
    with_ones = least_squares(np.column_stack([np.ones(5), X]))
    assert with_ones.round(2).tolist() == [-76.79, 27.91, 76.51, 6.18]


def test_its_comparison_is_unequal():
    training = stand_in(ARTICLE, "training_stand_in")
    theirs = LinearRegression().fit(training.X, training.y)
    assert round(theirs.intercept_, 2) == -71.75
    assert abs(theirs.coef_ - least_squares(X)).max() > 16
    assert_allclose(LinearRegression(fit_intercept=False).fit(X, y).coef_, least_squares(X))


def test_its_count_is_one_short(run):
    assert len(run.costs) - 1 == ARTICLE["published"]["iters"] + 1
    assert run.theta.round(8).tolist() == ARTICLE["published"]["theta"]


def test_its_threshold_depends_on_the_units():
    assert len(fit(X, y / 10_000, ALPHA, THRESHOLD, 20_000).costs) - 1 == 1


def test_its_scaling_advice_breaks_its_code():
    without = fit(SCALED, y, ALPHA, THRESHOLD, 100_000)
    assert round(r2_score(y, SCALED @ without.theta), 2) == -1.93
    mended = fit(SCALED_WITH_ONES, y, 1 / curvature(SCALED_WITH_ONES), THRESHOLD, 1000)
    assert len(mended.costs) - 1 == 36


def test_its_z_scores_leave_the_promised_range(houses):
    assert zscore(houses.X).scaled.max().round(1) == 16.9


def test_its_picture_of_several_local_minima_does_not_apply():
    assert np.linalg.eigvalsh(X.T @ X).min() > 0
    alpha = 1 / curvature(SCALED_WITH_ONES)
    for theta in np.random.default_rng(0).normal(scale=1000, size=(5, 4)):
        for _ in range(300):
            theta = gradient_step(theta, derivative(theta, SCALED_WITH_ONES, y), alpha)
        assert_allclose(theta, least_squares(SCALED_WITH_ONES))


def test_its_functions_broadcast_in_silence(run):
    def column_cost(targets):
        return np.sum((X @ run.theta[:, None] - targets) ** 2) / (2 * len(X))

    assert column_cost(y[:, None]) == approx(run.costs[-1])
    assert column_cost(y) > len(X) * run.costs[-1]
