"""Do the laws kill every mutant that cosmic-ray makes of the reference's other methods?"""

import inspect
import sys
import warnings
from collections import Counter

from evidence.methods.judging import DEFINING, problems, trial
from evidence.mutants import FATES, sources_from
from linreg_reference import methods

# What the mutated lines hold that no law should kill, and why.
EXCUSED = {"(1 % beta": "equivalent at these constants: 1 % b is 1 − b for ½ < b < 1"}


def mutants_of(name):
    """Of its body. Another default or another seed is no mistake."""
    original = inspect.getsource(getattr(methods, name))
    head, _, body = original.partition('    """')
    for source in dict.fromkeys(sources_from(original)):
        if source.startswith(head) and source.count("rng(0)") == body.count("rng(0)"):
            pairs = zip(original.splitlines(), source.splitlines(), strict=False)
            yield next(new for old, new in pairs if old != new).strip(), source


def fate_of(name, source):
    scope = dict(vars(methods))
    try:
        exec(source, scope)
        for problem in problems(0):
            if (result := trial(name, scope[name], problem)).failed:
                return FATES[result.error is not None]
    except Exception:
        return FATES[1]
    return None


def main(*names):
    # Mutants overflow and divide by zero.
    warnings.simplefilter("ignore")
    fates = Counter()
    for name in names or DEFINING:
        if fate_of(name, inspect.getsource(getattr(methods, name))):
            sys.exit(f"{name} fails even unchanged")
        for line, source in mutants_of(name):
            if not (fate := fate_of(name, source)):
                reason = next((why for text, why in EXCUSED.items() if text in line), None)
                fate = "excused" if reason else "survived"
                print(f"{name}: {line}\n    {reason or 'SURVIVED'}", flush=True)
            fates[fate] += 1
    print(f"{fates.total()} mutants:", ", ".join(f"{fates[fate]} {fate}" for fate in FATES))
    return bool(fates["survived"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
