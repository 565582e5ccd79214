"""The verdicts of `check`, and the options that bear on them."""

import pytest

from linreg_spec.laws import LAWS
from tests.binding.sources import COST, COST_LAW, NUMPY, cost_that_first, save


def test_no_target_checks_the_reference(run):
    result = run("check --strict")
    assert result.status == 0
    assert result.out.startswith("CONFORMS  linreg_reference")
    assert "could not run" not in result.out


@pytest.mark.parametrize(
    ("target", "status", "verdict"),
    [
        ("right.py", 0, "CONFORMS"),
        ("wrong.py", 1, "FAILS"),
        ("absent.py", 2, "NOT CHECKED"),
        ("absent", 2, "NOT CHECKED"),
    ],
)
def test_the_verdict_comes_first_and_sets_the_exit_status(run, target, status, verdict):
    result = run(f"check {target} --law {COST_LAW}")
    assert (result.status, result.err) == (status, "")
    assert result.out.startswith(f"{verdict}  {target}: ")
    assert "\x1b" not in result.out


def test_the_counterexample_bears_out_the_diagnosis(run):
    report = run(f"check wrong.py --law {COST_LAW} --json out.json").report
    [failure] = report["laws"][0]["failures"]
    m = len(failure["inputs"]["y"])
    assert "m² times too large" in failure["diagnosis"]["summary"]
    assert m > 1
    assert failure["actual"] == pytest.approx(m**2 * failure["expected"], rel=1e-12)


def test_the_printed_call_gives_the_printed_value(run):
    result = run(f"check wrong.py --law {COST_LAW} --json out.json -v")
    [failure] = result.report["laws"][0]["failures"]
    namespace = {}
    with open("wrong.py") as file:
        exec(file.read(), namespace)
    assert f">>> {failure['call']}" in result.out
    assert eval(failure["call"], namespace) == failure["actual"]


def test_law_takes_ids_and_chapters_and_the_verdict_admits_the_choice(run):
    result = run("check right.py --law cost --law hygiene.arguments-stay --json out.json")
    chosen = [law for law in LAWS if law.startswith("cost.")] + ["hygiene.arguments-stay"]
    assert [law["id"] for law in result.report["laws"]] == chosen
    assert "only the laws that were asked for" in result.out


def test_laws_that_do_not_apply_are_not_green(run):
    assert run("check right.py --law stop").status == 2


def test_strict_accepts_only_the_conventions_of_the_reference(run):
    lenient, strict = (run(f"check mean.py --law {COST_LAW} {flag}") for flag in ("-v", "--strict"))
    assert (lenient.status, strict.status) == (0, 1)
    assert "cost mean" in lenient.out
    assert "half mean" in strict.out.splitlines()[0]


def test_strict_turns_a_warning_into_a_failure(run):
    save("a.py", NUMPY + cost_that_first("X, y[:] = -X, -y"))
    line = f"check a.py --law {COST_LAW} --law hygiene.arguments-stay"
    lenient, strict = run(line), run(f"{line} --strict")
    assert "warning" in lenient.out
    assert (lenient.status, strict.status) == (0, 1)


@pytest.mark.parametrize(
    ("options", "status"),
    [("", 0), ("--strict", 1), ("--strict --precision float32", 0), ("--precision float64", 1)],
)
def test_float32_is_identified_and_under_strict_must_be_declared(run, options, status):
    save("single.py", NUMPY + COST.replace("return ", "return np.float32(").rstrip() + ")\n")
    result = run(f"check single.py -v --law {COST_LAW} {options}")
    assert result.status == status
    assert "float32" in result.out


def test_a_seed_gives_the_same_report_and_another_seed_other_examples(run):
    first, again, other = (
        run(f"check right.py --law cost --seed {seed} --json out.json").report for seed in (1, 1, 2)
    )
    assert first == again
    assert first["laws"] != other["laws"]


def test_examples_sets_how_many_are_tried(run):
    few, many = (
        run(f"check right.py --law {COST_LAW} --examples {n} --json out.json").report["laws"][0]
        for n in (20, 200)
    )
    assert few["examples"] < 100 < many["examples"]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--law cots", "did you mean cost?"),
        ("--seed -1", "seed"),
        ("--timeout 0", "timeout"),
        ("--timeout nan", "timeout"),
        ("--examples 0", "--examples"),
        ("--jobs 0", "--jobs"),
        ("--precision float16", "--precision"),
        ("--exec node", "not both"),
        ("--python absent", "no interpreter"),
        ("--config absent.toml", "absent.toml"),
        ("--replay absent.json", "absent.json"),
        ("--alpha 0.1", "--data"),
        ("--data flats.csv", "--target"),
        ("--data flats.csv --target price --alpha -1", "--alpha"),
    ],
)
def test_a_wrong_command_is_refused_before_any_check(run, options, named):
    result = run(f"check right.py --law {COST_LAW} {options}")
    assert (result.status, result.out) == (2, "")
    assert named in result.err
