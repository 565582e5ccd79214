import operator
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from linreg_spec.numerics.exact import Exact, solve
from tests.numerics.rationals import fractions, value_of

FINITE = st.floats(allow_nan=False, allow_infinity=False)
MODERATE = st.floats(1e-50, 1e50) | st.floats(-1e50, -1e-50)
few = settings(max_examples=30)


def matrices(elements=FINITE):
    return arrays(float, (2, 2), elements=elements, fill=st.nothing())


@few
@given(matrices())
@example(np.array([[5e-324, 0.0], [-1.7976931348623157e308, 0.1]]))
@example(np.full((2, 2), 2.0**80))
def test_every_finite_float_is_held_exactly(a):
    assert np.array_equal(value_of(Exact.of(a)), fractions(a))
    assert np.array_equal(Exact.of(a).floats(), a)


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.matmul])
@few
@given(matrices(), matrices())
def test_arithmetic_agrees_with_fractions(operation, a, b):
    result = operation(Exact.of(a) / 3, Exact.of(b).T / 7)
    assert np.array_equal(value_of(result), operation(fractions(a) / 3, fractions(b).T / 7))


@few
@given(matrices(), st.fractions())
def test_scaled_column_sums_agree_with_fractions(a, factor):
    result = (Exact.of(a) * factor).column_sums()
    assert np.array_equal(value_of(result), (fractions(a) * factor).sum(axis=0))


@few
@given(matrices(MODERATE), matrices(MODERATE))
def test_results_round_as_one_floating_point_operation_does(a, b):
    assert np.array_equal((Exact.of(a) * Exact.of(b)).floats(), a * b)
    assert np.array_equal(Exact.of(a).over(Exact.of(b)), a / b)


@few
@given(matrices())
def test_a_square_root_is_good_to_250_bits(a):
    root, square = value_of((Exact.of(abs(a)) / 3).sqrt()), fractions(abs(a)) / 3
    assert np.all(abs(root * root - square) <= square / 2**250)


@few
@given(matrices())
def test_trimming_keeps_250_bits_of_the_largest_entry(a):
    trimmed, values = (Exact.of(a) / 3).trimmed(), fractions(a) / 3
    assert np.all(abs(value_of(trimmed) - values) <= abs(values).max() / 2**250)


def test_trimming_shortens_the_integers():
    long = Exact.of_fractions([Fraction(3, 7) ** 1000])
    assert long.trimmed().numerators[0].bit_length() < 260


@settings(max_examples=60)
@given(arrays(int, (4, 3), elements=st.integers(-2, 2), fill=st.nothing()))
@example(np.array([[0, 1, 1], [0, 2, 2], [1, 0, 0], [1, 1, 1]]))
def test_a_consistent_system_of_any_rank_is_solved(rows):
    matrix = Exact.of(rows[:3]) / 3
    right = matrix @ Exact.of(rows[3]) / 7
    assert np.array_equal(value_of(matrix @ solve(matrix, right)), value_of(right))
