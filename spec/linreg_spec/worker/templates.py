"""The makings of a call that the program never made."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from typing import Any

from . import flow
from .leaves import copied, leaves, made
from .recording import Record
from .running import Program
from .signatures import Signatures, usage
from .sizes import size_for
from .standins import Missing
from .survey import Definition
from .watching import in_reach, surroundings
from .wire import ATTRIBUTE, CONSTRUCTOR, GLOBAL, SELF, Message

_ABSENT = inspect.Parameter.empty
_ANY_SIZE = (7, 3)


class Templates:
    def __init__(self, program: Program, fixed: Message) -> None:
        self._program, self._survey = program, program.survey
        signatures = Signatures(program.survey, program.namespaces, fixed)
        self._signature = cache(lambda *call: list(signatures.of(*call)))
        nodes = [node for tree in self._survey.trees.values() for node in ast.walk(tree)]
        # Live functions come without their files.
        nodes = nodes or [node for one in self._survey.definitions for node in one.nodes]
        calls = (node.func for node in nodes if isinstance(node, ast.Call))
        self._appended = {flow.variable(f) for f in calls if getattr(f, "attr", "") == "append"}
        self._assigned = {change.name for change in flow.changes(nodes)}

    def ways(self, definition: Definition) -> Iterator[Message]:
        if definition.function is None:
            self._program.define_alone(definition)
        owners: list[type | None] = [*definition.classes] if definition.takes_self else [None]
        for owner in owners if definition.function else []:
            values = [value for _, value in self._around(definition.function).values()]
            yield {
                "owner": owner and owner.__name__,
                "parameters": [facts for facts, _ in self._inputs(definition, owner)],
                "globals": [value for value in values if type(value) in (int, float)],
            }

    def _around(self, function: Any, *given: Any) -> dict[str, tuple[dict[str, Any], Any]]:
        files = self._program.recorder.files
        if not self._program.files:
            # A live function is judged as it was made, with what it encloses.
            return surroundings([function, *given], files)
        return in_reach(function, list(given), files)

    def _inputs(self, definition: Definition, owner: type | None) -> list[tuple[Message, Any]]:
        """Its parameters, and the global data that it reads and that could not be had."""
        listed = list(self._signature(definition, owner))
        passed = {facts.get("passed") for facts, _ in listed}
        nodes = [
            n for one in (definition, *self._survey.reached(definition.nodes)) for n in one.nodes
        ]
        for name, (space, value) in self._around(definition.function).items():
            lacking = isinstance(value, Missing) and name in self._assigned - passed
            if lacking and self._size(definition, name, space, *_ANY_SIZE) is None:
                listed.append(
                    ({"path": GLOBAL + name, "name": name, **usage(name, nodes)}, _ABSENT)
                )
        return listed

    def record(self, request: Message) -> Record:
        """Its parameters have the values of the request, or else their own."""
        definition = self._survey.definitions[request["definition"]]
        owner = next((k for k in definition.classes if k.__name__ == request["owner"]), None)
        listed, new = self._inputs(definition, owner), self.made(request["values"])
        given = {facts["path"]: new.get(facts["path"], value) for facts, value in listed}
        if request["trained"] is not None and owner:
            kept = {p: v for p, v in given.items() if not p.startswith((CONSTRUCTOR, ATTRIBUTE))}
            given = {SELF: self._program.recorder.records[request["trained"]].instance, **kept}
            owner = None
        given = {path: value for path, value in given.items() if value is not _ABSENT}
        around = self._around(definition.function, owner, *given.values())
        # A global that it appends to is meant to outlast the call, so it stays shared.
        for name, (_, value) in around.items():
            if "values" in leaves(value, "", "").get("", {}) and name not in self._appended:
                given[GLOBAL + name] = value
        # In the file's own call, a global that is passed and its parameter are the same.
        for facts, _ in listed:
            if facts.get("passed") in around and facts["path"] in new:
                given[GLOBAL + facts["passed"]] = copied(new[facts["path"]], {})
        spaces = {name: space for name, (space, _) in around.items()}
        return Record(-1, definition, definition.function, given, spaces, owner)

    def made(self, values: dict[str, Message]) -> dict[str, Any]:
        return {
            path: self._function(one["definition"]) if one["kind"] == "function" else made(one)
            for path, one in values.items()
        }

    def _function(self, number: int | None) -> Any:
        if number is None:
            return Missing("it must be given a function, and the file shows none for it")
        definition = self._survey.definitions[number]
        namespace = self._program.namespaces.get(definition.file, {})
        return namespace.get(definition.name, definition.function)

    def sizes(self, record: Record, rows: int, columns: int) -> dict[str, float]:
        """The globals that the author works out from the size of the data, for ours."""
        found = {
            GLOBAL + name: self._size(record.definition, name, space, rows, columns)
            for name, space in record.spaces.items()
            if isinstance(space.get(name), (int, float, Missing))
        }
        return {path: size for path, size in found.items() if size is not None}

    def _size(
        self, definition: Definition, name: str, space: dict[str, Any], rows: int, columns: int
    ) -> float | None:
        scopes = filter(None, [definition.enclosing, self._survey.trees.get(definition.file)])
        sizes = (size_for(name, scope, space, rows, columns) for scope in scopes)
        return next((size for size in sizes if size is not None), None)
