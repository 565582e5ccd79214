"""Run the laws on the bound functions, each after those that it rests on."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from linreg_spec.candidate.conventions import Conventions
from linreg_spec.candidate.function import CallFailed, Exchange, Function
from linreg_spec.candidate.interface import Candidate
from linreg_spec.candidate.scikit_learn import Solver
from linreg_spec.checking import excuses
from linreg_spec.checking.attempt import Attempt, attempt
from linreg_spec.checking.examples import examples_for
from linreg_spec.checking.explaining import Locate, explain, find_mistake
from linreg_spec.checking.mistakes import Mistake
from linreg_spec.checking.results import LawResult, Outcome
from linreg_spec.checking.settings import Settings
from linreg_spec.laws import IN_ORDER, LAWS, formulas, foundations
from linreg_spec.laws.law import MUST, Law
from linreg_spec.numerics.problem import Example, Problem

ENOUGH_INFORMATIVE = 3
TOO_FEW = "too few of its examples were informative"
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
class _Fault:
    law: Law
    function: Function
    made: list[tuple[Mistake, float | None]]
    error: str


@dataclass
class Runner:
    functions: dict[str, Function]
    dead: dict[str, CallFailed]
    settings: Settings
    locate: Locate
    scikit_learn: Solver
    extra: Extra = lambda law, candidate: ()
    only_extra: bool = False
    checked: set[str] = field(default_factory=set)
    """The roles on which some law of mathematics passed."""
    _faults: list[_Fault] = field(default_factory=list)
    _settled: set[str] = field(default_factory=set)
    _too_large: float = float("inf")

    def run(self, laws: Sequence[Law], progress: Callable[[str], None]) -> list[LawResult]:
        results = {}
        for name in IN_ORDER:
            if LAWS[name] in laws:
                progress(name)
                results[name] = self._run_law(LAWS[name])
        return [results[law.id] for law in laws]

    def _run_law(self, law: Law) -> LawResult:
        parts = [self._run_on(law, candidate) for candidate in self._candidates(law)]
        if not parts:
            needed = law.with_one_of if self.functions.keys() & law.about else law.about
            note = f"it has no {' or '.join(needed[:3])}"
            return LawResult(law.id, law.level, Outcome.NOT_APPLICABLE, note)
        lead = min(parts, key=lambda part: _PRECEDENCE.index(part.outcome))
        return replace(
            lead,
            examples=sum(part.examples for part in parts),
            informative=sum(part.informative for part in parts),
            ratio=max((part.ratio for part in parts if part.ratio is not None), default=None),
            failures=[failure for part in parts for failure in part.failures],
        )

    def _candidates(self, law: Law) -> Iterator[Candidate]:
        partners = [role for role in law.with_one_of if role in self.functions][:1]
        subjects = [role for role in law.about if role in self.functions]
        if partners or not law.with_one_of:
            for subject in subjects[:1] if law.first_only else subjects:
                log: list[Exchange] = []
                functions = {
                    role: replace(self.functions[role], log=log) for role in (subject, *partners)
                }
                yield Candidate(functions, self.scikit_learn)

    def _run_on(self, law: Law, candidate: Candidate) -> LawResult:
        result = LawResult(law.id, law.level, Outcome.PASSED)
        dead = next((role for role in candidate.functions if role in self.dead), None)
        unmet = next((when for when in law.only_if if not when.holds(candidate)), None)
        if unmet:
            return replace(result, outcome=Outcome.NOT_APPLICABLE, note=unmet.otherwise)
        if blockers := self._blockers(law, candidate):
            blocked = replace(result, outcome=Outcome.BLOCKED, note=f"by {blockers[0].law.id}")
            return self._independent_mistake(law, candidate, blockers) or blocked
        if dead:
            error = self.dead[dead]
            args = error.exchange.args
            example = examples_for(law, candidate, self.settings.seed)[0]
            if "y" in args and isinstance(example, Problem):
                example = Problem(args["X"], args["y"], args.get("theta", 0 * args["X"][0]))
            return self._failed(law, candidate, Attempt(example, error=error), result)
        failure = self._search(law, candidate, result)
        if failure:
            return self._failed(law, candidate, failure, result)
        if result.outcome == Outcome.PASSED and law.level == MUST and result.ratio is not None:
            self.checked.add(candidate.role)
        return result

    def _search(self, law: Law, candidate: Candidate, result: LawResult) -> Attempt | None:
        """Try the examples in turn, and keep the count in `result`."""
        settings, examples = self.settings, list(self.extra(law, candidate))
        if not self.only_extra:
            examples[:0] = examples_for(law, candidate, settings.seed, settings.examples)
        if not examples:
            result.outcome, result.note = Outcome.NOT_APPLICABLE, "no counterexample was saved"
            return None
        needed = 0 if self.only_extra else min(ENOUGH_INFORMATIVE, (len(examples) + 1) // 2)
        deadline = time.monotonic() + 2 * settings.timeout * max(1, len(examples) / 40)
        for example in examples:
            late = result.informative >= needed and time.monotonic() > deadline
            if late or _work(example) >= self._too_large:
                result.note = _TOO_SLOW
                continue
            one = attempt(law.check, candidate, example)
            if one.error and one.error.kind == "hang" and _work(example) > _LARGE:
                self._too_large, result.note = _work(example), _TOO_SLOW
                continue
            result.examples += bool(one.claims or one.error)
            result.informative += one.informative
            if one.claims:
                result.ratio = max(result.ratio or 0.0, *(claim.ratio for claim in one.claims))
            if one.excused and not result.note:
                result.note = "it refused or raised on some unusual examples, which were left out"
            if one.failed:
                return one
        if result.informative < needed:
            result.outcome = Outcome.COULD_NOT_RUN
            result.note = _TOO_SLOW if result.note == _TOO_SLOW else TOO_FEW
        return None

    def _failed(
        self, law: Law, candidate: Candidate, first: Attempt, result: LawResult
    ) -> LawResult:
        function, error = candidate.subject, first.error
        untried = replace(result, outcome=Outcome.COULD_NOT_RUN, ratio=None)
        if reason := excuses.outside_the_specification(function, first):
            return replace(untried, note=reason)
        line = error.exchange.reply.get("line") if error else None
        raised = f"{error} at {line}" if line else ""
        for fault in self._faults:
            if raised and fault.error == raised and fault.law.level == MUST:
                return replace(untried, outcome=Outcome.BLOCKED, note=f"by {fault.law.id}")
        known = [made for fault in self._blockers(law, candidate) for made in fault.made]
        failure, found = explain(
            law, candidate, first, self.settings.seed, known, self.locate, not self.only_extra
        )
        made = [(found.mistake, found.size)] if found and found.mistake else []
        if not made and (reason := excuses.perhaps_misunderstood(function, first)):
            return replace(untried, note=reason)
        meant = (
            found.conventions if found and made else excuses.with_an_unlisted_stop(function, first)
        )
        if meant and (revised := self._revised(function, meant)):
            functions = {**candidate.functions, function.role: revised}
            return self._run_on(law, replace(candidate, functions=functions))
        self._faults.append(_Fault(law, function, made, raised))
        if error and error.kind in ("hang", "crash") and law.level == MUST:
            self.dead[function.role] = error
        return replace(result, outcome=Outcome.FAILED, failures=[failure], note="")

    def _revised(self, function: Function, conventions: Conventions) -> Function | None:
        """A mistake may show that another convention was meant. Its example must be in that one."""
        role = function.role
        if conventions == function.conventions or function.required or role in self._settled:
            return None
        self._settled.add(role)
        self.functions[role] = replace(function, conventions=conventions, found=conventions)
        return self.functions[role]

    def _blockers(self, law: Law, candidate: Candidate) -> list[_Fault]:
        """Failures that it rests on, in its own functions or in those that they call."""
        return [
            fault
            for fault in self._faults
            if fault.law.id in foundations(law.id)
            or (fault.function.role in self.dead and fault.law.level == MUST)
            if any(
                f.role == fault.function.role or f.offer.calls(fault.function.offer)
                for f in candidate.functions.values()
            )
        ]

    def _independent_mistake(
        self, law: Law, candidate: Candidate, blockers: list[_Fault]
    ) -> LawResult | None:
        """A function that builds on a known mistake may hold another of its own."""
        own = any(fault.function.role == candidate.role for fault in blockers)
        defining = law.id in (*formulas.IDS, "training.history-is-the-cost") and not law.with_one_of
        all_named = all(fault.made for fault in blockers)
        if own or not defining or not all_named or self.only_extra or self.dead:
            return None
        result = LawResult(law.id, law.level, Outcome.PASSED)
        if not (first := self._search(law, candidate, result)) or first.error:
            return None
        known = [made for fault in blockers for made in fault.made]
        found = find_mistake(law, candidate, [first], self.settings.seed, known)
        if not found or not found.mistake or any(found.mistake is mistake for mistake, _ in known):
            return None
        return self._failed(law, candidate, first, result)


def _work(example: Example) -> int:
    return example.X.size * max(example.steps, 10) if isinstance(example, Problem) else 0
