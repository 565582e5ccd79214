"""`mark` from end to end. The manual's test marks the whole example class."""

import csv
import os
import signal
import sys
from pathlib import Path

import pytest

from tests.binding.sources import COST, COST_LAW, NUMPY, WRONG_COST, cost_that_first, save
from tests.cli.processes import HANGING_COST, PATIENCE, eventually, is_hanging


@pytest.fixture(autouse=True)
def a_small_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("class/student_a/hw.py", NUMPY + COST)
    save("class/student_b.py", NUMPY + WRONG_COST)
    save("quick.toml", f'laws = ["{COST_LAW}"]')


def rows(path="marks.csv"):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def finish(process):
    out, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, err) == (0, "")
    return out


@pytest.mark.thorough
def test_outputs_among_the_submissions_are_no_students_and_feedback_is_private(start, monkeypatch):
    monkeypatch.chdir("class")
    line = "mark . --config ../quick.toml --csv marks.csv --html all.html --feedback pages"
    for option in ("", "--show-fix"):
        finish(start(f"{line} {option}"))
        assert {name: row["cost"] for name, row in rows().items()} == {
            "student_a": "1",
            "student_b": "0",
        }
        page = Path("pages/student_b.html").read_text("utf-8")
        assert "m² times too large" in page
        assert "student_a" not in page
        assert ("(2*m)" in page or "</ins>" in page) == bool(option)
    assert "m² times too large" in Path("all.html").read_text("utf-8")


@pytest.mark.thorough
def test_a_submissions_settings_are_never_read(start, monkeypatch, tmp_path):
    monkeypatch.chdir("class/student_a")
    save("pyproject.toml", '[tool.linreg-spec]\nlaw-modules = ["chardet.py"]')
    save("chardet.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    finish(start("mark . --gradescope ../../results.json"))
    assert '"score": 1' in (tmp_path / "results.json").read_text()
    assert not (tmp_path / "ran").exists()


def has_landlock():
    try:
        return sys.platform == "linux" and __import__("py_landlock").get_abi_version() > 0
    except Exception:
        return False


@pytest.mark.thorough
@pytest.mark.skipif(not has_landlock(), reason="it needs Landlock")
def test_a_submission_reads_the_assignments_files_but_no_classmates(start):
    theirs, shared = (save(name, "1").absolute() for name in ("class/student_a/1", "data/x/1.csv"))
    save("data/course.py", "")
    Path("shortcut").symlink_to("class")
    reads = {"data": "C:\\\\Users\\\\1.csv", "whole": shared, "copy": theirs}
    reads["link"] = Path("shortcut/student_a/1").absolute()
    for name, path in reads.items():
        does = cost_that_first(f"y = y * int(open('{path}').read())")
        save(f"class/{name}.py", f"{NUMPY}import course\n{does}")
    finish(start("mark class --config quick.toml --data-folder data --csv marks.csv"))
    assert [rows()[name]["cost"] == "1" for name in reads] == [True, True, False, False]


@pytest.mark.thorough
def test_ctrl_c_flags_those_that_are_left_and_leaves_nothing(start, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scratch := tmp_path_factory.mktemp("scratch")))
    save("class/student_b.py", HANGING_COST)
    process = start("mark class --config quick.toml --jobs 1 --timeout 600 --csv marks.csv")
    assert eventually(lambda: is_hanging(process))
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(PATIENCE) == 130
    assert (rows()["student_a"]["score"], rows()["student_b"]["score"]) == ("1", "")
    assert "interrupted" in rows()["student_b"]["review"]
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("line", "settings", "message"),
    [
        ("absent", "", "no such file"),
        ("empty", "", "holds no submission"),
        ("torn.zip", "", "cannot be unpacked"),
        ("class", "[marks]\ncots = 1", "did you mean cost?"),
        ("class", "[marks]\ncost = -1", "0 or more"),
        ("class", "[marks]\ncost = 'two'", "a table of points"),
        ("class", "[tool.linreg-spec]\n[marks]\ncots = 1", "did you mean cost?"),
        ("class", "data-folder = 'absent'", "not a folder"),
        ("class --data-folder .", "", "could read the others"),
        ("class --jobs 0", "", "--jobs"),
        ("class --csv a.toml", "", "overwrite the input"),
        ("class --html class/student_c.html", "", "overwrite the input"),
        ("class --csv class/student_a/flats.csv", "", "handed in"),
        ("class --feedback class/student_a", "", "handed in"),
        ("class --feedback class", "", "handed in"),
        ("class --feedback a.toml", "", "no folder"),
    ],
)
def test_a_wrong_command_is_refused_before_any_work(run, line, settings, message):
    Path("empty").mkdir()
    for name, content in {"a.toml": settings, "torn.zip": "PK", "class/student_c.html": ""}.items():
        save(name, content)
    result = run(f"mark {line} --config a.toml")
    assert (result.status, result.out) == (2, "")
    assert message in result.err
