"""What a program's steps are made of, so that it can be compared with itself after an edit."""

from contextlib import suppress
from functools import cached_property

from linreg_spec.binding.coverage import Status, Why
from linreg_spec.binding.hints import PARAMETERS, Hint, hint
from linreg_spec.binding.loading.facts import Leaf, Run
from linreg_spec.binding.loading.program import PLAIN
from linreg_spec.binding.runs.snapshots import Watched
from linreg_spec.checking.findings import Examined
from linreg_spec.diagnosis.fixes.drafting import Manuscript
from linreg_spec.diagnosis.fixes.reruns import Rerun
from linreg_spec.laws.attempt import judged
from linreg_spec.laws.runs import does_not_diverge
from linreg_spec.laws.subject.roles import DESCENDING
from linreg_spec.methods.method import Method
from linreg_spec.worker.flow import last_part

# A slip may bring these in. To take out any other would be to change the author's method.
ARITHMETIC = PLAIN | {"square", "Pow", "BitXor", "Mod", "median", "abs"}
_MOST_RUNS = 8


class Means:
    def __init__(self, examined: Examined) -> None:
        self.examined, self.program, binding = examined, examined.watched, examined.found.binding
        loops = self.program.loops
        callees = self.program.family(number for loop in loops for number in loop.fed_by)
        self.all_operations = self.program.operations(callees).union(*(p.operations for p in loops))
        self.operations = self.all_operations - ARITHMETIC
        self.feeding = {last_part(name) for loop in loops for name in loop.feeds}
        self.feeding = self.feeding.union(*(one.attributes for one in callees))
        self.inputs = {last_part(name) for loop in loops for name in loop.feeds - loop.changed}
        """Of the variables that feed its steps, those that no loop sets."""
        self.problems = [one.problem for one in binding.descents]
        self.methods = [one.method for one in binding.descents]
        self.parts = {part.name for one in self.methods for part in one.parts} - {"stochastic"}

    @property
    def own_methods(self) -> list[Method]:
        traces = (one.trace for one in self.examined.found.binding.runs)
        return [one.descent.method for one in traces if one.descent and one.own]

    @property
    def diverging(self) -> set[str]:
        """The trainers and loops whose steps are right, and all of whose own runs diverge."""
        traces = (one.trace for one in self.examined.found.binding.runs if not one.in_steps)
        own = [one for one in traces if one.own and one.descent and one.last is not None]
        sound = {one.name for one in own if not judged(does_not_diverge.check(one)).failed}
        return {one.name for one in own} - sound

    @property
    def doubts_some_steps(self) -> bool:
        """Otherwise only a cost or a scaling was not understood, and its method is known."""
        binding = self.examined.found.binding
        gaps = {one.why for one in binding.coverage.having(Status.UNEXPLAINED)}
        steps = binding.doubted_runs or any(one.role in DESCENDING for one in binding.doubted)
        return bool(steps or gaps - {Why.NOT_UNDERSTOOD, Why.ODD_SCALING})

    @property
    def changes_its_rate(self) -> bool:
        names = (name for loop in self.program.loops for name in loop.feeds & loop.changed)
        return any(hint(last_part(name)) == Hint.RATE for name in names)

    @cached_property
    def held(self) -> list[Leaf]:
        """The single numbers that its steps are made of."""
        loops = self.program.loops
        # A parameter that one loop leaves still may be moved by another.
        changed = {last_part(name) for loop in loops for name in loop.changed}
        moved = {name for name in changed if hint(name) in PARAMETERS}
        moved |= {name for loop in loops for name in loop.stepped if hint(name) != Hint.RATE}
        return [
            leaf
            for run in self.runs
            for leaf in Watched(run, loops[run.loop]).held.values()
            if leaf.name in self.feeding - moved - loops[run.loop].changed and not leaf.trainable
            if hint(leaf.name) not in (Hint.RESIDUALS, Hint.PREDICTIONS)
        ]

    @property
    def thresholds(self) -> set[tuple[float | None, ...]]:
        """For each test against a small number: its definition, and the numbers of its limit."""
        seen = (Watched(run, self.program.loops[run.loop]) for run in self.runs if run.own)
        tests = ((one.loop.definition, limit) for one in seen for limit in one.limits)
        return {(where, *limit) for where, limit in tests if any(0 < one < 1 for one in limit)}

    @cached_property
    def trained(self) -> dict[int, set[str]]:
        """For each loop, the variables that a library is to train."""
        seen = {run.loop: Watched(run, self.program.loops[run.loop]).first for run in self.runs}
        return {
            loop: {p for p, leaf in one.items() if leaf.trainable} for loop, one in seen.items()
        }

    @property
    def fractions(self) -> set[float]:
        return {leaf.number for leaf in self.held if leaf.number % 1}

    def heeded(self, numbers: set[float]) -> set[float]:
        """Those that its steps change with. A variable can be read, and yet count for nothing."""
        assert self.examined.found.target
        manuscript, found = Manuscript.of(self.examined.found.target), set[float]()
        for run in self.runs[:_MOST_RUNS]:
            with suppress(LookupError):
                text = manuscript.text_of((rerun := Rerun(self.program, run.id)).loop)
                held = numbers & {leaf.number for leaf in rerun.recogniser.watched.held.values()}
                found |= {n for n in held - found if text and rerun.heeds(text, n)}
        return found

    @property
    def runs(self) -> list[Run]:
        binding = self.examined.found.binding
        numbers = {*binding.doubted_runs, *(one.run for one in binding.runs if one.run is not None)}
        return [*map(self.program.run, sorted(numbers))]
