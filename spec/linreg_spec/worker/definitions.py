"""A function or class of the candidate, and what its code tells about how to call it.

Nothing here bears on whether the code is right: that is judged from its results alone.
"""

from __future__ import annotations

import ast
import inspect
import re
from contextlib import suppress
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any

from . import names
from .callers import Callers
from .script import packages
from .standins import is_for_plotting
from .syntax import (
    Shape,
    attributes,
    codes_in,
    file_nodes,
    global_names,
    last_return,
    lookups,
    nodes_of,
    plain_function,
    shape_of,
)
from .usage import Usage, counts_steps


class Definition:
    """A function; or a class, with the method that is called after its constructor."""

    def __init__(
        self, name: str, target: Any, own_files: frozenset[str], method: str | None = None
    ) -> None:
        self.name, self.target, self.method, self._own_files = name, target, method, own_files
        self.is_class = inspect.isclass(target)
        self.function = plain_function(getattr(target, method) if method else target)

    def with_method(self, method: str) -> Definition:
        return Definition(self.name, self.target, self._own_files, method)

    @property
    def label(self) -> str:
        return f"{self.name}.{self.method}" if self.method else self.name

    @property
    def short_name(self) -> str:
        return self.method or self.name

    @property
    def place(self) -> dict[str, Any]:
        code = self.function and self.function.__code__
        return {"file": code.co_filename, "line": code.co_firstlineno} if code else {}

    @property
    def lesser(self) -> bool:
        """Its name calls it a draft or a wrong example, or a later definition took its name."""
        current = (
            self.function.__globals__.get(self.name, self.target) if self.function else self.target
        )
        return current is not self.target or names.says(self.label, names.DRAFT)

    def ignores(self, parameter: str) -> bool:
        """It never reads the parameter, or only keeps it for some other method."""
        own = nodes_of(self.function) + nodes_of(self.methods.get("__init__"))
        kept = {
            node.value: target.attr
            for node in own
            if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Attribute)
        }
        used = attributes(self.nodes + own, ast.Load)
        reads = [
            n
            for n in own
            if isinstance(n, ast.Name) and n.id == parameter and isinstance(n.ctx, ast.Load)
        ]
        return bool(own) and all(node in kept and kept[node] not in used for node in reads)

    @cached_property
    def methods(self) -> dict[str, FunctionType]:
        bases = reversed(self.target.__mro__) if self.is_class else ()
        members = {k: plain_function(v) for base in bases for k, v in vars(base).items()}
        return {name: function for name, function in members.items() if function}

    @cached_property
    def parameters(self) -> list[inspect.Parameter]:
        if self.method is None:
            return _parameters(self.target)
        return _parameters(getattr(self.target, self.method))[self.takes_self :]

    @cached_property
    def takes_self(self) -> bool:
        """Some classes are only a place to keep functions, which then have no `self`."""
        member = inspect.getattr_static(self.target, str(self.method))
        written = [p.name for p in _parameters(member)] or ["self"]
        return inspect.isfunction(member) and written[0] not in names.meanings(written)

    @cached_property
    def constructor(self) -> list[inspect.Parameter]:
        return _parameters(self.target) if self.method else []

    @cached_property
    def predictor(self) -> Definition | None:
        """The method that predicts from features alone."""
        for name in sorted(self.methods, key=lambda name: (name != "predict", len(name))):
            if names.says(name, r"^(predict(ion)?s?|call|forward)$"):
                method = self.with_method(name)
                required = [p for p in method.parameters if p.default is p.empty]
                if len(required) <= 1 <= len(method.parameters):
                    return method
        return None

    @cached_property
    def callers(self) -> Callers:
        nodes = file_nodes(self.place.get("file", ""))
        return Callers(self.short_name, [p.name for p in self.parameters], nodes)

    def function_for(self, parameter: str) -> Definition | None:
        """The function of its file that is passed for the parameter, or that has its name."""
        space = self.function.__globals__ if self.function else {}
        if parameter in {ast.unparse(n.func) for n in self.nodes if isinstance(n, ast.Call)}:
            for name in [*self.callers.give(parameter), parameter]:
                if plain_function(space.get(name)):
                    return Definition(name, space[name], self._own_files)
        return None

    @cached_property
    def files(self) -> frozenset[str]:
        return self._own_files | {self.place.get("file", "")}

    @cached_property
    def reach(self) -> list[FunctionType]:
        """Its function and the author's other functions that this may call."""
        found = [self.function] if self.function else []
        for function in found:
            used = [function.__globals__.get(name) for name in global_names(function.__code__)]
            mentioned = [name for code in codes_in(function.__code__) for name in code.co_names]
            owners = [value for value in used if isinstance(value, (ModuleType, type))]
            used += [vars(owner).get(name) for owner in owners for name in mentioned]
            used += [self.methods.get(name) for name in mentioned]
            with suppress(ValueError):
                used += [cell.cell_contents for cell in function.__closure__ or ()]
            for other in filter(None, map(plain_function, used)):
                if other not in found and other.__code__.co_filename in self.files:
                    found.append(other)
        return found

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for function in self.reach for node in nodes_of(function)]

    @cached_property
    def globals(self) -> dict[str, list[dict[str, Any]]]:
        """The module-level variables that it reads, each with the namespaces that hold it."""
        found: dict[str, list[dict[str, Any]]] = {}
        built = self.with_method("__init__").reach if "__init__" in self.methods else []
        for function in self.reach + built:
            for name in global_names(function.__code__):
                value = function.__globals__.get(name, ModuleType)
                if not isinstance(value, (ModuleType, type)) and not inspect.isroutine(value):
                    found.setdefault(name, []).append(function.__globals__)
        return found

    @cached_property
    def plotting(self) -> list[tuple[str, dict[str, Any]]]:
        """The names under which code that was not loaded by us reaches a plotting library."""
        used = [(n, f.__globals__) for f in self.reach for n in global_names(f.__code__)]
        return [(name, space) for name, space in used if is_for_plotting(space.get(name))]

    @cached_property
    def usage(self) -> Usage:
        inputs = [p.name for p in self.constructor + self.parameters] + list(self.globals)
        return Usage(nodes_of(self.methods.get("__init__")) + self.nodes, inputs)

    @cached_property
    def settings(self) -> list[str]:
        """Attributes that are set to a constant beforehand, and that only training reads."""
        built = nodes_of(self.methods.get("__init__"))
        numbers = [
            target.attr
            for node in built
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
            for target in node.targets
            if isinstance(target, ast.Attribute)
        ]
        if self.is_class:
            numbers += [k for k, v in vars(self.target).items() if isinstance(v, (int, float))]
        others = attributes(built, ast.Load) | attributes(self.nodes, ast.Store)
        return [name for name in numbers if name in attributes(self.nodes, ast.Load) - others]

    @cached_property
    def held_data(self) -> list[str]:
        """Attributes that it reads as features or targets, and that some other method loads."""
        read = attributes(self.nodes, ast.Load) - attributes(self.nodes, ast.Store)
        own = {ast.unparse(node) for node in self.nodes if isinstance(node, ast.Attribute)}
        return sorted(n for n in read if f"self.{n}" in own and names.meaning(n) in ("X", "y"))

    def mentions(self, pattern: str) -> str | None:
        codes = [code for function in self.reach for code in codes_in(function.__code__)]
        used = [name for code in codes for name in code.co_names + code.co_varnames]
        used += [node.arg for node in self.nodes if isinstance(node, ast.keyword) and node.arg]
        # PyTorch's SGD is plain descent, unless it is given momentum or batches.
        used = [name for name in used if name != "SGD" or not self.imports("torch")]
        return next((name for name in used if names.says(name, pattern)), None)

    def imports(self, package: str) -> bool:
        trees = file_nodes(self.place.get("file", ""))[:1]
        live = self.function.__globals__.values() if self.function else ()
        modules = [value.__name__.split(".")[0] for value in live if type(value) is ModuleType]
        return package in modules or any(package in packages(tree) for tree in trees)

    @cached_property
    def lookups(self) -> list[tuple[str, str]]:
        texts = {k: v[0][k] for k, v in self.globals.items() if isinstance(v[0][k], str)}
        return lookups(self.nodes, {p.name for p in self.parameters + self.constructor}, texts)

    def ever_sets(self, attribute: str) -> bool:
        nodes = [node for file in self.files for node in file_nodes(file)]
        return attribute in attributes(nodes, ast.Store) or bool(self.mentions("setattr|^dict$"))

    @cached_property
    def keeps_state(self) -> bool:
        """A method that reads its object's attributes may need the object trained first."""
        return (
            any(
                isinstance(node, ast.Attribute)
                and ast.unparse(node.value) == "self"
                and node.attr not in self.methods
                for node in self.nodes
            )
            or not self.nodes
        )

    @cached_property
    def for_matrices(self) -> bool:
        """Somewhere it multiplies matrices, or asks for a second dimension."""
        products = self.mentions("^(dot|matmul|mm|t|transpose|einsum|inner|mat|matrix)$")
        nodes = self.nodes + nodes_of(self.methods.get("__init__"))
        texts = [ast.unparse(node) for node in nodes if isinstance(node, ast.stmt)]
        widths = r" @ |axis=|shape\[-?1\]|, \w+\)? = [\w.]+shape\b|len\(\w+\[0\]\)"
        widths += r"|zip\([^)]*(theta|weight|coef|\bw\b)"
        return bool(products or not nodes) or any(re.search(widths, text) for text in texts)

    @cached_property
    def loops(self) -> bool:
        return any(isinstance(node, (ast.For, ast.While, ast.comprehension)) for node in self.nodes)

    @cached_property
    def repeats(self) -> bool:
        """It has a loop over steps, as opposed to one over rows or columns."""
        loops = [node for node in self.nodes if isinstance(node, (ast.For, ast.While))]
        return any(map(counts_steps, loops))

    @cached_property
    def fractions(self) -> list[float]:
        """Its constants between 0 and 1: a hard-coded rate is among them."""
        nodes = self.nodes + nodes_of(self.methods.get("__init__"))
        values = [node.value for node in nodes if isinstance(node, ast.Constant)]
        values += [spaces[0][name] for name, spaces in self.globals.items()]
        return sorted({value for value in values if isinstance(value, float) and 0 < value <= 1})

    @cached_property
    def returns(self) -> Shape:
        """The names in its last return statement, or in that of the function it hands over to."""
        last = last_return(self.function)
        if isinstance(last, ast.Call):
            called = ast.unparse(last.func).removeprefix("self.")
            helper = next((other for other in self.reach if other.__name__ == called), None)
            last = last_return(helper) or last
        return shape_of(last) if last else ""


def _parameters(target: Any) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(target).parameters.values()
    except (TypeError, ValueError):
        return []
    return [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
