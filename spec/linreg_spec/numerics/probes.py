"""A few fixed problems on which a function shows how it is called and what it follows."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import FLOAT32, FLOAT64, Array, Precision, half_unit, norm
from linreg_spec.numerics.problem import Problem
from linreg_spec.numerics.strategies import conditioned

# Row counts, widths and the step count all differ, so that none can pass for another.
SHAPES = ((5, 3), (9, 4), (12, 3))
STEPS = 7
# Conventions differ by far more than this, and rounding by far less. Only the laws judge.
RESEMBLES = 2e-3


@lru_cache(maxsize=256)
def probes(domain: Domain, seed: int = 0) -> tuple[Problem, ...]:
    """The first slope dominates in one, the intercept in another."""
    rng = np.random.default_rng(seed)
    found = []
    for index, (m, n) in enumerate(SHAPES):
        problem = conditioned(rng, domain, m, n)
        size = norm(problem.y) / np.sqrt(m)
        lean = [4 * size * (problem.X[:, -1] - problem.X[:, -1].mean()), 4 * size, 0][index]
        problem = replace(problem, y=problem.y + lean, theta=problem.theta * size / 4)
        found.append(domain.adapt(replace(problem, pace=0.5, steps=STEPS)))
    return tuple(found)


def mismatch(
    actual: ArrayLike, expected: ArrayLike, decimals: int | None = None, scale: float | None = None
) -> float:
    """The relative distance, beyond what rounding to `decimals` explains. Never NaN."""
    with np.errstate(all="ignore"):
        gap = np.maximum(abs(np.subtract(actual, expected)) - 2 * half_unit(decimals), 0)
        error = norm(gap) / (scale or norm(expected) or 1e-300)
    return error if error < np.inf else 1e300


def precision_of(results: list[Array]) -> Precision:
    """From the values alone. Judged by the size of its error, a small mistake would pass."""
    values = np.concatenate([np.ravel(result) for result in results])
    narrow = np.array_equal(FLOAT32.cast(values), values) and np.any(values != values.round())
    return FLOAT32 if narrow else FLOAT64


def decimals_of(results: list[Array]) -> int | None:
    values = np.concatenate([np.ravel(result) for result in results])
    if not np.isfinite(values).all() or not np.any(values % 1) or precision_of(results) == FLOAT32:
        return None
    noise = 8 * FLOAT64.u * abs(values).max()
    for decimals in range(1, 13):
        if noise * 10**decimals < 0.005 and np.all(abs(values - values.round(decimals)) <= noise):
            return decimals
    return None
