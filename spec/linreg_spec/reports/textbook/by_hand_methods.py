"""An example for each chapter on the other methods. The reference works out the numbers."""

from collections.abc import Iterator

import numpy as np

from linreg_reference import cost, derivative, methods
from linreg_spec.reports.textbook.by_hand import X, alpha, g, m, optimum, table, theta, x, y
from linreg_spec.reports.textbook.example import show


def rows() -> Iterator[str]:
    batches = {"rows 1, 2": [0, 1], "rows 3, 4": [2, 3], "row 5": [4]}
    slopes = np.array([derivative(theta, X[batch], y[batch]) for batch in batches.values()])
    sizes = np.array([len(batch) for batch in batches.values()])
    yield f"At θ = {show(theta)}, take the gradient on batches of 2. The last is short."
    yield table({"rows": sizes, "gradient": slopes}, list(batches))
    yield (
        f"They disagree, and the first even points the other way. Weighted by their rows they add "
        f"up to {show(sizes @ slopes)}, which over {m} is g = {show(g)}."
    )


def penalty() -> Iterator[str]:
    strengths = [0, 0.25, 1, 4]
    yield (
        f"At θ = {show(theta)} and λ = 1, ridge on the slope adds {show(theta[1])}²/2 to "
        f"J = {show(cost(theta, X, y))}, which makes {show(methods.ridge_cost(theta, X, y, 1))}. "
        f"It turns g = {show(g)} into {show(methods.ridge_derivative(theta, X, y, 1))}. The "
        "stronger it is, the flatter the line at which descent ends:"
    )
    ends = [methods.ridge_solve(X, y, strength) for strength in strengths]
    yield table({"λ": strengths, "θ⋆": ends, "plain cost": [cost(at, X, y) for at in ends]})


def rules() -> Iterator[str]:
    rate, steps = 0.1, [1, 2, 3]
    first = derivative(0 * theta, X, y)
    yield (
        f"Start from zero, where g = {show(first)}, with α = {rate} and the constants above. The "
        f"optimum is {show(optimum)}. These are θ after each step."
    )
    named = {
        "heavy ball": methods.momentum,
        "Nesterov": methods.nesterov,
        "AdaGrad": methods.adagrad,
        "RMSprop": methods.rmsprop,
        "Adam": methods.adam,
        "clipped": methods.clipped,
    }
    paths = {name: [fit(X, y, rate, k) for k in steps] for name, fit in named.items()}
    yield table({"step": steps, **paths})
    yield (
        "Momentum starts with the plain step, and then gathers speed until it overshoots. AdaGrad "
        "and Adam first move each parameter by α, however large its gradient is."
    )


def schedule() -> Iterator[str]:
    k = np.arange(4)
    yield f"With α = {show(alpha)} and d = 1, a schedule divides the first rate by 1 + k."
    yield table(
        {
            "k": k,
            "rate": alpha / (1 + k),
            "θ after the step": [
                methods.scheduled(X, y, alpha, step + 1, 1) for step in k.tolist()
            ],
            "the rate if it compounds": alpha / np.cumprod(1 + k),
        }
    )


def polynomial() -> Iterator[str]:
    rate = 0.01
    yield "At degree 2, X gains a column of squares. The model is still linear in θ."
    yield table({"x": x, "x²": x**2, "y": y})
    yield (
        f"From zero, a step moves by α times the mean of y times each column. At α = {rate} that "
        f"gives θ = {show(methods.polynomial(x, y, rate, 1, 2))}."
    )
