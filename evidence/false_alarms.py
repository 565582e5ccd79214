"""Does correct code ever fail under --strict, and how near does it come to a bound?"""

import importlib
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

import linreg_reference
from linreg_reference.estimator import GradientDescentRegressor
from linreg_spec import check
from linreg_spec.checking.results import LawResult
from linreg_spec.laws import LAWS
from linreg_spec.numerics.precision import PRECISIONS

PROMISED = 1_000_000
REWRITES = Path(__file__).parent.parent / "tests" / "rewrites"

ONE_FORMULA = [
    "model",
    "cost",
    "stop",
    "derivative.matches-formula",
    "derivative.loop-and-matrix-agree",
    "derivative.is-zero-at-the-optimum",
    "scaling.zscore-matches-formula",
    "scaling.minmax-matches-formula",
    "scaling.statistics-undo-it",
    "scaling.constant-columns",
    "scaling.large-offsets",
    "scaling.tiny-scales",
]
LONG_RUNS = [
    "least-squares",
    "training.cap-holds",
    "training.every-start-ends-alike",
    "scaling.saves-steps",
    "scaling.predictions-do-not-depend-on-it",
]


class Trial(NamedTuple):
    name: str
    precision: str
    law: LawResult


def least_squares(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


def correct_code():
    """The last two are there for the laws about an estimator and about a solver."""
    rewrites = sorted(path.stem for path in REWRITES.glob("*.py"))
    return {
        "reference": linreg_reference,
        **{name: importlib.import_module(f"tests.rewrites.{name}") for name in rewrites},
        "estimator": {"predict": GradientDescentRegressor},
        "solver": {"solve": least_squares},
    }


def examples_for(law):
    """A long run takes some fifty times as long to check as one formula."""
    names = {law, law.partition(".")[0]}
    if names & {*LONG_RUNS, "conventions"}:
        return 16
    return 2100 if names & set(ONE_FORMULA) else 60


def trials(examples_for, seed=0):
    """Each law that applies, on each piece of correct code, in each precision."""
    counts = {law: examples_for(law) for law in LAWS}
    for count in sorted(set(counts.values()) - {0}):
        laws = [law for law in LAWS if counts[law] == count]
        for precision in PRECISIONS:
            for name, code in correct_code().items():
                report = check(
                    code, strict=True, precision=precision, seed=seed, laws=laws, examples=count
                )
                if not report.bindings:
                    raise RuntimeError(f"{name} was not checked: {report.summary}")
                yield from (Trial(name, precision, law) for law in report.laws)


def untried(results):
    """The laws that passed on nothing, in one precision or the other."""
    passed = {(t.law.id, t.precision) for t in results if t.law.outcome == "passed"}
    return [law for law in LAWS if any((law, precision) not in passed for precision in PRECISIONS)]


def main(seed=0):
    results, examples = [], Counter()
    for trial in trials(examples_for, int(seed)):
        name, precision, law = trial
        results.append(trial)
        examples[law.id.partition(".")[0]] += law.examples
        if law.outcome not in ("passed", "not applicable"):
            print(f"{name}, {precision}: {law.id} {law.outcome} {law.note}", flush=True)
    for chapter, count in sorted(examples.items()):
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


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
