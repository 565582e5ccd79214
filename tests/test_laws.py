"""Every law of the specification, on the reference, as a Hypothesis test.

A law yields claims, each with its ratio of error to bound. Its preconditions become `assume`, and
`target` steers the search towards the examples that come nearest to a bound.
"""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, given, settings, target
from hypothesis import strategies as st

import linreg_reference as reference
from evidence.bound import bound, runner
from evidence.correct import OTHERS
from evidence.methods import judging
from linreg_reference import methods
from linreg_spec.checking.settings import Settings
from linreg_spec.laws import CHAPTERS, LAWS, penalty, rows, runs
from linreg_spec.laws.attempt import attempt, judged
from linreg_spec.laws.subject.function import Error, Place, Trouble
from linreg_spec.laws.subject.new_rows import NewRows
from linreg_spec.laws.subject.trace import Costs, Descent, Trace
from linreg_spec.methods.rows import Order, Rows
from linreg_spec.strategies import gaussian, problems, well_conditioned

STRICT = Settings(strict=True)
# Plain `tox` is quick. A law may turn down most of what is drawn, as a trainer's do for a solver's.
each_law = settings(
    max_examples=settings().max_examples // 5, suppress_health_check=list(HealthCheck)
)


def fit_until_flat(X, y, alpha, threshold, max_iterations):
    """The reference's steps, under a stop rule that is not on the list."""
    theta = np.zeros(X.shape[1])
    for _ in range(max_iterations):
        gradient = reference.derivative(theta, X, y)
        theta = reference.gradient_step(theta, gradient, alpha)
        if gradient @ gradient < threshold:
            break
    return theta


@pytest.fixture(scope="module")
def candidates():
    """The candidates for a law. The reference has no solver, so NumPy's stands in."""
    with ExitStack() as stack:
        parts = (reference, OTHERS["estimator"], OTHERS["lstsq"])
        functions = [f for code in parts for f in stack.enter_context(bound(code, STRICT))]
        # Under strict, no penalty is looked for.
        ridge = [methods.ridge_cost, methods.ridge_derivative, methods.ridge_solve]
        functions += stack.enter_context(bound(ridge, Settings()))
        unlisted = stack.enter_context(bound({"fit": fit_until_flat}, Settings()))
        checkers = [runner(functions, STRICT), runner(unlisted, Settings())]

        def suited(law, checker):
            return [c for c in checker.candidates(law) if all(w.holds(c) for w in law.only_if)]

        yield lambda law: suited(law, checkers[0]) or suited(law, checkers[1])


def assert_holds(result):
    assert result.error is None
    assume(result.claims)
    assert [claim for claim in result.claims if not claim.holds] == []
    target(result.ratio, label="error over bound")


@pytest.mark.parametrize("law", [law for law in LAWS.values() if law.about], ids=lambda law: law.id)
@each_law
@given(data=st.data())
def test_the_reference_obeys(candidates, law, data):
    each = candidates(law)
    candidate = each[data.draw(st.integers(0, len(each) - 1), label="function")]
    example = data.draw(st.one_of([kind(candidate.domain) for kind in law.examples]))
    assert_holds(attempt(law.check, candidate, example))


def trace_of(problem, alpha, steps):
    """The reference's steps, as the checker would have seen them in a script."""
    X, y, thetas, here = problem.X, problem.y, [problem.theta], Place(__file__, 1)
    error = None
    try:
        for _ in range(steps):
            gradient = reference.derivative(thetas[-1], X, y)
            thetas.append(reference.gradient_step(thetas[-1], gradient, alpha))
    except (ArithmeticError, ValueError) as raised:
        error = Error(str(raised), Trouble.RAISED)
    seen = thetas[:9]
    costs = Costs(here, np.array([reference.cost(theta, X, y) for theta in seen]), seen, problem)
    descent = Descent(problem, alpha, dict(enumerate(seen)))
    return Trace(
        "fit", here, here, descent, steps, thetas[-1], error=error, costs=[costs], ignored=()
    )


@pytest.mark.parametrize("law", CHAPTERS[runs], ids=lambda law: law.id)
@each_law
@given(data=st.data())
def test_the_references_run_obeys(law, data):
    if law is runs.ends_near_least_squares:
        # Only a run that is given the time: 300 steps at 1/L, where L/μ ≤ 8.
        problem = data.draw(well_conditioned())
        trace = trace_of(problem, 1 / problem.L, 300)
    elif law is runs.stops_once_it_has_slowed:
        # The reference's stop rule ends the run under any threshold above the last fall in cost.
        problem = data.draw(well_conditioned())
        trace = trace_of(problem, 0.1 / problem.L, data.draw(st.integers(1, 8)))
        before, after = trace.costs[0].values[-2:]
        assume(reference.should_stop(before, after, threshold := 2 * (before - after)))
        trace = replace(trace, threshold=threshold)
    elif law is runs.predicts_as_it_trained:
        # It trains on every other row, and scales the rest as it scaled those.
        raw = data.draw(gaussian())
        assume(raw.m > 7 and raw.n > 1)
        scaler = data.draw(st.sampled_from([reference.zscore, reference.minmax]))
        _, offset, scale = scaler(raw.X[::2, 1:])
        X = np.c_[np.ones(raw.m), (raw.X[:, 1:] - offset) / scale]
        problem = replace(raw.rows(slice(None, None, 2)), X=X[::2])
        trace = trace_of(problem, 1 / problem.L, 8)
        trace = replace(trace, new_rows=[NewRows(trace.place, X[1::2])])
    else:
        problem = data.draw(problems())
        trace = trace_of(problem, problem.alpha, data.draw(st.integers(1, 60)))
    assert_holds(judged(law.check(trace)))


def with_its_costs(problem):
    run = judging.run_of("ridge", methods.ridge, problem)
    thetas, ridge = list(run.descent.thetas.values()), run.descent.method.penalty
    values = np.array([methods.ridge_cost(theta, problem.X, problem.y) for theta in thetas])
    return replace(run, costs=[Costs(run.place, values, thetas, problem, penalty=ridge)])


def many_epochs(problem):
    return judging.run_of("minibatch", methods.minibatch, problem, passes=8)


def one_epoch(problem):
    """Its rows are then shuffled just once."""
    run = judging.run_of("minibatch", methods.minibatch, problem.rows([0, 1] * 20), passes=1)
    once = replace(run.descent.method, rows=Rows(3, Order.ONCE))
    return replace(run, descent=run.descent.following(once, run.descent.walk))


def many_draws(problem):
    return judging.run_of("stochastic", methods.stochastic, problem.rows(slice(3)), passes=16)


# The laws on methods that define none of them, each with a run that it applies to.
RUNS = {
    rows.an_epoch_takes_every_row.id: many_epochs,
    rows.any_row_can_be_drawn.id: many_draws,
    rows.none_is_always_dropped.id: one_epoch,
    penalty.is_in_cost_and_gradient_alike.id: with_its_costs,
    penalty.gradient_is_its_slope.id: with_its_costs,
}
TRAINERS = [name for name, law in judging.DEFINING.items() if not law.about]


@pytest.mark.parametrize("name", TRAINERS)
@each_law
@given(problem=problems())
def test_each_method_of_the_reference_obeys_its_law(name, problem):
    assume(problem.m <= 64)
    assert_holds(judging.trial(name, getattr(methods, name), problem))


@pytest.mark.parametrize("law", RUNS)
@each_law
@given(problem=gaussian())
def test_its_runs_obey_the_other_laws(law, problem):
    assume(1 < problem.m <= 64)
    assert_holds(judged(LAWS[law].check(RUNS[law](problem))))
