"""Which roles a definition's name and signature suggest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from . import names
from .definitions import Definition
from .slots import DATA, PARAMETERS, Slot, held
from .syntax import nodes_of
from .usage import descended
from .wire import SIGNATURES, TRAINERS

_TRAINING_METHODS = (
    "^fit$",
    "^train$",
    "^fit_(?!trans|pred)|^train_",
    names.DESCENT,
    names.TRAINER,
    "^run",
    "step|update",
)


class Guess(NamedTuple):
    role: str
    rank: float
    sure: bool
    """Its name and signature leave no doubt, so a wrong result means a wrong function."""


def callables(definition: Definition) -> Iterator[Definition]:
    """A function; or a class's ways to train, and then its other methods."""
    if not definition.is_class or definition.method:
        yield definition
        return
    parts = [definition.with_method(name) for name in definition.methods if name[:2] != "__"]
    own = [part for part in parts if part.place["file"] in definition.files or part.method == "fit"]
    own = [part for part in own if not names.says(part.short_name, names.HARNESS)]
    training = [
        p for pattern in _TRAINING_METHODS for p in own if names.says(p.short_name, pattern)
    ]
    measures = f"{names.COST}|{names.METRIC}|{names.word('split|set|data')}"
    training = [p for p in training if p.repeats or not names.says(p.short_name, measures)]
    training += [part for part in own if part.repeats]
    built = definition.with_method("__init__") if "__init__" in definition.methods else None
    if built and (built.repeats or (training and training[0].function in built.reach)):
        # Its constructor trains, and a second run would carry on from the first.
        yield built
    elif training:
        # What `fit` calls may rest on what `fit` has set up.
        first = training[0]
        yield from (
            p
            for p in dict.fromkeys(training)
            if p is first or p.function not in first.reach or not p.keeps_state
        )
    yield from (part for part in own if part not in training and not part.keeps_state)


def is_a_step_of_its_object(definition: Definition, needs: list[Slot]) -> bool:
    """A method that moves its object's own θ once, for a loop that its user writes."""
    has, methods = held(needs), map(definition.with_method, definition.methods)
    moves = (
        names.says(definition.short_name, rf"step|update|{names.TRAINER}")
        and definition.keeps_state
    )
    steered = "alpha" in has and "y" in has and not has & {"max_iterations", *PARAMETERS}
    return (
        definition.is_class and moves and steered and not any(method.repeats for method in methods)
    )


def guesses(definition: Definition, needs: list[Slot]) -> Iterator[Guess]:
    name = definition.short_name
    if (
        name in SIGNATURES
        and name not in TRAINERS
        and not definition.is_class
        and not (name == "model" and "y" in held(needs))
    ):
        yield Guess(name, 10, True)
    elif names.says(definition.name, names.OTHER_MODEL) or definition.mentions(names.OTHER_MODEL):
        return
    elif _is_a_scaler(definition):
        yield from _scalers(definition)
    elif not names.says(name, names.HARNESS) and (definition.is_class or needs):
        yield from _by_signature(definition, needs)


def _by_signature(definition: Definition, needs: list[Slot]) -> Iterator[Guess]:
    needs = [slot for slot in needs if slot.meaning or slot.place != "global"]
    has, in_all = held([slot for slot in needs if slot.place != "constructor"]), held(needs)
    rates = {slot.name for slot in needs if slot.meaning == "alpha"}
    descends = any(rates & set(factors) for _, factors in definition.usage.steps)
    descends |= bool(descended(nodes_of(definition.function))) and bool(in_all & DATA)
    declared = held([slot for slot in needs if slot.place != "global"])

    def says(pattern: str) -> bool:
        return names.says(definition.short_name, pattern)

    trains = says(names.TRAINER) or descends or (definition.is_class and says("^(run|init)"))
    data = bool(in_all & {"y", "points"})
    controls = len(in_all & {"alpha", "max_iterations"})
    # A class's constructor may take a count that this method never uses.
    steps = bool(has & {"max_iterations", "threshold"}) or definition.repeats
    steps |= says("^(fit|train)") and bool(in_all & {"max_iterations", "threshold"})
    if steps and (controls or definition.repeats) and (trains or data):
        rank = 2 * controls + says(rf"{names.DESCENT}|^fit$|^train$") + 0.5 * says("^fit$")
        rank += 0.4 * definition.repeats
        yield Guess("fit", rank, trains or {"alpha", "max_iterations"} <= declared)
    elif "alpha" in in_all and "grad" in has and not has & DATA:
        yield Guess("gradient_step", 1, not definition.keeps_state)
    elif "alpha" in in_all and (data or None in has) and (trains or (data and "alpha" in has)):
        yield Guess(
            "descent_step", 1 + says(rf"step|update|{names.DESCENT}"), trains or says("step|update")
        )
    elif says(names.STOP) and len(definition.parameters) == 3:
        yield Guess(
            "should_stop", 1, any(names.says(p.name, names.COST) for p in definition.parameters)
        )
    elif (
        (says(names.GRADIENT) or definition.callers.follow_it)
        and data
        and has & {*PARAMETERS, "predictions", None}
    ):
        yield Guess("derivative", 1, says(names.GRADIENT) and not says(names.DESCENT))
    elif says(f"{names.COST}|{names.ERROR}") and not says(names.METRIC) and (data or None in has):
        rank = 1 + says(names.COST) + says("cost") + bool(has & PARAMETERS)
        yield Guess("cost", rank, says(names.COST) and data)
    elif says(names.MODEL) and has & PARAMETERS and not data:
        yield Guess("model", 1 + says("predict|hypoth"), says("predict|hypoth|model"))
    elif data and has & PARAMETERS and not trains:
        yield from (Guess(role, 0, False) for role in ("derivative", "cost"))
    elif says(names.DESCENT) or descends:
        yield Guess("fit", 0, True)
    if (trains or says(names.SOLVER)) and data and not has & PARAMETERS:
        yield Guess("solve", 1, definition.is_class or says(names.SOLVER))


def _is_a_scaler(definition: Definition) -> bool:
    if not names.says(definition.name, names.SCALER):
        return False
    if definition.is_class:
        return "transform" in definition.methods or "fit_transform" in definition.methods
    return not names.says(definition.name, names.TRAINER)


def _scalers(definition: Definition) -> Iterator[Guess]:
    """A name such as `normalize` does not tell which scaler it is. What it mentions may."""
    if names.says(definition.name, names.UNDO) or definition.method not in (
        None,
        "fit",
        "fit_transform",
    ):
        return
    mean = definition.mentions(names.word("mean|mu|avg|average"))
    deviation = definition.mentions("std|sigma|dev")
    ends = definition.mentions(names.word("a?min")) and definition.mentions(names.word("a?max|ptp"))
    for role, named, mentioned in (
        ("zscore", names.ZSCORE, mean and deviation and not ends),
        ("minmax", names.MINMAX, ends and not mean and not deviation),
    ):
        meant = names.says(definition.name, named) and not (role == "zscore" and ends)
        # A range other than 0 to 1 is no mistake, so `normalize` is never surely min-max.
        yield Guess(
            role, 1 + meant + bool(mentioned), meant or (role == "zscore" and bool(mentioned))
        )
