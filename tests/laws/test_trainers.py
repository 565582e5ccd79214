"""Trainers that stop by a rule off the list, or scale their features inside."""

import pytest

from evidence.correct import scales_inside
from linreg_spec import check

TRAINER = """import numpy as np
def gradient_descent(X, y, alpha, num_iters, tol=1e-6):
    theta, before, quiet = np.zeros(X.shape[1]), np.inf, 0
    for k in range(num_iters):
        g = X.T @ (X @ theta - y) / len(y)
        old, theta = theta, theta - alpha * g
        cost = np.mean((X @ theta - y) ** 2) / 2
        quiet = quiet + 1 if abs(before - cost) < tol else 0
        if {}:
            break
        before = cost
    return theta
"""
STOP_LAWS = [
    "training.a-large-threshold-stops-it",
    "training.a-small-threshold-brings-it-near",
    "training.arriving-stops-it",
]
SCALES = """import numpy as np
def gradient_descent(X, y, alpha, num_iters):
    mu, sd = {}
    Z = np.c_[np.ones(len(y)), (X - mu) / sd]
    theta = np.zeros(Z.shape[1])
    for k in range(num_iters):
        theta = theta - alpha * Z.T @ (Z @ theta - y) / len(y)
    return np.r_[theta[0] - np.sum(mu * theta[1:] / sd), theta[1:] / sd]
"""


def checked(text, folder):
    (folder / "trainer.py").write_text(text)
    return check(folder / "trainer.py")


@pytest.mark.parametrize(
    "rule",
    [
        "abs(before - cost) < tol * cost",
        "np.linalg.norm(theta - old) < tol * np.linalg.norm(theta)",
        "g @ g < tol",
        "quiet >= 10",
        "k % 1000 == 999 and quiet",
        "np.allclose(theta, old, atol=tol)",
    ],
)
def test_a_sound_rule_off_the_list_passes(rule, tmp_path):
    report = checked(TRAINER.format(rule), tmp_path)
    assert report.conforms, report
    assert [law.outcome for law in report.laws if law.id in STOP_LAWS[:2]] == ["passed"] * 2


@pytest.mark.parametrize(
    ("rule", "law"),
    [
        ("tol < 0", STOP_LAWS[0]),
        ("tol > 0", STOP_LAWS[1]),
        ("abs(g).min() < tol", STOP_LAWS[1]),
        ("k and np.linalg.norm(theta) < tol", STOP_LAWS[2]),
    ],
)
def test_a_rule_that_never_stops_or_stops_too_soon_fails(rule, law, tmp_path):
    report = checked(TRAINER.format(rule), tmp_path)
    assert [failed.id for failed, _ in report.failures("error")] == [law]


@pytest.mark.parametrize(
    "statistics",
    [
        "X.mean(0), X.std(0)",
        "X.mean(0), X.std(0) + 1e-8",
        "X.mean(0), np.sqrt(X.var(0) + 1e-12)",
        "X.mean(0), 1",
        "0, X.std(0)",
        "X.min(0), np.ptp(X, axis=0)",
    ],
)
def test_each_way_to_scale_inside_conforms(statistics, tmp_path):
    report = checked(SCALES.format(statistics), tmp_path)
    assert report.conforms, report
    assert {law.id: law.outcome for law in report.laws}["training.first-steps"] == "passed"


CAPPED = """import numpy as np
LIMIT = 10**4
def gradient_descent(X, y, alpha, num_iters=50_000):
    theta = np.zeros(X.shape[1])
    for k in range({}):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        if k % 3000 == 0:
            print(theta)
    return theta
"""


@pytest.mark.parametrize(("cap", "steps"), [("5000", 5000), ("LIMIT", 10_000)])
def test_a_cap_beyond_the_pools_longest_run_is_found(cap, steps, tmp_path):
    report = checked(CAPPED.format(f"min(num_iters, {cap})"), tmp_path)
    ((law, failure),) = report.failures("error")
    assert (law.id, failure.actual) == ("training.cap-holds", steps)


def test_a_large_number_that_is_no_cap_does_no_harm(tmp_path):
    assert checked(CAPPED.format("num_iters"), tmp_path).conforms


@pytest.mark.parametrize("seed", [79, 106])
def test_a_run_that_has_all_but_arrived_still_shows_its_rate(seed):
    (law,) = check(fit=scales_inside, laws=["training.converges-at-its-rate"], seed=seed).laws
    assert law.outcome == "passed"
