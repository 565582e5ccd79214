"""The specification. Each chapter is a module, and each law in it a property with its proof."""

from linreg_spec.laws import (
    conventions,
    cost,
    derivative,
    hygiene,
    least_squares,
    model,
    scaling,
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
    )
}
LAWS = {law.id: law for laws in CHAPTERS.values() for law in laws}
