import json
from dataclasses import fields, is_dataclass
from importlib.resources import files

import pytest
from jsonschema import Draft202012Validator

from linreg_spec import results
from linreg_spec.laws.law import Level
from linreg_spec.reports import json_file
from tests.conftest import ROOT
from tests.reports import samples

SCHEMA = json.loads(files("linreg_data").joinpath("report.schema.json").read_text("utf-8"))
VALIDATOR = Draft202012Validator(SCHEMA)
DEFINITIONS = SCHEMA["$defs"]


def document(*reports):
    return json.loads(json_file.render(reports), parse_constant=pytest.fail)


def test_the_schema_is_a_schema():
    Draft202012Validator.check_schema(SCHEMA)


def test_real_reports_follow_the_schema():
    reports = samples.whole_class()
    assert {report.verdict for report in reports} == set(results.Verdict)
    assert any(report.conversation for report in reports)
    VALIDATOR.validate(document(*reports))


def test_a_report_saved_by_the_first_release_follows_the_schema():
    VALIDATOR.validate(json.loads((ROOT / "tests/reports/files/saved-by-0.1.0.json").read_bytes()))


def test_numbers_that_json_lacks_are_strings():
    written = document(samples.diverging())
    assert written["reports"][0]["curves"]["path"][-2:] == [["Infinity", "-Infinity"], ["NaN"] * 2]
    VALIDATOR.validate(written)


def test_the_schema_has_the_fields_of_the_result_model():
    models = {name: value for name, value in vars(results).items() if is_dataclass(value)}
    assert models.keys() == DEFINITIONS.keys() - {"number"}
    for name, model in models.items():
        names = {field.name for field in fields(model)}
        properties = DEFINITIONS[name]["properties"]
        added = {key for key, one in properties.items() if "Since 0." in one.get("description", "")}
        assert properties.keys() == names
        assert set(DEFINITIONS[name]["required"]) == names - added


@pytest.mark.parametrize(
    ("model", "field", "choices"),
    [
        ("Report", "verdict", results.Verdict),
        ("LawResult", "outcome", results.Outcome),
        ("LawResult", "level", Level),
    ],
)
def test_the_schema_has_the_choices_of_the_result_model(model, field, choices):
    assert set(DEFINITIONS[model]["properties"][field]["enum"]) == set(choices)


@pytest.mark.parametrize(
    ("change", "valid"),
    [({"added_later": 1}, True), ({"verdict": "fine"}, False), ({"laws": [{}]}, False)],
)
def test_the_schema_allows_additions_but_not_nonsense(change, valid):
    written = document(samples.checked("wrong"))
    written["reports"][0] |= change
    assert VALIDATOR.is_valid(written) == valid
