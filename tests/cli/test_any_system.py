"""What is done in another way on each system. `.ci/wine` runs these on Python for Windows."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import linreg_spec
from linreg_spec.binding import process
from linreg_spec.binding.process import Process, Silence, split_command
from tests.binding.sources import COST_LAW, NUMPY, cost_that_first, save

from .processes import PATIENCE, all_ended

# It answers with the number of a child that shares its stdout, and then falls silent.
PARENT = """
import subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], stdout=sys.stdout)
print(child.pid, flush=True)
"""


def test_the_command_fails_a_wrong_file_and_writes_its_report_to_a_pipe():
    save("θ 作业.py", Path("wrong.py").read_bytes())
    command = [sys.executable, "-m", "linreg_spec", "check", "θ 作业.py", "--law", COST_LAW]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUTF8"}
    done = subprocess.run(command, input=b"", capture_output=True, env=environment)
    assert done.returncode == 1
    assert done.stdout.decode().startswith("FAILS  θ 作业.py")
    assert "m² times too large" in done.stdout.decode()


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
from linreg_spec.binding.process import Process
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
