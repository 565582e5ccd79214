"""A proven fix settles which parts are wrong: those that it changes, and no others."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from linreg_spec.laws.subject.roles import Role
from linreg_spec.results import Part, Report, Span, Standing


def blamed(report: Report, mended: Report) -> list[Part]:
    """The parts are the mended file's, since only right code shows for certain what it is."""
    parts, before = list(mended.parts or []), report.parts or []
    was = {(one.name, *one.roles, *one.methods): one for one in before}
    failed = {one.name: one.reason for one in before if one.standing == Standing.WRONG}
    for changed in _changed_lines(report):
        around = {
            number: span.last_line - span.line
            for number, part in enumerate(parts)
            if (span := part.span) and (span.file, span.cell) == (changed.file, changed.cell)
            if span.line <= changed.last_line and changed.line <= span.last_line
        }
        # A line outside them all, such as the rate's, is charged to what it made fail.
        suspects = (
            [number for number, size in around.items() if size == min(around.values())]
            or [number for number, part in enumerate(parts) if part.name in failed]
            or [number for number, part in enumerate(parts) if Role.FIT in part.roles]
        )
        # Of one function's branches, those that were right all along stay so.
        earlier = {
            n: was.get((parts[n].name, *parts[n].roles, *parts[n].methods)) for n in suspects
        }
        doubted = [n for n, one in earlier.items() if not one or one.standing != Standing.RIGHT]
        for number in doubted or suspects:
            reason = failed.get(parts[number].name, "it has a line that is wrong")
            parts[number] = replace(parts[number], standing=Standing.WRONG, reason=reason)
    return parts


def _changed_lines(report: Report) -> Iterator[Span]:
    """As they are numbered in the mended file."""
    for change in report.fix:
        above = [one for one in report.fix if one.cell == change.cell and one.line < change.line]
        line = change.line + sum(len(one.after) - len(one.before) for one in above)
        first = line if change.after else line - 1
        yield Span(Path(report.target).name, change.cell, first, line + len(change.after) - 1)
