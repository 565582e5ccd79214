"""A sound implementation in small parts, any of which a mistake can replace."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg_spec.methods.conventions import DEVIATIONS, Conventions
from linreg_spec.numerics.precision import Array

Result = dict[str, Any]
Computation = Callable[..., Any]

DESCENT = ("model", "derivative", "gradient_step", "descent_step")
_LOOP = ("start", "budget", "rate", "cost", "should_stop", "fit")
# The parts that each role's result passes through.
PARTS: dict[str, tuple[str, ...]] = {
    "model": ("model",),
    "cost": ("cost", "model"),
    "derivative": ("derivative", "model"),
    "derivative_loop": ("derivative", "model"),
    "gradient_step": ("gradient_step",),
    "descent_step": DESCENT,
    "should_stop": ("should_stop",),
    "fit": (*DESCENT, *_LOOP),
    "solve": ("solve",),
    "predict": ("predictions",),
    "zscore": ("scaler", "zscore_statistics"),
    "minmax": ("scaler", "minmax_statistics"),
}


@dataclass(frozen=True)
class Mistake:
    id: str
    part: str
    title: str
    """It may hold `{p}`, the size of the mistake."""
    fix: str
    compute: Computation
    """Takes the implementation, then `p` if it has a size, then the part's own arguments."""
    typical: float | None = None
    """A value of `p` that one meets."""
    sizes: Sequence[float] = ()
    """The values of `p` to try. Without them, `p` is fitted."""
    warned_by: tuple[str, ...] = ()
    """The SHOULD laws that show it, if no MUST law does."""
    changes: frozenset[str] = frozenset()
    """What it overwrites: arguments, or an earlier result."""
    of_layout: bool = False
    """The same code is right for arrays of another shape or type."""
    of_binding: bool = False
    """Sound code would seem to make it, if its parameters were misunderstood."""
    of_caller: bool = False
    """A helper may keep this sign or factor for its caller."""
    unless_held: bool = False
    """Where a variable holds its size it is another method, and no mistake."""
    another_measure: bool = False
    """No mistake in something that does not claim to be the cost."""
    other_method: bool = False
    """Not a slip but another algorithm, unless the code claims the reference's signature."""

    @property
    def explanation(self) -> str:
        return " ".join((inspect.getdoc(self.compute) or "").split())


def mistake(
    id: str, part: str, title: str, fix: str, **more: Any
) -> Callable[[Computation], Mistake]:
    """The docstring explains the mistake, and the body makes it."""
    return lambda compute: Mistake(id, part, title, fix, compute, **more)


class Implementation:
    """A mistake is given the same code without that mistake, so that it can build on it."""

    def __init__(
        self,
        conventions: Conventions | None = None,
        made: Sequence[tuple[Mistake, float | None]] = (),
    ) -> None:
        self.conventions = conventions or Conventions()
        self.origin: Array | None = None
        self.previous: Any = None
        """What the last call returned, for the mistakes that remember it."""
        self.keeps_history = True
        """Otherwise a descent works out only its last cost, and takes all its steps."""
        for wrong, size in made:
            setattr(self, wrong.part, self._bound(wrong, size))

    def _bound(self, wrong: Mistake, size: float | None) -> Computation:
        view = _Without(self, wrong.part, getattr(self, wrong.part))
        sized = () if wrong.typical is None else (size,)
        return lambda *args: wrong.compute(view, *sized, *args)

    def model(self, theta: Array, X: Array) -> Array:
        return X.astype(np.float64, copy=False) @ theta

    def residual(self, theta: Array, X: Array, y: Array) -> Array:
        return self.model(theta, X) - y

    def cost(self, theta: Array, X: Array, y: Array) -> float:
        return self.cost_of(self.residual(theta, X, y))

    def cost_of(self, residual: Array) -> float:
        m = len(residual)
        return float(self.conventions.cost.own(np.vdot(residual, residual) / (2 * m), m))

    def derivative(self, theta: Array, X: Array, y: Array) -> Array:
        return self.mean(X.T @ self.residual(theta, X, y), len(y))

    def mean(self, total: Array, m: int) -> Array:
        """A gradient's sum over m rows, in the units of the convention."""
        return total * self.conventions.gradient.factor(m) / m

    def gradient_step(self, theta: Array, grad: Array, alpha: float) -> Array:
        return theta - alpha * grad

    def descent_step(self, theta: Array, X: Array, y: Array, alpha: float) -> Array:
        return self.gradient_step(theta, self.derivative(theta, X, y), alpha)

    def should_stop(self, before: float, after: float, threshold: float) -> bool:
        return self.conventions.stop.stops(before, after, threshold)

    def start(self, n: int) -> Array:
        return np.zeros(n) if self.origin is None else self.origin.copy()

    def budget(self, max_iterations: int) -> int:
        return max_iterations

    def rate(self, alpha: float, step: int) -> float:
        return alpha

    def fit(
        self, X: Array, y: Array, alpha: float, threshold: float, max_iterations: int
    ) -> Result:
        result = self.descend(X, y, alpha, threshold, max_iterations)
        if not np.isfinite(result["costs"][-1]):
            raise ArithmeticError("the cost is not finite")
        return result

    def descend(
        self, X: Array, y: Array, alpha: float, threshold: float, max_iterations: int
    ) -> Result:
        theta, converged = self.start(X.shape[1]), False
        costs = [self.cost(theta, X, y)] if self.keeps_history else []
        for step in range(self.budget(max_iterations)):
            theta = self.descent_step(theta, X, y, self.rate(alpha, step))
            if self.keeps_history:
                costs.append(self.cost(theta, X, y))
                if converged := bool(self.should_stop(costs[-2], costs[-1], threshold)):
                    break
        return {"theta": theta, "costs": costs or [self.cost(theta, X, y)], "converged": converged}

    def solve(self, X: Array, y: Array) -> Result:
        return {"theta": np.linalg.lstsq(X.astype(float), y, rcond=None)[0]}

    def predictions(self, theta: Array, X: Array, X_new: Array) -> Array:
        """An estimator's predictions for new rows, once it has learnt θ from X."""
        return X_new @ theta

    def zscore_statistics(self, X: Array) -> tuple[Array, Array]:
        return X.mean(axis=0), X.std(axis=0, ddof=DEVIATIONS.index(self.conventions.deviation))

    def minmax_statistics(self, X: Array) -> tuple[Array, Array]:
        return X.min(axis=0), np.ptp(X, axis=0)

    def scaler(self, X: Array, statistics: Computation) -> Result:
        constant, (offset, scale) = np.ptp(X, axis=0) == 0, statistics(X)
        return scaled(X, np.where(constant, X[0], offset), np.where(constant, 1.0, scale))

    def zscore(self, X: Array) -> Result:
        return self.scaler(X, self.zscore_statistics)

    def minmax(self, X: Array) -> Result:
        return self.scaler(X, self.minmax_statistics)


def scaled(X: Array, offset: Array, scale: Array) -> Result:
    return {"scaled": (X - offset) / scale, "offset": offset, "scale": scale}


class _Without:
    """An implementation with one part as it was before a mistake replaced it."""

    def __init__(self, code: Implementation, part: str, before: Computation) -> None:
        self._code = code
        setattr(self, part, before)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._code, name)
