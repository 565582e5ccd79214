"""Take snapshots of a loop's variables as it runs. What they mean is for the checker to say."""

from __future__ import annotations

import dis
import inspect
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import suppress
from functools import cache, partial
from types import FrameType, FunctionType, MethodType
from typing import Any

import numpy as np

from .leaves import is_larger, leaves, same
from .survey import Loop
from .wire import Message

FIRST_STEPS, MOST_STEPS = 8, 100_000
# The data is looked for in the first snapshots alone.
_WITH_DATA, _SMALL, _BATCH, _MOST_NUMBERS = 3, 512, 8192, 2_000_000
_MOST_NOTES = 6


def surroundings(values: list[Any], files: set[str]) -> dict[str, tuple[dict[str, Any], Any]]:
    """The globals that the author's functions among some values may read, and where each lives."""
    found: dict[str, tuple[dict[str, Any], Any]] = {}
    waiting, seen = list(values), set()
    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, FunctionType):
            waiting += [vars(value)["__wrapped__"]] if "__wrapped__" in vars(value) else []
            code = value.__code__
            for name in _global_names(code) if code.co_filename in files else ():
                if name in value.__globals__ and not name.startswith(("@", "__")):
                    found[name] = value.__globals__, value.__globals__[name]
                    waiting.append(value.__globals__[name])
        elif isinstance(value, (staticmethod, classmethod, MethodType)):
            waiting.append(value.__func__)
        else:
            kind = value if isinstance(value, type) else type(value)
            own = [base for base in kind.__mro__ if is_own(base, files)]
            waiting += [member for base in own for member in vars(base).values()]
    return found


def in_reach(function: Any, given: list[Any], files: set[str]) -> dict[str, tuple[Any, Any]]:
    """What a call may read besides its arguments: globals, and a closure's variables."""
    cells = Cells(function)
    enclosed = {name: (cells, value) for name, value in cells.items() if name != "__class__"}
    return {**surroundings([function, *given], files), **enclosed}


def is_own(kind: type, files: set[str]) -> bool:
    return getattr(sys.modules.get(kind.__module__), "__dict__", {}).get("__file__") in files


@cache
def _global_names(code: Any) -> list[str]:
    listed = [one.argval for one in dis.get_instructions(code) if "_GLOBAL" in one.opname]
    inner = [_global_names(one) for one in code.co_consts if hasattr(one, "co_code")]
    return list(dict.fromkeys(listed + [name for names in inner for name in names]))


class Run:
    """One execution of a loop. It is cut short after `most` steps, or at the `deadline`.

    Each of its first `closely` steps is seen, with room for a batch among the variables.
    """

    def __init__(
        self,
        loop: Loop,
        frame: FrameType,
        files: set[str],
        *,
        most: int,
        deadline: float,
        recorded: bool,
        closely: int,
        on_exit: Callable[[Run, BaseException | None], None],
    ) -> None:
        self.loop, self.recorded = loop, recorded
        self.count, self.cut, self.large = 0, False, False
        self.snapshots: list[Message] = []
        self.notes: dict[int, list[tuple[int, float]]] = {}
        self._frame: Any = frame
        self._files, self._most, self._deadline, self._on_exit = files, most, deadline, on_exit
        self._due = set(range(max(FIRST_STEPS, closely) + 1)) if recorded else set()
        self._later = _BATCH if closely else _SMALL
        self._unwanted: set[int] = set()
        self._latest: dict[str, Message] = {}
        self._budget, self._ended = _MOST_NUMBERS, False

    def __enter__(self) -> Run:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        self._ended = not self.cut
        if self.recorded:
            self._snapshot(last=True)
        self._on_exit(self, error)
        self._frame = None

    def is_cut(self) -> bool:
        count = self.count
        if count in self._due:
            self._snapshot()
            if count & (count - 1) == 0 and count >= FIRST_STEPS:
                self._due |= {2 * count, 2 * count + 1}
        if count >= self._most or (count > FIRST_STEPS and time.monotonic() > self._deadline):
            self.cut = True
            return True
        self.count = count + 1
        return False

    def note(self, site: int, value: Any) -> Any:
        if self.recorded and site not in self._unwanted:
            found = [*leaves(value, "", "", most=1).values()] if not isinstance(value, dict) else []
            single = len(found) == 1 and np.size(found[0].get("values", ())) == 1
            notes = self.notes.setdefault(site, [])
            if single:
                # One that is noted only now and then will be again, as many steps on.
                step = self.count - 1
                again = 2 * step - (notes[-1][0] if notes else -1)
                self._due |= {again, again + 1}
                notes.append((step, float(np.ravel(found[0]["values"])[0])))
            if not single or len(notes) >= _MOST_NOTES:
                self._unwanted.add(site)
        return value

    def variables(self, most: int = _SMALL) -> dict[str, Message]:
        local, spaces = self._frame.f_locals, self._frame.f_globals
        own = {
            name: (local if name in local else spaces)[name]
            for name in self.loop.names
            if name in local or name in spaces
        }
        values = {name: (name, value) for name, value in own.items()}
        for name, (_, value) in surroundings(list(own.values()), self._files).items():
            if own.get(name, self) is not value:
                values[name + "'" * (name in own)] = name, value
        for name, value in own.items():
            values.update({f"{name}.{key}": (key, v) for key, v in _bound_to(value).items()})
        found: dict[str, Message] = {}
        for path, (name, value) in values.items():
            found.update(leaves(value, path, name, most))
            self.large |= most > _BATCH and is_larger(value, most)
        for path, (name, at_the_end) in self.loop.latest_entries.items():
            with suppress(Exception):
                entry = eval(_compiled(at_the_end if self._ended else path), spaces, local)
                found.update(leaves(entry, path, name, most))
                found.pop(name, None)
        return {path: leaf for path, leaf in found.items() if "values" in leaf}

    def reached(self, most: int) -> set[float]:
        """The numbers at which it left the small variables that it changes."""
        moved = {path for one in self.snapshots[1:] for path in one["leaves"]}
        ends = (self._latest[path]["values"] for path in moved)
        return {number for values in ends if values.size <= most for number in values.flat}

    def _snapshot(self, last: bool = False) -> None:
        """Only what changed since the one before."""
        early = len(self.snapshots) < _WITH_DATA
        now = self.variables(_MOST_NUMBERS // 2 if early else self._later)
        changed = {}
        for path, leaf in now.items():
            affordable = leaf["values"].size <= max(self._budget, _SMALL)
            if affordable and not same(leaf, self._latest.get(path)):
                self._budget -= leaf["values"].size
                changed[path] = self._latest[path] = leaf
        self.snapshots.append({"step": self.count, "last": last, "leaves": changed})


def _bound_to(function: Any) -> Mapping[str, Any]:
    """What a function carries with it, as a gradient that is passed in carries its data."""
    if isinstance(function, partial):
        return {"args": function.args, **function.keywords}
    if isinstance(function, MethodType):
        return {"__self__": function.__self__}
    return Cells(function)


class Cells(MutableMapping[str, Any]):
    """The variables of the function around a function, as a namespace."""

    def __init__(self, value: Any) -> None:
        function = inspect.unwrap(value) if isinstance(value, FunctionType) else None
        cells = getattr(function, "__closure__", None)
        self._cells = dict(zip(function.__code__.co_freevars, cells)) if function and cells else {}

    def __getitem__(self, name: str) -> Any:
        try:
            return self._cells[name].cell_contents
        except ValueError:
            raise KeyError(name) from None

    def __setitem__(self, name: str, value: Any) -> None:
        self._cells[name].cell_contents = value

    def __delitem__(self, name: str) -> None:
        del self._cells[name].cell_contents

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._cells if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Enough(BaseException):
    pass


class Glimpses:
    """Stands in for each run of one loop, to take a few of its variables at the first steps."""

    def __init__(self, loop: int, paths: list[str], most: int, goes_on: bool) -> None:
        """With `goes_on`, what follows the loop is run too."""
        self.loop, self._paths, self._most, self._goes_on = loop, paths, most, goes_on
        self.states: list[dict[str, Message]] = []
        self.last: list[dict[str, Message]] = []

    def __enter__(self) -> Glimpses:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        self.last = [] if error else [self._state(sys._getframe(1))]

    def is_cut(self) -> bool:
        self.states.append(self._state(sys._getframe(1)))
        if len(self.states) >= self._most and not self._goes_on:
            raise Enough
        return len(self.states) >= self._most

    def note(self, site: int, value: Any) -> Any:
        return value

    def _state(self, frame: FrameType) -> dict[str, Message]:
        found, local = {}, frame.f_locals
        for path in self._paths:
            try:
                found.update(
                    leaves(eval(_compiled(path), frame.f_globals, local), path, "", _SMALL)
                )
            except Exception:
                root = re.split(r"\W", path)[0]
                found.update(leaves(local.get(root, frame.f_globals.get(root)), root, "", _SMALL))
        return {path: found[path] for path in self._paths if "values" in found.get(path, ())}


@cache
def _compiled(path: str) -> Any:
    return compile(path, "", "eval")
