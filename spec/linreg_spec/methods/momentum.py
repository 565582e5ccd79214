"""Momentum: each step carries on a part β of the one before."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from linreg_spec.methods.rule import Memory, Moved, Rule
from linreg_spec.numerics.running import Number


@dataclass(frozen=True)
class HeavyBall(Rule):
    beta: Number
    name: ClassVar[str] = "momentum"
    title: ClassVar[str] = "heavy-ball momentum"

    def move(self, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        v = self.beta * memory.first + g
        return rate * v, Memory(v)

    @property
    def stretch(self) -> float:
        """It converges just when α is less than this many times 2/L."""
        return float(1 + self.beta)

    def __str__(self) -> str:
        return f"{self.title} of {self.beta:g}"


class RateInside(HeavyBall):
    """The same method, unless the rate changes."""

    def move(self, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        v = self.beta * memory.first + rate * g
        return v, Memory(v)


class Averaged(HeavyBall):
    title = "averaged momentum"

    def move(self, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        return super().move((1 - self.beta) * g, memory, rate, t)

    @property
    def stretch(self) -> float:
        return float((1 + self.beta) / (1 - self.beta))


class Nesterov(RateInside):
    name, title = "nesterov", "Nesterov momentum"

    def ahead(self, theta: Number, last_move: Number) -> Number:
        return theta - self.beta * last_move

    @property
    def stretch(self) -> float:
        return float((1 + self.beta) / (1 + 2 * self.beta))


class Shifted(Nesterov):
    """Its θ is the point ahead, as in PyTorch."""

    def ahead(self, theta: Number, last_move: Number) -> Number:
        return theta

    def move(self, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        v = self.beta * memory.first + g
        return rate * (g + self.beta * v), Memory(v)


def momenta(constants: Iterable[float]) -> Iterator[Rule]:
    for beta in (value for value in constants if 0 < value < 1):
        yield from (form(beta) for form in (HeavyBall, Averaged, RateInside, Nesterov, Shifted))
