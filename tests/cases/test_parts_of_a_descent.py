"""A part of a descent that is right must not vouch for the rest."""

import pytest

from linreg_spec import check

pytestmark = pytest.mark.thorough

DATA = """\
import numpy as np

x = np.linspace(0.1, 2, 30)
y = 3 * x + 1 + np.cos(9 * x)
"""
ANY_WIDTH = """
def fit(X, y, rate, steps):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        errors = X @ w + b - y
        w, b = w - rate * {slopes} / len(y), b - rate * errors.mean()
    return w, b

fit(x[:, None], y, 0.1, 200)
"""
A_STEP = """
def update(X, y, y_hat, bias, theta, rate):
    db = np.mean(y_hat - y)
    dw = (y_hat - y) @ X / len(y)
    return {bias}, theta - rate * dw
"""
A_SCRIPT = """
def cost(m, c, x, y):
    return np.mean((m * x + c - y) ** 2)

m = c = 0
m_best, c_best, rate = 1.0, 1.0, 0.1
for _ in range(500):
    guess = m * x + c
    dm = 2 * np.mean(x * (guess - y))
    dc = 2 * np.mean(guess - y)
    m = m - rate * dm
    c = c - rate * dc
print(cost(m, c, x, y))
"""


def checked(folder, text):
    (path := folder / "program.py").write_text(DATA + text, "utf-8")
    return check(path)


@pytest.mark.parametrize(
    ("slopes", "verdict"),
    [
        ("(X.T @ errors)", "conforms"),
        ("np.sum(X.T * errors)", "fails"),
        ("np.mean(X.T @ errors)", "fails"),
    ],
)
def test_a_call_with_one_feature_does_not_vouch_for_more(tmp_path, slopes, verdict):
    assert checked(tmp_path, ANY_WIDTH.format(slopes=slopes)).verdict == verdict


@pytest.mark.parametrize(
    ("bias", "verdict"),
    [
        ("bias - rate * db", "conforms"),
        ("bias + rate * db", "fails"),
        ("bias - rate * dw", "fails"),
    ],
)
def test_right_weights_do_not_vouch_for_the_intercept(tmp_path, bias, verdict):
    assert checked(tmp_path, A_STEP.format(bias=bias)).verdict == verdict


@pytest.mark.parametrize(
    ("right", "slip"),
    [
        ("    m = m - rate * dm\n    c = c", "m = m - rate * dm\nc = c"),
        ("guess = m * x + c", "guess = m_best * x + c_best"),
    ],
)
def test_a_right_cost_does_not_vouch_for_a_loop_that_goes_nowhere(tmp_path, right, slip):
    report = checked(tmp_path, A_SCRIPT.replace(right, slip))
    assert report.verdict == "fails"
    assert all(line in A_SCRIPT for change in report.fix for line in change.after)
    assert report.fix


def test_an_odd_layout_does_not_set_a_wrong_cost_aside(tmp_path):
    text = """
def cost_by_hand(theta, X, y):
    total = guess = 0
    for i in range(len(y)):
        for j in range(len(theta)):
            guess += theta[j] * X[i][j]
        total += (guess - y[i]) ** 2
    return total / (2 * len(y))
"""
    assert not checked(tmp_path, A_SCRIPT + text).conforms


def test_a_robust_loss_is_named(tmp_path):
    report = checked(tmp_path, A_SCRIPT.replace("guess - y", "np.sign(guess - y)"))
    assert report.verdict == "not checked"
    assert "absolute error" in report.summary


def test_rows_that_differ_only_in_their_category_are_told_apart(tmp_path):
    text = """
rng = np.random.default_rng(0)
X = np.c_[np.repeat(x[:10], 3), np.tile(np.eye(3)[:, 1:], (10, 1))]
y = np.repeat(y[:10], 3)
w, b = np.zeros(3), 0.0
for _ in range(20):
    order = rng.permutation(30)
    mixed, targets = X[order], y[order]
    for i in range(0, 30, 5):
        errors = mixed[i : i + 5] @ w + b - targets[i : i + 5]
        w -= 0.1 * mixed[i : i + 5].T @ errors / 5
        b -= 0.1 * errors.mean()
"""
    assert checked(tmp_path, text).conforms


TRAINER = """
X = np.c_[np.ones(30), x]

def train(X_train, y_train, rate, steps):
    theta = np.zeros(X_train.shape[1])
    for _ in range(steps):
        theta = theta - rate * X_train.T @ (X_train @ theta - y_train) / len(y_train)
    return theta

def split(X, y):
    order = np.random.permutation(len(y))
    return X[order[:20]], y[order[:20]]

train(*split(X, y), 0.1, 300)
"""
EPOCHS = """
X, theta = np.c_[np.ones(30), x], np.zeros(2)
kept = np.random.permutation(30)[:20]
for _ in range(20):
    np.random.shuffle(kept)
    start = 0
    while start < 20:
        rows = kept[start : start + 5]
        theta = theta - 0.1 * X[rows].T @ (X[rows] @ theta - y[rows]) / 5
        start += 5
"""


@pytest.mark.parametrize(
    ("text", "right", "slip"),
    [
        (
            TRAINER,
            "X_train.T @ (X_train @ theta - y_train) / len(y_train)",
            "X.T @ (X @ theta - y) / 30",
        ),
        (TRAINER, "y[order[:20]]", "y[:20]"),
        (TRAINER, "steps):\n    theta", "steps, lam=2.5):\n    theta"),
        (
            EPOCHS,
            "for _ in range(20):\n    np.random.shuffle(kept)\n    start = 0",
            "start = 0\nfor _ in range(20):",
        ),
    ],
    ids=["globals", "a split", "a penalty", "one epoch"],
)
def test_right_steps_do_not_vouch_for_what_they_are_taken_on(tmp_path, text, right, slip):
    assert checked(tmp_path, text).conforms
    assert right in text
    assert not checked(tmp_path, text.replace(right, slip)).conforms


def test_no_fix_only_turns_a_shuffle_off(tmp_path):
    text = EPOCHS.replace("shuffle(kept)", "shuffle(X)").replace(
        "kept[start : start + 5]", "slice(start, start + 5)"
    )
    report = checked(tmp_path, text.replace("start < 20", "start < 30"))
    assert report.verdict == "fails"
    assert not report.fix


def test_a_trainer_may_show_the_raw_data_and_train_on_the_scaled(tmp_path):
    text = """
X, scaled = np.c_[np.ones(30), x - x.mean()], (y - y.mean()) / y.std()

def train(xs, ys):
    theta = np.zeros(2)
    for _ in range(300):
        theta = theta - 0.5 * X.T @ (X @ theta - scaled) / len(scaled)
    print(xs, ys, theta)
    return theta

train(x, y)
"""
    assert checked(tmp_path, text).verdict != "fails"
