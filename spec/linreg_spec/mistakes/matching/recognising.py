"""Find the catalogued mistake, if there is one, that accounts exactly for what some code does."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from linreg_spec.laws import formulas
from linreg_spec.laws.attempt import attempt
from linreg_spec.laws.law import Topic
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import Answered, Exchange, Function, Reply
from linreg_spec.laws.subject.roles import Role
from linreg_spec.laws.subject.trace import Costs, Descent
from linreg_spec.methods import conventions as listed
from linreg_spec.methods.conventions import Conventions, StopRule
from linreg_spec.methods.identifying import Choices, Constants, identify, is_borne_out
from linreg_spec.methods.method import Method, Walk
from linreg_spec.mistakes import METHOD_MISTAKES, gradients, methods
from linreg_spec.mistakes.implementation import DESCENT
from linreg_spec.mistakes.matching import estimators
from linreg_spec.mistakes.matching.evidence import Evidence, Explanation
from linreg_spec.mistakes.matching.predicting import compared_parts
from linreg_spec.mistakes.steps import does_nothing
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import Precision
from linreg_spec.numerics.probes import probes
from linreg_spec.numerics.strategies import conditioned

_STEPS_COMPARED, _CLEAR_MOVE = 5, 5e4


def in_function(function: Function, history: bool = False) -> Explanation | None:
    """From its results on fresh probes, or the `history` of a trainer whose steps are right."""
    if function.role not in formulas.DEFINING:
        return None
    domain, rng = function.conventions.domain, np.random.default_rng(2)
    width = domain.columns or 3
    squares = [
        replace(conditioned(rng, domain, 9, width).rows(slice(width)), steps=3) for _ in range(2)
    ]
    problems = [
        *probes(domain, 1),
        *(domain.adapt(p) for p in squares if not (domain.scaler or domain.gentle or width < 3)),
    ]
    candidate = Candidate({function.role: function})
    # Wrong code may be far steeper than it should be.
    attempts = [attempt(formulas.is_right, candidate, replace(p, pace=0.1)) for p in problems]
    exchanges = [exchange for one in attempts for exchange in one.exchanges]
    keys = compared_parts(function, Topic.HISTORY if history else "")
    found = Evidence(function, exchanges, keys).explain(sound_parts=DESCENT if history else ())
    return found or (estimators.explain(function) if function.predicts else None)


def in_descent(descent: Descent, rates: Sequence[float], also_climbing: bool) -> Explanation | None:
    """From the first steps of a run. With `also_climbing`, the sign may be wrong as well."""
    problem = descent.problem
    conventions = Conventions(
        Domain(precision=descent.precision),
        start=listed.CALLERS,
        history=listed.NO_HISTORY,
        stop=StopRule(listed.COUNT_ONLY),
        rate=rates[0],
    )
    if descent.thetas.get(1, problem.theta).size == problem.X.size != problem.n:
        return Explanation(conventions, gradients.broadcast)
    steps = descent.pairs[:_STEPS_COMPARED]
    moves = [abs(b - a).max() / abs(b).max() for _, a, b in steps if a.shape == b.shape and b.any()]
    if 0 < max(moves, default=0) < _CLEAR_MOVE * descent.precision.u:
        # Any mistake that makes the steps small would fit.
        return None
    given = {"X": problem.X, "y": problem.y, "theta": problem.theta}
    exchanges = [
        Exchange(
            Role.FIT,
            {**given, "max_iterations": k + 1},
            Reply({"theta": after}),
            dtypes={"theta": "int64"} if descent.whole else {},
        )
        for k, _, after in steps
    ]
    inputs = frozenset({*given, "max_iterations"})
    nobody = Answered(problem, Reply(), descent.precision)
    trainer = Function(Role.FIT, "", inputs, nobody, rates=rates[:3], conventions=conventions)
    found = Evidence(trainer, exchanges, ("theta",), guessed=True).explain(own=descent.whole)
    if found and does_nothing in found.alike and not any(moves):
        # Any mistake that makes the steps too small to see would fit, but only this one is seen.
        return replace(found, mistake=does_nothing, size=None, alike=())
    if found or not also_climbing:
        return found
    found = Evidence(trainer, exchanges, ("theta",), [(gradients.sign, None)], True).explain()
    # The second would only take the wrong sign off the intercept.
    return None if found and found.mistake in (gradients.sign, gradients.assumes_ones) else found


def in_walk(walk: Walk, constants: Constants) -> tuple[Method, Explanation] | None:
    """The method that was meant, and the mistake with which it takes each step."""
    sound = Choices.of(walk, constants)
    if (found := identify(walk, constants, sound)) and not found.parts:
        return None
    rate, has_epochs = next(iter(constants.rates), 1.0), any(one.place for one in walk.batches)
    clues = methods.Clues(tuple(walk.problem.theta), rate, has_epochs)
    for mistake in METHOD_MISTAKES.values():
        wrong = {
            mistake.compute(part, clues): part for part in getattr(sound, mistake.part) if part
        }
        wrong.pop(None, None)
        # Momentum that is forgotten leaves plain descent, so the steps alone cannot show it.
        if not wrong or mistake is methods.forgotten:
            continue
        choices = replace(sound, **{"clip": [None], mistake.part: list(wrong)})
        found = identify(walk, constants, choices)
        if found and getattr(found, mistake.part) in wrong:
            meant = replace(found, **{mistake.part: wrong[getattr(found, mistake.part)]})
            # A large whole number is only part of a rate that the code works out.
            is_a_rate = meant.rate <= 1 or meant.rate % 1
            if meant.parts and is_a_rate and not is_borne_out(walk, meant):
                return meant, Explanation(Conventions(gradient=meant.gradient), mistake)
    return None


def in_costs(costs: Costs, precision: Precision, fewest: int) -> Explanation | None:
    problem = costs.problem
    exchanges = [
        Exchange(Role.COST, {"X": problem.X, "y": problem.y, "theta": theta}, Reply(value))
        for value, theta in zip(costs.values, costs.thetas, strict=True)
    ]
    conventions = Conventions(Domain(precision=precision))
    cost = Function(
        Role.COST, "", frozenset(), Answered(problem, Reply(), precision), conventions=conventions
    )
    return Evidence(cost, exchanges, (), guessed=True).explain(fewest=fewest)


def is_held(found: Explanation, held: Iterable[float], rows: int = 1) -> bool:
    """A penalty or a clip that a variable holds is the author's method, and no mistake."""
    if not (found.mistake and found.mistake.unless_held and found.size):
        return False
    times = (0.5, 1, 2, 0.5 / rows, 1 / rows, 2 / rows, rows)
    return any(abs(value * factor / found.size - 1) < 1e-3 for value in held for factor in times)
