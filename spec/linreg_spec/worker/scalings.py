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
    statement: ast.Assign
    data: ast.expr
    statistics: dict[ast.AST, ast.Call]
    """Each part of its value that is one, with the call that works it out."""


def scalings(scope: ast.AST) -> Iterator[Scaling]:
    """Those made only of some data, a centre, a spread and a small guard. One is the data's own."""
    for block in (getattr(node, "body", None) for node in ast.walk(scope)):
        known: dict[str, ast.Call] = {}
        for statement in block if isinstance(block, list) else ():
            if isinstance(statement, ast.Assign) and (found := _scaling(statement, known)):
                yield found
            for change in flow.changes(ast.walk(statement)):
                known = {
                    name: call
                    for name, call in known.items()
                    if change.name not in (name, flow.variable(subject_of(call)))
                }
                if change.statement is statement and _is_a_statistic(change.value):
                    known[ast.unparse(change.target)] = change.value  # type: ignore[assignment]


def _scaling(statement: ast.Assign, known: dict[str, ast.Call]) -> Scaling | None:
    parts = [one for one in _operands(statement.value) if not _is_a_guard(one)]
    calls: dict[ast.AST, Any] = {one: known.get(ast.unparse(one), one) for one in parts}
    statistics = {part: call for part, call in calls.items() if _is_a_statistic(call)}
    names = flow.mentioned(call.func for call in statistics.values())
    rest = [one for one in parts if one not in statistics]
    subjects = {ast.unparse(subject_of(call)) for call in statistics.values()}
    if len(rest) != 1 or ast.unparse(rest[0]) not in subjects or not flow.variable(rest[0]):
        return None
    return Scaling(statement, rest[0], statistics) if names & CENTRES and names & SPREADS else None


def _operands(node: ast.expr) -> list[ast.expr]:
    return (
        [*_operands(node.left), *_operands(node.right)] if isinstance(node, ast.BinOp) else [node]
    )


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

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        data = self._due.get((self._file, node.lineno))
        if data and "@value" not in flow.variables(node.value):
            node.value = probe(
                "scaled.keep", self._file, node.lineno, copy.deepcopy(data), node.value
            )
        return node

    def keep(self, file: str, line: int, data: Any, result: Any) -> Any:
        if self.is_on and all((one["file"], one["line"]) != (file, line) for one in self.kept):
            before, after = (leaves(one, "", "", _LARGEST).get("", {}) for one in (data, result))
            if "values" in before and "values" in after and self._room > 0:
                self._room -= before["values"].size
                self.kept.append({"file": file, "line": line, "data": before, "result": after})
        return result
