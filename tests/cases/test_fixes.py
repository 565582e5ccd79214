"""A slip is shown with its line and a fix, and a fix is never false."""

import json

import pytest

from linreg_spec import check

from .programs import HERE

pytestmark = pytest.mark.thorough

SOUND = """\
import numpy as np


def cost(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / (2 * len(y))


def descend(X, y, rate, steps):
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        errors = X @ theta - y
        gradient = X.T @ errors / len(y)
        theta = theta - rate * gradient
    return theta


x = np.linspace(0, 2, 30)
X = np.c_[np.ones(30), x]
print(descend(X, 3 * x + np.cos(9 * x), 0.3, 300))
"""
SCRIPT = """\
hours, marks = [1, 2, 3, 5, 6, 8], [2.1, 2.9, 4.2, 5.8, 7.1, 8.9]
slope = intercept = 0.0
for _ in range(2000):
    by_slope = by_intercept = 0
    for hour, mark in zip(hours, marks):
        miss = slope * hour + intercept - mark
        by_slope += miss * hour
        by_intercept += miss
    slope -= 0.01 * by_slope / len(hours)
    intercept -= 0.01 * by_intercept / len(hours)
"""
BATCHES = """\
import numpy as np

X = np.random.rand(48, 2)
y = X @ [2, -1] + 1 + np.random.randn(48) / 9
m, n = X.shape
w, b, rate, size = np.zeros(n), 0.0, 0.05, 8
for epoch in range(30):
    order = np.random.permutation(m)
    shuffled_x = X[order]
    shuffled_y = y[order]
    for start in range(0, m, size):
        errors = shuffled_x[start : start + size] @ w + b - shuffled_y[start : start + size]
        w -= rate * shuffled_x[start : start + size].T @ errors / size
        b -= rate * errors.mean()
"""
MOMENTUM = """\
import numpy as np

X = np.c_[np.ones(30), np.random.rand(30)]
y = X @ [1, 2] + np.random.randn(30) / 9
theta, velocity = np.zeros(2), np.zeros(2)
rate, beta = 0.1, 0.9
for _ in range(300):
    gradient = X.T @ (X @ theta - y) / len(y)
    velocity = beta * velocity + gradient
    theta = theta - rate * velocity
"""
ON_A_LINE = """\
xs, ys = [1.0, 2.0, 4.0], [2.0, 4.0, 8.0]
w = 1.0
for _ in range(200):
    slope = 0
    for x, y in zip(xs, ys):
        slope += 2 * (x * x * w - x * y)
    w -= 0.01 * slope / len(xs)
"""
CLOSURE = """\
import numpy as np


def stepper(X, y, rate):
    def step(theta):
        return theta - rate * X.T @ (X @ theta - y) / len(y)

    return step


x = np.linspace(0, 2, 30)
for rate in (0.1, 0.3):
    step, theta = stepper(np.c_[np.ones(30), x], 3 * x + np.cos(9 * x), rate), np.zeros(2)
    for _ in range(300):
        theta = step(theta)
"""
ERRORS = "        errors = X @ theta - y\n"
SLIPS = {
    "another variable": (SCRIPT, "by_slope += miss * hour", "by_slope += miss * mark"),
    "a misspelt name": (SOUND, "rate * gradient", "rate * gradeint"),
    "a wrong operator": (SCRIPT, "by_intercept += miss", "by_intercept = miss"),
    "parentheses": (SOUND, "/ (2 * len(y))", "/ 2 * len(y)"),
    "depth": (SOUND, "    return theta", "        return theta"),
    "something left out": (SCRIPT, "miss * hour", "miss"),
    "a count": (SOUND, "range(steps)", "range(steps - 1)"),
    "order": (SOUND, "theta - rate * gradient", "rate * gradient - theta"),
    "two variables exchanged": (SCRIPT, "slope * hour + intercept", "intercept * hour + slope"),
    "targets shuffled apart": (BATCHES, "y[order]", "np.random.permutation(y)"),
    "a batch lost": (BATCHES, "range(0, m, size)", "range(0, m - size, size)"),
    "a step after the batches": (BATCHES, "        b -= rate", "    b -= rate"),
    "what only these constants excuse": (MOMENTUM, "velocity + gradient", "gradient + velocity"),
    "what only these targets excuse": (ON_A_LINE, "- x * y)", "- y * y)"),
    "in a closure": (CLOSURE, "theta - rate", "theta + rate"),
}


def applied(text, fix):
    lines = text.split("\n")
    for change in fix[::-1]:
        span = slice(change.line - 1, change.line - 1 + len(change.before))
        assert lines[span] == change.before
        lines[span] = change.after
    return "\n".join(lines)


def checked(folder, text, name="work.py"):
    (folder / name).write_text(text, encoding="utf-8")
    return check(folder / name)


@pytest.mark.parametrize("kind", SLIPS)
def test_each_kind_of_slip_is_undone(kind, tmp_path):
    sound, right, wrong = SLIPS[kind]
    report = checked(tmp_path, faulty := sound.replace(right, wrong))
    assert report.verdict == "fails"
    assert applied(faulty, report.fix) == sound, report


def test_slips_in_two_functions_are_both_mended_and_reported(tmp_path):
    faulty = SOUND.replace("theta - rate", "theta + rate").replace(") ** 2)", ") * 2)")
    report = checked(tmp_path, faulty)
    assert applied(faulty, report.fix) == SOUND
    assert {failure.function for _, failure in report.failures("error")} == {"cost", "descend"}


def test_blank_lines_at_the_top_do_not_stall_the_search(tmp_path):
    sound = "\n" * 80 + "  # marks by hours\n" + SCRIPT
    faulty = sound.replace("slope -=", "slope +=")
    assert applied(faulty, checked(tmp_path, faulty).fix) == sound


def test_a_step_that_overwrites_its_parameter_is_no_unrelated_loop(tmp_path):
    faulty = SOUND.replace("theta = theta - rate", "theta =- rate")
    assert checked(tmp_path, faulty).verdict == "fails"


def test_a_short_last_batch_that_is_taken_twice_fails(tmp_path):
    text = """\
import numpy as np


def descend(X, y, rate=0.01, epochs=5, batch_size=8):
    theta = np.zeros(X.shape[1])
    for _ in range(epochs):
        order = np.random.permutation(len(y))
        batches = [order[i : i + batch_size] for i in range(0, len(y), batch_size)]
        if len(y) % batch_size:
            batches.append(batches[-1])
        for rows in batches:
            theta -= rate * X[rows].T @ (X[rows] @ theta - y[rows]) / len(rows)
    return theta
"""
    assert checked(tmp_path, text).verdict == "fails"
    assert checked(tmp_path, text.replace("batches.append(batches[-1])", "pass")).conforms


def test_a_step_inside_a_call_is_still_a_step(tmp_path):
    shrink = "def shrink(z, by):\n    return np.sign(z) * np.maximum(abs(z) - by, 0)\n\n\n"
    text = SOUND.replace(
        "def descend(X, y, rate, steps", shrink + "def descend(X, y, rate, steps, lam=0.2"
    )
    text = text.replace("theta - rate * gradient", "shrink(theta - rate * gradient, rate * lam)")
    report = checked(tmp_path, text)
    assert report.conforms, report
    assert "lasso" in report.summary


def test_no_fix_only_moves_a_clip(tmp_path):
    text = """\
import numpy as np


def gradient(x, y, w, b):
    by_w = by_b = 0
    for i in range(len(x)):
        by_w += np.clip((w * x[i] + b - y[i]) * x[i], -1e10, 1e10)
        by_b += np.clip(w * x[i] + b - y[i], -1e10, 1e10)
    return by_w / len(x), by_b / len(x)
"""
    assert checked(tmp_path, text).fix == []


def test_a_notebooks_fix_gives_its_cell(tmp_path):
    cells = ["%matplotlib inline", *SCRIPT.replace("slope -=", "slope +=").partition("for _")[::2]]
    cells[2] = "for _" + cells[2]
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}}
    text = json.dumps(notebook | {"cells": [code | {"source": cell} for cell in cells]})
    (change,) = checked(tmp_path, text, "work.ipynb").fix
    assert (change.cell, change.line) == (3, 7)
    assert change.after == ["    slope -= 0.01 * by_slope / len(hours)"]


@pytest.mark.parametrize(
    "other", ["np.sign(errors)", "np.clip(errors, -limit, limit)", "(errors * weights)"]
)
def test_no_fix_takes_away_a_method_that_is_not_listed(other, tmp_path):
    text = SOUND.replace("X.T @ errors", f"X.T @ {other}")
    text = text.replace("x = np", "limit, weights = 0.75, np.linspace(1, 2, 30)\nx = np")
    report = checked(tmp_path, text)
    assert (report.verdict, report.fix) == ("not checked", [])


@pytest.mark.parametrize(
    "step",
    [
        "theta = theta - rate * (1 - _ / steps) * gradient",
        "lr = max(rate * 0.9**_, 0.1)\n        theta = theta - lr * gradient",
    ],
)
def test_no_fix_cancels_a_schedule_that_is_not_listed(step, tmp_path):
    report = checked(tmp_path, SOUND.replace("theta = theta - rate * gradient", step))
    assert (report.verdict, report.fix) == ("not checked", [])


@pytest.mark.parametrize(
    ("name", "blamed", "line"),
    [
        ("gradient_lacks_transpose.py", "gradient", 5),
        ("predict_no_bias.py", "LinearRegression.predict", 15),
        ("slope_decays_instead.py", "step", 6),
        ("target_doubled.py", "gradient_descent", 7),
    ],
)
def test_the_blame_is_on_the_line_that_holds_the_fault(name, blamed, line):
    report = check(HERE / "diagnosis" / name)
    assert [failure.function for _, failure in report.failures("error")] == [blamed]
    assert [change.line for change in report.fix] == [line]


def test_a_fix_may_bring_in_a_count_of_the_rows(tmp_path):
    text = "import numpy as np\n\ndef cost(theta, X, y):\n"
    text += "    return 1 / 2.0 / m * np.sum((X @ theta - y) ** 2)\n"
    (path := tmp_path / "work.py").write_text(text, "utf-8")
    assert ["len(y)" in "".join(change.after) for change in check(path).fix] == [True]
