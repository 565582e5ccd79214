"""The roles that a formula could play, going by the inputs of one call."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

from linreg_spec.binding.calls.plan import FollowUp, Plan, Reads
from linreg_spec.binding.calls.slots import FEATURES, ONES, TARGET, Quantity, Slot, View, paths
from linreg_spec.binding.calls.views import shape_of, views, with_sizes
from linreg_spec.binding.definitions.inquiry import Inquiry
from linreg_spec.binding.hints import Hint, hint
from linreg_spec.binding.loading.facts import Container, Leaves, Record
from linreg_spec.laws.subject.roles import GRADIENTS_ALONE, SCALERS, Role
from linreg_spec.worker.wire import RESULT

_MOST_VIEWS, _MOST_RATES = 14, 2


@dataclass(frozen=True)
class Castings:
    inquiry: Inquiry
    record: Record

    def plans(self) -> Iterator[tuple[Role, Plan]]:
        program, record = self.inquiry.program, self.record
        given = {p: leaf for p, leaf in record.inputs.items() if p.isidentifier()}
        if len(given) == 3:
            yield from self._stop_rules(given)
            yield from self._gradient_steps(given)
        # Roles with the same inputs share one call.
        shared: dict[View, Plan] = {}
        for role, view in self.roles():
            reads = Reads(then=self._transform(view) if role in SCALERS else None)
            yield role, shared.setdefault(view, Plan(program, record, view, reads, answer=[]))

    def roles(self, one_row: bool = False) -> Iterator[tuple[Role, View]]:
        inquiry, inputs = self.inquiry, self.record.inputs
        found = views(inputs, inquiry.context.known, one_row)
        if inquiry.claims(Role.MODEL) and (trained := inquiry.context.known.intercepts(inputs)):
            # Predictions that leave out an intercept which was trained are not those of the model.
            found = [view for view in found if trained & paths(view.slots)]
        if one_row:
            # One row fits any reading that has the right factors, so what was seen must decide.
            found = [view for view in found if not self._contradicts(view)]
        # Names such as `b0` and `b1` may put the parameters in the wrong order.
        reordered = [view for view in found[_MOST_VIEWS:] if _differs_in_order(view, found[0])]
        kept = found[:_MOST_VIEWS] + reordered[:1]
        options = [pair for view in kept for pair in self._roles_with(view)]
        # To most scalers, a column of ones is a column like any other.
        options.sort(key=lambda pair: pair[0] in SCALERS and pair[1].holds(ONES))
        for role, view in options:
            if inquiry.declared in (None, role):
                yield from ((role, one) for one in with_sizes(view, inputs))

    def _contradicts(self, view: View) -> bool:
        known, inputs = self.inquiry.context.known, self.record.inputs
        seen = [
            (s, known.agreement(s, inputs[s.path], view.features)) for s in view.of(Quantity.THETA)
        ]
        features = {slot.path: inputs[slot.path] for slot in view.of(Quantity.DATA)}
        return any(agreement < 0 for _, agreement in seen) or known.holds_theta(features)

    def _roles_with(self, view: View) -> Iterator[tuple[Role, View]]:
        theta, target, declared = view.of(Quantity.THETA), view.holds(TARGET), self.inquiry.declared
        residuals = view.of(Quantity.RESIDUALS, Quantity.SHORTFALLS)
        said = any(hint(self.record.inputs[s.path].name) == Hint.RESIDUALS for s in residuals)
        if residuals and not (said or self.record.own or self.inquiry.purpose):
            # Any product would pass for a gradient, if its vector were called the residuals.
            return
        errors = bool(residuals or (target and view.of(Quantity.PREDICTIONS)))
        if not view.has_features:
            yield from [(Role.COST, view)] * errors
        elif errors or (theta and target):
            if not errors:
                yield Role.COST, view
            yield declared if declared and declared in GRADIENTS_ALONE else Role.DERIVATIVE, view
            for rate in self._rates(view) if theta else ():
                yield Role.DESCENT_STEP, replace(view, slots=(*view.slots, rate))
        elif theta or target:
            yield Role.MODEL if theta else Role.SOLVE, view
        elif view.ones == view.holds(ONES):
            yield from ((role, replace(view, ones=False)) for role in SCALERS)

    def _rates(self, view: View) -> list[Slot]:
        inputs, taken = self.record.inputs, paths(view.slots)
        free = [p for p, leaf in inputs.items() if leaf.kind == Container.NUMBER and not leaf.whole]
        free.sort(key=lambda path: hint(inputs[path].name) != Hint.RATE)
        return [Slot(path, Quantity.RATE) for path in free if path not in taken][:_MOST_RATES]

    def _stop_rules(self, given: Leaves) -> Iterator[tuple[Role, Plan]]:
        inquiry, leaves = self.inquiry, given.values()
        on_costs = inquiry.declared or any(hint(leaf.name) == Hint.COST for leaf in leaves)
        numbers = all(leaf.kind == Container.NUMBER for leaf in leaves)
        if inquiry.claims(Role.SHOULD_STOP) and on_costs and numbers:
            order = (Quantity.COST_BEFORE, Quantity.COST_AFTER, Quantity.THRESHOLD)
            view = View(tuple(map(Slot, given, order)), 1, False)
            reads = Reads(Slot(RESULT, Quantity.DATA))
            yield Role.SHOULD_STOP, Plan(inquiry.program, self.record, view, reads)

    def _gradient_steps(self, given: Leaves) -> Iterator[tuple[Role, Plan]]:
        inquiry, role = self.inquiry, Role.GRADIENT_STEP
        steps = inquiry.definition.steps or inquiry.claims(role) or "Sub" in inquiry.operations
        for theta, gradient, rate in permutations(given):
            size = max(given[theta].numbers.shape, default=0)
            shaped = given[theta].size == given[gradient].size == size > 1
            shaped &= given[rate].kind == Container.NUMBER
            if steps and shaped and inquiry.declared in (None, role):
                pairs = ((theta, Quantity.THETA), (gradient, Quantity.GRADIENT))
                slots = [
                    Slot(p, quantity, (FEATURES,), shape_of(given[p])) for p, quantity in pairs
                ]
                view = View((*slots, Slot(rate, Quantity.RATE)), size, False)
                yield role, Plan(inquiry.program, self.record, view, answer=[])

    def _transform(self, view: View) -> FollowUp | None:
        """A scaler in scikit-learn's manner learns in one method and scales in another."""
        learns = self.inquiry.program.is_a_transformers_fit(self.inquiry.definition)
        return FollowUp("transform", view.of(Quantity.DATA)[0]) if learns else None


def _differs_in_order(view: View, other: View) -> bool:
    same_theta = paths(view.of(Quantity.THETA)) == paths(other.of(Quantity.THETA))
    return same_theta and view.of(Quantity.DATA) == other.of(Quantity.DATA)
