"""The step

One step of descent moves θ against the gradient, by a rate α. How large α may be depends on the
data through L, the largest eigenvalue of H: the cost's greatest curvature. Along an eigenvector
with eigenvalue λ, a step multiplies the distance to the optimum by 1 − αλ.
"""

from dataclasses import replace

from linreg_spec.laws.conditions import RATE, STEPPED, UNSCALED
from linreg_spec.laws.law import CONVERGENT, MUST, THOROUGH, Claims, law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.roles import Role
from linreg_spec.numerics import bounds, oracle
from linreg_spec.numerics.ball import Ball, at_least, at_most, equal, require
from linreg_spec.numerics.precision import norm
from linreg_spec.numerics.problem import Problem

STEPS = [Role.GRADIENT_STEP, Role.DESCENT_STEP, Role.FIT]
FORMULA = ["step.matches-formula"]


@law(
    "step.matches-formula",
    MUST,
    STEPS,
    rests_on=[
        "derivative.matches-formula",
        "derivative.loop-and-matrix-agree",
        "stop.on-a-small-fall",
    ],
    only_if=STEPPED,
    examples=THOROUGH,
)
def matches_formula(candidate: Candidate, problem: Problem) -> Claims:
    r"""A step subtracts the rate times the gradient.

    $$\theta' = \theta - \alpha \, g(\theta)$$

    This is the definition. The gradient points uphill, so the step goes the other way.

    Rounding: Given the gradient, a step errs by at most γ(5)(|θ| + α|g|). A step that takes the
    data adds α times the gradient's error, and may take each row's share from θ in turn: γ(m + n +
    8)|θ| + αγ(K + 3)·cS in all.
    """
    step = candidate.step(problem, problem.alpha)
    yield equal(
        "θ after one step",
        step.after,
        Ball(step.before.theta) - oracle.derivative(step.before) * step.alpha,
    )


@law("step.moves-all-at-once", MUST, STEPS, rests_on=FORMULA, only_if=[*STEPPED, RATE])
def moves_all_at_once(candidate: Candidate, problem: Problem) -> Claims:
    r"""All parameters move at once, by the gradient at the old θ.

    $$\theta'(\alpha) - \theta = 2 \, (\theta'(\alpha / 2) - \theta)$$

    The gradient is taken before anything moves, so the move is proportional to α. If θ₁ moved by
    a gradient that had seen the new θ₀, its move would hold a term in α² as well.
    """
    full, half = candidate.step(problem, problem.alpha), candidate.step(problem, problem.alpha / 2)
    theta = Ball(full.before.theta)
    yield equal("the move at the full rate", full.after - theta, (half.after - theta) * 2)


@law("step.never-raises-cost", MUST, STEPS, rests_on=FORMULA, only_if=STEPPED)
def never_raises_cost(candidate: Candidate, problem: Problem) -> Claims:
    r"""At a rate of at most 1/L, a step does not raise the cost.

    $$J(\theta') \le J(\theta) - \alpha \left(1 - \frac{\alpha L}{2}\right) \lVert g \rVert^2$$

    J is quadratic, so J(θ − αg) = J(θ) − α‖g‖² + α²·gᵀHg/2 exactly, and gᵀHg ≤ L‖g‖². The law asks
    for this fall, since a step that did nothing would not raise the cost either.

    Rounding: If rounding moves θ′ by d, it moves the cost by at most ‖g‖d + Ld²/2. L is computed,
    and is allowed an error of nγ(m + 8n) of itself, where the 8n is empirical.
    """
    step = candidate.step(problem, problem.alpha)
    slope = oracle.derivative(step.before).norm()
    L = Ball(problem.L, bounds.eigenvalues(problem, candidate.precision) * problem.L)
    fall = slope * slope * (Ball(1) - L * (step.alpha / 2)) * step.alpha
    after = oracle.cost_near(problem, step.after)
    yield at_most(
        "the cost J after one step", after, oracle.cost(step.before) - fall, scale=fall.low
    )


@law(
    "step.overshoots-above-the-limit",
    MUST,
    STEPS,
    rests_on=FORMULA,
    only_if=[*STEPPED, RATE, UNSCALED],
    examples=CONVERGENT,
)
def overshoots_above_the_limit(candidate: Candidate, problem: Problem) -> Claims:
    r"""At a rate above 2/L, the error grows along the top eigenvector v of H.

    $$\theta - \theta^\star = v \implies \theta' - \theta^\star = (1 - \alpha L) \, v$$

    There g = Hv = Lv. Above 2/L the factor is less than −1, so each step lands further away on
    the other side: this is why right code gives NaN. The law takes targets that can be fitted
    exactly, so that J⋆ = 0, and steps at 3/L. The distance doubles and the cost is four times what
    it was; three times is asked. A trainer may refuse such a step: it raises, or stays.
    """
    origin = candidate.start(problem)
    optimum = origin - norm(problem.y) * problem.spectrum[1][:, -1]
    problem = replace(problem, y=candidate.precision.cast(problem.X @ optimum))
    with candidate.may_refuse():
        step = candidate.watched().step(problem, 3 / problem.L)
    require(norm(step.before.theta - origin) == 0)
    may_stay = candidate.effects.warned or candidate.role == Role.FIT
    require(not (may_stay and equal("θ", step.after, Ball(origin)).holds))
    yield at_least(
        "the cost J after one step",
        oracle.cost_near(problem, step.after),
        oracle.cost(step.before) * 3,
    )
