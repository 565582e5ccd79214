"""Does correct code ever fail, on any seed or in the targeted search? How near does it come?"""

import argparse
import gc
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from evidence.bound import bound, directly, runner
from evidence.correct import IMPLEMENTATIONS, OTHERS
from linreg_spec.checking.settings import Settings
from linreg_spec.laws import LAWS
from linreg_spec.numerics.precision import PRECISIONS

CORRECT = IMPLEMENTATIONS | OTHERS
# Those on penalties are measured with the other methods.
ON_FUNCTIONS = [law for law in LAWS.values() if law.about and not law.penalised]
# The warnings that some of them earn: XᵀX may be singular, or overflow in integers.
DESERVED = {
    "inverse": ["least-squares.fits-collinear-features", "hygiene.integer-input"],
    "pseudo_inverse": ["hygiene.integer-input"],
    "scales_inside": ["training.reports-divergence"],
}


@dataclass
class Tally:
    examples: Counter = field(default_factory=Counter)
    worst: dict = field(default_factory=dict)
    passed: set = field(default_factory=set)
    alarms: list = field(default_factory=list)

    def add(self, name, settings, law):
        precision = settings.precision
        self.examples[precision] += law.examples
        if law.outcome == "passed":
            self.passed.add((law.id, precision))
            seen = (law.ratio or 0, law.id, name)
            self.worst[precision] = max(self.worst.get(precision, seen), seen)
        if law.outcome == "could not run":
            print(f"{name}, {precision}, seed {settings.seed}: {law.id}: {law.note}", flush=True)
        if law.outcome == "failed":
            self.alarms.append(f"{name}, {precision}, seed {settings.seed}: {law.id}")
            print(self.alarms[-1], f"ratio {law.ratio}", law.failures[0].example, flush=True)

    def __str__(self):
        parts = [
            f"{self.examples[precision]:,} examples in {precision}, "
            f"with a worst ratio of {ratio:.2f} in {law} on {name}"
            for precision, (ratio, law, name) in self.worst.items()
        ]
        return "; ".join([f"{len(self.alarms)} false alarms", *parts])

    def untried(self, precisions):
        """The laws that passed on nothing, in one precision or another."""
        wanted = product(ON_FUNCTIONS, precisions)
        return sorted({law.id for law, one in wanted if (law.id, one) not in self.passed})


def measure(seeds, examples=0, names=CORRECT, precisions=PRECISIONS, chapters=()):
    """The seeds are outermost, so that all the code shares each pool and its exact values."""
    tally = Tally()
    with ExitStack() as stack, np.errstate(all="ignore"):
        cases = []
        for name, precision in product(names, precisions):
            strict = name != "scales_inside"
            settings = Settings(
                strict=strict,
                precision=precision,
                examples=examples,
                laws=list(chapters),
                timeout=3600,  # A busy machine must not leave examples out.
            )
            if not (functions := stack.enter_context(bound(CORRECT[name], settings))):
                raise RuntimeError(f"{name} was not bound")
            if name in IMPLEMENTATIONS:
                functions = [directly(function, CORRECT[name]) for function in functions]
            laws = [law for law in ON_FUNCTIONS if law.id not in DESERVED.get(name, ())]
            laws = [law for law in laws if settings.selects(law.id)]
            cases.append((name, settings, functions, laws))
        gc.freeze()
        for done, seed in enumerate(seeds, 1):
            for name, settings, functions, laws in cases:
                settings = replace(settings, seed=seed)
                for result in runner(functions, settings).run(laws, lambda law: None):
                    tally.add(name, settings, result)
            if done % 10 == 0 or done == len(seeds):
                print(f"{done} seeds: {tally}", flush=True)
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--examples", type=int, default=0, help="searched for each law and seed")
    parser.add_argument("--precision", choices=PRECISIONS, nargs="+", default=list(PRECISIONS))
    parser.add_argument("--laws", nargs="+", default=[], help="only these laws or chapters")
    given = parser.parse_args()
    seeds = range(given.first, given.first + given.seeds)
    tally = measure(seeds, given.examples, CORRECT, given.precision, given.laws)
    if not given.laws:
        print("never passed:", *tally.untried(given.precision) or ["none"])
    return bool(tally.alarms)


if __name__ == "__main__":
    sys.exit(main())
