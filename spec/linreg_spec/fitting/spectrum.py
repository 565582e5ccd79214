"""What the curvature of the cost says about descent before a step is taken."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linreg_reference.descent import Array
from linreg_spec.fitting.moments import Problem

MOST_STEPS = 10**12


@dataclass(frozen=True)
class Spectrum:
    curvatures: Array
    """The eigenvalues of XᵀX/m that are not zero, largest first."""
    directions: Array
    optimum: Array
    """Where descent from zero is heading, along each direction."""

    @classmethod
    def of(cls, problem: Problem, rank: int) -> "Spectrum":
        U, singular, Vt = np.linalg.svd(problem.X, full_matrices=False)
        # Rounding can swallow a small singular value whole when the scales are far apart.
        singular = np.maximum(singular[:rank], singular[0] * 1e-20)
        return cls(singular**2 / len(problem.y), Vt[:rank], U.T[:rank] @ problem.y / singular)

    @property
    def safe_alpha(self) -> float:
        return 1 / float(self.curvatures[0])

    @property
    def max_stable_alpha(self) -> float:
        return 2 * self.safe_alpha

    @property
    def condition_number(self) -> float:
        return float(self.curvatures[0] / self.curvatures[-1])

    def position(self, steps: int, alpha: float) -> Array:
        """Each step leaves 1 − αλ of the way that remains along a direction of curvature λ."""
        pace = alpha * self.curvatures
        # 1 − αλ rounds to 1 along a flat direction, and its logarithm does not.
        slow = -np.expm1(steps * np.log1p(-np.minimum(pace, 0.5)))
        return self.optimum * np.where(pace < 0.5, slow, 1 - (1 - pace) ** steps)

    def excess_cost(self, steps: int, alpha: float) -> float:
        """How far the cost then is above its least."""
        return float(self.curvatures @ (self.optimum - self.position(steps, alpha)) ** 2 / 2)

    def steps_needed(self, alpha: float, arrived: Callable[[Array], bool]) -> int | None:
        """The steps from zero until θ has `arrived`, or None if `MOST_STEPS` are too few."""

        def enough(steps: int) -> bool:
            return arrived(self.position(steps, alpha) @ self.directions)

        if alpha >= self.max_stable_alpha or not enough(MOST_STEPS):
            return None
        return bisect_left(range(MOST_STEPS), True, key=enough)
