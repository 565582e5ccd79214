"""What it means for the verdict that part of a script did not parse, or raised."""

from collections.abc import Iterator

from linreg_spec.binding.coverage import Entry, Observed, Status, Why
from linreg_spec.binding.loading.facts import Definition, Stumble
from linreg_spec.binding.loading.program import Program
from linreg_spec.laws.subject.function import Place, Trouble
from linreg_spec.laws.subject.trace import Trace
from linreg_spec.worker.survey import LIBRARIES
from linreg_spec.worker.wire import GLOBAL


def gaps(program: Program) -> Iterator[Entry]:
    facts, unexplained = program.facts, Status.UNEXPLAINED
    for cell in (cell for cell in facts.broken if cell.names or not program.definitions):
        place = Place(cell.file, cell.line)
        why = Why.UNREADABLE if cell.language else Why.DOES_NOT_PARSE
        yield Entry("the code", place, unexplained, why, cell.language or cell.message)
    for stumble in facts.stumbles:
        fault, place = stumble.fault, Place(stumble.file, stumble.line)
        if stumble.follows and not stumble.imports and fault.message == facts.graphs:
            yield Entry("the code", place, unexplained, Why.UNAVAILABLE, fault.message)
            return
        trainers = _trainers(program, stumble)
        called = any(any(program.records(one, [])) for one in trainers)
        if fault.unknown in LIBRARIES - {"plt"} and fault.kind == Trouble.FAULT and not facts.runs:
            # Its training never began, for want of an import.
            yield Entry("the script", place, unexplained, Why.RAISES, fault.message)
        elif trainers and not called and len(fault.stack) <= 1:
            name = f"the call of {trainers[0].name}"
            yield Entry(name, place, unexplained, Why.RAISES, fault.message)


def out_of_sight(program: Program) -> Iterator[Entry]:
    """Where no training was found, it may be in a loop that needs a missing package."""
    stumbles = program.facts.stumbles
    lacking = {one.fault.message for one in stumbles if one.imports}
    for one in [one for one in stumbles if one.repeats and one.fault.message in lacking][:1]:
        place = Place(one.file, one.line)
        yield Entry("the code", place, Status.UNEXPLAINED, Why.UNAVAILABLE, one.fault.message)


def crashes(program: Program) -> Iterator[Observed]:
    """In a trainer that was given its data, and outside its loop."""
    for stumble in program.facts.stumbles:
        fault = stumble.fault
        for trainer in _trainers(program, stumble):
            lines = [line for file, line in fault.stack if file == trainer.file]
            inside = any(trainer.line <= line <= trainer.last_line for line in lines)
            records = [one for one in program.records(trainer, []) if one.error and inside]
            given = [leaf for r in records for p, leaf in r.inputs.items() if GLOBAL not in p]
            before_it_ran = not any(record.runs for record in records)
            if any(leaf.size > 1 for leaf in given) and (
                before_it_ran or fault.kind == Trouble.FAULT
            ):
                loop, reaches = program.loops_in(trainer)[0].place, frozenset([trainer.place])
                yield Observed(
                    Trace(trainer.name, loop, loop, None, error=fault.error, reaches=reaches)
                )
                return


def _trainers(program: Program, stumble: Stumble) -> list[Definition]:
    used = program.family(stumble.uses) if stumble.fault.is_the_authors else []
    return [one for one in used if program.loops_in(one)]
