"""What a call does besides giving its result."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

import numpy as np

from .calling import Call
from .isolation import Output
from .leaves import leaves, same
from .recording import leaves_of
from .wire import Message


class Effects:
    def __init__(self) -> None:
        self._earlier: dict[int, Any] = {}
        self._as_it_was: dict[str, Message] = {}

    def of(self, call: Call, before: dict[str, Message], output: Output) -> Message:
        """`before` are the leaves of its inputs as they were given."""
        overwrote = bool(_changed(self._as_it_was, leaves(self._earlier, "", "")))
        self._earlier = dict(enumerate([call.result, call.instance]))
        self._as_it_was = leaves(self._earlier, "", "")
        return {
            "changed": _changed(before, leaves_of(call.given)),
            "overwrote": overwrote,
            "repeated": _repeated_arrays(call),
            "warned": _warned(output),
        }


def _changed(before: dict[str, Message], after: dict[str, Message]) -> list[str]:
    return [path for path, leaf in before.items() if not same(leaf, after.get(path))]


def _repeated_arrays(call: Call) -> int:
    """How many of the lists that it keeps hold one array over and over."""
    parts = [call.result, *(call.result if isinstance(call.result, tuple) else ())]
    with suppress(TypeError):
        parts += vars(call.instance).values()
    lists = [part for part in parts if isinstance(part, list) and len(part) > 2]
    return sum(isinstance(one[-1], np.ndarray) and one[-1] is one[-2] is one[-3] for one in lists)


def _warned(output: Output) -> bool:
    """Whether the code itself spoke of trouble. NumPy's notices of overflow do not count."""
    notices = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
    own = [
        warning
        for warning in output.warnings
        if not issubclass(warning.category, notices)
        and "encountered in" not in str(warning.message)
    ]
    return bool(own or re.search("diverg|too (large|high|big)", output.tail, re.IGNORECASE))
