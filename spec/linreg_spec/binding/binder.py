"""Account for all of a Python program: each run that it made, each definition, and each loop."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from linreg_spec.binding.coverage import Binding, Entry, Observed, Status, Why
from linreg_spec.binding.descents import Kind, Reading, is_another_model
from linreg_spec.binding.facts import Definition, Fault, Loop, Run
from linreg_spec.binding.formulas import FormulaInquiry
from linreg_spec.binding.hints import Purpose, purpose
from linreg_spec.binding.inquiry import Context, Finding, Inquiry
from linreg_spec.binding.loop_costs import loop_costs
from linreg_spec.binding.program import Program
from linreg_spec.binding.trainers import TrainerInquiry
from linreg_spec.laws.subject.function import CallFailed, Place, Trouble
from linreg_spec.laws.subject.roles import TRAINERS, Role
from linreg_spec.laws.subject.trace import Trace
from linreg_spec.numerics.precision import Precision

# Runs of one loop that are not descent are much alike, and each takes a while to look into.
_MOST_UNKNOWN = 2


class Binder:
    """With `alone`, only the definitions that were named are the user's concern."""

    def __init__(self, program: Program, precision: Precision | None, alone: bool) -> None:
        self._program, self._alone = program, alone
        pins = {
            number: Role(role)
            for role, numbers in program.facts.pins.items()
            for number in self._pinned(Role(role), numbers)
        }
        self._context, self._binding = Context(program, pins, precision), Binding()
        self._readings: dict[int, Reading] = {}
        self._covered: set[int] = set()
        self._settled: set[int] = set()

    def _pinned(self, role: Role, numbers: list[int]) -> list[int]:
        """A class stands for the method that trains it."""
        methods = [self._program.definitions[number] for number in numbers]
        ranked = sorted(
            methods,
            key=lambda one: (purpose(one.short_name) != Purpose.TRAINER, one.short_name != "fit"),
        )
        return [one.id for one in ranked[:1]]

    def bind(self, arguments: Iterable[str]) -> Binding:
        facts, wanted = self._program.facts, self._wanted()
        loops = [loop for loop in self._program.loops if self._is_wanted(loop, wanted)]
        with np.errstate(all="ignore"):
            self._read_runs(
                [
                    n
                    for n in range(facts.runs)
                    if self._program.run(n).loop in {loop.id for loop in loops}
                ]
            )
            self._context.unjudged |= {
                n
                for loop in loops
                if self._is_open(loop) and loop.definition is None
                for one in self._program.family(loop.uses)
                for n in [one.id]
            }
            for definition in self._trainers(wanted):
                self._bind_trainer(definition)
            for definition in sorted(wanted, key=lambda one: -len(one.uses)):
                if definition.id not in self._settled:
                    self._add(self._asked(FormulaInquiry(self._context, definition)))
        if any(
            one.kind == Kind.UNKNOWN and not self._is_explained(one)
            for one in self._readings.values()
        ):
            self._binding.runs = [replace(one, one_of_many=True) for one in self._binding.runs]
        entries = self._binding.coverage.entries
        entries += [*map(self._of_loop, loops), *self._of_the_script(wanted)]
        if arguments:
            taken = {
                p.name for one in wanted for way in self._program.ways(one) for p in way.parameters
            }
            self._binding.unused_arguments = sorted({*arguments} - taken)
        return self._binding

    def _wanted(self) -> list[Definition]:
        program, pins = self._program, self._context.pins
        roots = [program.definitions[number] for number in program.facts.roots]
        # A declared role outranks whatever else might play it.
        called = (
            program.family({one.id for one in roots if not one.replaced})
            if program.facts.watched and not self._alone
            else []
        )
        listed = {one.id: one for one in (*(program.definitions[n] for n in pins), *roots, *called)}
        return [one for one in listed.values() if not one.replaced or any(program.records(one, []))]

    def _is_wanted(self, loop: Loop, wanted: list[Definition]) -> bool:
        if loop.definition is None:
            return not self._alone
        return any(
            one.id == loop.definition
            for one in (self._program.family({d.id for d in wanted}) if self._alone else wanted)
        )

    def _trainers(self, wanted: list[Definition]) -> list[Definition]:
        """The innermost first. But a method that another method calls is that one's helper."""
        program, pins = self._program, self._context.pins

        def trains(one: Definition) -> bool:
            if role := pins.get(one.id) or Inquiry(self._context, one).exact:
                return role in (Role.FIT, Role.PREDICT) or (role == Role.SOLVE and bool(one.owner))
            siblings = {
                other.short_name
                for other in program.definitions
                if one.owner and other.owner == one.owner
            }
            estimator = (
                one.owner and one.short_name in ("fit", "train") and "transform" not in siblings
            )
            loops = [
                loop for loop in program.loops_of(one) if not is_another_model(program, loop.id)
            ]
            return bool(loops) or bool(estimator and not program.loops_of(one))

        found = [one for one in wanted if trains(one)]
        inner = {
            other.id
            for one in found
            for other in program.reach(one)
            if other is not one and other.owner and one.owner
        }
        return sorted(
            found,
            key=lambda one: (
                one.id not in pins,
                one.id in inner,
                not one.owner and not program.loops_in(one),
                len(program.reach(one)),
            ),
        )

    def _bind_trainer(self, definition: Definition) -> None:
        program, context = self._program, self._context
        inquiry = TrainerInquiry(context, definition)
        # What only passes its data on to a trainer adds nothing to it.
        inside = definition.owner and definition.short_name in ("fit", "train")
        done = inquiry.loops and all(loop.id in self._covered for loop in inquiry.loops)
        if done and not (inquiry.declared or inside):
            self._settled.add(definition.id)
            return
        findings = self._asked_all(inquiry)
        self._read_runs(inquiry.witnesses)
        self._read_defaults(inquiry.defaults)
        self._covered |= inquiry.covered
        bound = any(finding.entry.status == Status.CHECKED for finding in findings)
        if (
            not bound
            and not inquiry.loops
            and not inquiry.declared
            and not definition.empty
            and not inquiry.operations & {"Mult", "MatMult", "dot", "Sub"}
            and program.facts.watched
        ):
            return
        self._settled |= {
            definition.id,
            *(one.id for one in program.definitions if one.name in inquiry.predictors),
        }
        for finding in findings:
            direct = program.loops_in(definition) or definition.owner or inquiry.declared
            if finding.entry.status != Status.UNEXPLAINED or direct:
                self._add(finding)
            if finding.entry.status != Status.CHECKED:
                context.unjudged |= {
                    one.id for one in inquiry.family if finding.entry.status == Status.UNEXPLAINED
                }
                # It is accounted for already, with a better reason.
                self._covered |= {loop.id for loop in inquiry.loops if direct}

    def _asked(self, inquiry: FormulaInquiry) -> Finding:
        try:
            return inquiry.result()
        except CallFailed as failure:
            return inquiry.finding(Status.UNEXPLAINED, Why.UNAVAILABLE, str(failure))

    def _asked_all(self, inquiry: TrainerInquiry) -> list[Finding]:
        try:
            return inquiry.results()
        except CallFailed as failure:
            return [inquiry.finding(Status.UNEXPLAINED, Why.UNAVAILABLE, str(failure))]

    def _add(self, finding: Finding) -> None:
        pinned = {role for role in self._context.pins.values()}
        by_pin = any(
            self._program.definitions[n].place == finding.entry.place for n in self._context.pins
        )
        rivals = [f for f in finding.functions if f.role in pinned and not by_pin]
        if rivals and len(rivals) == len(
            [f for f in finding.functions if f.role != Role.PREDICT or f in rivals]
        ):
            return
        self._binding.coverage.entries.append(finding.entry)
        self._binding.functions += [f for f in finding.functions if f not in rivals]
        for function in finding.functions:
            if function.role not in TRAINERS and function.reaches:
                inside = [loop for loop in self._program.loops if loop.definition is not None]
                self._covered |= {
                    loop.id
                    for loop in inside
                    if self._program.definitions[loop.definition or 0].place in function.reaches
                }

    def _read_runs(self, numbers: list[int]) -> None:
        for run in map(self._program.run, numbers):
            if run.id in self._readings or self._is_inside_a_descent(run):
                continue
            unknown = [
                r
                for r in self._readings.values()
                if r.watched.loop.id == run.loop and r.kind == Kind.UNKNOWN
            ]
            recogniser = self._context.recogniser(run.id)
            hopeless = len(unknown) >= _MOST_UNKNOWN and not recogniser.exact
            reading = self._readings[run.id] = (
                recogniser.unknown if hopeless else recogniser.reading
            )
            self._observe(reading)

    def _read_defaults(self, numbers: list[int]) -> None:
        for number in numbers[:1]:
            recogniser = self._context.recogniser(number)
            trace = (recogniser.exact or recogniser.unknown).trace
            if trace.error or (trace.descent and trace.descent.rate < 0):
                self._binding.runs.append(Observed(replace(trace, own=True)))

    def _is_inside_a_descent(self, run: Run) -> bool:
        if run.parent is None:
            return False
        parent = self._readings.get(run.parent)
        inside = (
            parent.kind != Kind.UNKNOWN
            if parent
            else self._is_inside_a_descent(self._program.run(run.parent))
        )
        if inside:
            self._covered.add(run.loop)
        return inside

    def _observe(self, reading: Reading) -> None:
        trace, run, loop = reading.trace, reading.watched.run, reading.watched.loop
        observed = Observed(
            trace, reading.explanation, one_of_many=loop.id in self._program.facts.dropped
        )
        if reading.kind == Kind.RIGHT:
            assert trace.descent
            self._context.known.learn(trace.descent, trace.last)
            costs = loop_costs(self._program, reading)
            self._context.vouched |= run.called
            self._context.right_costs |= costs.through
            wrong = costs.wrong[:1]
            observed = replace(
                observed,
                trace=replace(trace, costs=[*(one for one, _ in wrong), *costs.right]),
                in_costs=next((why for _, why in wrong), None),
            )
            self._binding.coverage.entries += [
                Entry(
                    f"`{site.name}`" if site.name else "what is printed",
                    Place(loop.file, site.line),
                    Status.UNEXPLAINED,
                    Why.NOT_UNDERSTOOD,
                    "the cost",
                )
                for site in costs.unknown[:1]
            ]
        elif reading.kind in (Kind.UNKNOWN, Kind.UNRELATED):
            if not (trace.error and loop.feedback and reading.kind == Kind.UNKNOWN and run.own):
                return
            observed = Observed(replace(trace, descent=None))
        self._binding.runs.append(observed)

    def _is_open(self, loop: Loop) -> bool:
        return not any(
            r.watched.loop is loop and r.kind != Kind.UNKNOWN for r in self._readings.values()
        )

    def _is_explained(self, reading: Reading) -> bool:
        """A loop that only starts descents, as at several rates, is explained by those."""
        if reading.kind != Kind.UNKNOWN:
            return True
        inner = [
            one
            for one in self._readings.values()
            if one.watched.run.parent == reading.watched.run.id
        ]
        return bool(inner) and all(self._is_explained(one) and one.trace.steps > 1 for one in inner)

    def _of_loop(self, loop: Loop) -> Entry:
        readings = [
            one
            for one in self._readings.values()
            if one.watched.loop is loop and one.watched.run.count + bool(one.watched.run.error)
        ]
        unknown = [one for one in readings if not self._is_explained(one)]
        name = (
            "the loop"
            if loop.definition is None
            else f"the loop in {self._program.definitions[loop.definition].name}"
        )
        if is_another_model(self._program, loop.id) or (
            readings and all(one.kind == Kind.UNRELATED for one in readings)
        ):
            return Entry(name, loop.place, Status.UNRELATED, Why.ANOTHER_MODEL)
        for one in unknown[:1]:
            error = one.watched.run.error
            if error and error.kind == Trouble.UNAVAILABLE and loop.id in self._covered:
                break
            if error:
                why = Why.UNAVAILABLE if error.kind == Trouble.UNAVAILABLE else Why.RAISES
                return Entry(name, loop.place, Status.UNEXPLAINED, why, error.message)
            if loop.id not in self._covered or loop.feedback:
                return Entry(
                    name,
                    loop.place,
                    Status.UNEXPLAINED,
                    Why.OTHER_METHOD if one.explanation else Why.NO_DESCENT,
                )
        if readings or loop.id in self._covered or self._only_starts_descents(loop):
            return Entry(name, loop.place, Status.CHECKED)
        stumbles = [
            s
            for s in self._program.facts.stumbles
            if s.file == loop.file and s.line <= loop.line <= s.last_line
        ]
        if stumbles:
            return Entry(
                name, loop.place, Status.UNEXPLAINED, Why.UNAVAILABLE, stumbles[0].fault.message
            )
        return Entry(name, loop.place, Status.UNEXPLAINED, Why.NOT_RUN)

    def _only_starts_descents(self, loop: Loop) -> bool:
        inner = [
            other
            for one in self._program.family(loop.fed_by)
            for other in self._program.loops_in(one)
        ]
        return bool(inner) and all(other.id in self._covered for other in inner) and not loop.shifts

    def _of_the_script(self, wanted: list[Definition]) -> Iterator[Entry]:
        facts, program = self._program.facts, self._program
        for cell in facts.broken:
            if cell.names and not self._alone:
                yield Entry(
                    "the code",
                    Place(cell.file, cell.line),
                    Status.UNEXPLAINED,
                    Why.DOES_NOT_PARSE,
                    f" ({cell.message})",
                )
        for stumble in facts.stumbles if not self._alone else ():
            fault, place = stumble.fault, Place(stumble.file, stumble.line)
            trainers = [one for one in program.family(stumble.uses) if program.loops_in(one)]
            if stumble.follows and not stumble.imports and fault.message == facts.graphs:
                yield Entry("the code", place, Status.UNEXPLAINED, Why.UNAVAILABLE, fault.message)
                return
            if (
                trainers
                and fault.is_the_authors
                and not any(one.trace.error for one in self._binding.runs)
            ):
                yield from self._of_an_error(stumble.fault, place, trainers)

    def _of_an_error(
        self, fault: Fault, place: Place, trainers: list[Definition]
    ) -> Iterator[Entry]:
        """One in a trainer, outside its loop. Or one that kept a trainer from being called at all."""
        inside = [
            one
            for one in trainers
            for file, line in fault.stack
            if file == one.file and one.line <= line <= one.last_line
        ]
        for trainer in inside[:1]:
            records = [r for r in self._program.records(trainer, []) if r.error]
            takes_data = any(
                leaf.size > 1 for r in records for p, leaf in r.inputs.items() if "global:" not in p
            )
            if takes_data and (fault.kind == Trouble.FAULT or not any(r.runs for r in records)):
                loop = self._program.loops_in(trainer)[0].place
                self._binding.runs.append(
                    Observed(
                        Trace(
                            trainer.name,
                            loop,
                            loop,
                            None,
                            error=fault.error,
                            reaches=frozenset([trainer.place]),
                        )
                    )
                )
        if (
            not inside
            and not any(any(self._program.records(one, [])) for one in trainers)
            and len(fault.stack) <= 1
        ):
            yield Entry(
                f"the call of {trainers[0].name}",
                place,
                Status.UNEXPLAINED,
                Why.RAISES,
                fault.message,
            )
