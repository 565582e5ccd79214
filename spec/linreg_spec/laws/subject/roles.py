"""What a function may be for, and what the reference calls its inputs."""

from enum import StrEnum
from typing import Any

Arguments = dict[str, Any]


class Role(StrEnum):
    FIT = "fit"
    SOLVE = "solve"
    PREDICT = "predict"
    DESCENT_STEP = "descent_step"
    DERIVATIVE = "derivative"
    DERIVATIVE_LOOP = "derivative_loop"
    GRADIENT_STEP = "gradient_step"
    COST = "cost"
    MODEL = "model"
    SHOULD_STOP = "should_stop"
    ZSCORE = "zscore"
    MINMAX = "minmax"


# The reference's signatures, and those of the three roles that it has no function for.
SIGNATURES = {
    Role.FIT: ("X", "y", "alpha", "threshold", "max_iterations"),
    Role.SOLVE: ("X", "y"),
    Role.PREDICT: ("X", "y", "X_new"),
    Role.DESCENT_STEP: ("theta", "X", "y", "alpha"),
    Role.DERIVATIVE: ("theta", "X", "y"),
    Role.DERIVATIVE_LOOP: ("theta", "X", "y"),
    Role.GRADIENT_STEP: ("theta", "grad", "alpha"),
    Role.COST: ("theta", "X", "y"),
    Role.MODEL: ("theta", "X"),
    Role.SHOULD_STOP: ("cost_before", "cost_after", "threshold"),
    Role.ZSCORE: ("X",),
    Role.MINMAX: ("X",),
}
ROLES = tuple(Role)
TRAINERS = (Role.FIT, Role.SOLVE, Role.PREDICT)
GRADIENTS_ALONE = (Role.DERIVATIVE, Role.DERIVATIVE_LOOP)
DESCENDING = (Role.FIT, Role.DESCENT_STEP, *GRADIENTS_ALONE)
SCALERS = (Role.ZSCORE, Role.MINMAX)
