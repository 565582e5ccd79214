"""The user's own table: as one more example for the laws, and for advice on the rate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linreg_spec.diagnosis.runs import on_the_rate
from linreg_spec.laws.law import Law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import Function
from linreg_spec.laws.subject.roles import DESCENDING, SCALERS, Role
from linreg_spec.laws.subject.trace import Descent, Trace
from linreg_spec.methods.conventions import Conventions
from linreg_spec.numerics import strategies
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.problem import Problem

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

    def advice(
        self, functions: Sequence[Function], descents: Sequence[Trace], right: bool
    ) -> Iterator[str]:
        yield from self.notes
        if self._stride > 1:
            yield f"The laws took one row in {self._stride}; the limit on the rate is for them all."
        descending = [
            function for role in DESCENDING for function in functions if function.role == role
        ]
        seen = [trace.descent for trace in descents if trace.descent]
        conventions = Conventions(gradient=seen[0].gradient) if seen else Conventions()
        conventions = descending[0].conventions if descending else conventions
        domain = conventions.domain
        if scaler := domain.scaler or _scaler(functions, seen):
            domain = replace(domain, scaler=scaler, ones=domain.ones or not domain.columns)
            yield f"The code scales its features ({scaler}), so this is for the scaled ones."
        problem = self._problem(domain, slice(None), ones=True)
        if problem is None:
            yield "The table does not suit this code: it has too few features, or a constant one."
            return
        if problem.n <= self.features.shape[1]:
            yield "The code takes fewer features than the table has, so it was given the first."
        factor = float(conventions.gradient.factor(problem.m))
        yield from on_the_rate(problem, self.alpha or conventions.rate, factor, right)

    @property
    def _stride(self) -> int:
        return -(-(self.features.size + len(self.y)) // MOST_ENTRIES)

    def _problem(self, domain: Domain, rows: slice, ones: bool) -> Problem | None:
        X = self.features[rows]
        if ones and (domain.ones or not domain.columns):
            X = np.column_stack([np.ones(len(X)), X])
        X = X[:, : domain.columns]
        with np.errstate(all="ignore"):
            problem = domain.adapt_again(Problem(X, self.y[rows], np.zeros(X.shape[1])))
            usable = np.isfinite(domain.precision.cast(np.sum(problem.X**2) * np.sum(problem.y**2)))
        return (
            problem
            if usable and problem.L > 0 and problem.n == (domain.columns or problem.n)
            else None
        )


def _scaler(functions: Sequence[Function], descents: Sequence[Descent]) -> str | None:
    scalers = {
        Role.ZSCORE: "z-scores",
        Role.MINMAX: "min-max",
        "z-scored": "z-scores",
        "scaled": "min-max",
    }
    used = [
        *(function.role for function in functions),
        *(one.problem.scaling for one in descents if not one.has_gaps),
    ]
    return next((scalers[one] for one in used if one in scalers), None)
