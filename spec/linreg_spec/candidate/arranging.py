"""Settle a function's array layout and its domain, by trying each on the probes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from linreg_spec.candidate import identify, identify_descent
from linreg_spec.candidate.channel import Channel
from linreg_spec.candidate.conventions import Conventions
from linreg_spec.candidate.function import CallFailed, Function
from linreg_spec.candidate.offer import Offer
from linreg_spec.candidate.probes import Match, mismatch, probes
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.problem import Problem
from linreg_spec.worker.wire import SCALERS, Message

_WIDEST = 14
# At a tiny rate a wrong layout comes close too, so anything less than this is only a best so far.
_PLAINLY = 1e-5
_USUAL_FORMS = {"flat arrays", "θ and y as columns", "a DataFrame and a Series"}
_USUAL_FORMS |= {"tensors", "tensors, θ and y as columns"}


@dataclass
class Trial:
    """What came of every layout that was tried."""

    match: Match | None = None
    misses: list[Match] = field(default_factory=list)
    """Layouts in which it gave results of the right shape, but not the right ones."""
    failures: list[tuple[Function, CallFailed]] = field(default_factory=list)

    @property
    def ended(self) -> bool:
        """No other layout would fare better after one of these."""
        kinds = [failure.kind for _, failure in self.failures[-1:]]
        return kinds in (["fault"], ["unavailable"], ["crash"], ["hang"])


def arrange(offer: Offer, channel: Channel, prefer: Callable[[Message], object]) -> Trial:
    """Any number of features first, since one feature hides too much. DataFrames last: they are
    a hundred times slower than arrays, so a time-out on them alone says nothing."""
    vectors = not offer.for_matrices
    layouts = sorted(offer.layouts, key=lambda one: (one.get("single") != vectors, not prefer(one)))
    frames = [one for one in layouts if "DataFrame" in one.get("form", "") and not prefer(one)]
    trial = _tried(offer, channel, [layout for layout in layouts if layout not in frames])
    if trial.match or trial.ended:
        return trial
    more = _tried(offer, channel, frames)
    failures = more.failures[: -1 if more.ended and trial.misses else None]
    return Trial(more.match, trial.misses + more.misses, trial.failures + failures)


def _tried(offer: Offer, channel: Channel, layouts: list[Message]) -> Trial:
    trial, seen = Trial(), set()
    for columns in _widths(offer):
        found = [*trial.misses, *filter(None, [trial.match])]
        widths = {one.function.conventions.domain.columns for one in found}
        if columns not in (None, 2) and widths & {None, 2} and offer.role not in SCALERS:
            break
        for function in _functions(offer, channel, layouts, columns):
            try:
                function = _settled(function)
                # Layouts that give the same numbers need not each be looked into.
                if (fingerprint := _fingerprint(function)) in seen:
                    continue
                match = _identify(function)
                seen.add(fingerprint)
                match = _widened(match) if match.close else match
                if match.obstacle or match.error < _PLAINLY:
                    return replace(trial, match=match)
                if not match.close:
                    trial.misses.append(match)
                elif trial.match is None or match.error < trial.match.error / 2:
                    trial.match = match
            except CallFailed as failure:
                trial.failures.append((function, failure))
                if trial.ended:
                    return trial
    return trial


def _widths(offer: Offer) -> list[int | None]:
    """Of X, with its ones. Code that raises for any other may have its width written into it."""
    if offer.foreign or offer.columns:
        return [offer.columns or (2 if offer.one_feature else None)]
    widest = 2 if offer.exact else 4 if offer.role in SCALERS else _WIDEST
    return [None, *range(2, widest + 1)]


def _functions(
    offer: Offer, channel: Channel, layouts: list[Message], columns: int | None
) -> Iterator[Function]:
    for layout in layouts:
        if layout.get("single") and columns != 2:
            continue
        if (columns or 0) > 2 and not offer.columns and layout["form"] not in _USUAL_FORMS:
            continue
        alone = layout.get("single") and layout["intercept"] == "caller"
        domain = (
            Domain(columns=columns and columns - 1)
            if alone or offer.role in SCALERS
            else Domain(True, columns)
        )
        via = {} if offer.foreign else {"offer": offer.index, "layout": layout}
        yield Function(offer, channel, via, Conventions(domain=domain))


def _identify(function: Function) -> Match:
    if function.role == "fit":
        return identify_descent.identify(function)
    return identify.identify(function)


def observe(function: Function, problem: Problem, rate: float | None = None) -> Array:
    if function.role == "fit":
        return identify_descent.observe(function, problem, rate)
    return identify.observe(function, problem)


def _settled(function: Function) -> Function:
    """The first call tells the worker which part of the result is which."""
    watching = replace(function, observe=True)
    if function.role == "fit":
        watching = identify_descent.find_limits(watching)
    if function.role != "should_stop":
        observe(watching, probes(watching.conventions.domain)[0])
    via = watching.log[-1].reply.get("via", function.via) if watching.log else function.via
    return replace(watching, via=via, observe=False)


def _fingerprint(function: Function) -> tuple[object, ...]:
    result = function.log[-1].result if function.log else None
    values = next(iter(result.values())) if isinstance(result, dict) else result
    return function.conventions.domain, *(
        f"{value:.9g}" for value in np.ravel(0 if values is None else values)
    )


def _widened(match: Match) -> Match:
    """It is right on the probes. Find out whether it is meant for more than they show."""
    function, domain = match.function, match.function.conventions.domain
    offer = function.offer
    if domain.columns and not (offer.columns or offer.one_feature):
        return _with_further_columns(match)
    if (
        domain.ones
        and not offer.ones_first
        and function.layout.get("intercept", "caller") == "caller"
    ):
        free = function.following(domain=replace(domain, ones=False))
        with suppress(CallFailed):
            if offer.foreign or (not domain.scaler and _identify(free).close):
                return replace(match, function=free)
    return match


def _with_further_columns(match: Match) -> Match:
    """One-feature code refuses further columns or wholly ignores them. Other code misuses them."""
    function = match.function
    domain, layout = function.conventions.domain, function.layout
    via = {**function.via, "layout": {**layout, "single": False}}
    wider = replace(function, via=via).following(domain=replace(domain, columns=None))
    narrow = probes(domain)[1]
    rate, width = identify_descent.safe_rate(function, narrow) / 4, narrow.n
    alone = observe(function, narrow, rate)

    def beside(column: Array, coefficient: float) -> Array | None:
        """The old part of its result, when given one more column."""
        problem = replace(
            narrow,
            X=np.column_stack([narrow.X, column]),
            theta=np.append(narrow.theta, coefficient),
        )
        try:
            result = observe(wider, problem, rate)
        except CallFailed as failure:
            result = failure.exchange.result
            result = np.ravel(next(iter(result.values())) if isinstance(result, dict) else result)
            if failure.kind != "shape" or result.size != alone.size:
                return None
            return result.reshape(alone.shape)
        return result[..., :width] if function.role not in ("model", "cost") else result

    given = beside(np.cos(np.arange(narrow.m)), 7.0)
    if given is None:
        return match
    if mismatch(given, alone) < 1e-6 and not (function.role in SCALERS and width == 1):
        return replace(match, function=function.following(ignores_columns=True))
    if function.role in SCALERS:
        return Match(wider, 1.0)
    # Code for vectors, given a matrix, merely broadcasts: even a column of zeros upsets it.
    padded = beside(np.zeros(narrow.m), 0.0)
    apart = layout["intercept"] != "caller" or layout["single"]
    if apart and (
        not function.offer.for_matrices or padded is None or mismatch(padded, alone) > 1e-6
    ):
        return match
    return Match(wider, 0.01)
