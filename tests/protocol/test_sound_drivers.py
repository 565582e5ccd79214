"""What a sound driver may send, and that the schema describes what is really said."""

import json
from importlib.resources import files

import numpy as np
import pytest
from jsonschema import Draft202012Validator

from linreg_spec.binding.loading.channel import encode
from linreg_spec.checking.session import Session
from linreg_spec.checking.settings import Settings
from linreg_spec.laws.subject.roles import ROLES, SIGNATURES
from linreg_spec.results import Verdict

from .driver import NOT_FINITE, each_number

SCHEMA = json.loads((files("linreg_data") / "protocol.schema.json").read_text(encoding="utf-8"))
FORMULAS = [
    "model.matches-formula",
    "cost.matches-formula",
    "scaling.minmax-matches-formula",
    "training.first-steps",
]


def squeezed(value):
    if isinstance(value, dict):
        return {key: squeezed(item) for key, item in value.items()}
    return np.squeeze(value).tolist() if isinstance(value, list) else value


def as_column(reply):
    result = reply["result"]
    return reply | {"result": [[x] for x in result] if isinstance(result, list) else result}


HARMLESS = {
    "a scalar for a list of one, and a list for a matrix of one row or column": squeezed,
    "a column for a list": as_column,
    "numbers as strings": lambda reply: each_number(reply, str),
    "an empty error beside the result": lambda reply: {"error": ""} | reply,
    "keys of its own": lambda reply: reply | {"elapsed": 3},
    "a byte order mark and CRLF": lambda reply: f"\ufeff{json.dumps(reply)}\r\n".encode(),
}


@pytest.mark.parametrize("form", HARMLESS)
def test_harmless_forms(form, converse):
    changed = []

    def send(request, reply):
        sent = HARMLESS[form](reply)
        changed.append(sent != reply)
        return sent

    report = converse({"roles": ["model", "cost", "minmax", "fit"]}, send, laws=FORMULAS)
    assert report.conforms, report.summary
    assert report.counts["passed"] == len(FORMULAS)
    assert any(changed)


@pytest.mark.parametrize("nan", [None, float("nan"), "NaN", "nan"])
def test_every_spelling_of_nan_is_nan(nan, converse):
    report = converse(
        {"roles": "cost"},
        lambda request, reply: reply | {"result": nan} if request["call"] == "cost" else reply,
        laws=["cost.matches-formula"],
    )
    assert report.verdict == Verdict.FAILS
    assert np.isnan(float(report.failures("error")[0][1].actual))


def test_a_program_may_offer_one_role_and_log_freely(command):
    chatty = "serve(lambda call, reply: (print('x' * 10**5, file=sys.stderr), say(reply)))"
    report = Session(Settings(examples=2)).check_program(command(chatty))
    assert report.conforms, report.summary
    assert [bound.role for bound in report.bindings] == ["cost"]


@pytest.mark.parametrize(("domain", "widths"), [("ones-first", None), ("one-feature", {2})])
def test_a_declared_domain_is_kept_to(domain, widths, converse):
    sent = []

    def send(request, reply):
        sent.extend(request["args"].get("X", []))
        return reply

    greeting = {"roles": ["cost", "derivative", "fit", "solve"], "domain": domain}
    assert converse(greeting, send, examples=2).conforms
    assert {row[0] for row in sent} == {1}
    assert widths is None or {len(row) for row in sent} == widths


def validator(path=None):
    return Draft202012Validator({"$defs": SCHEMA["$defs"], "$ref": path} if path else SCHEMA)


def test_real_traffic_fits_the_schema(converse):
    Draft202012Validator.check_schema(SCHEMA)
    kinds = {}

    def send(request, reply):
        # One exchange of each kind: the validator is slow.
        special = any(word in json.dumps([request, reply]) for word in NOT_FINITE)
        kinds.setdefault((request["call"], *request["args"], *reply, special), (request, reply))
        return reply

    report = converse({"roles": list(ROLES)}, send, examples=2)
    assert report.conforms, report.summary
    assert {kind[0] for kind in kinds} == {"hello", "echo", *ROLES}
    assert any("error" in kind for kind in kinds) and any(kind[-1] for kind in kinds)
    for request, reply in kinds.values():
        validator().validate(request)
        validator().validate(reply)
        if "result" in reply:
            validator(f"#/$defs/{request['call']}/$defs/result").validate(reply["result"])


@pytest.mark.parametrize("role", ROLES)
def test_the_schema_names_each_argument(role):
    named = SCHEMA["$defs"][role]["$defs"]["args"]["properties"]
    optional = ["theta", "batch_size", "penalty", "momentum"] * (role == "fit")
    assert set(named) == {*SIGNATURES[role], *optional}


@pytest.mark.parametrize(
    "line",
    [
        {"id": 1},
        {"id": 1, "result": 0, "error": "both"},
        {"id": 1, "call": "cost", "args": {"X": [[1]], "y": [1]}},
        {"id": 1, "call": "zscore", "args": {"X": [1, 2]}},
    ],
)
def test_the_schema_refuses(line):
    assert not validator().is_valid(line)


def test_doubles_survive_the_trip():
    values = np.array([5e-324, -0.0, 0.1 + 0.2, 1.7976931348623157e308, np.inf, -np.inf, np.nan])
    line = json.loads(encode({"value": values}), parse_constant=pytest.fail)
    assert np.array(line["value"], dtype=float).tobytes() == values.tobytes()


def test_a_declared_count_of_features_is_all_that_it_is_given(converse):
    widths = set()

    def send(request, reply):
        widths.update(map(len, request["args"].get("X", [])))
        return reply

    report = converse({"roles": ["cost"], "features": 2}, send, laws=["cost"])
    assert report.conforms, report.summary
    assert widths == {3}
