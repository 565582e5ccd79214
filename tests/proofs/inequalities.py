"""The inequalities, for z3. They are about real numbers: norms, or one eigenvalue λ of H."""

import z3

from tests.proofs.proving import Implication, proves

alpha, L, mu, lam, rho, tau = z3.Reals("α L μ λ ρ τ")


def square(x):
    return x * x


def stable(limit):
    """A rate below limit/L. The greatest |1 − αλ| is claimed to be at one end of the spectrum."""
    ends = z3.Abs(1 - alpha * mu), z3.Abs(1 - alpha * L)
    greatest = z3.If(ends[0] > ends[1], *ends)
    return [mu > 0, mu <= lam, lam <= L, alpha > 0, alpha * L < limit, rho == greatest]


@proves("cost.is-never-negative", term=lambda r: r)
def one_more_row_keeps_the_sum_from_being_negative(term=square):
    total, r, m = z3.Reals("total r m")
    return Implication([total >= 0, m >= 1], (total + term(r)) / (2 * m) >= 0)


@proves("step.never-raises-cost", limit=3)
def a_small_rate_lowers_the_cost(limit=1):
    gg, gHg = z3.Reals("gᵀg gᵀHg")
    fall, promised = alpha * gg - square(alpha) * gHg / 2, alpha * (1 - alpha * L / 2) * gg
    return Implication(
        [gg >= 0, gHg <= L * gg, alpha > 0, alpha * L <= limit],
        z3.And(fall >= promised, promised >= 0),
    )


@proves("step.overshoots-above-the-limit", limit=1)
def a_large_rate_overshoots(limit=2):
    return Implication([L > 0, alpha > limit / L], 1 - alpha * L < -1)


@proves("training.converges-at-its-rate", "training.every-start-ends-alike", limit=3)
def every_direction_shrinks(limit=2):
    return Implication(stable(limit), z3.And(z3.Abs(1 - alpha * lam) <= rho, rho < 1))


@proves("training.stopping-bounds-the-distance", limit=3)
def every_direction_lowers_the_cost(limit=2):
    e = z3.Real("e")
    fall = lam * (square(e) - square((1 - alpha * lam) * e)) / 2
    least = mu * (1 - square(rho)) * square(e) / 2
    return Implication(stable(limit), z3.And(fall >= least, least >= 0))


@proves("training.stopping-bounds-the-distance", factor=1)
def a_small_fall_bounds_the_distance(factor=2):
    before, after, fall = z3.Reals("‖e‖ ‖e′‖ fall")
    pace = mu * (1 - square(rho))
    shrinks = [mu > 0, rho >= 0, rho < 1, after >= 0, after <= rho * before]
    return Implication(
        [*shrinks, pace * square(before) / 2 <= fall, fall < tau],
        square(after) <= square(rho) * factor * tau / pace,
    )


@proves("scaling.lowers-the-condition-number", divisor=lambda n: 1)
def scaled_features_keep_the_least_curvature_up(divisor=lambda n: 2 * n - 1):
    v, aw, ww, floor, n = z3.Reals("v₀ aᵀw wᵀw λs² n")
    return Implication(
        [n >= 2, floor > 0, floor <= 1, ww >= 0, square(aw) <= (n - 1) * ww],
        (square(v + aw) + floor * ww) * divisor(n) >= floor * (square(v) + ww),
    )


@proves("scaling.saves-steps", pace=2)
def the_flattest_direction_is_the_slowest(pace=1):
    left, slowest = 1 - pace * lam / L, 1 - pace * mu / L
    return Implication([mu > 0, mu <= lam, lam <= L], square(left) <= square(slowest))


beta, c, steepness = z3.Reals("β c αλ")


def converges_just_when(condition, total, product):
    """For e′ = total·e − product·e₋, whose roots a ± ib or a ± b have that sum and product."""
    a, b = z3.Reals("a b")
    real = square(total) >= 4 * product
    roots = [2 * a == total, b >= 0, square(a) + z3.If(real, -1, 1) * square(b) == product]
    inside = z3.If(real, z3.And(a + b < 1, a - b > -1), square(a) + square(b) < 1)
    return Implication([*roots, beta >= 0, beta < 1, steepness > 0], inside == condition)


@proves("rules.momentum-follows-its-recurrence", limit=2)
def the_limit_of_the_heavy_ball(limit=2 * (1 + beta)):
    return converges_just_when(steepness < limit, 1 + beta - steepness, beta)


@proves("rules.momentum-follows-its-recurrence", divisor=1)
def the_limit_of_nesterov(divisor=1 + 2 * beta):
    condition = steepness * divisor < 2 * (1 + beta)
    return converges_just_when(condition, (1 + beta) * (1 - steepness), beta * (1 - steepness))


@proves("rules.adaptive-follows-its-recurrence", further=1)
def adams_corrections_give_back_a_constant(further=beta):
    """`power` is βᵗ. At t = 0 it is 1, and the average is 0."""
    average, power = z3.Reals("average βᵗ")
    return Implication(
        [beta >= 0, beta < 1, power >= 0, power <= 1, average == (1 - power) * c],
        (beta * average + (1 - beta) * c) / (1 - further * power) == c,
    )


def clipped(x):
    return z3.If(x > c, c, z3.If(x < -c, -c, x))


@proves("rules.clipping-cuts-the-gradient-back", clip=lambda x: z3.If(x > 0, c, -c))
def clipping_an_entry_is_a_projection(clip=clipped):
    x, y = z3.Reals("x y")
    return Implication([c > 0], z3.Abs(clip(x) - clip(y)) <= z3.Abs(x - y))


@proves("rules.clipping-cuts-the-gradient-back", clip=lambda length: c)
def clipping_the_length_is_a_projection(clip=clipped):
    x, y, cosine = z3.Reals("‖x‖ ‖y‖ cosine")

    def apart(x, y):
        return square(x) + square(y) - 2 * x * y * cosine

    return Implication(
        [c > 0, x >= 0, y >= 0, square(cosine) <= 1], apart(clip(x), clip(y)) <= apart(x, y)
    )


@proves("penalty.each-step-holds-it", taken=lambda x: z3.If(x > 0, c, -c))
def soft_thresholding_is_the_proximal_step(taken=clipped):
    x, other = z3.Reals("θ t")

    def price(t):
        return square(t - x) / 2 + c * z3.Abs(t)

    return Implication([c > 0], price(x - taken(x)) <= price(other))
