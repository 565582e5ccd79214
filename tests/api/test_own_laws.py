"""A law written with the public decorator, in a module that the settings name."""

import json

import pytest

import linreg_reference as reference
from linreg_spec import check, parametrize_with_laws
from linreg_spec.cli import main
from linreg_spec.errors import UsageError

LAWS = '''
from dataclasses import replace

from linreg_spec import equal, law


@law("ours.cost-is-even", "cost")
def cost_is_even(candidate, problem):
    """Negating the targets and θ leaves the cost as it was."""
    negated = replace(problem, y=-problem.y, theta=-problem.theta)
    yield equal("the cost of the negated problem", candidate.cost(negated), candidate.cost(problem))
'''
COST = "import numpy as np\ndef cost(theta, X, y):\n    return np.mean((X @ theta - y) ** {}) / 2\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pyproject.toml").write_text('[tool.linreg-spec]\nlaw-modules = ["ours"]\n')
    (tmp_path / "ours.py").write_text(LAWS, encoding="utf-8")
    (tmp_path / "right.py").write_text(COST.format(2))
    (tmp_path / "wrong.py").write_text(COST.format(3))
    return tmp_path


def test_it_is_run_after_the_others():
    report = check("right.py")
    assert report.conforms
    assert (report.laws[-1].id, report.laws[-1].outcome) == ("ours.cost-is-even", "passed")


def test_its_failure_is_shrunk_reported_and_replayed(project):
    files = ["--json", "r.json", "--html", "r.html", "--junit", "r.xml"]
    assert main(["check", "wrong.py", "--law", "ours", *files]) == 1
    (report,) = json.loads((project / "r.json").read_text(encoding="utf-8"))["reports"]
    (law,) = report["laws"]
    example = law["failures"][0]["example"]
    assert len(example["y"]) == 1
    assert {*example["X"][0], *example["y"], *example["theta"]} <= {0, 1}
    for name in ("r.html", "r.xml"):
        assert "ours.cost-is-even" in (project / name).read_text(encoding="utf-8")
    assert main(["check", "wrong.py", "--replay", "r.json"]) == 1
    assert main(["check", "right.py", "--replay", "r.json"]) == 0


def test_it_is_a_pytest_item():
    assert "ours.cost-is-even" in map(repr, parametrize_with_laws("right.py").args[1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1", "holds no law"),
        ("import absent_package", "cannot load"),
        (LAWS.replace("ours.cost-is-even", "cost.matches-formula"), "already"),
        (LAWS.replace('"cost")', '"loss")'), "not a valid Role"),
        (LAWS.replace("yield", "return"), "must yield"),
        (LAWS.replace("problem.y,", "problem.z,"), "the law ours.cost-is-even raised"),
    ],
)
def test_a_fault_in_the_law_is_not_blamed_on_the_code(project, text, message):
    (project / "ours.py").write_text(text, encoding="utf-8")
    with pytest.raises(UsageError, match=message):
        check("right.py")


def test_each_of_its_calls_is_made(project):
    twice = "    yield equal('again', *map(candidate.cost, [problem] * 2))\n"
    (project / "twice.py").write_text(LAWS[: LAWS.index("    negated =")] + twice, encoding="utf-8")
    (project / "pyproject.toml").write_text('[tool.linreg-spec]\nlaw-modules = ["twice"]\n')
    seen = []

    def cost(theta, X, y):
        seen.append(repr([theta, X, y]))
        return reference.cost(theta, X, y)

    assert check(cost=cost, laws=["ours"]).conforms
    assert seen[-1] == seen[-2]
