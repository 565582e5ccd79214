"""An adapter to start from, for a trainer that could not be called."""

import keyword

from linreg_spec.binding.coverage import Binding, Status, Why
from linreg_spec.binding.hints import Hint, hint
from linreg_spec.binding.loading.facts import Way
from linreg_spec.binding.loading.program import Program
from linreg_spec.worker.wire import CONSTRUCTOR

_OURS = {
    Hint.FEATURES: "X",
    Hint.TARGETS: "y",
    Hint.RATE: "alpha",
    Hint.COUNT: "max_iterations",
    Hint.THRESHOLD: "0.0",
    Hint.THETA: "np.zeros(X.shape[1])",
    Hint.ROWS: "len(y)",
}


def adapter(module: str, program: Program, binding: Binding) -> str:
    """Nothing, where the trouble is not how to call the trainer."""
    gaps = binding.coverage.having(Status.UNEXPLAINED)
    if any(first.why == Why.UNAVAILABLE for first in gaps[:1]):
        return ""
    places = [one.place for one in gaps if one.why == Why.NEVER_CALLED]
    trainers = [one for one in program.definitions if one.place in places and program.loops_of(one)]
    if not trainers or not program.ways(trainers[0]):
        return ""
    name, way = trainers[0].short_name, program.ways(trainers[0])[0]
    importable = all(
        part.isidentifier() and not keyword.iskeyword(part) for part in module.split(".")
    )
    load = (
        f"import {module} as theirs"
        if importable
        else f"import importlib\n\ntheirs = importlib.import_module({module!r})"
    )
    body = [f"return theirs.{name}({_arguments(way, '')})"]
    if way.owner:
        body = [
            f"model = theirs.{way.owner}({_arguments(way, CONSTRUCTOR)})",
            f"model.{name}({_arguments(way, '')})",
            "return ...  # theta, from the model",
        ]
    return "\n".join(
        [
            "import numpy as np",
            load,
            "",
            "",
            "def fit(X, y, alpha, max_iterations):",
            '    """X has a first column of ones; y is flat. Return theta, intercept first."""',
            *(f"    {line}" for line in body),
        ]
    )


def _arguments(way: Way, prefix: str) -> str:
    listed = [one for one in way.parameters if one.path == prefix + one.name]
    values = ((one, _OURS.get(hint(one.name), "...")) for one in listed)  # type: ignore[arg-type]
    return ", ".join(
        f"{one.name}={value}" for one, value in values if value != "..." or not one.optional
    )
