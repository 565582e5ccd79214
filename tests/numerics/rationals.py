"""The standard library's fractions, as a second opinion on the suite's own arithmetic."""

from fractions import Fraction

import numpy as np

fractions = np.frompyfunc(Fraction, 1, 1)


def value_of(exact):
    return fractions(exact.numerators) / exact.denominator


def encloses(ball, values):
    return np.all(abs(values - fractions(ball.value)) <= fractions(ball.radius))
