"""What a law is made of."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.roles import Role
from linreg_spec.laws.subject.trace import Trace
from linreg_spec.numerics import strategies as kinds
from linreg_spec.numerics.ball import Claim
from linreg_spec.numerics.choices import Kind

Claims = Iterator[Claim]
RunProperty = Callable[[Trace], Claims]
Property = Callable[[Candidate, Any], Claims]
# How many examples of each kind to try, in this order.
Plan = Mapping[Kind[Any], int]


class Level(StrEnum):
    MUST = "MUST"
    SHOULD = "SHOULD"


MUST, SHOULD = Level.MUST, Level.SHOULD


class Topic(StrEnum):
    """The subjects of the claims that a diagnosis must tell apart."""

    HISTORY = "the history"
    HISTORY_LENGTH = "the length of the history"
    STEPS_TAKEN = "the number of steps taken"
    CONVERGED = "whether it says that it converged"
    DIVERGENCE = "whether divergence was reported"
    START = "its start"
    RESTORED = "scaled × scale + offset"
    OFFSET = "its offset"


BRIEF: Plan = {
    kinds.small_integers: 4,
    kinds.gaussian: 3,
    kinds.large_values: 1,
    kinds.well_conditioned: 3,
}
THOROUGH: Plan = {
    kinds.small_integers: 8,
    kinds.whole_numbers: 3,
    kinds.gaussian: 4,
    kinds.well_conditioned: 3,
    kinds.large_values: 3,
    kinds.outliers: 1,
    kinds.small_values: 3,
    kinds.offsets: 3,
    kinds.near_the_optimum: 2,
    kinds.square: 2,
    kinds.wide: 2,
    kinds.many_columns: 1,
    kinds.past_a_power_of_two: 3,
    kinds.many_rows: 1,
}
CONVERGENT: Plan = {kinds.well_conditioned: 4}
ONCE: Plan = {kinds.well_conditioned: 1}


@dataclass(frozen=True)
class Condition:
    """What a function must be like for a law to apply to it."""

    otherwise: str
    holds: Callable[[Candidate], object]


@dataclass(frozen=True)
class Law:
    id: str
    level: Level
    check: Callable[..., Claims]
    rests_on: Sequence[str]
    otherwise: str
    """What a failure means, where that is plain without a diagnosis."""
    about: Sequence[Role] = ()
    """The roles that it is about. It is checked on each that the candidate has. A law with
    none is about the runs that the program made."""
    first_only: bool = False
    """Check only the first of those roles: the others are just ways to see the same thing."""
    with_one_of: Sequence[Role] = ()
    only_if: Sequence[Condition] = ()
    examples: Plan = field(default_factory=dict)
    for_any: bool = False
    """It is enough that one of a loop's runs obeys it."""
    penalised: bool = False
    """It is about the functions that hold a penalty, as no other law is."""

    @property
    def _paragraphs(self) -> list[str]:
        return [" ".join(text.split()) for text in (inspect.getdoc(self.check) or "").split("\n\n")]

    @property
    def statement(self) -> str:
        return self._paragraphs[0]

    @property
    def formula(self) -> str | None:
        """In LaTeX."""
        return next((text.strip("$ ") for text in self._paragraphs if text.startswith("$$")), None)

    @property
    def reasons(self) -> list[str]:
        return [text for text in self._paragraphs[1:] if not text.startswith("$$")]


def law(
    id: str,
    level: Level,
    about: Sequence[Role],
    *,
    first_only: bool = False,
    with_one_of: Sequence[Role] = (),
    rests_on: Sequence[str] = (),
    only_if: Sequence[Condition] = (),
    examples: Plan = BRIEF,
    otherwise: str = "",
    penalised: bool = False,
) -> Callable[[Property], Law]:
    """The docstring is the law's text: a statement, a formula between `$$`, and the reasons."""
    return lambda check: Law(
        id,
        level,
        check,
        rests_on,
        otherwise,
        about,
        first_only,
        with_one_of,
        only_if,
        examples,
        penalised=penalised,
    )


def run_law(
    id: str,
    level: Level,
    *,
    rests_on: Sequence[str] = (),
    for_any: bool = False,
    otherwise: str = "",
) -> Callable[[RunProperty], Law]:
    return lambda check: Law(id, level, check, rests_on, otherwise, for_any=for_any)
