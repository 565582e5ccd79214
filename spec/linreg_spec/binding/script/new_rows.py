"""Find the rows that a program put to the θ that its run reached."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linreg_spec.binding.coverage import Binding, Entry, Status, Why
from linreg_spec.binding.loading.facts import Sum
from linreg_spec.laws.subject.function import Place
from linreg_spec.laws.subject.new_rows import NewRows, contrasted
from linreg_spec.numerics.precision import Array

_ONE = np.ones(())


def add_new_rows(binding: Binding, sums: Sequence[Sum]) -> None:
    tables = [descent.problem.X for descent in binding.descents]
    for index, one in enumerate(binding.runs):
        theta, descent = one.trace.last, one.trace.descent
        if one.in_steps or theta is None or not (descent and one.trace.own and _is_telling(theta)):
            continue
        found = ((Place(s.file, s.line), _rows(s, theta)) for s in sums)
        # θ may be the start of another descent, on other data.
        new = [
            NewRows(place, X)
            for place, X in found
            if X is not None and not any(np.array_equal(X, table) for table in tables)
        ]
        # Beside the right way, a wrong one may be shown on purpose. Values cannot tell.
        shown = contrasted(new, descent.problem)
        binding.coverage.entries += [
            Entry("the prediction", place, Status.UNEXPLAINED, Why.BOTH_WAYS)
            for place in dict.fromkeys(rows.place for rows in new if rows.place in shown)
        ]
        judged = [rows for rows in new if rows.place not in shown]
        binding.runs[index] = replace(one, trace=replace(one.trace, new_rows=judged))


def _is_telling(theta: Array) -> bool:
    """Each entry can be known by its value, and is none that the program may also have written."""
    is_round = np.allclose(theta, theta.round(3), 1e-12, 0)
    return bool(np.isfinite(theta).all() and len({*theta}) == len(theta) and not is_round)


def _rows(total: Sum, theta: Array) -> Array | None:
    """None unless the sum is of each entry of θ once, times something."""
    places = {entry: j for j, entry in enumerate(theta)}
    columns: list[tuple[int, Array]] = []
    for term in total.terms:
        one, other = [*term, _ONE][:2]
        pairs = [(a, b) for a, b in ((one, other), (other, one)) if places.keys() >= {*a.flat}]
        if len(pairs) != 1 or (table := _upright(pairs[0][1], pairs[0][0].size)) is None:
            return None
        columns += zip(map(places.__getitem__, pairs[0][0].flat), table.T, strict=True)
    columns.sort(key=lambda column: column[0])
    lengths = {len(values) for _, values in columns}
    if [j for j, _ in columns] != [*places.values()] or len(lengths - {1}) > 1:
        return None
    X = np.column_stack(np.broadcast_arrays(*(values for _, values in columns)))
    return X if np.isfinite(X).all() else None


def _upright(values: Array, width: int) -> Array | None:
    """With a column for each weight. A square table might stand either way."""
    shape = [length for length in values.shape if length > 1]
    if len(shape) < 2:
        return values.reshape(-1, width) if width in (1, values.size) else None
    if shape.count(width) != 1 or len(shape) > 2:
        return None
    return values.reshape(shape) if shape[1] == width else values.reshape(shape).T
