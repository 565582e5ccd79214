"""Identify the penalty of a cost, a gradient, a step or a solver that is given its strength."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from linreg_spec.binding.conventions import identify
from linreg_spec.laws.subject.function import CallFailed, Function
from linreg_spec.laws.subject.roles import GRADIENTS_ALONE, Role
from linreg_spec.methods.conventions import COSTS, GRADIENTS, Scale
from linreg_spec.methods.penalty import Penalty, penalties
from linreg_spec.numerics.precision import FLOAT32, Array
from linreg_spec.numerics.probes import mismatch, precision_of, probes
from linreg_spec.numerics.problem import Problem
from linreg_spec.numerics.running import gradient

ROLES = (Role.COST, *GRADIENTS_ALONE, Role.DESCENT_STEP, Role.SOLVE)
TELLING = 0.625


def with_a_penalty(
    function: Function, numbers: Mapping[str, tuple[float, bool]]
) -> Function | None:
    """`numbers` are its spare ones by key, each with whether it may be given another value."""
    for key, (value, free) in numbers.items() if function.role in ROLES else ():
        trial = replace(function, settings={key: TELLING}, strength=key) if free else function
        with suppress(CallFailed):
            if free and not identify.resembles(replace(function, settings={key: 0})):
                continue
            if (free or value > 0) and (found := _identified(trial, TELLING if free else value)):
                assert found.conventions.penalty
                return found.following(penalty=replace(found.conventions.penalty, strength=value))
    return None


def matters(function: Function, key: str) -> bool:
    """Whether a number that is off changes its result when it is on."""
    problem = probes(function.conventions.domain)[0]
    with suppress(CallFailed):
        on = identify.observe(replace(function, settings={key: TELLING}), problem)
        return mismatch(on, identify.observe(function, problem)) > 1e-6
    return False


def _identified(function: Function, strength: float) -> Function | None:
    role, (*problems, last) = function.role, probes(function.conventions.domain)
    problems.append(replace(last, theta=np.append(last.theta[:-1], 0)))
    results = [identify.observe(function, problem) for problem in problems]
    narrow = function.log[-1].reply.float32
    precision = function.declared or (FLOAT32 if narrow else precision_of(results))
    listed = [one for one in penalties([strength]) if not (one.lasso and role == Role.SOLVE)]
    scales = [one for one in COSTS if not one.rooted] if role == Role.COST else GRADIENTS
    for penalty, scale in product([Penalty(0), *listed], scales):
        pairs = zip(results, problems, strict=True)
        if all(
            mismatch(r, _expected(role, p, scale, penalty)) < 1e4 * precision.u for r, p in pairs
        ):
            domain = replace(function.conventions.domain, precision=precision)
            units = {"cost" if role == Role.COST else "gradient": scale}
            found = function.following(domain=domain, penalty=penalty, **units)
            return replace(found, resembles=True) if penalty.strength else None
    return None


def _expected(role: Role, problem: Problem, scale: Scale, penalty: Penalty) -> Array:
    (m, n), theta = problem.X.shape, problem.theta
    weights, factor = penalty.weights(n, m, m), float(scale.factor(m))
    if role == Role.COST:
        return factor * problem.plain_cost(theta) + penalty.cost(theta, m, FLOAT32).value
    if role == Role.SOLVE:
        H, b = (factor * moment.floats() for moment in problem.moments)
        return np.asarray(np.linalg.solve(H + np.diag(weights), b))
    slope: Array = factor * gradient(problem, theta) + penalty.slope(theta, weights)
    return theta - identify.RATE * slope if role == Role.DESCENT_STEP else slope
