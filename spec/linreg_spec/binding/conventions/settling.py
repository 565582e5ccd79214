"""Settle what a function follows, once it can be called: its domain and its conventions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from linreg_spec.binding.conventions import identify, identify_descent
from linreg_spec.binding.conventions.identify import Match
from linreg_spec.binding.conventions.identify_ending import identify_history, identify_stop
from linreg_spec.laws import formulas
from linreg_spec.laws.attempt import attempt
from linreg_spec.laws.subject import training
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import CallFailed, Function
from linreg_spec.laws.subject.roles import Role
from linreg_spec.methods import conventions as listed
from linreg_spec.mistakes.matching.recognising import in_function
from linreg_spec.numerics.ball import Unsuitable
from linreg_spec.numerics.probes import probes


def matched(function: Function) -> Match:
    """Under the conventions that describe it best. Raises `CallFailed`."""
    try:
        if function.role != Role.FIT:
            return identify.identify(function)
        return identify_descent.identify(identify_descent.find_limits(function))
    except Unsuitable:
        return Match(function, np.inf)


def obeys(function: Function) -> bool:
    """Its defining law, on the probes. To be near is not enough: another method may be that."""
    if function.role not in formulas.DEFINING:
        return True
    if function.role == Role.FIT and function.conventions.start == listed.VARIES:
        return True
    candidate = Candidate({function.role: replace(function, log=[])})
    tried = [attempt(formulas.is_right, candidate, p) for p in probes(function.conventions.domain)]
    return any(one.claims for one in tried) and not any(one.failed for one in tried)


def for_any_first_column(function: Function) -> Function:
    """It is right where that is ones. Is it meant for any other too?"""
    domain, start = function.conventions.domain, function.conventions.start
    free = function.following(domain=replace(domain, ones=False))
    if not domain.ones or not function.given_ones or domain.scaler or domain.columns:
        return function
    with suppress(CallFailed):
        same = not function.foreign and (match := matched(free)).close and obeys(free)
        if function.foreign or (same and match.function.conventions.start == start):
            return free
    return function


def steps_every_weight(trainer: Function, width: int) -> bool:
    """On data of more than that width, it starts from a θ as wide, and moves all of it."""
    if trainer.role != Role.FIT or trainer.takes("theta") or not trainer.takes("max_iterations"):
        return False
    problem = probes(trainer.conventions.domain)[0]
    with suppress(CallFailed):
        start, later = (training.call(trainer, problem, 1e-3, steps)["theta"] for steps in (0, 3))
        return bool(
            start.size == later.size == problem.n > max(width, 2) and np.all(abs(start - later) > 0)
        )
    return False


def as_wide_as_the_rest(functions: list[Function]) -> list[Function]:
    """The reference's name and signature promise any width, where others keep that promise."""
    exact = [
        one.conventions.domain
        for one in functions
        if one.exact and one.takes("theta") and one.takes("X")
    ]
    if all(domain.columns for domain in exact):
        return functions
    return [
        one.following(domain=replace(one.conventions.domain, columns=None), ignores_columns=False)
        if one.exact and one.conventions.ignores_columns
        else one
        for one in functions
    ]


def for_varied_data(trainer: Function) -> Function:
    """One that prepares its data may not be meant for a constant feature or target."""
    domain = trainer.conventions.domain
    if trainer.exact or trainer.role != Role.FIT or domain.gentle or domain.scaler:
        return trainer
    problem = probes(domain)[0]
    flat = replace(problem, X=np.ones_like(problem.X), y=np.ones_like(problem.y))
    with suppress(CallFailed):
        if np.isfinite(training.call(trainer, flat, 1e-9, 20)["theta"]).all():
            return trainer
    return trainer.following(domain=replace(domain, gentle=True))


def with_ending(trainer: Function, histories: Sequence[tuple[Function, bool]]) -> Function:
    """`histories` reads each of its series as the costs, and says if it claims to be them."""
    rule = listed.UNLISTED if trainer.takes("threshold") else listed.COUNT_ONLY
    stop = listed.StopRule(listed.REFERENCE if trainer.exact else rule)
    bare = trainer.following(history=listed.NO_HISTORY, stop=stop)
    if not trainer.takes("max_iterations"):
        bare = bare.following(built_in_threshold=1.0)
    with suppress(CallFailed, Unsuitable):
        bare = _with_history(bare, histories)
        return identify_stop(bare) if bare.resembles else bare
    return bare


def _with_history(trainer: Function, histories: Sequence[tuple[Function, bool]]) -> Function:
    tried = []
    for other, claimed in histories:
        match = identify_history(replace(trainer, caller=other.caller))
        if match.function.conventions.history == listed.NO_HISTORY:
            continue
        if match.close or (claimed and not trainer.resembles):
            return match.function
        tried.append((match.function, claimed))
    for function, claimed in tried:
        found = in_function(function, history=True) if trainer.resembles else None
        if found and found.mistake and (claimed or not found.mistake.another_measure):
            return replace(function, conventions=found.conventions)
    return next((function for function, claimed in tried if claimed), trainer)


def history_is_right(trainer: Function) -> bool:
    with suppress(CallFailed, Unsuitable):
        return identify_history(trainer).close
    return False


def as_wrong(function: Function) -> Function:
    """One whose role is certain and whose results are not: a mistake may show its conventions."""
    with suppress(CallFailed, Unsuitable):
        if found := in_function(function):
            return replace(function, conventions=found.conventions)
    return function
