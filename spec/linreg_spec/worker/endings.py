"""What the source says of how a loop ends: by a count, or by a threshold on something of θ."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from . import flow
from .flow import Flow
from .wire import Message

_CLOSE = {"allclose", "isclose"}


def ending(within: Flow, stepped: set[str]) -> Message | None:
    """None unless it ends only by a count, or by comparing something of θ with a threshold."""
    flags = {
        c.name: c.value for c in within.changes if isinstance(c.value, (ast.Compare, ast.BoolOp))
    }
    counts: list[ast.AST] = [within.node.iter] if isinstance(within.node, ast.For) else []
    thresholds, measured = [], set()

    def moves(node: ast.AST) -> bool:
        return bool(stepped & within.sources(node)[0])

    for test in within.exits():
        clauses = [c for one in _clauses(test) for c in _clauses(flags.get(ast.unparse(one), one))]
        # Beside a test of θ, one of the count may only say when to look.
        is_joint = isinstance(getattr(test, "op", None), ast.And) and any(map(moves, clauses))
        is_joint &= test is not getattr(within.node, "test", None)
        for clause in clauses:
            if moves(clause):
                thresholds += _limits(clause, moves)
                measured |= within.sources(clause)[0]
            elif not is_joint and not isinstance(clause, (ast.Name, ast.Constant, ast.Attribute)):
                counts.append(clause)
    counting = flow.operations(node for one in counts for node in ast.walk(one))
    strides = any(len(flow.arguments(one)) > 2 for one in counts)
    if strides or not thresholds or not counting <= {"range", "xrange", "Add", "Sub"}:
        return None

    def numbers(node: ast.AST) -> list[Any]:
        sign = [-1.0] if isinstance(getattr(node, "op", None), ast.USub) else []
        return [*sign, *flow.constants(ast.walk(node)), *sorted(flow.variables(node))]

    return {
        "counts": [*map(numbers, counts)],
        "thresholds": [*map(numbers, thresholds)],
        "measured": sorted(measured),
    }


def tested(within: Flow) -> set[str]:
    """All the variables that decide whether it ends, or whether a flag is set that ends it."""
    found = set().union(*(within.sources(test)[0] for test in within.exits()))
    for branch in (node for node in within.nodes if isinstance(node, ast.If)):
        if any(change.name in found for change in flow.changes(branch.body)):
            found |= within.sources(branch.test)[0]
    return found


def baselines(within: Flow, stepped: set[str]) -> set[str]:
    """The variables by whose difference from something of θ it decides whether to end."""
    parts = (part for test in within.exits() for part in within.sources(test)[1])
    pairs = filter(None, map(_compared, (node for part in parts for node in ast.walk(part))))
    return {
        name
        for pair in pairs
        for one, other in (pair, pair[::-1])
        if (name := flow.variable(one)) and stepped & within.sources(other)[0]
    }


def _compared(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
        return [node.left, node.right]
    is_a_test = isinstance(node, ast.Call) and flow.mentioned([node.func]) & _CLOSE
    return flow.arguments(node)[:2] if is_a_test and flow.arguments(node)[1:] else []


def _limits(test: ast.expr, moves: Callable[[ast.AST], bool]) -> list[ast.expr]:
    """What a test of θ compares it with: a side, a factor of one, or a library's default."""
    if isinstance(test, ast.Call) and flow.mentioned([test.func]) & _CLOSE:
        given = [*test.args[2:], *(word.value for word in test.keywords)]
        return [ast.Tuple([*given, ast.Constant(1e-5)])]
    if isinstance(test, ast.Call) and flow.mentioned([test.func]) & {"all", "any"}:
        return _limits([*test.args, getattr(test.func, "value", test.func)][0], moves)
    sides = [test.left, *test.comparators] if isinstance(test, ast.Compare) else []
    products = (side for side in sides if isinstance(getattr(side, "op", None), ast.Mult))
    factors = [vars(one)[key] for one in products for key in ("left", "right")]
    return [one for one in sides if not moves(one)] or [one for one in factors if not moves(one)]


def _clauses(test: ast.expr) -> list[ast.expr]:
    if isinstance(test, ast.BoolOp):
        return [clause for part in test.values for clause in _clauses(part)]
    return _clauses(test.operand) if isinstance(test, ast.UnaryOp) else [test]
