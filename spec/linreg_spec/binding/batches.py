"""Which rows each step of a loop may have taken, going by the variables around it.

A batch is some rows, or a slice of them. The rows are those of the data, or what an array of
indices picks, or those whose values a feature's and a target's variables hold.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import cycle, islice, product

import numpy as np

from linreg_spec.binding.facts import Leaf, Leaves
from linreg_spec.methods.rows import Batch, Indices
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.problem import Problem

_MOST_SOURCES, _MOST_SIZES, _WIDEST = 4, 5, 40


@dataclass(frozen=True, eq=False)
class Moment:
    """One step."""

    step: int
    epoch: int
    place: int
    count: int
    """Of the passes that its loop had made."""
    states: tuple[Leaves, Leaves]
    """Before it, with the loop's own variable set; and after it, with those of its body."""


Picked = tuple[Indices, Indices]
Picker = Callable[[Moment], Picked]
Source = tuple[str, int, int]
_NOT_THERE = (KeyError, IndexError, ValueError, ZeroDivisionError)


def batches(picker: Picker, moments: Sequence[Moment], m: int) -> list[Batch] | None:
    try:
        picked = [picker(moment) for moment in moments]
    except _NOT_THERE:
        return None
    if not all(len(rows) == len(targets) > 0 and rows.max() < m for rows, targets in picked):
        return None
    return [
        Batch(one.step, one.epoch, one.place, *pair)
        for one, pair in zip(moments, picked, strict=True)
    ]


def pickers(problem: Problem, moments: Sequence[Moment], held: Sequence[float]) -> Iterator[Picker]:
    """`held` are the numbers that may be the size of a batch."""
    everything = np.arange(problem.m)
    yield lambda moment: (everything, everything)
    sizes = [1, *(int(one) for one in held if one > 1 and one % 1 == 0)][:_MOST_SIZES]
    for lag in (0, 1):
        first, second = (moment.states[lag] for moment in moments[:2])
        whole = [path for path, leaf in first.items() if leaf.whole and leaf.size]
        moving = [p for p in whole if first[p].size == 1 and second[p] is not first[p]]
        orders: list[Picker] = [lambda moment: (everything, everything)]
        orders += [partial(_indexed, path, lag) for path in whole if first[path].size > 1]
        orders += _looked_up(problem, first, lag)
        yield from orders[1:]
        yield from (partial(_indexed, path, lag) for path in whole)
        for order, size in product(orders, sizes):
            for counter, stride in [(None, size), (None, 0), *product(moving, {1, size})]:
                yield partial(_sliced, order, size, counter, stride, lag)


def _indexed(path: str, lag: int, moment: Moment) -> Picked:
    rows = moment.states[lag][path].numbers.ravel().astype(int)
    if rows.min() < 0:
        raise IndexError
    return rows, rows


def _sliced(
    order: Picker, size: int, counter: str | None, stride: int, lag: int, moment: Moment
) -> Picked:
    rows, targets = order(moment)
    if counter:
        start = int(moment.states[lag][counter].number) * stride
    else:
        start = moment.count % -(-len(rows) // size) * stride
    return rows[start : start + size], targets[start : start + size]


def _column(leaf: Leaf, axis: int, index: int) -> Array:
    values = leaf.numbers
    return values.ravel() if axis < 0 else np.take(values, [index], axis).ravel()


def _looked_up(problem: Problem, state: Leaves, lag: int) -> list[Picker]:
    feature = max(problem.X.T, key=lambda column: len(np.unique(column[:500])))
    by_x, by_y, by_both = (
        {key: row for row, key in reversed(list(enumerate(keys)))}
        for keys in (feature, problem.y, zip(feature, problem.y, strict=True))
    )

    @cache
    def rows(xs: Source, ys: Source, of_x: Leaf, of_y: Leaf) -> Picked:
        x = _column(of_x, *xs[1:])
        y = _column(of_y, *ys[1:])[: len(x)]
        pairs = list(zip(x, y, strict=True))
        return (
            np.array([by_both[pair] if pair in by_both else by_x[pair[0]] for pair in pairs]),
            np.array([by_both[pair] if pair in by_both else by_y[pair[1]] for pair in pairs]),
        )

    def picker(xs: Source, ys: Source, moment: Moment) -> Picked:
        state = moment.states[lag]
        return rows(xs, ys, state[xs[0]], state[ys[0]])

    def holding(values: dict[object, int], whole: Array) -> list[tuple[Source, int]]:
        columns = ((one, _column(state[one[0]], *one[1:])) for one in _sources(state, problem.n))
        found = (
            (source, len(column))
            for source, column in columns
            if all(value in values for value in column[:20]) and not np.array_equal(column, whole)
        )
        return list(islice(found, _MOST_SOURCES))

    pairs = product(holding(by_x, feature), holding(by_y, problem.y))
    found: list[Picker] = [partial(picker, x, y) for (x, a), (y, b) in pairs if a == b]
    if not found:
        # Only one of the two may have been shuffled.
        everything = np.arange(problem.m)
        for x, size in holding(by_x, feature):
            found += [partial(_alone, x, lag, by_x, everything)] * (size == problem.m)
    return found


def _alone(x: Source, lag: int, by_x: dict[object, int], y: Indices, moment: Moment) -> Picked:
    return np.array([by_x[value] for value in _column(moment.states[lag][x[0]], *x[1:])]), y


def _sources(state: Leaves, n: int) -> Iterator[Source]:
    """Each variable whole, and each column or entry of it."""
    for path, leaf in state.items():
        shape = leaf.numbers.shape
        if leaf.size and len(shape) < 2:
            yield path, -1, 0
        for axis, width in enumerate(shape if leaf.size and len(shape) < 3 else ()):
            if width <= min(n + 2, _WIDEST) and shape != (1,):
                yield from ((path, axis, index) for index in range(width))


def told_apart(listed: list[Batch], problem: Problem) -> list[Batch]:
    """Rows that are the same cannot be told apart by value, so they are taken to come in turn."""
    table = np.column_stack([problem.X, problem.y])
    _, kinds, counts = np.unique(table, axis=0, return_inverse=True, return_counts=True)
    if counts.max() == 1:
        return listed
    turns = [cycle(np.flatnonzero(kinds == kind)) for kind in range(len(counts))]
    found = []
    for batch in listed:
        rows = np.array([next(turns[kind]) for kind in kinds.ravel()[batch.rows]])
        apart = not np.array_equal(batch.rows, batch.targets)
        found.append(batch if apart else replace(batch, rows=rows, targets=rows))
    return found
