"""Exact rational arrays: Python integers over one shared denominator."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, isqrt, lcm
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linreg_spec.numerics.precision import Array

# Long runs and square roots keep this many bits, some 200 more than any bound can see.
KEPT_BITS = 256


@dataclass(slots=True)
class Exact:
    numerators: Any
    denominator: int

    @staticmethod
    def of(values: ArrayLike) -> "Exact":
        """Every finite float is an integer times a power of two."""
        mantissas, exponents = np.frexp(np.asarray(values, dtype=float))
        shift = max(53 - int(exponents.min()), 0)
        integers = np.asarray(np.ldexp(mantissas, 53).astype(np.int64), dtype=object)
        return Exact(integers << np.asarray(exponents - 53 + shift, dtype=object), 1 << shift)

    @staticmethod
    def of_fractions(values: Sequence[Fraction]) -> "Exact":
        shared = lcm(*(value.denominator for value in values))
        return Exact(np.array([int(value * shared) for value in values], dtype=object), shared)

    def floats(self) -> Array:
        """The nearest floats. Python rounds a quotient of integers correctly."""
        return np.asarray(self.numerators / self.denominator, dtype=float)

    def __add__(self, other: "Exact") -> "Exact":
        shared = lcm(self.denominator, other.denominator)
        mine, theirs = shared // self.denominator, shared // other.denominator
        return Exact(self.numerators * mine + other.numerators * theirs, shared)

    def __sub__(self, other: "Exact") -> "Exact":
        return self + Exact(-other.numerators, other.denominator)

    def __mul__(self, other: "Exact | Fraction") -> "Exact":
        factor = other.numerators if isinstance(other, Exact) else other.numerator
        return Exact(self.numerators * factor, self.denominator * other.denominator)

    def __truediv__(self, count: int) -> "Exact":
        return Exact(self.numerators, self.denominator * count)

    def __matmul__(self, other: "Exact") -> "Exact":
        return Exact(self.numerators @ other.numerators, self.denominator * other.denominator)

    @property
    def T(self) -> "Exact":
        return Exact(self.numerators.T, self.denominator)

    def column_sums(self) -> "Exact":
        return Exact(self.numerators.sum(axis=0), self.denominator)

    def over(self, other: "Exact") -> Array:
        """The nearest floats to the elementwise quotient."""
        above, below = self.numerators * other.denominator, other.numerators * self.denominator
        return np.asarray(above / below, dtype=float)

    def sqrt(self) -> "Exact":
        radicands = self.numerators * self.denominator << 2 * KEPT_BITS
        return Exact(np.frompyfunc(isqrt, 1, 1)(radicands), self.denominator << KEPT_BITS)

    def trimmed(self) -> "Exact":
        """Nearly the same values in shorter integers, so that a long run stays quick."""
        longest = max(abs(value) for value in np.ravel(self.numerators)).bit_length()
        shift = max(KEPT_BITS + self.denominator.bit_length() - longest, 0)
        return Exact((self.numerators << shift) // self.denominator, 1 << shift)


def solve(matrix: Exact, right: Exact) -> Exact:
    """A solution of a consistent square system. Free unknowns are zero.

    This is Bareiss's elimination: each division is exact, so it needs no fractions.
    """
    shared = gcd(*matrix.numerators.flat) or 1
    rows = np.column_stack([matrix.numerators // shared, right.numerators])
    pivots: dict[int, int] = {}
    last = 1
    for column in range(len(rows)):
        unused = (i for i, row in enumerate(rows) if i not in pivots.values() and row[column])
        if (pivot := next(unused, None)) is None:
            continue
        pivots[column], lead = pivot, rows[pivot]
        rows = (rows * lead[column] - np.outer(rows[:, column], lead)) // last
        rows[pivot], last = lead, lead[column]
    unit = Fraction(matrix.denominator, last * shared * right.denominator)
    return Exact.of_fractions(
        [unit * (rows[pivots[j], -1] if j in pivots else 0) for j in range(len(rows))]
    )
