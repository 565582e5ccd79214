"""The drivers in the examples, run for real. These need node, npm, a C compiler and cJSON."""

import os
import re
import shlex
import shutil
import subprocess
from importlib.resources import files
from pathlib import Path

import pytest

from linreg_spec.checking.session import Session
from linreg_spec.checking.settings import Settings
from linreg_spec.results import Verdict

EXAMPLES = Path(__file__).parent.parent.parent / "examples"


@pytest.fixture
def examples(tmp_path):
    """A copy to build in and to spoil."""
    ignored = shutil.ignore_patterns("node_modules")
    return shutil.copytree(EXAMPLES, tmp_path / "with space", ignore=ignored)


def javascript(examples):
    return ["node", examples / "javascript/driver.js"]


def c(examples):
    build = "cc -O2 -Wall -Wextra -Werror driver.c linreg.c -lcjson -o driver"
    subprocess.run(build.split(), cwd=examples / "c", check=True)
    return [examples / "c/driver"]


def check(words, **settings):
    # A long limit, so that a busy machine does not change a verdict.
    return Session(Settings(timeout=60, **settings)).check_program(shlex.join(map(str, words)))


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), encoding="utf-8")


def conventions(report):
    return {bound.role: bound.conventions for bound in report.bindings}


def mistakes(report):
    assert report.verdict == Verdict.FAILS, report.summary
    return {failure.diagnosis.mistake for _, failure in report.failures("error")}


DESCENT = {"model", "cost", "derivative", "gradient_step", "should_stop", "fit"}


@pytest.mark.parametrize(
    ("language", "roles", "precision"),
    [
        (javascript, DESCENT | {"zscore", "minmax"}, "float64"),
        (c, DESCENT, "float32"),
    ],
)
def test_each_example_conforms(language, roles, precision, examples):
    report = check(language(examples))
    assert report.conforms, report.summary
    assert report.failures("warning") == []
    assert conventions(report).keys() == roles
    assert conventions(report)["fit"]["precision"] == precision


SEEDED = {
    "cost.half-times-m": (javascript, "linreg.js", "/ (2 * y.length)", "/ 2 * y.length"),
    "stop.at-the-threshold": (javascript, "linreg.js", "fall < threshold", "fall <= threshold"),
    "gradient.divides-by-n": (c, "linreg.c", "/= data.m", "/= data.n"),
    "training.one-step-too-few": (c, "linreg.c", "< max_iterations", "< max_iterations - 1"),
}


@pytest.mark.parametrize("mistake", SEEDED)
def test_a_seeded_mistake_is_named(mistake, examples):
    language, file, right, wrong = SEEDED[mistake]
    edit(examples / language.__name__ / file, right, wrong)
    assert mistake in mistakes(check(language(examples)))


def test_printing_stays_off_the_protocol(examples):
    edit(examples / "javascript/linreg.js", "return dot(r, r)", "console.log(r); return dot(r, r)")
    report = check(javascript(examples), laws=["cost.matches-formula"])
    assert report.conforms, report.summary


def test_the_npm_library_conforms_as_a_solver(examples):
    folder = examples / "javascript"
    install = ["npm", "install", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(install, cwd=folder, check=True)
    report = check([*javascript(examples), folder / "ml-regression.js"])
    assert report.conforms, report.summary
    assert "as a least-squares solver" in report.summary


def node_test(folder, **environment):
    command = ["node", "--test"]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )


def test_javascript_passes_the_vectors():
    run = node_test(EXAMPLES / "javascript")
    assert run.returncode == 0, run.stdout
    assert re.search(r"\bpass [1-9]", run.stdout)


def test_the_vectors_fail_wrong_javascript(examples):
    edit(examples / "javascript/linreg.js", "fall < threshold", "fall <= threshold")
    run = node_test(examples / "javascript", VECTORS=str(files("linreg_data") / "vectors"))
    assert run.returncode == 1
    assert re.search(r"(not ok \d+ -|✖) should_stop.at-the-threshold", run.stdout)
