"""Find the statements that scale some data by its own statistics, and keep what they make of it."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import flow
from .instrument import probe
from .leaves import leaves
from .wire import Message

CENTRES = {"mean", "average", "nanmean", "min", "amin"}
SPREADS = {"std", "nanstd", "var", "max", "amax", "ptp"}
_LARGEST, _MOST_NUMBERS, _GUARD = 400_000, 1_000_000, 0.01


@dataclass
class Scaling:
    statement: ast.stmt
    value: ast.expr
    data: ast.expr
    known: dict[str, ast.expr]
    """The variables before it that hold statistics, each with what it was set to."""

    def meaning(self, node: ast.expr) -> ast.expr:
        return self.known.get(ast.unparse(node), node)

    @property
    def statistics(self) -> list[ast.Call]:
        return [one for one in _operands(self.value, self.known) if _is_a_statistic(one)]


def scalings(scope: ast.AST) -> Iterator[Scaling]:
    """Those made only of some data, a centre, a spread and a small guard. One is the data's own."""
    nodes = [*ast.walk(scope)]
    if not _names_both(nodes):
        return
    for block in (getattr(node, "body", None) for node in nodes):
        known: dict[str, Any] = {}
        for statement in block if isinstance(block, list) else ():
            if isinstance(statement, (ast.Assign, ast.Return)) and statement.value:
                yield from _scaling(statement, statement.value, known)
            for change in flow.changes(ast.walk(statement)):
                is_one = {*map(_is_a_statistic, _operands(change.value, known))} == {True}
                known = {
                    name: value
                    for name, value in known.items()
                    if change.name not in (name, *flow.variables(value))
                }
                is_new = change.name not in flow.variables(change.value)
                if is_one and is_new and change.statement is statement:
                    known[ast.unparse(change.target)] = change.value


def _scaling(statement: ast.stmt, value: ast.expr, known: dict[str, Any]) -> Iterator[Scaling]:
    parts = _operands(value, known)
    statistics = [one for one in parts if _is_a_statistic(one)]
    rest = [one for one in parts if one not in statistics]
    subjects = {ast.unparse(subject_of(call)) for call in statistics}
    is_of_its_data = len(rest) == 1 and flow.variable(rest[0]) and ast.unparse(rest[0]) in subjects
    if is_of_its_data and _names_both([call.func for call in statistics]):
        yield Scaling(statement, value, rest[0], known)


def _names_both(nodes: list[ast.AST]) -> bool:
    """A centre and a spread."""
    names = flow.mentioned(nodes)
    return bool(names & CENTRES and names & SPREADS)


def _operands(node: Any, known: dict[str, Any]) -> list[Any]:
    node = known.get(ast.unparse(node), node) if known and flow.variable(node) else node
    if isinstance(node, ast.BinOp) or flow.operation(node) in ("Add", "Sub", "Mult", "Div"):
        return [part for one in flow.operands(node) for part in _operands(one, known)]
    return [] if _is_a_guard(node) else [node]


def _is_a_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, float) and node.value < _GUARD


def _is_a_statistic(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and bool(flow.mentioned([node.func]) & (CENTRES | SPREADS))


def subject_of(call: ast.Call) -> ast.AST:
    """`X`, in `X.mean(0)` and in `np.mean(X, 0)`."""
    owner = getattr(call.func, "value", None)
    is_a_method = owner and flow.variable(owner) not in ("np", "numpy", "torch")
    return owner if owner and is_a_method else [*call.args, call][0]


class Scaled(ast.NodeTransformer):
    """It probes the statements that `scalings` finds, and keeps the first result of each."""

    def __init__(self) -> None:
        self.kept: list[Message] = []
        self.is_on = True
        self._due: dict[tuple[str, int], ast.expr] = {}
        self._file, self._room = "", _MOST_NUMBERS

    def add(self, file: str, tree: ast.Module) -> None:
        self._due |= {(file, one.statement.lineno): one.data for one in scalings(tree)}

    def probe(self, file: str, module: ast.Module) -> None:
        self._file = file
        if self._due:
            ast.fix_missing_locations(self.visit(module))

    def visit_Assign(self, node: ast.Assign | ast.Return) -> ast.AST:
        data = self._due.get((self._file, node.lineno))
        if data and node.value and "@value" not in flow.variables(node.value):
            node.value = probe(
                "scaled.keep", self._file, node.lineno, copy.deepcopy(data), node.value
            )
        return node

    visit_Return = visit_Assign

    def keep(self, file: str, line: int, data: Any, result: Any) -> Any:
        if self.is_on and all((one["file"], one["line"]) != (file, line) for one in self.kept):
            before, after = (leaves(one, "", "", _LARGEST).get("", {}) for one in (data, result))
            if "values" in before and "values" in after and self._room > 0:
                self._room -= before["values"].size
                self.kept.append({"file": file, "line": line, "data": before, "result": after})
        return result
