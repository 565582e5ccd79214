"""A stretch of the author's text with its syntax, for making small changes to it in place."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from typing import Any

from linreg_spec.worker.flow import statements

_BINDS = {
    ast.Add: 1,
    ast.Sub: 1,
    ast.Mult: 2,
    ast.Div: 2,
    ast.MatMult: 2,
    ast.FloorDiv: 2,
    ast.Mod: 2,
}
SUM, PRODUCT, SIGN, POWER, ATOM = 1, 2, 3, 4, 5


@dataclass(frozen=True)
class Edit:
    text: str
    """All of the stretch, with the change made."""
    reason: str
    cost: float
    """The less, the more natural a slip it mends."""
    is_a_typo: bool = False
    """What it mends was a slip of a key or two, which nobody would write on purpose."""


def binding(node: ast.AST) -> int:
    """How tightly an expression holds together."""
    if isinstance(node, ast.BinOp):
        return POWER if isinstance(node.op, ast.Pow) else _BINDS.get(type(node.op), 0)
    if isinstance(node, ast.UnaryOp):
        return SIGN
    loose = (ast.Compare, ast.BoolOp, ast.IfExp, ast.Lambda, ast.Tuple, ast.NamedExpr)
    return 0 if isinstance(node, loose) else ATOM


def words_in(lines: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(lines)))


class Code:
    def __init__(self, text: str) -> None:
        """Raises `SyntaxError`. The text is whole lines, and may be indented."""
        self.text, self.lines = text, re.findall(r".*\n|.+", text)
        self.body = statements(text)
        self.root = ast.Module(self.body, [])
        self._starts = [0, *accumulate(map(len, self.lines))]
        self.span, self.with_parentheses = cache(self._span), cache(self._with_parentheses)

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.root) for child in ast.iter_child_nodes(node)}

    def _span(self, node: Any) -> tuple[int, int]:
        def offset(line: int, column: int) -> int:
            return self._starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

        return offset(node.lineno, node.col_offset), offset(node.end_lineno, node.end_col_offset)

    def of(self, node: ast.AST, least: int = 0) -> str:
        """Its text, in parentheses if it binds less tightly than `least`."""
        text = self.text[slice(*self.span(node))]
        return f"({text})" if binding(node) < least else text

    def _with_parentheses(self, node: ast.AST) -> tuple[int, int]:
        """Its span, with any pair that only groups it."""
        (start, end), parent = self.span(node), self.parents.get(node)
        before, after = self.text[:start].rstrip(), self.text[end:].lstrip()
        is_argument = isinstance(parent, ast.Call) and node is not parent.func
        if before.endswith("(") and after.startswith(")") and not is_argument:
            return len(before) - 1, len(self.text) - len(after) + 1
        return start, end

    def replaced(self, node: ast.AST, text: str, binds: int = ATOM) -> str:
        """All the text, with an expression that `binds` so tightly in the node's place."""
        start, end = self.span(node)
        if binds < self._needed(node) and self.with_parentheses(node) == (start, end):
            text = f"({text})"
        elif binding(node) < binds == ATOM:
            start, end = self.with_parentheses(node)
        return self.text[:start] + text + self.text[end:]

    def spliced(self, start: int, end: int, text: str) -> str:
        return self.text[:start] + text + self.text[end:]

    def _needed(self, node: ast.AST) -> int:
        parent = self.parents[node]
        if isinstance(parent, ast.BinOp):
            return binding(parent) + (node is parent.right or isinstance(parent.op, ast.Pow))
        if isinstance(parent, ast.UnaryOp):
            return PRODUCT
        holder = getattr(parent, "func", None) or getattr(parent, "value", None)
        return ATOM * (
            isinstance(parent, (ast.Attribute, ast.Subscript, ast.Call)) and node is holder
        )

    def between(self, left: ast.AST, right: ast.AST) -> tuple[int, int]:
        """The span of the operator between two nodes."""
        start, end = self.span(left)[1], self.span(right)[0]
        found = re.search(
            r"[-+*/@^%<>=!]+|and|or",
            re.sub(r"#.*", lambda m: " " * len(m[0]), self.text[start:end]),
        )
        return (start + found.start(), start + found.end()) if found else (start, start)

    def sign(self, node: ast.BinOp) -> str:
        return self.text[slice(*self.between(node.left, node.right))]

    def rows(self, *statements: Any) -> slice:
        return slice(statements[0].lineno - 1, statements[-1].end_lineno)

    def indent(self, statement: ast.stmt) -> str:
        return str(self.lines[statement.lineno - 1][: statement.col_offset])

    def stands_alone(self, statement: ast.stmt) -> bool:
        """Nothing else shares its lines."""
        rest = self.text[self.span(statement)[1] :].partition("\n")[0].strip(" \t;")
        return not self.indent(statement).strip() and rest[:1] in ("", "#")

    def inserted(self, text: str, row: int, indent: str, without: slice = slice(0)) -> str:
        """With some statements before a row, and perhaps without other rows."""
        lines = [*self.lines, ""]
        lines[without] = [""] * len(lines[without])
        new = (indent * bool(line.strip()) + line + "\n" for line in text.splitlines())
        lines[row] = "".join(new) + lines[row]
        return "".join(lines)

    def moved(self, group: list[ast.stmt], row: int, indent: str) -> str:
        own, rows = self.indent(group[0]), self.rows(*group)
        text = "".join(line.removeprefix(own) for line in self.lines[rows])
        return self.inserted(text, row, indent, rows)

    def blocks(self) -> Iterator[tuple[ast.AST, list[ast.stmt]]]:
        for node in ast.walk(self.root):
            for name in ("body", "orelse"):
                if isinstance(block := getattr(node, name, None), list) and block:
                    yield node, block
