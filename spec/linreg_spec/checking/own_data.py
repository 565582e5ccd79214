"""The user's own table: as one more example for the laws, and for advice on the rate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linreg_spec.candidate.conventions import Conventions
from linreg_spec.candidate.function import Function
from linreg_spec.candidate.interface import Candidate
from linreg_spec.laws.law import Law
from linreg_spec.numerics import strategies
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.problem import Problem
from linreg_spec.worker.wire import DESCENDING, SCALERS

# Each call sends the rows as JSON, and the oracle is exact.
MOST_ENTRIES, MOST_FEATURES = 50_000, 50


@dataclass(frozen=True)
class OwnData:
    features: Array
    y: Array
    alpha: float | None = None
    notes: Sequence[str] = ()

    def examples(self, law: Law, candidate: Candidate) -> list[Problem]:
        """The laws that take data of any size and scale take this too."""
        if strategies.many_rows not in law.examples or candidate.domain.gentle:
            return []
        rows = slice(None, None, self._stride)
        problem = self._problem(candidate.domain, rows, ones=candidate.role not in SCALERS)
        if problem is None:
            return []
        # Half way to the optimum, so that every column counts.
        theta = np.linalg.lstsq(problem.X, problem.y, rcond=None)[0] / 2
        return [replace(problem, theta=candidate.domain.precision.cast(theta), steps=3)]

    def advice(self, functions: Mapping[str, Function], right: bool) -> Iterator[str]:
        yield from self.notes
        if self._stride > 1:
            yield f"The laws took one row in {self._stride}; the limit on the rate is for them all."
        descending = [functions[role] for role in DESCENDING if role in functions]
        conventions = descending[0].conventions if descending else Conventions()
        problem = self._problem(conventions.domain, slice(None), ones=True)
        if problem is None:
            yield "The table does not suit this code: it has too few features, or a constant one."
            return
        if problem.n <= self.features.shape[1]:
            yield "The code takes fewer features than the table has, so it was given the first."
        factor = float(conventions.gradient.factor(problem.m))
        yield _on_the_rate(problem, self.alpha or conventions.rate, factor, right)
        if problem.condition > 1e3:
            yield (
                f"The condition number is {problem.condition:.3g}, so descent is slow at any "
                "stable rate and a threshold stops it early. Z-score the features, and drop "
                "collinear ones."
            )

    @property
    def _stride(self) -> int:
        return -(-(self.features.size + len(self.y)) // MOST_ENTRIES)

    def _problem(self, domain: Domain, rows: slice, ones: bool) -> Problem | None:
        X = self.features[rows]
        if ones and (domain.ones or not domain.columns):
            X = np.column_stack([np.ones(len(X)), X])
        X = X[:, : domain.columns]
        with np.errstate(all="ignore"):
            problem = replace(domain, feature_scale=1.0).adapt(
                Problem(X, self.y[rows], np.zeros(X.shape[1]))
            )
            usable = np.isfinite(domain.precision.cast(np.sum(problem.X**2) * np.sum(problem.y**2)))
        return (
            problem
            if usable and problem.L > 0 and problem.n == (domain.columns or problem.n)
            else None
        )


def _on_the_rate(problem: Problem, alpha: float | None, factor: float, right: bool) -> str:
    """`factor` is how much steeper its gradient is than the mean."""
    limit = 2 / (problem.L * factor)
    if not alpha:
        return f"On this data, descent diverges at any rate above {_short(limit)}."
    if alpha >= limit:
        this = "Your code is right, and this" if right else "This"
        above = f"any rate above {_short(limit)} does on this data"
        return f"{this} rate, {alpha:g}, diverges: {above}."
    slowest = -np.log(max(abs(1 - alpha * factor * value) for value in (problem.mu, problem.L)))
    pace = "some direction of θ barely moves"
    if slowest > 1e-14:
        pace = f"each digit of θ takes about {max(np.log(10) / slowest, 1):,.0f} steps"
    return f"The rate {alpha:g} is stable on this data (the limit is {_short(limit)}); {pace}."


def _short(value: float) -> str:
    if value >= 0.01:
        return f"{value:.3g}"
    return np.format_float_scientific(value, 2, unique=False, exp_digits=1)
