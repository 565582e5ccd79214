"""Hold the runs that a program made to the laws about runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from linreg_spec.binding.coverage import Observed
from linreg_spec.diagnosis.explaining import Locate
from linreg_spec.diagnosis.runs import explain_new_rows, explain_run
from linreg_spec.laws import CHAPTERS, penalty, rows, rules, runs, schedule
from linreg_spec.laws.attempt import Attempt, judged
from linreg_spec.laws.law import MUST, Law, Topic
from linreg_spec.laws.subject.function import Function
from linreg_spec.laws.subject.roles import Role
from linreg_spec.laws.subject.trace import Trace
from linreg_spec.methods.adaptive import Adaptive
from linreg_spec.methods.clipping import Clip
from linreg_spec.methods.conventions import COSTS, GRADIENTS, Scale
from linreg_spec.methods.differences import Differences
from linreg_spec.methods.momentum import HeavyBall
from linreg_spec.methods.penalty import Penalty
from linreg_spec.methods.rows import Rows
from linreg_spec.methods.schedule import Schedule
from linreg_spec.methods.two_rates import TwoRates
from linreg_spec.numerics.json_numbers import plain
from linreg_spec.results import Failure, LawResult, Outcome

Faults = Sequence[tuple[Law, Function]]
Tried = tuple[Observed, Attempt]
_BY_PART = {
    rows.each_step_is_exact.id: Rows,
    penalty.each_step_holds_it.id: Penalty,
    rules.momentum_follows_its_recurrence.id: HeavyBall,
    rules.adaptive_follows_its_recurrence.id: Adaptive,
    rules.clipping_cuts_the_gradient_back.id: Clip,
    rules.differences_give_the_slope.id: Differences,
    rules.each_part_keeps_its_rate.id: TwoRates,
    schedule.sets_each_rate.id: Schedule,
}


@dataclass
class OwnRuns:
    observed: Sequence[Observed]
    locate: Locate
    required: Mapping[str, Sequence[str]]
    notes: list[str] = field(default_factory=list)
    failed: list[Observed] = field(default_factory=list)
    """The runs in whose steps or costs a fault was found."""
    _broken: dict[Trace, Law] = field(default_factory=dict)

    def judge(self, law: Law, faults: Faults) -> LawResult:
        """`faults` are the functions that have failed already. Each fault is reported once."""
        result = LawResult(law.id, law.level, Outcome.PASSED)
        subjects = [one for one in self.observed if self._applies(law, one)]
        broken = (one.trace for one in subjects if one.trace in self._broken)
        earlier = [self._broken[trace] for trace in broken if _has_the_part(law, trace)]
        sound = [one for one in subjects if one.trace not in self._broken]
        tried = [(one, judged(law.check(self._held(one.trace)))) for one in sound]
        tried = [(one, attempt) for one, attempt in tried if attempt.claims]
        result.examples, result.informative = len(tried), sum(a.informative for _, a in tried)
        failed = self._failed(law, tried)
        if not law.for_any:
            result.ratio = max((c.ratio for _, a in tried for c in a.claims), default=None)
        blockers = [_blocker(law, one.trace, faults) for one, _ in failed]
        failures: dict[str, Failure] = {}
        for (one, attempt), blocker in zip(failed, blockers, strict=True):
            if not blocker:
                failure = self._failure(law, one, attempt, faults)
                failures.setdefault(failure.place, failure)
                if law.level == MUST and not law.for_any and _is_of_the_loop(law):
                    self.failed.append(one)
        result.failures = list(failures.values())[: 1 if law.for_any else None]
        if failures:
            result.outcome = Outcome.FAILED
        elif by := next(filter(None, blockers), earlier[0] if earlier and not sound else None):
            result.outcome, result.note, result.ratio = Outcome.BLOCKED, f"by {by.id}", None
        elif not tried:
            result.outcome, result.note = Outcome.NOT_APPLICABLE, "it makes no run that shows this"
        return result

    def _failed(self, law: Law, tried: list[Tried]) -> list[Tried]:
        """None, if the law asks for one good run and there is one, or may be."""
        failed = [(one, attempt) for one, attempt in tried if attempt.failed]
        spoils = law is not runs.computes_the_cost and _is_of_the_loop(law)
        if spoils and (law.level == MUST or law.for_any):
            self._broken |= {one.trace: law for one, _ in failed}
        if not law.for_any or (failed == tried and not any(one.one_of_many for one, _ in failed)):
            # Of runs that stop short, the last is the one that its author settled on.
            return failed[::-1] if law is runs.ends_near_least_squares else failed
        for one, _ in failed[:3] if law is runs.does_not_diverge else ():
            what = explain_run(law, one.trace, False).summary
            self.notes.append(f"in one run ({self.locate(one.trace.loop)}) {what}")
        return []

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
        if "method" in self.required:
            descent = replace(descent, walk=None, other=None)
        costs = [replace(one, scale=required("cost", one.scale, COSTS)) for one in trace.costs]
        return replace(trace, descent=descent, costs=costs)

    def _applies(self, law: Law, one: Observed) -> bool:
        trace, mistake = one.trace, one.in_steps and one.in_steps.mistake
        if mistake and trace.descent and trace.descent.walk and law.id in _BY_PART:
            # Each part's law follows all the steps. The one that fails is that of the mistake.
            parts = trace.descent.method.parts
            blamed = getattr(trace.descent.method, mistake.part)
            return isinstance(blamed if blamed in parts else parts[0], _BY_PART[law.id])
        if law is runs.does_not_raise:
            return trace.own
        return trace.descent is not None and (trace.own or not law.for_any)

    def _failure(self, law: Law, one: Observed, attempt: Attempt, faults: Faults) -> Failure:
        trace, claim = one.trace, attempt.claims[-1]
        if not _is_of_the_loop(law):
            rows = trace.new_rows[len(attempt.claims) - 1]
            diagnosis = explain_new_rows(rows, trace)
            return Failure(
                Role.PREDICT, "the prediction", self.locate(rows.place), diagnosis, {}, {}
            )
        steps = law is runs.takes_true_steps or law.id in _BY_PART
        found = one.in_steps if steps else one.in_costs if law is runs.computes_the_cost else None
        right = not faults and all(one.for_any or one is law for one in self._broken.values())
        # With missing values the run itself shows nothing, so only a function's laws can.
        right &= bool(trace.reaches) or not (trace.descent and trace.descent.has_gaps)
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


def _is_of_the_loop(law: Law) -> bool:
    return law is not runs.predicts_as_it_trained


def _has_the_part(law: Law, trace: Trace) -> bool:
    """A law of another method has nothing to say of plain descent, broken or not."""
    return law in CHAPTERS[runs] or bool(trace.descent and trace.descent.walk)


def _blocker(law: Law, trace: Trace, faults: Faults) -> Law | None:
    """A function that it goes through, whose own failure says the same."""
    if not _is_of_the_loop(law):
        # Any of them may have had a hand in the rows.
        return next((failed for failed, _ in faults if failed.level == MUST), None)
    for failed, function in faults:
        of_costs = function.role == Role.COST or failed.about == Topic.HISTORY
        bears = of_costs == (law is runs.computes_the_cost) or law is runs.does_not_raise
        around = function.reaches if function.role == Role.FIT else None
        if bears and trace.reaches & {function.place, *(around or ())}:
            return failed
    return None
