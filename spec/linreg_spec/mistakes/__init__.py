"""The catalogue of named mistakes. It feeds the diagnosis, the vectors, the tests and the docs."""

from linreg_spec.mistakes import (
    costs,
    gradient_terms,
    gradients,
    loops,
    scalers,
    side_effects,
    steps,
    stops,
)
from linreg_spec.mistakes.implementation import Implementation, Mistake

MISTAKES = {
    value.id: value
    for family in (costs, gradients, gradient_terms, steps, stops, loops, scalers, side_effects)
    for value in vars(family).values()
    if isinstance(value, Mistake)
}

__all__ = ["MISTAKES", "Implementation", "Mistake"]
