"""Mistakes in the step"""

import numpy as np

from linreg_spec.mistakes.gradient_terms import DECIMALS
from linreg_spec.mistakes.implementation import Implementation as Code
from linreg_spec.mistakes.implementation import mistake
from linreg_spec.numerics.precision import Array


@mistake("step.sign", "gradient_step", "the step adds the gradient", "write theta - alpha * grad")
def step_sign(code: Code, theta: Array, grad: Array, alpha: float) -> Array:
    """The gradient points uphill, so a step must subtract it."""
    return theta + alpha * grad


@mistake(
    "step.no-rate",
    "gradient_step",
    "the step ignores the rate and moves by {p:g} times the gradient",
    "multiply the gradient by the rate that was given",
    typical=0.01,
    of_binding=True,
)
def no_rate(code: Code, p: float, theta: Array, grad: Array, alpha: float) -> Array:
    """The rate is left out, or a constant stands in its place."""
    return theta - p * grad


@mistake(
    "step.rate-twice", "gradient_step", "the rate is applied twice", "multiply by the rate once"
)
def rate_twice(code: Code, theta: Array, grad: Array, alpha: float) -> Array:
    """The gradient is multiplied by α where it is computed, and again in the step."""
    return theta - alpha * alpha * grad


@mistake(
    "step.replaces-theta", "gradient_step", "the step replaces θ with the move", "write -=, not =-"
)
def replaces_theta(code: Code, theta: Array, grad: Array, alpha: float) -> Array:
    """`theta =- alpha * grad` assigns a negative number."""
    return -alpha * grad


@mistake(
    "step.does-nothing",
    "gradient_step",
    "θ never moves",
    "assign the new θ, and return it",
    of_binding=True,
)
def does_nothing(code: Code, theta: Array, grad: Array, alpha: float) -> Array:
    """The new value is never assigned, or the gradient is zero, as 1/m is in integers."""
    return theta + 0 * grad


@mistake(
    "step.rounded",
    "gradient_step",
    "θ is rounded to {p:g} decimals at every step",
    "round only when printing",
    typical=6,
    sizes=DECIMALS,
)
def step_rounded(code: Code, p: float, theta: Array, grad: Array, alpha: float) -> Array:
    """A small move rounds to nothing, and descent stalls short of the optimum."""
    return np.round(code.gradient_step(theta, grad, alpha), int(p))


def _in_turn(
    code: Code, theta: Array, X: Array, y: Array, alpha: float, groups: list[list[int]]
) -> Array:
    theta = theta.astype(float)
    for group in groups:
        theta[group] = code.descent_step(theta, X, y, alpha)[group]
    return theta


@mistake(
    "step.one-at-a-time",
    "descent_step",
    "the parameters are updated one at a time",
    "compute the whole gradient first, then update",
)
def one_at_a_time(code: Code, theta: Array, X: Array, y: Array, alpha: float) -> Array:
    """Each parameter's gradient sees the new values before it. `temp = theta` is no copy."""
    return _in_turn(code, theta, X, y, alpha, [[j] for j in range(len(theta))])


@mistake(
    "step.weights-then-intercept",
    "descent_step",
    "the intercept's gradient uses the weights just updated",
    "compute both gradients first, then update",
)
def weights_then_intercept(code: Code, theta: Array, X: Array, y: Array, alpha: float) -> Array:
    """The weights move, and the residuals are computed again before the intercept does."""
    return _in_turn(code, theta, X, y, alpha, [list(range(1, len(theta))), [0]])


@mistake(
    "step.intercept-then-weights",
    "descent_step",
    "the weights' gradient uses the intercept just updated",
    "compute both gradients first, then update",
)
def intercept_then_weights(code: Code, theta: Array, X: Array, y: Array, alpha: float) -> Array:
    """The intercept moves, and the residuals are computed again before the weights do."""
    return _in_turn(code, theta, X, y, alpha, [[0], list(range(1, len(theta)))])


@mistake(
    "step.swapped",
    "descent_step",
    "the intercept and the slope change places at every step",
    "return and unpack the pair in the same order",
    of_binding=True,
)
def swapped(code: Code, theta: Array, X: Array, y: Array, alpha: float) -> Array:
    """The step is right, but its result is read in the other order."""
    return np.roll(code.descent_step(theta, X, y, alpha), -1)


@mistake(
    "step.row-by-row",
    "descent_step",
    "stochastic descent: θ moves after every row",
    "sum over all the rows, then update once",
    other_method=True,
)
def row_by_row(code: Code, theta: Array, X: Array, y: Array, alpha: float) -> Array:
    """The update is inside the loop over rows."""
    for row, target in zip(X, y, strict=True):
        theta = theta - alpha * code.mean(row * (row @ theta - target), len(y))
    return theta
