"""Offer each definition for the roles that its name and signature suggest, best first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from inspect import Parameter
from typing import Any

from . import names
from .definitions import Definition
from .loading import Loaded
from .slots import CONTROLS, DATA, PARAMETERS, SIZES, Slot, held, slots
from .wire import SCALERS, SIGNATURES, TRAINERS

CALLBACKS = {"cost_function": "cost", "gradient_function": "derivative", "model_function": "model"}
_ANYWHERE = {"given", "ignored", "penalty", "seed", "batch", *SIZES, *CALLBACKS}
_GRADIENT = {*DATA, *PARAMETERS, "predictions"}

# What each role can supply, beyond what any can.
_SUPPLIES = {
    "fit": DATA | PARAMETERS | CONTROLS,
    "solve": DATA,
    "predict": DATA | PARAMETERS | CONTROLS,
    "descent_step": {*_GRADIENT, "alpha"},
    "derivative": _GRADIENT,
    "derivative_loop": _GRADIENT,
    "gradient_step": {*PARAMETERS, "grad", "grad_b", "alpha"},
    "cost": _GRADIENT,
    "model": {"X", "feature", *PARAMETERS},
    "should_stop": {"cost_before", "cost_after", "threshold"},
    "zscore": {"X"},
    "minmax": {"X"},
}


@dataclass
class Offer:
    role: str
    definition: Definition
    slots: list[Slot]
    rank: float
    sure: bool
    """Its name and signature leave no doubt of the role, so a wrong result is a wrong function."""
    obstacle: str | None = None
    callbacks: dict[str, Definition] = field(default_factory=dict)
    exact: bool = False
    """It has the reference's name and signature."""

    def names(self, *meanings: str) -> list[str]:
        return [slot.name for slot in self.slots if slot.meaning in meanings]

    @property
    def predictor(self) -> Definition | None:
        """The method that predicts from features alone."""
        methods = self.definition.methods
        for name in sorted(methods, key=lambda name: (name != "predict", len(name))):
            if names.says(name, r"^(predict(ion)?s?|call|forward)$"):
                method = self.definition.with_method(name)
                required = [p for p in method.parameters if p.default is Parameter.empty]
                if len(required) <= 1 <= len(method.parameters):
                    return method
        return None


def offers(
    definitions: list[Definition],
    pins: dict[str, Definition],
    given: dict[str, Any],
    loaded: Loaded,
) -> list[Offer]:
    found = []
    for definition in definitions:
        for part in _callables(definition):
            needs = slots(part, given, loaded)
            for role, rank, sure in _roles(part, needs):
                found.append(_offer(role, part, needs, rank, sure))
    found = [offer for offer in found if offer.role not in pins]
    for role, definition in pins.items():
        part = next(_callables(definition), definition)
        found.append(_offer(role, part, slots(part, given, loaded), 100, True, pinned=True))
    return _ranked(found)


def _callables(definition: Definition) -> Iterator[Definition]:
    """A function; or a class's way to train, and then its other methods."""
    if not definition.is_class or definition.method:
        yield definition
        return
    parts = [definition.with_method(name) for name in definition.methods if name[:2] != "__"]
    own = [part for part in parts if part.place["file"] in definition.files or part.method == "fit"]
    order = [
        "^fit$",
        "^train$",
        "^fit_(?!trans|pred)|^train_",
        names.DESCENT,
        names.TRAINER,
        "^run",
    ]
    training = [part for pattern in order for part in own if names.says(part.short_name, pattern)]
    training += [part for part in own if part.repeats]
    training = [part for part in training if not names.says(part.short_name, names.HARNESS)]
    built = definition.with_method("__init__") if "__init__" in definition.methods else None
    if built and training and training[0].function in built.reach:
        # Its constructor trains, and a second run would carry on from the first.
        yield built
    else:
        yield from dict.fromkeys(training)
    yield from (part for part in own if part not in training and not part.keeps_state)


def _roles(definition: Definition, needs: list[Slot]) -> Iterator[tuple[str, float, bool]]:
    name, has = definition.short_name, held([slot for slot in needs if slot.place != "constructor"])
    everything = held(needs)

    def says(pattern: str) -> bool:
        return names.says(name, pattern)

    if name in SIGNATURES and name not in TRAINERS and not definition.is_class:
        if name != "model" or "y" not in has:
            yield name, 10, True
            return
    if names.says(definition.name, names.OTHER_MODEL) or definition.mentions(names.OTHER_MODEL):
        return
    if says(names.HARNESS) or (not definition.is_class and not definition.parameters and not has):
        return
    if (
        (names.says(definition.name, names.SCALER)
        and not says(names.TRAINER + "|" + names.UNDO))
        or (
            names.says(definition.name, names.SCALER)
            and name == "fit"
            and "transform" in definition.methods
        )
    ):
        yield from _scaler_roles(definition)
        return
    steps = bool(everything & {"max_iterations", "threshold"}) or definition.repeats
    trains = says(names.TRAINER) or name == "__init__" or (definition.is_class and says("^run"))
    takes_data = bool(everything & {"y", "points"})
    if steps and (trains or (takes_data and "alpha" in has) or (definition.repeats and takes_data)):
        controls = len(everything & {"alpha", "max_iterations"})
        rank = 2 * controls + says(rf"{names.DESCENT}|^fit$|^train$") + 0.5 * (name == "fit")
        if controls or definition.repeats:
            yield "fit", rank, trains or controls == 2
    elif "alpha" in everything and "grad" in has and not has & DATA:
        yield "gradient_step", 1, True
    elif "alpha" in everything and takes_data and (trains or "alpha" in has):
        yield (
            "descent_step",
            1 + says(rf"step|update|{names.DESCENT}"),
            trains or says("step|update"),
        )
    elif says(names.STOP) and len(definition.parameters) == 3:
        yield "should_stop", 1, any(names.says(slot.name, names.COST) for slot in needs)
    elif says(names.GRADIENT) and takes_data and has & {*PARAMETERS, "predictions", None}:
        yield "derivative", 1, not says(names.DESCENT)
    elif says(f"{names.COST}|{names.ERROR}") and not says(names.METRIC) and takes_data:
        yield "cost", 1 + says(names.COST) + says("cost") + bool(has & PARAMETERS), says(names.COST)
    elif says(names.MODEL) and has & PARAMETERS and not takes_data:
        yield "model", 1 + says("predict|hypoth"), says("predict|hypoth|model")
    elif takes_data and has & PARAMETERS and not trains:
        yield "cost", 0, False
        yield "derivative", 0, False
    if (trains or says(names.SOLVER)) and takes_data and not has & PARAMETERS:
        yield "solve", 1, definition.is_class or says(names.SOLVER)


def _scaler_roles(definition: Definition) -> Iterator[tuple[str, float, bool]]:
    """A name such as `normalize` does not tell which scaler it is, or that it is either."""
    named = {"zscore": names.ZSCORE, "minmax": names.MINMAX}
    meant = [role for role, pattern in named.items() if names.says(definition.name, pattern)]
    if not definition.is_class or definition.method in ("fit", "fit_transform"):
        yield from ((role, 1 + len(meant), bool(meant)) for role in meant or SCALERS)


def _offer(
    role: str, part: Definition, needs: list[Slot], rank: float, sure: bool, pinned: bool = False
) -> Offer:
    defaulted = {p.name for p in part.parameters + part.constructor if p.default is not p.empty}
    supplied = _SUPPLIES[role] | _ANYWHERE
    required = [p.name.lower() for p in part.parameters if p.default is p.empty]
    reference = [name.lower() for name in SIGNATURES[role]]
    written = [p.name.lower() for p in part.parameters]
    exact = (pinned or part.label == role) and reference in (required, written)
    if exact or role in ("should_stop", *SCALERS):
        needs = _by_position(role, part, needs)
    # What the role cannot supply is left to its default, or else is not understood.
    needs = [
        slot if slot.meaning in supplied else replace(slot, meaning=None)
        for slot in needs
        if slot.meaning in supplied
        or (slot.place in ("call", "constructor") and slot.name not in defaulted)
    ]
    unknown = [slot for slot in needs if slot.meaning is None]
    guesses = dict(zip(unknown, _missing(role, needs, len(unknown), pinned)))
    needs = [replace(slot, meaning=guesses.get(slot, slot.meaning)) for slot in needs]
    offer = Offer(
        role, part, needs, rank + 10 * exact, sure and (pinned or not guesses), exact=exact
    )
    if None in held(needs):
        offer.obstacle = f"its parameter `{offer.names(None)[0]}` is not understood"  # type: ignore[arg-type]
    elif lacking := _missing(role, needs, 0, pinned):
        offer.obstacle = f"it has no parameter for {lacking[0]}"
    if offer.obstacle:
        offer.sure = sure
    return offer


def _by_position(role: str, part: Definition, needs: list[Slot]) -> list[Slot]:
    written = [parameter.name for parameter in part.parameters]
    if role == "should_stop" and len(written) == 3:
        limit = next((slot.name for slot in needs if slot.meaning == "threshold"), written[2])
        costs = [name for name in written if name != limit]
        if names.says(costs[0], "new|after|next|updat") or names.says(
            costs[1], "old|prev|before|last"
        ):
            costs.reverse()
        written = [*costs, limit]
    placed = [Slot("call", name, meaning) for name, meaning in zip(written, SIGNATURES[role])]
    first = {slot.name for slot in placed}
    return placed + [slot for slot in needs if slot.place != "call" or slot.name not in first]


def _missing(role: str, needs: list[Slot], unknown: int, pinned: bool) -> list[str]:
    """What the role must be given and has no slot for; then, for spare slots, what it may be."""
    has = held(needs)
    has |= {"X", "y"} if "points" in has else set()
    has |= {"X"} if "feature" in has else set()
    has |= {"theta"} if has & {"w", "predictions"} else set()
    has |= {"X"} if "predictions" in has and role == "cost" else set()
    wanted = SIGNATURES["solve" if role in TRAINERS else role]
    missing = [name for name in wanted if name not in has]
    if not pinned:
        missing.sort(key=lambda name: name not in ("X", "y"))
    spare = unknown - len(missing)
    optional = [name for name in ("theta", "alpha", "max_iterations") if name not in has]
    return missing + (optional[-spare:] if role == "fit" and spare > 0 else [])


def _ranked(found: list[Offer]) -> list[Offer]:
    """Among equals the later definition wins: it is usually the finished one."""

    def best(role: str) -> Offer | None:
        return next((o for o in order() if o.role == role and not o.obstacle), None)

    def order() -> list[Offer]:
        return sorted(reversed(found), key=lambda offer: -offer.rank)

    for offer in found:
        offer.rank -= 5 * names.says(offer.definition.label, names.OTHER_METHOD)
        offer.rank += 0.25 * (offer.role in TRAINERS and offer.predictor is not None)
    if trainer := best("fit") or best("descent_step"):
        for offer in found:
            offer.rank += 3 * (offer.definition.function in trainer.definition.reach[1:])
    for offer in found:
        for meaning in held(offer.slots) & set(CALLBACKS):
            if callback := best(CALLBACKS[str(meaning)]):
                offer.callbacks[str(meaning)] = callback.definition
            else:
                offer.obstacle = (
                    f"no function was found to pass as `{offer.names(str(meaning))[0]}`"
                )
    _pair_derivatives([offer for offer in order() if offer.role == "derivative"], best)
    return order()


def _pair_derivatives(derivatives: list[Offer], best: Any) -> None:
    """Of two derivatives under one name, or one named for it, the looping one is the loop form."""
    looping = [offer for offer in derivatives if offer.definition.loops]
    whole = [offer for offer in derivatives if not offer.definition.loops]
    if looping and whole and not best("derivative_loop"):
        name = looping[0].definition.name
        twins = name == whole[0].definition.name and looping[0].slots == whole[0].slots
        if twins or names.says(name, "loop"):
            looping[0].role = "derivative_loop"
