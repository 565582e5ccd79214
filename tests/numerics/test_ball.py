import operator
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from linreg_spec.numerics.ball import Ball, at_least, at_most, equal, exactly
from linreg_spec.numerics.exact import Exact
from tests.numerics.rationals import encloses, fractions


@pytest.fixture(params=[0, 1e-16, 1e-8, 2], ids="radius {:g}".format)
def pairs(request):
    rng = np.random.default_rng(0)

    def ball():
        value = rng.normal(size=3) * 10 ** rng.uniform(-3, 3, 3)
        return Ball(value, request.param * rng.random(3) * abs(value))

    return [(ball(), ball()) for _ in range(15)]


def corners(ball):
    """Sums, products and norms are greatest at these."""
    signs = product([-1, 1], repeat=ball.value.size)
    return [fractions(ball.value) + fractions(ball.radius) * sign for sign in signs]


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul])
def test_arithmetic_encloses_every_true_result(pairs, operation):
    for a, b in pairs:
        ends = product(corners(a)[::7], corners(b)[::7])
        assert all(encloses(operation(a, b), operation(p, q)) for p, q in ends)


def test_scaling_by_a_number_encloses_every_true_result(pairs):
    for a, _ in pairs:
        assert all(encloses(a / -0.3, p / Fraction(-0.3)) for p in corners(a))
        assert all(encloses(a * -0.3, p * Fraction(-0.3)) for p in corners(a))


def test_a_matrix_product_encloses_every_true_result(pairs):
    for a, b in pairs:
        matrix = np.array([b.value, -b.value[::-1]])
        assert all(encloses(matrix @ a, fractions(matrix) @ p) for p in corners(a))


def test_a_norm_encloses_every_true_length(pairs):
    for a, _ in pairs:
        length, radius = Fraction(float(a.norm().value)), Fraction(float(a.norm().radius))
        low, high = max(length - radius, 0), length + radius
        assert all(low**2 <= p @ p <= high**2 for p in corners(a))


def test_what_underflows_is_still_enclosed():
    assert encloses(Ball([1e-200]) * Ball([1e-200]), fractions([1e-200]) ** 2)
    assert Ball([3e-200, 4e-200]).norm().high >= 5e-200


def test_an_exact_value_is_enclosed_to_its_last_bit():
    ball = Ball.of(Exact.of([1.0, -1e30]) / 3)
    assert encloses(ball, fractions([1.0, -1e30]) / 3)
    assert np.all(ball.radius <= np.spacing(abs(ball.value)))


def test_a_ball_has_the_least_and_greatest_of_its_ends():
    ball = Ball([1, 5], [3, 0.5])
    assert (ball.low, ball.high, ball[1].low) == (-2, 5.5, 4.5)


@pytest.mark.parametrize(
    ("claim", "actual", "ratio"),
    [
        (equal, [10, 11], 0.5),
        (equal, [8, 10], 1),
        (equal, [7, 11], 1.5),
        (at_most, [0, 11], 0.5),
        (at_most, [0, 13], 1.5),
        (at_least, [99, 9], 0.5),
        (at_least, [99, 7], 1.5),
    ],
)
def test_a_claim_holds_while_the_worst_error_is_within_both_radii(claim, actual, ratio):
    result = claim("x", Ball(actual, 0.5), Ball([10, 10], 1.5))
    assert (result.ratio, result.holds) == (ratio, ratio <= 1)


@pytest.mark.parametrize("claim", [equal, at_most, at_least])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_no_claim_holds_of_a_value_that_is_not_finite(claim, value):
    assert not claim("x", Ball([1, value], np.inf), Ball([1, 1])).holds


def test_without_a_radius_only_the_same_value_is_equal():
    assert equal("x", Ball(0), Ball(0)).holds
    assert not equal("x", Ball(5e-324), Ball(0)).holds
    assert exactly("x", 3, 3).holds
    assert not exactly("x", 3, 4).holds


def test_a_claim_is_informative_only_where_its_bound_could_not_hide_a_gross_error():
    assert equal("x", Ball(1, 1e-3), Ball(1)).informative
    assert not equal("x", Ball(1, 0.1), Ball(1)).informative
    assert not equal("x", Ball(0), Ball(0)).informative
    assert equal("x", Ball(0, 1e-3), Ball(0), scale=1).informative
