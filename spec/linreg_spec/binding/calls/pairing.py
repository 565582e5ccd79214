"""Whether the rows that reach a loop still have their own targets."""

from collections.abc import Iterator

import numpy as np

from linreg_spec.binding.calls.slots import TARGET
from linreg_spec.binding.calls.views import Known, views
from linreg_spec.binding.coverage import Entry, Status, Why
from linreg_spec.binding.loading.facts import Definition, Record
from linreg_spec.binding.loading.program import Program
from linreg_spec.numerics.problem import Problem


def are_paired_otherwise(given: Problem, seen: Problem) -> bool:
    """The features and the targets that were `seen` are among those `given`, in other pairs."""
    old, new = (np.c_[one.X[:, -1], one.y] for one in (given, seen))
    is_among = all(np.isin(part, whole).all() for part, whole in zip(new.T, old.T, strict=True))
    return is_among and not {*map(tuple, new.tolist())} <= {*map(tuple, old.tolist())}


def mixers(program: Program, known: Known, definitions: list[Definition]) -> Iterator[Entry]:
    """Those that hand some descent its data, as a split does, and part it from its targets."""
    problems = [one.problem for one, _ in known.trained if not one.has_gaps]
    for one in (one for one in definitions if problems and one.returns and not one.steps):
        records = (record for record in program.records(one, []) if not record.runs)
        if any(_mixes(record, problems) for record in records):
            yield Entry(one.name, one.place, Status.UNEXPLAINED, Why.UNPAIRS)


def _mixes(record: Record, problems: list[Problem]) -> bool:
    results = [one.numbers.ravel() for one in record.outputs.values()]
    if not (fed := [p for p in problems if any(np.array_equal(one, p.y) for one in results)]):
        return False
    whole = (one for one in views(record.inputs, Known()) if one.has_features and one.holds(TARGET))
    given = next(filter(None, (view.problem(record.inputs) for view in whole)), None)
    return given is not None and any(are_paired_otherwise(given, seen) for seen in fed)
