"""One call of a trainer, with the descent that it was seen to make."""

from dataclasses import dataclass, replace

import numpy as np

from linreg_spec.binding.calls.slots import View
from linreg_spec.binding.definitions.inquiry import Context
from linreg_spec.binding.definitions.suspects import Call
from linreg_spec.binding.hints import names_a_degree
from linreg_spec.binding.loading.facts import Leaf, Record
from linreg_spec.binding.measures import is_affine
from linreg_spec.binding.runs.descents import Kind, Reading
from linreg_spec.laws.subject.trace import Descent, Expansion
from linreg_spec.methods.polynomial import MOST_DEGREE, factored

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
