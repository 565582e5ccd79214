"""Under GitHub Actions, a failure is an annotation, and nothing else is a command."""

import pytest

from tests.binding.sources import COST_LAW, NUMPY, WRONG_COST, cost_that_first, save


@pytest.fixture(autouse=True)
def in_actions(monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))


def commands(printed):
    return [
        line for line in printed.splitlines() if line.lstrip().startswith("::") or "##[" in line
    ]


def test_a_failure_is_annotated_in_the_file_that_holds_it(run, monkeypatch):
    save("src/a,b/costs.py", NUMPY + WRONG_COST)
    save("src/a,b/main.py", "from costs import cost")
    monkeypatch.chdir("src")
    [command] = commands(run(f"check a,b/main.py --law {COST_LAW}").out)
    assert command.startswith(f"::error file=src/a%2Cb/costs.py,line=2,title={COST_LAW}::")


def test_a_candidates_text_is_no_command(run):
    text = "100%0A\n::warning::a\n \t::add-mask::b\r::notice::c ##[group]d"
    save("a.py", cost_that_first(f"raise ValueError({text!r})"))
    [command] = commands(run(f"check a.py --law {COST_LAW} -v").out)
    assert command.startswith("::error file=a.py,line=2,")
    assert "100%250A" in command
    assert "##[" not in command


def test_elsewhere_there_are_no_annotations(run, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS")
    assert not commands(run(f"check wrong.py --law {COST_LAW}").out)
