"""Results kept by the values of their arguments.

Many laws, and all the files of a class, ask about the same few examples and those made from them.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
T = TypeVar("T")

# The pool's largest example has 6,147 numbers. A user's table is not worth holding on to.
_MOST_NUMBERS = 10_000


class _TooLarge(Exception):
    pass


def fingerprint(value: Any) -> Hashable:
    """Equal only for equal values of one type. A class may give its own, as `fingerprint`."""
    if not isinstance(value, np.ndarray):
        own: Hashable = getattr(value, "fingerprint", None)
        return own or (value.__class__, value)
    if value.size > _MOST_NUMBERS:
        raise _TooLarge
    return value.shape, value.dtype, value.tobytes()


class Memory:
    """It forgets what was used least lately. What it gives out is shared, and must not change."""

    def __init__(self, size: int = 1024) -> None:
        self._box: Callable[..., list[Any]] = lru_cache(size)(lambda *key: [])

    def recall(self, work: Callable[[], T], *given: Any) -> T:
        """The result of `work`, which must depend on nothing but what is `given`."""
        try:
            box = self._box(*map(fingerprint, given))
        except _TooLarge:
            return work()
        if not box:
            box.append(work())
        result: T = box[0]
        return result


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    memory = Memory()

    @wraps(function)
    def recalled(*args: P.args, **named: P.kwargs) -> T:
        return memory.recall(lambda: function(*args, **named), *args, *named, *named.values())

    return recalled
