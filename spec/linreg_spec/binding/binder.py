"""Account for all of a Python program: each run that it made, each definition, and each loop."""

from collections.abc import Collection
from dataclasses import replace

from linreg_spec.binding.calls import pairing
from linreg_spec.binding.conventions import settling
from linreg_spec.binding.coverage import Binding, Status, Why
from linreg_spec.binding.definitions.formulas import FormulaInquiry
from linreg_spec.binding.definitions.inquiry import Context, Finding, Inquiry
from linreg_spec.binding.definitions.trainers import TrainerInquiry
from linreg_spec.binding.hints import Hint, Purpose, hint, purpose
from linreg_spec.binding.loading.facts import Definition
from linreg_spec.binding.loading.program import Program
from linreg_spec.binding.runs.descents import is_another_model
from linreg_spec.binding.script import stumbles
from linreg_spec.binding.script.loops import Loops
from linreg_spec.binding.script.new_rows import add_new_rows
from linreg_spec.binding.script.scalings import odd_scalings, scaled_apart
from linreg_spec.laws.subject.function import CallFailed
from linreg_spec.laws.subject.roles import TRAINERS, Role
from linreg_spec.numerics.precision import Precision
from linreg_spec.worker.flow import PRODUCTS

_ALGEBRA = PRODUCTS | {"Sub"}


class Binder:
    """With `alone`, only the definitions that were named are the user's concern."""

    def __init__(self, program: Program, precision: Precision | None, alone: bool) -> None:
        self._program, self._alone = program, alone
        pins = {self._pinned(ids): Role(role) for role, ids in program.facts.pins.items() if ids}
        self._context, self._binding = Context(program, pins, precision), Binding()
        self._loops = Loops(self._context)
        self._settled: set[int] = set()
        self._uncalled: set[int] = set()
        """The loops of trainers that we could not call. Another of the author's still may."""

    def _pinned(self, numbers: list[int]) -> int:
        """A class stands for the method that trains it."""
        methods = [self._program.definitions[number] for number in numbers]
        trains = [one for one in methods if purpose(one.short_name) == Purpose.TRAINER]
        return min(trains or methods, key=lambda one: one.short_name != "fit").id

    def bind(self, arguments: Collection[str]) -> Binding:
        program, binding, wanted = self._program, self._binding, self._wanted()
        holders: set[int | None] = {one.id for one in wanted}
        holders |= (
            {one.id for one in program.family(d.id for d in wanted)} if self._alone else {None}
        )
        loops = {loop.id: loop for loop in program.loops if loop.definition in holders}
        self._loops.read(n for n in range(program.facts.runs) if program.run(n).loop in loops)
        for loop in loops.values():
            if loop.definition is None and self._loops.is_open(loop):
                self._context.unjudged |= {one.id for one in program.family(loop.uses)}
        for definition in self._trainers(wanted):
            self._bind_trainer(definition)
        for definition in sorted(wanted, key=lambda one: -len(one.uses)):
            if definition.id not in self._settled:
                self._add(definition, *self._asked(FormulaInquiry(self._context, definition)))

        binding.functions = settling.as_wide_as_the_rest(binding.functions)
        self._loops.covered |= self._uncalled
        vouched = program.places(program.definitions[number] for number in self._context.vouched)
        binding.coverage.entries = [
            entry
            for entry in binding.coverage.entries
            if entry.why != Why.NEVER_CALLED or entry.place not in vouched
        ]
        binding.runs = [*self._loops.observed]
        binding.doubted_runs[:0] = self._loops.doubted
        binding.doubted_costs = self._loops.doubted_costs
        if not self._loops.all_explained:
            binding.runs = [replace(one, one_of_many=True) for one in binding.runs]
        binding.coverage.entries += dict.fromkeys(self._loops.doubts)
        binding.coverage.entries += map(self._loops.entry, loops.values())
        if not self._alone:
            add_new_rows(binding, program.facts.sums)
            binding.coverage.entries += odd_scalings(program.facts.scaled, binding.descents)
            binding.coverage.entries += scaled_apart(program, binding.functions)
            binding.coverage.entries += stumbles.gaps(program)
            if not (binding.runs or any(one.role in TRAINERS for one in binding.functions)):
                binding.coverage.entries[:0] = stumbles.out_of_sight(program)
            binding.coverage.entries += pairing.mixers(program, self._context.known, wanted)
            if not any(one.trace.error for one in binding.runs):
                binding.runs += stumbles.crashes(program)
        if arguments:
            taken = {p.name for one in wanted for way in program.ways(one) for p in way.parameters}
            binding.unused_arguments = sorted({*arguments} - taken)
        return binding

    def _wanted(self) -> list[Definition]:
        program = self._program
        numbers = [*self._context.pins, *program.facts.roots]
        listed = [program.definitions[number] for number in numbers]
        if program.facts.watched and not self._alone:
            listed += program.family(one.id for one in listed if not one.replaced)
        current = (one for one in listed if not one.replaced or any(program.records(one, [])))
        return list(dict.fromkeys(current))

    def _trains(self, one: Definition) -> bool:
        program = self._program
        if role := Inquiry(self._context, one).declared:
            return role in (Role.FIT, Role.PREDICT) or (role == Role.SOLVE and bool(one.owner))
        if (
            purpose(one.short_name) == Purpose.SOLVER
            and not one.owner
            and not self._takes_a_rate(one)
        ):
            return False
        if loops := program.loops_of(one):
            return not all(is_another_model(program, loop.id) for loop in loops)
        helps = one.id in self._context.vouched or program.is_a_transformers_fit(one)
        return one.is_a_fit and not helps

    def _takes_a_rate(self, one: Definition) -> bool:
        names = (p.name for way in self._program.ways(one) for p in way.parameters)
        return any(hint(name) in (Hint.RATE, Hint.COUNT) for name in names)

    def _trainers(self, wanted: list[Definition]) -> list[Definition]:
        """The innermost first. But a method that another method calls is that one's helper."""
        program, found = self._program, list(filter(self._trains, wanted))
        helpers = {other for one in found if one.owner for other in program.reach(one)[1:]}

        def rank(one: Definition) -> tuple[int, ...]:
            helps = bool(one.owner) and one in helpers
            passes_on = not one.owner and not program.loops_in(one)
            return one.id not in self._context.pins, helps, passes_on, len(program.reach(one))

        return sorted(found, key=rank)

    def _bind_trainer(self, definition: Definition) -> None:
        inquiry, loops = TrainerInquiry(self._context, definition), self._loops
        own = {loop.id for loop in inquiry.loops}
        # What only passes its data on to a trainer adds nothing to it.
        reworks = definition.returns and {"Div", "Sub"} <= definition.operations
        passes_on = own <= loops.covered and not (definition.is_a_fit or reworks)
        # A generator's loop runs only once its call is over, and is judged on that run.
        has_run = definition.yields and not any(map(loops.is_open, inquiry.loops))
        if own and (passes_on or has_run) and not inquiry.declared:
            self._settled.add(definition.id)
            return
        findings = self._asked(inquiry)
        loops.read(inquiry.witnesses)
        loops.covered |= inquiry.covered
        for number in inquiry.defaults[:1]:
            loops.read_defaults(number)
        loops.observed += inquiry.observed
        bound = any(finding.entry.status == Status.CHECKED for finding in findings)
        may_train = bool(inquiry.declared or definition.empty or inquiry.operations & _ALGEBRA)
        if own and not inquiry.declared:
            # A loop that does not feed back may only be a formula's sum.
            may_train = any(loop.feedback for loop in inquiry.loops) or inquiry.claims(Role.FIT)
        if self._program.facts.watched and not (bound or may_train):
            return
        self._settled |= {definition.id, *inquiry.predictors}
        direct = self._program.loops_in(definition) or definition.owner or inquiry.declared
        for finding in findings:
            status = finding.entry.status
            if status == Status.UNEXPLAINED:
                self._context.unjudged |= {one.id for one in inquiry.family}
            if status != Status.UNEXPLAINED or direct or finding.entry.why == Why.OTHER_RESULT:
                self._add(definition, finding)
            if finding.entry.why == Why.NEVER_CALLED and direct:
                self._uncalled |= own
            elif status != Status.CHECKED and direct:
                # Its loops are accounted for by this, with a better reason than their own.
                loops.covered |= own

    def _add(self, definition: Definition, *findings: Finding) -> None:
        pins, program = self._context.pins, self._program
        # A declared role outranks whatever else might play it.
        taken = () if definition.id in pins else pins.values()
        for finding in findings:
            kept = [function for function in finding.functions if function.role not in taken]
            if kept != finding.functions and all(one.role == Role.PREDICT for one in kept):
                continue
            self._binding.coverage.entries.append(finding.entry)
            self._binding.functions += kept
            if any(one.role not in TRAINERS for one in finding.functions):
                self._loops.covered |= {loop.id for loop in program.loops_of(definition)}

    def _asked(self, inquiry: FormulaInquiry | TrainerInquiry) -> list[Finding]:
        try:
            findings = inquiry.results()
        except CallFailed as failure:
            return [inquiry.unexplained(Why.UNAVAILABLE, str(failure))]
        unexplained = any(finding.entry.status == Status.UNEXPLAINED for finding in findings)
        if unexplained or not all(f.resembles for one in findings for f in one.functions):
            self._binding.doubted += inquiry.readings_to_mend()
        self._binding.doubted_runs += inquiry.first_runs * unexplained
        return findings
