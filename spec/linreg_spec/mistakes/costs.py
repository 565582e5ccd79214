"""Mistakes in the model and the cost"""

import numpy as np

from linreg_spec.mistakes.implementation import Implementation as Code
from linreg_spec.mistakes.implementation import mistake
from linreg_spec.numerics.precision import FLOAT32, Array

BLOCKS = (4, 8, 10, 16, 32, 50, 64, 100, 128, 200, 256, 500, 512, 1000, 1024, 2000, 2048)


@mistake(
    "model.no-intercept",
    "model",
    "the prediction leaves out the intercept",
    "add the intercept, θ₀, to each prediction",
)
def no_intercept(code: Code, theta: Array, X: Array) -> Array:
    """The sum starts at the second parameter, so the first never reaches a prediction."""
    return code.model(theta[1:], X[:, 1:])


@mistake(
    "model.intercept-twice",
    "model",
    "the prediction adds the intercept twice",
    "add θ₀ or use a column of ones, not both",
)
def intercept_twice(code: Code, theta: Array, X: Array) -> Array:
    """X already holds the column of ones, and θ₀ is added again."""
    return np.asarray(code.model(theta, X) + theta[0])


@mistake(
    "model.intercept-subtracted",
    "model",
    "the prediction subtracts the intercept",
    "write y - (w*x + b), with the brackets",
)
def intercept_subtracted(code: Code, theta: Array, X: Array) -> Array:
    """In `y - w*x + b` the minus sign does not reach the intercept."""
    return code.model(np.append(-theta[0], theta[1:]), X)


@mistake(
    "model.assumes-ones",
    "model",
    "the first column is taken to be ones",
    "multiply θ₀ by its column like any other parameter",
)
def assumes_ones(code: Code, theta: Array, X: Array) -> Array:
    """θ₀ is added as it is. That is a convention, and a mistake only where any X is required."""
    return np.asarray(theta[0] + code.model(theta[1:], X[:, 1:]))


@mistake(
    "model.drops-last-column",
    "model",
    "the prediction leaves out the last column",
    "loop over all n columns",
)
def drops_last_column(code: Code, theta: Array, X: Array) -> Array:
    """The loop over the columns ends one short."""
    return code.model(theta[:-1], X[:, :-1])


@mistake("model.transposed", "model", "the prediction multiplies by Xᵀ", "write X @ theta")
def transposed(code: Code, theta: Array, X: Array) -> Array:
    """`theta @ X` is Xᵀθ. It raises an error unless X happens to be square."""
    return code.model(theta, X.T)


@mistake(
    "model.elementwise",
    "model",
    "`*` stands where a matrix product is meant",
    "write X @ theta",
    of_layout=True,
)
def elementwise(code: Code, theta: Array, X: Array) -> Array:
    """On arrays `*` multiplies entry by entry, and nothing adds up the columns."""
    return X * theta


@mistake(
    "model.float32-inside", "model", "the features pass through float32", "keep the data in float64"
)
def float32_inside(code: Code, theta: Array, X: Array) -> Array:
    """A cast to float32 drops half the digits, though the result comes back as float64."""
    return code.model(theta, FLOAT32.cast(X))


@mistake(
    "cost.half-times-m", "cost", "the cost is m² times too large", "1/2*m is m/2; write 1/(2*m)"
)
def half_times_m(code: Code, theta: Array, X: Array, y: Array) -> float:
    """Division and multiplication go from left to right, so the sum is multiplied by m."""
    return float(1 / 2 * len(y) * np.sum(code.residual(theta, X, y) ** 2))


@mistake(
    "cost.divides-by-n",
    "cost",
    "the cost is divided by the column count",
    "divide by the row count, X.shape[0]",
)
def divides_by_n(code: Code, theta: Array, X: Array, y: Array) -> float:
    """`len(theta)` or `X.shape[1]` stands where the number of rows belongs."""
    return code.cost(theta, X, y) * len(y) / len(theta)


@mistake(
    "cost.divides-by-size",
    "cost",
    "the cost is divided by the number of entries in X",
    "divide by the row count, X.shape[0]",
)
def divides_by_size(code: Code, theta: Array, X: Array, y: Array) -> float:
    """`X.size` is m × n."""
    return code.cost(theta, X, y) / len(theta)


@mistake("cost.divides-by-m-minus-1", "cost", "the cost is divided by m − 1", "divide by m")
def divides_by_m_minus_1(code: Code, theta: Array, X: Array, y: Array) -> float:
    """m − 1 belongs to a sample variance. The cost is a plain mean."""
    return float(np.divide(code.cost(theta, X, y) * len(y), len(y) - 1))


@mistake(
    "cost.divided-twice",
    "cost",
    "the cost is divided by m twice",
    "take a mean or divide by m, not both",
)
def divided_twice(code: Code, theta: Array, X: Array, y: Array) -> float:
    """`np.mean` has divided by m already."""
    return code.cost(theta, X, y) / len(y)


def _cost_of_one(code: Code, residual: float, m: int) -> float:
    """The cost of m rows, of which only one has a residual."""
    return code.cost_of(np.eye(1, m)[0] * residual)


@mistake(
    "cost.divided-in-the-loop",
    "cost",
    "the cost is divided inside the loop over rows",
    "divide once, after the loop",
)
def divided_in_the_loop(code: Code, theta: Array, X: Array, y: Array) -> float:
    """The division is indented too far, so earlier rows are divided again and again."""
    total, share = 0.0, _cost_of_one(code, 1, len(y))
    for residual in code.residual(theta, X, y):
        total = (total + residual**2) * share
    return total


@mistake(
    "cost.square-of-the-sum",
    "cost",
    "the residuals are summed before they are squared",
    "square each residual, then sum",
)
def square_of_the_sum(code: Code, theta: Array, X: Array, y: Array) -> float:
    """`np.sum(r)**2` lets residuals of opposite sign cancel."""
    return _cost_of_one(code, code.residual(theta, X, y).sum(), len(y))


@mistake(
    "cost.norm-not-squared",
    "cost",
    "the cost uses the norm, not its square",
    "square the norm, or write r @ r",
    another_measure=True,
)
def norm_not_squared(code: Code, theta: Array, X: Array, y: Array) -> float:
    """`np.linalg.norm` takes a square root."""
    return _cost_of_one(code, float(np.linalg.norm(code.residual(theta, X, y))) ** 0.5, len(y))


@mistake(
    "cost.not-squared",
    "cost",
    "the residuals are not squared",
    "square each residual",
    another_measure=True,
)
def not_squared(code: Code, theta: Array, X: Array, y: Array) -> float:
    """The plain residuals are summed, so the cost can be negative."""
    return float(code.cost_of(np.ones(len(y))) * np.mean(code.residual(theta, X, y)))


@mistake(
    "cost.doubled",
    "cost",
    "the residuals are doubled, not squared",
    "write ** 2, not * 2",
    another_measure=True,
)
def doubled(code: Code, theta: Array, X: Array, y: Array) -> float:
    """One star multiplies, and two raise to a power. The cost can be negative."""
    return float(code.cost_of(np.ones(len(y))) * np.mean(2 * code.residual(theta, X, y)))


@mistake(
    "cost.absolute-error",
    "cost",
    "the cost sums absolute residuals, not squared ones",
    "square each residual",
    another_measure=True,
)
def absolute_error(code: Code, theta: Array, X: Array, y: Array) -> float:
    """The absolute error is another cost, with another gradient and another optimum."""
    return code.cost_of(np.sqrt(abs(code.residual(theta, X, y))))


@mistake(
    "cost.broadcast",
    "cost",
    "every prediction is compared with every target",
    "give the predictions and y the same shape",
    of_layout=True,
)
def broadcast(code: Code, theta: Array, X: Array, y: Array) -> float:
    """An m×1 array less a flat one broadcasts to m×m, and nothing raises."""
    return code.cost_of(np.linalg.norm(code.model(theta, X)[:, None] - y, axis=1))


@mistake(
    "cost.broadcast-mean",
    "cost",
    "every prediction is compared with every target",
    "give the predictions and y the same shape",
    of_layout=True,
)
def broadcast_mean(code: Code, theta: Array, X: Array, y: Array) -> float:
    """The same broadcast to m×m, with a mean over all m² entries."""
    return code.cost_of(np.sqrt(np.mean((code.model(theta, X)[:, None] - y) ** 2, axis=1)))


@mistake(
    "cost.skips-first-row", "cost", "the cost leaves out the first row", "start the loop at row 0"
)
def skips_first_row(code: Code, theta: Array, X: Array, y: Array) -> float:
    """The formula counts rows from 1, and Python from 0."""
    return code.cost_of(code.residual(theta, X, y) * (np.arange(len(y)) > 0))


@mistake("cost.skips-last-row", "cost", "the cost leaves out the last row", "loop over range(m)")
def skips_last_row(code: Code, theta: Array, X: Array, y: Array) -> float:
    """`range(m - 1)` ends one row short."""
    return code.cost_of(code.residual(theta, X, y) * (np.arange(len(y)) < len(y) - 1))


@mistake(
    "cost.first-row-only", "cost", "only the first row counts in the cost", "return after the loop"
)
def first_row_only(code: Code, theta: Array, X: Array, y: Array) -> float:
    """The `return` is indented into the loop over rows."""
    return code.cost_of(code.residual(theta, X, y) * (np.arange(len(y)) == 0))


@mistake("cost.last-row-only", "cost", "only the last row counts in the cost", "accumulate with +=")
def last_row_only(code: Code, theta: Array, X: Array, y: Array) -> float:
    """`=` in place of `+=` throws the earlier rows away."""
    return code.cost_of(code.residual(theta, X, y) * (np.arange(len(y)) == len(y) - 1))


def in_whole_blocks(m: int, block: float) -> Array:
    """1 for the rows that blocks of this size cover, or for all if there is not one block."""
    return (np.arange(m) < (m // block * block or m)).astype(float)


@mistake(
    "cost.drops-the-tail",
    "cost",
    "the cost drops the rows after the last whole block of {p:g}",
    "add the remaining rows",
    typical=64,
    sizes=BLOCKS,
)
def drops_the_tail(code: Code, p: float, theta: Array, X: Array, y: Array) -> float:
    """`m // block` blocks do not cover all the rows."""
    return code.cost_of(code.residual(theta, X, y) * in_whole_blocks(len(y), p))


@mistake(
    "cost.hidden-penalty",
    "cost",
    "the cost holds a penalty of {p:g}·‖θ‖²",
    "remove the penalty, or make it a parameter",
    typical=0.005,
    unless_held=True,
)
def hidden_penalty(code: Code, p: float, theta: Array, X: Array, y: Array) -> float:
    """That is ridge regression, whose optimum is not the least-squares one."""
    return float(code.cost(theta, X, y) + p * np.sum(theta**2.0))


@mistake(
    "cost.epsilon-added",
    "cost",
    "{p:g} is added to the row count in the cost",
    "divide by m itself",
    typical=1e-8,
)
def epsilon_added(code: Code, p: float, theta: Array, X: Array, y: Array) -> float:
    """A guard against dividing by zero, where m is never zero."""
    return code.cost(theta, X, y) * len(y) / (len(y) + p)
