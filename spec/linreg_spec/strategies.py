"""Hypothesis strategies, for laws of your own. Each draws a `Problem` with `X`, `y` and `theta`."""

from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.problem import Problem
from linreg_spec.numerics.strategies import (
    badly_scaled,
    gaussian,
    large_values,
    many_features,
    many_rows,
    offsets,
    outliers,
    past_a_power_of_two,
    problems,
    rank_deficient,
    repeated_rows,
    small_integers,
    small_values,
    square,
    unequal_columns,
    well_conditioned,
    wide,
)

__all__ = [
    "Domain",
    "Problem",
    "badly_scaled",
    "gaussian",
    "large_values",
    "many_features",
    "many_rows",
    "offsets",
    "outliers",
    "past_a_power_of_two",
    "problems",
    "rank_deficient",
    "repeated_rows",
    "small_integers",
    "small_values",
    "square",
    "unequal_columns",
    "well_conditioned",
    "wide",
]
