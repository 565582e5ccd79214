"""Work out a definition that computes one formula: a cost, a gradient, a step, a scaling."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from linreg_spec.binding.calls import answers
from linreg_spec.binding.calls.plan import Plan, plan_of
from linreg_spec.binding.calls.slots import ONES, TARGET, Quantity, View, paths
from linreg_spec.binding.calls.views import MOST_FEATURES
from linreg_spec.binding.conventions import identify, settling
from linreg_spec.binding.coverage import Status, Why
from linreg_spec.binding.definitions import asides, unscaling
from linreg_spec.binding.definitions.castings import Castings
from linreg_spec.binding.definitions.inquiry import Finding, Inquiry, layout_of
from linreg_spec.binding.definitions.own_calls import on_own_calls, with_own_calls
from linreg_spec.binding.definitions.suspects import Call, Suspect
from linreg_spec.binding.hints import Hint, Purpose, hint, names_a_cost
from linreg_spec.binding.loading.facts import Container, Leaves, Record
from linreg_spec.binding.loading.program import ARITHMETIC, CURVES, PLAIN
from linreg_spec.laws.subject.function import FATAL, CallFailed, Function, Trouble
from linreg_spec.laws.subject.roles import DESCENDING, GRADIENTS_ALONE, SCALERS, Role
from linreg_spec.methods.conventions import COSTS
from linreg_spec.numerics.probes import mismatch, probes
from linreg_spec.worker.flow import PRODUCTS, SOLVING
from linreg_spec.worker.wire import RESULT

_MOST_LAYOUTS, _MOST_CALLS = 3, 70
_ARITHMETIC = ARITHMETIC | {"square"}
_REDUCING = {"sum", "mean", "average", "MatMult", "norm", "For"}
_SPREADS = {"std", "var", "min", "max", "amin", "amax", "ptp", "sqrt", "Pow"}
_NOISE = {"rand", "randn", "normal", "uniform", "gauss"}
_OF_ROWS = (Role.MODEL, Role.COST)
_DESCRIBED = {Role.COST: "a cost", Role.MODEL: "a prediction", Role.SOLVE: "a solver"}
_DESCRIBED |= dict.fromkeys(SCALERS, "a scaler") | dict.fromkeys(GRADIENTS_ALONE, "a gradient")


class FormulaInquiry(Inquiry):
    _aside: Finding | None = None
    _unusual = ""
    _unanswered = ""
    """What else it may compute, beside the role that it was found to play."""

    def results(self) -> list[Finding]:
        findings = self.with_controls([self._result()])
        if self._unanswered and findings[0].functions:
            findings.append(self.unexplained(Why.NOT_UNDERSTOOD, self._unanswered))
        return findings

    def _result(self) -> Finding:
        definition, operations = self.definition, self.operations
        if definition.empty:
            return self.uncallable() if self._is_named else self.finding(Status.UNRELATED)
        if not self.declared and operations & CURVES:
            return self.finding(Status.UNRELATED, Why.ANOTHER_MODEL if self._is_named else Why.NONE)
        if definition.decides and not (self.declared or self.claims(Role.SHOULD_STOP)):
            return self.finding(Status.UNRELATED, Why.COMPUTES, "a yes or a no")
        computes = operations & (_REDUCING | _SPREADS) and operations & _ARITHMETIC
        vouched = definition.id in self.context.vouched
        seen = [record for record in self.seen_calls() if not record.anew and not record.error]
        if not self.declared and any(unscaling.is_in_doubt(self, record) for record in seen[:2]):
            return self.unexplained(Why.NOT_UNDERSTOOD, "a scaling or its inverse")
        is_noisy = bool(definition.operations & _NOISE) and not (self._is_named or self._may_total)
        if seen and not self.declared and (is_noisy or all(map(_makes_data, seen))):
            return self.finding(Status.UNRELATED)
        if seen and not self.declared and all(map(self._tabulates, seen)):
            return self.finding(Status.UNRELATED, Why.COMPUTES, "a surface")
        may_play = (computes and not definition.shows_only) or any(map(self._predicts, seen))
        if not (self._is_expected or may_play):
            return self.finding(Status.UNRELATED)
        if found := self._observed(seen) if seen else None if vouched else self._searched():
            return self._with_its_options(found)
        if vouched and (definition.short_name in self.context.right_costs or not self._may_cost):
            return self.finding(Status.CHECKED, Why.THROUGH_ITS_CALLER)
        return self._unfitted(seen)

    def _with_its_options(self, found: Finding) -> Finding:
        """Each branch that an option selects is a formula of its own."""
        for function in [one for one in found.functions[:1] if one.resembles and one.repeatable]:
            record = plan_of(function).record
            for path, leaf in record.inputs.items():
                listed = self.definition.options.get(leaf.name, []) * (
                    leaf.kind == Container.OPTION
                )
                for option in (
                    one for one in dict.fromkeys(listed) if one not in (leaf.option, "")
                ):
                    values = {path: {"kind": Container.OPTION, "option": option}}
                    other, self._aside = self.program.again(record, values=values), None
                    self.suspects.clear()
                    if (
                        not other
                        or other.error
                        or self._fitting(Call(other), bool(function.conventions.domain.columns))
                    ):
                        continue
                    wrong = (
                        None
                        if self._aside
                        else self.by_mistake(
                            [s for s in self.suspects if s.function.role == function.role]
                        )
                    )
                    found.functions += (
                        wrong.labelled(f"{leaf.name}={option!r}").functions if wrong else []
                    )
        return found

    @property
    def _is_named(self) -> bool:
        return any(map(self.claims, Role))

    @property
    def _is_expected(self) -> bool:
        """Whether it may play a role, by its name or by what its own body computes."""
        definition, own = self.definition, self.definition.operations
        unseen = not definition.readable or (self._is_named and not self.program.facts.watched)
        # What is only drawn, such as a tangent, may have the form of a step.
        draws = definition.shows_only and definition.acts and not self.claims(Role.DESCENT_STEP)
        if self.declared or (definition.steps and not draws) or unseen:
            return True
        if self.purpose == Purpose.TRAINER:
            repeats = "For" in own and "Sub" in self.operations
            repeats &= bool(self.operations & PRODUCTS) and not definition.shows_only
            return repeats or bool(own & SOLVING)
        if definition.shows_only and definition.acts:
            return False
        mute = "square" in own and not definition.returns and not definition.acts
        # One that returns nothing and only adds is keeping count.
        arithmetic = _ARITHMETIC - ({"Add"} if not definition.returns else set())
        return mute or (self._is_named and bool(own & (arithmetic | SOLVING)))

    def _tabulates(self, record: Record) -> bool:
        """It squares errors over a grid of θ, whose sides are not those of any data."""
        problems = [descent.problem for descent, _ in self.context.known.trained]
        sides = {1, *(size for problem in problems for size in problem.X.shape)}
        results = (leaf for path, leaf in record.outputs.items() if path.startswith(RESULT))
        shapes = [leaf.numbers.shape for leaf in results]
        grids = [shape for shape in shapes if len(shape) == 2 and sides.isdisjoint(shape)]
        return bool(problems and grids) and "square" in self.operations and () not in shapes

    def _predicts(self, record: Record) -> bool:
        """It makes one number from a θ that was trained and from one that it is given."""
        results = [leaf for path, leaf in record.outputs.items() if answers.is_returned(path)]
        given = {p: leaf for p, leaf in record.inputs.items() if p.isidentifier() and leaf.size}
        known, own = self.context.known, self.definition.operations
        new = [leaf for p, leaf in given.items() if not known.holds_theta({p: leaf})]
        shaped = [one.size for one in results] == [1] and any(one.size == 1 for one in new[:1])
        sums = {"Mult", "Add"} <= own and not own & (_REDUCING | {"square"})
        return record.own and shaped and sums and known.holds_theta(record.inputs)

    @property
    def _may_cost(self) -> bool:
        shaped = any(one.function.role == Role.COST for one in self.suspects)
        shaped &= "square" in self.operations or not self.steers
        return shaped and not self._aside and (self._may_total or self.claims(Role.COST))

    @property
    def _may_total(self) -> bool:
        return "square" in self.operations or self.totals_errors

    def _observed(self, records: list[Record]) -> Finding | None:
        layouts: dict[object, list[Record]] = {}
        for record in records:
            options = tuple(leaf.option for p, leaf in record.inputs.items() if p.isidentifier())
            layouts.setdefault((layout_of(record), options), []).append(record)
        functions: list[Function] = []
        unread: list[Record] = []
        for alike in islice(layouts.values(), _MOST_LAYOUTS):
            # A guard may have turned one down.
            answered = [one for one in alike if any(leaf.size for leaf in one.outputs.values())]
            before, call = len(self.suspects), Call((answered or alike)[:3][-1])
            fitting = self._fitting(call, narrow=False) or self._fitting(call, narrow=True)
            fitting = [with_own_calls(one, alike) for one in fitting] or on_own_calls(self, alike)
            if any(self._is_swapped(plan_of(one), record) for one in fitting for record in alike):
                return self.unexplained(Why.SWAPPED)
            if fitting:
                del self.suspects[before:]
            functions += fitting
            unread += [] if fitting else alike
        if functions and not self._aside and (wrong := self.by_mistake(self._widest_first)):
            functions += wrong.functions
        elif not self._aside:
            functions[:1] = [with_own_calls(one, unread) for one in functions[:1]]
        return self._vouching(functions, records[0]) if functions else None

    def _is_swapped(self, plan: Plan, record: Record) -> bool:
        slots, known = plan.view.of(Quantity.THETA), self.context.known
        given = [(slot, record.inputs[slot.path]) for slot in slots if slot.path in record.inputs]
        width = {2: 1, 1: sum(leaf.size for _, leaf in given) - 1}.get(len(given))
        if not (record.own and width and plan.view.ones) or plan.view.holds(ONES):
            return False
        fitting = all(leaf.size == len(slot.indices(width)) for slot, leaf in given)
        return fitting and all(known.agreement(slot, leaf, width) < 0 for slot, leaf in given)

    @property
    def _widest_first(self) -> list[Suspect]:
        own = [one for one in self.suspects if one.call.scheme is None]
        return sorted(own, key=lambda one: one.is_narrow) or self.suspects

    def _searched(self) -> Finding | None:
        most = 400 if self._is_expected or self._may_total else 12
        for call in islice(self.invented_calls(most, on_trained=True), _MOST_CALLS):
            assert call.scheme
            functions = self._fitting(call, call.scheme.is_narrow)
            if not functions and self._needs_its_width(call):
                functions = self._fitting(call, narrow=True)
            if not functions and call.scheme.has_a_written_count:
                functions = on_own_calls(self, [call.record])
            if functions and (odd := self.oddity(call, functions[0])):
                self._unusual = self._unusual or odd
            elif functions:
                self.trust(call)
                return self._wrong_when_wider(functions[0]) or self._vouching(
                    functions, call.record
                )
            if self._aside and not self._is_named:
                break
        return None

    def _needs_its_width(self, call: Call) -> bool:
        """It may be written for just two features, which is also the width that we try first."""
        written = any({1, 2} <= {*one.constants} for one in self.family)
        usual = call.scheme is not None and call.scheme.features == 2 and not call.scheme.is_narrow
        return usual and written and not self.takes_any_width()

    def _wrong_when_wider(self, function: Function) -> Finding | None:
        lone = function.conventions.domain.columns and not function.conventions.ignores_columns
        wide = [one for one in self.suspects if not one.is_narrow]
        found = self.by_mistake(wide) if lone and self.takes_any_width() else None
        return found if found and found.functions else None

    def _vouching(self, functions: list[Function], record: Record) -> Finding:
        if all(function.resembles for function in functions):
            self.context.vouched |= record.called
        return self.checked(*functions)

    def _unfitted(self, seen: list[Record]) -> Finding:
        if self._aside and not self.declared:
            return self._aside
        unusual = self._unusual
        predicting = [one.call.record for one in self.suspects if one.function.role in _OF_ROWS]
        by_row = list(filter(self._predicts, seen))
        for record in [*dict.fromkeys(predicting)][:6] + by_row[:1] if not self.declared else ():
            if scaled := asides.on_scaled_rows(self, record):
                return scaled
        found = self._by_error() or self.by_mistake(self._widest_first, not unusual)
        if found := found or (None if unusual and not self.declared else self.by_name()):
            return found
        if unusual:
            return self.unexplained(Why.ODD_LAYOUT, unusual)
        if affine := asides.as_affine(self):
            return affine
        if self.suspects and self.purpose != Purpose.METRIC:
            what = _DESCRIBED.get(self.suspects[0].function.role, "a step")
            return self.unexplained(Why.NOT_UNDERSTOOD, what)
        if by_row:
            return self.unexplained(Why.NOT_UNDERSTOOD, _DESCRIBED[Role.MODEL])
        # Its calls gave nothing of a role's shape, or it lacks the means for what its name says.
        errs = "Sub" in self.operations or self.claims(Role.MODEL) or self.declared
        costs = self.claims(Role.COST) and self.purpose != Purpose.METRIC and self._may_total
        returns_another = seen and self.definition.returns and not costs
        harmless = returns_another or (self.definition.readable and not errs)
        # What could not be run has shown nothing.
        harmless = harmless and all(one.kind != Trouble.UNAVAILABLE for _, one in self.errors)
        if self._is_expected and (
            self.definition.steps or self.operations & SOLVING or not harmless
        ):
            return self.uncallable()
        return self.finding(Status.UNRELATED)

    def _by_error(self) -> Finding | None:
        """Only if the plainest call raised, or one raised in a way that no input could cause."""
        if not self.errors:
            return None
        (first, _), (last, error) = self.errors[0], self.errors[-1]
        answered = any(one.call.record.id < first.record.id for one in self.suspects)
        if answered and error.kind not in (*FATAL, Trouble.FAULT):
            return None
        return self.by_error([s for call in (first, last) for s in islice(self._as_named(call), 1)])

    def _as_named(self, call: Call) -> Iterator[Suspect]:
        """For a call that gave no result to go by."""
        for role, view in Castings(self, call.record).roles():
            if self.claims(role) or (role == Role.DESCENT_STEP and self.definition.steps):
                reads = answers.anywhere(role, view, self.returned)
                plan = Plan(self.program, call.record, view, reads)
                yield Suspect(self.function(role, plan), call)

    def _fitting(self, call: Call, narrow: bool) -> list[Function]:
        """The roles that it plays on the probes, all with the same inputs."""
        found: dict[Role, Function] = {}
        suspected: Counter[Role] = Counter()
        beside: list[Function] = []
        for role, plan in Castings(self, call.record).plans():
            if role in found or any(
                _inputs(plan_of(one)) != _inputs(plan) for one in found.values()
            ):
                continue
            if role in SCALERS and call.record.anew and not self.operations & _SPREADS:
                # What was scaled was its constructor's work.
                continue
            if narrow and plan.view.features > MOST_FEATURES:
                continue
            function = self.function(role, plan, narrow)
            if role == Role.SHOULD_STOP:
                with suppress(CallFailed):
                    if (match := settling.matched(function)).close or self.declared:
                        return [replace(match.function, resembles=match.close)]
                continue
            outputs = _outputs(function, plan)
            options = [replace(function, caller=one) for one in self._plans(function, outputs)]
            plain = next(filter(None, map(self._fit, options)), None)
            tried = (
                self.penalised(_live(one), plain) for one in ([plain] if plain else options[:2])
            )
            fitting = next(filter(None, tried), None)
            if fitting and not self._is_a_part(fitting, outputs):
                found[role] = fitting
                beside += self._other_costs(fitting, options, outputs) if role == Role.COST else []
                continue
            self._aside = self._aside or asides.by_results(self, function, outputs)
            if suspected[role] < 2 and (suspect := self._suspect(function, options, outputs, call)):
                suspected[role] += 1
                self.suspects.append(suspect)
        theta = paths(s for one in found.values() for s in plan_of(one).view.of(Quantity.THETA))
        moves = (
            theta & call.record.outputs.keys() and self.definition.id not in self.context.vouched
        )
        if moves and found.keys() <= {*_OF_ROWS}:
            self._unanswered = "a step"
        if found and Role.COST not in found:
            return [*found.values(), *self._costs_beside(call, found.get(Role.DESCENT_STEP))]
        return [*found.values(), *beside]

    def _is_a_part(self, right: Function, outputs: Leaves) -> bool:
        """Some of θ may be right, beside one more result that is wrong."""
        plan, taken = plan_of(right), paths(plan_of(right).reads.theta)
        others = [leaf for p, leaf in outputs.items() if answers.is_returned(p) and p not in taken]
        if (
            right.role not in DESCENDING
            or len(taken) > 1
            or not (others and plan.view.has_features)
        ):
            return False
        inputs, used = plan.record.inputs.items(), paths(plan.view.slots)
        unused = {hint(one.name) for p, one in inputs if p.isidentifier() and p not in used}
        # Without the means for a cost, a single number can hardly be anything but an intercept's.
        is_single = self.operations <= PLAIN and any(v.size == 1 and not v.whole for v in others)
        is_named = any(hint(one.name) == Hint.INTERCEPT for one in others)
        is_given = right.role == Role.DESCENT_STEP and bool(unused & {Hint.THETA, Hint.INTERCEPT})
        return is_single or is_named or is_given

    def _other_costs(
        self, right: Function, options: list[Function], outputs: Leaves
    ) -> list[Function]:
        """A right RMSE does not excuse a wrong MSE beside it."""
        read = [(one, plan_of(one).reads.value) for one in options if not self.spare(plan_of(one))]
        others = [
            (one, value) for one, value in read if value and value != plan_of(right).reads.value
        ]
        named = [one for one, value in others if names_a_cost(outputs[value.path].name)]
        return [settling.as_wrong(_live(one)) for one in named if not self._fit(one)]

    def _costs_beside(self, call: Call, step: Function | None) -> Iterator[Function]:
        """One that is returned beside a right gradient is still to be answered for."""
        for one in self.suspects:
            value = one.plan.reads.value
            leaf = value and call.record.outputs.get(value.path)
            if not leaf or one.call is not call or one.function.role != Role.COST:
                continue
            if self.spare(one.plan) or (step and _is_the_cost_after(plan_of(step), leaf.number)):
                continue
            if names_a_cost(leaf.name):
                yield settling.as_wrong(one.function)
            elif step and not leaf.name and "square" in self.definition.operations:
                self._unanswered = _DESCRIBED[Role.COST]

    def _plans(self, function: Function, outputs: Leaves) -> Iterator[Plan]:
        role, plan = function.role, plan_of(function)
        problem = probes(function.conventions.domain)[0]
        view = replace(plan.view, features=problem.n - plan.view.ones)
        for reads in answers.reads(role, view, problem.m, outputs, self.context.known):
            if role in SCALERS:
                X = identify.arguments(role, problem)["X"]
                reads = answers.with_statistics(reads, role, X, outputs, bool(self.exact))
            yield replace(plan, reads=replace(reads, then=plan.reads.then))

    def _fit(self, function: Function) -> Function | None:
        with suppress(CallFailed):
            if identify.resembles(function):
                match = settling.matched(_live(function))
                if match.close and (self.declared or settling.obeys(match.function)):
                    fitting = replace(settling.for_any_first_column(match.function), resembles=True)
                    return fitting.following(ignores_columns=_ignores_columns(fitting))
        return None

    def _suspect(
        self, function: Function, options: list[Function], outputs: Leaves, call: Call
    ) -> Suspect | None:
        """It gives something of a role's shape and computes what the role would, or it says so."""
        role, plan = function.role, plan_of(function)
        if options and (self._has_the_means(role, plan) or self.claims(role)):
            said = self.declared or (self.claims(role) and role != Role.SOLVE)
            suspect = Suspect(_live(max(options, key=_share_right)), call)
            return suspect if said or _uses_its_data(suspect.function) else None
        first = role not in (*SCALERS, Role.SOLVE) and all(
            s.call is not call for s in self.suspects
        )
        if self.claims(role) and self._is_expected and (self.declared or first):
            plan = replace(
                plan, reads=answers.anywhere(role, plan.view, outputs or call.record.outputs)
            )
            return Suspect(_live(replace(function, caller=plan)), call)
        return None

    def _has_the_means(self, role: Role, plan: Plan) -> bool:
        own, body, wide = self.operations, self.definition.operations, plan.view.features > 1
        reduces, targets = bool(own & _REDUCING), plan.view.holds(TARGET)
        return {
            Role.COST: self._may_total and reduces and targets,
            Role.MODEL: "MatMult" in body and wide and "Sub" not in body,
            Role.SOLVE: bool(own & SOLVING) or ("MatMult" in own and wide),
            Role.ZSCORE: bool(own & {"std", "var", "sqrt"}) and "Div" in own,
            Role.MINMAX: bool(own & {"min", "amin", "ptp"}) and "Div" in own,
            Role.DESCENT_STEP: any(one.steps for one in self.family),
            Role.DERIVATIVE: "Sub" in own and reduces and wide and targets and "square" not in own,
        }.get(role, False)


def _inputs(plan: Plan) -> View:
    """A step takes a rate too."""
    return replace(
        plan.view, slots=tuple(s for s in plan.view.slots if s.quantity != Quantity.RATE)
    )


def _makes_data(record: Record) -> bool:
    """It is given no array, and gives some."""
    given, made = (
        max((leaf.size for leaf in one.values()), default=0)
        for one in (record.inputs, record.outputs)
    )
    return given <= 1 and made > MOST_FEATURES and not record.runs


def _live(function: Function) -> Function:
    """It is called again for each question, where so far one answer served for all."""
    return replace(function, caller=replace(plan_of(function), answer=None))


def _share_right(function: Function) -> float:
    """Of the ways to read a wrong result, the one that is partly right is the one meant."""
    with suppress(CallFailed):
        return identify.share_right(function, probes(function.conventions.domain)[0])
    return 0.0


def _outputs(function: Function, plan: Plan) -> Leaves:
    """What it gives on a probe, and what it changes."""
    args = identify.arguments(function.role, probes(function.conventions.domain)[0])
    outcome = plan.answered(function, args)
    if outcome.error and outcome.error.kind in FATAL:
        function.call(**args)
    return {
        path: leaf
        for path, leaf in ({} if outcome.error else outcome.outputs).items()
        if leaf.size and (path in plan.record.outputs or answers.is_returned(path))
    }


def _is_the_cost_after(step: Plan, value: float) -> bool:
    """In the recorded call, the value is the cost of the θ that the step reaches."""
    problem = step.view.problem(step.record.inputs)
    reply = problem and step.read(Role.DESCENT_STEP, {"X": problem.X}, step.record.outputs)
    if not problem or not reply or reply.error:
        return False
    costs = [scale.own([problem.plain_cost(reply.result)], problem.m) for scale in COSTS]
    return any(mismatch(np.array([value]), cost) < 1e-9 for cost in costs)


def _uses_its_data(function: Function) -> bool:
    """Its result depends on the features, and on the targets if it takes them."""
    problem = probes(function.conventions.domain)[0]
    others = [replace(problem, X=problem.X**3), replace(problem, y=problem.y**3)]
    with suppress(CallFailed):
        result = identify.observe(function, problem)
        changed = (identify.observe(function, one) for one in others[: 1 + function.takes("y")])
        return not any(np.array_equal(one, result) for one in changed)
    return True


def _ignores_columns(function: Function) -> bool:
    """It takes a wider table without a word, and gives what it gave for the narrow one."""
    domain, plan = function.conventions.domain, plan_of(function)
    if not domain.columns or plan.view.is_narrow:
        return False
    narrow = probes(domain)[1]
    X = np.column_stack([narrow.X, np.cos(np.arange(narrow.m))])
    outcomes = [
        plan.outcome(function, identify.arguments(function.role, problem), plan.reads.paths)
        for problem in (narrow, replace(narrow, X=X, theta=np.append(narrow.theta, 7.0)))
    ]
    if any(outcome.error or not outcome.outputs for outcome in outcomes):
        return False
    before, after = (next(iter(outcome.outputs.values())).numbers for outcome in outcomes)
    return before.shape == after.shape and mismatch(after, before) < 1e-6
