"""One JSON file for each role, and one for each other method."""

import json
from pathlib import Path

from linreg_spec.laws.subject.roles import Arguments
from linreg_spec.mistakes import METHOD_MISTAKES, MISTAKES
from linreg_spec.numerics.json_numbers import plain
from linreg_spec.vectors import methods
from linreg_spec.vectors.cases import CASES, Case
from linreg_spec.vectors.expecting import expectation
from linreg_spec.vectors.exposing import exposed

FORMAT, VERSION = "linreg-spec-vectors", 1


def vector_files() -> dict[str, str]:
    """The text of each file, by its name."""
    roles = dict.fromkeys(case.role for case in CASES)
    documents = {role: _document("role", role, _records(role)) for role in roles}
    documents |= {
        name: _document("method", name, methods.records(name)) for name in methods.METHODS
    }
    return {f"{name}.json": _text(document) + "\n" for name, document in documents.items()}


def is_vector_file(path: Path) -> bool:
    try:
        return bool(json.loads(path.read_bytes())["format"] == FORMAT)
    except (ValueError, TypeError, KeyError, RecursionError):
        return False


def _document(kind: str, name: str, cases: list[Arguments]) -> Arguments:
    known = MISTAKES | METHOD_MISTAKES
    mistakes = [known[id] for id in sorted({id for case in cases for id in case["exposes"]})]
    return {
        "format": FORMAT,
        "version": VERSION,
        kind: name,
        "cases": cases,
        "mistakes": {mistake.id: mistake.title.format(p=mistake.typical) for mistake in mistakes},
    }


def _records(role: str) -> list[Arguments]:
    return [_record(case) for case in CASES if case.role == role]


def _record(case: Case) -> Arguments:
    record: Arguments = {"id": f"{case.role}.{case.name}", "level": case.level, "args": case.args}
    record |= {"raises": True} if case.raises else expectation(case)
    return record | {"exposes": sorted(mistake.id for mistake in exposed(case.role, record))}


def _text(value: object, indent: str = "") -> str:
    """A line for each key, where `json.dumps` would give one to each number."""
    inner = indent + "  "
    if isinstance(value, dict):
        lines = (f'{inner}"{key}": {_text(item, inner)}' for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[" + ", ".join(_text(item, indent) for item in value) + "]"
    return json.dumps(plain(value), separators=(",", ":"), ensure_ascii=False)
