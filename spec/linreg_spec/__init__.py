"""An executable specification of linear regression by gradient descent."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linreg_spec.api import check, parametrize_with_laws

__all__ = ["check", "parametrize_with_laws"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `linreg-spec --help` is quick."""
    if name in __all__:
        return getattr(import_module("linreg_spec.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
