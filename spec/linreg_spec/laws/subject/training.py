"""Run a trainer beside the exact descent that it should follow."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from linreg_spec.laws.subject.function import CallFailed, Function
from linreg_spec.laws.subject.roles import Arguments
from linreg_spec.methods.batch import Path, shared_path
from linreg_spec.methods.conventions import ANOTHER, CALLERS, ONES, VARIES
from linreg_spec.numerics import oracle
from linreg_spec.numerics.ball import Ball, equal, require
from linreg_spec.numerics.precision import Array, half_unit, norm
from linreg_spec.numerics.problem import Problem

# So small that a step leaves θ where it was.
STANDSTILL = 2.0**-200
MOST_STEPS = 10**7
# In per cent: the relative clause of `np.allclose`, which no threshold turns off.
_ALLCLOSE = 1e-3


@dataclass(frozen=True)
class Run:
    theta: Ball
    """Its radius is the error of reading θ; that of the descent is in `path`."""
    costs: Array | None
    converged: bool | None
    path: Path
    steps: int
    """The steps that it was to take, or fewer if it had reason to stop."""
    built_in_threshold: float

    @property
    def cost(self) -> Ball:
        """The exact cost where it ended, give or take a sound run's error in θ."""
        return oracle.cost_near(self.path.problem, self.theta.widened(self.path.error(self.steps)))

    def may_stop_by(self, step: int) -> bool:
        return _stalled(self.path, step + 1, self.built_in_threshold)


def call(
    trainer: Function,
    problem: Problem,
    rate: float,
    count: int,
    threshold: float | None = None,
    **more: Any,
) -> Arguments:
    """`rate` and `threshold` are in the trainer's own units."""
    conventions, capped = trainer.conventions, trainer.takes("max_iterations")
    if threshold is None:
        threshold = conventions.least_threshold if capped else conventions.loose_threshold
    if rate == STANDSTILL and not capped:
        # Its gradient will never shrink, and nothing else would end the run.
        threshold = 1e300
    controls = {
        "theta": problem.theta,
        "alpha": rate,
        "threshold": threshold,
        "max_iterations": count,
    }
    taken = {name: value for name, value in controls.items() if trainer.takes(name)}
    return dict(trainer.call(X=problem.X, y=problem.y, **taken, **more))


def reading(trainer: Function, theta: Array) -> Ball:
    """θ read through `predict` is a difference of two predictions, each rounded."""
    conventions = trainer.conventions
    radius = half_unit(conventions.decimals)
    if trainer.predicts:
        radius = 2 * radius + conventions.precision.gamma(len(theta) + 3) * abs(theta).sum()
    return Ball(theta, radius)


def start(trainer: Function, problem: Problem) -> Ball:
    conventions = trainer.conventions
    if conventions.start == CALLERS:
        return Ball(problem.theta)
    if conventions.start in (ANOTHER, VARIES):
        count = conventions.fewest_steps if trainer.takes("alpha") else 0
        seen = reading(trainer, call(trainer, problem, STANDSTILL, count)["theta"])
        trainer.log.pop()
        if conventions.start == ANOTHER:
            return seen
        # One that varies is taken to be of about the size that was seen.
        return Ball(0 * seen.value, 100 * (1 + norm(seen.value)))
    return Ball(np.full(problem.n, float(conventions.start == ONES)))


def own_rate(trainer: Function, problem: Problem, alpha: float) -> tuple[float, Fraction]:
    """The rate that makes its step as long as the reference's at α; and that α, exactly."""
    conventions = trainer.conventions
    factor = conventions.gradient.factor(problem.m)
    rate = conventions.rate or float(
        conventions.precision.cast(alpha / conventions.slowdown / factor)
    )
    return rate, Fraction(rate) * factor


def path(trainer: Function, problem: Problem, alpha: float) -> Path:
    _, effective = own_rate(trainer, problem, alpha)
    if trainer.conventions.rate:
        require(effective * problem.L < 1.9)
    return shared_path(problem, start(trainer, problem), effective, trainer.conventions.precision)


def train(
    trainer: Function, problem: Problem, alpha: float, steps: int, threshold: float | None = None
) -> Run:
    """With a `threshold`, `Run.steps` is the step at which it was seen to stop."""
    conventions, exact = trainer.conventions, path(trainer, problem, alpha)
    rate, _ = own_rate(trainer, problem, alpha)
    count = max(steps, conventions.fewest_steps) if steps else 0
    require(count <= conventions.most_steps)
    if (ceiling := conventions.domain.ceiling) < np.inf:
        require(2 * problem.m * problem.plain_cost(exact.start.value) < ceiling)
    try:
        result = call(trainer, problem, rate, count, threshold)
    except CallFailed as failure:
        failure.exchange.start = exact.start.value
        raise
    trainer.log[-1].start = exact.start.value
    theta, limit = reading(trainer, result["theta"]), conventions.built_in_threshold
    most = count if trainer.takes("max_iterations") else MOST_STEPS
    due = count if trainer.takes("max_iterations") else conventions.count or 0
    if threshold is not None:
        due = exact.nearest(theta.value, most)
    elif not equal("θ", theta, exact.theta(due)).holds:
        seen = exact.nearest(theta.value, most)
        on_the_path = equal("θ", theta, exact.theta(seen)).holds
        # A rule of its own may test the next θ, and stop without keeping that.
        ahead = (1, 2) if limit == 1 else (1,)
        if on_the_path and any(_stalled(exact, seen + k, limit) for k in ahead):
            due = seen
    return Run(theta, result.get("costs"), result.get("converged"), exact, due, limit)


def _stalled(path: Path, k: int, threshold: float) -> bool:
    """Whether step k gains less than rounding, or than the threshold by any usual measure."""
    before, after = path.cost(k - 1), path.cost(k)
    fall, theta = before - after, path.theta(k).value
    if abs(fall.value) <= fall.radius:
        return True
    move = abs(theta - path.theta(k - 1).value).max()
    with np.errstate(all="ignore"):
        relative = [100 * abs(fall.value) / before.value, 100 * move / abs(theta).max()]
    if threshold and min(relative) < _ALLCLOSE:
        return True
    return any(
        size < threshold
        for size in [abs(fall.value), after.value, move, move / path.alpha, *relative]
    )
