"""scikit-learn's solution, for the law that compares with it."""

from collections.abc import Callable
from typing import Any

from linreg_spec.numerics.memory import remembered

Solver = Callable[[Any, Any, bool], list[float]]


@remembered
def solve(X: Any, y: Any, intercept: bool) -> list[float]:
    """θ, with the intercept first if there is one."""
    from sklearn.linear_model import LinearRegression

    fitted = LinearRegression(fit_intercept=intercept).fit(X, y)
    return [float(fitted.intercept_)] * intercept + fitted.coef_.tolist()  # type: ignore[no-any-return]
