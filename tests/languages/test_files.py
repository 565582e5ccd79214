"""Files in Octave, R and JavaScript, as they are. These need octave-cli, Rscript and node."""

import csv
import shutil
import subprocess
from pathlib import Path

import pytest

from linreg_spec import check as check_with
from linreg_spec.cli import main
from linreg_spec.results import exit_status
from tests.conftest import ROOT

HERE = Path(__file__).parent
LINES = (HERE / "cases.tsv").read_text(encoding="utf-8").splitlines()
CASES = {row["case"]: row["exit"].split() for row in csv.DictReader(LINES, delimiter="\t")}
# `{}` is a statement, and the factor is wrong in each.
COSTS = {
    "cost.m": "function J = cost(X, y, theta)\n {}\n J = sum((X*theta - y).^2) / 2 * rows(X);\nend",
    "cost.R": "cost <- function(X, y, theta) {{\n {}\n sum((X %*% theta - y)^2) / 2 * nrow(X)\n}}",
    "cost.js": "function cost(X, y, theta) {{\n {}\n const r = X.map((x, i) => "
    "x.reduce((s, v, j) => s + v * theta[j], -y[i]));\n"
    " return r.reduce((s, e) => s + e * e, 0) / 2 * y.length\n}}",
}


def check(path, **settings):
    # A long limit, so that a busy machine does not change a verdict.
    return check_with(path, **{"timeout": 60, **settings})


def mistake(report):
    assert report.verdict == "fails", report.summary
    return report.failures("error")[0][1].diagnosis.mistake


def cost(folder, name, statement=""):
    (folder / name).write_text(COSTS[name].format(statement), encoding="utf-8")
    return folder / name


@pytest.mark.parametrize("name", CASES)
def test_each_case_gets_its_verdict(name):
    report = check(HERE / "cases" / name)
    assert str(exit_status([report])) in CASES[name], report.summary


@pytest.mark.parametrize(
    ("name", "verdict", "words"),
    [
        ("records_and_options.js", "conforms", ""),
        ("class_as_module.mjs", "conforms", ""),
        ("cost_for_two_features.js", "conforms", ""),
        ("step_on_globals.js", "conforms", "descent_step"),
        ("predicts_one_number.js", "conforms", "model"),
        ("sumsDownColumns.m", "conforms", "derivative"),
        ("resultNeverSet.m", "conforms", "cost"),
        ("frame_and_inner_cost.R", "conforms", ""),
        ("passes_its_row_count.R", "conforms", ""),
        ("keeps_each_theta_in_a_list.R", "conforms", ""),
        ("plotsAndPrompts.m", "conforms", ""),
        ("global_count_one_short.R", "fails", "m − 1"),
        ("wrong_cost_only_printed.js", "fails", "summed before they are squared"),
        ("steps_through_helpers.js", "fails", "sign"),
        ("script_loop.R", "conforms", "its run is batch gradient descent"),
        ("scriptLoopClimbs.m", "fails", "the loop: the gradient has the wrong sign"),
        ("own_rate_diverges.R", "fails", "the rate 0.1 is above the limit"),
        ("data_is_missing.R", "conforms", ""),
        ("takes_a_formula.R", "conforms", ""),
        ("formula_climbs.R", "fails", "sign"),
        ("made_for_three_columns.R", "conforms", ""),
        ("data_from_a_setter.js", "conforms", ""),
        ("predicts_one_row.js", "conforms", "model"),
        ("trains_on_a_click.js", "conforms", "descent_step"),
        ("rounds_its_answer.js", "conforms", "solver"),
        ("solver_in_an_object.js", "conforms", "solver"),
        ("script_loop_beside_cost.R", "not checked", "'theta' not found"),
        ("step_in_a_timer.js", "not checked", "callback3 (line 3)"),
    ],
)
def test_each_style_gets_its_verdict(name, verdict, words):
    report = check(HERE / "styles" / name)
    assert report.verdict == verdict and words in report.summary, report.summary


def test_a_place_for_an_intercept_is_not_a_frozen_intercept():
    report = check(HERE / "styles/placeForAnIntercept.m")
    assert report.verdict != "fails", report.summary


def test_each_function_of_a_course_folder_is_checked_in_its_own_layout():
    report = check(ROOT / "examples/octave/course")
    assert report.conforms, report.summary
    domains = {one.function: one.conventions.get("domain") for one in report.bindings}
    assert domains.keys() == {path.stem for path in ROOT.glob("examples/octave/course/*.m")}
    assert (domains["gradientDescent"], domains["gradientDescentMulti"]) == ("one feature", "any X")


@pytest.mark.parametrize(
    ("named", "file", "right", "wrong"),
    [
        ("cost.square-of-the-sum", "computeCostMulti.m", "errors' * errors", "sum(errors)^2"),
        ("step.one-at-a-time", "gradientDescent.m", "errors .*", "(X * theta - y) .*"),
    ],
)
def test_a_mistake_in_one_form_of_the_course_is_named(named, file, right, wrong, tmp_path):
    path = shutil.copytree(ROOT / "examples/octave/course", tmp_path / "ex 1") / file
    path.write_text(path.read_text(encoding="utf-8").replace(right, wrong), encoding="utf-8")
    assert mistake(check(path)) == named


def test_the_example_in_r_conforms():
    assert main(["check", str(ROOT / "examples/r/descent.R"), "--timeout", "60"]) == 0


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("cost.m", ["octave-cli", "--norc", "--eval", "disp({})"]),
        ("cost.R", ["Rscript", "-e", "source('cost.R'); cat({})"]),
        ("cost.js", ["node", "-p", "eval(fs.readFileSync('cost.js', 'utf8')); {}"]),
    ],
)
def test_the_call_to_paste_gives_what_the_report_says(name, command, tmp_path):
    failure = check(cost(tmp_path, name), laws=["cost.matches-formula"]).failures("error")[0][1]
    pasted = [word.format(failure.call) for word in command]
    done = subprocess.run(pasted, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert float(done.stdout) == failure.actual != failure.expected


@pytest.mark.parametrize("name", COSTS)
def test_a_file_as_windows_saves_it_is_the_same_file(name, tmp_path):
    remark = {"cost.m": "%", "cost.R": "#", "cost.js": "//"}[name] + " coût θ"
    path = tmp_path / 'it\'s "mine"' / f"cost.{name[5:].swapcase()}"
    path.parent.mkdir()
    path.write_text(COSTS[name].format(remark), encoding="utf-16", newline="\r\n")
    assert mistake(check(path, laws=["cost.matches-formula"])) == "cost.half-times-m"


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("cost.m", "save('data.txt', 'X'); f = fopen('{}', 'w'); if f > 0, fclose(f); end"),
        ("cost.R", "write(1, 'data.txt'); try(write(1, '{}'), silent = TRUE)"),
        (
            "cost.js",
            "for (f of ['data.txt', '{}']) try {{ require('fs').truncateSync(f) }} catch {{}}",
        ),
    ],
)
def test_no_file_changes(name, statement, tmp_path):
    (data := tmp_path / "data.txt").write_text("1,2")
    report = check(cost(tmp_path, name, statement.format(data)), laws=["cost.matches-formula"])
    assert mistake(report) == "cost.half-times-m"
    assert {path.name for path in tmp_path.iterdir()} == {name, "data.txt"}
    assert data.read_text() == "1,2"


@pytest.mark.parametrize(
    ("name", "statement", "advice"),
    [
        ("cost.m", "X = zscore_of_a_toolbox(X);", "put what it needs beside it"),
        ("cost.m", "pkg load absent", "absent is not installed"),
        ("cost.R", "library(absent); X <- tidy(X)", 'install.packages("absent")'),
        ("cost.js", "X = require('absent').tidy(X);", "npm install absent"),
        ("cost.m", "X = (;", "(line 2) was not checked: it could not be read as Octave"),
        ("cost.R", "X <- (;", "(line 2) was not checked: it could not be read as R"),
        ("cost.js", "X = (;", "(line 2) was not checked: it could not be read as JavaScript"),
    ],
)
def test_what_cannot_run_is_not_checked(name, statement, advice, tmp_path):
    report = check(cost(tmp_path, name, statement))
    assert report.verdict == "not checked" and advice in report.summary, report.summary


@pytest.mark.parametrize(
    ("name", "statement", "words"),
    [
        ("cost.m", "exit(3);", "ended its process"),
        ("cost.R", "quit(status = 3)", "ended its process"),
        ("cost.js", "while (true) {}", "did not return"),
    ],
)
def test_a_call_that_never_returns_is_the_codes_fault(name, statement, words, tmp_path):
    report = check(cost(tmp_path, name, statement), timeout=2 if "while" in statement else 60)
    assert report.verdict == "fails" and words in report.summary, report.summary


def test_subfunctions_of_one_name_are_kept_apart(tmp_path):
    text = "function J = f(X, y, theta)\n J = total(X*theta - y, rows(X));\n"
    text += "function s = total(r, m)\n s = sumsq(r) / {};\n"
    (tmp_path / "costA.m").write_text(text.format("2 * m"))
    (tmp_path / "costB.m").write_text(text.format("(2 * m)"))
    report = check(tmp_path, laws=["cost.matches-formula"])
    failed = {failure.function for _, failure in report.failures("error")}
    assert "costA" in failed and "costB" not in failed


def test_a_class_is_marked_whatever_its_languages(tmp_path):
    folder, marks, settings = (tmp_path / name for name in ("class", "marks.csv", "marks.toml"))
    shutil.copytree(HERE / "cases/octave_one_feature", folder / "ann")
    shutil.copy(HERE / "cases/residual_reversed.R", folder / "bob.R")
    shutil.copy(HERE / "cases/cost_times_m.js", folder / "cy.js")
    settings.write_text("timeout = 60\n[marks]\ncost = 2\nfit = 3\n")
    assert main(["mark", str(folder), "--config", str(settings), "--csv", str(marks)]) == 0
    rows = csv.DictReader(marks.read_text(encoding="utf-8-sig").splitlines())
    assert {row["student"]: row["score"] for row in rows} == {"ann": "5", "bob": "2", "cy": "0"}
