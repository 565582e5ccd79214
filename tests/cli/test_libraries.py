"""Published estimators, checked as they are installed."""

import pytest

from tests.binding.sources import FIT_LAW, save

pytestmark = pytest.mark.thorough

MLXTEND = "mlxtend.regressor:LinearRegression"


def test_mlxtend_conforms_in_batch_descent_mode_through_settings_alone(run):
    save("pyproject.toml", '[tool.linreg-spec]\narguments = {method = "sgd", minibatches = 1}')
    result = run(f"check {MLXTEND} --json out.json -v")
    outcomes = {law["id"]: law["outcome"] for law in result.report["laws"]}
    assert result.status == 0
    assert outcomes[FIT_LAW] == "passed"
    assert "gradient sum" in result.out


def test_mlxtend_in_its_closed_form_mode_is_not_passed_as_descent(run):
    result = run(f"check {MLXTEND} --law training -v")
    assert result.status == 2
    assert "  solve " in result.out
    assert "  fit " not in result.out


def test_linear_regression_conforms_as_a_solver(run):
    result = run("check sklearn.linear_model:LinearRegression")
    assert result.status == 0
    assert "as a least-squares solver; descent was not checked" in result.out


def test_a_penalty_that_a_parameter_holds_is_another_method(run):
    result = run("check sklearn.linear_model:Ridge --law least-squares")
    assert result.status == 2
    assert "not plain batch descent" in result.out


def test_stochastic_descent_is_not_passed_as_batch_descent(run):
    result = run("check sklearn.linear_model:SGDRegressor --law training")
    assert result.status == 2
    assert "SGDRegressor.fit" in result.out.splitlines()[0]
