"""An adapter to start from, for code that could not be bound."""

import keyword

from linreg_spec.candidate.offer import Offer
from linreg_spec.candidate.target import Target
from linreg_spec.checking.findings import Findings

_OURS = {
    "X": "X",
    "y": "y",
    "alpha": "alpha",
    "max_iterations": "max_iterations",
    "threshold": "0.0",
    "theta": "np.zeros(X.shape[1])",
    "w": "np.zeros(X.shape[1] - 1)",
    "b": "0.0",
    "rows": "len(y)",
    "columns": "X.shape[1] - 1",
    "penalty": "0.0",
}


def adapter(target: Target, found: Findings) -> str:
    """Nothing, where the trouble is not how to call the trainer."""
    unbound = found.binding.unbound
    trains = found.runner.functions.keys() & {"fit", "solve"}
    cannot_run = (
        any(left.final for left in unbound) or found.greeting["broken"] or found.broken_cells
    )
    understood = (
        found.runner.functions
        and not any(left.matters for left in unbound)
        and not found.script_loop
    )
    if trains or understood or cannot_run or not found.greeting["defines"]:
        return ""
    return _text(target, next((left.offer for left in unbound if left.offer.role == "fit"), None))


def _text(target: Target, offer: Offer | None) -> str:
    module = target.module
    importable = all(
        part.isidentifier() and not keyword.iskeyword(part) for part in module.split(".")
    )
    load = (
        f"import {module} as theirs"
        if importable
        else f"import importlib\n\ntheirs = importlib.import_module({module!r})"
    )

    def listed(place: str) -> str:
        known = offer.parameters if offer else []
        guessed = offer.guessed if offer else []
        return ", ".join(
            f"{name}={'...' if name in guessed else _OURS.get(meaning, '...')}"
            for at, name, meaning in known
            if at == place
        )

    owner, _, method = (offer.name if offer else "").partition(".")
    if method:
        body = [
            f"model = theirs.{owner}({listed('constructor')})",
            f"model.{method}({listed('call')})",
            "return ...  # theta, from the model",
        ]
    elif offer:
        body = [f"return theirs.{owner}({listed('call')})"]
    else:
        body = ["return theirs.your_trainer(X, y, alpha, max_iterations)"]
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
