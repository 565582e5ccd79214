"""Do the laws on the other methods ever fail correct code? How near does it come?"""

import sys
from itertools import product

import numpy as np

from evidence.correct import IMPLEMENTATIONS
from evidence.false_alarms import Tally
from evidence.methods import rewrites
from evidence.methods.judging import DEFINING, problems, trial, using
from linreg_reference import methods
from linreg_spec.numerics.precision import PRECISIONS


def measure(seeds, forms=(methods, rewrites)):
    """Each seed takes its gradient from the next of the rewrites of plain descent."""
    tally, gradients = Tally(), list(IMPLEMENTATIONS.items())[1:]
    for seed, form, name, dtype in product(seeds, forms, DEFINING, PRECISIONS):
        (source, module), precision = gradients[seed % len(gradients)], PRECISIONS[dtype]
        if form is methods and dtype != "float64":
            continue
        code = using(getattr(form, name), module.derivative)
        for problem in problems(seed, precision):
            with np.errstate(all="ignore"):
                result = trial(name, code, problem, precision)
            tally.examples[dtype] += result.informative
            seen = (result.ratio, DEFINING[name].id, f"{name} with {source}")
            tally.worst[dtype] = max(tally.worst.get(dtype, seen), seen)
            if result.failed:
                tally.alarms.append(f"{form.__name__}, {dtype}, seed {seed}: {seen}")
    return tally


def main(seeds=15):
    tally = measure(range(int(seeds)))
    print(*tally.alarms, tally, sep="\n")
    return bool(tally.alarms)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
