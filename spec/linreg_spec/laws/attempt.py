"""Try one law on one example."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from linreg_spec.laws.law import Claims, Property
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import CallFailed, Exchange, Trouble
from linreg_spec.numerics.ball import Claim, Unsuitable
from linreg_spec.numerics.choices import Kind
from linreg_spec.numerics.memory import remembered
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.problem import Example, Problem


@dataclass
class Attempt:
    example: Example
    claims: list[Claim] = field(default_factory=list)
    error: CallFailed | None = None
    exchanges: list[Exchange] = field(default_factory=list)
    excused: bool = False
    """It raised on data that its author never promised to take."""
    kind: Kind[Any] | None = None
    """Of the example, unless that came from outside."""

    @property
    def ratio(self) -> float:
        return max((claim.ratio for claim in self.claims), default=0.0)

    @property
    def failed(self) -> bool:
        return self.error is not None or not all(claim.holds for claim in self.claims)

    @property
    def informative(self) -> bool:
        return any(claim.informative for claim in self.claims)


def judged(claims: Claims, example: Any = None) -> Attempt:
    result = Attempt(example)
    _gather(lambda: claims, result)
    return result


def _gather(claims: Callable[[], Claims], result: Attempt) -> None:
    """Up to the first claim that fails."""
    with suppress(Unsuitable), np.errstate(all="ignore"):
        for claim in claims():
            result.claims.append(claim)
            if not claim.holds:
                break


def holds(claims: Claims) -> bool:
    """And they could have shown a mistake."""
    result = judged(claims)
    return result.informative and not result.failed


def attempt(check: Property, candidate: Candidate, example: Example) -> Attempt:
    result = Attempt(example)
    candidate.log.clear()
    try:
        _gather(lambda: check(candidate, example), result)
    except CallFailed as error:
        result.excused = _is_excused(error, candidate)
        result.error = None if result.excused else error
    result.exchanges = list(candidate.log)
    return result


def _is_excused(error: CallFailed, candidate: Candidate) -> bool:
    """Printing θ[1], or dividing by a cost of zero, is no mistake in the mathematics.

    Nor is refusing an input on purpose. Only an error is excused, never a wrong value, and the
    reference's own signature promises to take any data.
    """
    args, exact = error.exchange.args, candidate.functions[error.exchange.role].exact
    if error.kind == Trouble.UNSUITED:
        return True
    if error.kind == Trouble.REFUSED and (
        not exact or args.get("alpha", 0) >= 1 or args.get("max_iterations") == 0
    ):
        return True
    if error.kind != Trouble.RAISED or exact or "X" not in args:
        return False
    X, y = args["X"], args.get("y")
    m, n = X.shape
    narrow = n == 1 or (
        n == 2 and error.error.exception == "IndexError" and not candidate.domain.columns
    )
    return m <= n or narrow or _is_degenerate(X, y, args.get("theta", np.zeros(n)))


@remembered
def _is_degenerate(X: Array, y: Array | None, theta: Array) -> bool:
    """Dependent columns, a constant target, a perfect fit, or a start at the optimum."""
    if np.linalg.matrix_rank(X / (abs(X).max(axis=0) + 1e-300)) < X.shape[1]:
        return True
    if y is None:
        return False
    optimum = Problem(X, y, theta).optimum.floats()
    return bool(
        np.ptp(y) == 0 or np.allclose(X @ optimum, y, 1e-12, 0) or np.array_equal(optimum, theta)
    )
