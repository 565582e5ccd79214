"""Mistakes in training and solving"""

import numpy as np

from linreg_spec.mistakes.implementation import Implementation as Code
from linreg_spec.mistakes.implementation import Result, mistake
from linreg_spec.numerics.precision import Array

COUNTS = (10, 20, 50, 100, 200, 500, 1000, 2000)


@mistake(
    "training.one-step-too-few",
    "budget",
    "it takes one step too few",
    "loop over range(count), and return the last θ",
)
def one_step_too_few(code: Code, max_iterations: int) -> int:
    """`range(1, count)` has count − 1 items."""
    return max_iterations - 1


@mistake(
    "training.one-step-too-many", "budget", "it takes one step too many", "loop over range(count)"
)
def one_step_too_many(code: Code, max_iterations: int) -> int:
    """`range(count + 1)` or `while i <= count` goes round once more than it was asked to."""
    return max_iterations + 1


@mistake(
    "training.one-step-only",
    "budget",
    "only one step counts",
    "return after the loop, and start each step from the new θ",
)
def one_step_only(code: Code, max_iterations: int) -> int:
    """`return` is inside the loop, or each step starts again from the first θ."""
    return min(max_iterations, 1)


@mistake(
    "training.ignores-the-count",
    "budget",
    "it takes {p:g} steps, whatever the count",
    "use the count that was given",
    typical=100,
    sizes=COUNTS,
)
def ignores_the_count(code: Code, p: float, max_iterations: int) -> int:
    """A constant stands where the parameter belongs."""
    return int(p)


@mistake(
    "training.hidden-cap",
    "budget",
    "it stops short, after {p:g} steps at most",
    "use the count that was given",
    typical=1000,
    sizes=COUNTS,
)
def hidden_cap(code: Code, p: float, max_iterations: int) -> int:
    """A second limit overrides the caller's."""
    return min(max_iterations, int(p))


@mistake(
    "training.rate-shrinks",
    "rate",
    "the rate shrinks by {p:g} of itself at each step",
    "keep the rate constant, or make the decay a parameter",
    typical=0.001,
    other_method=True,
)
def rate_shrinks(code: Code, p: float, alpha: float, step: int) -> float:
    """A rate that decays geometrically can run out before the optimum is reached."""
    return float(alpha * np.float64(1 - p) ** step)


@mistake(
    "training.rate-decays",
    "rate",
    "the rate decays as 1/(1 + {p:g}·step)",
    "keep the rate constant, or make the decay a parameter",
    typical=0.01,
    other_method=True,
)
def rate_decays(code: Code, p: float, alpha: float, step: int) -> float:
    """Batch descent needs no schedule: its gradient shrinks by itself."""
    return float(alpha / np.float64(1 + p * step))


def _loop(code: Code, X: Array, y: Array, steps: int, carry: float, alpha: float) -> Result:
    theta = code.start(X.shape[1])
    move, costs = np.zeros(len(theta)), [code.cost(theta, X, y)]
    for _ in range(steps):
        move = carry * move + code.derivative(theta, X, y)
        theta = code.gradient_step(theta, move, alpha)
        costs.append(code.cost(theta, X, y))
    return {"theta": theta, "costs": costs, "converged": False}


@mistake(
    "training.gradient-not-reset",
    "fit",
    "the gradient is not reset between steps",
    "set the sum to zero at the start of each step",
)
def gradient_not_reset(
    code: Code, X: Array, y: Array, alpha: float, threshold: float, count: int
) -> Result:
    """Each step adds its gradient to all the earlier ones, as a missing `zero_grad` does."""
    return _loop(code, X, y, count, 1.0, alpha)


@mistake(
    "training.momentum",
    "fit",
    "descent with a momentum of {p:g}",
    "step by the gradient alone",
    typical=0.9,
    sizes=(0.1, 0.5, 0.8, 0.9, 0.95, 0.99),
    other_method=True,
)
def momentum(
    code: Code, p: float, X: Array, y: Array, alpha: float, threshold: float, count: int
) -> Result:
    """Each step carries over a part of the one before."""
    return _loop(code, X, y, count, p, alpha)


@mistake(
    "training.stale-gradient",
    "fit",
    "the gradient is computed once, before the loop",
    "compute the predictions and the gradient inside the loop",
)
def stale_gradient(
    code: Code, X: Array, y: Array, alpha: float, threshold: float, count: int
) -> Result:
    """Every step goes the way of the first."""
    theta = code.start(X.shape[1])
    path = [theta - k * alpha * code.derivative(theta, X, y) for k in range(count + 1)]
    return {"theta": path[-1], "costs": [code.cost(at, X, y) for at in path], "converged": False}


@mistake(
    "training.stale-history",
    "fit",
    "the history repeats the first cost",
    "compute each cost from the current θ",
)
def stale_history(
    code: Code, X: Array, y: Array, alpha: float, threshold: float, count: int
) -> Result:
    """The cost is always taken at the starting θ."""
    result = code.fit(X, y, alpha, threshold, count)
    return {**result, "costs": result["costs"][:1] * len(result["costs"])}


@mistake(
    "training.history-lags",
    "fit",
    "the history records each cost a step late",
    "compute the cost after the update",
)
def history_lags(
    code: Code, X: Array, y: Array, alpha: float, threshold: float, count: int
) -> Result:
    """The first cost is there twice, and the last is missing."""
    result = code.fit(X, y, alpha, threshold, count)
    return {**result, "costs": result["costs"][:1] + result["costs"][:-1]}


@mistake(
    "training.always-converged",
    "fit",
    "it says that it converged when it ran out of steps",
    "report convergence only when the stop rule held",
)
def always_converged(
    code: Code, X: Array, y: Array, alpha: float, threshold: float, count: int
) -> Result:
    """Reaching the cap is not convergence."""
    return {**code.fit(X, y, alpha, threshold, count), "converged": True}


@mistake(
    "training.silent-divergence",
    "fit",
    "it returns NaN or infinity without a word when the rate is too large",
    "raise an error once the cost is not finite",
    warned_by=("training.reports-divergence",),
)
def silent_divergence(
    code: Code, X: Array, y: Array, alpha: float, threshold: float, count: int
) -> Result:
    """The formulas may be right: at too large a rate any descent overflows. But nobody is told."""
    return code.descend(X, y, alpha, threshold, count)


@mistake(
    "training.closed-form",
    "fit",
    "it solves the normal equations and does not descend",
    "take gradient steps, or drop the rate and offer it as a solver",
    of_binding=True,
)
def closed_form(
    code: Code, X: Array, y: Array, alpha: float, threshold: float, count: int
) -> Result:
    """The answer is right, but the rate and the count have no effect on it."""
    theta = code.solve(X, y)["theta"]
    return {"theta": theta, "costs": [code.cost(theta, X, y)], "converged": True}


@mistake(
    "solver.hidden-penalty",
    "solve",
    "the solver holds a ridge penalty of {p:g}",
    "use lstsq, with no penalty",
    typical=0.001,
    unless_held=True,
)
def solver_penalty(code: Code, p: float, X: Array, y: Array) -> Result:
    """Something is added to the diagonal of XᵀX, which shrinks the solution."""
    return {"theta": np.linalg.solve(X.T @ X + p * np.eye(X.shape[1]), X.T @ y)}


@mistake(
    "solver.hidden-weight-penalty",
    "solve",
    "the solver holds a ridge penalty of {p:g} on the weights",
    "use lstsq, with no penalty",
    typical=1.0,
    unless_held=True,
)
def solver_weight_penalty(code: Code, p: float, X: Array, y: Array) -> Result:
    """That is ridge regression with the intercept exempt."""
    return {"theta": np.linalg.solve(X.T @ X + p * np.diag(np.arange(X.shape[1]) > 0), X.T @ y)}


@mistake(
    "training.result-swapped",
    "fit",
    "the intercept and the slope come back in each other's place",
    "return each value under its own name",
    of_binding=True,
)
def result_swapped(
    code: Code, X: Array, y: Array, alpha: float, threshold: float, count: int
) -> Result:
    """The descent is right, but θ is unpacked in the wrong order at its end."""
    result = code.fit(X, y, alpha, threshold, count)
    return {**result, "theta": np.roll(result["theta"], -1)}
