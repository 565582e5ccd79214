"""Tell the binder whether a known mistake accounts for a function that it cannot place."""

from dataclasses import replace
from itertools import product

import numpy as np

from linreg_spec.candidate import conventions as listed
from linreg_spec.candidate.function import Function
from linreg_spec.candidate.interface import Candidate
from linreg_spec.candidate.offer import Offer
from linreg_spec.candidate.probes import probes
from linreg_spec.checking import estimators
from linreg_spec.checking.attempt import attempt
from linreg_spec.checking.diagnosis import Evidence
from linreg_spec.checking.predicting import compared_parts
from linreg_spec.laws import formulas
from linreg_spec.numerics.strategies import conditioned


def recognise(function: Function, of_layout: bool = True) -> Function | str | None:
    """For binding: the function under the conventions in which a known mistake predicts it."""
    if function.role not in formulas.DEFINING:
        return None
    domain, rng = function.conventions.domain, np.random.default_rng(2)
    width = domain.columns or 3
    squares = [
        replace(conditioned(rng, domain, 9, width).rows(slice(width)), steps=3) for _ in range(2)
    ]
    problems = [
        *probes(domain, 1),
        *(domain.adapt(p) for p in squares if not (domain.scaler or domain.gentle)),
    ]
    candidate = Candidate({function.role: function})
    # Wrong code may be far steeper than it should be.
    attempts = [attempt(formulas.is_right, candidate, replace(p, pace=0.1)) for p in problems]
    exchanges = [exchange for one in attempts for exchange in one.exchanges]
    keys = compared_parts(function, "history" if function.resembles else "")
    found = Evidence(function, exchanges, keys).explain()
    found = found or (estimators.explain(function) if function.offer.predicts else None)
    if not found or not found.mistake:
        return _right_only_when_square(function) if all(one.error for one in attempts[:3]) else None
    mistake, claims_to_be_the_cost = found.mistake, function.role == "cost" and function.offer.sure
    if (mistake.of_layout and not of_layout) or (
        mistake.another_measure and not claims_to_be_the_cost
    ):
        return None
    if mistake.of_binding and not _is_understood(function.offer):
        return None
    if mistake.other_method and not function.offer.exact:
        return found.diagnosis().summary
    return replace(function, conventions=found.conventions)


def _is_understood(offer: Offer) -> bool:
    steered = "alpha" in offer.takes and (offer.repeats or offer.exact or offer.foreign)
    return offer.sure and not offer.guessed and (steered or offer.role != "fit")


def _right_only_when_square(function: Function) -> Function | None:
    """It takes the row count for the column count, somewhere."""
    domain, rng = function.conventions.domain, np.random.default_rng(3)
    if domain.columns or domain.gentle:
        return None
    problem = domain.adapt(conditioned(rng, domain, 9, 4))
    start = listed.CALLERS if function.takes("theta") else listed.ZEROS
    for rows, gradient in product((3, 4), listed.GRADIENTS):
        option = function.following(gradient=gradient, start=start)
        tried = attempt(
            formulas.is_right,
            Candidate({option.role: option}),
            replace(problem.rows(slice(rows)), pace=0.1),
        )
        if tried.informative and not tried.failed:
            return option
    return None
