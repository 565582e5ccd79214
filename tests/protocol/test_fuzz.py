"""No reply gives a traceback or a hang."""

import json

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from linreg_spec.binding.loading.channel import parse_reply
from linreg_spec.laws.subject.roles import ROLES
from linreg_spec.reports import json_file, terminal
from linreg_spec.results import Verdict

from .driver import NOT_FINITE, each_number

pytestmark = pytest.mark.thorough

KEYS = ["id", "result", "error", "kind", "via", "theta", "costs", "converged", "predictions"]
KEYS += ["scaled", "offset", "scale", "protocol", "roles", "precision", "domain", "fit_takes"]
WORDS = [*ROLES, *NOT_FINITE, "float32", "one-feature", "alpha", "max_iterations", "\ud800", ""]
NUMBERS = st.floats() | st.sampled_from([0, 1, -1, 1e308, -1e308, 1e160, 5e-324, 10**400])
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | st.sampled_from(WORDS) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3)
# A few laws for each role keep a check short.
LAWS = [
    "model.matches-formula",
    "cost.matches-formula",
    "derivative.matches-formula",
    "derivative.loop-and-matrix-agree",
    "step.matches-formula",
    "stop.on-a-small-fall",
    "training.history-is-the-cost",
    "least-squares.solves-the-normal-equations",
    "scaling.statistics-undo-it",
    "scaling.new-rows-use-training-statistics",
]
# A check draws its own examples with Hypothesis.
CHECKING = settings(suppress_health_check=[HealthCheck.nested_given])


@given(st.binary() | (VALUES | OBJECTS.map({"id": 1}.__or__)).map(json.dumps).map(str.encode))
@example(b"[" * 10**6)
@example(b'{"id": 1, "result": ' + b"9" * 10**5 + b"}")
@example(b"\xff\xfe{")
def test_the_parser_gives_a_reply_or_advice(line):
    try:
        reply = parse_reply(line, 1)
    except ValueError as advice:
        assert str(advice).startswith("its reply")
    else:
        assert reply["id"] == 1
        assert "result" in reply or reply["error"] is not None


def assert_reported(report):
    assert report.summary
    assert report.verdict.upper() in terminal.full(report).plain
    assert json.loads(json_file.render([report]))["reports"][0]["verdict"] == report.verdict


@settings(CHECKING, max_examples=60)
@given(OBJECTS)
def test_any_greeting(converse, greeting):
    sound = {"roles": ["should_stop"]}
    assert_reported(converse(sound | greeting, lambda _, reply: reply, laws=LAWS, examples=1))


def _within(changes):
    def change(reply):
        result = reply.get("result")
        return reply | {"result": result | changes if isinstance(result, dict) else changes}

    return change


DAMAGE = st.one_of(
    VALUES.map(lambda value: lambda reply: reply | {"result": value}),
    VALUES.map(lambda value: lambda reply: {"id": reply["id"], "error": value}),
    OBJECTS.map(lambda changes: lambda reply: reply | changes),
    OBJECTS.map(_within),
    NUMBERS.map(lambda number: lambda reply: each_number(reply, lambda _: number)),
    st.binary().map(lambda line: lambda reply: line + b"\n"),
)


@settings(CHECKING, max_examples=60)
@given(st.sampled_from(ROLES), DAMAGE, st.integers(1, 30), st.booleans())
def test_any_reply_at_any_time(converse, role, damage, first, lasting):
    def send(request, reply):
        hit = request["id"] >= first if lasting else request["id"] == first
        return damage(reply) if hit else reply

    assert_reported(converse({"roles": [role]}, send, laws=LAWS, examples=1))


@settings(CHECKING, max_examples=24)
@given(st.sampled_from(ROLES), VALUES)
def test_a_constant_reply_never_conforms(converse, role, value):
    report = converse(
        {"roles": [role]},
        lambda request, reply: reply | {"result": value} if request["call"] == role else reply,
        laws=LAWS,
    )
    assert report.verdict != Verdict.CONFORMS


@pytest.mark.parametrize(
    ("role", "first", "damage"),
    [
        ("fit", 23, lambda reply: b"\n"),
        ("fit", 3, lambda reply: each_number(reply, lambda _: 1e308)),
        ("solve", 12, lambda reply: each_number(reply, lambda _: 0.0)),
        ("zscore", 20, lambda reply: each_number(reply, lambda _: 1e308)),
    ],
)
def test_a_program_that_goes_wrong_midway(converse, role, first, damage):
    report = converse(
        {"roles": [role]},
        lambda request, reply: damage(reply) if request["id"] >= first else reply,
        examples=1,
    )
    assert_reported(report)
    assert not report.conforms
