from fractions import Fraction

import numpy as np
import pytest
from hypothesis import find, given, settings

from linreg_spec.numerics import strategies as kinds
from linreg_spec.numerics.domain import INNER_SCALERS, Domain
from linreg_spec.numerics.precision import FLOAT32


def residual(p):
    return np.linalg.norm(p.X @ p.theta - p.y)


PROMISES = {
    kinds.small_integers: lambda p: p.whole and p.m <= 5 and abs(p.X).max() <= 4,
    kinds.gaussian: lambda p: np.all(FLOAT32.cast(p.X) != p.X),
    kinds.large_values: lambda p: 1e1 < abs(p.y).max() < 1e9,
    kinds.small_values: lambda p: 0 < abs(p.y).max() < 1e-3,
    kinds.offsets: lambda p: p.X.min() > 4 and p.X.max() < 1.1e8,
    kinds.square: lambda p: p.m == p.n > 1,
    kinds.wide: lambda p: p.m < p.n,
    kinds.many_columns: lambda p: 2 <= p.n <= 33,
    kinds.past_a_power_of_two: lambda p: p.m - 1 in [2**k for k in range(3, 10)],
    kinds.many_rows: lambda p: p.m - 1 in [2**k for k in range(3, 12)],
    kinds.near_the_optimum: lambda p: 0 < residual(p) < 1e-5,
    kinds.whole_numbers: lambda p: p.whole and abs(p.X).max() <= 9 and all(p.X[0] == p.X[-1]),
    kinds.large_integers: lambda p: p.whole and 1e9 < abs(p.X).max() < 2**53,
    kinds.well_conditioned: lambda p: 1.5 <= p.condition <= 8,
    kinds.long_runs: lambda p: (1 - p.alpha * p.L) ** p.steps > 0.1,
    kinds.badly_scaled: lambda p: np.all(np.linalg.norm(p.X, axis=0) > 10 * np.sqrt(p.m)),
    kinds.outliers: lambda p: p.X[0, -1] > 5 and p.y[1] < -5,
    kinds.repeated_rows: lambda p: all(p.X[0] == p.X[-1]) and p.y[0] == p.y[-1],
    kinds.many_features: lambda p: np.linalg.matrix_rank(p.X) == p.n,
    kinds.unequal_columns: lambda p: 10 < p.condition < 1e12,
    kinds.large_targets: lambda p: p.condition <= 8 and abs(p.y).max() > 100,
    kinds.rank_deficient: lambda p: np.linalg.matrix_rank(p.X) == p.n - 1,
    kinds.measurements: lambda p: np.all(np.ptp(p.X, axis=0) > 0) and abs(p.X).max() < 2e5,
    kinds.tiny_scales: lambda p: np.ptp(p.X, axis=0).min() > 0 and abs(p.X).max() < 1e-7,
}
each_kind = pytest.mark.parametrize("kind", PROMISES, ids=lambda kind: kind.__name__)


def drawn(strategy, count):
    examples = []

    @settings(max_examples=count)
    @given(strategy)
    def collect(example):
        examples.append(example)

    collect()
    return examples


@each_kind
def test_a_kind_keeps_its_promise_in_the_pool(kind):
    for problem in (kind.sample(Domain(), 0, index) for index in range(15)):
        assert (problem.y.shape, problem.theta.shape) == ((problem.m,), (problem.n,))
        assert PROMISES[kind](problem)


@pytest.mark.parametrize("seed", range(5))
def test_every_seed_goes_as_far(seed):
    def first(kind):
        return kind.sample(Domain(), seed, 0)

    assert (first(kinds.many_rows).m, first(kinds.long_runs).steps) == (2049, 2049)
    assert first(kinds.many_columns).n == first(kinds.many_features).n == 33
    assert abs(first(kinds.large_values).y).max() > 1e7
    assert abs(INNER_SCALERS["z-scores"](first(kinds.outliers).X)).max() > 12
    assert first(kinds.unequal_columns).condition > 1e9


@each_kind
def test_a_kind_shrinks_to_a_few_short_numbers(kind):
    problem = find(kind(), lambda p: p.y.any())
    assert problem.m <= 9
    assert problem.n <= 3
    assert all(float(f"{x:.4g}") == pytest.approx(x, rel=1e-12) for x in problem.X.flat)


def test_a_large_target_shrinks_to_one_that_can_be_worked_by_hand():
    problem = find(kinds.problems(), lambda p: abs(p.y).max() > 100)
    assert problem.X.size <= 8
    assert problem.whole


@each_kind
def test_a_kind_keeps_to_the_domain(kind):
    for problem in drawn(kind(Domain(ones=True, columns=2, precision=FLOAT32)), 5):
        assert problem.n == 2
        assert np.all(problem.X[:, 0] == 1)
        for values in (problem.X, problem.y, problem.theta):
            assert np.array_equal(values.astype("float32"), values)


@pytest.mark.parametrize("scaler", INNER_SCALERS)
def test_a_trainer_that_scales_gets_features_that_it_leaves_alone(scaler):
    for problem in drawn(kinds.well_conditioned(Domain(ones=True, scaler=scaler)), 5):
        features = problem.X[:, 1:]
        assert abs(INNER_SCALERS[scaler](features) - features).max() < 1e-14


def test_costs_fall_by_an_amount_that_even_float32_holds_exactly():
    for costs in drawn(kinds.cost_pairs(), 50):
        fall = float(np.float32(costs.before) - np.float32(costs.after))
        assert Fraction(costs.before) - Fraction(costs.after) == fall > 0


def test_the_mix_is_seldom_flat_where_wrong_code_would_pass():
    problems = drawn(kinds.problems(), 100)
    assert sum(np.any(p.X.T @ (p.X @ p.theta - p.y)) for p in problems) >= 80


def test_small_integers_shrink_to_a_problem_that_can_be_worked_by_hand():
    problem = find(kinds.small_integers(), lambda p: p.m > 1 and residual(p) > 0)
    assert problem.X.shape == (2, 1)
    assert sum(abs(values).sum() for values in (problem.X, problem.y, problem.theta)) <= 2
