"""Scaling

Features in different units make H ill-conditioned, and descent slow. Scaling each column to
(x − offset)/scale cures that and changes no prediction, provided that there is an intercept to
absorb the offsets, and that new rows are scaled as the training rows were.
"""

from dataclasses import replace

import numpy as np

from linreg_spec.laws.conditions import KNOWN_START, STATISTICS, STEERED
from linreg_spec.laws.law import CONVERGENT, MUST, SHOULD, Claims, Condition, Plan, Topic, law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.roles import SCALERS, Role
from linreg_spec.numerics import oracle, strategies
from linreg_spec.numerics.ball import Ball, at_least, at_most, equal, exactly, require
from linreg_spec.numerics.precision import Array, half_unit
from linreg_spec.numerics.problem import Problem

FORMULAS = ["scaling.zscore-matches-formula", "scaling.minmax-matches-formula"]
MEASUREMENTS: Plan = {strategies.small_integers: 6, strategies.measurements: 6}
ALL_SHAPES: Plan = {
    **MEASUREMENTS,
    strategies.whole_numbers: 3,
    strategies.gaussian: 3,
    strategies.large_values: 2,
    strategies.outliers: 1,
    strategies.square: 2,
    strategies.wide: 2,
    strategies.many_columns: 1,
    strategies.past_a_power_of_two: 2,
    strategies.many_rows: 1,
}


def _is_scaled(candidate: Candidate, X: Array, power: int = 2, guard: bool = True) -> Claims:
    expected = candidate.exact_scaling(X, power, guard)
    yield equal("the scaled features", Ball(candidate.scale(X)["scaled"]), expected)


@law("scaling.zscore-matches-formula", MUST, [Role.ZSCORE], examples=ALL_SHAPES)
def zscore_matches_formula(candidate: Candidate, problem: Problem) -> Claims:
    r"""A z-score is a value's distance from its column's mean, in deviations.

    $$z = \frac{x - \bar{x}}{\sigma}, \qquad \sigma^2 = \frac{1}{m} \sum_i (x_i - \bar{x})^2$$

    This is the definition, for a column that is not constant. Z-scores are not confined to ±1.

    Rounding: Centring errs by γ(m + 8)(|x| + mean|x|). With κ = rms(x)/σ, a variance taken in one
    pass errs by a factor of γ(m + 8)κ², which is admitted while it is under 1%.
    """
    return _is_scaled(candidate, problem.X)


@law("scaling.minmax-matches-formula", MUST, [Role.MINMAX], examples=ALL_SHAPES)
def minmax_matches_formula(candidate: Candidate, problem: Problem) -> Claims:
    r"""Min-max scaling sends each column's least value to 0 and its greatest to 1.

    $$z = \frac{x - x_{\min}}{x_{\max} - x_{\min}}$$

    This is the definition, for a column that is not constant.

    Rounding: z may be measured from the top, as 1 − (max − x)/range, or divided first, as x/range −
    min/range. Each form errs by at most γ(6)(|x| + |min| + |max|)/range.
    """
    return _is_scaled(candidate, problem.X)


@law(
    "scaling.statistics-undo-it",
    MUST,
    SCALERS,
    rests_on=FORMULAS,
    only_if=[STATISTICS],
    examples=MEASUREMENTS,
    otherwise="the offset and scale that it returns are not those that it used",
)
def statistics_undo_it(candidate: Candidate, problem: Problem) -> Claims:
    r"""The offset and scale that a scaler returns are the ones that it used.

    $$x = z \cdot \text{scale} + \text{offset}$$

    They are all that later tells how to scale a new row, or to read θ in the user's units.

    Rounding: The error allowed is that of z, times the scale.
    """
    allowed = candidate.exact_scaling(problem.X).radius
    result, rounded = candidate.scale(problem.X), half_unit(candidate.conventions.decimals)
    scale, offset = Ball(result["scale"], rounded), Ball(result["offset"], rounded)
    restored = Ball(result["scaled"], allowed) * scale + offset
    yield equal(Topic.RESTORED, restored, Ball(problem.X))


@law(
    "scaling.constant-columns",
    SHOULD,
    SCALERS,
    rests_on=FORMULAS,
    examples=MEASUREMENTS,
    otherwise="a constant column does not become zeros with a scale of 1",
)
def constant_columns(candidate: Candidate, problem: Problem) -> Claims:
    """A constant column becomes zeros, with a scale of 1.

    The formulas give 0/0 there. A test for σ = 0 is not enough: the mean of a column of 0.1 rounds,
    its deviation comes out near 1e-17, and every z-score as ±1. In a single row, every column is
    constant. That, and the scale of 1, are asked only under the reference's name.

    Rounding: The zeros may carry the mean's rounding, γ(m + 2) times the value.
    """
    exact = candidate.is_exact
    require(problem.m > 1)
    cases = [(5, problem.m), (0.1, problem.m)]
    for constant, rows in [*cases, (3, 1)] if exact else cases:
        value = float(candidate.precision.cast(constant))
        X = problem.X[:rows].copy()
        X[:, -1] = value
        result = candidate.scale(X)
        zeros = Ball(np.zeros(len(X)), candidate.precision.gamma(len(X) + 2) * value)
        yield equal("the scaled constant column", Ball(result["scaled"][:, -1]), zeros, scale=1)
        if "scale" in result and exact:
            yield exactly("the constant column's scale", float(result["scale"][-1]), 1.0)
            yield equal(Topic.OFFSET, Ball(result["offset"][-1]), Ball(value, zeros.radius[0]))


@law(
    "scaling.large-offsets",
    SHOULD,
    SCALERS,
    rests_on=FORMULAS,
    examples={strategies.offsets: 8},
    otherwise="it loses digits on a column far from zero",
)
def large_offsets(candidate: Candidate, problem: Problem) -> Claims:
    """A column far from zero, such as timestamps, is scaled as well as its digits allow.

    A variance taken in one pass can lose every digit there. Subtract the mean first.

    Rounding: The variance as mean(x²) − mean(x)² loses κ² in relative accuracy, which is every
    digit at an offset of 10⁸ deviations. Subtracting the mean first loses only κ, and that is the
    bound here.
    """
    return _is_scaled(candidate, problem.X, power=1)


@law(
    "scaling.tiny-scales",
    SHOULD,
    SCALERS,
    rests_on=FORMULAS,
    examples={strategies.tiny_scales: 6},
    otherwise="it goes wrong on a column in tiny units",
)
def tiny_scales(candidate: Candidate, problem: Problem) -> Claims:
    """A column in tiny units is scaled like any other.

    Both formulas are free of units. A fixed threshold for "constant", or an epsilon added to the
    scale, is not. The other laws allow an epsilon up to 1e-5, but not under the reference's name.
    """
    return _is_scaled(candidate, problem.X, guard=False)


@law(
    "scaling.new-rows-use-training-statistics",
    MUST,
    [Role.PREDICT],
    examples=CONVERGENT,
    otherwise="its predictions are not one linear function of each row",
)
def new_rows_use_training_statistics(candidate: Candidate, problem: Problem) -> Claims:
    r"""A trained estimator predicts every new row by one and the same linear function.

    $$\hat{y} = \theta_0 + \sum_j \theta_j \, \frac{x_j - \text{offset}_j}{\text{scale}_j}$$

    With the training offsets and scales this is affine in x, so the predictions at the origin and
    at the unit vectors determine all others, for a batch or for one row alone. Statistics taken
    from the new rows would break that.

    Rounding: Centring adds the training rows' size to the model's bound. Each entry of θ is read
    from predictions with such an error, so that bound is multiplied by the new row's Σ|xⱼ|.
    """
    shifted = problem.X[:4].copy()
    shifted[:, int(candidate.domain.ones) :] += 2
    for X_new in map(candidate.precision.cast, (shifted, shifted[:1])):
        result = candidate.fit_briefly(problem, X_new=X_new)
        theta = candidate.reading(result["theta"])
        terms = (abs(X_new) + 2 * abs(problem.X).max(axis=0)) @ abs(theta.value)
        rounding = candidate.precision.gamma(problem.n + 8) * terms * abs(X_new).sum(axis=1)
        predictions = Ball(result["predictions"], half_unit(candidate.conventions.decimals))
        yield equal("the predictions for X_new", predictions.widened(rounding), X_new @ theta)


@law(
    "scaling.predictions-do-not-depend-on-it",
    MUST,
    [Role.FIT, Role.SOLVE],
    rests_on=["least-squares.solves-the-normal-equations"],
    only_if=[
        *STEERED,
        Condition("it returns θ for its scaled features", lambda c: not c.conventions.scaled_theta),
    ],
    examples=CONVERGENT,
)
def predictions_do_not_depend_on_it(candidate: Candidate, problem: Problem) -> Claims:
    r"""Converged predictions do not depend on how the features were scaled.

    $$Z = XT \implies z^\top \theta^\star_Z = x^\top \theta^\star_X$$

    For an invertible T the columns of Z and X span the same space, so θ⋆ for X is T times θ⋆ for Z.
    A shift is such a T only when there is a column of ones. Both fits must have converged, and for
    new rows the rank must be full.

    Rounding: Z is rounded, which changes its exact solution a little, which is worked out and
    allowed.
    """
    T, first = np.eye(problem.n), int(candidate.domain.ones)
    domain, scale = candidate.domain, 0.5 if candidate.role == Role.FIT else 4
    T[-1, -1] = scale if not domain.scaler or domain.undoes(scale=scale) else 1
    T[0, first:] -= 0.25 * first * (not domain.scaler or domain.undoes(shift=1))
    scaled = replace(problem, X=candidate.precision.cast(problem.X @ T))
    X_new = problem.X[::-1] + np.arange(problem.n)
    before = candidate.solution(problem)
    if domain.scaler:
        # Its own scaler undoes T, so it descends just as before.
        after = (T @ candidate.reading(candidate.again(scaled.X))).widened(before.radius)
    else:
        after = T @ candidate.solution(scaled)
    cast = T @ Ball.of(scaled.optimum) - Ball.of(problem.optimum)
    yield equal(
        "the predictions for new rows",
        X_new @ after.widened(abs(cast.value) + cast.radius),
        X_new @ before,
    )


def _both_ways(candidate: Candidate, problem: Problem) -> tuple[Problem, Problem]:
    """The problem with a column of ones, before and after the candidate scales its features."""
    features = problem.X[:, int(candidate.domain.ones) :]
    scaled = np.nan_to_num(candidate.scale(features)["scaled"]).clip(-1e15, 1e15)
    before, after = candidate.domain.precision.cast(np.insert([features, scaled], 0, 1, axis=2))
    zeros = np.zeros(before.shape[1])
    return replace(problem, X=before, theta=zeros), replace(problem, X=after, theta=zeros)


@law(
    "scaling.lowers-the-condition-number",
    MUST,
    SCALERS,
    rests_on=FORMULAS,
    examples={strategies.badly_scaled: 4},
)
def lowers_the_condition_number(candidate: Candidate, problem: Problem) -> Claims:
    r"""Scaling brings the condition number under a limit that does not depend on the units.

    $$\frac{L}{\mu} \le \frac{2 n^2}{\lambda s^2}$$

    Here λ is the least eigenvalue of the features' correlation matrix, and s the least deviation of
    a scaled feature: 1 for z-scores. No scaled column has a mean square above 1, so L ≤ n. For
    v = (v₀, w) and the scaled means a, vᵀHv ≥ (v₀ + aᵀw)² + λs²‖w‖² ≥ λs²‖v‖²/(2n − 1), and the 2n
    leaves room for rounding.

    Before scaling, L/μ is at least the mean square of any feature, so large enough units put it
    above this limit. But scaling is no cure for correlation, and an outlier makes s small for
    min-max: on 2,000 rows, all zero but ±1000, that raises L/μ from 1,000 to over 6,000.
    """
    raw, scaled = _both_ways(candidate, problem)
    Z = _exactly_scaled(candidate, raw).X[:, 1:]
    least = np.linalg.eigvalsh(np.atleast_2d(np.corrcoef(Z.T)))[0]
    require(least > 1e-3)
    limit = 2 * raw.n**2 / (least * Z.var(axis=0).min())
    yield at_most("the condition number", Ball(scaled.condition), Ball(limit))


def _exactly_scaled(candidate: Candidate, raw: Problem) -> Problem:
    return replace(
        raw, X=np.column_stack([raw.X[:, 0], candidate.exact_scaling(raw.X[:, 1:]).value])
    )


@law(
    "scaling.saves-steps",
    MUST,
    SCALERS,
    with_one_of=[Role.FIT],
    rests_on=[*FORMULAS, "training.first-steps"],
    only_if=[
        Condition(
            "its trainer cannot be steered on features as they are",
            lambda c: (
                all(when.holds(c[Role.FIT]) for when in (*STEERED, KNOWN_START))
                and not c.domain.scaler
            ),
        ),
        Condition(
            "its scaler takes a fixed width", lambda c: (c.conventions.domain.columns or 1) == 1
        ),
        Condition(
            "its trainer takes no intercept", lambda c: c.domain.ones or not c.domain.columns
        ),
    ],
    examples={strategies.badly_scaled: 4},
)
def saves_steps(candidate: Candidate, problem: Problem) -> Claims:
    r"""The condition number sets the pace of descent, so scaling saves steps by lowering it.

    $$q^{2k} \, \frac{\mu e^2}{2} \le J_k - J^\star \le q^{2k} (J_0 - J^\star)$$

    At α = 1/L no eigendirection of the error shrinks more slowly than the flattest, by q = 1 − μ/L
    a step; e is the first error along that one. The law takes 4L/μ steps each way, by the L/μ of
    exactly scaled features. The run on the candidate's scaled features must keep under the upper
    bound, and the run on the raw ones above the lower.

    Rounding: Each bound has a factor of 2 in μ to spare, since the scaled features and the
    eigenvectors are themselves rounded.
    """
    raw, scaled = _both_ways(candidate, problem)
    condition = _exactly_scaled(candidate, raw).condition
    require(condition < 250)
    steps = int(4 * condition) + 1
    slow, fast = (candidate[Role.FIT].train(data, 1 / data.L, steps) for data in (raw, scaled))
    least, also_least = (oracle.cost_near(data, Ball.of(data.optimum)) for data in (raw, scaled))
    left = (fast.path.cost(0) - also_least) * (1 - 0.5 / condition) ** (2 * fast.steps)
    yield at_most("the cost J on scaled features", fast.cost, also_least + left)
    e = raw.spectrum[1][:, 0] @ (slow.path.start.value - raw.optimum.floats())
    stays = (1 - 1 / raw.condition) ** (2 * slow.steps) * raw.mu * e * e / 4
    yield at_least("the cost J on raw features", slow.cost, least + Ball(stays))
