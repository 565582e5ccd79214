"""How small a relative error is caught in float64?"""

import sys
from itertools import product, takewhile

import linreg_reference as reference
from evidence import correct
from linreg_spec import check

PROMISED = 1e-10
ERRORS = [PROMISED, 1e-11, 1e-12, 1e-13, 1e-14, 5e-15, 2e-15, 1e-15, 5e-16, 2e-16]


def off_by(factor):
    """The reference's functions, each with its result too large by this factor."""

    def model(theta, X):
        return reference.model(theta, X) * factor

    def cost(theta, X, y):
        return reference.cost(theta, X, y) * factor

    def derivative(theta, X, y):
        return reference.derivative(theta, X, y) * factor

    # Only the move is off, which is harder to see than all of the new θ.
    def gradient_step(theta, grad, alpha):
        return reference.gradient_step(theta, grad * factor, alpha)

    def fit(X, y, alpha, threshold, max_iterations):
        return reference.fit(X, y, alpha * factor, threshold, max_iterations)

    def zscore(X):
        scaled, offset, scale = reference.zscore(X)
        return reference.Scaled(scaled * factor, offset, scale)

    def minmax(X):
        scaled, offset, scale = reference.minmax(X)
        return reference.Scaled(scaled * factor, offset, scale)

    def solve(X, y):
        return correct.lstsq(X, y) * factor

    def scales_inside(X, y, alpha, max_iterations):
        return correct.scales_inside(X, y, alpha * factor, max_iterations)

    functions = model, cost, derivative, gradient_step, fit, zscore, minmax, solve, scales_inside
    return {f.__name__: f for f in functions}


def verdict(role, error, seed=0):
    function = off_by(1 + error)[role]
    if role == "scales_inside":
        return check(fit=function, seed=seed).verdict
    return check({role: function}, strict=True, seed=seed).verdict


def smallest_caught(role, seeds):
    """It and every larger error are caught with either sign, on every seed."""

    def caught(error):
        cases = product([error, -error], range(seeds))
        return all(verdict(role, *case) == "fails" for case in cases)

    return min(takewhile(caught, ERRORS), default=None)


def main(seeds=3):
    broken = False
    for role in off_by(1):
        if verdict(role, 0) != "conforms":
            sys.exit(f"{role} does not conform even with no error")
        smallest = smallest_caught(role, int(seeds))
        print(f"{role:<15}{smallest or f'{PROMISED} was missed'}", flush=True)
        broken |= smallest is None
    return broken


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
