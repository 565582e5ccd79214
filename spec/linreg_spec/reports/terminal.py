"""The report as a colleague's review. It has colour on a terminal and is plain when piped."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from linreg_spec.reports import wording
from linreg_spec.reports.text import printable
from linreg_spec.results import Outcome, Report, Verdict

STYLES = {
    Verdict.CONFORMS: "bold green",
    Verdict.FAILS: "bold red",
    Verdict.NOT_CHECKED: "bold yellow",
}
_SEVERITIES = {
    "error": ("", "red"),
    "warning": ("warning: ", "yellow"),
    "known": ("known failure: ", "dim"),
}


def _line(text: str = "", style: str = "", indent: int = 0) -> Text:
    return Text(textwrap.indent(printable(text), " " * indent), style)


def headline(report: Report, width: int = 0) -> Text:
    one_line = printable(f"  {report.target}: {report.summary}").replace("\n", " ")
    return Text.assemble((report.verdict.upper().ljust(width), STYLES[report.verdict]), one_line)


def row(report: Report) -> Text:
    warnings = report.counts["warning"]
    warned = f"; {warnings} warning{'s' * (warnings > 1)}" * bool(warnings)
    on_the_rate = [line for line in report.advice if "diverges" in line]
    return Text("\n").join(
        [
            headline(report, 11) + Text(warned, "yellow"),
            *(_line(line, indent=13) for line in on_the_rate),
        ]
    )


def remarks(lines: Sequence[str]) -> Text:
    return _line("\n".join(lines))


def full(report: Report, every_law: bool = False) -> Text:
    sections = [[headline(report)], *_failures(report)]
    sections += [[_line(line, indent=2) for line in report.advice], list(_conversation(report))]
    sections += [
        list(_bindings(report)),
        list(_remarks(report)),
        list(_adapter(report)),
        list(_laws(report, every_law)),
    ]
    return Text("\n\n").join(Text("\n").join(lines) for lines in sections if lines)


def totals(reports: Sequence[Report], planned: int) -> Text:
    counts = Counter(report.verdict for report in reports)
    parts = [
        f"{counts[verdict]} {word}"
        for verdict, word in zip(Verdict, ("conform", "fail", "not checked"), strict=True)
    ]
    left = f"; interrupted with {planned - len(reports)} left" * (planned > len(reports))
    return Text(
        f"{len(reports)} checked: {', '.join(parts)}{left}. Check one alone for its details.",
        "bold",
    )


def _failures(report: Report) -> Iterator[list[Text]]:
    for severity, (label, style) in _SEVERITIES.items():
        for law, failure in report.failures(severity):
            yield [
                _line(f"{label}{failure.diagnosis.summary}", f"bold {style}", 2),
                _line(f"{law.id}   {wording.where(failure)}", "dim", 2),
                *[_line(f"because: {law.note}", indent=4)] * (severity == "known"),
                *(_line(line, indent=4) for line in wording.failure_lines(failure)),
            ]


def _bindings(report: Report) -> Iterator[Text]:
    width = max((len(bound.role) for bound in report.bindings), default=0)
    for bound in report.bindings:
        details = "; ".join(filter(None, [bound.place, bound.layout]))
        yield _line(f"{bound.role:<{width}}  {bound.call}", indent=2) + _line(
            f"   {details}" * bool(details), "dim"
        )
    if named := wording.conventions(report):
        yield _line(
            "conventions: " + "; ".join(f"{name} {choice}" for name, choice in named.items()),
            indent=2,
        )


def _remarks(report: Report) -> Iterator[Text]:
    yield from (_line(f"assumed: {text}", indent=2) for text in report.assumptions)
    yield from (_line(f"note: {text}", indent=2) for text in report.notes)


def _conversation(report: Report) -> Iterator[Text]:
    if said := report.conversation:
        for label, text in (
            ("last request", said.request),
            ("its reply", said.reply),
            ("end of stderr", said.stderr),
        ):
            if text or said.request:
                yield _line(f"{label}:", "dim", 2)
                yield _line(text or "(nothing)", indent=4)


def _adapter(report: Report) -> Iterator[Text]:
    if report.adapter:
        yield _line(
            "To say how it is called, complete this as adapter.py beside it, and check that:",
            indent=2,
        )
        yield _line(f"\n{report.adapter}", "cyan", 4)


def _laws(report: Report, every_law: bool) -> Iterator[Text]:
    width = max((len(law.id) for law in report.laws), default=0)
    for law in report.laws:
        ratio = f"{law.ratio:.2g} of the bound" if law.ratio and law.ratio < 1e300 else ""
        details = "; ".join(
            filter(None, [f"{law.examples} examples" * (law.examples > 1), ratio, law.note])
        )
        if every_law:
            yield _line(f"{law.id:<{width}}  {law.outcome:<14}  {details}".rstrip(), indent=2)
        elif law.outcome == Outcome.COULD_NOT_RUN or "could not run" in law.note:
            yield _line(f"{law.id} {law.outcome}: {law.note}", "yellow", 2)
    if report.laws:
        worst = (
            f" The worst rounding was {report.worst_ratio:.2g} of its bound."
            if report.worst_ratio
            else ""
        )
        yield _line(f"Laws: {wording.tally(report)}.{worst}", indent=2)
