"""A short run of the candidate beside the exact one, for the plots."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from linreg_spec.laws.subject import history, training
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import CallFailed, Function
from linreg_spec.laws.subject.roles import DESCENDING, Role
from linreg_spec.methods.conventions import NO_HISTORY, VARIES
from linreg_spec.numerics.ball import Unsuitable, require
from linreg_spec.numerics.problem import Problem
from linreg_spec.results import Curves

STEPS = 10
_X = np.column_stack([np.ones(6), [-1, -0.25, 0.5, 1, 1.5, 2]])
_PROBLEM = Problem(_X, np.array([52.0, 41, 19, 14, -9, -21]), np.zeros(2), pace=0.75)


def curves(functions: Sequence[Function]) -> Curves | None:
    usable = [
        function
        for function in functions
        if function.repeatable and not function.conventions.penalty
    ]
    descending = [function for role in DESCENDING for function in usable if function.role == role]
    costs = [function for function in usable if function.role == Role.COST]
    narrow = (None, 2)
    for function in descending[:1]:
        cost = next((one for one in costs if one.conventions.domain.columns in narrow), None)
        with suppress(CallFailed, Unsuitable), np.errstate(all="ignore"):
            if (
                function.conventions.domain.columns in narrow
                and function.conventions.start != VARIES
            ):
                return _curves(Candidate({function.role: function}), cost)
    return None


def _curves(candidate: Candidate, cost: Function | None) -> Curves:
    function, problem = candidate.subject, candidate.domain.adapt(_PROBLEM)
    require(np.isfinite(problem.X).all())
    alpha, steps = problem.alpha, list(range(STEPS + 1))
    exact = training.path(function, problem, alpha)
    path, costs, cost_steps = [exact.start.value], None, steps
    if candidate.role != Role.FIT:
        for _ in range(STEPS):
            path.append(path[-1] - alpha * candidate.gradient(problem.at(path[-1]))[1].value)
    else:
        run = candidate.train(problem, alpha, STEPS)
        if function.takes("max_iterations") and function.conventions.fewest_steps == 1:
            path += [candidate.train(problem, alpha, k).theta.value for k in steps[1:]]
        else:
            path.append(run.theta.value)
            steps = sorted(
                {*steps, *np.geomspace(1, max(run.steps, 1), 30).round().astype(int).tolist()}
            )
        if function.conventions.history != NO_HISTORY and run.costs is not None:
            recorded, cost_steps = history.compared(function, run)
            count = min(len(recorded), len(cost_steps))
            unit = float(function.conventions.cost.factor(problem.m))
            costs = recorded[:count] ** (1 + function.conventions.cost.rooted) / unit
            cost_steps = cost_steps[:count]

    def costs_of(thetas: np.ndarray) -> np.ndarray:
        return np.asarray(np.mean((thetas @ problem.X.T - problem.y) ** 2, axis=1) / 2)

    if costs is None:
        cost_steps = list(range(len(path))) if len(path) > 2 else [0]
        costs = costs_of(np.array(path))[: len(cost_steps)]
        if cost and len(path) > 2 and np.isfinite(path).all():
            costs = np.array(
                [Candidate({Role.COST: cost}).cost(problem.at(theta)).value for theta in path]
            )
    exact_path = exact.sketch(steps)
    return Curves(
        problem.X.tolist(),
        problem.y.tolist(),
        exact_path.tolist(),
        costs_of(exact_path[: STEPS + 1]).tolist(),
        np.array(path).tolist(),
        costs.tolist(),
        cost_steps,
    )
