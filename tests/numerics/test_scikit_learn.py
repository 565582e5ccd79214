import subprocess
import sys

import numpy as np
import pytest

from linreg_spec.numerics import scikit_learn
from linreg_spec.numerics.scikit_learn import solve_or_recall

X, y = np.array([[0.0], [1], [2]]), np.array([1.0, 3, 5])


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The questions that reach scikit-learn, with an empty cache in `tmp_path`."""
    questions, solve = [], scikit_learn.solve
    monkeypatch.setattr(scikit_learn, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(scikit_learn, "solve", lambda *q: questions.append(q) or solve(*q))
    return questions


def test_each_question_is_asked_once_of_each_version(asked, monkeypatch):
    first = solve_or_recall(X, y, True)
    assert solve_or_recall(X, y, True) == first == pytest.approx([1, 2])
    assert solve_or_recall(X, y, False) == pytest.approx([2.6])
    assert len(asked) == 2
    monkeypatch.setattr(scikit_learn, "_version", lambda: "0.0")
    assert (solve_or_recall(X, y, True), len(asked)) == (first, 3)


@pytest.mark.parametrize("spoil", [lambda b: b[:9], lambda b: b"[7" + b[2:], lambda b: b"\xff"])
def test_a_spoilt_answer_is_worked_out_again(asked, tmp_path, spoil):
    first = solve_or_recall(X, y, True)
    (file,) = tmp_path.glob("*/*/*")
    file.write_bytes(spoil(file.read_bytes()))
    assert (solve_or_recall(X, y, True), len(asked)) == (first, 2)


def test_a_cache_that_cannot_be_written_costs_only_time(asked, tmp_path):
    (tmp_path / "linreg-spec").touch()
    assert [solve_or_recall(X, y, True) for _ in range(2)] == [pytest.approx([1, 2])] * 2
    assert len(asked) == 2


def test_a_second_check_of_sound_code_imports_neither_scikit_learn_nor_hypothesis(tmp_path):
    file = tmp_path / "solver.py"
    file.write_text(
        "import numpy as np\ndef solve(X, y):\n    return np.linalg.solve(X.T @ X, X.T @ y)\n"
    )
    command = [sys.executable, "-X", "importtime", "-m", "linreg_spec", "check", "-v", file]
    _, second = (subprocess.run(command, capture_output=True, text=True, check=True) for _ in "12")
    imported = {line.rpartition("|")[2].strip() for line in second.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"sklearn", "hypothesis"}
    (line,) = (line for line in second.stdout.splitlines() if "agrees-with-scikit-learn" in line)
    assert "passed" in line
    assert "warning" in second.stdout
