"""Run a loop or a call again with some text changed, quickly enough for thousands of tries."""

from __future__ import annotations

import ast
import builtins
import gc
import inspect
import os
import pickle
import random
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from types import CodeType, FrameType
from typing import Any

import numpy as np

from . import flow
from .faults import OutOfTime
from .instrument import Instrumenter, called, probe
from .leaves import copied, leaves
from .standins import Inert, Missing
from .survey import Definition, Loop, Survey
from .watching import is_own, surroundings
from .wire import Message

_LEAST_SECONDS, _MOST_USUAL, _SPARE_BYTES, _LONG = 0.1, 0.2, 2**27, 50


class Checkpoint:
    """All that a loop could read, as it was when the loop began."""

    def __init__(self, loop: Loop, frame: FrameType, files: set[str]) -> None:
        self.loop, self.space, self._files = loop, frame.f_globals, files
        local = {} if frame.f_locals is frame.f_globals else frame.f_locals
        self._local = [name for name in local if name.isidentifier()]
        self.values = {k: v for k, v in {**self.space, **local}.items() if _is_a_variable(k)}
        # What a slip kept the script from making may only be a record of the run.
        self.values |= {k: Inert() for k, v in self.values.items() if isinstance(v, Missing)}
        read = [self.values[name] for name in loop.names if name in self.values]
        self._shared = [*surroundings(read, files)]
        self.values.update(_copies(self.values, [*loop.names, *self._shared, *self._local], {}))
        self._starts: dict[Any, dict[str, Any]] = {(None, None): self.values}
        self._pickled: dict[int, bytes] = {}
        torch = sys.modules.get("torch")
        self._states = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()

    def _altered(self, values: dict[str, Any], change: Callable[[Any], Any]) -> dict[str, Any]:
        """Some copies, with a change made to each value, and to those that they hold."""

        def altered(value: Any, depth: int) -> Any:
            if depth < 3 and is_own(type(value), self._files) and hasattr(value, "__dict__"):
                vars(value).update(altered(vars(value), depth))
            elif depth < 3 and isinstance(value, dict):
                return {key: altered(part, depth + 1) for key, part in value.items()}
            elif not callable(value):
                with suppress(Exception):
                    return change(value)
            return value

        return dict(altered(values, 0))

    def run(self, text: str, body: list[ast.stmt], rows: Message) -> None:
        """`rows` may cut the data short, shift its targets, or scale a number that is held."""
        cut = rows.get("count"), rows.get("kept")
        if cut not in self._starts:
            whole = _copies(self.values, [*self.values], {})
            self._starts[cut] = self._altered(whole, partial(_shortened, *cut))
        loop = self.loop
        names = [*dict.fromkeys([*re.findall(r"\w+", text), *self._shared])]
        start, kept = self._starts[cut], dict(self.space)
        # A long list of rows is unpickled far faster than it is copied.
        long = [one for one in map(start.get, names) if type(one) is list and len(one) > _LONG]
        memo = {}
        for one in long:
            with suppress(Exception):
                self._pickled[id(one)] = self._pickled.get(id(one)) or pickle.dumps(one)
                memo[id(one)] = pickle.loads(self._pickled[id(one)])
        values = _copies(start, names, memo)
        if "shift" in rows:
            values = self._altered(values, partial(_shifted, rows["targets"], rows["shift"]))
        if number := rows.get("number"):
            values = self._altered(values, lambda one: one * 1.25 if one == number else one)
        random.setstate(self._states[0])
        np.random.set_state(self._states[1])
        if self._states[2] is not None:
            sys.modules["torch"].set_rng_state(self._states[2])
        local = {name: values.pop(name) for name in self._local if name in values}
        try:
            # What the script set later was not there yet.
            for name in (one for one in kept if one not in start and _is_a_variable(one)):
                del self.space[name]
            self.space.update(values)
            if loop.definition is None:
                exec(compile(ast.Module(body, []), loop.file, "exec"), self.space)
                return
            shared = [node for node in loop.definition.nodes if isinstance(node, ast.Global)]
            function = _around(f"def _({', '.join(local)}): 0", [*shared, *body])
            # A class gives its private names their meaning.
            owner = _around(f"class {loop.definition.owner or '_'}: 0", [function])
            made: dict[str, Any] = {}
            exec(compile(ast.Module([owner], []), loop.file, "exec"), self.space, made)
            if inspect.isgenerator(result := made[owner.name]._(**local)):
                list(result)
        finally:
            self.space.clear()
            self.space.update(kept)


def _is_a_variable(name: str) -> bool:
    return name.isidentifier() and not name.startswith("__")


def _shortened(rows: Any, kept: Any, value: Any) -> Any:
    if isinstance(value, (int, float, np.integer)):
        return type(value)(kept) if value == rows else value
    if hasattr(type(value), "shape"):
        return getattr(value, "iloc", value)[
            (slice(None),) * value.shape[:2].index(rows) + (slice(kept),)
        ]
    return value[:kept] if type(value) in (list, tuple, range) and len(value) == rows else value


def _shifted(targets: list[float], shift: list[float], value: Any) -> Any:
    """Wherever a row or a column of it is just those targets."""
    if not (hasattr(type(value), "shape") or type(value) in (list, tuple)):
        return value
    table = np.array(value.tolist() if hasattr(value, "new_tensor") else value, dtype=float)
    moves = np.zeros_like(table)
    for side, moved in ((table, moves), (table.T, moves.T)):
        if len(side) == len(targets):
            moved.T[np.all(np.equal(side.T, targets), axis=-1)] = shift
    if not moves.any():
        return value
    if hasattr(value, "new_tensor"):
        return (value := value * 1.0) + value.new_tensor(moves)
    return value + moves if hasattr(value, "shape") else (table + moves).tolist()


def _copies(values: dict[str, Any], names: list[str], memo: dict[int, Any]) -> dict[str, Any]:
    return {name: copied(values[name], memo) for name in names if name in values}


def _around(header: str, body: list[Any]) -> Any:
    node: Any = ast.parse(header).body[0]
    node.body = body
    return node


class Patcher(Instrumenter):
    """Instruments changed text. Its loops are those of the original, in order."""

    def __init__(self, survey: Survey, python_2: bool) -> None:
        super().__init__(survey, python_2)
        self._done: dict[tuple[str, int], Any] = {}
        self.closures: dict[CodeType, list[Any]] = {}
        self._inner: dict[ast.AST, list[Loop | None]] = {}

    def statements(self, text: str, original: ast.AST) -> list[ast.stmt]:
        if original not in self._inner:
            loops = [node for node in ast.walk(original) if isinstance(node, flow.LOOPS)]
            self._inner[original] = [*map(self._loops.get, sorted(loops, key=lambda n: n.lineno))]
        text = flow.parsable(text)
        self._lines, self._waiting = text.split("\n"), iter(self._inner[original])
        return self._block(ast.parse(text).body)

    def _block(self, body: list[Any]) -> list[Any]:
        return [new for statement in body for new in self._statement(statement)]

    def _statement(self, node: Any) -> list[Any]:
        if hasattr(node, "body"):
            loop = next(self._waiting, None) if isinstance(node, flow.LOOPS) else None
            for name in ("body", "orelse", "handlers"):
                if hasattr(node, name):
                    setattr(node, name, self._block(getattr(node, name)))
            return [self.watched(node, loop) if loop else node]
        # Only the statement that was changed takes any time.
        key = "\n".join(self._lines[node.lineno - 1 : node.end_lineno]), node.col_offset
        if key not in self._done:
            new = self.visit(node)
            self._done[key] = [
                *map(ast.fix_missing_locations, new if isinstance(new, list) else [new])
            ]
        return self._done[key]  # type: ignore[no-any-return]

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        return self.generic_visit(node)

    def _noted(self, value: ast.expr, name: str) -> ast.expr:
        is_one = flow.variables(value) and not isinstance(value, ast.Starred)
        return probe("shown", name or called(value), value) if is_one else value

    @contextmanager
    def patched(self, definition: Definition, text: str) -> Iterator[None]:
        function, kept = definition.function, definition.function.__code__
        body = self.statements(text, definition.node)
        body = [_around(f"class {definition.owner}: 0", body)] if definition.owner else body
        code = compile(
            ast.Module([_around(f"def _({', '.join(kept.co_freevars)}): 0", body)], []),
            definition.file,
            "exec",
        )
        for _ in range(2 + bool(definition.owner)):
            code = [one for one in code.co_consts if isinstance(one, CodeType)][-1]
        if kept.co_freevars and kept not in self.closures:
            # A function inside another is made anew by each call of that.
            self.closures[kept] = [f for f in gc.get_referrers(kept) if type(f) is type(function)]
        with ExitStack() as stack:
            for one in self.closures.get(kept, [function]):
                stack.callback(setattr, one, "__code__", kept)
                one.__code__ = code
            yield


class Retrier:
    def __init__(self, survey: Survey, python_2: bool) -> None:
        self._survey, self._python_2 = survey, python_2
        self.patcher = Patcher(survey, python_2)
        self._latest = self._longest = 0.0
        vars(builtins)["@shown"] = self._shown
        self.notes: list[tuple[str, float]] | None = None

    def surveyed(self, text: str, like: Loop) -> list[ast.stmt]:
        """Changed text whose loops join the survey, since a change may alter what they step."""
        body = flow.statements(text)
        self._survey.add_loops(like.file, like.definition, ast.Module(body, []))
        instrumenter = Instrumenter(self._survey, self._python_2)
        return [new for one in body for new in instrumenter.instrumented(one).body]

    def _shown(self, name: str, value: Any) -> Any:
        if self.notes is not None and not isinstance(value, (dict, list)):
            found = [one for one in leaves(value, "", "", most=1).values() if "values" in one]
            self.notes += [
                (name, float(one["values"].flat[0])) for one in found if one["values"].size
            ]
        return value

    @contextmanager
    def changed(self, patches: list[Message] | None, whole: bool = False) -> Iterator[None]:
        """With none, it times the code. A change may make it endless, or take vast memory.

        The latest timing may have been on a few rows, which says nothing of the `whole` data.
        """
        began, usual = time.process_time(), self._longest if whole else self._latest
        if patches is None:
            self.patcher.closures.clear()
        with ExitStack() as stack:
            for patch in patches or ():
                definition = self._survey.definitions[patch["definition"]]
                stack.enter_context(self.patcher.patched(definition, patch["text"]))
            if patches is not None and hasattr(signal, "setitimer"):
                signal.signal(signal.SIGVTALRM, _ring)
                stack.enter_context(_little_memory())
                stack.callback(signal.setitimer, signal.ITIMER_VIRTUAL, 0)
                signal.setitimer(signal.ITIMER_VIRTUAL, _LEAST_SECONDS + 10 * usual, 0.05)
            try:
                yield
            finally:
                if patches is None:
                    self._latest = time.process_time() - began
                    self._longest = min(max(self._longest, self._latest), _MOST_USUAL)


@contextmanager
def _little_memory() -> Iterator[None]:
    with ExitStack() as stack:
        # Only Linux tells how much is in use, and holds a process to a limit.
        with suppress(OSError, ValueError):
            pages = os.pread(_memory_figures(), 100, 0).split()
            import resource

            soft, hard = resource.getrlimit(resource.RLIMIT_AS)
            most = (int(pages[0]) + int(pages[1])) * resource.getpagesize() + _SPARE_BYTES
            if not 0 <= soft < most:
                resource.setrlimit(resource.RLIMIT_AS, (most, hard))
                stack.callback(resource.setrlimit, resource.RLIMIT_AS, (soft, hard))
        yield


@cache
def _memory_figures() -> int:
    return os.open("/proc/self/statm", os.O_RDONLY)


def _ring(*args: Any) -> None:
    raise OutOfTime("it did not end")
