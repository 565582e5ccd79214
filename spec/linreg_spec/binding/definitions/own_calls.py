"""A program's own calls of a formula, as examples for the law that defines it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linreg_spec.binding.calls import answers
from linreg_spec.binding.calls.plan import Plan, plan_of
from linreg_spec.binding.calls.slots import FEATURES, ONES, Quantity, Shape, paths
from linreg_spec.binding.conventions import identify
from linreg_spec.binding.definitions.castings import Castings
from linreg_spec.binding.definitions.inquiry import Inquiry
from linreg_spec.binding.loading.facts import Record
from linreg_spec.laws import formulas
from linreg_spec.laws.attempt import attempt
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import Answered, Function
from linreg_spec.laws.subject.roles import GRADIENTS_ALONE, SCALERS, Role
from linreg_spec.numerics.precision import FLOAT32, FLOAT64

_MOST_ENTRIES = 30_000
_FOR_ONE_ROW = (Role.MODEL, Role.COST, *GRADIENTS_ALONE)
_JUDGED = (*_FOR_ONE_ROW, Role.SOLVE, *SCALERS)


def with_own_calls(function: Function, records: Sequence[Record]) -> Function:
    """Only those that ask for the same, since an argument may choose which entry is wanted.

    A column in the place of a flat array asks for the same, and may broadcast.
    """
    plan = plan_of(function)

    def asked(record: Record) -> list[object]:
        given = {p: leaf for p, leaf in sorted(record.inputs.items()) if p.isidentifier()}
        free = [leaf for path, leaf in given.items() if path not in paths(plan.view.slots)]
        choices = [leaf.number if leaf.whole and leaf.size == 1 else leaf.option for leaf in free]
        return [*choices, *(np.squeeze(leaf.numbers).ndim for leaf in given.values())]

    own = [record for record in records if record.own and asked(record) == asked(plan.record)]
    return replace(function, own_calls=[*function.own_calls, *_examples(function.role, plan, own)])


def on_own_calls(inquiry: Inquiry, records: Sequence[Record]) -> list[Function]:
    """It may be right for its author's data alone: for one row, or for a count of rows."""
    record, known = records[-1], inquiry.context.known
    outputs = {path: leaf for path, leaf in record.outputs.items() if leaf.size}
    for one_row in (False, True):
        for role, view in Castings(inquiry, record).roles(one_row):
            judged = role in (_FOR_ONE_ROW if one_row else _JUDGED)
            problem = view.problem(record.inputs) if judged else None
            if problem and np.isin([*problem.X.flat, *problem.y], (0, 1)).all():
                # On labels, a classifier's precision is a least-squares slope.
                continue
            for reads in answers.reads(role, view, problem.m, outputs, known) if problem else ():
                plan = Plan(inquiry.program, record, view, reads)
                calls = _examples(role, plan, records)
                calls = [c for c in calls if inquiry.context.precision in (None, c.precision)]
                if right := _right_on(inquiry.function(role, plan, narrow=True), calls):
                    return [replace(right, own_calls=calls, repeatable=False, resembles=True)]
    return []


def _examples(role: Role, plan: Plan, records: Sequence[Record]) -> list[Answered]:
    alike = [one for one in records if paths(plan.view.slots) <= one.inputs.keys()]
    found = (_example(role, plan, record) for record in alike if role in _JUDGED)
    return list(filter(None, found))


def _example(role: Role, plan: Plan, record: Record) -> Answered | None:
    view, inputs = plan.view, record.inputs
    try:
        data = view.of(Quantity.DATA)[0]
        table = inputs[data.path].numbers
        if FEATURES in data.columns and data.shape in (Shape.UPRIGHT, Shape.TRANSPOSED):
            width = table.shape[data.shape == Shape.UPRIGHT]
            view = replace(view, features=width - len(data.columns) + 1)
        problem = view.problem(inputs)
    except (ValueError, IndexError):
        return None
    if problem is None or problem.X.size > _MOST_ENTRIES:
        return None
    if not all(np.all(abs(one) < 1e30) for one in (problem.X, problem.y, problem.theta)):
        return None
    if view.holds(ONES) and view.ones:
        # Its first column need not be ones.
        place = data.indices(view.features).index(0)
        problem.X[:, 0] = data.upright(table, view.features)[:, place]
    leaves = [*(inputs[slot.path] for slot in view.slots), *record.outputs.values()]
    precision = FLOAT32 if any(leaf.dtype == "float32" for leaf in leaves) else FLOAT64
    bare = replace(plan, view=view, reads=replace(plan.reads, then=None, statistics=()))
    reply = bare.read(role, {"X": problem.X}, record.outputs)
    return None if reply.error else Answered(problem, reply, precision)


def _right_on(function: Function, calls: list[Answered]) -> Function | None:
    for option in identify.options(function.role):
        held, informative = function.following(**option), False
        for call in calls:
            candidate = Candidate({held.role: held.answering(call)})
            tried = attempt(formulas.is_right, candidate, call.problem)
            informative |= tried.informative
            if tried.failed:
                break
        else:
            if informative:
                return held
    return None
