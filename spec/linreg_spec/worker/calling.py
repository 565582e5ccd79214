"""Make one call of the candidate, with a request's arguments laid out as it wants them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from inspect import Parameter
from typing import Any

import numpy as np

from . import names
from .definitions import Definition
from .layouts import Layout, keys_of_theta
from .offers import Offer
from .slots import PARAMETERS, Slot
from .standins import Inert
from .watching import last_variables, shortened_range
from .wire import Message


class Call:
    def __init__(self, offer: Offer, layout: Layout, args: Message, given: dict[str, Any]) -> None:
        self.offer, self.layout, self.args, self._given = offer, layout, args, given
        self.values = {slot: self._value(slot) for slot in offer.slots}
        self.instance: Any = None
        self.result: Any = None
        self.variables: dict[str, Any] = {}

    @contextmanager
    def made(self) -> Iterator[None]:
        """Make the call. Module-level variables stay supplied until its result has been read."""
        definition, function = self.offer.definition, self.offer.definition.function
        with ExitStack() as stack:
            for name, value in self._at("global").items():
                for space in definition.globals[name]:
                    stack.enter_context(_supplied(space, name, value))
            for name, space in definition.plotting:
                stack.enter_context(_supplied(space, name, Inert()))
            for line, count in self._at("range").items():
                assert function
                shortened = shortened_range(function.__code__, int(line), count)
                stack.enter_context(_supplied(function.__globals__, "range", shortened))
            if function and self.offer.is_read_from_inside:
                with last_variables(function.__code__) as self.variables:
                    self._make(definition)
            else:
                self._make(definition)
            yield

    def _make(self, definition: Definition) -> None:
        target = definition.target
        if definition.method == "__init__":
            self.instance = _invoke(target, definition.constructor, self._at("constructor"))
            return
        if definition.method:
            self.instance = _invoke(target, definition.constructor, self._at("constructor"))
            for name, value in self._at("attribute").items():
                setattr(self.instance, name, value)
            target = getattr(self.instance if definition.takes_self else target, definition.method)
        for _ in range(self._at("loop").get("steps", 1)):
            self.result = _invoke(target, definition.parameters, self._at("call"))
        if partner := self.offer.partner:
            intercept = Call(partner, self.layout, self.args, self._given)
            with intercept.made():
                self.result = {"b": intercept.result, "w": self.result}

    def left_in_place(self) -> dict[str, Any]:
        """θ as the call left it in its arguments or in module-level variables."""
        spaces = self.offer.definition.globals
        return {
            slot.name: spaces[slot.name][0][slot.name] if slot.place == "global" else value
            for slot, value in self.values.items()
            if slot.meaning in PARAMETERS
        }

    def text(self) -> str:
        """The call as one could paste it. Take it before the call changes the arguments."""
        definition = self.offer.definition

        def listed(place: str) -> str:
            return ", ".join(f"{name}={_literal(value)}" for name, value in self._at(place).items())

        lines = [f"{name} = {_literal(value)}" for name, value in self._at("global").items()]
        lines += [f"# with its loop ended after {k} steps" for k in self._at("range").values()]
        if not definition.method:
            return "\n".join([*lines, f"{definition.name}({listed('call')})"])
        lines.append(f"model = {definition.name}({listed('constructor')})")
        lines += [
            f"model.{name} = {_literal(value)}" for name, value in self._at("attribute").items()
        ]
        if definition.method != "__init__":
            loop = "".join(f"for _ in range({steps}): " for steps in self._at("loop").values())
            lines.append(f"{loop}model.{definition.method}({listed('call')})")
        return "\n".join(lines)

    def _at(self, place: str) -> dict[str, Any]:
        return {slot.name: value for slot, value in self.values.items() if slot.place == place}

    def _value(self, slot: Slot) -> Any:
        args, layout, meaning = self.args, self.layout, str(slot.meaning)
        if meaning == "given":
            return self._given[slot.name]
        if slot.name in self.offer.callbacks:
            return self.offer.callbacks[slot.name].target
        if meaning in ("rows", "columns", "size", "batch"):
            return self._size(meaning)
        if meaning == "X":
            return layout.matrix(args["X"])
        if meaning == "feature":
            return layout.targets(args["X"][:, 1 + _position(self.offer, slot)])
        if meaning == "y":
            return layout.targets(args["y"])
        if meaning == "points":
            return layout.table(args["X"], args["y"])
        if meaning == "predictions":
            return layout.targets(args["X"].astype(np.result_type(args["X"], 1.0)) @ args["theta"])
        if meaning in ("theta", "w", "b", "grad", "grad_b"):
            return self._coefficients(slot)
        if meaning == "ignored":
            return 100 if names.says(slot.name, "every|interval|freq|patience|change") else False
        return {"penalty": 0, "seed": 0, "unused": 1, **args}[meaning]

    def _coefficients(self, slot: Slot) -> Any:
        layout, meaning = self.layout, slot.meaning
        vector = self.args["grad" if meaning in ("grad", "grad_b") else "theta"]
        if meaning == "theta" and (keys := keys_of_theta(self.offer)):
            parts = {"b": layout.scalar(vector[0]), "w": layout.slopes(vector[1:])}
            return {key: parts[kind] for key, kind in keys.items()}
        if layout.intercept != "apart":
            return layout.parameters(vector)
        if meaning == "w" and len(self.offer.names("w")) > 1:
            return layout.scalar(vector[1 + _position(self.offer, slot)])
        open_pair = any(names.says(name, names.word("a")) for name in self.offer.names("w"))
        is_intercept = (meaning in ("b", "grad_b")) != (layout.swapped and open_pair)
        return layout.scalar(vector[0]) if is_intercept else layout.slopes(vector[1:])

    def _size(self, meaning: str) -> int:
        counts = "rows" if meaning in ("rows", "batch") else self.layout.size
        if "X" not in self.args:
            # A step that divides its gradient by the row count is given one row's worth.
            return 1 if counts == "rows" else len(self.args["theta"])
        m, n = self.args["X"].shape
        return int({"rows": m, "columns": n, "features": n - 1}[counts])


@contextmanager
def _supplied(space: dict[str, Any], name: str, value: Any) -> Iterator[None]:
    before = {name: space[name]} if name in space else {}
    space[name] = value
    try:
        yield
    finally:
        space.pop(name, None)
        space.update(before)


def _position(offer: Offer, slot: Slot) -> int:
    return sorted(offer.names(str(slot.meaning)), key=names.number).index(slot.name)


def _invoke(target: Any, parameters: list[Parameter], values: dict[str, Any]) -> Any:
    """By position as far as possible, since a decorator or a built-in may take no keywords."""
    values, leading = dict(values), []
    for parameter in parameters:
        if parameter.name not in values or parameter.kind is parameter.KEYWORD_ONLY:
            break
        leading.append(values.pop(parameter.name))
    return target(*leading, **values)


def _literal(value: Any) -> str:
    if isinstance(value, np.ndarray):
        kind = "matrix" if isinstance(value, np.matrix) else "array"
        dtype = ", dtype=np.float32" if value.dtype == np.float32 else ""
        return f"np.{kind}({value.tolist()}{dtype})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_literal(item)}" for key, item in value.items()) + "}"
    package = type(value).__module__.split(".")[0]
    if package == "pandas":
        columns = f", columns={list(value.columns)}" if value.ndim == 2 else ""
        return f"pd.{type(value).__name__}({value.to_numpy().tolist()}{columns})"
    if package == "torch":
        return f"torch.tensor({value.tolist()}{', requires_grad=True' * value.requires_grad})"
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    return getattr(value, "__name__", None) or repr(value)
