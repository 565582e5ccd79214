"""The kinds of regression problem. Called with a `Domain`, each is a Hypothesis strategy."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from linreg_spec.numerics.ball import require
from linreg_spec.numerics.choices import ANY, Choices, Kind, one_of
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import Array, norm
from linreg_spec.numerics.problem import Costs, Problem

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def _kind(recipe: Callable[[Choices, Domain], Problem]) -> Kind[Problem]:
    @wraps(recipe)
    def adapted(choose: Choices, domain: Domain) -> Problem:
        with np.errstate(all="ignore"):
            problem = domain.adapt(recipe(choose, domain))
        # A constant column cannot be scaled.
        require(np.isfinite(problem.X).all() and np.isfinite(problem.y).all())
        return problem

    return Kind(adapted)


def _plain(choose: Choices, domain: Domain, m: int = 0, n: int = 0) -> Problem:
    n = domain.columns or max(n or choose.integer(1, 6), 1 + domain.ones)
    m = m or n + choose.integer(1, 19)
    pace, steps = 1 - choose.integer(0, 90) / 100, choose.integer(1, 10)
    table = choose.values(m, n + 1)
    return Problem(table[:, 1:], table[:, 0], choose.values(1, n)[0], pace, steps)


def _decades(choose: Choices, low: int, high: int, size: int = 1) -> Array:
    return np.array([10.0 ** choose.extent(low, high) for _ in range(size)])


def _doubles(domain: Domain) -> bool:
    return domain.precision.dtype == "float64"


@_kind
def small_integers(choose: Choices, domain: Domain) -> Problem:
    """Up to five rows of numbers that can be worked by hand."""
    widest = domain.columns or 3
    n = domain.columns or choose.integer(1 + domain.ones, widest)
    rows, (theta,) = choose.table(widest + 1), choose.table(widest, most=1)
    return Problem(rows[:, :n], rows[:, -1], theta[:n], steps=choose.integer(1, 4))


@_kind
def gaussian(choose: Choices, domain: Domain) -> Problem:
    """Full mantissas, which show a hidden cast or rounding."""
    return _plain(choose, domain)


@_kind
def large_values(choose: Choices, domain: Domain) -> Problem:
    """Targets up to 1e8, which show clipping."""
    p = _plain(choose, domain)
    columns, size = _decades(choose, 1, 4, p.n), _decades(choose, 3, 8)
    return replace(p, X=p.X * columns, y=p.y * size, theta=p.theta * size / columns)


@_kind
def small_values(choose: Choices, domain: Domain) -> Problem:
    """Targets down to 1e-10, which show an added epsilon."""
    p = _plain(choose, domain)
    columns, size = _decades(choose, 2, 5, p.n), _decades(choose, 4, 10)
    return replace(p, X=p.X / columns, y=p.y / size, theta=p.theta / size * columns)


@_kind
def offsets(choose: Choices, domain: Domain) -> Problem:
    """Features up to 1e8 from zero (1e3 in float32), where sums cancel."""
    p = _plain(choose, domain)
    return replace(p, X=p.X + _decades(choose, 1, 8 if _doubles(domain) else 3, p.n))


@_kind
def outliers(choose: Choices, domain: Domain) -> Problem:
    """One feature and one target lie far out, by as much as 12 deviations."""
    p, far = _plain(choose, domain, choose.extent(4, 150), 2), _decades(choose, 1, 3).item()
    p.X[0, -1] += far
    p.y[1] -= far
    return p


@_kind
def square(choose: Choices, domain: Domain) -> Problem:
    """As many rows as columns, where a missing transpose raises nothing."""
    n = domain.columns or choose.integer(2, 5)
    return _plain(choose, domain, n, n)


@_kind
def wide(choose: Choices, domain: Domain) -> Problem:
    """Fewer rows than columns."""
    n = domain.columns or choose.integer(3, 8)
    return _plain(choose, domain, choose.integer(1, max(n - 1, 1)), n)


@_kind
def many_columns(choose: Choices, domain: Domain) -> Problem:
    """Up to 33 columns: one past a block of any power of two up to 32."""
    n = choose.extent(2, 33)
    return replace(_plain(choose, domain, n + 4, n), steps=2)


@_kind
def past_a_power_of_two(choose: Choices, domain: Domain) -> Problem:
    """From 9 to 513 rows, one more than a power of two."""
    return _plain(choose, domain, 2 ** choose.integer(3, 9) + 1, 3)


@_kind
def many_rows(choose: Choices, domain: Domain) -> Problem:
    """Up to 2,049 rows: one past a block of any power of two up to 2,048."""
    return replace(_plain(choose, domain, 2 ** choose.extent(3, 11) + 1, 3), steps=2)


@_kind
def near_the_optimum(choose: Choices, domain: Domain) -> Problem:
    """Residuals a millionth the size of the targets (a hundredth in float32)."""
    p = domain.adapt(_plain(choose, domain))
    return replace(p, y=p.X @ p.theta + p.y * (1e-6 if _doubles(domain) else 1e-2))


@_kind
def whole_numbers(choose: Choices, domain: Domain) -> Problem:
    """Integers up to 9, with zeros and a repeated row."""
    p = _plain(choose, domain)
    X, y, theta = (np.clip(np.round(4 * values), -9, 9) + 0.0 for values in (p.X, p.y, p.theta))
    return replace(p, X=X, y=y, theta=theta).rows([*range(p.m), 0])


@_kind
def large_integers(choose: Choices, domain: Domain) -> Problem:
    """Integers near 1e10, whose products overflow int64. Near 1e3 in float32."""
    p, size = _plain(choose, domain), 1e10 if _doubles(domain) else 1e3
    X, y, theta = (np.round(size * values) for values in (p.X, p.y, p.theta))
    return replace(p, X=X, y=y, theta=theta)


@_kind
def measurements(choose: Choices, domain: Domain) -> Problem:
    """Columns of different scales, from 1 to 10,000, each up to 10 deviations from zero."""
    p = _plain(choose, domain)
    shifts = [choose.integer(0, 10) * one_of(choose, [1, -1]) for _ in range(p.n)]
    return replace(p, X=(p.X + shifts) * [10.0 ** choose.integer(0, 4) for _ in range(p.n)])


@_kind
def tiny_scales(choose: Choices, domain: Domain) -> Problem:
    """Columns that vary by 1e-12 to 1e-8."""
    p = _plain(choose, domain)
    return replace(p, X=p.X / _decades(choose, 8, 12, p.n))


def conditioned(rng: Generator, domain: Domain, m: int = 0, n: int = 0) -> Problem:
    """Correlated features of unit scale that are not centred, with 1.5 ≤ L/μ ≤ 8."""
    n = domain.columns or max(n or int(rng.integers(2, 5)), 1 + domain.ones)
    m = (m or int(rng.integers(6, 16))) + 6 * max(n - 4, 0)
    while True:
        X, noise, theta = rng.normal(size=(m, n)), rng.normal(size=m), rng.normal(size=n)
        pace, steps = rng.uniform(0.1, 1), int(rng.integers(1, 11))
        X = 0.8 * X + 0.3 * min(1, 4 / n)
        X[:, : int(domain.ones)] = 1
        y = _target_size(domain) * (X @ rng.normal(size=n) + noise / 2)
        if _is_well_conditioned(p := Problem(X, y, theta, pace, steps)):
            return p


def _target_size(domain: Domain) -> int:
    """Large targets outlast a built-in threshold, but would prolong a run that has no cap."""
    return 20 if domain.gentle else 200


def _is_well_conditioned(p: Problem) -> bool:
    return p.L > 0 and (p.n == 1 or 1.5 <= p.condition <= 8)


def _conditioned(choose: Choices, domain: Domain, m: int = 0, n: int = 0) -> Problem:
    """Few drawn matrices are conditioned so well, so X is noise and only its digits shrink."""
    m, n = m or choose.integer(6, 15), domain.columns or n or choose.integer(2, 4)
    p, (weights,) = _plain(choose, domain, 1, n), choose.values(1, n)
    while True:
        X = choose.rounded(conditioned(choose.rng, domain, m, n).X)
        noise = choose.rounded(choose.rng.normal(size=len(X)))
        p = replace(p, X=X, y=_target_size(domain) * (X @ weights + noise / 2))
        fitted = X @ p.nearest_optimum(p.theta)
        if _is_well_conditioned(p) and min(norm(fitted), norm(fitted - p.y)) > 1:
            return p


@_kind
def well_conditioned(choose: Choices, domain: Domain) -> Problem:
    """Problems on which descent converges within 300 steps."""
    return _conditioned(choose, domain)


@_kind
def large_targets(choose: Choices, domain: Domain) -> Problem:
    """Well conditioned, with targets up to 1e8."""
    p = _conditioned(choose, domain)
    return replace(p, y=p.y * _decades(choose, 1, 6) / 2)


@_kind
def long_runs(choose: Choices, domain: Domain) -> Problem:
    """Up to 2,049 steps, at a rate so low that the last still shows."""
    return replace(_conditioned(choose, domain, 6), pace=1e-3, steps=2 ** choose.extent(1, 11) + 1)


@_kind
def repeated_rows(choose: Choices, domain: Domain) -> Problem:
    """Well conditioned, but that one row comes up to four times."""
    p = _conditioned(choose, domain)
    return p.rows([*range(p.m), *[0] * choose.integer(1, 3)])


@_kind
def many_features(choose: Choices, domain: Domain) -> Problem:
    """Up to 33 columns of full rank. They are eighths, so that the exact solution is quick."""
    n = domain.columns or choose.extent(2, 33)
    p = _plain(choose, domain, 2 * n + 4, n)
    return replace(p, X=np.round(8 * p.X) / 8)


@_kind
def badly_scaled(choose: Choices, domain: Domain) -> Problem:
    """Features in units from 30 to 300 times too large."""
    p = _conditioned(choose, domain)
    return replace(p, X=p.X * [30 * choose.integer(1, 10) for _ in range(p.n)])


@_kind
def unequal_columns(choose: Choices, domain: Domain) -> Problem:
    """The last column is up to 1e5 times the size of the others (8 in float32)."""
    p = _conditioned(choose, domain)
    p.X[:, -1] *= _decades(choose, 1, 5) if _doubles(domain) else 8
    return replace(p)


@_kind
def rank_deficient(choose: Choices, domain: Domain) -> Problem:
    """The last column is exactly a multiple of the one before."""
    p = _conditioned(choose, domain, n=3)
    X = np.round(8 * p.X) / 8
    X[:, -1] = X[:, p.n - 2] * one_of(choose, [1, 2, -1, 0.5])
    return replace(p, X=X)


@Kind
def cost_pairs(choose: Choices, domain: Domain) -> Costs:
    """A cost that fell, and a threshold. They are whole multiples of one power of two, so that
    every difference is exact and a tie is a tie."""
    after = one_of(choose, [1, 2, 5, 40, 1000, 2**20, 0])
    fall, threshold = choose.integer(1, 9), choose.integer(1, 9)
    unit = 2.0 ** one_of(choose, [0, -3, -20, -60, 20])
    return Costs((after + fall) * unit, after * unit, threshold * unit)


def problems(domain: Domain = ANY) -> "SearchStrategy[Problem]":
    """A mix for tests of your own."""
    from hypothesis import strategies as st

    sizes = small_integers, gaussian, large_values, small_values, offsets, outliers
    return st.one_of([kind(domain) for kind in (*sizes, square, wide, past_a_power_of_two)])
