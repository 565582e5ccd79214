"""Which rows each step of a loop may have taken, going by the variables around it.

A batch is some rows, or a slice of them. The rows are those of the data, or what an array of
indices picks, or those whose values a feature's and a target's variables hold.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import cycle, islice, product, starmap

import numpy as np

from linreg_spec.binding.loading.facts import Leaf, Leaves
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
Way = tuple[Picker, list[Batch]]
Source = tuple[str, int, int]
_NOT_THERE = (KeyError, IndexError, ValueError, ArithmeticError)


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


class Pickings:
    """The ways to pick the rows of some steps. `held` are the numbers that may be a batch size."""

    def __init__(self, moments: Sequence[Moment], held: Sequence[float]) -> None:
        self._moments, self._by_position = moments, cache(self._positions)
        self._sizes = [1, *(int(one) for one in held if one > 1 and one % 1 == 0)][:_MOST_SIZES]

    def of(self, problem: Problem) -> Iterator[tuple[int, Way]]:
        """Each with a key, which is the same for those that pick the same rows."""
        m = problem.m
        yield from self._ways([partial(_all, np.arange(m))], m)
        by_value = [_looked_up(problem, self._moments[0].states[lag], lag) for lag in (0, 1)]
        # A variable that holds the batch itself is likelier than any slice.
        for lag in (0, 1):
            yield from (*self._by_position(m, lag)[0], *self._ways(by_value[lag], m))
        for lag in (0, 1):
            yield from self._by_position(m, lag)[1]
            yield from self._ways(self._slices(by_value[lag], lag), m)

    def _positions(self, m: int, lag: int) -> tuple[list[tuple[int, Way]], ...]:
        """These do not depend on which columns are X and y."""
        state = self._moments[0].states[lag]
        whole = [path for path, leaf in state.items() if leaf.whole and leaf.size]
        orders: list[Picker] = [partial(_indexed, p, lag) for p in whole if state[p].size > 1]
        single: list[Picker] = [partial(_indexed, p, lag) for p in whole if state[p].size == 1]
        slices = self._slices([partial(_all, np.arange(m)), *orders], lag)
        return self._ways(orders, m), self._ways([*single, *slices], m)

    def _slices(self, orders: Sequence[Picker], lag: int) -> Iterator[Picker]:
        first, second = (moment.states[lag] for moment in self._moments[:2])
        moving = [p for p, one in first.items() if one.whole and one.size == 1]
        moving = [path for path in moving if second[path] is not first[path]]
        for order, size in product(map(cache, orders), self._sizes):
            for counter, stride in [(None, size), (None, 0), *product(moving, {1, size})]:
                yield partial(_sliced, order, size, counter, stride, lag)

    def _ways(self, pickers: Iterable[Picker], m: int) -> list[tuple[int, Way]]:
        found = ((picker, batches(picker, self._moments, m)) for picker in pickers)
        return [
            (hash(tuple(b.rows.tobytes() + b.targets.tobytes() for b in listed)), (picker, listed))
            for picker, listed in found
            if listed
        ]


def _all(rows: Indices, moment: Moment) -> Picked:
    return rows, rows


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


def _rounded(values: Array) -> Array:
    """A batch may be in a narrower precision than the data that it is taken from."""
    return values.astype(np.float32).astype(float)


def _column(leaf: Leaf, axis: int, index: int) -> Array:
    values = leaf.numbers
    return _rounded(values if axis < 0 else np.take(values, [index], axis)).ravel()


def _looked_up(problem: Problem, state: Leaves, lag: int) -> list[Picker]:
    problem = Problem(_rounded(problem.X), _rounded(problem.y), problem.theta)
    feature = max(problem.X.T, key=lambda column: len(np.unique(column[:500])))
    by_x, by_y = (
        dict(zip(column[::-1].tolist(), range(problem.m)[::-1], strict=True))
        for column in (feature, problem.y)
    )
    by_both: dict[tuple[float, float], list[int]] = {}
    for row, pair in enumerate(zip(feature.tolist(), problem.y.tolist(), strict=True)):
        by_both.setdefault(pair, []).append(row)

    def found_at(x: float, y: float, others: Array) -> tuple[int, int]:
        """Where rows agree in one feature and the target, the `others` tell them apart."""
        if not (alike := by_both.get((x, y))):
            return by_x[x], by_y[y]
        if len(alike) > 1 and others.size:
            held = _rounded(others)
            alike = [max(alike, key=lambda row: _likeness(problem.X[row], held))]
        return alike[0], alike[0]

    def are_pairs(x: Array, y: Array) -> bool:
        return all(pair in by_both for pair in zip(x[:20].tolist(), y[:20].tolist(), strict=False))

    @cache
    def rows(xs: Source, ys: Source, of_x: Leaf, of_y: Leaf) -> Picked:
        x = _column(of_x, *xs[1:])
        y = _column(of_y, *ys[1:])[: len(x)]
        table = (of_x.numbers if xs[1] else of_x.numbers.T).reshape(len(x), -1)
        # Only true pairs are worth telling apart.
        table = table if are_pairs(x, y) else table[:, :0]
        listed = starmap(found_at, zip(x.tolist(), y.tolist(), table, strict=True))
        of_features, of_targets = np.array([*listed]).T
        return of_features, of_targets

    def picker(xs: Source, ys: Source, moment: Moment) -> Picked:
        state = moment.states[lag]
        return rows(xs, ys, state[xs[0]], state[ys[0]])

    columns = {one: _column(state[one[0]], *one[1:]) for one in _sources(state, problem.n)}

    def holding(values: dict[object, int], whole: Array) -> list[Source]:
        return [
            source
            for source, column in columns.items()
            if all(value in values for value in column[:20]) and not np.array_equal(column, whole)
        ]

    def likeliest(sources: list[Source]) -> list[Source]:
        """Each entry of a short batch is found too, and must not crowd out the batch."""
        longest = sorted(sources, key=lambda one: -len(columns[one]))
        return list(dict.fromkeys([*sources[:_MOST_SOURCES], *longest[:2]]))

    of_x, of_y = holding(by_x, feature), holding(by_y, problem.y)
    # With whole numbers, every column may hold values that the feature has.
    long = ((x, y) for x, y in product(of_x, of_y) if len(columns[x]) == len(columns[y]) > 5)
    true = islice(((x, y) for x, y in long if are_pairs(columns[x], columns[y])), 2)
    pairs = dict.fromkeys([*product(likeliest(of_x), likeliest(of_y)), *true])
    found: list[Picker] = [
        partial(picker, x, y) for x, y in pairs if len(columns[x]) == len(columns[y])
    ]
    if not found:
        # Only one of the two may have been shuffled.
        everything = np.arange(problem.m)
        whole = (x for x in likeliest(of_x) if len(columns[x]) == problem.m)
        found = [partial(_alone, x, lag, by_x, everything) for x in whole]
    return found


def _likeness(row: Array, held: Array) -> tuple[bool, int]:
    """Columns of 0 and 1 differ only in their order. The first may be the added ones."""
    return row[1:].tobytes() in held.tobytes(), len({*row.tolist()} & {*held.tolist()})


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
    alike: dict[bytes, list[int]] = {}
    for row, values in enumerate(table):
        alike.setdefault(values.tobytes(), []).append(row)
    if len(alike) == len(table):
        return listed
    turns = {row: turn for rows in alike.values() for turn in [cycle(rows)] for row in rows}
    found = []
    for batch in listed:
        rows = np.array([next(turns[row]) for row in batch.rows.tolist()])
        apart = not np.array_equal(batch.rows, batch.targets)
        found.append(batch if apart else replace(batch, rows=rows, targets=rows))
    return found
