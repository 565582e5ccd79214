"""Is every catalogued mistake caught under --strict, and named rightly, on every seed?"""

import sys
from contextlib import ExitStack
from itertools import product

import numpy as np

from evidence.bound import bound, runner
from evidence.seeded import home_of
from linreg_spec import check
from linreg_spec.checking.settings import Settings
from linreg_spec.laws import IN_ORDER, LAWS
from linreg_spec.laws.attempt import attempt
from linreg_spec.laws.examples import pool
from linreg_spec.mistakes import MISTAKES

STRICT = Settings(strict=True)


def diagnose(name, seed):
    """The verdict, and the mistake that the report leads with."""
    report = check(home_of(MISTAKES[name]), strict=True, seed=seed)
    errors = report.failures("error")
    return report.verdict, errors[0][1].diagnosis if errors else None


def is_caught(functions, seed):
    """Some law fails on the pool. Without the shrinking and the diagnosis, that is quick."""
    return any(
        attempt(law.check, candidate, example).failed
        for law in map(LAWS.get, IN_ORDER)
        for candidate in runner(functions, STRICT).candidates(law)
        if all(when.holds(candidate) for when in law.only_if)
        for _, example in pool(law, candidate, seed)
    )


def main(seeds=20, seeds_to_name=20):
    """The seeds are outermost, so that each pool is drawn once."""
    with ExitStack() as stack, np.errstate(all="ignore"):
        code = {n: stack.enter_context(bound(home_of(m), STRICT)) for n, m in MISTAKES.items()}
        cases = list(product(range(int(seeds)), MISTAKES))
        missed = [(name, seed) for seed, name in cases if not is_caught(code[name], seed)]
    print(
        f"{len(cases) - len(missed)} of {len(cases)} caught on {seeds} seeds", *missed, flush=True
    )
    cases, named = list(product(range(int(seeds_to_name)), MISTAKES)), 0
    for seed, name in cases:
        verdict, diagnosis = diagnose(name, seed)
        if diagnosis and diagnosis.mistake == name:
            named += 1
        else:
            print(f"{name}, seed {seed}: {verdict}; {diagnosis and diagnosis.summary}", flush=True)
    print(f"{named} of {len(cases)} named on {seeds_to_name} seeds")
    return bool(missed) or named != len(cases)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
