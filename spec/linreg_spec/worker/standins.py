"""What takes the place of plotting, printing, missing things and removed features."""

from __future__ import annotations

import dis
import functools
import sys
import time
import types
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NoReturn

import numpy as np

PLOTTING = {"matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "bokeh", "IPython", "tqdm"}
PLOTTING |= {"ipywidgets", "pandas.plotting._matplotlib", "graphviz", "torchviz", "celluloid"}
PLOTTING |= {"torch.utils.tensorboard", "tensorboardX", "visdom", "wandb"}
GRAPHS = {"tensorflow", "keras"}
GRAPHS_REASON = "it uses TensorFlow, whose graphs cannot be watched"

# Removed names that have an exact successor. Any other removed feature means "could not run".
RENAMED: dict[str, tuple[str, Any]] = {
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
_OF_PANDAS = ("DataFrame.as_matrix", "Series.as_matrix", "Series.ravel")
PYTHON_2_BUILTINS = {"xrange": range, "reduce": functools.reduce, "unicode": str}


class Unavailable(BaseException):
    """The code needs something that is not here. No `except Exception` should hide that."""


class Missing:
    """Stands for something that could not be had, and matters only if it is used."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise Unavailable(self._reason)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__mro_entries__":
            raise AttributeError(name)
        return self._refuse()

    __call__ = __getitem__ = __setitem__ = __delitem__ = __iter__ = __len__ = __array__ = _refuse
    __float__ = __int__ = __index__ = __bool__ = __round__ = __abs__ = __fspath__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = __neg__ = _refuse
    __truediv__ = __rtruediv__ = __matmul__ = __rmatmul__ = __floordiv__ = __mod__ = _refuse
    __lt__ = __gt__ = __le__ = __ge__ = __format__ = __enter__ = __exit__ = _refuse


class Arguments(list):  # type: ignore[type-arg]
    """The command line, which holds the script's name alone."""

    def __getitem__(self, index: Any) -> Any:
        try:
            return super().__getitem__(index)
        except IndexError:
            raise Unavailable("it needs an argument on the command line") from None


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
        if name == "load_dataset":
            return Missing("it loads a data set of seaborn's, which needs the network")
        if name in ("trange", "tnrange"):
            return lambda *args, **kwargs: Inert(items=range(*args))
        return Inert()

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

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        return ()

    def __deepcopy__(self, memo: Any) -> Inert:
        return self

    def __float__(self) -> float:
        return 1.0

    def __format__(self, form: str) -> str:
        return ""

    __call__ = __getitem__ = __setitem__ = __neg__ = __or__ = __ror__ = _nothing
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = _nothing


def is_for_plotting(value: Any) -> bool:
    if isinstance(value, Inert) or not isinstance(value, (types.ModuleType, types.FunctionType)):
        return False
    home = value.__name__ if isinstance(value, types.ModuleType) else value.__module__ or ""
    return home.split(".")[0] in PLOTTING - {"tqdm", "pylab"}


def muted_print(*values: Any, **options: Any) -> None:
    """Pass on the words alone. Formatting an array at every step would take most of the time."""
    if options.get("file") not in (None, sys.stdout, sys.stderr):
        print(*values, **options)
    else:
        sys.stdout.write(" ".join(value for value in values if isinstance(value, str)) + "\n")


def no_input(prompt: Any = "") -> NoReturn:
    raise Unavailable("it waits for input(), and nobody is there to type")


def skip_pause(seconds: Any, /, sleep: Any = time.sleep) -> None:
    """A short pause is for whoever watches the output."""
    if seconds > 5:
        sleep(seconds)


def one_number(value: Any, only: bool = False) -> Any:
    """Until NumPy 2.4, an array of one element could stand for that element. No other ever did."""
    if only and isinstance(value, np.ndarray) and value.size != 1:
        raise TypeError(f"an array of {value.size} numbers cannot be converted to one")
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


def old_division(above: Any, below: Any) -> Any:
    """Python 2's `/`, which rounds down between whole numbers."""

    def whole(value: Any) -> bool:
        numpy = isinstance(value, (np.ndarray, np.generic))
        return value.dtype.kind in "iu" if numpy else isinstance(value, int)

    return above // below if whole(above) and whole(below) else above / below


def supply_renamed(mentioned: set[str]) -> list[str]:
    """Bring back each renamed feature that the code mentions, and say which."""
    supplied = []
    for old, (new, successor) in RENAMED.items():
        owner, name = old.split(".")
        module = {"np": np, "time": time}[owner]
        if name in mentioned and name not in vars(module):
            setattr(module, name, successor)
            if module is np and not hasattr(__import__("builtins"), name):
                np.__all__.append(name)
            supplied.append((old, new))
    for old, new in _MOVED.items():
        if old.rpartition(".")[2] in mentioned:
            with suppress(ImportError):
                _supply(old, new)
                supplied.append((old, new))
    return [_in_place_of(old, new) for old, new in supplied]


def supply_to_numpy(mentioned: set[str], said: list[str]) -> None:
    """For pandas' removed methods. Arrays have some of the names too, so only a use is `said`."""

    def successor(old: str) -> Any:
        def to_numpy(table: Any) -> Any:
            if (words := _in_place_of(old, "to_numpy")) not in said:
                said.append(words)
            return table.to_numpy()

        return to_numpy

    for old in _OF_PANDAS if "pandas" in mentioned else ():
        owner, name = old.split(".")
        with suppress(ImportError):
            if name in mentioned and not hasattr(
                kind := vars(import_module("pandas"))[owner], name
            ):
                setattr(kind, name, successor(old))


def supply_squared(mentioned: set[str]) -> list[str]:
    """scikit-learn's `mean_squared_error` has lost the option that took its root."""
    if not {"squared", "mean_squared_error"} <= mentioned or not find_spec("sklearn"):
        return []
    metrics = vars(import_module("sklearn.metrics"))
    mean = metrics["mean_squared_error"]

    def mean_squared_error(*args: Any, squared: bool = True, **options: Any) -> Any:
        return mean(*args, **options) ** (1 if squared else 0.5)

    metrics["mean_squared_error"] = mean_squared_error
    return [_in_place_of("the option `squared`", "a square root")]


def _in_place_of(old: str, new: str) -> str:
    return f"{old} no longer exists; {new} was supplied in its place"


def _supply(old: str, new: str) -> None:
    sys.modules[old] = import_module(new)
    parent, _, name = old.rpartition(".")
    setattr(sys.modules[parent], name, sys.modules[old])
