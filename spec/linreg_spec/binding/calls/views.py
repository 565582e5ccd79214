"""Every way in which some values could be X, y and θ, by their shapes, the likeliest first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import combinations, filterfalse, islice, permutations

import numpy as np

from linreg_spec.binding.calls.slots import (
    FEATURES,
    ONES,
    TARGET,
    Columns,
    Quantity,
    Shape,
    Slot,
    View,
    paths,
)
from linreg_spec.binding.hints import Hint, hint
from linreg_spec.binding.loading.facts import Container, Leaf, Leaves
from linreg_spec.laws.subject.trace import Descent
from linreg_spec.worker.wire import GLOBAL, SELF

MOST_FEATURES, _MOST_VIEWS = 40, 1500
DATA, THETA = Quantity.DATA, Quantity.THETA
_SERIES = (Quantity.PREDICTIONS, Quantity.RESIDUALS, Quantity.SHORTFALLS)


@dataclass
class Known:
    """The values that have been seen to be features, targets and parameters in some descent."""

    columns: dict[bytes, set[int]] = field(default_factory=dict)
    entries: dict[float, set[int]] = field(default_factory=dict)
    trained: list[tuple[Descent, np.ndarray]] = field(default_factory=list)
    """Each with the θ that it reached."""

    def learn(self, descent: Descent, last: np.ndarray | None) -> None:
        self.trained += [] if last is None else [(descent, last)]
        X, y = descent.problem.X, descent.problem.y
        kinds = [ONES if np.all(column == 1) else FEATURES for column in X.T]
        for column, kind in zip([*X.T, y], [*kinds, TARGET], strict=True):
            self.columns.setdefault(column[:32].tobytes(), set()).add(kind)
        for theta in (*descent.thetas.values(), last):
            for entry, kind in zip(() if theta is None else theta, kinds, strict=False):
                self.entries.setdefault(float(entry), set()).add(kind)
        self.entries.pop(0.0, None)

    def intercepts(self, leaves: Leaves) -> set[str]:
        return {
            p
            for p, leaf in leaves.items()
            if leaf.size == 1 and self.entries.get(leaf.number) == {ONES}
        }

    def holds_theta(self, leaves: Leaves) -> bool:
        numbers = (value for leaf in leaves.values() for value in leaf.numbers.flat[:MOST_FEATURES])
        return any(self.entries.get(value) == {FEATURES} for value in numbers if value % 0.5)

    def agreement(self, slot: Slot, leaf: Leaf, features: int) -> int:
        """1 if it was seen as what the slot takes it for, −1 if as something else, or else 0."""
        if slot.quantity not in (DATA, THETA):
            return 0
        values = slot.upright(leaf.numbers, features)
        wanted = [
            ONES if i == 0 else TARGET if i > features else FEATURES for i in slot.indices(features)
        ]
        seen = [
            self.columns.get(column[:32].tobytes())
            if slot.quantity == DATA
            else self.entries.get(column[0])
            for column in values.T
        ]
        pairs = [(kind, kinds) for kind, kinds in zip(wanted, seen, strict=False) if kinds]
        return -1 if any(kind not in kinds for kind, kinds in pairs) else int(bool(pairs))


def is_argument(path: str) -> bool:
    return not path.startswith((GLOBAL, f"{SELF}."))


def expected_hints(slot: Slot) -> set[Hint]:
    columns = set(slot.columns)
    if slot.quantity == DATA:
        if TARGET in columns:
            return {Hint.TARGETS} if len(columns) == 1 else {Hint.POINTS}
        return {Hint.FEATURES, Hint.POINTS}
    if slot.quantity == THETA:
        return {Hint.INTERCEPT if columns == {ONES} else Hint.SLOPE, Hint.THETA}
    named = {Quantity.PREDICTIONS: Hint.PREDICTIONS, Quantity.RATE: Hint.RATE}
    named |= dict.fromkeys(_SERIES[1:], Hint.RESIDUALS)
    return {named[slot.quantity]} if slot.quantity in named else set()


def doubt(slots: Sequence[Slot], leaves: Leaves, features: int, known: Known) -> float:
    """Values count for more than names, and names for more than what is usual."""
    total = 0.0
    for slot in slots:
        leaf, expected = leaves[slot.path], expected_hints(slot)
        said = hint(leaf.name)
        # An `m` that is kept as a whole number is the count of rows, and no slope.
        counts = leaf.whole and leaf.size == 1 and leaf.number > 1 and not is_argument(slot.path)
        total += -2 if said in expected and not counts else 3 * bool(said and expected)
        total -= 4 * known.agreement(slot, leaf, features)
        total += 2 * (slot.shape == Shape.TRANSPOSED and slot.quantity == DATA)
        total += 0.5 * (not is_argument(slot.path)) + (slot.shape == Shape.LAST)
        total += 0.25 * (slot.columns[1:2] == (ONES,) or slot.columns[:2] == (TARGET, FEATURES))
        total += 0.5 * (slot.quantity in _SERIES[1:])
    return total


def is_plain(view: View, leaves: Leaves, known: Known) -> bool:
    """Each part is what its name says, or what it was seen to be."""
    return all(
        hint(leaves[slot.path].name) in expected_hints(slot)
        or known.agreement(slot, leaves[slot.path], view.features) > 0
        for slot in view.of(DATA, THETA, *_SERIES, Quantity.RATE)
    )


def views(leaves: Leaves, known: Known, one_row: bool = False) -> list[View]:
    twins = _twins(leaves)
    distinct = {path: leaf for path, leaf in leaves.items() if leaf.size and path not in twins}
    ranked = dict(sorted(distinct.items(), key=lambda item: not is_argument(item[0])))
    if_unused = {
        path: 3 if leaf.size > 1 or hint(leaf.name) in _NEEDED else 0.3
        for path, leaf in distinct.items()
        if is_argument(path)
    }
    of_slot = cache(lambda slot, features: doubt([slot], leaves, features, known))

    def in_doubt(view: View) -> float:
        used = paths(view.slots)
        unused = sum(more for path, more in if_unused.items() if path not in used)
        return sum(of_slot(slot, view.features) for slot in view.slots) + unused

    def is_turned(view: View) -> bool:
        """It takes a tall table for a wide one, which would make code that goes by row right."""
        return any(
            slot.shape == Shape.TRANSPOSED
            and len(leaves[slot.path].numbers) > leaves[slot.path].numbers.shape[1]
            and known.agreement(slot, leaves[slot.path], view.features) <= 0
            for slot in view.of(DATA)
        )

    found = sorted(
        filterfalse(is_turned, islice(_views(ranked, one_row), _MOST_VIEWS)), key=in_doubt
    )
    return [with_twins(view, twins) for view in found]


_COUNTS = (Hint.ROWS, Hint.COLUMNS, Hint.SLOPE)
_NEEDED = (Hint.THETA, Hint.SLOPE, Hint.INTERCEPT, Hint.FEATURES, Hint.TARGETS)


def _twins(leaves: Leaves) -> dict[str, str]:
    """A global that holds just what an argument does may be read in its place."""
    return {
        path: other
        for path, leaf in leaves.items()
        if not is_argument(path) and leaf.size > 1 and leaf.numbers.any()
        for other, twin in leaves.items()
        if is_argument(other) and np.array_equal(leaf.numbers, twin.numbers)
    }


def with_twins(view: View, twins: dict[str, str]) -> View:
    more = [
        replace(s, path=path)
        for path, other in twins.items()
        for s in view.slots
        if s.path == other
    ]
    return replace(view, slots=(*view.slots, *more))


def _views(leaves: Leaves, one_row: bool) -> Iterator[View]:
    for data, rows, features in _one_row(leaves) if one_row else _tables(leaves):
        rest = {path: leaf for path, leaf in leaves.items() if path not in paths(data)}
        columns = [column for slot in data for column in slot.columns]
        for series in _series(rest, rows, TARGET not in columns, bool(data)):
            left = {path: leaf for path, leaf in rest.items() if path not in paths(series)}
            slots = (*data, *series)
            for theta in thetas(left, features, columns) if data else ():
                ones = any(ONES in slot.columns for slot in theta)
                yield View((*slots, *theta), features, ones)
            # With no θ to say so, the code may or may not add an intercept of its own.
            for ones in dict.fromkeys([ONES in columns, bool(data), False]):
                yield View(slots, features, ones)


def _tables(leaves: Leaves) -> Iterator[tuple[tuple[Slot, ...], int, int]]:
    """The slots of the features, and the counts of rows and of features."""
    for path, leaf in leaves.items():
        values = leaf.numbers
        sides = [(Shape.UPRIGHT, values), (Shape.TRANSPOSED, values.T)] if values.ndim == 2 else []
        for shape, table in sides[: 1 if leaf.kind == Container.FRAME else 2]:
            rows, width = table.shape
            for columns in _columns(table) if rows > 1 and width <= MOST_FEATURES else ():
                yield (Slot(path, DATA, columns, shape),), rows, width - len(columns) + 1
    flat = [path for path, leaf in leaves.items() if leaf.numbers.ndim == 1 and leaf.size > 1]
    for count in (1, 2, 3):
        for chosen in combinations(flat, count):
            if len({leaves[path].size for path in chosen}) == 1:
                slots = (Slot(path, DATA, (j,), Shape.FLAT) for j, path in enumerate(chosen))
                yield tuple(slots), leaves[chosen[0]].size, count
    for rows in dict.fromkeys(leaf.size for leaf in leaves.values() if _vector(leaf)):
        yield (), rows, 1


def _columns(table: np.ndarray) -> Iterator[Columns]:
    ones = np.all(table == 1, axis=0)
    for columns in (
        (ONES, FEATURES),
        (FEATURES, ONES),
        (FEATURES,),
        (ONES, FEATURES, TARGET),
        (FEATURES, TARGET),
        (TARGET, FEATURES),
    ):
        placed = ONES not in columns or ones[0 if columns[0] == ONES else -1]
        if placed and len(columns) <= len(ones):
            yield columns


def _one_row(leaves: Leaves) -> Iterator[tuple[tuple[Slot, ...], int, int]]:
    for path, leaf in leaves.items():
        if leaf.size <= MOST_FEATURES and (leaf.size == 1 or _vector(leaf)):
            for columns in _columns(leaf.numbers.reshape(1, -1)):
                yield (Slot(path, DATA, columns, Shape.FLAT),), 1, leaf.size - len(columns) + 1


def _vector(leaf: Leaf) -> bool:
    return leaf.size > 1 and leaf.size == max(leaf.numbers.shape) and leaf.numbers.ndim <= 2


def shape_of(leaf: Leaf) -> Shape:
    dimensions = leaf.numbers.shape
    if len(dimensions) < 2:
        return Shape.FLAT if dimensions else Shape.SCALAR
    return Shape.UPRIGHT if dimensions[1] == 1 else Shape.TRANSPOSED


def _series(
    leaves: Leaves, rows: int, needs_target: bool, has_data: bool
) -> Iterator[tuple[Slot, ...]]:
    """What has a number for each row: the targets, and the predictions or the residuals."""
    fitting = [
        p for p, leaf in leaves.items() if leaf.size == rows and (rows == 1 or _vector(leaf))
    ]

    def slot(path: str, quantity: Quantity) -> Slot:
        return Slot(path, quantity, (TARGET,) * (quantity == DATA), shape_of(leaves[path]))

    if has_data:
        yield from ((slot(path, DATA),) for path in fitting if needs_target)
        yield ()
    for target, other in permutations(fitting, 2) if needs_target else ():
        yield slot(target, DATA), slot(other, Quantity.PREDICTIONS)
    for path in filter(is_argument, fitting):
        yield from ((slot(path, one),) for one in _SERIES[needs_target:] if rows > 1)


def thetas(leaves: Leaves, features: int, given: Sequence[int]) -> Iterator[tuple[Slot, ...]]:
    """`given` are the columns that the data holds. θ's entries are in the order of those."""

    def sized(size: int) -> list[str]:
        return [
            p for p, leaf in leaves.items() if leaf.size == size and (size == 1 or _vector(leaf))
        ]

    def slot(path: str, *columns: int) -> Slot:
        return Slot(path, THETA, columns, shape_of(leaves[path]))

    orders = [(ONES, FEATURES), (FEATURES, ONES)]
    if ONES in given:
        orders = [tuple(column for column in given if column != TARGET)]  # type: ignore[list-item]
    yield from ((slot(path, *order),) for path in sized(features + 1) for order in orders)
    for weights in sized(features):
        for intercept in sized(1):
            if intercept != weights and (ONES not in given or features == 1):
                yield slot(intercept, ONES), slot(weights, FEATURES)
        if ONES not in given:
            yield (slot(weights, FEATURES),)
    numbers = sized(1)
    for first in range(len(numbers) - features) if 1 < features < 6 else ():
        for order in ((ONES, *range(features)), (*range(features), ONES)):
            yield tuple(map(slot, numbers[first:], order))


def with_sizes(view: View, leaves: Leaves) -> list[View]:
    """A whole number that is the count of rows, or of columns, follows the data.

    But an argument, such as a penalty of 100, may equal that by chance.
    """
    used, data = paths(view.slots), view.of(DATA)
    rows = len(data[0].upright(leaves[data[0].path].numbers, view.features)) if data else 0
    sizes = {view.features: Quantity.FEATURE_COUNT, view.features + view.ones: Quantity.WIDTH}
    sizes = {size: quantity for size, quantity in sizes.items() if size > 1} | {rows: Quantity.ROWS}
    found = [
        Slot(path, sizes[int(leaf.number)])
        for path, leaf in leaves.items()
        if leaf.kind == Container.NUMBER and path not in used and leaf.number in sizes
    ]
    sure = [
        slot
        for slot in found
        if not is_argument(slot.path) or hint(leaves[slot.path].name) in _COUNTS
    ]
    return [replace(view, slots=(*view.slots, *one)) for one in [found, *[sure] * (sure != found)]]
