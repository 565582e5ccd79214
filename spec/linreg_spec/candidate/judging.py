"""Decide what a function's trial means: sound, wrong, or not the role's function at all.

A function that is kept goes on to the laws, and fails there if it is wrong. So whatever might be
our misunderstanding of it is left unbound, and gives "not checked" and never a false alarm.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from linreg_spec.candidate import conventions as listed
from linreg_spec.candidate.arranging import Trial, observe
from linreg_spec.candidate.function import CallFailed, Function
from linreg_spec.candidate.identify_descent import CLOSED_FORM
from linreg_spec.candidate.identify_ending import identify_history, identify_stop
from linreg_spec.candidate.offer import Offer
from linreg_spec.candidate.probes import Match, probes
from linreg_spec.numerics.ball import Unsuitable
from linreg_spec.worker.layouts import FLAT
from linreg_spec.worker.wire import SCALERS


class Recognise(Protocol):
    def __call__(self, function: Function, of_layout: bool = True) -> Function | str | None:
        """The function, under the conventions in which a known mistake predicts its results; or
        the name of another method that does. `of_layout` admits those that another layout cures."""


_LOOKED_INTO = 4
_MIXED_FORMS = ("θ as a column", "y as a column", "θ and y as rows", "np.matrix, y as a row")
_UNREAD = ("nothing", "unreadable", "shape")


@dataclass(frozen=True)
class Unbound:
    offer: Offer
    reason: str
    matters: bool
    """It surely plays its role, so the code as a whole has not been checked."""
    final: bool = False
    """It is not to be tried in another role."""
    mute: bool = False
    """It ran, but gave nothing back."""


def judge(offer: Offer, trial: Trial, recognise: Recognise) -> Function | Unbound:
    if trial.match and trial.match.obstacle:
        outcome = _closed_form(offer, trial.match)
    elif trial.match:
        outcome = (
            _slip(offer, trial, recognise)
            or _lone_weight(offer, trial, recognise)
            or replace(trial.match.function, resembles=True)
        )
    else:
        outcome = known_mistake(offer, trial, recognise) or (
            _wrong_values(offer, trial) if trial.misses else _no_values(offer, trial)
        )
    if isinstance(outcome, Unbound):
        return outcome
    domain = outcome.conventions.domain
    if (
        offer.exact
        and not (outcome.resembles or domain.columns or offer.ones_first)
        and outcome.layout.get("intercept") in (None, "caller")
    ):
        outcome = outcome.following(domain=replace(domain, ones=False))
    if offer.role != "fit":
        return outcome
    rule = listed.UNLISTED if "threshold" in offer.takes else listed.COUNT_ONLY
    rule = listed.REFERENCE if offer.exact else rule
    bare = outcome.following(history=listed.NO_HISTORY, stop=listed.StopRule(rule))
    if not trial.failures or trial.failures[-1][1].kind not in ("hang", "crash"):
        with suppress(CallFailed, Unsuitable):
            return _with_ending(bare, recognise)
    return bare


def _closed_form(offer: Offer, match: Match) -> Function | Unbound:
    """With no rate it may be a solver. With one, it claims to descend."""
    # In scikit-learn's Ridge, `alpha` is a penalty and `solver` picks among exact methods.
    named_rate = any(meaning == "alpha" != name for _, name, meaning in offer.parameters)
    if offer.switch and "alpha" in offer.takes and (named_rate or match.obstacle == CLOSED_FORM):
        advice = f"to check its descent, set `{offer.switch}` under `arguments` in the settings"
        return Unbound(offer, f"{match.obstacle}; {advice}", True, final=True)
    claims_to_descend = "alpha" in offer.takes and not offer.other_method
    if offer.exact or (match.obstacle == CLOSED_FORM and claims_to_descend):
        return match.function
    return Unbound(offer, str(match.obstacle), offer.sure)


def _slip(offer: Offer, trial: Trial, recognise: Recognise) -> Function | None:
    """A mistake in flat arrays is not excused because it happens to cancel in an odd layout."""
    assert trial.match
    form = trial.match.function.layout.get("form", "")
    if form != FLAT and (offer.exact or form in _MIXED_FORMS or form.startswith("np.matrix")):
        flat = [miss.function for miss in trial.misses if miss.function.layout["form"] == FLAT]
        for function in flat[:1]:
            if isinstance(known := recognise(function, of_layout=False), Function):
                return known
    return None


def _lone_weight(offer: Offer, trial: Trial, recognise: Recognise) -> Function | Unbound | None:
    """Much that is wrong for several weights is right for one. Was only one meant?"""
    assert trial.match
    lone = trial.match.function.conventions.domain.columns == 1 and offer.role not in SCALERS
    if not lone or offer.one_weight or not trial.misses:
        return None
    unclear = "it is right for a single weight and wrong for several, and may be meant for either"
    return known_mistake(offer, trial, recognise) or Unbound(offer, unclear, offer.sure)


def known_mistake(offer: Offer, trial: Trial, recognise: Recognise) -> Function | Unbound | None:
    # A width that is written into the code admits a wrong reading beside the right one.
    ranked = sorted(
        trial.misses, key=lambda m: m.error * ((m.function.conventions.domain.columns or 0) > 2)
    )
    misses = [match.function for match in ranked]
    misshapen = [function for function, failure in trial.failures if failure.kind == "shape"]
    raised = [function for function, failure in trial.failures if failure.kind == "raised"]
    for group, most in ((misses, _LOOKED_INTO), (misshapen, 1), (raised, 2)):
        # A layout whose θ and y disagree in shape would itself cause a broadcast.
        plain = [f for f in group if f.layout.get("form") not in _MIXED_FORMS]
        wide = [f for f in plain if not f.conventions.domain.columns]
        narrow = [f for f in plain if f.conventions.domain.columns]
        # One feature would make a constant look like the column count, among other things.
        upright = [f for f in wide if not f.layout.get("form", "").startswith("a sample")]
        several = upright and group is misses and offer.for_matrices and not offer.one_feature
        for function in wide[:most] + ([] if several else narrow[:most]):
            known = recognise(function)
            if isinstance(known, str):
                reason = f"it is {known}, which the specification does not cover"
                return Unbound(offer, reason, offer.sure, final=True)
            if known:
                return known
    return None


def _wrong_values(offer: Offer, trial: Trial) -> Function | Unbound:
    if offer.exact or offer.foreign:
        return trial.misses[0].function
    plain = [match for match in trial.misses if match.function.layout["form"] not in _MIXED_FORMS]
    best = min(plain or trial.misses, key=lambda match: match.error).function
    if offer.role in ("fit", "descent_step", "solve") and offer.other_method:
        reason = f"it is not plain batch descent, as the name `{offer.other_method}` suggests"
        return Unbound(offer, reason, offer.sure, final=True)
    if (offer.role == "fit" and "alpha" not in offer.takes) or (
        offer.role == "solve" and offer.repeats
    ):
        reason = (
            "its rate cannot be set, and its result is not the solution or on a known path to it"
        )
    elif offer.role in ("fit", "solve") and _ignores_the_targets(best):
        reason = "its result does not depend on the targets"
    elif best.conventions.domain.scaler:
        reason = "it scales its features in a way that was not recognised"
    elif not offer.sure or offer.guessed or not plain:
        reason = "its results are not those of this role"
    else:
        return best
    # A wrong descent may still converge, and must not then pass as a solver.
    descends = offer.role == "fit" and offer.repeats and "alpha" in offer.takes
    return Unbound(offer, reason, offer.sure, final=descends)


def _ignores_the_targets(trainer: Function) -> bool:
    problem = probes(trainer.conventions.domain)[0]
    with suppress(CallFailed):
        other = observe(trainer, replace(problem, y=-problem.y))
        return np.array_equal(observe(trainer, problem), other)
    return False


def _no_values(offer: Offer, trial: Trial) -> Function | Unbound:
    function, failure = trial.failures[-1]
    if failure.kind == "unavailable":
        return Unbound(offer, str(failure), offer.sure, final=True)
    if (
        failure.kind == "hang"
        and offer.role in ("fit", "solve")
        and "max_iterations" not in offer.takes
    ):
        reason = f"{failure}, and has no count to shorten it; try a longer --timeout"
        return Unbound(offer, reason, offer.sure, final=True)
    if failure.kind in ("fault", "crash", "hang"):
        return function if offer.sure else Unbound(offer, str(failure), False)
    if offer.exact or offer.foreign:
        return trial.failures[0][0]
    unread = [pair for pair in trial.failures if pair[1].kind in _UNREAD]
    function, failure = min(
        unread, key=lambda pair: _UNREAD.index(pair[1].kind), default=_furthest(trial)
    )
    whole = (
        offer.sure
        and not offer.guessed
        and "theta" in offer.takes
        and offer.role in ("cost", "derivative")
    )
    if whole and (failure.kind == "nothing" or (failure.kind, offer.role) == ("shape", "cost")):
        return function
    if failure.kind in ("nothing", "unreadable"):
        return Unbound(offer, str(failure), offer.sure, mute=True)
    return Unbound(offer, f"no array layout that was tried worked ({failure})", offer.sure)


def _furthest(trial: Trial) -> tuple[Function, CallFailed]:
    """The layout that got furthest into the code has the most telling error."""
    return max(trial.failures, key=lambda pair: pair[1].exchange.reply.get("line", 0))


def _with_ending(trainer: Function, recognise: Recognise) -> Function:
    if not trainer.takes("max_iterations"):
        trainer = trainer.following(built_in_threshold=1.0)
    history = identify_history(trainer)
    if not trainer.resembles:
        return history.function
    if not history.close and not trainer.offer.exact:
        history = _history_with_columns(trainer) or identify_history(trainer)
    whole = history.function.conventions.history in listed.WHOLE_HISTORIES
    costs = trainer.log[-1].result.get("costs", [])
    whole &= len(costs) >= trainer.log[-1].args.get("max_iterations", 3) - 1
    # A history made for a hard-coded count is only partly filled when the loop is ended early.
    whole &= len(costs) < 20 or all(place != "range" for place, _, _ in trainer.offer.parameters)
    named = trainer.via.get("reads", {}).get("costs_named")
    units_known = trainer.conventions.domain.scaler or not trainer.offer.scales
    # A series with a vague name, or a lone number, may be something else than the cost.
    claimed = trainer.offer.exact or trainer.offer.foreign or (whole and named and units_known)
    if not history.close and isinstance(known := recognise(history.function), Function):
        trainer = known
    elif history.close or claimed:
        trainer = history.function
    return identify_stop(trainer)


def _history_with_columns(trainer: Function) -> Match | None:
    """Its gradient may take flat targets, while its cost needs a column."""
    columns = "θ and y as columns"
    if form := {FLAT: columns, "tensors": f"tensors, {columns}"}.get(
        trainer.layout.get("form", "")
    ):
        other = replace(trainer, via={**trainer.via, "layout": {**trainer.layout, "form": form}})
        with suppress(CallFailed, Unsuitable):
            history = identify_history(other)
            if history.close and history.function.conventions.history != listed.NO_HISTORY:
                return history
    return None
