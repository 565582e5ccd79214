"""Each slip is undone just as it was made, in a program that conforms without it."""

import pytest

from linreg_spec import check

pytestmark = pytest.mark.thorough

DATA = """\
import numpy as np

x = np.linspace(0.1, 2, 30)
y = 3 * x + 1 + np.cos(9 * x)
"""
A_CLASS = """
class Line:
    def __init__(self, rate):
        self.rate, self.weight, self.bias = rate, 1, 2

    def update(self, x, y):
        by_weight = by_bias = 0
        for i in range(len(x)):
            guess = self.weight * x[i] + self.bias
            by_weight += (guess - y[i]) * x[i]
            by_bias += guess - y[i]
        self.weight -= self.rate * by_weight / len(x)
        self.bias -= self.rate * by_bias / len(x)

    def train(self, x, y):
        for _ in range(300):
            self.update(x, y)

line = Line(0.1)
line.train(x[:, None], y)
"""
IN_AN_OBJECT = """
class Holder:
    pass

model, X = Holder(), np.c_[np.ones(30), x]
model.weights = np.zeros(2)
for _ in range(300):
    move = 0.1 * X.T @ (X @ model.weights - y) / 30
    model.weights = model.weights - move
"""
IN_BATCHES = """
X, w, b, rate, size = np.c_[x, np.sin(5 * x)], np.zeros(2), 0.0, 0.02, 5
costs = []
for epoch in range(200):
    total = 0
    for start in range(0, 30, size):
        errors = X[start : start + size] @ w + b - y[start : start + size]
        loss = np.mean(errors**2)
        total += loss
        by_w = X[start : start + size].T @ errors / size
        by_b = np.mean(errors)
        w, b = w - rate * by_w, b - rate * by_b
    costs.append(total / (30 / size))
"""
SCALED = """
area = 900 * x + 400
middle = area.mean()
area = (area - middle) / area.std()
X, theta = np.c_[np.ones(30), area], np.zeros(2)
for _ in range(500):
    theta = theta - 0.1 * X.T @ (X @ theta - y) / 30
"""
A_SCALER = """
def min_max_scale(X):
    X = X.astype(float)
    for column in range(X.shape[1]):
        low, high = X[:, column].min(), X[:, column].max()
        X[:, column] -= low
        X[:, column] *= 1 / (high - low)
    return X
"""
PACKED = """
def fit(x, y, rate):
    b = m = 1
    for _ in range(500):
        errors = m * x + b - y
        b, m = np.array([b, m]) - rate * np.array([errors.mean(), (errors * x).mean()])
    return b, m
"""
A_STEP = """
def step(slope, intercept, x, y):
    errors = slope * x + intercept - y
    return slope - 0.1 * np.mean(errors * x), intercept - 0.1 * np.mean(errors)

slope = intercept = 0.0
for _ in range(300):
    slope, intercept = step(slope, intercept, x, y)
"""
BY_ENTRY = """
table, theta = np.c_[x, np.sin(5 * x)], [0.0, 0.0, 0.0]
record = np.zeros((30, 50))
for k in range(50):
    errors = theta[0] + table @ theta[1:] - y
    record[:, k] = errors
    theta[0] = theta[0] - 0.1 * errors.mean()
    for column in range(0, 2):
        theta[column + 1] -= 0.1 * np.mean(errors * table[:, column])
"""
BY_POINT = """
theta = [1, 1]
for _ in range(300):
    sums = [0, 0]
    for point in zip(x, y):
        guess = theta[0] + theta[1] * point[0]
        sums[0] += guess - point[1]
        sums[1] += (guess - point[1]) * point[0]
    theta[0] -= 0.1 * sums[0] / 30
    theta[1] -= 0.1 * sums[1] / 30
"""
WITH_A_STOP = """
def descend(X, y, rate=0.1, tolerance=1e-6, steps=10000):
    theta = np.zeros(X.shape[1])
    for k in range(steps):
        gradient = X.T @ (X @ theta - y) / len(y)
        if np.all(np.abs(gradient) < tolerance):
            break
        moved = theta - rate * gradient
        theta = moved
    return theta

descend(np.c_[np.ones(30), x], y)
"""
IN_SLICES = """
def batches(X, y, size):
    for start in range(0, len(X), size):
        yield X[start : start + size], y[start : start + size]

def descend(X, y, rate=0.05, epochs=50, batch_size=6):
    theta = np.zeros(X.shape[1])
    for epoch in range(epochs):
        for xb, yb in batches(X, y, batch_size):
            theta = theta - rate * xb.T @ (xb @ theta - yb) / len(xb)
    return theta

descend(np.c_[np.ones(30), x], y)
"""
BY_NUMBER = """
def descend(X, y, rate=0.05, epochs=40, size=3):
    theta, count = np.zeros(X.shape[1]), int(np.ceil(len(y) / size))
    for epoch in range(epochs):
        order = np.random.permutation(len(y))
        for k in range(count):
            rows = order[k * size:(k + 1) * size]
            theta = theta - rate * X[rows].T @ (X[rows] @ theta - y[rows]) / len(rows)
    return theta

descend(np.c_[np.ones(30), x], y)
"""
TOTALS_ITS_STEPS = """
class Line:
    def __init__(self):
        self.slope, self.bias = 0.5, 0.2

    def learn(self, x, y, rate):
        error = y - (self.slope * x + self.bias)
        self.slope += rate * error * x
        self.bias += rate * error
        return error**2

line = Line()
for epoch in range(40):
    total = 0
    for one, target in zip(x, y):
        total += line.learn(one, target, 0.01)
"""
COUNTS_BY_J = """
w = b = 0.0
for j in range(200):
    errors = w * x + b - y
    cost = np.mean(errors**2) / 2
    w, b = w - 0.1 * np.mean(errors * x), b - 0.1 * np.mean(errors)
    print(f"{j}: {cost}")
"""
BY_A_LOADER = """
import torch

data = torch.utils.data.TensorDataset(*(torch.tensor(one[:, None]).float() for one in (x, y)))
loader, model = torch.utils.data.DataLoader(data, 5, shuffle=True), torch.nn.Linear(1, 1)
optimiser = torch.optim.SGD(model.parameters(), lr=0.03)
for epoch in range(5):
    for rows, targets in loader:
        loss = torch.nn.functional.mse_loss(model(rows), targets)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
"""
BY_AUTOGRAD = """
import torch

X, Y = torch.tensor(x[:, None]), torch.tensor(y[:, None])
w = torch.zeros(1, 1, dtype=X.dtype, requires_grad=True)
b = torch.zeros(1, dtype=X.dtype, requires_grad=True)

def step(parameters, rate):
    with torch.no_grad():
        for parameter in parameters:
            parameter -= rate * parameter.grad
            parameter.grad.zero_()

for _ in range(100):
    ((X @ w + b - Y) ** 2).mean().backward()
    step([w, b], 0.1)
"""
KEEPS_ITS_LOSS = """
import torch

class Line:
    def __init__(self):
        self.weights = torch.ones(1, 1, requires_grad=True)
        self.bias = torch.ones(1, requires_grad=True)

    def model(self, X):
        return X @ self.weights + self.bias

    def train(self, X, Y):
        for _ in range(50):
            self.loss = ((self.model(X) - Y) ** 2).mean()
            self.loss.backward()
            with torch.no_grad():
                self.weights -= 0.1 * self.weights.grad
                self.bias -= 0.1 * self.bias.grad
                self.weights.grad.zero_()
                self.bias.grad.zero_()

Line().train(torch.tensor(x[:, None]).float(), torch.tensor(y[:, None]).float())
"""


def checked(folder, text):
    if "torch" in text:
        pytest.importorskip("torch", reason="it needs PyTorch")
    (path := folder / "program.py").write_text(DATA + text, "utf-8")
    return check(path)


def case(text, right, wrong):
    return pytest.param(text, right, wrong, id=wrong, marks=[pytest.mark.torch] * ("torch" in text))


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        case(A_CLASS, "self.rate * by_bias", "self.rate * by_weight"),
        case(A_CLASS, "y[i]) * x[i]", "y[i]) * guess"),
        case(A_CLASS, "__init__", "__int__"),
        case(IN_AN_OBJECT, "model.weights = model.weights -", "model.weight = model.weights -"),
        case(IN_BATCHES, "np.mean(errors)", "np.mean(loss)"),
        case(IN_BATCHES, "np.mean(errors)", "np.sum(errors)"),
        case(SCALED, "(area - middle) / area.std()", "area - middle / area.std()"),
        case(A_SCALER, "-= low", "+= low"),
        case(A_STEP, "intercept, x, y)\n", "intercept, y, x)\n"),
        case(A_STEP, "slope, intercept = step(", "step("),
        case(BY_ENTRY, "range(0, 2)", "range(1, 2)"),
        case(BY_ENTRY, "theta[0] = theta[0] -", "theta[0] == theta[0] -"),
        case(BY_POINT, "point[1]) * point[0]", "point[1]) * point[1]"),
        case(BY_POINT, "sums[1] += (", "sums[1] =+ ("),
        case(WITH_A_STOP, "np.all(", "np.any("),
        case(WITH_A_STOP, "theta = moved", "moved = theta"),
        case(IN_SLICES, "start + size]", "start + size - 1]"),
        case(IN_SLICES, "/ len(xb)", "/ len(X)"),
        case(BY_NUMBER, "k * size:(k + 1) * size", "k:k + size"),
        case(BY_AUTOGRAD, "parameter -= rate", "parameter = parameter - rate"),
    ],
)
def test_the_fix_gives_back_what_its_author_meant(tmp_path, text, right, wrong):
    report = checked(tmp_path, text.replace(right, wrong))
    assert report.verdict == "fails"
    [change] = report.fix
    assert change.after == [text.split("\n")[change.line - 1 - DATA.count("\n")]]


@pytest.mark.parametrize(
    "text",
    [PACKED, TOTALS_ITS_STEPS, COUNTS_BY_J, pytest.param(KEEPS_ITS_LOSS, marks=pytest.mark.torch)],
    ids=["packed", "totals its steps", "counts by j", "keeps its loss"],
)
def test_sound_code_conforms(tmp_path, text):
    report = checked(tmp_path, text)
    assert report.conforms, report.summary


@pytest.mark.torch
def test_a_step_after_the_loop_over_batches_does_not_conform(tmp_path):
    assert checked(tmp_path, BY_A_LOADER).conforms
    dedented = BY_A_LOADER.replace("    optimiser.step()", "optimiser.step()")
    assert not checked(tmp_path, dedented).conforms


def test_a_loop_that_is_left_after_one_pass_fails(tmp_path):
    text = A_STEP + "    if abs(slope) > 1e9:\n        print('diverged')\n        break\n"
    assert checked(tmp_path, text).conforms
    assert checked(tmp_path, text.replace("        break", "    break")).verdict == "fails"
