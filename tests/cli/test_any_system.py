"""What is done in another way on each system. `.ci/wine` runs these on Python for Windows."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import psutil
import pytest

import linreg_spec
from linreg_spec.binding.loading import process
from linreg_spec.binding.loading.process import Process, Silence, split_command
from linreg_spec.worker.isolation import alarm
from tests.binding.sources import COST, COST_LAW, FIT, NUMPY, WRONG_COST, cost_that_first, save

from .processes import PATIENCE, all_ended

# It answers with the number of a child that shares its stdout, and then falls silent.
PARENT = """
import subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], stdout=sys.stdout)
print(child.pid, flush=True)
"""
TRAINS = """
data = np.loadtxt("flats.txt")
theta = fit(data[:, :2], data[:, 2], 0.1, 500)
np.savetxt("flats.txt", theta)
"""


def command(*arguments):
    """As a user runs it, with its output going to a pipe."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUTF8"}
    line = [sys.executable, "-m", "linreg_spec", *arguments, "--timeout", str(PATIENCE)]
    done = subprocess.run(line, input=b"", capture_output=True, env=environment)
    assert done.stderr == b""
    return done.returncode, done.stdout.decode()


def test_a_script_that_trains_on_its_own_file_conforms():
    data = save("flats.txt", rows := "1 0 1\n1 1 3\n1 2 4\n1 3 8\n")
    status, out = command("check", save("my script.py", NUMPY + COST + FIT + TRAINS))
    assert (status, out.split()[0]) == (0, "CONFORMS"), out
    assert data.read_text() == rows


def test_a_wrong_file_fails_and_its_report_keeps_its_letters():
    path = save("θ 作业.py", NUMPY + WRONG_COST)
    status, out = command("check", path, "--law", "cost", "--examples", "2")
    assert status == 1
    assert out.startswith("FAILS  θ 作业.py")
    assert "m² times too large" in out


def test_a_class_is_marked():
    with zipfile.ZipFile("class.zip", "w") as export:
        export.writestr("student_01/hw.py", NUMPY + COST)
        export.writestr("student_02/hw.py", NUMPY + WRONG_COST)
    save("assignment.toml", "[marks]\ncost = 2\n")
    options = "--config assignment.toml --csv marks.csv --feedback pages --jobs 2"
    assert command("mark", "class.zip", *options.split())[0] == 0
    rows = csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines())
    assert {row["student"]: float(row["score"]) for row in rows} == {
        "student_01": 2,
        "student_02": 0,
    }
    assert len(list(Path("pages").iterdir())) == 2


def test_an_alarm_wakes_a_sleeper():
    def ring(*args):
        raise TimeoutError

    before = signal.getsignal(signal.SIGINT)
    with pytest.raises(TimeoutError), alarm(0.05, ring):
        time.sleep(PATIENCE)
    signal.signal(signal.SIGINT, before)


def test_a_pattern_stands_for_its_files(run):
    assert run(f"check *g*.py --law {COST_LAW} --jobs 1 --json out.json").status == 1
    reports = json.loads(Path("out.json").read_bytes())["reports"]
    assert [report["target"] for report in reports] == ["right.py", "wrong.py"]


def test_a_command_keeps_its_paths():
    script = str(Path("my drivers", "it's.py").resolve())
    assert split_command(f'"{sys.executable}" "{script}"') == [sys.executable, script]
    assert split_command(os.path.join("absent", "driver")) == [os.path.join("absent", "driver")]


@pytest.mark.parametrize("then", ["time.sleep(600)", "sys.exit()"])
def test_a_time_out_ends_a_grandchild_too(then):
    child = Process([sys.executable, "-c", PARENT + then])
    grandchild = psutil.Process(int(child.exchange(b"\n", PATIENCE)))
    with pytest.raises(Silence):
        child.exchange(b"\n", 0.2)
    assert all_ended([grandchild])


def test_a_grandchild_ends_when_the_checker_is_killed():
    checker = f"""
import sys, time
from linreg_spec.binding.loading.process import Process
child = Process([sys.executable, "-c", {PARENT + "time.sleep(600)"!r}])
print(child.exchange(b"", {PATIENCE}).decode(), flush=True)
time.sleep(600)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", checker], **pipes) as running:
        grandchild = psutil.Process(int(running.stdout.readline()))
        running.kill()
    assert all_ended([grandchild])


def test_memory_is_watched_where_the_system_does_not_limit_it(monkeypatch):
    monkeypatch.setattr(process, "WATCHES_MEMORY", True)
    monkeypatch.setattr(process, "MEMORY_LIMIT", 2**28)
    hoard = "import time\nhoard = np.ones(2**25)\ntime.sleep(600)"
    report = linreg_spec.check(save("a.py", NUMPY + cost_that_first(hoard)), laws=[COST_LAW])
    assert report.verdict == "fails"
    assert "it took over 0.25 GiB of memory" in report.summary
