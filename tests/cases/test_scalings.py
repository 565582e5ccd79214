"""A script that sets out to scale its data must do so."""

import pytest

from tests.cases.test_misreadings import checked, mended_lines

pytestmark = pytest.mark.thorough

SCRIPT = """
import numpy as np
import pandas as pd

raw = np.random.default_rng(0).normal([2, 1], [0.5, 1], (40, 2))
y = raw @ [3, -1] + np.cos(np.arange(40))
{scaling}
X, y, theta = np.c_[np.ones(30), np.asarray(Z)[:30]], y[:30], np.zeros(3)
for _ in range(50):
    theta = theta - 0.01 * X.T @ (X @ theta - y) / 30
"""
STATISTICS = "mu, sigma = raw.mean(axis=0), raw.std(axis=0)"
RIGHT = "Z = (raw - mu) / sigma"


@pytest.mark.parametrize(
    "scaling",
    [
        f"{STATISTICS}\n{RIGHT}",
        f"{STATISTICS}\nZ = (raw - mu) / (sigma + 1e-8)",
        f"{STATISTICS}\nraw = (raw - mu) / sigma\nZ = raw * sigma + mu",
        "Z = (raw - raw.min(0)) / (raw.max(0) - raw.min(0))",
        "least = raw.min(0)\nspan = raw.max(0) - least\nZ = (raw - least) / span",
        "Z = (raw - raw.mean()) / raw.std()",
        "Z = 2 * (raw - raw.min(0)) / np.ptp(raw, 0) - 1",
        "table = pd.DataFrame(raw)\nZ = (table - table.mean()) / table.std()",
        "Z = raw\nfor j in range(2):\n    Z[:, j] = (Z[:, j] - Z[:, j].mean()) / Z[:, j].std()",
        "Z, shown = raw, 0\nshown = raw - raw.mean() / raw.std()",
    ],
)
def test_a_sound_scaling_conforms(tmp_path, scaling):
    assert checked(tmp_path, SCRIPT.format(scaling=scaling)).conforms


@pytest.mark.parametrize(
    ("scaling", "mended"),
    [
        (f"{STATISTICS}\nZ = raw - mu / sigma", RIGHT),
        (f"{STATISTICS}\nZ = (raw + mu) / sigma", RIGHT),
        (f"{STATISTICS}\nZ = (raw - sigma) / mu", RIGHT),
        (f"mu, sigma = raw.std(axis=0), raw.mean(axis=0)\n{RIGHT}", STATISTICS),
        (f"mu, sigma = raw.mean(axis=0), raw.var(axis=0)\n{RIGHT}", STATISTICS),
        (f"mu, sigma = raw.mean(axis=0), y.std(axis=0)\n{RIGHT}", STATISTICS),
        (
            "span = raw.max(0) - raw.min(0)\nZ = raw - raw.mean(0) / span",
            "Z = (raw - raw.mean(0)) / span",
        ),
        (f"mu, sigma = raw.mean(), raw.std(axis=0)\n{RIGHT}", STATISTICS),
        (
            "Z = (raw - raw.min(0)) / raw.max(0) - raw.min(0)",
            "Z = (raw - raw.min(0)) / (raw.max(0) - raw.min(0))",
        ),
    ],
)
def test_a_slip_in_a_scaling_is_mended(tmp_path, scaling, mended):
    report = checked(tmp_path, SCRIPT.format(scaling=scaling))
    assert report.verdict == "fails"
    assert mended_lines(report) == [mended]


WITHOUT_ITS_DATA = """
import numpy as np

def standardise(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)

def fit(X, y, rate, steps):
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        theta = theta - rate * X.T @ (X @ theta - y) / len(y)
    return theta

X_train, X_test, y_train = np.load("houses.npy")
theta = fit(standardise(X_train), y_train, 0.1, 100)
{more}
"""


@pytest.mark.parametrize(("more", "conforms"), [("", True), ("standardise(X_test) @ theta", False)])
def test_held_out_rows_that_are_scaled_alone_are_in_doubt(tmp_path, more, conforms):
    assert checked(tmp_path, WITHOUT_ITS_DATA.format(more=more)).conforms == conforms
