"""Tell whose fault an exception is: the author's, this environment's, or perhaps our call's."""

from __future__ import annotations

import re
import traceback
from typing import TYPE_CHECKING

from .standins import Unavailable
from .wire import Message

if TYPE_CHECKING:
    from .definitions import Definition
    from .loading import Loaded

_ONE_ELEMENT = re.compile("only 0-dimensional arrays|setting an array element with a sequence.$")


class Misfit(Exception):
    """The call went through, but its result cannot be read as the role's."""

    def __init__(self, message: str, kind: str = "unreadable") -> None:
        super().__init__(message)
        self.kind = kind


def nothing_in(result: object) -> Misfit:
    if result is None:
        return Misfit("it returned nothing", "nothing")
    return Misfit(f"its result, a {type(result).__name__}, holds no numbers that can be read")


def wants_old_arrays(error: BaseException) -> bool:
    return isinstance(error, (TypeError, ValueError)) and bool(_ONE_ELEMENT.search(str(error)))


def explain_load_error(error: BaseException, line: int) -> str:
    if isinstance(error, Unavailable):
        return str(error)
    if isinstance(error, ModuleNotFoundError):
        return f"it needs {error.name}, which is not installed (--python picks an environment)"
    return f"line {line} could not be loaded: {type(error).__name__}: {error}"


def describe(error: BaseException, definition: Definition, loaded: Loaded) -> Message:
    if isinstance(error, Misfit):
        return {"error": str(error), "kind": error.kind}
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename in definition.files]
    kind = _kind(error, definition, loaded)
    if kind == "raised" and (frames[-1].line or "").lstrip().startswith(("raise", "assert")):
        in_numpy = frames[-1] not in own and "numpy" in frames[-1].filename
        kind = "raised" if in_numpy else "refused"
    text = str(error) if isinstance(error, Unavailable) else f"{type(error).__name__}: {error}"
    if isinstance(error, EOFError):
        text = "it waits for input(), and nobody is there to type"
    if isinstance(error, NameError) and kind == "unavailable":
        text += f"; {loaded.missing_stars[0]}"
    where = {"file": own[-1].filename, "line": own[-1].lineno} if own else {}
    return {"error": text.strip(": ")[:500], "kind": kind, **where}


def _kind(error: BaseException, definition: Definition, loaded: Loaded) -> str:
    if isinstance(error, (Unavailable, ImportError, EOFError, OSError)):
        return "unavailable"
    if isinstance(error, (MemoryError, SystemExit, RecursionError)):
        return "fault"
    if isinstance(error, UnboundLocalError):
        return "raised"
    if isinstance(error, NameError):
        return "unavailable" if loaded.missing_stars else "fault"
    if isinstance(error, AttributeError):
        if re.search(r"^module |was removed|'(as_matrix|ix|itemset|get_value)'$", str(error)):
            return "unavailable"
        absent = re.fullmatch(r"'(\w+)' object has no attribute '(\w+)'", str(error))
        if absent and absent[1] == definition.name and not definition.ever_sets(absent[2]):
            return "fault"
    return "raised"
