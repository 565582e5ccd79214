"""The files that `check` writes, and reading its JSON back with `--replay`."""

import errno
import json
import re
import shutil
from pathlib import Path

import pytest

from tests.binding.sources import COST, COST_LAW, FIT, NUMPY, cost_that_first, save
from tests.conftest import ROOT


@pytest.fixture
def saved(run):
    assert run(f"check wrong.py --law {COST_LAW} --json saved.json").status == 1
    return Path("saved.json")


def test_every_format_is_written_from_one_run(run):
    result = run(f"check wrong.py --law {COST_LAW} --json a --junit b --csv c --html d")
    assert result.status == 1
    for name in "abcd":
        assert "wrong.py" in Path(name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "victim"),
    [
        ("right.py --json right.py", "right.py"),
        ("right.py:cost --html ./right.py", "right.py"),
        ("right.py --csv link", "right.py"),
        ("right --json right.py", "right.py"),
        (". --csv mean.py", "mean.py"),
        ("course --json course/__init__.py", "course/__init__.py"),
        ("adapter.py --json right.py", "right.py"),
        ("right.py --config mine.toml --junit mine.toml", "mine.toml"),
        ("right.py --data flats.csv --target y --csv flats.csv", "flats.csv"),
    ],
)
def test_no_output_overwrites_an_input(run, line, victim):
    save("course/__init__.py", NUMPY + COST)
    save("adapter.py", "import right\ndef cost(theta, X, y):\n    return right.cost(theta, X, y)")
    save("mine.toml", "seed = 1")
    save("flats.csv", "x,y\n1,2\n2,5\n3,5\n")
    Path("link").symlink_to("right.py")
    before = Path(victim).read_bytes()
    result = run(f"check {line} --law {COST_LAW}")
    assert Path(victim).read_bytes() == before
    assert result.status == 2
    assert "cannot write" in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [("--json a --csv a", "two outputs"), ("--json absent/a", "no folder"), ("--csv .", "folder")],
)
def test_an_output_that_cannot_be_written_is_refused_before_the_work(run, options, message):
    result = run(f"check right.py --law {COST_LAW} {options}")
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_replay_fails_on_the_same_example_until_the_code_is_mended(run, saved):
    [report] = json.loads(saved.read_bytes())["reports"]
    again = run(f"check --replay {saved} --json out.json")
    assert again.status == 1
    assert again.report["laws"][0]["failures"] == report["laws"][0]["failures"]

    save("wrong.py", NUMPY + COST)
    mended = run(f"check --replay {saved}")
    assert mended.status == 0
    assert "saved counterexamples; nothing else was checked" in mended.out


def test_a_replay_takes_another_target_and_is_not_green_if_the_function_is_gone(run, saved):
    save("trainer.py", NUMPY + FIT)
    assert run(f"check right.py --replay {saved}").status == 0
    assert run(f"check trainer.py --replay {saved}").status == 2
    assert "overwrite" in run(f"check --replay {saved} --json {saved}").err


def test_a_replay_remembers_strict(run):
    run(f"check mean.py --law {COST_LAW} --strict --json saved.json")
    assert run("check --replay saved.json").status == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a report"),
        ("[]", "not a report"),
        ('{"format": "linreg-spec-report", "version": 9}', "version is 9"),
        ('{"format": "linreg-spec-report", "version": 1, "reports": []}', "no counterexample"),
    ],
)
def test_a_file_with_nothing_to_replay_is_refused(run, content, message):
    result = run(f"check --replay {save('saved.json', content)}")
    assert result.status == 2
    assert message in result.err


def test_a_report_saved_by_the_first_release_replays(run):
    shutil.copytree(ROOT / "tests/reports/files", ".", dirs_exist_ok=True)
    [old] = json.loads(Path("saved-by-0.1.0.json").read_bytes())["reports"]
    new = run("check --replay saved-by-0.1.0.json --json out.json").report
    old_examples, new_examples = (
        [
            failure["example"].get("y", failure["example"])
            for law in report["laws"]
            for failure in law["failures"]
        ]
        for report in (old, new)
    )
    assert len(old_examples) == 3
    assert new_examples == old_examples


@pytest.mark.parametrize("line", ["--exec 'sh driver' --json driver", "reader.py --csv flats.csv"])
def test_nor_does_it_overwrite_a_driver_or_the_data_that_the_code_reads(run, line):
    save("reader.py", "open('data/../flats.csv')")
    victim = save(line.split()[-1], "kept")
    result = run(f"check {line}")
    assert (result.status, victim.read_text()) == (2, "kept")
    assert "overwrite the input" in result.err


def test_a_failed_write_leaves_the_earlier_report_whole_and_spares_the_others(run, monkeypatch):
    write_bytes, earlier = Path.write_bytes, save("report.html", "earlier")

    def onto_a_full_disk(path, data):
        write_bytes(path, data if path.suffix == ".csv" else data[:9])
        if path.suffix != ".csv":
            raise OSError(errno.ENOSPC, "No space left on device")

    before = set(Path().iterdir())
    monkeypatch.setattr(Path, "write_bytes", onto_a_full_disk)
    result = run(f"check right.py --law {COST_LAW} --json report.html --csv report.csv")
    assert (result.status, earlier.read_text()) == (2, "earlier")
    assert "cannot write report.html: No space left" in result.err
    assert set(Path().iterdir()) - before == {Path("report.csv")}


@pytest.mark.thorough
def test_a_closed_pipe_changes_neither_the_reports_nor_the_exit_status(start):
    process = start(f"check right.py mean.py --law {COST_LAW} --json out.json")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)
    assert len(json.loads(Path("out.json").read_bytes())["reports"]) == 2


def test_a_report_holds_no_path_that_was_not_typed(run):
    places = "__file__, np.__file__, tempfile.mkdtemp(), os.path.abspath('../data.csv')"
    save(
        "src/a.py", NUMPY + "import os, tempfile\n" + cost_that_first(f"raise ValueError({places})")
    )
    result = run(f"check src/a.py --law {COST_LAW} --json out.json")
    assert "('src/a.py', 'numpy/__init__.py', " in result.out
    assert not re.search("['\" ]/\\w", result.out + Path("out.json").read_text())
