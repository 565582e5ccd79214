"""What takes the place of plotting, printing, missing packages and renamed features."""

from __future__ import annotations

import dis
import functools
import sys
import time
import types
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

import numpy as np

PLOTTING = {"matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "bokeh", "IPython", "tqdm"}

# Removed names that have an exact successor. Any other removed feature means "could not run".
RENAMED: dict[str, tuple[str, Any]] = {
    "time.clock": ("time.perf_counter", time.perf_counter),
    "np.mat": ("np.asmatrix", np.asmatrix),
    "np.float": ("float", float),
    "np.int": ("int", int),
    "np.float_": ("np.float64", np.float64),
    "np.product": ("np.prod", np.prod),
    "np.NINF": ("-np.inf", -np.inf),
    "np.row_stack": ("np.vstack", np.vstack),
    "np.asfarray": ("np.asarray(…, dtype=float)", functools.partial(np.asarray, dtype=float)),
    "np.asscalar": ("the array's item()", lambda array: array.item()),
    "np.round_": ("np.round", np.round),
    **dict.fromkeys(["np.Inf", "np.Infinity", "np.infty", "np.PINF"], ("np.inf", np.inf)),
    **dict.fromkeys(["np.NaN", "np.NAN"], ("np.nan", np.nan)),
}
PYTHON_2_BUILTINS = {"xrange": ("range", range), "reduce": ("functools.reduce", functools.reduce)}


class Unavailable(BaseException):
    """The code needs something that is not here. No `except Exception` should hide that."""


class Missing:
    """Stands for something that could not be loaded, and matters only if it is used."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise Unavailable(self._reason)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__mro_entries__":
            raise AttributeError(name)
        return self._refuse()

    __call__ = __getitem__ = __iter__ = __len__ = __float__ = __index__ = __bool__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = __neg__ = _refuse
    __truediv__ = __rtruediv__ = __matmul__ = __rmatmul__ = __lt__ = __gt__ = __array__ = _refuse


class Inert(types.ModuleType):
    """A plotting library, and all that it returns: it takes any use and does nothing."""

    def __init__(self, name: str = "inert", items: Iterable[Any] | None = None) -> None:
        super().__init__(name)
        self.__all__: list[str] = []
        self.__path__, self._items = [], items

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("tqdm", "tqdm_notebook"):
            return lambda iterable=None, *args, **kwargs: Inert(items=iterable)
        if name in ("trange", "tnrange"):
            return lambda *args, **kwargs: Inert(items=range(*args))
        return self._nothing()

    def _nothing(self, *args: Any, **kwargs: Any) -> Any:
        return Inert()

    def __iter__(self) -> Iterator[Any]:
        if self._items is not None:
            return iter(self._items)
        # `figure, axes = plt.subplots()` needs just as many items as it has names.
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([Inert()] * (count if dis.opname[operation] == "UNPACK_SEQUENCE" else 0))

    def __enter__(self) -> Inert:
        return self

    def __exit__(self, *args: Any) -> None:
        pass

    __call__ = __getitem__ = __setitem__ = _nothing


class OldArray(np.ndarray):  # type: ignore[type-arg,unused-ignore]
    """Until NumPy 2.4, an array of one element could stand for that element."""

    def __float__(self) -> float:
        return float(self.item())


class OldMatrix(OldArray, np.matrix):  # type: ignore[type-arg,misc,unused-ignore]
    pass


def is_for_plotting(value: Any) -> bool:
    if isinstance(value, Inert) or not isinstance(value, (types.ModuleType, types.FunctionType)):
        return False
    home = value.__name__ if isinstance(value, types.ModuleType) else value.__module__ or ""
    return home.split(".")[0] in PLOTTING - {"tqdm", "pylab"}


def muted_print(*values: Any, **options: Any) -> None:
    """Pass on the words alone. Formatting an array at every step would take most of the time."""
    sys.stdout.write(" ".join(value for value in values if isinstance(value, str)) + "\n")


def skip_pause(seconds: Any, /, sleep: Any = time.sleep) -> None:
    """A short pause in code that plots is part of an animation."""
    if seconds > 5:
        sleep(seconds)


def supply_renamed(mentioned: set[str]) -> list[str]:
    """Bring back each renamed feature that the code mentions, and say which."""
    supplied = []
    for old, (new, successor) in RENAMED.items():
        owner, name = old.split(".")
        module = {"np": np, "time": time}[owner]
        if name in mentioned and name not in vars(module):
            setattr(module, name, successor)
            if module is np:
                np.__all__.append(name)
            supplied.append(f"{old} no longer exists; {new} was supplied in its place")
    return supplied
