"""An adapter to start from, for code that could not be bound."""

import keyword

from linreg_spec.candidate.offer import Offer
from linreg_spec.candidate.target import Target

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
    "penalty": "0.0",
}


def adapter(target: Target, offer: Offer | None) -> str:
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
        parameters = offer.parameters if offer else []
        return ", ".join(
            f"{name}={_OURS.get(meaning, '...')}" for at, name, meaning in parameters if at == place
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
