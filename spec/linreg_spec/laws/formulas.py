"""Each role's defining law, for the laws that ask for the same result in other circumstances."""

from collections.abc import Iterator

from linreg_spec.candidate.interface import Candidate
from linreg_spec.laws import cost, derivative, least_squares, model, scaling, step, training
from linreg_spec.laws.law import Law
from linreg_spec.numerics.ball import Claim
from linreg_spec.numerics.problem import Problem

DEFINING: dict[str, Law] = {
    "model": model.matches_formula,
    "cost": cost.matches_formula,
    "derivative": derivative.matches_formula,
    "derivative_loop": derivative.matches_formula,
    "gradient_step": step.matches_formula,
    "descent_step": step.matches_formula,
    "fit": training.first_steps,
    "solve": least_squares.solves_the_normal_equations,
    "zscore": scaling.zscore_matches_formula,
    "minmax": scaling.minmax_matches_formula,
}
ROLES = list(DEFINING)
IDS = list(
    dict.fromkeys([*(law.id for law in DEFINING.values()), "derivative.loop-and-matrix-agree"])
)


def is_right(candidate: Candidate, problem: Problem) -> Iterator[Claim]:
    return DEFINING[candidate.role].check(candidate, problem)
