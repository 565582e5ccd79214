"""scikit-learn's answers, kept in the user's cache: importing it takes as long as a whole check."""

import json
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.scikit_learn import solve


@cache
def _version() -> str:
    """Of the file that holds its number, since importlib.metadata is slow to import too."""
    spec = find_spec("sklearn")
    assert spec and spec.origin
    return _digest(Path(spec.origin).read_text("utf-8"))[:16]


def solve_or_recall(X: Array, y: Array, intercept: bool) -> list[float]:
    """A cache that is missing, spoilt or read-only costs only time."""
    question = json.dumps([X.tolist(), y.tolist(), intercept])
    folder = user_cache_path("linreg-spec") / f"scikit-learn-{_version()}"
    file = folder / _digest(question)
    with suppress(OSError, ValueError):
        answer, seal = file.read_text("ascii").split("\n")
        if seal == _digest(question + answer):
            return list(json.loads(answer))
    theta = solve(X, y, intercept)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        answer = json.dumps(theta)
        file.write_text(f"{answer}\n{_digest(question + answer)}", "ascii")
    return theta


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
