"""Run a program as its author does, a statement at a time. One that fails costs only its names."""

from __future__ import annotations
import __future__

import ast
import builtins
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import inspect
import linecache
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from . import faults, flow, standins
from .instrument import Instrumenter
from .isolation import alarm
from .parsing import Parsed, parse
from .recording import Recorder
from .standins import Inert, Missing, Unavailable
from .successors import PYTHON_2_BUILTINS, Successors
from .sums import Taper
from .survey import Definition, Survey
from .watching import is_own
from .wire import IMPORTING, Message

_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class Program(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """`sources` holds the author's own files. Anything else is imported as it is."""

    def __init__(self, sources: Message, roots: list[str], timeout: float) -> None:
        self.survey, self.roots, self.timeout = Survey(), roots, timeout
        self.files: dict[str, Parsed] = {
            path: parse(path, cells) for path, cells in sources.items()
        }
        for path, parsed in self.files.items():
            self.survey.add_file(path, parsed.tree)
        self.survey.find_loops()
        self.recorder = Recorder(self.survey, self.describe)
        self.namespaces: dict[str, dict[str, Any]] = {}
        self.stumbles: list[Message] = []
        self.assumptions: list[str] = []
        self._successors = Successors(self.files, self.assumptions)
        self.elsewhere: dict[str, str] = {}
        self.lacking = [name for name in ("pandas", "torch") if not importlib.util.find_spec(name)]
        self._began = time.monotonic()

    def describe(self, error: BaseException) -> Message:
        files = {one.file for one in self.survey.definitions} | set(self.files)
        fault = faults.describe(error, files, self.elsewhere)
        if fault["unknown"] and self._lacks_a_method(getattr(error, "obj", None), fault["unknown"]):
            fault["kind"] = "fault"
        causes = [one["fault"] for one in self.stumbles if not one["imports"]]
        # The script raised just that before, so its cause lies further up.
        earlier = [one["message"] for one in causes if len(one["stack"]) == 1]
        fault["in_library"] |= fault["message"] in earlier and len(fault["stack"]) == 1
        causes = causes or [fault]
        # A library that is handed what could not be had says no more than its type.
        return (
            {**fault, "message": causes[0]["message"]} if Missing.__name__ in str(error) else fault
        )

    def _lacks_a_method(self, instance: Any, name: str) -> bool:
        """The author calls it on an object of their own, and defines it nowhere."""
        kinds = type(instance).__mro__[:-1]
        if not all(is_own(kind, self.recorder.files) for kind in kinds):
            return False
        nodes = [node for parsed in self.files.values() for node in ast.walk(parsed.tree)]
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
        defined = flow.mentioned(stored) | {one.short_name for one in self.survey.definitions}
        return name in flow.mentioned(called) - defined and "setattr" not in flow.mentioned(called)

    def run(self, name: str, path: str | None) -> ModuleType:
        sys.meta_path.insert(0, self)
        # Last, so that a stray `random.py` or `numpy.py` beside the target changes nothing.
        sys.path.extend(self.roots)
        if path is None:
            return importlib.import_module(name)
        self.recorder.install()
        builtins.input, time.sleep = standins.no_input, standins.skip_pause
        # What the memory happens to hold would change from one check to the next.
        vars(np).update(empty=np.zeros)
        sys.argv, package = standins.Arguments([path]), name.rpartition(".")[0]
        if package:
            importlib.import_module(package)
        if name in sys.modules and getattr(sys.modules[name], "__file__", None) == path:
            return sys.modules[name]
        module = importlib.util.module_from_spec(self._spec(name, Path(path)))
        if not path.endswith("__init__.py"):
            module.__name__ = "__main__"
        sys.modules[module.__name__] = module
        sys.modules.setdefault(name, module)
        self.exec_module(module)
        return module

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        os.write(2, IMPORTING)
        if self.files and {name, name.split(".")[0]} & standins.PLOTTING:
            return importlib.machinery.ModuleSpec(name, self)
        stem = name.rpartition(".")[2]
        for folder in self.roots if path is None else path:
            for file in (f"{stem}/__init__.py", f"{stem}.py", f"{stem}.ipynb"):
                if str(Path(folder, file)) in self.files:
                    return self._spec(name, Path(folder, file))
        if name in self.lacking and any(Path(root, name).is_dir() for root in self.roots):
            # A mere folder of that name near the code would be taken for the library.
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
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
        if spec.name.endswith("pylab"):
            # pylab is NumPy too.
            vars(inert).update({name: getattr(np, name) for name in np.__all__}, np=np)
            inert.__all__ = [*np.__all__, "np", "plt"]
        return inert

    def exec_module(self, module: ModuleType) -> None:
        if not isinstance(module, Inert):
            self._run_file(str(module.__file__), vars(module))

    def _run_file(self, path: str, namespace: dict[str, Any]) -> None:
        parsed, self.namespaces[path] = self.files[path], namespace
        linecache.cache[path] = (1, None, [f"{line}\n" for line in parsed.lines], path)
        self._supply(path, namespace)
        self.recorder.scaled.add(path, parsed.tree)
        if path.endswith(".ipynb"):
            # Its author may have run the cells in another order.
            self.elsewhere.update(dict.fromkeys(_bound(parsed.tree), "another cell sets it"))
        for statement in _statements(parsed.tree.body, namespace["__name__"] == "__main__"):
            seconds = self.timeout / 2.5 * (time.monotonic() - self._began < 2 * self.timeout)
            self.recorder.begin(own=True, recording=True, seconds=seconds)
            try:
                with _time_limit(self.timeout * 2, statement):
                    self._execute(statement, path, namespace)
            except (Exception, SystemExit, Unavailable, faults.OutOfTime) as error:
                self._stumble(statement, error, path)
            if isinstance(kind := namespace.get(getattr(statement, "name", "")), type):
                self._note_class(kind)

    def _note_class(self, kind: type) -> None:
        """Its methods, the inherited ones too, can be called on an object of it."""
        members = (inspect.getattr_static(kind, name, None) for name in dir(kind))
        functions = [getattr(member, "__func__", member) for member in members]
        own = {vars(one).get("__wrapped__") for one in functions if isinstance(one, FunctionType)}
        bases = {*kind.__mro__[1:]}
        for definition in self.survey.definitions:
            if definition.function in own - {None} and kind not in definition.classes:
                definition.classes.append(kind)
            elif definition.short_name in vars(kind) and bases & {*definition.classes}:
                definition.overridden = True

    def _execute(self, statement: ast.stmt, path: str, namespace: dict[str, Any]) -> None:
        imported = [
            getattr(statement, "module", None) or "",
            *(a.name for a in _aliases(statement)),
        ]
        if _aliases(statement) and {name.split(".")[0] for name in imported} & standins.GRAPHS:
            raise Unavailable(standins.GRAPHS_REASON)
        module = Instrumenter(self.survey, self.files[path].old_division).instrumented(statement)
        if self.survey.loops:
            Taper(self.recorder.tape).visit(module)
            self.recorder.tape.resume(set())
            self.recorder.scaled.probe(path, module)
        exec(compile(module, path, "exec", _LAZY_ANNOTATIONS, dont_inherit=True), namespace)
        if imported[-1] == "*" and isinstance(sys.modules.get(imported[0]), Inert):
            # It would have given whatever else the code calls and never defines.
            nodes = list(ast.walk(self.files[path].tree))
            called = {getattr(node.func, "id", "") for node in nodes if isinstance(node, ast.Call)}
            unknown = called - {*namespace, *vars(builtins), *_bound(self.files[path].tree, True)}
            namespace.update({name: Inert() for name in unknown - {""}})

    def _stumble(self, statement: ast.stmt, error: BaseException, path: str) -> None:
        if isinstance(error, SystemExit) and not error.code:
            return
        namespace, fault = self.namespaces[path], self.describe(error)
        reason = fault["message"]
        if (absent := faults.missing_name(error)) and len(fault["stack"]) == 1:
            # Training that lacks it later is then not the first to.
            self.elsewhere.setdefault(absent, "nothing sets it")
        if fault["kind"] != "unavailable":
            reason = f"the script raised {reason} before it"
        # An object that could not be built, or that lacks a method, was meant for any that it has.
        calls = (node for node in flow.within(statement) if isinstance(node, ast.Call))
        kinds = {id(namespace.get(getattr(call.func, "id", ""))) for call in calls}
        kinds.add(id(type(getattr(error, "obj", None))))
        methods = [one for one in self.survey.definitions if kinds & {*map(id, one.classes)}]
        spoilt = _spoilt(statement, namespace, self.recorder.files)
        reached = self.survey.reached(ast.walk(statement))
        nodes = [*ast.walk(statement), *(node for one in reached for node in one.nodes)]
        for one in reached:
            changed = {change.name for change in flow.changes(one.nodes)}
            spoilt |= changed - {"", "return", *one.locals, *one.parameters} & namespace.keys()
            spoilt |= {n for node in one.nodes if isinstance(node, ast.Global) for n in node.names}
        # A name that it assigns is lost, even if that was a function's.
        assigned = {getattr(one, "id", "") for one in getattr(statement, "targets", ())}
        for name in spoilt:
            is_code = isinstance(namespace.get(name), (FunctionType, type, ModuleType))
            if name == "*":
                self.elsewhere["*"] = reason
            elif name in assigned or not is_code:
                namespace[name] = Missing(reason)
        self.stumbles.append(
            {
                "file": path,
                "line": statement.lineno,
                "last_line": statement.end_lineno,
                "fault": fault,
                "imports": bool(_aliases(statement)),
                "follows": isinstance(error, Unavailable),
                "repeats": any(isinstance(node, flow.LOOPS) for node in nodes),
                "scales": sorted(_scaled_afresh(statement)),
                "uses": [one.id for one in (*self.survey.named(ast.walk(statement)), *methods)],
            }
        )

    def _supply(self, path: str, namespace: dict[str, Any]) -> None:
        parsed = self.files[path]
        nodes = list(ast.walk(parsed.tree))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        names = flow.mentioned(n for n in attributes if flow.variable(n) in ("np", "numpy", "time"))
        names |= {node.name for node in nodes if isinstance(node, ast.alias)}
        modules = (node.module for node in nodes if isinstance(node, ast.ImportFrom))
        names |= {part for module in modules for part in str(module).split(".")}
        self._successors.restore(names | flow.mentioned(attributes))
        if "*" in names:
            names |= flow.mentioned(n for n in nodes if isinstance(n, ast.Name)) - set(
                dir(builtins)
            )
        self._successors.rename(names)
        if parsed.python_2:
            namespace.update(PYTHON_2_BUILTINS, raw_input=standins.no_input)
        namespace["print"] = standins.muted_print
        if path.endswith(".ipynb") or "get_ipython" in flow.mentioned(nodes):
            namespace.update(display=Inert(), get_ipython=lambda: _Shell(self, path))
        for broken in parsed.broken:
            self.elsewhere.update(
                dict.fromkeys(broken["names"], "a cell that may set it does not parse")
            )

    def run_magic(self, argument: str, path: str) -> None:
        name = argument.split()[-1].strip("'\"") if argument.split() else ""
        files = (
            os.path.normpath(Path(path).parent / f"{name}{end}") for end in ("", ".py", ".ipynb")
        )
        if (file := next((file for file in files if file in self.files), None)) and file != path:
            self._run_file(file, self.namespaces[path])
        else:
            self.elsewhere["*"] = f"%run needs {name}, which is missing"

    def define_alone(self, definition: Definition) -> None:
        """Define a function whose surroundings never ran. What they would have set is missing."""
        if definition.owner or definition.file not in self.namespaces:
            return
        namespace = dict(self.namespaces[definition.file])
        if around := definition.enclosing:
            reason = (
                f"it reads a variable of {getattr(around, 'name', 'a function')}, which did not run"
            )
            listed = [node.arg for node in ast.walk(around.args) if isinstance(node, ast.arg)]
            namespace.update({name: Missing(reason) for name in (*_bound(around), *listed)})
        siblings = [
            one
            for one in self.survey.definitions
            if (one.file, one.enclosing, one.owner) == (definition.file, around, None)
            if one.function is None and one.node
        ]
        for one in siblings:
            statement = one.node
            if isinstance(one.node, ast.Lambda):
                named = ast.Assign([ast.Name(one.name, ast.Store())], one.node)
                statement = ast.copy_location(named, one.node)
            try:
                self._execute(statement, one.file, namespace)
            except (Exception, Unavailable):
                continue


class _Shell(Inert):
    """What IPython turns magics and shell lines into. Only `%run` does anything."""

    def __init__(self, program: Program, path: str) -> None:
        super().__init__()
        self._program, self._path = program, path

    def run_line_magic(self, name: str, argument: str) -> Missing:
        if name == "run":
            self._program.run_magic(argument, self._path)
        return Missing("it uses the result of a magic or a shell command, which are not run")

    def getoutput(self, command: str) -> Missing:
        return self.run_line_magic("", command)


def _time_limit(seconds: float, statement: ast.stmt) -> AbstractContextManager[None]:
    def ring(*args: Any) -> None:
        raise faults.OutOfTime(f"it ran for over {seconds:g} s; a longer --timeout allows more")

    return nullcontext() if _aliases(statement) else alarm(seconds, ring)


def _aliases(statement: ast.AST) -> list[ast.alias]:
    return statement.names if isinstance(statement, (ast.Import, ast.ImportFrom)) else []


def _statements(body: list[ast.stmt], as_main: bool) -> Iterator[ast.stmt]:
    for statement in body:
        test = ast.unparse(statement.test) if isinstance(statement, ast.If) else ""
        if test in ("__name__ == '__main__'", "'__main__' == __name__"):
            yield from _statements(statement.body if as_main else statement.orelse, as_main)  # type: ignore[attr-defined]
        elif getattr(statement, "module", "") == "__future__":
            continue
        elif len(_aliases(statement)) > 1:
            # One missing name must not take the others with it.
            for alias in _aliases(statement):
                yield type(statement)(**{**vars(statement), "names": [alias]})
        else:
            yield statement


def _bound(node: ast.AST, anywhere: bool = False) -> set[str]:
    """The names that some code binds in its own scope."""
    nodes = list(ast.walk(node)) if anywhere else [node, *flow.within(node)]
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and not anywhere:
        nodes = [n for n in nodes if n is not node]
    names = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    names |= {(a.asname or a.name).split(".")[0] for n in nodes for a in _aliases(n)}
    parts = [part for n in nodes for part in (n, *ast.iter_child_nodes(n))]
    return names | {n.name for n in parts if isinstance(n, (ast.FunctionDef, ast.ClassDef))}


def _scaled_afresh(statement: ast.stmt) -> set[str]:
    """The variables that it gives to a library's scaler, to learn from and to scale."""
    calls = (node for node in flow.within(statement) if flow.operation(node) == "fit_transform")
    return {name for call in calls for one in flow.arguments(call) for name in flow.variables(one)}


def _spoilt(statement: ast.stmt, namespace: dict[str, Any], files: set[str]) -> set[str]:
    """The variables that a failed statement would have set or changed."""
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        return {statement.name}
    names = _bound(statement)
    for node in flow.within(statement):
        if isinstance(node, (ast.Subscript, ast.Attribute)) and isinstance(node.ctx, ast.Store):
            names.add(flow.variable(node) or "")
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            owner = namespace.get(name := flow.variable(node.func) or "")
            in_place = any(word.arg == "inplace" for word in node.keywords)
            if in_place or isinstance(owner, list) or is_own(type(owner), files):
                names.add(name)
    return names - {""}
