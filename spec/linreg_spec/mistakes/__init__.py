"""The catalogue of named mistakes. It feeds the diagnosis, the vectors, the tests and the docs."""

from linreg_spec.mistakes import (
    costs,
    gradient_terms,
    gradients,
    loops,
    methods,
    scalers,
    side_effects,
    steps,
    stops,
)
from linreg_spec.mistakes.implementation import Implementation, Mistake

_FAMILIES = (costs, gradients, gradient_terms, steps, stops, loops, scalers, side_effects)
# Each takes a sound part of a method, and gives a wrong one.
METHOD_MISTAKES = {one.id: one for one in vars(methods).values() if isinstance(one, Mistake)}
MISTAKES = {
    value.id: value
    for family in _FAMILIES
    for value in vars(family).values()
    if isinstance(value, Mistake)
}

__all__ = ["METHOD_MISTAKES", "MISTAKES", "Implementation", "Mistake"]
