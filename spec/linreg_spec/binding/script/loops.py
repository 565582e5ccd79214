"""Account for a program's loops by the runs that they made."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from linreg_spec.binding.coverage import Entry, Observed, Status, Why
from linreg_spec.binding.definitions.inquiry import Context
from linreg_spec.binding.hints import Hint, Purpose, hint, purpose
from linreg_spec.binding.loading.facts import Loop, Run, Site
from linreg_spec.binding.runs.batch_sizes import BatchSizes
from linreg_spec.binding.runs.costs import loop_costs
from linreg_spec.binding.runs.descents import Kind, Reading, Recogniser, is_another_model
from linreg_spec.binding.runs.several_targets import for_each_target, other_costs
from linreg_spec.binding.runs.snapshots import Watched
from linreg_spec.laws.subject.function import Place, Trouble
from linreg_spec.methods.rows import Order
from linreg_spec.worker.flow import last_part

# Runs of one loop that are not descent are much alike, and each takes a while to look into.
_MOST_UNKNOWN = 2
_MANY_STEPS = 160


class Loops:
    def __init__(self, context: Context) -> None:
        self._context, self._program = context, context.program
        self._readings: dict[int, Reading] = {}
        self.observed: list[Observed] = []
        self.doubts: list[Entry] = []
        """What a loop computes that may be its cost."""
        self.doubted_costs: list[tuple[int, Site]] = []
        self.covered: set[int] = set()
        """Those that are answered for by a function or a descent that they are part of."""

    def read(self, numbers: Iterable[int]) -> None:
        for run in map(self._program.run, numbers):
            if run.id in self._readings or self._is_inside_a_descent(run):
                continue
            earlier = (one for one in self._of(run.loop) if not one.watched.has_few_rows)
            unknown = sum(one.kind == Kind.UNKNOWN for one in earlier)
            recogniser = self._context.recogniser(run.id)
            may_have_several = unknown < _MOST_UNKNOWN and not recogniser.has_layers
            if may_have_several and self._read_each_target(recogniser.watched):
                continue
            hopeless = unknown >= _MOST_UNKNOWN and not recogniser.exact
            self._readings[run.id] = recogniser.unknown if hopeless else recogniser.reading
            self._observe(self._readings[run.id])

    def _read_each_target(self, watched: Watched) -> bool:
        if not (readings := for_each_target(self._program, watched)):
            return False
        self._readings[watched.run.id] = readings[0]
        self.observed += [
            Observed(one.trace, one.explanation, run=watched.run.id) for one in readings
        ]
        if readings[0].kind == Kind.RIGHT:
            self._context.vouched |= watched.run.called
            self.covered.add(watched.loop.id)
            self._doubt(watched.loop, other_costs(self._program, readings))
        return True

    def _doubt(self, loop: Loop, costs: list[Site]) -> None:
        for site in costs[:1]:
            name = f"`{site.name}`" if site.name else "what is printed"
            place = Place(loop.file, site.line)
            self.doubts.append(
                Entry(name, place, Status.UNEXPLAINED, Why.NOT_UNDERSTOOD, "the cost")
            )

    def read_defaults(self, number: int) -> None:
        """Its defaults are its author's, but the data was ours: only what fails on any counts."""
        recogniser = self._context.recogniser(number)
        if recogniser.watched.loop.id not in self.covered:
            # They select a loop that no other call reached.
            self.read([number])
        trace = (recogniser.exact or recogniser.unknown).trace
        if trace.error or (trace.descent and trace.descent.rate < 0):
            self.observed.append(Observed(replace(trace, own=True)))

    def is_open(self, loop: Loop) -> bool:
        return all(one.kind == Kind.UNKNOWN for one in self._of(loop.id))

    @property
    def all_explained(self) -> bool:
        return all(map(self._is_explained, self._readings.values()))

    @property
    def doubted(self) -> list[int]:
        runs = (one.watched.run for one in self._readings.values() if not self._is_explained(one))
        usable = (run for run in runs if not run.error or run.error.is_the_authors)
        return [run.id for run in usable if run.count and not (run.large or self._is_robust(run))]

    def _is_robust(self, run: Run) -> bool:
        outer = run.id if run.parent is None else run.parent
        return self._context.recogniser(outer).walks.is_robust

    def entry(self, loop: Loop) -> Entry:
        program = self._program
        holder = (
            "" if loop.definition is None else f" in {program.definitions[loop.definition].name}"
        )
        return Entry(f"the loop{holder}", loop.place, *self._standing(loop))

    def _standing(self, loop: Loop) -> tuple[Status, Why, str]:
        readings = [one for one in self._of(loop.id) if one.trace.steps or one.watched.run.error]
        unrelated = readings and all(one.kind == Kind.UNRELATED for one in readings)
        if (curved := is_another_model(self._program, loop.id)) or unrelated:
            return Status.UNRELATED, Why.ANOTHER_MODEL, ", or no descent on a table" * (not curved)
        covered, starts_others = loop.id in self.covered, self._only_starts_descents(loop)
        if any(map(self._is_explained, readings)):
            # A run that lacked its data shows nothing against one that was judged.
            readings = [one for one in readings if not _lacked_something(one.watched.run)]
        for one in [one for one in readings if not self._is_explained(one)][:1]:
            error = one.watched.run.error
            if error and error.kind != Trouble.UNAVAILABLE:
                return Status.UNEXPLAINED, Why.RAISES, error.message
            if error and not (covered or starts_others):
                return Status.UNEXPLAINED, Why.UNAVAILABLE, error.message
            if not error and (not covered or (loop.feedback and not one.watched.has_few_rows)):
                if self._is_robust(one.watched.run):
                    return Status.UNEXPLAINED, Why.OTHER_LOSS, ""
                why = Why.OTHER_METHOD if one.explanation else Why.NO_DESCENT
                return Status.UNEXPLAINED, Why.TOO_LARGE if one.watched.run.large else why, ""
        if readings or covered or starts_others:
            return Status.CHECKED, Why.NONE, ""
        for stumble in self._program.facts.stumbles:
            if stumble.file == loop.file and stumble.line <= loop.line <= stumble.last_line:
                return Status.UNEXPLAINED, Why.UNAVAILABLE, stumble.fault.message
        return Status.UNEXPLAINED, Why.NOT_RUN, ""

    def _of(self, loop: int) -> list[Reading]:
        return [one for one in self._readings.values() if one.watched.loop.id == loop]

    def _is_inside_a_descent(self, run: Run) -> bool:
        if run.parent is None:
            return False
        if parent := self._readings.get(run.parent):
            inside = parent.kind != Kind.UNKNOWN
        else:
            inside = self._is_inside_a_descent(self._program.run(run.parent))
        if inside:
            self.covered.add(run.loop)
        return inside

    def _observe(self, reading: Reading) -> None:
        trace, loop = reading.trace, reading.watched.loop
        observed = Observed(trace, reading.explanation, run=reading.watched.run.id)
        observed = replace(observed, one_of_many=loop.id in self._program.facts.dropped)
        trains = loop.feedback or purpose(last_part(trace.name)) == Purpose.TRAINER
        if reading.kind == Kind.RIGHT:
            self.observed += [self._with_costs(observed, reading), *self._on_few_rows(reading)]
        elif reading.kind in (Kind.WRONG, Kind.GAPS):
            self.observed.append(observed)
        elif reading.kind == Kind.UNKNOWN and trace.error and trace.own and trains:
            self.observed.append(Observed(replace(trace, descent=None), run=observed.run))

    def _on_few_rows(self, reading: Reading) -> Iterator[Observed]:
        """Only a few rows show whether each can be drawn, and no call can give a script those."""
        trace, run = reading.trace, reading.watched.run
        assert trace.descent
        is_drawn = trace.descent.method.rows.order in (Order.FRESH, Order.REPLACED)
        if (
            not (is_drawn and self._program.facts.reruns)
            or reading.watched.loop.definition is not None
        ):
            return
        rows = {"count": trace.descent.problem.m, "kept": trace.descent.method.rows.size + 4}
        request = {"text": None, "patches": None, "most": _MANY_STEPS, "rows": rows}
        program, again = self._program.rewatched(run=run.id, **request)
        if found := again and Recogniser(program, again).exact:
            yield Observed(replace(trace, descent=found.trace.descent, own=False), run=run.id)

    def _with_costs(self, observed: Observed, reading: Reading) -> Observed:
        context, trace, costs = self._context, reading.trace, loop_costs(self._program, reading)
        assert trace.descent
        context.known.learn(trace.descent, trace.last)
        context.vouched |= reading.watched.run.called
        context.right_costs |= costs.through
        recogniser, X = context.recogniser(reading.watched.run.id), trace.descent.problem.X
        doubts = {
            Why.BATCH_SIZE: BatchSizes(self._program, recogniser, trace.descent).are_amiss,
            Why.NEVER_STOPS: _never_stops(reading),
            Why.NEVER_COUNTS: reading.watched.is_endless,
            Why.FIRST_ROWS: not self._program.facts.holds_rows_out
            and all(map(reading.watched.keeps_to_the_first, (X[:, -1], trace.descent.problem.y))),
            Why.ONE_PASS: reading.watched.loop.once and trace.steps == 1,
            Why.BACKWARDS: bool(trace.own and reading.guess and reading.guess.defies_the_names),
            Why.NO_ONES: not (X[:, 0].any() and X[:, -1].any()) and not (X == 1).all(0).any(),
        }
        self.doubts += [
            Entry("the loop", trace.loop, Status.UNEXPLAINED, why) for why in doubts if doubts[why]
        ]
        named = {Why.STALE: reading.watched.stale, Why.ONE_SHORT: _unmet_counts(reading)}
        self.doubts += [
            Entry("the loop", trace.loop, Status.UNEXPLAINED, why, name)
            for why, names in named.items()
            for name in names
        ]
        self._doubt(reading.watched.loop, costs.unknown)
        self.doubted_costs += [(reading.watched.run.id, site) for site in costs.meant[:1]]
        for wrong, why in costs.wrong[:1]:
            return replace(observed, trace=replace(trace, costs=[wrong]), in_costs=why)
        return replace(observed, trace=replace(trace, costs=costs.right))

    def _is_explained(self, reading: Reading) -> bool:
        """A loop that only starts descents, as at several rates, is explained by those."""
        if reading.kind != Kind.UNKNOWN:
            return True
        right = (one for one in self._of(reading.watched.loop.id) if one.kind == Kind.RIGHT)
        is_tiny = reading.watched.has_few_rows and not reading.watched.run.error
        if is_tiny and any(one.trace.own for one in right):
            # So few rows show nothing against its runs on more, as in a learning curve.
            return True
        number = reading.watched.run.id
        inner = [one for one in self._readings.values() if one.watched.run.parent == number]
        return any(one.trace.steps > 1 for one in inner) and all(map(self._is_explained, inner))

    def _only_starts_descents(self, loop: Loop) -> bool:
        program = self._program
        inner = {other.id for one in program.family(loop.fed_by) for other in program.loops_in(one)}
        return bool(inner) and inner <= self.covered and not loop.shifts


def _lacked_something(run: Run) -> bool:
    return run.error is not None and run.error.kind == Trouble.UNAVAILABLE


def _unmet_counts(reading: Reading) -> list[str]:
    """A step before the loop, or a start that counts as an entry of a path, would make it up."""
    trace, watched = reading.trace, reading.watched
    assert trace.descent and reading.guess
    counts = {one.name: one.number for one in watched.held.values() if hint(one.name) == Hint.COUNT}
    start = trace.descent.problem.theta
    is_plain = watched.loop.counted and not (watched.loop.tested or watched.loop.indexed)
    if not (trace.own and is_plain) or trace.cut or trace.error or any(start != start.round(2)):
        return []
    met = trace.steps in counts.values()
    return [name for name, count in counts.items() if count == trace.steps + 1 and not met]


def _never_stops(reading: Reading) -> bool:
    """Only a test of θ can end it, and every later pass would be like its last."""
    trace, ending = reading.trace, reading.watched.loop.ending
    assert trace.descent
    at_rest = any(np.array_equal(before, after) for _, before, after in trace.descent.pairs)
    return bool(trace.own and trace.cut and ending and not ending.counts and at_rest)
