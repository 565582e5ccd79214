"""One function of the implementation, called with the reference's arguments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from linreg_spec.candidate.channel import Channel
from linreg_spec.candidate.conventions import Conventions
from linreg_spec.candidate.offer import Offer
from linreg_spec.numerics.precision import FLOAT32, FLOAT64, Array
from linreg_spec.worker.wire import SCALERS, TRAINERS, Message


@dataclass
class Exchange:
    """A call and what came of it."""

    role: str
    args: Message
    result: Any = None
    reply: Message = field(default_factory=dict)
    start: Array | None = None
    """Where a trainer began."""
    dtypes: dict[str, str] = field(default_factory=dict)
    previous: Any = None
    """The result of the call before."""


class CallFailed(Exception):
    """`kind` is one of:

    fault: no argument could cause it. crash, hang: the process. unavailable: this environment.
    refused: the code raised on purpose. raised: any other exception.
    nothing, unreadable, shape: the result is not of the role's form.
    """

    def __init__(self, message: str, kind: str, exchange: Exchange) -> None:
        super().__init__(message)
        self.kind, self.exchange = kind, exchange


@dataclass(frozen=True)
class Function:
    offer: Offer
    channel: Channel
    via: Message
    conventions: Conventions = field(default_factory=Conventions)
    """What it is held to."""
    found: Conventions | None = None
    """What it was seen to follow, before anything was required of it."""
    required: Mapping[str, Sequence[str]] = field(default_factory=dict)
    log: list[Exchange] = field(default_factory=list)
    resembles: bool = False
    """On the probes it gave about the right results, so its conventions can be trusted."""
    latest: list[Any] = field(default_factory=lambda: [None])
    long_runs: dict[object, tuple[Any, Exchange]] = field(default_factory=dict)
    observe: bool = False
    dtypes: dict[str, str] = field(default_factory=dict)

    @property
    def role(self) -> str:
        return self.offer.role

    @property
    def layout(self) -> Message:
        return dict(self.via.get("layout", {}))

    def takes(self, name: str) -> bool:
        return name in self.offer.takes

    def following(self, **changes: Any) -> "Function":
        return replace(self, conventions=replace(self.conventions, **changes))

    def call(self, **args: Any) -> Any:
        narrow = self.offer.precision == FLOAT32
        dtypes = {name: "float32" for name in args if narrow} | self.dtypes
        request = {"call": self.role, "args": args, "via": self.via}
        reply = self.channel.ask(request | {"observe": self.observe, "dtypes": dtypes})
        exchange = Exchange(self.role, args, reply=reply, dtypes=dtypes, previous=self.latest[0])
        self.log.append(exchange)
        if "error" in reply:
            raise CallFailed(reply["error"], reply["kind"], exchange)
        try:
            exchange.result = self._decoded(reply["result"])
        except (TypeError, ValueError, OverflowError, KeyError, RecursionError):
            raise self.channel.broken(
                f"the result of `{self.role}` is not {_FORMS[_form(self.role)]}"
            ) from None
        self.latest[0] = exchange.result
        return _shaped(exchange)

    def text(self, exchange: Exchange) -> str:
        """The call in the code's own terms, to paste."""
        request = {
            "call": "show",
            "args": exchange.args,
            "via": self.via,
            "dtypes": exchange.dtypes,
        }
        return str(self.channel.ask(request).get("result", ""))

    def _decoded(self, result: Any) -> Any:
        def numbers(values: Any) -> Array:
            # Nine digits name a float32 exactly, but only once they are rounded back to one.
            printed = self.offer.foreign and self.offer.precision == FLOAT32
            return (FLOAT32 if printed else FLOAT64).cast(np.array(values, dtype=float))

        form = _form(self.role)
        if form == "flag":
            return {True: True, False: False}[result]
        if form == "numbers":
            return numbers(result)
        parts = dict(result) if isinstance(result, dict) else {form: result}
        keys = ("costs", "predictions", "offset", "scale")
        decoded: Message = {k: numbers(parts[k]).ravel() for k in keys if parts.get(k) is not None}
        if parts.get("converged") is not None:
            decoded["converged"] = {True: True, False: False}[parts["converged"]]
        return {form: numbers(parts[form]), **decoded}


_FORMS = {
    "flag": "true or false",
    "numbers": "a number or a list of numbers",
    "theta": 'an object with "theta", a list of numbers',
    "scaled": 'an object with "scaled", a list of rows',
}


def _form(role: str) -> str:
    if role == "should_stop":
        return "flag"
    return "theta" if role in TRAINERS else "scaled" if role in SCALERS else "numbers"


def _shaped(exchange: Exchange) -> Any:
    """A scalar for a list of one, or a flattened row, is harmless. A wrong count is not."""
    role, args, result = exchange.role, exchange.args, exchange.result

    def fit(name: str, values: Array, *shape: int) -> Array:
        if np.squeeze(values).shape != tuple(size for size in shape if size != 1):
            count = f"shape {values.shape}" if values.ndim > 1 else f"length {values.size}"
            wanted = f"shape {shape}" if len(shape) > 1 else f"length {shape[0] if shape else 1}"
            raise CallFailed(f"{name} has {count}, not {wanted}", "shape", exchange)
        return values.reshape(shape)

    if role == "should_stop":
        return result
    m, n = args["X"].shape if "X" in args else (0, len(args["theta"]))
    if not isinstance(result, dict):
        return fit("the result", result, *{"model": (m,), "cost": ()}.get(role, (n,)))
    shapes = {"theta": (n,), "scaled": (m, n), "offset": (n,), "scale": (n,)}
    shapes["predictions"] = (len(args.get("X_new", [])),)
    return {
        key: fit(f"`{key}`", values, *shapes[key]) if key in shapes else values
        for key, values in result.items()
    }
