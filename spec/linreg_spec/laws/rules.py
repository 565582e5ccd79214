"""Momentum, adaptive rules and clipping

The plain rule moves by αg. Others remember the gradients before, cut this one back, or estimate it.
None of them promises a falling cost: momentum overshoots and returns, and an adaptive rule at a
fixed rate may never settle. What can be asked is that each step is the rule's own, to within
rounding.
"""

from linreg_spec.laws.law import MUST, Claims, run_law
from linreg_spec.laws.runs import follows
from linreg_spec.laws.subject.trace import Trace
from linreg_spec.methods.adaptive import Adaptive
from linreg_spec.methods.clipping import Clip
from linreg_spec.methods.differences import Differences
from linreg_spec.methods.momentum import HeavyBall
from linreg_spec.methods.two_rates import TwoRates


@run_law("rules.momentum-follows-its-recurrence", MUST)
def momentum_follows_its_recurrence(run: Trace) -> Claims:
    r"""With momentum, each step carries on a part β of the one before.

    $$v \leftarrow \beta v + g(\theta), \qquad \theta \leftarrow \theta - \alpha v$$

    This is the heavy ball, and β = 0 is plain descent. The averaged form takes (1 − β)g, and α may
    stand inside v. Nesterov takes g at the point ahead, θ − αβv. PyTorch keeps that point as its θ,
    and so moves by α(g + βv).

    Along an eigenvector of H, the error obeys e′ = (1 + β − αλ)e − βe₋. So the heavy ball converges
    just when αL < 2(1 + β), and Nesterov when αL < 2(1 + β)/(1 + 2β).

    Rounding: The recurrence is run with a radius on each number. The gradient has the bound of
    `derivative.matches-formula`, and each constant and each other operation adds 2u of its result.
    Each θ that was seen starts the next step afresh, so only v carries error along, and β damps it.
    """
    yield from follows(run, HeavyBall)


@run_law("rules.adaptive-follows-its-recurrence", MUST)
def adaptive_follows_its_recurrence(run: Trace) -> Claims:
    r"""AdaGrad, RMSprop and Adam divide each parameter's step by the size of its gradients.

    $$\theta \leftarrow \theta - \alpha \, \frac{u / (1 - \beta_1^t)}{\sqrt{s / (1 - \beta_2^t)} + \varepsilon}$$

    That is Adam, with u ← β₁u + (1 − β₁)g and s ← β₂s + (1 − β₂)g². Both start at zero, and the
    divisors make up for that: under a constant gradient they give back g and g² at every step.
    RMSprop moves by g/(√s + ε). So does AdaGrad, with s ← s + g² from 0 or 0.1. ε may stand under
    the root, and Adam's corrections may be folded into α.

    Rounding: As for momentum. Where a divisor's ball holds zero, that entry says nothing.
    """  # noqa: E501
    yield from follows(run, Adaptive)


@run_law("rules.clipping-cuts-the-gradient-back", MUST)
def clipping_cuts_the_gradient_back(run: Trace) -> Claims:
    r"""With a limit c that a variable holds, the step takes the clipped gradient.

    $$g_j \leftarrow \max(-c, \min(g_j, c)) \quad \text{or} \quad g \leftarrow g \, \min(1, c / \lVert g \rVert)$$

    The norm may have 10⁻⁶ added, as in PyTorch. A limit that no variable holds is a hidden mistake.

    Rounding: Either clip takes the nearest point of a convex set, which brings no two gradients
    further apart. So the gradient's bound still holds, in norm, with n + 4 more roundings.
    """  # noqa: E501
    yield from follows(run, Clip)


@run_law("rules.differences-give-the-slope", MUST)
def differences_give_the_slope(run: Trace) -> Claims:
    r"""With a width h, the step takes the slope of the cost between two points for the gradient.

    $$\frac{J(\theta + h e_j) - J(\theta)}{h} = g_j + \frac{h}{2} H_{jj}$$

    That is the forward difference, and it is exact, since J is quadratic. The backward one has −h,
    and the central one is g itself.

    Rounding: Each of the two costs errs by at most B, the bound of `cost.matches-formula` at
    |θ| + h. The rounding of the points and of the quotient together adds less than one more B. So
    3B/h is added to the gradient's bound, and too small an h leaves a step that says nothing.
    """
    yield from follows(run, Differences)


@run_law("rules.each-part-keeps-its-rate", MUST)
def each_part_keeps_its_rate(run: Trace) -> Claims:
    r"""With a second rate α₀, the intercept moves by that and every weight by α.

    $$\theta_0 \leftarrow \theta_0 - \alpha_0 \, g_0, \qquad \theta_j \leftarrow \theta_j - \alpha \, g_j$$

    This is plain descent with √(α₀/α) in the place of the ones, so it has the same optimum. Both
    rates must be held by variables that are named as rates. Any other factor is a mistake.

    Rounding: As for momentum.
    """  # noqa: E501
    yield from follows(run, TwoRates)
