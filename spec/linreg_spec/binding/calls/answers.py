"""Where among a call's outputs the result of a role may be."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np

from linreg_spec.binding.calls.plan import Reads
from linreg_spec.binding.calls.slots import FEATURES, ONES, Quantity, Shape, Slot, View
from linreg_spec.binding.calls.views import Known, doubt, thetas
from linreg_spec.binding.hints import Hint, hint, names_a_cost, says_which
from linreg_spec.binding.loading.facts import Leaves
from linreg_spec.laws.subject.roles import SCALERS, Role
from linreg_spec.numerics.precision import Array
from linreg_spec.worker.wire import FOLLOW_UP, RESULT

_MOST_THETAS, _MOST_READS = 300, 8


def reads(role: Role, view: View, rows: int, outputs: Leaves, known: Known) -> Iterator[Reads]:
    """Those of the right shape, the likeliest first."""
    ranked = sorted(outputs, key=lambda p: (not is_returned(p), not names_a_cost(outputs[p].name)))
    if role in (Role.COST, Role.MODEL):
        size = 1 if role == Role.COST else rows
        yield from (Reads(Slot(p, Quantity.DATA)) for p in ranked if outputs[p].size == size)
    elif role in SCALERS:
        given = view.of(Quantity.DATA)[0]
        for path, columns in product(ranked, dict.fromkeys([given.columns, (ONES, FEATURES)])):
            slot = Slot(path, Quantity.DATA, columns, given.shape)
            if outputs[path].size == rows * len(slot.indices(view.features)):
                yield Reads(slot)
    else:
        found = sorted(parameters(outputs, view, known), key=lambda pair: pair[0])
        yield from (Reads(theta=slots) for _, slots in found[:_MOST_READS])


def is_returned(path: str) -> bool:
    return path.startswith((RESULT, FOLLOW_UP))


def parameters(
    outputs: Leaves, view: View, known: Known
) -> Iterator[tuple[float, tuple[Slot, ...]]]:
    """Each set of outputs that is shaped like θ, with how unlikely it is."""
    given = [column for slot in view.of(Quantity.DATA) for column in slot.columns]
    like = [slot.columns for slot in view.of(Quantity.THETA)]
    for slots in islice(thetas(outputs, view.features, given), _MOST_THETAS):
        if any(ONES in slot.columns for slot in slots) == view.ones:
            unlikely = doubt(slots, outputs, view.features, known)
            unlikely += 2 * sum(not is_returned(slot.path) for slot in slots)
            unlikely += 50 * is_misnamed(slots, outputs) - ([s.columns for s in slots] == like)
            yield unlikely, slots


def is_misnamed(theta: tuple[Slot, ...], outputs: Leaves) -> bool:
    """What it takes for the intercept is called the slope."""
    intercepts = [outputs[s.path] for s in theta if s.columns == (ONES,) and s.path in outputs]
    return any(says_which(leaf.name) == Hint.SLOPE for leaf in intercepts)


def with_statistics(found: Reads, role: Role, X: Array, outputs: Leaves, exact: bool) -> Reads:
    """A scaler's offset and scale, where its signature or their names say that they are those."""
    assert found.value
    rest = [p for p, leaf in outputs.items() if p.startswith(RESULT) and leaf.size == X.shape[1]]
    rest = [path for path in rest if path != found.value.path]
    named = [[p for p in rest if hint(outputs[p].name) == h] for h in (Hint.OFFSET, Hint.SPREAD)]
    pair = [paths[0] for paths in named] if all(named) else rest[: 2 * exact]
    if len(pair) < 2:
        return found
    ends = np.array_equal(outputs[pair[1]].numbers.ravel(), X.max(axis=0))
    return replace(found, statistics=tuple(pair), ends=ends and role == Role.MINMAX)


def anywhere(role: Role, view: View, outputs: Leaves) -> Reads:
    """Its result, whatever the shape, for the laws to say what is wrong with that."""
    path = next((path for path in outputs if path.startswith(RESULT)), RESULT)
    if role in (Role.COST, Role.MODEL, *SCALERS):
        return Reads(Slot(path, Quantity.DATA, (FEATURES,), Shape.UPRIGHT))
    return Reads(theta=(Slot(path, Quantity.THETA, (ONES, FEATURES)[not view.ones :], Shape.FLAT),))
