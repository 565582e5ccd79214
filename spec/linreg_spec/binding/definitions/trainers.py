"""Work out a definition that trains: a function that loops, or the `fit` of an estimator."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from linreg_spec.binding.calls import answers
from linreg_spec.binding.calls.plan import Plan, plan_of
from linreg_spec.binding.calls.slots import paths
from linreg_spec.binding.calls.unwatched import Unwatched, as_given, differs
from linreg_spec.binding.calls.views import is_argument, is_plain
from linreg_spec.binding.conventions import settling
from linreg_spec.binding.coverage import Observed, Status, Why
from linreg_spec.binding.definitions import predictions
from linreg_spec.binding.definitions.inquiry import Context, Finding, Inquiry, layout_of
from linreg_spec.binding.definitions.suspects import Call, Suspect
from linreg_spec.binding.definitions.trained import Trained
from linreg_spec.binding.definitions.trainer_plans import (
    PLAIN_WITH_A_COST,
    TrainerPlans,
    with_ending,
)
from linreg_spec.binding.definitions.trainings import Training, in_full, training, unseen
from linreg_spec.binding.definitions.variants import Variants, another
from linreg_spec.binding.hints import Hint, Purpose, hint, names_a_degree, purpose
from linreg_spec.binding.loading.facts import Definition, Leaf, Record
from linreg_spec.binding.loading.program import ARITHMETIC
from linreg_spec.binding.runs.costs import loop_costs
from linreg_spec.binding.runs.descents import Kind
from linreg_spec.laws.subject.function import FATAL, CallFailed, Function
from linreg_spec.laws.subject.roles import Role
from linreg_spec.methods.conventions import NO_HISTORY
from linreg_spec.mistakes.matching import estimators
from linreg_spec.worker.flow import last_part

_MOST_LAYOUTS, _MOST_CALLS, _MOST_RIGHT, _MOST_BLAMED = 4, 45, 12, 6
_MOST_UNSEEN, _MOST_METHODS = 2, 5
_SCALING = {"std", "max", "var"}
Tried = tuple[Finding, Training | None]


class TrainerInquiry(Inquiry):
    def __init__(self, context: Context, definition: Definition) -> None:
        super().__init__(context, definition)
        self.loops = self.program.loops_of(definition)
        self._variants = Variants(self)
        self.witnesses: list[int] = []
        """The runs that we made and that are to be judged, as its author's would be."""
        self.defaults: list[int] = []
        """Those with its own defaults."""
        self.covered: set[int] = set()
        """The loops that run under the laws' calls."""
        self.predictors: set[int] = set()
        """The other methods of its class that need no inquiry of their own."""
        self.observed: list[Observed] = []
        """What was learnt of its runs that no watched loop shows."""
        self._misses_a_short_batch = False
        self._unseen = 0
        """How many of its suspects were tried for another method by their results."""

    def results(self) -> list[Finding]:
        if self.definition.empty:
            return [self.uncallable()]
        groups: dict[object, list[Record]] = {}
        for record in (one for one in self.seen_calls() if one.runs or not one.error):
            options = {
                leaf.option for leaf in record.inputs.values() if self._variants.choices(leaf)
            }
            key = record.owner, frozenset(options), layout_of(record)
            groups.setdefault(key, []).append(record)
        tried = [*map(self._observed, islice(groups.values(), _MOST_LAYOUTS))] or [self._searched()]
        findings, base = [finding for finding, _ in tried], tried[0][1]
        calls = [one for alike in groups.values() for one in alike]
        if base and base.is_right:
            self._note_ignored_data(base, calls)
        if base and base.is_right and (doubt := self._doubt(base, findings[0].functions, calls)):
            # The laws would blame it for what is its method.
            return [doubt] if doubt.entry.why == Why.OTHER_METHOD else [doubt, *findings]
        if findings[0].entry.status != Status.CHECKED:
            return findings
        if base and not base.is_right and any(map(self._may_be_meant, findings[0].functions)):
            return [self.unexplained(Why.OTHER_METHOD)]
        if base and self.program.facts.watched:
            findings += self._of_variants(base, [one.record for _, one in tried if one])
        for other in (one for _, one in tried[1:] if one and one.is_of_a_method and one.is_right):
            self._has_another_method(other, [])
        if not self.exact and self._has_another_method(base, findings[0].functions):
            # The laws of plain descent would blame it for that.
            findings = [
                replace(one, functions=[f for f in one.functions if f.role == Role.PREDICT])
                for one in findings
            ]
        if self._misses_a_short_batch:
            findings.append(self.unexplained(Why.SHORT_BATCH))
        if base and base.is_right and not (self.predictors or Trained(base).later_intercept):
            findings[0].functions += self._predictions(base)
        return self.with_controls(findings)

    def _note_ignored_data(self, base: Training, records: list[Record]) -> None:
        assert base.reading and base.descent
        arrays = (leaf for path, leaf in base.record.inputs.items() if not is_argument(path))
        if any(np.array_equal(leaf.numbers.ravel(), base.descent.problem.y) for leaf in arrays):
            found = (self._variants.ignored_data(one) for one in records[:_MOST_LAYOUTS] if one.own)
            trace = replace(base.reading.trace, own=False, ignored=next(filter(None, found), []))
            self.observed.append(Observed(trace))

    def _predictions(self, one: Training) -> list[Function]:
        plans = TrainerPlans(self, one)
        method, plan = plans.predictor, next((plan for _, plan in plans.castings()), None)
        if not (method and plan and (found := predictions.predictor(self, plan, method))):
            return []
        self.predictors.add(method.id)
        self.context.vouched |= {other.id for other in self.program.reach(method)}
        return [found]

    def _has_another_method(self, base: Training | None, functions: list[Function]) -> bool:
        """It is tried with other settings and rows. One that is off at 0 leaves it plain."""
        if not (base and base.is_right):
            fitting = [one for one in functions[:1] if one.role == Role.FIT and one.resembles]
            return bool(fitting) and self._by_results_with_other_settings(fitting[0])
        assert base.descent
        varied: list[tuple[Leaf | None, Training]] = [*self._variants.with_other_settings(base)]
        for _, plan in islice(TrainerPlans(self, base).castings(), 1):
            self._note_expansion(base, plan)
            other = self._variants.on_other_rows(base, plan)
            if other and other.is_of_a_method:
                varied.append((None, other))
            elif other and not other.is_right and base.descent.method.rows.name == "minibatch":
                self._misses_a_short_batch = True
        for leaf, one in varied:
            if one.is_of_a_method:
                self.witnesses += one.record.runs
            elif leaf and one.parameters > base.parameters > 0 and not names_a_degree(leaf.name):
                # It only says how many weights to make.
                continue
            elif leaf and not one.is_right and (base.is_of_a_method or base.is_off(leaf)):
                self.controls.append(leaf.name)
            if leaf and one.is_right and names_a_degree(leaf.name):
                for _, plan in islice(TrainerPlans(self, one).castings(), 1):
                    self._note_expansion(one, plan)
        # Its batches may only have been larger than the data.
        batched = any(leaf and leaf.whole and leaf.name in self.controls for leaf, _ in varied)
        return batched or any(
            one.is_of_a_method and not (leaf and leaf.number == 0) for leaf, one in varied
        )

    def _note_expansion(self, one: Training, plan: Plan) -> None:
        if one.reading and (expansion := one.expansion(plan.view)):
            self.observed.append(
                Observed(replace(one.reading.trace, own=False, expansion=expansion))
            )

    def _unwatched(self, trainer: Function) -> Unwatched:
        numbers = self.settings(plan_of(trainer))
        held = [value for path, (value, _) in numbers.items() if path not in trainer.settings]
        written = [c for one in self.family for c in one.constants]
        return Unwatched(trainer, held, written if any(loop.indexed for loop in self.loops) else ())

    def _by_results(self) -> Finding | None:
        trainers = [one.function for one in self.suspects if one.function.role == Role.FIT]
        if self.program.facts.watched or self.exact:
            return None
        for trainer in trainers[self._unseen : _MOST_UNSEEN]:
            self._unseen, trainer = self._unseen + 1, as_given(trainer, self.ways)
            found = self._unwatched(trainer).observed()
            if found and found.trace.descent and found.trace.descent.walk:
                self.observed.append(found)
                self.covered |= {loop.id for loop in self.loops}
                self.predictors |= set(self._passing_on())
                record = plan_of(trainer).record
                self.context.trained.setdefault(
                    record.owner or "", (record.id, plan_of(trainer).view.features)
                )
                if not found.in_steps:
                    self._by_results_with_other_settings(trainer)
                return self.finding(Status.CHECKED)
        return None

    def _passing_on(self) -> Iterator[int]:
        """Its class's other ways to train that compute nothing themselves, as `partial_fit`."""
        for one in self.program.definitions:
            beside = one.owner and one.owner == self.definition.owner and not one.is_a_fit
            is_idle = one.readable and not one.operations & ARITHMETIC
            if beside and is_idle and purpose(one.short_name) == Purpose.TRAINER:
                yield one.id

    def _by_results_with_other_settings(self, trainer: Function) -> bool:
        """Whether it has another method that is not off."""
        trainer = as_given(trainer, self.ways)
        if (domain := trainer.conventions.domain).scaler:
            # Scaled targets may only have kept its gradient under a limit.
            raw = trainer.following(domain=replace(domain, scaler=None, scales_targets=False))
            trainer = raw if self._unwatched(raw).observed() else trainer
        inputs, numbers = plan_of(trainer).record.inputs, self.settings(plan_of(trainer))
        free = [p for p, (_, is_free) in numbers.items() if is_free and is_argument(p)]
        free = [path for path in free if hint(inputs[path].name) != Hint.THRESHOLD]
        batched = any(loop.indexed for loop in self.loops)
        given = trainer.settings
        tried = {p: replace(trainer, settings={**given, p: another(inputs[p])}) for p in free}
        is_on, hidden = False, batched or any(value for value, _ in numbers.values())
        for path, other in (
            ({"": trainer} if hidden and trainer.resembles else {}) | tried
        ).items():
            if path and not differs(trainer, other):
                continue
            found = self._unwatched(other).observed()
            if found and found.trace.descent and found.trace.descent.walk:
                self.observed.append(found)
                is_on |= not path or inputs[path].number != 0
            elif path and not found:
                self.controls.append(inputs[path].name)
        return is_on

    def _may_be_meant(self, trainer: Function) -> bool:
        """It sets out rightly and cuts its rate later, or leaves a known parameter alone."""
        is_cut = trainer.resembles and any(loop.switches for loop in self.loops)
        return (is_cut and not self.declared) or self._holds_a_given(trainer)

    def _holds_a_given(self, trainer: Function) -> bool:
        """Part of θ stays at a fraction that is written out: it is known, and not to be learnt."""
        plan, written = plan_of(trainer), self.program.definitions
        constants = {abs(value) for one in written for value in one.constants if value % 1}
        changed = {last_part(name) for loop in self.loops for name in loop.changed}
        held = filter(None, map(plan.record.outputs.get, paths(plan.reads.theta)))
        return any(
            v.size == 1 and v.name not in changed and abs(v.number) in constants for v in held
        )

    def _doubt(
        self, one: Training, functions: list[Function], calls: list[Record]
    ) -> Finding | None:
        """Its steps are right. What else about it might not be, that no law would see?"""
        assert one.reading
        trained = Trained(one)
        if (
            not self.declared
            and self.context.recogniser(one.reading.watched.run.id).adapts_its_rate
        ):
            return self.unexplained(Why.OTHER_METHOD)
        if one.keeps_the_best and trained.stops_while_falling:
            return self.unexplained(Why.STOPS_EARLY)
        views = [plan.view for _, plan in islice(TrainerPlans(self, one).castings(), 1)]
        if any(map(trained.misplaces_its_intercept, views)):
            return self.unexplained(Why.OTHER_RESULT)
        if one.is_of_a_method and any(map(trained.mixes_up_rows, views)):
            return self.unexplained(Why.MIXES_ROWS)
        if count := self._variants.ignored_count(one):
            return self.unexplained(Why.IGNORES, count)
        if not one.is_of_a_method and (penalty := self._variants.ignored_penalty(one)):
            return self.unexplained(Why.IGNORES, penalty)
        if rate := self._variants.ignored_rate(one, calls):
            return self.unexplained(Why.IGNORES, rate)
        if trained.gives_another_theta:
            return self.unexplained(Why.OTHER_RESULT)
        written = {function.conventions.rate for function in functions}
        for path, leaf in one.record.inputs.items():
            is_a_rate = leaf.size == 1 and is_argument(path) and hint(leaf.name) == Hint.RATE
            if is_a_rate and leaf.number in written:
                return self.unexplained(Why.IGNORES, leaf.name)
        # The laws give a trainer that scales only such data as its scaling leaves alone.
        scaling = [plan_of(f).view for f in functions if f.conventions.domain.scaler]
        if scaling and not trained.returns_it(scaling):
            return self.unexplained(Why.OTHER_RESULT)
        if not (trained.predicts_rightly or self.operations & _SCALING):
            return self.unexplained(Why.NOT_UNDERSTOOD, "predicting")
        return None

    def _of_variants(self, base: Training, seen: list[Record]) -> Iterator[Finding]:
        for label, one in self._variants.branches(base, seen):
            self.suspects.clear()
            functions = self._fitting(one, narrow=False) or self._fitting(one, narrow=True)
            yield (self.checked(*functions) if functions else self._unfitted(one)).labelled(label)
        self.witnesses += self._variants.alike
        yield from (self.unexplained(Why.RAISES, e) for e in self._variants.raising)

    def _observed(self, alike: list[Record]) -> Tried:
        trainings = [training(self.context, Call(record)) for record in alike]
        best = [one for one in trainings if one.is_right] or trainings
        # The call on a new object first, and then on the object as it stood.
        for anew in (True, False):
            for one in [one for one in best if one.record.anew == anew][:1]:
                before = len(self.suspects)
                if functions := self._fitting(one, narrow=False) or self._fitting(one, narrow=True):
                    wrong = self._wrong_when_wider(functions, self.suspects[before:], False)
                    return (wrong, None) if wrong else (self.checked(*functions), one)
        return self._unfitted(best[0]), best[0]

    def _searched(self) -> Tried:
        others: list[Training] = []
        unusual, without_history = "", None
        for count, call in enumerate(islice(self.invented_calls(), _MOST_CALLS)):
            assert call.scheme
            one = training(self.context, call, quickly=True, plain=count >= _MOST_METHODS)
            others.append(one)
            if (without_history and count > 15) or sum(t.is_right for t in others) > _MOST_RIGHT:
                break
            if one.is_of_a_method and not self.exact:
                wider = call.scheme.is_narrow and self.takes_any_width() and count
                if not (call.scheme.unusual or wider):
                    self.trust(call)
                    return self._unfitted(one := in_full(self.context, one)), one
            if call.record.runs and not one.is_right:
                if count >= _MOST_UNSEEN or not (hidden := unseen(self.context, one)):
                    continue
                one = hidden
            only_counts = not (self.declared or any(loop.tested for loop in self.loops))
            if one.is_right and only_counts and self._variants.ignored_count(one):
                # The laws could not steer it in any other layout either.
                break
            functions = self._fitting(in_full(self.context, one), call.scheme.is_narrow)
            if not functions and one.is_right and not call.scheme.is_narrow:
                functions = self._fitting(in_full(self.context, one), narrow=True)
            if functions and (odd := self.oddity(call, functions[0])):
                unusual = unusual or odd
            elif functions and self._has_wrong_costs(functions[0], one):
                # Its steps may take any layout, while its cost needs one.
                without_history = without_history or (functions, one)
            elif functions:
                return self._unless_wrong_when_wider(functions, one, others[:-1])
            elif found := self._by_results():
                return found, None
        if without_history:
            return self._unless_wrong_when_wider(*without_history, [])
        return self._unfound(others, unusual)

    def _has_wrong_costs(self, function: Function, one: Training) -> bool:
        if self.exact:
            return False
        if function.role == Role.FIT and function.conventions.history != NO_HISTORY:
            return not settling.history_is_right(function)
        return bool(one.reading and one.is_right and loop_costs(self.program, one.reading).wrong)

    def _unless_wrong_when_wider(
        self, functions: list[Function], one: Training, before: list[Training]
    ) -> Tried:
        if functions[0].conventions.domain.columns:
            wider = [t.call for t in before if t.call.scheme and t.call.scheme.features > 1][:3]
            suspects = [s for call in wider for s in self._suspect(training(self.context, call))]
            if wrong := self._wrong_when_wider(functions, suspects, self.takes_any_width()):
                return wrong, None
        self.trust(one.call)
        self.witnesses += one.record.runs if one.is_right else []
        return self.checked(*functions), one

    def _wrong_when_wider(
        self, right: list[Function], suspects: list[Suspect], may_be_wide: bool
    ) -> Finding | None:
        """Width belongs to the code and not to a call. One that sizes θ by its data takes any."""
        if not (width := right[0].conventions.domain.columns):
            return None
        wide = [one for one in suspects if not one.is_narrow and one.is_fair]
        meant = [one for one in wide if settling.steps_every_weight(one.function, width)]
        if (wrong := self.by_mistake(suspects if may_be_wide else meant)) and wrong.functions:
            return self._with_endings(wrong)
        if not meant:
            return None
        self.suspects = meant
        return replace(self.unexplained(Why.ONLY_NARROW), functions=right)

    def _unfound(self, others: list[Training], unusual: str) -> Tried:
        """No call of ours could be made again with the laws' inputs and give the right results."""
        right = [t for t in others if t.is_right and t.call.scheme and not t.call.scheme.unusual]
        right = [one for one in right if one.is_telling]
        # Much that is wrong for a vector of weights is right for a single one.
        right = [t for t in right if t.descent and t.descent.problem.n > self.takes_any_width()]
        # Its steps may take any layout, while its cost needs one.
        right.sort(key=lambda t: bool(t.reading and loop_costs(self.program, t.reading).wrong))
        for one in right[: not unusual]:
            self.trust(one.call)
            if one.descent and one.descent.problem.m <= one.descent.problem.n:
                if not self.claims(Role.FIT):
                    return self.unexplained(Why.ODD_LAYOUT, "a square table"), None
                functions = [suspect.function for suspect in self._suspect(one)]
                return self._with_endings(self.checked(*functions)), None
            return self._unfitted(in_full(self.context, one)), one
        if wrong := self._blamed([one.call for one in others if not one.is_right], bool(unusual)):
            return wrong, None
        if unusual:
            return self.unexplained(Why.ODD_LAYOUT, unusual), None
        if not others:
            return self.uncallable(), None
        if not self.loops:
            return self._not_understood, None
        if any(self.context.recogniser(run).is_unrelated for run in others[0].record.runs[:1]):
            return self.finding(Status.UNRELATED, Why.ANOTHER_MODEL), None
        return self.unexplained(Why.NO_DESCENT), None

    @property
    def _not_understood(self) -> Finding:
        return self.unexplained(Why.NOT_UNDERSTOOD, "a trainer or a solver")

    def _blamed(self, calls: list[Call], unusual: bool) -> Finding | None:
        calls = [call for call in calls if call.is_fair][:_MOST_BLAMED]
        fair = sorted((training(self.context, c) for c in calls), key=lambda t: not t.is_witnessed)
        if not self.suspects or (self.loops and self.program.facts.watched):
            self.suspects = [suspect for one in fair for suspect in self._suspect(one)]
        found = self.by_mistake(self.suspects, not unusual)
        found = found or (None if unusual and not self.declared else self.by_name())
        doubtful = not found or found.entry.why == Why.OTHER_METHOD
        if doubtful and not unusual and fair and (wrong := self._wrong_runs(fair[0])):
            self.trust(fair[0].call)
            self.witnesses += wrong
            return self.checked()
        if not found:
            raised = [Training(call) for call, _ in self.errors[:1] + self.errors[-1:]]
            found = self.by_error([s for one in raised for s in self._suspect(one, even_so=True)])
        return found and self._with_endings(found)

    def _wrong_runs(self, one: Training) -> list[int]:
        if self._run_is_wrong(one):
            return one.record.runs
        alone = self._variants.with_one_setting_on(one)
        return [run for other in alone if other.is_mistaken for run in other.record.runs]

    def _run_is_wrong(self, one: Training) -> bool:
        """It may do anything to the data before its loop, so the run shows more than a call."""
        if not one.reading:
            return False
        reading = self.context.recogniser(one.reading.watched.run.id).reading
        mistake = reading.explanation and reading.explanation.mistake
        shown = not mistake.of_layout if mistake else reading.witnessed or one.is_witnessed
        return reading.kind == Kind.WRONG and shown

    def _unfitted(self, one: Training) -> Finding:
        """The laws cannot call it. It is judged on the run that it made."""
        if one.reading and one.reading.kind == Kind.UNRELATED:
            return self.finding(Status.UNRELATED, Why.ANOTHER_MODEL)
        if one.record.own and one.record.error and not one.is_right:
            return self.finding(Status.CHECKED)
        plans = [plan for _, plan in TrainerPlans(self, one).castings()] if one.is_right else []
        is_primed = any(self._variants.is_primed(one, plan) for plan in plans[:1])
        if (one.is_of_a_method or is_primed) and not self.exact:
            self.suspects.clear()
        elif one.is_right:
            # What shows only on the laws' data is a fault, unless it is of how we called it.
            self.suspects = [s for s in self.suspects if s.is_narrow or s.plan.view.features > 1]
        found = self.by_mistake(self.suspects)
        found = found or (None if one.is_right and not self.declared else self.by_name())
        if found and found.functions:
            return self._with_endings(found)
        if one.reading and one.reading.kind == Kind.UNKNOWN:
            self.witnesses += (wrong := self._wrong_runs(one))
            found = self.checked() if wrong else found
        if found and not one.is_right:
            return found
        self.witnesses += [] if one.record.own else one.record.runs
        if one.reading is None:
            return self._not_understood
        views = [plan.view for plan in plans]
        # A parameter that is known suits only its author's data.
        for plan in plans[: not (one.descent and one.descent.known)]:
            other = self._variants.mirrored(one, plan)
            # Its stop rule too may suit only one sign.
            self.witnesses += other.record.runs if other and other.descent else []
            if other and other.descent and not other.is_right:
                return self.unexplained(Why.NO_DESCENT)
            if not one.is_of_a_method and self._variants.stops_on_one_side(one, plan):
                return self.unexplained(Why.STOPS_EARLY)
        if one.is_right and not Trained(one).returns_it(views):
            return self.unexplained(Why.OTHER_RESULT)
        if one.record.owner and one.descent:
            self.context.trained.setdefault(one.record.owner, (one.record.id, None))
        return self.finding(Status.CHECKED)

    def _with_endings(self, finding: Finding) -> Finding:
        self.covered |= {loop.id for loop in self.loops if finding.functions}
        for plan in map(plan_of, finding.functions[:1]):
            # Its other methods may read what it keeps, such as the count of rows.
            trained = plan.record.id, plan.view.features
            if plan.record.owner:
                self.context.trained.setdefault(plan.record.owner, trained)
        ended = [with_ending(self, f) if f.role == Role.FIT else f for f in finding.functions]
        return replace(finding, functions=ended)

    def _fitting(self, one: Training, narrow: bool) -> list[Function]:
        plans, suspected = TrainerPlans(self, one), False
        if one.is_of_a_method and not self.exact and self.declared != Role.PREDICT:
            return []
        is_open = one.keeps_the_best or one.fills_a_path or (one.descent and one.descent.known)
        if one.is_right and (is_open or one.is_one_of_several(self.context)) and not self.declared:
            # The laws could not tell which θ to expect, so it is judged on its run.
            return []
        for role, base in plans.castings():
            if narrow and base.view.is_narrow and not one.call.scheme:
                continue
            for plan in plans.readings(base):
                function = plans.function(role, plan, narrow)
                if self.declared == Role.PREDICT:
                    return [self._as_predictor(function, plans)] if function.predicts else []
                # The weights alone may be right, beside an intercept that is wrong.
                count = one.descent.problem.n if one.is_right and one.descent else one.parameters
                whole = count <= plan.view.features + plan.view.ones
                plain = self._fit(function, plan) if whole else None
                if plain and one.is_right and Trained(one).reworks(plan.view) and not self.declared:
                    self.suspects.clear()
                    return []
                if fitting := self.penalised(plain or function, plain):
                    return self._complete(fitting, plans)
                if not suspected and not function.predicts:
                    suspected = True
                    self.suspects.append(Suspect(function, one.call))
        return []

    def _suspect(self, one: Training, even_so: bool = False) -> Iterator[Suspect]:
        """By the likeliest plan. `even_so`, also if nothing in its result is shaped like θ."""
        plans, narrow = TrainerPlans(self, one), bool(one.call.scheme and one.call.scheme.is_narrow)
        for role, base in islice(plans.castings(), 1):
            whole = replace(base, reads=answers.anywhere(role, base.view, {}))
            shaped = next((plan for plan in plans.readings(base) if not plan.reads.then), None)
            if shaped or even_so or self.declared:
                yield Suspect(plans.function(role, shaped or whole, narrow), one.call)

    def _fit(self, function: Function, plan: Plan) -> Function | None:
        try:
            match = settling.matched(function)
        except CallFailed as failure:
            if failure.kind in FATAL:
                raise
            return None
        right = match.close and (self.declared or settling.obeys(match.function))
        if not right or answers.is_misnamed(plan.reads.theta, plan.record.outputs):
            return None
        fitting = settling.for_any_first_column(match.function)
        return replace(settling.for_varied_data(fitting), resembles=True)

    def _complete(self, function: Function, plans: TrainerPlans) -> list[Function]:
        plan, descends = plan_of(function), function.role == Role.FIT
        record, watched = plan.record, self.program.facts.watched
        self.covered |= {self.program.run(number).loop for number in record.runs}
        self.covered |= {loop.id for loop in self.loops if descends and not watched}
        if record.owner:
            self.context.trained.setdefault(record.owner, (record.id, plan.view.features))
        if descends:
            self.context.vouched |= record.called
            function = with_ending(self, function)
            self.defaults += self._variants.runs_with_its_defaults(plan)
        reading = plans.training.reading
        if reading and (ceiling := reading.watched.ceiling) and not self.exact:
            # It gives up on a large cost, which large targets would have from the start.
            domain = replace(function.conventions.domain, gentle=True, ceiling=ceiling)
            function = function.following(domain=domain)
        function = replace(function, aliases=list(plan.aliases()))
        if function.predicts:
            return [function, self._as_predictor(function, plans)]
        # Its θ is right, and its predictions are not. Are new rows scaled as the old ones were?
        for other in islice(plans.predictions(plan), 1):
            if estimators.explain(through := plans.function(function.role, other, False)):
                predictor, ended = self._as_predictor(through, plans), with_ending(self, through)
                return [
                    function,
                    replace(ended, name=predictor.name, place=predictor.place),
                    predictor,
                ]
        return [function]

    def _as_predictor(self, trainer: Function, plans: TrainerPlans) -> Function:
        method = plans.predictor
        assert method
        self.predictors.add(method.id)
        if trainer.declared:
            domain = replace(trainer.conventions.domain, precision=trainer.declared)
            trainer = trainer.following(domain=domain)
        name = f"{plans.training.record.owner}.{method.short_name}"
        trainer = replace(trainer, settings={}).following(penalty=None)
        return replace(
            trainer,
            role=Role.PREDICT,
            name=name,
            place=method.place if method.file else None,
            signature=f"{name}(X)",
            layout="for new rows",
            resembles=True,
        )

    def is_plain(self, suspect: Suspect) -> bool:
        """Only its steps need be plain. What it computes beside them is judged apart."""
        plan, function = suspect.plan, suspect.function
        if function.role != Role.FIT or not self.program.facts.watched:
            simple = len(self.loops) <= 1 and not any(loop.indexed for loop in self.loops)
            return simple and super().is_plain(suspect)
        named = self.claims(Role.FIT) and is_plain(
            plan.view, plan.record.inputs, self.context.known
        )
        simple = self.definition.operations <= PLAIN_WITH_A_COST | {"abs"}
        if not (plan.record.runs and named and simple and function.takes("alpha")):
            return False
        recogniser = self.context.recogniser(plan.record.runs[0])
        return not recogniser.exact and recogniser.has_plain_means(recogniser.likeliest)
