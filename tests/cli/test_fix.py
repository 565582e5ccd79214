"""A proven fix in each output: shown, written to a copy, or withheld."""

from dataclasses import replace
from pathlib import Path

import pytest

from linreg_spec import check
from linreg_spec.checking.session import Session
from linreg_spec.results import Change
from tests.binding.sources import COST, COST_LAW, NUMPY, WRONG_COST, save

BEFORE, AFTER = WRONG_COST.splitlines()[1], COST.splitlines()[1]
CHECK = f"check wrong.py --law {COST_LAW}"
REPORTS = "--json out.json --html out.html --junit out.xml --csv out.csv"


@pytest.fixture(autouse=True)
def a_known_fix(monkeypatch):
    """These tests are about showing a fix, whichever way it was found."""
    check_target, fix = Session.check_target, [Change("line 3", None, 3, [BEFORE], [AFTER], "Why.")]

    def with_the_fix(session, target):
        return replace(check_target(session, target), fix=fix * (target == "wrong.py"))

    monkeypatch.setattr(Session, "check_target", with_the_fix)


def test_it_is_shown_as_a_diff_and_written_to_a_copy(run):
    result = run(f"{CHECK} {REPORTS} --fixed mended.py")
    assert result.status == 1
    assert f"line 3: Why.\n  - {BEFORE}\n  + {AFTER}\n  With this change" in result.out
    assert result.report["fix"][0]["after"] == [AFTER]
    assert f">{AFTER}</ins>" in Path("out.html").read_text("utf-8")
    assert Path("mended.py").read_text() == NUMPY + COST
    assert Path("wrong.py").read_text() == NUMPY + WRONG_COST


def test_a_withheld_fix_is_in_no_output_but_its_line_is(run, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    save("teaching.toml", "show-fix = false")
    printed = run(f"{CHECK} {REPORTS} -v --config teaching.toml").out
    report = check("wrong.py", laws=[COST_LAW], show_fix=False)
    outputs = {path.name: path.read_text("utf-8") for path in Path().glob("out.*")}
    outputs |= {"terminal": printed, "repr": repr(report), "inline": report._repr_html_()}
    assert {name for name, text in outputs.items() if BEFORE in text} == outputs.keys() - {
        "out.xml",
        "out.csv",
    }
    for secret in (AFTER.strip(), "write 1/(2*m)", "left to right", "Why."):
        assert not [name for name, text in outputs.items() if secret in text]


def test_no_copy_is_written_without_a_fix(run):
    result = run(f"check right.py --law {COST_LAW} --fixed mended.py")
    assert (result.status, Path("mended.py").exists()) == (0, False)
    assert "it needs no fix" in result.out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("wrong.py --fixed ./wrong.py", "overwrite the input"),
        ("main.py --fixed wrong.py", "overwrite the input"),
        ("wrong.py right.py --fixed mended.py", "one TARGET"),
        ("wrong.py --fixed mended.py --no-show-fix", "withheld"),
    ],
)
def test_a_copy_that_would_do_harm_is_refused(run, line, message):
    save("main.py", "import wrong")
    result = run(f"check {line}")
    assert (result.status, result.out) == (2, "")
    assert message in result.err
