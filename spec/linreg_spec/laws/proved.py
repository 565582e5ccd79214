"""What `tests/proofs` proves of each law, in exact arithmetic. No rounding bound is proved."""

from typing import NamedTuple


class Proof(NamedTuple):
    identity: str = ""
    """By SymPy, for matrices of every size."""
    inequality: str = ""
    """By z3, for all real numbers."""


_CONTRACTS = "a step multiplies the difference of any two points by I − αH"
_SHRINKS = "if 0 < μ ≤ λ ≤ L and 0 < α < 2/L, then |1 − αλ| ≤ ρ < 1"
_ORTHOGONAL = "if XᵀX is invertible, then Xᵀ(Xθ⋆ − y) = 0 at θ⋆ = (XᵀX)⁻¹Xᵀy"

PROVED = {
    "model.is-linear": Proof("X(2θ + φ) = 2Xθ + Xφ"),
    "cost.is-never-negative": Proof(
        inequality="a sum that is not negative stays so when a square is added, and when it is "
        "divided by 2m"
    ),
    "cost.is-zero-at-an-exact-fit": Proof("J(θ) = 0 where y = Xθ"),
    "cost.ignores-row-order": Proof("the cost on PX and Py is rᵀ(PᵀP)r/2m"),
    "cost.ignores-repeated-rows": Proof("X and y, each stacked on itself, have the same cost"),
    "derivative.matches-formula": Proof("the derivative of J is Xᵀ(Xθ − y)/m"),
    "derivative.is-the-slope-of-the-cost": Proof("J(θ + d) − J(θ − d) = 2dᵀg(θ)"),
    "derivative.is-zero-at-the-optimum": Proof("g(θ) = Hθ − b"),
    "step.moves-all-at-once": Proof("the move at α is twice the move at α/2"),
    "step.never-raises-cost": Proof(
        "J(θ − αg) = J(θ) − α‖g‖² + α²·gᵀHg/2",
        "if gᵀHg ≤ L‖g‖², α > 0 and αL ≤ 1, then that fall is at least α(1 − αL/2)‖g‖² ≥ 0",
    ),
    "step.overshoots-above-the-limit": Proof(_CONTRACTS, "if α > 2/L > 0, then 1 − αL < −1"),
    "training.first-steps": Proof(_CONTRACTS),
    "training.converges-at-its-rate": Proof(_CONTRACTS, _SHRINKS),
    "training.stopping-bounds-the-distance": Proof(
        inequality="if μ > 0 and 0 < α < 2/L, an error e along one eigenvector makes the cost fall "
        "by at least μ(1 − ρ²)e²/2; and that fall, with ‖e′‖ ≤ ρ‖e‖, gives the distance"
    ),
    "training.every-start-ends-alike": Proof(_CONTRACTS, _SHRINKS),
    "least-squares.solves-the-normal-equations": Proof(
        f"J(θ + d) = J(θ) + dᵀg + ‖Xd‖²/2m; and {_ORTHOGONAL}"
    ),
    "least-squares.residuals-are-orthogonal": Proof(_ORTHOGONAL),
    "least-squares.descent-finds-the-shortest": Proof(
        "a step from a combination of the rows of X ends at another"
    ),
    "scaling.predictions-do-not-depend-on-it": Proof("the gradient on XT at φ is Tᵀg(Tφ)"),
    "scaling.lowers-the-condition-number": Proof(
        inequality="if n ≥ 2, 0 < λs² ≤ 1 and (aᵀw)² ≤ (n − 1)‖w‖², then "
        "(v₀ + aᵀw)² + λs²‖w‖² ≥ λs²‖v‖²/(2n − 1)"
    ),
    "scaling.saves-steps": Proof(inequality="if 0 < μ ≤ λ ≤ L, then (1 − λ/L)² ≤ q²"),
    "rows.an-epoch-takes-every-row": Proof(
        "the gradients of two batches, each weighted by its rows, add up to that of both"
    ),
    "penalty.gradient-matches-formula": Proof(
        "the derivative of J + ‖Rθ‖²/2 is g + RᵀRθ, which is ridge for R = diag(√p)"
    ),
    "penalty.solves-the-ridge-equations": Proof(
        "rows R with targets of zero add RᵀRθ to the summed gradient"
    ),
    "penalty.each-step-holds-it": Proof(
        "a ridge step is plain descent on H + RᵀR, and is the same as shrinking θ first",
        "θ less its nearest point within ±c is the t with the least (t − θ)²/2 + c|t|",
    ),
    "rules.momentum-follows-its-recurrence": Proof(
        "each θ of the heavy ball, and of Nesterov, follows from the two before by a linear "
        "recurrence",
        "if 0 ≤ β < 1 and αλ > 0, both roots of that recurrence lie inside the unit circle just "
        "when αλ < 2(1 + β), or for Nesterov αλ < 2(1 + β)/(1 + 2β)",
    ),
    "rules.adaptive-follows-its-recurrence": Proof(
        inequality="if 0 ≤ β < 1 and a corrected average is some constant, then it is so again "
        "after one more step on that constant, as it is after the first"
    ),
    "rules.differences-give-the-slope": Proof("J(θ + d) = J(θ) + dᵀg + ‖Xd‖²/2m"),
    "rules.clipping-cuts-the-gradient-back": Proof(
        inequality="clipping an entry brings no two numbers further apart, and clipping the length "
        "no two vectors"
    ),
}
