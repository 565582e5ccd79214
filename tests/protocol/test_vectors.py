import json
import runpy
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

import linreg_reference
from linreg_spec import vectors
from linreg_spec.cli import main
from linreg_spec.mistakes import MISTAKES, Implementation
from linreg_spec.numerics.precision import PRECISIONS

FOLDER = files("linreg_data") / "vectors"
COMMITTED = {file.name: file.read_text(encoding="utf-8") for file in FOLDER.iterdir()}
DOCUMENTS = [json.loads(text) for text in COMMITTED.values()]
CASES = {document["role"]: document["cases"] for document in DOCUMENTS if "role" in document}
REWRITES = sorted((Path(__file__).parent.parent / "rewrites").glob("*.py"))

NEED_AN_INTEGER_TYPE = {
    "integers.overflow",
    "integers.squares-overflow",
    "integers.gradient-truncated",
    "integers.step-truncated",
    "integers.scaled-truncated",
}
NEED_TO_WATCH_MEMORY = {"state.step-in-place", "state.scales-in-place", "state.buffer-reused"}
NEED_AN_EARLIER_CALL = {"state.warm-start", "state.history-kept"}
NOT_CASES = NEED_AN_INTEGER_TYPE | NEED_TO_WATCH_MEMORY | NEED_AN_EARLIER_CALL


def passes(function, case, precision="float64"):
    """A runner as a user would write it, from the files alone."""
    args = [
        value if isinstance(value, int) else np.array(value, dtype=precision)[()]
        for name, value in case["args"].items()
    ]
    with np.errstate(all="ignore"):
        try:
            result = function(*args)
        except (ArithmeticError, ValueError):
            return "raises" in case
        return "raises" not in case and close(
            result, case["expected"], case["tolerance"][precision]
        )


def close(actual, expected, tolerance):
    if isinstance(expected, dict):
        parts = actual._asdict() if isinstance(actual, tuple) else actual
        shared = [key for key in expected if key in parts]
        assert shared
        return all(close(parts[key], expected[key], tolerance[key]) for key in shared)
    return np.shape(actual) == np.shape(expected) and bool(
        np.all(abs(np.asarray(actual, dtype=float) - expected) <= tolerance)
    )


def failed(functions, precision):
    roles = {name: name.removesuffix("_loop") for name in functions}
    tried = [(functions[name], c) for name, role in roles.items() for c in CASES.get(role, [])]
    assert tried
    return [case["id"] for function, case in tried if not passes(function, case, precision)]


def test_the_committed_vectors_are_current(tmp_path):
    assert main(["vectors", str(tmp_path / "new" / "folder")]) == 0
    written = {f.name: f.read_text(encoding="utf-8") for f in (tmp_path / "new/folder").iterdir()}
    assert written == COMMITTED, "run: linreg-spec vectors data/linreg_data/vectors"


def test_ids_are_unique():
    ids = [case["id"] for document in DOCUMENTS for case in document["cases"]]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("path", REWRITES, ids=lambda path: path.stem)
def test_every_rewrite_passes(path, precision):
    functions = runpy.run_path(str(path))
    derivative = functions["derivative"]
    functions["descent_step"] = lambda theta, X, y, alpha: theta - alpha * derivative(theta, X, y)
    assert failed(functions, precision) == []


def test_the_reference_passes():
    assert failed(vars(linreg_reference), "float64") == []


SOLVERS = {
    "lstsq": lambda X, y: np.linalg.lstsq(X, y, rcond=None)[0],
    "pinv": lambda X, y: np.linalg.pinv(X) @ y,
    "inverse": lambda X, y: np.linalg.inv(X.T @ X) @ X.T @ y,
}


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("name", SOLVERS)
def test_every_solver_passes(name, precision):
    functions = {
        "solve": lambda X, y: {"theta": SOLVERS[name](X, y)},
        "predict": lambda X, y, X_new: {"predictions": X_new @ SOLVERS[name](X, y)},
    }
    assert failed(functions, precision) == []


def making(id, role):
    code = Implementation(made=[(MISTAKES[id], MISTAKES[id].typical)])
    if role != "predict":
        return getattr(code, role)
    return lambda X, y, X_new: {
        "predictions": code.predictions(code.solve(X, y)["theta"], X, X_new)
    }


@pytest.mark.parametrize("id", sorted(MISTAKES.keys() - NOT_CASES))
def test_each_mistake_is_caught(id):
    exposing = [
        (role, case) for role, cases in CASES.items() for case in cases if id in case["exposes"]
    ]
    assert exposing
    assert [c["id"] for role, c in exposing if passes(making(id, role), c)] == []


def test_only_the_listed_mistakes_escape():
    exposed = {id for cases in CASES.values() for case in cases for id in case["exposes"]}
    assert MISTAKES.keys() - exposed == NOT_CASES


@pytest.fixture
def generated(monkeypatch):
    monkeypatch.setattr(vectors, "vector_files", lambda: COMMITTED)


def test_earlier_vectors_are_replaced(tmp_path, generated):
    (tmp_path / "cost.json").write_text('{"format": "linreg-spec-vectors", "version": 0}')
    assert main(["vectors", str(tmp_path)]) == 0
    assert (tmp_path / "cost.json").read_text(encoding="utf-8") == COMMITTED["cost.json"]


@pytest.mark.parametrize("content", [b'{"weights": [1]}', b"[]", b"\xff", b""])
def test_no_other_file_is_replaced(content, tmp_path, generated, capsys):
    (tmp_path / "model.json").write_bytes(content)
    assert main(["vectors", str(tmp_path)]) == 2
    assert "model.json: it exists" in capsys.readouterr().err
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"model.json": content}


def test_a_file_is_no_folder(tmp_path, capsys):
    (tmp_path / "notes").touch()
    assert main(["vectors", str(tmp_path / "notes")]) == 2
    assert "not a folder" in capsys.readouterr().err
