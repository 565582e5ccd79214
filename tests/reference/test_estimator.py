import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_diabetes
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import check_estimator

from linreg_reference.estimator import GradientDescentRegressor
from linreg_spec.fitting.table import read_dataset

X = np.random.default_rng(0).normal(size=(30, 2)) * [1, 100] + 2
y = X @ [3, 0.02] + np.sin(np.arange(30))


def assert_fits(X, y, coefficients, **options):
    """As nearly as the stop rule promises: ‖θ − θ⋆‖ ≤ ‖g‖/μ ≤ tol·√L/μ, in scaled units.

    That is doubled for the rounding, which is far less, of the gradient and of the expected values.
    """
    with warnings.catch_warnings(action="error"):
        fitted = GradientDescentRegressor(**options).fit(X, y)
    data = np.column_stack([X, y])
    data = data - data.mean(axis=0) * fitted.fit_intercept
    sizes = np.hypot.reduce(data, axis=0)
    singular = np.linalg.svd(data[:, :-1] / sizes[:-1], compute_uv=False)
    error = (fitted.coef_ - coefficients) * sizes[:-1] / sizes[-1]
    assert np.linalg.norm(error) <= 2 * fitted.tol * singular[0] / singular[-1] ** 2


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


def test_the_defaults_converge_on_the_diabetes_data():
    X, y = load_diabetes(return_X_y=True)
    assert_fits(X, y, LinearRegression().fit(X, y).coef_)


@pytest.mark.parametrize("end", [10, pytest.param(3, marks=pytest.mark.thorough)])
def test_the_defaults_converge_on_a_cubic(end):
    powers = np.linspace(1, end, 50)[:, None] ** [1, 2, 3]
    assert_fits(powers, 4 + powers @ [3, -2, 1], [3, -2, 1])


def test_without_an_intercept_a_column_that_is_constant_up_to_rounding_stands_in_for_one():
    X = np.array([[0.3, 1], [0.1 + 0.2, 2], [0.3, 4], [0.1 + 0.2, 7]])
    assert_fits(X, 1 + 2 * X[:, 1], [1 / 0.3, 2], fit_intercept=False)


def test_with_an_intercept_a_column_that_is_constant_up_to_rounding_is_ignored():
    ones = np.resize([1, 0.7 + 0.2 + 0.1], 30)
    assert np.ptp(ones) > 0
    assert GradientDescentRegressor().fit(np.column_stack([X, ones]), y).coef_[-1] == 0


def test_a_column_far_from_zero_is_not_taken_for_a_constant():
    x = np.arange(8.0)[:, None]
    assert_fits(1e12 + x, 3 * x[:, 0], [3])


def test_an_offset_in_the_targets_costs_no_digits():
    whole = np.round(X)
    assert_fits(whole, 1e12 + whole @ [3, 2], [3, 2])


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1e-165), (1, 1e154), (1e155, 1), (1e-165, 1)])
def test_the_units_do_not_matter(x_unit, y_unit, fit_intercept):
    expected = LinearRegression(fit_intercept=fit_intercept).fit(X, y).coef_ * y_unit / x_unit
    assert_fits(X * x_unit, y * y_unit, expected, fit_intercept=fit_intercept)


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_data_that_is_all_zero_gives_zeros(fit_intercept):
    fitted = GradientDescentRegressor(fit_intercept=fit_intercept).fit(0 * X, 0 * y)
    assert [fitted.intercept_, *fitted.coef_] == [0, 0, 0]


@pytest.mark.parametrize(
    ("name", "value"),
    [("max_iter", 0), ("learning_rate", -0.1), ("learning_rate", 0), ("tol", -1), ("tol", np.nan)],
)
def test_a_senseless_option_is_refused(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        GradientDescentRegressor(**{name: value}).fit(X, y)


def test_it_warns_when_it_did_not_converge():
    with pytest.warns(ConvergenceWarning, match="did not converge in 2 steps"):
        GradientDescentRegressor(max_iter=2).fit(X, y)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_divergence_names_the_stable_rate():
    with pytest.raises(ArithmeticError, match="use a rate below"):
        GradientDescentRegressor(learning_rate=10).fit(X, y)
