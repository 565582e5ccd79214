"""A Python program, as the worker shows it: its definitions, loops, runs and calls."""

from collections.abc import Iterable, Iterator
from copy import copy
from functools import cache
from typing import Any, TypeVar

import msgspec

from linreg_spec.binding.loading import facts
from linreg_spec.binding.loading.channel import Channel
from linreg_spec.binding.loading.facts import Definition, Loop, Outcome, Record, Run, Way
from linreg_spec.laws.subject.function import Place
from linreg_spec.worker.flow import PRODUCTS
from linreg_spec.worker.wire import Message

T = TypeVar("T")

# What makes a model something else than linear, where it stands between one θ and the next.
CURVES = frozenset({"exp", "expit", "sigmoid", "tanh", "relu", "softmax", "sin", "cos", "log"})
# All that plain descent needs. Every other method needs something more, or a number of its own.
_PLAIN = """
    Add Sub Mult Div MatMult FloorDiv axis shape[0] shape[1] shape
    sum mean average len range xrange zip enumerate float int array asarray matrix
    mat asmatrix transpose reshape ravel flatten squeeze copy deepcopy zeros ones zeros_like
    empty append list tuple item astype size print format str to_numpy tolist For Subscript
"""
PLAIN = frozenset(_PLAIN.split())
ARITHMETIC = PRODUCTS | {"Add", "Sub", "Div"}
_CALL: Message = {
    **dict.fromkeys(["record", "size", "then", "reads", "wanted", "trained", "patches"]),
    **dict.fromkeys(["keep", "observe", "show", "dry", "closely"], False),
    "omitted": [],
    "cuts": [],
    "seconds": 1e9,
}


class Program:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self.facts = self._checked(channel.greet(), facts.Greeting)
        self.definitions, self.loops = self.facts.definitions, self.facts.loops
        self.run, self.record = cache(self._run), cache(self._record)
        self.reach, self.ways = cache(self._reach), cache(self._ways)
        self._loops_in: dict[int | None, list[Loop]] = {}
        for loop in self.loops:
            self._loops_in.setdefault(loop.definition, []).append(loop)

    def call(self, **request: Any) -> Outcome:
        return self._ask(Outcome, "call", **(_CALL | request))

    def again(self, record: Record, **changes: Any) -> Record | None:
        """None if the call ended the worker."""
        number = self.call(**{"record": record.id, "values": {}, "keep": True, **changes}).record
        return None if number is None else self.record(number)

    def checkpoint(self, run: int) -> facts.Checkpoint:
        request = _CALL | {"number": run, "values": {}, "keep": True, "wanted": []}
        return self._ask(facts.Checkpoint, "checkpoint", **request)

    def retry(self, **request: Any) -> facts.Glimpses:
        return self._ask(facts.Glimpses, "retry", **request)

    def rewatched(self, **request: Any) -> tuple["Program", Run | None]:
        """The program with a loop changed, and a run of that."""
        new, other = self._ask(facts.Rewatched, "rewatch", **request), copy(self)
        other.loops = self.loops + new.loops
        other.run = cache({run.id: run for run in new.runs}.__getitem__)
        return other, next((run for run in new.runs if run.loop == len(self.loops)), None)

    def is_a_transformers_fit(self, definition: Definition) -> bool:
        sibling = f"{definition.owner}.transform"
        return definition.is_a_fit and any(one.name == sibling for one in self.definitions)

    def records(self, definition: Definition, trusted: list[int]) -> Iterator[Record]:
        """The program's own calls of it, and then those that it made in the `trusted` of ours."""
        numbers = self._ask(
            facts.Numbers, "records", definition=definition.id, within=trusted
        ).numbers
        return map(self.record, numbers)

    def idles(self, run: int) -> bool:
        """The loops inside it make no pass, as when there are too few rows for one batch."""
        inner = [self.run(number).count for number in self.run(run).children]
        return bool(inner) and not any(inner)

    def family(self, numbers: Iterable[int]) -> list[Definition]:
        """Some definitions, and all that they may call."""
        found = {one.id: one for n in numbers for one in self.reach(self.definitions[n])}
        return list(found.values())

    def loops_in(self, definition: Definition | None) -> list[Loop]:
        return self._loops_in.get(definition.id if definition else None, [])

    def loops_of(self, definition: Definition) -> list[Loop]:
        return [loop for one in self.reach(definition) for loop in self.loops_in(one)]

    def operations(self, definitions: Iterable[Definition]) -> frozenset[str]:
        """Those of the language and the libraries: a call of one of these stands for its body."""
        listed = list(definitions)
        own = {name for one in listed for name in (one.short_name, one.owner)}
        return frozenset().union(*(one.operations for one in listed)) - own

    def places(self, definitions: Iterable[Definition]) -> frozenset[Place]:
        return frozenset(one.place for one in definitions)

    def _reach(self, definition: Definition) -> list[Definition]:
        found, waiting = {definition.id: definition}, [definition]
        while waiting:
            new = [self.definitions[n] for n in waiting.pop().uses if n not in found]
            found.update((one.id, one) for one in new)
            waiting += new
        return list(found.values())

    def _run(self, number: int) -> Run:
        return self._ask(Run, "run", number=number)

    def _record(self, number: int) -> Record:
        return self._ask(Record, "record", number=number)

    def _ways(self, definition: Definition) -> list[Way]:
        return self._ask(facts.Signature, "signature", definition=definition.id).ways

    def _ask(self, kind: type[T], call: str, **request: Any) -> T:
        return self._checked(self._channel.ask({"call": call, **request})["result"], kind)

    def _checked(self, reply: object, kind: type[T]) -> T:
        try:
            return facts.checked(reply, kind)
        except msgspec.ValidationError as error:
            raise self._channel.broken(f"the worker's reply makes no sense: {error}") from None
