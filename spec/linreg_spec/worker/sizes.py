"""Work out a global such as `m = len(y)` again, for data of another size."""

from __future__ import annotations

import ast
from typing import Any

import numpy as np

from . import flow
from .standins import Missing, Unavailable


class _Table:
    """Stands for any data of some size, and for any column of it. It has a size and no values."""

    def __init__(self, rows: int, columns: int) -> None:
        self.shape, self.size = (rows, columns), rows

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, key: Any) -> Any:
        return range(self.shape[1]) if isinstance(key, int) else self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __array__(self, *args: Any, **options: Any) -> Any:
        return np.zeros(self.shape[:1])


def size_for(
    name: str, scope: ast.AST, namespace: dict[str, Any], rows: int, columns: int
) -> float | None:
    """By the expression that last sets it. None if that is not a matter of the data's size."""
    settings = [c for c in flow.changes(flow.within(scope)) if c.name == name]
    if not settings or not isinstance(statement := settings[-1].statement, ast.Assign):
        return None
    table, local = _Table(rows, columns), {}
    for source in flow.variables(statement.value):
        value = namespace.get(source)
        if isinstance(value, (Missing, list)) or getattr(value, "ndim", False):
            local[source] = table
    if not local:
        return None
    try:
        exec(compile(ast.Module([statement], []), "", "exec"), dict(namespace), local)
    except (Exception, Unavailable):
        return None
    return local[name] if isinstance(local[name], (int, float)) else None  # type: ignore[return-value]
