"""Exact gradient descent, and how far a rounded run may stray from it."""

from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linreg_spec.numerics import bounds, oracle
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.exact import Exact
from linreg_spec.numerics.memory import remembered
from linreg_spec.numerics.precision import FLOAT64, Array, Precision, norm
from linreg_spec.numerics.problem import Problem

SHORT_RUN = 32


def step(problem: Problem, alpha: float, precision: Precision) -> Ball:
    """One step from its θ, in plain floats for any size. The radius covers both roundings."""
    X, theta = problem.X, problem.theta
    rounding = sum(bounds.descent_step(problem, abs(alpha), one) for one in (precision, FLOAT64))
    return Ball(theta - alpha * X.T @ (X @ theta - problem.y) / problem.m, rounding)


class Path:
    """θ₀, θ₁, … with θₖ₊₁ = Aθₖ + αb and A = I − αH. A ball's radius covers a sound run."""

    def __init__(self, problem: Problem, start: Ball, rate: Fraction, precision: Precision) -> None:
        self.problem, self.start, self.precision = problem, start, precision
        self.alpha = float(rate)
        self.rho = float(np.max(abs(1 - self.alpha * problem.spectrum[0])))
        H, b = problem.moments
        self._A, self._push = Exact.of(np.eye(problem.n)) - H * rate, b * rate
        self._c, self._c0 = bounds.drift(problem, self.alpha, precision)
        self._iterates = [Exact.of(start.value)]
        self._errors = [norm(start.radius)]
        self.theta, self.cost = cache(self._theta), cache(self._cost)

    def _theta(self, k: int) -> Ball:
        return Ball.of(self._iterate(k)).widened(self.error(k))

    def error(self, k: int) -> float:
        """Eₖ: each step shrinks the error so far by ρ and adds at most c‖θ‖ + c₀ of its own."""
        growth = self.rho + self._c
        if k > SHORT_RUN:
            total = k if growth == 1 else (growth**k - 1) / (growth - 1)
            return growth**k * self._errors[0] + total * (self._c * self.reach(k) + self._c0)
        for j in range(len(self._errors), k + 1):
            own = self._c * norm(self._iterate(j - 1).floats()) + self._c0
            self._errors.append(growth * self._errors[-1] + own)
        return self._errors[k]

    def reach(self, k: int) -> float:
        """A bound on ‖θⱼ‖ for j ≤ k, at α ≤ 2/L. No eigendirection moves more than 2|g|/λ."""
        with np.errstate(divide="ignore"):
            travel = np.minimum(k * self.alpha, 2 / self.problem.spectrum[0])
        return norm(self.start.value) + norm(travel * self._slopes())

    def gradient(self, k: int) -> Ball:
        theta = self.theta(k)
        at = self.problem.at(theta.value)
        rounding = bounds.derivative(at.at(abs(theta.value) + theta.radius), self.precision)
        return oracle.derivative(at).widened(rounding + at.L * self._distance(k, theta))

    def _cost(self, k: int) -> Ball:
        """Its radius is B + ‖g‖E + LE²/2: the cost's own rounding, and that of θ."""
        theta = self.theta(k)
        at, E = self.problem.at(theta.value), self._distance(k, theta)
        B = bounds.cost(at.at(abs(theta.value) + E), self.precision)
        return oracle.cost(at).widened(B + oracle.derivative(at).norm().high * E + at.L * E * E / 2)

    def sketch(self, steps: ArrayLike) -> Array:
        """θₖ for many k at once, from the closed form in plain floats: for finding, not judging."""
        values, vectors = self.problem.spectrum
        k, x = np.asarray(steps)[..., None], np.maximum(self.alpha * values, 1e-300)
        with np.errstate(all="ignore"):
            moved = np.where(x < 0.5, -np.expm1(k * np.log1p(-x)), 1 - (1 - x) ** k)
            travel: Array = (self.alpha * moved / x * self._slopes()) @ vectors.T
        return self.start.value - travel

    def nearest(self, theta: Array, most: int) -> int:
        """The step, up to `most`, at which the path comes closest to θ."""
        low, high = 0, most
        while True:
            steps = low + _offsets(high - low)
            with np.errstate(all="ignore"):
                distances = np.linalg.norm(self.sketch(steps) - theta, axis=1)
            best = int(np.argmin(np.nan_to_num(distances, nan=np.inf)))
            if len(steps) == high - low + 1:
                return int(steps[best])
            low, high = steps[max(best - 1, 0)], steps[min(best + 1, len(steps) - 1)]

    def _distance(self, k: int, theta: Ball) -> float:
        """From a sound run's θₖ to the rounded value of the exact one."""
        return self.error(k) + Ball.rounded(norm(theta.value)).radius.item()

    def _slopes(self) -> Array:
        """The first gradient in the basis of eigenvectors."""
        X, vectors = self.problem.X, self.problem.spectrum[1]
        return vectors.T @ (X.T @ (X @ self.start.value - self.problem.y)) / len(X)

    def _iterate(self, k: int) -> Exact:
        if k <= SHORT_RUN:
            while len(self._iterates) <= k:
                self._iterates.append((self._A @ self._iterates[-1] + self._push).trimmed())
            return self._iterates[k]
        # Two steps are again of the form Aθ + p, so k steps take log k squarings.
        theta, A, push = self._iterates[0], self._A, self._push
        while k:
            if k % 2:
                theta = (A @ theta + push).trimmed()
            A, push, k = (A @ A).trimmed(), (A @ push + push).trimmed(), k // 2
        return theta


def _offsets(most: int) -> NDArray[np.int_]:
    """From 0 to `most`: each of them, or if they are many, some that lie ever further apart."""
    if most <= 256:
        return np.arange(most + 1)
    return np.array(sorted({round(k) - 1 for k in np.geomspace(1, most + 1, 128).tolist()}))


def shared_path(problem: Problem, start: Ball, rate: Fraction, precision: Precision) -> Path:
    """Many laws, and all the files of a class, follow the same few paths."""
    return _shared(problem, start.value, start.radius, rate, precision)


@remembered
def _shared(
    problem: Problem, start: Array, radius: Array, rate: Fraction, precision: Precision
) -> Path:
    return Path(problem, Ball(start, radius), rate, precision)
