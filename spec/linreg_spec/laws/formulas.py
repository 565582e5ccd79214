"""Each role's defining law, for the laws that ask for the same result in other circumstances."""

from collections.abc import Iterator

from linreg_spec.laws import cost, derivative, least_squares, model, scaling, step, training
from linreg_spec.laws.law import Law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.roles import Role
from linreg_spec.numerics.ball import Claim
from linreg_spec.numerics.problem import Problem

DEFINING: dict[Role, Law] = {
    Role.MODEL: model.matches_formula,
    Role.COST: cost.matches_formula,
    Role.DERIVATIVE: derivative.matches_formula,
    Role.DERIVATIVE_LOOP: derivative.matches_formula,
    Role.GRADIENT_STEP: step.matches_formula,
    Role.DESCENT_STEP: step.matches_formula,
    Role.FIT: training.first_steps,
    Role.SOLVE: least_squares.solves_the_normal_equations,
    Role.ZSCORE: scaling.zscore_matches_formula,
    Role.MINMAX: scaling.minmax_matches_formula,
}
ROLES = list(DEFINING)
IDS = list(
    dict.fromkeys([*(law.id for law in DEFINING.values()), "derivative.loop-and-matrix-agree"])
)


def is_right(candidate: Candidate, problem: Problem) -> Iterator[Claim]:
    return DEFINING[candidate.role].check(candidate, problem)
