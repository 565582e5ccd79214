"""Bind a program that speaks the protocol. It declares its roles, so nothing is guessed."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from linreg_spec.binding.calls.unwatched import Unwatched
from linreg_spec.binding.conventions import settling
from linreg_spec.binding.coverage import Binding, Entry, Status, Why
from linreg_spec.binding.loading.channel import Channel
from linreg_spec.laws.subject.function import CallFailed, Error, Exchange, Function, Reply, Trouble
from linreg_spec.laws.subject.roles import SCALERS, SIGNATURES, TRAINERS, Arguments, Role
from linreg_spec.methods.conventions import Conventions
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import FLOAT32, FLOAT64, PRECISIONS, Array, Precision

_Input = Literal[
    "theta", "alpha", "threshold", "max_iterations", "batch_size", "penalty", "momentum"
]
# The values at which each is tried. At 0 it is off, and a batch then holds all the rows.
_SETTINGS = {"batch_size": (3, 1), "penalty": (0.25, 2.0), "momentum": (0.9, 0.625)}
_CHOICES = {
    "roles": [*Role],
    "fit_takes": ["theta", "alpha", "threshold", "max_iterations", *_SETTINGS],
    "domain": ["any", "ones-first", "one-feature"],
    "precision": [*PRECISIONS],
}
# A lost exponent or too few digits changes one of these. The last two need all 17, and all 9.
_ECHO = [0.1, 1 / 3, -2.0, 1.2345678901234567e-20, 9.876543210987654e20, 0.1 + 0.2, 1000.00006]
_FORMS = {
    "flag": "true or false",
    "numbers": "a number or a list of numbers",
    "theta": 'an object with "theta", a list of numbers',
    "scaled": 'an object with "scaled", a list of rows',
}
_MOST_FEATURES = 30
_SOME, _ONE = msgspec.Meta(min_length=1), msgspec.Meta(min_length=1, max_length=1)


class Declaration(msgspec.Struct):
    """Each is a list, since some JSON libraries cannot tell a list of one from its element."""

    roles: Annotated[list[Role], _SOME]
    fit_takes: Annotated[list[_Input], _SOME] = msgspec.field(
        default_factory=lambda: ["alpha", "threshold", "max_iterations"]
    )
    domain: Annotated[list[Literal["any", "ones-first", "one-feature"]], _ONE] = msgspec.field(
        default_factory=lambda: ["any"]
    )
    precision: Annotated[list[Literal["float64", "float32"]], _ONE] = msgspec.field(
        default_factory=lambda: ["float64"]
    )
    features: int | None = None
    """How many it is written for, beside the column of ones."""


def bind_declared(channel: Channel, precision: Precision | None) -> Binding:
    declared = _declaration(channel)
    _check_echo(channel, PRECISIONS[declared.precision[0]])
    precision = precision or PRECISIONS[declared.precision[0]]
    caller = _Protocol(channel)
    features = declared.features or (1 if declared.domain == ["one-feature"] else None)
    binding, off = Binding(), {str(name): 0.0 for name in _SETTINGS if name in declared.fit_takes}
    for role in sorted(set(declared.roles), key=list(Role).index):
        takes = ["X", "y", *declared.fit_takes] if role == Role.FIT else list(SIGNATURES[role])
        columns = features and features + 1
        domain = (
            Domain(precision=precision) if role in SCALERS else Domain(True, columns, precision)
        )
        function = Function(
            role,
            role,
            frozenset(takes),
            caller,
            settings=off if role == Role.FIT else {},
            signature=f"{role}({', '.join(takes)})",
            exact=takes == list(SIGNATURES[role]),
            foreign=True,
            declared=precision,
            conventions=Conventions(domain),
        )
        settled = _settled(function, any_x=declared.domain == ["any"])
        may_be_another = role == Role.FIT and not (settled.exact or settled.resembles)
        is_another = may_be_another and _add_method(binding, function)
        if not is_another:
            binding.functions.append(settled)
        if settled.resembles or is_another:
            _add_other_settings(binding, function)
    # Arguments of every shape cannot all be wrong in the same words.
    if len(caller.errors) == 1 and not caller.answered:
        raise channel.broken(f"it answers every call with the same error: {min(caller.errors)}")
    return binding


def _add_method(binding: Binding, trainer: Function) -> bool:
    """Whether it follows another method than plain descent, in which each setting has its part."""
    found = Unwatched(trainer).observed()
    if not (found and found.trace.descent and found.trace.descent.walk):
        return False
    used = {*trainer.settings.values()} - {0} <= found.trace.descent.method.constants
    binding.runs += [found] * used
    return used


def _add_other_settings(binding: Binding, trainer: Function) -> None:
    """Each is turned on alone, and then all are."""
    off = trainer.settings
    trials = [{name: value} for name in off for value in _SETTINGS[name]]
    for on in trials + [{name: _SETTINGS[name][0] for name in off}] * (len(off) > 1):
        if not _add_method(binding, replace(trainer, settings={**off, **on})):
            why = Why.HAS_A_CONTROL, "` and `".join(on)
            binding.coverage.entries.append(Entry(trainer.name, None, Status.UNEXPLAINED, *why))


def _settled(function: Function, any_x: bool) -> Function:
    try:
        match = settling.matched(function)
        function = replace(match.function, resembles=match.close)
    except CallFailed:
        pass
    if not function.resembles:
        function = settling.as_wrong(function)
    if any_x:
        function = settling.for_any_first_column(function)
    return (
        settling.with_ending(function, [(function, True)])
        if function.role == Role.FIT
        else function
    )


def _declaration(channel: Channel) -> Declaration:
    greeting = channel.greet()
    given = {key: greeting[key] for key in _CHOICES if greeting.get(key) is not None}
    listed = {key: value if isinstance(value, list) else [value] for key, value in given.items()}
    for key, choices in _CHOICES.items():
        try:
            msgspec.convert(
                {"roles": [Role.FIT], key: listed.get(key, choices[: key != "roles"])}, Declaration
            )
        except msgspec.ValidationError:
            how_many = "just one of" if key in ("domain", "precision") else "among"
            raise channel.broken(
                f'"{key}" in its greeting must be {how_many}: {", ".join(choices)}'
            ) from None
    declared = msgspec.convert(listed, Declaration)
    features: Any = greeting.get("features")
    declared.features = features
    allowed = [1] if declared.domain == ["one-feature"] else range(1, _MOST_FEATURES + 1)
    if features is not None and (
        type(declared.features) is not int or declared.features not in allowed
    ):
        raise channel.broken(
            f'"features" in its greeting must be a whole number from 1 to {allowed[-1]}'
        )
    if not {"alpha", "max_iterations"} <= set(declared.fit_takes):
        raise channel.broken('"fit_takes" must include "alpha" and "max_iterations"')
    return declared


def _check_echo(channel: Channel, precision: Precision) -> None:
    """Digits lost on the way would otherwise be blamed on the mathematics."""
    echoed = channel.ask({"call": "echo", "args": {"value": _ECHO}}).get("result")
    try:
        values = np.array(echoed, dtype=float).reshape(len(_ECHO))
    except (TypeError, ValueError, OverflowError):
        raise channel.broken("`echo` must return its argument `value` as it is") from None
    if np.array_equal(precision.cast(values), precision.cast(_ECHO)):
        return
    if np.array_equal(values, FLOAT32.cast(_ECHO)):
        raise channel.broken('numbers came back as float32: declare "precision": "float32"')
    raise channel.broken(
        "numbers changed on the way back: read them exactly, and print them with 17 "
        'significant digits (9 if the greeting declares "precision": "float32")'
    )


@dataclass(eq=False)
class _Protocol:
    channel: Channel
    errors: set[str] = field(default_factory=set)
    answered: bool = False

    def call(self, function: Function, args: Arguments) -> Reply:
        settings = dict(function.settings)
        if settings.get("batch_size") == 0:
            settings["batch_size"] = len(args["y"])
        reply = self.channel.ask({"call": function.role, "args": args | settings})
        if reply.get("error") is not None:
            self.errors.add(message := str(reply["error"])[:500])
            return Reply(error=Error(message, Trouble.RAISED))
        role, self.answered = function.role, True
        form = "theta" if role in TRAINERS else "scaled" if role in SCALERS else "numbers"
        form = "flag" if role == Role.SHOULD_STOP else form
        try:
            return Reply(_decoded(reply["result"], form, function.declared or FLOAT64))
        except (TypeError, ValueError, OverflowError, KeyError, RecursionError):
            raise self.channel.broken(f"the result of `{role}` is not {_FORMS[form]}") from None

    def text(self, function: Function, exchange: Exchange) -> str:
        return ""


def _decoded(result: Any, form: str, precision: Precision) -> Any:
    def numbers(values: Any) -> Array:
        # Nine digits name a float32 exactly, but only once they are rounded back to one.
        return precision.cast(np.array(values, dtype=float))

    if form == "flag":
        return {True: True, False: False}[result]
    if form == "numbers":
        return numbers(result)
    parts = dict(result) if isinstance(result, dict) else {form: result}
    keys = ("costs", "predictions", "offset", "scale")
    decoded: Arguments = {k: numbers(parts[k]).ravel() for k in keys if parts.get(k) is not None}
    if parts.get("converged") is not None:
        decoded["converged"] = {True: True, False: False}[parts["converged"]]
    return {form: numbers(parts[form]), **decoded}
