"""Take a result apart into named numeric parts, whatever holds them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .syntax import Shape


@dataclass(frozen=True)
class Part:
    name: str
    values: Any
    is_flag: bool = False


def numbers(value: Any) -> Any:
    """A new float array of the value, in float32 if it is that; None if it is not numbers."""
    if hasattr(type(value), "detach"):
        value = value.detach().cpu().numpy()
    if isinstance(value, (list, tuple)):
        if all(isinstance(item, float) for item in value):
            return np.array(value, dtype=float)
        items = [numbers(item) for item in value]
        if any(item is None for item in items) or len({item.size for item in items}) > 1:
            return None
        return np.array([np.squeeze(item) for item in items])
    if not isinstance(value, (int, float)) and not hasattr(type(value), "__array__"):
        is_number = hasattr(type(value), "__float__")
        return np.array(float(value)) if is_number else None
    try:
        array = np.asarray(value)
        return np.array(array, dtype=array.dtype if array.dtype == np.float32 else float)
    except (TypeError, ValueError):
        return None


def parts(value: Any, shape: Shape = "", key: str = "result") -> dict[str, Part]:
    """`shape` holds the names in the return statement. Keys tell where each part was found."""
    name = shape if isinstance(shape, str) else ""
    members: list[tuple[Any, Any, Shape]] = []
    if hasattr(type(value), "_fields"):
        members = [(field, getattr(value, field), field) for field in value._fields]
    elif isinstance(value, dict):
        members = [(k, item, k) for k, item in value.items() if isinstance(k, str)]
        if not members:
            return parts(list(value.values()), name, key)
    elif isinstance(shape, list) and _length(value) == len(shape):
        members = [(i, item, shape[i]) for i, item in enumerate(value)]
    elif (values := numbers(value)) is not None and not _is_mixed(value):
        return {key: Part(name, values, isinstance(value, (bool, np.bool_)))}
    elif isinstance(value, (tuple, list)) and len(value) < 8:
        members = [(i, item, "") for i, item in enumerate(value)]
    elif key.count(".") == 0 and hasattr(value, "__dict__"):
        members = [(k, item, k) for k, item in vars(value).items()]
    found = {}
    if key.count(".") < 3:
        for label, item, inner in members:
            found.update(parts(item, inner, f"{key}.{label}"))
    return found


def _length(value: Any) -> int | None:
    sized = isinstance(value, (tuple, list)) or (isinstance(value, np.ndarray) and value.ndim)
    return len(value) if sized else None


def _is_mixed(value: Any) -> bool:
    """A tuple of arrays is several results, even when they happen to have one size."""
    return isinstance(value, tuple) and not all(isinstance(item, (int, float)) for item in value)


def repeated_arrays(result: Any, instance: Any) -> int:
    """How many of the lists that a call left hold one and the same array at every step."""
    members = list(result) if isinstance(result, (tuple, list)) else []
    members += [result, *(result.values() if isinstance(result, dict) else ())]
    lists = [*members, *getattr(instance, "__dict__", {}).values()]
    return sum(
        isinstance(steps[-1], (np.ndarray, list))
        and steps[-1] is steps[-2] is steps[-3]
        and bool(np.any(numbers(steps[-1])))
        for steps in {id(one): one for one in lists}.values()
        if isinstance(steps, list) and len(steps) > 3
    )
