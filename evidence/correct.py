"""The reference, and rewrites of it that round in other ways."""

from importlib import import_module
from pathlib import Path

import linreg_reference

_REWRITES = sorted((Path(__file__).parent.parent / "tests" / "rewrites").glob("*.py"))
IMPLEMENTATIONS = {"reference": linreg_reference} | {
    path.stem: import_module(f"tests.rewrites.{path.stem}") for path in _REWRITES
}
