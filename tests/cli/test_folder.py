"""A whole class at once. These fork, so each runs in a process of its own."""

import csv
import json
import os
import signal
from pathlib import Path

import psutil
import pytest

from tests.binding.sources import (
    COST,
    COST_LAW,
    MEAN_COST,
    NUMPY,
    WRONG_COST,
    cost_that_first,
    notebook,
    save,
)

from .processes import HANGING_COST, PATIENCE, all_ended, eventually, is_hanging

pytestmark = pytest.mark.thorough

CLASS = {
    "ann.py": (NUMPY + COST, "conforms"),
    "bob.py": (NUMPY + WRONG_COST, "fails"),
    "crash.py": ("import os\n" + cost_that_first("os._exit(1)"), "fails"),
    "hang.py": ("import time\n" + cost_that_first("time.sleep(600)"), "fails"),
    "late/李.ipynb": (notebook(NUMPY + COST), "conforms"),
    "torn.ipynb": ("{", "not checked"),
    "word.py": (b"PK\3\4\0\0", "not checked"),
}


def finish(process):
    out, err = process.communicate(timeout=PATIENCE)
    assert err == ""
    return out


def marks():
    with open("marks.csv", encoding="utf-8-sig", newline="") as file:
        return [(row["target"], row["verdict"]) for row in csv.DictReader(file)]


def test_each_file_gets_one_row_whatever_the_others_do(start):
    for name, (content, _) in CLASS.items():
        save(f"class/{name}", content)
    for name in ("notes.txt", ".ipynb_checkpoints/ann.ipynb", "__MACOSX/._ann.py"):
        save(f"class/{name}", "not a submission")
    process = start(f"check class --law {COST_LAW} --jobs 2 --timeout 0.5 --csv marks.csv")
    out = finish(process)
    assert process.returncode == 1
    assert marks() == [(f"class/{name}", verdict) for name, (_, verdict) in CLASS.items()]
    assert [out.count(f"class/{name}") for name in CLASS] == [1] * len(CLASS)
    assert "2 conform, 3 fail, 2 not checked" in out


@pytest.mark.parametrize(("other", "status"), [("mean.py", 0), ("absent.py", 2)])
def test_several_targets_are_green_only_if_all_conform(start, other, status):
    process = start(f"check right.py {other} --law {COST_LAW} --jobs 2")
    assert "2 checked" in finish(process)
    assert process.returncode == status


def test_a_submission_cannot_bring_settings_of_its_own(start):
    save("pyproject.toml", "[tool.linreg-spec]\nstrict = true")
    save("class/ann/pyproject.toml", "[tool.linreg-spec]\nstrict = false")
    save("class/ann/homework.py", NUMPY + MEAN_COST)
    assert finish(start(f"check class --law {COST_LAW}")).startswith("FAILS")


def test_a_folder_with_no_code_is_refused(run):
    save("class/notes.txt", "")
    result = run("check class")
    assert result.status == 2
    assert "holds no .py, .ipynb, .m, .R or .js file" in result.err


def test_ctrl_c_keeps_the_finished_rows_and_writes_the_reports(start):
    save("class/ann.py", NUMPY + COST)
    save("class/bob.py", HANGING_COST)
    save("class/cat.py", NUMPY + COST)
    reports = "--csv marks.csv --json out.json"
    process = start(f"check class --law {COST_LAW} --jobs 1 --timeout 600 {reports}")
    assert eventually(lambda: is_hanging(process))
    assert "ann.py" in process.stdout.readline()
    family = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    finish(process)
    assert process.returncode == 130
    assert marks() == [("class/ann.py", "conforms")]
    assert len(json.loads(Path("out.json").read_bytes())["reports"]) == 1
    assert all_ended(family)
