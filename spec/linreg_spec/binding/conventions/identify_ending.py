"""Identify what a trainer records and when it stops, once its descent is known."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from linreg_spec.binding.conventions.identify import Match
from linreg_spec.laws.subject import history, training
from linreg_spec.laws.subject.function import CallFailed, Function
from linreg_spec.laws.subject.training import Run, train
from linreg_spec.methods import conventions as listed
from linreg_spec.methods.conventions import COSTS, StopRule
from linreg_spec.numerics.ball import Unsuitable
from linreg_spec.numerics.probes import (
    RESEMBLES,
    STEPS,
    decimals_of,
    mismatch,
    precision_of,
    probes,
)
from linreg_spec.numerics.problem import Problem

_STOP_STEP, _CAP = 4, 12


def identify_history(trainer: Function) -> Match:
    none = Match(trainer.following(history=listed.NO_HISTORY), 0.0)
    if trainer.conventions.start == listed.VARIES:
        return none
    runs = [train(trainer, p, p.alpha / 4, STEPS) for p in probes(trainer.conventions.domain)]
    recorded = [run.costs for run in runs if run.costs is not None and run.costs.size]
    if len(recorded) < len(runs):
        return none
    trainer = trainer.following(
        history_decimals=decimals_of([costs[: history.COMPARED] for costs in recorded]),
        history_precision=trainer.declared or precision_of(recorded),
    )

    def best(kinds: Sequence[str]) -> Match:
        options = [
            trainer.following(history=kind, cost=cost) for kind, cost in product(kinds, COSTS)
        ]
        matches = [
            Match(option, max(_history_error(option, run) for run in runs)) for option in options
        ]
        return min(matches, key=lambda match: match.error)

    capped, match = trainer.takes("max_iterations"), best(listed.WHOLE_HISTORIES)
    if not match.close and not trainer.exact:
        partial = best(listed.LAST_COSTS) if capped and len(recorded[0]) == 1 else match
        if partial.close or (sampled := best([listed.SAMPLED])).error >= RESEMBLES:
            return partial
        return sampled
    if (
        match.function.conventions.history == listed.BOTH_ENDS
        and not capped
        and len(recorded[0]) == runs[0].steps
    ):
        return Match(match.function.following(history=listed.UNFINISHED), match.error)
    return match


def _history_error(trainer: Function, run: Run) -> float:
    costs, steps = history.compared(trainer, run)
    sampled = trainer.conventions.history == listed.SAMPLED
    if len(costs) != len(steps) or (
        sampled and (steps != sorted(steps) or len(steps) > 0.6 * run.steps)
    ):
        return np.inf
    return mismatch(
        costs, history.sketched(trainer, run, steps), trainer.conventions.history_decimals
    )


def identify_stop(trainer: Function) -> Function:
    exact, capped = trainer.exact, trainer.takes("max_iterations")
    if not exact:
        # A threshold too small to be seen stays under the smaller of these.
        seen = not capped or _stops_early(trainer)
        trainer = trainer.following(built_in_threshold=1.0 if seen else 1e-6)
    if not trainer.takes("threshold"):
        built_in = trainer.conventions.built_in_threshold == 1
        return trainer.following(stop=StopRule(listed.BUILT_IN if built_in else listed.COUNT_ONLY))
    if trainer.takes("alpha") and trainer.conventions.start != listed.VARIES:
        for rule in _rules(trainer):
            with suppress(CallFailed, Unsuitable):
                if (lag := _lag(trainer, rule)) is not None:
                    return _on_a_rise(trainer.following(stop=replace(rule, lag=lag)))
        if exact and not _heeds_threshold(trainer) and trainer.foreign:
            return trainer.following(stop=StopRule(listed.COUNT_ONLY))
    cost = trainer.conventions.cost
    return trainer.following(stop=StopRule(listed.REFERENCE if exact else listed.UNLISTED, cost))


def _stops_early(trainer: Function) -> bool:
    """Near the optimum or at a crawl, any built-in threshold ends the run."""
    if trainer.conventions.start == listed.VARIES:
        return True
    problem = probes(trainer.conventions.domain)[0]
    with suppress(CallFailed, Unsuitable):
        origin = training.start(trainer, problem).value
        # From zero a tiny step can be seen. From elsewhere it must exceed the start's rounding.
        tiny = max(2.0**-30, 1e4 * trainer.conventions.precision.u * bool(origin.any()))
        near = replace(problem, y=problem.X @ origin + tiny * problem.y)
        for data, alpha in ((near, problem.alpha / 4), (problem, problem.alpha * tiny)):
            run = train(trainer, trainer.conventions.domain.adapt(data), alpha, STEPS)
            asked = trainer.log[-1].args["max_iterations"]
            if run.path.nearest(run.theta.value, asked) < asked:
                return True
    return False


def _heeds_threshold(trainer: Function) -> bool:
    problem = probes(trainer.conventions.domain)[0]
    return any(train(trainer, problem, problem.alpha, _CAP, t).steps < _CAP for t in (1e30, 1e-3))


def _rules(trainer: Function) -> Iterator[StopRule]:
    conventions = trainer.conventions
    recorded = trainer.exact and conventions.history != listed.NO_HISTORY
    for cost in dict.fromkeys([conventions.cost, *(() if recorded else COSTS)]):
        yield StopRule(listed.REFERENCE, cost)
    for kind, order in product((listed.PARAMETERS, listed.GRADIENT), (2, np.inf, 1)):
        yield StopRule(kind, order=order)


def _lag(trainer: Function, rule: StopRule) -> int | None:
    """A threshold just over a step's measure stops it there, and one just under a step later."""
    conventions, lags = trainer.conventions, set()
    allowed = {0, -1}
    if rule.kind in listed.COST_RULES and conventions.history not in (
        listed.BOTH_ENDS,
        "after each step",
    ):
        allowed.add(1)
    if trainer.exact and conventions.history == listed.BOTH_ENDS and rule.kind in listed.COST_RULES:
        allowed = {0}
    for problem in probes(conventions.domain):
        alpha = problem.alpha * conventions.slowdown / 4
        path = training.path(trainer, problem, alpha)
        size = rule.measure(path, _STOP_STEP, conventions.gradient)
        margin = 1e-3 * float(size.value)
        for threshold, step in (
            (size.high + margin, _STOP_STEP),
            (size.low - margin, _STOP_STEP + 1),
        ):
            if threshold <= 0:
                return None
            lags.add(train(trainer, problem, alpha, _CAP, threshold).steps - step)
            if len(lags) > 1 or not lags <= allowed:
                return None
    return lags.pop()


def _on_a_rise(trainer: Function) -> Function:
    """The three rules on the cost agree while it falls. A trainer with no cap is not risked."""
    rule, problem = trainer.conventions.stop, probes(trainer.conventions.domain)[0]
    stopped = train(trainer, problem, problem.alpha, _CAP, 1e30)
    if trainer.conventions.history == listed.BOTH_ENDS and stopped.costs is not None:
        unfinished = len(stopped.costs) == stopped.steps
        trainer = trainer.following(history=listed.UNFINISHED if unfinished else listed.BOTH_ENDS)
    if rule.kind not in listed.COST_RULES:
        return trainer
    if not trainer.takes("max_iterations"):
        return trainer.following(stop=replace(rule, kind=listed.ABSOLUTE))
    for kind, threshold in ((listed.SIGNED, 1e-9), (listed.ABSOLUTE, 1e30)):
        with suppress(CallFailed):
            if _steps_uphill(trainer, problem, threshold) < 4:
                return trainer.following(stop=replace(rule, kind=kind))
    return trainer


def _steps_uphill(trainer: Function, problem: Problem, threshold: float) -> int:
    return train(trainer, problem, 2.1 * problem.condition / problem.L, 6, threshold).steps
