import json
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from linreg_spec.cli import main
from tests.binding.sources import COST, MEAN_COST, NUMPY, WRONG_COST, save


@pytest.fixture(autouse=True)
def in_the_users_folder(tmp_path, monkeypatch):
    """It holds a cost that is right, one of another convention, and one that is wrong."""
    monkeypatch.chdir(tmp_path)
    for name, source in {"right": COST, "mean": MEAN_COST, "wrong": WRONG_COST}.items():
        save(f"{name}.py", NUMPY + source)


@pytest.fixture
def run(capsys):
    """Run a command line in this process. `report` is the first that --json wrote to out.json."""

    def run(line):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        saved = Path("out.json")
        report = json.loads(saved.read_bytes())["reports"][0] if saved.exists() else None
        return SimpleNamespace(status=status, out=out, err=err, report=report)

    return run


@pytest.fixture
def start():
    """Start a command line as a shell does: in a process, and a process group, of its own."""
    started = []

    def start(line):
        # -P keeps the current folder off the path, as the installed command does.
        command = [sys.executable, "-P", "-m", "linreg_spec", *shlex.split(line)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, **pipes, encoding="utf-8", process_group=0))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
