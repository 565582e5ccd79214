"""What a fix must achieve: a goal for each thing that failed or was not understood."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from linreg_spec.binding.calls.plan import Plan, plan_of
from linreg_spec.binding.conventions import identify
from linreg_spec.binding.coverage import Why
from linreg_spec.binding.definitions.predictions import Predicting
from linreg_spec.binding.loading.facts import Site
from linreg_spec.binding.loading.program import Program
from linreg_spec.binding.runs.descents import Kind, Recogniser
from linreg_spec.checking.findings import Examined
from linreg_spec.diagnosis.fixes.goals import ONE_USUAL_EDIT, Goal, LawGoal
from linreg_spec.diagnosis.fixes.reruns import STEPS, Rerun
from linreg_spec.diagnosis.fixes.run_goals import CostGoal, EpochGoal, StopGoal
from linreg_spec.diagnosis.fixes.step_goals import FreshGoal, MethodGoal, StepsGoal
from linreg_spec.laws import formulas, training
from linreg_spec.laws.law import MUST, Property
from linreg_spec.laws.subject.function import Answered, Function
from linreg_spec.laws.subject.roles import DESCENDING, Arguments, Role
from linreg_spec.numerics.probes import probes
from linreg_spec.numerics.problem import Example

_OF_RIGHT_STEPS = (Why.IGNORES, Why.BATCH_SIZE, Why.STOPS_EARLY, Why.ONE_PASS, Why.BACKWARDS)
_OF_THRESHOLDS = (
    training.a_large_threshold_stops_it.check,
    training.a_small_threshold_brings_it_near.check,
    training.arriving_stops_it.check,
)


def goals_for(examined: Examined) -> Iterator[Goal]:
    """Two failures of one loop or function, at one width, set the same goal."""
    seen = set()
    for goal in _goals(examined):
        if (key := (type(goal), goal.subject)) not in seen:
            seen.add(key)
            yield goal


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
        for goal in _of_function(program, function, fault.law.check, fault.example):
            if fault.law.check in _OF_THRESHOLDS:
                goal.dearest, goal.is_of_a_stop = ONE_USUAL_EDIT, True
            yield goal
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
        first = {program.run(n).loop: n for n in runs[::-1] if n not in epochs}
        for run in sorted(first.values(), key=runs.index)[:2]:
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
                goal.sure = blamed or function.role in DESCENDING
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
        named = (one for one in recogniser.guessing.best(8) if one.is_as_named)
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
            if is_other or goal.picks_rows or recogniser.has_other_means:
                yield goal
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
    steps = [goal for run in _telling_runs(program, function) for goal in _of_run(program, run)]
    if check in _OF_THRESHOLDS:
        # Its stop rule may have ended the run before any step showed.
        steps, check = [goal for goal in steps if not goal.is_of_steps], _and_stops(check)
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


def _telling_runs(program: Program, function: Function) -> list[int]:
    """A trainer's first. Its own data may hide a slip, as centred data does in an intercept."""
    plan = plan_of(function)
    runs = plan.record.runs[: function.role == Role.FIT]
    if not runs or function.resembles or not Recogniser(program, program.run(runs[0])).plain:
        return runs
    problem = probes(function.conventions.domain)[0]
    args: Arguments = {"X": problem.X, "y": problem.y, "theta": problem.theta}
    args |= {"alpha": identify.RATE, "max_iterations": 2 * STEPS, "threshold": 0.0}
    number = plan.outcome(function, args, None, keep=True).record
    return runs if number is None else program.record(number).runs[:1]


def _and_stops(check: Property) -> Property:
    """A rule that never holds would cure any stop that comes too soon."""
    return lambda *given: chain(check(*given), training.a_large_threshold_stops_it.check(*given))
