"""Ridge and lasso

A penalty adds the size of θ to the cost, so that large weights must earn their place. Ridge adds
Σpⱼθⱼ²/2, and the lasso Σpⱼ|θⱼ|. Here pⱼ is λ or 2λ for ridge and λ for the lasso, perhaps divided
by the count of rows, and the lasso's by twice that. The intercept's may be 0. λ must be held by a
parameter or a variable: a penalty that none holds is a hidden mistake.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linreg_spec.laws.law import BRIEF, MUST, SHOULD, THOROUGH, Claims, law, run_law
from linreg_spec.laws.runs import follows
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.roles import GRADIENTS_ALONE, Role
from linreg_spec.laws.subject.trace import Costs, Trace
from linreg_spec.methods.penalty import Penalty
from linreg_spec.numerics import bounds, oracle, strategies
from linreg_spec.numerics.ball import Ball, equal, exactly, require
from linreg_spec.numerics.problem import Problem

_OTHER_STRENGTHS = (0.0, 0.75)


def _strengths(candidate: Candidate) -> Iterator[tuple[Penalty, Candidate]]:
    """Its author's, and others if it can be given them."""
    penalty = candidate.conventions.penalty
    assert penalty
    others = _OTHER_STRENGTHS if candidate.takes_a_penalty else ()
    for strength in {penalty.strength, *others}:
        yield replace(penalty, strength=strength), candidate.at_strength(strength)


@law("penalty.cost-matches-formula", MUST, [Role.COST], examples=THOROUGH, penalised=True)
def cost_matches_formula(candidate: Candidate, problem: Problem) -> Claims:
    r"""A penalised cost is the cost plus the penalty, at its author's λ and at others.

    $$J(\theta) + \tfrac{1}{2} \sum_j p_j \theta_j^2 \quad \text{or} \quad J(\theta) + \sum_j p_j \lvert \theta_j \rvert$$

    At λ = 0 it is the plain cost.

    Rounding: That of `cost.matches-formula`. The penalty's terms have one sign, and each may go
    through m + n + 8 roundings, as may the checker's.
    """  # noqa: E501
    precision, scale = candidate.precision, candidate.conventions.cost
    plain = oracle.cost(problem).widened(bounds.cost(problem, precision))
    for penalty, at in _strengths(candidate):
        added = penalty.cost(problem.theta, problem.m, precision)
        yield equal(
            "the cost", at.own(problem), scale.own_ball(plain, problem.m, precision) + added
        )


@law(
    "penalty.gradient-matches-formula",
    MUST,
    [*GRADIENTS_ALONE, Role.DESCENT_STEP],
    examples=THOROUGH,
    penalised=True,
)
def gradient_matches_formula(candidate: Candidate, problem: Problem) -> Claims:
    r"""A penalised gradient is the gradient plus the penalty's slope.

    $$g_j + p_j \theta_j \quad \text{or} \quad g_j + p_j \operatorname{sign} \theta_j$$

    |θ| has no slope at zero, so the sign there may be 0, 1 or −1, but always the same.

    Rounding: That of `derivative.matches-formula`, and γ(m + n + 8) of the slope. A step adds that
    much of θ and of its move.
    """
    precision, theta, (m, n) = candidate.precision, problem.theta, problem.X.shape
    factor, own = candidate.conventions.gradient.factor(m), precision.gamma(m + n + 8)
    plain = oracle.derivative(problem).widened(bounds.derivative(problem, precision)) * factor
    for penalty, at in _strengths(candidate):
        slope = penalty.slope(theta, penalty.weights(n, m, m))
        expected = plain + Ball.rounded(slope, own * abs(slope))
        if candidate.role == Role.DESCENT_STEP:
            rate = float(precision.cast(problem.alpha / factor))
            move = expected * rate
            after = (Ball(theta) - move).widened(own * (abs(theta) + abs(move.value)))
            yield equal("θ", at.own(problem, alpha=rate), after)
        else:
            yield equal("the gradient", at.own(problem), expected)


@law(
    "penalty.solves-the-ridge-equations",
    MUST,
    [Role.SOLVE],
    examples={**BRIEF, strategies.past_a_power_of_two: 1},
    penalised=True,
)
def solves_the_ridge_equations(candidate: Candidate, problem: Problem) -> Claims:
    r"""A ridge solver ends where the penalised gradient is zero.

    $$\big(H + \operatorname{diag}(p)\big) \, \theta = b$$

    That is least squares with one more row for each parameter, which asks √(mpⱼ)·θⱼ to be 0.

    Rounding: That of `least-squares.solves-the-normal-equations`, with those rows.
    """
    m, n = problem.X.shape
    for penalty, at in _strengths(candidate):
        weights = penalty.weights(n, m, m) * m / candidate.conventions.gradient.factor(m)
        X, y = np.vstack([problem.X, np.diag(np.sqrt(weights))]), np.append(problem.y, [0] * n)
        longer = Problem(X, y, problem.theta)
        allowed = bounds.solver(longer, candidate.precision) if longer.condition < 1e12 else np.inf
        if m > n and np.isfinite(allowed):
            found = at.reading(at.fit_briefly(problem)["theta"]).widened(allowed)
            yield equal("θ", found, Ball.of(longer.optimum))


@run_law("penalty.each-step-holds-it", MUST)
def each_step_holds_it(run: Trace) -> Claims:
    r"""Each step takes the penalised gradient at its own θ.

    $$\theta \leftarrow \theta - \alpha \, \big(g(\theta) + p \circ \theta\big)$$

    So ridge is plain descent on H + diag(p), and shrinking θ by 1 − αp before the step is the same
    thing. The lasso takes p∘sign θ, and then chatters round zero for ever: neither zeros nor
    convergence are asked of it. A proximal step takes the plain gradient, and then moves each θⱼ
    by αpⱼ towards zero, but not past it.

    Rounding: As for `rows.each-step-is-exact`. Where θⱼ may lie on either side of zero, its sign is
    unknown.
    """
    yield from follows(run, Penalty)


def _costs(run: Trace) -> tuple[Penalty | None, list[Costs]]:
    assert run.descent
    penalty = run.descent.method.penalty
    penalised = [costs for costs in run.costs if costs.penalty]
    require(bool(penalised or (penalty and run.costs)))
    return penalty, penalised


@run_law(
    "penalty.is-in-cost-and-gradient-alike",
    MUST,
    rests_on=["penalty.each-step-holds-it"],
    otherwise="its cost and its steps do not hold the same penalty",
)
def is_in_cost_and_gradient_alike(run: Trace) -> Claims:
    """A penalty in the loop's cost is in its steps too, on the same parameters.

    Otherwise the loop reports one cost and descends another.
    """
    penalty, penalised = _costs(run)
    for costs in penalised:
        assert costs.penalty
        in_steps = penalty and replace(penalty, proximal=False)
        yield exactly("the penalty in its steps", str(in_steps or "none"), str(costs.penalty))


@run_law(
    "penalty.gradient-is-its-slope",
    SHOULD,
    rests_on=["penalty.is-in-cost-and-gradient-alike"],
    otherwise="its steps hold a penalty that has another weight in the cost it reports, or none",
)
def gradient_is_its_slope(run: Trace) -> Claims:
    r"""The loop's cost holds the penalty whose slope is in its steps, at the same weight.

    $$\frac{d}{d\theta_j} \, \frac{p_j \theta_j^2}{2} = p_j \theta_j$$

    Only that cost is sure to fall. People also watch the plain error, so this is only a warning.

    Rounding: Each weight takes at most two divisions, so 10⁻¹⁵ of it, some 9u, covers both.
    """
    assert run.descent
    (penalty, penalised), (m, n) = _costs(run), run.descent.problem.X.shape
    require(not run.descent.method.rows.name)
    assert penalty
    wanted = penalty.weights(n, m, m)[-1] / run.descent.gradient.factor(m)
    weights = [c.penalty.weights(n, m, m)[-1] / c.scale.factor(m) for c in penalised if c.penalty]
    nearest = min(weights or [0.0], key=lambda weight: abs(weight - wanted))
    yield equal(
        "the penalty's weight in the cost", Ball.rounded(nearest), Ball(wanted, 1e-15 * wanted)
    )
