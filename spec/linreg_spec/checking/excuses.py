"""When a law's failure is not to be held against the code."""

from dataclasses import replace

from linreg_spec.candidate.conventions import UNLISTED, Conventions, StopRule
from linreg_spec.candidate.function import Function
from linreg_spec.checking.attempt import Attempt
from linreg_spec.laws.training import STEPS_TAKEN
from linreg_spec.worker import names
from linreg_spec.worker.wire import TRAINERS


def outside_the_specification(function: Function, failure: Attempt) -> str | None:
    kind = failure.error.kind if failure.error else None
    if kind == "unavailable":
        return str(failure.error)
    if kind == "hang" and function.role in TRAINERS and not function.takes("max_iterations"):
        return f"{failure.error}, and has no count to shorten it"
    if function.resembles and names.says(function.offer.other_method or "", names.DIFFERENCES):
        return "it approximates the gradient by differences, which the specification does not cover"
    if function.role == "solve" and function.offer.repeats:
        return "it iterates, and only comes near the solution"
    return None


def perhaps_misunderstood(function: Function, failure: Attempt) -> str | None:
    """Wrong results with no known mistake behind them may come from our own guess."""
    offer = function.offer
    if (offer.guessed or not offer.sure) and not (function.resembles or failure.error):
        return f"{offer.name} may not be meant as the {function.role}"
    return None


def with_an_unlisted_stop(function: Function, failure: Attempt) -> Conventions | None:
    """A rule that stops as a listed one does on the probes may still have a second clause."""
    stopped = failure.claims and failure.claims[-1].subject == STEPS_TAKEN
    if not stopped or function.offer.exact or function.offer.foreign:
        return None
    return replace(function.conventions, stop=StopRule(UNLISTED))
