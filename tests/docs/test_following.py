"""The tests of the manual notice a page that is wrong."""

import pytest

from linreg_spec.errors import UsageError
from tests.docs.following import follow
from tests.docs.pages import anchors, links


def fenced(language, text):
    return f"```{language}\n{text}\n```\n"


@pytest.mark.parametrize(
    ("language", "text", "error"),
    [
        ("console", "$ linreg-spec --version\nlinreg-spec 0.0", AssertionError),
        ("console", "$ linreg-spec --version", AssertionError),
        ("console", "linreg-spec --version", AssertionError),
        ("sh", "linreg-spec --version  # exits 1", AssertionError),
        ("sh", "linreg-spec check absent.py", AssertionError),
        ("", "linreg-spec check --no-such-option", AssertionError),
        ("sh", "make", AssertionError),
        ("python", "from linreg_spec import chek", ImportError),
        ('python title="a.py"', "def", SyntaxError),
        ("pycon", ">>> 1 + 1\n3", AssertionError),
        ("toml", "[tool.linreg-spec]\nstrikt = true", UsageError),
        ("json", "{", ValueError),
    ],
)
def test_a_wrong_block_is_caught(language, text, error, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match="in the block at line 3"):
        follow("# Title\n\n" + fenced(language, text))


def test_anchors_are_made_as_on_github():
    page = '# What "converged" means\n## `check --data`\n## A\n## A\n' + fenced("sh", "# not one")
    assert anchors(page) == {"what-converged-means", "check---data", "a", "a-1"}


def test_links_are_found_in_tables_and_not_in_code():
    page = "| [a](a.md#b) |\n|---|\n| ![c](c.png) `[d](d.md)` <https://example.org> |"
    assert links(page) == ["a.md#b", "c.png"]
