"""Which definition is checked, and how the user corrects the choice."""

import pytest

import linreg_spec

from .sources import COST, COST_LAW, FIT_LAW, NUMPY, WRONG_COST, notebook, save

TWO_COSTS = NUMPY + COST + WRONG_COST.replace("def cost", "def compute_cost")
PACKED = f"""{NUMPY}
def go(job):
    X, y, rate, count = job
    theta = np.zeros(X.shape[1])
    for _ in range(count):
        theta = theta - rate * X.T @ (X @ theta - y) / len(y)
    return theta
"""
FUSSY = f"""{NUMPY}
class Regressor:
    def __init__(self, lr, epochs, flavour):
        self.lr, self.epochs = {{"plain": (lr, epochs)}}[flavour]

    def fit(self, X, y):
        self.theta = np.zeros(X.shape[1])
        for _ in range(self.epochs):
            self.theta -= self.lr * X.T @ (X @ self.theta - y) / len(y)
"""


def test_every_definition_of_a_role_is_checked(check):
    report = check(TWO_COSTS)
    assert [bound.function for bound in report.bindings] == ["cost", "compute_cost"]
    assert report.summary.startswith("compute_cost: ")


def test_a_name_after_the_file_picks_that_definition():
    save("homework.py", TWO_COSTS)
    report = linreg_spec.check("homework.py:compute_cost", laws=[COST_LAW])
    assert report.verdict == "fails"
    assert [bound.function for bound in report.bindings] == ["compute_cost"]


def test_a_misspelt_name_gets_the_names_that_there_are():
    save("homework.py", TWO_COSTS)
    report = linreg_spec.check("homework.py:cots")
    assert report.verdict == "not checked"
    assert "cots" in report.summary
    assert "compute_cost" in report.summary


def test_a_replaced_definition_does_not_count(check):
    report = check(NUMPY + WRONG_COST + COST)
    assert [bound.place for bound in report.bindings] == ["line 4"]
    assert report.conforms


def test_an_imported_estimator_is_not_taken_for_the_authors(check):
    report = check("from sklearn.linear_model import LinearRegression\nLinearRegression()\n")
    assert report.verdict == "not checked"
    assert not report.bindings


@pytest.mark.parametrize(
    ("name", "content"),
    [("homework.py", PACKED), ("week-1.py", PACKED), ("homework.ipynb", notebook(PACKED))],
    ids=["module", "no identifier", "notebook"],
)
def test_the_printed_adapter_works_once_its_call_is_completed(check, name, content):
    report = check(content, name)
    assert report.verdict == "not checked"
    assert "def fit(" in repr(report)
    adapter = report.adapter.replace("job=...", "job=(X, y, alpha, max_iterations)")
    assert check(adapter, "adapter.py", laws=[FIT_LAW])


def test_the_adapter_for_a_class_leaves_only_the_unknowns_to_fill_in(check):
    report = check(FUSSY)
    assert report.verdict == "not checked"
    adapter = report.adapter.replace("flavour=...", "flavour='plain'")
    assert check(adapter.replace("return ...", "return model.theta"), "adapter.py", laws=[FIT_LAW])
