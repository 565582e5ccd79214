"""Search with Hypothesis: for an example on which a law fails, and then for a small one."""

import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, given, reject, settings, target
from hypothesis import seed as seeded
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky, Unsatisfiable

from linreg_spec.laws.attempt import Attempt
from linreg_spec.laws.examples import plan_for
from linreg_spec.laws.law import MUST, Law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.numerics import strategies
from linreg_spec.numerics.choices import Kind
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.problem import Costs, Example, Problem

# Counted in tries and not in seconds, so that the same command gives the same example.
SEARCH_TRIES, SHRINK_TRIES = 60, 220
_BY_HAND = 8


class _Done(BaseException):
    """Not an `Exception`, which Hypothesis would take for a failure of its own to shrink."""


class _Fails(Exception):
    pass


@contextmanager
def _hypothesis_elsewhere() -> Iterator[None]:
    """Even with no database, Hypothesis writes a cache, by default into the user's folder."""
    with tempfile.TemporaryDirectory(prefix="linreg-") as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)


def _run(
    test: Callable[[Any], None], over: st.SearchStrategy[Any], seed: int, count: int, then: Phase
) -> None:
    """Every setting is given, so that none comes from the user's profile."""
    own = settings(
        max_examples=count,
        phases=[Phase.generate, then],
        backend="hypothesis",
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        report_multiple_bugs=False,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )
    with _hypothesis_elsewhere(), suppress(_Done, _Fails, Flaky, Unsatisfiable):
        seeded(seed)(own(given(over)(test)))()


def search(
    law: Law,
    candidate: Candidate,
    seed: int,
    count: int,
    attempt: Callable[[Kind[Any], Example], Attempt | None],
) -> Attempt | None:
    """The first failure in `count` examples, steered towards a high ratio of error to bound."""
    failures = []

    def test(drawn: tuple[Kind[Any], Example]) -> None:
        if (one := attempt(*drawn)) is None:
            return
        if one.failed:
            failures.append(one)
            raise _Done
        if not one.claims:
            reject()
        target(one.ratio)

    kinds = [st.tuples(st.just(kind), kind(candidate.domain)) for kind in plan_for(law, candidate)]
    _run(test, st.one_of(kinds), zlib.crc32(f"{law.id} {seed}".encode()), count, Phase.target)
    return next(iter(failures), None)


def shrink(
    law: Law, candidate: Candidate, first: Attempt, fails: Callable[[Example], bool]
) -> Example:
    """Small integers if the fault shows on them, and else the least of the kind that showed it."""
    domain, example = candidate.domain, first.example
    if isinstance(example, Costs):
        return _smallest(strategies.cost_pairs(), fails, 1) or example
    # Most sound code earns a warning or two, so those get less time.
    effort = 1 if law.level == MUST else 0.15
    if not candidate.is_capped:
        return example
    by_hand = strategies.small_integers in law.examples and not (
        domain.scaler or domain.feature_scale < 1
    )
    small = _smallest(strategies.small_integers(domain), fails, effort) if by_hand else None
    if not small and first.kind and first.kind is not strategies.small_integers:
        small = _smallest(first.kind(domain), fails, effort / 3)
    least: Problem = small or example
    return _fewest_rows(least, domain, fails) if least.m > _BY_HAND else least


def _smallest(
    strategy: st.SearchStrategy[Any], fails: Callable[[Example], bool], effort: float
) -> Any:
    failing: list[Example] = []
    budget = iter(range(int(effort * (SEARCH_TRIES + SHRINK_TRIES))))

    def test(example: Example) -> None:
        if next(budget, None) is None:
            raise _Done
        if fails(example):
            failing.append(example)
            raise _Fails

    _run(test, strategy, 0, int(effort * SEARCH_TRIES), Phase.shrink)
    return failing[-1] if failing else None


def _fewest_rows(problem: Problem, domain: Domain, fails: Callable[[Example], bool]) -> Problem:
    """No strategy draws the user's own table, or every row count up to 2,049. So bisect."""
    passing, best = 2 * bool(domain.scaler), problem
    while best.m - passing > 1:
        with np.errstate(all="ignore"):
            fewer = replace(domain, feature_scale=1.0).adapt(
                problem.rows(slice((passing + best.m) // 2))
            )
        usable = np.isfinite(fewer.X).all() and np.isfinite(fewer.y).all()
        passing, best = (passing, fewer) if usable and fails(fewer) else (fewer.m, best)
    return best
