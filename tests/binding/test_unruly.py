"""Code that hangs, crashes or makes a noise still gets a verdict."""

import sys

import pytest

from .sources import COST, COST_LAW, NUMPY, cost_that_first

pytestmark = pytest.mark.thorough

IMPORTS = NUMPY + "import ctypes, os, sys, time\n"
SEGFAULT = "ctypes.string_at(0)"
posix = pytest.mark.skipif(sys.platform == "win32", reason="signals")
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux refuses the allocation")


@pytest.mark.parametrize(
    "does",
    [
        pytest.param("time.sleep(600)", id="sleeps"),
        pytest.param("while True: print('step')", id="prints without end"),
        pytest.param("while True: os.write(1, b'step' * 999)", id="writes without end"),
    ],
)
def test_a_call_that_never_returns_fails(check, does):
    report = check(IMPORTS + cost_that_first(does), timeout=0.5)
    assert report.verdict == "fails"
    assert "did not return within 0.5 s" in report.summary
    assert len(repr(report)) < 3000


def test_a_call_that_is_always_slow_is_not_taken_for_endless(check):
    waits = "import threading\nthreading.Event().wait(0.2 if len(y) > 1 else 600)"
    report = check(IMPORTS + cost_that_first(waits), timeout=1, laws=[COST_LAW])
    assert report.verdict == "not checked"
    assert "did not return within 1 s" in report.summary


@pytest.mark.parametrize(
    ("does", "cause"),
    [
        pytest.param(SEGFAULT, "Segmentation fault", marks=posix),
        ("sys.exit(0)", "SystemExit"),
        ("os._exit(0)", "exit status 0"),
        ("cost(theta, X, y)", "RecursionError"),
        # Never touched, so it would cost nothing even if it were granted.
        pytest.param("np.empty(5 * 2**30, dtype='u1')", "MemoryError", marks=linux),
    ],
)
def test_a_call_that_dies_fails_with_its_cause(check, does, cause):
    report = check(IMPORTS + cost_that_first(does))
    assert report.verdict == "fails"
    assert cause in report.summary
    assert "Traceback" not in repr(report)


def test_a_crash_costs_only_the_function_that_crashed(check):
    model = "def model(theta, X):\n    os._exit(1)\n"
    scaler = "def zscore(X):\n    return (X - X.mean(0)) / X.std(0)\n"
    laws = ["model.matches-formula", "scaling.zscore-matches-formula"]
    report = check(IMPORTS + model + scaler, laws=laws)
    assert [law.outcome for law in report.laws] == ["failed", "passed"]


@posix
def test_a_script_that_crashes_is_not_checked(check):
    report = check(f"{IMPORTS}{SEGFAULT}\n{COST}")
    assert report.verdict == "not checked"
    assert "while its script ran (Segmentation fault)" in report.summary


def test_a_statement_that_hangs_is_ended_and_the_script_goes_on(check):
    report = check(f"{IMPORTS}time.sleep(600)\n{COST}", timeout=0.5)
    assert report.conforms
    assert "--timeout" in report.notes[0]


def test_code_that_asks_for_input_is_told_so(check):
    report = check(NUMPY + cost_that_first("name = input('Who? ')"))
    assert report.verdict == "not checked"
    assert "input" in report.summary


def test_what_it_prints_is_neither_shown_nor_taken_for_a_reply(check, capfd):
    noise = """os.write(1, b'{"id": 2, "result": 0}\\n' * 999); print('loss', file=sys.stderr)"""
    assert check(IMPORTS + cost_that_first(noise))
    assert capfd.readouterr() == ("", "")


def test_code_that_is_slow_only_on_large_cases_conforms_and_is_told_so(check):
    report = check(IMPORTS + cost_that_first("time.sleep(600 * (len(y) > 500))"), timeout=0.5)
    assert report.conforms
    assert "too slow" in next(law.note for law in report.laws if law.id == COST_LAW)
