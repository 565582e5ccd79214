"""The problems that an implementation is meant for."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from linreg_spec.numerics.precision import FLOAT64, Array, Precision, coarser
from linreg_spec.numerics.problem import Problem

# What a trainer may do to its features first. Each leaves its own output as it is, and some leave
# that of a later one too.
INNER_SCALERS: dict[str, Callable[[Array], Array]] = {
    "centring": lambda F: F - F.mean(axis=0),
    "the deviation": lambda F: F / F.std(axis=0),
    "the sample deviation": lambda F: F / F.std(axis=0, ddof=1),
    # With its sign, so that code which divides by the greatest value leaves this alone too.
    "greatest magnitude": lambda F: F / np.where(F.max(0) < -F.min(0), F.min(0), F.max(0)),
    "the range": lambda F: F / np.ptp(F, axis=0),
    "z-scores": lambda F: (F - F.mean(axis=0)) / F.std(axis=0),
    "sample z-scores": lambda F: (F - F.mean(axis=0)) / F.std(axis=0, ddof=1),
    "min-max": lambda F: (F - F.min(axis=0)) / np.ptp(F, axis=0),
    "mean and range": lambda F: (F - F.mean(axis=0)) / np.ptp(F, axis=0),
}


@dataclass(frozen=True)
class Domain:
    ones: bool = False
    """The first column of X is ones."""
    columns: int | None = None
    """The only width of X that it takes, ones included."""
    precision: Precision = FLOAT64
    scaler: str | None = None
    """It scales the features itself. Given features that are scaled already, it changes nothing."""
    scales_targets: bool = False
    gentle: bool = False
    """Small, well-conditioned data of unit scale, since its rate or count cannot be chosen."""
    ceiling: float = np.inf
    """It gives up on a cost above this."""
    feature_scale: float = 1.0
    """Smaller features slow down a descent whose rate is hard-coded, so that its path shows."""

    def __and__(self, other: "Domain") -> "Domain":
        return Domain(
            self.ones or other.ones,
            self.columns or other.columns,
            coarser(self.precision, other.precision),
            self.scaler or other.scaler,
            self.scales_targets or other.scales_targets,
            self.gentle or other.gentle,
            min(self.ceiling, other.ceiling),
            min(self.feature_scale, other.feature_scale),
        )

    def undoes(self, scale: float = 1, shift: float = 0) -> bool:
        """Whether its scaler removes this change of a feature's unit and origin."""
        scaler, x = INNER_SCALERS[self.scaler or ""], np.array([1.0, 2.0, 4.0])
        return np.allclose(scaler(x * scale + shift), scaler(x))

    def adapt(self, problem: Problem) -> Problem:
        """Move a problem of the right width into the domain."""
        X, y, cast = problem.X * self.feature_scale, problem.y, self.precision.cast
        if self.ones:
            X[:, 0] = 1
        if self.scaler:
            X[:, int(self.ones) :] = INNER_SCALERS[self.scaler](X[:, int(self.ones) :])
            y = INNER_SCALERS[self.scaler](y) if self.scales_targets else y
        return replace(problem, X=cast(X), y=cast(y), theta=cast(problem.theta))

    def adapt_again(self, problem: Problem) -> Problem:
        """For one that was made from an adapted problem: its features must not shrink twice."""
        return replace(self, feature_scale=1.0).adapt(problem)
