"""An object's predictions for some rows that it was trained on, whatever it does to them first.

They must be those rows as they reached its loop, times the θ that the loop reached.
"""

from dataclasses import dataclass, replace

import numpy as np

from linreg_spec.binding.calls.plan import Plan, features_alone
from linreg_spec.binding.calls.slots import TARGET, Quantity
from linreg_spec.binding.calls.views import is_argument
from linreg_spec.binding.definitions.inquiry import Inquiry
from linreg_spec.binding.definitions.suspects import Call
from linreg_spec.binding.definitions.trainings import training
from linreg_spec.binding.loading.facts import Definition, Outcome
from linreg_spec.binding.measures import is_affine
from linreg_spec.laws.subject.function import Answered, Error, Exchange, Function, Reply, Trouble
from linreg_spec.laws.subject.roles import Arguments, Role
from linreg_spec.methods.conventions import Conventions
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import GUARDED_ROUNDING, Array, Precision
from linreg_spec.numerics.probes import decimals_of, mismatch
from linreg_spec.worker.wire import FOLLOW_UP, Message

_ROWS, _STEPS = slice(1, 6), 8


@dataclass(frozen=True, eq=False)
class Predicting:
    """Train briefly, and then predict. Its result is in the units of the targets in the loop."""

    plan: Plan
    then: Message
    units: tuple[float, float] = (1, 0)
    patches: list[Message] | None = None

    def outcome(self, **more: bool) -> Outcome:
        plan, wanted = self.plan, [f"{FOLLOW_UP}0"]
        request = {"then": self.then, "cuts": [(plan.loop, _STEPS)], "patches": self.patches}
        return plan.program.call(record=plan.record.id, values={}, wanted=wanted, **request, **more)

    def call(self, function: Function, args: Arguments) -> Reply:
        outcome = self.outcome()
        if outcome.error or not outcome.outputs:
            return Reply(error=Error("it gave no predictions", Trouble.NOTHING))
        return Reply(np.polyval(self.units, outcome.outputs[f"{FOLLOW_UP}0"].numbers.ravel()))

    def text(self, function: Function, exchange: Exchange) -> str:
        return ""


def predictor(inquiry: Inquiry, plan: Plan, method: Definition) -> Function | None:
    """None where it may be meant for other rows than its trainer is given."""
    tables = [
        s for s in plan.view.of(Quantity.DATA) if s.columns != (TARGET,) and is_argument(s.path)
    ]
    given, trainer = plan.view.problem(plan.record.inputs), inquiry.function(Role.FIT, plan)
    if len(tables) != 1 or not given or given.m <= _ROWS.stop or plan.loop is None:
        return None

    def predicting(rows: Array) -> Predicting:
        batch = plan.leaf(trainer, features_alone(tables[0]), {"X": rows[_ROWS]})
        return Predicting(plan, {"method": method.short_name, "each": False, "batches": [batch]})

    number = (caller := predicting(given.X)).outcome(keep=True).record
    one = training(inquiry.context, Call(plan.program.record(number or 0)), quickly=True)
    if not (one.reading and one.descent and one.reading.trace.last is not None):
        return None
    inner, theta = one.descent.problem, one.reading.trace.last
    if inner.m != given.m or not is_affine(given.y, inner.y) or not np.all(abs(theta) < 1e30):
        return None
    stretch = inner.y.std() / given.y.std()
    units = (stretch, inner.y.mean() - stretch * given.y.mean())
    problem = inner.rows(_ROWS).at(theta)
    reply = (caller := replace(caller, units=units)).call(trainer, {})
    if reply.error or reply.result.size != problem.m:
        return None
    if np.allclose(inner.X.mean(axis=0), 0) and np.allclose(
        reply.result - problem.X @ theta, inner.y.mean()
    ):
        # Centred features leave the targets' mean to be added afterwards.
        caller = replace(caller, units=(stretch, units[1] - inner.y.mean()))
        reply = caller.call(trainer, {})
    if mismatch(reply.result, problem.X @ theta, decimals_of([reply.result])) > 1e-3:
        # Its caller may be meant to prepare the rows.
        prepared = inner.X.shape == given.X.shape and predicting(inner.X).call(trainer, {}).result
        if np.shape(prepared) == (problem.m,) and mismatch(prepared, problem.X @ theta) < 1e-3:
            return None
    # It may have scaled the rows or the targets in another way than it first did.
    precision = Precision(
        one.descent.precision.dtype, max(one.descent.precision.u, GUARDED_ROUNDING)
    )
    name = f"{plan.record.owner}.{method.short_name}"
    return Function(
        Role.MODEL,
        name,
        frozenset({"theta", "X"}),
        caller,
        method.place,
        inquiry.program.places(inquiry.program.reach(method)),
        f"{name}(X)",
        own_calls=[Answered(problem, reply, precision)],
        repeatable=False,
        conventions=Conventions(Domain(precision=precision), decimals_of([reply.result])),
    )
