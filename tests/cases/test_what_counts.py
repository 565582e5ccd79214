"""Which definitions and calls a verdict must answer for, and which it need not."""

import pytest

from tests.cases.test_misreadings import DATA, checked, mended_lines

pytestmark = pytest.mark.thorough

TRAINER = """
def fit(X, y, rate=0.1, steps=50):
    {guard}
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        theta = theta - rate * X.T @ (X @ theta - y) / len(y)
    return theta

theta = fit(X, y)
"""
SOUND = DATA + TRAINER.format(guard="pass")


@pytest.mark.parametrize("way_out", ["return False", "return", "raise SystemExit(1)"])
def test_a_guard_may_refuse_without_raising(tmp_path, way_out):
    text = DATA + TRAINER.format(guard=f"if len(y) < 3 or rate >= 1: {way_out}")
    assert checked(tmp_path, text).conforms


def test_a_step_that_is_left_to_an_unknown_object_is_not_passed_over(tmp_path):
    text = """
def learn(X, y, w, optimiser):
    for _ in range(50):
        slope = X.T @ (X @ w + y)
        w = optimiser.update(w, X.T @ (X @ w - y) * slope)
    return w
"""
    assert checked(tmp_path, SOUND + text).verdict == "not checked"


def test_drawing_a_line_is_no_step(tmp_path):
    text = """
def draw(theta):
    import a_missing_package
    ends = np.array([0, 10])
    heights = theta[0] + theta[1] * ends
    return a_missing_package.line(ends, heights)
"""
    assert checked(tmp_path, SOUND + text).conforms


A_CLASS = """
class Model:
    def fit(self, X, y):
        raise NotImplementedError

class Line({base}):
    def __call__(self, X):
        return X @ self.theta

    def fit(self, X, y, rate=0.1, steps=50):
        self.theta = np.zeros(X.shape[1])
        for _ in range(steps):
            self.theta = self.theta - rate * X.T @ ({predict}(X) - y) / len(y)
"""


@pytest.mark.parametrize(
    ("base", "predict", "verdict"),
    [
        ("Model", "self", "conforms"),
        ("", "self", "not checked"),
        ("Model", "self.forward", "fails"),
    ],
)
def test_a_method_may_be_left_to_a_subclass(tmp_path, base, predict, verdict):
    assert checked(tmp_path, DATA + A_CLASS.format(base=base, predict=predict)).verdict == verdict


@pytest.mark.parametrize(("targets", "verdict"), [("y[:9]", "conforms"), ("y[:9, None]", "fails")])
def test_a_late_call_in_other_shapes_is_judged(tmp_path, targets, verdict):
    text = "def evaluate(X, y):\n    return ((y - X) ** 2).sum() / len(X)\n"
    text += "print(evaluate(X @ theta, y))\n" * 15 + f"print(evaluate(X[:9] @ theta, {targets}))\n"
    report = checked(tmp_path, SOUND + text)
    assert report.verdict == verdict
    assert "times what it should be" not in report.summary


BATCHES = """
def fit(X, y, rate=0.1, batch_size=10):
    theta = np.zeros(X.shape[1])
    for _ in range(20):
        for start in range(0, len(y), batch_size):
            rows, targets = X[start : start + batch_size], y[start : start + batch_size]
            theta = theta - rate * rows.T @ (rows @ theta - targets) / {count}
    return theta

fit(X, y)
"""


@pytest.mark.parametrize(
    ("count", "conforms"), [("len(rows)", True), ("(len(rows) ** 2 / batch_size)", False)]
)
def test_a_short_last_batch_counts_though_its_own_data_has_none(tmp_path, count, conforms):
    assert checked(tmp_path, DATA + BATCHES.format(count=count)).conforms == conforms


KEPT = """
class Line:
    def slope(self, X, y, k):
        errors = X @ self.theta - y
        self.loss[k] = {loss}
        return X.T @ errors / len(y)

    def fit(self, X, y, rate=0.1, steps=50):
        self.theta, self.loss = np.zeros(X.shape[1]), np.zeros(steps)
        for k in range(steps):
            self.theta = self.theta - rate * self.slope(X, y, k)

Line().fit(X, y)
"""


@pytest.mark.parametrize(
    ("loss", "conforms"), [("np.mean(errors**2)", True), ("abs(np.mean(errors))", False)]
)
def test_a_cost_that_a_helper_keeps_counts(tmp_path, loss, conforms):
    assert checked(tmp_path, DATA + KEPT.format(loss=loss)).conforms == conforms


def test_a_module_on_a_path_that_the_script_adds_is_its_authors(tmp_path):
    (tmp_path / "src").mkdir()
    wrong = DATA + TRAINER.format(guard="y = -y").replace("theta = fit(X, y)", "")
    (tmp_path / "src" / "descent.py").write_text(wrong.replace("theta - rate", "theta + rate"))
    text = "import sys\nsys.path.append('src')\nfrom descent import X, fit, y\nfit(X, y)\n"
    assert checked(tmp_path, text).verdict == "fails"


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        (
            """
w = b = dw = 0.0
for _ in range(100):
    db = 0.0
    for i in range(30):
        db += w * x[i] + b - y[i]
        dw += (w * x[i] + b - y[i]) * x[i]
    w, b = w - 0.001 * dw, b - 0.001 * db
""",
            "dw = 0",
        ),
        (
            """
theta = np.zeros(2)
errors = X @ theta - y
first_cost = np.mean(errors**2)
for _ in range(100):
    theta = theta - 0.01 * X.T @ errors / 30
""",
            "errors = X @ theta - y",
        ),
        (
            """
def fit(X, y, rate, steps):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        errors = X @ w + b - y
        w = w - rate * X.T @ errors / len(y)
        b = b + rate * errors.mean()
    return w, b

fit((x - x.mean())[:, None], y - y.mean(), 0.01, 50)
""",
            "b = b - rate * errors.mean()",
        ),
        (
            """
theta, move = np.zeros(2), np.ones(2)
while np.linalg.norm(move) < 1e-6:
    move = 0.1 * X.T @ (X @ theta - y) / 30
    theta = theta - move
""",
            "while np.linalg.norm(move) > 1e-6:",
        ),
    ],
    ids=[
        "a total that is never set back",
        "a line that is due again",
        "hidden by centred data",
        "a loop that is never entered",
    ],
)
def test_a_slip_is_mended(tmp_path, text, mended):
    assert mended_lines(checked(tmp_path, DATA + text)) == [mended]


REPORTED = """
def report(theta):
    print("cost", {cost})

theta = np.zeros(2)
for _ in range(50):
    theta = theta - 0.1 * X.T @ (X @ theta - y) / 30
    report(theta)
"""


@pytest.mark.parametrize(
    ("cost", "conforms"),
    [("np.mean((X @ theta - y) ** 2)", True), ("np.mean(X @ theta - y) ** 2", False)],
)
def test_a_cost_that_a_helper_prints_counts(tmp_path, cost, conforms):
    assert checked(tmp_path, DATA + REPORTED.format(cost=cost)).conforms == conforms


def test_a_call_that_a_guard_turns_down_does_not_stand_for_the_rest(tmp_path):
    text = """
def mse(y, predicted):
    return np.mean((y - predicted) ** 2) if y.shape == predicted.shape else None

print(mse(y, X @ theta))
print(mse(y, y[:3]))
"""
    assert checked(tmp_path, SOUND + text).conforms


def test_every_clause_of_a_stop_rule_is_mended(tmp_path):
    text = """
w = b = 0.0
while True:
    dw, db = np.mean((w * x + b - y) * x), np.mean(w * x + b - y)
    w, b = w - 0.1 * dw, b - 0.1 * db
    if dw < 1e-6 and db < 1e-6:
        break
"""
    assert mended_lines(checked(tmp_path, DATA + text)) == ["if abs(dw) < 1e-6 and abs(db) < 1e-6:"]


@pytest.mark.parametrize(("passes", "conforms"), [("steps", True), ("1, steps", False)])
def test_a_count_that_is_one_short_is_in_doubt(tmp_path, passes, conforms):
    text = f"""
theta, steps = np.zeros(2), 50
for _ in range({passes}):
    theta = theta - 0.1 * X.T @ (X @ theta - y) / 30
"""
    assert checked(tmp_path, DATA + text).conforms == conforms


def test_a_trainer_must_not_lose_its_intercept(tmp_path):
    text = """
def fit(X, y, rate, steps):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        errors = X @ w + b - y
        w, b = w - rate * X.T @ errors / len(y), b - rate * errors.mean()
    return w

fit(np.c_[x, x**2], y, 0.1, 50)
"""
    assert not checked(tmp_path, DATA + text).conforms


def test_a_logistic_model_with_the_same_methods_does_not_hide_a_linear_one(tmp_path):
    model = """
class {name}:
    def predict(self, X):
        return {predictions}

    def fit(self, X, y, rate=0.1, steps=50):
        self.theta = np.zeros(X.shape[1])
        for _ in range(steps):
            self.theta = self.theta - rate * X.T @ (self.predict(X) - y) / len(y)
"""
    linear = model.format(name="Linear", predictions="X @ self.theta")
    logistic = model.format(name="Logistic", predictions="1 / (1 + np.exp(-X @ self.theta))")
    report = checked(tmp_path, DATA + linear + logistic)
    assert report.conforms
    assert "Linear.fit" in {one.function for one in report.bindings}


def test_a_missing_import_that_keeps_the_script_from_training_fails(tmp_path):
    text = """
def fit(xs, ys, rate, steps):
    w = 0.0
    for _ in range(steps):
        w -= rate * sum((w * x - y) * x for x, y in zip(xs, ys)) / len(xs)
    return w

def main():
    xs = np.arange(9.0)
    print(fit(xs, xs**2, 0.01, 50))

main()
"""
    assert mended_lines(checked(tmp_path, text)) == ["import numpy as np"]
