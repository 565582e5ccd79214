"""Mistakes in some of the gradient's terms"""

import numpy as np

from linreg_spec.mistakes.costs import BLOCKS, in_whole_blocks
from linreg_spec.mistakes.gradients import D, weighted
from linreg_spec.mistakes.implementation import Implementation as Code
from linreg_spec.mistakes.implementation import mistake
from linreg_spec.numerics.precision import Array

LIMITS = tuple(lead * 10.0**power for power in range(-1, 11) for lead in (1, 2, 5))
DECIMALS = tuple(range(14))


@mistake("gradient.intercept-frozen", D, "the intercept never moves", "update θ₀ too")
def intercept_frozen(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """The loop over the parameters starts at 1, or the intercept's update is lost."""
    return code.derivative(theta, X, y) * (np.arange(len(theta)) > 0)


@mistake("gradient.last-frozen", D, "the last parameter never moves", "loop over all n parameters")
def last_frozen(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """The loop over the parameters ends one short."""
    return code.derivative(theta, X, y) * (np.arange(len(theta)) < len(theta) - 1)


def _intercept_times(factor: float, grad: Array) -> Array:
    return np.append(factor * grad[0], grad[1:])


@mistake(
    "gradient.intercept-twice",
    D,
    "the intercept moves twice as far as the other parameters",
    "update θ₀ once, with the same factor",
)
def intercept_twice(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """θ₀ is stepped by itself and again with the rest, or only its gradient has the factor 2."""
    return _intercept_times(2, code.derivative(theta, X, y))


@mistake(
    "gradient.intercept-halved",
    D,
    "the intercept moves half as far as the other parameters",
    "use the same factor for the intercept and the weights",
)
def intercept_halved(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """The weights' gradient has the factor 2 and the intercept's does not."""
    return _intercept_times(0.5, code.derivative(theta, X, y))


@mistake(
    "gradient.intercept-summed",
    D,
    "the intercept's gradient is not divided by m",
    "divide both gradients by m",
)
def intercept_summed(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """The weights get a mean and the intercept a sum."""
    return _intercept_times(len(y), code.derivative(theta, X, y))


@mistake(
    "gradient.intercept-sign",
    D,
    "the intercept's gradient has the wrong sign",
    "use the same residual for both gradients",
)
def intercept_sign(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """The weights go downhill and the intercept uphill."""
    return _intercept_times(-1, code.derivative(theta, X, y))


@mistake(
    "gradient.skips-first-row",
    D,
    "the gradient leaves out the first row",
    "start the loop at row 0",
)
def skips_first_row(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """The formula counts rows from 1, and Python from 0."""
    return weighted(code, theta, X, y, np.arange(len(y)) > 0)


@mistake("gradient.skips-last-row", D, "the gradient leaves out the last row", "loop over range(m)")
def skips_last_row(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """`range(m - 1)` ends one row short."""
    return weighted(code, theta, X, y, np.arange(len(y)) < len(y) - 1)


@mistake(
    "gradient.last-row-only", D, "only the last row counts in the gradient", "accumulate with +="
)
def last_row_only(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """`=` in place of `+=` throws the earlier rows away."""
    return weighted(code, theta, X, y, np.arange(len(y)) == len(y) - 1)


@mistake(
    "gradient.drops-the-tail",
    D,
    "the gradient drops the rows after the last whole block of {p:g}",
    "add the remaining rows",
    typical=1024,
    sizes=BLOCKS,
)
def drops_the_tail(code: Code, p: float, theta: Array, X: Array, y: Array) -> Array:
    """`m // block` blocks do not cover all the rows."""
    return weighted(code, theta, X, y, in_whole_blocks(len(y), p))


@mistake(
    "gradient.hidden-penalty",
    D,
    "the gradient holds a penalty of {p:g}·θ",
    "remove the penalty, or make it a parameter",
    typical=0.01,
    unless_held=True,
)
def hidden_penalty(code: Code, p: float, theta: Array, X: Array, y: Array) -> Array:
    """That is ridge regression. One step from zero does not show it."""
    return code.derivative(theta, X, y) + p * theta


@mistake(
    "gradient.hidden-weight-penalty",
    D,
    "the weights' gradient holds a penalty of {p:g}·w",
    "remove the penalty, or make it a parameter",
    typical=0.01,
    unless_held=True,
)
def hidden_weight_penalty(code: Code, p: float, theta: Array, X: Array, y: Array) -> Array:
    """That is ridge regression with the intercept exempt."""
    return code.derivative(theta, X, y) + p * _intercept_times(0, theta)


@mistake(
    "gradient.hidden-penalty-over-m",
    D,
    "the weights' gradient holds a penalty of {p:g}·w/m",
    "remove the penalty, or make it a parameter",
    typical=1.0,
    unless_held=True,
)
def hidden_penalty_over_m(code: Code, p: float, theta: Array, X: Array, y: Array) -> Array:
    """That is ridge regression as courses write it, with λ/m."""
    return code.derivative(theta, X, y) + p * _intercept_times(0, theta) / len(y)


@mistake(
    "gradient.clipped",
    D,
    "each entry of the gradient is clipped to ±{p:g}",
    "remove the clipping; scale the features or lower the rate",
    typical=1000.0,
    sizes=LIMITS,
    unless_held=True,
)
def clipped(code: Code, p: float, theta: Array, X: Array, y: Array) -> Array:
    """Clipping hides divergence, and changes the direction of the step on large targets."""
    return np.clip(code.derivative(theta, X, y), -p, p)


@mistake(
    "gradient.weights-clipped",
    D,
    "each weight's gradient is clipped to ±{p:g}",
    "leave the gradient as it is, and lower the rate or scale the features",
    typical=10,
    sizes=LIMITS,
    unless_held=True,
)
def weights_clipped(code: Code, p: float, theta: Array, X: Array, y: Array) -> Array:
    """Clipping all but the intercept turns the step away from the steepest way down."""
    grad = code.derivative(theta, X, y)
    return np.concatenate([grad[:1], np.clip(grad[1:], -p, p)])


@mistake(
    "gradient.norm-clipped",
    D,
    "the gradient is cut back to a length of {p:g}",
    "remove the clipping; scale the features or lower the rate",
    typical=100.0,
    sizes=LIMITS,
    unless_held=True,
)
def norm_clipped(code: Code, p: float, theta: Array, X: Array, y: Array) -> Array:
    """Clipping hides divergence, and slows descent to a crawl on large targets."""
    grad = code.derivative(theta, X, y)
    return grad / max(1.0, float(np.linalg.norm(grad)) / p)


@mistake(
    "gradient.rounded",
    D,
    "the gradient is rounded to {p:g} decimals",
    "round only when printing",
    typical=8,
    sizes=DECIMALS,
)
def rounded(code: Code, p: float, theta: Array, X: Array, y: Array) -> Array:
    """A small gradient rounds to zero, and descent stalls short of the optimum."""
    return np.round(code.derivative(theta, X, y), int(p))
