import tomllib

from linreg_spec.laws import LAWS
from tests.conftest import ROOT


def test_the_lowest_versions_that_are_tested_are_those_that_are_declared():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    tested = (ROOT / "tests" / "lowest.txt").read_text().splitlines()[1:]
    assert tested == [requirement.replace(">=", "==") for requirement in declared]


def test_the_readme_counts_the_laws():
    assert f" {len(LAWS)} laws" in (ROOT / "README.md").read_text(encoding="utf-8")
