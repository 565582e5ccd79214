"""The definitions of objects that exist already: those given to the API, or of a library."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from .survey import Definition, Survey


def add_live(survey: Survey, value: Any, name: str = "") -> list[Definition]:
    if isinstance(value, (list, tuple)):
        return [one for item in value for one in add_live(survey, item)]
    if isinstance(value, ModuleType):
        return [one for key, item in _own(value) for one in add_live(survey, item, key)]
    if inspect.isclass(value) or (hasattr(value, "fit") and not inspect.isroutine(value)):
        kind = value if inspect.isclass(value) else type(value)
        return [_add(survey, f"{kind.__name__}.{key}", one, kind) for key, one in _methods(kind)]
    if callable(value) and not inspect.isbuiltin(value):
        return [_add(survey, name or getattr(value, "__name__", type(value).__name__), value, None)]
    return []


def _own(module: ModuleType) -> Iterator[tuple[str, Any]]:
    for name, value in list(vars(module).items()):
        home = getattr(value, "__module__", None) if callable(value) else None
        if not name.startswith("_") and f"{home}.".startswith(f"{module.__name__}."):
            yield name, value


def _methods(kind: type) -> Iterator[tuple[str, Any]]:
    """Those of its own module, and its ways to train and predict wherever they are from."""
    for name, member in inspect.getmembers(kind, inspect.isfunction):
        own = member.__module__ == kind.__module__ and not name.startswith("_")
        if own or name in ("fit", "predict"):
            yield name, member


def _add(survey: Survey, name: str, function: Any, kind: type | None) -> Definition:
    for known in survey.definitions:
        if known.function is function and known.classes == [kind] * bool(kind):
            return known
    code = getattr(inspect.unwrap(getattr(function, "__func__", function)), "__code__", None)
    file, line = (code.co_filename, code.co_firstlineno) if code else ("", 0)
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
        node = next(n for n in ast.walk(tree) if isinstance(n, (ast.FunctionDef, ast.Lambda)))
        ast.increment_lineno(node, line - 1)
    except (OSError, TypeError, SyntaxError, StopIteration):
        node = None
    owner = kind.__name__ if kind else None
    return survey.add(
        name, file, node, line, owner=owner, function=function, classes=[kind] if kind else []
    )
