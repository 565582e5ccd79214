"""`parametrize_with_laws`, in a user's own run of pytest."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from linreg_spec import parametrize_with_laws
from linreg_spec.laws import LAWS

pytestmark = pytest.mark.thorough

RIGHT = "def cost(theta, X, y):\n    return ((X @ theta - y) ** 2).mean() / 2\n"
WRONG = "def cost(theta, X, y):\n    return 1 / 2 * len(y) * ((X @ theta - y) ** 2).sum()\n"
TEST = """
from linreg_spec import parametrize_with_laws

@parametrize_with_laws("mine.py")
def test_law(law):
    law()
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_pytest(source, *options):
    """The exit status, and for each item how it ended and why."""
    Path("mine.py").write_text(source)
    Path("test_mine.py").write_text(TEST)
    environment = {key: value for key, value in os.environ.items() if "PYTEST" not in key}
    command = [sys.executable, "-m", "pytest", "--junit-xml=items.xml", *options]
    done = subprocess.run(command, env=environment, capture_output=True, check=False)
    items = {
        case.get("name").removeprefix("test_law[").removesuffix("]"): next(
            (f"{ending.tag}: {ending.get('message')}" for ending in case), "passed"
        )
        for case in ElementTree.parse("items.xml").iter("testcase")
    }
    return done.returncode, items


def endings(source, **options):
    """The same in this process, which is quicker."""
    Path("mine.py").write_text(source)
    found = {}
    for law in parametrize_with_laws("mine.py", **options).args[1]:
        try:
            law()
            found[repr(law)] = "passed"
        except (pytest.fail.Exception, pytest.skip.Exception) as ending:
            found[repr(law)] = f"{type(ending).__name__}: {ending.msg}"
    return found


def test_each_law_is_an_item_also_under_xdist():
    status, items = run_pytest(RIGHT, "-n", "2")
    assert status == 0
    assert items.keys() == {*LAWS, "checked"}
    assert items["cost.matches-formula"] == items["checked"] == "passed"
    assert items["stop.on-a-tie"] == "skipped: not applicable: it has no should_stop"


def test_k_picks_laws_and_wrong_code_fails_once_with_its_diagnosis():
    status, items = run_pytest(WRONG, "-k", "cost.matches-formula or cost.ignores-row-order")
    assert status == 1
    assert items.keys() == {"cost.matches-formula", "cost.ignores-row-order"}
    assert items["cost.matches-formula"].startswith("failure: ")
    assert "m² times too large" in items["cost.matches-formula"]
    assert items["cost.ignores-row-order"].startswith("skipped: blocked")


def test_code_that_is_not_checked_is_never_green():
    status, items = run_pytest("def greet():\n    pass\n", "--tb=line")
    assert status == 1
    assert "NOT CHECKED" in items["checked"]
    assert "passed" not in items.values()


def test_a_missing_role_fails_the_last_item_though_every_law_passes():
    items = endings(RIGHT, laws=["cost"], required_roles=["fit"])
    assert "require a fit" in items.pop("checked")
    assert set(items.values()) == {"passed"}


def test_a_warning_is_an_expected_failure_unless_strict():
    law = "hygiene.arguments-stay"
    meddling = "def cost(theta, X, y):\n    y -= X @ theta\n    return (y**2).mean() / 2\n"
    assert endings(meddling, laws=[law])[law].startswith("XFailed: warning: ")
    assert endings(meddling, laws=[law], strict=True)[law].startswith("Failed: ")


def test_a_known_failure_is_an_expected_failure_with_its_reason():
    law = "cost.matches-formula"
    items = endings(WRONG, laws=[law], known_failures={law: "mended next week"})
    assert items[law] == "XFailed: mended next week"


def test_a_known_failure_that_passes_is_reported():
    law = "cost.matches-formula"
    with pytest.warns(UserWarning, match="known failure"):
        endings(RIGHT, laws=[law], known_failures={law: "mended next week"})


def test_a_law_that_the_settings_leave_out_does_not_pass():
    Path("pyproject.toml").write_text('[tool.linreg-spec]\nlaws = ["cost.matches-formula"]')
    passed = {law for law, ending in endings(RIGHT).items() if ending == "passed"}
    assert passed == {"cost.matches-formula", "checked"}


def test_the_check_waits_for_the_first_item_and_runs_once():
    calls = []

    def cost(theta, X, y):
        calls.append(theta)
        return ((X @ theta - y) ** 2).mean()

    first, *others = parametrize_with_laws(cost, laws=["cost"]).args[1]
    assert not calls
    first()
    made = len(calls)
    for law in others:
        law()
    assert len(calls) == made > 0
