"""The cost

The cost J says how wrong the predictions are: half the mean of the squared residuals r = Xθ − y.
The half is there to cancel the 2 of the derivative. Code that leaves it out, or sums where this
averages, follows another convention, and its cost is converted before it is compared.
"""

from dataclasses import replace

import numpy as np

from linreg_spec.laws.law import BRIEF, MUST, THOROUGH, Claims, law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.roles import Role
from linreg_spec.numerics import oracle, strategies
from linreg_spec.numerics.ball import Ball, at_least, equal
from linreg_spec.numerics.problem import Problem

FORMULA = ["cost.matches-formula"]


@law(
    "cost.matches-formula", MUST, [Role.COST], rests_on=["model.matches-formula"], examples=THOROUGH
)
def matches_formula(candidate: Candidate, problem: Problem) -> Claims:
    r"""The cost is half the mean squared residual.

    $$J(\theta) = \frac{1}{2m} \lVert X\theta - y \rVert^2$$

    This is the definition. Squaring counts a miss on either side alike, and makes J a smooth bowl.

    Rounding: Let c hold the root mean square of each column, and S = cᵀ|θ| + rms(y): the size of
    the residuals' terms before they cancel. Multiplied out, or taken about the means, J is a sum of
    products whose sizes add up to S²/2 at most. With the K = (m + 4)(n + 2) roundings of the
    gradient, n² for the quadratic form and 2n + 16 for a centred model that is squared, B = γ(K +
    n² + 2n + 16)·S²/2 bounds the error.
    """
    units = candidate.cost_units(problem)
    yield equal("the cost", candidate.cost(problem), oracle.cost(problem), units=units)


@law(
    "cost.is-never-negative",
    MUST,
    [Role.COST],
    rests_on=FORMULA,
    examples={**BRIEF, strategies.near_the_optimum: 2},
)
def is_never_negative(candidate: Candidate, problem: Problem) -> Claims:
    r"""The cost is never negative.

    $$J(\theta) \ge 0$$

    It is a sum of squares.

    Rounding: Multiplied out, J can round to as little as −B, which is allowed.
    """
    yield at_least("the cost", candidate.cost(problem), Ball(0), scale=oracle.cost(problem).high)


@law("cost.is-zero-at-an-exact-fit", MUST, [Role.COST], rests_on=FORMULA)
def is_zero_at_an_exact_fit(candidate: Candidate, problem: Problem) -> Claims:
    r"""Perfect predictions cost nothing.

    $$y = X\theta \implies J(\theta) = 0$$

    Every residual is zero.

    Rounding: The targets are Xθ rounded, which leaves a cost of the order of u², which is worked
    out exactly. The cost's own bound B, of the order of u, is allowed on top: in the multiplied-out
    form, terms as large as yᵀy have to cancel.
    """
    fitted = replace(problem, y=candidate.precision.cast(oracle.model(problem).value))
    zero = Ball(0, oracle.cost(fitted).high)
    size = float(np.mean(fitted.y**2))
    yield equal("the cost", candidate.cost(fitted), zero, size, candidate.cost_units(fitted))


@law("cost.ignores-row-order", MUST, [Role.COST], rests_on=FORMULA)
def ignores_row_order(candidate: Candidate, problem: Problem) -> Claims:
    r"""Reordering the rows does not change the cost.

    $$J(\theta; PX, Py) = J(\theta; X, y)$$

    A permutation P only reorders the terms of the sum.

    Rounding: Each order rounds within B of the exact value, so two orders agree within 2B.
    """
    turned = problem.rows([*range(1, problem.m), 0])
    units = candidate.cost_units(problem)
    yield equal(
        "the cost of the reordered rows",
        candidate.cost(turned),
        candidate.cost(problem),
        units=units,
    )


@law("cost.ignores-repeated-rows", MUST, [Role.COST], rests_on=FORMULA)
def ignores_repeated_rows(candidate: Candidate, problem: Problem) -> Claims:
    r"""Giving every row twice does not change the cost.

    $$\frac{2 \lVert r \rVert^2}{2 \cdot 2m} = \frac{\lVert r \rVert^2}{2m}$$

    The sum and the row count both double. That is why a mean is used: one rate then suits any
    amount of the same data. A cost that sums by convention must double.
    """
    twice = problem.rows([*range(problem.m)] * 2)
    units = candidate.cost_units(twice)
    yield equal(
        "the cost of the rows given twice",
        candidate.cost(twice),
        candidate.cost(problem),
        units=units,
    )
