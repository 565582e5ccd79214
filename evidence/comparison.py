"""Which catalogued mistakes do the usual ways of testing catch, and which do the laws?

Each method takes a part and the mistakes made in it, and says whether it objects to that code.
It answers None for code that it cannot be given.
"""

import sys
import warnings
from collections import defaultdict
from functools import partial, wraps

import numpy as np
from scipy.optimize import check_grad
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import check_estimator

from evidence.regressor import DO_NOT_FIT, Regressor
from evidence.seeded import ROLES, functions_with
from linreg_spec import check
from linreg_spec.mistakes import MISTAKES

OURS = "linreg-spec"


def data_sets():
    """Noisy, well-conditioned and not centred: one feature, integers, and many rows."""
    rng = np.random.default_rng(0)
    for X in (
        rng.uniform(-1, 2, (30, 1)),
        rng.integers(-2, 4, (100, 2)),
        rng.uniform(-1, 2, (1100, 3)),
    ):
        yield X, 10 + X @ rng.uniform(5, 20, X.shape[1]) + rng.normal(size=len(X))


def _made(names):
    return functions_with(*(MISTAKES[name] for name in names))


def _an_error_counts(method):
    @wraps(method)
    def objects(*args, **options):
        try:
            return method(*args, **options)
        except Exception:
            return True

    return objects


def laws(part, names):
    role = ROLES.get(part, ["fit"])[0]
    code = getattr(_made(names), role)
    return check(code if role == "predict" else {role: code}, strict=True).verdict == "fails"


def laws_on_the_trainer(part, names):
    """As the estimator does, this hides the faulty function inside a whole run."""
    if "fit" not in ROLES.get(part, ["fit"]) or DO_NOT_FIT & set(names):
        return None
    return check(fit=_made(names).fit, strict=True).verdict == "fails"


@_an_error_counts
def estimator_checks(part, names):
    if DO_NOT_FIT & set(names):
        return None
    check_estimator(Regressor(part, names))
    return False


@_an_error_counts
def gradient_check(part, names):
    if part not in ("model", "cost", "derivative"):
        return None
    code, rng = _made(names), np.random.default_rng(0)
    for features, y in data_sets():
        X = np.column_stack([np.ones(len(y), dtype=int), features])
        for theta in (rng.normal(size=X.shape[1]), np.arange(X.shape[1])):
            size = np.linalg.norm(code.derivative(theta, X, y))
            if not check_grad(code.cost, code.derivative, theta, X, y) <= 1e-5 * size:
                return True
    return False


@_an_error_counts
def final_predictions(part, names, threshold, tolerance):
    if DO_NOT_FIT & set(names):
        return None
    for X, y in data_sets():
        new = X[:10] + 1
        expected = LinearRegression().fit(X, y).predict(new)
        actual = Regressor(part, names, threshold, steps=1500).fit(X, y).predict(new)
        if not np.allclose(actual, expected, rtol=tolerance, atol=0):
            return True
    return False


METHODS = {
    OURS: laws,
    "linreg-spec, trainer alone": laws_on_the_trainer,
    "check_estimator": estimator_checks,
    "check_grad": gradient_check,
    "predictions, 1e-5": partial(final_predictions, threshold=1e-13, tolerance=1e-5),
    "predictions, 1e-10": partial(final_predictions, threshold=0, tolerance=1e-10),
}


def score(answers):
    given = [answer for answer in answers if answer is not None]
    return f"{sum(given)} of {len(given)}" if given else "–"


def _print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    warnings.simplefilter("ignore")
    for part in dict.fromkeys(mistake.part for mistake in MISTAKES.values()):
        if alarmed := [name for name, method in METHODS.items() if method(part, ())]:
            sys.exit(f"{alarmed} objected to a correct {part}, so the table would mean nothing")
    answers, families = {}, defaultdict(list)
    for name, mistake in MISTAKES.items():
        answers[name] = {title: method(mistake.part, (name,)) for title, method in METHODS.items()}
        families[name.partition(".")[0]].append(name)
        marks = ({True: "caught", False: "missed", None: "–"}[a] for a in answers[name].values())
        print(f"{name:<36}", *(f"{mark:<7}" for mark in marks), flush=True)
    _print_row("Mistakes", *METHODS)
    _print_row(*["---"] * (len(METHODS) + 1))
    for family, names in (families | {"all": list(MISTAKES)}).items():
        scores = (score(answers[name][title] for name in names) for title in METHODS)
        _print_row(f"{family} ({len(names)})", *scores)
    theirs = [title for title in METHODS if not title.startswith(OURS)]
    together = sum(any(answer[title] for title in theirs) for answer in answers.values())
    print(f"The other methods together catch {together} of {len(MISTAKES)}")
    return not all(answer[OURS] for answer in answers.values())


if __name__ == "__main__":
    sys.exit(main())
