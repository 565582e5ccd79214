"""The inputs. An id keeps its inputs for as long as the version lasts: add cases, never edit."""

from dataclasses import dataclass
from math import inf, nan

import numpy as np

from linreg_spec.laws.law import MUST, SHOULD
from linreg_spec.laws.subject.roles import SCALERS, SIGNATURES, Arguments, Role
from linreg_spec.numerics.precision import Array


@dataclass(frozen=True)
class Case:
    role: str
    name: str
    inputs: Arguments
    """The role's arguments, and perhaps others."""
    level: str = MUST
    raises: bool = False

    @property
    def args(self) -> Arguments:
        return {name: self.inputs[name] for name in SIGNATURES[Role(self.role)]}


def _arrays(**lists: object) -> Arguments:
    return {name: np.array(values, dtype=float) for name, values in lists.items()}


def _cycle(m: int, stride: int, period: int) -> Array:
    """Small integers with no trend. A random generator's stream may change with its release."""
    return (np.arange(m) * stride % period - period // 2).astype(float)


LINE = _arrays(X=[[1, 1], [1, 2], [1, 4]], y=[2, 3, 7], theta=[1, -2]) | {"alpha": 1 / 16}
PLANE = _arrays(
    X=[[1, 2, -1], [1, -3, 2], [1, 1, 4], [1, 0, -2], [1, 3, 1]],
    y=[4, -5, 9, 1, 7],
    theta=[2, -1, 3],
) | {"alpha": 1 / 8}
# Square, so that a missing transpose raises no error; with no ones; and inexact in binary.
DECIMALS = _arrays(
    X=[[0.7, -1.3, 0.2], [2.1, 0.4, -0.9], [-0.6, 1.7, 1.1]],
    y=[1.9, -0.3, 2.3],
    theta=[0.3, -1.1, 0.7],
) | {"alpha": 0.1}
# A prime, so that blocks of any size leave some rows over.
_MANY = 1031
MANY_ROWS = _arrays(
    X=np.column_stack([np.ones(_MANY), _cycle(_MANY, 3, 7)]),
    y=2 * _cycle(_MANY, 3, 7) + _cycle(_MANY, 2, 5) + 3,
    theta=[1, -2],
) | {"alpha": 1 / 8}

FEW_ROWS = {
    "line": LINE,
    "plane": PLANE,
    "decimals": DECIMALS,
    "one-row": _arrays(X=[[1, 3]], y=[5], theta=[2, -1]) | {"alpha": 1 / 16},
    "one-column": _arrays(X=[[2], [-1], [3]], y=[3, 1, 4], theta=[-2]) | {"alpha": 1 / 8},
    "large-targets": PLANE | {"y": PLANE["y"] * 2**40},
    "small-targets": PLANE | {"y": PLANE["y"] / 2**30, "theta": PLANE["theta"] / 2**30},
}
PROBLEMS = FEW_ROWS | {"many-rows": MANY_ROWS}

STEPS = {
    "whole-numbers": _arrays(theta=[1, -2, 3], grad=[4, 6, -2]) | {"alpha": 1 / 4},
    "decimals": _arrays(theta=[0.3, -1.1], grad=[1 / 3, -2 / 7]) | {"alpha": 0.1},
    "small-move": _arrays(theta=[0], grad=[2**-30]) | {"alpha": 1 / 2},
}

STOPS = {
    "small-fall": (8, 7.75, 0.5),
    "large-fall": (8, 6, 0.5),
    "large-fall-to-a-small-cost": (8, 0.25, 0.5),
    "small-rise": (7.75, 8, 0.5),
    "large-rise": (6, 8, 0.5),
    "tie": (8, 8, 0.5),
    "at-the-threshold": (8, 7.5, 0.5),
    "zero-threshold": (8, 8, 0),
    "nan": (8, nan, 0.5),
    "infinite": (inf, inf, 0.5),
}

_THREE_STEPS = {"threshold": 0.0, "max_iterations": 3}
RUNS = {name: problem | _THREE_STEPS for name, problem in PROBLEMS.items()} | {
    "no-steps": LINE | _THREE_STEPS | {"max_iterations": 0},
    "stops-on-a-small-fall": PLANE | {"y": 8 * PLANE["y"], "threshold": 8.0, "max_iterations": 50},
    "goes-on-while-the-cost-rises": LINE | _THREE_STEPS | {"alpha": 0.5, "threshold": 1e6},
    "long-run": PLANE | {"alpha": 2**-12, "threshold": 0.0, "max_iterations": 1024},
}
DIVERGENT = LINE | {"alpha": 128.0, "threshold": 0.0, "max_iterations": 200}

_MEASUREMENTS = np.array([[2104.0, 3], [1600, 4], [2400, 3], [1416, 2], [3000, 5]])
FEATURES = {
    "measurements": (MUST, _MEASUREMENTS),
    "decimals": (MUST, DECIMALS["X"]),
    "constant-column": (SHOULD, np.array([[5, 1.0], [5, 2], [5, 4]])),
    "constant-tenths": (SHOULD, np.array([[0.1, 1], [0.1, 2], [0.1, 4]])),
    "large-offset": (SHOULD, np.array([[10000.1], [10001.3], [9998.6], [10002.9]])),
    "tiny-scale": (SHOULD, _MEASUREMENTS / 2**44),
}

_NEW_ROWS = _arrays(X_new=[[1, 5, -3], [1, -2, 6], [1, 4, 4]])
_STOP_NAMES = SIGNATURES[Role.SHOULD_STOP]

CASES = [
    *(Case(Role.MODEL, name, inputs) for name, inputs in FEW_ROWS.items()),
    *(
        Case(role, name, inputs)
        for role in (Role.COST, Role.DERIVATIVE, Role.DESCENT_STEP)
        for name, inputs in PROBLEMS.items()
    ),
    *(Case(Role.GRADIENT_STEP, name, inputs) for name, inputs in STEPS.items()),
    *(
        Case(Role.SHOULD_STOP, name, dict(zip(_STOP_NAMES, costs, strict=True)))
        for name, costs in STOPS.items()
    ),
    *(Case(Role.FIT, name, inputs) for name, inputs in RUNS.items()),
    Case(Role.FIT, "diverges", DIVERGENT, SHOULD, raises=True),
    *(Case(Role.SOLVE, name, PROBLEMS[name]) for name in ("line", "plane", "one-column")),
    Case(Role.PREDICT, "new-rows", PLANE | _NEW_ROWS),
    *(
        Case(role, name, {"X": X}, level)
        for role in SCALERS
        for name, (level, X) in FEATURES.items()
    ),
]
