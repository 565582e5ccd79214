"""A recipe's choices as Hypothesis makes them, so that its examples shrink."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import TypeVar

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st
from numpy.random import Generator

from linreg_spec.numerics.ball import Unsuitable
from linreg_spec.numerics.choices import MOST_ROWS, SMALL, Choices, one_of
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import Array

T = TypeVar("T")
_MOST_COLUMNS = 4
# Hypothesis mixes in the larger integers that it finds in imported modules, but none below this.
_BASE = 100


@cache
def _tables(width: int, most: int) -> st.SearchStrategy[list[tuple[float, ...]]]:
    return st.lists(st.tuples(*[st.sampled_from(SMALL)] * width), min_size=1, max_size=most)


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

    def table(self, width: int, most: int = MOST_ROWS) -> Array:
        return np.array(self._draw(_tables(width, most)))

    def values(self, m: int, n: int) -> Array:
        # The columns past n are drawn too, so that lowering n disturbs nothing else.
        table = self.table(_MOST_COLUMNS, MOST_ROWS if m > 1 else 1)
        small = table[np.ix_(np.arange(m) % len(table), np.arange(n) % _MOST_COLUMNS)]
        noise = self.rounded(self.rng.normal(size=(m, n)))
        return small if self._decimals == 0 else small + noise

    def rounded(self, noise: Array) -> Array:
        return noise if self._decimals is None else noise.round(self._decimals) + 0.0


@st.composite
def examples(draw: st.DrawFn, recipe: Callable[[Choices, Domain], T], domain: Domain) -> T:
    try:
        return recipe(_Drawn(draw), domain)
    except Unsuitable:
        reject()
