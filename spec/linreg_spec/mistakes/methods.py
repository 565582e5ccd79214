"""Mistakes in the other methods"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from linreg_spec.methods.adaptive import AdaGrad, Adam, Adaptive
from linreg_spec.methods.clipping import Clip
from linreg_spec.methods.momentum import HeavyBall, RateInside
from linreg_spec.methods.penalty import Penalty
from linreg_spec.methods.rows import Batch, Rows
from linreg_spec.methods.rule import Memory, Moved
from linreg_spec.methods.schedule import Form, Schedule, Time
from linreg_spec.mistakes.implementation import mistake
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.problem import Problem
from linreg_spec.numerics.running import Number, Running


@dataclass(frozen=True)
class Clues:
    """What a mistake may need to know of the run that makes it."""

    start: tuple[float, ...]
    rate: float
    has_epochs: bool = False


P = TypeVar("P")


def _with(part: P, **wrong: Callable[..., Any]) -> P:
    """The same part, with other code for some of its methods."""
    kind = type(type(part).__name__, (type(part),), wrong)
    return kind(**vars(part))  # type: ignore[no-any-return]


def _like(x: Number, change: Callable[[Array], Array]) -> Number:
    """For a change that sums or drops signs, and so adds up the errors at worst."""
    if isinstance(x, Running):
        return x.rounded(change(x.value), np.sum(x.radius) + 0 * x.value, x.value.size + 1)
    return change(x)


@mistake(
    "rows.divided-by-all",
    "rows",
    "a batch's gradient is divided by the count of all the rows",
    "divide by the rows in the batch",
)
def divided_by_all(rows: Rows, clues: Clues) -> Rows | None:
    """Each step is then too short, and the more so the more data there is."""
    return _with(rows, share=lambda _, count, m: count / m) if rows.name else None


@mistake(
    "rows.targets-apart",
    "rows",
    "a batch's targets are not those of its rows",
    "take X and y by the same indices",
)
def targets_apart(rows: Rows, clues: Clues) -> Rows | None:
    """X and y are shuffled or sliced apart, so each row is fitted to another row's target."""

    def data(_: Rows, problem: Problem, batch: Batch) -> Problem:
        return Problem(problem.X[batch.rows], problem.y[batch.targets], problem.theta)

    return _with(rows, data=data)


@mistake(
    "rows.every-target",
    "rows",
    "a row's prediction is compared with every target",
    "compare it with that row's own target",
)
def every_target(rows: Rows, clues: Clues) -> Rows | None:
    """The targets are not indexed as the rows are, so each row is fitted to their mean."""

    def data(_: Rows, problem: Problem, batch: Batch) -> Problem:
        taken = rows.data(problem, batch)
        return replace(taken, y=np.full(taken.m, problem.y.mean()))

    return _with(rows, data=data) if rows.name else None


@mistake(
    "method.sign", "schedule", "the step adds the gradient", "subtract it, or reverse the residuals"
)
def climbs(schedule: Schedule, clues: Clues) -> Schedule:
    """The gradient points uphill, whatever rows or rule it goes through."""
    return _with(schedule, factor=lambda _, time: -schedule.factor(time))


@mistake(
    "penalty.sign", "penalty", "the penalty's gradient has the wrong sign", "add it to the gradient"
)
def penalty_sign(penalty: Penalty, clues: Clues) -> Penalty:
    """It then pushes θ away from zero."""
    return _with(penalty, slope=lambda _, theta, p: -penalty.slope(theta, p))


@mistake(
    "penalty.summed",
    "penalty",
    "the sum of the penalty's gradient is added to every entry, the intercept's too",
    "add each parameter's own penalty to its own gradient",
)
def penalty_summed(penalty: Penalty, clues: Clues) -> Penalty:
    """One number is added to an array, and so to all of it."""

    def slope(_: Penalty, theta: Number, p: Array) -> Number:
        return _like(penalty.slope(theta, p), lambda each: each.sum() + 0 * each)

    return _with(penalty, slope=slope)


@mistake(
    "penalty.computed-once",
    "penalty",
    "the penalty's gradient is computed once, before the loop",
    "compute it at each step",
)
def penalty_once(penalty: Penalty, clues: Clues) -> Penalty | None:
    """It stays that of the start, however θ moves."""
    start = np.array(clues.start)
    if not start.any():
        return None
    return _with(penalty, slope=lambda _, theta, p: penalty.slope(start, p))


@mistake(
    "penalty.size-for-sign",
    "penalty",
    "the lasso's gradient takes |θ| for the sign of θ",
    "write np.sign(theta)",
)
def size_for_sign(penalty: Penalty, clues: Clues) -> Penalty | None:
    """The penalty is |θ|, and its slope is the sign."""
    if not penalty.lasso:
        return None
    return _with(penalty, slope=lambda _, theta, p: _like(theta, abs) * p)


@mistake(
    "penalty.without-the-rate",
    "penalty",
    "the penalty is taken from θ without the rate",
    "multiply it by the rate, like the rest of the gradient",
)
def without_the_rate(penalty: Penalty, clues: Clues) -> Penalty:
    """It is then 1/α times as strong as it says."""
    return _with(penalty, slope=lambda _, theta, p: penalty.slope(theta, p / clues.rate))


@mistake(
    "momentum.forgotten",
    "rule",
    "the momentum has no effect",
    "set the velocity to zero once, before the loop, and step by it",
)
def forgotten(rule: HeavyBall, clues: Clues) -> HeavyBall | None:
    """The velocity is reset at each step, or never used, and what is left is plain descent."""
    if not isinstance(rule, HeavyBall):
        return None
    return _with(rule, move=lambda _, g, memory, rate, t: rule.move(g, Memory(), rate, t))


@mistake(
    "momentum.sign",
    "rule",
    "the velocity is carried on with the wrong sign",
    "add β times the velocity to the gradient",
)
def momentum_sign(rule: HeavyBall, clues: Clues) -> HeavyBall | None:
    """Each step then takes back a part of the one before."""
    return replace(rule, beta=-rule.beta) if isinstance(rule, HeavyBall) else None


@mistake(
    "momentum.rate-twice",
    "rule",
    "the rate is applied both to the velocity and to the step",
    "multiply by the rate once",
)
def rate_twice(rule: HeavyBall, clues: Clues) -> HeavyBall | None:
    """The velocity holds α already."""

    def move(rule: RateInside, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        return RateInside.move(rule, clues.rate * g, memory, rate, t)

    return _with(rule, move=move) if type(rule) is HeavyBall else None


def _adam_at(rule: Adam, when: Callable[[int], int]) -> Adam | None:
    def move(rule: Adam, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        return Adam.move(rule, g, memory, rate, when(t))

    return _with(rule, move=move) if isinstance(rule, Adam) else None


@mistake(
    "adam.uncorrected",
    "rule",
    "Adam's averages are not corrected for their start at zero",
    "divide each by 1 − βᵗ",
)
def uncorrected(rule: Adam, clues: Clues) -> Adam | None:
    """The first steps are then some three times too long."""

    def move(rule: Adam, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        memory = rule.averages(g, memory)
        return rate * memory.first / rule.root(memory.second), memory

    return _with(rule, move=move) if isinstance(rule, Adam) else None


@mistake(
    "adam.count-stuck",
    "rule",
    "Adam's corrections are those of the first step at every step",
    "count the steps, and raise each β to that power",
)
def count_stuck(rule: Adam, clues: Clues) -> Adam | None:
    """The count t stays at 1, or the power is left out."""
    return _adam_at(rule, lambda t: 1)


@mistake("adam.count-ahead", "rule", "Adam counts its steps from 2", "let t be 1 at the first step")
def count_ahead(rule: Adam, clues: Clues) -> Adam | None:
    """One is added to a count that starts at 1."""
    return _adam_at(rule, lambda t: t + 1)


@mistake(
    "adam.corrections-kept",
    "rule",
    "Adam stores its corrected averages back",
    "keep the corrected averages in variables of their own",
)
def corrections_kept(rule: Adam, clues: Clues) -> Adam | None:
    """Each correction is then made again at every later step."""

    def move(rule: Adam, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        taken, (first, second) = Adam.move(rule, g, memory, rate, t)
        return taken, Memory(first / (1 - rule.beta1**t), second / (1 - rule.beta2**t))

    return _with(rule, move=move) if isinstance(rule, Adam) else None


@mistake(
    "adam.betas-swapped",
    "rule",
    "Adam's β₁ and β₂ are swapped",
    "average the gradients by β₁, and their squares by β₂",
)
def betas_swapped(rule: Adam, clues: Clues) -> Adam | None:
    """The squares should be remembered the longer."""
    return replace(rule, beta1=rule.beta2, beta2=rule.beta1) if isinstance(rule, Adam) else None


@mistake(
    "adaptive.no-root",
    "rule",
    "the step is divided by the squared gradients, and not by their root",
    "take the square root",
)
def no_root(rule: Adaptive, clues: Clues) -> Adaptive | None:
    """A larger gradient then gives a smaller step."""
    applies = isinstance(rule, Adaptive) and not rule.inside
    return _with(rule, root=lambda rule, squares: squares + rule.epsilon) if applies else None


@mistake(
    "adagrad.forgotten",
    "rule",
    "AdaGrad's sum holds only the last squared gradient",
    "write +=, not =",
)
def sum_forgotten(rule: AdaGrad, clues: Clues) -> AdaGrad | None:
    """Every step then has the length of the rate, and the run never settles."""

    def move(rule: AdaGrad, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        return AdaGrad.move(rule, g, memory, rate, 1)

    return _with(rule, move=move) if isinstance(rule, AdaGrad) else None


@mistake(
    "schedule.compounds",
    "schedule",
    "the schedule is applied to the rate of the step before, so it compounds",
    "compute each rate from the first one",
)
def compounds(schedule: Schedule, clues: Clues) -> Schedule | None:
    """`alpha = alpha / (1 + d * k)` soon leaves no rate at all."""
    if schedule.form not in (Form.INVERSE, Form.EXPONENTIAL, Form.GEOMETRIC):
        return None

    def factor(_: Schedule, time: Time) -> Any:
        now = np.asarray(time.epoch if schedule.by_epoch else time.step)
        every = np.arange(now.max() + 1)
        return np.cumprod(schedule.factor(Time(every, every, every)))[now]

    return _with(schedule, factor=factor)


@mistake(
    "schedule.restarts",
    "schedule",
    "the schedule starts again with each epoch",
    "count the steps from the start of the run",
)
def restarts(schedule: Schedule, clues: Clues) -> Schedule | None:
    """It is given the step's place in its epoch, so the rate never gets small."""
    if not (schedule.name and clues.has_epochs) or schedule.by_epoch:
        return None
    return _with(schedule, factor=lambda _, time: schedule.factor(time._replace(step=time.place)))


@mistake(
    "clipping.one-side", "clip", "the gradient is clipped from above only", "clip it from below too"
)
def one_side(clip: Clip, clues: Clues) -> Clip | None:
    """A large negative gradient goes through whole."""
    return None if clip.by_norm else _with(clip, nearest=lambda _, g: np.minimum(g, clip.limit))


@mistake(
    "clipping.always-rescales",
    "clip",
    "the gradient is rescaled to the limit even when it is shorter",
    "rescale it only if its length is above the limit",
)
def always_rescales(clip: Clip, clues: Clues) -> Clip | None:
    """The steps then never shrink, and the run never settles."""

    def nearest(_: Clip, g: Array) -> Array:
        return g * clip.limit / (np.linalg.norm(g, axis=-1, keepdims=True) + clip.guard)  # type: ignore[no-any-return]

    return _with(clip, nearest=nearest) if clip.by_norm else None
