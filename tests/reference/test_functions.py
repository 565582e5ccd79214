"""Cases worked by hand. The laws hold the reference to the general statements."""

import numpy as np
import pytest

import linreg_reference as reference

X = np.array([[1.0, 0], [1, 2]])
y = np.array([1.0, 5])


def test_one_step():
    theta = np.array([0.0, 1])
    assert reference.model(theta, X).tolist() == [0, 2]
    assert reference.cost(theta, X, y) == 2.5
    assert reference.derivative(theta, X, y).tolist() == [-2, -3]
    assert reference.derivative_loop(theta, X, y).tolist() == [-2, -3]
    assert reference.gradient_step(theta, np.array([-2, -3]), 0.5).tolist() == [1, 2.5]


def test_fit_ends_by_its_rule_its_cap_or_an_error():
    assert reference.fit(X, y, 0.3, 1e-20, 1000).theta == pytest.approx([1, 2])
    capped = reference.fit(X, y, 0.3, 1e-20, 3)
    assert (len(capped.costs), capped.converged) == (4, False)
    with np.errstate(all="ignore"), pytest.raises(ArithmeticError):
        reference.fit(X, y, 10, 1e-20, 1000)


def test_a_constant_column_scales_to_zeros():
    assert reference.zscore(X).scaled.tolist() == [[0, -1], [0, 1]]
    assert reference.minmax(X).scaled.tolist() == [[0, 0], [0, 1]]


def test_small_integer_types_do_not_wrap_around():
    column = np.array([[-20_000], [0], [20_000]], dtype=np.int16)
    assert reference.minmax(column).scaled.tolist() == [[0], [0.5], [1]]


@pytest.mark.parametrize("unit", [2.0**-600, 2.0**600])
def test_z_scores_survive_squares_that_no_float_holds(unit):
    assert reference.zscore(X * unit).scaled.tolist() == [[0, -1], [0, 1]]
