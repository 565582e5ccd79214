from dataclasses import replace
from xml.etree.ElementTree import fromstring

import pytest

from linreg_spec.reports import csv_file, junit
from tests.reports import samples
from tests.reports.reading import csv_rows


def counts(element):
    return [int(element.get(name)) for name in ("tests", "failures", "errors", "skipped")]


@pytest.mark.parametrize(
    ("name", "failures", "errors"),
    [("right", 0, 0), ("warned", 0, 0), ("wrong", 1, 0), ("unbound", 0, 1), ("broken", 0, 1)],
)
def test_junit_counts_each_outcome(name, failures, errors):
    report = samples.checked(name)
    (suite,) = fromstring(junit.render([report]))
    skipped = sum(law.outcome not in ("passed", "failed") for law in report.laws)
    assert counts(suite) == [len(report.laws) + errors, failures, errors, skipped]


def test_junit_totals_are_those_of_its_suites():
    root = fromstring(junit.render(samples.whole_class()))
    assert [suite.get("name") for suite in root] == [r.target for r in samples.whole_class()]
    assert counts(root) == [sum(column) for column in zip(*map(counts, root), strict=True)]


def test_junit_gives_the_counterexample_of_a_failure_and_of_a_warning():
    root = fromstring(junit.render([samples.checked("wrong"), samples.checked("warned")]))
    assert ">>> cost(" in root.findtext(".//testcase[@name='cost.matches-formula']/failure")
    assert root.findtext(".//system-out").startswith("warning: derivative")


def test_junit_skips_a_known_failure():
    report = samples.checked("wrong")
    known = replace(report.failures("error")[0][0], severity="known", note="next week")
    root = fromstring(junit.render([replace(report, laws=[known])]))
    assert counts(root) == [1, 0, 0, 1]
    assert "next week" in root.find(".//skipped").get("message")


def test_csv_has_a_row_for_each_submission():
    reports = samples.whole_class()
    heading, *lines = csv_rows(csv_file.render(reports))
    rows = {line[0]: dict(zip(heading, line, strict=True)) for line in lines}
    assert [(name, row["verdict"]) for name, row in rows.items()] == [
        (report.target, report.verdict) for report in reports
    ]
    assert rows["wrong.py"]["failed_laws"] == "cost.matches-formula"
    assert rows["wrong.py"]["mistakes"] == "cost.half-times-m"
    assert (rows["warned.py"]["warnings"], rows["warned.py"]["failed"]) == ("1", "0")


def test_csv_of_no_submissions_is_its_heading():
    assert [row[:2] for row in csv_rows(csv_file.render([]))] == [["target", "verdict"]]
