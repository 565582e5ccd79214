"""However a check ends, no process runs on and no file is left."""

import signal
import subprocess
import sys

import psutil
import pytest

from tests.binding.sources import COST_LAW, NUMPY, cost_that_first, save

from .processes import HANGING_COST, PATIENCE, all_ended, eventually, is_hanging

pytestmark = pytest.mark.thorough


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def test_no_file_appears_in_the_users_folder(start, tmp_path, scratch, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    save("helpers.py", "def log(value):\n    open('log.txt', 'w').write(str(value))\n")
    # It is wrong, so that Hypothesis has a counterexample that it might save.
    save("a.py", NUMPY + "import helpers\n" + cost_that_first("helpers.log(y)\ny = y + 1"))
    before = set(tmp_path.rglob("*"))
    out, _ = start(f"check a.py --law {COST_LAW}").communicate(timeout=PATIENCE)
    assert out.startswith("FAILS")
    assert set(tmp_path.rglob("*")) == before
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("targets", "how", "status"),
    [
        ("hang.py", signal.SIGINT, 130),
        ("hang.py", signal.SIGTERM, 130),
        ("hang.py right.py --jobs 2", signal.SIGINT, 130),
        ("hang.py", signal.SIGKILL, -signal.SIGKILL),
        ("hang.py right.py --jobs 2", signal.SIGKILL, -signal.SIGKILL),
    ],
)
def test_no_process_outlives_a_checker_that_is_stopped(start, scratch, targets, how, status):
    save("hang.py", HANGING_COST)
    process = start(f"check {targets} --timeout 600")
    assert eventually(lambda: is_hanging(process))
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(how)
    _, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, err) == (status, "")
    assert len(family) >= 2
    assert all_ended(family)
    assert how == signal.SIGKILL or not list(scratch.iterdir())


OUTLIVING = """
import multiprocessing, time
import psutil
from linreg_spec.checking import batch

def work(_):
    psutil.Process(multiprocessing.parent_process().pid).kill()
    multiprocessing.parent_process().join()
    time.sleep(0.2)

# A large folder is slow to remove, so the job ends first.
batch._remove = lambda folder: time.sleep(1)
if __name__ == "__main__":
    with batch.in_parallel(work, [0], 1) as results:
        list(results)
"""


def test_a_job_that_ends_after_its_checker_says_nothing(scratch):
    save("outliving.py", OUTLIVING)
    run = subprocess.run([sys.executable, "outliving.py"], capture_output=True, timeout=PATIENCE)
    assert (run.returncode, run.stderr) == (-signal.SIGKILL, b"")
