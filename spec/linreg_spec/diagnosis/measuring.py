"""Where no named mistake fits, say what can be measured about the error."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linreg_spec.laws import step, training
from linreg_spec.laws.attempt import Attempt, attempt
from linreg_spec.laws.law import Law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.methods.conventions import HALF_MEAN, MEAN
from linreg_spec.numerics.precision import FLOAT64, Array, norm
from linreg_spec.numerics.problem import Problem
from linreg_spec.numerics.strategies import conditioned

# Two row counts by two widths, and the first again on other data.
_SHAPES = ((6, 3), (6, 4), (11, 3), (11, 4), (6, 3))
_CONSTANT = " times what it should be"
_ABOUT_THETA = (step.matches_formula, training.first_steps, training.cap_holds)
Pair = tuple[Array, Array]


def measure(law: Law, candidate: Candidate, failure: Attempt) -> str | None:
    """Wrong results hide the convention, so a factor may be constant only in the reference's."""
    function = candidate.subject
    plain = function.following(cost=HALF_MEAN, gradient=MEAN)
    if not function.resembles and plain.conventions != function.conventions:
        against = _measure(law, Candidate({**candidate.functions, function.role: plain}), failure)
        if against and against.endswith(_CONSTANT):
            return f"{against.removesuffix(_CONSTANT)} times the reference's"
    return _measure(law, candidate, failure)


def _measure(law: Law, candidate: Candidate, failure: Attempt) -> str | None:
    if not isinstance(failure.example, Problem) or failure.error or failure.claims[-1].relation:
        return None
    subject, domain, rng = failure.claims[-1].subject, candidate.domain, np.random.default_rng(1)
    problems = [
        domain.adapt(replace(conditioned(rng, domain, m, n), steps=failure.example.steps))
        for m, n in _SHAPES
    ]
    tried = [attempt(law.check, candidate, problem) for problem in problems]
    if not any(one.failed for one in tried):
        rows = failure.example.m
        fewer = (
            attempt(law.check, candidate, failure.example.rows(slice(rows - 1)))
            if rows > 11
            else None
        )
        if fewer and not fewer.failed and any(one.informative for one in tried):
            return f"it gets {subject} right on the smaller cases tried, and wrong at {rows:,} rows"
        return None
    pairs = [pair for one in tried if (pair := _pair(one, law in _ABOUT_THETA))]
    if len(pairs) < len(tried):
        return None
    stepped = law in _ABOUT_THETA
    return _pattern(
        "the move of θ" if stepped else subject, pairs, problems, candidate.precision == FLOAT64
    )


def _pair(one: Attempt, moves: bool) -> Pair | None:
    """What it gave and what was expected. For a step these are moves, lest θ hide the error."""
    if one.error or not one.failed or not isinstance(one.claims[-1].actual, np.ndarray):
        return None
    claim, call = one.claims[-1], one.exchanges[-1]
    origin = call.args.get("theta") if call.start is None else call.start
    shift = origin if moves and origin is not None else 0
    actual, expected = np.ravel(claim.actual - shift), np.ravel(claim.expected - shift)
    return (actual, expected) if np.isfinite(actual).all() and norm(expected) else None


def _pattern(
    subject: str, pairs: Sequence[Pair], problems: Sequence[Problem], doubles: bool
) -> str | None:
    errors = [norm(actual - expected) / norm(expected) for actual, expected in pairs]
    factors = [float(actual @ expected / (expected @ expected)) for actual, expected in pairs]
    left = [norm(a - factor * e) / norm(e) for (a, e), factor in zip(pairs, factors, strict=True)]
    noise = 1e-3 * min(errors)

    def same(*indices: int) -> bool:
        # Factors that are all small differ by little, and need not be one factor.
        chosen = np.take(factors, indices)
        return bool(np.ptp(chosen) <= min(noise, 1e-3 * abs(chosen).max()))

    if max(left) <= noise and same(0, 4):
        if not any(factors):
            return f"{subject} is always zero"
        if same(0, 1, 2, 3):
            return f"{subject} is {_times(factors[0])}{_CONSTANT}"
        for name, letter, other, alike in (
            ("row", "m", 2, ((0, 1), (2, 3))),
            ("column", "n", 1, ((0, 2), (1, 3))),
        ):
            if all(same(*pair) for pair in alike):
                at = [
                    f"{_times(factors[i])} at {letter} = {getattr(problems[i], letter)}"
                    for i in (0, other)
                ]
                return f"{subject} is off by a factor in the {name} count: {', '.join(at)}"
    wrong = [np.flatnonzero(abs(a - e) > 1e-3 * abs(a - e).max()) for a, e in pairs]
    if all(len(found) == 1 < len(pair[0]) for found, pair in zip(wrong, pairs, strict=True)):
        if all(found[0] == wrong[0][0] for found in wrong):
            return f"{subject} is wrong in entry {wrong[0][0]} only"
        if all(found[0] == len(pair[0]) - 1 for found, pair in zip(wrong, pairs, strict=True)):
            return f"{subject} is wrong in the last entry only"
    if doubles and all(1e-10 < error < 1e-6 for error in errors):
        return f"{subject} is off by up to {max(errors):.0e} of its size, as it would be in float32"
    return None


def _times(factor: float) -> str:
    if abs(factor - 1) < 1e-3:
        return f"1 {'+' if factor > 1 else '−'} {abs(factor - 1):.2g}"
    return f"{factor:.5g}"
