"""Mistakes in the gradient"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from linreg_spec.mistakes.implementation import Implementation as Code
from linreg_spec.mistakes.implementation import mistake
from linreg_spec.numerics.precision import Array

D = "derivative"


def weighted(code: Code, theta: Array, X: Array, y: Array, weights: NDArray[Any]) -> Array:
    """The gradient, with a weight on each row."""
    return code.mean(X.T @ (weights * code.residual(theta, X, y)), len(y))


@mistake(
    "gradient.sign",
    D,
    "the gradient has the wrong sign",
    "the residual is prediction − target",
    of_caller=True,
)
def sign(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """y − Xθ stands where Xθ − y belongs, so the steps go uphill."""
    return -code.derivative(theta, X, y)


@mistake(
    "gradient.halved",
    D,
    "the gradient is half what it should be",
    "the 2 of the square cancels the cost's 1/2: divide by m",
    of_caller=True,
)
def halved(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """The cost's 1/2m was carried over into its derivative."""
    return X.T @ code.residual(theta, X, y) / (2 * len(y))


@mistake(
    "gradient.times-m",
    D,
    "the gradient is multiplied by m where it should be divided",
    "1/2*m is m/2; put brackets round the divisor",
)
def times_m(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """Division and multiplication go from left to right, so the sum is multiplied by m/2."""
    return 1 / 2 * len(y) * X.T @ code.residual(theta, X, y)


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
    "gradient.fixed-divisor",
    D,
    "the summed gradient is multiplied by {p:g}, whatever the row count",
    "divide by the row count of the data that is given, len(y)",
    typical=0.01,
    of_caller=True,
)
def fixed_divisor(code: Code, p: float, theta: Array, X: Array, y: Array) -> Array:
    """A constant stands where 1/m belongs, such as the size of one data set."""
    return X.T @ code.residual(theta, X, y) * p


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
    return weighted(code, theta, X, y, len(y) ** np.arange(1 - len(y), 1, dtype=np.float64))


@mistake(
    "gradient.missing-transpose", D, "the gradient multiplies by X, not Xᵀ", "write X.T @ residual"
)
def missing_transpose(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """It raises an error unless X happens to be square."""
    return code.mean(X @ code.residual(theta, X, y), len(y))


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
    "gradient.broadcast-mean",
    D,
    "each prediction is compared with every target",
    "give the predictions and the targets the same shape",
    of_layout=True,
)
def broadcast_mean(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """An m×1 array less a flat one is m×m, and the mean of that hides it, as in `MSELoss`."""
    return code.derivative(theta, X, np.full(len(y), y.mean()))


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
    return code.mean(np.full(len(theta), code.residual(theta, X, y).sum()), len(y))


@mistake(
    "gradient.times-the-target",
    D,
    "the slope's gradient weights the residuals by y, not x",
    "weight each residual by its feature",
)
def times_the_target(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """y stands where x belongs."""
    slope = code.mean(y @ code.residual(theta, X, y), len(y))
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
    of_binding=True,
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
    """θ₀ gets the mean residual: a convention, and a mistake only where any X is required."""
    return np.append(
        code.mean(code.residual(theta, X, y).sum(), len(y)), code.derivative(theta, X, y)[1:]
    )
