"""Work out what to pass for each parameter of a definition."""

from __future__ import annotations

from dataclasses import dataclass
from inspect import Parameter
from typing import Any

from . import names
from .definitions import Definition
from .loading import Loaded
from .standins import Missing

SIZES = {"rows", "columns", "size"}
PARAMETERS = {"theta", "w", "b"}
DATA = {"X", "y", "points", "feature"}
CONTROLS = {"alpha", "max_iterations", "threshold"}


@dataclass(frozen=True)
class Slot:
    place: str
    """constructor, call, attribute, global, a loop round the call, or the range of its own loop."""
    name: str
    meaning: str | None
    """None for a required parameter that is not understood."""
    guessed: bool = False
    """Its name did not give its meaning."""


def slots(definition: Definition, given: dict[str, Any], loaded: Loaded) -> list[Slot]:
    """`given` holds the arguments that the user's settings fix."""
    places = {"constructor": definition.constructor, "call": definition.parameters}
    declared = [(place, p) for place, parameters in places.items() for p in parameters]
    open_to_us = [p.name for _, p in declared if p.name not in given and not _is_option(p)]
    known = names.meanings(open_to_us)
    outside = names.meanings([*definition.globals, *definition.settings])
    constants = {
        k for k, spaces in definition.globals.items() if not isinstance(spaces[0][k], Missing)
    }
    used = definition.usage.meanings({**outside, **known}, constants)
    known.update({name: used[name] for name in open_to_us if name in used})
    for _, parameter in declared:
        is_a_fraction = isinstance(parameter.default, float) and 0 < parameter.default < 1
        if is_a_fraction and known.get(parameter.name) == "max_iterations":
            known[parameter.name] = "threshold"
        if type(parameter.default) is int and known.get(parameter.name) == "X":
            known[parameter.name] = "columns"
    known.update({name: "function" for name in open_to_us if definition.function_for(name)})
    # Of several stop rules, the first is checked and the others are turned off.
    for name in [name for name, meaning in known.items() if meaning == "threshold"][1:]:
        known[name] = "penalty"
    found = []
    for place, parameter in declared:
        meaning = known.get(parameter.name)
        if parameter.name in given:
            found.append(Slot(place, parameter.name, "given"))
        elif parameter.default is Parameter.empty or _overrides(place, parameter, meaning):
            found.append(Slot(place, parameter.name, meaning, parameter.name in used))
    found += _outside(definition, found, loaded, used)
    return found


def held(found: list[Slot]) -> set[str | None]:
    return {slot.meaning for slot in found}


def _is_option(parameter: Parameter) -> bool:
    return isinstance(parameter.default, (bool, str))


def _overrides(place: str, parameter: Parameter, meaning: str | None) -> bool:
    """Whether to replace the author's default. A class keeps its own start."""
    if meaning in PARAMETERS:
        return place == "call"
    if meaning == "penalty":
        return isinstance(parameter.default, (int, float)) and parameter.default != 0
    return meaning in {*DATA, *CONTROLS, "batch", "predictions", "grad", "columns"}


def _outside(
    definition: Definition, declared: list[Slot], loaded: Loaded, used: dict[str, str]
) -> list[Slot]:
    """Attributes and module-level variables that stand in for parameters that it lacks."""
    taken = held(declared)
    if taken & PARAMETERS:
        taken |= PARAMETERS
    if taken & {"X", "points"}:
        taken |= {"X", "points", "feature"}
    variables = {k: v for script in loaded.scripts.values() for k, v in script.variables.items()}
    found = []
    for name, setting in names.meanings(definition.settings).items():
        if setting in {"alpha", "max_iterations"} - taken:
            found.append(Slot("attribute", name, setting))
    if not taken & DATA and len(definition.held_data) == 2:
        found += [
            Slot("attribute", name, names.meaning(name), True) for name in definition.held_data
        ]
    taken |= held(found)
    known = names.meanings(name for name in definition.globals if not variables.get(name))
    for name, spaces in definition.globals.items():
        meaning, value = variables.get(name) or used.get(name) or known.get(name), spaces[0][name]
        is_a_size = meaning in SIZES and isinstance(value, (int, float, Missing))
        if is_a_size or meaning in {"alpha", "max_iterations", *DATA, *PARAMETERS} - taken:
            found.append(Slot("global", name, meaning, name in used))
        elif meaning is None and name in variables:
            found.append(Slot("global", name, None))
    return found
