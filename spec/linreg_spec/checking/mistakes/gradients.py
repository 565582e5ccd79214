"""Mistakes in the gradient and the step"""

import numpy as np

from linreg_spec.checking.mistakes.costs import BLOCKS, in_whole_blocks
from linreg_spec.checking.mistakes.implementation import Implementation as Code
from linreg_spec.checking.mistakes.implementation import mistake
from linreg_spec.numerics.precision import Array

LIMITS = tuple(lead * 10.0**power for power in range(-1, 11) for lead in (1, 2, 5))
DECIMALS = tuple(range(14))
D = "derivative"


def _residual(code: Code, theta: Array, X: Array, y: Array) -> Array:
    return code.model(theta, X) - y


def _weighted(code: Code, theta: Array, X: Array, y: Array, weights: Array) -> Array:
    return code.mean(X.T @ (weights * _residual(code, theta, X, y)), len(y))


@mistake(
    "gradient.sign", D, "the gradient has the wrong sign", "the residual is prediction − target"
)
def sign(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """y − Xθ stands where Xθ − y belongs, so the steps go uphill."""
    return -code.derivative(theta, X, y)


@mistake(
    "gradient.halved",
    D,
    "the gradient is half what it should be",
    "the 2 of the square cancels the cost's 1/2: divide by m",
)
def halved(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """The cost's 1/2m was carried over into its derivative."""
    return X.T @ _residual(code, theta, X, y) / (2 * len(y))


@mistake(
    "gradient.times-m",
    D,
    "the gradient is multiplied by m where it should be divided",
    "1/2*m is m/2; put brackets round the divisor",
)
def times_m(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """Division and multiplication go from left to right, so the sum is multiplied by m/2."""
    return 1 / 2 * len(y) * X.T @ _residual(code, theta, X, y)


@mistake(
    "gradient.divides-by-n",
    D,
    "the gradient is divided by the column count",
    "divide by the row count, X.shape[0]",
)
def divides_by_n(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """`len(theta)` or `X.shape[1]` stands where the number of rows belongs."""
    return code.derivative(theta, X, y) * len(y) / len(theta)


@mistake(
    "gradient.divides-by-features",
    D,
    "the gradient is divided by the number of features",
    "divide by the row count, X.shape[0]",
)
def divides_by_features(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """`m, n = X.shape` was read the wrong way round, in code that keeps the intercept apart."""
    return code.derivative(theta, X, y) * len(y) / max(len(theta) - 1, 1)


@mistake(
    "gradient.divides-by-size",
    D,
    "the gradient is divided by the number of entries in X",
    "divide by the row count, X.shape[0]",
)
def divides_by_size(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """`X.size` is m × n."""
    return code.derivative(theta, X, y) / len(theta)


@mistake("gradient.divides-by-m-minus-1", D, "the gradient is divided by m − 1", "divide by m")
def divides_by_m_minus_1(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """m − 1 belongs to a sample variance. The gradient is a plain mean."""
    return code.derivative(theta, X, y) * len(y) / (len(y) - 1)


@mistake(
    "gradient.divided-twice",
    D,
    "the gradient is divided by m twice",
    "divide in the gradient or in the step, not in both",
)
def divided_twice(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """A mean is divided by m again. Descent still converges, m times more slowly."""
    return code.derivative(theta, X, y) / len(y)


@mistake(
    "gradient.divided-in-the-loop",
    D,
    "the gradient is divided inside the loop over rows",
    "divide once, after the loop",
)
def divided_in_the_loop(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """The division is indented too far, so earlier rows are divided again and again."""
    return _weighted(code, theta, X, y, float(len(y)) ** np.arange(1 - len(y), 1))


@mistake(
    "gradient.missing-transpose", D, "the gradient multiplies by X, not Xᵀ", "write X.T @ residual"
)
def missing_transpose(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """It raises an error unless X happens to be square."""
    return code.mean(X @ _residual(code, theta, X, y), len(y))


@mistake(
    "gradient.broadcast",
    D,
    "every prediction is compared with every target",
    "give the predictions and y the same shape",
    of_layout=True,
)
def broadcast(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """An m×1 array less a flat one broadcasts to m×m, and the gradient comes out n×m."""
    return code.mean(X.T @ (code.model(theta, X)[:, None] - y), len(y))


@mistake(
    "gradient.summed-to-a-scalar",
    D,
    "every parameter gets the sum of the whole gradient",
    "sum over the rows only: axis=0",
)
def summed_to_a_scalar(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """`np.sum` with no axis adds the parameters' gradients together too."""
    return np.full(len(theta), code.derivative(theta, X, y).sum())


@mistake(
    "gradient.weights-summed",
    D,
    "every weight gets the sum of all the weights' gradients",
    "sum over the rows only: axis=0",
)
def weights_summed(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """The same, with the intercept kept apart. With one feature it does not show."""
    grad = code.derivative(theta, X, y)
    return np.append(grad[0], np.full(len(theta) - 1, grad[1:].sum()))


@mistake(
    "gradient.no-feature",
    D,
    "the residuals are not multiplied by the features",
    "weight each residual by its row: X.T @ residual",
)
def no_feature(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """Every parameter gets the intercept's gradient."""
    return code.mean(np.full(len(theta), _residual(code, theta, X, y).sum()), len(y))


@mistake(
    "gradient.times-the-target",
    D,
    "the slope's gradient weights the residuals by y, not x",
    "weight each residual by its feature",
)
def times_the_target(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """y stands where x belongs."""
    slope = code.mean(y @ _residual(code, theta, X, y), len(y))
    return np.append(code.derivative(theta, X, y)[0], np.full(len(theta) - 1, slope))


@mistake(
    "gradient.intercept-times-feature",
    D,
    "the intercept gets the slope's gradient",
    "the intercept's gradient is the mean residual",
)
def intercept_times_feature(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """The line for the slope was copied, feature and all."""
    grad = code.derivative(theta, X, y)
    return np.append(grad[min(1, len(grad) - 1)], grad[1:])


@mistake(
    "gradient.swapped",
    D,
    "the intercept's and the slope's gradients are swapped",
    "return and unpack the pair in the same order",
)
def swapped(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """The pair is returned in one order and read in the other."""
    return np.roll(code.derivative(theta, X, y), -1)


@mistake(
    "gradient.two-parameters",
    D,
    "only the first two parameters get a gradient",
    "update every parameter",
)
def two_parameters(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """Code for one feature is given several. It predicts with all of them and trains two."""
    return code.derivative(theta, X, y) * (np.arange(len(theta)) < 2)


@mistake(
    "gradient.assumes-ones",
    D,
    "the first column is taken to be ones",
    "multiply by the first column like any other",
)
def assumes_ones(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """θ₀ gets the mean residual. That is a convention by default, and a mistake where any X is required."""
    return np.append(
        code.mean(_residual(code, theta, X, y).sum(), len(y)), code.derivative(theta, X, y)[1:]
    )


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
    return _weighted(code, theta, X, y, 1 - np.eye(1, len(y))[0])


@mistake("gradient.skips-last-row", D, "the gradient leaves out the last row", "loop over range(m)")
def skips_last_row(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """`range(m - 1)` ends one row short."""
    return _weighted(code, theta, X, y, 1 - np.eye(1, len(y), len(y) - 1)[0])


@mistake(
    "gradient.last-row-only", D, "only the last row counts in the gradient", "accumulate with +="
)
def last_row_only(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """`=` in place of `+=` throws the earlier rows away."""
    return _weighted(code, theta, X, y, np.eye(1, len(y), len(y) - 1)[0])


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
    return _weighted(code, theta, X, y, in_whole_blocks(len(y), p))


@mistake(
    "gradient.hidden-penalty",
    D,
    "the gradient holds a penalty of {p:g}·θ",
    "remove the penalty, or make it a parameter",
    typical=0.01,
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
)
def clipped(code: Code, p: float, theta: Array, X: Array, y: Array) -> Array:
    """Clipping hides divergence, and changes the direction of the step on large targets."""
    return np.clip(code.derivative(theta, X, y), -p, p)


@mistake(
    "gradient.norm-clipped",
    D,
    "the gradient is cut back to a length of {p:g}",
    "remove the clipping; scale the features or lower the rate",
    typical=100.0,
    sizes=LIMITS,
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


@mistake("step.does-nothing", "gradient_step", "θ never moves", "assign the new θ, and return it")
def does_nothing(code: Code, theta: Array, grad: Array, alpha: float) -> Array:
    """The new value is never assigned, or the gradient comes out as zero, as 1/m does in integers."""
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
    """Each parameter's gradient sees the new values of those before it. `temp = theta` is no copy."""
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
