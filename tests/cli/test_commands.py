"""The commands that check nothing, and what they all share."""

import shlex
from importlib.metadata import version

import pytest

from linreg_spec.cli import COMMANDS, build_parser
from linreg_spec.laws import LAWS


def laws_named_in(text):
    return [word for word in text.split() if word in LAWS]


def test_version_is_that_of_the_distribution(run):
    result = run("--version")
    assert (result.status, result.out) == (0, f"linreg-spec {version('linreg-spec')}\n")


def test_no_command_lists_the_commands_and_is_not_green(run):
    result = run("")
    assert result.status == 2
    assert set(COMMANDS) <= set(result.out.split())


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_examples_that_parse(run, command):
    result = run(f"{command} --help")
    lines = [line for line in result.out.splitlines() if line.startswith("  linreg-spec ")]
    examples = [build_parser().parse_args(shlex.split(line)[1:]) for line in lines]
    assert result.status == 0
    assert {example.run for example in examples} == {COMMANDS[command].run}


def test_laws_lists_every_law_in_order(run):
    result = run("laws")
    assert result.status == 0
    assert laws_named_in(result.out) == list(LAWS)


def test_laws_explains_one_law_without_raw_latex(run):
    result = run("laws cost.matches-formula")
    assert result.status == 0
    assert "half the mean squared residual" in result.out
    assert "J(θ)" in result.out
    assert "\\" not in result.out
    assert "cost.is-never-negative" not in result.out


def test_laws_explains_a_whole_chapter(run):
    assert {law for law in LAWS if law.startswith("stop.")} <= set(run("laws stop").out.split())


def test_a_misspelt_law_gets_the_nearest_id(run):
    result = run("laws cost.match-formula")
    assert result.status == 2
    assert "did you mean cost.matches-formula?" in result.err
