"""The examples that laws are tried on."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import TypeVar

import numpy as np

from linreg_spec.numerics.exact import Exact, solve
from linreg_spec.numerics.memory import Memory, fingerprint
from linreg_spec.numerics.precision import Array

T = TypeVar("T")


def _of_the_data(work: Callable[["Problem"], T]) -> "cached_property[T]":
    """A property that is worked out once for all problems with this X and y."""
    memory = Memory()
    return cached_property(wraps(work)(lambda p: memory.recall(lambda: work(p), p.X, p.y)))


@dataclass(frozen=True, eq=False)
class Problem:
    """Data, a point θ, and for the laws that descend a rate (`pace`/L) and a number of steps."""

    X: Array
    y: Array
    theta: Array
    pace: float = 1.0
    steps: int = 1

    def at(self, theta: Array) -> "Problem":
        """The same data at another point. What was worked out about the data is kept."""
        moved = object.__new__(Problem)
        vars(moved).update(vars(self), theta=theta)
        return moved

    def rows(self, index: slice | list[int]) -> "Problem":
        return replace(self, X=self.X[index], y=self.y[index])

    @property
    def fingerprint(self) -> Hashable:
        return self._data, fingerprint(self.theta), self.pace, self.steps

    @cached_property
    def _data(self) -> Hashable:
        return fingerprint(self.X), fingerprint(self.y)

    @property
    def m(self) -> int:
        return len(self.X)

    @property
    def n(self) -> int:
        return int(self.X.shape[1])

    @_of_the_data
    def sizes(self) -> tuple[Array, float]:
        """The root mean square of each column, and of y. No square is taken, lest it underflow."""
        columns, target = (np.hypot.reduce(abs(a)) / np.sqrt(self.m) for a in (self.X, self.y))
        return columns, float(target)

    @cached_property
    def exact_X(self) -> Exact:
        return Exact.of(self.X)

    @cached_property
    def exact_y(self) -> Exact:
        return Exact.of(self.y)

    @_of_the_data
    def moments(self) -> tuple[Exact, Exact]:
        """H = XᵀX/m and b = Xᵀy/m, so that the gradient is Hθ − b."""
        X, y = self.exact_X, self.exact_y
        return X.T @ X / self.m, X.T @ y / self.m

    @_of_the_data
    def optimum(self) -> Exact:
        """θ*, the least-squares solution of least norm. It is the one in the range of H."""
        H, b = self.moments
        return solve(H, b) if self.has_full_rank else H @ solve(H @ H, b)

    @property
    def scaling(self) -> str | None:
        """How its features have been scaled, if their statistics show it."""
        F = self.X[:, np.ptp(self.X, axis=0) > 0]
        if not F.size or self.m < 4:
            return None
        centred = np.all(abs(F.mean(axis=0)) < 1e-6 * F.std(axis=0))
        if centred and any(np.allclose(F.std(axis=0, ddof=ddof), 1, 1e-4) for ddof in (0, 1)):
            return "z-scored"
        # A dummy, or an even grid, may span 0 to 1 unscaled.
        uneven = np.any(F % 1) and np.ptp(np.diff(np.sort(F[:, 0]))) > 1e-9
        unit = uneven and np.allclose(np.ptp(F, axis=0), 1, 1e-6)
        return "scaled" if unit and (centred or np.allclose(F.min(axis=0), 0)) else None

    def plain_cost(self, theta: Array) -> float:
        """In plain floats: for finding and explaining, not for judging."""
        with np.errstate(all="ignore"):
            return float(np.mean((self.X @ theta - self.y) ** 2) / 2)

    def plain_gradient(self, theta: Array) -> Array:
        return self.X.T @ (self.X @ theta - self.y) / self.m

    def nearest_optimum(self, theta: Array) -> Array:
        """In plain floats, the least-squares solution that descent from θ is heading for."""
        sizes = np.linalg.norm(self.X, axis=0) + 1e-300
        move = np.linalg.lstsq(self.X / sizes, self.y - self.X @ theta, rcond=1e-10)[0]
        return np.asarray(theta + move / sizes)

    @_of_the_data
    def spectrum(self) -> tuple[Array, Array]:
        """The eigenvalues of H, ascending, and its eigenvectors as columns."""
        values, vectors = np.linalg.eigh(self.X.T @ self.X / self.m)
        return np.maximum(values, 0), vectors

    @property
    def L(self) -> float:
        return float(self.spectrum[0][-1])

    @property
    def mu(self) -> float:
        return float(self.spectrum[0][0])

    @property
    def condition(self) -> float:
        """L/μ, the condition number of H."""
        return self.L / self.mu if self.mu else np.inf

    @property
    def has_full_rank(self) -> bool:
        """With room to spare, so that the rounding of μ cannot have decided it."""
        return self.condition < 1e8

    @cached_property
    def whole(self) -> bool:
        return bool(np.all(self.X % 1 == 0) and np.all(self.y % 1 == 0))

    @property
    def alpha(self) -> float:
        """At most pace/L. Whole numbers get a power of two, which is easy to follow by hand."""
        rate = self.pace / (self.L or 1.0)
        return float(2 ** np.floor(np.log2(rate))) if self.whole else rate


@dataclass(frozen=True)
class Costs:
    """What a stop rule is asked."""

    before: float
    after: float
    threshold: float


Example = Problem | Costs
