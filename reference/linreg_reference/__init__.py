"""Linear regression by gradient descent, as plainly as it can be written.

`X` is m×n and already holds any column of ones; `theta` and `y` are flat.
"""

from .descent import (
    Fit,
    cost,
    derivative,
    derivative_loop,
    fit,
    gradient_step,
    model,
    should_stop,
)
from .scaling import Scaled, minmax, zscore

__all__ = [
    "Fit",
    "Scaled",
    "cost",
    "derivative",
    "derivative_loop",
    "fit",
    "gradient_step",
    "minmax",
    "model",
    "should_stop",
    "zscore",
]
