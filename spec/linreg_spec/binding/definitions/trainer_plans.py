"""How to call a trainer again as one call of it was made, and where to read θ and the costs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from msgspec.structs import replace as changed

from linreg_spec.binding.calls import answers
from linreg_spec.binding.calls.plan import FollowUp, Plan, Reads, features_alone, plan_of
from linreg_spec.binding.calls.slots import ONES, TARGET, Quantity, Shape, Slot, View, paths
from linreg_spec.binding.calls.views import is_argument, views, with_sizes
from linreg_spec.binding.conventions import settling
from linreg_spec.binding.definitions.inquiry import Inquiry
from linreg_spec.binding.definitions.trained import Trained
from linreg_spec.binding.definitions.trainings import Training
from linreg_spec.binding.hints import Hint, Purpose, hint, names_a_cost, purpose, words
from linreg_spec.binding.loading.facts import Container, Definition, Leaves
from linreg_spec.binding.loading.program import PLAIN
from linreg_spec.laws.subject import training
from linreg_spec.laws.subject.function import CallFailed, Function
from linreg_spec.laws.subject.roles import Role
from linreg_spec.numerics.probes import probes
from linreg_spec.worker.wire import LOOP, RESULT, SELF

_MOST_VIEWS, _MOST_READS, _MOST_SERIES = 4, 3, 3
PLAIN_WITH_A_COST = PLAIN | {"square", "Pow", "If", "sqrt"}


@dataclass(frozen=True)
class TrainerPlans:
    inquiry: Inquiry
    training: Training

    def castings(self) -> Iterator[tuple[Role, Plan]]:
        """As a descent, or as a solver where it makes none."""
        inquiry, one, record = self.inquiry, self.training, self.training.record
        loop = one.reading.watched.loop.id if one.reading else None
        rate = one.descent.rate if one.descent and one.is_right else None
        controls = inquiry.context.controls(record, loop, rate)
        for view in self._views()[:_MOST_VIEWS]:
            steering = tuple(controls.slots(paths(view.slots)))
            steered = {slot.quantity for slot in steering}
            descends = self._descends(steered)
            steerable = replace(view, slots=view.slots + steering * descends)
            cuts = descends and loop is not None and Quantity.COUNT not in steered
            role = Role.FIT if descends else Role.SOLVE
            for ready in with_sizes(steerable, record.inputs):
                yield role, Plan(inquiry.program, record, ready, loop=loop, cuts=cuts)

    def _views(self) -> list[View]:
        one, known = self.training, self.inquiry.context.known
        if one.reading and one.descent:
            known.learn(one.descent, one.reading.trace.last)
        usable = [
            view
            for view in views(one.record.inputs, known)
            if view.has_features and view.holds(TARGET)
            if not view.of(Quantity.RESIDUALS, Quantity.SHORTFALLS, Quantity.PREDICTIONS)
        ]
        if one.descent and one.is_right:
            return sorted(usable, key=self._differs_from_the_run)
        return sorted(usable, key=lambda view: bool(one.record.owner) and not view.ones)

    def _differs_from_the_run(self, view: View) -> tuple[bool, bool]:
        """In its width, and in where it starts."""
        assert self.training.descent
        seen, inputs = self.training.descent.problem, self.training.record.inputs
        given = (
            value for slot in view.of(Quantity.THETA) for value in inputs[slot.path].numbers.flat
        )
        return view.features + view.ones != seen.n, not set(given) <= set(seen.theta)

    def _descends(self, steered: set[Quantity]) -> bool:
        inquiry, one = self.inquiry, self.training
        loops = inquiry.program.loops_of(inquiry.definition)
        if inquiry.declared in (Role.FIT, Role.SOLVE):
            return inquiry.declared == Role.FIT
        if one.reading:
            return True
        passed_by = inquiry.program.facts.watched and loops and not one.record.error
        counted = Quantity.COUNT in steered and bool(loops or Quantity.RATE in steered)
        return counted and bool(inquiry.declared or not passed_by)

    def function(self, role: Role, plan: Plan, narrow: bool) -> Function:
        function, one = self.inquiry.function(role, plan, narrow), self.training
        if then := plan.reads.then:
            function = replace(function, predicts=True, raw_rows=ONES not in then.rows.columns)
        if one.descent:
            others = [] if one.is_right else function.rates
            function = replace(function, rates=[one.descent.rate, *others])
        if not plan.cuts:
            return replace(function, counts=self._counts())
        if not one.reading or (one.reading.trace.cut and not one.reading.trace.own):
            return function
        # It has a count of its own, unless a threshold is what ended it.
        counted = one.reading.watched.loop.counted or not plan.view.of(Quantity.THRESHOLD)
        return function.following(most_steps=one.reading.trace.steps) if counted else function

    def _counts(self) -> list[int]:
        family, ways = self.inquiry.family, self.inquiry.ways
        held = {c for one in family for c in one.constants}.union(*(way.globals for way in ways))
        defaults = [p.value for way in ways for p in way.parameters if p.optional and p.value]
        held -= {leaf.number for leaf in defaults if leaf.size == 1}
        return [int(number) for number in held if number % 1 == 0]

    def readings(self, plan: Plan) -> Iterator[Plan]:
        """Where θ may be: in its predictions, in what it returns or keeps, or in its loop."""
        yield from self.predictions(plan)
        one, view = self.training, plan.view
        outputs = one.record.outputs.items()
        kept = {p: leaf for p, leaf in outputs if leaf.size and not names_a_cost(leaf.name)}
        given = {leaf.number for leaf in one.record.inputs.values() if leaf.size == 1}
        settings = {p for p, leaf in kept.items() if leaf.size == 1 and leaf.number in given - {0}}
        kept = {p: leaf for p, leaf in kept.items() if not (p in settings and p.startswith(SELF))}
        latest = {
            path: changed(leaf, values=leaf.numbers[-1])
            for path, leaf in kept.items()
            if leaf.numbers.ndim > 1 or leaf.kind == Container.LIST
            if len(leaf.numbers) > view.features + 1
        }
        options = self._thetas(kept, view) + [
            (unlikely + 1, tuple(replace(slot, shape=Shape.LAST) for slot in slots))
            for unlikely, slots in self._thetas(latest, view)
        ]
        options = sorted(options, key=lambda option: option[0])[:_MOST_READS]
        returns = any(slots[0].path.startswith(RESULT) for _, slots in options)
        cut_short = one.is_right and plan.cuts and Trained(one).returns_what_it_reached
        if one.reading and one.reading.guess and (cut_short or not returns):
            last = one.reading.watched.last
            options += self._thetas({LOOP + p: last[p] for p in one.reading.guess.paths}, view)[:2]
        yield from (replace(plan, reads=Reads(theta=slots)) for _, slots in options)

    def _thetas(self, leaves: Leaves, view: View) -> list[tuple[float, tuple[Slot, ...]]]:
        found = answers.parameters(leaves, view, self.inquiry.context.known)
        return sorted(found, key=lambda option: option[0])

    @property
    def predictor(self) -> Definition | None:
        program, owner = self.inquiry.program, self.training.record.owner
        methods = [
            one
            for one in program.definitions
            if owner and one.owner and purpose(one.short_name) == Purpose.MODEL
            if any(way.owner == owner for way in program.ways(one))
        ]
        return min(methods, key=lambda one: one.short_name != "predict", default=None)

    def predictions(self, plan: Plan) -> Iterator[Plan]:
        tables = [slot for slot in plan.view.of(Quantity.DATA) if slot.columns != (TARGET,)]
        tables = [slot for slot in tables if is_argument(slot.path)]
        if len(tables) != 1 or not (method := self.predictor):
            return
        rows = features_alone(tables[0])
        shapes = [(rows, False), (rows, True)]
        if plan.view.ones and ONES not in rows.columns and rows.shape == Shape.UPRIGHT:
            shapes.append((replace(rows, columns=(ONES, *rows.columns)), False))
        for slot, each in shapes:
            predicting = replace(plan, reads=Reads(then=FollowUp(method.short_name, slot, each)))
            function = self.inquiry.function(Role.FIT, predicting, narrow=True)
            with suppress(CallFailed):
                training.call(function, probes(function.conventions.domain)[0], 1e-3, 20)
                yield predicting


def with_ending(inquiry: Inquiry, trainer: Function) -> Function:
    """With its history of costs, its flag of convergence and its stop rule."""
    plan = plan_of(trainer)
    outputs = plan.record.outputs
    flags = (p for p, leaf in outputs.items() if isinstance(leaf.option, bool))
    flag = next((p for p in flags if words(outputs[p].name)[-1:] == ["converged"]), None)
    plan = replace(plan, reads=replace(plan.reads, converged=flag))
    arrays = {p for p, leaf in plan.record.inputs.items() if leaf.size > 1 and is_argument(p)}
    understood = arrays <= paths(plan.view.slots) and inquiry.operations <= PLAIN_WITH_A_COST
    understood &= not plan.cuts and not trainer.conventions.domain.scaler
    is_switched_off = any(leaf.option is False for leaf in plan.record.inputs.values())
    histories = []
    for path in _series(outputs, paths(plan.reads.theta))[:_MOST_SERIES]:
        named = outputs[path].size > 1 and names_a_cost(outputs[path].name)
        # It may keep its costs only when it is asked to.
        named &= bool(outputs[path].numbers.any()) or not is_switched_off
        reading = replace(trainer, caller=replace(plan, reads=replace(plan.reads, costs=path)))
        histories.append((reading, trainer.exact or (understood and named)))
    return settling.with_ending(replace(trainer, caller=plan), histories)


def _series(outputs: Leaves, taken: set[str]) -> list[str]:
    found = [
        path
        for path, leaf in outputs.items()
        if path not in taken and path.startswith((RESULT, SELF)) and not leaf.whole
        if leaf.size == max(leaf.numbers.shape, default=1)
        if leaf.size > 1 or names_a_cost(leaf.name)
        if hint(leaf.name) in (None, Hint.COST, Hint.RESIDUALS, Hint.COUNT)
    ]
    return sorted(found, key=lambda p: (outputs[p].size == 1, not names_a_cost(outputs[p].name)))
