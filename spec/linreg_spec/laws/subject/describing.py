"""Conventions by name: as a report prints them, and as settings or `--strict` require them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from linreg_spec.laws.subject.function import Function
from linreg_spec.laws.subject.roles import DESCENDING, Role
from linreg_spec.methods import conventions as listed
from linreg_spec.methods.conventions import COSTS, GRADIENTS, Conventions, StopRule
from linreg_spec.numerics.precision import PRECISIONS

ANY_X, ONES_FIRST, ONE_FEATURE = "any X", "first column ones", "one feature"

# The reference's comes first.
CHOICES: dict[str, Sequence[str]] = {
    "cost": [scale.name for scale in COSTS],
    "gradient": [scale.name for scale in GRADIENTS],
    "domain": [ANY_X, ONES_FIRST, ONE_FEATURE],
    "deviation": listed.DEVIATIONS,
    "start": listed.STARTS,
    "stop": [*listed.RULES, listed.COUNT_ONLY, listed.BUILT_IN],
    "history": list(listed.HISTORIES),
    "precision": list(PRECISIONS),
}
STRICT: dict[str, Sequence[str]] = {name: choices[:1] for name, choices in CHOICES.items()} | {
    "start": [listed.ZEROS, listed.CALLERS],
    "history": [listed.BOTH_ENDS, listed.NO_HISTORY],
    "scaling": ["none"],
    "method": ["batch"],
}


def describe(function: Function, conventions: Conventions) -> dict[str, str]:
    """The conventions that apply to the function's role."""
    role, domain = function.role, conventions.domain
    found = {}
    if role == Role.COST or (role == Role.FIT and conventions.history != listed.NO_HISTORY):
        found["cost"] = conventions.cost.name
    if role in DESCENDING:
        found["gradient"] = conventions.gradient.name
    if conventions.penalty:
        found["penalty"] = str(conventions.penalty)
    if role == Role.ZSCORE:
        found["deviation"] = conventions.deviation
    if role in (Role.FIT, Role.SHOULD_STOP):
        found["stop"] = conventions.stop.kind
    if role == Role.FIT:
        found |= {
            "start": conventions.start,
            "history": conventions.history,
            "scaling": domain.scaler or "none",
        }
    if role not in (Role.SHOULD_STOP, Role.PREDICT):
        # Who adds the intercept is a matter of binding, not a convention.
        given_ones = domain.ones and function.given_ones
        found["domain"] = ONES_FIRST if given_ones else ANY_X
        if domain.columns:
            features = domain.columns - domain.ones
            found["domain"] = f"{features} features" if features > 1 else ONE_FEATURE
        found["precision"] = conventions.precision.dtype
    return found


def hold(function: Function, required: Mapping[str, Sequence[str]]) -> Function:
    """Hold a function to the required conventions wherever it was found to follow others."""
    found = function.conventions
    named = describe(function, found)
    applicable = {name: accepted for name, accepted in required.items() if name in named}
    held = found
    for name, accepted in applicable.items():
        if named[name] not in accepted:
            held = _adopt(function, held, name, accepted[0])
    if len(applicable.get("precision", ())) == 1:
        held = replace(held, history_precision=PRECISIONS[applicable["precision"][0]])
    return replace(function, conventions=held, found=found, required=applicable)


def _adopt(function: Function, held: Conventions, name: str, choice: str) -> Conventions:
    match name:
        case "cost":
            cost = next(scale for scale in COSTS if scale.name == choice)
            return replace(held, cost=cost, stop=replace(held.stop, cost=cost))
        case "gradient":
            return replace(
                held, gradient=next(scale for scale in GRADIENTS if scale.name == choice)
            )
        case "deviation":
            return replace(held, deviation=choice)
        case "start" if choice != listed.CALLERS or function.takes("theta"):
            return replace(held, start=choice)
        case "history":
            return replace(held, history=choice)
        case "stop" if function.takes("threshold") and (
            function.role == Role.FIT or choice in listed.COST_RULES
        ):
            return replace(held, stop=StopRule(choice, held.cost))
        case "precision":
            return replace(held, domain=replace(held.domain, precision=PRECISIONS[choice]))
        case "domain" if choice == ANY_X and not held.domain.columns:
            return replace(held, domain=replace(held.domain, ones=False))
    return held
