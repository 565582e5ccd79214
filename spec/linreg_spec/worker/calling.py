"""Make a recorded call again, with other values at some of its paths."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any

from . import standins
from .leaves import leaves, literal, made, rebuilt
from .recording import Record, leaves_of, result_leaves
from .signatures import parameters
from .wire import ATTRIBUTE, CONSTRUCTOR, FOLLOW_UP, GLOBAL, SELF, Message

_parameters_once = lru_cache(maxsize=64)(parameters)


class Call:
    def __init__(self, record: Record, new: dict[str, Any], omitted: list[str]) -> None:
        self.record, self._new = record, new
        memo: dict[int, Any] = {}
        self.given = {
            path: rebuilt(value, path, new, memo)
            for path, value in record.given.items()
            if path not in omitted
        }
        self.instance: Any = self.given.get(SELF)
        self.result: Any = None
        self._followed: list[Any] = []

    def make(self, then: Message | None, standing: dict[str, tuple[dict[str, Any], Any]]) -> None:
        """`then` is a method to call afterwards, and `standing` are other globals to set."""
        record = self.record
        with ExitStack() as stack:
            for name, (space, value) in standing.items():
                stack.enter_context(_supplied(space, name, value))
            for name, value in self._at(GLOBAL).items():
                stack.enter_context(_supplied(record.spaces[name], name, value))
            try:
                self._invoke()
                if then:
                    method = getattr(self.instance, then["method"])
                    for rows in map(made, then["batches"]):
                        self._followed.append(
                            [*map(method, rows)] if then["each"] else method(rows)
                        )
            finally:
                for name in self._at(GLOBAL):
                    self.given[GLOBAL + name] = record.spaces[name].get(name)

    def _invoke(self) -> None:
        record, arguments = self.record, self._at("")
        if record.owner:
            self.instance = _with(record.owner, self._at(CONSTRUCTOR))
            for name, value in self._at(ATTRIBUTE).items():
                setattr(self.instance, name, value)
        if record.definition.short_name == "__init__":
            return
        function = record.function
        if record.definition.takes_self:
            function = function.__get__(self.instance)
        self.result = _with(function, arguments)

    def outputs(self, wanted: list[str] | None) -> dict[str, Message]:
        kept = {**self.given, SELF: self.instance}
        if wanted is not None:
            kept = {
                path: value
                for path, value in kept.items()
                if any(w.startswith(path) for w in wanted)
            }
        result = None if self.result is self.instance else self.result
        found = {**leaves_of(kept), **result_leaves(result, self.record.definition)}
        for index, followed in enumerate(self._followed):
            found.update(leaves(followed, f"{FOLLOW_UP}{index}", ""))
        return found if wanted is None else {path: found[path] for path in wanted if path in found}

    def text(self) -> str:
        """The call as one could paste it."""
        record = self.record

        def listed(prefix: str) -> str:
            return ", ".join(f"{name}={literal(value)}" for name, value in self._at(prefix).items())

        lines = [
            f"{p[len(GLOBAL) :]} = {literal(v)}"
            for p, v in self._new.items()
            if p.startswith(GLOBAL)
        ]
        if record.owner:
            lines.append(f"model = {record.owner.__name__}({listed(CONSTRUCTOR)})")
        lines += [f"model.{name} = {literal(value)}" for name, value in self._at(ATTRIBUTE).items()]
        lines += [
            f"model{p[len(SELF) :]} = {literal(v)}"
            for p, v in self._new.items()
            if p.startswith(f"{SELF}.")
        ]
        name = record.definition.name
        if record.definition.takes_self:
            name = f"model.{record.definition.short_name}"
        if record.definition.short_name != "__init__":
            lines.append(f"{name}({listed('')})")
        return "\n".join(lines)

    def _at(self, prefix: str) -> dict[str, Any]:
        if not prefix:
            return {p: value for p, value in self.given.items() if ":" not in p and p != SELF}
        return {p[len(prefix) :]: value for p, value in self.given.items() if p.startswith(prefix)}


def plotting_in(function: Any) -> dict[str, tuple[dict[str, Any], Any]]:
    """A live function's plotting libraries, with what is to stand in for them."""
    space = getattr(inspect.unwrap(function), "__globals__", {})
    plotting = [name for name, value in space.items() if standins.is_for_plotting(value)]
    return {name: (space, standins.Inert()) for name in plotting}


@contextmanager
def _supplied(space: dict[str, Any], name: str, value: Any) -> Iterator[None]:
    before = {name: space[name]} if name in space else {}
    space[name] = value
    try:
        yield
    finally:
        space.pop(name, None)
        space.update(before)


def _with(function: Any, values: dict[str, Any]) -> Any:
    """By position as far as possible, since a decorator or a built-in may take no keywords."""
    values, leading = dict(values), list[Any]()
    listed = _parameters_once if inspect.isfunction(function) else parameters
    for position, parameter in enumerate(listed(function)):
        if parameter.kind is parameter.VAR_KEYWORD:
            values.update(values.pop(parameter.name, {}))
        elif parameter.kind is parameter.VAR_POSITIONAL:
            leading += values.pop(parameter.name, ())
        elif parameter.kind is not parameter.KEYWORD_ONLY and position == len(leading):
            leading += [values.pop(parameter.name)] if parameter.name in values else []
    return function(*leading, **values)
