"""Which of a trainer's numbers are its rate, its count and its threshold. Trying them shows it."""

from collections.abc import Iterator
from functools import cached_property

from linreg_spec.binding.calls.plan import number
from linreg_spec.binding.calls.slots import Quantity, Slot
from linreg_spec.binding.calls.views import is_argument
from linreg_spec.binding.hints import Hint, hint
from linreg_spec.binding.loading.facts import Container, Record
from linreg_spec.binding.loading.program import Program
from linreg_spec.worker.wire import Message

_MOST_TRIED, _LONGEST = 6, 60


class Controls:
    """`loop` is the one that descends, if it can be watched, and `rate` what it was seen to use."""

    def __init__(
        self, program: Program, record: Record, loop: int | None, rate: float | None
    ) -> None:
        self._program, self._record, self._loop, self._rate = program, record, loop, rate
        numbers = {p: leaf for p, leaf in record.inputs.items() if leaf.kind == Container.NUMBER}
        self._numbers = dict(sorted(numbers.items(), key=lambda item: not is_argument(item[0])))

    def slots(self, taken: set[str]) -> Iterator[Slot]:
        chosen = {Quantity.COUNT: self.count, Quantity.RATE: self._rate_among(taken)}
        chosen[Quantity.THRESHOLD] = (
            self.threshold if self.threshold != chosen[Quantity.RATE] else None
        )
        for quantity, path in chosen.items():
            if path and path not in taken:
                yield from (Slot(one, quantity) for one in self.with_twins(path))

    def with_twins(self, path: str) -> list[str]:
        """A global that holds just what an argument does may be read in its place."""
        value = self._numbers[path].number
        same = [
            p for p, leaf in self._numbers.items() if leaf.number == value and not is_argument(p)
        ]
        return [path, *(same if is_argument(path) and value not in (0, 1) else ())]

    def with_value(self, path: str, value: float) -> dict[str, Message]:
        return {p: number(self._numbers[p], value) for p in self.with_twins(path)}

    @cached_property
    def count(self) -> str | None:
        whole = [p for p, leaf in self._numbers.items() if leaf.number % 1 == 0 and leaf.number > 0]
        whole.sort(key=lambda path: self._hint(path) != Hint.COUNT)
        for path in whole[:_MOST_TRIED] if self._loop is not None else ():
            # A threshold may end the run before its cap shows.
            endless = self.with_value(self.threshold, 0) if self.threshold else {}
            if self._steps(path, 30, endless) - self._steps(path, 20, endless) == 10:
                return path
        named = [path for path in whole if self._hint(path) == Hint.COUNT and is_argument(path)]
        unnamed = [path for path in whole if self._loop is None and not self._hint(path)]
        return next(iter(named + unnamed), None)

    @cached_property
    def threshold(self) -> str | None:
        small = [
            p
            for p, leaf in self._numbers.items()
            if leaf.number < 1 or self._hint(p) == Hint.THRESHOLD
        ]
        small.sort(key=lambda path: self._hint(path) != Hint.THRESHOLD)
        small = [
            path
            for path in small
            if self._hint(path) in (None, Hint.THRESHOLD, Hint.COST)
            and self._numbers[path].number != self._rate
        ]
        for path in small[:_MOST_TRIED] if self._loop is not None else ():
            if 0 <= self._steps(path, 1e30) < min(self._steps(path, 0), 5):
                return path
        named = (p for p in small if self._hint(p) == Hint.THRESHOLD and is_argument(p))
        return next(named, None)

    def _rate_among(self, taken: set[str]) -> str | None:
        free = [path for path in self._numbers if path not in taken and path != self.count]
        used = [p for p in free if self._rate and abs(self._numbers[p].number) == abs(self._rate)]
        # Beside another name for the rate, `alpha` is a penalty.
        named = sorted(
            (p for p in free if self._hint(p) == Hint.RATE),
            key=lambda p: (not is_argument(p), p.endswith("alpha")),
        )
        unnamed = [
            p
            for p in free
            if self._rate is None
            and 0 < self._numbers[p].number < 1
            and is_argument(p)
            and self._hint(p) in (None, Hint.THRESHOLD)
        ]
        unnamed = [path for path in unnamed if not self._hint(path) or "eps" in path]
        given = [path for path in named if is_argument(path)]
        used.sort(key=lambda path: self._hint(path) != Hint.RATE)
        passed_over = given and not any(map(is_argument, used))
        return next(iter((given if passed_over else used) + named + unnamed), None)

    def _hint(self, path: str) -> Hint | None:
        """A fraction counts nothing, whatever its name."""
        said = hint((leaf := self._numbers[path]).name)
        return None if said == Hint.COUNT and leaf.number % 1 else said

    def _steps(self, path: str, value: float, others: Message | None = None) -> int:
        outcome = self._program.call(
            record=self._record.id,
            values=(others or {}) | self.with_value(path, value),
            cuts=[(self._loop, _LONGEST)],
            wanted=[],
            seconds=0.5,
        )
        return next((count for loop, count in outcome.counts if loop == self._loop), -1)
