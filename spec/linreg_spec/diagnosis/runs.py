"""Why a run gave NaN, or differs from scikit-learn, from the data that reached its loop."""

from collections.abc import Iterator

import numpy as np

from linreg_spec.laws import runs
from linreg_spec.laws.law import Law
from linreg_spec.laws.subject.new_rows import NewRows, Preparation
from linreg_spec.laws.subject.trace import Descent, Trace
from linreg_spec.methods.two_rates import TwoRates
from linreg_spec.mistakes.scalers import not_scaled, own_statistics
from linreg_spec.numerics.precision import Array, norm
from linreg_spec.numerics.problem import Problem
from linreg_spec.results import Diagnosis

ILL_CONDITIONED = 1e3
_SCALE = "scale the features"


def explain_run(law: Law, run: Trace, formulas_right: bool) -> Diagnosis:
    """For a failure that no catalogued mistake accounts for."""
    if law is runs.does_not_raise:
        return Diagnosis(f"in the file's own run it raises {run.error and run.error.message}")
    if law.otherwise:
        return Diagnosis(law.otherwise)
    if law is runs.takes_true_steps and run.descent and run.descent.walk:
        return Diagnosis(f"it is {run.descent.method}, where --strict asks for plain batch descent")
    if not law.for_any and law is not runs.computes_the_cost:
        return Diagnosis("its steps are not those of gradient descent on the data that reaches it")
    if law is runs.computes_the_cost:
        return Diagnosis("its cost follows another convention than the one that is required")
    assert run.descent and run.last is not None
    if law is runs.ends_near_least_squares:
        return _stops_short(run.descent, run.last, run.steps)
    found = _gaps(run.descent) if run.descent.has_gaps else _diverges(run.descent, run.last)
    found.summary = "the formulas are right, but " * formulas_right + found.summary
    return found


def explain_new_rows(rows: NewRows, run: Trace) -> Diagnosis:
    assert run.descent
    found = rows.preparation(run.descent.problem)
    if found == Preparation.SWAPPED:
        return Diagnosis(
            "the intercept is used as a slope, and a slope as the intercept",
            fix="multiply the feature by its slope, and add the intercept",
        )
    mistake = own_statistics if found == Preparation.OWN_STATISTICS else not_scaled
    fix = "scale the new rows with the offset and the scale of the training rows"
    return Diagnosis(mistake.title, mistake.id, mistake.explanation, fix)


def _gaps(descent: Descent) -> Diagnosis:
    X, y = descent.problem.X, descent.problem.y
    columns, rows = (int(np.sum(~np.isfinite(X).all(axis=axis))) for axis in (0, 1))
    where = [f"{columns} of the features"] * bool(columns) + ["the target"] * (
        not np.isfinite(y).all()
    )
    spread = (
        "A whole column is NaN, as after scaling a constant one or one with a gap. "
        if rows == len(y)
        else ""
    )
    return Diagnosis(
        f"the data has missing values, in {' and '.join(where)}, so the run ends in NaN",
        explanation=f"{spread}One NaN spreads to every parameter in one step, whatever the rate.",
        fix="drop or fill the rows with missing values before training, as with dropna()",
    )


def _diverges(descent: Descent, last: Array) -> Diagnosis:
    rate, limit = descent.rate, descent.limit
    if rate < 0:
        return Diagnosis(
            f"the rate {rate:g} is negative, so the run climbs", fix="use a positive rate"
        )
    ends = "diverges" if np.isfinite(last).all() else "ends in NaN"
    if not descent.has_a_limit:
        rule = descent.method.rule
        other = f" or {rule.of_intercept:g}" if isinstance(rule, TwoRates) else ""
        return Diagnosis(
            f"the rate {rate:g}{other} is too high for this data, so the run {ends}",
            fix="use a lower rate" + f", or {_SCALE}" * (not is_scaled(descent.problem)),
        )
    if rate < limit:
        return Diagnosis(
            f"its numbers overflow {descent.precision.dtype}, so the run {ends}", fix=_SCALE
        )
    return Diagnosis(
        f"the rate {rate:g} is above the limit of {short(limit)} for this data, so the run {ends}",
        explanation="Above the limit each step overshoots, and lands further away than it began.",
        fix=f"use a rate such as {short(limit / 2)}"
        + f", or {_SCALE}" * (not is_scaled(descent.problem)),
    )


def _stops_short(descent: Descent, last: Array, steps: int) -> Diagnosis:
    problem, best = descent.problem, descent.problem.nearest_optimum(last)
    needed = steps_needed(problem, float(descent.alpha), best)
    has_ones = problem.n > 1 and bool(np.all(problem.X[:, 0] == 1))
    more = (
        f"it needs about {needed:,.0f}" if needed < 1e12 else "no number of steps would be enough"
    )
    faster = (
        [f"raise the rate towards {short(descent.limit / 2)}"]
        if descent.rate < descent.limit / 20
        else []
    )
    if problem.condition > ILL_CONDITIONED / 10 and not is_scaled(problem):
        faster.append(_SCALE)
    return Diagnosis(
        f"after {steps:,} step{'s' * (steps != 1)} its run is {norm(last - best) / norm(best):.0%} "
        f"away from least squares; at the rate {descent.rate:g} {more}",
        explanation=f"It ends at θ = {_listed(last)}{', intercept first' * has_ones}, "
        f"where least squares and scikit-learn give {_listed(best)}.",
        fix=", or ".join(["take more steps"] * (needed < 1e7) + faster),
    )


def steps_needed(problem: Problem, alpha: float, best: Array) -> float:
    """To come within 1% of `best`. Each step leaves 1 − αλ of the way along each eigenvector."""
    values, vectors = problem.spectrum
    way = vectors.T @ (problem.theta - best)
    counts = np.unique(np.geomspace(1, 1e12, 500).round())
    with np.errstate(all="ignore"):
        left = np.exp(
            counts[:, None]
            * np.log1p(np.where(alpha * values < 1, -alpha * values, alpha * values - 2))
        )
    enough = counts[np.linalg.norm(left * way, axis=1) <= 0.01 * norm(best)]
    return float(f"{enough[0]:.2g}") if enough.size else np.inf


def is_scaled(problem: Problem) -> bool:
    """Its features are of about unit size and near zero already, so scaling would gain little."""
    F = problem.X[:, np.ptp(problem.X, axis=0) > 0]
    sizes = np.sqrt(np.mean(F**2, axis=0))
    return bool(problem.scaling or np.all((sizes > 0.3) & (sizes < 2)))


def on_the_rate(problem: Problem, rate: float | None, factor: float, right: bool) -> Iterator[str]:
    """For a table of the user's. `factor` is how much steeper its gradient is than the mean."""
    limit = 2 / (problem.L * factor)
    if not rate:
        yield f"On this data, descent diverges at any rate above {short(limit)}."
    elif rate >= limit:
        this = "Your code is right, and this" if right else "This"
        yield f"{this} rate, {rate:g}, diverges: any rate above {short(limit)} does on this data."
    else:
        needed = steps_needed(problem, rate * factor, problem.nearest_optimum(problem.theta))
        pace = (
            f"from zero it needs about {needed:,.0f} steps"
            if needed < 1e12
            else "some direction of θ barely moves"
        )
        yield f"The rate {rate:g} is stable on this data (the limit is {short(limit)}); {pace}."
    if problem.condition > ILL_CONDITIONED:
        cure = (
            "Drop collinear features."
            if is_scaled(problem)
            else "Z-score the features, and drop collinear ones."
        )
        yield (
            f"The condition number is {problem.condition:.3g}: the cost curves that much more in "
            "one direction than in another. So descent is slow at any stable "
            f"rate, and a threshold stops it early. {cure}"
        )


def short(value: float) -> str:
    if value >= 0.01:
        return f"{value:.3g}"
    return np.format_float_scientific(value, 2, unique=False, exp_digits=1)


def _listed(theta: Array) -> str:
    return f"[{', '.join(f'{entry:.4g}' for entry in theta[:6])}{', …' * (len(theta) > 6)}]"
