"""Which rows each step takes: all of them, one at a time, or a mini-batch."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from linreg_spec.numerics.problem import Problem

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Batch:
    step: int
    epoch: int
    place: int
    """Among the steps of its epoch."""
    rows: Indices
    targets: Indices
    """The rows that its targets were taken from, which should be the same."""


class Order(StrEnum):
    ALL = "all the rows at once"
    IN_ORDER = "in order"
    SHUFFLED = "in a random order"
    ONCE = "shuffled once"
    EACH_EPOCH = "shuffled each epoch"
    FRESH = "a fresh subset each step"
    REPLACED = "drawn with replacement"


@dataclass(frozen=True)
class Rows:
    size: int = 0
    order: Order = Order.ALL
    divisor: int | None = None
    """Of every batch's sum, also of a short one's. Otherwise each takes its own mean."""

    def data(self, problem: Problem, batch: Batch) -> Problem:
        if self.order == Order.ALL:
            return problem
        return Problem(problem.X[batch.rows], problem.y[batch.rows], problem.theta)

    def share(self, count: int, m: int) -> float:
        """How much of a mean over `count` of the m rows a step takes."""
        return count / (self.divisor or count)

    @property
    def name(self) -> str:
        return "" if self.order == Order.ALL else "stochastic" if self.size == 1 else "minibatch"

    def __str__(self) -> str:
        taken = "one row at a time" if self.size == 1 else f"mini-batches of {self.size}"
        return f"{taken}, {self.order}"


ALL_ROWS = Rows()


def passes(batches: Iterable[Batch], m: int) -> list[Indices]:
    """The rows of each epoch in turn. Where every step stands alone, of each m that it takes."""
    listed = list(batches)
    if any(batch.place for batch in listed):
        epochs = groupby(listed, key=lambda batch: batch.epoch)
        return [np.concatenate([batch.rows for batch in epoch]) for _, epoch in epochs]
    unbroken = [batch.rows for step, batch in enumerate(listed) if batch.step == step]
    rows = np.concatenate(unbroken)
    return np.split(rows, range(m, len(rows), m))


def arranged(batches: list[Batch], m: int) -> Rows:
    """How some batches were drawn, going by what was seen of them."""
    sizes = [len(batch.rows) for batch in batches]
    if all(size == m == len(set(one.rows)) for size, one in zip(sizes, batches, strict=True)):
        return Rows(m)
    size, epochs = max(sizes[:2]), passes(batches, m)
    first, repeats = epochs[0], [len(set(rows)) < len(rows) for rows in epochs]
    alike = [np.array_equal(np.sort(rows[:size]), np.sort(first[:size])) for rows in epochs[1:]]
    # Rows that are drawn afresh leave no remainder, so a short batch that comes again is no draw.
    again = (len(a.rows) < size and np.array_equal(a.rows, b.rows) for a, b in pairwise(batches))
    if any(repeats) and _slides(batches):
        return Rows(size, Order.IN_ORDER)
    if any(repeats) and not any(again):
        fresh = size > 1 and all(len(set(batch.rows)) == len(batch.rows) for batch in batches)
        return Rows(size, Order.FRESH if fresh else Order.REPLACED)
    if all(alike) and np.array_equal(np.sort(first[:size]), np.arange(size)):
        sorted_within = np.concatenate([np.sort(batch.rows) for batch in batches])[: len(first)]
        if np.all(np.diff(sorted_within) > 0):
            return Rows(size, Order.IN_ORDER)
    if not alike:
        return Rows(size, Order.SHUFFLED)
    return Rows(size, Order.ONCE if all(alike) else Order.EACH_EPOCH)


def _slides(batches: list[Batch]) -> bool:
    """Its first epoch opens with slices that overlap, and not just to fill up its last batch."""
    first = [batch.rows for batch in batches[:3] if not batch.epoch]
    if len(first) < 2:
        return False
    overlap = all(a[0] < b[0] <= a[-1] and np.all(np.diff(b) == 1) for a, b in pairwise(first))
    return overlap and not first[0][0] and (len(first) > 2 or len(first[1]) < len(first[0]))
