import numpy as np
import pytest

import linreg_reference as reference
from evidence.mistakes import diagnose
from evidence.seeded import functions_with
from linreg_spec import check
from linreg_spec.mistakes import MISTAKES


def errors(**functions):
    return [failure for _, failure in check(strict=True, **functions).failures("error")]


@pytest.mark.thorough
@pytest.mark.parametrize("name", MISTAKES)
def test_every_mistake_is_caught_and_named(name):
    verdict, diagnosis = diagnose(name, seed=0)
    assert (verdict, diagnosis.mistake) == ("fails", name)


def only_entry_1(gradient, X):
    return gradient + 3 * gradient**2 * (np.arange(len(gradient)) == 1)


UNCATALOGUED = {
    "is 3.7 times what it should be": lambda g, X: 3.7 * g,
    "a factor in the row count": lambda g, X: g * len(X) / (len(X) + 2),
    "a factor in the column count": lambda g, X: g * (len(g) + 4),
    "wrong in entry 1 only": only_entry_1,
    "wrong at 301 rows": lambda g, X: g + (len(X) > 300),
    "as it would be in float32": lambda g, X: (
        g.astype(np.float32) * (1 + 2.0**-40 * g / abs(g).sum())
    ),
    "it gets the gradient wrong": lambda g, X: g + np.sin(g),
}


@pytest.mark.parametrize("words", UNCATALOGUED)
def test_outside_the_catalogue_the_error_is_described_and_no_mistake_is_named(words):
    def derivative(theta, X, y):
        return UNCATALOGUED[words](reference.derivative(theta, X, y), X)

    (failure,) = errors(derivative=derivative)
    assert words in failure.diagnosis.summary
    assert failure.diagnosis.mistake is None


def test_what_rests_on_a_mistake_is_blocked_and_not_failed_again():
    def derivative(theta, X, y):
        return X.T @ (y - X @ theta) / len(y)

    def train(X, y, theta, alpha, iterations):
        for _ in range(iterations):
            theta = theta - alpha * derivative(theta, X, y)
        return theta

    report = check([derivative, train])
    assert [law.id for law, _ in report.failures("error")] == ["derivative.matches-formula"]
    assert report.counts["blocked"] > 10


def test_independent_mistakes_are_each_named():
    names = ["cost.square-of-the-sum", "gradient.skips-last-row", "zscore.variance"]
    wrong = functions_with(*(MISTAKES[name] for name in names))
    found = errors(cost=wrong.cost, derivative=wrong.derivative, zscore=wrong.zscore)
    assert [failure.diagnosis.mistake for failure in found] == names


def test_a_counterexample_can_be_worked_by_hand_and_its_call_pasted():
    def cost(theta, X, y):
        return np.sum(X @ theta - y) ** 2 / (2 * len(y))

    (failure,) = errors(cost=cost)
    X = np.array(failure.inputs["X"])
    assert X.size <= 4 and np.all(X % 1 == 0)
    assert eval(failure.call, {"cost": cost, "np": np}) == failure.actual != failure.expected


def test_a_gradient_that_is_wrong_only_later_keeps_its_convention():
    def train(X, y, lr, epochs):
        w, carried = np.zeros(X.shape[1]), 0
        for _ in range(epochs):
            gradient = 2 * X.T @ (X @ w - y) / len(y)
            w, carried = w - lr * (gradient + np.sin(carried)), gradient
        return w

    report = check(fit=train)
    assert [law.id for law, _ in report.failures("error")] == ["training.first-steps"]
    assert report.bindings[0].conventions["gradient"] == "twice the mean"
