"""Keep the sums that a program works out from what its loops reached, such as `X @ w + b`."""

from __future__ import annotations

import ast
import copy
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from . import flow
from .instrument import probe
from .leaves import leaves
from .wire import Message

_TIMES, _MOST_SUMS, _LARGEST, _MOST_NUMBERS, MOST_WEIGHTS = 2, 60, 200_000, 1_000_000, 200


class Tape:
    """A statement is only probed while it is `due`: a few times, after a loop has ended."""

    def __init__(self, files: set[str]) -> None:
        self.sums: list[Message] = []
        self.due: dict[int, int] = {}
        self.statements = 0
        self.shapes: list[list[int]] = []
        """For each sum in the source, how many factors each of its terms has."""
        self._files, self._room = files, _MOST_NUMBERS
        self._reached: set[float] = set()
        self._pending: dict[int, list[Any]] = {}

    def resume(self, reached: set[float]) -> None:
        self._reached |= reached
        if self._reached and len(self.sums) < _MOST_SUMS:
            self.due.update(dict.fromkeys(range(self.statements), _TIMES))

    def opens(self, statement: int) -> bool:
        self.due[statement] -= 1
        if not self.due[statement]:
            del self.due[statement]
        return True

    def factor(self, number: int, is_first: bool, value: Any) -> Any:
        factors = self._pending[number] = [*([] if is_first else self._pending[number]), value]
        if len(factors) == sum(self.shapes[number]):
            self._keep(self.shapes[number], self._pending.pop(number), sys._getframe(1))
        return value

    def _keep(self, shape: list[int], factors: list[Any], frame: FrameType) -> None:
        if not any(self._is_reached(_numbers(one, MOST_WEIGHTS)) for one in factors):
            return
        arrays = [_numbers(one, _LARGEST) for one in factors]
        self._room -= sum(one.size for one in arrays)
        if self._room > 0 and all(one.size for one in arrays):
            left, frame = iter(arrays), self._giver(frame)
            terms = [[next(left) for _ in range(count)] for count in shape]
            self.sums.append(
                {"file": frame.f_code.co_filename, "line": frame.f_lineno, "terms": terms}
            )

    def _is_reached(self, values: Any) -> bool:
        return bool(values.any()) and self._reached.issuperset(values.flat)

    def _giver(self, frame: FrameType) -> FrameType:
        """A function that is passed its rows is not what prepared them."""
        found, outer = frame, frame.f_back
        while outer and found.f_code.co_argcount:
            found = outer if outer.f_code.co_filename in self._files else found
            outer = outer.f_back
        return found


def _numbers(value: Any, most: int) -> Any:
    return leaves(value, "", "", most).get("", {}).get("values", np.zeros(0))


class Taper(ast.NodeTransformer):
    """It comes after the other probes, and keeps out of the loops that those watch."""

    def __init__(self, tape: Tape) -> None:
        self._tape = tape

    def visit_With(self, node: ast.With) -> ast.AST:
        is_watched = "@watch" in flow.mentioned(ast.walk(node.items[0]))
        return node if is_watched else self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr | ast.Assign | ast.Return) -> ast.AST:
        if node.value is None or not any(map(_factors, ast.walk(node.value))):
            return node
        tape, probed = self._tape, copy.deepcopy(node.value)
        for terms in [*_sums(probed)]:
            places = [place for term in terms for place in term]
            for index, (holder, key) in enumerate(places):
                holder[key] = probe("tape.factor", len(tape.shapes), not index, holder[key])
            tape.shapes.append([*map(len, terms)])
        due = ast.Compare(ast.Constant(tape.statements), [ast.In()], [ast.Name("@due", ast.Load())])
        test = ast.BoolOp(ast.And(), [due, probe("tape.opens", tape.statements)])
        tape.statements += 1
        node.value = ast.copy_location(ast.IfExp(test, probed, node.value), node.value)
        return ast.fix_missing_locations(node)

    visit_Assign = visit_Return = visit_Expr


Place = tuple[Any, Any]


def _factors(node: ast.AST) -> list[Place]:
    """Where it holds them, if it is a product of two."""
    if flow.operation(node) not in {*flow.PRODUCTS, "inner"}:
        return []
    if isinstance(node, ast.BinOp):
        return [(vars(node), "left"), (vars(node), "right")]
    if not isinstance(node, ast.Call) or any(isinstance(one, ast.Starred) for one in node.args):
        return []
    if len(node.args) == 1 and isinstance(node.func, ast.Attribute):
        return [(vars(node.func), "value"), (node.args, 0)]
    return [(node.args, 0), (node.args, 1)] if len(node.args) == 2 else []


def _terms(node: ast.AST) -> list[list[Place]]:
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)):
        return [factors] if (factors := _factors(node)) else []
    sides = (_terms(vars(node)[side]) or [[(vars(node), side)]] for side in ("left", "right"))
    return [term for side in sides for term in side]


def _sums(node: ast.AST) -> Iterator[list[list[Place]]]:
    """Each whole one that has a product among its terms. A difference is none."""
    if isinstance(node, (ast.Lambda, ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp)):
        return
    terms = _terms(node)
    if any(len(term) == 2 for term in terms):
        yield terms
    inner = [holder[key] for term in terms for holder, key in term]
    for child in inner or ast.iter_child_nodes(node):
        yield from _sums(child)
