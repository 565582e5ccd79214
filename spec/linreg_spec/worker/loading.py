"""Load a file's definitions, and those of its siblings, without running their scripts."""

from __future__ import annotations
import __future__

import ast
import builtins
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import linecache
import os
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from . import script, standins
from .faults import explain_load_error
from .standins import Inert, Missing, Unavailable
from .wire import IMPORTING


@dataclass
class Loaded:
    """What is known of the code beyond its objects."""

    scripts: dict[str, script.Script] = field(default_factory=dict)
    replaced: list[tuple[str, Any]] = field(default_factory=list)
    """Definitions whose name was later given to another."""
    broken: dict[str, str] = field(default_factory=dict)
    """Definitions that could not be loaded, with the reason."""
    missing_stars: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)


class Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """`sources` holds the user's own files, which the checker has made plain Python 3."""

    def __init__(self, sources: dict[str, str], roots: list[str], loaded: Loaded) -> None:
        self.sources, self.roots, self.loaded = sources, roots, loaded

    def load(self, name: str, path: str | None) -> ModuleType:
        sys.meta_path.insert(0, self)
        # Last, so that a stray `random.py` or `numpy.py` beside the target changes nothing.
        sys.path.extend(self.roots)
        if path is None:
            return importlib.import_module(name)
        if "." in name:
            importlib.import_module(name.rpartition(".")[0])
        elif name in sys.modules:
            name = f"candidate_{name}"
        if name not in sys.modules:
            sys.modules[name] = importlib.util.module_from_spec(self._spec(name, Path(path)))
            self.exec_module(sys.modules[name])
        return sys.modules[name]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        os.write(2, IMPORTING)
        if self.sources and name.split(".")[0] in standins.PLOTTING:
            return importlib.machinery.ModuleSpec(name, self)
        stem = name.rpartition(".")[2]
        for folder in self.roots if path is None else path:
            for file in (f"{stem}/__init__.py", f"{stem}.py", f"{stem}.ipynb"):
                if str(Path(folder, file)) in self.sources:
                    return self._spec(name, Path(folder, file))
        return None

    def _spec(self, name: str, file: Path) -> importlib.machinery.ModuleSpec:
        spec = importlib.machinery.ModuleSpec(name, self, origin=str(file))
        spec.has_location = True
        if file.name == "__init__.py":
            spec.submodule_search_locations = [str(file.parent)]
        return spec

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType | None:
        if spec.origin:
            return None
        inert = Inert(spec.name)
        if spec.name == "pylab":
            # pylab is NumPy too.
            numpy = importlib.import_module("numpy")
            drawing = ["plot", "scatter", "show", "figure", "title", "xlabel", "ylabel", "legend"]
            vars(inert).update({name: getattr(numpy, name) for name in numpy.__all__}, np=numpy)
            inert.__all__ = [*numpy.__all__, "np", "plt", *drawing]
        return inert

    def exec_module(self, module: ModuleType) -> None:
        if isinstance(module, Inert):
            return
        path, namespace = str(module.__file__), vars(module)
        source = self.sources[path]
        linecache.cache[path] = (len(source), None, [f"{x}\n" for x in source.split("\n")], path)
        tree = ast.parse(source, path)
        self._supply(tree, namespace)
        parts = self.loaded.scripts[path] = script.split(tree)
        for statement in parts.statements:
            self._run(statement, path, namespace)
        for name in parts.variables:
            if not isinstance(namespace.get(name), (FunctionType, type, ModuleType)):
                namespace[name] = Missing(f"it reads `{name}`, which only the script sets")

    def _supply(self, tree: ast.Module, namespace: dict[str, Any]) -> None:
        nodes = list(ast.walk(tree))
        bare = {node.id for node in nodes if isinstance(node, ast.Name)}
        modules = {
            node.asname or node.name
            for node in nodes
            if isinstance(node, ast.alias) and node.name in ("numpy", "time")
        }
        members = [node for node in nodes if isinstance(node, ast.Attribute)]
        mentioned = {node.attr for node in members if ast.unparse(node.value) in modules}
        mentioned |= {node.name for node in nodes if isinstance(node, ast.alias)}
        if "*" in mentioned:
            mentioned |= bare - set(dir(builtins))
        self.loaded.assumptions += standins.supply_renamed(mentioned)
        for old, (new, successor) in standins.PYTHON_2_BUILTINS.items():
            if old in bare - mentioned:
                namespace[old] = successor
                self.loaded.assumptions.append(f"Python 2's {old} was supplied, as {new}")
        if "sleep" in mentioned and not standins.PLOTTING.isdisjoint(script.packages(tree)):
            time.sleep = standins.skip_pause
        namespace["print"] = standins.muted_print

    def _run(self, statement: ast.stmt, path: str, namespace: dict[str, Any]) -> None:
        names = script.bound_names(statement)
        if isinstance(statement, script.IMPORTS) and len(names) > 1:
            # One missing name must not take the others with it.
            for alias in statement.names:
                self._run(type(statement)(**{**vars(statement), "names": [alias]}), path, namespace)
            return
        defines = isinstance(statement, script.DEFINITIONS)
        earlier = namespace.get(names[0]) if defines else None
        try:
            lazy_annotations = __future__.annotations.compiler_flag
            exec(compile(ast.Module([statement], []), path, "exec", lazy_annotations), namespace)
        except (Exception, SystemExit, Unavailable) as error:
            reason = explain_load_error(error, statement.lineno)
            namespace.update({name: Missing(reason) for name in names if name != "*"})
            if defines:
                self.loaded.broken[names[0]] = reason
            if names == ["*"]:
                self.loaded.missing_stars.append(reason)
            return
        if isinstance(earlier, (FunctionType, type)):
            self.loaded.replaced.append((names[0], earlier))
