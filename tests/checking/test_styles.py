"""Whole implementations, sound and faulty, written as real ones are."""

import shutil
import tomllib
from pathlib import Path

import pytest

from linreg_spec import check

STYLES = Path(__file__).parent.parent / "styles"
EXPECTED = tomllib.loads((STYLES / "expected.toml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def styles(tmp_path_factory):
    folder = shutil.copytree(STYLES, tmp_path_factory.mktemp("copy") / "styles")
    for file in list(folder.rglob("*.txt")):
        file.rename(file.with_suffix(""))
    return folder


@pytest.mark.thorough
@pytest.mark.parametrize("name", EXPECTED)
def test_it_gets_the_right_verdict(styles, name):
    report, expected = check(styles / name), EXPECTED[name]
    assert report.verdict == expected["verdict"], report
    if expected.get("warns"):
        assert report.failures("warning")
    if "mistake" in expected:
        assert report.failures("error")[0][1].diagnosis.mistake == expected["mistake"]
