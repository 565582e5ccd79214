"""`[tool.linreg-spec]` and `--config`."""

import pytest

from tests.binding.sources import COST, COST_LAW, FIT, FIT_LAW, MEAN_COST, NUMPY, WRONG_COST, save

TABLE = "[tool.linreg-spec]\n"
KNOWN = f'known-failures = {{"{COST_LAW}" = "kept for the old reports"}}'


@pytest.fixture
def check(run):
    def check(target, settings, law=COST_LAW):
        save("pyproject.toml", TABLE + settings)
        return run(f"check {target} --law {law}")

    return check


def test_the_project_above_the_file_gives_the_settings_and_is_named(run):
    save("project/pyproject.toml", TABLE + "strict = true")
    save("project/src/a.py", NUMPY + MEAN_COST)
    result = run(f"check project/src/a.py --law {COST_LAW}")
    assert result.status == 1
    assert "pyproject.toml" in result.out


@pytest.mark.parametrize("header", ["", TABLE, "\ufeff"], ids=["bare", "table", "marked"])
def test_config_takes_the_place_of_the_project(run, header):
    save("pyproject.toml", TABLE + "seed = 1\nstrict = true")
    save("mine.toml", header + "seed = 2")
    report = run(f"check absent.py --law {COST_LAW} --config mine.toml --json out.json").report
    assert (report["options"]["seed"], report["options"]["strict"]) == (2, False)


def test_the_command_line_overrides_only_what_it_gives(run):
    save("pyproject.toml", TABLE + "seed = 1\nstrict = true")
    report = run(f"check absent.py --law {COST_LAW} --seed 0 --json out.json").report
    assert (report["options"]["seed"], report["options"]["strict"]) == (0, True)


def test_roles_bind_a_function_whose_name_says_nothing(check):
    save("a.py", NUMPY + WRONG_COST + COST.replace("def cost", "def banana"))
    result = check("a.py -v", 'roles = {cost = "banana"}')
    assert result.status == 0
    assert "banana(theta, X, y)" in result.out


def test_a_role_pinned_to_nothing_is_not_checked(check):
    result = check("right.py", 'roles = {cost = "banana"}')
    assert result.status == 2
    assert "no function or class named banana" in result.out


@pytest.mark.parametrize(("target", "status"), [("mean.py", 0), ("right.py", 1)])
def test_a_pinned_convention_is_the_only_one_accepted(check, target, status):
    assert check(target, 'conventions = {cost = "mean"}').status == status


def test_arguments_are_given_to_the_code(check):
    fit = FIT.replace("iterations):\n    theta", "iterations, uphill=True):\n    theta")
    save("a.py", NUMPY + fit.replace("- alpha", "+ (alpha if uphill else -alpha)"))
    assert check("a.py", "", FIT_LAW).status == 1
    assert check("a.py", "arguments = {uphill = false}", FIT_LAW).status == 0


def test_an_argument_that_nothing_takes_is_named(check):
    result = check("right.py", "arguments = {minibatch = 1}")
    assert "minibatch" in result.out + result.err


@pytest.mark.parametrize(("role", "status"), [("cost", 0), ("fit", 2)])
def test_a_required_role_must_be_there(check, role, status):
    result = check("right.py", f'required-roles = ["{role}"]')
    assert result.status == status
    assert ("require a fit" in result.out) == bool(status)


def test_a_known_failure_is_quiet_but_the_headline_admits_it(check):
    save("a.py", NUMPY + WRONG_COST + FIT)
    result = check(f"a.py --law {FIT_LAW}", KNOWN)
    assert result.status == 0
    assert "1 known failure was let through" in result.out.splitlines()[0]
    assert "kept for the old reports" not in result.out
    assert "kept for the old reports" in check(f"a.py --law {FIT_LAW} -v", KNOWN).out


def test_a_known_failure_excuses_no_other(check):
    save("a.py", NUMPY + WRONG_COST + FIT.replace("- alpha", "+ alpha"))
    assert check(f"a.py --law {FIT_LAW}", KNOWN).status == 1


def test_a_known_failure_that_passes_is_reported(check):
    assert "listed as a known failure, but it passes" in check("right.py", KNOWN).out


def test_a_table_spelt_with_an_underscore_is_not_ignored(run):
    save("pyproject.toml", "[tool.linreg_spec]\nstrict = true")
    assert run(f"check mean.py --law {COST_LAW}").status != 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("stict = true", "did you mean strict?"),
        ('strict = "yes"', "strict must be true or false"),
        ("strict =", "not valid TOML"),
        ("seed = -1", "seed"),
        ("python = 3", "python must be text"),
        ('precision = "half"', "float32, float64"),
        ('laws = "cost"', "laws must be a list"),
        ('roles = {cots = "a"}', "did you mean cost?"),
        ('required-roles = ["fitt"]', "did you mean fit?"),
        ('conventions = {cost = "half-mean"}', "did you mean half mean?"),
        ('known-failures = {"cost.formula" = "why"}', "no law named 'cost.formula'"),
        (f'known-failures = ["{COST_LAW}"]', "known-failures must be a table"),
        ("version = 2", "version 1"),
    ],
)
def test_a_bad_setting_is_refused_with_its_file_and_its_cause(check, settings, message):
    result = check("right.py", settings)
    assert (result.status, result.out) == (2, "")
    assert "pyproject.toml" in result.err
    assert message in result.err
