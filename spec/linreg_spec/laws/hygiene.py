"""Hygiene

In mathematics a function has no memory and no side effects, and a number has no type. These laws
ask the same of code.
"""

from dataclasses import replace

import numpy as np

from linreg_spec.laws import formulas
from linreg_spec.laws.conditions import KNOWN_START, PYTHON, STEERED, UNSCALED
from linreg_spec.laws.law import CONVERGENT, MUST, ONCE, SHOULD, Claims, Plan, Topic, law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import Effects
from linreg_spec.laws.subject.roles import Role
from linreg_spec.numerics import strategies
from linreg_spec.numerics.ball import equal, exactly, require
from linreg_spec.numerics.problem import Problem

FEW: Plan = {strategies.small_integers: 2, strategies.well_conditioned: 3}


def _effects(candidate: Candidate, problem: Problem) -> Effects:
    require(next(formulas.is_right(candidate.watched(), problem), None) is not None)
    return candidate.effects


def _other(candidate: Candidate, problem: Problem) -> Problem:
    """Other values of the same shapes, so that a kept buffer would be used again."""
    other = replace(problem, X=problem.X[::-1], y=0 - problem.y, theta=2 * problem.theta)
    return candidate.domain.adapt(other) if candidate.domain.scales_targets else other


@law(
    "hygiene.same-call-same-result",
    MUST,
    formulas.ROLES,
    rests_on=[*formulas.IDS, "training.history-is-the-cost"],
    only_if=[KNOWN_START],
    examples=FEW,
    otherwise="its result depends on earlier calls",
)
def same_call_same_result(candidate: Candidate, problem: Problem) -> Claims:
    """The same call gives the same result, whatever was called in between.

    Nothing in the formulas refers to an earlier call. Each of the results must be right to within
    rounding; they need not be equal to the bit, since a library may add in another order. The
    random generators are seeded before each call, so a random start is no breach.
    """
    candidate, starts = candidate.afresh(), []
    for data in (problem, problem, _other(candidate, problem), problem):
        yield from formulas.is_right(candidate, data)
        starts.append(candidate.began)
    if starts[0] is not None and starts[-1] is not None:
        yield equal(Topic.START, candidate.reading(starts[-1]), candidate.reading(starts[0]))


@law(
    "hygiene.earlier-results-stay",
    MUST,
    formulas.ROLES,
    rests_on=[*formulas.IDS, "training.history-is-the-cost"],
    only_if=[PYTHON, KNOWN_START],
    examples=FEW,
    otherwise="a later call changes an earlier result",
)
def earlier_results_stay(candidate: Candidate, problem: Problem) -> Claims:
    """A later call does not change what an earlier one returned.

    A buffer or a history list that is used again turns every result that the caller kept into the
    latest one.
    """
    _effects(candidate, problem)
    overwrote = _effects(candidate, _other(candidate, problem)).overwrote
    yield exactly("whether the earlier result changed", overwrote, False)


@law(
    "hygiene.recorded-steps-stay",
    SHOULD,
    [Role.FIT],
    rests_on=["training.first-steps"],
    only_if=[PYTHON, KNOWN_START, *STEERED],
    examples=CONVERGENT,
    otherwise="its record of θ is the last θ over and over: append a copy, since -= changes it",
)
def recorded_steps_stay(candidate: Candidate, problem: Problem) -> Claims:
    """A later step does not change what was recorded of an earlier one.

    A trainer may keep each θ on its way. If it appends the array and then changes it in place, the
    list holds that one array many times.
    """
    repeated = _effects(candidate, replace(problem, steps=5, pace=0.1)).repeated
    yield exactly("the lists that repeat one array", repeated, 0)


@law(
    "hygiene.arguments-stay",
    SHOULD,
    formulas.ROLES,
    rests_on=formulas.IDS,
    only_if=[PYTHON, KNOWN_START],
    examples=FEW,
    otherwise="it changes its arguments",
)
def arguments_stay(candidate: Candidate, problem: Problem) -> Claims:
    """A call leaves its arguments as they were.

    `theta -= …` changes the caller's array, so a second run from "the same start" begins where the
    first one ended.
    """
    yield exactly("the arguments that it changed", [*_effects(candidate, problem).changed], [])


@law(
    "hygiene.reads-its-parameters",
    SHOULD,
    [Role.FIT],
    only_if=[PYTHON],
    examples=ONCE,
    otherwise="it reads a global in place of its parameter",
)
def reads_its_parameters(candidate: Candidate, problem: Problem) -> Claims:
    """A function reads its parameters, and not globals that happen to hold the same.

    It is right for as long as its callers pass just those globals, and the other laws set both.
    """
    yield exactly("the globals that it reads", [*candidate.aliases], [])


@law(
    "hygiene.integer-input",
    SHOULD,
    formulas.ROLES,
    rests_on=[*formulas.IDS, "conventions.flat-arrays-do-not-broadcast"],
    only_if=[PYTHON, KNOWN_START, UNSCALED, *STEERED],
    examples={
        strategies.small_integers: 3,
        strategies.whole_numbers: 3,
        strategies.large_integers: 2,
    },
    otherwise="it goes wrong only for integer arrays",
)
def integer_input(candidate: Candidate, problem: Problem) -> Claims:
    """Integer arrays give the same results as the same numbers in floating point.

    A result stored in an integer array is truncated, and products of integers near 10¹⁰ overflow,
    both without a word. The law tries integers everywhere, and then beside fractions.
    """
    require(problem.whole and np.all(problem.theta % 1 == 0))
    fractions = replace(problem, y=problem.y + 0.5, theta=problem.theta + 0.25)
    for data, whole in (
        (problem, ("X", "y", "theta")),
        (fractions, ("X",)),
        (problem.at(fractions.theta), ("y",)),
    ):
        yield from formulas.is_right(candidate.with_integers(*whole), data)
