"""Search with Hypothesis: for an example on which a law fails, and then for a small one."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, given, reject, settings, target
from hypothesis import seed as seeded
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky, Unsatisfiable
from platformdirs import user_cache_path

from linreg_spec.laws.attempt import Attempt
from linreg_spec.laws.examples import plan_for
from linreg_spec.laws.law import Law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.numerics.choices import Kind
from linreg_spec.numerics.problem import Example

# Counted in tries and not in seconds, so that the same command gives the same example.
SEARCH_TRIES, SHRINK_TRIES = 60, 220


class _Done(BaseException):
    """Not an `Exception`, which Hypothesis would take for a failure of its own to shrink."""


class _Fails(Exception):
    pass


@contextmanager
def _hypothesis_elsewhere() -> Iterator[None]:
    """Even with no database, Hypothesis writes a cache, by default into the current folder."""
    set_hypothesis_home_dir(user_cache_path("linreg-spec") / "hypothesis")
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


def smallest(
    strategy: st.SearchStrategy[Any], fails: Callable[[Example], bool], effort: float = 1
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
