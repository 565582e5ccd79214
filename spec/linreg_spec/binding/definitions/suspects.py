"""A call that gave wrong results, and whether the code can be blamed for them."""

from dataclasses import dataclass

import numpy as np

from linreg_spec.binding.calls.inventing import Scheme
from linreg_spec.binding.calls.plan import Plan, plan_of
from linreg_spec.binding.calls.slots import TARGET, Quantity, paths
from linreg_spec.binding.hints import PARAMETERS, Hint, hint, words
from linreg_spec.binding.loading.facts import Record
from linreg_spec.laws.subject.function import Function
from linreg_spec.laws.subject.roles import Role
from linreg_spec.worker.wire import RESULT, SELF


@dataclass(frozen=True)
class Call:
    """A recorded call, with how it was made up if it was."""

    record: Record
    scheme: Scheme | None = None

    @property
    def is_fair(self) -> bool:
        """Its layout is one that the code can be blamed in."""
        return self.scheme is None or not (self.scheme.is_mixed or self.scheme.unusual)


@dataclass(frozen=True)
class Suspect:
    """A function that did not give its role's results."""

    function: Function
    call: Call

    @property
    def plan(self) -> Plan:
        return plan_of(self.function)

    @property
    def is_fair(self) -> bool:
        """Nothing in how we called it could account for its wrong results."""
        doubts = (self._leaves_something_out, self._misreads, self._is_idle, self._has_two_rates)
        return self.call.is_fair and not (any(doubts) or self._is_padded or self._is_no_solver)

    @property
    def _leaves_something_out(self) -> bool:
        inputs, view = self.plan.record.inputs, self.plan.view
        if not (problem := view.problem(inputs)):
            return False
        unused = {path: leaf for path, leaf in inputs.items() if path not in paths(view.slots)}
        # It may be left with something for each of its author's rows, such as weights.
        by_row = any(leaf.size == problem.m for p, leaf in unused.items() if p.isidentifier())
        # A single weight is not all of θ, if something that is left is named as a part of it.
        named = any(hint(leaf.name) in (Hint.THETA, Hint.INTERCEPT) for leaf in unused.values())
        return (by_row and problem.m > problem.n) or (named and problem.n == 1)

    @property
    def _misreads(self) -> bool:
        """What we take for the features or for θ is plainly something else."""
        inputs, view = self.plan.record.inputs, self.plan.view
        tables = (inputs[s.path] for s in view.of(Quantity.DATA) if TARGET not in s.columns)
        thetas = (inputs[s.path] for s in view.of(Quantity.THETA))
        return any(
            one.trainable or hint(one.name) in (Hint.TARGETS, *PARAMETERS) for one in tables
        ) or any(hint(one.name) in (Hint.RATE, Hint.COUNT, Hint.THRESHOLD) for one in thetas)

    @property
    def _is_idle(self) -> bool:
        record, program = self.plan.record, self.plan.program
        if not self.call.scheme:
            return False
        for run in map(program.run, record.runs[:1]):
            # A count that we did not find may have kept it from taking any step.
            return program.loops[run.loop].counted and not run.count
        # An object that was never trained may divide by a count that is still 0.
        results = (leaf.numbers for p, leaf in record.outputs.items() if p.startswith(RESULT))
        return record.anew and not all(np.isfinite(one).all() for one in results)

    @property
    def _is_padded(self) -> bool:
        """Where it picks columns by name, we made up the others."""
        labels = (leaf.labels for leaf in self.plan.record.inputs.values())
        return bool(self.call.scheme) and any(len({*map(type, one)}) > 1 for one in labels)

    @property
    def _is_no_solver(self) -> bool:
        """What has a rate takes steps, even if none was seen."""
        record = self.plan.record
        has_a_rate = any(hint(leaf.name) == Hint.RATE for leaf in record.inputs.values())
        return has_a_rate and self.function.role == Role.SOLVE and not record.runs

    @property
    def _has_two_rates(self) -> bool:
        """As `lr_w` and `lr_b`. The laws would set one of them, and blame it for the other."""
        names = {one.name for one in self.plan.record.inputs.values() if one.size == 1}
        stems = [words(name)[0] for name in names if hint(name) == Hint.RATE]
        loops = self.plan.program.loops
        is_read = any(sum(hint(name) == Hint.RATE for name in loop.feeds) > 1 for loop in loops)
        return len({*stems}) < len(stems) and (is_read or not loops)

    @property
    def reads_theta(self) -> bool:
        """An object keeps much that has θ's shape. It is θ if it is stepped, or named so."""
        outputs, loops = self.plan.record.outputs, self.plan.program.loops
        kept = (p for p in paths(self.plan.reads.theta) if p.startswith(SELF) and p in outputs)
        stepped = {name for loop in loops for name in loop.stepped}
        return all(p in stepped or hint(outputs[p].name) in PARAMETERS for p in kept)

    @property
    def is_narrow(self) -> bool:
        return bool(self.function.conventions.domain.columns)
