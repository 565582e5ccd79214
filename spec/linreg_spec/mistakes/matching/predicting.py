"""Ask whether an implementation with a given mistake would have answered as the candidate did."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linreg_spec.laws.law import Topic
from linreg_spec.laws.subject.function import Exchange, Function, Trouble
from linreg_spec.laws.subject.roles import SCALERS, SIGNATURES, Arguments, Role
from linreg_spec.methods import conventions as listed
from linreg_spec.methods.conventions import Conventions
from linreg_spec.mistakes import Implementation, Mistake
from linreg_spec.numerics.precision import Array, half_unit, norm

Made = Sequence[tuple[Mistake, float | None]]
RAISED = np.array([np.inf, -np.inf, np.inf])
_FREE_RUN_STEPS = 6
_PARTS: dict[str, tuple[str, ...]] = {
    Topic.HISTORY: ("costs",),
    Topic.HISTORY_LENGTH: ("costs",),
    Topic.CONVERGED: ("converged",),
    Topic.DIVERGENCE: ("silence",),
}


@dataclass(frozen=True)
class Observation:
    """One call, reduced to the numbers that matter for the failure at hand."""

    function: Function
    exchange: Exchange
    keys: tuple[str, ...]
    """The parts of a trainer's or scaler's result to compare."""

    @cached_property
    def actual(self) -> Array:
        return RAISED if self.exchange.result is None else self._numbers(self.exchange.result)

    @property
    def trouble(self) -> Trouble | None:
        return self.exchange.reply.error.kind if self.exchange.reply.error else None

    @cached_property
    def steps(self) -> int:
        free_run = _FREE_RUN_STEPS if "costs" in self.keys else self.function.conventions.count
        return int(self.exchange.args.get("max_iterations", free_run or 1))

    @cached_property
    def work(self) -> int:
        return (int(np.size(self.exchange.args.get("X", 0))) + 50) * self.steps

    def predicted(self, conventions: Conventions, made: Made = ()) -> Array:
        code = Implementation(conventions, made)
        code.previous = self.exchange.previous
        if conventions.start != listed.ZEROS:
            code.origin = self.exchange.start
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                return self._numbers(self._run(code, made))
        except (ValueError, ArithmeticError, IndexError, TypeError, KeyError):
            return RAISED

    def gap(self, predicted: Array) -> float:
        """The distance from what it really returned, in units of the rounding to expect."""
        actual, conventions = self.actual, self.function.conventions
        finite, predicted_finite = self._finite, np.isfinite(predicted)
        # Plain Python raises where NumPy divides by zero, and a trainer may raise or not.
        lost = not finite.all() and not predicted_finite.all()
        lost &= not (predicted is RAISED and "silence" in self.keys and actual is not RAISED)
        if lost and (actual is RAISED or self.exchange.role == Role.FIT):
            return 0.0
        if actual is RAISED or predicted is RAISED or actual.size != predicted.size:
            # A result of the wrong shape may well raise an error further on.
            misshapen = self.trouble == Trouble.RAISED and predicted.size != self._size
            return 0.0 if misshapen else np.inf
        if self.exchange.role in SCALERS and np.ptp(self.exchange.args["X"], axis=0).all():
            # Scaling by rows meets 0/0 in a constant row, whether or not it is guarded.
            predicted_finite &= ~(np.isnan(actual) & (predicted == 0))
        if (finite != predicted_finite).any():
            return np.inf
        decimals = conventions.history_decimals if "costs" in self.keys else conventions.decimals
        with np.errstate(all="ignore"):
            difference = abs(actual - predicted)[finite].max(initial=0) - 2 * half_unit(decimals)
            return float(np.fmin(max(difference, 0) / self._rounding, np.inf))

    @cached_property
    def _finite(self) -> NDArray[np.bool_]:
        return np.isfinite(self.actual)

    @cached_property
    def _rounding(self) -> float:
        conventions, largest = self.function.conventions, abs(self.actual[self._finite])
        u = max(conventions.precision.u, conventions.history_precision.u * ("costs" in self.keys))
        return float(256 * u * (largest.max(initial=0) + self._scale) + 1e-300)

    @cached_property
    def _size(self) -> int:
        return int(self.predicted(self.function.conventions).size)

    @cached_property
    def _scale(self) -> float:
        """A result may be small because large terms cancelled."""
        args, role = self.exchange.args, self.exchange.role
        if role not in (Role.MODEL, Role.COST, Role.DERIVATIVE, Role.DERIVATIVE_LOOP):
            return norm(args.get("theta", 0.0))
        terms = float(np.max(abs(args["X"]) @ abs(args["theta"]) + abs(args.get("y", 0))))
        return terms * {Role.MODEL: 1, Role.COST: terms}.get(role, float(abs(args["X"]).max()))

    def _run(self, code: Implementation, made: Made) -> Any:
        role, dtypes = self.exchange.role, self.exchange.dtypes
        args: Arguments = {
            name: value.astype("int64" if dtypes.get(name) == "int64" else float)
            if isinstance(value, np.ndarray)
            else value
            for name, value in self.exchange.args.items()
        }
        if role != Role.FIT:
            return getattr(code, role.removesuffix("_loop"))(
                *(args[name] for name in SIGNATURES[role])
            )
        conventions = code.conventions
        if "theta" in args and conventions.start == listed.CALLERS:
            code.origin = args["theta"]
        watched = conventions.stop.kind in listed.COST_RULES and "threshold" in args
        code.keeps_history = (
            self.keys != ("theta",)
            or (watched and (args["threshold"] > 0 or conventions.stop.kind == listed.SIGNED))
            or any(wrong.part in ("should_stop", "fit") for wrong, _ in made)
        )
        result = code.fit(
            args["X"],
            args["y"],
            conventions.rate or args["alpha"],
            args["threshold"] if watched else -np.inf,
            self.steps,
        )
        return {**result, "costs": result["costs"][listed.HISTORIES[conventions.history]]}

    def _numbers(self, result: Any) -> Array:
        if not isinstance(result, dict):
            return np.ravel(result).astype(float)
        given = self.exchange.result or result
        parts = [np.ravel(result[key]) for key in self.keys if key in given]
        if self.keys == ("costs",):
            parts = [part[: _FREE_RUN_STEPS - 1] for part in parts]
        return np.concatenate([*parts, []]).astype(float)


def compared_parts(function: Function, subject: str) -> tuple[str, ...]:
    """The parts of its result that bear on a failed claim about `subject`."""
    if function.role in SCALERS:
        of_statistics = subject in (Topic.RESTORED, Topic.OFFSET)
        return ("scaled", "offset", "scale") if of_statistics else ("scaled",)
    free = function.role == Role.FIT and not function.takes("max_iterations")
    if free and function.conventions.history in (*listed.WHOLE_HISTORIES, listed.UNFINISHED):
        return ("costs",)
    return ("theta", *_PARTS.get(subject, ()))
