"""A catalogued mistake inside a scikit-learn regressor, which is what other methods can test."""

from functools import cache

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from evidence.seeded import functions_with
from linreg_spec.mistakes import MISTAKES, Implementation

SCALERS = {"scaler": "zscore", "zscore_statistics": "zscore", "minmax_statistics": "minmax"}
# The first two return no statistics to scale new rows with. The rest need a θ of integers.
DO_NOT_FIT = {
    "scaling.by-row",
    "scaling.whole-matrix",
    "integers.overflow",
    "integers.squares-overflow",
    "integers.gradient-truncated",
    "integers.step-truncated",
}


@cache
def _code(*names):
    """One for all clones, so that what a mistake remembers between calls can show."""
    mistakes = [MISTAKES[name] for name in names]
    parts = Implementation(made=[(mistake, mistake.typical) for mistake in mistakes])
    return functions_with(*mistakes), parts.predictions


def _with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


class Regressor(RegressorMixin, BaseEstimator):
    """Descent at 1/L. It scales, or solves directly, if `part` is the part that does so."""

    def __init__(self, part="fit", mistakes=(), threshold=1e-13, steps=200):
        self.part, self.mistakes, self.threshold, self.steps = part, mistakes, threshold, steps

    def fit(self, X, y):
        X, y = validate_data(self, X, y, y_numeric=True)
        code, _ = _code(*self.mistakes)
        self.offset_, self.scale_ = 0, 1
        if self.part in SCALERS:
            result = getattr(code, SCALERS[self.part])(X)
            X, self.offset_, self.scale_ = result["scaled"], result["offset"], result["scale"]
        self.rows_ = X = _with_ones(X)
        if self.part == "solve":
            self.theta_ = code.solve(X, y)["theta"]
        else:
            alpha = len(X) / np.linalg.norm(X, 2) ** 2
            self.theta_ = code.fit(X, y, alpha, self.threshold, self.steps)["theta"]
        return self

    def predict(self, X):
        check_is_fitted(self)
        X = _with_ones((validate_data(self, X, reset=False) - self.offset_) / self.scale_)
        code, predictions = _code(*self.mistakes)
        if self.part == "model":
            return code.model(self.theta_, X)
        return predictions(self.theta_, self.rows_, X)
