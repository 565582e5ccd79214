"""An executable specification of linear regression by gradient descent."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linreg_spec.api import check, parametrize_with_laws
    from linreg_spec.laws.own import law
    from linreg_spec.numerics.ball import Ball, at_least, at_most, equal, exactly, require

__all__ = [
    "Ball",
    "at_least",
    "at_most",
    "check",
    "equal",
    "exactly",
    "law",
    "parametrize_with_laws",
    "require",
]
_HOMES = {"check": "api", "parametrize_with_laws": "api", "law": "laws.own"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `linreg-spec --help` is quick."""
    if name in __all__:
        return getattr(import_module(f"linreg_spec.{_HOMES.get(name, 'numerics.ball')}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
