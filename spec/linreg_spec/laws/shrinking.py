"""From an example on which a law fails to a small one."""

from collections.abc import Callable

import numpy as np

from linreg_spec.laws.attempt import Attempt
from linreg_spec.laws.law import MUST, Law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.numerics import strategies
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.problem import Costs, Example, Problem

_BY_HAND = 8


def shrink(
    law: Law, candidate: Candidate, first: Attempt, fails: Callable[[Example], bool]
) -> Example:
    """Small integers if the fault shows on them, and else the least of the kind that showed it."""
    domain, example = candidate.domain, first.example
    if not candidate.is_capped:
        return example
    if law.level != MUST and isinstance(example, Problem):
        # Most sound code earns a warning or two, and should not wait for Hypothesis to load.
        return _fewest_rows(example, domain, fails)
    from linreg_spec.laws.searching import smallest

    if isinstance(example, Costs):
        return smallest(strategies.cost_pairs(), fails) or example
    by_hand = strategies.small_integers in law.examples and not (
        domain.scaler or domain.feature_scale < 1
    )
    small = smallest(strategies.small_integers(domain), fails) if by_hand else None
    if not small and first.kind and first.kind is not strategies.small_integers:
        small = smallest(first.kind(domain), fails, effort=1 / 3)
    least: Problem = small or example
    return _fewest_rows(least, domain, fails) if least.m > _BY_HAND else least


def _fewest_rows(problem: Problem, domain: Domain, fails: Callable[[Example], bool]) -> Problem:
    """No strategy draws the user's own table, or every row count up to 2,049. So bisect."""
    passing, best = 2 * bool(domain.scaler), problem
    while best.m - passing > 1:
        with np.errstate(all="ignore"):
            fewer = domain.adapt_again(problem.rows(slice((passing + best.m) // 2)))
        usable = np.isfinite(fewer.X).all() and np.isfinite(fewer.y).all()
        passing, best = (passing, fewer) if usable and fails(fewer) else (fewer.m, best)
    return best
