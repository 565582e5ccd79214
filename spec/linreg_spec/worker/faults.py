"""Tell what an exception says: that the code is at fault, that this environment is, or neither."""

from __future__ import annotations

import difflib
import re
import sys
import traceback
from collections.abc import Container

import numpy as np

from .standins import Inert, Unavailable
from .wire import Message

# What libraries say of a use that they once allowed, or of a write that the kernel refused.
_NOT_THE_AUTHORS = re.compile(
    "only 0-dimensional arrays|was removed|has been removed|read-only|Inert|Missing"
    "|Permission denied|cannot be opened|CUDA|does not exist\\.$|unable to open database"
    # PyTorch's `arange` once gave floats.
    "|but got: long int != float"
)


class OutOfTime(BaseException):
    pass


def is_environmental(error: BaseException) -> bool:
    if isinstance(error, (Unavailable, OutOfTime, ImportError, EOFError, OSError)):
        return True
    return bool(_NOT_THE_AUTHORS.search(str(error)))


def describe(error: BaseException, files: Container[str], elsewhere: dict[str, str]) -> Message:
    """`elsewhere` gives the names that the author may have had, with the reason why we do not."""
    # `extract_tb` would look at each file on the disk, and a search raises thousands of errors.
    frames = [
        traceback.FrameSummary(frame.f_code.co_filename, line, "", lookup_line=False)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    own = [frame for frame in frames if frame.filename in files]
    kind, text = _kind(error), _text(error)
    if (name := missing_name(error)) and (reason := elsewhere.get(name) or elsewhere.get("*")):
        kind, text = "unavailable", f"{text}; {reason}"
    innermost = frames[-1] if frames else None
    foreign = bool(innermost and innermost not in own and innermost.filename.endswith(".py"))
    if kind == "raised" and innermost and re.match(r"raise|assert", innermost.line or ""):
        kind = "raised" if foreign and "numpy" in innermost.filename else "refused"
    passed = frames[frames.index(own[-1]) + 1 :] if own else []
    return {
        "message": text.strip(": ")[:500],
        "kind": kind,
        "exception": type(error).__name__,
        "unknown": missing_name(error) or _missing_attribute(error),
        "in_library": any(re.search(r"pandas|sklearn|scipy", frame.filename) for frame in passed),
        "stack": [[frame.filename, frame.lineno] for frame in own[-20:]],
    }


def missing_name(error: BaseException) -> str:
    is_global = type(error) is NameError
    return "".join(re.findall(r"name '(\w+)'", str(error))[:1]) if is_global else ""


def _missing_attribute(error: BaseException) -> str:
    """That None lacks an attribute is no fault of the name."""
    found = re.match(r"(?!'NoneType').* has no attribute '(\w+)'", str(error))
    return found[1] if found and isinstance(error, AttributeError) else ""


def _text(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"it needs {error.name}, which is not installed (--python picks an environment)"
    if isinstance(error, FileNotFoundError):
        # NumPy names the file only in its message.
        path = str(error.filename or re.sub(r" not found\.$", "", str(error)))
        return f"it needs {re.split(r'[/]', path.replace(chr(92), '/'))[-1]}, which is missing"
    cause = getattr(error, "reason", error)
    if isinstance(cause, (Unavailable, OutOfTime)) or type(cause).__name__ == "Forbidden":
        return str(cause)
    opening = str(error).strip().split("\n\n")[0]
    return f"{type(error).__name__}: {opening}"


def _kind(error: BaseException) -> str:
    """A `fault` is one that no argument could cause."""
    if is_environmental(error):
        return "unavailable"
    if isinstance(error, SystemExit):
        return "refused"
    if isinstance(error, (MemoryError, RecursionError)):
        return "fault"
    if isinstance(error, NameError):
        return "raised" if isinstance(error, UnboundLocalError) else "fault"
    lacking = re.match(r"'numpy.ndarray' object has no attribute '(\w+)'", str(error))
    if lacking and not {"torch", "pandas"} & sys.modules.keys():
        return "fault" if _is_misspelt(lacking[1], dir(np.ndarray)) else "raised"
    absent = re.match(r"module '([\w.]+)' has no attribute '(\w+)'", str(error))
    if isinstance(error, AttributeError) and absent:
        module = sys.modules.get(absent[1])
        known = [] if isinstance(module, Inert) else dir(module)
        # Any other name may have been removed.
        return "fault" if _is_misspelt(absent[2], known) else "unavailable"
    return "raised"


def _is_misspelt(name: str, known: list[str]) -> bool:
    return bool(difflib.get_close_matches(name.lower(), [one.lower() for one in known], 1, 0.85))
