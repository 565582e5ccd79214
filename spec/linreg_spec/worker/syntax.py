"""Read a live function's syntax tree and byte code."""

from __future__ import annotations

import ast
import dis
import inspect
import linecache
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType
from typing import Any, Union

import numpy as np

from . import names

_NO_COLUMNS = {*dir(np.matrix), "loc", "iloc", "at", "iat", "ix", "values", "columns", "index"}
_NO_COLUMNS |= {"grad", "weight", "bias"}

# The names in a return statement, nested as its tuples are.
Shape = Union[str, list["Shape"]]  # noqa: UP007


def plain_function(value: Any) -> FunctionType | None:
    """The Python function inside a method, a partial or a decorator."""
    while isinstance(value, (MethodType, staticmethod, classmethod, partial)):
        value = value.func if isinstance(value, partial) else value.__func__
    if inspect.getattr_static(value, "__wrapped__", None):
        return plain_function(value.__wrapped__)
    return value if isinstance(value, FunctionType) else None


def nodes_of(function: FunctionType | None) -> list[ast.AST]:
    return _syntax(function.__code__) if function else []


@lru_cache(maxsize=1024)
def global_names(code: CodeType) -> list[str]:
    steps = [step for inner in codes_in(code) for step in dis.get_instructions(inner)]
    return [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]


def _syntax(code: CodeType) -> list[ast.AST]:
    for node in file_nodes(code.co_filename):
        if isinstance(node, (ast.FunctionDef, ast.Lambda)):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            if first == code.co_firstlineno and getattr(node, "name", "<lambda>") == code.co_name:
                return list(ast.walk(node))
    return []


def file_nodes(file: str) -> list[ast.AST]:
    return _parsed("".join(linecache.getlines(file)))


@lru_cache(maxsize=32)
def _parsed(source: str) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return []


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def attributes(nodes: list[ast.AST], use: type) -> set[str]:
    return {n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, use)}


def last_return(function: FunctionType | None) -> ast.expr | None:
    nodes = nodes_of(function)
    inner = {n for node in nodes[1:] if isinstance(node, ast.FunctionDef) for n in ast.walk(node)}
    values = [n.value for n in nodes if isinstance(n, ast.Return) and n.value and n not in inner]
    values += [node.body for node in nodes[:1] if isinstance(node, ast.Lambda)]
    return max(values, key=lambda value: value.lineno, default=None)


def shape_of(node: ast.expr) -> Shape:
    """`return b - rate * db, np.array(costs)` gives ["b", "costs"]."""
    if isinstance(node, (ast.Tuple, ast.List)):
        return [shape_of(element) for element in node.elts]
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        return shape_of(node.value) if node.attr in ("T", "A", "A1", "data") else node.attr
    if isinstance(node, ast.Subscript):
        index = node.slice.value if isinstance(node.slice, ast.Constant) else None
        return f"{shape_of(node.value)} {'' if index is None else repr(index)}".strip()
    if isinstance(node, ast.BinOp):
        left, right = shape_of(node.left), shape_of(node.right)
        scaled = isinstance(node.op, ast.Mult) and left in ("", "m", "n", "N")
        return right if scaled else left
    if isinstance(node, ast.Call):
        owner = node.func.value if isinstance(node.func, ast.Attribute) else None
        statistic = names.says(ast.unparse(node.func), "_(min|max|std|var)$")
        if owner and not statistic and ast.unparse(owner) not in ("np", "numpy", "torch", "self"):
            return shape_of(owner)
        converts = names.says(ast.unparse(node.func), r"array|^(float|round|list|tuple)$|squeeze")
        return shape_of(node.args[0]) if converts and node.args else ast.unparse(node.func)
    return ""


def lookups(
    nodes: list[ast.AST], parameters: set[str], texts: dict[str, str]
) -> list[tuple[str, str]]:
    """Columns that are read by name, as in `df["size"]` or `df.iloc[i].area`, and from what."""
    dicts = [node for node in nodes if isinstance(node, ast.Dict)]
    stored = {ast.unparse(key) for node in dicts for key in node.keys if key}
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    reads = [n for n in nodes if isinstance(n, (ast.Subscript, ast.Attribute)) and n not in called]
    found = []
    for node in sorted(reads, key=lambda node: (node.lineno, node.col_offset)):
        owner = ast.unparse(node.value)
        if isinstance(node, ast.Subscript):
            key = ast.unparse(node.slice)
            key = repr(texts[key]) if key in texts else key
            given = owner in parameters or (isinstance(node.ctx, ast.Load) and key not in stored)
            if given and re.fullmatch("'[^']*'", key):
                found.append((owner, key.strip("'")))
        elif node.attr not in _NO_COLUMNS and (
            owner in parameters or re.search(r"loc\[\w+\]$", owner)
        ):
            found.append((owner, node.attr))
    return found
