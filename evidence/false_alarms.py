"""Does correct code ever fail under --strict, and how near does it come to a bound?"""

import multiprocessing
import sys
from collections import Counter
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from evidence.correct import IMPLEMENTATIONS
from linreg_reference.estimator import GradientDescentRegressor
from linreg_spec import check
from linreg_spec.laws import LAWS
from linreg_spec.numerics.precision import PRECISIONS
from linreg_spec.results import LawResult

PROMISED = 1_000_000
# By law, or else by chapter. A long run takes some forty times as long to check as one formula.
EXAMPLES = {
    "model": 2200,
    "cost": 2200,
    "derivative": 2200,
    "derivative.is-the-slope-of-the-cost": 100,
    "step": 100,
    "stop": 100,
    "training": 100,
    "training.cap-holds": 20,
    "training.every-start-ends-alike": 20,
    "least-squares": 20,
    "scaling": 2200,
    "scaling.new-rows-use-training-statistics": 100,
    "scaling.predictions-do-not-depend-on-it": 20,
    "scaling.lowers-the-condition-number": 100,
    "scaling.saves-steps": 20,
    "hygiene": 20,
    "conventions": 20,
}


def least_squares(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


# The last two are there for the laws about an estimator and about a solver.
CORRECT = IMPLEMENTATIONS | {
    "estimator": {"predict": GradientDescentRegressor},
    "solver": {"solve": least_squares},
}
CASES = list(product(CORRECT, PRECISIONS))


class Trial(NamedTuple):
    name: str
    precision: str
    law: LawResult


def _chapter(law):
    return law.partition(".")[0]


def trials(case, seed, most=PROMISED):
    """Every law on one piece of code in one precision, with examples that no other case gets."""
    name, precision = case
    counts = {law: min(EXAMPLES.get(law, EXAMPLES[_chapter(law)]), most) for law in LAWS}
    options = {
        "strict": True,
        "precision": precision,
        "seed": seed * len(CASES) + CASES.index(case),
    }
    results = []
    for count in sorted(set(counts.values())):
        laws = [law for law in LAWS if counts[law] == count]
        report = check(CORRECT[name], laws=laws, examples=count, **options)
        if not report.bindings:
            raise RuntimeError(f"{name} was not checked: {report.summary}")
        results += [Trial(name, precision, law) for law in report.laws]
    return results


def untried(results):
    """The laws that passed on nothing, in one precision or the other."""
    passed = {(t.law.id, t.precision) for t in results if t.law.outcome == "passed"}
    return [law for law in LAWS if any((law, precision) not in passed for precision in PRECISIONS)]


def summarise(results):
    """Print the figures, and say whether they fall short of the promise."""
    examples = Counter()
    for name, precision, law in results:
        examples[_chapter(law.id)] += law.examples
        if law.outcome not in ("passed", "not applicable"):
            print(f"{name}, {precision}: {law.id} {law.outcome} {law.note}")
        for failure in law.failures:
            print(f"    ratio {law.ratio}: {failure.call}")
    for chapter, count in examples.items():
        print(f"{chapter:<14}{count:>10,}")
    for precision in PRECISIONS:
        own = [trial for trial in results if trial.precision == precision]
        worst = max(own, key=lambda trial: trial.law.ratio or 0)
        print(
            f"{precision}: {sum(trial.law.examples for trial in own):,} examples;"
            f" worst ratio {worst.law.ratio:.2f}, in {worst.law.id} on {worst.name}"
        )
    alarms, missed = sum(trial.law.outcome == "failed" for trial in results), untried(results)
    informative = sum(trial.law.informative for trial in results)
    print(f"{alarms} false alarms in {examples.total():,} examples ({informative:,} informative)")
    print(f"{len(LAWS) - len(missed)} of {len(LAWS)} laws passed in both precisions", *missed)
    return bool(alarms or missed or examples.total() < PROMISED)


def main(seed=0):
    # A new process for each case gives back the memory of its examples.
    with multiprocessing.Pool(maxtasksperchild=1) as pool:
        cases = pool.imap(partial(trials, seed=int(seed)), CASES)
        return summarise([trial for case in cases for trial in case])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
