"""A file in another language, as the Python syntax tree that says the same.

The tree is never run. It lets the worker's survey say what each definition computes with, and which
loops may descend, as it does for Python.
"""

import ast
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)
Span = tuple[int, int]
TEXT = "\0"
"""In a form, the place of the author's text."""

ARITHMETIC: dict[str, type[ast.operator]] = {
    "+": ast.Add,
    "-": ast.Sub,
    "*": ast.Mult,
    "/": ast.Div,
    "%": ast.Mod,
    "**": ast.Pow,
    "@": ast.MatMult,
}


class Unreadable(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


class Block(ast.expr):
    """Statements where Python allows only an expression."""

    _fields = ("body",)


@dataclass(frozen=True)
class Piece:
    """A part of the text that only defines or imports something, and so may be loaded."""

    name: str
    span: Span
    form: str = TEXT
    private: bool = False
    """Other files cannot see it."""


@dataclass
class Syntax:
    text: str
    tree: ast.Module = field(default_factory=lambda: ast.Module([], []))
    spans: dict[ast.AST, Span] = field(default_factory=dict)
    bodies: dict[ast.AST, Span] = field(default_factory=dict)
    """Of each loop and function."""
    callbacks: set[ast.AST] = field(default_factory=set)
    """The loops whose body is a function."""
    pieces: list[Piece] = field(default_factory=list)
    references: dict[ast.AST, str] = field(default_factory=dict)
    """How to refer to each function that can be called from outside."""
    includes: list[str] = field(default_factory=list)
    """The files whose definitions it takes for its own."""
    spellings: dict[str, str] = field(default_factory=dict)
    """The author's, of the variables that have another name in the tree."""

    def at(self, node: Node, span: Span) -> Node:
        self.spans[node] = span
        return node

    def line(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    def complete(self, body: list[ast.stmt]) -> "Syntax":
        ends = [at for at, character in enumerate(self.text) if character == "\n"]
        for node, (start, end) in self.spans.items():
            first, last = (bisect_right(ends, at - 1) + 1 for at in (start, max(start, end - 1)))
            vars(node).update(lineno=first, end_lineno=last, col_offset=0, end_col_offset=0)
        self.tree = ast.fix_missing_locations(ast.Module(body, []))
        return self


def name(text: str) -> ast.Name:
    return ast.Name(text, ast.Load())


def call(function: str, *args: ast.expr) -> ast.Call:
    return ast.Call(name(function), list(args), [])


def member(value: ast.expr, attribute: str) -> ast.Attribute:
    return ast.Attribute(value, attribute, ast.Load())


def listed(items: Iterable[ast.expr]) -> ast.List:
    return ast.List(list(items), ast.Load())


def together(items: Sequence[ast.expr]) -> ast.expr:
    return items[0] if len(items) == 1 else ast.Tuple(list(items), ast.Load())


def block(statements: Sequence[ast.stmt]) -> Block:
    made: Any = Block
    return made(list(statements))  # type: ignore[no-any-return]


def assign(target: ast.expr, value: ast.expr) -> ast.Assign:
    return ast.Assign([target], value, lineno=1)


def binary(operator: str, left: ast.expr, right: ast.expr) -> ast.expr:
    """Any operator that is not arithmetic compares, or joins comparisons."""
    if operator in ARITHMETIC:
        return ast.BinOp(left, ARITHMETIC[operator](), right)
    if operator in ("&&", "||", "&", "|", "??"):
        return ast.BoolOp(ast.And() if "&" in operator else ast.Or(), [left, right])
    return ast.Compare(left, [ast.Eq()], [right])


def unary(operator: str, operand: ast.expr) -> ast.expr:
    return ast.UnaryOp({"-": ast.USub, "+": ast.UAdd}.get(operator, ast.Not)(), operand)


def number(value: float) -> ast.Constant:
    return ast.Constant(int(value) if value % 1 == 0 else value)


def indexed_from_one(value: ast.expr, indices: Sequence[ast.expr]) -> ast.Subscript:
    shifted = [
        ast.Constant(one.value - 1)
        if isinstance(one, ast.Constant) and type(one.value) is int
        else one
        for one in indices
    ]
    return ast.Subscript(value, together(shifted), ast.Load())


def width(table: ast.expr) -> ast.expr:
    return ast.Subscript(member(table, "shape"), ast.Constant(1), ast.Load())


def mapping(function: ast.FunctionDef, items: ast.expr) -> ast.ListComp:
    """An anonymous function, applied to each item."""
    *before, last = function.body
    result = getattr(last, "value", None) if isinstance(last, ast.Return) else block([last])
    item, *others = [name(one.arg) for one in function.args.args] or [name("_")]
    loops = [ast.comprehension(other, call("range"), [], 0) for other in others]
    loops.append(ast.comprehension(item, items, [block(before)] * bool(before), 0))
    return ast.ListComp(result or name("_"), loops)


def inline(function: ast.FunctionDef) -> Block:
    """An anonymous function's statements count as those of the code around it."""
    given = [assign(name(one.arg), ast.Constant(None)) for one in function.args.args]
    last = function.body[-1]
    result = [ast.Expr(last.value)] if isinstance(last, ast.Return) and last.value else [last]
    return block([*given, *function.body[:-1], *result])


def define(
    called: str, parameters: Sequence[tuple[str, ast.expr | None]], body: Sequence[ast.stmt]
) -> ast.FunctionDef:
    """Any parameter may have a default, so all are written as keyword-only ones are."""
    listed = [ast.arg(one) for one, _ in parameters]
    arguments = ast.arguments(
        [], listed, None, [], [default for _, default in parameters], None, []
    )
    return ast.FunctionDef(called, arguments, [*body] or [ast.Pass()], [], lineno=1)


def read_first(node: ast.AST, known: set[str]) -> Iterator[str]:
    """The names that are read before they are set. They join the `known`."""
    if isinstance(node, ast.Name) and node.id not in known:
        known.add(node.id)
        yield node.id
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, (ast.Assign, ast.For, ast.comprehension)):
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        yield from read_first(node.value if isinstance(node, ast.Assign) else node.iter, known)
        known |= {getattr(one, "id", "") for one in getattr(target, "elts", [target])}
    elif isinstance(node, ast.ListComp):
        children = [*node.generators, node.elt]
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        children = children[1:]
    elif isinstance(node, ast.FunctionDef):
        known = known | {one.arg for one in node.args.args}
    for child in children:
        yield from read_first(child, known)
