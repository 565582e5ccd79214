"""Clipping: the gradient is cut back to a limit before the step."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.running import Number, projected


@dataclass(frozen=True)
class Clip:
    limit: float
    by_norm: bool = False
    guard: float = 0.0
    """Added to the norm, so as never to divide by zero."""
    name = "clipping"

    def nearest(self, gradient: Array) -> Array:
        if not self.by_norm:
            return np.clip(gradient, -self.limit, self.limit)
        length = np.linalg.norm(gradient, axis=-1, keepdims=True)
        return gradient * np.minimum(1, self.limit / (length + self.guard))  # type: ignore[no-any-return]

    def clipped(self, gradient: Number) -> Number:
        return projected(gradient, self.nearest, self.limit)

    def __str__(self) -> str:
        return f"{'the length of ' * self.by_norm}the gradient clipped at {self.limit:g}"


def clips(limits: Iterable[float]) -> Iterator[Clip]:
    for limit in limits:
        yield from (Clip(limit), Clip(limit, True), Clip(limit, True, 1e-6))
