"""See into a trainer whose count is hard-coded, or that only prints its result. Neither way
changes what it computes: its loop is ended early, and its variables are read as it returns."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from .usage import assignments


def fixed_loop(nodes: list[ast.AST]) -> int | None:
    """The line of its one loop `for … in range(1000)`, where the count is its own constant."""
    values: dict[str, list[ast.expr]] = {}
    for name, value in assignments(nodes):
        values.setdefault(name, []).append(value)
    lines = []
    for loop in (
        getattr(nodes[0], "body", []) if nodes and isinstance(nodes[0], ast.FunctionDef) else []
    ):
        for node in [loop, *loop.body] if isinstance(loop, ast.With) else [loop]:
            if isinstance(node, ast.For) and ast.unparse(node.iter).startswith("range("):
                limits = values.get(ast.unparse(node.iter)[6:-1]) or node.iter.args  # type: ignore[attr-defined]
                count = (
                    limits[0].value
                    if len(limits) == 1 and isinstance(limits[0], ast.Constant)
                    else None
                )
                lines += [node.iter.lineno] * (type(count) is int and count >= 20)
    return lines[0] if len(lines) == 1 else None


def shortened_range(code: CodeType, line: int, count: int) -> Callable[..., range]:
    def shortened(*limits: int) -> range:
        caller = sys._getframe(1)
        return range(count) if (caller.f_code, caller.f_lineno) == (code, line) else range(*limits)

    return shortened


@contextmanager
def last_variables(code: CodeType) -> Iterator[dict[str, Any]]:
    """Filled in afterwards with the local variables of the call that is made meanwhile."""
    frames: list[FrameType] = []
    variables: dict[str, Any] = {}
    before = sys.getprofile()

    def keep(frame: FrameType, event: str, argument: Any) -> None:
        if frame.f_code is code:
            frames.append(frame)
            sys.setprofile(before)

    sys.setprofile(keep)
    try:
        yield variables
    finally:
        sys.setprofile(before)
    for frame in frames:
        variables.update(frame.f_locals)
