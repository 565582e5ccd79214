"""One check from end to end: run the program, bind it, run the laws, and reach a verdict."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from linreg_spec.binding.binder import Binder
from linreg_spec.binding.declared import bind_declared
from linreg_spec.binding.loading.channel import Broken, Channel, Driver, InProcess, Worker
from linreg_spec.binding.loading.facts import Greeting
from linreg_spec.binding.loading.process import split_command
from linreg_spec.binding.loading.program import Program
from linreg_spec.binding.loading.target import Target, as_others_run_it, locate
from linreg_spec.checking import verdict
from linreg_spec.checking.adapter import adapter
from linreg_spec.checking.curves import curves
from linreg_spec.checking.findings import Examined, Findings
from linreg_spec.checking.own_data import OwnData
from linreg_spec.checking.own_runs import OwnRuns
from linreg_spec.checking.replay import Replay
from linreg_spec.checking.runner import Runner
from linreg_spec.checking.settings import Settings
from linreg_spec.diagnosis.explaining import Locate
from linreg_spec.diagnosis.phrases import reword
from linreg_spec.errors import UsageError
from linreg_spec.laws.subject.describing import hold
from linreg_spec.laws.subject.function import Place
from linreg_spec.numerics.precision import PRECISIONS
from linreg_spec.numerics.scikit_learn import solve, solve_or_recall
from linreg_spec.results import Conversation, Outcome, Report, Verdict
from linreg_spec.worker.isolation import borrowed_generators
from linreg_spec.worker.wire import Message

REFERENCE = "linreg_reference"
_REFERENCE_ESTIMATOR = {"predict": "linreg_reference.estimator:GradientDescentRegressor"}
_MOST_SCRIPTS = 2


@dataclass(frozen=True)
class Session:
    settings: Settings = field(default_factory=Settings)
    data: OwnData | None = None
    replay: Replay | None = None
    progress: Callable[[str], None] | None = None
    mends: bool = True
    """Otherwise it looks for a fix only where one would change the verdict."""

    def check_target(self, text: str) -> Report:
        """A file, a notebook or a module, in a worker process."""
        try:
            target = locate(text)
        except (UsageError, OSError) as error:
            return self._report(text, summary=getattr(error, "strerror", None) or str(error))
        return self._check(text, self._channel(target), target)

    def check_program(self, command: str) -> Report:
        try:
            words = split_command(command)
        except ValueError as error:
            raise UsageError(f"--exec: {error}") from None
        if not words:
            raise UsageError("--exec needs a command")
        return self._check(command, Driver(words, self.settings.timeout), None)

    def check_objects(self, name: str, target: Any, roles: dict[str, Any]) -> Report:
        """A live module, class or functions, in this process."""
        with borrowed_generators():
            return self._check(name, InProcess(target, roles, self.load()), None)

    def replaying(self, replay: Replay) -> "Session":
        saved = {name: value for name, value in replay.options.items() if value}
        return replace(self, replay=replay, settings=replace(self.settings, **saved))

    def load(self) -> Message:
        settings = self.settings
        nothing: Message = {"module": None, "path": None, "only": None, "sources": {}, "roots": []}
        given = {
            key: getattr(settings, key) for key in ("roles", "arguments", "timeout", "network")
        }
        return nothing | given | {"folder": os.getcwd()}

    def _channel(self, target: Target) -> Channel:
        load, settings = self.load() | target.request(), self.settings
        if target.language:
            from linreg_spec.binding.loading.interpreter import Interpreter

            return Interpreter(target, load, settings.environment)
        if target.module == REFERENCE:
            load["roles"] = _REFERENCE_ESTIMATOR | load["roles"]
        return Worker(load, settings.python, settings.environment)

    def _report(self, name: str, summary: str = "") -> Report:
        options = {
            key: getattr(self.settings, key) for key in ("strict", "precision", "seed", "examples")
        }
        return Report(name, summary=summary, options=options)

    def _check(self, name: str, channel: Channel, target: Target | None) -> Report:
        try:
            with closing(channel), ExitStack() as others, np.errstate(all="ignore"):
                examined = self._examine(name, channel, target)
                examined = self._through_a_script(examined, others) or examined
                self._complete(examined)
                return examined.report
        except Broken as broken:
            report = self._report(name, broken.reason)
            if broken.request or broken.stderr:
                report.conversation = Conversation(broken.request, broken.reply, broken.stderr)
            return report

    def _through_a_script(self, alone: Examined, workers: ExitStack) -> Examined | None:
        """A module that trains nothing by itself may be understood as some script uses it."""
        report, target = alone.report, alone.found.target
        if report.verdict != Verdict.NOT_CHECKED or not target or alone.found.facts.runs:
            return None
        for used in islice(as_others_run_it(target), _MOST_SCRIPTS):
            with suppress(Broken):
                worker = workers.enter_context(closing(self._channel(used)))
                other = self._examine(report.target, worker, used)
                if other.found.facts.runs and _tells_as_much(other.report, report, used):
                    return other
        return None

    @contextmanager
    def examining(self, target: Target) -> Iterator[Examined]:
        """A mended file, on other examples than those that its faults were found on."""
        fresh = Session(replace(self.settings, seed=self.settings.seed + 1, examples=0))
        with closing(self._channel(target)) as worker:
            yield fresh._examine(target.module, worker, target)

    def _examine(self, name: str, channel: Channel, target: Target | None) -> Examined:
        report, settings, place = self._report(name), self.settings, _locator(target)
        precision = PRECISIONS.get(settings.precision)
        if type(channel) is Driver:
            program, binding = None, bind_declared(channel, precision)
        else:
            program = Program(channel)
            if program.facts.refusal:
                raise Broken(program.facts.refusal)
            binding = Binder(program, precision, alone=bool(target and target.only)).bind(
                settings.arguments
            )
        functions = [hold(function, settings.required) for function in binding.functions]
        runner = Runner(
            functions,
            OwnRuns(binding.runs, place, settings.required),
            settings,
            place,
            # Only the fixed pool's questions come again.
            solve if settings.examples or self.data else solve_or_recall,
        )
        laws = [law for law in settings.catalogue.values() if settings.selects(law.id)]
        if self.replay:
            runner.extra, runner.only_extra = self.replay.examples, True
            laws = [law for law in laws if law.id in self.replay.laws]
        elif self.data:
            runner.extra = self.data.examples
        if functions or binding.runs:
            report.laws = runner.run(laws, self.progress or (lambda name: None))
        found = Findings(binding, program.facts if program else Greeting(), target, runner)
        verdict.conclude(report, found, settings)
        return Examined(report, found, program)

    def _complete(self, examined: Examined) -> None:
        report, found, program = examined.report, examined.found, examined.program
        settings, target, runner = self.settings, found.target, found.runner
        functions, binding = runner.functions, found.binding
        if not runner.is_stuck:
            report.curves = curves(functions)
        is_whole = not (self.replay or settings.laws or runner.is_stuck)
        is_wanted = report.verdict == Verdict.NOT_CHECKED or (self.mends and not report.conforms)
        if is_whole and is_wanted and found.facts.reruns:
            self._mend(examined)
        if self.data and report.laws:
            report.advice = list(
                self.data.advice(functions, found.descents, report.conforms and not settings.laws)
            )
        if target and target.language:
            reword(report, target.language)
        elif program and target and report.verdict == Verdict.NOT_CHECKED:
            report.adapter = adapter(target.module, program, binding)

    def _mend(self, examined: Examined) -> None:
        from linreg_spec.checking.mending import blame
        from linreg_spec.checking.mending.mender import Mender

        report, found = examined.report, examined.found
        try:
            mended = Mender(self, examined, 6 * self.settings.timeout).mended()
        except Exception as error:
            # The verdict stands without it.
            mended = None
            report.notes.append(f"the search for a fix failed: {error!r}")
        if mended:
            blame.settle(report, found, mended)
            verdict.conclude(report, found, self.settings)
            report.parts = blame.parts(report, found, mended)


def _tells_as_much(report: Report, than: Report, target: Target) -> bool:
    """A fault in the script that ran it is not the target's."""
    assert target.path
    spans = [failure.span for _, failure in report.failures("error")]
    is_its_own = all(span and span.file == target.path.name for span in spans)
    passes = report.counts[Outcome.PASSED] >= than.counts[Outcome.PASSED]
    return is_its_own and (passes or report.verdict != Verdict.NOT_CHECKED)


def _locator(target: Target | None) -> Locate:
    def located(place: Place | None) -> str:
        if place is None:
            return ""
        source = target.sources.get(place.file) if target else None
        where = source.place(place.line) if source else f"line {place.line}"
        elsewhere = not target or place.file != str(target.path)
        # A kernel keeps each cell under a made-up name.
        return (
            f"{Path(place.file).name}, {where}"
            if elsewhere and os.path.isfile(place.file)
            else where
        )

    return located
