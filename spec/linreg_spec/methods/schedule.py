"""Schedules: the rate at step or epoch k is α times a factor that depends on k alone."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from typing import Any, NamedTuple

import numpy as np


class Form(StrEnum):
    FIXED = "α"
    INVERSE = "α/(1 + dk)"
    GEOMETRIC = "α·dᵏ"
    EXPONENTIAL = "α·exp(−dk)"
    POWER = "α/kᵖ"
    SHIFTED = "t₀/(k + t₁)"
    COSINE = "α·(1 + cos(πk/T))/2"
    STAIRS = "α·d^⌊k/s⌋"


class Time(NamedTuple):
    """Of one step, or of many as arrays."""

    step: Any
    epoch: Any
    place: Any


@dataclass(frozen=True)
class Schedule:
    form: Form = Form.FIXED
    constant: float = 0.0
    first: float = 0
    """The first k."""
    by_epoch: bool = False
    stair: float = 1

    def factor(self, time: Time) -> Any:
        k, c = np.add(time.epoch if self.by_epoch else time.step, float(self.first)), self.constant
        match self.form:
            case Form.INVERSE:
                return 1 / (1 + c * k)
            case Form.GEOMETRIC | Form.STAIRS:
                return c ** (np.maximum(k, 0) // self.stair)
            case Form.EXPONENTIAL:
                return np.exp(-c * k)
            case Form.POWER:
                return k**-c
            case Form.SHIFTED:
                return 1 / (k + c)
            case Form.COSINE:
                return (1 + np.cos(np.pi * k / c)) / 2
        return 1 + 0 * k

    @property
    def name(self) -> str:
        return "" if self.form == Form.FIXED else "schedule"

    def __str__(self) -> str:
        return f"the rate {self.form} at {'epoch' if self.by_epoch else 'step'} k"


FIXED = Schedule()


def schedules(constants: Collection[float], has_epochs: bool) -> Iterator[Schedule]:
    yield FIXED
    fractions = [value for value in constants if 0 < value < 1]
    counts = [value for value in constants if value >= 1]
    kept = [*fractions, *(1 - value for value in fractions)]
    for by_epoch, first in product((False, True) if has_epochs else (False,), (0, 1)):
        for form, values in (
            (Form.INVERSE, [*constants, *(1 / count for count in counts)]),
            (Form.GEOMETRIC, kept),
            (Form.EXPONENTIAL, [*fractions, *(1 / count for count in counts)]),
            (Form.POWER, [*fractions, 0.5, 1] if first else []),
            (Form.SHIFTED, [*constants]),
            (Form.COSINE, counts),
        ):
            yield from (Schedule(form, value, first, by_epoch) for value in values)
        cuts = [*fractions, *(1 / count for count in counts if 1 < count <= 10)]
        for value, stair in product(cuts, (count for count in counts if count > 1)):
            # One that is cut wherever s divides k is cut at k = 0 too, unless it is told not to be.
            for start in (1, stair - 1, -1) if first else (0, stair):
                yield Schedule(Form.STAIRS, value, start, by_epoch, stair)
