import pytest

import linreg_reference as reference
from evidence.methods.judging import DEFINING, problems, trial
from evidence.seeded import functions_with, home_of
from linreg_reference import methods
from linreg_spec import check
from linreg_spec.laws import LAWS
from linreg_spec.mistakes import MISTAKES
from tests.laws import test_plain_variants
from tests.laws import wrong_code as wrong


def made(mistake, *roles):
    """The function that holds a catalogued mistake, or the given ones, which it spoils."""
    code = functions_with(MISTAKES[mistake])
    return {role: getattr(code, role) for role in roles} or home_of(MISTAKES[mistake])


BREAKS = {
    "model.matches-formula": made("model.drops-last-column"),
    "model.is-linear": {"model": wrong.model_with_a_constant},
    "model.predicts-each-row-alone": {"model": wrong.model_of_centred_rows},
    "cost.matches-formula": made("cost.absolute-error"),
    "cost.is-never-negative": made("cost.not-squared"),
    "cost.is-zero-at-an-exact-fit": made("cost.hidden-penalty"),
    "cost.ignores-row-order": made("cost.skips-first-row"),
    "cost.ignores-repeated-rows": made("cost.divided-twice"),
    "derivative.matches-formula": made("gradient.sign"),
    "derivative.loop-and-matrix-agree": {
        "derivative": reference.derivative,
        "derivative_loop": made("gradient.skips-last-row")["derivative"],
    },
    "derivative.is-the-slope-of-the-cost": made("gradient.halved", "cost", "derivative"),
    "derivative.is-zero-at-the-optimum": made("gradient.hidden-penalty"),
    "step.matches-formula": made("step.rate-twice"),
    "step.moves-all-at-once": made("step.one-at-a-time"),
    "step.never-raises-cost": made("step.does-nothing"),
    "step.overshoots-above-the-limit": made("gradient.norm-clipped", "fit"),
    "stop.on-a-small-fall": made("stop.inverted"),
    "stop.not-on-a-rise": made("stop.signed-change"),
    "stop.on-a-tie": made("stop.misses-a-tie"),
    "stop.not-at-the-threshold": made("stop.at-the-threshold"),
    "stop.not-on-nan": made("stop.on-nan"),
    "training.first-steps": made("training.stale-gradient"),
    "training.history-is-the-cost": made("training.stale-history"),
    "training.cap-holds": made("training.always-converged"),
    "training.stops-at-the-right-step": made("stop.relative-change", "fit"),
    "training.stops-on-a-tie": made("stop.misses-a-tie", "fit"),
    "training.a-rise-is-not-convergence": made("stop.signed-change", "fit"),
    "training.converges-at-its-rate": made("training.one-step-only"),
    "training.stopping-bounds-the-distance": made("stop.inverted", "fit"),
    "training.a-large-threshold-stops-it": made("stop.never", "fit"),
    "training.arriving-stops-it": {"fit": wrong.fit_that_stops_on_a_small_theta},
    "training.a-small-threshold-brings-it-near": made("stop.reversed-difference", "fit"),
    "training.keeps-its-rate": {"fit": wrong.fit_that_halves_its_rate},
    "training.every-start-ends-alike": made("gradient.last-frozen", "fit"),
    "training.reports-divergence": made("training.silent-divergence"),
    "least-squares.solves-the-normal-equations": made("solver.hidden-penalty"),
    "least-squares.solves-any-shape-and-scale": {"solve": wrong.solve_with_a_cut_off},
    "least-squares.agrees-with-scikit-learn": made("solver.hidden-weight-penalty"),
    "least-squares.residuals-are-orthogonal": made("gradient.skips-last-row", "fit"),
    "least-squares.descent-finds-the-shortest": {"fit": wrong.fit_that_strays},
    "least-squares.fits-collinear-features": {"solve": wrong.solve_that_gives_up},
    "scaling.zscore-matches-formula": made("zscore.variance"),
    "scaling.minmax-matches-formula": made("minmax.divides-by-max"),
    "scaling.statistics-undo-it": made("scaling.statistics-of-the-result"),
    "scaling.constant-columns": made("scaling.zero-deviation-guard"),
    "scaling.large-offsets": made("zscore.one-pass-variance"),
    "scaling.tiny-scales": made("scaling.absolute-threshold"),
    "scaling.new-rows-use-training-statistics": made("predict.own-statistics"),
    "scaling.predictions-do-not-depend-on-it": made("solver.hidden-penalty"),
    "scaling.lowers-the-condition-number": made("scaling.missing-brackets"),
    "scaling.saves-steps": made("zscore.variance", "zscore", "fit"),
    "hygiene.same-call-same-result": made("state.warm-start"),
    "hygiene.earlier-results-stay": made("state.buffer-reused"),
    "hygiene.recorded-steps-stay": {"fit": wrong.fit_that_keeps_one_array},
    "hygiene.arguments-stay": made("state.step-in-place"),
    "hygiene.integer-input": made("integers.overflow"),
    "conventions.cost-and-gradient-match": {
        "cost": wrong.cost_without_the_half,
        "derivative": reference.derivative,
    },
    "conventions.results-are-not-rounded": {"cost": wrong.rounded_cost},
    "conventions.no-column-is-ignored": {"cost": wrong.cost_of_the_first_feature},
    "conventions.flat-arrays-do-not-broadcast": {"cost": wrong.cost},
    "conventions.are-as-required": {"fit": wrong.fit_from_ones},
}
# Under strict the reference's conventions are imposed, so these could not differ from them.
LENIENT = {"conventions.cost-and-gradient-match", "training.arriving-stops-it"}

SCRIPT = """import numpy as np
X = np.array([[1, 0.5], [1, -1], [1, 2], [1, 1.5], [1, -0.25]])
y = np.array([2.5, -1, 4.5, 4.25, 0.75])
theta, alpha, m = np.zeros(2), 0.1, len(y)
for i in range(500):
    error = X @ theta - y
    cost = np.sum(error**2) / (2 * m)
    print(cost)
    theta = theta - alpha * X.T @ error / m
"""
IGNORES_ITS_DATA = """def fit(X_train, y_train, theta):
    for i in range(100):
        theta = theta - alpha * X.T @ (X @ theta - y) / m
    return theta
fit(X[:4], y[:4], theta)
"""
READS_A_GLOBAL = """def descend(X, y, theta, alpha, steps):
    for i in range(steps):
        theta = theta - alpha * X.T @ (X @ theta - targets) / len(y)
    return theta
targets = y
descend(X, targets, theta, 0.1, 500)
"""
STEP = "theta = theta - alpha * X.T @ error / m"
LOOP = SCRIPT[SCRIPT.index("for i") :]
BATCHES = """for epoch in range(20):
    for i in range(0, {end}, 2):
        rows, targets = X[i : i + 2], y[i : i + 2]
        theta = theta - alpha * rows.T @ (rows @ theta - targets) / {count}
"""
MORE_ROWS = "X, y = np.vstack([X, X**3 / [1, 4]]), np.append(y, y + 1)\n"
DRAWS = """def fit(X, y, theta, alpha, steps):
    for step in range(steps):
        i = np.random.randint(0, len(y) - 1)
        theta = theta - alpha * X[i] * (X[i] @ theta - y[i])
    return theta
fit(X, y, theta, alpha, 500)
"""
PENALISED = """lam = 0.3
for i in range(500):
    error = X @ theta - y
    cost = np.sum(error**2) / (2 * m) + {}
    print(cost)
    theta = theta - alpha * (X.T @ error / m + {})
"""
REMEMBERING = """v, beta, limit = np.zeros(2), 0.9, 0.7
theta = np.array([5.0, -3.0])
for i in range(500):
    g = X.T @ (X @ theta - y) / m
    v = {}
    theta = theta - alpha * {}
"""
CURVED = """def fit(x, y, degree=3, alpha=0.001, steps=50):
    X = np.column_stack([x**power for power in range(degree)])
    theta = np.zeros(X.shape[1])
    for i in range(steps):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
    return theta
x = np.linspace(-1, 2, 12)
fit(x, 1 + x - x**3)
"""
ONE_SIDED = """def fit(X, y):
    theta = np.zeros(X.shape[1])
    for step in range(1000):
        move = 0.001 * X.T @ (X @ theta - y) / len(y)
        if np.all(move < 1e-6):
            break
        theta = theta - move
    return theta
"""
# The laws that only a program's own run can break, each with an edit that does so.
SCRIPT_BREAKS = {
    "run.takes-true-steps": ("theta - alpha", "theta + alpha"),
    "run.computes-the-cost": ("np.sum(error**2)", "np.sum(error) ** 2"),
    "run.trains-on-its-arguments": (LOOP, IGNORES_ITS_DATA),
    "run.does-not-raise": ("print(cost)", "if i == 50: print(cots)"),
    "run.does-not-diverge": ("0.1, len", "1.5, len"),
    "run.ends-near-least-squares": ("0.1, len", "0.0001, len"),
    "hygiene.reads-its-parameters": (LOOP, READS_A_GLOBAL),
    "run.predicts-as-it-trained": (LOOP, LOOP + "print(theta[0] * X[:, 1] + theta[1])"),
    "training.stops-alike-from-either-side": (LOOP, ONE_SIDED),
    "run.stops-once-it-has-slowed": (
        STEP,
        f"{STEP}\n    if np.linalg.norm(X.T @ (X @ theta - y)) > 1e-9:\n        break",
    ),
    "rows.each-step-is-exact": (LOOP, BATCHES.format(end="m", count="m")),
    "rows.an-epoch-takes-every-row": (LOOP, MORE_ROWS + BATCHES.format(end="m", count=2)),
    "rows.any-row-can-be-drawn": (LOOP, DRAWS),
    "rows.none-is-always-dropped": (LOOP, BATCHES.format(end="m - 1", count=2)),
    "penalty.each-step-holds-it": (LOOP, PENALISED.format(0, "-lam * theta")),
    "penalty.is-in-cost-and-gradient-alike": (LOOP, PENALISED.format("lam * theta @ theta / 2", 0)),
    "penalty.gradient-is-its-slope": (LOOP, PENALISED.format("lam * theta @ theta", "lam * theta")),
    "rules.momentum-follows-its-recurrence": (LOOP, REMEMBERING.format("g - beta * v", "v")),
    "rules.adaptive-follows-its-recurrence": (
        LOOP,
        REMEMBERING.format("g**2", "g / np.sqrt(v + 1e-8)"),
    ),
    "rules.clipping-cuts-the-gradient-back": (
        LOOP,
        REMEMBERING.format("np.minimum(g, limit)", "v"),
    ),
    "schedule.sets-each-rate": (STEP, f"alpha = alpha / (1 + 0.03 * i)\n    {STEP}"),
    "polynomial.columns-are-the-monomials": (SCRIPT[SCRIPT.index("X = ") :], CURVED),
}
# These are asked only of a function that is known to hold a penalty. Each is off by a millionth.
PENALISED_BREAKS = {law.id: name for name, law in DEFINING.items() if law.about}


def test_the_table_covers_every_law():
    assert {
        *BREAKS,
        *SCRIPT_BREAKS,
        *PENALISED_BREAKS,
        *(law.id for law in test_plain_variants.LAWS),
    } == LAWS.keys()


@pytest.mark.parametrize("law", PENALISED_BREAKS)
def test_the_law_fails_on_a_wrong_penalty(law):
    name = PENALISED_BREAKS[law]

    def code(penalty, **given):
        return getattr(methods, name)(**given, penalty=penalty * 1.000001)

    results = [trial(name, code, problem) for problem in problems(0)]
    assert any(result.failed for result in results)
    assert not any(result.error for result in results)


@pytest.mark.parametrize("law", BREAKS)
def test_the_law_fails_on_wrong_code(law):
    (result,) = check(BREAKS[law], laws=[law], strict=law not in LENIENT).laws
    assert result.outcome == "failed", result.note
    # A crash would fail any law, and show nothing about this one.
    assert not any(failure.error for failure in result.failures)


@pytest.mark.parametrize("law", SCRIPT_BREAKS)
def test_the_law_fails_on_a_wrong_script(law, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT.replace(*SCRIPT_BREAKS[law]))
    (result,) = check(tmp_path / "script.py", laws=[law]).laws
    assert result.outcome == "failed", result.note
