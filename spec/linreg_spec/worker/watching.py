"""See into a trainer whose count is hard-coded, or that only prints its result. Neither way
changes what it computes: its loop is ended early, and its variables are read as it returns."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from .usage import assignments


def fixed_loop(nodes: list[ast.AST]) -> int | None:
    """The line of a function's one loop `for … in range(1000)`, over a constant of its own."""
    body = nodes[0].body if nodes and isinstance(nodes[0], ast.FunctionDef) else []
    body = [*body, *(inner for node in body if isinstance(node, ast.With) for inner in node.body)]
    lines = []
    for loop in (node for node in body if isinstance(node, ast.For)):
        if limit := re.fullmatch(r"range\((?:0, )?(\w+)\)", ast.unparse(loop.iter)):
            values = [ast.unparse(value) for name, value in assignments(nodes) if name == limit[1]]
            count = "+".join(values) or limit[1]
            lines += [loop.iter.lineno] * (count.isdecimal() and int(count) >= 20)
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
