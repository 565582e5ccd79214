"""What a definition asks for, and what the file shows of how it is meant to be called."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import flow
from .leaves import leaves
from .standins import Missing, Unavailable
from .survey import Definition, Survey
from .wire import ATTRIBUTE, CONSTRUCTOR, Message

_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
_ABSENT = inspect.Parameter.empty
_OF_TABLES = {*dir(np.matrix), "iloc", "loc", "at", "iat", "index", "columns", "values", "grad"}


def parameters(function: Any, skip_first: bool = False) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())[skip_first:]
    except (TypeError, ValueError):
        return []


class Signatures:
    def __init__(
        self, survey: Survey, namespaces: dict[str, dict[str, Any]], fixed: Message
    ) -> None:
        self._survey, self._namespaces, self._fixed = survey, namespaces, fixed
        self._calls: dict[str, list[tuple[str, ast.Call]]] = {}
        for file, tree in survey.trees.items():
            for node in ast.walk(tree):
                if isinstance(node, ast.Call):
                    name = "".join(flow.mentioned([node.func]))
                    self._calls.setdefault(name, []).append((file, node))

    def of(self, definition: Definition, owner: type | None) -> Iterator[tuple[Message, Any]]:
        """Each input's facts, and the value that it has unless we give another."""
        family = [definition, *self._survey.reached(definition.nodes)]
        columns = _labels(family, self._namespaces.get(definition.file, {}))
        for facts, value in self._inputs(definition, owner, family):
            yield {**facts, "columns": columns}, value

    def _inputs(
        self, definition: Definition, owner: type | None, family: list[Definition]
    ) -> Iterator[tuple[Message, Any]]:
        relatives = (
            [one for one in self._survey.definitions if owner in one.classes] if owner else []
        )
        if owner:
            nodes = [node for one in relatives for node in one.nodes]
            yield from self._listed(owner.__name__, parameters(owner), CONSTRUCTOR, nodes)
        if definition.short_name != "__init__":
            listed = parameters(definition.function, definition.takes_self)
            yield from self._listed(definition.short_name, listed, "", definition.nodes)
        # What only some other method sets, such as data given to a setter.
        ours = [one for one in relatives if one in family or one.short_name == "__init__"]
        read = flow.mentioned(n for one in ours for n in one.nodes if flow.variable(n) != "self")
        for name in sorted(read & _started(relatives) - _started(ours)):
            facts = {"path": ATTRIBUTE + name, "name": name, **usage(name, definition.nodes)}
            yield facts, _ABSENT

    def _listed(
        self, called_as: str, listed: list[inspect.Parameter], prefix: str, nodes: list[ast.AST]
    ) -> Iterator[tuple[Message, Any]]:
        for position, parameter in enumerate(listed):
            if parameter.kind in _VARIADIC:
                continue
            name, default = parameter.name, parameter.default
            argument, passed = self._passed(called_as, position, name)
            alias = flow.last_part(flow.variable(argument) or "")
            value = self._fixed.get(name, default if passed is _ABSENT else passed)
            value = _ABSENT if isinstance(value, Missing) else value
            facts = {"path": prefix + name, "name": name, "alias": alias, **usage(name, nodes)}
            facts["passed"] = getattr(argument, "id", None)
            facts.update(fixed=name in self._fixed, optional=default is not _ABSENT)
            if value is not _ABSENT:
                facts.update(given=True, value=leaves(value, "", name).get(""))
            yield facts, value

    def _passed(self, called_as: str, position: int, name: str) -> tuple[ast.AST, Any]:
        """What the file passes, even where its call could not be made, and its value."""
        for file, call in self._calls.get(called_as, [])[:1]:
            keyed = [word.value for word in call.keywords if word.arg == name]
            before = call.args[: position + 1]
            placed = [] if any(isinstance(a, ast.Starred) for a in before) else before[position:]
            for argument in (keyed or placed)[:1]:
                return argument, self._value(argument, self._namespaces.get(file, {}))
        return ast.Pass(), _ABSENT

    def _value(self, expression: ast.expr, namespace: dict[str, Any]) -> Any:
        """Only a literal, a setting or a function. Data is ours to give."""
        try:
            value = eval(
                compile(ast.Expression(expression), "", "eval"),
                {"__builtins__": {}},
                _Functions(namespace),
            )
        except (Exception, Unavailable):
            return _ABSENT
        return value


class _Functions(dict):  # type: ignore[type-arg]
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def __missing__(self, name: str) -> Any:
        value = self._namespace[name]
        is_a_setting = isinstance(value, (dict, str, int, float)) or inspect.isfunction(value)
        if not is_a_setting and (type(value) is not list or value):
            raise KeyError(name)
        return value


def _started(definitions: list[Definition]) -> set[str]:
    """The attributes that some methods give a value, other than from the one that it had."""
    nodes = [node for one in definitions for node in one.nodes]
    fresh = {c.name for c in flow.changes(nodes) if c.name not in flow.variables(c.value)}
    calls = [n for n in nodes if isinstance(n, ast.Call) and flow.variable(n.func) == "setattr"]
    by_text = {str(getattr(call.args[1], "value", "")) for call in calls if len(call.args) > 1}
    return {name[len("self.") :] for name in fresh if name.startswith("self.")} | by_text


def _labels(definitions: list[Definition], namespace: dict[str, Any]) -> list[str]:
    """The texts and attributes that are looked up in local variables, and that no array has."""
    found: list[str] = []
    for one in definitions:
        called = {node.func for node in one.nodes if isinstance(node, ast.Call)}
        local = {*one.locals, *one.parameters} - {"self"}
        for node in one.nodes:
            if node not in called and flow.variable(node) in local:
                index = getattr(node, "slice", None)
                is_global = isinstance(index, ast.Name) and index.id not in local
                key = namespace.get(vars(index)["id"]) if is_global else getattr(index, "value", 0)
                found += [label for label in (key, getattr(node, "attr", 0)) if type(label) is str]
    return [label for label in dict.fromkeys(found) if label not in _OF_TABLES]


def usage(name: str, nodes: list[ast.AST]) -> Message:
    """Whether the code calls it, counts with it or takes it for an array, and what it looks up."""
    same = {name, f"self.{name}"}
    for node in nodes:
        if isinstance(node, ast.Assign) and flow.variable(node.value) == name:
            same |= (
                {flow.variable(node.targets[0]) or ""}
                if isinstance(node.value, ast.Name)
                else set()
            )
    uses, keys = set(), []

    def is_it(node: Any) -> bool:
        return (
            not isinstance(node, ast.Subscript)
            and flow.variable(node) in same
            and ast.unparse(node) in same
        )

    for node in nodes:
        if isinstance(node, ast.Call):
            called = "".join(flow.mentioned([node.func]))
            uses |= {"called"} if is_it(node.func) else set()
            if called in ("range", "xrange", "trange") and any(
                flow.variables(a) & same for a in node.args
            ):
                # The third argument is a stride, such as a batch's size.
                direct = any(is_it(a) or is_it(getattr(a, "left", None)) for a in node.args[:2])
                uses |= {"counted"} if direct else set()
            if called in ("len", "dot", "zip", "shape", "matmul") and any(map(is_it, node.args)):
                uses.add("array")
        elif isinstance(node, (ast.Subscript, ast.Attribute)) and is_it(node.value):
            uses.add("array")
            key = getattr(getattr(node, "slice", None), "value", None)
            if isinstance(key, str):
                keys.append(key)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
            uses |= {"array"} if is_it(node.left) or is_it(node.right) else set()
        elif isinstance(node, (ast.For, ast.comprehension)) and is_it(node.iter):
            uses.add("array")
    return {"usage": sorted(uses), "keys": list(dict.fromkeys(keys))}
