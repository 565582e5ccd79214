"""Sound habits that must not cost a verdict, and a slip beside each that must not hide in it."""

import pytest

from linreg_spec import check

pytestmark = pytest.mark.thorough

DATA = """\
import numpy as np

x = np.linspace(0.1, 2, 30)
y = 3 * x + 1 + np.cos(9 * x)
X = np.c_[np.ones(30), x]
"""
A_HELPER_FOR_EACH_PART = """
def cost(b0, b1, x, y):
    return np.mean((b0 + b1 * x - y) ** 2)

def slope_of(b0, b1, by):
    total = 0
    for i in range(len(x)):
        total += (b0 + b1 * x[i] - y[i]) * by[i]
    return total / len(x)

def moved(value, slope, rate):
    return value - rate * slope

b0 = b1 = 0
loss, pre_loss = 1, 2
while abs(loss - pre_loss) > 1e-9:
    g0, g1 = slope_of(b0, b1, X[:, 0]), slope_of(b0, b1, x)
    b0 = moved(b0, g0, 0.2)
    b1 = moved(b1, g1, 0.2)
    pre_loss = loss
    loss = cost(b0, b1, x, y)
"""
A_RELATIVE_STOP = """
theta, loss = np.zeros(2), []
for i in range(5000):
    miss = X @ theta - y
    theta = theta - 0.2 * X.T @ miss / 30
    loss.append(np.mean(miss**2))
    relative_loss = abs(loss[i] - loss[i - 1]) / loss[i] * 100
    if i and relative_loss < 1e-6:
        break
"""
A_PRODUCT_BY_HAND = (
    A_RELATIVE_STOP
    + """
gram = np.zeros((2, 2))
for r in range(gram.shape[0]):
    for c in range(gram.shape[1]):
        total = 0
        for k in range(len(X)):
            total += X[k, r] * X[k, c]
        gram[r, c] = total
"""
)
A_SURFACE = (
    A_RELATIVE_STOP
    + """
def loss_surface(x, y, slopes, intercepts):
    heights = np.zeros((len(slopes), len(intercepts)))
    for i, w in enumerate(slopes):
        for j, b in enumerate(intercepts):
            heights[i, j] = np.mean((w * x + b - y) ** 2)
    return heights

loss_surface(x, y, np.linspace(0, 5, 12), np.linspace(0, 2, 12))
"""
)
COSTS_ON_REQUEST = """
class Line:
    def __init__(self, rate=0.1, steps=100):
        self.rate, self.steps, self.m, self.b = rate, steps, 0, 0

    def fit(self, X, Y, keep=False):
        self.m, self.n = X.shape
        self.W, self.b, self.losses = np.zeros(self.n), 0, np.empty(self.steps)
        for i in range(self.steps):
            Y_pred = self.predict(X)
            self.W = self.W - self.rate * X.T @ (Y_pred - Y) / self.m
            self.b = self.b - self.rate * np.sum(Y_pred - Y) / self.m
            if keep:
                self.losses[i] = self.mse(Y, Y_pred)

    def predict(self, X):
        return X @ self.W + self.b

    def mse(self, Y_true, Y_pred):
        return np.sum((Y_true - Y_pred) ** 2) / self.m
"""
A_START_FAR_AWAY = """
class Line:
    def __init__(self, epochs, rate):
        self.epochs, self.rate, self.m, self.b = epochs, rate, 100, -120

    def fit(self, x, y):
        for _ in range(self.epochs):
            miss = y - self.m * x.ravel() - self.b
            self.b, self.m = self.b + self.rate * miss.sum(), self.m + self.rate * miss @ x.ravel()

    def predict(self, x):
        return self.m * x + self.b

Line(2000, 0.005).fit(x[:, None], y)
"""
A_CAP_BEHIND_A_THRESHOLD = """
class Line:
    def __init__(self, rate):
        self.rate, self.w, self.b, self.most, self.threshold = rate, 0.0, 0.0, 1000, 0.05

    def mse(self, x, y):
        return np.mean((self.w * x + self.b - y) ** 2)

    def fit(self, x, y):
        count, done = 0, False
        while not done and count < self.most:
            count, before, miss = count + 1, self.mse(x, y), self.w * x + self.b - y
            self.b -= self.rate * miss.mean()
            self.w -= self.rate * (miss * x).mean()
            done = before - self.mse(x, y) < self.threshold

Line(0.4).fit(x, y)
"""
ONE_ROW_AT_A_TIME = """
def loss(x, y):
    return (x * w - y) * (x * w - y)

w = 10
for epoch in range(10):
    for k in range(len(x)):
        w = w - 0.01 * (w * x[k] - y[k]) * x[k]
"""
BATCHES = """
def descend(X, y, rate=0.1, epochs=20, batch_size=5):
    theta, losses, order = np.zeros(X.shape[1]), [], np.random.permutation(len(y))
    X, y = X[order], y[order]
    for _ in range(epochs):
        for i in range(0, len(y), batch_size):
            miss = X[i : i + batch_size] @ theta - y[i : i + batch_size]
            losses.append(np.mean(miss**2))
            theta = theta - rate * X[i : i + batch_size].T @ miss / len(miss)
    return theta

descend(X, y)
"""
KEEPS_THE_BEST = """
def train(X, y, rate=0.1, epochs=400, patience=10):
    w = np.zeros(X.shape[1])
    best_w, best_loss, wait = w.copy(), np.inf, 0
    for _ in range(epochs):
        loss = np.mean((X @ w - y) ** 2)
        if loss < best_loss:
            best_w, best_loss, wait = w.copy(), loss, 0
        else:
            wait += 1
            if wait >= patience:
                break
        w = w - rate * 2 * X.T @ (X @ w - y) / len(y)
    return best_w

train(X, y)
"""
A_FLAG_TO_STOP = """
b = w = 0.0
for _ in range(9000):
    miss = b + w * x - y
    new_b, new_w = b - 0.1 * miss.mean(), w - 0.1 * (miss * x).mean()
    done = abs(new_b - b) < 1e-7 and abs(new_w - w) < 1e-7
    b, w = new_b, new_w
    if done:
        break
"""
RIDGE_BY_A_METHOD = """
class Ridge:
    def __init__(self, rate=0.05, steps=200, l2=0.5):
        self.rate, self.steps, self.l2 = rate, steps, l2

    def fit(self, X, y):
        self.X, self.y, self.W, self.b = X, y, np.zeros(X.shape[1]), 0
        for _ in range(self.steps):
            self.update()

    def update(self):
        miss = self.X @ self.W + self.b - self.y
        self.W = self.W - self.rate * (self.X.T @ miss + self.l2 * self.W) / len(miss)
        self.b = self.b - self.rate * miss.mean()

Ridge().fit(np.c_[x, np.sin(5 * x), np.cos(3 * x)], y)
"""
A_COST_THAT_IS_PASSED_IN = """
def cost(X, y, theta, lam):
    size = 0
    for j in range(len(theta)):
        size += theta[j] ** 2
    return (np.sum((X @ theta - y) ** 2) + lam * size) / (2 * len(y))

def descend(X, y, measure, rate, steps, lam):
    theta, costs = np.zeros(X.shape[1]), []
    for _ in range(steps):
        theta = theta - rate * (X.T @ (X @ theta - y) + lam * theta) / len(y)
        costs.append(measure(X, y, theta, lam))
    return theta, costs

descend(np.c_[X, np.sin(5 * x)], y, cost, 0.1, 100, 0.7)
"""
MOMENTUM = """
theta, v, gamma = np.zeros(2), np.zeros(2), 0.9
for _ in range(200):
    g = X.T @ (X @ theta - y) / len(y)
    v = gamma * v + 0.05 * g
    theta = theta - v
"""
A_GUARD_AGAINST_DIVERGENCE = """
def descend(X, y, rate=0.1, steps=200):
    theta, costs = np.zeros(X.shape[1]), []
    for _ in range(steps):
        theta = theta - rate * X.T @ (X @ theta - y) / len(y)
        costs.append(np.mean((X @ theta - y) ** 2))
        if costs[-1] > 1e10:
            break
    return theta, costs

descend(X, y)
"""
CENTRED = """
class Line:
    def __init__(self, rate=0.1, steps=300):
        self.rate, self.steps = rate, steps

    def fit(self, X, y):
        middle, level, w = X.mean(axis=0), y.mean(), np.zeros(X.shape[1])
        Xc, yc = X - middle, y - level
        for _ in range(self.steps):
            w = w - self.rate * Xc.T @ (Xc @ w - yc) / len(y)
        self.coef_, self.intercept_ = w, level - middle @ w

    def predict(self, X):
        return X @ self.coef_ + self.intercept_

Line().fit(np.c_[x, np.sin(5 * x)], y)
"""
A_CLOSURE = """
def error_on(X, y):
    n = len(y)
    def rmse(theta):
        return np.sqrt(np.sum((X @ theta - y) ** 2) / n)
    return rmse

def descend(X, y, rate, tolerance=None):
    theta, error = np.zeros(X.shape[1]), error_on(X, y)
    if tolerance is None:
        for _ in range(100):
            theta = theta - rate * (X.T @ (X @ theta - y)) / len(y)
        return theta
    while True:
        before = error(theta)
        theta = theta - rate * X.T @ (X @ theta - y) / len(y)
        if abs(before - error(theta)) < tolerance:
            return theta

descend(X, y, 0.1, 1e-9)
"""
KEPT_IN_ITS_HISTORY = """
path = np.zeros((201, 2))
for i in range(200):
    path[i + 1] = path[i] - 0.2 * X.T @ (X @ path[i] - y) / 30

trail = [np.zeros(2)]
for epoch in range(5):
    for row in np.random.permutation(30):
        moved = trail[-1] - 0.05 * (X[row] @ trail[-1] - y[row]) * X[row]
        trail.append(moved)
"""
SEVERAL_TARGETS = """
Y, W = np.c_[y, np.sin(x), 2 - x**2], np.zeros((2, 3))
for _ in range(300):
    miss = X @ W - Y
    loss = np.mean(miss**2)
    W = W - 0.3 * 2 * X.T @ miss / miss.size
"""
A_PARABOLA_FIRST = (
    """
point, points = 5.0, [5.0, 4.0]
for _ in range(50):
    point = point - 0.1 * (2 * point + 2)
    points.append(point)
"""
    + A_RELATIVE_STOP
)
A_PENALTY_APART = """
theta, strength = np.zeros(2), 0.1
for _ in range(200):
    miss = X @ theta - y
    weight_loss = strength * theta @ theta
    loss = np.mean(miss**2) + weight_loss
    theta = theta - 0.1 * (2 * X.T @ miss / 30 + 2 * strength * theta)
"""
EPOCHS_WITH_A_STOP = """
theta, before = np.zeros(2), 0
for epoch in range(500):
    sum_error = 0
    for i in range(30):
        miss = X[i] @ theta - y[i]
        sum_error += miss**2
        theta = theta - 0.002 * miss * X[i]
    print(sum_error)
    if abs(before - sum_error) < 1e-6:
        break
    before = sum_error
"""
A_CLASS_WITHOUT_DATA = """
class Line:
    def train(self, X, y, rate=0.01, steps=100):
        self.w, self.b = np.zeros(X.shape[1]), 0.0
        for _ in range(steps):
            miss = np.dot(X, self.w) + self.b - y
            self.w = self.w - rate * np.dot(X.T, miss) / len(y)
            self.b = self.b - rate * np.mean(miss)

    def predict(self, X):
        return X @ self.w + self.b
"""
A_THRESHOLD_THAT_MAY_ALLOW_NO_STEP = """
def descend(X, y, rate, threshold, most):
    theta, count, change = np.zeros(X.shape[1]), 0, 1
    while count < most and change > threshold:
        slope = X.T @ (X @ theta - y) / len(y)
        theta, count, change = theta - rate * slope, count + 1, np.abs(slope).max()
    print(slope)
    return theta

descend(X, y, 0.1, 1e-9, 5000)
"""
A_STOP_RULE_IN_A_HELPER = """
def change(new, old):
    return np.abs(new - old).max()

def descend(x, y, rate, tolerance):
    trail = [np.zeros(2)]
    while True:
        miss = trail[-1][0] * x + trail[-1][1] - y
        theta = trail[-1] - rate * np.array([np.mean(miss * x), np.mean(miss)])
        trail.append(theta)
        if change(theta, trail[-2]) <= tolerance:
            return theta

descend(x, y, 0.1, 1e-6)
"""
SETTINGS_FROM_THE_CALLERS_FRAME = """
import inspect

class Settings:
    def keep(self):
        vars(self).update(inspect.currentframe().f_back.f_locals)

class Line(Settings):
    def __init__(self, rate, steps):
        self.keep()

    def fit(self, X, y):
        self.theta = np.zeros(X.shape[1])
        for _ in range(self.steps):
            self.theta = self.theta - self.rate * X.T @ (X @ self.theta - y) / len(y)

Line(0.1, 50).fit(X, y)
"""
A_METHOD_BY_MATCH = """
def descend(X, y, rate, batch_size, way):
    theta = np.zeros(X.shape[1])
    for _ in range(50):
        match way:
            case "all":
                theta = theta - rate * X.T @ (X @ theta - y) / len(y)
            case "batches":
                for rows in np.array_split(np.arange(len(y)), -(-len(y) // batch_size)):
                    miss = X[rows] @ theta - y[rows]
                    theta = theta - rate * X[rows].T @ miss / len(rows)
    return theta

descend(X, y, 0.1, 5, "all")
"""
A_LOGGER = (
    """
class Log:
    count, losses = 0, []

    def add_loss(self, loss):
        self.count = self.count + 1
        self.losses.append(loss)

Log().add_loss(1.5)
"""
    + A_RELATIVE_STOP
)
COSTS_IN_CONTAINERS = """
import logging

theta, records, listed, joined = np.zeros(2), [], [], np.array([])
for i in range(100):
    miss = X @ theta - y
    records.append({"step": i, "error": np.sqrt(np.mean(miss**2))})
    listed += [np.sum(miss**2)]
    joined = np.append(joined, np.mean(np.square(miss)))
    logging.info("%s", (miss**2).mean())
    theta = theta - 0.2 * X.T @ miss / 30
"""
A_LIST_OF_BATCHES = """
theta, batches = np.zeros(2), [(X[i : i + 5], y[i : i + 5]) for i in range(0, 30, 5)]
for _ in range(20):
    for rows, wanted in batches:
        theta = theta - 0.1 * rows.T @ (rows @ theta - wanted) / len(rows)
"""
A_SLOPE_IN_CLOSED_FORM = (
    """
def slope(x, y):
    return np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)

print(slope(x, y))
"""
    + A_RELATIVE_STOP
)
SCALED_WITH_NO_INTERCEPT_IN_THE_LOOP = """
def fit(X, y, rate=0.1, steps=300):
    middle, spread = X.mean(0), X.std(0)
    Z, w = (X - middle) / spread, np.zeros(X.shape[1])
    for _ in range(steps):
        w -= rate * Z.T @ (Z @ w - (y - y.mean())) / len(y)
    return w / spread, y.mean() - w / spread @ middle

fit(np.c_[x, np.cos(3 * x)], y)
"""
A_STEP_THAT_RETURNS_ITS_COST = """
class Line:
    def __init__(self, rate=0.1):
        self.w, self.b, self.rate = np.zeros(2), 0.0, rate

    def __call__(self, X):
        return X @ self.w + self.b

    def partial_fit(self, X, y):
        miss = self(X) - y
        self.w -= self.rate * X.T @ miss / len(y)
        self.b -= self.rate * miss.mean()
        return (miss**2).mean()

line = Line()
losses = [line.partial_fit(np.c_[x, np.cos(3 * x)], y) for _ in range(9)]
"""
A_STOP_NOW_AND_THEN = """
theta, last = np.zeros(2), np.inf
for i in range(5000):
    theta = theta - 0.2 * X.T @ (X @ theta - y) / 30
    if i % 10 == 0:
        cost = np.mean((X @ theta - y) ** 2)
        if i >= 0 and last - cost < 1e-9 * cost:
            break
        last = cost
"""
PREDICTS_FROM_RAW_ROWS = (
    A_RELATIVE_STOP
    + """
def predict(rows, theta):
    return theta[0] + rows @ theta[1:]

predict(x[:4, None], theta)
"""
)
COLUMNS_OF_A_FRAME = """
import pandas as pd

table, w, b = pd.DataFrame({"x": x, "y": y}), 0.0, 0.0
for _ in range(100):
    table["miss"] = w * table.x + b - table.y
    w -= 0.1 * (table.miss * table.x).mean()
    b -= 0.1 * table.miss.mean()
"""
HABITS = {name: text for name, text in globals().items() if name.isupper() and name != "DATA"}


def checked(folder, text):
    (folder / "work.py").write_text(DATA + text, encoding="utf-8")
    return check(folder / "work.py")


@pytest.mark.parametrize("habit", HABITS)
def test_it_conforms(habit, tmp_path):
    report = checked(tmp_path, HABITS[habit])
    assert report.conforms, report


@pytest.mark.parametrize(
    ("habit", "right", "wrong"),
    [
        ("A_HELPER_FOR_EACH_PART", "total += (b0", "total = (b0"),
        ("A_RELATIVE_STOP", "X.T @ miss", "np.sum(miss)"),
        ("A_RELATIVE_STOP", "X.T @ miss", "X.T @ np.abs(miss)"),
        ("A_RELATIVE_STOP", "np.mean(miss**2)", "np.mean(miss) ** 2"),
        ("COSTS_ON_REQUEST", "np.sum(Y_pred - Y)", "np.sum(Y - Y_pred)"),
        ("A_START_FAR_AWAY", "x.ravel() - self.b", "x.ravel()"),
        ("ONE_ROW_AT_A_TIME", "w = w - ", "w = w + "),
        ("RIDGE_BY_A_METHOD", "miss + self.l2", "miss - self.l2"),
        ("A_COST_THAT_IS_PASSED_IN", "size += theta", "size = theta"),
        ("A_FLAG_TO_STOP", "abs(new_b - b) < 1e-7 and abs(new_w - w)", "b - new_b"),
    ],
)
def test_a_slip_in_it_is_mended(habit, right, wrong, tmp_path):
    report = checked(tmp_path, HABITS[habit].replace(right, wrong))
    assert report.verdict == "fails", report
    (change,) = report.fix
    assert wrong in change.before[0]
    assert ("abs" in change.after[0]) == ("abs" in right)


@pytest.mark.parametrize(
    ("habit", "right", "wrong"),
    [
        ("ONE_ROW_AT_A_TIME", "range(len(x))", "range(10)"),
        ("BATCHES", "X[order], y[order]", "X[order], y"),
        ("BATCHES", "range(epochs)", "range(2)"),
        ("BATCHES", "i + batch_size]", "i + batch_size - 1]"),
        ("KEEPS_THE_BEST", "loss < best_loss", "loss > best_loss"),
        ("A_FLAG_TO_STOP", "0.1 * miss.mean()", "(1 // 10) * miss.mean()"),
        ("CENTRED", "level - middle @ w", "level + middle @ w"),
        ("MOMENTUM", "theta - v", "theta - 0.05 * g"),
        ("BATCHES", "np.mean(miss**2)", "np.mean(miss) ** 2"),
        ("BATCHES", "len(y), batch_size)", "len(y))"),
        ("A_CLOSURE", "** 2) / n", "** 2) * n"),
        ("A_CLOSURE", "(X.T @ (X @ theta - y))", "(X.T @ (X @ theta + y))"),
        ("KEPT_IN_ITS_HISTORY", "X @ path[i]", "X @ path[0]"),
        ("KEPT_IN_ITS_HISTORY", "X[row] @ trail[-1]", "X[row] @ trail[0]"),
        ("SEVERAL_TARGETS", "X.T @ miss /", "X.T @ miss[:, ::-1] /"),
        ("SEVERAL_TARGETS", "np.mean(miss**2)", "np.mean(miss) ** 2"),
        ("A_PENALTY_APART", "+ weight_loss", "- weight_loss"),
        ("A_PENALTY_APART", "np.mean(miss**2) + weight_loss", "0.0; print(loss)"),
        ("EPOCHS_WITH_A_STOP", "sum_error += miss", "sum_error = miss"),
        ("EPOCHS_WITH_A_STOP", "abs(before - sum_error)", "before - sum_error"),
        ("A_CLASS_WITHOUT_DATA", "X @ self.w +", "X * self.w +"),
        ("A_CLASS_WITHOUT_DATA", "- rate *", "- steps *"),
        ("SCALED_WITH_NO_INTERCEPT_IN_THE_LOOP", "- w / spread @", "- w @"),
        ("A_STEP_THAT_RETURNS_ITS_COST", "self.b -=", "self.b +="),
        ("A_STEP_THAT_RETURNS_ITS_COST", "(miss**2).mean()", "miss.mean() ** 2"),
        ("A_STOP_NOW_AND_THEN", "last - cost", "cost - last"),
        ("PREDICTS_FROM_RAW_ROWS", "theta[0] + rows @ theta[1:]", "theta[1] + rows @ theta[:1]"),
        ("COLUMNS_OF_A_FRAME", "table.miss * table.x", "table.miss * table.y"),
        ("A_HELPER_FOR_EACH_PART", "    pre_loss = loss\n", ""),
        ("COSTS_IN_CONTAINERS", "np.sqrt(np.mean(miss**2))", "np.sqrt(np.sum(miss) ** 2 / 30)"),
        ("COSTS_IN_CONTAINERS", "[np.sum(miss**2)]", "[np.sum(miss) ** 2]"),
        ("COSTS_IN_CONTAINERS", "np.mean(np.square(miss))", "np.square(np.sum(miss)) / 30"),
        ("COSTS_IN_CONTAINERS", "(miss**2).mean()", "miss.sum() ** 2 / 30"),
        ("A_LIST_OF_BATCHES", "theta - wanted", "theta - wanted[::-1]"),
        ("A_SLOPE_IN_CLOSED_FORM", "(y - y.mean())) /", "(y - x)) /"),
        ("A_METHOD_BY_MATCH", "theta - y[rows]", "theta + y[rows]"),
        ("A_METHOD_BY_MATCH", "-(-len(y) // batch_size)", "batch_size"),
        ("A_STOP_RULE_IN_A_HELPER", "np.abs(new - old)", "(new - old)"),
    ],
)
def test_a_slip_beside_right_steps_does_not_conform(habit, right, wrong, tmp_path):
    assert not checked(tmp_path, HABITS[habit].replace(right, wrong)).conforms


def test_a_search_by_trial_is_not_blamed_as_a_descent(tmp_path):
    text = """
def loss(x, y, w, b):
    return np.mean((w * x + b - y) ** 2)

def train(x, y, steps, rate):
    w = b = 0
    for _ in range(steps):
        now = loss(x, y, w, b)
        if loss(x, y, w + rate, b) < now:
            w += rate
        elif loss(x, y, w - rate, b) < now:
            w -= rate
        elif loss(x, y, w, b + rate) < now:
            b += rate
    return w, b

train(x, y, 1000, 0.01)
"""
    assert checked(tmp_path, text).verdict != "fails"


def test_a_slope_that_is_given_is_not_blamed_for_staying(tmp_path):
    text = """
class Height:
    def __init__(self, rate, epochs):
        self.m, self.b, self.rate, self.epochs = 2.75, -12, rate, epochs

    def fit(self, X, y):
        for _ in range(self.epochs):
            self.b = self.b + self.rate * 2 * np.sum(y - self.m * X.ravel() - self.b)

Height(0.005, 50).fit(x.reshape(-1, 1), y)
"""
    assert checked(tmp_path, text).conforms


@pytest.mark.parametrize(("sign", "verdict"), [("-", "conforms"), ("+", "fails")])
def test_a_trainer_may_decline_a_step_that_goes_uphill(tmp_path, sign, verdict):
    text = f"""
def fit(X, y, rate, steps):
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        trial = theta {sign} rate * X.T @ (X @ theta - y) / len(y)
        if np.sum((X @ trial - y) ** 2) < np.sum((X @ theta - y) ** 2):
            theta = trial
        else:
            break
    return theta

fit(X, y, 0.1, 300)
"""
    assert checked(tmp_path, text).verdict == verdict


def test_a_cost_may_be_printed_in_other_units(tmp_path):
    text = """
y = 1e5 * y
w = b = 0
for i in range(200):
    miss = y - w * x - b
    cost = np.mean(miss**2)
    w, b = w + 0.002 * np.mean(miss * x), b + 0.002 * np.mean(miss)
    print(cost / 100000)
"""
    assert checked(tmp_path, text).verdict == "conforms"


def test_a_short_batch_that_its_own_data_never_leaves_is_only_a_warning(tmp_path):
    text = """
def train(X, y, epochs, batch_size):
    theta = np.zeros(2)
    for _ in range(epochs):
        for i in range(len(y) // batch_size):
            rows = slice(i * batch_size, (i + 1) * batch_size)
            theta = theta - 0.1 * X[rows].T @ (X[rows] @ theta - y[rows]) / batch_size
    return theta

train(X, y, 50, 10)
"""
    assert checked(tmp_path, text).verdict == "conforms"


def test_a_file_of_the_same_name_in_a_folder_above_is_no_part_of_it(tmp_path):
    text = """
theta = np.zeros(2)
for _ in range(200):
    theta = theta - 0.1 * X.T @ (X @ theta - y) / 30
"""
    (tmp_path / "work.py").write_text(DATA + text.replace("- 0.1", "+ 0.1"), encoding="utf-8")
    (tmp_path / "inner").mkdir()
    assert checked(tmp_path / "inner", text).verdict == "conforms"


@pytest.mark.parametrize(
    ("cost", "verdict"),
    [("np.sum((X @ theta - y) ** 2)", "conforms"), ("np.sum(X @ theta - y) ** 2", "fails")],
)
def test_a_cost_that_is_printed_after_the_loop_is_judged(tmp_path, cost, verdict):
    text = f"""
theta = np.zeros(2)
for _ in range(40):
    theta = theta - 0.1 * X.T @ (X @ theta - y) / 30
print({cost} / 60, theta @ theta)
"""
    assert checked(tmp_path, text).verdict == verdict


def test_a_parameter_that_each_pass_sets_afresh_is_a_slip(tmp_path):
    text = """
w = 0
for _ in range(200):
    b = 0
    miss = w * x + b - y
    w -= 0.1 * np.mean(miss * x)
    b -= 0.1 * np.mean(miss)
"""
    report = checked(tmp_path, text)
    assert report.verdict == "fails"
    assert report.fix


def test_a_gradient_that_each_pass_sets_afresh_is_none(tmp_path):
    text = """
theta, v = np.zeros(2), np.zeros(2)
for _ in range(200):
    g = X.T @ (X @ theta - y) / 30
    v = g + 0.9 * v
    theta = theta - 0.1 * v
"""
    assert checked(tmp_path, text).verdict == "conforms"


def test_a_slip_in_a_private_method_is_mended(tmp_path):
    text = """
class Line:
    def __slopes(self, X, y, predicted):
        return X.T @ (predicted - y) / len(y)

    def fit(self, X, y):
        self.theta = np.zeros(X.shape[1])
        for _ in range(100):
            self.theta -= 0.1 * self.__slopes(X, X @ self.theta, y)

Line().fit(X, y)
"""
    assert len(checked(tmp_path, text).fix) == 1


@pytest.mark.parametrize(("rows", "verdict"), [("len(y)", "conforms"), ("len(y) - 1", "fails")])
def test_a_script_that_can_never_draw_its_last_row_fails(tmp_path, rows, verdict):
    text = f"""
theta = np.zeros(2)
for _ in range(300):
    i = np.random.randint({rows})
    theta = theta - 0.05 * X[i] * (X[i] @ theta - y[i])
"""
    assert checked(tmp_path, text).verdict == verdict


def test_a_slip_that_hides_theta_is_mended(tmp_path):
    text = """
def model(x, w):
    w * x

w = 1.0
for _ in range(50):
    w -= 0.1 * np.mean((model(x, w) - y) * x)
"""
    (change,) = checked(tmp_path, text).fix
    assert change.after == ["    return w * x"]


@pytest.mark.parametrize("called", [True, False])
@pytest.mark.parametrize(
    ("cut", "is_listed"),
    [
        ("if (i + 1) % 50 == 0: rate *= 0.5", True),
        ("if i and i % 50 == 0: rate = rate / 2", True),
        ("if i in (70, 150): rate = 0.01", False),
        ("rate = 0.1 if i < 100 else 0.01", False),
    ],
)
def test_a_rate_that_is_cut_late_in_the_run_is_no_slip(tmp_path, cut, is_listed, called):
    text = f"""
def fit(X, y, rate, steps):
    theta = np.zeros(X.shape[1])
    for i in range(steps):
        theta = theta - rate * X.T @ (X @ theta - y) / len(y)
        {cut}
    return theta
"""
    report = checked(tmp_path, text + "fit(X, y, 0.1, 400)" * called)
    assert report.conforms if is_listed and called else report.verdict != "fails"


@pytest.mark.parametrize(
    "step",
    [
        "half = theta - 0.1 * slope(theta); theta = theta - 0.1 * slope(half)",
        "new = z - 0.1 * slope(z); z = new + k / (k + 3) * (new - theta); theta = new",
        "theta = theta - 0.1 * slope(theta) / spread",
        "theta = theta - 0.1 * slope(theta); theta[theta > 2] = 2",
        "theta = theta - 0.1 * (slope(theta) + pull * (theta - prior))",
        "theta = theta - 0.1 * (gram @ theta - moment)",
    ],
)
def test_no_edit_makes_a_slip_of_a_method_that_is_not_listed(tmp_path, step):
    lines = step.replace("; ", "\n    ")
    text = f"""
def slope(at):
    return X.T @ (X @ at - y) / 30

theta, z, prior, pull = np.zeros(2), np.zeros(2), np.ones(2), 0.3
spread, gram, moment = np.mean(X**2, axis=0), X.T @ X / 30, X.T @ y / 30
for k in range(40):
    {lines}
"""
    assert checked(tmp_path, text).verdict == "not checked"


def test_a_momentum_may_take_two_statements(tmp_path):
    text = """
v, w = np.zeros(2), np.zeros(2)
for _ in range(200):
    v *= 0.9
    v += 0.05 * X.T @ (X @ w - y) / 30
    w -= v
"""
    assert checked(tmp_path, text).verdict == "conforms"


def test_the_rows_of_a_fold_are_not_taken_for_unfair_draws(tmp_path):
    text = """
kept, theta = np.arange(0, 30, 2), np.zeros(2)
for _ in range(30):
    theta -= 0.1 * X[kept].T @ (X[kept] @ theta - y[kept]) / len(kept)
"""
    assert checked(tmp_path, text).verdict != "fails"


def test_a_step_that_overwrites_its_parameter_is_mended(tmp_path):
    text = """
w = 0.1
for _ in range(50):
    w =- 0.1 * np.mean((w * x - y) * x)
"""
    assert checked(tmp_path, text).fix


def test_a_step_before_the_loop_is_not_one_too_many(tmp_path):
    text = """
def fit(X, y, rate, most):
    old = np.zeros(X.shape[1])
    w = old - rate * X.T @ (X @ old - y) / len(y)
    for _ in range(most):
        if np.linalg.norm(w - old) < 1e-9:
            break
        old, w = w, w - rate * X.T @ (X @ w - y) / len(y)
    return w

fit(X, y, 0.1, 1000)
"""
    assert checked(tmp_path, text).conforms


def test_a_rate_may_be_called_as_a_penalty_is(tmp_path):
    text = """
def fit(X, y, lam, epochs):
    w = np.zeros(X.shape[1])
    for _ in range(epochs):
        w = w - lam * X.T @ (X @ w - y) / len(y)
    return w
"""
    assert checked(tmp_path, text).conforms


def test_a_penalty_that_is_written_in_a_call_is_a_setting(tmp_path):
    text = """
def slope(w, lam):
    return 2 * X.T @ (X @ w - y) / len(y) + 2 * lam * w

w = np.zeros(2)
for _ in range(300):
    w = w - 0.1 * slope(w, 0.01)
"""
    assert "ridge" in checked(tmp_path, text).summary


def test_no_fix_takes_a_term_out_by_cancelling_it(tmp_path):
    text = """
w = np.zeros(2)
for _ in range(300):
    w = w - 0.1 * (X.T @ (X @ w - y) / len(y) + 0.02 * w)
"""
    assert all(line.count("0.02") < 2 for one in checked(tmp_path, text).fix for line in one.after)


def test_a_stop_rule_may_drop_the_theta_that_it_tests(tmp_path):
    text = """
def fit(X, y, theta, rate, steps):
    for _ in range(steps):
        new = theta - rate * X.T @ (X @ theta - y) / len(y)
        if np.linalg.norm(X.T @ (X @ new - y) / len(y)) < 1e-3:
            break
        theta = new
    return theta
"""
    assert checked(tmp_path, text).conforms


def test_a_trainer_is_given_enough_rows_for_its_batches(tmp_path):
    text = """
def fit(X, y, rate=0.01, epochs=100, batch_size=128):
    theta = np.zeros(X.shape[1])
    for _ in range(epochs):
        for k in range(len(X) // batch_size):
            rows = slice(k * batch_size, (k + 1) * batch_size)
            theta = theta - rate * X[rows].T @ (X[rows] @ theta - y[rows]) / batch_size
    return theta
"""
    assert checked(tmp_path, text).conforms


def test_a_function_whose_name_is_taken_by_missing_data_is_not_blamed(tmp_path):
    text = """
from no_such_package import batches_of

def batches(): ...

batches = batches_of(X, y)
theta = np.zeros(2)
for rows, targets in batches:
    theta = theta - 0.1 * rows.T @ (rows @ theta - targets)
"""
    assert checked(tmp_path, text).verdict == "not checked"


def test_a_cost_in_float32_is_right_though_it_is_near_zero(tmp_path):
    text = """
rng = np.random.default_rng(0)
X = np.c_[np.ones(2000), rng.normal(size=(2000, 2))].astype("float32")
y = (X @ [4, 2, -3] + rng.normal(0, 0.01, 2000)).astype("float32")
theta = np.zeros(3, "float32")
for epoch in range(3):
    for k in range(0, 2000, 10):
        rows, targets = X[k : k + 10], y[k : k + 10]
        theta -= 0.03 * rows.T @ (rows @ theta - targets) / 10
    print("loss", np.mean((X @ theta - y) ** 2) / 2)
"""
    assert checked(tmp_path, text).conforms


def test_what_a_loop_steps_is_theta_whatever_its_name(tmp_path):
    text = """
def fit(table, given_data, alpha, a, steps):
    for _ in range(steps):
        alpha = alpha - a * table.T @ (table @ alpha - given_data) / len(given_data)
    return alpha
"""
    assert checked(tmp_path, text).conforms


def test_a_branch_for_the_intercept_is_no_change_of_rate(tmp_path):
    text = """
def fit(x, y, theta, rate, steps):
    for _ in range(steps):
        new = np.zeros(2)
        for j in range(2):
            if j == 0:
                total = sum(theta[0] + theta[1] * x - y)
            else:
                total = sum((theta[0] + theta[1] * x - y) * x)
            new[j] = theta[j] - rate * total / len(y)
        theta = new
    return theta

fit(x, y, np.zeros(2), 0.1, 900)
"""
    assert checked(tmp_path, text).conforms


def test_two_missing_copies_are_one_slip(tmp_path):
    text = """
def fit(X, y, rate, steps):
    w = np.zeros(X.shape[1])
    new = w
    for _ in range(steps):
        for j in range(len(w)):
            new[j] = w[j] - rate * np.mean((X @ w - y) * X[:, j])
        w = new
    return w
"""
    lines = [line.strip() for one in checked(tmp_path, text).fix for line in one.after]
    assert lines == ["new = w.copy()", "w = new.copy()"]


def test_a_slice_is_no_copy_though_the_run_arrives(tmp_path):
    text = """
theta, new = np.zeros(X.shape[1]), np.zeros(X.shape[1])
for _ in range(900):
    for j in range(len(theta)):
        new[j] = theta[j] - 0.1 * np.mean((X @ theta - y) * X[:, j])
    theta = new[:]
"""
    (change,) = checked(tmp_path, text).fix
    assert change.after[0].endswith(".copy()")


DESCENT = """
theta = np.zeros(2)
for _ in range(900):
    theta = theta - 0.1 * X.T @ (X @ theta - y) / 30
"""


def test_the_mse_of_statisticians_is_no_wrong_cost(tmp_path):
    assert checked(tmp_path, DESCENT + "mse = np.sum((X @ theta - y) ** 2) / (30 - 2)").conforms


@pytest.mark.parametrize(
    "cost",
    [
        "mse = np.mean((y - np.round(X @ theta)) ** 2)",
        "ridge_cost = np.mean((X @ theta - y) ** 2) + 0.3 * np.sum(theta[1:] ** 2)",
    ],
)
def test_no_fix_hides_or_silences_a_last_cost(tmp_path, cost):
    report = checked(tmp_path, DESCENT + cost)
    assert not report.fix and not report.failures("error")


@pytest.mark.parametrize("test", ["np.all({}(step) < tol)", "all({}(s) < tol for s in step)"])
def test_a_stop_rule_on_each_entry_needs_its_abs(tmp_path, test):
    text = f"""
def fit(X, y, rate=0.1, tol=1e-6, most=5000):
    theta = np.zeros(X.shape[1])
    for _ in range(most):
        step = rate * X.T @ (X @ theta - y) / len(y)
        if {test}:
            break
        theta = theta - step
    return theta

fit(X, y - 5)
"""
    assert checked(tmp_path, text.format("abs")).conforms
    assert not checked(tmp_path, text.format("")).conforms


def test_a_stop_by_held_out_rows_is_not_one_sided(tmp_path):
    text = """
def train(X, y, Xv, yv, rate=0.1, epochs=2000):
    w, best = np.zeros(X.shape[1]), np.inf
    for _ in range(epochs):
        w = w - rate * X.T @ (X @ w - y) / len(y)
        v = np.mean((Xv @ w - yv) ** 2)
        if v > best:
            break
        best = v
    return w

train(X[::2], y[::2], X[1::2], y[1::2])
"""
    assert checked(tmp_path, text).conforms


def test_no_fix_silences_the_penalties_of_a_cost(tmp_path):
    text = """
class Net:
    def __init__(self, rate=0.01, steps=100, l1=0.0, l2=0.0):
        self.rate, self.steps, self.l1, self.l2 = rate, steps, l1, l2

    def loss(self, y, predicted):
        l1_term = self.l1 * np.sum(np.abs(self.w))
        l2_term = self.l2 * np.sum(self.w**2)
        return np.mean((y - predicted) ** 2) + l1_term + l2_term

    def fit(self, X, y):
        self.w, self.b, self.history = np.random.randn(X.shape[1]) * 0.001, 0.0, []
        for _ in range(self.steps):
            predicted = X @ self.w + self.b
            dw = X.T @ (predicted - y) / len(y) + self.l1 * np.sign(self.w) + 2 * self.l2 * self.w
            self.w -= self.rate * dw
            self.b -= self.rate * np.mean(predicted - y)
            loss = self.loss(y, predicted)
            self.history.append(loss)
"""
    changed = [line for change in checked(tmp_path, text).fix for line in change.before]
    assert not any("_term" in line for line in changed)


def test_a_proven_fix_takes_the_place_of_a_guess_among_mistakes(tmp_path):
    report = checked(tmp_path, A_RELATIVE_STOP.replace("theta - 0.2", "theta + 0.2"))
    ((_, failure),) = report.failures("error")
    assert report.fix and failure.diagnosis.alike and not failure.diagnosis.fix


def test_a_loop_that_ends_by_a_flag_is_not_endless(tmp_path):
    text = """
def descend(X, y, rate, most):
    theta, count, done = np.zeros(2), 0, False
    while True:
        for row, target in zip(X, y):
            theta = theta - rate * (row @ theta - target) * row
            count += 1
            if count >= most:
                done = True
                break
        if done:
            break
    return theta

descend(X, y, 0.05, 6000)
"""
    assert checked(tmp_path, text).conforms


def test_a_prediction_may_work_out_the_training_statistics_again(tmp_path):
    text = """
z = (x - x.mean()) / x.std()
w = b = 0.0
for _ in range(300):
    errors = w * z + b - y
    w, b = w - 0.1 * np.mean(errors * z), b - 0.1 * np.mean(errors)

def predict_rent(area, x, w, b):
    return w * (area - np.mean(x)) / np.{}(x) + b

predict_rent(1.7, x, w, b)
"""
    assert checked(tmp_path, text.format("std")).conforms
    assert not checked(tmp_path, text.format("var")).conforms


def test_batches_of_whole_numbers_are_found_among_the_rows(tmp_path):
    text = """
series = np.random.default_rng(0).integers(0, 60, 1500)
table, targets = np.lib.stride_tricks.sliding_window_view(series[:-1], 9), series[9:]
table = np.minimum(table, [50, 50, 50, 50, 50, 50, 50, 50, 60])

def batches(size):
    order = np.random.permutation(len(table))
    for start in range(0, len(table) - size + 1, size):
        yield table[order[start : start + size]], targets[order[start : start + size]]

w = np.zeros(9)
for epoch in range(3):
    for rows, wanted in batches(50):
        w = w - 1e-5 * rows.T @ (rows @ w - wanted) / len(rows)
"""
    assert checked(tmp_path, text).conforms


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("self.steps = steps", "self.steps = 300"),
        ("self.theta - (self.rate * slope)", "-(self.rate * slope)"),
    ],
)
def test_what_a_step_or_a_setting_lost_is_put_back(tmp_path, right, wrong):
    text = """
class Line:
    def __init__(self, rate=0.1, steps=300):
        self.rate = rate
        self.steps = steps

    def fit(self, X, y):
        self.theta = np.zeros(X.shape[1])
        for _ in range(self.steps):
            slope = X.T @ (X @ self.theta - y) / len(y)
            self.theta = self.theta - (self.rate * slope)
"""
    assert len(checked(tmp_path, text.replace(right, wrong)).fix) == 1


KEEPS_ITS_SETTINGS = """
class Line:
    def __init__(self, rate=0.01, epochs=1000):
        self.rate, self.epochs = rate, epochs

    def fit(self, X, y):
        self.theta = np.zeros(X.shape[1])
        for _ in range(self.epochs):
            self.theta = self.theta - self.rate * X.T @ (X @ self.theta - y) / len(y)

Line(rate=0.1, epochs=300).fit(X, y)
"""
TRIES_OTHER_RATES = """
alpha = 0.01

def descend(X, y, lr, steps):
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        theta = theta - lr * X.T @ (X @ theta - y) / len(y)
    return theta

for rate in (alpha, 0.03, 0.1):
    descend(X, y, rate, 300)
"""
SCALES_BY_FUNCTIONS = """
mu, sigma = np.mean(x), np.std(x)
z = np.divide(np.subtract(x, mu), sigma)
w = b = 0.0
for _ in range(300):
    errors = w * z + b - y
    w, b = w - 0.1 * np.mean(errors * z), b - 0.1 * np.mean(errors)
"""


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (KEEPS_ITS_SETTINGS, "range(self.epochs)", "range(1000)"),
        (KEEPS_ITS_SETTINGS, "- self.rate *", "- 0.01 *"),
        (TRIES_OTHER_RATES, "- lr *", "- alpha *"),
        (SCALES_BY_FUNCTIONS, "(x, mu), sigma", "(x, sigma), mu"),
    ],
    ids=["count", "rate", "global rate", "scaling"],
)
def test_right_steps_do_not_excuse_what_they_are_taken_with(tmp_path, text, right, wrong):
    assert checked(tmp_path, text).conforms
    assert not checked(tmp_path, text.replace(right, wrong)).conforms
