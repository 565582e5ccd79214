"""What must not be taken for something else: a setting, a toy, a spoilt value, or a false fix."""

import pytest

from linreg_spec import check

pytestmark = pytest.mark.thorough

DATA = """\
import numpy as np

x = np.linspace(0.1, 2, 30)
y = 3 * x + 1 + np.cos(9 * x)
X = np.c_[np.ones(30), x]
"""


def checked(folder, text):
    (folder / "work.py").write_text(text, encoding="utf-8")
    return check(folder / "work.py")


def mended_lines(report):
    return [line.strip() for change in report.fix or () for line in change.after]


def test_a_fraction_is_no_count(tmp_path):
    text = """
import numpy as np

def fit(X, y, rate=0.01, max_iter=900, min_change_per_iter=1e-6):
    theta = np.zeros(X.shape[1])
    for _ in range(max_iter):
        step = rate * X.T @ (X @ theta - y) / len(y)
        theta = theta - step
        if np.linalg.norm(step) < min_change_per_iter:
            break
    return theta
"""
    assert checked(tmp_path, text).conforms


def test_a_parabola_at_many_rates_is_no_broadcast(tmp_path):
    text = """
import numpy as np

x, rates = 10, np.arange(100, 1, -1) * 0.01
for i in range(1000):
    slope = 2 * x
    x = x - rates * slope
"""
    report = checked(tmp_path, text)
    assert not report.failures("error") and not any("failed" in note for note in report.notes)


def test_the_intercept_among_the_slopes_does_not_conform(tmp_path):
    text = """
import numpy as np

class Model:
    def fit(self, X, y, rate=0.01, steps=500):
        A, w = np.c_[np.ones(len(X)), X], np.zeros(X.shape[1] + 1)
        for _ in range(steps):
            w = w - rate * A.T @ (A @ w - y) / len(y)
        self.weights_, self.intercept_, self.coef_ = w, w[0], w[{}]
"""
    assert checked(tmp_path, text.format("1:")).conforms
    assert not checked(tmp_path, text.format(":-1")).conforms


def test_a_missing_import_is_told_as_a_crash(tmp_path):
    text = """
def fit(X, y, rate, steps):
    theta = np.zeros(2)
    for _ in range(steps):
        theta = theta - rate * X.T @ (X @ theta - y) / len(y)
    return theta

fit(X, y, 0.1, 900)
"""
    report = checked(tmp_path, DATA.replace("import numpy as np", "") + text)
    assert "NameError" in report.summary and mended_lines(report) == ["import numpy as np"]


def test_a_comment_does_not_let_a_fix_silence_its_line(tmp_path):
    text = """
theta = np.zeros(2)
for _ in range(900):
    gradient = X.T @ (X @ theta - y) / 30
    gradient.fill(0)  # ready for the next pass
    theta = theta - 0.1 * gradient
"""
    lines = mended_lines(checked(tmp_path, DATA + text))
    assert all("gradient.fill(0)" in line or "theta = " in line for line in lines)


def test_swapped_results_are_mended_where_they_are_unpacked(tmp_path):
    text = """
def slopes(x, y, w, b):
    errors = w * x + b - y
    return np.mean(errors), np.mean(errors * x)

def fit(x, y, w, b, rate, steps, derivative):
    for _ in range(steps):
        dw, db = derivative(x, y, w, b)
        w, b = w - rate * dw, b - rate * db
    return w, b

fit(x, y, 0, 0, 0.1, 900, slopes)
"""
    assert mended_lines(checked(tmp_path, DATA + text)) == ["db, dw = derivative(x, y, w, b)"]


def test_a_fix_does_not_step_at_a_wild_rate(tmp_path):
    text = """
def plain(theta):
    for _ in range(900):
        theta = theta - 0.1 * X.T @ (X @ theta - y) / 30
    return theta

def scheduled(theta, t0=5, t1=50.0):
    for t in range(60):
        eta = t0 / (t + t1)
        theta = theta - t * X.T @ (X @ theta - y) / 30
    return theta

plain(np.zeros(2)), scheduled(np.zeros(2))
"""
    (line,) = mended_lines(checked(tmp_path, DATA + text))
    assert "- eta *" in line


BATCHES = """
def batches(order, size):
    for first in range(0, 30, size):
        rows = order[first : first + size]
        yield x[rows], y[rows]

def fit(rate, size, epochs):
    w, b, costs = 0.0, 0.0, []
    for _ in range(epochs):
        for xs, ys in batches(np.random.permutation(30), size):
            errors = w * xs + b - ys
            dw, db = np.mean(errors * xs), np.mean(errors)
            w, b = w - rate * dw, b - rate * db
        cost = np.mean((w * x + b - y) ** 2)
        costs.append(cost)
    return w, b, costs

fit(0.05, 5, 40)
"""


def test_an_epochs_cost_is_mended_where_it_stands(tmp_path):
    report = checked(tmp_path, DATA + BATCHES.replace("w * x + b - y", "w * x - y"))
    (line,) = mended_lines(report)
    assert line.startswith("cost = ") and "+ b" in line


def test_a_stray_step_goes_back_among_its_batches(tmp_path):
    report = checked(tmp_path, DATA + BATCHES.replace("    w, b = w -", "w, b = w -"))
    assert mended_lines(report) == ["w, b = w - rate * dw, b - rate * db"]


def test_a_slip_in_adagrad_at_a_rate_of_one_is_mended(tmp_path):
    text = """
b, w, rate, lr_b, lr_w = -2.0, 5.0, 1, 0, 0
for _ in range(900):
    db, dw = np.sum(b + w * x - y), np.sum((b + w * x - y) * x)
    lr_b = lr_b + db**2
    lr_w = lr_w + db**2
    b = b - rate / np.sqrt(lr_b) * db
    w = w - rate / np.sqrt(lr_w) * dw
"""
    assert mended_lines(checked(tmp_path, DATA + text)) == ["lr_w = lr_w + dw**2"]


def test_a_slip_under_a_schedule_by_steps_is_mended(tmp_path):
    text = """
theta, t0, t1 = np.zeros(2), 5, 50
for epoch in range(50):
    for i in range(30):
        k = np.random.randint(30)
        row, target = X[k], y[i]
        theta = theta - t0 / (epoch * 30 + i + t1) * row * (row @ theta - target)
"""
    assert mended_lines(checked(tmp_path, DATA + text)) == ["row, target = X[k], y[k]"]


SPLIT = """
split, chosen = 24, np.random.default_rng(0).permutation(30)[:21]
theta = np.zeros(2)
for _ in range(100):
    theta = theta - 0.1 * X[{rows}].T @ (X[{rows}] @ theta - y[{rows}]) / len(y[{rows}])
    test_loss = np.mean((X[{rest}] @ theta - y[{rest}]) ** 2)
"""


@pytest.mark.parametrize(
    ("rows", "rest", "conforms"),
    [
        (":split", "split:", True),
        (":20", "20:", True),
        ("chosen", "chosen", True),
        (":20", ":20", False),
        (":29", ":29", False),
        (":8", ":8", False),
    ],
)
def test_a_loop_may_split_its_own_rows(tmp_path, rows, rest, conforms):
    assert checked(tmp_path, DATA + SPLIT.format(rows=rows, rest=rest)).conforms == conforms


A_CLASS = """
class Line:
    def __init__(self, rate=0.01):
        self.rate = {rate}

    def prepare(self, X, fit=False):
        if fit:
            self.low, self.high = X.min(axis=0), X.max(axis=0)
        return np.c_[np.ones(len(X)), (X - self.low) / (self.high - self.low)]

    def fit(self, X, y, epochs):
        A = self.prepare(X, fit=True)
        self.theta = np.zeros(A.shape[1])
        for _ in range({count}):
            self.theta -= self.rate * A.T @ (A @ self.theta - y) / len(y)
        return self

    def predict(self, X):
        return self.prepare(X) @ self.theta

Line(rate=0.5).fit(x[:, None], y, 200).predict(x[:3, None])
"""


@pytest.mark.parametrize(
    ("rate", "count", "conforms"),
    [("rate", "epochs", True), ("0.01", "epochs", False), ("rate", "len(y)", False)],
)
def test_a_trainer_must_heed_its_settings(tmp_path, rate, count, conforms):
    assert checked(tmp_path, DATA + A_CLASS.format(rate=rate, count=count)).conforms == conforms


@pytest.mark.parametrize(
    "text",
    [
        """
def descend(rate):
    theta = np.zeros(2)
    while True:
        theta = theta - rate * X.T @ (X @ theta - y) / 30
        yield theta

path = [theta for theta, _ in zip(descend(0.1), range(200))]
""",
        """
def descend(x, y, rate, iterations):
    w, b = np.zeros(iterations), np.zeros(iterations)
    for i in range(1, iterations):
        errors = w[i - 1] * x + b[i - 1] - y
        w[i] = w[i - 1] - rate * np.mean(errors * x)
        b[i] = b[i - 1] - rate * np.mean(errors)
    return w, b

descend(x, y, 0.1, 200)
""",
    ],
    ids=["yielded", "filled in"],
)
def test_a_trainer_may_give_its_whole_path(tmp_path, text):
    assert checked(tmp_path, DATA + text).conforms


@pytest.mark.parametrize(("back", "conforms"), [("/= x.max()", True), ("*= x.max()", False)])
def test_what_an_object_does_to_theta_afterwards_must_unscale_it(tmp_path, back, conforms):
    text = f"""
class Line:
    def train(self, x, y):
        self.w = self.b = 0.0
        share = x / x.max()
        for _ in range(500):
            errors = self.w * share + self.b - y
            self.w, self.b = self.w - 0.5 * np.mean(errors * share), self.b - 0.5 * errors.mean()
        self.w {back}

Line().train(x, y)
"""
    assert checked(tmp_path, DATA + text).conforms == conforms


RIDGE = """
def descend(X, y, lam):
    theta = np.zeros(X.shape[1])
    for _ in range(200):
        theta = theta - 0.1 * (X.T @ (X @ theta - y) / len(y) {sign} lam * theta)
    return theta

"""


def test_a_learning_curve_may_start_from_one_row(tmp_path):
    curve = "curve = [descend(X[5:k], y[5:k], 0.3) for k in range(6, 16)]"
    assert checked(tmp_path, DATA + RIDGE.format(sign="+") + curve).conforms


def test_a_sweep_from_zero_keeps_its_fix(tmp_path):
    sweep = "tried = [descend(X, y, lam) for lam in (0, 0.03, 0.2)]"
    (line,) = mended_lines(checked(tmp_path, DATA + RIDGE.format(sign="-") + sweep))
    assert line.endswith("+ lam * theta)")


def test_a_last_batch_may_be_empty(tmp_path):
    text = """
theta = np.zeros(2)
for epoch in range(50):
    for k in range(len(y) // 10 + 1):
        rows, targets = X[10 * k : 10 * k + 10], y[10 * k : 10 * k + 10]
        theta = theta - 0.01 * rows.T @ (rows @ theta - targets)
"""
    assert checked(tmp_path, DATA + text).conforms


def test_a_cost_may_be_in_the_targets_own_units(tmp_path):
    text = """
scaled, theta = (y - y.mean()) / y.std(), np.zeros(2)
for _ in range(100):
    theta = theta - 0.1 * X.T @ (X @ theta - scaled) / 30
    mse = np.mean((X @ theta * y.std() + y.mean() - y) ** 2)
"""
    assert checked(tmp_path, DATA + text).conforms


def test_a_rate_is_not_taken_for_theta(tmp_path):
    text = """
import numpy as np

class Model:
    def __init__(self, width, lr=0.01):
        self.lr, self.theta = lr, np.zeros((1, width))

    def predict(self, X):
        return X.dot(self.theta.T)
"""
    assert checked(tmp_path, text).verdict != "fails"


def test_a_fix_aims_at_the_targets(tmp_path):
    text = """
e = np.cos(9 * x)
w = b = 0.0
for _ in range(100):
    errors = w * x + b - w
    w, b = w - 0.1 * np.mean(errors * x), b - 0.1 * np.mean(errors)
"""
    assert mended_lines(checked(tmp_path, DATA + text)) == ["errors = w * x + b - y"]
