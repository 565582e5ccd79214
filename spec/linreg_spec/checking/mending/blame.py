"""A proven fix settles where the fault lies, and that the rest of the file is right."""

from dataclasses import replace

from linreg_spec.binding.coverage import Why
from linreg_spec.checking.findings import Findings
from linreg_spec.checking.mending.mender import Mended
from linreg_spec.diagnosis.fixes.code import words_in
from linreg_spec.laws import formulas, runs, training
from linreg_spec.laws.law import MUST, Law
from linreg_spec.laws.subject.function import Place
from linreg_spec.laws.subject.roles import DESCENDING, SCALERS, Role
from linreg_spec.results import (
    Change,
    Diagnosis,
    Failure,
    LawResult,
    Outcome,
    Part,
    Report,
    Span,
    Standing,
)

_LAWS_BROKEN = {
    Why.STOPS_EARLY: (runs.stops_once_it_has_slowed, "a slip makes it stop too soon"),
    Why.IGNORES: (training.first_steps, "a slip makes it ignore one of its settings"),
    Why.STALE: (training.arriving_stops_it, "a slip keeps its stop rule from working"),
    Why.NOT_RUN: (training.first_steps, "a slip keeps it from taking any step"),
    Why.NEVER_COUNTS: (training.cap_holds, "a slip keeps it from ever ending"),
}


def settle(report: Report, found: Findings, mended: Mended) -> None:
    """Before the verdict is reached again."""
    report.fix = mended.changes
    law, slip = _slip(found, mended)
    found.binding.coverage.settle()
    for later in mended.reports:
        _add_hidden(report, later)
    failures = [failure for _, failure in report.failures("error")]
    if not failures:
        failures = [Failure(Role.FIT, "the loop", "", Diagnosis(slip), {}, {})]
        _failed(report, LawResult(law.id, MUST, Outcome.FAILED, failures=failures))
    holders = [(_holder(found, change), change) for change in mended.changes]
    for failure in failures:
        if failure.diagnosis.alike:
            # Of several mistakes that give the same results, only the fix shows which was made.
            failure.diagnosis = replace(failure.diagnosis, explanation="", fix="")
        own = [one for one in holders if one[0] == failure.function]
        if not own and len(failures) == 1:
            own = holders
        for name, change in own[:1] if not failure.error else ():
            failure.function, failure.place = name or failure.function, change.place


def _slip(found: Findings, mended: Mended) -> tuple[Law, str]:
    """The law that is broken by what was not understood, and how."""
    binding = found.binding
    roles = {one.role for one in binding.doubted}
    raising = [one for one in binding.coverage.entries if one.why == Why.RAISES]
    if raising and not binding.doubted_runs:
        first = raising[0]
        return runs.does_not_raise, f"in the file's own run, {first.name} raises {first.detail}"
    if not binding.doubted_runs and (error := _mended_name(found, mended.changes)):
        return runs.does_not_raise, f"in the file's own run it raises {error}"
    for one in (one for one in binding.coverage.entries if one.why in _LAWS_BROKEN):
        return _LAWS_BROKEN[one.why]
    if any(one.why == Why.ODD_SCALING for one in binding.coverage.entries):
        by_ends = any("min" in words_in(one.after) for one in mended.changes)
        role = Role.MINMAX if by_ends else Role.ZSCORE
        return formulas.DEFINING[role], "a slip keeps its data from being scaled"
    if not (binding.doubted_runs or roles & {*DESCENDING}):
        if Role.COST in roles or binding.doubted_costs:
            return runs.computes_the_cost, "a slip makes its cost wrong"
        names = {one.name for one in binding.doubted if one.role in SCALERS}
        scalers = (one for one in mended.last.bindings if one.role in SCALERS)
        if scaler := next((one for one in scalers if one.function in names), None):
            return formulas.DEFINING[Role(scaler.role)], "a slip makes its scaling wrong"
    return runs.takes_true_steps, "a slip keeps its steps from being those of gradient descent"


def _mended_name(found: Findings, changes: list[Change]) -> str | None:
    """The error of a name that was unknown, and that the fix imports or spells rightly."""
    was = words_in(line for one in changes for line in one.before)
    now = words_in(line for one in changes for line in one.after)
    errors = (one.fault for one in found.facts.stumbles if one.fault.exception == "NameError")
    return next((e.message for e in errors if e.unknown in was ^ now), None)


def parts(report: Report, found: Findings, mended: Mended) -> list[Part]:
    """Those of the mended file. Each is right, but for the smallest that holds each change."""
    as_written = {(one.name, tuple(one.roles)): one for one in report.parts or ()}
    listed = [
        replace(one, span=as_written.get((one.name, tuple(one.roles)), one).span)
        for one in mended.last.parts or ()
    ]
    for change in mended.changes:
        holding = [one for one in listed if one.span and _holds(one.span, change)]
        holding.sort(key=lambda one: one.span.last_line - one.span.line if one.span else 0)
        for part in (holding or [one for one in listed if Role.FIT in one.roles] or listed)[:1]:
            before = as_written.get((part.name, tuple(part.roles)))
            said = before.reason if before and before.standing == Standing.WRONG else ""
            part.standing, part.reason = Standing.WRONG, said or f"it has a slip at {change.place}"
    return listed


def _holds(span: Span, change: Change) -> bool:
    return span.cell == change.cell and span.line <= change.line <= span.last_line + (
        not change.before
    )


def _holder(found: Findings, change: Change) -> str:
    """The name of the innermost definition around it."""
    assert found.target
    file = str(found.target.path)
    around = [
        one
        for one in found.facts.definitions
        if one.file == file and (span := found.span(Place(file, one.line))) and _holds(span, change)
    ]
    return max(around, key=lambda one: one.line).name if around else ""


def _add_hidden(report: Report, later: Report) -> None:
    """The failures that showed only once another fault was mended."""
    known = {failure.diagnosis.summary for _, failure in report.failures("error")}
    for law, failure in later.failures("error"):
        if failure.diagnosis.summary not in known and (failure.diagnosis.mistake or failure.error):
            _failed(report, replace(law, failures=[failure]))


def _failed(report: Report, law: LawResult) -> None:
    law.severity = "error"
    for index, other in enumerate(report.laws):
        if other.id == law.id:
            report.laws[index] = replace(law, failures=[*other.failures, *law.failures])
            return
    report.laws.append(law)
