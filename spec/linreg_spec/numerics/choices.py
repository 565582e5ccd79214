"""The choices from which an example is made: by Hypothesis, or at random for the fixed pool.

A recipe is written once, against `Choices`. Under Hypothesis it shrinks. In the pool it depends on
nothing but its seed, and costs next to nothing to draw.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st
from numpy.random import Generator

from linreg_spec.numerics.ball import Unsuitable
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import Array

T = TypeVar("T")
ANY = Domain()
_SMALL = (0.0, 1.0, 2.0, -1.0, 3.0, -2.0, 4.0, -3.0)
_MOST_ROWS, _MOST_COLUMNS = 5, 4
# Hypothesis mixes in the larger integers that it finds in imported modules, but none below this.
_BASE = 100


class Choices(Protocol):
    @property
    def rng(self) -> Generator:
        """For noise."""

    def integer(self, low: int, high: int) -> int:
        """It shrinks towards `low`."""

    def extent(self, low: int, high: int) -> int:
        """The same, but a pool's first example takes `high`, so that every seed goes that far."""

    def table(self, width: int, most: int = _MOST_ROWS) -> Array:
        """A few rows of small integers."""

    def values(self, m: int, n: int) -> Array:
        """Of unit size."""

    def rounded(self, noise: Array) -> Array:
        """To the digits that this example keeps."""


def one_of(choose: Choices, options: Sequence[T]) -> T:
    return options[choose.integer(0, len(options) - 1)]


@dataclass
class _Random:
    rng: Generator
    first: bool

    def integer(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def extent(self, low: int, high: int) -> int:
        return high if self.first else self.integer(low, high)

    def table(self, width: int, most: int = _MOST_ROWS) -> Array:
        return self.rng.choice(_SMALL, (self.integer(1, most), width))

    def values(self, m: int, n: int) -> Array:
        return self.rng.normal(size=(m, n))

    def rounded(self, noise: Array) -> Array:
        return noise


class _Drawn:
    """Values are small integers, which shrink, plus noise, which shrinks to none.

    Without the noise most arrays would be zeros and repeats, on which wrong code passes.
    """

    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    @cached_property
    def rng(self) -> Generator:
        return np.random.default_rng(self.integer(0, _BASE**2 - 1))

    @cached_property
    def _decimals(self) -> int | None:
        return one_of(self, [0, 1, 3, *[None] * 7])

    def integer(self, low: int, high: int) -> int:
        if high - low < _BASE:
            return low + self._draw(st.integers(0, high - low))
        hundreds = self.integer(0, (high - low) // _BASE)
        return min(low + _BASE * hundreds + self.integer(0, _BASE - 1), high)

    extent = integer

    def table(self, width: int, most: int = _MOST_ROWS) -> Array:
        row = st.tuples(*[st.sampled_from(_SMALL)] * width)
        return np.array(self._draw(st.lists(row, min_size=1, max_size=most)))

    def values(self, m: int, n: int) -> Array:
        # The columns past n are drawn too, so that lowering n disturbs nothing else.
        table = self.table(_MOST_COLUMNS, _MOST_ROWS if m > 1 else 1)
        small = table[np.ix_(np.arange(m) % len(table), np.arange(n) % _MOST_COLUMNS)]
        noise = self.rounded(self.rng.normal(size=(m, n)))
        return small if self._decimals == 0 else small + noise

    def rounded(self, noise: Array) -> Array:
        return noise if self._decimals is None else noise.round(self._decimals) + 0.0


class Kind(Generic[T]):
    """A kind of example. Call it for a Hypothesis strategy."""

    def __init__(self, recipe: Callable[[Choices, Domain], T]) -> None:
        self._recipe = recipe
        self.__name__, self.__doc__ = recipe.__name__, recipe.__doc__

    def __repr__(self) -> str:
        return self.__name__

    def __call__(self, domain: Domain = ANY) -> st.SearchStrategy[T]:
        @st.composite
        def examples(draw: st.DrawFn) -> T:
            try:
                return self._recipe(_Drawn(draw), domain)
            except Unsuitable:
                reject()

        return examples()

    def sample(self, domain: Domain, seed: int, index: int) -> T:
        """One example of the fixed pool."""
        rng = np.random.default_rng([zlib.crc32(self.__name__.encode()), seed, index])
        while True:
            try:
                return self._recipe(_Random(rng, first=index == 0), domain)
            except Unsuitable:
                continue
