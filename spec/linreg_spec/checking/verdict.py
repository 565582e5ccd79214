"""The one place that decides a verdict: from the coverage, and what the laws showed."""

from collections.abc import Iterator

from linreg_spec.binding.coverage import Status, Why
from linreg_spec.checking.findings import Findings
from linreg_spec.checking.parts import Parts
from linreg_spec.checking.settings import Settings
from linreg_spec.laws.law import MUST
from linreg_spec.laws.runs import ends_near_least_squares
from linreg_spec.laws.subject.roles import Role
from linreg_spec.results import Outcome, Report, Verdict


def conclude(report: Report, found: Findings, settings: Settings) -> None:
    for law in report.laws:
        if law.outcome == Outcome.FAILED:
            law.severity = "error" if law.level == MUST or settings.strict else "warning"
            if law.id in settings.known_failures:
                law.severity, law.note = "known", settings.known_failures[law.id]
            law.remote = law.severity == "warning" and found.is_remote(law.id)
            for failure in law.failures:
                failure.span = found.span_named(failure.place)
    report.bindings = list(found.bindings())
    report.parts = list(Parts(report, found))
    report.assumptions = list(dict.fromkeys(found.assumptions()))
    report.notes = list(dict.fromkeys(found.notes())) + [
        f"{law.id} is listed as a known failure, but it passes: remove it from the settings"
        for law in report.laws
        if law.id in settings.known_failures and law.outcome == Outcome.PASSED
    ]
    gap = next(_gaps(report, found, settings), None)
    if errors := report.failures("error"):
        failure = errors[0][1]
        more = f" (and {len(errors) - 1} more)" if len(errors) > 1 else ""
        report.verdict = Verdict.FAILS
        report.summary = f"{failure.function}: {failure.diagnosis.summary}{more}"
        report.notes[:0] = (
            [gap] if gap and found.binding.coverage.having(Status.UNEXPLAINED) else []
        )
    elif gap:
        report.verdict, report.summary = Verdict.NOT_CHECKED, gap
    else:
        report.verdict = Verdict.CONFORMS
        report.summary = "; ".join(
            [_what_was_checked(report, found, settings), *_on_its_run(report, found)]
        )
    if known := report.counts["known"]:
        report.summary += f"; {known} known failure{'s were' if known > 1 else ' was'} let through"


def _gaps(report: Report, found: Findings, settings: Settings) -> Iterator[str]:
    """Whatever rules out "conforms"."""
    runner, roles = found.runner, _roles(found)
    for entry in found.binding.coverage.having(Status.UNEXPLAINED):
        yield f"{found.at(entry)} was not checked: {entry.reason}"
    for name in found.binding.unused_arguments:
        yield f"the settings give an argument `{name}`, which nothing in it takes"
    for role in settings.required_roles:
        if role not in roles:
            yield f"the settings require a {role}, and none was found"
    if not roles:
        yield "no descent, cost, scaler or solver of its own was found in it"
    for entry in found.binding.coverage.having(Status.UNRELATED):
        # To pass the helpers of a training that was set aside would say nothing of the file.
        if entry.why == Why.ANOTHER_MODEL and not {Role.FIT, Role.SOLVE} & {*roles}:
            yield f"{found.at(entry)} was set aside: {entry.reason}"
    for law in runner.prevented:
        yield f"{law.id} could not run: {law.note}"
    if not any(law.outcome == Outcome.PASSED for law in report.laws):
        yield "no law passed on it"
    if not (settings.laws or settings.known_failures or runner.only_extra):
        for function in runner.functions:
            if not any(map(function.same_as, runner.checked)):
                yield f"no law could be run on {function.name}"
        if any(
            trace.descent and trace.descent.has_gaps for trace in found.descents
        ) and Role.FIT not in {f.role for f in runner.functions}:
            yield "one of its loops has missing values in its data, so its steps show nothing"


def _roles(found: Findings) -> list[Role]:
    played = {function.role for function in found.runner.functions}
    return [role for role in Role if role in played or (role == Role.FIT and found.descents)]


def _what_was_checked(report: Report, found: Findings, settings: Settings) -> str:
    roles, passed = _roles(found), report.counts[Outcome.PASSED]
    laws = f"{passed} law{'s' * (passed != 1)} passed"
    if found.runner.only_extra:
        return f"{laws} on the saved counterexamples; nothing else was checked"
    if settings.laws:
        return f"{laws}; only the laws that were asked for were checked"
    if methods := list(dict.fromkeys(_methods(found))):
        return f"{'; '.join(methods)}: {laws}"
    if any(function.role == Role.FIT for function in found.runner.functions):
        return laws + " under --strict" * settings.strict
    if Role.FIT in roles:
        return f"its run is batch gradient descent, and {laws}"
    if Role.SOLVE in roles:
        return f"{laws} as a least-squares solver; descent was not checked"
    return f"{laws} on {', '.join(roles)}; it has no trainer to check"


def _methods(found: Findings) -> Iterator[str]:
    """Those other than plain batch descent."""
    methods = [found.method_of(trace.loop) for trace in found.descents]
    yield from (str(method) for method in methods if method.parts)
    for descent in (one for one in found.binding.descents if one.known):
        yield f"descent on one parameter, with the other held at {descent.known:g}"
    if any(one.trace.expansion for one in found.binding.runs):
        yield "polynomial features"
    for function in found.runner.functions:
        if function.conventions.penalty and (
            function.role == Role.SOLVE or not any(method.parts for method in methods)
        ):
            what = "solver" if function.role == Role.SOLVE else function.role
            yield f"a {what} with {function.conventions.penalty}"


def _on_its_run(report: Report, found: Findings) -> Iterator[str]:
    """Why right code may still differ from scikit-learn."""
    for law, failure in report.failures("warning"):
        if law.id == ends_near_least_squares.id:
            yield f"but {failure.diagnosis.summary}"
    scalings = [
        t.descent.problem.scaling
        for t in found.descents
        if t.own and t.descent and not t.descent.has_gaps
    ]
    if scalings and all(scalings):
        yield f"its loop finds coefficients for {scalings[-1]} features, not the raw ones"
