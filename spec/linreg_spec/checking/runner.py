"""Run the laws on the bound functions, each after those that it rests on."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from linreg_spec.checking.own_runs import OwnRuns
from linreg_spec.checking.settings import Settings
from linreg_spec.diagnosis.explaining import Locate, explain, find_mistake
from linreg_spec.laws import IN_ORDER, LAWS, formulas, foundations
from linreg_spec.laws.attempt import Attempt, attempt
from linreg_spec.laws.examples import pool
from linreg_spec.laws.law import MUST, Law, Topic
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import FATAL, Error, Exchange, Function, Trouble
from linreg_spec.laws.subject.roles import TRAINERS
from linreg_spec.mistakes import Mistake
from linreg_spec.numerics.choices import Kind
from linreg_spec.numerics.memory import Memory
from linreg_spec.numerics.problem import Example, Problem
from linreg_spec.numerics.scikit_learn import Solver
from linreg_spec.results import LawResult, Outcome

ENOUGH_INFORMATIVE = 3
_TOO_FEW = "too few of its examples were informative"
_TOO_SLOW = "it was too slow for some examples, which could not run"
_LARGE = 3000
_PRECEDENCE = (
    Outcome.FAILED,
    Outcome.COULD_NOT_RUN,
    Outcome.BLOCKED,
    Outcome.PASSED,
    Outcome.NOT_APPLICABLE,
)

# Examples from outside: the user's table, or the counterexamples of a saved report.
Extra = Callable[[Law, Candidate], Sequence[Example]]


@dataclass
class Fault:
    law: Law
    function: Function
    made: list[tuple[Mistake, float | None]]
    error: Error | None
    example: Example

    @property
    def is_fatal(self) -> bool:
        return self.error is not None and self.error.kind in FATAL and self.law.level == MUST


@dataclass
class Runner:
    functions: list[Function]
    own_runs: OwnRuns
    settings: Settings
    locate: Locate
    scikit_learn: Solver
    extra: Extra = lambda law, candidate: ()
    only_extra: bool = False
    checked: list[Function] = field(default_factory=list)
    """Those on which some law of mathematics passed."""
    unproven: list[Function] = field(default_factory=list)
    """Those whose formula was not checked, because something that it rests on failed."""
    misled: list[Function] = field(default_factory=list)
    """Of those, the ones whose results a known mistake in what they call accounts for exactly."""
    prevented: list[LawResult] = field(default_factory=list)
    """The laws of mathematics that something kept from running."""
    faults: list[Fault] = field(default_factory=list)
    _too_large: float = float("inf")

    def __post_init__(self) -> None:
        self.functions = [replace(function, memory=Memory()) for function in self.functions]

    @property
    def is_stuck(self) -> bool:
        """Some function hung or crashed, and would again."""
        return any(fault.is_fatal for fault in self.faults)

    def run(self, laws: Sequence[Law], progress: Callable[[str], None]) -> list[LawResult]:
        results, wanted = {}, {law.id for law in laws}
        # A law that is asked for alone must not blame its function for a fault in its partner.
        for law in laws if not self.only_extra else ():
            partners = {*law.with_one_of} & formulas.DEFINING.keys() - {*law.about}
            wanted |= {formulas.DEFINING[role].id for role in partners} & {*foundations(law)}
        # The laws on functions come first, since their counterexamples are the smaller.
        own = [law for law in laws if law.id not in LAWS]
        for law in sorted(
            [*(LAWS[name] for name in IN_ORDER), *own], key=lambda law: not law.about
        ):
            if law.id in wanted:
                progress(law.id)
                faults = [(one.law, one.function) for one in self.faults if one.law.level == MUST]
                results[law.id] = (
                    self._run_law(law) if law.about else self.own_runs.judge(law, faults)
                )
        return [results[law.id] for law in laws]

    def _run_law(self, law: Law) -> LawResult:
        parts = [self._run_on(law, candidate) for candidate in self.candidates(law)]
        if not parts:
            present = any(function.role in law.about for function in self.functions)
            needed = law.with_one_of if present and law.with_one_of else law.about
            note = f"it has no {'penalised ' * law.penalised}{' or '.join(needed[:3])}"
            return LawResult(law.id, law.level, Outcome.NOT_APPLICABLE, note)
        lead = min(parts, key=lambda part: _PRECEDENCE.index(part.outcome))
        failures = {(f.function, f.diagnosis.summary): f for part in parts for f in part.failures}
        return replace(
            lead,
            examples=sum(part.examples for part in parts),
            informative=sum(part.informative for part in parts),
            ratio=max((part.ratio for part in parts if part.ratio is not None), default=None),
            failures=list(failures.values()),
        )

    def candidates(self, law: Law) -> Iterator[Candidate]:
        alike = [f for f in self.functions if bool(f.conventions.penalty) == law.penalised]
        subjects = [f for role in law.about for f in alike if f.role == role]
        for index, subject in enumerate(subjects):
            # What it is seen through has been checked, and it is only another way to see that.
            if law.first_only and any(
                f.role != subject.role and subject.calls(f) for f in subjects[:index]
            ):
                continue
            partners = [
                f for role in law.with_one_of for f in alike if f.role == role and _suit(subject, f)
            ]
            partners.sort(key=lambda f: not (subject.calls(f) and f is not subject))
            if partners or not law.with_one_of:
                log: list[Exchange] = []
                chosen = {f.role: replace(f, log=log) for f in (*partners[:1], subject)}
                yield Candidate({subject.role: chosen[subject.role], **chosen}, self.scikit_learn)

    def _run_on(self, law: Law, candidate: Candidate) -> LawResult:
        result, function = LawResult(law.id, law.level, Outcome.PASSED), candidate.subject
        own = (
            function.own_calls
            if law is formulas.DEFINING.get(function.role) and not self.only_extra
            else ()
        )
        unmet = next((when.otherwise for when in law.only_if if not when.holds(candidate)), None)
        if not (function.repeatable or own):
            unmet = "it works only on its author's data"
        if unmet:
            return replace(result, outcome=Outcome.NOT_APPLICABLE, note=unmet)
        if blockers := self._blockers(law, candidate):
            blocked = replace(result, outcome=Outcome.BLOCKED, note=f"by {blockers[0].law.id}")
            if law is formulas.DEFINING.get(function.role):
                self.unproven.append(function)
            return self._independent_mistake(law, candidate, blockers) or blocked
        if function.repeatable and (failure := self._search(law, candidate, result)):
            return self._failed(law, candidate, failure, result)
        for call in own:
            as_called = Candidate({function.role: function.answering(call)})
            if _tallied(result, one := attempt(law.check, as_called, call.problem)).failed:
                return self._failed(law, as_called, one, result, shrinks=False)
        if result.outcome == Outcome.PASSED and law.level == MUST and result.ratio is not None:
            self.checked.append(function)
        return result

    def _search(self, law: Law, candidate: Candidate, result: LawResult) -> Attempt | None:
        """Try the examples in turn, and keep the count in `result`."""
        settings, slow = self.settings, False
        examples: list[tuple[Kind[Any] | None, Example]] = [
            *(() if self.only_extra else pool(law, candidate, settings.seed)),
            *((None, example) for example in self.extra(law, candidate)),
        ]
        if not examples:
            result.outcome, result.note = Outcome.NOT_APPLICABLE, "no counterexample was saved"
            return None
        more = 0 if self.only_extra else settings.examples
        needed = 0 if self.only_extra else min(ENOUGH_INFORMATIVE, (len(examples) + 1) // 2)
        deadline = time.monotonic() + 2 * settings.timeout * max(1, (len(examples) + more) / 40)

        def tried(kind: Kind[Any] | None, example: Example) -> Attempt | None:
            nonlocal slow
            late = result.informative >= needed and time.monotonic() > deadline
            if late or _work(example) >= self._too_large:
                slow = True
                return None
            one = attempt(law.check, candidate, example)
            one.kind = kind
            if one.error and one.error.kind == Trouble.HANG and _work(example) > _LARGE:
                self._too_large, slow = _work(example), True
                return None
            if one.excused:
                result.note = "it refused or raised on some unusual examples, which were left out"
            return _tallied(result, one)

        for kind, example in examples:
            if (one := tried(kind, example)) and one.failed:
                return one
        if more and result.examples:
            from linreg_spec.laws.searching import search

            if one := search(law, candidate, settings.seed, more, tried):
                return one
        result.note = _TOO_SLOW if slow else result.note
        if result.informative < needed and not slow and candidate.conventions.most_steps < 5000:
            result.outcome, result.note = (
                Outcome.NOT_APPLICABLE,
                "its count is hard-coded, and too small",
            )
        elif result.informative < needed:
            result.outcome, result.note = Outcome.COULD_NOT_RUN, _TOO_SLOW if slow else _TOO_FEW
            if slow and law.level == MUST:
                self.prevented.append(result)
        return None

    def _failed(
        self,
        law: Law,
        candidate: Candidate,
        first: Attempt,
        result: LawResult,
        shrinks: bool = True,
    ) -> LawResult:
        function, error = candidate.subject, first.error and first.error.error
        untried = replace(result, outcome=Outcome.COULD_NOT_RUN, ratio=None)
        endless = function.role in TRAINERS and not function.takes("max_iterations")
        if error and (
            error.kind == Trouble.UNAVAILABLE or (error.kind == Trouble.HANG and endless)
        ):
            untried.note = error.message
            if law.level == MUST:
                self.prevented.append(untried)
            return untried
        for fault in self.faults:
            if error and error.place and fault.error == error and fault.law.level == MUST:
                return replace(untried, outcome=Outcome.BLOCKED, note=f"by {fault.law.id}")
        known = [made for fault in self._blockers(law, candidate) for made in fault.made]
        failure, found = explain(
            law,
            candidate,
            first,
            self.settings.seed,
            known,
            self.locate,
            shrinks and not self.only_extra,
        )
        made = [(found.mistake, found.size)] if found and found.mistake else []
        stopped = bool(first.claims) and first.claims[-1].subject == Topic.STEPS_TAKEN
        if stopped and not (made or function.exact or function.foreign):
            # A rule that stops as a listed one does on the probes may still have a second clause.
            return replace(
                untried, outcome=Outcome.NOT_APPLICABLE, note="its stop rule is not on the list"
            )
        self.faults.append(Fault(law, function, made, error or None, first.example))
        return replace(result, outcome=Outcome.FAILED, failures=[failure], note="")

    def _blockers(self, law: Law, candidate: Candidate) -> list[Fault]:
        """Failures that it rests on, in its own functions or in those that they call."""
        return [
            fault
            for fault in self.faults
            if fault.law.id in foundations(law) or fault.is_fatal
            if any(
                f.same_as(fault.function)
                or (f.calls(fault.function) and f.role != fault.function.role)
                for f in candidate.functions.values()
            )
        ]

    def _independent_mistake(
        self, law: Law, candidate: Candidate, blockers: list[Fault]
    ) -> LawResult | None:
        """A function that builds on a known mistake may hold another of its own."""
        own = any(fault.function.same_as(candidate.subject) for fault in blockers)
        defining = law.id in (*formulas.IDS, "training.history-is-the-cost") and not law.with_one_of
        all_named = all(fault.made for fault in blockers)
        if (
            own
            or not defining
            or not all_named
            or self.only_extra
            or not candidate.subject.repeatable
        ):
            return None
        result = LawResult(law.id, law.level, Outcome.PASSED)
        if not (first := self._search(law, candidate, result)) or first.error:
            return None
        known = [made for fault in blockers for made in fault.made]
        found = find_mistake(law, candidate, [first], self.settings.seed, known)
        if found and not found.mistake and law is formulas.DEFINING.get(candidate.role):
            self.misled.append(candidate.subject)
        if not found or not found.mistake or any(found.mistake is mistake for mistake, _ in known):
            return None
        return self._failed(law, candidate, first, result)


def _suit(subject: Function, partner: Function) -> bool:
    """Whether one example can serve both."""
    widths = {f.conventions.domain.columns for f in (subject, partner)} - {None}
    itself = partner.role == subject.role and partner is not subject
    alone = (
        1 in widths
        and any(f.conventions.domain.ones for f in (subject, partner))
        and subject.role not in ("zscore", "minmax")
    )
    return partner.repeatable and len(widths) < 2 and not itself and not alone


def _tallied(result: LawResult, one: Attempt) -> Attempt:
    result.examples += bool(one.claims or one.error)
    result.informative += one.informative
    if one.claims:
        result.ratio = max(result.ratio or 0.0, one.ratio)
    return one


def _work(example: Example) -> int:
    return example.X.size * max(example.steps, 10) if isinstance(example, Problem) else 0
