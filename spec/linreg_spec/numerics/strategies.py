"""Hypothesis strategies for regression problems. Each takes the `Domain` to draw from.

Arrays drawn element by element are mostly zeros and repeats, on which wrong code passes. So only
small integers, which shrink well, are drawn that way; the rest grow from a drawn seed.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st
from numpy.random import Generator

from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import FLOAT64, Array
from linreg_spec.numerics.problem import Costs, Problem

ANY = Domain()
Strategy = st.SearchStrategy[Problem]
Recipe = Callable[[Generator, Domain], Problem]


def small_integers(domain: Domain = ANY) -> Strategy:
    """Up to five rows of numbers that can be worked by hand."""
    entries = st.sampled_from([0.0, 1.0, 2.0, -1.0, 3.0, -2.0, 4.0, -3.0])

    @st.composite
    def problems(draw: st.DrawFn) -> Problem:
        # The columns past n are drawn too, so that lowering n disturbs nothing else.
        widest = domain.columns or 3
        n = domain.columns or draw(st.integers(1 + domain.ones, widest))
        rows = np.array(
            draw(st.lists(st.tuples(*[entries] * (widest + 1)), min_size=1, max_size=5))
        )
        theta = np.array(draw(st.tuples(*[entries] * widest)))
        steps = draw(st.integers(1, 4))
        return domain.adapt(Problem(rows[:, :n], rows[:, -1], theta[:n], steps=steps))

    return problems()


def seeded(recipe: Recipe) -> Callable[..., Strategy]:
    """Turn a recipe for one random problem into a strategy."""

    def strategy(domain: Domain = ANY) -> Strategy:
        def grow(seed: int) -> Problem:
            return domain.adapt(recipe(np.random.default_rng(seed), domain))

        return st.integers(0, 2**32).map(grow)

    strategy.__name__, strategy.__doc__ = recipe.__name__, recipe.__doc__
    return strategy


def _normal(rng: Generator, domain: Domain, m: int = 0, n: int = 0) -> Problem:
    n = domain.columns or max(n or int(rng.integers(1, 7)), 1 + domain.ones)
    m = m or n + int(rng.integers(1, 20))
    X, y, theta = rng.normal(size=(m, n)), rng.normal(size=m), rng.normal(size=n)
    return Problem(X, y, theta, pace=rng.uniform(0.1, 1), steps=int(rng.integers(1, 11)))


def _decades(rng: Generator, low: float, high: float, size: int) -> Array:
    return 10 ** rng.uniform(low, high, size)


@seeded
def gaussian(rng: Generator, domain: Domain) -> Problem:
    """Full mantissas, which show a hidden cast or rounding."""
    return _normal(rng, domain)


def _sized(rng: Generator, domain: Domain, low: float, high: float) -> Problem:
    p = _normal(rng, domain)
    columns, size = _decades(rng, low / 2, high / 2, p.n), _decades(rng, low, high, 1)
    return replace(p, X=p.X * columns, y=p.y * size, theta=p.theta * size / columns)


@seeded
def large_values(rng: Generator, domain: Domain) -> Problem:
    """Targets up to 1e8, which show clipping."""
    return _sized(rng, domain, 3, 8)


@seeded
def small_values(rng: Generator, domain: Domain) -> Problem:
    """Targets down to 1e-10, which show an added epsilon."""
    return _sized(rng, domain, -10, -4)


@seeded
def offsets(rng: Generator, domain: Domain) -> Problem:
    """Features up to 1e8 from zero (1e3 in float32), where sums cancel."""
    p = _normal(rng, domain)
    return replace(p, X=p.X + _decades(rng, 1, 8 if domain.precision == FLOAT64 else 3, p.n))


@seeded
def square(rng: Generator, domain: Domain) -> Problem:
    """As many rows as columns, where a missing transpose raises nothing."""
    n = domain.columns or int(rng.integers(2, 6))
    return _normal(rng, domain, n, n)


@seeded
def wide(rng: Generator, domain: Domain) -> Problem:
    """Fewer rows than columns."""
    n = domain.columns or int(rng.integers(3, 9))
    return _normal(rng, domain, int(rng.integers(1, max(n, 2))), n)


@seeded
def many_columns(rng: Generator, domain: Domain) -> Problem:
    """33 columns: one past a block of any power of two up to 32."""
    return replace(_normal(rng, domain, 37, 33), steps=2)


@seeded
def past_a_power_of_two(rng: Generator, domain: Domain) -> Problem:
    """From 9 to 513 rows, one more than a power of two."""
    return _normal(rng, domain, 2 ** int(rng.integers(3, 10)) + 1, 3)


@seeded
def many_rows(rng: Generator, domain: Domain) -> Problem:
    """2,049 rows: one past a block of any power of two up to 2,048."""
    return replace(_normal(rng, domain, 2049, 3), steps=2)


@seeded
def near_the_optimum(rng: Generator, domain: Domain) -> Problem:
    """Residuals a millionth the size of the targets (a hundredth in float32)."""
    p = domain.adapt(_normal(rng, domain))
    return replace(p, y=p.X @ p.theta + p.y * (1e-6 if domain.precision == FLOAT64 else 1e-2))


@seeded
def whole_numbers(rng: Generator, domain: Domain) -> Problem:
    """Integers up to 9, with zeros and a repeated row."""
    p = _normal(rng, domain)
    X, y, theta = (np.clip(np.round(4 * values), -9, 9) + 0.0 for values in (p.X, p.y, p.theta))
    return replace(p, X=np.vstack([X, X[0]]), y=np.append(y, y[0]), theta=theta)


@seeded
def large_integers(rng: Generator, domain: Domain) -> Problem:
    """Integers near 1e10, whose products overflow int64. Near 1e3 in float32."""
    p, size = _normal(rng, domain), 1e10 if domain.precision == FLOAT64 else 1e3
    X, y, theta = (np.round(size * values) for values in (p.X, p.y, p.theta))
    return replace(p, X=X, y=y, theta=theta)


def conditioned(rng: Generator, domain: Domain, m: int = 0, n: int = 0) -> Problem:
    """Correlated features of unit scale that are not centred, with 1.5 ≤ L/μ ≤ 8."""
    # Large targets outlast a built-in threshold, but would prolong a run that has no cap.
    size = 20 if domain.gentle else 200
    n = domain.columns or n or int(rng.integers(2, 5))
    m = (m or int(rng.integers(6, 16))) + 6 * max(n - 4, 0)
    while True:
        p = _normal(rng, domain, m, n)
        X = 0.8 * p.X + 0.3 * min(1, 4 / n)
        X[:, : int(domain.ones)] = 1
        p = replace(p, X=X, y=size * (X @ rng.normal(size=p.n) + p.y / 2))
        if p.n == 1 or 1.5 <= p.condition <= 8:
            return p


@seeded
def well_conditioned(rng: Generator, domain: Domain) -> Problem:
    """Problems on which descent converges within 300 steps."""
    return conditioned(rng, domain)


@seeded
def long_runs(rng: Generator, domain: Domain) -> Problem:
    """Over 1,000 steps, at a rate so low that the last still shows."""
    return replace(conditioned(rng, domain, 6), pace=1e-3, steps=int(rng.integers(1025, 1200)))


@seeded
def badly_scaled(rng: Generator, domain: Domain) -> Problem:
    """Features in units from 30 to 300 times too large."""
    p = conditioned(rng, domain)
    return replace(p, X=p.X * _decades(rng, 1.5, 2.5, p.n))


@seeded
def rank_deficient(rng: Generator, domain: Domain) -> Problem:
    """The last column is exactly a multiple of the one before."""
    p = conditioned(rng, domain, n=3)
    X = np.round(8 * p.X) / 8
    X[:, -1] = X[:, p.n - 2] * rng.choice([-1, 0.5, 1, 2])
    return replace(p, X=X)


@seeded
def measurements(rng: Generator, domain: Domain) -> Problem:
    """Columns of different scales, from 1 to 10,000, each up to 10 deviations from zero."""
    p = _normal(rng, domain)
    return replace(p, X=(p.X + rng.uniform(-10, 10, p.n)) * _decades(rng, 0, 4, p.n))


@seeded
def tiny_scales(rng: Generator, domain: Domain) -> Problem:
    """Columns that vary by 1e-12 to 1e-8."""
    p = _normal(rng, domain)
    return replace(p, X=p.X * _decades(rng, -12, -8, p.n))


def cost_pairs(domain: Domain = ANY) -> st.SearchStrategy[Costs]:
    """A cost that fell, and a threshold. They are whole multiples of one power of two, so that
    every difference is exact and a tie is a tie."""

    def costs(after: int, fall: int, threshold: int, exponent: int) -> Costs:
        unit = 2.0**exponent
        return Costs((after + fall) * unit, after * unit, threshold * unit)

    exponents = st.sampled_from([0, -3, -20, -60, 20])
    afters = st.sampled_from([1, 2, 5, 40, 1000, 2**20, 0])
    return st.builds(costs, afters, st.integers(1, 9), st.integers(1, 9), exponents)


def problems(domain: Domain = ANY) -> Strategy:
    """A mix for laws of your own. For failures to work by hand, use `small_integers` alone."""
    kinds = small_integers, gaussian, large_values, small_values, offsets, square, wide
    return st.one_of([kind(domain) for kind in (*kinds, past_a_power_of_two)])
