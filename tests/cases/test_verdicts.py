"""Whole programs, sound and faulty, written as real ones are."""

import pytest

from linreg_spec import check

from .programs import HERE, samples

pytestmark = pytest.mark.thorough


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("sample", samples())
def test_it_gets_its_verdict_and_no_file_changes(sample, tmp_path):
    path = sample.copy(tmp_path)
    before = contents(tmp_path)
    report, status = sample.checked(path)
    assert status in sample.statuses, report
    assert contents(tmp_path) == before
    if sample.warns:
        assert report.failures("warning")
    if sample.mistake:
        assert report.failures("error")[0][1].diagnosis.mistake == sample.mistake


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("runs/nan_gap.ipynb", ["the formulas are right", "missing values", "NaN"]),
        ("runs/script_loop_rate_too_large.py", ["the formulas are right", "rate 0.5", "limit"]),
        ("runs/stops_short_hard_coded_rate.py", ["10,000 steps", "least squares", "it needs"]),
        ("calls/broadcast_script.py", ["every prediction is compared with every target"]),
    ],
)
def test_the_headline_explains_the_run(name, words):
    summary = check(HERE / name).summary
    assert [word for word in words if word not in summary] == []


def test_divergence_is_a_note_where_another_run_works():
    report = check(HERE / "runs/one_of_three_rates_diverges.py")
    assert report.conforms
    assert any("rate 0.5 is above the limit" in note for note in report.notes)
