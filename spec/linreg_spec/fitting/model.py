"""Fit a table by descent, and judge the result against least squares."""

import math
from dataclasses import dataclass, replace

import numpy as np

from linreg_reference.descent import Array
from linreg_spec.errors import UsageError
from linreg_spec.fitting.descent import Descent, Spectrum, descend, foresee
from linreg_spec.fitting.least_squares import LeastSquares
from linreg_spec.fitting.moments import Moments, Problem
from linreg_spec.fitting.phrases import counted
from linreg_spec.fitting.table import Dataset

# A run that is known to fail is still made, if it takes no more steps than this.
STEPS_IN_VAIN = 10_000


@dataclass(frozen=True)
class Settings:
    alpha: float | None = None
    threshold: float | None = None
    scaling: str = "zscore"
    intercept: bool = True
    max_iterations: int = 500_000


@dataclass(frozen=True)
class Scores:
    r2: float | None
    """None when the target does not vary."""
    rmse: float


@dataclass(frozen=True)
class Line:
    intercept: float
    slopes: Array

    @classmethod
    def of(cls, coefficients: Array, has_intercept: bool) -> "Line":
        if has_intercept:
            return cls(float(coefficients[0]), coefficients[1:])
        return cls(0.0, coefficients)

    @np.errstate(over="ignore", invalid="ignore")
    def predict(self, X: Array) -> Array:
        return X @ self.slopes + self.intercept

    @np.errstate(over="ignore", invalid="ignore")
    def scores(self, data: Dataset) -> Scores:
        mean_square = float(np.mean((self.predict(data.X) - data.y) ** 2))
        r2 = float(1 - mean_square / data.y.var()) if np.ptp(data.y) else None
        return Scores(r2, math.sqrt(mean_square))


@dataclass(frozen=True)
class Fitted:
    data: Dataset
    settings: Settings
    moments: Moments
    solution: LeastSquares
    spectra: dict[str, Spectrum]
    """For each scaling, with the intercept in use."""
    alpha: float
    descent: Descent
    coefficients: Array

    @property
    def line(self) -> Line:
        return Line.of(self.coefficients, self.settings.intercept)

    @property
    def best_line(self) -> Line:
        return Line.of(self.solution.nearest(self.coefficients), self.settings.intercept)

    @property
    def converged(self) -> bool:
        return self.solution.is_reached(self.coefficients)

    @property
    def spectrum(self) -> Spectrum:
        return self.spectra[self.settings.scaling]

    @property
    def parameter_names(self) -> list[str]:
        features = self.data.features
        return ["(intercept)", *features] if self.settings.intercept else features

    def steps_needed(self, scaling: str, alpha: float | None = None) -> int | None:
        """The steps to six digits, at the safe rate unless another is given."""
        problem = self.moments.problem(scaling, self.settings.intercept)
        spectrum = self.spectra[scaling]
        return spectrum.steps_needed(
            alpha or spectrum.safe_alpha,
            arrived=lambda theta: self.solution.is_reached(problem.coefficients(theta)),
        )


def fit_dataset(data: Dataset, settings: Settings) -> Fitted:
    parameters = len(data.features) + settings.intercept
    if len(data.y) < parameters:
        raise UsageError(
            f"too few rows: {counted(len(data.y), 'row')} cannot settle {parameters} coefficients; "
            "add rows, or choose fewer columns with --features"
        )
    moments = Moments.of(data)
    solution = LeastSquares.of(moments, settings.intercept)
    if not solution.rank:
        raise UsageError("every feature is zero and there is no intercept: nothing can be fitted")
    problems = {name: moments.problem(name, settings.intercept) for name in moments.scalings}
    spectra = {name: Spectrum.of(problem, solution.rank) for name, problem in problems.items()}
    problem = problems[settings.scaling]
    alpha = settings.alpha or spectra[settings.scaling].safe_alpha
    descent = _run(problem, spectra[settings.scaling], solution, alpha, settings)
    coefficients = problem.coefficients(descent.theta)
    return Fitted(data, settings, moments, solution, spectra, alpha, descent, coefficients)


def _run(
    problem: Problem, spectrum: Spectrum, solution: LeastSquares, alpha: float, settings: Settings
) -> Descent:
    threshold, max_steps = settings.threshold, settings.max_iterations
    if alpha >= spectrum.max_stable_alpha:
        descent = descend(problem, alpha, threshold, min(max_steps, STEPS_IN_VAIN))
        is_cut_short = descent.ending == "max-iterations" and descent.steps < max_steps
        return replace(descent, ending="diverged") if is_cut_short else descent
    end = foresee(problem, spectrum, alpha, threshold, max_steps)
    if end.steps > STEPS_IN_VAIN and not solution.is_reached(problem.coefficients(end.theta)):
        return end
    return descend(problem, alpha, threshold, max_steps)


def hold_out(data: Dataset, share: float, seed: int) -> tuple[Dataset, Dataset]:
    """The same training and test rows as scikit-learn's `train_test_split` takes."""
    order = np.random.RandomState(seed).permutation(len(data.y))
    test, train = np.split(order, [math.ceil(share * len(order))])
    return (
        replace(data, X=data.X[train], y=data.y[train]),
        replace(data, X=data.X[test], y=data.y[test]),
    )
