import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import train_test_split

import linreg_reference as reference
from linreg_spec.errors import UsageError
from linreg_spec.fitting import model, moments
from linreg_spec.fitting.advice import explain_columns
from linreg_spec.fitting.model import Settings, fit_dataset, hold_out
from linreg_spec.fitting.table import Dataset, read_dataset

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 3)) * [1, 2, 3] + 1
y = X @ [3, -2, 0.5] + 7 + RANDOM.normal(size=60)
WITH_ONES = np.column_stack([np.ones(60), X])


def fitted(X, y, **settings):
    return fit_dataset(Dataset(X, y, list("abcde"[: X.shape[1]]), "y", []), Settings(**settings))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("scaling", ["none", "zscore", "minmax"])
def test_every_setting_ends_at_least_squares(scaling, intercept):
    result = fitted(X, y, scaling=scaling, intercept=intercept)
    assert result.converged
    assert_allclose(result.coefficients, np.linalg.lstsq(WITH_ONES if intercept else X, y, None)[0])


def test_the_stand_in_takes_the_steps_that_the_rows_would(monkeypatch):
    monkeypatch.setattr(moments, "BLOCK_ROWS", 7)
    expected = reference.fit(WITH_ONES, y, 0.01, 1e-4, 10_000)
    descent = fitted(X, y, scaling="none", alpha=0.01, threshold=1e-4).descent
    assert descent.steps == len(expected.costs) - 1
    assert_allclose(descent.theta, expected.theta, rtol=1e-11)


@pytest.mark.parametrize("unit", [1e-30, 1e-6, 1e6, 1e30])
def test_the_result_does_not_depend_on_the_units(unit):
    result = fitted(X / unit, y * unit)
    assert result.converged
    assert_allclose(result.line.slopes, fitted(X, y).line.slopes * unit**2)


def test_large_offsets_leave_the_slopes_alone():
    whole_X, whole_y = X.round(), y.round()
    result = fitted(whole_X + 1e12, whole_y + 1e12)
    assert result.converged
    assert_allclose(result.line.slopes, fitted(whole_X, whole_y).line.slopes)


@pytest.mark.parametrize("target", [2 * X[:, 0], 0 * y, 0 * y + 0.1])
def test_coefficients_of_zero_can_be_reached(target):
    result = fitted(X, target)
    assert result.converged
    assert_allclose(result.line.predict(X), target, atol=1e-12)


def test_the_stable_rate_is_the_boundary():
    limit = fitted(X, y).spectrum.max_stable_alpha
    just_below = fitted(X, y, alpha=0.99 * limit)
    assert (just_below.converged, just_below.descent.ending) == (True, "settled")
    assert fitted(X, y, alpha=1.01 * limit).descent.ending == "diverged"


@pytest.mark.parametrize("scaling", ["none", "zscore", "minmax"])
def test_the_steps_foretold_are_the_steps_needed(scaling):
    needed = fitted(X, y).steps_needed(scaling)
    assert fitted(X, y, scaling=scaling, max_iterations=needed).converged
    assert not fitted(X, y, scaling=scaling, max_iterations=needed - 1).converged


@pytest.mark.parametrize("scaling", ["none", "zscore", "minmax"])
def test_constant_and_collinear_columns_are_named(scaling):
    result = fitted(np.column_stack([X, X[:, 0] + X[:, 1], np.full(60, 0.1)]), y, scaling=scaling)
    constant, collinear = explain_columns(result)
    assert constant.startswith("Constant: e.")
    assert collinear.startswith("Collinear: a, b, d.")
    assert result.converged
    assert_allclose(result.line.predict(result.data.X), fitted(X, y).line.predict(X))


def test_nearly_collinear_columns_are_not_passed_off_as_a_fit():
    nearly = np.column_stack([X, X[:, 0] + 1e-8 * np.sin(np.arange(60))])
    result = fitted(nearly, y, max_iterations=2000)
    assert not result.converged
    assert explain_columns(result)[0].startswith("Nearly collinear: a, d.")


@pytest.mark.parametrize("settings", [{"max_iterations": 300}, {"threshold": 1e-3}])
def test_a_run_that_is_foreseen_ends_as_the_run_itself_does(monkeypatch, settings):
    made = fitted(X, y, scaling="none", alpha=0.005, **settings).descent
    monkeypatch.setattr(model, "STEPS_IN_VAIN", 10)
    foreseen = fitted(X, y, scaling="none", alpha=0.005, **settings).descent
    assert (made.foreseen, foreseen.foreseen) == (False, True)
    assert (foreseen.steps, foreseen.ending) == (made.steps, made.ending)
    assert_allclose(foreseen.theta, made.theta)
    assert_allclose(foreseen.costs[made.steps], made.costs[made.steps])


def test_a_rate_at_the_limit_is_not_tried_to_the_end():
    descent = fitted(X, y, alpha=fitted(X, y).spectrum.max_stable_alpha).descent
    assert (descent.ending, descent.steps) == ("diverged", model.STEPS_IN_VAIN)


def test_what_cannot_be_fitted_is_refused():
    with pytest.raises(UsageError, match="too few rows"):
        fitted(X[:3], y[:3])
    with pytest.raises(UsageError, match="rescale"):
        fitted(X * 1e200, y)
    with pytest.raises(UsageError, match="every feature is zero"):
        fitted(0 * X, y, intercept=False)


def test_the_held_out_rows_are_scikit_learns():
    parts = hold_out(Dataset(X, y, list("abc"), "y", []), 0.22, seed=3)
    expected = train_test_split(y, test_size=0.22, random_state=3)
    assert [part.y.tolist() for part in parts] == [part.tolist() for part in expected]


WITHIN_REACH = ["norris", "pontius", "noint1", "noint2", "longley"]
OUT_OF_REACH = ["filip", *(f"wampler{i}" for i in range(1, 6))]


@pytest.mark.parametrize("name", WITHIN_REACH + OUT_OF_REACH)
def test_nist_is_certified_or_said_not_to_converge(datasets, name):
    certified = json.loads((datasets / "nist" / "certified.json").read_text())[name]
    data = read_dataset(datasets / "nist" / f"{name}.csv", "y")
    powers = np.hstack([data.X**power for power in range(1, certified["degree"] + 1)])
    result = fit_dataset(
        Dataset(powers, data.y, [f"x{j}" for j in range(powers.shape[1])], "y", []),
        Settings(intercept=certified["intercept"]),
    )
    assert result.solution.rank == len(certified["coefficients"])
    assert result.converged == (name in WITHIN_REACH)
    if result.converged:
        assert_allclose(result.coefficients, certified["coefficients"], rtol=5e-7)
