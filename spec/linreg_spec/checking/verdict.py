"""From what was bound and what the laws showed, to a verdict and the words for it."""

from collections.abc import Iterator

from linreg_spec.candidate.function import Function
from linreg_spec.checking.findings import Findings
from linreg_spec.checking.results import Outcome, Report, Verdict
from linreg_spec.checking.runner import TOO_FEW
from linreg_spec.checking.settings import Settings
from linreg_spec.laws.law import MUST
from linreg_spec.worker import names
from linreg_spec.worker.wire import DESCENDING


def conclude(report: Report, found: Findings, settings: Settings) -> None:
    functions = found.runner.functions
    for law in report.laws:
        if law.outcome == Outcome.FAILED:
            law.severity = "error" if law.level == MUST or settings.strict else "warning"
            if law.id in settings.known_failures:
                law.severity, law.note = "known", settings.known_failures[law.id]
    report.bindings = [found.bound(function) for function in functions.values()]
    report.assumptions = list(dict.fromkeys(found.assumptions()))
    report.notes = list(dict.fromkeys(found.notes())) + [
        f"{law.id} is listed as a known failure, but it passes: remove it from the settings"
        for law in report.laws
        if law.id in settings.known_failures and law.outcome == Outcome.PASSED
    ]
    if errors := report.failures("error"):
        failure = errors[0][1]
        more = f" (and {len(errors) - 1} more)" * (len(errors) > 1)
        report.verdict = Verdict.FAILS
        report.summary = f"{failure.function}: {failure.diagnosis.summary}{more}"
    elif gap := next(_gaps(report, found, settings), None):
        report.verdict, report.summary = Verdict.NOT_CHECKED, gap
    else:
        report.verdict = Verdict.CONFORMS
        report.summary = _what_was_checked(report, found, settings)


def _gaps(report: Report, found: Findings, settings: Settings) -> Iterator[str]:
    """Whatever was found and left unchecked."""
    functions = found.runner.functions
    for left in found.binding.unbound:
        if left.matters:
            yield f"{left.offer.name} could not be checked: {left.reason}"
    for name in settings.arguments.keys() - found.greeting.get("given", settings.arguments):
        yield f"the settings give an argument `{name}`, which nothing in it takes"
    for role in settings.required_roles:
        if role not in functions:
            yield f"the settings require a {role}, and none was found"
    if not functions.keys() & {"fit", "descent_step"}:
        for name, reason in found.greeting.get("broken", {}).items():
            if names.says(name, f"{names.TRAINER}|{names.GRADIENT}|{names.COST}") or not functions:
                yield f"{name} could not be checked: {reason}"
        yield from found.broken_cells
    if found.script_loop and not functions.keys() & DESCENDING:
        yield f"its descent is a loop in the script ({found.script_loop}), with no function to call"
    if not functions:
        unsure = (
            f"{left.offer.name} could not be checked: {left.reason}"
            for left in found.binding.unbound
        )
        yield next(unsure, "no function or class of its own has the name or signature of any role")
    if (trainer := functions.get("fit")) and _only_comes_near(trainer):
        yield (
            f"{trainer.offer.name} has no rate or count to set, and only comes near the solution; "
            "no mistake was seen in its descent"
        )
    for law in report.laws:
        if law.outcome == Outcome.COULD_NOT_RUN and law.level == MUST and law.note != TOO_FEW:
            yield f"{law.id} could not run: {law.note}"
    if not any(law.outcome == Outcome.PASSED for law in report.laws):
        yield "no law passed on it"
    if not (settings.laws or settings.known_failures or found.runner.only_extra):
        for role, function in functions.items():
            if role not in found.runner.checked:
                yield f"no law could be run on {function.offer.name}"


def _only_comes_near(trainer: Function) -> bool:
    """An estimator with nothing to steer is a solver to its users, and this is not quite one."""
    steered = trainer.takes("alpha") or trainer.takes("max_iterations")
    return trainer.offer.predicts and not steered and trainer.conventions.domain.feature_scale == 1


def _what_was_checked(report: Report, found: Findings, settings: Settings) -> str:
    roles, passed = found.runner.functions.keys(), report.counts[Outcome.PASSED]
    laws = f"{passed} law{'s' * (passed != 1)} passed"
    if found.runner.only_extra:
        return f"{laws} on the saved counterexamples; nothing else was checked"
    if settings.laws:
        return f"{laws}; only the laws that were asked for were checked"
    if "fit" in roles:
        return laws + " under --strict" * settings.strict
    if "solve" in roles:
        return f"{laws} as a least-squares solver; descent was not checked"
    rest = (
        "the loop in its script was not run" if found.script_loop else "it has no trainer to check"
    )
    return f"{laws} on {', '.join(roles)}; {rest}"
