"""HTML pages that need no script and no network, and a fragment for notebooks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markupsafe import Markup, escape

from linreg_spec.fitting.phrases import counted
from linreg_spec.laws import CHAPTERS
from linreg_spec.laws.law import Law
from linreg_spec.marking.marks import Marks
from linreg_spec.reports import html_plots, wording
from linreg_spec.reports.law_parts import chapter_text
from linreg_spec.reports.text import printable
from linreg_spec.results import Diagnosis, LawResult, Outcome, Report, Verdict

MOST_MISTAKES = 10
Mistakes = dict[str, Diagnosis]
# As latex2mathml writes them, a norm's bars differ in height and ⟹ has no room around it.
_MATHML_REPAIRS = {
    "<mo>&#x02016;</mo>": '<mo stretchy="false" lspace="0" rspace="0">‖</mo>',
    "<mi>&#x027F9;</mi>": '<mo lspace="0.6em" rspace="0.6em">⟹</mo>',
    "<mo>&#x0002F;</mo>": '<mo lspace="0" rspace="0">/</mo>',
}


@dataclass(frozen=True)
class Chapter:
    title: str
    introduction: list[str]
    laws: list[Law]


@dataclass(frozen=True)
class CommonMistake:
    summary: str
    fix: str
    submissions: list[int]
    """Their places in the list of reports."""


def render(reports: Sequence[Report]) -> str:
    if len(reports) == 1:
        return _fill("single.html", report=reports[0])
    return _fill(
        "folder.html",
        reports=reports,
        chapters=_chapters(law for report in reports for law in report.laws),
        verdicts=Counter(report.verdict for report in reports),
        mistakes=_commonest(mistakes_in([report], "error") for report in reports),
        warnings=_commonest(mistakes_in([report], "warning") for report in reports),
    )


def fragment(report: Report) -> str:
    """The report without its formulas, to be put inside someone else's page."""
    return _fill("fragment.html", report=report)


def feedback(marks: Marks, reports: Sequence[Report]) -> str:
    return _fill("feedback.html", marks=marks, reports=reports)


def whole_class(rows: Sequence[Marks], mistakes: Iterable[Mistakes]) -> str:
    return _fill("class.html", rows=rows, mistakes=_commonest(mistakes))


def _fill(template: str, **values: object) -> str:
    # Jinja escapes markup, but lets control characters and lone surrogates through.
    return printable(_environment().get_template(template).render(values))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("linreg_spec.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(wording=wording, plots=html_plots, Verdict=Verdict)
    environment.filters.update(
        chapters=_chapters,
        code_spans=_code_spans,
        counted=counted,
        grouped=_grouped,
        margin=_margin,
        mathml=_mathml,
        status=_status,
    )
    return environment


def _chapters(results: Iterable[LawResult]) -> list[Chapter]:
    """Only the laws that these speak of."""
    mentioned = {law.id for law in results}
    chapters = []
    for module, laws in CHAPTERS.items():
        if shown := [law for law in laws if law.id in mentioned]:
            chapters.append(Chapter(*chapter_text(module), shown))
    return chapters


def mistakes_in(reports: Iterable[Report], severity: str) -> Mistakes:
    """A submission counts once for a mistake, however many laws it breaks with it."""
    made: Mistakes = {}
    for law, failure in (one for report in reports for one in report.failures(severity)):
        diagnosis = failure.diagnosis
        # What is said of a program's own run holds that run's numbers.
        kind = diagnosis.summary if failure.example else law.id
        if not law.remote:
            made.setdefault(diagnosis.mistake or kind, diagnosis)
    return made


def _commonest(submissions: Iterable[Mistakes]) -> list[CommonMistake]:
    made = defaultdict[str, dict[int, Diagnosis]](dict)
    for place, mistakes in enumerate(submissions):
        for kind, diagnosis in mistakes.items():
            made[kind][place] = diagnosis
    common = []
    for diagnoses in sorted(made.values(), key=len, reverse=True)[:MOST_MISTAKES]:
        first = next(iter(diagnoses.values()))
        # One mistake can come in several sizes, and a summary gives the size.
        varies = any(other.summary != first.summary for other in diagnoses.values())
        summary = f"for example, {first.summary}" if varies else first.summary
        common.append(CommonMistake(summary, first.fix, list(diagnoses)))
    return common


def _mathml(formula: str) -> Markup:
    mathml = convert(formula, display="block")
    for written, meant in _MATHML_REPAIRS.items():
        mathml = mathml.replace(written, meant)
    return Markup(mathml)


def _code_spans(text: str) -> Markup:
    return Markup(re.sub("`(.+?)`", r"<code>\1</code>", str(escape(text))))


def _grouped(laws: Sequence[LawResult]) -> list[tuple[tuple[str, str], list[LawResult]]]:
    """The laws that apply, by status and note, with those that passed last."""
    groups = defaultdict(list)
    for law in sorted(laws, key=lambda law: (not law.failures, law.outcome == Outcome.PASSED)):
        if law.outcome != Outcome.NOT_APPLICABLE:
            groups[_status(law), law.note].append(law)
    return list(groups.items())


def _status(law: LawResult) -> str:
    return {"warning": "warning", "known": "known failure"}.get(law.severity or "", law.outcome)


def _margin(law: LawResult) -> str:
    """Empty where there is none: a law that asks yes or no fails by an infinite ratio."""
    if law.ratio is None or not law.ratio < 1e300:
        return ""
    return f"{law.ratio:.2g}" if law.ratio or law.outcome == Outcome.PASSED else ""
