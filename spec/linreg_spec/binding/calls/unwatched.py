"""Find the method of a trainer that shows only its result, such as a library's.

With the generators seeded, a run of k passes is the start of a run of k + 1. So each count shows
one more θ. On a single row every pass is one step, which shows the rule, the penalty and the
schedule. The order of the rows is then read from data on which each row has a weight of its own.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from linreg_spec.binding.calls.plan import plan_of
from linreg_spec.binding.calls.slots import Quantity, Slot
from linreg_spec.binding.coverage import Observed
from linreg_spec.binding.hints import names_a_momentum, words
from linreg_spec.binding.loading.facts import Leaf, Way
from linreg_spec.laws.subject import training
from linreg_spec.laws.subject.function import FATAL, CallFailed, Function, Place
from linreg_spec.laws.subject.trace import Descent, Trace
from linreg_spec.methods.conventions import GRADIENTS
from linreg_spec.methods.identifying import Choices, Constants, Search, identify, is_borne_out
from linreg_spec.methods.method import Method, State, Walk
from linreg_spec.methods.penalty import penalties
from linreg_spec.methods.rows import Batch, Indices, arranged
from linreg_spec.methods.schedule import schedules
from linreg_spec.mistakes.matching.evidence import Explanation
from linreg_spec.mistakes.matching.recognising import in_walk
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.precision import FLOAT32, Array
from linreg_spec.numerics.probes import mismatch, precision_of
from linreg_spec.numerics.problem import Problem
from linreg_spec.numerics.running import gradient

# A library may stop of itself once five epochs have brought no gain.
_PASSES, _EPOCHS = 8, 4
_FEWEST_ROWS, _LARGEST_BATCH, _MOST_CANDIDATES = 7, 128, 24
_USUAL = (0.9, 0.99, 0.999, 1e-8, 1e-7, 1e-10, 1e-6)
# So small a feature changes no prediction, and its weight only records when its row was taken.
_TAG = 2.0**-10
_SIZES = (Quantity.ROWS, Quantity.FEATURE_COUNT, Quantity.WIDTH)
Epoch = list[Indices]


@dataclass(frozen=True)
class Unwatched:
    trainer: Function
    held: Sequence[float] = ()
    """The numbers that it is given besides its `settings`."""
    written: Sequence[float] = ()

    def observed(self) -> Observed | None:
        """A run that its method, or a catalogued mistake in one, accounts for. It may be plain."""
        if not (self.trainer.takes("alpha") and self.trainer.takes("max_iterations")):
            return None
        try:
            return self._on_all_rows() or self._on_batches()
        except CallFailed as failure:
            if failure.kind in FATAL:
                raise
            return None

    @property
    def _rows(self) -> int:
        """Two whole batches and a short one, for any number that may be their size or count."""
        numbers = (*self.trainer.settings.values(), *self.held, *self.written)
        sizes = [int(one) for one in numbers if one % 1 == 0 and one <= _LARGEST_BATCH]
        return max([_FEWEST_ROWS, *(2 * size + 1 for size in sizes)])

    @property
    def _rate(self) -> float:
        return float(2 ** -np.ceil(np.log2(8 * self._rows)))

    def _data(self, m: int, n: int) -> Problem:
        domain, rng = self.trainer.conventions.domain, np.random.default_rng(m)
        X = rng.normal(size=(m, n := domain.columns or n)) / np.sqrt(n)
        # A steep slope, so that a limit on the gradient shows.
        y = 3 + 2 * rng.normal(size=m) + 16 * X[:, -1]
        return domain.adapt(Problem(X, y, rng.normal(size=n) / 2))

    def _thetas(self, problem: Problem, passes: int) -> list[Ball]:
        """Its start, and θ after each pass for as long as it goes on."""
        trainer, found = self.trainer, list[Ball]()
        for count in range(passes + 1):
            rate = self._rate if count else training.STANDSTILL
            theta = training.call(trainer, problem, rate, max(count, 1))["theta"]
            theta = theta * (abs(theta) > 1e-40)
            if count > 1 and np.array_equal(theta, found[-1].value):
                break
            found.append(training.reading(trainer, theta))
        return found

    def _walk(self, problem: Problem, thetas: list[Ball], epochs: Sequence[Epoch]) -> Walk:
        taken = [(e, k, rows) for e, epoch in enumerate(epochs) for k, rows in enumerate(epoch)]
        counts = [len(epoch) for epoch in epochs]
        narrow = self.trainer.log[-1].reply.float32
        return Walk(
            problem.at(thetas[0].value),
            [Batch(step, e, k, rows, rows) for step, (e, k, rows) in enumerate(taken)],
            dict(zip(np.cumsum([0, *counts]).tolist(), thetas, strict=False)),
            self.trainer.declared or (FLOAT32 if narrow else precision_of([thetas[-1].value])),
            counts if max(counts) > 1 or problem.m == 1 else (),
        )

    def _whole(self, problem: Problem) -> tuple[Walk, Constants]:
        """On the guess that each pass is one step on all the rows."""
        thetas = self._thetas(problem, _PASSES)
        walk = self._walk(problem, thetas, [[np.arange(problem.m)]] * (len(thetas) - 1))
        settings = [one for one in (*self.trainer.settings.values(), *self.held) if one > 0]
        written = [*_fitted(problem, thetas), *self.written, *_USUAL]
        return walk, Constants([self._rate], settings, [one for one in written if one > 0])

    def _on_all_rows(self) -> Observed | None:
        walk, constants = self._whole(self._data(self._rows, 3))
        if method := identify(walk, constants, Choices.of(walk, constants)):
            return self._as_observed(walk, method)
        wrong = in_walk(walk, constants)
        return wrong and self._as_observed(walk, *wrong)

    def _on_batches(self) -> Observed | None:
        alone, constants = self._whole(self._data(1, 3))
        choices = replace(
            Choices.of(alone, constants),
            penalty=[None, *penalties(dict.fromkeys(constants.settings), batched=True)],
            schedule=list(schedules(constants.all, has_epochs=True)),
        )
        methods = list(islice(Search(alone, constants, choices).methods(), _MOST_CANDIDATES))
        if not methods and (wrong := in_walk(alone, constants)):
            return self._as_observed(alone, *wrong)
        # One that drops a short batch takes no step on a single row.
        methods += [Method(self._rate, scale) for scale in GRADIENTS]
        # What it draws may depend on the shape of the data, so the tags have the same.
        problem = self._data(self._rows, self._rows + 1)
        thetas = self._thetas(problem, _EPOCHS)
        for method, epochs in self._orders(problem, methods, len(thetas) - 1):
            walk = self._walk(problem, thetas, epochs)
            rows = arranged(list(walk.batches), problem.m)
            for divisor in (None, rows.size):
                if is_borne_out(
                    walk, found := replace(method, rows=replace(rows, divisor=divisor))
                ):
                    return self._as_observed(walk, found)
        return None

    def _orders(
        self, problem: Problem, methods: list[Method], count: int
    ) -> Iterator[tuple[Method, list[Epoch]]]:
        m, domain = problem.m, self.trainer.conventions.domain
        sizes = {
            1,
            *(int(one) for one in (*self.trainer.settings.values(), *self.held, *self.written)),
        }
        for size, method in product(sorted(size for size in sizes if 0 < size < m), methods):
            in_order = np.split(np.arange(m), range(size, m, size))
            yield method, [in_order] * count
            yield method, [[in_order[k % len(in_order)]] for k in range(count)]
        if domain.columns:
            return
        X = np.column_stack([np.ones(m), _TAG * np.eye(m)])
        tagged = Problem(X, np.full(m, 2.0**20), np.zeros(m + 1))
        thetas = [one.value for one in self._thetas(tagged, count)]
        for first, method in product(_first_epochs(thetas[1][1:] - thetas[0][1:]), methods):
            rows = arranged(list(self._walk(tagged, [Ball(thetas[0])], [first]).batches), m)
            for divisor in (None, rows.size):
                meant = replace(method, rows=replace(rows, divisor=divisor))
                with suppress(LookupError):
                    yield method, list(_epochs(tagged, meant, first, thetas))

    def _as_observed(self, walk: Walk, method: Method, why: Explanation | None = None) -> Observed:
        thetas = dict(enumerate(one.value for one in walk.thetas.values()))
        descent = Descent(walk.problem, method.rate, thetas, method.gradient, walk.precision)
        place, steps = self.trainer.place or Place("", 0), len(thetas) - 1
        descent = descent.following(method, walk) if method.parts else descent
        return Observed(
            Trace(self.trainer.name, place, place, descent, steps, thetas[steps], own=False), why
        )


def as_given(trainer: Function, ways: Sequence[Way]) -> Function:
    """With each setting at its author's value, though it was taken for something else."""
    plan = plan_of(trainer)
    inputs, slots = plan.record.inputs, plan.view.slots
    misread = {slot.path for slot in slots if _is_a_setting(slot, inputs[slot.path], trainer)}
    plan = replace(
        plan, view=replace(plan.view, slots=(*(s for s in slots if s.path not in misread),))
    )
    given = (one for way in ways for one in way.parameters if one.path in misread)
    settings = {one.path: one.value.number for one in given if one.value and one.value.number > 0}
    return replace(
        trainer, caller=plan, inputs=plan.inputs, settings={**settings, **trainer.settings}
    )


def _is_a_setting(slot: Slot, leaf: Leaf, trainer: Function) -> bool:
    """A batch passes for a size of the data, an ε for a threshold, and a β for a part of θ."""
    if slot.quantity == Quantity.THETA:
        return names_a_momentum(leaf.name) and 0.3 < leaf.number < 1 and not trainer.resembles
    if slot.quantity == Quantity.THRESHOLD:
        return bool({"eps", "epsilon"} & {*words(leaf.name)})
    return slot.quantity in _SIZES and "batch" in leaf.name.lower()


def differs(trainer: Function, other: Function) -> bool:
    """Whether another value of a setting changes its steps. One that it refuses does not."""
    problem = Unwatched(trainer)._data(_FEWEST_ROWS, 3)
    with suppress(CallFailed):
        before, after = (
            training.call(one, problem, 2.0**-6, 3)["theta"] for one in (trainer, other)
        )
        return not np.array_equal(before, after)
    return False


def _fitted(problem: Problem, thetas: list[Ball]) -> list[float]:
    """The round constants of a momentum or a schedule that would give its first two moves."""
    if len(thetas) < 3 or not np.isfinite(thetas[2].value).all():
        return []
    slopes = [gradient(problem, one.value) for one in thetas[:2]]
    moves = -np.diff([one.value for one in thetas[:3]], axis=0)
    beta = np.linalg.lstsq(np.column_stack([moves[0], slopes[1]]), moves[1], rcond=None)[0][0]
    first, second = (
        move @ slope / (slope @ slope) for move, slope in zip(moves, slopes, strict=True)
    )
    ratio = second / first
    # A sum that is never reset, and is divided by m at each step, would pass for a small β.
    found = (beta * (beta > 0.3), ratio, 1 / ratio - 1, -np.log(ratio), -np.log2(ratio))
    return [float(f"{value:.3g}") for value in found if 1e-9 < value < np.inf]


def _first_epochs(tags: Array) -> Iterator[Epoch]:
    """The rows of a batch get the same weight, and the residual shrinks from batch to batch."""
    order = np.argsort(-abs(tags), kind="stable")
    order = order[abs(tags[order]) > 1e-9 * abs(tags).max()]
    apart = -np.diff(abs(tags[order])) > abs(tags[order][1:]) / (200 * len(tags))
    groups = np.split(order, np.flatnonzero(apart) + 1) if order.size else []
    by_total = sorted(groups, key=lambda rows: -abs(tags[rows].sum()))
    yield from (groups, by_total, groups[::-1]) if groups else ()


def _epochs(tagged: Problem, method: Method, first: Epoch, thetas: list[Array]) -> Iterator[Epoch]:
    """Each row is tried in every place of an epoch, and takes the one that gives its weight."""
    m, ends = tagged.m, np.cumsum([len(rows) for rows in first])
    state = State(thetas[0])

    def after(epoch: Epoch, number: int) -> State:
        reached = state
        for k, rows in enumerate(epoch):
            reached = method.step(
                tagged, Batch(number * len(epoch) + k, number, k, rows, rows), reached
            )
        return reached

    for number, theta in enumerate(thetas[1:]):
        epoch = first
        if number:
            turns = (np.split(np.roll(np.arange(m), by), ends)[:-1] for by in range(m))
            misses = [abs(after(turn, number).theta - theta)[1:] for turn in turns]
            places = np.searchsorted(ends, (np.arange(m) + np.argmin(misses, axis=0)) % m, "right")
            epoch = [np.flatnonzero(places == k) for k in range(len(first))]
        if [*map(len, epoch)] != [*map(len, first)]:
            raise LookupError
        state = after(epoch, number)
        if mismatch(state.theta[1:], theta[1:]) > 1 / (200 * m):
            raise LookupError
        yield epoch
