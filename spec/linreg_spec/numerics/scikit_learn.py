"""scikit-learn's solution, for the law that compares with it."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from linreg_spec.numerics.memory import remembered
from linreg_spec.numerics.precision import Array

Solver = Callable[[Any, Any, bool], list[float]]


@remembered
def solve(X: Any, y: Any, intercept: bool) -> list[float]:
    """θ, with the intercept first if there is one."""
    from sklearn.linear_model import LinearRegression

    fitted = LinearRegression(fit_intercept=intercept).fit(X, y)
    return [float(fitted.intercept_)] * intercept + fitted.coef_.tolist()  # type: ignore[no-any-return]


@cache
def _version() -> str:
    """Of the file that holds its number, since importlib.metadata is slow to import too."""
    spec = find_spec("sklearn")
    assert spec and spec.origin
    return _digest(Path(spec.origin).read_text("utf-8"))[:16]


def solve_or_recall(X: Array, y: Array, intercept: bool) -> list[float]:
    """From the user's cache, since importing scikit-learn takes as long as a whole check.

    A cache that is missing, spoilt or read-only costs only time.
    """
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
