"""Name a mistake in how an estimator predicts, whatever θ it has learnt."""

from contextlib import suppress

import numpy as np

from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import CallFailed, Function
from linreg_spec.mistakes import MISTAKES, Implementation, Mistake
from linreg_spec.mistakes.matching.evidence import Explanation
from linreg_spec.numerics.probes import mismatch, probes
from linreg_spec.numerics.problem import Problem

# Room for a guard in its scaler, or for a sample deviation in place of the population's.
_AGREES = 1e-4


def explain(function: Function) -> Explanation | None:
    domain = function.conventions.domain
    # A `predict` that wants the column of ones is meant for rows that are prepared already.
    if not domain.ones or domain.scaler or not function.raw_rows:
        return None
    for mistake in MISTAKES.values():
        with suppress(CallFailed, np.linalg.LinAlgError), np.errstate(all="ignore"):
            if mistake.part == "predictions" and all(
                _predicts(mistake, function, p) for p in probes(domain, 1)
            ):
                return Explanation(function.conventions, mistake)
    return None


def _predicts(mistake: Mistake, function: Function, problem: Problem) -> bool:
    """Fit θ to its predictions for one batch. It must then predict those of a second batch, after
    training on the same features in other units."""
    code, candidate = Implementation(made=[(mistake, None)]), Candidate({function.role: function})
    shift = np.arange(problem.n) * 3.0
    stretch = np.where(np.arange(problem.n) > 0, 2.0, 1.0)
    batch, other = problem.X + shift, problem.X[::-1] * stretch - shift
    first = candidate.fit_briefly(problem, X_new=batch)["predictions"]
    basis = np.column_stack(
        [code.predictions(unit, problem.X, batch) for unit in np.eye(problem.n)]
    )
    theta = np.linalg.lstsq(basis, first, rcond=None)[0]
    X = problem.X * stretch
    second = function.call(**{**function.log[-1].args, "X": X, "X_new": other})["predictions"]
    unmoved = function.call(**{**function.log[-1].args, "y": problem.y[::-1]})["predictions"]
    if mismatch(second, unmoved) < 100 * _AGREES:
        # Predictions that come from its start alone are the same in any units.
        return False
    wrong = code.predictions(theta / stretch, X, other)
    return mismatch(second, wrong) < _AGREES < mismatch(second, other @ (theta / stretch)) / 100
