"""The examples, run for real. These need node, npm, octave-cli, a C compiler and cJSON."""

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


def octave(examples):
    folder = examples / "octave"
    return ["octave-cli", "--quiet", "--norc", folder / "driver.m", folder / "course"]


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
        (octave, {"cost", "fit", "solve", "zscore"}, "float64"),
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


@pytest.mark.parametrize(
    ("mistake", "form", "file", "right", "wrong"),
    [
        (
            "cost.square-of-the-sum",
            "multi",
            "computeCostMulti.m",
            "errors' * errors",
            "sum(errors)^2",
        ),
        ("step.one-at-a-time", "single", "gradientDescent.m", "errors .*", "(X * theta - y) .*"),
    ],
)
def test_a_seeded_mistake_in_one_octave_form(mistake, form, file, right, wrong, examples):
    edit(examples / "octave/course" / file, right, wrong)
    assert check(octave(examples)).verdict == Verdict.FAILS
    assert mistake in mistakes(check([*octave(examples), form]))


@pytest.mark.parametrize(
    ("removed", "domain"),
    [(["computeCost", "gradientDescent"], "first column ones"), (["*Multi"], "one feature")],
)
def test_octave_takes_either_form_alone(removed, domain, examples):
    for name in removed:
        for file in list((examples / "octave/course").glob(f"{name}.m")):
            file.unlink()
    report = check(octave(examples), examples=4)
    assert report.conforms, report.summary
    assert domain in conventions(report)["fit"]["domain"]


def test_octave_can_leave_an_unfinished_form_out(examples):
    edit(examples / "octave/course/computeCostMulti.m", "(errors' * errors)", "0")
    assert check(octave(examples), laws=["cost"]).verdict == Verdict.FAILS
    assert check([*octave(examples), "single"], laws=["cost"]).conforms


@pytest.mark.parametrize(
    ("language", "file", "quiet", "loud"),
    [
        (octave, "course/computeCostMulti.m", "- y;", "- y\n  fprintf('%d rows', m);"),
        (javascript, "linreg.js", "return dot(r, r)", "console.log(r); return dot(r, r)"),
    ],
)
def test_printing_stays_off_the_protocol(language, file, quiet, loud, examples):
    edit(examples / language.__name__ / file, quiet, loud)
    report = check(language(examples), laws=["cost.matches-formula"])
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
