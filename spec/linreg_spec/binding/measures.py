"""Things that a regression computes, rightly, and that have no role of their own."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from linreg_spec.binding.hints import Hint, hints_in, names_training_data, words
from linreg_spec.binding.loading.facts import Leaf
from linreg_spec.methods.conventions import COSTS, GRADIENTS
from linreg_spec.numerics.domain import INNER_SCALERS
from linreg_spec.numerics.memory import remembered
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.probes import mismatch
from linreg_spec.numerics.problem import Problem
from linreg_spec.numerics.running import gradient

_SAME, _ESTIMATED, _MOST_STATISTICS = 1e-5, 1e-2, 8
PART, MEAN_ERROR, SQUARES = "a part of the gradient", "the mean error", "the squared residuals"


def _measures(problem: Problem) -> Iterator[tuple[str, Array]]:
    X, y, m = problem.X, problem.y, problem.m
    predictions = X @ problem.theta
    r, spread = predictions - y, np.sum((y - y.mean()) ** 2)
    yield from (("a parameter", entry) for entry in problem.theta)
    factors = np.array([1, 2, 1 / m, 2 / m])
    for sign in (1, -1):
        yield "the residuals", sign * r
        yield from ((MEAN_ERROR, sign * total) for total in (r.mean(), r.sum()))
        for factor in sign * factors:
            yield from ((PART, factor * g) for g in (*(X.T @ r), X[:, 1:].T @ r, r, X.T * r))
            yield PART, (X.T * r).T * factor
    yield from ((SQUARES, r**2 * f) for f in (1, 1 / 2, 1 / m, 1 / (2 * m)))
    yield from (
        ("the absolute error", one) for one in (abs(r), abs(r).mean(), abs(r).sum(), abs(r).max())
    )
    yield from (("the gradient's length", np.linalg.norm(X.T @ r) * f) for f in factors)
    for times in (1, 100):
        yield "R²", times * (1 - r @ r / spread)
        yield "R²", times * (r @ r / spread)
        yield "R²", times * np.sum((predictions - y.mean()) ** 2) / spread
        yield "the relative error", times * np.mean(abs(r / y))
        yield "the relative error", times * (1 - np.mean(abs(r / y)))
    yield from (
        ("adjusted R²", 1 - r @ r / spread * (m - 1) / (m - k - 1))
        for k in (problem.n, problem.n - 1)
        if m > k + 1
    )
    units = (np.ptp(y), y.mean(), y.std())
    yield from (("the relative error", np.sqrt(r @ r / m) / unit) for unit in units)
    yield from (("the targets' spread", spread / count) for count in (1, m, max(m - 1, 1)))
    yield "the least-squares predictions", X @ problem.nearest_optimum(0 * problem.theta)
    for a, b in ((predictions, y), (y, predictions)):
        yield from _of_two_columns(a, b)


def _of_two_columns(x: Array, y: Array) -> Iterator[tuple[str, Array]]:
    """What a line is fitted from, without descent."""
    m, (dx, dy) = len(x), (x - x.mean(), y - y.mean())
    slope, correlation = dx @ dy / (dx @ dx), dx @ dy / np.sqrt(dx @ dx * (dy @ dy))
    yield from (("a covariance", dx @ dy / count) for count in (1, m, max(m - 1, 1)))
    yield from (("a correlation", correlation**power) for power in (1, 2))
    yield "the least-squares slope", slope
    yield "the least-squares intercept", y.mean() - slope * x.mean()


@remembered
def _by_size(problem: Problem) -> dict[int, list[tuple[str, Array]]]:
    found: dict[int, list[tuple[str, Array]]] = {}
    with np.errstate(all="ignore"):
        for name, expected in _measures(problem):
            found.setdefault(np.size(expected), []).append((name, np.ravel(expected)))
    return found


def other_measure(problem: Problem, values: Array) -> str | None:
    """What the values are, in words."""
    listed = _by_size(problem).get(values.size, [])
    return next((name for name, one in listed if mismatch(values.ravel(), one) < _SAME), None)


def is_the_variance(problem: Problem, values: Array) -> bool:
    """Of the residuals, over their degrees of freedom: what statisticians call the MSE."""
    m, total = problem.m, 2 * problem.m * problem.plain_cost(problem.theta)
    # Given only the predictions, it may take them for those of a line.
    variances = [total / (m - n) for n in (problem.n, 2) if m > n]
    return any(
        mismatch(values.ravel(), np.array([v**p])) < _SAME for v, p in product(variances, (1, 0.5))
    )


def estimates(problem: Problem, values: Array) -> bool:
    """The gradient, as nearly as finite differences give it."""
    slope = gradient(problem, problem.theta)
    units = (slope * float(scale.factor(problem.m)) for scale in GRADIENTS)
    return values.size == problem.n and any(mismatch(values.ravel(), g) < _ESTIMATED for g in units)


def is_a_multiple(values: Array, costs: Array) -> bool:
    """Of the costs, or of their roots."""
    ratios = (values / costs, values**2 / costs) if values.shape == costs.shape else ()
    return any(np.ptp(one) < 1e-6 * abs(one[0]) for one in ratios)


def other_scaling(X: Array, scaled: Array) -> str | None:
    """A sound way to scale that is neither z-scores nor min-max."""
    scalers = INNER_SCALERS | {
        "greatest magnitude": lambda F: F / abs(F).max(axis=0),
        "the greatest value": lambda F: F / F.max(axis=0),
        "the length": lambda F: F / np.linalg.norm(F, axis=0),
        "−1 to 1": lambda F: 2 * INNER_SCALERS["min-max"](F) - 1,
    }
    return next(
        (name for name, scale in scalers.items() if mismatch(scaled, scale(X)) < 1e-3), None
    )


def predicts(problem: Problem, held: Sequence[Leaf], values: Array) -> bool:
    options = _scaled_predictions(problem, held) if values.size == problem.m else ()
    return any(mismatch(values.ravel(), expected) < _SAME for expected, _ in options)


def scores(problem: Problem, held: Sequence[Leaf], values: Array) -> bool:
    """In the targets' own units, or in those that they were scaled to."""
    options = _scaled_predictions(problem, held) if values.size == 1 else ()
    costs = (
        scale.own([np.mean(((expected - problem.y) / unit) ** 2) / 2], problem.m)
        for expected, stretch in options
        for unit, scale in product((np.ones(1), stretch), COSTS)
    )
    return any(mismatch(values.ravel(), cost) < _SAME for cost in costs)


def gives_r_squared(problem: Problem, held: Sequence[Leaf], values: Array) -> bool:
    options = _scaled_predictions(problem, held) if values.size == 1 else ()
    shares = (np.mean((expected - problem.y) ** 2) / problem.y.var() for expected, _ in options)
    return any(mismatch(values.ravel(), np.array([1 - share])) < _SAME for share in shares)


def _scaled_predictions(problem: Problem, held: Sequence[Leaf]) -> Iterator[tuple[Array, Array]]:
    """From features scaled by two of the `held` values, and maybe scaled back by two more."""
    ones = np.all(problem.X == 1, axis=0) & (np.arange(problem.n) == 0)
    for offset, spread in statistics(held, problem.n - int(ones.sum())):
        X = problem.X.copy()
        X[:, ~ones] = (X[:, ~ones] - offset) / spread
        for shift, stretch in statistics(held, 1):
            predictions = X @ problem.theta * stretch + shift
            if not np.array_equal(predictions, problem.X @ problem.theta):
                yield predictions, stretch


def statistics(held: Sequence[Leaf], size: int) -> Iterator[tuple[Array, Array]]:
    """Each offset and spread that some values could give, unless their names say otherwise."""
    sized = [leaf for leaf in held if leaf.size == size][:_MOST_STATISTICS]
    spreads = [leaf for leaf in sized if Hint.OFFSET not in hints_in(leaf.name)]
    offsets = [leaf for leaf in sized if Hint.SPREAD not in hints_in(leaf.name)]
    is_shifted = any(Hint.OFFSET in hints_in(leaf.name) for leaf in sized)
    yield np.zeros(size), np.ones(size)
    for spread in spreads:
        wide = spread.numbers.ravel()
        wide = np.sqrt(wide) if {"var", "variance"} & {*words(spread.name)} else wide
        if not is_shifted:
            yield np.zeros(size), wide
        for low in (one.numbers.ravel() for one in offsets if one is not spread):
            yield from ((low, wide), (low, wide - low))
    # It may be given the training rows, and work them out again.
    tables = (one.numbers for one in held if one.size > size and names_training_data(one.name))
    for X in (one.reshape(-1, size) for one in tables if one.size == len(one) * size):
        yield from ((X.mean(axis=0), X.std(axis=0, ddof=ddof)) for ddof in (0, 1))
        yield X.min(axis=0), np.ptp(X, axis=0)


def is_affine(X: Array, scaled: Array) -> bool:
    """Each column is shifted and stretched, which changes no prediction."""
    with np.errstate(all="ignore"):
        standard = INNER_SCALERS["z-scores"]
        return mismatch(standard(scaled), standard(X)) < _SAME
