"""An update rule turns each gradient into a move. It may remember those before."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from linreg_spec.numerics.running import Number


class Memory(NamedTuple):
    """Running sums of the gradients, and of their squares."""

    first: Number = 0.0
    second: Number = 0.0


Moved = tuple[Number, Memory]


@dataclass(frozen=True)
class Rule:
    """The plain one. Its constants, as fields that hold floats, are given their rounding."""

    name: ClassVar[str] = ""

    def ahead(self, theta: Number, last_move: Number) -> Number:
        """Where the gradient is taken."""
        return theta

    def move(self, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        """What step t, counted from 1, takes from θ. It must be affine in the rate."""
        return rate * g, memory


PLAIN = Rule()
