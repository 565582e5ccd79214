"""Hold the runs that a program made to the laws about runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from linreg_spec.binding.coverage import Observed
from linreg_spec.diagnosis.explaining import Locate
from linreg_spec.diagnosis.runs import explain_run
from linreg_spec.laws import runs
from linreg_spec.laws.attempt import Attempt, judged
from linreg_spec.laws.law import Law
from linreg_spec.laws.subject.function import Function
from linreg_spec.laws.subject.roles import Role
from linreg_spec.laws.subject.trace import Trace
from linreg_spec.methods.conventions import COSTS, GRADIENTS, Scale
from linreg_spec.numerics.json_numbers import plain
from linreg_spec.results import Failure, LawResult, Outcome

Faults = Sequence[tuple[Law, Function]]


@dataclass
class OwnRuns:
    observed: Sequence[Observed]
    locate: Locate
    required: Mapping[str, Sequence[str]]
    notes: list[str] = field(default_factory=list)
    _broken: dict[Trace, Law] = field(default_factory=dict)

    def judge(self, law: Law, faults: Faults) -> LawResult:
        """`faults` are the functions that have failed already. Each fault is reported once."""
        result = LawResult(law.id, law.level, Outcome.PASSED)
        subjects = [one for one in self.observed if self._applies(law, one.trace)]
        tried = [
            (one, judged(law.check(self._held(one.trace))))
            for one in subjects
            if one.trace not in self._broken
        ]
        tried = [(one, attempt) for one, attempt in tried if attempt.claims]
        failed = [(one, attempt) for one, attempt in tried if attempt.failed]
        result.examples, result.informative = len(tried), sum(a.informative for _, a in tried)
        if law is not runs.ends_near_least_squares:
            result.ratio = max(
                (c.ratio for _, attempt in tried for c in attempt.claims), default=None
            )
        if law is not runs.computes_the_cost:
            self._broken |= {one.trace: law for one, _ in failed}
        if law.for_any and (len(failed) < len(tried) or any(one.one_of_many for one, _ in failed)):
            if law is runs.does_not_diverge:
                self.notes += [
                    f"in one run ({self.locate(one.trace.loop)}) {explain_run(law, one.trace, False).summary}"
                    for one, _ in failed[:3]
                ]
            failed, result.ratio = [], None
        blockers = [blocker for one, _ in failed if (blocker := _blocker(law, one.trace, faults))]
        failures = [
            self._failure(law, one, attempt, faults)
            for one, attempt in failed
            if not _blocker(law, one.trace, faults)
        ]
        result.failures = list(
            {
                failure.place: failure for failure in failures[:: -1 if law.level == "MUST" else 1]
            }.values()
        )[::-1]
        result.failures = result.failures[: 1 if law.for_any else None]
        if failures:
            result.outcome = Outcome.FAILED
        elif blockers or (
            subjects and not tried and all(one.trace in self._broken for one in subjects)
        ):
            by = blockers[0] if blockers else self._broken[subjects[0].trace]
            result.outcome, result.note, result.ratio = Outcome.BLOCKED, f"by {by.id}", None
        elif not tried:
            result.outcome, result.note = Outcome.NOT_APPLICABLE, "it makes no run that shows this"
        return result

    def _held(self, trace: Trace) -> Trace:
        """To the conventions that the settings require."""

        def required(name: str, found: Scale, listed: Sequence[Scale]) -> Scale:
            accepted = self.required.get(name, [found.name])
            return (
                found if found.name in accepted else next(s for s in listed if s.name in accepted)
            )

        if not trace.descent:
            return trace
        descent = replace(
            trace.descent, gradient=required("gradient", trace.descent.gradient, GRADIENTS)
        )
        costs = [replace(one, scale=required("cost", one.scale, COSTS)) for one in trace.costs]
        return replace(trace, descent=descent, costs=costs)

    def _applies(self, law: Law, trace: Trace) -> bool:
        if law is runs.does_not_raise:
            return trace.own
        return trace.descent is not None and (trace.own or not law.for_any)

    def _failure(self, law: Law, one: Observed, attempt: Attempt, faults: Faults) -> Failure:
        trace, claim = one.trace, attempt.claims[-1]
        found = {
            runs.takes_true_steps.id: one.in_steps,
            runs.computes_the_cost.id: one.in_costs,
        }.get(law.id)
        right = (
            not faults
            and runs.takes_true_steps not in self._broken.values()
            and self._shown_right(trace)
        )
        diagnosis = found.diagnosis() if found else explain_run(law, trace, right)
        place = trace.costs[0].place if law is runs.computes_the_cost else trace.place
        if law is runs.does_not_raise and trace.error:
            place = trace.error.place or place
        failure = Failure(Role.FIT, trace.name, self.locate(place), diagnosis, {}, {})
        if law is runs.does_not_raise:
            failure.error = trace.error.message if trace.error else ""
        elif not law.for_any:
            failure.subject, failure.relation = claim.subject, claim.relation
            failure.expected, failure.actual = plain(claim.expected), plain(claim.actual)
        return failure

    def _shown_right(self, trace: Trace) -> bool:
        """With missing values the run itself shows nothing, so only a function's laws can."""
        return not (trace.descent and trace.descent.has_gaps) or trace.name != "the loop"


def _blocker(law: Law, trace: Trace, faults: Faults) -> Law | None:
    """A function that it goes through, whose own failure says the same."""
    for failed, function in faults:
        of_costs = function.role == Role.COST or failed.id == "training.history-is-the-cost"
        bears = of_costs == (law is runs.computes_the_cost) or law is runs.does_not_raise
        if bears and (
            function.place in trace.reaches
            or trace.reaches & (function.reaches or set())
            and function.role == Role.FIT
        ):
            return failed
    return None
