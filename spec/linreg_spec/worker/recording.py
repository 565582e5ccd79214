"""Record the calls that a program makes of its own functions, and the runs of its loops."""

from __future__ import annotations

import builtins
import functools
import inspect
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import flow
from .leaves import copied, leaves
from .retrying import Checkpoint
from .scalings import Scaled
from .successors import old_division, one_number
from .sums import MOST_WEIGHTS, Tape
from .survey import Definition, Survey
from .watching import MOST_STEPS, Glimpses, Run, in_reach
from .wire import CONSTRUCTOR, GLOBAL, RESULT, SELF, Message

# The first call often has θ = 0, which hides much. Later ones show more.
_RECORDED_CALLS = (1, 2, 6, 700)
_MOST_RECORDS, _MOST_RUNS, _MOST_RUNS_A_STATEMENT = 12, 40, 8
# The steps that are each seen where a loop goes by rows: in its first runs, and in the later.
_CLOSELY, _BRIEFLY, _CLOSE_RUNS = 160, 16, 2
_FRAMES = {"currentframe", "_getframe"}


@dataclass(eq=False)
class Record:
    """One call: what it was given, as it was then, and what came of it."""

    id: int
    definition: Definition
    function: Any
    given: dict[str, Any]
    """By the start of a path: the arguments, and the globals that it may read."""
    spaces: dict[str, dict[str, Any]] = field(default_factory=dict)
    owner: type | None = None
    """The class to build afresh, if the call is not on the object as it stood."""
    own: bool = False
    """The program made it in its own run."""
    within: int | None = None
    """The call of ours in which it was made."""
    instance: Any = None
    outputs: dict[str, Message] = field(default_factory=dict)
    error: Message | None = None
    runs: list[int] = field(default_factory=list)
    called: set[int] = field(default_factory=set)

    def inputs(self) -> dict[str, Message]:
        return leaves_of(self.given)


def leaves_of(values: dict[str, Any]) -> dict[str, Message]:
    found: dict[str, Message] = {}
    for path, value in values.items():
        found.update(leaves(value, path, path.rpartition(":")[2]))
    return found


def result_leaves(result: Any, definition: Definition) -> dict[str, Message]:
    """A few values that are returned together are apart, each under its variable's name."""
    names = definition.returned
    several = isinstance(result, tuple) or (
        isinstance(result, list) and len(names) == len(result) > 1
    )
    if not several or len(result) > 16 or hasattr(result, "_fields"):
        return leaves(result, RESULT, names[0] if len(names) == 1 else "")
    names = names if len(names) == len(result) else [""] * len(result)
    parts = (leaves(part, f"{RESULT}[{i}]", names[i]) for i, part in enumerate(result))
    return {path: leaf for part in parts for path, leaf in part.items()}


class Recorder:
    def __init__(self, survey: Survey, describe: Callable[[BaseException], Message]) -> None:
        self.survey, self.describe = survey, describe
        self.files = set(survey.trees)
        self.records: list[Record] = []
        self.runs: list[tuple[Run, Message]] = []
        self.dropped: set[int] = set()
        """The loops that ran more often than was recorded."""
        self.latest: list[Run] = []
        """The outermost runs since the last `begin`."""
        self.last_variables: dict[str, Message] = {}
        self.starts: dict[int, Checkpoint] = {}
        self.keeps_starts = False
        self.glimpses: Glimpses | None = None
        self.tape, self.scaled = Tape(self.files), Scaled()
        self._open_calls: list[Record] = []
        self._open_runs: list[tuple[Run, Message]] = []
        self._built: dict[int, tuple[Any, dict[str, Any]]] = {}
        self._kept: Counter[Any] = Counter()
        self.begin(own=False, recording=False)

    def install(self) -> None:
        probes = {"define": self._define, "watch": self._watch, "note": self._note}
        probes |= {"outdated": _outdated}
        probes |= {"one": one_number, "divide": old_division}
        given = {**probes, "tape": self.tape, "due": self.tape.due, "scaled": self.scaled}
        vars(builtins).update({f"@{name}": probe for name, probe in given.items()})

    def begin(
        self,
        own: bool,
        recording: bool,
        seconds: float = 1e9,
        cuts: dict[int, int] | None = None,
        reads: int | None = None,
        closely: bool = False,
    ) -> None:
        """A statement of the program, or a call of ours. `cuts` ends loops after so many steps,
        `reads` keeps the last variables of one, and `closely` sees many steps of any."""
        self._own, self._recording, self._seconds = own, recording, seconds
        self._cuts, self._reads, self._closely = cuts or {}, reads, closely
        self._counts: Counter[Any] = Counter()
        self._deadline = time.monotonic() + 3 * seconds
        self.latest, self.last_variables = [], {}
        self.tape.due.clear()
        self.scaled.is_on = own

    def _new_record(
        self, definition: Definition, function: Any, given: dict[str, Any], **more: Any
    ) -> Record:
        self.records.append(Record(len(self.records), definition, function, given, **more))
        return self.records[-1]

    def like(self, record: Record, given: dict[str, Any]) -> Record:
        more = {"spaces": record.spaces, "owner": record.owner}
        return self._new_record(record.definition, record.function, given, **more)

    def during(self, records: list[Record], call: Callable[[], Any]) -> Any:
        self._open_calls += records
        try:
            return call()
        except BaseException as error:
            for record in records:
                record.error = self.describe(error)
            raise
        finally:
            del self._open_calls[len(self._open_calls) - len(records) :]

    def _define(self, number: int) -> Callable[[Any], Any]:
        definition = self.survey.definitions[number]

        def decorate(function: Any) -> Any:
            @functools.wraps(function)
            def recorded(*args: Any, **options: Any) -> Any:
                if self._recording and (self._own or self._open_calls):
                    count = self._counts[number] = self._counts[number] + 1
                    if count <= 6 or count == _RECORDED_CALLS[-1]:
                        return self._call(definition, function, count, args, options)
                return function(*args, **options)

            definition.function = function
            # One that looks at its caller's frame would find ours.
            return function if _FRAMES & flow.mentioned(definition.nodes) else recorded

        return decorate

    def _call(
        self, definition: Definition, function: Any, count: int, args: Any, options: Any
    ) -> Any:
        for record in self._open_calls:
            record.called.add(definition.id)
        for _, about in self._open_runs:
            about["called"].append(definition.id)
        within = None if self._own else self._open_calls[0].id
        key, builds = (definition, within), definition.short_name == "__init__"
        try:
            bound = inspect.signature(function).bind(*args, **options)
        except TypeError:
            return function(*args, **options)
        bound.apply_defaults()
        given = dict(bound.arguments)
        if definition.takes_self and given:
            given = {SELF: given.pop(next(iter(given))), **given}
        instance = given.get(SELF)
        bare = SELF in given and inspect.getattr_static(instance, "__init__") is object.__init__
        if (builds or bare) and id(instance) not in self._built:
            memo: dict[int, Any] = {}
            taken = {
                CONSTRUCTOR + k: copied(v, memo) for k, v in given.items() if k != SELF and builds
            }
            self._built[id(instance)] = instance, taken
        # However late it comes, a call in other shapes may be the one that broadcasts.
        shapes = key, *(one.ndim for one in args if isinstance(one, np.ndarray))
        is_usual = self._kept[key] >= _MOST_RECORDS and self._kept[shapes]
        if count not in _RECORDED_CALLS or is_usual:
            return function(*args, **options)
        self._kept.update([key, shapes])
        around = in_reach(function, [*given.values()], self.files)
        given.update({GLOBAL + name: value for name, (_, value) in around.items()})
        records = self._records(definition, function, given, around)
        for record in records:
            record.within = within
        result = self.during(records, lambda: function(*args, **options))
        now = {GLOBAL + name: space.get(name) for name, (space, _) in around.items()}
        outputs = {
            **leaves_of({**given, **now}),
            **result_leaves(None if result is instance else result, definition),
        }
        for record in records:
            record.outputs, record.instance = outputs, instance
        return result

    def _records(
        self, definition: Definition, function: Any, given: dict[str, Any], around: Any
    ) -> list[Record]:
        """The call on the object as it stood; and before that, if we saw it built, on a new one."""
        memo: dict[int, Any] = {}
        kept = {path: copied(value, memo) for path, value in given.items()}
        more = {"spaces": {name: space for name, (space, _) in around.items()}, "own": self._own}
        versions = [(kept, None)]
        if SELF in given and id(given[SELF]) in self._built:
            builds = definition.short_name == "__init__"
            rest = {
                k: v for k, v in kept.items() if k != SELF and (k.startswith(GLOBAL) or not builds)
            }
            anew = {**self._built[id(given[SELF])][1], **rest}, type(given[SELF])
            versions = [anew, *versions[builds:]]  # type: ignore[list-item]
        return [
            self._new_record(definition, function, v, owner=owner, **more) for v, owner in versions
        ]

    def _watch(self, number: int) -> Run | Glimpses:
        if self.glimpses and self.glimpses.loop == number:
            return self.glimpses
        loop, key = self.survey.loops[number], ("loop", number)
        around = self._open_runs[-1][1] if self._open_runs else {}
        self._counts[key] += 1
        if "id" in around and loop.goes_by_rows:
            # These are the epochs of one descent, and share what may be seen of it.
            closely = around["left"]
            recorded = closely > 0 or len(around["children"]) < 2
        else:
            closely = _CLOSELY * self._closely
            recorded = self._recording and self._counts[key] <= _MOST_RUNS_A_STATEMENT
            recorded &= not self._own or self._kept[key] < _MOST_RUNS
            self._kept[key] += recorded
        if self._own and not recorded:
            self.dropped.add(number)
        run = Run(
            loop,
            sys._getframe(1),
            self.files,
            most=self._cuts.get(number, MOST_STEPS if self._recording else sys.maxsize),
            deadline=min(time.monotonic() + self._seconds, self._deadline),
            recorded=recorded,
            closely=closely,
            on_exit=self._leave,
        )
        about: Message = {"called": [], "children": []}
        if recorded:
            self.tape.due.clear()
            early = self._closely or (self._own and self._kept[key] <= _CLOSE_RUNS)
            about.update(id=len(self.runs), loop=number, parent=around.get("id"), own=self._own)
            about["left"] = _CLOSELY if early else _BRIEFLY
            around.get("children", []).append(about["id"])
            self.runs.append((run, about))
            # A loop in a function can be reached again by a call. One in the script cannot.
            is_first = self._own and self._kept[key] == 1 and not around
            if self.keeps_starts or (loop.definition is None and is_first):
                self.starts[about["id"]] = Checkpoint(loop, sys._getframe(1), self.files)
            for record in self._open_calls:
                record.runs.append(about["id"])
        self._open_runs.append((run, about))
        return run

    def _note(self, loop: int, site: int, value: Any) -> Any:
        """In a helper, which a run of the loop may have called."""
        runs = (run for run, _ in self._open_runs[::-1] if run.loop.id == loop)
        return run.note(site, value) if (run := next(runs, None)) else value

    def _leave(self, run: Run, error: BaseException | None) -> None:
        # A generator's loop may end long after those that began later.
        index = next(i for i, (one, _) in enumerate(self._open_runs) if one is run)
        about = self._open_runs.pop(index)[1]
        if run.recorded and error and not isinstance(error, GeneratorExit):
            about["error"] = self.describe(error)
        if run.recorded and about["parent"] is not None:
            self.runs[about["parent"]][1]["left"] -= max(run.count, 4)
        if run.recorded and self._own and not self._open_runs:
            self.tape.resume(run.reached(MOST_WEIGHTS))
        if run.loop.id == self._reads:
            self.last_variables = run.variables()
        if len(self.latest) < _MOST_RUNS and not self._open_runs:
            self.latest.append(run)


def _outdated() -> None:
    """In an `except` clause: raise the error again unless an old NumPy would have allowed this."""
    text = str(sys.exc_info()[1])
    if "only 0-dimensional arrays" not in text and not text.endswith("element with a sequence."):
        raise
