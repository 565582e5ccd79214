"""The reference as a scikit-learn regressor."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from .descent import Array, derivative, gradient_step, model
from .scaling import zscore


class GradientDescentRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Least squares by batch gradient descent on z-scored features.

    Parameters
    ----------
    learning_rate : float or None
        The rate on the scaled features. None takes 1/L, which is safe on any data.
    max_iter : int
        The most steps to take. Running out of them gives a `ConvergenceWarning`.
    tol : float
        Stop once the gradient is this small a part of the size of the targets. Unlike a
        threshold on the cost, this does not depend on the units.
    fit_intercept : bool
        Without an intercept the features are scaled but not centred.
    """

    def __init__(
        self,
        learning_rate: float | None = None,
        max_iter: int = 10_000,
        tol: float = 1e-13,
        fit_intercept: bool = True,
    ) -> None:
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.tol = tol
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, targets = validate_data(self, X, y, dtype=float, y_numeric=True)
        targets = targets.astype(float)
        scaled, offset, scale = zscore(features)
        if self.fit_intercept:
            theta = self._descend(np.column_stack([np.ones(len(scaled)), scaled]), targets)
            self.coef_ = theta[1:] / scale
            self.intercept_ = float(theta[0] - offset @ self.coef_)
        else:
            self.coef_ = self._descend(features / scale, targets) / scale
            self.intercept_ = 0.0
        return self

    def predict(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return model(self.coef_, validate_data(self, X, reset=False)) + self.intercept_

    def _descend(self, X: Array, y: Array) -> Array:
        curvature = float(np.linalg.norm(X, 2)) ** 2 / len(y) or 1.0
        alpha = 1 / curvature if self.learning_rate is None else self.learning_rate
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
