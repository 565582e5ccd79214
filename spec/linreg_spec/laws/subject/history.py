"""Line up a trainer's cost history with the steps of the exact descent."""

import numpy as np

from linreg_spec.laws.subject.function import Function
from linreg_spec.laws.subject.training import Run
from linreg_spec.methods.conventions import HISTORIES, SAMPLED
from linreg_spec.numerics import bounds
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.precision import Array, coarser, half_unit

COMPARED = 12


def compared(trainer: Function, run: Run) -> tuple[Array, list[int]]:
    """The recorded costs that can be compared, and the steps whose costs they should be."""
    costs = np.zeros(0) if run.costs is None else run.costs
    if trainer.conventions.history == SAMPLED:
        own = sketched(trainer, run, list(range(min(run.steps, 10**5) + 1)))
        gaps = np.nan_to_num(abs(own - costs[:COMPARED, None]), nan=np.inf)
        return costs[:COMPARED], np.argmin(gaps, axis=1).tolist()
    steps = range(run.steps + 1)[HISTORIES[trainer.conventions.history]]
    if trainer.takes("max_iterations"):
        return costs, list(steps)
    # It stopped of itself, so the end of its history depends on how.
    count = min(len(costs), max(len(steps) - 1, 1), COMPARED)
    return costs[:count], list(steps[: max(count, 1)])


def expected(trainer: Function, run: Run, steps: list[int]) -> Ball:
    """In the trainer's units. The history may be kept in a lower precision than θ."""
    conventions, path = trainer.conventions, run.path
    costs = [path.cost(k) for k in steps]
    exact = Ball([cost.value for cost in costs], [cost.radius for cost in costs])
    kept = coarser(conventions.history_precision, path.precision)
    if kept != path.precision:
        exact = exact.widened(
            [bounds.cost(path.problem.at(path.theta(k).value), kept) for k in steps]
        )
    return conventions.cost.own_ball(exact, path.problem.m, kept).widened(
        half_unit(conventions.history_decimals)
    )


def sketched(trainer: Function, run: Run, steps: list[int]) -> Array:
    problem = run.path.problem
    with np.errstate(all="ignore"):
        residuals = run.path.sketch(np.array(steps, dtype=int)) @ problem.X.T - problem.y
        return trainer.conventions.cost.own(np.mean(residuals**2, axis=1) / 2, problem.m)
