"""Polynomial features: the model is linear in the monomials of the features that it was given."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np

from linreg_spec.numerics.precision import Array

# Each as the features that it is the product of: (0, 0, 1) is x₀²x₁.
Monomial = tuple[int, ...]
MOST_DEGREE, _MOST_MONOMIALS = 12, 3000


def monomials(features: int, degree: int) -> Iterator[Monomial]:
    for size in range(1, degree + 1):
        yield from combinations_with_replacement(range(features), size)


def families(features: int, degree: int) -> list[list[Monomial]]:
    """The powers of each feature; all the monomials; and those with no feature twice."""
    every = list(monomials(features, degree))
    powers = [one for one in every if len(set(one)) == 1]
    products = [one for one in every if len(set(one)) == len(one)]
    # A lone feature has no products, and would pass for any degree as it is.
    return [powers, every, products] if features > 1 else [powers, every]


def expanded(features: Array, monomial: Monomial) -> Array:
    return np.prod(features[:, monomial], axis=1)  # type: ignore[no-any-return]


def factored(features: Array, column: Array) -> Monomial | None:
    """The monomial that a column is, or is a shift and a stretch of."""
    for count, monomial in enumerate(monomials(features.shape[1], MOST_DEGREE)):
        if count > _MOST_MONOMIALS:
            break
        pair = [one - one.mean() for one in (expanded(features, monomial), column)]
        if np.all(abs(np.subtract(*(one / np.linalg.norm(one) for one in pair))) <= 1e-5):
            return monomial
    return None
