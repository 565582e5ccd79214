"""The choices from which an example is made: by Hypothesis, or at random for the fixed pool.

A recipe is written once, against `Choices`. Under Hypothesis it shrinks. In the pool it depends on
nothing but its seed, and costs next to nothing to draw.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

import numpy as np
from numpy.random import Generator

from linreg_spec.numerics.ball import Unsuitable
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import Array

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")
ANY = Domain()
SMALL = (0.0, 1.0, 2.0, -1.0, 3.0, -2.0, 4.0, -3.0)
MOST_ROWS = 5


class Choices(Protocol):
    @property
    def rng(self) -> Generator:
        """For noise."""

    def integer(self, low: int, high: int) -> int:
        """It shrinks towards `low`."""

    def extent(self, low: int, high: int) -> int:
        """The same, but a pool's first example takes `high`, so that every seed goes that far."""

    def table(self, width: int, most: int = MOST_ROWS) -> Array:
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

    def table(self, width: int, most: int = MOST_ROWS) -> Array:
        return self.rng.choice(SMALL, (self.integer(1, most), width))

    def values(self, m: int, n: int) -> Array:
        return self.rng.normal(size=(m, n))

    def rounded(self, noise: Array) -> Array:
        return noise


class Kind(Generic[T]):
    """A kind of example. Call it for a Hypothesis strategy."""

    def __init__(self, recipe: Callable[[Choices, Domain], T]) -> None:
        self._recipe = recipe
        self.__name__, self.__doc__ = recipe.__name__, recipe.__doc__

    def __repr__(self) -> str:
        return self.__name__

    def __call__(self, domain: Domain = ANY) -> "SearchStrategy[T]":
        # Hypothesis takes long to import, and the pool does without it.
        from linreg_spec.numerics.drawing import examples

        return examples(self._recipe, domain)

    def sample(self, domain: Domain, seed: int, index: int) -> T:
        """One example of the fixed pool."""
        rng = np.random.default_rng([zlib.crc32(self.__name__.encode()), seed, index])
        while True:
            try:
                return self._recipe(_Random(rng, first=index == 0), domain)
            except Unsuitable:
                continue
