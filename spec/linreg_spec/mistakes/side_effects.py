"""Mistakes of state and of type"""

import numpy as np

from linreg_spec.methods.conventions import HISTORIES
from linreg_spec.mistakes.implementation import Computation, Result, mistake
from linreg_spec.mistakes.implementation import Implementation as Code
from linreg_spec.numerics.precision import Array

TO_FLOAT = "convert the input first: np.asarray(X, dtype=float)"


@mistake(
    "integers.overflow",
    "model",
    "products of large integers overflow",
    TO_FLOAT,
    warned_by=("hygiene.integer-input",),
)
def overflow(code: Code, theta: Array, X: Array) -> Array:
    """int64 wraps round near 9e18, without a word."""
    return (X @ theta).astype(float)


@mistake(
    "integers.squares-overflow",
    "cost",
    "squares of large integers overflow",
    TO_FLOAT,
    warned_by=("hygiene.integer-input",),
)
def squares_overflow(code: Code, theta: Array, X: Array, y: Array) -> float:
    """int64 wraps round near 9e18, which the square of 4e9 is past."""
    return code.cost_of(X @ theta - y)


@mistake(
    "integers.gradient-truncated",
    "derivative",
    "with an integer θ, the gradient is truncated",
    "make the result a float array: np.zeros(n)",
    warned_by=("hygiene.integer-input",),
)
def gradient_truncated(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """`np.zeros_like(theta)` has θ's type."""
    return code.derivative(theta, X, y).astype(theta.dtype)


@mistake(
    "integers.step-truncated",
    "gradient_step",
    "with an integer θ, the step is truncated",
    "convert θ first: np.array(theta, dtype=float)",
    warned_by=("hygiene.integer-input",),
)
def step_truncated(code: Code, theta: Array, grad: Array, alpha: float) -> Array:
    """The new values are stored in a copy of θ, which has its type."""
    return code.gradient_step(theta, grad, alpha).astype(theta.dtype)


@mistake(
    "integers.scaled-truncated",
    "scaler",
    "with integer features, the scaled values are truncated",
    TO_FLOAT,
    warned_by=("hygiene.integer-input",),
)
def scaled_truncated(code: Code, X: Array, statistics: Computation) -> Result:
    """The scaled columns are stored in a copy of X, which has its type."""
    result = code.scaler(X, statistics)
    return {**result, "scaled": result["scaled"].astype(X.dtype)}


@mistake(
    "state.step-in-place",
    "gradient_step",
    "it changes the caller's θ",
    "write theta = theta - …, or copy θ first",
    changes=frozenset({"theta", "w", "b"}),
    warned_by=("hygiene.arguments-stay",),
)
def step_in_place(code: Code, theta: Array, grad: Array, alpha: float) -> Array:
    """`theta -= …` writes into the array that was passed in."""
    theta = np.asarray(theta, dtype=float)
    theta -= alpha * grad
    return theta


@mistake(
    "state.scales-in-place",
    "scaler",
    "it overwrites the caller's X",
    "copy X first",
    changes=frozenset({"X"}),
    warned_by=("hygiene.arguments-stay",),
)
def scales_in_place(code: Code, X: Array, statistics: Computation) -> Result:
    """`X_norm = X` is no copy, so the raw features are lost."""
    result = code.scaler(X, statistics)
    X[:] = result["scaled"]
    return result


_BUFFERS: dict[int, Array] = {}


@mistake(
    "state.buffer-reused",
    "derivative",
    "every call returns the same array",
    "make a new array for each result",
    changes=frozenset({"result"}),
)
def buffer_reused(code: Code, theta: Array, X: Array, y: Array) -> Array:
    """A result that the caller kept turns into the next one."""
    buffer = _BUFFERS.setdefault(len(theta), np.zeros(len(theta)))
    buffer[:] = code.derivative(theta, X, y)
    return buffer


@mistake(
    "state.warm-start",
    "start",
    "training carries on from where the last call ended",
    "reset θ at the start of each call",
)
def warm_start(code: Code, n: int) -> Array:
    """θ lives in a global, a class attribute or a default argument."""
    kept = code.previous["theta"] if isinstance(code.previous, dict) else []
    return np.array(kept) if len(kept) == n and np.isfinite(kept).all() else code.start(n)


@mistake(
    "state.history-kept",
    "fit",
    "the history still holds the costs of earlier calls",
    "make a new list in each call",
)
def history_kept(
    code: Code, X: Array, y: Array, alpha: float, threshold: float, count: int
) -> Result:
    """A default argument such as `costs=[]` is made once, and so is a class attribute."""
    result = code.fit(X, y, alpha, threshold, count)
    kept = code.previous.get("costs", []) if isinstance(code.previous, dict) else []
    unrecorded = HISTORIES[code.conventions.history].start or 0
    return {
        **result,
        "costs": [*result["costs"][:unrecorded], *kept, *result["costs"][unrecorded:]],
    }
