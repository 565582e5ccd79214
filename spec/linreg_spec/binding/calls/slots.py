"""Where the reference's quantities go in a call, or come from in its result."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

import numpy as np

from linreg_spec.binding.loading.facts import Leaves
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.problem import Problem


class Quantity(Enum):
    DATA = auto()
    THETA = auto()
    GRADIENT = auto()
    PREDICTIONS = auto()
    RESIDUALS = auto()
    SHORTFALLS = auto()
    """y − Xθ."""
    RATE = auto()
    COUNT = auto()
    THRESHOLD = auto()
    COST_BEFORE = auto()
    COST_AFTER = auto()
    ROWS = auto()
    WIDTH = auto()
    """The number of parameters."""
    FEATURE_COUNT = auto()


# Columns of the data, or the entries of θ that go with them. 0, 1, … are single features.
ONES, FEATURES, TARGET = -1, -2, -3
Columns = tuple[int, ...]


class Shape(Enum):
    SCALAR = auto()
    FLAT = auto()
    UPRIGHT = auto()
    """A sample in each row, or θ as a column."""
    TRANSPOSED = auto()
    LAST = auto()
    """The last entry of a history."""


@dataclass(frozen=True)
class Slot:
    path: str
    quantity: Quantity
    columns: Columns = ()
    shape: Shape = Shape.SCALAR

    def shaped(self, upright: Array) -> Array:
        if self.shape in (Shape.SCALAR, Shape.FLAT):
            return upright.reshape(() if self.shape == Shape.SCALAR else -1)
        return upright if self.shape == Shape.UPRIGHT else upright.T

    def indices(self, features: int) -> list[int]:
        """Into ones, then the features, then the target."""
        return _indices(self.columns, features)

    def upright(self, values: Array, features: int) -> Array:
        """Its values as rows, with one column for each of its indices."""
        values = values[-1] if self.shape == Shape.LAST else values
        if self.quantity != Quantity.DATA:
            return values.reshape(1, -1)
        width = len(self.indices(features))
        return (
            values.reshape(width, -1).T
            if self.shape == Shape.TRANSPOSED
            else values.reshape(-1, width)
        )


@cache
def _indices(columns: tuple[int, ...], features: int) -> list[int]:
    places = {ONES: [0], FEATURES: list(range(1, features + 1)), TARGET: [features + 1]}
    return [index for column in columns for index in places.get(column, [column + 1])]


@dataclass(frozen=True)
class View:
    """One way to read a call's inputs."""

    slots: tuple[Slot, ...]
    features: int
    ones: bool
    """The problem's first column is the intercept's."""

    def of(self, *quantities: Quantity) -> list[Slot]:
        return [slot for slot in self.slots if slot.quantity in quantities]

    def holds(self, column: int) -> bool:
        return any(column in slot.columns for slot in self.of(Quantity.DATA))

    @property
    def has_features(self) -> bool:
        return any(set(slot.columns) - {TARGET} for slot in self.of(Quantity.DATA))

    @property
    def is_narrow(self) -> bool:
        """Its shapes leave no room for more features."""
        return any(
            max(slot.columns, default=-1) >= 0
            or (FEATURES in slot.columns and slot.shape == Shape.SCALAR)
            for slot in self.slots
        )

    def problem(self, leaves: Leaves) -> Problem | None:
        """What a call was given, if its slots tell all of that."""
        data, theta = (
            gathered(self.of(q), leaves, self.features) for q in (Quantity.DATA, Quantity.THETA)
        )
        if predictions := self.of(Quantity.PREDICTIONS):
            X = leaves[predictions[0].path].numbers.reshape(-1, 1)
            return None if self.has_features else Problem(X, data[:, -1], np.ones(1))
        if not self.has_features or self.of(Quantity.RESIDUALS, Quantity.SHORTFALLS):
            return None
        data[:, 0], first = 1, int(not self.ones)
        return Problem(data[:, first:-1], data[:, -1], theta[0, first:-1])


def gathered(slots: Sequence[Slot], leaves: Leaves, features: int) -> Array:
    """Ones, features and target side by side, with zeros for those that no slot holds."""
    parts = [slot.upright(leaves[slot.path].numbers, features) for slot in slots]
    whole = np.zeros((len(parts[0]) if parts else 1, features + 2))
    for slot, part in zip(slots, parts, strict=True):
        whole[:, slot.indices(features)] = part
    return whole


def paths(slots: Iterable[Slot]) -> set[str]:
    return {slot.path for slot in slots}
