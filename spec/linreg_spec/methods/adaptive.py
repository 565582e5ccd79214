"""AdaGrad, RMSprop and Adam: each parameter's step is divided by the size of its gradients."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from typing import ClassVar

from linreg_spec.methods.rule import Memory, Moved, Rule
from linreg_spec.numerics.running import Number


@dataclass(frozen=True)
class Adaptive(Rule):
    epsilon: Number
    inside: bool
    """ε is under the root."""
    title: ClassVar[str]

    def root(self, squares: Number) -> Number:
        return (squares + self.epsilon) ** 0.5 if self.inside else squares**0.5 + self.epsilon

    def __str__(self) -> str:
        place = "inside" if self.inside else "outside"
        return f"{self.title} (ε {place} the root)" if self.epsilon else self.title


@dataclass(frozen=True)
class AdaGrad(Adaptive):
    start: Number = 0.0
    name, title = "adagrad", "AdaGrad"

    def move(self, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        squares = (self.start if t == 1 else memory.second) + g**2
        return rate * g / self.root(squares), Memory(second=squares)


@dataclass(frozen=True)
class RMSprop(Adaptive):
    beta2: Number
    name, title = "rmsprop", "RMSprop"

    def move(self, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        squares = self.beta2 * memory.second + (1 - self.beta2) * g**2
        return rate * g / self.root(squares), Memory(second=squares)


@dataclass(frozen=True)
class Adam(Adaptive):
    beta1: Number
    beta2: Number
    folded: bool = False
    """The corrections are made to the rate, as in Keras, which moves ε."""
    name, title = "adam", "Adam"

    def averages(self, g: Number, memory: Memory) -> Memory:
        first = self.beta1 * memory.first + (1 - self.beta1) * g
        return Memory(first, self.beta2 * memory.second + (1 - self.beta2) * g**2)

    def move(self, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        first, second = memory = self.averages(g, memory)
        short1, short2 = 1 - self.beta1**t, 1 - self.beta2**t
        if self.folded:
            return rate * short2**0.5 / short1 * first / self.root(second), memory
        return rate * (first / short1) / self.root(second / short2), memory


def adaptive_rules(constants: Collection[float]) -> Iterator[Rule]:
    betas = sorted(value for value in constants if 0.3 < value < 1)
    small = [value for value in constants if 0 < value <= 0.01][:6]
    for epsilon, inside in [*product(small, (False, True)), (0.0, False)]:
        yield from (AdaGrad(epsilon, inside, start) for start in (0.0, 0.1))
        yield from (RMSprop(epsilon, inside, beta) for beta in betas)
        for (beta1, beta2), folded in product(
            combinations_with_replacement(betas, 2), (False, True)
        ):
            yield Adam(epsilon, inside, beta1, beta2, folded)
