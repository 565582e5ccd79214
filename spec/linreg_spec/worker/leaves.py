"""Find the numbers in any value, and put others in their place.

A leaf is a number or an array, in whatever container. Its path leads to it through dicts, sequences
and attributes. `[*]` in a path stands for every item of a list of records.
"""

from __future__ import annotations

import copy
import sys
import types
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from operator import attrgetter
from typing import Any

import numpy as np

from .standins import Inert, Missing, Unavailable
from .wire import Message

MOST_NUMBERS = 1_000_000
_MOST_DEPTH, _MOST_ITEMS, _MOST_PARTS = 5, 8, 60
_NUMBERS = (int, float, np.integer, np.floating)
_OPAQUE = (type, types.ModuleType, types.FunctionType, types.MethodType, Missing, Inert)
# NumPy works it out anew each time.
_name_of = cache(attrgetter("name"))


def leaves(value: Any, path: str, name: str, most: int = MOST_NUMBERS) -> dict[str, Message]:
    """Those of up to `most` numbers, and the options: texts, flags and `None`."""
    found: dict[str, Message] = {}

    def walk(value: Any, path: str, name: str, depth: int) -> None:
        if isinstance(value, _OPAQUE):
            return
        if leaf := _leaf(value, most):
            found[path] = {**leaf, "name": name}
        elif depth < _MOST_DEPTH and not _is_long(value, most):
            for step, label, part in _parts(value):
                walk(part, path + step, label or name, depth + 1)

    try:
        walk(value, path, name, 0)
    except (Exception, Unavailable):
        # An object of the code's own may do anything when it is looked at.
        return found
    return found


def same(one: Message, other: Message | None) -> bool:
    if other is None or "values" not in one or "values" not in other:
        return other is not None and one.keys() == other.keys() and one == other
    return bool(np.array_equal(one["values"], other["values"], equal_nan=True))


def _package(value: Any) -> str:
    return type(value).__module__.partition(".")[0]


def _is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_larger(value: Any, most: int) -> bool:
    is_a_frame = _package(value) == "pandas" and hasattr(value, "to_numpy")
    known = isinstance(value, np.ndarray) or _is_tensor(value) or is_a_frame
    return bool(np.prod(value.shape) > most) if known else _is_long(value, most)


def _is_long(value: Any, most: int) -> bool:
    return isinstance(value, (list, tuple)) and len(value) > most


def _leaf(value: Any, most: int) -> Message | None:
    if value is None or isinstance(value, (bool, np.bool_, str)):
        option = value[:80] if isinstance(value, str) else value if value is None else bool(value)
        return {"kind": "option", "option": option}
    if isinstance(value, _NUMBERS):
        dtype = _name_of(value.dtype) if isinstance(value, np.generic) else type(value).__name__
        return {"kind": "number", "dtype": dtype, "values": np.array(float(value))}
    more: Message = {}
    if isinstance(value, np.ndarray):
        kind = "matrix" if isinstance(value, np.matrix) else "array"
    elif _is_tensor(value):
        kind, more = "tensor", {"trainable": value.requires_grad and value.is_leaf}
        value = value.detach().cpu().numpy()
    elif _package(value) == "pandas" and type(value).__name__ in ("DataFrame", "Series"):
        kind = "frame" if value.ndim == 2 else "series"
        if value.size > 4 * most:
            return None
        if kind == "frame":
            value = value.select_dtypes(["number", "bool"]) if _has_text(value) else value
            more = {"labels": [n if isinstance(n, int) else str(n) for n in value.columns]}
        value = value.to_numpy()
    elif isinstance(value, (list, tuple, range)) and _is_a_block(value, most):
        kind = "arrays" if value and isinstance(value[0], np.ndarray) else type(value).__name__
        kind = kind if kind in ("arrays", "tuple") else "list"
        items: list[Any] = list(value)
        value = [item.detach().numpy() if _is_tensor(item) else item for item in items]
    else:
        return None
    try:
        array = np.asarray(value)
        if array.size > most or array.dtype.kind not in "biufOU":
            return None
        return {"kind": kind, "dtype": _name_of(array.dtype), "values": array.astype(float), **more}
    except (ValueError, TypeError, RuntimeError):
        return None


def _has_text(frame: Any) -> bool:
    try:
        frame.iloc[:50].to_numpy(dtype=float)
    except (ValueError, TypeError):
        return True
    return False


def _is_a_block(items: Any, most: int) -> bool:
    """A few arrays in a tuple, or tensors that are trained, are separate things."""
    if not len(items) or len(items) > most:
        return not len(items)
    first = items[0]
    if first is None and items[-1] is None:
        return False
    if _is_tensor(first):
        trained = first.requires_grad and first.is_leaf
        return len(items) > _MOST_ITEMS or not (trained or first.ndim)
    several = isinstance(first, np.ndarray) and first.size > 1
    are_few = isinstance(items, tuple) and len(items) <= _MOST_ITEMS
    return not (several and are_few) and not hasattr(items, "_fields")


def _parts(value: Any) -> Iterator[tuple[str, str, Any]]:
    """The step to each part, its name if it has one, and the part."""
    if _are_records(value):
        columns = zip(*(_parts(item) for item in value))
        for column in columns:
            yield f"[*]{column[0][0]}", column[0][1], [part for _, _, part in column]
    elif isinstance(value, dict):
        for key in list(value)[:_MOST_PARTS]:
            if isinstance(key, (str, int)):
                yield f"[{key!r}]", key if isinstance(key, str) else "", value[key]
    elif isinstance(value, (list, tuple)):
        names = getattr(value, "_fields", [""] * _MOST_ITEMS)
        yield from ((f"[{i}]", *pair) for i, pair in enumerate(zip(names, value)))
    else:
        attributes = dict(getattr(value, "__dict__", {}))
        if _package(value) in ("pandas", "numpy"):
            return
        if hasattr(value, "named_parameters"):
            attributes = {k: v for k, v in attributes.items() if not k.startswith("_")}
            attributes.update(value.named_parameters())
        for key in list(attributes)[:_MOST_PARTS]:
            yield f".{key}", key.rpartition(".")[2], attributes[key]


def _are_records(value: Any) -> bool:
    if not isinstance(value, (list, tuple)) or not value or hasattr(value, "_fields"):
        return False
    if len(value) == 1:
        # A history of one step must be read as that of many is.
        return isinstance(value, list) and isinstance(value[0], dict)
    first = value[0]
    composite = isinstance(first, (tuple, list, dict)) or hasattr(first, "__dict__")
    library = _is_tensor(first) or _package(first) in ("pandas", "numpy")
    return composite and not library and all(type(item) is type(first) for item in value)


def made(wanted: Message) -> Any:
    """The value that a leaf describes."""
    kind = wanted["kind"]
    if kind == "option":
        return wanted["option"]
    if kind == "dict":
        return {key: made(part) for key, part in wanted["parts"].items()}
    dtype = wanted["dtype"]
    values = np.array(wanted["values"], dtype=dtype, order="C")
    if kind == "number":
        return values.item() if dtype in ("float", "int") else values[()]
    if kind == "tensor":
        return import_module("torch").tensor(values, requires_grad=wanted.get("trainable", False))
    if kind == "frame":
        labels = wanted.get("labels") or None
        return import_module("pandas").DataFrame(values, columns=labels)
    if kind == "series":
        return import_module("pandas").Series(values)
    if kind in ("list", "tuple", "arrays"):
        items = list(values) if kind == "arrays" else values.tolist()
        return tuple(items) if kind == "tuple" else items
    return np.asmatrix(values) if kind == "matrix" else values


def copied(value: Any, memo: dict[int, Any]) -> Any:
    """As it is now, whatever is done to it later. One `memo` keeps shared objects shared."""
    if isinstance(value, (*_OPAQUE, *_NUMBERS, str)):
        return value
    if _is_tensor(value) and not value.is_leaf:
        return value.detach().clone()
    known = len(memo)
    try:
        return copy.deepcopy(value, memo)
    except (Exception, Unavailable) as error:
        # What was half copied must not be handed out later.
        while len(memo) > known:
            memo.popitem()
        # PyTorch refuses all that holds the result of a computation, such as a loss.
        return _copied_in_parts(value, memo) if type(error) is RuntimeError else value


def _copied_in_parts(value: Any, memo: dict[int, Any]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(copied(part, memo) for part in value)
    try:
        clone = memo[id(value)] = copy.copy(value)
    except RuntimeError:
        return value
    parts = clone if isinstance(clone, dict) else getattr(clone, "__dict__", {})
    parts.update({key: copied(part, memo) for key, part in parts.items()})
    return clone


def rebuilt(value: Any, path: str, new: dict[str, Any], memo: dict[int, Any]) -> Any:
    """A copy, with `new` values at some paths."""
    if path in new:
        return new[path]
    below = {key: part for key, part in new.items() if key.startswith((f"{path}.", f"{path}["))}
    if not below or isinstance(value, (np.ndarray, *_NUMBERS)):
        return copied(value, memo)
    if _are_records(value):
        rows = zip(*below.values())
        return [rebuilt(value[0], f"{path}[*]", dict(zip(below, row)), {}) for row in rows]
    if isinstance(value, dict):
        return {key: rebuilt(part, f"{path}[{key!r}]", below, memo) for key, part in value.items()}
    if isinstance(value, (list, tuple)):
        items = [rebuilt(part, f"{path}[{i}]", below, memo) for i, part in enumerate(value)]
        return getattr(type(value), "_make", type(value))(items)
    if hasattr(value, "named_parameters"):
        clone = copied(value, memo)
        for key, parameter in clone.named_parameters():
            parameter.data = below.get(f"{path}.{key}", parameter).data
        own = [key for key in vars(value) if not key.startswith("_")]
    else:
        clone = memo[id(value)] = copy.copy(value)
        own = list(vars(value))
    vars(clone).update(
        {key: rebuilt(vars(value)[key], f"{path}.{key}", below, memo) for key in own}
    )
    return clone


def literal(value: Any) -> str:
    """The value as one could type it."""
    if isinstance(value, np.ndarray):
        kind = "matrix" if isinstance(value, np.matrix) else "array"
        dtype = ", dtype=np.float32" if value.dtype == np.float32 else ""
        return f"np.{kind}({value.tolist()}{dtype})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if _package(value) == "pandas" and hasattr(value, "ndim"):
        columns = f", columns={list(value.columns)}" if value.ndim == 2 else ""
        return f"pd.{type(value).__name__}({value.to_numpy().tolist()}{columns})"
    if _is_tensor(value):
        return f"torch.tensor({value.tolist()}{', requires_grad=True' * value.requires_grad})"
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, (*_NUMBERS, str, tuple)) or value is None:
        return repr(value)
    return str(getattr(value, "__name__", "…"))
