"""The oracle against NIST's certified regressions. `pytest -s` prints the digits."""

import csv
import json

import numpy as np
import pytest

from linreg_spec.numerics.problem import Problem
from tests.numerics.rationals import fractions

SETS = ["norris", "pontius", "noint1", "noint2", "filip", "longley"]
SETS += [f"wampler{number}" for number in range(1, 6)]


def decimal_data(path, intercept, degree):
    """X and y as NIST wrote them, in fractions."""
    _, *rows = csv.reader(path.read_text().splitlines())
    y, x = np.hsplit(fractions(np.array(rows, dtype=object)), [1])
    powers = [x**power for power in range(1, degree + 1)]
    return np.hstack([y**0] * intercept + powers), y.ravel()


def allowance(X, y, theta):
    """The most that rounding the data to doubles moves each coefficient.

    Let the doubles be A = X + E and y + f, with solution φ, and let r = y − Xθ. Since Xᵀr = 0,
    AᵀA(φ − θ) = Aᵀ(f − Eθ) + Eᵀr exactly, so |φ − θ| ≤ |A⁺|(|f| + |E||θ|) + |A⁺A⁺ᵀ||E|ᵀ|r|.
    """
    A = X.astype(float)
    E, f = (abs(fractions(data.astype(float)) - data).astype(float) for data in (X, y))
    r = abs(y - X @ fractions(theta)).astype(float)
    # With columns of unit length, even Filip's A⁺ comes out to several digits.
    lengths = np.linalg.norm(A, axis=0)
    inverse = np.linalg.pinv(A / lengths) / lengths[:, None]
    return abs(inverse) @ (f + E @ abs(theta)) + abs(inverse @ inverse.T) @ E.T @ r


def digits(errors, theta):
    """Those of the worst coefficient, up to the 15 that are certified."""
    return -np.log10(max(*errors / abs(theta), 1e-15))


@pytest.mark.parametrize("name", SETS)
def test_the_oracle_gives_the_certified_coefficients(datasets, name):
    certified = json.loads((datasets / "nist" / "certified.json").read_text())[name]
    theta = np.array(certified.pop("coefficients"))
    X, y = decimal_data(datasets / "nist" / f"{name}.csv", **certified)
    found = Problem(X.astype(float), y.astype(float), theta).optimum.floats()
    last_digit = 10 ** (np.floor(np.log10(abs(theta))) - 14)
    errors, allowed = abs(found - theta), allowance(X, y, theta) + last_digit
    print(f"\n{name}: {digits(errors, theta):.1f} digits, {digits(allowed, theta):.1f} required")
    assert np.all(errors <= allowed)
    assert digits(allowed, theta) > 6
