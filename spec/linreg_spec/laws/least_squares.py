"""Least squares

The θ⋆ that descent approaches solves the normal equations Hθ = b, and a solver finds it directly.
These laws hold for both. A solver may err by the bound of the least stable method in use, which
forms H and inverts it. A trainer runs at a safe rate until only rounding should be left.
"""

from dataclasses import replace

import numpy as np

from linreg_spec.laws.conditions import FROM_ZERO, STEERED, UNSCALED
from linreg_spec.laws.law import CONVERGENT, MUST, SHOULD, Claims, law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.roles import Role
from linreg_spec.numerics import bounds, strategies
from linreg_spec.numerics.ball import Ball, equal, require
from linreg_spec.numerics.precision import norm
from linreg_spec.numerics.problem import Problem

SOLVERS = [Role.FIT, Role.SOLVE]
SOLUTION = ["least-squares.solves-the-normal-equations"]


@law(
    "least-squares.solves-the-normal-equations",
    MUST,
    SOLVERS,
    rests_on=["training.first-steps", "training.cap-holds"],
    only_if=STEERED,
    examples={
        strategies.small_integers: 4,
        **CONVERGENT,
        strategies.large_values: 2,
        strategies.small_values: 2,
        strategies.past_a_power_of_two: 1,
        strategies.repeated_rows: 1,
    },
)
def solves_the_normal_equations(candidate: Candidate, problem: Problem) -> Claims:
    r"""It ends at the exact least-squares solution.

    $$\theta^\star = (X^\top X)^{-1} X^\top y$$

    At full column rank H is invertible, and g = Hθ − b has this one zero. The oracle solves for it
    in rational numbers.

    Rounding: Forming and solving the equations moves H by at most E = γ(K)·trace(H), and b by e =
    γ(K)·√trace(H)·rms(y). So a solver errs by at most (E‖θ⋆‖ + e)/(μ − E), which grows as L/μ. That
    takes a computed inverse V to have ‖VH − I‖ ≤ E/μ, as LAPACK's have in practice. The law stops
    at E = μ/10, and at cond(X) = 10⁶, where scikit-learn begins to drop directions.
    """
    require(problem.m > problem.n and (candidate.role == Role.SOLVE or problem.condition < 30))
    yield equal("θ", candidate.solution(problem), Ball.of(problem.optimum))


@law(
    "least-squares.solves-any-shape-and-scale",
    MUST,
    [Role.SOLVE],
    rests_on=SOLUTION,
    examples={
        strategies.unequal_columns: 3,
        strategies.outliers: 1,
        strategies.many_features: 1,
        strategies.many_rows: 1,
    },
)
def solves_any_shape_and_scale(candidate: Candidate, problem: Problem) -> Claims:
    """A solver is as right on long data, on wide data, and on columns of very different sizes.

    The normal equations know no block of rows, no count of steps and no cut-off for small singular
    values. Descent would take too long on such data, so this is asked of solvers alone.
    """
    return solves_the_normal_equations.check(candidate, problem)


@law(
    "least-squares.agrees-with-scikit-learn",
    MUST,
    SOLVERS,
    rests_on=SOLUTION,
    only_if=STEERED,
    examples={strategies.well_conditioned: 3},
)
def agrees_with_scikit_learn(candidate: Candidate, problem: Problem) -> Claims:
    """It ends at scikit-learn's solution, with an intercept and without.

    Both solve the same equations. `LinearRegression` is a valid oracle only at full rank and with
    cond(X) ≤ 10⁴: past 10⁶ it drops directions in silence, and at low rank its intercept changes
    which solution is the shortest.

    Rounding: scikit-learn's own error is allowed for by the perturbation bound of least squares.
    """
    with_ones = replace(problem, X=np.column_stack([np.ones(problem.m), problem.X[:, 1:]]))
    for data, intercept in ((problem, False), (with_ones, True)):
        require(data.condition <= 1e8)
        if intercept and data.n == 1:
            continue
        theta = candidate.scikit_learn(data.X[:, intercept:], data.y, intercept)
        yield equal("θ", candidate.solution(data), Ball(theta, bounds.scikit_learn(data)))


@law(
    "least-squares.residuals-are-orthogonal",
    MUST,
    SOLVERS,
    rests_on=SOLUTION,
    only_if=STEERED,
    examples=CONVERGENT,
)
def residuals_are_orthogonal(candidate: Candidate, problem: Problem) -> Claims:
    r"""What is left of the targets is orthogonal to every feature.

    $$X^\top (X\theta^\star - y) = 0$$

    This is g = 0 read as geometry: Xθ⋆ is the projection of y on the columns of X. With a column of
    ones it says that the residuals sum to zero.

    Rounding: The claim does not compare θ with θ⋆, but its tolerance is the one on θ, carried
    through |X|ᵀ|X|.
    """
    residuals = problem.X @ candidate.solution(problem) - Ball(problem.y)
    yield equal(
        "Xᵀ(Xθ − y)",
        problem.X.T @ residuals,
        Ball(np.zeros(problem.n)),
        norm(problem.X.T @ problem.y),
    )


@law(
    "least-squares.descent-finds-the-shortest",
    MUST,
    [Role.FIT],
    rests_on=SOLUTION,
    only_if=[*STEERED, UNSCALED, FROM_ZERO],
    examples={strategies.rank_deficient: 4},
)
def descent_finds_the_shortest(candidate: Candidate, problem: Problem) -> Claims:
    r"""Of many equally good solutions, descent from zero with 0 < α < 2/L finds the shortest.

    $$\theta_k \to X^{+} y$$

    Every gradient is a combination of the rows of X, so θ never leaves their span, and that span
    holds just one solution. Scaling or another start leads to another solution that is just as
    right.

    Rounding: Errors outside that span are never damped, so there they add up step by step.
    """
    yield equal("θ", candidate.solution(problem.at(np.zeros(problem.n))), Ball.of(problem.optimum))


@law(
    "least-squares.fits-collinear-features",
    SHOULD,
    [Role.SOLVE],
    rests_on=SOLUTION,
    examples={strategies.rank_deficient: 4},
    otherwise="it goes wrong on collinear features",
)
def fits_collinear_features(candidate: Candidate, problem: Problem) -> Claims:
    """A solver given collinear features still makes the least-squares predictions.

    θ is not unique there, but Xθ is: it is the projection of y.

    Rounding: Dropping the repeated column leaves a problem with the same projection, and the
    solver's bound is taken from that.
    """
    require(problem.n > 2)
    independent = replace(problem, X=problem.X[:, :-1])
    require(independent.has_full_rank)
    allowed = np.sqrt(problem.m * problem.L) * bounds.solver(independent, candidate.precision)
    theta = candidate.fit_briefly(problem)["theta"]
    projection = problem.X @ Ball.of(problem.optimum)
    yield equal(
        "the predictions Xθ", problem.X @ candidate.reading(theta), projection.widened(allowed)
    )
