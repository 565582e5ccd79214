"""The PyTorch example, as it is and with mistakes put in. Needs torch."""

import json
import runpy
import subprocess
import sys

import pytest
import torch

from linreg_spec import check
from tests.conftest import ROOT

EXAMPLE = ROOT / "examples" / "torch" / "regression.py"


@pytest.fixture
def edited(tmp_path):
    def edited(old, new):
        source = EXAMPLE.read_text()
        assert source.count(old) == 1
        (tmp_path / "edited.py").write_text(source.replace(old, new))
        return tmp_path / "edited.py"

    return edited


def precisions(report):
    return {bound.conventions["precision"] for bound in report.bindings if bound.role != "run"}


def test_the_example_conforms_unedited_in_float32(tmp_path):
    saved = tmp_path / "report.json"
    command = [sys.executable, "-m", "linreg_spec", "check", EXAMPLE, "--json", saved]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    (report,) = json.loads(saved.read_text())["reports"]
    functions = [bound for bound in report["bindings"] if bound["role"] != "run"]
    assert {bound["role"]: bound["conventions"]["precision"] for bound in functions} == {
        "fit": "float32",
        "cost": "float32",
        "model": "float32",
    }
    outcomes = {law["id"]: law["outcome"] for law in report["laws"]}
    assert set(outcomes.values()) == {"passed", "not applicable"}
    assert outcomes["derivative.matches-formula"] == "passed"
    assert outcomes["least-squares.solves-the-normal-equations"] == "passed"


@pytest.mark.parametrize(
    ("old", "new", "mistake"),
    [
        ("optimizer.zero_grad()", "pass", "training.gradient-not-reset"),
        ("SGD([w, b]", "SGD([w]", "gradient.intercept-frozen"),
        ("(predictions - targets) ** 2", "(predictions - targets).abs()", "cost.absolute-error"),
    ],
    ids=["gradients never zeroed", "bias left out of the optimizer", "absolute error"],
)
def test_a_seeded_mistake_is_caught_and_named(edited, old, new, mistake):
    report = check(edited(old, new))
    assert report.verdict == "fails"
    assert mistake in [failure.diagnosis.mistake for _, failure in report.failures("error")]


def test_float32_excuses_no_error_of_a_ten_thousandth(edited):
    report = check(edited("lr=lr)", "lr=lr * 1.0001)"), laws=["derivative", "step"])
    assert report.verdict == "fails"


def test_the_example_does_not_conform_when_held_to_float64():
    assert not check(EXAMPLE, precision="float64", laws=["cost"]).conforms


def test_in_float64_it_is_checked_in_float64(edited):
    double = edited("import torch\n", "import torch\ntorch.set_default_dtype(torch.float64)\n")
    report = check(double, laws=["cost", "step"])
    assert report.conforms
    assert precisions(report) == {"float64"}


def test_a_live_check_leaves_the_generator_as_it_was():
    before = torch.get_rng_state()
    assert check(runpy.run_path(EXAMPLE)["train"], laws=["step"])
    assert torch.equal(torch.get_rng_state(), before)


def test_the_example_runs_as_a_script():
    torch.manual_seed(0)
    script = runpy.run_path(str(EXAMPLE), run_name="__main__")
    assert [*script["w"], *script["b"]] == pytest.approx([2, -3, 5], abs=1e-3)
