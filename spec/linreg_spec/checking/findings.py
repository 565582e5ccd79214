"""What a check found besides the laws' results, in the words of the report."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from linreg_spec.binding.coverage import Binding, Entry, Status, Why
from linreg_spec.binding.loading.facts import Definition, Greeting, Loop
from linreg_spec.binding.loading.program import Program
from linreg_spec.binding.loading.source import Source
from linreg_spec.binding.loading.target import Target
from linreg_spec.checking.runner import Runner
from linreg_spec.laws import LAWS, hygiene
from linreg_spec.laws.conventions import results_are_not_rounded
from linreg_spec.laws.subject.describing import describe
from linreg_spec.laws.subject.function import Function, Place
from linreg_spec.laws.subject.roles import Role
from linreg_spec.laws.subject.trace import Trace
from linreg_spec.methods import conventions as listed
from linreg_spec.methods.method import Method
from linreg_spec.results import Bound, Report, Span

_MOST_NOTES = 3
_ON_ANY_INPUT = (hygiene.recorded_steps_stay, hygiene.reads_its_parameters, results_are_not_rounded)


@dataclass(frozen=True)
class Findings:
    binding: Binding
    facts: Greeting
    target: Target | None
    runner: Runner

    @property
    def descents(self) -> list[Trace]:
        """The first of its own runs of each loop."""
        traces = [one.trace for one in self.binding.runs if one.trace.descent]
        ranked = sorted(traces, key=lambda trace: trace.own)[::-1]
        return sorted(
            {trace.loop: trace for trace in ranked[::-1]}.values(),
            key=lambda trace: trace.loop.line,
        )

    def at(self, entry: Entry) -> str:
        return f"{entry.name} ({self.runner.locate(entry.place)})".removesuffix(" ()")

    def trainers_of(self, trace: Trace) -> list[Function]:
        """Those that stand for a run. A loop at the top level has none."""
        trainers = [one for one in self.runner.functions if one.role == Role.FIT]
        holders = {one.place for one in self.facts.definitions if _holds(one, trace.loop)}
        return [one for one in trainers if holders & (one.reaches or frozenset())]

    def span(self, place: Place | None, whole: bool = True) -> Span | None:
        """With `whole`, of all the definition or loop that starts there."""
        target = self.target
        if not (place and target and target.path and place.file in self._lengths):
            return None
        source = target.sources.get(place.file, Source())
        blocks: list[Definition | Loop] = [*self.facts.definitions, *self.facts.loops]
        length = max((one.last_line - one.line for one in blocks if one.place == place), default=0)
        cell, line = source.cell_and_line(place.line)
        file = os.path.relpath(place.file, target.path.parent)
        return Span(file, cell, line, line + length * whole)

    def span_named(self, located: str) -> Span | None:
        lines = (Place(file, n + 1) for file, count in self._lengths.items() for n in range(count))
        place = next((one for one in lines if self.runner.locate(one) == located), None)
        return self.span(place, whole=False)

    @cached_property
    def _lengths(self) -> dict[str, int]:
        """Of the author's own files, in lines."""
        texts = dict(self.target.texts) if self.target else {}
        for file, source in self.target.sources.items() if self.target else ():
            texts[file] = "\n".join(cell[0].text for cell in source.cells)
        return {file: text.count("\n") + 1 for file, text in texts.items()}

    def is_remote(self, law: str) -> bool:
        """Whether a warning is about an input or a use that the program does not have."""
        if self.runner.settings.laws or self.runner.only_extra or law not in LAWS:
            return False
        if law == hygiene.arguments_stay.id:
            # A changed θ matters once another run starts from it.
            traces = [one.trace for one in self.binding.runs if one.trace.own]
            return not any(
                later.descent and np.array_equal(later.descent.problem.theta, earlier.last)
                for earlier, later in pairwise(traces)
                if earlier.last is not None
            )
        return bool(LAWS[law].about) and LAWS[law] not in _ON_ANY_INPUT

    def bindings(self) -> Iterator[Bound]:
        functions = self.runner.functions
        yield from map(self._bound, sorted(functions, key=lambda one: list(Role).index(one.role)))
        for trace in self.descents:
            stood_for = bool(self.trainers_of(trace))
            if trace.own or not stood_for:
                yield self._run(trace, stood_for)

    def _run(self, trace: Trace, stood_for: bool) -> Bound:
        """Its conventions are left to the trainer that stands for it, if one does."""
        descent = trace.descent
        assert descent
        named = {"gradient": descent.gradient.name, "precision": descent.precision.dtype}
        named |= {"cost": trace.costs[0].scale.name} if trace.costs else {}
        call = f"{trace.name}, {_count(trace.steps, 'step')} at the rate {descent.rate:g}"
        size = f"{_count(descent.problem.m, 'row')} and {_count(descent.problem.n, 'parameter')}"
        data = f"{'its own run' if trace.own else 'a run on made-up data'}, on {size}"
        place = self.runner.locate(trace.loop)
        role = "run" if stood_for else Role.FIT
        if (method := self.method_of(trace.loop)).parts:
            named["method"] = str(method)
        methods = self._names(method, [trace])
        return Bound(role, trace.name, place, call, data, {} if stood_for else named, methods)

    def method_of(self, loop: Place) -> Method:
        """The fullest that it was seen to take, and its author's own where that is as full."""
        traces = sorted((one.trace for one in self.binding.runs), key=lambda trace: not trace.own)
        methods = [one.descent.method for one in traces if one.descent and one.loop == loop]
        return max(methods, key=lambda method: len(method.parts), default=Method(1))

    def _names(self, method: Method, traces: Sequence[Trace]) -> list[str]:
        loops = {trace.loop for trace in traces}
        expands = any(one.trace.expansion and one.trace.loop in loops for one in self.binding.runs)
        return [part.name for part in method.parts] + ["polynomial"] * expands

    def _bound(self, function: Function) -> Bound:
        conventions = function.found or function.conventions
        named = describe(function, conventions)
        if not function.resembles:
            # The rest cannot be told from wrong results.
            named = {name: named[name] for name in ("cost", "gradient") if name in named}
        if named.get("scaling") == "none":
            del named["scaling"]
        if decimals := conventions.decimals:
            named["precision"] = f"{conventions.precision.dtype}, rounded to {decimals} decimals"
        layout = function.layout if function.repeatable else "on its own calls alone"
        place = self.runner.locate(function.place)
        own = [t for t in self.descents if any(map(function.same_as, self.trainers_of(t)))]
        method = self.method_of(own[0].loop) if own else Method(1, penalty=conventions.penalty)
        methods = self._names(method, own)
        return Bound(
            function.role, function.name, place, function.signature, layout, named, methods
        )

    def assumptions(self) -> Iterator[str]:
        if self.target and self.target.script and (script := self.target.script.path):
            yield f"it is used as {script.name} uses it, so that was run"
        for path in self.facts.python_2:
            name = (
                "it"
                if self.target and path == str(self.target.path)
                else self.runner.locate(Place(path, 1)).partition(",")[0]
            )
            yield f"{name} is Python 2, and was converted; / divides as it does there"
        yield from self.facts.assumptions
        for name, path in self.facts.found.items():
            where = "the one beside the code" if path == name else path
            yield f"{name} is not at the path that the code gives, so {where} was read"

    def notes(self) -> Iterator[str]:
        for function in self.runner.functions:
            yield from _limits(function) if function.role == Role.FIT else ()
        yield from self.runner.own_runs.notes
        for trace in self.descents:
            if trace.cut and trace.own:
                place = self.runner.locate(trace.loop)
                yield f"the long run of {trace.name} ({place}) was ended early"
        for entry in self.binding.coverage.having(Status.UNEXPLAINED)[1:]:
            yield f"{self.at(entry)} was not checked: {entry.reason}"
        for entry in self.binding.coverage.having(Status.UNRELATED):
            if entry.why != Why.NONE:
                yield f"{self.at(entry)} was set aside: {entry.reason}"
        causes = [one for one in self.facts.stumbles if not (one.follows or one.imports)]
        for stumble in causes[:_MOST_NOTES]:
            place = self.runner.locate(Place(stumble.file, stumble.line))
            yield f"the script went on past {place}: {stumble.fault.message}"


def _holds(definition: Definition, place: Place) -> bool:
    return definition.file == place.file and definition.line <= place.line <= definition.last_line


@dataclass(frozen=True)
class Examined:
    """One check, while its worker lives."""

    report: Report
    found: Findings
    program: Program | None

    @property
    def watched(self) -> Program:
        assert self.program
        return self.program


def _count(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _limits(trainer: Function) -> Iterator[str]:
    conventions, name = trainer.conventions, trainer.name
    if rate := conventions.rate:
        yield f"the rate of {name} is hard-coded ({rate:g}), so no other rate was checked"
    if not trainer.takes("max_iterations"):
        yield f"{name} takes no iteration count, so only its final θ and its history were checked"
    if (fewest := conventions.fewest_steps) > 1:
        yield f"{name} raises an error for a small count, so it was run for {fewest} steps or more"
    if conventions.start == listed.VARIES:
        yield f"the start of {name} varies from call to call, so only where it ends was checked"
    unlisted = conventions.stop.kind == listed.UNLISTED
    if unlisted and trainer.takes("threshold") and trainer.resembles:
        yield f"the stop rule of {name} is not on the list, so its stopping step was not checked"
