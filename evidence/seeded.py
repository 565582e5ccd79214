"""Implementations with the reference's signatures and a catalogued mistake."""

from types import SimpleNamespace

import numpy as np

from linreg_spec.mistakes import Implementation

# The roles in which a mistake in each part is made, or shows.
ROLES = {
    "model": ["model", "cost", "derivative", "fit"],
    "cost": ["cost", "fit"],
    "derivative": ["derivative", "fit"],
    "gradient_step": ["gradient_step", "fit"],
    "should_stop": ["should_stop", "fit"],
    "scaler": ["zscore"],
    "zscore_statistics": ["zscore"],
    "minmax_statistics": ["minmax"],
    "solve": ["solve"],
    "predictions": ["predict"],
}


def functions_with(*mistakes):
    code = Implementation(made=[(mistake, mistake.typical) for mistake in mistakes])

    def model(theta, X):
        return code.model(theta, X)

    def cost(theta, X, y):
        return code.cost(theta, X, y)

    def derivative(theta, X, y):
        return code.derivative(theta, X, y)

    def gradient_step(theta, grad, alpha):
        return code.gradient_step(theta, grad, alpha)

    def should_stop(cost_before, cost_after, threshold):
        return code.should_stop(cost_before, cost_after, threshold)

    def fit(X, y, alpha, threshold, max_iterations):
        code.previous = code.fit(X, y, alpha, threshold, max_iterations)
        return dict(code.previous)

    def zscore(X):
        return code.zscore(X)

    def minmax(X):
        return code.minmax(X)

    def solve(X, y):
        return code.solve(X, y)

    class Estimator:
        def fit(self, X, y):
            self.rows = np.column_stack([np.ones(len(X)), X])
            self.theta = code.solve(self.rows, y)["theta"]

        def predict(self, X):
            return code.predictions(self.theta, self.rows, np.column_stack([np.ones(len(X)), X]))

    functions = [model, cost, derivative, gradient_step, should_stop, fit, zscore, minmax, solve]
    return SimpleNamespace(**{f.__name__: f for f in functions}, predict=Estimator)


def home_of(mistake):
    """The function in which the mistake is made, by role."""
    role = ROLES.get(mistake.part, ["fit"])[0]
    function = getattr(functions_with(mistake), role)
    return function if role == "predict" else {role: function}
