"""How small a relative error in one of the other methods is caught in float64?"""

import sys
from itertools import product, takewhile

from evidence.methods.judging import DEFINING, problems, trial, using
from evidence.sensitivity import ERRORS, PROMISED
from linreg_reference import derivative, methods


def off_by(name, factor):
    """A trainer's moves, or a formula's result, are too large by this factor."""
    code = getattr(methods, name)
    if DEFINING[name].about:
        return lambda **given: code(**given) * factor
    if name == "polynomial":
        return using(code, lambda *given: derivative(*given) * factor)
    return lambda X, y, alpha, *count, **constants: code(X, y, alpha * factor, *count, **constants)


def is_caught(name, error, seed=0):
    return any(trial(name, off_by(name, 1 + error), one).failed for one in problems(seed))


def main(seeds=1):
    broken = False
    for name in DEFINING:
        if is_caught(name, 0):
            sys.exit(f"{name} fails even with no error")

        def always(error, name=name):
            return all(
                is_caught(name, *case) for case in product([error, -error], range(int(seeds)))
            )

        smallest = min(takewhile(always, ERRORS), default=None)
        print(f"{name:<18}{smallest or f'{PROMISED} was missed'}", flush=True)
        broken |= smallest is None
    return broken


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
