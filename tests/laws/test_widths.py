"""Code that takes a table of any width, and treats it as something else."""

import pytest

from linreg_spec import check

ANY_WIDTH = "def cost(theta, X, y):\n    return np.mean((X @ theta - y) ** 2) / 2\n"
TWO_PARAMETERS = "def {}(theta, X):\n    return theta[0] * X[:, 0] + theta[1] * X[:, 1]\n"
BY_ROWS = "def zscore(X):\n    return ((X.T - X.mean(axis=1)) / {}).T\n"


def checked(text, folder):
    (folder / "mine.py").write_text("import numpy as np\n" + text)
    return check(folder / "mine.py")


def test_the_references_model_for_two_parameters_fails_beside_code_for_any(tmp_path):
    report = checked(ANY_WIDTH + TWO_PARAMETERS.format("model"), tmp_path)
    assert [law.id for law, _ in report.failures("error")] == ["model.matches-formula"]


@pytest.mark.parametrize(("beside", "name"), [("", "model"), (ANY_WIDTH, "predict")])
def test_alone_or_by_another_name_it_is_code_for_one_feature(beside, name, tmp_path):
    report = checked(beside + TWO_PARAMETERS.format(name), tmp_path)
    assert report.conforms, report
    assert "conventions.no-column-is-ignored" in [law.id for law, _ in report.failures("warning")]


@pytest.mark.parametrize(
    "scale", ["X.std(axis=1)", "np.where(np.ptp(X, axis=1), X.std(axis=1), 1)"]
)
def test_a_z_score_by_rows_is_named(scale, tmp_path):
    ((_, failure),) = checked(BY_ROWS.format(scale), tmp_path).failures("error")
    assert failure.diagnosis.mistake == "scaling.by-row"
