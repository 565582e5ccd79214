"""Whether a script scales its data as it sets out to."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from linreg_spec.binding.coverage import Entry, Status, Why
from linreg_spec.binding.hints import names_held_out_data, names_training_data
from linreg_spec.binding.loading.facts import Container, Scaled
from linreg_spec.binding.loading.program import Program
from linreg_spec.laws.subject.function import Function, Place
from linreg_spec.laws.subject.roles import SCALERS
from linreg_spec.laws.subject.trace import Descent
from linreg_spec.numerics.precision import Array

# For finding a slip, beside a guard such as `std + 1e-8` and statistics in float32.
_NEAR = 1e-2


def odd_scalings(scaled: Sequence[Scaled], descents: Sequence[Descent]) -> Iterator[Entry]:
    if not scaled:
        return
    tables = (np.column_stack([one.problem.X, one.problem.y]) for one in descents)
    trained = [column for table in tables for column in table.T if np.ptp(column) > 0]
    for one in scaled:
        data, result = np.squeeze(one.data.numbers), np.squeeze(one.result.numbers)
        if data.shape != result.shape or data.ndim not in (1, 2):
            continue
        pairs = [(data, result), (data.T, result.T)] if data.ndim == 2 else [(data, result)]
        upright = [(a.reshape(len(a), -1), b.reshape(len(b), -1)) for a, b in pairs]
        reached = [pair for pair in upright if _feeds(pair[1], trained)]
        # pandas has changed which of a frame's statistics go by column.
        may_mix = one.data.kind == Container.FRAME
        if reached and not any(_is_scaled(*pair, may_mix) for pair in reached):
            place = Place(one.file, one.line)
            yield Entry("the scaling", place, Status.UNEXPLAINED, Why.ODD_SCALING)


def scaled_apart(program: Program, functions: Sequence[Function]) -> Iterator[Entry]:
    """Where the script did not run, only names show that held-out rows are scaled on their own."""
    scalers = {one.place for one in functions if one.role in SCALERS}
    for one in (one for one in program.definitions if one.place in scalers):
        held_out = [*filter(names_held_out_data, one.given)]
        has_run = any(record.outputs for record in program.records(one, []))
        if held_out and any(map(names_training_data, one.given)) and not has_run:
            yield Entry(one.name, one.place, Status.UNEXPLAINED, Why.OWN_STATISTICS, held_out[0])
    scaled = {name: Place(s.file, s.line) for s in program.facts.stumbles for name in s.scales}
    if any(map(names_training_data, scaled)):
        for name in filter(names_held_out_data, scaled):
            yield Entry("the scaling", scaled[name], Status.UNEXPLAINED, Why.OWN_STATISTICS, name)


def _feeds(table: Array, trained: list[Array]) -> bool:
    """Some of its rows reached a loop, in any order and either precision."""
    columns = [one for one in table.T.astype(np.float32) if len(table) > 2]
    return any(
        np.isin(other[:20].astype(np.float32), column).all()
        for other, column in product(trained, columns)
        if len(other) <= len(column)
    )


def _is_scaled(X: Array, result: Array, may_mix: bool) -> bool:
    """By some centre and some spread: of each column, or of the whole table."""
    varied = np.nanmax(X, axis=0) > np.nanmin(X, axis=0)
    for by_centre, by_spread in product((0, None), repeat=2):
        if by_centre != by_spread and not may_mix:
            continue
        least, most = np.nanmin(X, by_spread), np.nanmax(X, by_spread)
        spreads = [np.nanstd(X, by_spread, ddof=ddof) for ddof in (0, 1)] + [most - least, most]
        centres = [np.nanmean(X, by_centre), np.nanmin(X, by_centre)]
        for centre, spread in product(centres, spreads):
            expected, size = (X - centre) / spread, np.nanmax(abs(X - centre)) / np.nanmax(spread)
            near = np.isclose(result, expected, _NEAR, _NEAR * size, equal_nan=True)
            if near[:, varied].all():
                return True
    return False
