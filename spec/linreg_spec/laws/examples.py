"""The fixed pool of examples, which all laws and candidates share."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from linreg_spec.laws.law import THOROUGH, Law, Plan
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.numerics import strategies
from linreg_spec.numerics.choices import Kind
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.memory import remembered
from linreg_spec.numerics.problem import Example, Problem

T = TypeVar("T")
# A longer run would take seconds.
_HIGHEST_CAP = 100_000


def plan_for(law: Law, candidate: Candidate) -> Plan:
    """A trainer that scales its features, or cannot be steered, is given only what suits it."""
    domain, plan = candidate.domain, law.examples
    if not (domain.gentle or domain.scaler) or strategies.well_conditioned not in plan:
        return plan
    if not candidate.is_capped:
        # One run may take a second, so the laws that make several get one example.
        return {strategies.well_conditioned: 3 if plan is THOROUGH else 1}
    kept = (strategies.long_runs, strategies.past_a_power_of_two, strategies.many_rows)
    large = strategies.large_values in plan and not domain.gentle
    return {
        strategies.well_conditioned: min(2 * plan[strategies.well_conditioned], 6),
        **({strategies.large_targets: 2} if large else {}),
        **{kind: count for kind, count in plan.items() if kind in kept},
    }


def pool(
    law: Law, candidate: Candidate, seed: int, least: int = 0
) -> Iterator[tuple[Kind[Any], Example]]:
    """`least` is the fewest of each kind."""
    for kind, count in plan_for(law, candidate).items():
        for index in range(max(count, least)):
            yield kind, _sample(kind, candidate.domain, seed, index)
        if kind is strategies.long_runs:
            yield from ((kind, run) for run in _past_its_counts(candidate, seed))


def _past_its_counts(candidate: Candidate, seed: int) -> Iterator[Problem]:
    """No run is longer than every cap, but one can be longer than those that the code holds."""
    run = _sample(strategies.long_runs, candidate.domain, seed, 0)
    if caps := [count for count in candidate.subject.counts if run.steps <= count <= _HIGHEST_CAP]:
        steps = max(caps) * 9 // 8
        yield replace(run, steps=steps, pace=run.pace * run.steps / steps)


@remembered
def _sample(kind: Kind[T], domain: Domain, seed: int, index: int) -> T:
    """The same object each time, so that what was worked out about it is kept."""
    return kind.sample(domain, seed, index)
