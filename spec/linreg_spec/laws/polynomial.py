"""Polynomial features

A curve is still a linear model, in columns that are products of the features. A trainer may build
them for itself. Its descent is judged on the columns that reach its loop, and this law on how they
were made.
"""

import numpy as np

from linreg_spec.laws.law import MUST, Claims, run_law
from linreg_spec.laws.subject.trace import Trace
from linreg_spec.methods.polynomial import expanded, factored, families
from linreg_spec.numerics.ball import Ball, equal, exactly, require


@run_law(
    "polynomial.columns-are-the-monomials",
    MUST,
    otherwise="its polynomial features are not the powers up to its degree",
)
def columns_are_the_monomials(run: Trace) -> Claims:
    r"""Each column is a monomial of the features, and none up to the degree is missing or repeated.

    $$X_{ij} = \prod_l x_{il}^{e_{jl}}, \qquad \sum_l e_{jl} \le d$$

    They may be the powers of each feature, all the monomials, or those with no feature twice, in
    any order, with or without ones. A column may be scaled afterwards.

    Rounding: A monomial of degree d that is not scaled errs by at most γ(d + 2), and the checker's
    own by as much.
    """
    assert run.descent
    require(run.expansion is not None)
    assert run.expansion
    features, degree, X = run.expansion.features, run.expansion.degree, run.descent.problem.X
    columns = [column for column in X.T if np.ptp(column)]
    found = [factored(features, column) for column in columns]
    yield exactly("the number of columns that are no monomial", found.count(None), 0)
    yield exactly("the number of repeated monomials", len(found) - len(set(found)), 0)
    for column, monomial in zip(columns, filter(None, found), strict=True):
        exact = expanded(features, monomial)
        if np.allclose(column, exact, rtol=1e-5, atol=0):
            allowed = 2 * run.descent.precision.gamma(len(monomial) + 2) * abs(exact)
            yield equal("a column", Ball(column), Ball(exact, allowed))
    if degree:
        missing = (len({*found} ^ {*family}) for family in families(features.shape[1], degree))
        yield exactly(f"the number of monomials amiss for degree {degree}", min(missing), 0)
