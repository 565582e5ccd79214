"""A short run of the candidate beside the exact one, for the plots."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from linreg_spec.candidate import history, training
from linreg_spec.candidate.conventions import NO_HISTORY, VARIES
from linreg_spec.candidate.function import CallFailed, Function
from linreg_spec.candidate.interface import Candidate
from linreg_spec.checking.results import Curves
from linreg_spec.numerics.ball import Unsuitable
from linreg_spec.numerics.problem import Problem
from linreg_spec.worker.wire import DESCENDING

STEPS = 10
_X = np.column_stack([np.ones(6), [-1, -0.25, 0.5, 1, 1.5, 2]])
_PROBLEM = Problem(_X, np.array([52.0, 41, 19, 14, -9, -21]), np.zeros(2), pace=0.75)


def curves(functions: Mapping[str, Function]) -> Curves | None:
    role = next((role for role in DESCENDING if role in functions), None)
    if role is None or functions[role].conventions.domain.columns not in (None, 2):
        return None
    with suppress(CallFailed, Unsuitable), np.errstate(all="ignore"):
        if functions[role].conventions.start != VARIES:
            return _curves(Candidate({role: functions[role]}), functions.get("cost"))
    return None


def _curves(candidate: Candidate, cost: Function | None) -> Curves:
    function, problem = candidate.subject, candidate.domain.adapt(_PROBLEM)
    alpha, steps = problem.alpha, list(range(STEPS + 1))
    exact = training.path(function, problem, alpha)
    path, costs, cost_steps = [exact.start.value], None, steps
    if candidate.role != "fit":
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
                [Candidate({"cost": cost}).cost(problem.at(theta)).value for theta in path]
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
