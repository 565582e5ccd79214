"""The solution that descent should reach, found directly, and the test of having reached it."""

from dataclasses import dataclass

import numpy as np

from linreg_reference.descent import Array
from linreg_spec.fitting.moments import Moments, Problem

EPSILON = float(np.finfo(float).eps)
SIX_DIGITS = 1e-7
# A coefficient that should be zero has no digits to get right. It is held to this part of the
# size at which it would explain the whole target.
NEGLIGIBLE = 1e-11
# A combination of unit columns this short is zero, to the 15 digits that a spreadsheet saves.
COLLINEAR = 1e-12


@dataclass(frozen=True)
class LeastSquares:
    """Solved on centred columns of unit size, whatever scaling descent uses."""

    problem: Problem
    from_units: Array
    theta: Array
    singular_values: Array
    """Those that are not zero, largest first."""
    directions: Array
    free_directions: Array
    """Rows along which θ can move without changing any prediction."""

    @classmethod
    def of(cls, moments: Moments, intercept: bool) -> "LeastSquares":
        zscored = moments.problem("zscore", intercept)
        sizes = _root_mean_square(zscored.X)
        sizes[sizes == 0] = 1
        problem = Problem(zscored.X / sizes, zscored.y, zscored.to_units / sizes, zscored.shift)
        root_m = np.sqrt(len(problem.y))
        U, singular, Vt = np.linalg.svd(problem.X / root_m, full_matrices=False)
        # Each value was rounded in proportion to its size before centring.
        rounding = EPSILON * _root_mean_square(moments.problem("none", intercept).X)
        noise = np.linalg.norm(Vt * rounding * np.diag(problem.to_units), axis=1)
        real = singular > COLLINEAR + 2 * noise
        theta = Vt[real].T @ (U.T[real] @ problem.y / root_m / singular[real])
        from_units = np.linalg.inv(problem.to_units).astype(float)
        return cls(problem, from_units, theta, singular[real], Vt[real], Vt[~real])

    @property
    def rank(self) -> int:
        return len(self.singular_values)

    def nearest(self, coefficients: Array) -> Array:
        """The least-squares coefficients; of many, those nearest to the given ones."""
        theta = self.from_units @ (coefficients - self.problem.shift)
        free = self.free_directions
        return self.problem.coefficients(self.theta + free.T @ (free @ theta))

    def errors(self, coefficients: Array) -> Array:
        """How far each coefficient is from least squares, as a part of its true size."""
        best = self.nearest(coefficients)
        spread = _root_mean_square(self.problem.y) or abs(self.problem.shift[0]) or 1.0
        full_size = np.abs(self.problem.to_units).sum(axis=1) * spread
        size: Array = np.maximum(np.abs(best), full_size * NEGLIGIBLE / SIX_DIGITS)
        return np.abs(coefficients - best) / size

    def is_reached(self, coefficients: Array) -> bool:
        return bool(self.errors(coefficients).max() <= SIX_DIGITS)


def _root_mean_square(values: Array) -> Array:
    return np.asarray(np.sqrt(np.mean(values**2, axis=0)))
