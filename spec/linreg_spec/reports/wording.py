"""The phrases and numbers that every report format shares."""

from difflib import SequenceMatcher
from typing import Any

from linreg_spec.results import Change, Failure, LawResult, Outcome, Report

_SHOWN_ITEMS = 8
LONGEST_CALL = 600
# By severity, what is said of a law whose failure does not fail the code.
EXCUSED = {"warning": "warned", "known": "known to fail"}


def number(value: Any, digits: int = 6) -> str:
    """Lists are cut short, and whole numbers lose their `.0`."""
    if isinstance(value, list):
        shown = [number(item, digits) for item in value[:_SHOWN_ITEMS]]
        if len(value) > _SHOWN_ITEMS:
            shown.append(f"… {len(value):,} in all")
        return f"[{', '.join(shown)}]"
    if isinstance(value, float):
        return f"{value + 0.0:.{digits}g}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)


def inputs(failure: Failure) -> str:
    return "   ".join(
        f"{name} = {number(value, 17 if _is_short(value) else 6)}"
        for name, value in failure.inputs.items()
    )


def _is_short(value: Any) -> bool:
    return len(number(value, 17)) <= len(number(value)) + 8


def outcome_of(failure: Failure) -> str:
    if failure.error or not failure.subject:
        return failure.error
    expected, actual = failure.expected, failure.actual
    where = ""
    # In a long list, the difference may lie past what is shown.
    while (
        isinstance(actual, list)
        and isinstance(expected, list)
        and _SHOWN_ITEMS < len(actual) == len(expected)
    ):
        index = next(
            (i for i in range(len(actual)) if number(actual[i]) != number(expected[i])),
            len(actual) - 1,
        )
        where, expected, actual = f"{where}[{index}]", expected[index], actual[index]
    digits = next((d for d in (6, 9, 12, 15) if number(expected, d) != number(actual, d)), 17)
    wanted = f"{failure.relation} {number(expected, digits)}".strip()
    subject = f"{failure.subject} at {where}" if where else failure.subject
    return f"{subject}: expected {wanted}, got {number(actual, digits)}"


def where(failure: Failure) -> str:
    return ", ".join(filter(None, [failure.function, failure.place]))


def points(given: float | None) -> str:
    return "?" if given is None else f"{given:g}"


def warnings(report: Report, remote: bool) -> list[tuple[LawResult, Failure]]:
    return [(law, failure) for law, failure in report.failures("warning") if law.remote == remote]


def diff(change: Change, withheld: bool) -> list[tuple[str, str]]:
    """Each line after its sign: `-`, `+`, a space if it stays, or `>` if the fix is withheld."""
    if withheld:
        return [(">", line) for line in change.before]
    lines, before, after = [], change.before, change.after
    for tag, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        lines += [(" " if tag == "equal" else "-", line) for line in before[a:b]]
        lines += [("+", line) for line in after[c:d] if tag != "equal"]
    return lines


def promise(report: Report) -> str:
    several = len(report.fix) > 1
    if report.fix_withheld:
        return f"Mend {'these places' if several else 'this place'}, and the file conforms."
    return f"With {'these changes' if several else 'this change'}, the file conforms."


def checked(report: Report) -> str:
    """Each function or loop once, with its role unless its name is that."""
    roles: dict[str, dict[str, None]] = {}
    for bound in report.bindings:
        role = "its own run" if bound.role == "run" else bound.role
        roles.setdefault(bound.function, {})[role] = None
    named = [
        name if [*played] == [name] else f"{name} ({', '.join(played)})"
        for name, played in roles.items()
    ]
    return f"Checked: {', '.join(named)}."


def example(failure: Failure) -> list[str]:
    said = failure.error and failure.error in failure.diagnosis.summary
    return [inputs(failure), "" if said else outcome_of(failure)]


def advice(failure: Failure) -> list[str]:
    diagnosis = failure.diagnosis
    return [diagnosis.explanation, diagnosis.fix and f"Fix: {diagnosis.fix}"]


def failure_lines(failure: Failure) -> list[str]:
    """A failure in plain text, after its heading."""
    lines = advice(failure)
    if alike := failure.diagnosis.alike:
        lines.append(f"The same results would come from: {', '.join(alike)}")
    lines += example(failure)
    if len(failure.call) <= LONGEST_CALL:
        lines += [f">>> {line}" for line in failure.call.splitlines()]
    return [line for line in lines if line]


def tally(report: Report) -> str:
    counts = report.counts
    words = {
        Outcome.PASSED.value: "passed",
        Outcome.FAILED.value: "failed",
        **EXCUSED,
        Outcome.BLOCKED.value: "blocked by a failure",
        Outcome.COULD_NOT_RUN.value: "could not run",
        Outcome.NOT_APPLICABLE.value: "not applicable",
    }
    said = ", ".join(f"{counts[key]} {word}" for key, word in words.items() if counts[key])
    if worst := report.worst_ratio:
        return f"Laws: {said}. The worst rounding was {worst:.2g} of its bound."
    return f"Laws: {said}."


def conventions(report: Report) -> dict[str, str]:
    """Each convention once, or by function where the functions differ."""
    merged: dict[str, dict[str, list[str]]] = {}
    for bound in report.bindings:
        for name, choice in bound.conventions.items():
            merged.setdefault(name, {}).setdefault(choice, []).append(bound.function)
    return {
        name: ", ".join(
            choice if len(choices) == 1 else f"{choice} ({', '.join(users)})"
            for choice, users in choices.items()
        )
        for name, choices in merged.items()
    }


def failure_text(failure: Failure) -> str:
    return "\n".join([f"{where(failure)}: {failure.diagnosis.summary}", *failure_lines(failure)])


def law_failures(law: LawResult) -> str:
    return "\n\n".join(map(failure_text, law.failures))
