"""Mistakes in the stop rule"""

from linreg_spec.mistakes.implementation import Implementation as Code
from linreg_spec.mistakes.implementation import mistake

STOP = "should_stop"
RULE = "stop when 0 <= before - after < threshold"


@mistake("stop.signed-change", STOP, "any rise in the cost is taken for convergence", RULE)
def signed_change(code: Code, before: float, after: float, threshold: float) -> bool:
    """A rise is a negative fall, and so under any threshold. By default this is a convention."""
    return before - after < threshold


@mistake("stop.absolute-change", STOP, "a small rise in the cost is taken for convergence", RULE)
def absolute_change(code: Code, before: float, after: float, threshold: float) -> bool:
    """`abs` makes a rise look like a fall. By default this is a convention."""
    return abs(before - after) < threshold


@mistake("stop.reversed-difference", STOP, "it stops whenever the cost falls", RULE)
def reversed_difference(code: Code, before: float, after: float, threshold: float) -> bool:
    """after − before is negative on every good step, so descent stops short at the first."""
    return after - before < threshold


@mistake("stop.inverted", STOP, "it stops while the cost is still falling fast", RULE)
def inverted(code: Code, before: float, after: float, threshold: float) -> bool:
    """The condition for going on stands where the one for stopping belongs."""
    return before - after > threshold


@mistake("stop.misses-a-tie", STOP, "it does not stop when the cost stays the same", RULE)
def misses_a_tie(code: Code, before: float, after: float, threshold: float) -> bool:
    """`0 <` in place of `0 <=`. Once θ no longer moves, it waits for ever."""
    return 0 < before - after < threshold


@mistake("stop.at-the-threshold", STOP, "it stops when the fall equals the threshold", RULE)
def at_the_threshold(code: Code, before: float, after: float, threshold: float) -> bool:
    """`<=` in place of `<`, so a threshold of zero does not turn the rule off."""
    return 0 <= before - after <= threshold


@mistake("stop.on-nan", STOP, "it takes NaN for convergence", RULE)
def on_nan(code: Code, before: float, after: float, threshold: float) -> bool:
    """The rule says when not to stop, and NaN fails every comparison."""
    return not (after > before or before - after >= threshold)


@mistake("stop.on-a-small-cost", STOP, "it compares the cost itself with the threshold", RULE)
def on_a_small_cost(code: Code, before: float, after: float, threshold: float) -> bool:
    """The least cost is rarely zero, so on noisy data this never fires."""
    return after < threshold


@mistake("stop.relative-change", STOP, "it compares the relative fall with the threshold", RULE)
def relative_change(code: Code, before: float, after: float, threshold: float) -> bool:
    """The fall is divided by the cost, so the threshold means something else."""
    return 0 <= before - after < threshold * before


@mistake("stop.never", STOP, "the threshold has no effect", RULE)
def never(code: Code, before: float, after: float, threshold: float) -> bool:
    """The earlier cost is never updated, or the result of the test is not used."""
    return False
