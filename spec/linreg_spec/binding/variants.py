"""The other ways to call a trainer: with each option, its defaults, a setting on, or other data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from linreg_spec.binding.controls import Controls
from linreg_spec.binding.facts import Container, Leaf, Option, Record
from linreg_spec.binding.hints import Hint, hint, words
from linreg_spec.binding.inquiry import Call, Inquiry
from linreg_spec.binding.inventing import SEARCH_STEPS
from linreg_spec.binding.plan import Plan
from linreg_spec.binding.slots import Quantity, paths
from linreg_spec.binding.trainings import Training, training
from linreg_spec.binding.views import is_argument
from linreg_spec.laws.subject.roles import Role
from linreg_spec.worker.wire import RESULT, Message

_ANY_OTHER = ""


class Variants:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._context, self._program = inquiry.context, inquiry.program
        self.alike: list[int] = []
        """The runs of branches that take the same steps. They may compute other costs."""

    def choices(self, leaf: Leaf) -> list[Option]:
        """The values that the code tests an option for."""
        listed = [value for one in self._inquiry.family for value in one.options.get(leaf.name, [])]
        return list(dict.fromkeys(listed)) if leaf.kind == Container.OPTION else []

    def branches(self, base: Training, seen: Sequence[Record]) -> Iterator[tuple[str, Training]]:
        """Those that an option selects and no call has taken, each with words for it."""
        for path, leaf in self._free(base.record):
            choices = self.choices(leaf)
            tried = {one.inputs[path].option for one in seen if path in one.inputs}
            tried |= {_ANY_OTHER} if tried - {*choices} else set()
            for choice in (one for one in choices if one not in tried):
                other = choice == _ANY_OTHER
                record = self._with(base, {path: {"kind": Container.OPTION, "option": choice}})
                if not record or not record.outputs or (other and self._does_nothing(record)):
                    continue
                one = training(self._context, Call(record))
                if one.is_right and self._loops(record) == self._loops(base.record):
                    self.alike += record.runs
                else:
                    yield f"any other {leaf.name}" if other else f"{leaf.name}={choice!r}", one

    def switched_off(self, base: Training) -> Iterator[str]:
        """A penalty of 0, or a batch of all the rows, must not hide the code that it turns off."""
        assert base.descent
        rows, controls = base.descent.problem.m, Controls(self._program, base.record, None, None)
        for path, leaf in self._free(base.record):
            ending = hint(leaf.name) in (Hint.COUNT, Hint.THRESHOLD, Hint.ROWS)
            if leaf.kind != Container.NUMBER or ending:
                continue
            value = leaf.number
            if value in (0, 1) or value > rows or (value == rows and "batch" in words(leaf.name)):
                other = 0.25 if value == 0 else 2 if value > 1 or leaf.whole else 0.5
                record = self._with(base, controls.with_value(path, other))
                ran = record and record.runs and self._program.run(record.runs[0]).count
                if record and ran and not training(self._context, Call(record), True).is_right:
                    yield leaf.name

    def mirrored(self, base: Training, plan: Plan) -> Training | None:
        """The same call with the targets negated, so that every move goes the other way."""
        problem = plan.view.problem(base.record.inputs)
        if problem is None or base.reading is None:
            return None
        data = replace(plan, view=replace(plan.view, slots=tuple(plan.view.of(Quantity.DATA))))
        values = data.values(
            self._inquiry.function(Role.FIT, data), {"X": problem.X, "y": -problem.y}
        )
        record = self._with(base, values)
        return training(self._context, Call(record)) if record and record.runs else None

    def runs_with_its_defaults(self, plan: Plan) -> list[int]:
        ways = [way for way in self._inquiry.ways if way.owner == plan.record.owner]
        optional = {p.path for way in ways for p in way.parameters if p.optional and not p.fixed}
        omitted = optional & paths(plan.view.of(Quantity.RATE, Quantity.COUNT, Quantity.THRESHOLD))
        if not omitted or plan.loop is None:
            return []
        record = self._program.again(plan.record, omitted=sorted(omitted), cuts=[(plan.loop, 3)])
        return record.runs if record else []

    def _free(self, record: Record) -> list[tuple[str, Leaf]]:
        """The arguments that the settings do not give."""
        ways = self._inquiry.ways
        fixed = {one.name for way in ways for one in way.parameters if one.fixed}
        return [
            (p, one) for p, one in record.inputs.items() if is_argument(p) and one.name not in fixed
        ]

    def _with(self, base: Training, values: dict[str, Message]) -> Record | None:
        cuts = [
            (loop.id, SEARCH_STEPS) for loop in self._program.loops_of(self._inquiry.definition)
        ]
        record = self._program.again(base.record, values=values, cuts=cuts)
        return None if record is None or record.error else record

    def _loops(self, record: Record) -> set[int]:
        return {self._program.run(number).loop for number in record.runs}

    def _does_nothing(self, record: Record) -> bool:
        """As code may for an option that it does not know."""
        if record.runs:
            watched = self._context.recogniser(record.runs[0]).watched
            return not any(map(watched.moves, watched.movers))
        return all(one.size <= (not p.startswith(RESULT)) for p, one in record.outputs.items())
