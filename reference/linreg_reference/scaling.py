"""Feature scaling, column by column."""

from typing import NamedTuple

import numpy as np

from .descent import Array


class Scaled(NamedTuple):
    """`scaled` is `(X - offset) / scale`. Scale new rows with the same offset and scale."""

    scaled: Array
    offset: Array
    scale: Array


def zscore(X: Array) -> Scaled:
    """Mean 0 and population deviation 1."""
    X = np.asarray(X, dtype=np.float64)
    mean = X.mean(axis=0)
    return _rescale(X, offset=mean, scale=root_mean_square(X - mean))


def minmax(X: Array) -> Scaled:
    """Least value 0 and greatest value 1."""
    X = np.asarray(X, dtype=np.float64)
    return _rescale(X, offset=X.min(axis=0), scale=X.max(axis=0) - X.min(axis=0))


def root_mean_square(X: Array) -> Array:
    """By column. A power of two is taken out and put back, so that no square overflows."""
    _, exponent = np.frexp(abs(X).max(axis=0))
    squares = np.ldexp(X, -exponent) ** 2
    return np.asarray(np.ldexp(np.sqrt(squares.mean(axis=0)), exponent))


def _rescale(X: Array, offset: Array, scale: Array) -> Scaled:
    # Compare the values: rounding gives a column of 0.1 a deviation that is not zero.
    constant = X.min(axis=0) == X.max(axis=0)
    offset = np.where(constant, X[0], offset)
    scale = np.where(constant, 1.0, scale)
    return Scaled((X - offset) / scale, offset, scale)
