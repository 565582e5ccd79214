"""`--python`: the code runs in an environment that has NumPy and nothing of ours."""

import sysconfig
import venv
from pathlib import Path

import numpy as np
import pytest

from tests.binding.sources import COST, COST_LAW, NUMPY, save

pytestmark = pytest.mark.thorough

PYTHON = "env/bin/python"


@pytest.fixture
def packages():
    """The site-packages of a new, empty environment."""
    venv.create("env", symlinks=True)
    return Path(sysconfig.get_path("purelib", "venv", {"base": "env"}))


@pytest.fixture
def theirs(packages):
    """Code that needs a package which only that environment has."""
    for folder in Path(np.__file__).parent.parent.glob("numpy*"):
        (packages / folder.name).symlink_to(folder)
    save(packages / "only_there.py", "TWO = 2")
    cost = COST.replace("(2 *", "(only_there.TWO *")
    return save("project/a.py", f"{NUMPY}import only_there\n{cost}")


def test_python_runs_the_code_in_that_environment(run, theirs):
    here = run(f"check {theirs} --law {COST_LAW}")
    assert here.status == 2
    assert "--python" in here.out
    assert run(f"check {theirs} --law {COST_LAW} --python {PYTHON}").status == 0


def test_an_interpreter_in_the_settings_is_found_from_their_file(run, theirs):
    save("project/pyproject.toml", f'[tool.linreg-spec]\npython = "../{PYTHON}"')
    assert run(f"check {theirs} --law {COST_LAW}").status == 0


def test_an_interpreter_without_numpy_is_told_so(run, packages):
    result = run(f"check right.py --law {COST_LAW} --python {PYTHON}")
    assert result.status == 2
    assert "has no NumPy" in result.out
    assert "Traceback" not in result.out
