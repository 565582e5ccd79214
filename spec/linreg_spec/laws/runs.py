"""A program's own run

The other laws choose the inputs. These are about a run that the program made itself, on the X and
y that reached its loop, whatever was done to them on the way. Right formulas can still give
nonsense there, so the run is also asked where it ends.
"""

import numpy as np

from linreg_spec.laws.law import MUST, SHOULD, Claims, run_law
from linreg_spec.laws.subject.new_rows import Preparation
from linreg_spec.laws.subject.trace import Costs, Descent, Trace
from linreg_spec.methods import batch
from linreg_spec.methods.adaptive import Adaptive
from linreg_spec.numerics import bounds
from linreg_spec.numerics.ball import Ball, at_most, equal, exactly, require
from linreg_spec.numerics.precision import FLOAT64, Precision, half_unit, norm

FAR, _RUNAWAY = 0.05, 1e3
_STEPS = ["run.takes-true-steps"]
# Beyond these, the exact path of a whole run takes longer to work out than the run did.
_MOST_COLUMNS, _MOST_ENTRIES = 16, 20_000


def _steps_are_true(descent: Descent) -> Claims:
    for k, before, after in descent.pairs:
        subject = f"θ after step {k + 1:,}"
        if after.size != before.size:
            yield exactly(f"the size of {subject}", after.size, before.size)
        at = descent.problem.at(before)
        yield equal(subject, Ball(after), batch.step(at, float(descent.alpha), descent.precision))


def follows(run: Trace, kind: type) -> Claims:
    """Each step is one of its method, which has a part of this kind."""
    assert run.descent
    require(any(isinstance(part, kind) for part in run.descent.method.parts))
    yield from run.descent.claims


def costs_are_right(costs: Costs, precision: Precision) -> Claims:
    for value, theta in zip(costs.values, costs.thetas, strict=True):
        at = costs.problem.at(theta)
        allowed = bounds.cost(at, precision) + bounds.cost(at, FLOAT64)
        cost = Ball(at.plain_cost(theta), allowed)
        expected = costs.scale.own_ball(cost, at.m, precision).widened(half_unit(costs.decimals))
        if costs.penalty:
            expected += costs.penalty.cost(theta, at.m, precision)
        yield equal("the cost", Ball(value), expected)


@run_law("run.takes-true-steps", MUST)
def takes_true_steps(run: Trace) -> Claims:
    r"""Each step of the run is a step of descent, at a rate that the program holds.

    $$\theta_{k+1} = \theta_k - \alpha \, g(\theta_k)$$

    The first eight steps are seen, and then two at each power of two. A stable run must also end on
    the exact path, which covers those between.

    Rounding: Each step is held to its own bound, that of `step.matches-formula`, since a diverging
    run would pass any tolerance taken from its largest step.
    """
    assert run.descent and run.last is not None
    descent, problem = run.descent, run.descent.problem
    require(not descent.has_gaps and not descent.walk)
    yield from _steps_are_true(descent)
    stable = 0 < descent.rate < descent.limit
    small = problem.n <= _MOST_COLUMNS and problem.X.size <= _MOST_ENTRIES
    drift = run.steps * bounds.drift(problem, float(descent.alpha), descent.precision)[0]
    if stable and small and drift < 1 and not run.error:
        path = batch.Path(problem, Ball(problem.theta), descent.alpha, descent.precision)
        # A loop that tests before it moves leaves its last pass half done.
        ends = [path.theta(k) for k in (run.steps, max(run.steps - 1, 0))]
        claims = [equal(f"θ after {run.steps:,} steps", Ball(run.last), end) for end in ends]
        yield min(claims, key=lambda claim: not claim.holds)


@run_law("run.computes-the-cost", MUST, rests_on=_STEPS)
def computes_the_cost(run: Trace) -> Claims:
    r"""Each cost that the loop computes is the cost of its θ, even if it is only printed.

    $$\text{cost}_k = J(\theta_k) \quad \text{or} \quad J(\theta_{k+1})$$

    It is what the author judges the run by.

    Rounding: The bound is that of `cost.matches-formula`.
    """
    assert run.descent
    for costs in run.costs:
        yield from costs_are_right(costs, run.descent.precision)


@run_law(
    "run.trains-on-its-arguments",
    MUST,
    rests_on=_STEPS,
    otherwise="it trains on global data, and takes no notice of the data that it is passed",
)
def trains_on_its_arguments(run: Trace) -> Claims:
    """A trainer that is passed features and targets trains on those.

    One that reads globals in their place takes right steps on the wrong rows, such as those that
    were kept for testing.
    """
    require(run.ignored is not None)
    yield exactly("the arguments that it ignores", list(run.ignored or ()), [])


@run_law("run.does-not-raise", MUST, rests_on=["run.does-not-diverge"])
def does_not_raise(run: Trace) -> Claims:
    """The training code raises no exception in its author's own run.

    A missing package, file or network, or a feature that a library has removed, is not the
    author's fault. Nor is an exception elsewhere in the script a fault in the training.
    """
    yield exactly("what it raised", run.error and run.error.message, None)


@run_law("run.does-not-diverge", MUST, rests_on=_STEPS, for_any=True)
def does_not_diverge(run: Trace) -> Claims:
    r"""Some run neither diverges nor ends in NaN.

    $$0 < \alpha < \frac{2}{L}$$

    Outside these limits every step multiplies the error, and one missing value makes every
    parameter NaN at the first step. People show divergence on purpose, so one good run is enough.

    Momentum has a limit of its own. With sampled rows, a penalty, a schedule, a clip, two rates or
    an adaptive rule no limit is assumed, so such a run counts as diverged only once its cost has
    grown a thousandfold. An adaptive rule moves as far however small the targets are, and is
    allowed a millionfold.
    """
    assert run.descent and run.last is not None
    descent = run.descent
    yield exactly("whether θ ends as numbers", bool(np.isfinite(run.last).all()), True)
    require(not descent.has_gaps)
    # Above the limit, an error with no part along the steepest direction does not grow.
    start = descent.problem.theta
    before, after, at_zero = map(descent.problem.plain_cost, (start, run.last, 0 * start))
    if not descent.has_a_limit:
        growth = _RUNAWAY**2 if isinstance(descent.method.rule, Adaptive) else _RUNAWAY
        yield at_most("the last cost", Ball(after), Ball(growth * max(before, at_zero)))
    elif not 0 < descent.rate < descent.limit:
        yield at_most("the last cost", Ball(after), Ball(before))


@run_law(
    "run.stops-once-it-has-slowed",
    MUST,
    rests_on=["run.does-not-raise"],
    otherwise="its stop rule ends the run far from least squares, while θ is still moving fast",
)
def stops_once_it_has_slowed(run: Trace) -> Claims:
    r"""A threshold ends a run far from least squares only once something has fallen below it.

    $$\min\big(J,\; \Delta J,\; \Delta J / J,\; \lvert g_j \rvert,\;
    \alpha \lvert g_j \rvert,\; \alpha \lvert g_j / \theta_j \rvert\big)
    \le 100 \cdot \text{threshold}$$

    Any of these may be what the author meant to measure, as may ‖g‖² or ‖αg‖², and in other units:
    hence the 100. If none is small, the test is upside down, or takes a negative number for a small
    one. Another method is asked about its last move as it was seen, or its last whole epoch.
    """
    assert run.descent and run.last is not None
    descent, threshold = run.descent, run.threshold or 0
    require(threshold > 0 and not descent.has_gaps)
    require(bool(descent.walk) or 0 < descent.rate < descent.limit)
    problem, theta = descent.problem, run.last
    best = problem.nearest_optimum(theta)
    require(norm(theta - best) > FAR * norm(best))
    slope = problem.plain_gradient(theta)
    move = float(descent.alpha) * slope
    if descent.walk:
        latest = [(a, b) for k, a, b in descent.pairs if k >= run.steps - 2]
        require(bool(latest and (descent.walk.epochs or not descent.method.rows.name)))
        theta, move = latest[-1][0], latest[-1][0] - latest[-1][1]
    cost = problem.plain_cost(theta)
    fall = cost - problem.plain_cost(theta - move)
    require(fall > 0 or not descent.walk)
    sizes = np.abs([cost, fall, fall / cost, *slope, *move, *(move / theta)])
    least = min(np.nanmin(sizes), norm(move) ** 2, norm(slope) ** 2)
    yield at_most("the least measure of its progress", Ball(least), Ball(100 * threshold))


@run_law("run.predicts-as-it-trained", MUST, rests_on=["run.does-not-diverge"])
def predicts_as_it_trained(run: Trace) -> Claims:
    r"""The rows that θ is then applied to are prepared as the training rows were.

    $$\hat y = \theta_0 + \sum_j \theta_j \, \frac{x_j - \mu_j}{\sigma_j}$$

    θ means nothing for rows in other units, so μ and σ must be those of the training. The rows that
    it meets are seen, and three mistakes leave a mark on them. Rows that were scaled by their own
    statistics have a mean of exactly 0 and a deviation of 1, or span just 0 to 1. Unscaled rows are
    the training rows as they were before, or round numbers far outside the scaled ones. And where
    the intercept is taken for a slope, the ones stand in a feature's place.
    """
    assert run.descent
    for rows in run.new_rows:
        found = rows.preparation(run.descent.problem)
        yield exactly("how the rows are prepared", found.value, Preparation.ALIKE.value)


@run_law("run.ends-near-least-squares", SHOULD, rests_on=["run.does-not-raise"], for_any=True)
def ends_near_least_squares(run: Trace) -> Claims:
    r"""Some run ends within 5% of the least-squares solution.

    $$\lVert \theta - \theta^\star \rVert \le 0.05 \, \lVert \theta^\star \rVert$$

    Otherwise its coefficients differ from scikit-learn's, though each step is right. The 5% is no
    tolerance for rounding: it is where a reader starts to notice. It is asked only of plain batch
    descent: sampled rows keep θ moving, and a penalty is meant to end elsewhere.
    """
    assert run.descent and run.last is not None
    require(not run.cut and not run.error and not (run.descent.has_gaps or run.descent.walk))
    best = run.descent.problem.nearest_optimum(run.last)
    require(norm(best) > 0)
    yield at_most("the distance to θ⋆", Ball(norm(run.last - best)), Ball(FAR * norm(best)))
