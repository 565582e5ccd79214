"""What undoes a scaling, or repeats it on other rows, must use the same shift and stretch."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product

import numpy as np

from linreg_spec.binding.definitions.inquiry import Inquiry
from linreg_spec.binding.hints import names_an_inverse
from linreg_spec.binding.loading.facts import Leaf, Record
from linreg_spec.binding.measures import is_affine, statistics
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.probes import mismatch
from linreg_spec.worker.wire import RESULT

_SAME = 1e-5


def is_in_doubt(inquiry: Inquiry, record: Record) -> bool:
    """In a call that the program made."""
    given = [leaf for leaf in record.inputs.values() if leaf.size]
    results = [
        leaf.numbers
        for path, leaf in record.outputs.items()
        if path.startswith(RESULT) and leaf.size
    ]
    if not (record.own and results and all(np.isfinite(one).all() for one in results)):
        return False
    if names_an_inverse(inquiry.definition.short_name):
        return not (_unscales_values(given, results) or _unscales_theta(inquiry, given, results))
    tables = [leaf.numbers for path, leaf in record.inputs.items() if path.isidentifier()]
    return _scales_apart(tables, results)


def _unscales_values(given: Sequence[Leaf], results: list[Array]) -> bool:
    """Each result is one of its inputs, stretched and shifted by statistics among the others."""

    def undone(result: Array) -> Iterator[Array]:
        for values in (leaf.numbers for leaf in given if leaf.size == result.size):
            for width in {1, values.shape[-1] if values.ndim else 1}:
                for offset, spread in _statistics(given, width):
                    yield (values * spread + offset).ravel()

    return all(any(mismatch(one.ravel(), e) < _SAME for e in undone(one)) for one in results)


def _unscales_theta(inquiry: Inquiry, given: Sequence[Leaf], results: list[Array]) -> bool:
    returned = np.concatenate([one.ravel() for one in results])
    for descent, theta in inquiry.context.known.trained[::-1]:
        ones = bool(np.all(descent.problem.X[:, 0] == 1))
        slopes, intercept = theta[int(ones) :], theta[0] * ones
        for (offset, spread), (shift, stretch) in product(
            _statistics(given, len(slopes)), _statistics(given, 1)
        ):
            raw = slopes * stretch / spread
            expected = np.append(raw, intercept * stretch + shift - raw @ offset)
            if all(np.isclose(expected, entry, _SAME, 1e-9).any() for entry in returned):
                return True
    return False


def _statistics(given: Sequence[Leaf], width: int) -> Iterator[tuple[Array, Array]]:
    """Those that it is given, and those of any data that it is given."""
    yield from statistics(given, width)
    for leaf in (leaf for leaf in given if leaf.size > width and not leaf.size % width):
        F = leaf.numbers.reshape(-1, width)
        spreads = [np.ones(width), F.std(axis=0), F.std(axis=0, ddof=1), np.ptp(F, axis=0)]
        yield from product([F.mean(axis=0)], spreads)
        yield from product([0 * F[0]], [*spreads, abs(F).max(axis=0)])
        yield F.min(axis=0), np.ptp(F, axis=0)


def _scales_apart(tables: list[Array], results: list[Array]) -> bool:
    """It scales one table, and gives a second of that width that is not scaled in the same way."""
    for first, second in permutations((one for one in tables if one.ndim and len(one) > 2), 2):
        if first.shape[1:] != second.shape[1:] or len(first) <= len(second):
            continue
        scaled = [one for one in results if one.shape == first.shape and is_affine(first, one)]
        others = [one for one in results if one.shape == second.shape]
        alike = [
            one
            for one, done in product(others, scaled)
            if mismatch(one, (second - first.mean(0)) * done.std(0) / first.std(0) + done.mean(0))
            < _SAME
        ]
        if others and not alike and any(not np.array_equal(one, first) for one in scaled):
            # With targets beside the features, the second may go with another first.
            return sum(one.shape == first.shape for one in tables) == 1
    return False
