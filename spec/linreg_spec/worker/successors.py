"""Give old code what libraries have since removed, wherever that has an exact successor."""

from __future__ import annotations

import builtins
import functools
import sys
import time
from collections.abc import Callable, Container
from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np

_RENAMED: dict[str, tuple[str, Any]] = {
    "time.clock": ("time.perf_counter", time.perf_counter),
    "np.mat": ("np.asmatrix", np.asmatrix),
    "np.float": ("float", float),
    "np.int": ("int", int),
    "np.object": ("object", object),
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
_MOVED = {
    "sklearn.cross_validation": "sklearn.model_selection",
    "sklearn.datasets.samples_generator": "sklearn.datasets",
}
PYTHON_2_BUILTINS = {"xrange": range, "reduce": functools.reduce, "unicode": str}


def _to_numpy(now: Any, table: Any) -> Any:
    return table.to_numpy()


def _items(now: Any, table: Any) -> Any:
    return table.items()


def _appended(now: Any, table: Any, more: Any, **options: Any) -> Any:
    pandas = sys.modules["pandas"]
    rows = pandas.DataFrame([more]) if isinstance(more, (dict, pandas.Series)) else more
    return pandas.concat([table, rows], **options)


def _picked(now: Any, series: Any, key: Any) -> Any:
    """A number was a position where the labels are no numbers, and two indices gave an array."""
    if isinstance(key, tuple):
        return series.to_numpy()[key]
    if not isinstance(key, (int, np.integer)) or series.index.dtype.kind in "iuf":
        raise KeyError(key)
    return series.iloc[key]


def _with_axis(now: Any, *given: Any, **options: Any) -> Any:
    return now(*given[:-1], axis=given[-1], **options)


def _read(now: Any, file: Any, sep: str = ",", **options: Any) -> Any:
    return now(file, sep=r"\s+" if options.pop("delim_whitespace", False) else sep, **options)


def _rooted(now: Any, *given: Any, squared: bool, **options: Any) -> Any:
    return now(*given, **options) ** (1 if squared else 0.5)


# Each is given today's function, if there is one, and a call that this refused.
_FORMER: dict[str, tuple[str, str, Callable[..., Any]]] = {
    "pandas:DataFrame.as_matrix": ("DataFrame.as_matrix", "to_numpy", _to_numpy),
    "pandas:Series.as_matrix": ("Series.as_matrix", "to_numpy", _to_numpy),
    "pandas:Series.ravel": ("Series.ravel", "to_numpy", _to_numpy),
    "pandas:DataFrame.iteritems": ("DataFrame.iteritems", "items", _items),
    "pandas:Series.iteritems": ("Series.iteritems", "items", _items),
    "pandas:DataFrame.append": ("DataFrame.append", "concat", _appended),
    "pandas:Series.__getitem__": ("indexing a Series by position", "iloc", _picked),
    "pandas:DataFrame.drop": ("an axis by position", "`axis=`", _with_axis),
    "pandas:concat": ("an axis by position", "`axis=`", _with_axis),
    "pandas:read_csv": ("that way to give a separator", "`sep=`", _read),
    "sklearn.metrics:mean_squared_error": ("the option `squared`", "a square root", _rooted),
}


class Successors:
    """Only the author's own `files` get them. Whatever is supplied is `said`."""

    def __init__(self, files: Container[str], said: list[str]) -> None:
        self._files, self._said, self._supplied = files, said, set[str]()

    def rename(self, mentioned: set[str]) -> None:
        for old, (new, successor) in _RENAMED.items():
            owner, name = old.split(".")
            module = {"np": np, "time": time}[owner]
            if name in mentioned and name not in vars(module):
                setattr(module, name, successor)
                if module is np and not hasattr(builtins, name):
                    np.__all__.append(name)
                self._say(old, new)
        for old, new in _MOVED.items():
            parent, _, name = old.rpartition(".")
            with suppress(ImportError):
                if name in mentioned:
                    sys.modules[old] = import_module(new)
                    setattr(sys.modules[parent], name, sys.modules[old])
                    self._say(old, new)

    def restore(self, mentioned: set[str]) -> None:
        for place in sorted(_FORMER.keys() - self._supplied):
            module, _, path = place.partition(":")
            *kinds, name = path.split(".")
            if {module.partition(".")[0], name} <= mentioned | {"__getitem__"}:
                with suppress(ImportError):
                    owner = functools.reduce(getattr, kinds, import_module(module))
                    setattr(owner, name, self._former(getattr(owner, name, None), *_FORMER[place]))
                    self._supplied.add(place)

    def _former(self, now: Any, old: str, new: str, successor: Callable[..., Any]) -> Any:
        def either(*given: Any, **options: Any) -> Any:
            try:
                return (now or _removed)(*given, **options)
            except (TypeError, LookupError, ValueError) as refusal:
                if now and sys._getframe(1).f_code.co_filename not in self._files:
                    raise
                try:
                    result = successor(now, *given, **options)
                except Exception:
                    # Arrays have some of the names too, so only a use that works is said.
                    raise refusal from None
            self._say(old, new)
            return result

        return functools.wraps(now or successor)(either)

    def _say(self, old: str, new: str) -> None:
        words = f"{old} no longer exists; {new} was supplied in its place"
        if words not in self._said:
            self._said.append(words)


def _removed(*given: Any, **options: Any) -> Any:
    raise TypeError("it calls a method that has been removed")


def one_number(value: Any, only: bool = False) -> Any:
    """An array or a Series of one element could once stand for that element. No other ever did."""
    if only and isinstance(value, np.ndarray) and value.size != 1:
        raise TypeError(f"an array of {value.size} numbers cannot be converted to one")
    is_array = isinstance(value, np.ndarray) or type(value).__name__ == "Series"
    return value.item() if is_array and value.size == 1 else value


def old_division(above: Any, below: Any) -> Any:
    """Python 2's `/`, which rounds down between whole numbers."""

    def whole(value: Any) -> bool:
        numpy = isinstance(value, (np.ndarray, np.generic))
        return value.dtype.kind in "iu" if numpy else isinstance(value, int)

    return above // below if whole(above) and whole(below) else above / below
