"""The derivative

The gradient g holds the slope of the cost along each parameter. With H = XᵀX/m and b = Xᵀy/m the
cost is the quadratic θᵀHθ/2 − bᵀθ + yᵀy/2m, and g = Hθ − b. Most code has no function for the
gradient. It is then recovered from the first step of the trainer, as (θ₀ − θ₁)/α.
"""

import numpy as np

from linreg_spec.laws.conditions import ANY_THETA, STEPPED, UNSCALED
from linreg_spec.laws.law import MUST, THOROUGH, Claims, law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.roles import GRADIENTS_ALONE, Role
from linreg_spec.numerics import oracle
from linreg_spec.numerics.ball import Ball, equal, require
from linreg_spec.numerics.precision import norm
from linreg_spec.numerics.problem import Problem

SOURCES = [Role.DERIVATIVE, Role.DERIVATIVE_LOOP, Role.DESCENT_STEP, Role.FIT]
FORMULA = ["derivative.matches-formula"]


@law(
    "derivative.matches-formula",
    MUST,
    SOURCES,
    first_only=True,
    rests_on=["model.matches-formula", "scaling.new-rows-use-training-statistics"],
    only_if=STEPPED,
    examples=THOROUGH,
)
def matches_formula(candidate: Candidate, problem: Problem) -> Claims:
    r"""The gradient is the mean of the rows, each weighted by its residual.

    $$g(\theta) = \frac{1}{m} X^\top (X\theta - y)$$

    By the chain rule, rᵢ²/2 changes with θⱼ at the rate rᵢ·xᵢⱼ; average that over the rows.

    Rounding: By Cauchy and Schwarz, the products in entry j add up to at most cⱼS in size, where cⱼ
    is the column's root mean square. The same holds after the rows are centred or rotated, as they
    are for covariances or a QR factor; a bound from |X|ᵀ|r| would not. One accumulator for all the
    products makes m(n + 1) roundings, and covariances 3m + n + 8. K = (m + 4)(n + 2) covers both,
    so the error is at most γ(K)·cⱼS.
    """
    at, gradient = candidate.gradient(problem)
    subject = (
        "the gradient" if candidate.role in GRADIENTS_ALONE else "the gradient of its first step"
    )
    yield equal(subject, gradient, oracle.derivative(at), units=candidate.gradient_units(at))


@law(
    "derivative.loop-and-matrix-agree",
    MUST,
    [Role.DERIVATIVE_LOOP],
    with_one_of=[Role.DERIVATIVE],
    rests_on=FORMULA,
    examples=THOROUGH,
)
def loop_and_matrix_agree(candidate: Candidate, problem: Problem) -> Claims:
    r"""The gradient taken one parameter at a time is the matrix product.

    $$\frac{1}{m} \sum_{i=1}^{m} r_i \, x_{ij} = \frac{1}{m} (X^\top r)_j$$

    The left side is the definition of the right.

    Rounding: The two may add in different orders, and near the optimum the terms cancel, so they
    agree within twice the bound of the formula and not to any fixed number of digits.
    """
    _, loop = candidate.gradient(problem)
    _, matrix = candidate[Role.DERIVATIVE].gradient(problem)
    yield equal("the loop's gradient", loop, matrix, units=candidate.gradient_units(problem))


@law(
    "derivative.is-the-slope-of-the-cost",
    MUST,
    SOURCES,
    first_only=True,
    with_one_of=[Role.COST],
    rests_on=[*FORMULA, "cost.matches-formula"],
    only_if=STEPPED,
)
def is_the_slope_of_the_cost(candidate: Candidate, problem: Problem) -> Claims:
    r"""The gradient is the slope of the candidate's own cost.

    $$J(\theta + d) - J(\theta - d) = 2 \, d^\top g(\theta)$$

    J is quadratic, so the terms in d² cancel and a central difference is exact for any d. The usual
    tiny d would only magnify rounding; this one is as large as θ.

    Rounding: Since θ ± d is rounded, the slope is wanted a hair from θ, which changes it by H times
    that hair.
    """
    at, gradient = candidate.gradient(problem)
    for j in {0, problem.n - 1}:
        d = np.eye(problem.n)[j] * (abs(at.theta[j]) or 1.0)
        above, below = candidate.precision.cast([at.theta + d, at.theta - d])
        rise = candidate[Role.COST].cost(at.at(above)) - candidate[Role.COST].cost(at.at(below))
        slope = rise / (above[j] - below[j])
        hair = candidate.precision.gamma(2) * (abs(above[j]) + abs(below[j]))
        yield equal(
            f"entry {j} of the gradient",
            gradient[j],
            slope.widened(np.mean(at.X[:, j] ** 2) * hair),
        )


@law(
    "derivative.is-zero-at-the-optimum",
    MUST,
    SOURCES,
    first_only=True,
    rests_on=FORMULA,
    only_if=[*STEPPED, ANY_THETA, UNSCALED],
)
def is_zero_at_the_optimum(candidate: Candidate, problem: Problem) -> Claims:
    r"""The gradient vanishes at the least-squares solution θ⋆.

    $$H\theta^\star = b \implies g(\theta^\star) = 0$$

    These are the normal equations. H is positive semidefinite, so the cost is convex and a flat
    point is a lowest one: there are no other local minima.

    Rounding: θ⋆ is rounded, which leaves a gradient of at most u|H||θ⋆|, which is worked out
    exactly and allowed.
    """
    require(problem.has_full_rank)
    at, gradient = candidate.gradient(
        problem.at(candidate.precision.cast(problem.optimum.floats()))
    )
    left = oracle.derivative(at)
    zero = Ball(np.zeros(problem.n), abs(left.value) + left.radius)
    yield equal(
        "the gradient at θ⋆", gradient, zero, scale=norm(problem.X.T @ problem.y) / problem.m
    )
