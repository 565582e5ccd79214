"""Work out a definition that trains: a function that loops, or the `fit` of an estimator."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from msgspec.structs import replace as changed

from linreg_spec.binding import settling
from linreg_spec.binding.controls import Controls
from linreg_spec.binding.coverage import Status, Why
from linreg_spec.binding.descents import Kind, Reading
from linreg_spec.binding.facts import Container, Definition, Leaves, Record
from linreg_spec.binding.hints import Hint, Purpose, hint, names_a_cost, purpose, says_which, words
from linreg_spec.binding.inquiry import Call, Context, Finding, Inquiry, Suspect
from linreg_spec.binding.inventing import SEARCH_STEPS
from linreg_spec.binding.plan import FollowUp, Plan, Reads, features_alone
from linreg_spec.binding.program import PLAIN
from linreg_spec.binding.slots import FEATURES, ONES, TARGET, Quantity, Shape, Slot, View, paths
from linreg_spec.binding.views import doubt, is_argument, is_plain, thetas, views, with_sizes
from linreg_spec.laws.subject import training
from linreg_spec.laws.subject.function import FATAL, CallFailed, Function
from linreg_spec.laws.subject.roles import Role
from linreg_spec.methods.conventions import NO_HISTORY
from linreg_spec.mistakes import estimators
from linreg_spec.numerics.probes import probes
from linreg_spec.worker.wire import GLOBAL, LOOP, RESULT, SELF

_MOST_VIEWS, _MOST_READS, _MOST_WAYS, _MOST_CALLS = 4, 3, 4, 45


@dataclass(frozen=True)
class Training:
    """One call of a trainer, and how its descent was read if it was seen."""

    call: Call
    reading: Reading | None

    @property
    def record(self) -> Record:
        return self.call.record

    @property
    def is_right(self) -> bool:
        return self.reading is not None and self.reading.kind == Kind.RIGHT


class TrainerInquiry(Inquiry):
    def __init__(self, context: Context, definition: Definition) -> None:
        super().__init__(context, definition)
        self.loops = self.program.loops_of(definition)
        self.witnesses: list[int] = []
        """The runs that we made and that are to be judged, as its author's would be."""
        self.defaults: list[int] = []
        """Those with its own defaults."""
        self.covered: set[int] = set()
        """The loops that run under the laws' calls."""
        self.predictors: set[str] = set()

    def results(self) -> list[Finding]:
        if self.definition.empty:
            return [self.uncallable()]
        groups: dict[object, list[Record]] = {}
        for record in self.seen_calls():
            if not record.error or record.runs:
                options = [
                    (p, leaf.option)
                    for p, leaf in record.inputs.items()
                    if leaf.kind == Container.OPTION and leaf.name in self._options
                ]
                shapes = [
                    [min(n, 2) for n in leaf.numbers.shape]
                    for p, leaf in record.inputs.items()
                    if ":" not in p and "." not in p
                ]
                groups.setdefault(str((record.owner, [v for _, v in options], shapes)), []).append(
                    record
                )
        tried = [self._observed(alike) for alike in islice(groups.values(), _MOST_WAYS)]
        tried = tried or [self._searched()]
        findings = [finding for finding, _ in tried]
        for finding, base in tried[:1]:
            if base and finding.entry.status == Status.CHECKED and self.program.facts.watched:
                findings += self._variants(base, [one.record for _, one in tried if one])
        return findings

    @property
    def _options(self) -> dict[str, list[str | bool | None]]:
        found: dict[str, list[str | bool | None]] = {}
        for one in self.family:
            for name, values in one.options.items():
                found.setdefault(name, []).extend(values)
        return found

    def _training(self, call: Call, quickly: bool = False) -> Training:
        """The outermost of its runs that is a descent, or else the outermost of all."""
        recognisers = [self.context.recogniser(number) for number in call.record.runs[:3]]
        exact = next((one.exact for one in recognisers if one.exact), None)
        if exact or quickly or not recognisers:
            return Training(call, exact)
        readings = [
            one.reading if call.scheme is None else one.likeliest for one in recognisers[:2]
        ]
        return Training(call, next((one for one in readings if one.trace.descent), readings[0]))

    def _observed(self, alike: list[Record]) -> tuple[Finding, Training | None]:
        trainings = [self._training(Call(record)) for record in alike]
        # The call on a new object first, and then on the object as it stood.
        best = [one for one in trainings if one.is_right] or trainings
        for one in [*(t for t in best if t.record.anew)][:1] + [
            *(t for t in best if not t.record.anew)
        ][:1]:
            if functions := self._fitting(one, narrow=False) or self._fitting(one, narrow=True):
                return self.checked(*functions), one
        return self._unfitted(best[0]), best[0]

    def _searched(self) -> tuple[Finding, Training | None]:
        others: list[Training] = []
        unusual, without_history = "", None
        for count, call in enumerate(islice(self.invented_calls(), _MOST_CALLS)):
            assert call.scheme
            one = self._training(call, quickly=True)
            others.append(one)
            if (without_history and count > 15) or sum(other.is_right for other in others) > 12:
                break
            if call.record.runs and not one.is_right:
                continue
            functions = self._fitting(self._in_full(one), call.scheme.is_narrow)
            if functions and (odd := self.oddity(call, functions[0])):
                unusual = unusual or odd
            elif functions and self._has_a_wrong_history(functions[0]):
                # Its steps may take any layout, while its cost needs one.
                without_history = without_history or (functions, one)
            elif functions:
                return self._unless_wrong_when_wider(functions, one, others[:-1])
        if without_history:
            return self._unless_wrong_when_wider(*without_history, [])
        right = [
            one
            for one in others
            if one.is_right and not (unusual or (one.call.scheme and one.call.scheme.unusual))
        ]
        wrong = (
            self._blamed([one for one in others if not one.is_right], bool(unusual))
            if not right
            else None
        )
        if wrong or not right and not unusual:
            return wrong or self._not_found(others), None
        if not right:
            return self.finding(Status.UNEXPLAINED, Why.ODD_LAYOUT, unusual), None
        self.trust(right[0].call)
        if right[0].call.scheme and right[0].call.scheme.is_square and self.claims(Role.FIT):
            self._suspect(right[0], narrow=False)
            return self._with_ending(
                self.checked(*(one.function for one in self.suspects[-1:]))
            ), None
        return self._unfitted(self._in_full(right[0])), right[0]

    def _in_full(self, one: Training) -> Training:
        """A search ends a long loop early, which may have kept it from returning its result."""
        if not (one.reading and one.reading.trace.cut):
            return one
        outcome = self.program.call(
            record=one.record.id,
            values={},
            keep=True,
            seconds=0.3,
            cuts=[(one.reading.watched.loop.id, 5000)],
        )
        if outcome.error or outcome.record is None:
            return one
        again = self._training(
            replace(one.call, record=self.program.record(outcome.record)), quickly=True
        )
        return again if again.is_right else one

    def _has_a_wrong_history(self, function: Function) -> bool:
        assert isinstance(function.caller, Plan)
        kept = function.role == Role.FIT and function.conventions.history != NO_HISTORY
        return kept and not self.exact and not settling.history_is_right(function)

    def _unless_wrong_when_wider(
        self, functions: list[Function], one: Training, before: list[Training]
    ) -> tuple[Finding, Training | None]:
        if functions[0].conventions.domain.columns and self.takes_any_width():
            self.suspects.clear()
            for other in [t for t in before if t.call.scheme and t.call.scheme.features > 1][:3]:
                self._suspect(self._training(other.call), narrow=False)
            if (wrong := self.by_mistake(self.suspects)) and wrong.functions:
                return self._with_ending(wrong), None
        self.trust(one.call)
        self.witnesses += one.record.runs
        return self.checked(*functions), one

    def _blamed(self, others: list[Training], unusual: bool) -> Finding | None:
        fair = [self._training(one.call) for one in [one for one in others if one.call.is_fair][:6]]
        if not self.suspects or self.loops and self.program.facts.watched:
            self.suspects.clear()
            for one in sorted(fair, key=lambda one: not (one.reading and one.reading.witnessed)):
                assert one.call.scheme
                self._suspect(one, narrow=one.call.scheme.is_narrow)
        found = self.by_mistake(self.suspects, not unusual) or (
            None if unusual and not self.declared else self.by_name()
        )
        for one in [one for one in fair if one.reading and one.reading.witnessed][: not found]:
            # It may do anything to the data before its loop, so the run shows more than a call.
            assert one.reading
            reading = self.context.recogniser(one.reading.watched.run.id).reading
            mistake = reading.explanation and reading.explanation.mistake
            if reading.kind == Kind.WRONG and not unusual and not (mistake and mistake.of_layout):
                self.trust(one.call)
                self.witnesses += one.record.runs
                return self.checked()
        if not found and self.errors:
            for call, _ in self.errors[:1] + self.errors[-1:]:
                self._suspect(Training(call, None), narrow=False, even_so=True)
            found = self.by_error(self.suspects[-2:])
        return found and self._with_ending(found)

    def _with_ending(self, finding: Finding) -> Finding:
        functions = []
        for function in finding.functions:
            assert isinstance(function.caller, Plan)
            self.covered |= {loop.id for loop in self.loops}
            functions.append(
                self._ending(function, function.caller) if function.role == Role.FIT else function
            )
        return replace(finding, functions=functions)

    def _not_found(self, others: list[Training]) -> Finding:
        if not others:
            return self.uncallable()
        if not self.loops:
            return self.finding(Status.UNEXPLAINED, Why.NOT_UNDERSTOOD, "a trainer or a solver")
        if any(
            self.context.recogniser(number).is_unrelated for number in others[0].record.runs[:1]
        ):
            return self.finding(Status.UNRELATED, Why.ANOTHER_MODEL)
        return self.finding(Status.UNEXPLAINED, Why.NO_DESCENT)

    def _unfitted(self, one: Training) -> Finding:
        """The laws cannot call it. It is judged on the run that it made."""
        reading = one.reading
        if reading and reading.kind == Kind.UNRELATED:
            return self.finding(Status.UNRELATED, Why.ANOTHER_MODEL)
        if one.record.own and one.record.error and not one.is_right:
            return self.finding(Status.CHECKED)
        if one.is_right:
            # What shows only on the laws' data is a fault, unless it is of how we called it.
            self.suspects = [
                s
                for s in self.suspects
                if s.function.conventions.domain.columns or s.plan.view.features > 1
            ]
        found = self.by_mistake(self.suspects) or (
            None if one.is_right and not self.declared else self.by_name()
        )
        if found and (found.functions or not one.is_right):
            return self._with_ending(found)
        self.witnesses += [] if one.record.own else one.record.runs
        if reading is None:
            return self.finding(Status.UNEXPLAINED, Why.NOT_UNDERSTOOD, "a trainer or a solver")
        if one.is_right and not self._returns_what_it_reached(one):
            return self.finding(Status.UNEXPLAINED, Why.OTHER_RESULT)
        if one.record.owner and reading.trace.descent:
            self.context.trained.setdefault(one.record.owner, (one.record.id, None))
        return self.finding(Status.CHECKED)

    def _returns_what_it_reached(self, one: Training) -> bool:
        """Unless it scales its features, and so may return θ for the unscaled ones."""
        assert one.reading and one.reading.trace.descent and one.reading.trace.last is not None
        trace, record = one.reading.trace, one.record
        results = [
            leaf.numbers.ravel()
            for p, leaf in record.outputs.items()
            if p.startswith(RESULT) and leaf.size
        ]
        shaped = [values for values in results if values.size <= trace.last.size]  # type: ignore[union-attr]
        if (
            trace.cut
            or trace.error
            or sum(map(np.size, shaped)) < trace.last.size
            or self.operations & {"std", "max", "var"}
        ):  # type: ignore[union-attr]
            return True
        returned = np.concatenate(results)
        return all(
            np.isclose(returned, entry, 1e-3, 1e-3, equal_nan=True).any() for entry in trace.last
        )  # type: ignore[union-attr]

    def _plans(self, one: Training) -> Iterator[tuple[Role, Plan]]:
        record, reading = one.record, one.reading
        descent = reading and reading.trace.descent
        if descent and reading:
            self.context.known.learn(descent, reading.trace.last)
        loop = reading.watched.loop.id if reading else None
        controls = Controls(
            self.program, record, loop, descent.rate if descent and one.is_right else None
        )
        usable = [
            v
            for v in views(record.inputs, self.context.known)
            if v.has_features and v.holds(TARGET)
        ]
        usable = [v for v in usable if not v.of(Quantity.RESIDUALS, Quantity.SHORTFALLS)]
        if descent and one.is_right:
            usable.sort(key=lambda view: view.features + view.ones != descent.problem.n)
        elif record.owner:
            usable.sort(key=lambda view: not view.ones)
        for view in usable[:_MOST_VIEWS]:
            steering = tuple(controls.slots(paths(view.slots)))
            steered = {slot.quantity for slot in steering}
            descends = loop is not None or (
                Quantity.COUNT in steered and (self.loops or Quantity.RATE in steered)
            )
            descends = self.declared == Role.FIT or (descends and self.declared != Role.SOLVE)
            descends &= not (
                self.program.facts.watched
                and self.loops
                and loop is None
                and not record.error
                and not self.declared
            )
            ready = with_sizes(
                replace(view, slots=(*view.slots, *(steering if descends else ()))), record.inputs
            )
            cuts = descends and loop is not None and Quantity.COUNT not in steered
            yield (
                Role.FIT if descends else Role.SOLVE,
                Plan(self.program, record, ready, loop=loop, cuts=cuts),
            )

    def _function(self, role: Role, plan: Plan, one: Training, narrow: bool) -> Function:
        function = self.function(role, plan, narrow)
        reading, then = one.reading, plan.reads.then
        if then:
            function = replace(function, predicts=True, raw_rows=ONES not in then.rows.columns)
        if reading and reading.trace.descent:
            function = replace(
                function,
                rates=[reading.trace.descent.rate, *function.rates][: 1 if one.is_right else None],
            )
        if plan.cuts and reading and not reading.trace.cut and reading.watched.loop.counted:
            function = function.following(most_steps=reading.trace.steps)
        return function

    def _fitting(self, one: Training, narrow: bool) -> list[Function]:
        suspected = False
        for role, base in self._plans(one):
            if narrow and base.view.is_narrow and not one.call.scheme:
                continue
            for plan in self._readings(base, one):
                function = self._function(role, plan, one, narrow)
                if self.declared == Role.PREDICT:
                    return self._as_predictor(function) if function.predicts else []
                if fitting := self._fit(function, plan):
                    return self._complete(fitting, plan, one)
                if not suspected and not plan.reads.then:
                    suspected = True
                    self.suspects.append(Suspect(function, plan, one.call))
        return []

    def _suspect(self, one: Training, narrow: bool, even_so: bool = False) -> None:
        for role, base in islice(self._plans(one), 1):
            whole = Slot(RESULT, Quantity.THETA, (ONES, FEATURES)[not base.view.ones :], Shape.FLAT)
            plans = [plan for plan in self._readings(base, one) if not plan.reads.then][:1]
            for plan in plans or [replace(base, reads=Reads(theta=(whole,)))] * (
                even_so or bool(self.declared)
            ):
                self.suspects.append(
                    Suspect(self._function(role, plan, one, narrow), plan, one.call)
                )

    def _fit(self, function: Function, plan: Plan) -> Function | None:
        try:
            match = settling.matched(function)
        except CallFailed as failure:
            if failure.kind in FATAL:
                raise
            return None
        if not match.close or not (self.declared or settling.obeys(match.function)):
            return None
        names = {
            says_which(plan.record.outputs[s.path].name)
            for s in plan.reads.theta
            if s.columns == (ONES,) and s.path in plan.record.outputs
        }
        if Hint.SLOPE in names:
            return None
        return replace(settling.for_any_first_column(match.function), resembles=True)

    def _readings(self, plan: Plan, one: Training) -> Iterator[Plan]:
        """Where θ may be: in its predictions, in what it returns or keeps, or in its loop."""
        record, view = one.record, plan.view
        yield from (replace(plan, reads=Reads(then=then)) for then in self._predictions(plan))
        kept = {
            p: leaf
            for p, leaf in record.outputs.items()
            if leaf.size and not names_a_cost(leaf.name)
        }
        histories = {
            p: changed(leaf, values=leaf.numbers[-1])
            for p, leaf in kept.items()
            if (leaf.numbers.ndim > 1 or leaf.kind == Container.LIST)
            and len(leaf.numbers) > view.features + 1
        }
        options = [
            *self._thetas(kept, view),
            *(
                (rank + 1, tuple(replace(s, shape=Shape.LAST) for s in slots))
                for rank, slots in self._thetas(histories, view)
            ),
        ]
        options.sort(key=lambda option: option[0])
        returned = [slots for _, slots in options[:_MOST_READS]]
        yield from (replace(plan, reads=Reads(theta=slots)) for slots in returned)
        reading = one.reading
        if (
            reading
            and reading.guess
            and (
                not any(s[0].path.startswith(RESULT) for s in returned)
                or one.is_right
                and plan.cuts
                and self._returns_what_it_reached(one)
            )
        ):
            inside = {LOOP + path: reading.watched.last[path] for path in reading.guess.paths}
            for _, slots in sorted(self._thetas(inside, view), key=lambda option: option[0])[:2]:
                yield replace(plan, reads=Reads(theta=slots))

    def _thetas(self, leaves: Leaves, view: View) -> Iterator[tuple[float, tuple[Slot, ...]]]:
        given = [column for slot in view.of(Quantity.DATA) for column in slot.columns]
        for slots in islice(thetas(leaves, view.features, given), 300):
            if any(ONES in slot.columns for slot in slots) == view.ones:
                sides = [
                    says_which(leaves[slot.path].name) for slot in slots if slot.columns == (ONES,)
                ]
                elsewhere = sum(not slot.path.startswith(RESULT) for slot in slots)
                yield (
                    doubt(slots, leaves, view.features, self.context.known)
                    + elsewhere
                    + 50 * (Hint.SLOPE in sides),
                    slots,
                )

    def _predictions(self, plan: Plan) -> Iterator[FollowUp]:
        record = plan.record
        tables = [
            slot
            for slot in plan.view.of(Quantity.DATA)
            if slot.columns != (TARGET,) and is_argument(slot.path)
        ]
        methods = [
            one.short_name
            for one in self.program.definitions
            if record.owner
            and purpose(one.short_name) == Purpose.MODEL
            and record.owner in self._owners(one)
        ]
        for method in (
            sorted(methods, key=lambda name: name != "predict")[:1] if len(tables) == 1 else ()
        ):
            rows, like = features_alone(tables[0]), record.inputs[tables[0].path]
            shapes = [(rows, False), (rows, True)]
            shapes += [(replace(rows, columns=(ONES, *rows.columns)), False)] * (
                plan.view.ones and ONES not in rows.columns and rows.shape == Shape.UPRIGHT
            )
            for slot, each in shapes:
                then = FollowUp(method, slot, like, each)
                if self._predicts(replace(plan, reads=Reads(then=then))):
                    yield then

    def _owners(self, definition: Definition) -> list[str | None]:
        return [way.owner for way in self.program.ways(definition)] if definition.owner else []

    def _predicts(self, plan: Plan) -> bool:
        function = self.function(Role.FIT, plan, narrow=True)
        problem = probes(function.conventions.domain)[0]
        with suppress(CallFailed):
            training.call(function, problem, 1e-3, min(SEARCH_STEPS // 2, 20))
            return True
        return False

    def _as_predictor(self, trainer: Function) -> list[Function]:
        assert isinstance(trainer.caller, Plan) and (then := trainer.caller.reads.then)
        name = f"{trainer.caller.record.owner}.{then.method}"
        method = next(
            one
            for one in self.program.definitions
            if one.short_name == then.method and trainer.caller.record.owner in self._owners(one)
        )
        self.predictors.add(method.name)
        place = method.place if method.file else None
        return [
            replace(
                trainer,
                role=Role.PREDICT,
                name=name,
                place=place,
                signature=f"{name}(X)",
                layout="for new rows",
                resembles=True,
            )
        ]

    def _complete(self, function: Function, plan: Plan, one: Training) -> list[Function]:
        record = one.record
        ran = {self.program.run(number).loop for number in record.runs}
        self.covered |= (
            ran
            if self.program.facts.watched
            else {loop.id for loop in self.loops if function.role == Role.FIT}
        )
        if record.owner:
            self.context.trained.setdefault(record.owner, (record.id, plan.view.features))
        if function.role == Role.FIT:
            function = self._ending(function, plan)
            self._with_its_defaults(plan)
        for slot in plan.view.slots:
            twin = next(
                (
                    s
                    for s in plan.view.slots
                    if (s.quantity, s.columns) == (slot.quantity, slot.columns)
                    and is_argument(s.path)
                ),
                None,
            )
            if twin and slot.path.startswith(GLOBAL) and slot.quantity != Quantity.ROWS:
                function = replace(
                    function,
                    aliases=[
                        *function.aliases,
                        f"`{record.inputs[slot.path].name}` for `{record.inputs[twin.path].name}`",
                    ],
                )
        if function.predicts:
            return [function, *self._as_predictor(function)]
        # It scales as it trains. Does it scale new rows in the same way?
        for then in (
            islice(self._predictions(plan), 1) if function.conventions.domain.scaler else ()
        ):
            through = self._function(
                function.role, replace(plan, reads=Reads(then=then)), one, False
            )
            if estimators.explain(through):
                (predictor,) = self._as_predictor(through)
                return [
                    function,
                    replace(
                        self._ending(through, replace(plan, reads=Reads(then=then))),
                        name=predictor.name,
                        place=predictor.place,
                    ),
                    predictor,
                ]
        return [function]

    def _ending(self, function: Function, plan: Plan) -> Function:
        outputs, used = plan.record.outputs, paths(plan.reads.theta)
        flags = [
            p
            for p, leaf in outputs.items()
            if isinstance(leaf.option, bool) and words(leaf.name)[-1:] == ["converged"]
        ]
        plan = replace(plan, reads=replace(plan.reads, converged=next(iter(flags), None)))
        series = [
            p
            for p, leaf in outputs.items()
            if p not in used
            and p.startswith((RESULT, SELF))
            and leaf.size == max(leaf.numbers.shape, default=1)
            and not leaf.whole
            and (leaf.size > 1 or names_a_cost(leaf.name))
        ]
        series = [
            p
            for p in series
            if hint(outputs[p].name) in (None, Hint.COST, Hint.RESIDUALS)
            or hint(outputs[p].name) == Hint.COUNT
        ]
        series.sort(
            key=lambda path: (outputs[path].size == 1, not names_a_cost(outputs[path].name))
        )
        alone = not any(
            leaf.size > 1
            for p, leaf in plan.record.inputs.items()
            if is_argument(p) and p not in paths(plan.view.slots)
        )
        understood = alone and not plan.cuts and not function.conventions.domain.scaler
        histories = [
            (
                replace(function, caller=replace(plan, reads=replace(plan.reads, costs=path))),
                function.exact
                or (
                    understood
                    and outputs[path].size > 1
                    and names_a_cost(outputs[path].name)
                    and self.operations <= PLAIN | {"square", "Pow", "power", "If", "For", "sqrt"}
                ),
            )
            for path in series[:3]
        ]
        return settling.with_ending(replace(function, caller=plan), histories)

    def _with_its_defaults(self, plan: Plan) -> None:
        """A function must also work with the values that its author gave it."""
        ways = [way for way in self.program.ways(self.definition) if way.owner == plan.record.owner]
        optional = {
            one.path for way in ways for one in way.parameters if one.optional and not one.fixed
        }
        omitted = optional & paths(plan.view.of(Quantity.RATE, Quantity.COUNT, Quantity.THRESHOLD))
        if omitted and plan.loop is not None:
            outcome = self.program.call(
                record=plan.record.id,
                values={},
                omitted=sorted(omitted),
                cuts=[(plan.loop, 3)],
                keep=True,
            )
            self.defaults += (
                [] if outcome.record is None else self.program.record(outcome.record).runs
            )

    def _variants(self, base: Training, seen: list[Record]) -> Iterator[Finding]:
        """Each branch that an option selects, and each number that may be more than it seems."""
        record = base.record
        fixed = {
            one.name
            for way in self.program.ways(self.definition)
            for one in way.parameters
            if one.fixed
        }
        cuts = [(loop.id, SEARCH_STEPS) for loop in self.loops]
        for path, leaf in record.inputs.items():
            if leaf.name in fixed or not is_argument(path):
                continue
            tried = {one.inputs[path].option for one in seen if path in one.inputs}
            choices = self._options.get(leaf.name, []) if leaf.kind == Container.OPTION else []
            tried |= {""} if tried - {*choices} else set()
            for choice in [one for one in dict.fromkeys(choices) if one not in tried]:
                values = {path: {"kind": Container.OPTION, "option": choice}}
                outcome = self.program.call(record=record.id, values=values, cuts=cuts, keep=True)
                if (
                    outcome.record is not None
                    and not outcome.error
                    and (variant := self.program.record(outcome.record)).outputs
                ):
                    yield from self._branch(base, variant, leaf.name, choice)
            if base.is_right and self._is_a_control(base, path):
                yield self.finding(Status.UNEXPLAINED, Why.HAS_A_CONTROL, leaf.name)

    def _branch(
        self, base: Training, record: Record, name: str, choice: object
    ) -> Iterator[Finding]:
        self.suspects.clear()
        loops = [
            {self.program.run(number).loop for number in one.runs} for one in (base.record, record)
        ]
        one = self._training(Call(record))
        if (
            loops[0] == loops[1]
            and one.is_right
            or (
                not record.runs
                and choice == ""
                and not any(
                    p.startswith(RESULT) or leaf.size > 1
                    for p, leaf in record.outputs.items()
                    if leaf.size
                )
            )
        ):
            return
        functions = self._fitting(one, narrow=False) or self._fitting(one, narrow=True)
        finding = self.checked(*functions) if functions else self._unfitted(one)
        label = f" with {name}={choice!r}" if choice != "" else f" with any other {name}"
        yield Finding(
            replace(finding.entry, name=finding.entry.name + label),
            [
                replace(f, name=f.name + label, signature=f.signature + label)
                for f in finding.functions
            ],
        )

    def _is_a_control(self, base: Training, path: str) -> bool:
        """A penalty of 0, or a batch of all the rows, must not hide the code that it switches off."""
        leaf, reading = base.record.inputs[path], base.reading
        assert reading and reading.trace.descent
        if leaf.kind != Container.NUMBER or hint(leaf.name) in (
            Hint.COUNT,
            Hint.THRESHOLD,
            Hint.ROWS,
        ):
            return False
        rows = reading.trace.descent.problem.m
        if leaf.number not in (0, 1) and not (
            leaf.number >= rows and "batch" in words(leaf.name) or leaf.number > rows
        ):
            return False
        other = 0.25 if leaf.number == 0 else 2 if leaf.number > 1 else 0.5 if not leaf.whole else 2
        controls = Controls(self.program, base.record, None, None)
        cuts = [(loop.id, SEARCH_STEPS) for loop in self.loops]
        outcome = self.program.call(
            record=base.record.id, values=controls.with_value(path, other), cuts=cuts, keep=True
        )
        if (
            outcome.error
            or outcome.record is None
            or not (record := self.program.record(outcome.record)).runs
        ):
            return False
        return (
            not self._training(Call(record), quickly=True).is_right
            and self.program.run(record.runs[0]).count > 0
        )

    def is_plain(self, suspect: Suspect) -> bool:
        """Only its steps need be plain. What it computes beside them is judged apart."""
        runs = suspect.plan.record.runs
        if suspect.function.role != Role.FIT or not self.program.facts.watched:
            return (
                super().is_plain(suspect)
                and len(self.loops) <= 1
                and not any(loop.indexed for loop in self.loops)
            )
        named = self.claims(Role.FIT) and is_plain(
            suspect.plan.view, suspect.plan.record.inputs, self.context.known
        )
        before = self.definition.operations <= PLAIN | {
            "square",
            "Pow",
            "power",
            "If",
            "For",
            "abs",
            "sqrt",
        }
        if not (runs and named and before and suspect.function.takes("alpha")):
            return False
        recogniser = self.context.recogniser(runs[0])
        descent, guess = recogniser.likeliest.trace.descent, recogniser.likeliest.guess
        return bool(
            descent
            and guess
            and not recogniser.exact
            and recogniser.has_plain_means(guess.paths, descent.problem, descent.rate)
        )
