"""Find a fix, and prove it: the mended file must pass the whole check, on fresh examples."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Protocol

from linreg_spec.binding.channel import Broken
from linreg_spec.binding.coverage import Why
from linreg_spec.binding.descents import Kind
from linreg_spec.binding.facts import Site
from linreg_spec.binding.hints import Hint, hint
from linreg_spec.binding.plan import Plan, plan_of
from linreg_spec.binding.predictions import Predicting
from linreg_spec.binding.program import Program
from linreg_spec.binding.target import Target
from linreg_spec.checking import intent
from linreg_spec.checking.findings import Examined
from linreg_spec.diagnosis import slips
from linreg_spec.diagnosis.code import Code
from linreg_spec.diagnosis.drafting import Manuscript
from linreg_spec.diagnosis.fixing import MOST_EDITS, Fixer, Tries
from linreg_spec.diagnosis.goals import (
    CostGoal,
    EpochGoal,
    FreshGoal,
    Goal,
    LawGoal,
    MethodGoal,
    Rerun,
    StepsGoal,
    StopGoal,
)
from linreg_spec.laws import formulas
from linreg_spec.laws.law import MUST, Property
from linreg_spec.laws.subject.function import Answered, Function
from linreg_spec.laws.subject.roles import Role
from linreg_spec.numerics.problem import Example
from linreg_spec.results import Change, Outcome, Report, Verdict
from linreg_spec.worker.wire import GLOBAL

_MOST_TRIES, _MOST_PROOFS, _MOST_UNSCORED = 6000, 6, 3
_OF_RIGHT_STEPS = (Why.IGNORES, Why.BATCH_SIZE, Why.STOPS_EARLY, Why.BACKWARDS)


class Examiner(Protocol):
    def examining(self, target: Target) -> AbstractContextManager[Examined]: ...


@dataclass(frozen=True)
class Mended:
    changes: list[Change]
    last: Report
    reports: list[Report]
    """Of the file on the way, with some of its faults mended."""


class Mender:
    def __init__(self, examiner: Examiner, first: Examined, seconds: float) -> None:
        self._examiner, self._first = examiner, first
        self._tries, self._proofs = Tries(_MOST_TRIES, seconds), _MOST_PROOFS
        self._tried: set[str] = set()

    def mended(self) -> Mended | None:
        target = self._first.found.target
        assert target
        with suppress(Broken, SyntaxError, RecursionError):
            return self._mend(self._first, Manuscript.of(target))
        return None

    def _mend(self, examined: Examined, manuscript: Manuscript) -> Mended | None:
        for draft in self._drafts(examined, manuscript):
            if draft.text in self._tried or not (target := draft.target()):
                continue
            self._tried.add(draft.text)
            self._proofs -= 1
            with suppress(Broken), self._examiner.examining(target) as after:
                if after.report.conforms and self._is_fair(examined, draft, after):
                    return Mended(draft.changes(), after.report, [])
                # The gain may be a false trail, so it cannot have all the tries.
                with self._tries.halved():
                    if _has_gained(examined, after) and (rest := self._mend(after, draft)):
                        return replace(rest, reports=[after.report, *rest.reports])
            if self._proofs <= 0 or self._tries.are_late:
                break
        return None

    def _is_fair(self, before: Examined, draft: Manuscript, after: Examined) -> bool:
        raised = bool(_raising(self._first, None))
        if not intent.is_kept(self._first, after, raised):
            return False
        # A script goes on past a line that raises, so a fix could drop one in that way.
        if any(draft.lines[line - 1] not in draft.first for line in _raising(after, draft.file)):
            return False
        if not intent.suits_any_data(draft.changes(), after):
            return False
        unknown = (
            one for one in (self._first, before) if one.report.verdict == Verdict.NOT_CHECKED
        )
        return raised or all(intent.shows_a_slip(one, draft.changes(), after) for one in unknown)

    def _drafts(self, examined: Examined, manuscript: Manuscript) -> Iterator[Manuscript]:
        most, code = MOST_EDITS - len(manuscript.reasons), Code(manuscript.text)
        if most <= 0 or self._proofs <= 0 or self._tries.are_late:
            return
        # No goal can score these, since they are outside what is run again.
        lines = _raising(examined, manuscript.file)
        doubts = {one.why for one in examined.found.binding.coverage.entries}
        # Wrong results are not the work of a misspelling.
        raises = all(failure.error for _, failure in examined.report.failures("error")[:1])
        for edits in (
            slips.misspellings(code, lines) if lines and raises else (),
            slips.of_sizes(code, _sizes(examined), lines if raises else ()),
            slips.of_pairs(code) if Why.MIXES_ROWS in doubts else (),
            slips.of_draws(code, _missing_rows(examined)),
            slips.of_zeros(code) if Why.NO_ONES in doubts else (),
        ):
            for edit in sorted(edits, key=lambda one: one.cost)[:_MOST_UNSCORED]:
                yield manuscript.edited(slice(None), edit)
        fixer = Fixer(manuscript.file, code, self._tries, _sound(examined))
        yield from map(manuscript.with_draft, fixer.drafts(_distinct(_goals(examined)), most))


def _goals(examined: Examined) -> Iterator[Goal]:
    program, binding, runner = examined.watched, examined.found.binding, examined.found.runner
    faults = [one for one in runner.faults if one.law.level == MUST and not one.is_fatal]
    bound = {(one.role, one.name): one for one in runner.functions[::-1]}
    for fault in faults[:2]:
        # One that failed in a call of its author's stands for that call.
        function = (
            bound[fault.function.role, fault.function.name]
            if isinstance(fault.function.caller, Answered)
            else fault.function
        )
        yield from _of_function(program, function, fault.law.check, fault.example)
    for one in runner.own_runs.failed if not faults else ():
        if one.run is not None and one.in_costs and one.trace.descent:
            sites = (
                s for s in program.run(one.run).sites if s.line == one.trace.costs[0].place.line
            )
            yield from _of_cost(program, one.run, next(sites), sure=True)
        elif one.run is not None and one.trace.threshold and not one.in_steps:
            with suppress(LookupError):
                yield StopGoal(Rerun(program, one.run), one.trace.steps)
            yield from _of_run(program, one.run)
        elif one.run is not None:
            yield from _of_run(program, one.run)
    if not faults and not runner.own_runs.failed:
        in_doubt = any(one.why in _OF_RIGHT_STEPS for one in binding.coverage.entries)
        runs = binding.doubted_runs + [
            one.run for one in binding.runs if in_doubt and one.run is not None
        ]
        # An epoch is run again as a part of the loop around it.
        epochs = {
            n
            for n in runs
            if program.run(n).parent in runs and program.loops[program.run(n).loop].indexed
        }
        for run in [number for number in dict.fromkeys(runs) if number not in epochs][:2]:
            yield from _of_run(program, run)
        for run, site in binding.doubted_costs[:1]:
            yield from _of_cost(program, run, site, sure=False)
    failing = {(one.function.name, one.function.conventions.domain.columns) for one in faults}
    # Such a function is right, and to swap the two in it would only hide the slip in its caller.
    misled = {one.place for one in binding.coverage.entries if one.why == Why.SWAPPED}
    for function in (one for one in binding.doubted if one.place not in misled):
        other_width = (function.name, function.conventions.domain.columns) not in failing
        blamed = any(function.name == name for name, _ in failing)
        if other_width and (blamed or not (faults or runner.own_runs.failed)):
            for goal in _of_function(program, function, formulas.is_right, None):
                goal.sure = blamed or function.role != Role.COST
                yield goal


def _distinct(goals: Iterator[Goal]) -> Iterator[Goal]:
    """Two failures of one loop or function, at one width, set the same goal."""
    seen = set()
    for goal in goals:
        if (key := (type(goal), goal.subject)) not in seen:
            seen.add(key)
            yield goal


def _of_cost(program: Program, number: int, site: Site, sure: bool) -> Iterator[Goal]:
    with suppress(LookupError):
        rerun = Rerun(program, number)
        if (again := rerun.recogniser.exact) and again.trace.descent:
            yield CostGoal(rerun, again.trace.descent, site, sure)


def _of_run(program: Program, number: int) -> Iterator[Goal]:
    with suppress(LookupError):
        rerun = Rerun(program, number)
        recogniser, reading = rerun.recogniser, rerun.recogniser.reading
        descent = reading.trace.descent
        if recogniser.exact and not (reading.guess and reading.guess.defies_the_names):
            if reading.guess and descent and descent.walk and descent.walk.epochs:
                yield EpochGoal(rerun, reading.guess, descent)
            if reading.trace.steps == 1 or reading.trace.threshold:
                yield StopGoal(rerun, reading.trace.steps)
            return
        # Such a loop could be made plain only by cancelling what else it is given.
        named = (one for one in recogniser.best_guesses(8) if one.is_as_named)
        guesses = [reading.guess, *named] if reading.guess else []
        is_open = reading.kind == Kind.UNKNOWN and guesses
        if is_open and all(map(reading.watched.reads_more_than, guesses)):
            return
        is_other = bool(descent and descent.walk) or recogniser.walks.go_by_rows
        if not is_other:
            yield StepsGoal(rerun)
        with suppress(LookupError):
            goal = MethodGoal(rerun)
            goal.share = 1 if is_other or recogniser.has_other_means else 0.2
            yield from [goal] * (is_other or goal.picks_rows or recogniser.has_other_means)
        if is_other:
            plain = StepsGoal(rerun)
            # A loop that steps for each row is seldom meant for batch descent.
            plain.share = 0.2 if descent and recogniser.walks.are_epochs(descent.problem) else 1
            yield plain
        # A mistake that accounts for each batch's step has shown θ already.
        if not (descent and descent.walk and reading.explanation):
            yield FreshGoal(rerun)


def _of_function(
    program: Program, function: Function, check: Property, example: Example | None
) -> Iterator[Goal]:
    if isinstance(function.caller, Predicting):
        own = [one for one in program.definitions if one.place in (function.reaches or ())]
        yield LawGoal(function, check, example, own)
    if not isinstance(function.caller, Plan) or function.conventions.penalty:
        return
    record = plan_of(function).record
    steps = [
        goal for run in record.runs[: function.role == Role.FIT] for goal in _of_run(program, run)
    ]
    family = program.family({record.definition, *record.called})
    owner = program.definitions[record.definition].owner
    more = [
        d
        for d in program.definitions
        if owner
        and d.owner == owner
        and (
            d.short_name == "__init__"
            or d.place == function.place
            or (function.predicts and "predict" in d.short_name)
        )
    ]
    definitions = program.family(one.id for one in chain(family, more))
    yield from steps
    if not steps:
        loops = [
            program.loops[program.run(run).loop] for run in record.runs[: function.role == Role.FIT]
        ]
        feeding = {number for loop in loops for number in loop.fed_by}
        # A helper that its right steps are made of may also give the cost.
        suspects = sorted(definitions, key=lambda one: one.id not in feeding)
        # Steps that are right on its author's data may be wrong on wider.
        spared = frozenset().union(*(loop.feeds for loop in loops if function.resembles))
        yield LawGoal(function, check, example, suspects, spared)


def _sound(examined: Examined) -> set[int]:
    runner = examined.found.runner
    failing = {one.function.place for one in runner.faults if one.law.level == MUST}
    places = {one.place for one in runner.checked if one.role != Role.FIT} - failing
    return {one.id for one in examined.watched.definitions if one.place in places}


def _raising(examined: Examined, file: str | None) -> set[int]:
    """The lines at which the author's code raised."""
    found = examined.found
    errors = [one.error for one in found.runner.faults] + [
        one.trace.error for one in found.binding.runs
    ]
    places = [(one.place.file, one.place.line) for one in errors if one and one.place]
    faults = [one.fault for one in found.facts.stumbles if one.fault.exception in _OF_NAMES]
    places += [place for fault in faults for place in fault.stack[-1:]]
    return {line for path, line in places if file in (None, path)}


def _missing_rows(examined: Examined) -> set[int]:
    """The lines of the loops whose steps are right, and leave some rows out."""
    found = examined.found
    places = {one.place for one in found.binding.coverage.entries if one.why == Why.BATCH_SIZE}
    failed = (one for one in found.runner.own_runs.failed if not (one.in_steps or one.in_costs))
    places |= {one.trace.loop for one in failed if one.trace.descent and one.trace.descent.walk}
    loops = (loop for loop in found.facts.loops if loop.place in places)
    return {line for loop in loops for line in range(loop.line, loop.last_line + 1)}


def _sizes(examined: Examined) -> set[str]:
    """The globals that a failing function reads, and that hold a count."""
    plans = (one.function.caller for one in examined.found.runner.faults if one.law.level == MUST)
    inputs = (item for one in plans if isinstance(one, Plan) for item in one.record.inputs.items())
    return {
        leaf.name
        for path, leaf in inputs
        if path.startswith(GLOBAL)
        and leaf.size == 1
        and hint(leaf.name) not in (Hint.COUNT, Hint.RATE)
    }


_OF_NAMES = ("NameError", "AttributeError", "TypeError")


def _has_gained(before: Examined, after: Examined) -> bool:
    def standing(one: Examined) -> tuple[int, set[str]]:
        failures = {failure.diagnosis.summary for _, failure in one.report.failures("error")}
        return one.report.counts[Outcome.PASSED], failures or {one.report.summary}

    (passed, failures), (passed_now, failures_now) = standing(before), standing(after)
    # To be no longer understood is no gain.
    least = passed + (after.report.verdict == Verdict.NOT_CHECKED != before.report.verdict)
    # Nor is a crash that the edit brought in.
    if _raising(after, None) and not _raising(before, None) and not passed:
        return False
    return not after.report.conforms and passed_now >= least and failures != failures_now
