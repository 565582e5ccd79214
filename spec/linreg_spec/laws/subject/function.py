"""One function of the implementation, called with the reference's arguments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from typing import Any, Protocol

import numpy as np

from linreg_spec.laws.subject.roles import Arguments, Role
from linreg_spec.methods.conventions import Conventions
from linreg_spec.numerics.memory import Memory
from linreg_spec.numerics.precision import Array, Precision, coarser
from linreg_spec.numerics.problem import Problem


class Trouble(StrEnum):
    FAULT = "fault"
    """An exception that no argument could cause, such as a name that is not defined."""
    REFUSED = "refused"
    """The code raised on purpose."""
    RAISED = "raised"
    UNAVAILABLE = "unavailable"
    """It needs something that this environment lacks."""
    UNSUITED = "unsuited"
    """It was not called, since it is not meant for such an input."""
    CRASH = "crash"
    HANG = "hang"
    NOTHING = "nothing"
    SHAPE = "shape"


FATAL = (Trouble.CRASH, Trouble.HANG)


@dataclass(frozen=True)
class Place:
    file: str
    line: int


@dataclass(frozen=True)
class Error:
    message: str
    kind: Trouble
    exception: str = ""
    place: Place | None = None
    unknown: str = ""
    """The name or attribute that could not be found."""


@dataclass(frozen=True)
class Effects:
    """What a call did besides giving its result."""

    changed: Mapping[str, str] = field(default_factory=dict)
    """The arguments that it changed: their names in the code, and in the reference."""
    overwrote: bool = False
    repeated: int = 0
    warned: bool = False


@dataclass(frozen=True)
class Reply:
    result: Any = None
    """In the reference's form: numbers, a flag, or a dict with `theta` or `scaled`."""
    error: Error | None = None
    float32: bool = False
    effects: Effects = Effects()


@dataclass
class Exchange:
    """A call and what came of it."""

    role: Role
    args: Arguments
    reply: Reply
    start: Array | None = None
    """Where a trainer began."""
    dtypes: Mapping[str, str] = field(default_factory=dict)
    previous: Any = None
    """The result of the call before."""

    @property
    def result(self) -> Any:
        return self.reply.result


class CallFailed(Exception):
    def __init__(self, error: Error, exchange: Exchange) -> None:
        super().__init__(error.message)
        self.error, self.kind, self.exchange = error, error.kind, exchange


class Caller(Protocol):
    def call(self, function: "Function", args: Arguments) -> Reply: ...

    def text(self, function: "Function", exchange: Exchange) -> str:
        """The call in the code's own terms, to paste."""


@dataclass(frozen=True)
class Answered:
    """A call that has been made already."""

    problem: Problem
    reply: Reply
    precision: Precision

    def call(self, function: "Function", args: Arguments) -> Reply:
        return self.reply

    def text(self, function: "Function", exchange: Exchange) -> str:
        return ""


@dataclass(frozen=True, eq=False)
class Function:
    role: Role
    name: str
    inputs: frozenset[str]
    """Those of the reference's arguments that it takes."""
    caller: Caller
    place: Place | None = None
    reaches: frozenset[Place] | None = None
    """The definitions that it may call, where its code can be seen."""
    signature: str = ""
    layout: str = ""
    exact: bool = False
    """It has the reference's name and signature."""
    foreign: bool = False
    """It speaks the protocol, and only the values that it returns can be seen."""
    declared: Precision | None = None
    predicts: bool = False
    """Its θ is read from its predictions."""
    raw_rows: bool = False
    """Its predictions are for rows as the caller has them, with no column of ones."""
    given_ones: bool = True
    """A column of ones, if it needs one, is its caller's to add."""
    rates: Sequence[float] = ()
    """The numbers that it holds, among which a hard-coded rate must be."""
    counts: Sequence[int] = ()
    """The whole numbers that it holds beside its parameters, among which a hidden cap must be."""
    aliases: Sequence[str] = ()
    """The globals that it reads in place of its parameters."""
    own_calls: Sequence[Answered] = ()
    repeatable: bool = True
    """Otherwise it works only on its author's data, and is judged on its own calls."""

    conventions: Conventions = field(default_factory=Conventions)
    """What it is held to."""
    found: Conventions | None = None
    """What it was seen to follow, before anything was required of it."""
    required: Mapping[str, Sequence[str]] = field(default_factory=dict)
    resembles: bool = False
    """On the probes it gave about the right results, so its conventions can be trusted."""

    observe: bool = False
    flat: bool = False
    """Give it flat arrays, whatever shapes it is used to."""
    dtypes: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, float] = field(default_factory=dict)
    """The other numbers that it is given, such as a penalty or the size of a batch."""
    strength: str | None = None
    """The key of the one that is its penalty, if that can be set."""
    log: list[Exchange] = field(default_factory=list)
    latest: list[Any] = field(default_factory=lambda: [None])
    memory: Memory | None = None
    """With one, a call that has been made is not made again. Whether it would give the same is
    one law's matter."""

    def takes(self, name: str) -> bool:
        return name in self.inputs

    def calls(self, other: "Function") -> bool:
        """Where the code cannot be seen, assume that it does."""
        return self.reaches is None or other.place is None or other.place in self.reaches

    def same_as(self, other: "Function") -> bool:
        return (self.role, self.caller) == (other.role, other.caller)

    def following(self, **changes: Any) -> "Function":
        return replace(self, conventions=replace(self.conventions, **changes))

    def answering(self, call: Answered) -> "Function":
        """As it was in one of its own calls, which may have been in a lower precision."""
        precision = coarser(call.precision, self.conventions.precision)
        domain = replace(self.conventions.domain, precision=precision)
        return replace(self, caller=call, memory=None).following(domain=domain)

    def call(self, **args: Any) -> Any:
        ask, given = partial(self._ask, args), (self.caller, *args, *args.values())
        given += tuple(self.settings.values())
        reply, previous = self.memory.recall(ask, *given) if self.memory else ask()
        exchange = Exchange(self.role, args, reply, dtypes=self.dtypes, previous=previous)
        self.log.append(exchange)
        if reply.error:
            raise CallFailed(reply.error, exchange)
        return _shaped(exchange)

    def _ask(self, args: Arguments) -> tuple[Reply, Any]:
        """The reply, and the result of the call before."""
        previous, reply = self.latest[0], self.caller.call(self, args)
        if not reply.error:
            self.latest[0] = reply.result
        return reply, previous


def _shaped(exchange: Exchange) -> Any:
    """A scalar for a list of one, or a flattened row, is harmless. A wrong count is not."""
    role, args, result = exchange.role, exchange.args, exchange.result

    def fit(name: str, values: Array, *shape: int) -> Array:
        if values.shape == shape:
            return values
        if np.squeeze(values).shape != tuple(size for size in shape if size != 1):
            count = f"shape {values.shape}" if values.ndim > 1 else f"length {values.size}"
            wanted = f"shape {shape}" if len(shape) > 1 else f"length {shape[0] if shape else 1}"
            raise CallFailed(Error(f"{name} has {count}, not {wanted}", Trouble.SHAPE), exchange)
        return values.reshape(shape)

    if role == Role.SHOULD_STOP:
        return result
    m, n = args["X"].shape if "X" in args else (0, len(args["theta"]))
    if not isinstance(result, dict):
        return fit("the result", result, *{Role.MODEL: (m,), Role.COST: ()}.get(role, (n,)))
    shapes = {"theta": (n,), "scaled": (m, n), "offset": (n,), "scale": (n,)}
    shapes["predictions"] = (len(args.get("X_new", [])),)
    return {
        key: fit(f"`{key}`", values, *shapes[key]) if key in shapes else values
        for key, values in result.items()
    }
