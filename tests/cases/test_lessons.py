"""Descent as a first lesson shows it: on one sample, on one parameter, or by finite differences."""

import pytest

from tests.cases.test_misreadings import DATA, checked, mended_lines

pytestmark = pytest.mark.thorough

ONE_SAMPLE = """
size, price, w, b, rate = 2.0, 7.0, 0.5, 0.0, {rate}
for _ in range(50):
    error = w * size + b - price
    w, b = w - rate * error * size, b - rate * {pull}
"""
ONE_PARAMETER = """
slope, intercept = {slope}, -4
for _ in range(100):
    intercept -= 0.1 * np.mean(slope * x + intercept - y)
"""
BY_DIFFERENCES = """
def cost(theta, X, y):
    return np.mean((X @ theta - y) ** 2)

def estimate(theta, X, y, h=1e-5):
    slopes, entries = np.zeros_like(theta), np.nditer(theta, flags=["c_index"])
    for _ in entries:
        d = h * np.eye(len(theta))[entries.index]
        slopes[entries.index] = {quotient}
    return slopes

theta = np.zeros(2)
for _ in range(100):
    theta = theta - 0.1 * {gradient}
"""
FORWARD = "(cost(theta + d, X, y) - cost(theta, X, y)) / h"
CENTRAL = "(cost(theta + d, X, y) - cost(theta - d, X, y)) / (2 * h)"


@pytest.mark.parametrize(
    ("rate", "pull", "verdict"),
    [(0.1, "error", "conforms"), (1.5, "error", "fails"), (0.1, "error * size", "not checked")],
)
def test_one_sample_in_plain_numbers(tmp_path, rate, pull, verdict):
    assert checked(tmp_path, ONE_SAMPLE.format(rate=rate, pull=pull)).verdict == verdict


@pytest.mark.parametrize(
    ("slope", "is_known"), [(2.95, True), (29.19, True), (3, False), (0.45, False)]
)
def test_a_parameter_is_known_only_at_a_fraction_that_is_meant(tmp_path, slope, is_known):
    report = checked(tmp_path, DATA + ONE_PARAMETER.format(slope=slope))
    assert report.conforms == is_known == (f"held at {slope}" in report.summary)


@pytest.mark.parametrize(("sign", "conforms"), [("-", True), ("+", False)])
def test_an_object_may_hold_the_known_parameter(tmp_path, sign, conforms):
    text = f"""
class Line:
    def __init__(self):
        self.m, self.b = 2.951, -4

    def fit(self, x, y):
        for _ in range(100):
            self.b -= 0.1 * np.mean(self.m * x + self.b {sign} y)

Line().fit(x, y)
"""
    assert checked(tmp_path, DATA + text).conforms == conforms


@pytest.mark.parametrize(("quotient", "side"), [(FORWARD, "forward"), (CENTRAL, "central")])
def test_finite_differences_are_named(tmp_path, quotient, side):
    text = BY_DIFFERENCES.format(quotient=quotient, gradient="estimate(theta, X, y)")
    report = checked(tmp_path, DATA + text)
    assert report.conforms
    assert f"{side} differences of 1e-05" in report.summary


def test_an_estimate_may_stand_beside_the_gradient(tmp_path):
    text = BY_DIFFERENCES.format(quotient=FORWARD, gradient="X.T @ (X @ theta - y) / 30")
    assert checked(tmp_path, DATA + text + "print(estimate(np.ones(2), X, y))").conforms


def test_a_loop_that_needs_a_missing_package_may_be_the_training(tmp_path):
    text = """
import no_such_library

def model(X, theta):
    return X @ theta

for _ in range(100):
    no_such_library.train(X, y)
"""
    report = checked(tmp_path, DATA + text)
    assert report.verdict == "not checked"
    assert "no_such_library" in report.summary


def test_a_lambda_does_not_keep_a_fix_from_being_found(tmp_path):
    text = """
theta = np.zeros(2)
for _ in range(100):
    errors = lambda theta: X @ theta + y
    theta = theta - 0.1 * X.T @ errors(theta) / 30
"""
    assert mended_lines(checked(tmp_path, DATA + text)) == ["errors = lambda theta: X @ theta - y"]


def test_all_the_totals_are_set_back_together(tmp_path):
    text = """
def descend(points, w0, w1, rate):
    total0 = total1 = 0
    for _ in range(300):
        for a, b in points:
            total0 += b - (w0 + w1 * a)
            total1 += (b - (w0 + w1 * a)) * a
        w0, w1 = w0 + rate * total0, w1 + rate * total1
    return w0, w1

descend([(2, 5), (4, 7), (6, 14), (7, 14), (8, 17), (10, 19)], 0.25, 0.25, 0.001)
"""
    report = checked(tmp_path, text)
    assert "not reset" in report.summary
    assert mended_lines(report) in (["total0 = 0", "total1 = 0"], ["total0 = total1 = 0"])


TWO_RATES = """
def step(w, b, x, y, rate_w, rate_b):
    errors = w * x + b - y
    return w - rate_w * np.mean(errors * x), b - {rate} * np.mean(errors)

w, b, rate_w, rate_b, tolerance = 0, 0, 0.05, 0.2, 0.01
for _ in range(300):
    w, b = step(w, b, x, y, rate_w, rate_b)
"""


@pytest.mark.parametrize(("rate", "conforms"), [("rate_b", True), ("tolerance", False)])
def test_the_intercept_may_have_a_rate_of_its_own(tmp_path, rate, conforms):
    assert checked(tmp_path, DATA + TWO_RATES.format(rate=rate)).conforms == conforms
