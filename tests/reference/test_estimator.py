import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import check_estimator

from linreg_reference.estimator import GradientDescentRegressor
from linreg_spec.fitting.table import read_dataset

X = np.random.default_rng(0).normal(size=(30, 2)) * [1, 100] + 2
y = X @ [3, 0.02] + np.sin(np.arange(30))


def test_it_is_a_scikit_learn_estimator():
    results = check_estimator(GradientDescentRegressor(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_the_defaults_give_least_squares_on_unscaled_house_prices(datasets, fit_intercept):
    houses = read_dataset(datasets / "house_price.csv", "price", ["rooms", "halls", "size"])
    ours, theirs = (
        kind(fit_intercept=fit_intercept).fit(houses.X, houses.y).predict(houses.X)
        for kind in (GradientDescentRegressor, LinearRegression)
    )
    assert_allclose(ours, theirs, rtol=1e-9)


def test_it_warns_when_it_did_not_converge():
    with pytest.warns(ConvergenceWarning, match="did not converge in 2 steps"):
        GradientDescentRegressor(max_iter=2).fit(X, y)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_divergence_names_the_stable_rate():
    with pytest.raises(ArithmeticError, match="use a rate below"):
        GradientDescentRegressor(learning_rate=10).fit(X, y)
