"""The specification. Each chapter is a module, and each law in it a property with its proof."""

from functools import cache
from graphlib import TopologicalSorter

from linreg_spec.laws import (
    conventions,
    cost,
    derivative,
    hygiene,
    least_squares,
    model,
    penalty,
    polynomial,
    rows,
    rules,
    runs,
    scaling,
    schedule,
    step,
    stop,
    training,
)
from linreg_spec.laws.law import Law

CHAPTERS = {
    chapter: [value for value in vars(chapter).values() if isinstance(value, Law)]
    for chapter in (
        model,
        cost,
        derivative,
        step,
        stop,
        training,
        least_squares,
        scaling,
        hygiene,
        conventions,
        runs,
        rows,
        penalty,
        rules,
        schedule,
        polynomial,
    )
}
LAWS = {law.id: law for laws in CHAPTERS.values() for law in laws}
# Each law comes after those that it rests on.
IN_ORDER = list(TopologicalSorter({law.id: law.rests_on for law in LAWS.values()}).static_order())


def foundations(law: Law) -> frozenset[str]:
    """All that it rests on, directly or not."""
    return _with_foundations(*law.rests_on)


@cache
def _with_foundations(*names: str) -> frozenset[str]:
    return frozenset(names).union(*(foundations(LAWS[name]) for name in names))
