"""Each case's exact result, and how far rounding may take a sound implementation from it."""

from collections.abc import Mapping
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from typing import Any

import numpy as np

from linreg_spec.laws.law import MUST
from linreg_spec.laws.subject.roles import Arguments, Role
from linreg_spec.methods.batch import SHORT_RUN, Path
from linreg_spec.methods.conventions import Conventions
from linreg_spec.numerics import bounds, oracle
from linreg_spec.numerics.ball import Ball, require
from linreg_spec.numerics.exact import Exact
from linreg_spec.numerics.precision import FLOAT64, PRECISIONS, Array, Precision
from linreg_spec.numerics.problem import Problem
from linreg_spec.vectors.cases import Case

Result = Ball | bool | dict[str, "Result"]

# The last digits of a bound depend on the platform. Rounded up to two, it is the same everywhere.
_TWO_DIGITS_UP = Context(prec=2, rounding=ROUND_CEILING)


def expectation(case: Case) -> Arguments:
    """`expected`, and for each precision a `tolerance` of the same shape."""
    return expected_of({name: _result(case, precision) for name, precision in PRECISIONS.items()})


def expected_of(results: Mapping[str, Result]) -> Arguments:
    """From the result in each precision."""
    expected = _value(results[FLOAT64.dtype])
    tolerance = {name: _tolerance(result, expected) for name, result in results.items()}
    return {"expected": expected, "tolerance": tolerance}


def _value(result: Result) -> Any:
    if isinstance(result, dict):
        return {key: _value(part) for key, part in result.items()}
    return result.value if isinstance(result, Ball) else result


def _tolerance(result: Result, expected: Any) -> Any:
    """It includes how far the exact result moved when the inputs were cast to the precision."""
    if isinstance(result, dict):
        return {key: _tolerance(part, expected[key]) for key, part in result.items()}
    if isinstance(result, bool):
        require(result == expected)
        return 0
    round_up = np.vectorize(lambda bound: float(_TWO_DIGITS_UP.create_decimal(bound)))
    return round_up(result.radius + abs(result.value - expected))


def _result(case: Case, precision: Precision) -> Result:
    a: Arguments = {name: precision.cast(value)[()] for name, value in case.args.items()}
    if case.role == Role.SHOULD_STOP:
        return Conventions().stop.stops(*map(float, a.values()))
    if case.role == Role.GRADIENT_STEP:
        return oracle.step(**a).widened(bounds.step(**a, precision=precision))
    if case.role in (Role.ZSCORE, Role.MINMAX):
        return _scaled(case, a["X"], precision)
    m, n = a["X"].shape
    problem = Problem(a["X"], a.get("y", np.zeros(m)), a.get("theta", np.zeros(n)))
    match case.role:
        case Role.MODEL:
            return oracle.model(problem).widened(bounds.model(problem, precision))
        case Role.COST:
            return oracle.cost(problem).widened(bounds.cost(problem, precision))
        case Role.DERIVATIVE:
            return oracle.derivative(problem).widened(bounds.derivative(problem, precision))
        case Role.DESCENT_STEP:
            after = Ball(problem.theta) - oracle.derivative(problem) * float(a["alpha"])
            return after.widened(bounds.descent_step(problem, a["alpha"], precision))
        case Role.FIT:
            path = Path(problem, Ball(problem.theta), Fraction(a["alpha"]), precision)
            return _trained(path, a["threshold"], case.args["max_iterations"])
    theta = Ball.of(problem.optimum).widened(bounds.solver(problem, precision))
    if case.role == Role.SOLVE:
        return {"theta": theta}
    new = Problem(a["X_new"], np.zeros(len(a["X_new"])), theta.value)
    exact = Ball.of(new.exact_X @ problem.optimum)
    return {"predictions": exact.widened(abs(new.X) @ theta.radius + bounds.model(new, precision))}


def _trained(path: Path, threshold: float, most: int) -> Result:
    # A threshold of zero turns the rule off.
    watched = range(1, most + 1) if threshold else ()
    stop = next((k for k in watched if _stops(path, k, threshold)), None)
    steps = stop or most
    result: dict[str, Result] = {"theta": path.theta(steps), "converged": stop is not None}
    if steps <= SHORT_RUN:
        costs = [path.cost(k) for k in range(steps + 1)]
        result["costs"] = Ball([cost.value for cost in costs], [cost.radius for cost in costs])
    return result


def _stops(path: Path, k: int, threshold: float) -> bool:
    """A case is of use only if rounding cannot change the answer."""
    fall = path.cost(k - 1) - path.cost(k)
    require(not any(fall.low <= edge <= fall.high for edge in (0, threshold)))
    return 0 <= fall.low < threshold


def _scaled(case: Case, X: Array, precision: Precision) -> Result:
    columns = [_scaled_column(case, X[:, [j]], precision) for j in range(X.shape[1])]
    return {
        key: Ball(np.hstack([ball.value for ball in balls]), np.hstack([b.radius for b in balls]))
        for key, *balls in zip(("scaled", "offset", "scale"), *columns, strict=True)
    }


def _scaled_column(case: Case, x: Array, precision: Precision) -> tuple[Ball, Ball, Ball]:
    m, least, greatest = len(x), x.min(axis=0), x.max(axis=0)
    if least == greatest:
        of_the_mean = precision.gamma(m + 2) * abs(least)
        return Ball(0 * x, of_the_mean), Ball(least, of_the_mean), Ball([1.0])
    if case.role == Role.MINMAX:
        span = Ball(greatest) - Ball(least)
        scaled = oracle.minmax(x).widened(bounds.minmax(x, precision))
        return scaled, Ball(least), span.widened(precision.gamma(1) * span.value)
    # As in the laws, a MUST admits a variance taken in one pass, and a SHOULD does not.
    power, gamma = 2 if case.level == MUST else 1, precision.gamma(m + 8)
    of_the_deviation = gamma * bounds.offset(x) ** power
    require(of_the_deviation.item() <= 0.01)
    mean = Exact.of(x).column_sums() / m
    centred = Exact.of(x) - mean
    z, deviation = oracle.zscore(x, 0), Ball.of(((centred * centred).column_sums() / m).sqrt())
    return (
        z.widened(bounds.zscore(x, z.value, precision, power)),
        Ball.of(mean).widened(gamma * abs(x).mean(axis=0)),
        deviation.widened(2 * of_the_deviation * deviation.value),
    )
