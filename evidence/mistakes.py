"""Is every catalogued mistake caught under --strict, and named rightly, on every seed?"""

import sys
from itertools import starmap

from evidence.seeded import home_of
from linreg_spec import check
from linreg_spec.mistakes import MISTAKES


def diagnose(name, seed):
    """The verdict, and the mistake that the report leads with."""
    report = check(home_of(MISTAKES[name]), strict=True, seed=seed)
    errors = report.failures("error")
    return report.verdict, errors[0][1].diagnosis if errors else None


def main(seeds=20):
    # The seeds are outermost, so that each pool is drawn once.
    cases = [(name, seed) for seed in range(int(seeds)) for name in MISTAKES]
    results = starmap(diagnose, cases)
    caught = named = 0
    for (name, seed), (verdict, diagnosis) in zip(cases, results, strict=True):
        caught += verdict == "fails"
        if diagnosis and diagnosis.mistake == name:
            named += 1
        else:
            print(f"{name}, seed {seed}: {verdict}; {diagnosis and diagnosis.summary}")
    print(
        f"{len(MISTAKES)} mistakes on {seeds} seeds: {caught} of {len(cases)} caught, {named} named"
    )
    return named != len(cases)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
