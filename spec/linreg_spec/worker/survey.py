"""Find a target's definitions, and tell the checker what they offer."""

from __future__ import annotations

import ast
import importlib
import inspect
from dataclasses import asdict
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

from . import names
from .definitions import Definition
from .faults import Misfit
from .layouts import columns_looked_up, layouts
from .loading import Loaded
from .offers import Offer, offers
from .slots import PARAMETERS, held
from .syntax import plain_function
from .wire import SCALERS, TRAINERS, Message


def survey(
    target: Any, pins: Message, given: dict[str, Any], loaded: Loaded, only: str | None
) -> list[Offer]:
    """`target` is a module, or classes and functions. `pins` maps roles to objects or names."""
    own = frozenset(loaded.scripts)
    pinned = {role: _named(target, pin, own) for role, pin in pins.items()}
    if not isinstance(target, ModuleType):
        objects = target if isinstance(target, (list, tuple)) else [target] * (target is not None)
        return offers([_named(None, one, own) for one in objects], pinned, given, loaded)
    defined = [Definition(name, value, own) for name, value in _own(target, loaded)]
    if only is None:
        return offers(defined, pinned, given, loaded)
    chosen = _named(target, only, own)
    if chosen.is_class or not any(other.target is chosen.target for other in defined):
        return offers([chosen], pinned, given, loaded)
    # Its neighbours are looked at too, since it may take them as callbacks.
    found = offers(defined, pinned, given, loaded)
    return [offer for offer in found if offer.definition.name == only or offer.role in pins]


def _own(module: ModuleType, loaded: Loaded) -> list[tuple[str, Any]]:
    """What the module defines or renames, and what a package gathers. Not what it imports."""
    file = getattr(module, "__file__", None)
    script = loaded.scripts.get(file or "")
    assigned = script.assigned if script else set()
    found = []
    for name, value in [*loaded.replaced, *vars(module).items()]:
        function = plain_function(value)
        if not (function or inspect.isclass(value)) or name == "print":
            continue
        home = (function or value).__module__ or ""
        inside = home == module.__name__ or home.startswith(f"{module.__name__}.")
        wrapped = isinstance(value, (FunctionType, partial)) or not inspect.isclass(value)
        if inside or (name in assigned and wrapped):
            found.append((name, value))
    return found


def _named(module: Any, pin: Any, own: frozenset[str]) -> Definition:
    if not isinstance(pin, str):
        return Definition(getattr(pin, "__name__", type(pin).__name__), _as_class(pin), own)
    where, _, path = pin.rpartition(":")
    home = importlib.import_module(where) if where else module
    name, _, method = path.partition(".")
    if not callable(vars(home).get(name)) or not hasattr(
        getattr(home, name), method or "__class__"
    ):
        defined = [
            key
            for key, value in vars(home).items()
            if plain_function(value) or inspect.isclass(value)
        ]
        listed = ", ".join([key for key in defined if key != "print"][:12]) or "nothing"
        raise Misfit(f"there is no function or class named {path}; it has {listed}")
    return Definition(name, getattr(home, name), own, method or None)


def _as_class(target: Any) -> Any:
    """An estimator that is already built stands for its class; its options travel apart."""
    return type(target) if hasattr(target, "fit") and not inspect.isclass(target) else target


def summary(offer: Offer) -> Message:
    definition, has = offer.definition, held(offer.slots)
    declared = definition.constructor + definition.parameters
    switches = [
        p.name
        for p in declared
        if isinstance(p.default, (str, bool, type(None))) and names.says(p.name, names.SWITCH)
    ]
    slopes = offer.names("w")
    width = max(len(slopes), len(offer.names("feature")))
    helpers = [*offer.callbacks.values(), *([offer.partner.definition] if offer.partner else [])]
    used = [function for part in (definition, *helpers) for function in part.reach]
    other = definition.mentions(f"{names.OTHER_METHOD}|{names.SAMPLING}")
    inside = (
        offer.is_read_from_inside
        and f"{definition.label} returns nothing, so θ was read from its variables"
    )
    return {
        "role": offer.role,
        "name": " and ".join(part.definition.label for part in (offer, offer.partner) if part),
        **definition.place,
        "signature": _signature(offer),
        "sure": offer.sure,
        "guessed": offer.guessed,
        "pinned": offer.pinned,
        "lesser": definition.lesser,
        "exact": offer.exact,
        "obstacle": offer.obstacle,
        "takes": sorted({"theta" if m == "w" else str(m) for m in has}),
        "layouts": [] if offer.obstacle else [asdict(layout) for layout in layouts(offer)],
        "columns": width + 1 if width > 1 else None,
        "one_feature": _is_for_one_feature(offer),
        "predicts": offer.role in TRAINERS and definition.predictor is not None,
        "one_weight": offer.is_for_one_weight,
        "scales": bool(
            definition.mentions(names.SCALER)
            or any(names.says(name, names.SCALER) for name in definition.methods)
        ),
        "measures": _measures(offer),
        "for_matrices": definition.for_matrices,
        "repeats": definition.repeats,
        "rates": definition.fractions,
        "switch": switches[0] if switches else None,
        "other_method": definition.label
        if names.says(definition.label, names.OTHER_METHOD)
        else other,
        "uses": [[f.__code__.co_filename, f.__code__.co_firstlineno] for f in used],
        "assumptions": list(
            filter(None, [*(_assumption(offer, slot) for slot in offer.slots), inside])
        ),
        "parameters": [[slot.place, slot.name, slot.meaning] for slot in offer.slots],
    }


def _measures(offer: Offer) -> str | None:
    """For a function of θ that is named as an error: whether it takes "squares" or "something"."""
    definition = offer.definition
    named = offer.role == "cost" and names.says(definition.short_name, names.ERROR)
    if not named or not held(offer.slots) & PARAMETERS or definition.mentions(names.METRIC):
        return None
    powers = any(isinstance(node, ast.Pow) for node in definition.nodes)
    return "squares" if powers or definition.mentions("^(square|power|pow)$") else "something"


def _is_for_one_feature(offer: Offer) -> bool:
    if offer.role in SCALERS:
        vector = names.word("col|column|feature|values|vals|v|vec|vector|series|lst|list|y")
        return offer.definition.callers.give_columns or any(
            names.says(n, vector) and not names.says(n, "mat") for n in offer.names("X")
        )
    return (
        bool(columns_looked_up(offer))
        or "points" in held(offer.slots)
        or any(map(names.names_one_slope, offer.names("w")))
    )


_WORDS = {
    "rows": "the row count",
    "size": "a size of the data",
    "columns": "the column count",
    "alpha": "the rate",
    "max_iterations": "the iteration count",
    "points": "the data",
    "w": "the slope",
    "b": "the intercept",
}


def _assumption(offer: Offer, slot: Any) -> str | None:
    meaning, label = _WORDS.get(slot.meaning, slot.meaning), offer.definition.label
    if slot.place in ("global", "attribute"):
        return f"the {slot.place} `{slot.name}` was set to {meaning} for each call of {label}"
    if slot.place == "range":
        return f"the count of {label} is hard-coded, so its loop was ended early to see each step"
    if slot.place == "loop":
        return f"{label} takes one step, so it was called once for each"
    if slot.meaning == "penalty":
        return f"{label} was called with {slot.name}=0"
    if slot.meaning == "batch":
        return f"{label} was called with {slot.name} set to the row count"
    return None


def _signature(offer: Offer) -> str:
    def listed(place: str) -> str:
        return ", ".join(
            slot.name
            if slot.meaning in (slot.name, None, "given", "ignored", "unused")
            else f"{slot.name}={slot.meaning}"
            for slot in offer.slots
            if slot.place == place
        )

    definition = offer.definition
    if not definition.method:
        return f"{definition.name}({listed('call')})"
    built = f"{definition.name}({listed('constructor')})"
    return (
        built
        if definition.method == "__init__"
        else f"{built}.{definition.method}({listed('call')})"
    )
