"""The intercept may have a rate of its own, as it often does where the features are not scaled."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from linreg_spec.methods.rule import Memory, Moved, Rule
from linreg_spec.numerics.running import Number, value_of


@dataclass(frozen=True)
class TwoRates(Rule):
    of_intercept: Number
    name: ClassVar[str] = "two-rates"

    def move(self, g: Number, memory: Memory, rate: Number, t: int) -> Moved:
        is_first = 1.0 * (np.arange(np.shape(value_of(g))[-1]) == 0)
        return g * (1 - is_first) * rate + g * is_first * self.of_intercept, memory

    def __str__(self) -> str:
        return f"descent with a rate of {self.of_intercept:g} for the intercept"
