"""Read a call's result as its role's.

Which part is which is settled once, by names first, on a probe whose sizes all differ. That
`reads` table then travels with each request, so that θ is never mistaken for a short history.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from . import names
from .calling import Call
from .faults import Misfit, nothing_in
from .parts import Part, numbers, parts
from .reading_scalers import read_scaled
from .slots import PARAMETERS
from .usage import descended
from .wire import SCALERS, TRAINERS, Message

_PATH = r"hist|path|trace|track|record|list|log|all|thetas"
_THETA = rf"theta|param|weight|coef|beta|grad|{names.word('[wbp]s?')}"


def read(call: Call, reads: Message) -> Any:
    """`reads` is filled in if it is empty."""
    role = call.offer.role
    if role in SCALERS:
        return read_scaled(call, reads)
    if role in TRAINERS:
        return _trained(call, reads)
    if role == "should_stop" and call.result is not None:
        return bool(call.result)
    found = _found(call)
    if role in ("cost", "model", "should_stop"):
        returned = [part for key, part in found.items() if key.startswith("result")]
        named = [part for part in returned if names.says(part.name, names.COST)]
        if not returned:
            raise nothing_in(call.result)
        return (named if role == "cost" and named else returned)[0].values.ravel()
    return _theta(call, found, reads)


def _found(call: Call) -> dict[str, Part]:
    result = call.result
    found = {} if result is call.instance else parts(result, call.offer.definition.returns)
    if call.variables:
        moved = descended(call.offer.definition.nodes) & call.variables.keys()
        known = names.meanings(call.variables)
        kept = sorted(moved) or [name for name in known if known[name] in PARAMETERS]
        found = parts({name: call.variables[name] for name in kept})
    if call.offer.role in (*TRAINERS, "descent_step", "gradient_step"):
        found.update(parts(getattr(call.instance, "__dict__", {}), "", "self"))
        found.update(parts(call.left_in_place(), "", "argument"))
    return {key: part for key, part in found.items() if part.values.size or "[" not in key}


def _theta(call: Call, found: dict[str, Part], reads: Message) -> Any:
    if "theta" not in reads:
        reads["theta"], reads["path"] = _locate_theta(call, found)
    if any(key not in found for key in reads["theta"]):
        raise nothing_in(call.result)
    pieces = [found[key].values for key in reads["theta"]]
    theta = np.concatenate([np.ravel(piece[-1] if reads["path"] else piece) for piece in pieces])
    whole = len(pieces) == 1
    if whole and (call.layout.intercept.endswith("last") or _comes_reversed(call)):
        return np.roll(theta, 1)
    return theta


def _comes_reversed(call: Call) -> bool:
    """Results without names follow the order of the parameters, unless the layout swaps them."""
    order = [slot.meaning for slot in call.offer.slots if slot.meaning in ("w", "b")]
    return (order[:1] == ["w"]) != call.layout.swapped


def _locate_theta(call: Call, found: dict[str, Part]) -> tuple[list[str], bool]:
    n = call.args["theta" if "theta" in call.args else "X"].shape[-1]
    trains = call.offer.role in TRAINERS
    for place in ("result", "self", "argument"):
        here = {k: p for k, p in found.items() if k.startswith(place) and not p.is_flag}
        if trains or len(here) > 1:
            here = {key: part for key, part in here.items() if not _is_bookkeeping(part.name, key)}
        if place == "self":
            here = {key: part for key, part in here.items() if _is_coefficient(part.name, here)}
        if place == "argument" and not _moved(call, here):
            break
        final = {key: part for key, part in here.items() if part.values.size <= n}
        if keys := _assemble(call, final, n):
            return keys, False
        paths = {k: Part(p.name, p.values[-1]) for k, p in here.items() if p.values.size > n}
        paths = {key: part for key, part in paths.items() if names.says(part.name, f"{_PATH}|s$")}
        if trains and (keys := _assemble(call, paths, n)):
            return keys, True
        named = [key for key, part in here.items() if names.says(part.name, _THETA)]
        if named or (here and not trains):
            return (named or list(here))[:2], False
    raise (
        nothing_in(call.result) if call.result is None else Misfit("θ was not found in its result")
    )


def _assemble(call: Call, found: dict[str, Part], n: int) -> list[str]:
    """The keys that make up n numbers, the intercept first."""
    kinds = {key: names.coefficient(part.name) for key, part in found.items()}
    intercepts = [key for key in found if kinds[key] == "b" and found[key].values.size == 1]
    slopes = [key for key in found if kinds[key] == "w"]
    rest = [key for key in found if key not in intercepts + slopes]

    def size(keys: list[str]) -> int:
        return sum(found[key].values.size for key in keys)

    # An attribute called `c` may be anything. An intercept that is returned is never set aside.
    stray = size(slopes[:1]) == n and all(key.startswith("self") for key in intercepts)
    if intercepts and (slopes or rest) and not stray:
        numbered = sorted(slopes, key=lambda key: names.number(found[key].name))
        keys = intercepts[:1] + (numbered if size(numbered) == n - 1 else (slopes or rest)[:1])
        return keys[::-1] if call.layout.swapped else keys
    whole = [key for key in found if found[key].values.size == n]
    if whole:
        return sorted(whole, key=lambda key: not names.says(found[key].name, _THETA))[:1]
    if slopes and rest and size([rest[0], slopes[0]]) == n:
        return [rest[0], slopes[0]]
    pair = list(found)[:2]
    if size(pair) != n:
        return []
    return sorted(pair[::-1] if _comes_reversed(call) else pair, key=lambda key: size([key]))


def _is_bookkeeping(name: str, key: str) -> bool:
    if names.says(name, r"^d_?[jl]?_?d?_?([wbmc]|theta)|grad"):
        return key.startswith("self")
    return names.says(
        name, rf"{names.COST}|{names.ERROR}|time|pred|{names.word('i|mu|sigma')}"
    ) or (names.meaning(name) in ("max_iterations", "alpha", "X", "y"))


def _is_coefficient(name: str, others: dict[str, Part]) -> bool:
    known = names.meanings(part.name for part in others.values())
    return known.get(name) in ("theta", "w", "b")


def _moved(call: Call, found: dict[str, Part]) -> bool:
    values = [part.values.ravel() for part in found.values()]
    return (
        "theta" in call.args
        and bool(values)
        and not np.isin(np.concatenate(values), call.args["theta"]).all()
    )


def _trained(call: Call, reads: Message) -> Message:
    found, n = _found(call), call.args["X"].shape[1]
    if call.instance is not None and call.layout.intercept.startswith("caller"):
        _refuse_own_intercept(found, n)
    result: Message = {}
    if call.offer.definition.predictor is None:
        result["theta"] = _theta(call, found, reads)
    else:
        # The first row gives θ₀, the next n − 1 the slopes. The last two keep it from being square.
        rows = np.eye(n + 2, n, dtype=call.args["X"].dtype)
        rows[:, 0], rows[n:, 1:] = 1, [[-1], [2]]
        at = _predict(call, rows, reads)
        result["theta"] = np.concatenate([at[:1], at[1:n] - at[0]])
        if "X_new" in call.args:
            result["predictions"] = _predict(call, call.args["X_new"], reads)
    if "costs" not in reads:
        reads["costs"] = _locate_costs(call, found, reads.get("theta", []))
        flags = [
            k for k, p in found.items() if p.is_flag and names.says(p.name, "^(has_)?converged")
        ]
        reads["converged"] = flags[0] if flags else None
    if reads["costs"] in found:
        result["costs"] = found[reads["costs"]].values.ravel()
        reads["costs_named"] = names.says(found[reads["costs"]].name, names.COST)
    elif reads["costs"] is None and (final := _final_cost(call)) is not None:
        result["costs"], reads["costs_named"] = final, True
    if reads["converged"] in found:
        result["converged"] = bool(found[reads["converged"]].values)
    return result


def _refuse_own_intercept(found: dict[str, Part], n: int) -> None:
    """An intercept that never moves must not pass as the lack of one."""
    options = [p for p in found.values() if p.is_flag and names.says(p.name, "intercept|bias|ones")]
    if any(not option.values for option in options):
        return
    known = names.meanings(part.name for part in found.values() if not part.is_flag)
    for part in found.values():
        if (known.get(part.name), part.values.size) in (("b", 1), ("theta", n + 1)):
            raise Misfit("it keeps an intercept of its own")


def _predict(call: Call, rows: Any, reads: Message) -> Any:
    assert call.offer.definition.predictor
    method = getattr(call.instance, call.offer.definition.predictor.short_name)
    layout = call.layout
    with_ones = replace(
        layout, intercept="caller-last" if layout.intercept == "last" else "caller", single=False
    )
    manners: dict[str, Callable[[], Any]] = {
        "batch": lambda: method(layout.matrix(rows)),
        "rows": lambda: [method(row) for row in layout.matrix(rows)],
        "with ones": lambda: method(with_ones.matrix(rows)),
    }
    errors: list[Exception] = []
    for manner in [reads["predict"]] if "predict" in reads else manners:
        try:
            predictions = numbers(manners[manner]())
            if predictions is None or predictions.size != len(rows):
                raise Misfit(f"{method.__name__} did not return one number for each row")
        except Exception as error:
            errors.append(error)
        else:
            reads["predict"] = manner
            return predictions.ravel()
    raise errors[0]


def _locate_costs(call: Call, found: dict[str, Part], theta: list[str]) -> str | None:
    count = call.args.get("max_iterations", 0)

    def promise(key: str) -> tuple[bool, bool, bool]:
        name, size = found[key].name, found[key].values.size
        return size > 1, names.says(name, names.COST), not names.says(name, "val|test")

    series = [
        key
        for key, part in found.items()
        if key not in theta
        and not part.is_flag
        and not key.startswith("argument")
        and _is_a_series(part.values, count)
        and not names.says(
            part.name, rf"{names.METRIC}|{_THETA}|diff|change|delta|prev|old|min|thresh|tol"
        )
        and (
            names.says(part.name, names.COST)
            or (
                names.says(part.name, f"{names.ERROR}|{_PATH}|^$")
                and part.values.size >= count - 1 > 0
            )
        )
    ]
    return max(series, key=promise, default=None)


def _is_a_series(values: Any, count: int) -> bool:
    """A table with a single row so far is not one."""
    in_a_row = np.squeeze(values).ndim == 1 and values.size >= count - 1
    return bool(values.ndim == 0 or values.size == len(values) or in_a_row)


def _final_cost(call: Call) -> Any:
    """A class that keeps no history may have a method for its cost on the data."""
    definition, data = call.offer.definition, {"X": call.layout.matrix, "y": call.layout.targets}
    for name in definition.methods:
        if names.says(name, names.COST) and not names.says(
            name, f"{names.GRADIENT}|{names.HARNESS}"
        ):
            wanted = [names.meaning(p.name) for p in definition.with_method(name).parameters]
            if wanted in (["X", "y"], []):
                with suppress(Exception):
                    arguments = [data[str(key)](call.args[str(key)]) for key in wanted]
                    cost = numbers(getattr(call.instance, name)(*arguments))
                    return cost.ravel() if cost.size == 1 else None
    return None
