"""What takes the place of plotting, printing and missing things."""

from __future__ import annotations

import dis
import sys
import time
import types
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

PLOTTING = {"matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "bokeh", "IPython", "tqdm"}
PLOTTING |= {"ipywidgets", "pandas.plotting._matplotlib", "graphviz", "torchviz", "celluloid"}
PLOTTING |= {"torch.utils.tensorboard", "tensorboardX", "visdom", "wandb"}
GRAPHS = {"tensorflow", "keras"}
GRAPHS_REASON = "it uses TensorFlow, whose graphs cannot be watched"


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
