"""A user's file as cells of text, each in every reading that might make it Python 3.

The worker picks the reading, since only the interpreter that runs the code knows its syntax.
"""

import ast
import json
import re
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from linreg_spec.decoding import encoding_of
from linreg_spec.errors import UsageError
from linreg_spec.worker.wire import Message

SIZE_LIMIT = 50 * 2**20
_FIXES = ("print", "except", "exec", "ne", "repr", "raise", "numliterals", "tuple_params", "dict")
_FIXES_FOR_LISTS = ("map", "zip", "filter", "has_key", "long")
_MAGIC = re.compile(r"(?m)^( *)get_ipython\(\)\.run_(line|cell)_magic(\(.*\))$")
_NOTEBOOK = re.compile(r'\s*\{\s*"(cells|metadata|nbformat)":')
_NAMED = re.compile(
    r"""(?:import_module\(|%run +(?:-\w+ +)?)['"]?(?:\./)?([\w./-]+?)(?:\.py|\.ipynb)?['"\s]"""
)
# The line magics whose argument is a statement, and the cell magics whose body is not Python.
_TIMERS = ("time", "timeit", "prun", "memit")
_OTHER_LANGUAGES = r"bash|sh|shell|script|html|HTML|javascript|js|latex|markdown|svg|sql|R|cmd"


@dataclass(frozen=True)
class Reading:
    text: str
    python_2: bool = False


@dataclass
class Source:
    cells: list[list[Reading]] = field(default_factory=list)
    notebook: bool = False
    python_2: bool = False
    """It says so itself."""

    def request(self) -> Message:
        return {"python_2": self.python_2, "cells": [list(map(vars, cell)) for cell in self.cells]}

    def place(self, line: int) -> str:
        cell, line = self.cell_and_line(line)
        return f"cell {cell}, line {line}" if cell else f"line {line}"

    def cell_and_line(self, line: int) -> tuple[int | None, int]:
        for number, cell in enumerate(self.cells if self.notebook else (), 1):
            if line <= (length := cell[0].text.count("\n") + 1):
                return number, line
            line -= length
        return None, line

    def searched(self) -> list[str]:
        """The folders that it names as it adds to `sys.path`."""
        text = "\n".join(cell[0].text for cell in self.cells)
        calls = re.findall(r"sys\.path\.(?:append|insert)\(.*", text)
        return ["/".join(re.findall(r"""['"]/?([\w./ -]+)['"]""", call)) for call in calls]

    def imports(self) -> set[str]:
        """The dotted names that it may import or `%run`. A leading dot marks a relative one."""
        text = "\n".join(cell[0].text for cell in self.cells)
        found = set(_NAMED.findall(text + "\n"))
        for module, names in re.findall(
            r"(?:\bfrom +([\w.]+) +)?\bimport +(\([^)]*\)|[^\n;#]+)", text
        ):
            base = module + "." * (bool(module) and not module.endswith("."))
            found |= {base + name for name in re.findall(r"(?:^|[,(])\s*([\w.*]+)", names)}
        return {name.replace("/", ".") for name in found}


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    input: str | list[str] = ""


class _Metadata(msgspec.Struct, frozen=True):
    language_info: dict[str, Any] = {}
    kernelspec: Any = ""


class _Notebook(msgspec.Struct):
    """Jupyter's format 4. Format 3 has its cells in worksheets, and their code as `input`."""

    cells: list[_Cell] = []
    worksheets: "list[_Notebook]" = []
    metadata: _Metadata = _Metadata()


def read_text(path: Path) -> str:
    if path.stat().st_size > SIZE_LIMIT:
        raise UsageError(f"it is larger than the limit of {SIZE_LIMIT // 2**20} MiB")
    data = path.read_bytes()
    return _newlines(data.decode(encoding_of(data, "it"), errors="replace"))


def read_source(path: Path) -> Source:
    text = read_text(path)
    if path.suffix.lower() == ".ipynb" or _NOTEBOOK.match(text):
        return _notebook(text)
    return Source([readings(text)], python_2=bool(re.match(r"#!.*python2", text)))


def _newlines(text: str) -> str:
    return re.sub("\r\n?", "\n", text)


def _notebook(text: str) -> Source:
    try:
        notebook = msgspec.convert(json.loads(text), _Notebook)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UsageError(f"it is not a valid notebook: {str(error)[:100]}") from None
    cells = [cell for sheet in notebook.worksheets or [notebook] for cell in sheet.cells]
    code = ["".join(cell.input or cell.source) * (cell.cell_type == "code") for cell in cells]
    about = notebook.metadata
    # An editor's template may give a version that its kernel never had.
    is_old = str(about.language_info.get("version")).startswith("2.")
    is_old &= "3" not in str(about.kernelspec)
    return Source([readings(_newlines(cell)) for cell in code], True, is_old)


def readings(text: str) -> list[Reading]:
    found = [Reading(text)]
    if not parses(text):
        found.append(Reading(_without_magics(text)))
    if not parses(found[-1].text):
        found.append(Reading(_from_python_2(found[-1].text), python_2=True))
    return found


def _without_magics(text: str) -> str:
    """What IPython makes of it, with the Python inside its magics brought out again."""
    from IPython.core.inputtransformer2 import TransformerManager

    def unwrapped(found: re.Match[str]) -> str:
        name, argument, *body = ast.literal_eval(found[3])
        if body:
            return "" if re.fullmatch(_OTHER_LANGUAGES, name) else "\n" + _without_magics(body[0])
        if name == "pylab":
            return f"{found[1]}from pylab import *"
        statement = re.sub(r"^(-\w+ *\d* +)*", "", argument)
        return found[1] + statement if name in _TIMERS and statement else found[0]

    # IPython drops blank lines at the top, which would shift the author's line numbers.
    blank = re.match(r"(?:[ \t]*\n)*", text)
    try:
        transformed = TransformerManager().transform_cell(text)  # type: ignore[no-untyped-call]
    except (SyntaxError, ValueError, RuntimeError, AssertionError):
        return text
    return "\n" * (blank[0].count("\n") if blank else 0) + _MAGIC.sub(unwrapped, transformed)


def _from_python_2(text: str) -> str:
    # It keeps its grammar in the user's cache, and gives up if that is read-only.
    with warnings.catch_warnings(action="ignore"), tempfile.TemporaryDirectory() as folder:
        import fissix

        fissix.CACHE_DIR = Path(folder)
        from fissix.pgen2.parse import ParseError
        from fissix.pgen2.tokenize import TokenError
        from fissix.refactor import RefactoringTool

    tool = RefactoringTool([f"fissix.fixes.fix_{name}" for name in _FIXES + _FIXES_FOR_LISTS])
    try:
        return str(tool.refactor_string(text.expandtabs(8) + "\n", "source"))
    except (ParseError, TokenError, SyntaxError, RecursionError):
        return text


def parses(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
