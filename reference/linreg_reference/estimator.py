"""The reference as a scikit-learn regressor."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from .descent import Array, derivative, gradient_step, model
from .scaling import Scaled, root_mean_square, zscore

ROUNDING = 16 * np.finfo(float).eps


class GradientDescentRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Least squares by batch gradient descent on z-scored features and targets.

    Beside an intercept, a column that varies only in its last four bits counts as constant.

    Parameters
    ----------
    learning_rate : float or None
        The rate on the scaled features. None takes 1.9/L, near the most that is stable.
    max_iter : int
        The most steps to take. Running out of them gives a `ConvergenceWarning`.
    tol : float
        Stop once the gradient is this small a part of the size of the targets. Unlike a
        threshold on the cost, this does not depend on the units.
    fit_intercept : bool
        Without an intercept nothing is centred, and each column is scaled by its root mean square.
    """

    def __init__(
        self,
        learning_rate: float | None = None,
        max_iter: int = 1_000_000,
        tol: float = 1e-13,
        fit_intercept: bool = True,
    ) -> None:
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.tol = tol
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_options()
        data = np.column_stack(validate_data(self, X, y, dtype=float, y_numeric=True))
        scaled, offset, scale = self._scale(data)
        features, targets = scaled[:, :-1], scaled[:, -1]
        # The ones take up what rounding leaves of the means. Zeros keep the intercept at zero.
        ones = np.full(len(data), float(self.fit_intercept))
        theta = self._descend(np.column_stack([ones, features]), targets) * scale[-1]
        self.coef_ = theta[1:] / scale[:-1]
        self.intercept_ = float(theta[0] + offset[-1] - offset[:-1] @ self.coef_)
        return self

    def predict(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return model(self.coef_, validate_data(self, X, reset=False)) + self.intercept_

    def _check_options(self) -> None:
        if not (self.learning_rate is None or self.learning_rate > 0):
            raise ValueError(f"learning_rate must be positive or None, not {self.learning_rate}")
        if not self.max_iter >= 1:
            raise ValueError(f"max_iter must be at least 1, not {self.max_iter}")
        if not self.tol >= 0:
            raise ValueError(f"tol must be at least 0, not {self.tol}")

    def _scale(self, data: Array) -> Scaled:
        size = root_mean_square(data)
        if not self.fit_intercept:
            scale = np.where(size > 0, size, 1.0)
            return Scaled(data / scale, np.zeros_like(scale), scale)
        # A z-score would blow rounding errors up into a feature.
        constant = np.ptp(data, axis=0) <= ROUNDING * size
        return zscore(np.where(constant, data[0], data))

    def _descend(self, X: Array, y: Array) -> Array:
        """Step until the gradient is all but zero, which solves the normal equations."""
        curvature = float(np.linalg.norm(X, 2)) ** 2 / len(y) or 1.0
        alpha = 1.9 / curvature if self.learning_rate is None else self.learning_rate
        small = self.tol * np.sqrt(curvature * np.mean(y**2))
        theta = np.zeros(X.shape[1])
        grad = derivative(theta, X, y)
        for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
            theta = gradient_step(theta, grad, alpha)
            grad = derivative(theta, X, y)
            if not np.isfinite(grad).all():
                raise ArithmeticError(f"descent diverged: use a rate below {2 / curvature:.3g}")
            if np.linalg.norm(grad) <= small:
                return theta
        warnings.warn(
            f"descent did not converge in {self.max_iter} steps", ConvergenceWarning, stacklevel=3
        )
        return theta
