"""What is common to working out any definition: its calls, its trials, and who is to blame."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from textwrap import shorten

import numpy as np

from linreg_spec.binding import measures
from linreg_spec.binding.calls.controls import Controls
from linreg_spec.binding.calls.inventing import TURNING, inventions
from linreg_spec.binding.calls.plan import Plan, plan_of
from linreg_spec.binding.calls.slots import ONES, TARGET, Quantity, Shape, paths
from linreg_spec.binding.calls.views import Known, is_argument, is_plain
from linreg_spec.binding.conventions import identify, penalised, settling
from linreg_spec.binding.coverage import Entry, Status, Why
from linreg_spec.binding.definitions.suspects import Call, Suspect
from linreg_spec.binding.hints import (
    Hint,
    Purpose,
    hint,
    is_unqualified,
    names_errors,
    purpose,
    says_which,
)
from linreg_spec.binding.loading.facts import Container, Definition, Fault, Leaves, Record, Way
from linreg_spec.binding.loading.program import PLAIN, Program
from linreg_spec.binding.runs.descents import Recogniser
from linreg_spec.laws.subject.function import FATAL, CallFailed, Function, Trouble
from linreg_spec.laws.subject.roles import DESCENDING, SCALERS, SIGNATURES, TRAINERS, Role
from linreg_spec.methods.conventions import Conventions
from linreg_spec.mistakes.gradient_terms import intercept_frozen
from linreg_spec.mistakes.gradients import two_parameters
from linreg_spec.mistakes.loops import closed_form
from linreg_spec.mistakes.matching.evidence import Explanation
from linreg_spec.mistakes.matching.recognising import in_function, is_held
from linreg_spec.mistakes.steps import does_nothing
from linreg_spec.numerics.ball import Unsuitable
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import Precision
from linreg_spec.numerics.probes import probes
from linreg_spec.worker.flow import SOLVING
from linreg_spec.worker.wire import GLOBAL

_MOST_INVENTIONS, _MOST_SUSPECTS, _MOST_TO_MEND = 400, 8, 3
_FOR_MATRICES = {"MatMult", "axis", "shape[1]"}
PURPOSE_ROLES = {
    Purpose.TRAINER: (Role.FIT, Role.DESCENT_STEP, Role.SOLVE),
    Purpose.STEP: (Role.DESCENT_STEP, Role.GRADIENT_STEP),
    Purpose.GRADIENT: (Role.DERIVATIVE, Role.DESCENT_STEP),
    Purpose.COST: (Role.COST,),
    Purpose.MODEL: (Role.MODEL,),
    Purpose.SOLVER: (Role.SOLVE,),
    Purpose.SCALER: SCALERS,
    Purpose.STOP: (Role.SHOULD_STOP,),
}


class Context:
    """What has been learnt of a program so far."""

    def __init__(
        self, program: Program, pins: Mapping[int, Role], precision: Precision | None
    ) -> None:
        self.program, self.pins, self.precision = program, pins, precision
        self.known = Known()
        self.recogniser = cache(lambda number: Recogniser(program, program.run(number)))
        self.controls = cache(partial(Controls, program))
        self.trusted: list[int] = []
        """Our calls that turned out to be meant. What they called in turn is as good as seen."""
        self.trained: dict[str, tuple[int, int | None]] = {}
        """For a class: a call that trained an object of it, and the number of features."""
        self.vouched: set[int] = set()
        """The definitions that right results were computed through."""
        self.right_costs: set[str] = set()
        """The names of the functions that gave a loop its right costs."""
        self.unjudged: set[int] = set()
        """Those that a descent calls which could not be judged."""


@dataclass
class Finding:
    entry: Entry
    functions: list[Function] = field(default_factory=list)

    def labelled(self, option: str) -> "Finding":
        more = f" with {option}"
        functions = [
            replace(one, name=one.name + more, signature=one.signature + more)
            for one in self.functions
        ]
        return Finding(replace(self.entry, name=self.entry.name + more), functions)


def layout_of(record: Record) -> object:
    """Calls that differ in this are each to be judged."""
    given = [(p, leaf) for p, leaf in record.inputs.items() if p.partition("[")[0].isidentifier()]
    return str([(p, leaf.kind, [min(n, 2) for n in leaf.numbers.shape]) for p, leaf in given])


class Inquiry:
    def __init__(self, context: Context, definition: Definition) -> None:
        self.context, self.program, self.definition = context, context.program, definition
        self.family = self.program.reach(definition)
        self.operations = self.program.operations(self.family)
        self.purpose = purpose(definition.short_name)
        self.suspects: list[Suspect] = []
        self.returned: Leaves = {}
        """The outputs of the first call of ours that gave any."""
        self.errors: list[tuple[Call, Fault]] = []
        self.first_runs: list[int] = []
        """Of the first call of ours that returned, and of the first that reached a loop."""
        self.controls: list[str] = []
        """The names of the settings that make it something that was not understood."""

    @cached_property
    def exact(self) -> Role | None:
        """The role whose name and signature in the reference it has."""
        definition = self.definition
        role = next((role for role in Role if role == definition.name), None)
        ways = self.program.ways(definition) if role else []
        names = tuple(parameter.name for way in ways[:1] for parameter in way.parameters)
        return role if role and role != Role.PREDICT and names == SIGNATURES[role] else None

    @property
    def ways(self) -> list[Way]:
        return self.program.ways(self.definition)

    @property
    def declared(self) -> Role | None:
        return self.context.pins.get(self.definition.id) or self.exact

    @property
    def steers(self) -> bool:
        """Some loop's steps are made of its results."""
        by_hand = (loop for loop in self.program.loops if "backward" not in loop.operations)
        return any(self.definition.id in loop.fed_by for loop in by_hand)

    @cached_property
    def totals_errors(self) -> bool:
        """By its name and its use. Errors that cancel would then be no measure of a fit."""
        name = self.definition.short_name
        named = names_errors(name) and not (self.purpose or says_which(name))
        return named and not self.steers and bool(self.operations & {"sum", "mean", "For"})

    def claims(self, role: Role) -> bool:
        """Its name says that it plays the role."""
        return role == self.declared or (
            self.purpose is not None and role in PURPOSE_ROLES.get(self.purpose, ())
        )

    def seen_calls(self) -> list[Record]:
        """Those that ended for a reason of the environment show nothing."""
        records = self.program.records(self.definition, self.context.trusted)
        usable = [one for one in records if one.error is None or one.error.is_the_authors]
        # A call through `super()` is part of another class's method.
        owners = {way.owner for one in usable[:1] if one.owner for way in self.ways}
        return [one for one in usable if not owners or one.owner in owners]

    def invented_calls(
        self, most: int = _MOST_INVENTIONS, on_trained: bool = False
    ) -> Iterator[Call]:
        for way in self.ways:
            trained, features = self.context.trained.get(way.owner or "", (None, None))
            trained = trained if on_trained else None
            for one in inventions(
                self.program, self.definition, way, most=most, features=features, trained=trained
            ):
                error, number = one.outcome.error, one.outcome.record
                if number is None:
                    # The worker is gone, and the record with it.
                    assert error
                    number = self.program.call(**{**one.request, "dry": True}).record
                call = Call(self.program.record(number or 0), one.scheme)
                if (
                    call.is_fair
                    and not one.scheme.is_square
                    and (not error or error.is_the_authors)
                    and (not self.first_runs or not (error or self.returned))
                ):
                    self.first_runs[:0] = call.record.runs[:1]
                if error:
                    self.errors.append((call, error))
                else:
                    self.returned = self.returned or call.record.outputs
                    yield call

    def function(self, role: Role, plan: Plan, narrow: bool = False) -> Function:
        """With `narrow`, it is given only as many features as the plan's call had."""
        view, definition, record = plan.view, self.definition, plan.record
        ones = view.ones and role not in SCALERS
        labels = [label for slot in view.slots for label in record.inputs[slot.path].labels]
        narrow |= view.is_narrow or any(isinstance(label, str) for label in labels)
        narrow |= replace(view, slots=plan.reads.theta).is_narrow
        columns = view.features + ones if narrow else None
        name = f"{record.owner}.{definition.short_name}" if record.owner else definition.name
        # A live function may call what we cannot see.
        seen = self.program.facts.watched or self.operations <= PLAIN | {"square", "Pow", "If"}
        reached = self.program.family({definition.id, *record.called})
        leading = view.holds(ONES) and view.of(Quantity.DATA)[0].columns[0] == ONES
        return Function(
            role,
            name,
            plan.inputs,
            plan,
            definition.place if definition.file else None,
            self.program.places(reached) if seen or record.called else None,
            f"{name}({plan.signature})",
            plan.layout,
            exact=self.exact == role,
            declared=self.context.precision,
            given_ones=leading or not view.has_features,
            rates=[c for one in self.family for c in one.constants if 0 < c < 2 and c % 1],
            conventions=Conventions(Domain(ones, columns)),
        )

    def finding(self, status: Status, why: Why = Why.NONE, detail: str = "") -> Finding:
        return Finding(Entry(self.definition.name, self.definition.place, status, why, detail))

    def unexplained(self, why: Why, detail: str = "") -> Finding:
        return self.finding(Status.UNEXPLAINED, why, detail)

    def with_controls(self, findings: list[Finding]) -> list[Finding]:
        names = dict.fromkeys(self.controls)
        return findings + [self.unexplained(Why.HAS_A_CONTROL, n) for n in names]

    def checked(self, *functions: Function) -> Finding:
        return replace(self.finding(Status.CHECKED), functions=list(functions))

    def spare(self, plan: Plan) -> list[float]:
        """The numbers that it is given and that have no part in its role, such as a penalty."""
        used = paths(plan.view.slots)
        return [
            float(value)
            for path, leaf in plan.record.inputs.items()
            if path not in used and leaf.kind != Container.OPTION
            if hint(leaf.name) not in (Hint.ROWS, Hint.COLUMNS, Hint.COUNT, Hint.RATE)
            and not (leaf.whole and hint(leaf.name) == Hint.SLOPE)
            if is_argument(path) or path.startswith(GLOBAL) or leaf.name in self.mentioned
            for value in leaf.numbers.flat[:1]
        ]

    def settings(self, plan: Plan) -> dict[str, tuple[float, bool]]:
        """The single numbers that have no part in its role, each with whether it may be changed."""
        used, inputs = paths(plan.view.slots), plan.record.inputs.items()
        fixed = {one.name for way in self.ways for one in way.parameters if one.fixed}
        return {
            path: (leaf.number, leaf.name not in fixed)
            for path, leaf in inputs
            if path not in used and leaf.kind == Container.NUMBER
            if hint(leaf.name) not in (Hint.ROWS, Hint.COUNT)
            if is_argument(path) or path.startswith(GLOBAL) or leaf.name in self.mentioned
        }

    def penalised(self, function: Function, plain: Function | None) -> Function | None:
        """With the penalty that it has. One that is `plain` may have one that is off."""
        numbers, inputs = self.settings(plan_of(function)), plan_of(function).record.inputs
        numbers = {
            p: one
            for p, one in numbers.items()
            if hint(inputs[p].name) not in (Hint.SLOPE, Hint.INTERCEPT)
        }
        off = {path: one for path, one in numbers.items() if one == (0, True) and is_argument(path)}
        found = (
            None if self.exact else penalised.with_a_penalty(function, off if plain else numbers)
        )
        if plain and not found and function.role in penalised.ROLES:
            self.controls += [inputs[path].name for path in off if penalised.matters(plain, path)]
        return found or plain

    @cached_property
    def mentioned(self) -> frozenset[str]:
        return frozenset().union(*(one.attributes for one in self.family))

    def is_plain(self, suspect: Suspect) -> bool:
        """Plain names and a signature say what it is, and it has the means for nothing else."""
        role, plan = suspect.function.role, suspect.plan
        if role in SCALERS:
            # No name says which of the many sound scalings is meant.
            return False
        means = PLAIN | {
            Role.COST: {"square", "Pow", "sqrt", "norm"},
            Role.SOLVE: {"inv", "pinv", "solve", "square"},
        }.get(role, set())
        numbers = {c for one in self.family for c in one.constants}
        usual = role == Role.COST or numbers <= {0, 0.5, 1, 2}
        named = self.claims(role) and is_plain(plan.view, plan.record.inputs, self.context.known)
        named &= role == Role.SOLVE or is_unqualified(self.definition.short_name)
        return named and usual and self.operations <= means and not self.spare(plan)

    def by_mistake(self, suspects: list[Suspect], of_layout: bool = True) -> Finding | None:
        """A catalogued mistake that accounts exactly for its results settles what it is."""
        by_layout = []
        for suspect in [one for one in suspects if one.is_fair][:_MOST_SUSPECTS]:
            with suppress(CallFailed, Unsuitable):
                found = in_function(_identified(suspect.function))
                if not found or not found.mistake:
                    continue
                mistake, inputs = found.mistake, suspect.plan.record.inputs
                function = replace(suspect.function, conventions=found.conventions)
                held = [leaf.number for leaf in inputs.values() if leaf.size == 1]
                if not self.exact and (mistake.other_method or is_held(found, held)):
                    return self.unexplained(Why.OTHER_METHOD)
                if mistake.of_layout and suspect.call.scheme:
                    by_layout.append(function)
                elif self._is_fair(found, suspect):
                    self.trust(suspect.call)
                    return self.checked(function)
        # Another layout might cure it, so it counts only if its name leaves no doubt.
        plain = [
            f
            for f in by_layout
            if self.claims(f.role) and (self.declared or (of_layout and not self.spare(plan_of(f))))
        ]
        return self.checked(plain[0]) if plain else None

    def _is_fair(self, found: Explanation, suspect: Suspect) -> bool:
        role, plan, context = suspect.function.role, suspect.plan, self.context
        mistake = found.mistake
        assert mistake
        if self.declared:
            return True
        if does_nothing in (mistake, *found.alike) and not suspect.reads_theta:
            return False
        if does_nothing in found.alike:
            # Steps too small to see fit any mistake.
            return self.is_plain(suspect)
        shown = plan.view.holds(ONES) or plan.view.of(Quantity.THETA) or len(plan.reads.theta) != 1
        if mistake is intercept_frozen and not shown:
            # A model with no intercept may keep a place for one, and gives the same results.
            return False
        plain = self.claims(role) and is_plain(plan.view, plan.record.inputs, context.known)
        fitted = mistake.typical is not None and not mistake.sizes
        if mistake is two_parameters or (fitted and role != Role.FIT and self.spare(plan)):
            return False
        if mistake.of_caller and role != Role.FIT:
            return plain and self.definition.id not in context.unjudged
        if mistake.another_measure:
            return self.claims(role) and not (context.unjudged or self.steers)
        if mistake.of_binding:
            looped = mistake is closed_form and plan.record.runs
            return plain and not (looped or self.spare(plan))
        # A library's gradient is that of some loss, if not of ours.
        return not fitted or (plain and "backward" not in self.operations)

    def by_name(self) -> Finding | None:
        """Where no mistake is known, only a declared role or plain names and means are enough."""
        for suspect in self.suspects:
            if self.declared or (
                suspect.is_fair and suspect.reads_theta and self.is_plain(suspect)
            ):
                function = _identified(suspect.function)
                # A reading under which it is right leaves out the part that is wrong.
                if self.declared or not (function.resembles and settling.obeys(function)):
                    self.trust(suspect.call)
                    return self.checked(function)
        return None

    def by_error(self, raising: list[Suspect]) -> Finding | None:
        """It raised under every reading. That is its fault if no reading could have helped."""
        if not self.errors or not raising:
            return None
        first, error = raising[0], self.errors[-1][1]
        # The reference's signature says which reading is meant, and that is the first.
        if (self.errors[0][1] if self.exact else error).kind == Trouble.UNAVAILABLE:
            return None
        if error.kind in (*FATAL, Trouble.FAULT):
            role, loops = raising[-1].function.role, self.program.loops_of(self.definition)
            # A search over a grid is called `fit` too.
            may_be = role not in TRAINERS or self.declared or loops or self.operations & SOLVING
            certain = (self.claims(role) and may_be) or any(d.steps for d in self.family)
            return self.checked(raising[-1].function) if certain else None
        return self.checked(settling.as_wrong(first.function)) if self.declared else None

    def readings_to_mend(self) -> list[Function]:
        """Wrong results do not show what width it is meant for, so one of each is kept."""
        found: dict[object, Function] = {}
        for one in (one for one in self.suspects if one.is_fair):
            function = one.function
            is_a_cost = function.role == Role.COST and self._costs(one)
            if function.role in (*DESCENDING, *SCALERS) or is_a_cost:
                found.setdefault((function.role, one.is_narrow), function)
        return list(found.values())[:_MOST_TO_MEND]

    def _costs(self, suspect: Suspect) -> bool:
        """A multiple of the cost may be meant as another measure, unless its name says not."""
        if any(
            value for path, (value, _) in self.settings(suspect.plan).items() if is_argument(path)
        ):
            # To make it the plain cost would be to silence its penalty.
            return False
        if self.purpose == Purpose.COST and not is_unqualified(self.definition.short_name):
            return False
        with suppress(CallFailed):
            problem = probes(suspect.function.conventions.domain)[0]
            others = [problem.at(problem.theta * times) for times in (1, -2, 3)]
            results = np.ravel([identify.observe(suspect.function, one) for one in others])
            costs = [one.plain_cost(one.theta) for one in others]
            return self.claims(Role.COST) or not measures.is_a_multiple(results, np.array(costs))
        return True

    def oddity(self, call: Call, function: Function) -> str:
        """The layout in which it is right, if that is one that the file shows no sign of."""
        assert call.scheme
        # Much that is wrong for a vector of weights is right for a single one.
        lone = function.conventions.domain.columns == 1 and function.role not in SCALERS
        optional = {one.path for way in self.ways for one in way.parameters if one.given}
        vector = any(
            hint(call.record.inputs[s.path].name) == Hint.THETA and s.path not in optional
            for s in plan_of(function).view.of(Quantity.THETA)
        )
        tables = [s for s in plan_of(function).view.of(Quantity.DATA) if s.columns != (TARGET,)]
        turned = any(slot.shape == Shape.TRANSPOSED for slot in tables)
        if turned and not self.program.facts.script_mentions & TURNING:
            return "a sample in each column"
        _, trained_on = self.context.trained.get(call.record.owner or "", (None, None))
        is_narrow = function.conventions.domain.columns and plan_of(function).view.features == 1
        if is_narrow and function.role not in (Role.FIT, *SCALERS) and (trained_on or 1) > 1:
            return "one feature"
        return call.scheme.unusual or "a single weight" * (
            lone and (vector or self.takes_any_width())
        )

    def takes_any_width(self) -> bool:
        """It is right for one feature and wrong for more. Was it written for more?"""
        return bool(self.declared or self.operations & _FOR_MATRICES)

    def trust(self, call: Call) -> None:
        if call.scheme:
            self.context.trusted.append(call.record.id)

    def uncallable(self) -> Finding:
        if self.definition.empty:
            return self.unexplained(Why.NOT_IMPLEMENTED)
        if not self.errors:
            return self.unexplained(Why.NEVER_CALLED)
        if (last := self.errors[-1][1]).kind == Trouble.UNAVAILABLE:
            return self.unexplained(Why.UNAVAILABLE, last.message)
        # The reading that got furthest into the code has the most telling error.
        furthest = max((error for _, error in self.errors), key=lambda error: error.stack[:1])
        message = shorten(furthest.message, 110, placeholder="…")
        return self.unexplained(Why.NEVER_CALLED, f" ({message})")


def _identified(function: Function) -> Function:
    try:
        match = settling.matched(function)
    except CallFailed:
        return function
    return replace(match.function, resembles=match.close)
