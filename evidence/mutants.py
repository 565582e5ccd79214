"""Do the laws kill every mutant that cosmic-ray makes of the reference?"""

import ast
import shutil
import sys
import tempfile
import warnings
from collections import Counter
from importlib import import_module, invalidate_caches
from itertools import count
from pathlib import Path
from typing import NamedTuple

from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

import linreg_reference
from linreg_spec import check

PACKAGE = Path(linreg_reference.__file__).parent
FILES = ["descent.py", "scaling.py"]
# Where a function's mutants usually die. It is tried first, to save time.
CHAPTERS = {
    "model": "model",
    "cost": "cost",
    "derivative": "derivative",
    "derivative_loop": "derivative",
    "gradient_step": "step",
    "should_stop": "stop",
    "fit": "training",
}
_LATE = (
    "outside the specification: divergence is reported one step later, and a run that ends first"
    " is marked as not converged"
)
# The mutated lines that no law should kill, and why.
EXCUSED = {
    "if not np.isfinite(costs[~1]):": _LATE,
    "if not np.isfinite(costs[- 2]):": _LATE,
    "constant = X.min(axis=0) >= X.max(axis=0)": "equivalent: the least is never the greater",
    "offset = np.where(constant, X[ -1], offset)": "equivalent: the column is constant",
}
FATES = ["killed by a wrong result", "killed by an exception", "excused", "survived"]


class Mutant(NamedTuple):
    file: str
    function: str
    line: str
    source: str


def sources_from(original):
    operators = map(get_operator, operator_names())
    # The two that take arguments must be told which variables to swap.
    for operator in (operator() for operator in operators if not operator.arguments()):
        for occurrence in count():
            if (source := mutate_code(original, operator, occurrence)) is None:
                break
            yield source


def mutants_of(file):
    original = (PACKAGE / file).read_text(encoding="utf-8")
    for source in dict.fromkeys(sources_from(original)):
        pairs = enumerate(zip(original.splitlines(), source.splitlines(), strict=False), 1)
        number, line = next((number, new) for number, (old, new) in pairs if old != new)
        home = next(node for node in ast.parse(original).body if node.end_lineno >= number)
        yield Mutant(file, getattr(home, "name", ""), line.strip(), source)


def report_on(mutant, copy):
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / mutant.file).write_text(mutant.source, encoding="utf-8")
    invalidate_caches()
    module = import_module(copy.name)
    first = check(module, strict=True, laws=[CHAPTERS.get(mutant.function, "scaling")])
    return first if first.verdict == "fails" else check(module, strict=True)


def main():
    # Mutants overflow and divide by zero.
    warnings.simplefilter("ignore")
    mutants = [mutant for file in FILES for mutant in mutants_of(file)]
    unchanged = Mutant(FILES[0], "", "", (PACKAGE / FILES[0]).read_text(encoding="utf-8"))
    fates, stale = Counter(), set(EXCUSED)
    with tempfile.TemporaryDirectory() as folder:
        sys.path.insert(0, folder)
        if not report_on(unchanged, Path(folder, "unchanged")).conforms:
            sys.exit("the reference does not conform even unchanged")
        for number, mutant in enumerate(mutants):
            report = report_on(mutant, Path(folder, f"mutant_{number}"))
            if errors := report.failures("error"):
                raised = all(failure.error for _, failure in errors)
                fates[f"killed by {'an exception' if raised else 'a wrong result'}"] += 1
                continue
            reason = EXCUSED.get(mutant.line)
            fates["excused" if reason else "survived"] += 1
            stale.discard(mutant.line)
            print(
                f"{mutant.function}: {mutant.line}\n    {reason or f'SURVIVED: {report.verdict}'}",
                flush=True,
            )
    for line in stale:
        print(f"excused, but no such mutant lives: {line}")
    tally = ", ".join(f"{fates[fate]} {fate}" for fate in FATES)
    print(f"{len(mutants)} mutants: {tally}")
    return bool(fates["survived"] or stale)


if __name__ == "__main__":
    sys.exit(main())
