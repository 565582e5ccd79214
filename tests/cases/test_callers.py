"""Code that only its caller shows how to use: by what it passes in, or from another file."""

import pytest

from linreg_spec import check
from linreg_spec.results import Verdict
from tests.cases.test_habits import DATA

pytestmark = pytest.mark.thorough

ON_ANY_GRADIENT = """
from functools import partial

def slope(X, y, theta):
    return X.T @ (X @ theta - y) / len(y)

class Squares:
    def __init__(self, X, y):
        self.A, self.b = X, y

    def slope(self, theta):
        return self.A.T @ (self.A @ theta - self.b) / len(self.b)

def fit(X, y, alpha, max_iterations):
    theta = np.zeros(X.shape[1])
    for _ in range(max_iterations):
        theta = theta - alpha * slope(X, y, theta)
    return theta

def minimise(gradient, point, rate, steps):
    for _ in range(steps):
        point = point - rate * gradient(point)
    return point

minimise({}, np.zeros(2), 0.3, 400)
"""
MODULE = """\
import numpy as np

TABLES = {"flats": {"area": [1, 2, 3, 5, 6, 8, 9], "rent": [3, 4, 7, 9, 13, 15, 20]}}

class Line:
    def __init__(self, table, feature, target):
        self.x, self.y = (np.array(TABLES[table][name], float) for name in (feature, target))
        self.w = self.b = 0.0

    def train(self):
        for _ in range(3000):
            errors = self.w * self.x + self.b - self.y
            self.w -= 0.02 * np.mean(errors * self.x)
            self.b -= 0.02 * np.mean(errors)
"""
SCRIPT = 'from line import Line\n\nLine("flats", "area", "rent").train()\n'


@pytest.mark.parametrize("gradient", ["Squares(X, y).slope", "partial(slope, X, y)"])
def test_a_gradient_that_is_passed_in_brings_its_data(tmp_path, gradient):
    text, file = DATA + ON_ANY_GRADIENT.format(gradient), tmp_path / "descent.py"
    file.write_text(text)
    report = check(file)
    assert report.conforms and "minimise" in {bound.function for bound in report.bindings}
    file.write_text(text.replace("point - rate", "point + rate"))
    assert check(file).verdict == Verdict.FAILS


def with_a_script(folder, module, script):
    (folder / "line.py").write_text(module)
    (folder / "main.py").write_text(script)
    return check(folder / "line.py")


def test_a_module_is_run_by_the_script_that_imports_it(tmp_path):
    assert with_a_script(tmp_path, MODULE, "").verdict == Verdict.NOT_CHECKED
    report = with_a_script(tmp_path, MODULE, SCRIPT)
    assert report.conforms and "main.py" in report.assumptions[0]


def test_such_a_module_gets_its_fix(tmp_path):
    report = with_a_script(tmp_path, MODULE.replace("* self.x)", "* self.y)"), SCRIPT)
    assert [line.strip() for change in report.fix for line in change.after] == [
        "self.w -= 0.02 * np.mean(errors * self.x)"
    ]


def test_a_fault_of_the_script_is_not_the_modules(tmp_path):
    climbs = "theta = np.zeros(2)\nfor _ in range(20):\n    theta += 0.01 * X.T @ (X @ theta - y)\n"
    assert with_a_script(tmp_path, MODULE, SCRIPT + DATA + climbs).verdict == Verdict.NOT_CHECKED
    assert check(tmp_path / "main.py").verdict == Verdict.FAILS
