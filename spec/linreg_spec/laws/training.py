"""Training

Training repeats the step. With A = I − αH, the error after k steps is Aᵏ times the first, so
everything follows from the eigenvalues of H: the largest, L, limits the rate, and the smallest, μ,
sets the pace. Each step shrinks the error by at least ρ, the greatest |1 − αλ|.

A comparison of final results would miss most mistakes, since a wrong factor only changes the
rate. So these laws look hardest at the first steps.
"""

from dataclasses import replace

import numpy as np

from linreg_spec.laws import conditions as when
from linreg_spec.laws.law import BRIEF, CONVERGENT, MUST, SHOULD, THOROUGH, Claims, Topic, law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import Trouble
from linreg_spec.laws.subject.roles import Role
from linreg_spec.methods import conventions as listed
from linreg_spec.methods.batch import Path
from linreg_spec.numerics import bounds, strategies
from linreg_spec.numerics.ball import Ball, at_most, equal, exactly, require
from linreg_spec.numerics.precision import norm
from linreg_spec.numerics.problem import Problem

FIT = [Role.FIT]
FIRST_STEPS = ["training.first-steps"]
STOP_LAWS = [
    "stop.on-a-small-fall",
    "stop.not-on-a-rise",
    "stop.on-a-tie",
    "stop.not-at-the-threshold",
]
ANY_STOP = ["training.stops-at-the-right-step", "training.cap-holds"]
HEEDS_A_THRESHOLD = [when.KNOWN_START, when.THRESHOLD, when.COUNT, when.NOT_COUNT_ONLY]


@law(
    "training.first-steps",
    MUST,
    FIT,
    rests_on=["step.matches-formula"],
    only_if=[when.KNOWN_START],
    examples=THOROUGH,
)
def first_steps(candidate: Candidate, problem: Problem) -> Claims:
    r"""The first steps follow the closed form.

    $$\theta_k = \theta^\star + (I - \alpha H)^k (\theta_0 - \theta^\star)$$

    Since g = H(θ − θ⋆), each step multiplies θ − θ⋆ by I − αH. A trainer whose count cannot be set
    must end on this path, either after the same count each time or where its progress has become
    small.

    Rounding: A step treats earlier rounding errors the same way and adds at most c‖θ‖ + c₀ of its
    own, the step's bound in norm. So the error obeys Eₖ₊₁ = (ρ + c)Eₖ + c‖θₖ‖ + c₀.
    """
    run = candidate.train(problem, problem.alpha, problem.steps)
    yield equal(f"θ after {_steps(run.steps)}", run.theta, run.path.theta(run.steps))


@law(
    "training.history-is-the-cost",
    MUST,
    FIT,
    rests_on=[*FIRST_STEPS, "cost.matches-formula"],
    only_if=[when.HISTORY],
    examples=THOROUGH,
)
def history_is_the_cost(candidate: Candidate, problem: Problem) -> Claims:
    r"""The history holds the cost of each θ on the way.

    $$\text{costs}_k = J(\theta_k)$$

    The reference records the first cost and one after each step; other code leaves out one end by
    convention.

    Rounding: An entry errs by the cost's own bound B, and by ‖gₖ‖Eₖ + LEₖ²/2 for the error in θₖ.
    """
    run = candidate.train(problem, problem.alpha, problem.steps)
    require(not (candidate.is_capped and run.may_stop_by(run.steps)))
    costs, expected = candidate.history(run)
    yield exactly(Topic.HISTORY_LENGTH, len(costs), expected.value.size)
    yield equal(Topic.HISTORY, Ball(costs), expected)


@law(
    "training.cap-holds",
    MUST,
    FIT,
    rests_on=FIRST_STEPS,
    only_if=[when.KNOWN_START, when.COUNT],
    examples={strategies.well_conditioned: 2, strategies.long_runs: 1},
)
def cap_holds(candidate: Candidate, problem: Problem) -> Claims:
    """With nothing else to stop it, it takes exactly the steps that it was allowed.

    It does not call that convergence. The long run is slow enough for step 2,049 to show, so it
    also finds a rate that decays or a second, hidden cap. If the code holds a larger whole number,
    up to 100,000, another run goes past that.
    """
    for steps in [problem.steps, 0] if candidate.is_exact else [problem.steps]:
        run = candidate.train(problem, problem.alpha, steps)
        arrived = equal(f"θ after {_steps(run.steps)}", run.theta, run.path.theta(run.steps))
        taken = run.steps if arrived.holds else run.path.nearest(run.theta.value, run.steps)
        if taken < run.steps and equal("θ", run.theta, run.path.theta(taken)).holds:
            yield exactly("the length of its run", taken, run.steps)
        yield arrived
        if run.converged is not None and not run.may_stop_by(run.steps):
            yield exactly(Topic.CONVERGED, run.converged, False)


@law(
    "training.stops-at-the-right-step",
    MUST,
    FIT,
    rests_on=[*FIRST_STEPS, "training.history-is-the-cost", "cost.matches-formula", *STOP_LAWS],
    only_if=[when.KNOWN_START, when.THRESHOLD, when.RATE, when.LISTED_STOP],
    examples={**BRIEF, strategies.large_values: 2, strategies.small_values: 2},
)
def stops_at_the_right_step(candidate: Candidate, problem: Problem) -> Claims:
    r"""It stops at the first step on which its rule holds.

    $$k = \min \{ j : 0 \le J_{j-1} - J_j < \tau \}$$

    A step earlier or later is another rule. Code that watches the size of the step or of the
    gradient is held to that measure instead.

    Rounding: Sound programs can disagree when a fall is within rounding of τ. So τ is put just
    outside the rounding of one step's fall, first above and then below it, where all must agree.
    """
    conventions = candidate.conventions
    rule, alpha = conventions.stop, problem.alpha * conventions.slowdown / 2
    # Many trainers have no earlier cost to compare with on their first step.
    k = 1 + problem.steps % 4 + 2 * (conventions.history != listed.BOTH_ENDS)
    path = candidate.path(problem, alpha)
    sizes = [rule.measure(path, j, conventions.gradient) for j in range(1, k + 2)]
    require(all(100 * size.radius < size.value for size in sizes))
    for threshold, step in ((sizes[k - 1].high * 1.001, k), (sizes[k - 1].low * 0.999, k + 1)):
        least_before = min((size.low for size in sizes[: step - 1]), default=np.inf)
        require(sizes[step - 1].high < threshold < least_before)
        run, due = candidate.train(problem, alpha, k + 5, threshold), step + rule.lag
        require(not run.may_stop_by(due))
        yield exactly(Topic.STEPS_TAKEN, run.steps, due)
        yield equal(f"θ after {_steps(due)}", run.theta, path.theta(due))
        if run.converged is not None:
            yield exactly(Topic.CONVERGED, run.converged, True)
        if run.costs is not None and conventions.history == listed.BOTH_ENDS and candidate.is_exact:
            yield exactly(Topic.HISTORY_LENGTH, len(run.costs), due + 1)


@law(
    "training.stops-on-a-tie",
    MUST,
    FIT,
    rests_on=["training.stops-at-the-right-step"],
    only_if=[when.THRESHOLD, when.REFERENCE_STOP, when.AS_THE_REFERENCE, when.UNSCALED],
    examples={strategies.small_integers: 4},
)
def stops_on_a_tie(candidate: Candidate, problem: Problem) -> Claims:
    """A step that leaves the cost as it was ends the run. One that falls by just τ does not.

    One row, given twice with opposite targets, has a gradient of exactly zero at θ = 0, so the
    costs tie. With the one equation θ₀ = 4 and α = 1/2 they are 8, 2, 1/2.

    Rounding: No order of evaluation rounds either example.
    """
    zeros = 0 * problem.theta
    tied = replace(problem.rows([0, 0]), y=np.array([1.0, -1.0]), theta=zeros)
    costs = candidate.train(tied, 0.25, 5, threshold=1.0).costs
    yield at_most(Topic.HISTORY_LENGTH, Ball(0 if costs is None else len(costs)), Ball(2))
    halving = Problem(np.eye(1, problem.n), np.array([4.0]), zeros)
    first, second = candidate.conventions.stop.cost.own([8, 2], m=1)
    costs = candidate.train(halving, 0.5, 5, threshold=float(first - second)).costs
    yield exactly(Topic.HISTORY_LENGTH, 0 if costs is None else len(costs), 3)


@law(
    "training.a-rise-is-not-convergence",
    MUST,
    FIT,
    rests_on=["training.stops-at-the-right-step"],
    only_if=[when.KNOWN_START, when.THRESHOLD, *when.STEERED, when.REFERENCE_STOP],
    examples=CONVERGENT,
)
def a_rise_is_not_convergence(candidate: Candidate, problem: Problem) -> Claims:
    """While the cost rises, no threshold ends the run.

    Above 2/μ every direction overshoots, so from any start but θ⋆ the cost rises at each step. The
    run must go on to its cap, or raise an error.
    """
    require(problem.has_full_rank)
    require(norm(candidate.start(problem) - problem.optimum.floats()) > 1e-3 * norm(problem.y))
    with candidate.may_refuse():
        run = candidate.train(problem, 2.5 / problem.mu, 3, threshold=1e30)
    yield exactly(Topic.STEPS_TAKEN, run.steps, max(3, candidate.conventions.fewest_steps))
    yield exactly(Topic.CONVERGED, bool(run.converged), False)


@law(
    "training.converges-at-its-rate",
    MUST,
    FIT,
    rests_on=FIRST_STEPS,
    only_if=[when.KNOWN_START, *when.STEERED],
    examples=CONVERGENT,
)
def converges_at_its_rate(candidate: Candidate, problem: Problem) -> Claims:
    r"""At a rate with 0 < α < 2/L, each step shrinks the distance to the optimum by ρ at least.

    $$\lVert \theta_k - \theta^\star \rVert \le \rho^k \, \lVert \theta_0 - \theta^\star \rVert$$

    I − αH is symmetric, so its norm is ρ. At α = 1/L, ρ = 1 − μ/L: each digit takes about 2.3·L/μ
    steps. That ratio, the condition number, is the price of badly scaled features. X must have
    full column rank.

    Rounding: θₖ may err by the Eₖ of `training.first-steps`, and ρ by the nγ(m + 8n) that L may.
    """
    require(problem.has_full_rank)
    run = candidate.train(problem, 1.5 * problem.alpha, 3 * problem.steps)
    optimum, k = Ball.of(problem.optimum), run.steps
    rho = run.path.rho + bounds.eigenvalues(problem, candidate.precision)
    distance = (run.theta - optimum).norm().widened(run.path.error(k))
    first = (run.path.start - optimum).norm()
    yield at_most(f"the distance to θ⋆ after {_steps(k)}", distance, first * rho**k, first.low)


@law(
    "training.stopping-bounds-the-distance",
    MUST,
    FIT,
    rests_on=["training.stops-at-the-right-step"],
    only_if=[when.KNOWN_START, when.THRESHOLD, when.RATE, when.STOPS_ON_COST],
    examples=CONVERGENT,
)
def stopping_bounds_the_distance(candidate: Candidate, problem: Problem) -> Claims:
    r"""With 0 < α < 2/L, stopping on a small fall guarantees only this distance to the optimum.

    $$\lVert \theta - \theta^\star \rVert \le \rho \sqrt{\frac{2\tau}{\mu (1 - \rho^2)}}$$

    A step from an error e lowers the cost by at least μ(1 − ρ²)‖e‖²/2, and then shrinks e by ρ. The
    distance goes as √τ and grows as μ shrinks, so on ill-conditioned data the rule fires far from
    the optimum. X must have full column rank.

    Rounding: The threshold τ gains 2B + LTd + Ld²/2, where T bounds ‖θ − θ⋆‖ and ‖θ‖, and d is one
    step's error.
    """
    require(problem.has_full_rank)
    rule, precision = candidate.conventions.stop, candidate.precision
    tau = float(precision.cast(1e-3 * np.mean(problem.y**2)))
    alpha = problem.alpha / problem.pace * candidate.conventions.slowdown
    run = candidate.train(problem, alpha, 5000, tau * rule.cost.factor(problem.m))
    distance = (run.theta - Ball.of(problem.optimum)).norm()
    yield at_most("the distance to θ⋆", distance, _stop_distance(run.path, tau, rule.lag >= 0))


def _stop_distance(path: Path, tau: float, moves: bool) -> Ball:
    """A trainer that tests before it `moves` does not get the last step's ρ."""
    problem, precision = path.problem, path.precision
    T = path.reach(5000) + norm(problem.optimum.floats())
    c, c0 = bounds.drift(problem, path.alpha, precision)
    d, B = c * T + c0, bounds.cost(problem.at(np.full(problem.n, T)), precision)
    tau += 2 * B + problem.L * (T * d + d * d / 2)
    return Ball(path.rho**moves * np.sqrt(2 * tau / (problem.mu * (1 - path.rho**2))), d)


@law(
    "training.a-large-threshold-stops-it",
    MUST,
    FIT,
    rests_on=ANY_STOP,
    only_if=HEEDS_A_THRESHOLD,
    examples={strategies.well_conditioned: 2},
    otherwise="its threshold has no effect: however large that is, it runs to its cap",
)
def a_large_threshold_stops_it(candidate: Candidate, problem: Problem) -> Claims:
    """Whatever its stop rule, a large enough threshold ends the run before the cap.

    Every measure of progress is finite, so it lies under some threshold. A rule may wait for
    several quiet steps, or look only now and then, so the cap is 2,049 steps. The rate is so low
    that the last of them would still show.
    """
    alpha, cap = 1e-3 / problem.L, int(min(2049, candidate.conventions.most_steps))
    # Code that takes no step at all may then lack something that a step sets.
    with candidate.may_refuse(Trouble.RAISED):
        run = candidate.train(problem, alpha, cap, threshold=1e30)
    # Where the path has arrived by then, a run that went on looks like one that stopped.
    if run.steps > cap // 2:
        require(norm(np.diff(run.path.sketch([cap - 1, cap]), axis=0)) > 1e-12 * norm(problem.y))
    yield at_most("the length of its run", Ball(run.steps), Ball(cap - 1))


@law(
    "training.arriving-stops-it",
    MUST,
    FIT,
    rests_on=["training.a-large-threshold-stops-it"],
    only_if=[*HEEDS_A_THRESHOLD, when.RATE, when.UNLISTED_STOP, when.UNSCALED],
    examples={strategies.well_conditioned: 1},
    otherwise="its stop rule does not measure progress: it goes on after θ has arrived",
)
def arriving_stops_it(candidate: Candidate, problem: Problem) -> Claims:
    """A stop rule that is not on the list ends the run once θ has arrived.

    The optimum is put far from the start, with entries of either sign and no two alike. The
    threshold is 0.1, and the cap lets the error shrink to 10⁻⁷ of what it was. By then the step,
    the gradient and the fall in the cost are all far under the threshold. A rule on the cost itself
    needs a perfect fit, and one on its relative fall an imperfect one, so it is enough to stop on
    either.
    """
    require(problem.condition < 100 and candidate.precision.u < 1e-12)
    j = np.arange(problem.n)
    fitted = problem.X @ (candidate.start(problem) + (10 + j) * (-1) ** j)
    noise = problem.y - problem.X @ problem.optimum.floats()
    alpha, cap = 8e-3 / problem.mu, 2049
    with candidate.may_refuse(Trouble.RAISED):
        tried = [replace(problem, y=fitted + k * noise / (norm(noise) or 1)) for k in (0, 1)]
        lengths = [candidate.train(data, alpha, cap, threshold=0.1).steps for data in tried]
    yield at_most("the length of its run", Ball(min(lengths)), Ball(cap - 1))


@law(
    "training.a-small-threshold-brings-it-near",
    MUST,
    FIT,
    rests_on=ANY_STOP,
    only_if=HEEDS_A_THRESHOLD,
    examples={strategies.well_conditioned: 2},
    otherwise="it stops far from the optimum, even with a tiny threshold",
)
def a_small_threshold_brings_it_near(candidate: Candidate, problem: Problem) -> Claims:
    r"""Whatever its stop rule, a small threshold takes it at least 95% of the way to the optimum.

    $$\lVert \theta - \theta^\star \rVert \le 0.05 \, \lVert \theta_0 - \theta^\star \rVert$$

    At full rank, the gradient, the step and the fall in the cost vanish only at θ⋆. One entry of
    the gradient can vanish anywhere, so the law also tries data on which the last entry is zero
    from the start: each row comes again with its last feature negated. The threshold is 1e-9, and
    the cap lets exact descent go 99% of the way. The 5% is what "near" means, and the distance at
    which rounding could hide a fall is allowed on top.
    """
    mirrored = np.vstack([problem.X, problem.X * np.append(np.ones(problem.n - 1), -1)])
    adapt = candidate.domain.adapt_again
    for X in [problem.X, mirrored] if problem.n > 1 else [problem.X]:
        data = adapt(replace(problem, X=X, y=np.resize(problem.y, len(X))))
        # The optimum is moved away from the start, by the size of the targets.
        way = np.full(problem.n, problem.sizes[1])
        if X is mirrored:
            way[-1] = 0
        shift = candidate.start(data) + way - data.nearest_optimum(data.theta)
        data = adapt(replace(data, y=data.y + data.X @ shift))
        path, optimum = candidate.path(data, 0.5 / data.L), Ball.of(data.optimum)
        require(path.rho < 0.999)
        with candidate.may_refuse():
            run = candidate.train(data, 0.5 / data.L, int(4.7 / (1 - path.rho)) + 1, 1e-9)
        near = (path.start - optimum).norm() * 0.05 + _stop_distance(path, 1e-9, moves=False)
        yield at_most("the distance to θ⋆", (run.theta - optimum).norm(), near)


@law(
    "training.stops-alike-from-either-side",
    MUST,
    FIT,
    rests_on=[*FIRST_STEPS, "training.a-small-threshold-brings-it-near"],
    only_if=[when.OWN_STOP, when.FROM_ZERO, when.UNSCALED],
    examples={strategies.well_conditioned: 2},
    otherwise="its stop rule takes a negative number for a small one",
)
def stops_alike_from_either_side(candidate: Candidate, problem: Problem) -> Claims:
    r"""From zero, negating the targets negates the result, whatever the stop rule.

    $$\theta(X, -y) = -\theta(X, y)$$

    Every step changes sign and every cost stays, so no measure of progress changes. The targets are
    chosen so that each entry of the first gradient has the same sign. A test that lacks its
    absolute value then stops one of the two runs at once.
    """
    require(problem.condition < 100)
    optimum = np.linalg.solve(problem.X.T @ problem.X / problem.m, np.ones(problem.n))
    y = candidate.precision.cast(problem.y - problem.X @ (problem.optimum.floats() - optimum))
    sides = (replace(problem, y=sign * y, theta=0 * problem.theta) for sign in (1, -1))
    one, other = (candidate.train(data, problem.alpha / 4, 8) for data in sides)
    rounding = one.path.error(one.steps) + other.path.error(other.steps)
    yield equal("θ for the negated targets", other.theta, (one.theta * -1).widened(rounding))


@law(
    "training.keeps-its-rate",
    MUST,
    FIT,
    rests_on=[*FIRST_STEPS, "step.overshoots-above-the-limit", "training.cap-holds"],
    only_if=[when.KNOWN_START, *when.STEERED],
    examples={strategies.well_conditioned: 2},
    otherwise="when the cost rises it leaves the path of descent, without a word",
)
def keeps_its_rate(candidate: Candidate, problem: Problem) -> Claims:
    """Above the limit of the rate it may stop or complain, but it takes no other steps in silence.

    The closed form holds at any rate. At 2.5/L, with an error along the top eigenvector, each step
    multiplies the cost by 2.25. Code that then lowers its rate is another method than it seems.
    """
    optimum = candidate.start(problem) - norm(problem.y) * problem.spectrum[1][:, -1]
    problem = candidate.domain.adapt_again(replace(problem, y=problem.X @ optimum))
    with candidate.may_refuse():
        run = candidate.watched().train(problem, 2.5 / problem.L, 6)
    k = run.path.nearest(run.theta.value, run.steps)
    on_the_path = equal(f"θ after {_steps(k)}", run.theta, run.path.theta(k))
    require(on_the_path.holds or not candidate.effects.warned)
    yield on_the_path


@law(
    "training.every-start-ends-alike",
    MUST,
    FIT,
    rests_on=FIRST_STEPS,
    only_if=[*when.STEERED, when.UNSCALED],
    examples=CONVERGENT,
)
def every_start_ends_alike(candidate: Candidate, problem: Problem) -> Claims:
    r"""At full column rank and a rate with 0 < α < 2/L, every start leads to the same optimum.

    $$\theta_k \to \theta^\star \quad \text{for every } \theta_0$$

    The start enters θₖ only through (I − αH)ᵏ, which tends to zero. A trainer that takes no start
    is given the same problem from another origin: descent from θ₀ + d on y is descent from θ₀ on
    y − Xd, moved by d.
    """
    require(problem.has_full_rank)
    d = candidate.precision.cast(10 * norm(problem.y) * np.cos(np.arange(problem.n)))
    if candidate.chooses_theta:
        elsewhere = candidate.solution(problem.at(d))
    else:
        moved = replace(problem, y=candidate.precision.cast(problem.y - problem.X @ d))
        elsewhere = candidate.solution(moved) + Ball.of(problem.optimum - moved.optimum)
    yield equal("θ from another start", elsewhere, candidate.solution(problem))


@law(
    "training.reports-divergence",
    SHOULD,
    FIT,
    rests_on=FIRST_STEPS,
    only_if=when.STEERED,
    examples={strategies.well_conditioned: 1},
    otherwise="it diverges without a word when the rate is too large",
)
def reports_divergence(candidate: Candidate, problem: Problem) -> Claims:
    """A run that diverges says so.

    At 1024/L the error overflows within 120 steps. Raising an error, giving a warning or printing
    one all count, and so does stopping at a finite θ marked as not converged. Returning NaN
    without a word does not.
    """
    require(candidate.conventions.most_steps >= 200)
    reported = candidate.speaks_up(problem, 1024 * problem.alpha / problem.pace, 200)
    yield exactly(Topic.DIVERGENCE, reported, True)


def _steps(count: int) -> str:
    return f"{count:,} step{'s' * (count != 1)}"
