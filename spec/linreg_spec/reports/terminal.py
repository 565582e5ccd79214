"""The report as a colleague's review. It has colour on a terminal and is plain when piped."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from linreg_spec.fitting.phrases import counted
from linreg_spec.reports import wording
from linreg_spec.reports.text import printable
from linreg_spec.results import Failure, LawResult, Outcome, Report, Verdict

if TYPE_CHECKING:
    from linreg_spec.marking.marks import Marks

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
_DIFF_STYLES = {"-": "red", "+": "green", ">": "bold"}
# In lines: for code that conforms, and for the rest.
SHORT, SCREEN = 12, 24
_LONGEST_EXAMPLE = 160

Lines = list[Text]


def _line(text: str = "", style: str = "", indent: int = 0) -> Text:
    return Text(textwrap.indent(printable(text), " " * indent), style)


def _joined(sections: Sequence[Lines]) -> Text:
    return Text("\n\n").join(Text("\n").join(lines) for lines in sections if lines)


def _height(sections: Sequence[Lines]) -> int:
    return _joined(sections).plain.count("\n") + 1


def headline(report: Report, width: int = 0) -> Text:
    one_line = printable(f"  {report.target}: {report.summary}").replace("\n", " ")
    return Text.assemble((report.verdict.upper().ljust(width), STYLES[report.verdict]), one_line)


def row(report: Report) -> Text:
    warnings = len(wording.warnings(report, remote=False))
    warned = f"; {counted(warnings, 'warning')}" if warnings else ""
    on_the_rate = [line for line in report.advice if "diverges" in line]
    return Text("\n").join(
        [
            headline(report, 11) + Text(warned, "yellow"),
            *(_line(line, indent=13) for line in on_the_rate),
        ]
    )


def brief(report: Report, offers_more: bool = True) -> Text:
    """What bears on the author's own code and run, the gravest first, for as long as there is room.

    Advice, an adapter and a broken conversation are whole or useless, so they are not counted.
    """
    errors, remote = report.failures("error"), wording.warnings(report, remote=True)
    shown = [[headline(report)], list(_fix(report))]
    if errors:
        shown.append(_leading(report, *errors[0]))
    waiting = [_short(report, *one) for one in errors[1:] + wording.warnings(report, remote=False)]
    waiting += [[line] for line in (*_remarks(report), *_not_run(report))]
    closing = [_line(wording.checked(report), indent=2)] if report.bindings else []
    room = (SHORT if report.conforms else SCREEN) - _height([*shown, closing]) - 2
    fitting: Lines = []
    while waiting and _height([fitting + waiting[0]]) <= room:
        fitting += waiting.pop(0)
    more = [counted(len(waiting), "more remark")] if waiting else []
    if remote:
        more.append(f"{counted(len(remote), 'warning')} about other inputs")
    if more and offers_more:
        closing.append(_line(f"-v shows {' and '.join(more)}.", "dim", 2))
    return _joined([*shown, fitting, *_whole(report), closing])


def full(report: Report) -> Text:
    sections = [[headline(report)], list(_fix(report))]
    sections += [_failure(*one) for severity in _SEVERITIES for one in report.failures(severity)]
    sections += [list(_bindings(report)), list(_remarks(report)), *_whole(report)]
    return _joined([*sections, list(_laws(report))])


def totals(reports: Sequence[Report], planned: int) -> Text:
    counts = Counter(report.verdict for report in reports)
    parts = [
        f"{counts[verdict]} {word}"
        for verdict, word in zip(Verdict, ("conform", "fail", "not checked"), strict=True)
    ]
    left = f"; interrupted with {planned - len(reports)} left" if planned > len(reports) else ""
    return Text(
        f"{len(reports)} checked: {', '.join(parts)}{left}. Check one alone for its details.",
        "bold",
    )


def marks(rows: Sequence["Marks"], passed_over: Sequence[str]) -> Text:
    """The name comes last, so that no width of script or of name upsets the columns."""
    widths = [max(len(name), 3) for name in ("score", *rows[0].parts)]

    def line(cells: Iterable[str], name: str, style: str = "") -> Text:
        figures = "  ".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
        return _line(f"{figures}  {' '.join(name.split())}", style)

    lines = [line(["score", *rows[0].parts], "student", "bold")]
    for row in rows:
        points = [row.score, *(mark.points for mark in row.parts.values())]
        lines.append(line(map(wording.points, points), row.student, "yellow" if row.review else ""))
    flagged = [_line(f"{row.student}: {row.review}", indent=2) for row in rows if row.review]
    total = f"{counted(len(rows), 'student')}, out of {wording.points(rows[0].most)}."
    if flagged:
        total += f" {len(flagged)} to look at; a ? is for you to mark, and is not in the score:"
    others = [_line(f"Not taken for a student: {', '.join(passed_over)}.")] if passed_over else []
    return _joined([lines, [_line(total, "bold"), *flagged], others])


def _fix(report: Report) -> Iterator[Text]:
    for change in report.fix:
        yield _line(": ".join(filter(None, [change.place, change.reason])), "bold", 2)
        for sign, text in wording.diff(change, report.fix_withheld):
            yield _line(f"{sign} {text}", _DIFF_STYLES.get(sign, ""), 2)
    if report.fix:
        yield _line(wording.promise(report), indent=2)


def _failure(law: LawResult, failure: Failure) -> Lines:
    label, style = _SEVERITIES[law.severity or "error"]
    excuse = [f"because: {law.note}"] if law.severity == "known" else []
    return [
        _line(f"{label}{failure.diagnosis.summary}", f"bold {style}", 2),
        _line(f"{wording.where(failure)}   {law.id}", "dim", 2),
        *(_line(line, indent=4) for line in excuse + wording.failure_lines(failure)),
    ]


def _leading(report: Report, law: LawResult, failure: Failure) -> Lines:
    """The failure that the headline names. A proven fix takes the place of general advice."""
    lines = [] if report.fix else wording.advice(failure)
    example = [text for text in wording.example(failure) if len(text) <= _LONGEST_EXAMPLE]
    return [
        _line(f"{wording.where(failure)}   {law.id}", "dim", 2),
        *(_line(line, indent=4) for line in filter(None, lines + example)),
    ]


def _short(report: Report, law: LawResult, failure: Failure) -> Lines:
    label, style = _SEVERITIES[law.severity or "error"]
    diagnosis, is_error = failure.diagnosis, law.severity == "error"
    in_headline = not is_error and report.conforms and diagnosis.summary in report.summary
    said = (in_headline and diagnosis.explanation) or diagnosis.summary
    heading = _line(f"{label or 'also: '}{wording.where(failure)}: {said}", style, 2)
    if not diagnosis.fix or (is_error and report.fix):
        return [heading]
    return [heading, _line(f"Fix: {diagnosis.fix}", indent=4)]


def _bindings(report: Report) -> Iterator[Text]:
    width = max((len(bound.role) for bound in report.bindings), default=0)
    for bound in report.bindings:
        details = "; ".join(filter(None, [bound.place, bound.layout, ", ".join(bound.methods)]))
        call = _line(f"{bound.role:<{width}}  {bound.call}", indent=2)
        yield call + _line(f"   {details}", "dim") if details else call
    if named := wording.conventions(report):
        choices = "; ".join(f"{name} {choice}" for name, choice in named.items())
        yield _line(f"conventions: {choices}", indent=2)


def _remarks(report: Report) -> Iterator[Text]:
    yield from (_line(f"assumed: {text}", indent=2) for text in report.assumptions)
    yield from (_line(f"note: {text}", indent=2) for text in report.notes)


def _whole(report: Report) -> list[Lines]:
    advice = [_line(line, indent=2) for line in report.advice]
    return [advice, list(_conversation(report)), list(_adapter(report))]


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


def _not_run(report: Report) -> Iterator[Text]:
    for law in report.laws:
        if law.outcome == Outcome.COULD_NOT_RUN or "could not run" in law.note:
            yield _line(f"{law.id} {law.outcome}: {law.note}", "yellow", 2)


def _laws(report: Report) -> Iterator[Text]:
    width = max((len(law.id) for law in report.laws), default=0)
    for law in report.laws:
        ratio = f"{law.ratio:.2g} of the bound" if law.ratio and law.ratio < 1e300 else ""
        examples = f"{law.examples} examples" if law.examples > 1 else ""
        details = "; ".join(filter(None, [examples, ratio, law.note]))
        outcome = wording.EXCUSED.get(law.severity or "", law.outcome)
        yield _line(f"{law.id:<{width}}  {outcome:<14}  {details}".rstrip(), indent=2)
    if report.laws:
        yield _line(wording.tally(report), indent=2)
