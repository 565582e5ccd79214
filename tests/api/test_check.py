"""`linreg_spec.check`, given each kind of target."""

import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import linreg_spec
from linreg_spec import check
from linreg_spec.errors import UsageError
from tests.api import sound

COST = ["cost.matches-formula"]
STEPS = ["training.first-steps"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def wrong_cost(theta, X, y):
    return 1 / 2 * len(y) * np.sum((X @ theta - y) ** 2)


def bound(report):
    return {binding.role: binding.function for binding in report.bindings}


def mistakes(report):
    return [failure.diagnosis.mistake for _, failure in report.failures("error")]


@pytest.mark.parametrize(
    "target", [sound.__file__, Path(sound.__file__), sound], ids=["text", "path", "module"]
)
def test_a_file_or_a_live_module_has_all_its_roles_bound(target):
    report = check(target, laws=COST)
    assert report.verdict == "conforms"
    assert bound(report) == {
        "fit": "Regression.fit",
        "predict": "Regression.predict",
        "cost": "compute_cost",
        "derivative": "compute_gradient",
    }


def test_a_module_is_found_by_name_and_is_not_imported_here():
    Path("coursework.py").write_text(Path(sound.__file__).read_text())
    assert bound(check("coursework:compute_cost", laws=COST)) == {"cost": "compute_cost"}
    assert "coursework" not in sys.modules


def test_no_target_means_the_reference():
    report = check(laws=COST)
    assert (report.target, report.verdict) == ("linreg_reference", "conforms")


def test_a_class_is_checked():
    report = check(sound.Regression, laws=STEPS)
    assert (report.target, report.verdict) == ("Regression", "conforms")


def test_a_built_estimator_keeps_its_options():
    assert check(sound.Regression(skip=0), laws=STEPS)
    assert not check(sound.Regression(skip=1), laws=STEPS)


def test_a_built_estimator_is_given_other_rates_and_is_left_untouched():
    estimator = sound.Regression(learning_rate=1e9, epochs=7)
    assert check(estimator, laws=STEPS)
    assert vars(estimator) == {"learning_rate": 1e9, "epochs": 7, "skip": 0}


def test_arguments_outrank_an_estimators_own_options():
    assert check(sound.Regression(skip=1), arguments={"skip": 0}, laws=STEPS)


def test_a_function_is_checked_alone():
    assert bound(check(sound.compute_cost, laws=COST)) == {"cost": "compute_cost"}


def test_a_list_of_functions_is_checked_together():
    law = "derivative.is-the-slope-of-the-cost"
    report = check([sound.compute_cost, sound.compute_gradient], laws=[law])
    assert [(result.id, result.outcome) for result in report.laws] == [(law, "passed")]


def test_a_function_whose_names_say_nothing_is_bound_by_value_or_by_role():
    def f(a, b, c):
        return np.mean((b @ a - c) ** 2)

    assert check(f, laws=COST)
    assert check(cost=f, laws=COST)
    assert check({"cost": f}, laws=COST)


def test_a_role_outranks_the_modules_own_function():
    report = check(sound, cost=wrong_cost, laws=COST)
    assert (report.verdict, bound(report)["cost"]) == ("fails", "wrong_cost")


def test_a_failing_report_is_false_and_names_the_mistake():
    report = check(cost=wrong_cost, laws=COST)
    assert not report
    assert mistakes(report) == ["cost.half-times-m"]
    assert str(report).startswith("FAILS  wrong_cost: ")


@pytest.mark.parametrize("target", ["absent.py", "absent_module", "", len, 42, [], {}], ids=repr)
def test_what_holds_no_code_is_not_checked_and_false(target):
    report = check(target, laws=COST)
    assert report.verdict == "not checked"
    assert not report


@pytest.mark.parametrize(
    ("target", "options", "error", "words"),
    [
        (None, {"costs": wrong_cost}, TypeError, "'costs' is neither a role nor a setting"),
        (None, {"cost": 3}, TypeError, "be given a function"),
        ({"loss": wrong_cost}, {}, TypeError, "'loss' must be one of"),
        ("a.py", {"cost": wrong_cost}, TypeError, "go with no path"),
        (sound, {"laws": ["cots"]}, UsageError, "did you mean cost"),
        (sound, {"laws": "cost"}, UsageError, "a list of names"),
        (sound, {"strict": "yes"}, UsageError, "true or false"),
        (sound, {"precision": "float16"}, UsageError, "float16"),
        (sound, {"config": "absent.toml"}, FileNotFoundError, "absent.toml"),
    ],
)
def test_bad_arguments_raise_and_say_why(target, options, error, words):
    with pytest.raises(error, match=words):
        check(target, **options)


def test_the_projects_settings_apply_and_keywords_outrank_them():
    Path("pyproject.toml").write_text('[tool.linreg-spec]\nconventions = { cost = "sum" }')
    assert check(sound.compute_cost, laws=COST).verdict == "fails"
    assert check(sound.compute_cost, laws=COST, conventions={})


def test_a_file_is_held_to_its_own_projects_settings_as_on_the_command_line():
    Path("project").mkdir()
    Path("project/pyproject.toml").write_text('[tool.linreg-spec]\nrequired-roles = ["zscore"]')
    Path("project/mine.py").write_text(Path(sound.__file__).read_text())
    assert "require a zscore" in check("project/mine.py", laws=COST).summary


def test_an_interpreter_may_be_given_by_a_relative_path():
    Path("env").symlink_to(sys.prefix)
    inside = Path(sys.executable).relative_to(sys.prefix)
    assert check(sound.__file__, python=f"env/{inside}", laws=COST)


def test_a_live_check_leaves_no_trace(capsys):
    def noisy_cost(theta, X, y):
        print(random.random(), np.random.rand())
        return sound.compute_cost(X, y, theta)

    before = random.getstate(), np.random.get_state()[1].tolist(), np.geterr()
    assert check(noisy_cost, laws=COST)
    assert (random.getstate(), np.random.get_state()[1].tolist(), np.geterr()) == before
    assert capsys.readouterr() == ("", "")
    assert not os.listdir()


def test_a_live_check_draws_nothing():
    from matplotlib import pyplot

    notebook = {"plt": pyplot}
    exec(
        "def cost(theta, X, y):\n    plt.plot(y)\n    return ((X @ theta - y) ** 2).mean()",
        notebook,
    )
    before = pyplot.get_fignums()
    assert check(notebook["cost"], laws=COST)
    assert pyplot.get_fignums() == before
    assert notebook["plt"] is pyplot


def test_a_notebook_shows_a_fragment_with_the_diagnosis():
    html = check(cost=wrong_cost, laws=COST)._repr_html_()
    assert "m² times too large" in html
    assert not [tag for tag in ("<html", "<body", "<script", "<link") if tag in html]


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys, linreg_spec; print({'numpy', 'hypothesis', 'pytest'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
    assert not hasattr(linreg_spec, "chek")
