"""What a change to the code must achieve, as a quick score. Only the whole check proves a fix."""

import pickle
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, NamedTuple

from linreg_spec.binding.conventions import identify, settling
from linreg_spec.binding.loading.facts import Container, Definition, Leaves, Loop
from linreg_spec.laws import formulas
from linreg_spec.laws.attempt import attempt
from linreg_spec.laws.law import Property
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import CallFailed, Function
from linreg_spec.laws.subject.roles import TRAINERS, Role
from linreg_spec.mistakes.matching.evidence import variants
from linreg_spec.numerics.memory import Memory
from linreg_spec.numerics.probes import probes
from linreg_spec.numerics.problem import Example, Problem
from linreg_spec.worker.wire import Message

RAISES, RUNS, SOLVED = 0.0, 0.1, 1.0
ONE_USUAL_EDIT = 3.5
# So many tries take as long as one search for the method of a changed loop.
READING = 12
_FORMULAS = formulas.DEFINING.keys() - {Role.FIT}
# The changed text of each definition by its number, and of the loop under None.
Texts = Mapping[int | None, str]


class Score(NamedTuple):
    value: float
    results: bytes = b""
    """What the code gave, where that is known."""


class Goal:
    sure = True
    """Otherwise the code may be meant for another measure, and no edit may take a part out."""
    loop: Loop | None = None
    """The one that is run again, if it is not a call that is."""
    is_of_steps = False
    """Its results are that loop's first steps."""
    is_of_a_stop = False
    last_line = 0
    """The statements after that loop are run too, up to this line."""
    subject: object
    """What is to be mended, and at which width."""
    definitions: Sequence[Definition]
    """Those that may hold the fault."""
    scalars: frozenset[str]
    """The variables that are known to hold a single number."""
    work, share = 1.0, 1.0
    """How long a try takes, going by a count of passes, and how much of the search it deserves."""

    dearest = inf
    """The most that its edits may cost. Many an odd one can move a stop, or a count of rows."""
    surplus = 0.0
    """In tries: what it has spent on the work that only some edits need."""
    head_start = 0
    """The work that is done for other goals before its own search begins."""
    breadth = 1200, 2400
    """How many edits are tried before the best of them are followed up, and how many after."""

    def score(self, texts: Texts, timed: bool = True) -> Score:
        """The first is of the code as it stands, and is not `timed`."""
        raise NotImplementedError


def scalars_of(leaves: Leaves) -> frozenset[str]:
    # A 0 may be the start of an array.
    numbers = (one.name for one in leaves.values() if one.kind == Container.NUMBER and one.number)
    return frozenset(prefix + name for name in numbers for prefix in ("", "self."))


def patches_of(texts: Texts) -> list[Message]:
    return [{"definition": key, "text": text} for key, text in texts.items() if key is not None]


@dataclass
class LawGoal(Goal):
    """A function obeys the law that it broke, under any listed conventions."""

    function: Function
    check: Property
    example: Example | None
    definitions: Sequence[Definition]
    spared: frozenset[str] = frozenset()
    """The variables that its steps are made of, where those are right."""
    _scores: dict[bytes, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        caller: Any = self.function.caller
        function = self.function
        self.subject = function.name, function.role, function.conventions.domain.columns
        self.scalars = scalars_of(getattr(caller, "plan", caller).record.inputs)

    def score(self, texts: Texts, timed: bool = True) -> Score:
        caller: Any = self.function.caller
        caller = replace(caller, patches=patches_of(texts) if timed else None)
        function = replace(self.function, caller=caller, memory=Memory(), log=[])
        general = probes(function.conventions.domain)
        trials = [(self.check, self.example or general[0])]
        if function.repeatable and isinstance(self.example, Problem):
            trials.append((self.check, general[0]))
        if function.repeatable and function.role in formulas.DEFINING:
            # Small whole numbers would let many a wrong change through.
            trials += [(formulas.is_right, problem) for problem in general[:2]]
        if is_a_formula := function.repeatable and function.role in _FORMULAS:
            try:
                if (share := identify.share_right(function, general[0])) < 1:
                    return Score(RUNS + 0.6 * share)
            except CallFailed:
                return Score(RAISES)
        first = attempt(trials[0][0], Candidate({function.role: function}), trials[0][1])
        if first.error or first.excused:
            return Score(RAISES)
        key = pickle.dumps([one.result for one in first.exchanges])
        if key not in self._scores or not first.failed:
            options = [replace(function, conventions=one) for one in variants(function, True)]
            with suppress(CallFailed):
                # Only now may its results show their precision.
                options += [settling.matched(function).function] if is_a_formula else []
            self._scores[key] = max(self._obeyed(one, trials) for one in options)
        return Score(max(self._scores[key], 0.75 * is_a_formula), key)

    def _obeyed(self, function: Function, trials: Sequence[tuple[Property, Example]]) -> float:
        for done, (check, example) in enumerate(trials):
            tried = attempt(check, Candidate({function.role: function}), example)
            self.surplus += len(tried.exchanges) * (function.role in TRAINERS)
            if tried.failed:
                return RUNS + 0.8 * done / len(trials)
        return SOLVED
