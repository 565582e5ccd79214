"""Work out a definition that computes one formula: a cost, a gradient, a step, a scaling."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations, product

import numpy as np

from linreg_spec.binding import identify, measures, settling
from linreg_spec.binding.coverage import Status, Why
from linreg_spec.binding.facts import Container, Leaves, Record
from linreg_spec.binding.hints import Hint, Purpose, hint, names_a_cost, words
from linreg_spec.binding.inquiry import Call, Finding, Inquiry, Suspect
from linreg_spec.binding.plan import FollowUp, Plan, Reads
from linreg_spec.binding.program import CURVES, SOLVING
from linreg_spec.binding.slots import FEATURES, ONES, TARGET, Quantity, Shape, Slot, View, paths
from linreg_spec.binding.views import doubt, shape_of, thetas, views, with_sizes
from linreg_spec.laws import formulas
from linreg_spec.laws.attempt import attempt
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import FATAL, Answered, CallFailed, Function, Trouble
from linreg_spec.laws.subject.roles import GRADIENTS_ALONE, SCALERS, Role
from linreg_spec.numerics.precision import FLOAT32, FLOAT64
from linreg_spec.numerics.probes import mismatch, probes
from linreg_spec.worker.wire import FOLLOW_UP, RESULT

_MOST_VIEWS, _MOST_LAYOUTS, _MOST_CALLS = 14, 3, 70
_ARITHMETIC = {"Add", "Sub", "Mult", "Div", "MatMult", "dot", "matmul", "square", "subtract"}
_REDUCING = {"sum", "mean", "average", "MatMult", "dot", "matmul", "norm", "For"}
_SPREADS = {"std", "var", "min", "max", "amin", "amax", "ptp", "sqrt", "Pow"}
_JUDGED_ON_OWN_CALLS = (Role.MODEL, Role.COST, *GRADIENTS_ALONE, Role.SOLVE, *SCALERS)
_DESCRIBED = {Role.COST: "a cost", Role.MODEL: "a prediction", Role.SOLVE: "a solver"}
_DESCRIBED |= dict.fromkeys(SCALERS, "a scaler") | dict.fromkeys(GRADIENTS_ALONE, "a gradient")


class FormulaInquiry(Inquiry):
    def result(self) -> Finding:
        definition, vouched = self.definition, self.definition.id in self.context.vouched
        self._aside: Finding | None = None
        self._unusual = ""
        if definition.empty:
            return self.uncallable() if self._is_named else self.finding(Status.UNRELATED)
        if not self.declared and self.operations & CURVES:
            return self.finding(Status.UNRELATED, Why.ANOTHER_MODEL if self._is_named else Why.NONE)
        if not (
            self._is_expected
            or self.operations & (_REDUCING | _SPREADS)
            and self.operations & _ARITHMETIC
        ):
            return self.finding(Status.UNRELATED)
        seen = [record for record in self.seen_calls() if not record.anew and not record.error]
        if found := self._observed(seen) if seen else None if vouched else self._searched():
            return found
        if vouched and (
            not self._may_be_a_cost or definition.short_name in self.context.right_costs
        ):
            return self.finding(Status.CHECKED, Why.THROUGH_ITS_CALLER)
        return self._unfitted()

    @property
    def _is_named(self) -> bool:
        return any(map(self.claims, Role))

    @property
    def _is_expected(self) -> bool:
        """Whether it may play a role, by its name or by what its own body computes."""
        definition = self.definition
        own = definition.operations
        if self.declared or not definition.readable:
            return True
        if self.purpose == Purpose.TRAINER:
            return definition.steps or bool(own & SOLVING) or {"For", "Sub", "Mult"} <= own
        mute = "square" in own and not definition.returns and not definition.acts
        return (self._is_named and bool(own & (_ARITHMETIC | SOLVING))) or definition.steps or mute

    @property
    def _may_be_a_cost(self) -> bool:
        return (
            not self._aside
            and any(one.function.role == Role.COST for one in self.suspects)
            and ("square" in self.operations or self.claims(Role.COST))
        )

    def _observed(self, records: list[Record]) -> Finding | None:
        layouts: dict[object, list[Record]] = {}
        for record in records:
            outline = [
                (p, leaf.kind, [min(n, 2) for n in leaf.numbers.shape], leaf.option)
                for p, leaf in record.inputs.items()
                if not p.startswith("self.") and "global:" not in p
            ]
            layouts.setdefault(str(outline), []).append(record)
        functions: list[Function] = []
        for alike in list(layouts.values())[:_MOST_LAYOUTS]:
            before, call = len(self.suspects), Call(alike[:3][-1])
            fitting = self._fitting(call, narrow=False) or self._fitting(call, narrow=True)
            if fitting := [
                self._with_own_calls(one, alike) for one in fitting
            ] or self._on_own_calls(alike):
                del self.suspects[before:]
                functions += fitting
        if functions and (wrong := self._aside is None and self.by_mistake(self._as_called)):
            functions += wrong.functions
        return self._vouching(functions, records[0]) if functions else None

    @property
    def _as_called(self) -> list[Suspect]:
        """The author's own width comes first, and is the only one that it can be blamed at."""
        own = [one for one in self.suspects if one.call.scheme is None]
        wide = {id(one.call.record) for one in own if not one.function.conventions.domain.columns}
        narrow = [one for one in own if one.function.conventions.domain.columns]
        return [*(one for one in own if one not in narrow), *narrow] if wide else self.suspects

    def _searched(self) -> Finding | None:
        most = 400 if self._is_expected or "square" in self.operations else 12
        for count, call in enumerate(self.invented_calls(most, on_trained=True)):
            assert call.scheme
            functions = self._fitting(call, call.scheme.is_narrow)
            if not functions and call.scheme.has_a_written_count:
                functions = self._on_own_calls([call.record])
            if functions and (odd := self.oddity(call, functions[0])):
                self._unusual = self._unusual or odd
            elif functions:
                wide = [one for one in self.suspects if not one.function.conventions.domain.columns]
                lone = (
                    functions[0].conventions.domain.columns
                    and not functions[0].conventions.ignores_columns
                )
                wrong = self.by_mistake(wide) if lone and self.takes_any_width() else None
                self.trust(call)
                return (
                    wrong if wrong and wrong.functions else self._vouching(functions, call.record)
                )
            if count >= _MOST_CALLS or (self._aside and not self._is_named):
                break
        return None

    def _vouching(self, functions: list[Function], record: Record) -> Finding:
        if all(function.resembles for function in functions):
            self.context.vouched |= record.called
        return self.checked(*functions)

    def _unfitted(self) -> Finding:
        if self._aside and not self.declared:
            return self._aside
        raising = [
            Suspect(f, plan, call)
            for call, _ in (self.errors[:1] + self.errors[-1:])
            for f, plan in self._as_named(call)
        ]
        plainest_raised = bool(self.errors) and not any(
            s.call.record.id < self.errors[0][0].record.id for s in self.suspects
        )
        found = self.by_error(raising) if plainest_raised or self._ended else None
        found = found or self.by_mistake(self._as_called, not self._unusual)
        found = found or (None if self._unusual and not self.declared else self.by_name())
        if found:
            return found
        if self._unusual:
            return self.finding(Status.UNEXPLAINED, Why.ODD_LAYOUT, self._unusual)
        if affine := self._affine():
            return affine
        if self.suspects and self.purpose != Purpose.METRIC:
            return self.finding(
                Status.UNEXPLAINED,
                Why.NOT_UNDERSTOOD,
                _DESCRIBED.get(self.suspects[0].function.role, "a step"),
            )
        return self.uncallable() if self._is_expected else self.finding(Status.UNRELATED)

    @property
    def _ended(self) -> bool:
        return bool(self.errors) and self.errors[-1][1].kind in (*FATAL, Trouble.FAULT)

    def _as_named(self, call: Call) -> Iterator[tuple[Function, Plan]]:
        """For a call that gave no result to go by."""
        for view in views(call.record.inputs, self.context.known)[:3]:
            for role, ready in self._roles(call.record, view):
                if self.claims(role) or (role == Role.DESCENT_STEP and self.definition.steps):
                    plan = Plan(self.program, call.record, ready, _anywhere(role, ready, {}))
                    yield self.function(role, plan), plan
                    return

    def _roles(self, record: Record, view: View) -> Iterator[tuple[Role, View]]:
        """Those that a function with these inputs could play."""
        theta, target = view.of(Quantity.THETA), view.holds(TARGET)
        given = view.of(Quantity.RESIDUALS, Quantity.SHORTFALLS) or (
            target and view.of(Quantity.PREDICTIONS)
        )
        roles: list[Role] = []
        if not view.has_features:
            roles = [Role.COST] * bool(given)
        elif theta and target or given:
            roles = [Role.COST] * (not given) + [
                self.declared if self.declared in GRADIENTS_ALONE else Role.DERIVATIVE
            ]
        elif theta or target:
            roles = [Role.MODEL if theta else Role.SOLVE]
        elif view.ones == view.holds(ONES):
            roles, view = list(SCALERS), replace(view, ones=False)
        options = [(role, with_sizes(view, record.inputs)) for role in roles]
        numbers = [
            p
            for p, leaf in record.inputs.items()
            if leaf.kind == Container.NUMBER and not leaf.whole and p not in paths(view.slots)
        ]
        for path in sorted(numbers, key=lambda p: hint(record.inputs[p].name) != Hint.RATE)[
            : 2 * bool(theta and (target or given))
        ]:
            stepping = replace(view, slots=(*view.slots, Slot(path, Quantity.RATE)))
            options.append((Role.DESCENT_STEP, with_sizes(stepping, record.inputs)))
        yield from ((role, ready) for role, ready in options if self.declared in (None, role))

    def _views(self, record: Record, one_row: bool = False) -> list[View]:
        found = views(record.inputs, self.context.known, one_row)
        if self.claims(Role.MODEL) and (trained := self.context.known.intercepts(record.inputs)):
            # Predictions that leave out an intercept which was trained are not those of the model.
            found = [view for view in found if trained & paths(view.slots)]
        return found[:_MOST_VIEWS]

    def _plans(self, record: Record) -> Iterator[tuple[Role, Plan]]:
        yield from self._without_data(record)
        for view in self._views(record):
            shared: dict[View, Plan] = {}
            for role, ready in self._roles(record, view):
                then = self._transform(ready) if role in SCALERS else None
                plan = Plan(
                    self.program,
                    record,
                    ready,
                    Reads(then=then and replace(then, like=record.inputs[then.rows.path])),
                    answer=[],
                )
                yield role, shared.setdefault(ready, plan)

    def _without_data(self, record: Record) -> Iterator[tuple[Role, Plan]]:
        """A stop rule, and a step that is handed its gradient."""
        given = {p: leaf for p, leaf in record.inputs.items() if ":" not in p and "." not in p}
        if len(given) != 3:
            return
        if self.claims(Role.SHOULD_STOP) and (
            self.declared or any(hint(leaf.name) == Hint.COST for leaf in given.values())
        ):
            slots = map(
                Slot, given, (Quantity.COST_BEFORE, Quantity.COST_AFTER, Quantity.THRESHOLD)
            )
            if all(leaf.kind == Container.NUMBER for leaf in given.values()):
                yield (
                    Role.SHOULD_STOP,
                    Plan(self.program, record, View(tuple(slots), 1, False), answer=None),
                )
        for theta, gradient, rate in (
            permutations(given) if self.declared in (None, Role.GRADIENT_STEP) else ()
        ):
            vectors = (
                given[theta].size
                == given[gradient].size
                == max(given[theta].numbers.shape, default=0)
                > 1
            )
            if (
                vectors
                and given[rate].kind == Container.NUMBER
                and (
                    self.definition.steps
                    or self.claims(Role.GRADIENT_STEP)
                    or "Sub" in self.operations
                )
            ):
                pairs = ((theta, Quantity.THETA), (gradient, Quantity.GRADIENT))
                slots = (
                    *(Slot(p, q, (FEATURES,), shape_of(given[p])) for p, q in pairs),
                    Slot(rate, Quantity.RATE),
                )  # type: ignore[assignment]
                yield (
                    Role.GRADIENT_STEP,
                    Plan(
                        self.program,
                        record,
                        View(tuple(slots), given[theta].size, False),
                        answer=[],
                    ),
                )

    def _transform(self, view: View) -> FollowUp | None:
        """A scaler in scikit-learn's manner learns in one method and scales in another."""
        owner, slot = self.definition.owner, view.of(Quantity.DATA)[0]
        siblings = {
            one.short_name for one in self.program.definitions if owner and one.owner == owner
        }
        learns = self.definition.short_name == "fit" and "transform" in siblings
        return FollowUp("transform", slot, None) if learns else None  # type: ignore[arg-type]

    def _fitting(self, call: Call, narrow: bool) -> list[Function]:
        """The roles that it plays on the probes. Near misses become suspects."""
        found: dict[Role, Function] = {}
        suspected: Counter[Role] = Counter()
        for role, plan in self._plans(call.record):
            if found and plan.view != next(iter(found.values())).caller.view or role in found:  # type: ignore[attr-defined]
                continue
            function = self.function(role, plan, narrow)
            if role == Role.SHOULD_STOP:
                function = replace(
                    function, caller=replace(plan, reads=Reads(Slot(RESULT, Quantity.DATA)))
                )
                with suppress(CallFailed):
                    match = settling.matched(function)
                    if match.close or self.declared:
                        return [replace(match.function, resembles=match.close)]
                continue
            if outputs := self._outputs(function, plan):
                options = [
                    replace(plan, reads=reads) for reads in self._reads(function, plan, outputs)
                ]
                fits = next(filter(None, (self._fit(function, option) for option in options)), None)
                if fits:
                    found[role] = fits
                    continue
                self._set_aside(function, plan, outputs)
            else:
                options = []
            if suspected[role] < 2 and (
                suspect := self._suspect(function, plan, options, outputs, call)
            ):
                suspected[role] += 1
                self.suspects.append(suspect)
        if found:
            # A cost that is returned beside a right gradient is still to be answered for.
            beside = [
                one
                for one in self.suspects
                if one.call is call and one.function.role == Role.COST and Role.COST not in found
            ]
            named = [
                one
                for one in beside
                if one.plan.reads.value
                and names_a_cost(
                    getattr(call.record.outputs.get(one.plan.reads.value.path), "name", "")
                )
            ]
            return [
                *found.values(),
                *(settling.as_wrong(one.function) for one in named if not self.spare(one.plan)),
            ]
        return []

    def _outputs(self, function: Function, plan: Plan) -> Leaves:
        """What it gives on a probe, and what it changes."""
        problem = probes(function.conventions.domain)[0]
        args = identify.arguments(function.role, problem)
        outcome = plan.answered(function, args)
        if outcome.error and outcome.error.kind in FATAL:
            raise CallFailed(outcome.error.error, None)  # type: ignore[arg-type]
        changed = plan.record.outputs
        return {
            path: leaf
            for path, leaf in outcome.outputs.items()
            if leaf.size
            and not outcome.error
            and (path in changed or path.startswith((RESULT, FOLLOW_UP)))
        }

    def _reads(self, function: Function, plan: Plan, outputs: Leaves) -> Iterator[Reads]:
        role, view = function.role, plan.view
        problem = probes(function.conventions.domain)[0]
        features = problem.n - view.ones
        ranked = sorted(
            outputs,
            key=lambda p: (
                not p.startswith((RESULT, FOLLOW_UP)),
                not names_a_cost(outputs[p].name),
            ),
        )
        if role in (Role.COST, Role.MODEL):
            size = 1 if role == Role.COST else problem.m
            yield from (
                Reads(Slot(path, Quantity.DATA)) for path in ranked if outputs[path].size == size
            )
        elif role in SCALERS:
            given = view.of(Quantity.DATA)[0]
            for path, columns in product(ranked, dict.fromkeys([given.columns, (ONES, FEATURES)])):
                slot = Slot(path, Quantity.DATA, columns, given.shape)
                if outputs[path].size == problem.m * len(slot.indices(features)):
                    yield replace(
                        plan.reads, value=slot, **self._statistics(role, problem, path, outputs)
                    )
        else:
            given_columns = [c for slot in view.of(Quantity.DATA) for c in slot.columns]
            found = [
                one
                for one in thetas(outputs, features, given_columns)
                if any(ONES in s.columns for s in one) == view.ones
            ]
            like = [slot.columns for slot in view.of(Quantity.THETA)]
            found.sort(
                key=lambda one: (
                    doubt(one, outputs, features, self.context.known)
                    - ([s.columns for s in one] == like)
                    + 3 * (not one[0].path.startswith(RESULT))
                )
            )
            yield from (Reads(theta=one) for one in found[:8])

    def _statistics(
        self, role: Role, problem: object, scaled: str, outputs: Leaves
    ) -> dict[str, object]:
        """The offset and the scale, where its signature or their names say that they are those."""
        X = identify.arguments(role, problem)["X"]  # type: ignore[arg-type]
        rest = [
            p
            for p, leaf in outputs.items()
            if p != scaled and p.startswith(RESULT) and leaf.size == X.shape[1]
        ]
        named = [
            next((p for p in rest if hint(outputs[p].name) == said), "")
            for said in (Hint.OFFSET, Hint.SPREAD)
        ]
        pair = named if all(named) else rest[:2] if self.exact and len(rest) > 1 else []
        if not pair:
            return {}
        ends = np.array_equal(outputs[pair[1]].numbers.ravel(), X.max(axis=0))
        return {"statistics": tuple(pair), "ends": ends and role == Role.MINMAX}

    def _fit(self, function: Function, plan: Plan) -> Function | None:
        with suppress(CallFailed):
            if identify.resembles(replace(function, caller=plan)):
                match = settling.matched(replace(function, caller=replace(plan, answer=None)))
                if match.close and (self.declared or settling.obeys(match.function)):
                    fitting = replace(settling.for_any_first_column(match.function), resembles=True)
                    return fitting.following(ignores_columns=self._ignores_columns(fitting, plan))
        return None

    def _ignores_columns(self, function: Function, plan: Plan) -> bool:
        domain = function.conventions.domain
        if (
            not domain.columns
            or plan.view.is_narrow
            or (function.role in SCALERS and domain.columns == 1)
        ):
            return False
        narrow = probes(domain)[1]
        wider = replace(
            narrow,
            X=np.column_stack([narrow.X, np.cos(np.arange(narrow.m))]),
            theta=np.append(narrow.theta, 7.0),
        )
        answers = []
        for problem in (narrow, wider):
            outcome = plan.outcome(
                function, identify.arguments(function.role, problem), plan.reads.paths
            )
            answers.append(
                [] if outcome.error else [leaf.numbers for leaf in outcome.outputs.values()][:1]
            )
        return (
            bool(answers[1])
            and answers[0][0].shape == answers[1][0].shape
            and mismatch(answers[1][0], answers[0][0]) < 1e-6
        )

    def _set_aside(self, function: Function, plan: Plan, outputs: Leaves) -> None:
        """It computes something else, rightly."""
        role, problem = function.role, probes(function.conventions.domain)[0]
        results = [leaf.numbers for path, leaf in outputs.items() if path.startswith(RESULT)]
        if self._aside or not results:
            return
        if role in SCALERS:
            X = identify.arguments(role, problem)["X"]
            named = {"zscore", "standardize", "standardise", "minmax"} & {
                *words(self.definition.short_name)
            }
            for values in (one for one in results if one.size == X.size):
                if (
                    (how := measures.other_scaling(X, values.reshape(X.shape)))
                    and not named
                    and how not in _ROLE_SCALINGS
                ):
                    self._aside = self.finding(Status.UNRELATED, Why.SCALES, how)
        elif role != Role.MODEL and problem.n > 1:
            what = [measures.other_measure(problem, values) for values in results]
            in_its_place = (
                self.claims(Role.COST) and results[0].size == 1 and what[0] != measures.PART
            )
            if (
                all(what)
                and not in_its_place
                and not (self.claims(Role.DERIVATIVE) and what[0] != measures.PART)
            ):
                self._aside = self.finding(Status.UNRELATED, Why.COMPUTES, str(what[0]))

    def _affine(self) -> Finding | None:
        for suspect in self.suspects:
            if suspect.function.role in SCALERS:
                with suppress(CallFailed):
                    problem = probes(suspect.function.conventions.domain)[0]
                    X = identify.arguments(suspect.function.role, problem)["X"]
                    given = (
                        self.spare(suspect.plan)
                        or not self.claims(Role.ZSCORE)
                        or not self.operations & {"std", "var"}
                    )
                    if given and measures.is_affine(X, identify.observe(suspect.function, problem)):
                        return self.finding(Status.UNRELATED, Why.SCALES, "a shift and a stretch")
        return None

    def _suspect(
        self, function: Function, plan: Plan, options: list[Plan], outputs: Leaves, call: Call
    ) -> Suspect | None:
        """It gives something of a role's shape, and computes what that role would; or it says so."""
        role, own = function.role, self.operations
        reduces = bool(own & _REDUCING)
        looks = {
            Role.COST: "square" in own and reduces and plan.view.holds(TARGET),
            Role.MODEL: bool(own & {"MatMult", "dot"})
            and plan.view.features > 1
            and "Sub" not in own,
            Role.SOLVE: bool(own & SOLVING) or ("MatMult" in own and plan.view.features > 1),
            Role.ZSCORE: bool(own & {"std", "var", "sqrt"}) and "Div" in own,
            Role.MINMAX: bool(own & {"min", "amin", "ptp"}) and "Div" in own,
            Role.DESCENT_STEP: any(one.steps for one in self.family),
            Role.DERIVATIVE: "Sub" in own
            and reduces
            and "square" not in own
            and plan.view.features > 1,
        }.get(role, False)
        if options and (looks or self.claims(role)):
            plan = replace(options[0], answer=None)
        elif (
            self.claims(role)
            and (self.declared or role not in (*SCALERS, Role.SOLVE))
            and self._is_expected
            and (self.declared or not any(s.call is call for s in self.suspects))
        ):
            plan = replace(plan, reads=_anywhere(role, plan.view, outputs), answer=None)
        else:
            return None
        return Suspect(replace(function, caller=plan), plan, call)

    def _with_own_calls(self, function: Function, records: list[Record]) -> Function:
        assert isinstance(function.caller, Plan)
        calls = [
            _answered(function.role, function.caller, record) for record in records if record.own
        ]
        return replace(function, own_calls=[*filter(None, calls)])

    def _on_own_calls(self, records: list[Record]) -> list[Function]:
        """It may be right for its author's data alone: for one row, or for a count of rows."""
        record = records[-1]
        outputs = {path: leaf for path, leaf in record.outputs.items() if leaf.size}
        for one_row in (False, True):
            for view in self._views(record, one_row):
                for role, ready in self._roles(record, view):
                    problem = ready.problem(record.inputs) if role in _JUDGED_ON_OWN_CALLS else None
                    if problem is None or (one_row and role in (Role.SOLVE, *SCALERS)):
                        continue
                    for reads in _own_reads(role, ready, problem.m, outputs):
                        plan = Plan(self.program, record, ready, reads)
                        calls = [*filter(None, (_answered(role, plan, one) for one in records))]
                        if function := _right_on(self.function(role, plan, narrow=True), calls):
                            return [
                                replace(function, own_calls=calls, repeatable=False, resembles=True)
                            ]
        return []


def _anywhere(role: Role, view: View, outputs: Leaves) -> Reads:
    """Its result, whatever the shape, for the laws to say what is wrong with that."""
    path = next((path for path in outputs if path.startswith(RESULT)), RESULT)
    if role in (Role.COST, Role.MODEL, *SCALERS):
        return Reads(Slot(path, Quantity.DATA, (FEATURES,), Shape.UPRIGHT))
    return Reads(theta=(Slot(path, Quantity.THETA, (ONES, FEATURES)[not view.ones :], Shape.FLAT),))


def _own_reads(role: Role, view: View, rows: int, outputs: Leaves) -> Iterator[Reads]:
    if role in (Role.COST, Role.MODEL, *SCALERS):
        like = view.of(Quantity.DATA)[0]
        size = (
            1
            if role == Role.COST
            else rows * (len(like.indices(view.features)) if role in SCALERS else 1)
        )
        yield from (
            Reads(replace(like, path=path)) for path, leaf in outputs.items() if leaf.size == size
        )
    else:
        given = [column for slot in view.of(Quantity.DATA) for column in slot.columns]
        found = thetas(outputs, view.features, given)
        yield from (
            Reads(theta=one) for one in found if any(ONES in s.columns for s in one) == view.ones
        )


def _answered(role: Role, plan: Plan, record: Record) -> Answered | None:
    """One of its own calls, as an example for its defining law."""
    view = plan.view
    if role not in _JUDGED_ON_OWN_CALLS or not paths(view.slots) <= record.inputs.keys():
        return None
    try:
        data = view.of(Quantity.DATA)[0]
        wide = FEATURES in data.columns and data.shape in (Shape.UPRIGHT, Shape.TRANSPOSED)
        width = record.inputs[data.path].numbers.shape[data.shape == Shape.UPRIGHT] if wide else 0
        view = replace(view, features=width - len(data.columns) + 1) if wide else view
        problem = view.problem(record.inputs)
    except (ValueError, IndexError):
        return None
    if problem is None or not all(
        np.all(abs(one) < 1e30) for one in (problem.X, problem.y, problem.theta)
    ):
        return None
    if view.holds(ONES) and view.ones:
        # Its first column need not be ones.
        problem.X[:, 0] = data.upright(record.inputs[data.path].numbers, view.features)[
            :, data.indices(view.features).index(0)
        ]
    leaves = [*(record.inputs[slot.path] for slot in view.slots), *record.outputs.values()]
    precision = FLOAT32 if any(leaf.dtype == "float32" for leaf in leaves) else FLOAT64
    reply = replace(plan, view=view, reads=replace(plan.reads, then=None, statistics=())).read(
        role, {"X": problem.X}, record.outputs
    )
    return (
        None
        if reply.error or problem.X.size > _MOST_ENTRIES
        else Answered(problem, reply, precision)
    )


def _right_on(function: Function, calls: list[Answered]) -> Function | None:
    for option in identify.options(function.role):
        held = function.following(**option)
        tried = []
        for call in calls:
            tried.append(
                attempt(
                    formulas.is_right, Candidate({held.role: held.answering(call)}), call.problem
                )
            )
            if tried[-1].failed:
                break
        else:
            if any(one.informative for one in tried):
                return held
    return None


_MOST_ENTRIES = 30_000
_ROLE_SCALINGS = ("z-scores", "sample z-scores", "min-max")
