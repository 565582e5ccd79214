"""Identify how a trainer descends: its start, its gradient, and whatever is hard-coded."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np

from linreg_spec.binding.conventions.identify import Match
from linreg_spec.laws.subject import training
from linreg_spec.laws.subject.function import CallFailed, Function, Trouble
from linreg_spec.methods.batch import Path
from linreg_spec.methods.conventions import ANOTHER, CALLERS, GRADIENTS, ONES, VARIES, ZEROS
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.domain import INNER_SCALERS
from linreg_spec.numerics.precision import (
    FLOAT32,
    FLOAT64,
    GUARDED_ROUNDING,
    PRECISIONS,
    SCALING_ROUNDINGS,
    Array,
    Precision,
    norm,
)
from linreg_spec.numerics.probes import (
    RESEMBLES,
    STEPS,
    decimals_of,
    mismatch,
    precision_of,
    probes,
)
from linreg_spec.numerics.problem import Problem


def safe_rate(trainer: Function, problem: Problem) -> float:
    """Safe for twice the sum, the steepest gradient on the list."""
    return problem.pace / (2 * problem.m * problem.L * trainer.conventions.slowdown)


def observe(
    trainer: Function, problem: Problem, rate: float | None = None, steps: int = STEPS
) -> Array:
    count = max(steps, trainer.conventions.fewest_steps)
    return np.asarray(
        training.call(trainer, problem, rate or safe_rate(trainer, problem), count)["theta"]
    )


def identify(trainer: Function) -> Match:
    capped = trainer.takes("max_iterations")
    left = _distance_left(trainer)
    if left < 1e-3 and not capped and trainer.takes("threshold"):
        trainer = trainer.following(loose_threshold=1.0)
        left = _distance_left(trainer)
    for _ in range(0 if capped else 2):
        if left < 1e-4:
            trainer = _slowed(trainer)
            left = _distance_left(trainer)
    if left < (0.02 if capped else 1e-9):
        return Match(trainer, left, closed_form=True)
    match = _descent(trainer)
    if not match.close and capped and not trainer.exact and _ignores_its_controls(trainer):
        return Match(trainer, 1.0, closed_form=True)
    if not match.close and (scaling := _scales_features(trainer)):
        return _with_scaler(scaling)
    if not match.close and capped and trainer.conventions.fewest_steps == 1:
        # If only its later steps are wrong, the first still shows its conventions.
        first = _descent(trainer, steps=1)
        return replace(first, error=match.error) if first.close else match
    return match


def find_limits(trainer: Function) -> Function:
    """The data that it can be given, and the least count and threshold that it accepts."""
    steered = trainer.takes("max_iterations") and trainer.takes("alpha")
    trainer = trainer.following(domain=replace(trainer.conventions.domain, gentle=not steered))
    problem = probes(trainer.conventions.domain)[0]
    if not trainer.takes("max_iterations"):
        return trainer
    try:
        training.call(trainer, problem, safe_rate(trainer, problem), STEPS)
    except CallFailed as failure:
        if failure.kind == Trouble.REFUSED and trainer.takes("threshold"):
            trainer = trainer.following(least_threshold=1e-300)
        elif failure.error.exception not in ("ZeroDivisionError", "ValueError"):
            raise
    if trainer.exact:
        return trainer
    for fewest in (1, 2, 5, 10, 20, 100):
        try:
            training.call(trainer, problem, safe_rate(trainer, problem), fewest)
        except CallFailed as failure:
            if failure.kind not in (Trouble.RAISED, Trouble.REFUSED) or fewest == 100:
                raise
        else:
            break
    return trainer.following(fewest_steps=fewest)


def _distance_left(trainer: Function) -> float:
    problem = probes(trainer.conventions.domain)[0]
    rate = safe_rate(trainer, problem) / max(trainer.conventions.fewest_steps / STEPS, 1)
    return mismatch(observe(trainer, problem, rate), problem.optimum.floats())


def _ignores_its_controls(trainer: Function) -> bool:
    """It learns from the targets, but neither the rate nor the count makes a difference."""
    problem = probes(trainer.conventions.domain)[1]
    theta, count = observe(trainer, problem), trainer.conventions.fewest_steps
    idle = training.call(trainer, problem, training.STANDSTILL, count)["theta"]
    return (
        mismatch(idle, theta)
        < 1e-6
        < mismatch(observe(trainer, replace(problem, y=-problem.y)), theta)
    )


def _slowed(trainer: Function) -> Function:
    conventions = trainer.conventions
    if trainer.takes("alpha"):
        return trainer.following(slowdown=32 * conventions.slowdown)
    scale = conventions.domain.feature_scale / 8
    return trainer.following(domain=replace(conventions.domain, feature_scale=scale))


def _starts(trainer: Function, problem: Problem) -> list[str]:
    """The starts worth trying, the likeliest first."""
    given = [CALLERS] * trainer.takes("theta")
    count = trainer.conventions.fewest_steps if trainer.takes("alpha") else 0
    if trainer.takes("alpha") or trainer.takes("max_iterations"):
        # A second look tells a random start from one that the last call left behind.
        with suppress(CallFailed):
            first, second, other = (
                training.call(trainer, data, training.STANDSTILL, count)["theta"]
                for data in (problem, problem, replace(problem, y=-problem.y))
            )
            if abs(first).max() < 1e-40:
                return [*given, ZEROS]
            if abs(first).max() < 1e30 and not np.array_equal(first, second):
                return [*given, VARIES, ZEROS]
            if abs(first).max() < 1e30:
                # What the targets do not change is surely a start, however wrong the rest.
                return [*given, ANOTHER, *[ZEROS] * (not np.array_equal(first, other))]
    return [*given, ZEROS, ONES]


def _descent(trainer: Function, steps: int = STEPS) -> Match:
    domain = trainer.conventions.domain
    problems = probes(domain)
    starts = _starts(trainer, problems[0])
    if VARIES in starts:
        # Beside such targets any start is as good as zero.
        problems = tuple(replace(problem, y=problem.y * 2.0**20) for problem in problems)
    results = [observe(trainer, problem, steps=steps) for problem in problems]
    narrow = trainer.log[-1].reply.float32
    precision = trainer.declared or (FLOAT32 if narrow else precision_of(results))
    if domain.scaler:
        precision = Precision(precision.dtype, GUARDED_ROUNDING)
    trainer = trainer.following(
        domain=replace(domain, precision=precision), decimals=decimals_of(results)
    )
    rates = [None] if trainer.takes("alpha") else trainer.rates or [1.0]
    matches = []
    for start in starts:
        begun = trainer.following(start=start)
        origins = [training.start(begun, problem).value for problem in problems]
        for rate, gradient in product(rates, GRADIENTS):
            option = begun.following(rate=rate, gradient=gradient)
            matches.append(_compare(option, problems, origins, results, steps))
    # Twice the mean at one rate is the mean at twice that rate, so near ties go to the first.
    least = min(match.error for match in matches)
    return next(match for match in matches if match.error <= 1.001 * least + 1e-9)


def _compare(
    trainer: Function,
    problems: tuple[Problem, ...],
    origins: list[Array],
    results: list[Array],
    asked: int,
) -> Match:
    conventions, capped = trainer.conventions, trainer.takes("max_iterations")
    errors, counts = [], []
    for problem, origin, result in zip(problems, origins, results, strict=True):
        rate = Fraction(conventions.rate or safe_rate(trainer, problem))
        path = Path(problem, Ball(origin), rate * conventions.gradient.factor(problem.m), FLOAT64)
        steps = max(asked, conventions.fewest_steps)
        if not capped:
            steps = max(path.nearest(result, training.MOST_STEPS), 1)
        expected = path.sketch(steps)
        move = min(norm(expected - origin), 1e100)
        errors.append(mismatch(result, expected, conventions.decimals, scale=move))
        counts.append(steps)
    if capped:
        return Match(trainer, max(errors))
    # With the count free to fit, a wrong factor leaves only a slight trace: look closer.
    closer = RESEMBLES / min(1e8 * conventions.precision.u, RESEMBLES)
    return Match(trainer.following(count=max(counts)), max(errors) * closer)


def _moved(
    trainer: Function, problem: Problem, scale: float, shift: float
) -> tuple[Problem, Array]:
    X, first = problem.X.copy(), int(trainer.conventions.domain.ones)
    X[:, first:] = X[:, first:] * scale + shift
    moved = replace(problem, X=X)
    return moved, observe(trainer, moved, safe_rate(trainer, problem) / 16)


def _scales_features(trainer: Function) -> Function | None:
    """The trainer, if the units or the origin of the features make no difference to it."""
    problem = probes(trainer.conventions.domain)[1]
    _, theta = _moved(trainer, problem, 1, 0)
    if np.array_equal(theta, _moved(trainer, replace(problem, y=-problem.y), 1, 0)[1]):
        return None
    for scale, shift in ((2, 0), (1, 1)):
        moved, other = _moved(trainer, problem, scale, shift)
        if mismatch(moved.X @ other, problem.X @ theta) < 1e-4 and norm(theta) > 0:
            return trainer
        # A class must scale new rows itself. A function may leave that to its caller.
        if mismatch(other, theta) < 1e-4 and not (
            (trainer.predicts and trainer.raw_rows) or trainer.exact
        ):
            return trainer.following(scaled_theta=True)
    return None


def _with_scaler(trainer: Function) -> Match:
    matches = []
    for scales_targets, scaler in product((False, True), INNER_SCALERS):
        domain = replace(
            trainer.conventions.domain,
            scaler=scaler,
            scales_targets=scales_targets,
            feature_scale=1.0,
        )
        matches.append(_descent(trainer.following(domain=domain)))
    # One that only divides by the deviation leaves z-scores alone too, so the simplest is taken.
    least = min(match.error for match in matches)
    best = next(match for match in matches if match.error <= max(least, RESEMBLES / 10))
    # Every descent ends at the solution, and so does a solver: only the way there tells them apart.
    if best.close and not trainer.takes("max_iterations") and _distance_left(best.function) < 1e-5:
        if trainer.takes("alpha") and trainer.conventions.slowdown < 1000:
            return _with_scaler(_slowed(trainer))
        return Match(best.function, 1.0, closed_form=True)
    return replace(best, function=_at_its_precision(best.function))


def _at_its_precision(trainer: Function) -> Function:
    """Halving the units is exact, so only a guard such as `deviation + 1e-8` makes it show.

    A hidden penalty or clip does not, and so earns no allowance.
    """
    domain, guard = trainer.conventions.domain, 0.0
    if domain.undoes(scale=0.5):
        problem, unit = probes(domain)[0], 0.5 if domain.scales_targets else 1
        _, theta = _moved(trainer, problem, 1, 0)
        _, halved = _moved(trainer, replace(problem, y=problem.y * unit), 0.5, 0)
        columns = np.where(np.arange(problem.n) < domain.ones, 1, 0.5)
        # θ may be for the scaled features and targets, or for those that it was given.
        guard = min(mismatch(halved * x / y, theta) for x in (1, columns) for y in (1, unit))
    dtype = domain.precision.dtype
    u = max(SCALING_ROUNDINGS * PRECISIONS[dtype].u, min(guard, GUARDED_ROUNDING))
    return trainer.following(domain=replace(domain, precision=Precision(dtype, u)))
