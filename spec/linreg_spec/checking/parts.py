"""How each function and loop stands by itself, whatever the verdict. Marks come from this."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from linreg_spec.binding.coverage import Entry, Observed, Status, Why
from linreg_spec.binding.definitions.inquiry import PURPOSE_ROLES
from linreg_spec.binding.hints import Purpose, purpose
from linreg_spec.checking.findings import Findings
from linreg_spec.laws import runs
from linreg_spec.laws.subject.function import Function, Place
from linreg_spec.laws.subject.roles import SCALERS, Role
from linreg_spec.laws.subject.trace import Trace
from linreg_spec.laws.training import history_is_the_cost
from linreg_spec.results import Failure, Part, Report, Standing
from linreg_spec.worker.flow import last_part

_SCALINGS = {"z-scored": Role.ZSCORE, "scaled": Role.MINMAX}
_LEANS = "it relies on code that is wrong, and could not be judged apart from it"


@dataclass(frozen=True)
class Parts:
    report: Report
    found: Findings

    def __iter__(self) -> Iterator[Part]:
        found = self.found
        yield from map(self._function, found.runner.functions)
        for one in found.binding.runs:
            if (one.trace.own or one.trace.descent) and not found.trainers_of(one.trace):
                yield self._loop(one)
            yield from self._written_into(one)
        for entry in found.binding.coverage.entries:
            if entry.status == Status.UNEXPLAINED or entry.why == Why.ANOTHER_MODEL:
                yield self._unchecked(entry)

    def _function(self, function: Function) -> Part:
        runner = self.found.runner
        own = [
            one
            for one in self.found.binding.runs
            if any(map(function.same_as, self.found.trainers_of(one.trace)))
        ]
        # A history of wrong costs is the fault of the cost, even of one that was not understood.
        doubtful = {entry.place for entry in self.found.binding.coverage.having(Status.UNEXPLAINED)}
        bad_cost = any(one.in_costs for one in own) or doubtful & (function.reaches or set())
        spared = [history_is_the_cost.id] if bad_cost else []
        failures = [
            failure
            for law, failure in self.report.failures("error")
            if (failure.role, failure.function) == (function.role, function.name)
            if failure.example and law.id not in spared
        ]
        failures += [failure for one in own for failure in self._failures_of(one.trace)]
        checked, unproven, misled = (
            any(map(function.same_as, listed))
            for listed in (runner.checked, runner.unproven, runner.misled)
        )
        right = misled or (checked and not unproven)
        part = self._part(function.role, function.name, function.place, failures, right)
        others = [other for other in runner.functions if other.name != function.name]
        return replace(part, calls=[other.name for other in others if function.calls(other)])

    def _loop(self, one: Observed) -> Part:
        """Its steps are accounted for exactly, so a mistake that it does not own is a helper's."""
        trace = one.trace
        called = [f.name for f in self.found.runner.functions if f.place in trace.reaches]
        right = bool(trace.descent and not trace.descent.has_gaps)
        part = self._part(Role.FIT, trace.name, trace.loop, self._failures_of(trace), right)
        return replace(part, calls=called)

    def _written_into(self, one: Observed) -> Iterator[Part]:
        """A script has no function for its cost or its scaling, but its run shows them."""
        trace, roles = one.trace, {function.role for function in self.found.runner.functions}
        descent = trace.descent
        for costs in trace.costs[: Role.COST not in roles]:
            part = self._part(Role.COST, f"the cost in {trace.name}", None, [], True)
            part.span = self.found.span(costs.place, whole=False)
            if one.in_costs:
                part.standing, part.reason = Standing.WRONG, one.in_costs.diagnosis().summary
            yield part
        if one.in_steps and Role.COST not in roles and not self.found.trainers_of(trace):
            yield self._part(Role.COST, f"any cost in {trace.name}", None, [], False)
        if descent and trace.own and not descent.has_gaps:
            role = _SCALINGS.get(descent.problem.scaling or "")
            if role and not roles & {*SCALERS}:
                yield self._part(role, f"the scaling before {trace.name}", None, [], True)

    @property
    def _scales_badly(self) -> bool:
        """Then a rate that suits scaled features may diverge, through no fault of the trainer."""
        return any(failure.role in SCALERS for _, failure in self.report.failures("error")) or any(
            entry.status != Status.CHECKED and purpose(entry.name) == Purpose.SCALER
            for entry in self.found.binding.coverage.entries
        )

    def _failures_of(self, trace: Trace) -> list[Failure]:
        spared = [runs.computes_the_cost.id, *[runs.does_not_diverge.id] * self._scales_badly]
        places = [trace.place, trace.error and trace.error.place]
        located = [self.found.runner.locate(place) for place in places if place]
        return [
            failure
            for law, failure in self.report.failures("error")
            if not failure.example and law.id not in spared
            if failure.function == trace.name and failure.place in located
        ]

    def _part(
        self, role: Role, name: str, place: Place | None, failures: list[Failure], right: bool
    ) -> Part:
        here = name, self.found.runner.locate(place)
        bound = [one for one in self.report.bindings if (one.function, one.place) == here]
        methods = list(dict.fromkeys(method for one in bound for method in one.methods))
        if failures:
            standing, reason = Standing.WRONG, failures[0].diagnosis.summary
        elif right:
            standing, reason = Standing.RIGHT, ""
        else:
            leans = self.report.failures("error")
            standing, reason = Standing.UNKNOWN, _LEANS if leans else "no law could be run on it"
        return Part([role], methods, name, self.found.span(place), standing, reason)

    def _unchecked(self, entry: Entry) -> Part:
        """Only its name suggests what it was meant for."""
        facts, named = self.found.facts, purpose(last_part(entry.name))
        roles = PURPOSE_ROLES.get(named, ()) if named else ()
        if any(loop.place == entry.place for loop in facts.loops):
            roles = (Role.FIT,)
        standing = Standing.BLANK if entry.why == Why.NOT_IMPLEMENTED else Standing.UNKNOWN
        return Part(
            [*roles], [], self.found.at(entry), self.found.span(entry.place), standing, entry.reason
        )
