"""JUnit XML: a suite for each target, and a test case for each law."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from linreg_spec.reports import wording
from linreg_spec.reports.text import printable
from linreg_spec.results import LawResult, Outcome, Report, Verdict

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(reports: Sequence[Report]) -> str:
    root = Element("testsuites", name="linreg-spec")
    for report in reports:
        target = printable(report.target)
        suite = SubElement(root, "testsuite", name=target)
        for law in report.laws:
            _describe(SubElement(suite, "testcase", classname=target, name=law.id), law)
        # Without this, a target that was not checked would look like one with nothing wrong.
        if report.verdict == Verdict.NOT_CHECKED:
            case = SubElement(suite, "testcase", classname=target, name="checked")
            SubElement(case, "error", message=printable(report.summary))
    for element in (root, *root):
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _describe(case: Element, law: LawResult) -> None:
    if law.failures:
        summary = printable(law.failures[0].diagnosis.summary)
        detail = printable(wording.law_failures(law))
        if law.severity == "error":
            SubElement(case, "failure", message=summary).text = detail
        elif law.severity == "known":
            SubElement(case, "skipped", message=printable(f"known failure: {law.note}"))
        else:
            SubElement(case, "system-out").text = f"warning: {detail}"
    elif law.outcome != Outcome.PASSED:
        SubElement(case, "skipped", message=printable(f"{law.outcome}: {law.note}"))
