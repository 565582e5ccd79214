"""Each failure as an annotation on its line, for GitHub Actions."""

import os
from collections.abc import Iterator
from pathlib import Path

from linreg_spec.binding.loading.target import locate
from linreg_spec.checking.mending.mended_copy import line_in_file
from linreg_spec.reports import wording
from linreg_spec.reports.text import printable
from linreg_spec.results import Report, Span, Verdict


def annotations(report: Report) -> Iterator[str]:
    if report.verdict == Verdict.NOT_CHECKED:
        yield _command("error", {}, report.verdict, [f"{report.target}: {report.summary}"])
    for change in report.fix:
        diff = [f"{sign} {text}" for sign, text in wording.diff(change, report.fix_withheld)]
        at = _position(report, Span("", change.cell, change.line, change.line))
        yield _command("error", at, change.place, [change.reason, *diff, wording.promise(report)])
    for law, failure in report.failures("error") + wording.warnings(report, remote=False):
        lines = [wording.failure_text(failure)]
        yield _command(law.severity or "error", _position(report, failure.span), law.id, lines)


def _position(report: Report, span: Span | None) -> dict[str, str]:
    """A span that names no file is in the target itself."""
    if not (span and (target := locate(report.target).path)):
        return {}
    path = target.parent / (span.file or target.name)
    line = line_in_file(path, span.cell, span.line) if span.cell else span.line
    # GitHub reads a path from the root of the repository, wherever the step runs.
    file = os.path.relpath(path, os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or "."))
    return {"file": Path(file).as_posix(), "line": str(line)}


def _command(level: str, properties: dict[str, str], title: str, lines: list[str]) -> str:
    written = ",".join(
        f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in (properties | {"title": title}).items()
    )
    message = "\n".join(filter(None, lines))
    return f"::{level} {written}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")
