"""Which of the catalogue's mistakes a case shows."""

from copy import deepcopy
from typing import Any

import numpy as np

from linreg_spec.laws.subject.roles import Arguments, Role
from linreg_spec.mistakes import MISTAKES, Implementation, Mistake
from linreg_spec.mistakes.implementation import PARTS

# In tolerances. A narrow miss might be a pass under another platform's rounding.
CLEAR_MISS = 100


def exposed(role: str, case: Arguments) -> list[Mistake]:
    """Each mistake is made alone, at its typical size, in float64."""
    possible = (mistake for mistake in MISTAKES.values() if mistake.part in PARTS[role])
    return [mistake for mistake in possible if _excess(mistake, role, case) > CLEAR_MISS]


def _excess(mistake: Mistake, role: str, case: Arguments) -> float:
    code = Implementation(made=[(mistake, mistake.typical)])
    with np.errstate(all="ignore"):
        try:
            actual = _call(code, role, deepcopy(case["args"]))
        except (ArithmeticError, ValueError):
            return 0.0 if case.get("raises") else np.inf
        if case.get("raises"):
            return np.inf
        return ratio(actual, case["expected"], case["tolerance"]["float64"])


def _call(code: Implementation, role: str, args: Arguments) -> Any:
    if role == Role.PREDICT:
        theta = code.solve(args["X"], args["y"])["theta"]
        return {"predictions": code.predictions(theta, args["X"], args["X_new"])}
    return getattr(code, role)(*args.values())


def ratio(actual: Any, expected: Any, tolerance: Any) -> float:
    """The worst error as a multiple of its tolerance."""
    if isinstance(expected, dict):
        shared = expected.keys() & actual.keys()
        return max(ratio(actual[key], expected[key], tolerance[key]) for key in shared)
    if np.shape(actual) != np.shape(expected):
        return np.inf
    error = abs(np.asarray(actual, dtype=float) - expected)
    return float(np.nan_to_num(np.where(error == 0, 0, error / tolerance), nan=np.inf).max())
