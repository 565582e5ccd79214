"""Draw examples with Hypothesis, once for all the laws and candidates that share them."""

import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, find, given, settings
from hypothesis import seed as seeded
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky, NoSuchExample

from linreg_spec.laws.law import MUST, THOROUGH, Kind, Law, Plan
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.roles import Role
from linreg_spec.numerics import strategies
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.problem import Costs, Example, Problem

# Counted in tries and not in seconds, so that the same command gives the same example.
SEARCH_TRIES, SHRINK_TRIES = 60, 220
_QUIET: dict[str, Any] = {
    "database": None,
    "deadline": None,
    "derandomize": False,
    "verbosity": Verbosity.quiet,
    "suppress_health_check": list(HealthCheck),
}


@contextmanager
def hypothesis_elsewhere() -> Iterator[None]:
    """Even with no database, Hypothesis writes a cache, by default into the user's folder."""
    with tempfile.TemporaryDirectory(prefix="linreg-") as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)


def plan_for(law: Law, candidate: Candidate) -> Plan:
    """A trainer that scales its features, or cannot be steered, is given only what suits it."""
    domain, plan = candidate.domain, law.examples
    if not (domain.gentle or domain.scaler) or strategies.well_conditioned not in plan:
        return plan
    if not all(
        f.takes("max_iterations") for f in candidate.functions.values() if f.role == Role.FIT
    ):
        # One run may take a second, so the laws that make several get one example.
        return {strategies.well_conditioned: 3 if plan is THOROUGH else 1}
    kept = (strategies.long_runs, strategies.past_a_power_of_two, strategies.many_rows)
    return {strategies.well_conditioned: min(2 * plan[strategies.well_conditioned], 6)} | {
        kind: count for kind, count in plan.items() if kind in kept
    }


def examples_for(law: Law, candidate: Candidate, seed: int, total: int = 0) -> list[Example]:
    plan, examples = plan_for(law, candidate), list[Example]()
    for kind, count in plan.items():
        wanted = -(-count * total // sum(plan.values())) if total else count
        # Every law takes the first of the same few, so that they are drawn only once.
        shared = 6 if kind is strategies.well_conditioned else THOROUGH.get(kind, 0)
        examples += _pool(kind, candidate.domain, seed, max(wanted, shared))[:wanted]
    return examples


@lru_cache(maxsize=512)
def _pool(kind: Kind, domain: Domain, seed: int, count: int) -> tuple[Example, ...]:
    drawn: list[Example] = []

    @seeded(zlib.crc32(f"{kind.__name__} {seed}".encode()))
    @settings(max_examples=count + 1, phases=[Phase.generate], **_QUIET)
    @given(kind(domain))
    def collect(example: Example) -> None:
        drawn.append(example)

    with np.errstate(all="ignore"):
        collect()
    # The first is always the simplest, whatever the seed.
    return tuple(drawn[1:])


def shrink(
    law: Law, candidate: Candidate, example: Example, fails: Callable[[Example], bool]
) -> Example:
    """Small integers if the fault shows on them, and else a part of the example that showed it."""
    domain = candidate.domain
    if isinstance(example, Costs):
        return _smallest(strategies.cost_pairs(), fails) or example
    if not all(
        f.takes("max_iterations") for f in candidate.functions.values() if f.role == Role.FIT
    ):
        return example
    by_hand = strategies.small_integers in law.examples and not (
        domain.scaler or domain.feature_scale < 1
    )
    # Most sound code earns a warning or two, so those get less time.
    effort = 1 if law.level == MUST else 0.15
    if effort < 1 and example.whole and example.X.size <= 15:
        return _fewest_rows(example, domain, fails)
    small = _smallest(strategies.small_integers(domain), fails, effort) if by_hand else None
    return small or _fewest_rows(
        _smallest(_simplified(example, domain), fails, 0.15) or example, domain, fails
    )


def _smallest(
    strategy: st.SearchStrategy[Any], fails: Callable[[Example], bool], effort: float = 1
) -> Any:
    failing: list[Example] = []
    tries = int(effort * SEARCH_TRIES)
    budget = iter(range(tries + int(effort * SHRINK_TRIES)))

    def still_fails(example: Example) -> bool:
        if next(budget, None) is None:
            raise _OutOfTries
        return fails(example) and not failing.append(example)  # type: ignore[func-returns-value]

    phases = [Phase.generate, Phase.shrink]
    with suppress(NoSuchExample, Flaky, _OutOfTries):
        return find(
            strategy,
            still_fails,
            random=Random(0),
            settings=settings(max_examples=tries, phases=phases, **_QUIET),
        )
    return min(failing, key=_size, default=None)


class _OutOfTries(BaseException):
    """Not an `Exception`, which Hypothesis would take for a failure of its own to shrink."""


def _size(example: Example) -> float:
    if isinstance(example, Costs):
        return 0
    return (
        100 * example.X.size
        + example.steps
        + sum(abs(a).sum() for a in (example.X, example.y, example.theta))
    )


def _simplified(problem: Problem, domain: Domain) -> st.SearchStrategy[Problem]:
    """Fewer columns, digits and steps."""

    def part(n: int, digits: int, steps: int) -> Problem:
        def short(values: Any) -> Any:
            return np.vectorize(lambda value: float(f"{value:.{digits}g}"))(values)

        X, theta = problem.X[:, :n], problem.theta[:n]
        return _kept_in(
            domain,
            replace(problem, X=short(X), y=short(problem.y), theta=short(theta), steps=steps),
        )

    widths = st.sampled_from(
        range(domain.columns or min(1 + domain.ones, problem.n), problem.n + 1)
    )
    counts = st.sampled_from(sorted({1, min(2, problem.steps), problem.steps}))
    return st.builds(part, widths, st.sampled_from([1, 2, 4, 9, 17]), counts)


def _fewest_rows(problem: Problem, domain: Domain, fails: Callable[[Example], bool]) -> Problem:
    """Hypothesis would rarely hit on the one row count that shows a fault, so bisect for it."""
    passing, best = 2 * bool(domain.scaler), problem
    while best.m - passing > 1:
        fewer = _kept_in(domain, problem.rows(slice((passing + best.m) // 2)))
        passing, best = (passing, fewer) if fails(fewer) else (fewer.m, best)
    return best


def _kept_in(domain: Domain, problem: Problem) -> Problem:
    with np.errstate(all="ignore"):
        adapted = replace(domain, feature_scale=1.0).adapt(problem)
    return replace(adapted, X=np.nan_to_num(adapted.X), y=np.nan_to_num(adapted.y))
