"""Identify the conventions of a function that computes one formula."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from linreg_spec.laws.subject import training
from linreg_spec.laws.subject.function import Function
from linreg_spec.laws.subject.roles import SCALERS, SIGNATURES, Arguments, Role
from linreg_spec.methods.conventions import (
    COST_RULES,
    COSTS,
    DEVIATIONS,
    GRADIENTS,
    REFERENCE,
    StopRule,
)
from linreg_spec.numerics.precision import FLOAT32, Array
from linreg_spec.numerics.probes import RESEMBLES, decimals_of, mismatch, precision_of, probes
from linreg_spec.numerics.problem import Problem

RATE = 2.0**-6


@dataclass(frozen=True)
class Match:
    """A function under the conventions that describe it best."""

    function: Function
    error: float
    closed_form: bool = False
    """It takes a rate and a count, but its result does not depend on them as descent's does."""

    @property
    def close(self) -> bool:
        return self.error < RESEMBLES and not self.closed_form


def arguments(role: Role, problem: Problem) -> Arguments:
    X, y, theta = problem.X, problem.y, problem.theta
    values = {"X": X, "y": y, "theta": theta, "grad": X.T @ y, "alpha": RATE}
    if role in SCALERS:
        values["X"] = (X + 2) * 3.0 ** np.arange(1, problem.n + 1)
    return {name: values[name] for name in SIGNATURES[role]}


def observe(function: Function, problem: Problem) -> Array:
    """What it returns for a probe. A step is seen as its move, lest θ hide it."""
    if function.role in (Role.SOLVE, Role.PREDICT):
        rate, _ = training.own_rate(function, problem, problem.alpha)
        more: Arguments = {"X_new": problem.X} if function.role == Role.PREDICT else {}
        result = training.call(function, problem, rate, problem.steps, **more)
    else:
        result = function.call(**arguments(function.role, problem))
    return np.asarray(
        result.get("scaled", result.get("theta")) if isinstance(result, dict) else result
    )


def resembles(function: Function) -> bool:
    """On one probe: a quick way to rule out a reading."""
    if function.role == Role.SHOULD_STOP:
        return True
    problem = probes(function.conventions.domain)[0]
    result = observe(function, problem)
    errors = (_error(function.role, problem, result, None, one) for one in options(function.role))
    return min(errors) < 0.05


def share_right(function: Function, problem: Problem) -> float:
    """Of the entries of its result. One that is off by a steady factor counts as half right."""
    result, shares = observe(function, problem), [0.0]
    for option in options(function.role):
        ratios = np.ravel(np.divide(*_compared(function.role, problem, result, option)))
        steady = len(ratios) > 1 and np.ptp(ratios) < 1e-5 * abs(ratios[0])
        decimals = function.conventions.decimals
        close = _error(function.role, problem, result, decimals, option) < 1e-5
        shares += [close, 0.5 * steady, 0.9 * float(np.mean(abs(abs(ratios) - 1) < 1e-5))]
    return max(shares)


def identify(function: Function) -> Match:
    if function.role == Role.SHOULD_STOP:
        return _stop_rule(function)
    problems = probes(function.conventions.domain)
    results = [observe(function, problem) for problem in problems]
    # A gradient or a step is no final result: rounding it changes the descent.
    final = function.role in (Role.MODEL, Role.COST, Role.SOLVE, Role.PREDICT, *SCALERS)
    decimals = decimals_of(results) if final else None

    def error(option: dict[str, Any]) -> float:
        return max(
            _error(function.role, problem, result, decimals, option)
            for problem, result in zip(problems, results, strict=True)
        )

    best = min(options(function.role), key=error)
    narrow = function.log[-1].reply.float32
    precision = function.declared or (FLOAT32 if narrow else precision_of(results))
    domain = replace(function.conventions.domain, precision=precision)
    statistics = function.role in SCALERS and {"offset", "scale"} <= set(function.log[-1].result)
    found = function.following(domain=domain, decimals=decimals, statistics=statistics, **best)
    if function.role in SCALERS and not (function.exact or function.foreign):
        found = found.following(guarded=_is_guarded(function, problems[0], best))
    return Match(found, error(best))


def _is_guarded(scaler: Function, problem: Problem, option: dict[str, Any]) -> bool:
    """A guard's error fades as the units grow. Rounding's does not, nor that of a mistake."""
    tiny, large = (replace(problem, X=(problem.X + 2) * 2.0**k - 2) for k in (-8, 12))
    errors = [_error(scaler.role, p, observe(scaler, p), None, option) for p in (tiny, large)]
    return errors[0] > max(100 * errors[1], 1e-11)


def options(role: Role) -> list[dict[str, Any]]:
    if role == Role.COST:
        return [{"cost": scale} for scale in COSTS]
    if role in (Role.DERIVATIVE, Role.DERIVATIVE_LOOP, Role.DESCENT_STEP):
        return [{"gradient": scale} for scale in GRADIENTS]
    return [{"deviation": name} for name in DEVIATIONS] if role == Role.ZSCORE else [{}]


def _error(
    role: Role, problem: Problem, result: Array, decimals: int | None, option: dict[str, Any]
) -> float:
    return mismatch(*_compared(role, problem, result, option), decimals)


def _compared(
    role: Role, problem: Problem, result: Array, option: dict[str, Any]
) -> tuple[Array, Array]:
    """What it gave, and what it should have."""
    X, y, theta, m = problem.X, problem.y, problem.theta, problem.m
    residual = X @ theta - y
    if role in SCALERS:
        X = arguments(role, problem)["X"]
    match role:
        case Role.MODEL:
            expected = X @ theta
        case "cost":
            expected = option["cost"].own(residual @ residual / (2 * m), m)
        case Role.DERIVATIVE | Role.DERIVATIVE_LOOP:
            expected = option["gradient"].own(X.T @ residual / m, m)
        case Role.DESCENT_STEP:
            result, expected = theta - result, RATE * option["gradient"].own(X.T @ residual / m, m)
        case Role.GRADIENT_STEP:
            result, expected = theta - result, RATE * X.T @ y
        case Role.ZSCORE:
            expected = (X - X.mean(axis=0)) / X.std(
                axis=0, ddof=DEVIATIONS.index(option["deviation"])
            )
        case Role.MINMAX:
            expected = (X - X.min(axis=0)) / np.ptp(X, axis=0)
        case Role.SOLVE:
            expected = problem.optimum.floats()
        case _:
            expected = result
    return result, expected


def _stop_rule(function: Function) -> Match:
    cases = [(9.0, 8.0, 4.0), (9.0, 1.0, 4.0), (8.0, 9.0, 4.0), (1.0, 9.0, 4.0)]
    answers = [function.call(cost_before=a, cost_after=b, threshold=t) for a, b, t in cases]
    fitting = [kind for kind in COST_RULES if answers == [StopRule(kind).stops(*c) for c in cases]]
    return Match(function.following(stop=StopRule([*fitting, REFERENCE][0])), float(not fitting))
