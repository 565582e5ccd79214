"""One call of a trainer, with the descent that it was seen to make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from linreg_spec.binding.calls.pairing import are_paired_otherwise
from linreg_spec.binding.calls.slots import View
from linreg_spec.binding.definitions.inquiry import Call, Context
from linreg_spec.binding.hints import Hint, hint, names_a_degree, says_which, words
from linreg_spec.binding.loading.facts import Leaf, Record
from linreg_spec.binding.measures import is_affine
from linreg_spec.binding.runs.descents import Kind, Reading
from linreg_spec.laws.subject.trace import Descent, Expansion
from linreg_spec.methods.polynomial import MOST_DEGREE, factored
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.probes import mismatch
from linreg_spec.numerics.problem import Problem
from linreg_spec.worker.wire import LOOP, RESULT, SELF

_LONG_RUN, _TELLING_ROWS = 5000, 7


@dataclass(frozen=True)
class Training:
    call: Call
    reading: Reading | None = None

    @property
    def record(self) -> Record:
        return self.call.record

    @property
    def descent(self) -> Descent | None:
        return self.reading.trace.descent if self.reading else None

    @property
    def is_right(self) -> bool:
        return self.reading is not None and self.reading.kind == Kind.RIGHT

    @property
    def is_of_a_method(self) -> bool:
        """It follows another than plain batch descent, or makes a known mistake in one."""
        return self.descent is not None and self.descent.walk is not None

    @property
    def keeps_the_best(self) -> bool:
        return self.reading is not None and self.reading.watched.loop.keeps_the_best

    @property
    def fills_a_path(self) -> bool:
        """Each θ is made from the entry before, so its count may be of entries and not of steps."""
        guess = self.reading and self.reading.guess
        return any(path.endswith(" - 1]") for path in guess.paths) if guess else False

    def is_one_of_several(self, context: Context) -> bool:
        """Its descent is inside another loop, as of restarts, or beside another descent."""
        assert self.reading
        own, numbers = self.reading.watched.run, self.record.runs
        others = (context.program.run(n) for n in numbers if n not in (own.id, *own.children))
        beside = (run.id for run in others if run.parent not in own.children)
        return own.parent in numbers or any(context.recogniser(n).exact for n in beside)

    def reworks(self, view: View) -> bool:
        """It was seen to leave out some rows, or to work out its intercept without descent."""
        raw, inner = view.problem(self.record.inputs), self.descent and self.descent.problem
        if not (raw and inner):
            return False
        return (
            inner.m < raw.m or bool(self.later_intercept) or _is_centred(inner) > _is_centred(raw)
        )

    @property
    def later_intercept(self) -> float:
        """The one that it gives beside a descent on centred features, or else 0."""
        assert self.descent
        outputs = self.record.outputs.values()
        named = (one for one in outputs if one.size == 1 and says_which(one.name) == Hint.INTERCEPT)
        return next((one.number for one in named if _is_centred(self.descent.problem)), 0.0)

    def misplaces_its_intercept(self, view: View) -> bool:
        """One that is worked out afterwards must put the line through the means."""
        assert self.reading
        raw, last = view.problem(self.record.inputs), self.reading.trace.last
        if not (raw and self.later_intercept) or last is None:
            return False
        due = raw.y.mean() - raw.X[:, -len(last) :].mean(axis=0) @ last
        return not np.isclose(self.later_intercept, due)

    @property
    def misnames_its_intercept(self) -> bool:
        """What it calls that is one of the slopes that it reached, or it is among the slopes."""
        assert self.reading and self.descent and self.reading.trace.last is not None
        last, outputs = self.reading.trace.last, self.record.outputs.values()
        named = (one for one in outputs if one.size == 1 and says_which(one.name) == Hint.INTERCEPT)
        ones = np.flatnonzero(np.all(self.descent.problem.X == 1, axis=0))
        slopes = (one.numbers.ravel() for one in outputs if one.size == len(last) - 1 > 1)
        if [*ones] != [0] or last[0] in last[1:]:
            return False
        is_among = any(last[0] in one and len({*one} & {*last}) == len(one) for one in slopes)
        return is_among or any(one.number in last[1:] for one in named)

    @property
    def stops_while_falling(self) -> bool:
        """Before its count, and with a cost that is still twice the least."""
        assert self.reading and self.descent and self.reading.trace.last is not None
        trace, problem, last = self.reading.trace, self.descent.problem, self.reading.trace.last
        held = self.reading.watched.held.values()
        counted = trace.cut or any(one.number == trace.steps for one in held if hint(one.name))
        least = problem.plain_cost(problem.nearest_optimum(last))
        floor = 2 * least + 1e-3 * problem.plain_cost(problem.theta)
        return not counted and problem.plain_cost(last) > floor

    @property
    def is_mistaken(self) -> bool:
        return self.is_of_a_method and not self.is_right

    def is_off(self, setting: Leaf) -> bool:
        assert self.descent
        return setting.number in (0, 1) or setting.number >= self.descent.problem.m

    def expansion(self, view: View) -> Expansion | None:
        """Where the columns that reached its loop are meant to be powers of those it was given."""
        inputs, given = self.record.inputs, view.problem(self.record.inputs)
        if not (given and self.descent and given.m == self.descent.problem.m):
            return None
        raw, built = (X[:, np.ptp(X, axis=0) > 0] for X in (given.X, self.descent.problem.X))
        named = (one for one in inputs.values() if one.size == 1 and names_a_degree(one.name))
        degree = next((int(one.number) for one in named if 1 < one.number <= MOST_DEGREE), None)
        if not raw.size or not (degree or built.shape[1] > raw.shape[1]) or len(set(raw[:, 0])) < 4:
            return None
        # They may have been scaled first.
        linear = [next((c for c in built.T if is_affine(x, c)), x) for x in raw.T]
        for features in (raw, np.column_stack(linear)):
            if all(factored(features, column) for column in built.T):
                return Expansion(features, degree)
        return (
            Expansion(raw, degree)
            if degree and np.array_equal(raw.T, linear) and given.whole
            else None
        )

    @property
    def is_telling(self) -> bool:
        """With a few rows, a wrong factor may be their count. With no feature, any slip hides."""
        X = self.descent.problem.X if self.descent else np.ones((1, 1))
        return len(X) >= _TELLING_ROWS and bool(np.ptp(X, axis=0).any())

    @property
    def parameters(self) -> int:
        """How many its loop was seen to have."""
        watched = self.reading and self.reading.watched
        return sum(map(watched.size, watched.parameters)) + len(watched.reset) if watched else 0

    @property
    def is_witnessed(self) -> bool:
        return self.reading is not None and self.reading.witnessed

    @property
    def _results(self) -> list[Array]:
        outputs = self.record.outputs.items()
        return [leaf.numbers.ravel() for path, leaf in outputs if path.startswith(RESULT)]

    @property
    def returns_what_it_reached(self) -> bool:
        assert self.reading and self.reading.trace.last is not None
        trace, last = self.reading.trace, self.reading.trace.last
        results = self._results
        small = sum(values.size for values in results if values.size <= last.size)
        if trace.cut or trace.error or small < last.size:
            return True
        returned = np.concatenate(results)
        watched = self.reading.watched
        best = (watched.last[p].numbers.ravel() for p in watched.movers if self.keeps_the_best)
        kept = np.concatenate([np.zeros(0), *best])
        is_the_best = all(np.isin(one, kept).all() for one in results if one.size <= last.size)
        return is_the_best or all(
            np.isclose(returned, entry, 1e-3, 1e-3, equal_nan=True).any() for entry in last
        )

    @property
    def loses_its_intercept(self) -> bool:
        """It hands back the weights that it reached, and keeps the intercept nowhere."""
        assert self.reading and self.descent and self.reading.trace.last is not None
        last, X = self.reading.trace.last, self.descent.problem.X
        has_one = len(last) > 1 and np.all(X[:, 0] == 1) and np.isfinite(last).all() and last[0]
        returns_the_rest = any(np.array_equal(one, last[1:]) for one in self._results)
        kept = (leaf.numbers for p, leaf in self.record.outputs.items() if not p.startswith(LOOP))
        return bool(has_one and returns_the_rest) and not any(last[0] in one for one in kept)

    def returns_it_unscaled(self, views: Sequence[View]) -> bool:
        """Its result predicts from the raw rows what θ does from the rows that reached its loop."""
        assert self.reading and self.descent and self.reading.trace.last is not None
        inner, record = self.descent.problem, self.record
        raws = [one for view in views if (one := view.problem(record.inputs)) and one.m == inner.m]
        returned = np.concatenate([one for one in self._results if one.size <= inner.n])
        comparable = [raw for raw in raws if is_affine(raw.y, inner.y)]
        if _is_centred(inner):
            comparable += [
                Problem(np.c_[np.ones(r.m), r.X], r.y, np.r_[0, r.theta]) for r in comparable
            ]
        for raw in comparable:
            scaled = np.polyfit(inner.y, raw.y, 1)
            # Centred features leave the targets' mean to be added afterwards.
            level = inner.y.mean() * _is_centred(inner)
            expected = np.polyval(scaled, inner.X @ self.reading.trace.last + level)
            theta = np.linalg.lstsq(raw.X, expected, rcond=None)[0]
            # With collinear features, many a θ predicts the same.
            orders = [np.roll(returned[: raw.n], by) for by in (0, 1) if returned.size >= raw.n]
            if any(mismatch(raw.X @ one, expected) < 1e-3 for one in orders):
                return True
            if all(np.isclose(returned, entry, 1e-3, 1e-3).any() for entry in theta):
                return True
        # It shuffled or split its rows, or read its own. Then only its steps can be judged.
        return not comparable and inner.scaling is not None

    def mixes_up_rows(self, view: View) -> bool:
        assert self.descent
        raw = view.problem(self.record.inputs)
        return raw is not None and are_paired_otherwise(raw, self.descent.problem)

    def keeps_it_unscaled(self, views: Sequence[View]) -> bool:
        """What its object calls its coefficients is θ, for the rows as scaled or as given."""
        assert self.reading and self.descent and self.reading.trace.last is not None
        inner, last, outputs = self.descent.problem, self.reading.trace.last, self.record.outputs
        kept = [
            one.numbers.ravel()
            for p, one in outputs.items()
            if p.startswith(SELF)
            and one.size <= inner.n
            and {"coef", "intercept"} & {*words(one.name)}
        ]
        raws = [
            one
            for view in views
            if (one := view.problem(self.record.inputs)) and one.X.shape == inner.X.shape
        ]
        for raw in [raw for raw in raws if is_affine(raw.y, inner.y) and inner.scaling][:1]:
            predictions = np.polyval(np.polyfit(inner.y, raw.y, 1), inner.X @ last)
            allowed = np.append(last, np.linalg.lstsq(raw.X, predictions, rcond=None)[0])
            if raw.condition < 1e14 and np.isfinite(allowed).all():
                return all(
                    np.isclose(allowed, entry, 1e-3, 1e-6).any() for one in kept for entry in one
                )
        return True

    @property
    def unscales_wrongly(self) -> bool:
        """After its loop it changes θ where that is kept, and not to θ for the data as it came."""
        assert self.reading and self.descent and self.reading.trace.last is not None
        inner, last, guess = self.descent.problem, self.reading.trace.last, self.reading.guess
        kept = filter(None, map(self.record.outputs.get, guess.paths if guess else ()))
        changed = [value for leaf in kept for value in leaf.numbers.flat if value not in last]
        if not changed or self.keeps_the_best or not np.isfinite(last).all():
            return False
        given = [leaf.numbers for leaf in self.record.inputs.values()]
        X, y = np.column_stack([_raw(one, given) for one in inner.X.T]), _raw(inner.y, given)
        if np.array_equal(X, inner.X) and np.array_equal(y, inner.y):
            return False
        predictions = inner.X @ last, np.polyval(np.polyfit(inner.y, y, 1), inner.X @ last)
        thetas = [
            np.linalg.lstsq(*pair, rcond=None)[0] for pair in product((X, inner.X), predictions)
        ]
        return not all(np.isclose([last, *thetas], one, 1e-3, 1e-3).any() for one in changed)

    @property
    def predicts_rightly(self) -> bool:
        """What it returns for each row of some other table that it was given is Xθ."""
        assert self.reading and self.descent and self.reading.trace.last is not None
        trace, problem, record = self.reading.trace, self.descent.problem, self.record
        theta, ones = self.reading.trace.last, bool(np.all(problem.X[:, 0] == 1))
        given = [leaf.numbers for path, leaf in record.inputs.items() if path.isidentifier()]
        tables = [one.reshape(len(one), -1) for one in given if one.ndim and len(one) > theta.size]
        tables = [
            np.c_[np.ones((len(X), int(ones and X.shape[1] < theta.size))), X] for X in tables
        ]
        tables = [X for X in tables if X.shape[1] == theta.size and len(X) != problem.m]
        for values in self._results:
            expected = [X @ theta for X in tables if len(X) == values.size]
            history = abs(values.size - trace.steps) <= 1 or trace.cut
            if expected and not history and min(mismatch(values, one) for one in expected) > 1e-4:
                return False
        return True


def _raw(scaled: Array, given: Sequence[Array]) -> Array:
    """The column among some arrays that this one was scaled from, or else itself."""
    tables = (one.reshape(len(one), -1) for one in given if one.shape[:1] == scaled.shape)
    columns = (column for table in tables for column in table.T)
    others = (one for one in columns if not np.array_equal(one, scaled))
    return next((one for one in others if is_affine(one, scaled)), scaled)


def _is_centred(problem: Problem) -> bool:
    return np.allclose(problem.X.mean(axis=0), 0)


def training(context: Context, call: Call, quickly: bool = False, plain: bool = False) -> Training:
    """The outermost of its runs that is a descent, or else the outermost of all."""
    recognisers = [context.recogniser(number) for number in call.record.runs[:3]]
    whole = (one for one in recognisers if not one.is_one_epoch_of_many)
    exact = next(filter(None, (one.plain if plain else one.exact for one in whole)), None)
    if exact or quickly or not recognisers:
        return Training(call, exact)
    readings = [one.likeliest if call.scheme else one.reading for one in recognisers[:2]]
    return Training(call, next((one for one in readings if one.trace.descent), readings[0]))


def unseen(context: Context, one: Training) -> Training | None:
    """Its loop may read the data in a form that we cannot: as sums, or in a library's arrays."""
    recogniser = context.recogniser(one.record.runs[0])
    watched = recogniser.watched
    hidden = all(map(watched.moves, watched.movers)) and not recogniser.likeliest.witnessed
    return Training(one.call, recogniser.unknown) if hidden else None


def in_full(context: Context, one: Training) -> Training:
    """A search ends a long loop early, which may have kept it from returning its result."""
    if not (one.reading and one.reading.trace.cut):
        return one
    cuts = [(one.reading.watched.loop.id, _LONG_RUN)]
    record = context.program.again(one.record, seconds=0.3, cuts=cuts)
    if record is None or record.error:
        return one
    again = training(context, replace(one.call, record=record), quickly=True)
    return again if again.is_right else one
