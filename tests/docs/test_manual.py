"""The manual is true: its commands run, its output is real, and its links lead somewhere."""

import re
import shutil
import sys
from dataclasses import fields
from pathlib import Path
from urllib.parse import unquote

import pytest

from linreg_spec.checking.settings import Settings
from linreg_spec.laws.subject.describing import CHOICES
from linreg_spec.laws.subject.roles import ROLES
from tests.conftest import ROOT
from tests.docs.following import follow
from tests.docs.pages import anchors, links

pytestmark = pytest.mark.thorough

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES)
def test_a_reader_can_follow_the_page(page, tmp_path, monkeypatch, request):
    shutil.copytree(Path(__file__).parent / "files", tmp_path, dirs_exist_ok=True)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")

    def find(word):
        return request.getfixturevalue("datasets") / word if word == "house_price.csv" else word

    follow(read(page), find)


@pytest.mark.parametrize("page", [*PAGES, "spec/README.md"])
def test_its_links_resolve(page):
    def resolves(link):
        path, _, anchor = unquote(link).partition("#")
        file = (ROOT / page).parent / path if path else ROOT / page
        if line := re.fullmatch(r"L(\d+)", anchor):
            return file.exists() and int(line[1]) <= len(read(file).splitlines())
        return file.exists() and (not anchor or anchor in anchors(read(file)))

    assert [link for link in links(read(page)) if not resolves(link)] == []


def test_every_setting_role_and_convention_is_listed():
    listed = set(re.findall(r"`([^`\n]+)`", read("docs/check-my-code.md")))
    settings = [option.name.replace("_", "-") for option in fields(Settings)]
    choices = [choice for accepted in CHOICES.values() for choice in accepted]
    assert {*settings, *ROLES, *CHOICES, *choices} - listed == set()
