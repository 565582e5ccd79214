"""Offer each definition for the roles that it suggests, with its slots filled in, best first."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Any

from . import names
from .definitions import Definition
from .loading import Loaded
from .roles import Guess, callables, guesses, is_a_step_of_its_object
from .slots import CONTROLS, DATA, PARAMETERS, SIZES, Slot, held, slots
from .syntax import last_return, nodes_of
from .watching import fixed_loop
from .wire import SCALERS, SIGNATURES, TRAINERS

CALLBACKS = {"cost_function": "cost", "gradient_function": "derivative", "model_function": "model"}
_ANYWHERE = {"given", "ignored", "penalty", "seed", "batch", "function", *SIZES, *CALLBACKS}
_AT_A_POINT = {*DATA, *PARAMETERS, "predictions"}

# What each role can supply, beyond what any can.
_SUPPLIES = {
    **dict.fromkeys(["fit", "predict"], DATA | PARAMETERS | CONTROLS),
    **dict.fromkeys(["derivative", "derivative_loop", "cost"], _AT_A_POINT),
    **{role: {"X"} for role in SCALERS},
    "solve": DATA,
    "descent_step": {*_AT_A_POINT, "alpha"},
    "gradient_step": {*PARAMETERS, "grad", "grad_b", "alpha"},
    "model": {"X", "feature", *PARAMETERS},
    "should_stop": set(SIGNATURES["should_stop"]),
}


@dataclass
class Offer:
    role: str
    definition: Definition
    slots: list[Slot]
    rank: float
    sure: bool
    pinned: bool
    exact: bool
    """It has the reference's name and signature."""
    guessed: list[str] = field(default_factory=list)
    """The parameters that were placed by their use or their position."""
    obstacle: str | None = None
    partner: Offer | None = None
    """The intercept's derivative, where this is the slopes' alone."""
    callbacks: dict[str, Definition] = field(default_factory=dict)

    def names(self, *meanings: str | None) -> list[str]:
        return [slot.name for slot in self.slots if slot.meaning in meanings]

    @property
    def is_read_from_inside(self) -> bool:
        """It trains and only prints, so θ is to be found among its variables."""
        own_start = not held(self.slots) & PARAMETERS
        silent = not (
            self.definition.is_class or self.exact or last_return(self.definition.function)
        )
        return (
            self.role == "fit" and own_start and silent and self.definition.callers.want_no_result
        )

    @property
    def is_for_one_weight(self) -> bool:
        """Its θ has a slope's name, or its file gives it a plain number."""
        callers, thetas = self.definition.callers, self.names("theta")
        given = [text for name in thetas for text in callers.give(name)]
        given += [repr(p.default) for p in self.definition.parameters if p.name in thetas]
        if self.names("predictions") and not held(self.slots) & PARAMETERS:
            # It never sees θ, so the script's must tell.
            known = names.meanings(callers.variables)
            given = [callers.variables[name] for name in known if known[name] == "theta"]
        named = any(names.coefficient(name) == "w" for name in thetas)
        return named or any(re.fullmatch(r"-?[\d.]+(e-?\d+)?", text) for text in given)


def offers(
    definitions: list[Definition],
    pins: dict[str, Definition],
    given: dict[str, Any],
    loaded: Loaded,
) -> list[Offer]:
    found = []
    for part in (part for definition in definitions for part in callables(definition)):
        needs = slots(part, given, loaded)
        if is_a_step_of_its_object(part, needs):
            needs.append(Slot("loop", "steps", "max_iterations"))
        found += [
            _offer(guess, part, needs) for guess in guesses(part, needs) if guess.role not in pins
        ]
        found += _cut_short(part, needs) if "fit" not in pins else []
    for role, definition in pins.items():
        part = next(callables(definition), definition)
        found.append(_offer(Guess(role, 100, True), part, slots(part, given, loaded), pinned=True))
    # Among equals the later definition wins: it is usually the finished one.
    found.reverse()
    _rank(found)
    _pair_derivatives(found)
    _pair_partials(found)
    for offer in found:
        _pass_callbacks(offer, found)
    return found


def _cut_short(part: Definition, needs: list[Slot]) -> list[Offer]:
    """A trainer with a hard-coded count is tried first with its loop ended early."""
    line, has = fixed_loop(nodes_of(part.function)), held(needs)
    # An estimator with nothing to set is a solver to its users, and is checked as one.
    if not line or "max_iterations" in has or (part.predictor and "alpha" not in has):
        return []
    counted = [*needs, Slot("range", str(line), "max_iterations", guessed=True)]
    fits = [guess for guess in guesses(part, needs) if guess.role == "fit"]
    return [_offer(guess._replace(rank=guess.rank + 1.1), part, counted) for guess in fits]


def _offer(guess: Guess, part: Definition, needs: list[Slot], pinned: bool = False) -> Offer:
    role = guess.role
    written = [p.name.lower() for p in part.parameters]
    required = [p.name.lower() for p in part.parameters if p.default is p.empty]
    reference = [name.lower() for name in SIGNATURES[role]]
    exact = (pinned or part.label == role) and reference in (required, written)
    if exact or role in ("should_stop", *SCALERS):
        needs = _by_position(role, part, needs)
    needs = _suppliable(role, part, needs)
    if pinned and len(required) == len(reference) and _misread(role, needs):
        needs = _by_position(role, part, needs)
    if "theta" in _missing(role, needs, 0, pinned):
        # With no other parameters in sight, `m` is the slope and not the row count.
        needs = [
            replace(slot, meaning="theta") if (slot.place, slot.name) == ("call", "m") else slot
            for slot in needs
        ]
    needs = [
        replace(slot, meaning="unused")
        if slot.meaning is None
        and slot.place != "global"
        and part.ignores(slot.name)
        and not pinned
        else slot
        for slot in needs
    ]
    unknown = [slot for slot in needs if slot.meaning is None and slot.place != "global"]
    unknown = [slot for slot in unknown if pinned or not names.says(slot.name, names.NO_ARRAY)]
    # Among a script's many variables, only a last one for a last gap is a fair guess.
    outside = [slot for slot in needs if slot.meaning is None and slot.place == "global"]
    if len(outside) == 1 == len(_missing(role, needs, 0, pinned)) and not unknown:
        unknown = outside
    filled = dict(zip(unknown, _missing(role, needs, len(unknown), pinned)))
    needs = [replace(s, meaning=filled[s], guessed=True) if s in filled else s for s in needs]
    needs = [slot for slot in needs if slot.meaning or slot.place != "global"]
    offer = Offer(role, part, needs, guess.rank + 10 * exact, guess.sure, pinned, exact)
    offer.guessed = [slot.name for slot in needs if slot.guessed and not pinned]
    if None in held(needs):
        offer.obstacle = f"its parameter `{offer.names(None)[0]}` is not understood"
    elif lacking := _missing(role, needs, 0, pinned):
        offer.obstacle = f"it has no parameter for {lacking[0]}"
    return offer


def _misread(role: str, needs: list[Slot]) -> bool:
    """Its names leave more gaps than there are parameters to fill them."""
    return len(_missing(role, needs, 0, True)) > sum(slot.meaning is None for slot in needs)


def _suppliable(role: str, part: Definition, needs: list[Slot]) -> list[Slot]:
    """What the role cannot supply is left to its default, or else is not understood."""
    required = {p.name for p in part.parameters + part.constructor if p.default is p.empty}
    # A trainer that is given θ may want the first predictions too.
    supplied = (
        _SUPPLIES[role]
        | _ANYWHERE
        | ({"predictions"} if held(needs) & PARAMETERS and role == "fit" else set())
    )
    kept = []
    for slot in needs:
        if slot.meaning in supplied or (slot.place, slot.meaning) == (
            "global",
            None,
        ):
            kept.append(slot)
        elif slot.place == "constructor" and slot.meaning in CONTROLS and slot.name in required:
            kept.append(replace(slot, meaning="unused"))
        elif slot.place in ("call", "constructor") and slot.name in required:
            kept.append(replace(slot, meaning=None))
    return kept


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
    rest = [slot for slot in needs if slot.place != "call" or slot.name not in first]
    # A scaler of two sets, such as (train, test), is another function.
    return placed + [
        replace(slot, meaning=None) if slot.meaning == "X" and slot.place == "call" else slot
        for slot in rest
    ]


def _missing(role: str, needs: list[Slot], unknown: int, pinned: bool) -> list[str]:
    """What the role must be given and has no slot for; then, for spare slots, what it may be."""
    has = held(needs)
    has |= {"X", "y"} if "points" in has else set()
    has |= (
        {"X"} if (has & {"feature", "predictions"} and role != "fit") or "feature" in has else set()
    )
    has |= {"theta"} if has & {"w", "predictions"} else set()
    missing = [
        name for name in SIGNATURES["solve" if role in TRAINERS else role] if name not in has
    ]
    if not pinned:
        missing.sort(key=lambda name: name not in ("X", "y"))
    spare = unknown - len(missing)
    optional = [name for name in ("theta", "alpha", "max_iterations") if name not in has]
    return missing + (optional[-spare:] if role == "fit" and spare > 0 else [])


def _best(found: list[Offer], *roles: str) -> Offer | None:
    return next((o for role in roles for o in found if o.role == role and not o.obstacle), None)


def _rank(found: list[Offer]) -> None:
    for offer in found:
        offer.rank -= 5 * names.says(offer.definition.label, names.OTHER_METHOD)
        offer.rank -= bool(offer.guessed) + offer.definition.lesser
        offer.rank += 0.25 * (offer.role in TRAINERS and offer.definition.predictor is not None)
    found.sort(key=lambda offer: -offer.rank)
    if trainer := _best(found, "fit", "descent_step"):
        for offer in found:
            called = offer.definition.function in trainer.definition.reach[1:]
            offer.rank += 3 * (called and offer.role != trainer.role)
    found.sort(key=lambda offer: -offer.rank)


def _pair_derivatives(found: list[Offer]) -> None:
    """Of two derivatives under one name, or one named for it, the looping one is the loop form."""
    derivatives = [offer for offer in found if offer.role == "derivative"]
    looping = [offer for offer in derivatives if offer.definition.loops]
    whole = [offer for offer in derivatives if not offer.definition.loops]
    if looping and whole and not _best(found, "derivative_loop"):
        name = looping[0].definition.name
        twins = name == whole[0].definition.name and looping[0].slots == whole[0].slots
        if twins or names.says(name, "loop"):
            looping[0].role = "derivative_loop"


def _pair_partials(found: list[Offer]) -> None:
    partials = {
        names.coefficient(offer.definition.short_name): offer
        for offer in reversed(found)
        if offer.role == "derivative" and offer.names("b", "predictions") and not offer.obstacle
    }
    if "w" in partials and "b" in partials:
        partials["w"].partner = partials["b"]
        found.remove(partials["b"])


def _pass_callbacks(offer: Offer, found: list[Offer]) -> None:
    for slot in offer.slots:
        if slot.meaning in (*CALLBACKS, "function"):
            best = _best(found, CALLBACKS.get(slot.meaning, ""))
            if callback := offer.definition.function_for(slot.name) or (best and best.definition):
                offer.callbacks[slot.name] = callback
            else:
                offer.obstacle = f"no function was found to pass as `{slot.name}`"
