"""A broken driver is "not checked", and the report shows both sides of the conversation."""

import pytest

from linreg_spec.checking.session import Session
from linreg_spec.checking.settings import Settings
from linreg_spec.cli import main
from linreg_spec.numerics.precision import FLOAT32
from linreg_spec.results import Verdict

from .driver import each_number

pytestmark = pytest.mark.thorough


def on(call, action):
    return f"serve(lambda call, reply: {action} if call == {call!r} else say(reply))"


def assert_not_checked(report, hint, call, reply):
    assert report.verdict == Verdict.NOT_CHECKED
    assert hint in report.summary
    assert f'"call":"{call}"' in report.conversation.request
    assert reply in report.conversation.reply
    assert "ready" in report.conversation.stderr
    assert not report.laws


PROGRAMS = {
    "exits at once": ("sys.exit('ready')", "exit status 1", "hello", ""),
    "exits later": (on("cost", "sys.exit(3)"), "exit status 3", "cost", ""),
    "is killed": (on("cost", "os.kill(os.getpid(), 9)"), "Killed", "cost", ""),
    "stray output": (
        on("cost", "(print('J = 3'), say(reply))"),
        "send other output to stderr",
        "cost",
        "J = 3",
    ),
    "oversized": (on("cost", "print('7' * 2**26)"), "longer than the limit", "cost", "777"),
}
# Only these wait for their time limit.
SILENT = {
    "silence": (on("cost", "None"), ""),
    "unflushed": ("out = open(1, 'w')\n" + on("cost", "print(json.dumps(reply), file=out)"), ""),
    "no newline": (on("cost", "os.write(1, json.dumps(reply).encode())"), '"result"'),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_that_breaks_off(name, command):
    source, *expected = PROGRAMS[name]
    assert_not_checked(Session().check_program(command(source)), *expected)


@pytest.mark.parametrize("name", SILENT)
def test_a_program_that_falls_silent(name, command):
    source, reply = SILENT[name]
    report = Session(Settings(timeout=2)).check_program(command(source))
    assert_not_checked(report, "newline and flush your output", "cost", reply)


def test_a_missing_command(tmp_path):
    report = Session().check_program(str(tmp_path / "absent"))
    assert report.verdict == Verdict.NOT_CHECKED
    assert "absent could not be started" in report.summary


def test_the_command_line_shows_the_conversation(command, capsys):
    assert main(["check", "--exec", command(PROGRAMS["stray output"][0])]) == 2
    shown = capsys.readouterr().out
    assert all(text in shown for text in ("NOT CHECKED", '"call":"cost"', "J = 3", "ready"))


@pytest.mark.parametrize(
    ("greeting", "hint"),
    [
        ({"protocol": 2}, '"protocol": 1'),
        ({"roles": []}, '"roles" in its greeting must be among: fit'),
        ({"roles": ["computeCost"]}, '"roles" in its greeting must be among: fit'),
        ({"precision": "single"}, "float64, float32"),
        ({"domain": ["any", "one-feature"]}, "just one of"),
        ({"features": 0}, "from 1 to 30"),
        ({"fit_takes": ["alpha"]}, '"max_iterations"'),
    ],
)
def test_a_wrong_greeting(greeting, hint, converse):
    report = converse({"roles": ["cost"]} | greeting, lambda request, reply: reply)
    assert_not_checked(report, hint, "hello", '"roles"')


@pytest.mark.parametrize(
    ("call", "send", "hint", "shown"),
    [
        ("hello", lambda reply: {"id": 1, "error": "unknown"}, "with an error", "unknown"),
        ("echo", lambda reply: {"id": 2, "error": "unknown"}, "`echo` must return", "unknown"),
        ("cost", lambda reply: b'{"id": 3, "result": 1,}\n', "not one JSON object", "1,}"),
        ("cost", lambda reply: b'{"id": 3, "result": -nan}\n', '"NaN"', "-nan"),
        ("cost", lambda reply: b"{\n", "on one line", "{"),
        ("cost", lambda reply: reply | {"id": 99}, '"id", 3', "99"),
        ("cost", lambda reply: {"id": 3, "value": 1}, 'neither "result" nor "error"', "value"),
        ("cost", lambda reply: reply | {"result": {"J": 1}}, "is not a number", '"J"'),
    ],
)
def test_a_malformed_reply(call, send, hint, shown, converse):
    report = converse(
        {"roles": ["cost"]},
        lambda request, reply: send(reply) if request["call"] == call else reply,
    )
    assert_not_checked(report, hint, call, shown)


@pytest.mark.parametrize(
    ("precision", "form"),
    [("float64", ".16g"), ("float64", ".17f"), ("float64", ".4f"), ("float32", ".8g")],
)
def test_too_few_digits(precision, form, converse):
    report = converse(
        {"roles": ["cost"], "precision": precision},
        lambda request, reply: each_number(reply, lambda x: float(format(x, form))),
    )
    assert_not_checked(report, "17 significant digits", "echo", "0.3333")


def test_float32_that_is_not_declared(converse):
    report = converse(
        {"roles": ["cost"]},
        lambda request, reply: each_number(reply, lambda x: float(FLOAT32.cast(x))),
    )
    assert_not_checked(report, 'declare "precision": "float32"', "echo", "0.3333")


def test_the_same_error_for_every_call_is_not_wrong_mathematics(converse):
    def send(request, reply):
        own = request["call"] in ("hello", "echo")
        return reply if own else {"id": request["id"], "error": "KeyError: 'arguments'"}

    report = converse({"roles": ["cost", "fit"]}, send)
    assert_not_checked(report, "every call with the same error", "cost", "KeyError")
