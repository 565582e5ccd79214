"""The other ways to call a trainer: with each option, its defaults, a setting on, or other data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from msgspec.structs import asdict

from linreg_spec.binding.calls.controls import Controls
from linreg_spec.binding.calls.inventing import SEARCH_STEPS
from linreg_spec.binding.calls.plan import Plan
from linreg_spec.binding.calls.slots import Quantity, paths
from linreg_spec.binding.calls.views import is_argument
from linreg_spec.binding.definitions.inquiry import Inquiry
from linreg_spec.binding.definitions.suspects import Call
from linreg_spec.binding.definitions.trainings import Training, in_full, training
from linreg_spec.binding.hints import (
    PARAMETERS,
    Hint,
    hint,
    names_a_momentum,
    names_a_penalty,
    names_training_data,
    words,
)
from linreg_spec.binding.loading.facts import Container, Leaf, Option, Record
from linreg_spec.binding.measures import is_affine
from linreg_spec.laws.subject.function import Trouble
from linreg_spec.laws.subject.roles import Role
from linreg_spec.methods.rows import Order
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.probes import mismatch
from linreg_spec.worker.wire import GLOBAL, RESULT, SELF, Message

_ANY_OTHER = ""
_FEW_ROWS, _LARGEST_BATCH, _MANY_STEPS = 6, 512, 160
_NO_SETTINGS = (Hint.COUNT, Hint.THRESHOLD, Hint.ROWS)


def another(setting: Leaf) -> float:
    """A value at which it would show, as a size, a penalty, a limit or a momentum."""
    if setting.whole and setting.number:
        return 2 if setting.number == 3 else 3
    return 1 - 1.25 * (1 - setting.number) if 0.3 < setting.number < 1 else 0.25


def _is_the_same_data(given: Array, other: Array) -> bool:
    if given.size != other.size or given.shape[:1] != other.shape[:1]:
        return False
    tables = (one.reshape(len(one), -1) for one in (given, other))
    return np.array_equal(given, other) or is_affine(*tables)


class Variants:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._context, self._program = inquiry.context, inquiry.program
        self.alike: list[int] = []
        """The runs of branches that take the same steps. They may compute other costs."""
        self.raising: list[str] = []
        """What each branch raised that could not be run."""

    def choices(self, leaf: Leaf) -> list[Option]:
        """The values that the code tests an option for."""
        maker = f"{self._inquiry.definition.owner}.__init__"
        code = [*self._inquiry.family, *(d for d in self._program.definitions if d.name == maker)]
        listed = [value for one in code for value in one.options.get(leaf.name, [])]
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
                if record and record.error:
                    is_a_word = isinstance(choice, str) and not other
                    if is_a_word and record.error.kind in (Trouble.RAISED, Trouble.FAULT):
                        self.raising.append(f"{record.error.message} with {leaf.name}={choice!r}")
                    continue
                if not record or not record.outputs or (other and self._does_nothing(record)):
                    continue
                one = training(self._context, Call(record))
                if one.is_right and self._loops(record) == self._loops(base.record):
                    self.alike += record.runs
                else:
                    yield f"any other {leaf.name}" if other else f"{leaf.name}={choice!r}", one

    def with_other_settings(self, base: Training) -> Iterator[tuple[Leaf, Training]]:
        """A penalty of 0, or a batch of all the rows, must not hide the code that it turns off."""
        assert base.descent
        for path, leaf in self._settings(base):
            if one := self._trained(base, self._set(base, {path: another(leaf)})):
                yield leaf, one

    def ignored_count(self, base: Training) -> str | None:
        """The name of a count that it is given, if no count changes how long any loop runs."""
        free = [(p, one) for p, one in self._given(base.record) if one.whole and one.size == 1]
        # What its object is built with may be meant for another of its methods.
        own, program = self._inquiry.definition, self._program
        beside = (d for d in program.definitions if own.owner and d.owner == own.owner and d != own)
        theirs = {name for one in beside if program.loops_in(one) for name in one.attributes}
        free = [(path, one) for path, one in free if one.name not in theirs]
        counts = {path: one.name for path, one in free if hint(one.name) == Hint.COUNT}

        def lengths(count: int) -> object:
            values = self._set(base, dict.fromkeys(counts, count))
            outcome = self._program.call(record=base.record.id, values=values, wanted=[], seconds=1)
            return count if outcome.error else outcome.counts

        seen = {self._program.run(number).count for number in base.record.runs}
        if not counts or any(base.record.inputs[path].number in seen for path in counts):
            return None
        # It may count rows, and be looked at only between epochs.
        rows = base.descent.problem.m if base.descent else 1
        ignored = lengths(1) == lengths(3) == lengths(rows + 2)
        return next(iter(counts.values())) if ignored else None

    def ignored_rate(self, base: Training, calls: Sequence[Record]) -> str | None:
        """The name of one that its author gave, and that the run neither took nor changes with."""
        assert base.descent
        taken = base.descent.method.constants
        for record in (one for one in calls if one.own and one.runs):
            numbers = {p: leaf for p, leaf in self._given(record) if leaf.kind == Container.NUMBER}
            rates = {p: leaf.number for p, leaf in numbers.items() if hint(leaf.name) == Hint.RATE}
            if rates and taken.isdisjoint(map(abs, rates.values())):
                break
        else:
            return None
        own = replace(base, call=Call(record))
        halved = self._set(own, {path: rate / 2 for path, rate in rates.items()})
        both = (self._trained(own, values) for values in ({}, halved))
        seen = [one.descent.method for one in both if one and one.is_right and one.descent]
        return numbers[min(rates)].name if len(seen) == 2 and seen[0] == seen[1] else None

    def ignored_data(self, record: Record) -> list[str]:
        """The features and targets of a call, if they change nothing.

        A global may hold just those, or the same scaled, and then nothing is amiss.
        """
        held = [leaf.numbers for path, leaf in record.inputs.items() if path.startswith(GLOBAL)]
        data = {
            path: leaf
            for path, leaf in record.inputs.items()
            if path.isidentifier() and leaf.size > 1 and names_training_data(leaf.name)
            if not any(_is_the_same_data(leaf.numbers, one) for one in held)
        }
        if {hint(leaf.name) for leaf in data.values()} != {Hint.FEATURES, Hint.TARGETS}:
            return []
        doubled = {p: {**asdict(leaf), "values": 2 * leaf.numbers} for p, leaf in data.items()}
        ends = []
        for values in ({}, doubled):
            again = self._program.again(record, values=values, cuts=self._cuts)
            if not (again and again.runs) or again.error:
                return []
            watched = self._context.recogniser(again.runs[0]).watched
            ends.append([watched.last[path].numbers.tobytes() for path in watched.movers])
        return [leaf.name for leaf in data.values() if ends[0] and ends[0] == ends[1]]

    def ignored_penalty(self, base: Training) -> str | None:
        """The name of one that it is given, if nothing could turn it off and it changes nothing."""
        if "If" in self._inquiry.operations:
            return None
        for path, leaf in (one for one in self._settings(base) if names_a_penalty(one[1].name)):
            other = self._trained(base, self._set(base, {path: another(leaf)}))
            plain = other and other.is_right and not other.is_of_a_method and other.descent
            # Some call their rate `lambda`.
            if plain and plain.rate != another(leaf):
                return leaf.name
        return None

    def with_one_setting_on(self, base: Training) -> Iterator[Training]:
        """If it is right with them all off, each alone may show a mistake of its own."""
        sizes = [len(np.atleast_1d(leaf.numbers)) for leaf in base.record.inputs.values()]
        rows = max(sizes, default=0)
        off = {
            path: rows if "batch" in words(leaf.name) else 0
            for path, leaf in self._settings(base)
            if "batch" in words(leaf.name) or not (leaf.whole or hint(leaf.name) == Hint.RATE)
        }
        plain = self._trained(base, self._set(base, off)) if off else None
        for path in off if plain and plain.is_right else ():
            on = {**off, path: another(base.record.inputs[path])}
            yield from filter(None, [self._trained(base, self._set(base, on))])

    def on_other_rows(self, base: Training, plan: Plan) -> Training | None:
        """A few rows show whether each can be drawn, and many whether it takes them in batches."""
        problem, family = plan.view.problem(base.record.inputs), self._inquiry.family
        if not (problem and base.descent):
            return None
        sizes = [c for one in family for c in one.constants] + self._inquiry.spare(plan)
        rows = 2 * int(max([1, *(size for size in sizes if size <= _LARGEST_BATCH)])) + 1
        if (taken := base.descent.method.rows).name:
            # One batch in a fixed order would look like the same draw at every step.
            batches = 2 if taken.order in (Order.IN_ORDER, Order.ONCE) else 1
            rows = max(_FEW_ROWS, batches * taken.size + 2)
        elif rows <= problem.m or not any(
            loop.indexed for loop in self._program.loops_of(self._inquiry.definition)
        ):
            return None
        # Each row lies between two of its own, so its rate still suits.
        shares = np.random.default_rng(0).dirichlet([0.1] * problem.m, rows)
        X = np.where(np.ptp(problem.X, axis=0) == 0, problem.X[0], shares @ problem.X)
        return self._on(base, plan, X, shares @ problem.y)

    def mirrored(self, base: Training, plan: Plan) -> Training | None:
        """The same call with the targets negated, so that every move goes the other way."""
        problem = plan.view.problem(base.record.inputs)
        return self._on(base, plan, problem.X, -problem.y) if problem else None

    def stops_on_one_side(self, base: Training, plan: Plan) -> bool:
        """From zero, negated targets change no measure of progress but one that has a sign."""
        arrays = {path for path, leaf in base.record.inputs.items() if leaf.size > 1}
        # Other targets, such as those held out to stop by, would keep their sign.
        if arrays - paths(plan.view.slots):
            return False
        both = filter(None, (self._trained(base, {}), self.mirrored(base, plan)))
        whole = (in_full(self._context, one) for one in both if one.is_right)
        seen = [one.reading.trace for one in whole if one.reading]
        from_zero = [one for one in seen if one.descent and not one.descent.problem.theta.any()]
        return len({one.steps for one in from_zero if not one.cut}) > 1

    def is_primed(self, base: Training, plan: Plan) -> bool:
        """It takes one true step before its loop, as to have two of θ for its first test."""
        both = self._trained(base, {}), self.mirrored(base, plan)
        seen = [one.descent for one in both if one and one.is_right and one.descent]
        if len(seen) < 2:
            return False
        # Whatever the start, only the pull of the targets differs.
        pulls = [float(one.alpha) * one.problem.y @ one.problem.X / one.problem.m for one in seen]
        apart = seen[0].problem.theta - seen[1].problem.theta
        return bool(apart.any()) and mismatch(apart, pulls[0] - pulls[1]) < 1e-4

    def _on(self, base: Training, plan: Plan, X: Array, y: Array) -> Training | None:
        view = replace(plan.view, slots=tuple(plan.view.of(Quantity.DATA, Quantity.ROWS)))
        data = replace(plan, view=view)
        values = data.values(self._inquiry.function(Role.FIT, data), {"X": X, "y": y})
        return self._trained(base, values)

    def _settings(self, base: Training) -> Iterator[tuple[str, Leaf]]:
        descent = base.descent if base.is_right else None
        sizes = (
            {descent.problem.m, descent.problem.n, descent.problem.n - 1} - {0, 1}
            if descent
            else ()
        )
        for path, leaf in self._free(base.record):
            said = hint(leaf.name)
            if path in base.record.outputs and not leaf.numbers.any():
                # The call moves it on from 0, as it would a velocity.
                continue
            if leaf.kind == Container.NUMBER and said not in (*PARAMETERS, *_NO_SETTINGS):
                is_the_rate = said == Hint.RATE and descent and abs(leaf.number) == descent.rate
                if "batch" in words(leaf.name) or not (is_the_rate or leaf.number in sizes):
                    yield path, leaf
            elif leaf.kind == Container.NUMBER and names_a_momentum(leaf.name):
                yield path, leaf

    def _set(self, base: Training, values: Mapping[str, float]) -> dict[str, Message]:
        controls = Controls(self._program, base.record, None, None)
        return {p: new for one in values.items() for p, new in controls.with_value(*one).items()}

    def _trained(self, base: Training, values: dict[str, Message]) -> Training | None:
        if not base.record.runs:
            return None
        closely = bool(base.descent and base.descent.method.rows.name)
        steps = (
            _MANY_STEPS
            if closely and base.descent and base.descent.walk and not base.descent.walk.epochs
            else SEARCH_STEPS
        )
        cuts = [(self._program.run(base.record.runs[0]).loop, steps)]
        record = self._program.again(
            base.record, values=values, cuts=cuts, seconds=1, closely=closely
        )
        ran = (
            record and not record.error and record.runs and self._program.run(record.runs[0]).count
        )
        return training(self._context, Call(record)) if record and ran else None

    def runs_with_its_defaults(self, plan: Plan) -> list[int]:
        ways = [way for way in self._inquiry.ways if way.owner == plan.record.owner]
        optional = {p.path for way in ways for p in way.parameters if p.optional and not p.fixed}
        omitted = optional & paths(plan.view.of(Quantity.RATE, Quantity.COUNT, Quantity.THRESHOLD))
        if not omitted or plan.loop is None:
            return []
        record = self._program.again(plan.record, omitted=sorted(omitted), cuts=self._cuts)
        return record.runs if record else []

    def _free(self, record: Record) -> list[tuple[str, Leaf]]:
        """The arguments that the settings do not give."""
        ways = self._inquiry.ways
        fixed = {one.name for way in ways for one in way.parameters if one.fixed}
        return [
            (p, one) for p, one in record.inputs.items() if is_argument(p) and one.name not in fixed
        ]

    def _given(self, record: Record) -> list[tuple[str, Leaf]]:
        """Those, and what its object has kept of the arguments that it was built with."""
        names = {one.name for way in self._inquiry.ways for one in way.parameters if not one.fixed}
        kept = {f"{SELF}.{name}" for name in names}
        return self._free(record) + [(p, one) for p, one in record.inputs.items() if p in kept]

    @property
    def _cuts(self) -> list[tuple[int, int]]:
        return [(one.id, SEARCH_STEPS) for one in self._program.loops_of(self._inquiry.definition)]

    def _with(self, base: Training, values: dict[str, Message]) -> Record | None:
        return self._program.again(base.record, values=values, cuts=self._cuts)

    def _loops(self, record: Record) -> set[int]:
        return {self._program.run(number).loop for number in record.runs}

    def _does_nothing(self, record: Record) -> bool:
        """As code may for an option that it does not know."""
        if record.runs:
            watched = self._context.recogniser(record.runs[0]).watched
            return not any(map(watched.moves, watched.movers))
        return all(one.size <= (not p.startswith(RESULT)) for p, one in record.outputs.items())
