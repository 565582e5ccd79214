"""From what was bound and what the laws showed, to a verdict and the words for it."""

from collections.abc import Iterator
from dataclasses import dataclass

from linreg_spec.candidate import conventions as listed
from linreg_spec.candidate.binding import Binding
from linreg_spec.candidate.describing import describe
from linreg_spec.candidate.function import Function
from linreg_spec.candidate.target import Target
from linreg_spec.checking.results import Bound, Outcome, Report, Verdict
from linreg_spec.checking.runner import TOO_FEW, Runner
from linreg_spec.checking.settings import Settings
from linreg_spec.laws.law import MUST
from linreg_spec.worker import names
from linreg_spec.worker.layouts import Layout
from linreg_spec.worker.wire import Message

_DESCENT = {"fit", "descent_step", "derivative", "derivative_loop"}


@dataclass(frozen=True)
class Findings:
    binding: Binding
    greeting: Message
    target: Target | None
    runner: Runner


def conclude(report: Report, found: Findings, settings: Settings) -> None:
    functions = found.runner.functions
    for law in report.laws:
        if law.outcome == Outcome.FAILED:
            law.severity = "error" if law.level == MUST or settings.strict else "warning"
            if law.id in settings.known_failures:
                law.severity, law.note = "known", settings.known_failures[law.id]
    report.bindings = [_bound(function, found) for function in functions.values()]
    report.assumptions = list(dict.fromkeys(_assumptions(found)))
    report.notes = list(dict.fromkeys(_notes(report, found, settings)))
    if errors := report.failures("error"):
        failure = errors[0][1]
        more = f" (and {len(errors) - 1} more)" * (len(errors) > 1)
        report.verdict, report.summary = (
            Verdict.FAILS,
            f"{failure.function}: {failure.diagnosis.summary}{more}",
        )
    elif gap := next(_gaps(report, found, settings), None):
        report.verdict, report.summary = Verdict.NOT_CHECKED, gap
    else:
        report.verdict, report.summary = (
            Verdict.CONFORMS,
            _what_was_checked(report, found, settings),
        )


def _gaps(report: Report, found: Findings, settings: Settings) -> Iterator[str]:
    """Whatever was found and left unchecked."""
    functions, place = found.runner.functions, found.runner.locate
    for left in found.binding.unbound:
        if left.matters:
            yield f"{left.offer.name} could not be checked: {left.reason}"
    for role in settings.required_roles:
        if role not in functions:
            yield f"the settings require a {role}, and none was found"
    if not functions.keys() & {"fit", "descent_step"}:
        for name, reason in found.greeting.get("broken", {}).items():
            if names.says(name, f"{names.TRAINER}|{names.GRADIENT}|{names.COST}") or not functions:
                yield f"{name} could not be checked: {reason}"
        yield from _broken_cells(found)
    if (
        (line := found.greeting.get("descent_line"))
        and not functions.keys() & _DESCENT
        and found.target
    ):
        yield f"its descent is a loop in the script ({place(str(found.target.path), line)}), with no function to call"
    if not functions:
        unsure = (
            f"{left.offer.name} could not be checked: {left.reason}"
            for left in found.binding.unbound
        )
        yield next(unsure, "no function or class of its own has the name or signature of any role")
    if (trainer := functions.get("fit")) and _only_comes_near(trainer):
        yield f"{trainer.offer.name} has no rate or count to set, and only comes near the solution; no mistake was seen in its descent"
    for law in report.laws:
        if law.outcome == Outcome.COULD_NOT_RUN and law.level == MUST and law.note != TOO_FEW:
            yield f"{law.id} could not run: {law.note}"
    if not any(law.outcome == Outcome.PASSED for law in report.laws):
        yield "no law could be run on it"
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
    return f"{laws} on {', '.join(roles)}; it has no trainer to check"


def _bound(function: Function, found: Findings) -> Bound:
    offer, conventions = function.offer, function.found or function.conventions
    named = describe(function, conventions)
    if not function.resembles:
        # The rest cannot be told from wrong results.
        named = {name: named[name] for name in ("cost", "gradient") if name in named}
    if named.get("scaling") == "none":
        del named["scaling"]
    if conventions.decimals:
        named["precision"] = (
            f"{conventions.precision.dtype}, rounded to {conventions.decimals} decimals"
        )
    layout = (
        str(Layout(**function.layout)) if function.layout and function.role != "should_stop" else ""
    )
    if function.role == "predict":
        layout = "through its predictions for new rows"
    return Bound(
        function.role,
        offer.name,
        found.runner.locate(offer.file, offer.line),
        offer.signature,
        layout,
        named,
    )


def _assumptions(found: Findings) -> Iterator[str]:
    if found.target:
        for path, source in found.target.sources.items():
            own = path == str(found.target.path)
            yield from (
                text if own else f"{path.rpartition('/')[2]}: {text}" for text in source.assumptions
            )
    yield from found.greeting.get("assumptions", [])
    for function in found.runner.functions.values():
        yield from function.offer.assumptions
        if function.layout.get("old_arrays"):
            yield "an array of one element was let stand for a number, as NumPy did before 2.4"


def _broken_cells(found: Findings) -> list[str]:
    source = found.target.sources.get(str(found.target.path)) if found.target else None
    return source.broken_cells if source else []


def _notes(report: Report, found: Findings, settings: Settings) -> Iterator[str]:
    place = found.runner.locate
    if trainer := found.runner.functions.get("fit"):
        yield from _limits(trainer)
    for left in found.binding.unbound:
        yield f"{left.offer.name} ({place(left.offer.file, left.offer.line)}) was not checked as {left.offer.role}: {left.reason}"
    for offer in found.binding.others:
        yield f"{offer.name} ({place(offer.file, offer.line)}) could also be the {offer.role}, and was not checked; TARGET:{offer.name} picks it"
    yield from _broken_cells(found)
    if (line := found.greeting.get("descent_line")) and found.target and found.runner.functions:
        yield f"the loop in the script ({place(str(found.target.path), line)}) was not run"
    for law in report.laws:
        if law.id in settings.known_failures and law.outcome == Outcome.PASSED:
            yield f"{law.id} is listed as a known failure, but it passes: remove it from the settings"


def _limits(trainer: Function) -> Iterator[str]:
    conventions, name = trainer.conventions, trainer.offer.name
    if conventions.rate:
        yield f"the rate of {name} is hard-coded ({conventions.rate:g}), so no other rate was checked"
    if not trainer.takes("max_iterations"):
        yield f"{name} takes no iteration count, so only its final θ and its history were checked"
    if conventions.fewest_steps > 1:
        yield f"{name} raises an error for a small count, so it was run for {conventions.fewest_steps} steps or more"
    if conventions.start == listed.VARIES:
        yield f"the start of {name} varies from call to call, so only where it converges was checked"
    if (
        trainer.takes("threshold")
        and conventions.stop.kind == listed.UNLISTED
        and trainer.resembles
    ):
        yield f"the stop rule of {name} is none of those on the list, so the step at which it stops was not checked"
