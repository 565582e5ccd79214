"""The example grader, built as the manual says and run as Gradescope runs it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
CLASS = ROOT / "examples" / "class"


def test_its_two_scripts_mark_a_submission(tmp_path):
    source = shutil.copytree(ROOT / "examples" / "gradescope", tmp_path / "source")
    shutil.copy(CLASS / "assignment.toml", source)
    shutil.copytree(CLASS / "data", source / "data")
    shutil.copytree(next(CLASS.glob("submissions/student_07_*")), tmp_path / "submission")
    (tmp_path / "results").mkdir()
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", source, ROOT], check=True)

    environment = os.environ | {"AUTOGRADER": tmp_path, "PIP_COMPILE": "0"}
    for script in ("setup.sh", "run_autograder"):
        subprocess.run([source / script], env=environment, check=True)

    results = json.loads((tmp_path / "results" / "results.json").read_bytes())
    assert results["score"] == 4
    assert {test["name"]: test["status"] for test in results["tests"]} == {
        "zscore": "passed",
        "cost": "failed",
        "fit": "passed",
    }
