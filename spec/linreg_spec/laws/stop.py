"""The stop rule

Descent never quite arrives, so something must end it. The reference stops when the cost did not
rise and fell by less than a threshold τ. These laws use costs whose differences are exact, so
they need no tolerance.
"""

from contextlib import suppress
from math import inf, nan

from linreg_spec.laws.conditions import REFERENCE_STOP
from linreg_spec.laws.law import MUST, Claims, Plan, law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.roles import Role
from linreg_spec.numerics.ball import Claim, Unsuitable, exactly, require
from linreg_spec.numerics.problem import Costs
from linreg_spec.numerics.strategies import cost_pairs

PAIRS: Plan = {cost_pairs: 30}
RULE = ["stop.on-a-small-fall"]


def _answers(candidate: Candidate, before: float, after: float, threshold: float) -> Claim:
    expected = candidate.conventions.stop.stops(before, after, threshold)
    return exactly("whether to stop", candidate.should_stop(before, after, threshold), expected)


@law("stop.on-a-small-fall", MUST, [Role.SHOULD_STOP], examples=PAIRS)
def on_a_small_fall(candidate: Candidate, costs: Costs) -> Claims:
    r"""Stop when the cost fell by less than the threshold, and go on when it fell by more.

    $$0 \le J_{k-1} - J_k < \tau$$

    This is the definition. The threshold has the units of the cost, so the same τ means something
    else once the targets are in other units.
    """
    require(costs.before - costs.after != costs.threshold)
    yield _answers(candidate, costs.before, costs.after, costs.threshold)


@law("stop.not-on-a-rise", MUST, [Role.SHOULD_STOP], rests_on=RULE, examples=PAIRS)
def not_on_a_rise(candidate: Candidate, costs: Costs) -> Claims:
    """A cost that rose is no reason to stop, however little it rose.

    Beyond rounding, a rise means that the rate is too large, and not that θ has arrived. At the
    optimum the computed cost also rises and falls by rounding alone, and the next fall or tie ends
    the run. Code that compares the absolute or the signed change by convention is held to that
    comparison instead.
    """
    require(costs.before - costs.after != costs.threshold)
    yield _answers(candidate, costs.after, costs.before, costs.threshold)


@law("stop.on-a-tie", MUST, [Role.SHOULD_STOP], rests_on=RULE, examples=PAIRS)
def on_a_tie(candidate: Candidate, costs: Costs) -> Claims:
    """With a threshold above zero, stop when the cost did not change at all.

    In floating point, descent ends in a short cycle, or at a θ that a step no longer moves. At
    such a θ, a rule that waited for a strict fall would wait for ever.
    """
    yield _answers(candidate, costs.after, costs.after, costs.threshold)


@law(
    "stop.not-at-the-threshold",
    MUST,
    [Role.SHOULD_STOP],
    rests_on=RULE,
    only_if=[REFERENCE_STOP],
    examples=PAIRS,
)
def not_at_the_threshold(candidate: Candidate, costs: Costs) -> Claims:
    """Go on when the cost fell by exactly the threshold.

    The comparison is strict, so a threshold of zero turns the rule off.
    """
    yield _answers(candidate, costs.before, costs.after, costs.before - costs.after)
    yield _answers(candidate, costs.after, costs.after, 0.0)


@law("stop.not-on-nan", MUST, [Role.SHOULD_STOP], rests_on=RULE, examples={cost_pairs: 4})
def not_on_nan(candidate: Candidate, costs: Costs) -> Claims:
    """A cost that is not a number is no reason to stop.

    Every comparison with NaN is false, so a rule written as "not large" takes a run that has
    overflowed for one that has converged. Raising an error instead is fine.
    """
    for before, after in ((costs.before, nan), (nan, costs.after), (inf, inf)):
        stops = False
        with suppress(Unsuitable), candidate.may_refuse():
            stops = candidate.should_stop(before, after, costs.threshold)
        yield exactly("whether to stop", stops, False)
