"""Load the laws that a user wrote."""

import runpy
from functools import cache
from importlib import import_module
from pathlib import Path

from linreg_spec.errors import UsageError
from linreg_spec.laws.law import Law


def laws_in(module: str) -> list[Law]:
    """From a file, or a module's name. It runs in this process, as a `conftest.py` does."""
    try:
        if module.endswith(".py"):
            path = Path(module).absolute()
            names = _run(str(path), path.read_bytes())
        else:
            names = vars(import_module(module))
    except Exception as error:
        raise UsageError(f"cannot load {module}: {type(error).__name__}: {error}") from error
    if not (laws := [value for value in names.values() if isinstance(value, Law)]):
        raise UsageError(f"{module} holds no law: decorate a function with `linreg_spec.law`")
    return laws


@cache
def _run(path: str, content: bytes) -> dict[str, object]:
    """Once for each `content`, so that an edit is seen in a notebook."""
    return runpy.run_path(path)
