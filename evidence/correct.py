"""The reference, and rewrites of it that round in other ways."""

from importlib import import_module
from pathlib import Path

import numpy as np

import linreg_reference
from linreg_reference.estimator import GradientDescentRegressor

_REWRITES = sorted((Path(__file__).parent.parent / "tests" / "rewrites").glob("*.py"))
IMPLEMENTATIONS = {"reference": linreg_reference} | {
    path.stem: import_module(f"tests.rewrites.{path.stem}") for path in _REWRITES
}


def lstsq(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


def inverse(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y


def pseudo_inverse(X, y):
    return np.linalg.pinv(X.T @ X) @ (X.T @ y)


def scales_inside(X, y, alpha, max_iterations):
    """It adds the intercept, descends on z-scores, and returns θ for the raw features."""
    mean, deviation = X.mean(axis=0), X.std(axis=0)
    Z = np.column_stack([np.ones_like(y), (X - mean) / deviation])
    theta = np.zeros_like(Z[0])
    for _ in range(max_iterations):
        theta = theta - float(alpha) * (Z.T @ (Z @ theta - y)) / len(y)
    slopes = theta[1:] / deviation
    return np.append(theta[0] - mean @ slopes, slopes)


# For the laws about an estimator, a solver, and a trainer that scales its features.
OTHERS = {
    "estimator": {"predict": GradientDescentRegressor},
    "scales_inside": {"fit": scales_inside},
    **{solver.__name__: {"solve": solver} for solver in (lstsq, inverse, pseudo_inverse)},
}
