"""Turn a user's file, be it a notebook or Python 2, into plain Python 3 source."""

import ast
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path

from linreg_spec.errors import UsageError

SIZE_LIMIT = 50 * 2**20
_FIXES = ("print", "except", "exec", "ne", "repr", "raise", "numliterals", "tuple_params", "dict")
_FIXES_FOR_LISTS = ("map", "zip", "filter", "has_key", "long")
# Cell magics whose body is still Python.
_PYTHON_CELLS = re.compile(r"%%(time|timeit|capture|prun|writefile|file)\b")
_MAGIC = re.compile(r"^(\s*)(?:[\w, ]+=\s*)?(?:%[A-Za-z%]|![^=]|\?)|^(\s*)[\w.]+\?+\s*$")


@dataclass
class Source:
    text: str = ""
    cells: list[int] = field(default_factory=list)
    """For a notebook, the line of `text` on which each cell starts."""
    assumptions: list[str] = field(default_factory=list)
    broken_cells: list[str] = field(default_factory=list)

    def place(self, line: int) -> str:
        if not self.cells:
            return f"line {line}"
        cell = sum(start <= line for start in self.cells)
        return f"cell {cell}, line {line - self.cells[cell - 1] + 1}"

    def imports(self) -> set[str]:
        """The dotted names that it may import. A leading dot marks a relative one."""
        found = set()
        for node in ast.walk(_parse(self.text)):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                base = "." * node.level + (f"{node.module}." if node.module else "")
                found |= {base + alias.name for alias in node.names}
            elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
                found |= {str(arg.value) for arg in node.args if isinstance(arg, ast.Constant)}
        return found


def read_source(path: Path) -> Source:
    if path.stat().st_size > SIZE_LIMIT:
        raise UsageError(f"it is larger than the limit of {SIZE_LIMIT // 2**20} MiB")
    text = re.sub("\r\n?", "\n", _decode(path.read_bytes()))
    source = Source()
    if path.suffix.lower() == ".ipynb":
        _add_notebook(source, text)
        return source
    try:
        source.text = _python_3(text, source)
    except SyntaxError as error:
        line = f"line {error.lineno}: " if error.lineno else ""
        raise UsageError(f"it is not valid Python: {line}{error.msg}") from None
    return source


def _decode(data: bytes) -> str:
    import chardet

    return data.decode(chardet.detect(data)["encoding"] or "utf-8", errors="replace").lstrip(
        "\ufeff"
    )


def _add_notebook(source: Source, text: str) -> None:
    import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        cells = [(cell["cell_type"], str(cell["source"])) for cell in notebook["cells"]]
    except Exception as error:
        raise UsageError(f"it is not a valid notebook: {str(error)[:100]}") from None
    for number, (kind, cell) in enumerate(cells, 1):
        source.cells.append(source.text.count("\n") + 1)
        try:
            code = _cell(re.sub("\r\n?", "\n", cell), source) if kind == "code" else ""
        except SyntaxError as error:
            code, skipped = "", f"cell {number} is not valid Python ({error.msg}) and was skipped"
            (source.broken_cells if "def " in cell else source.assumptions).append(skipped)
        source.text += code + "\n"


def _cell(text: str, source: Source) -> str:
    """Magics and shell lines become `pass`, so that line numbers stay as the author sees them."""
    if text.lstrip().startswith("%%") and not _PYTHON_CELLS.match(text.lstrip()):
        return ""
    if not _parses(text):
        text = re.sub(r"(?m)^%pylab.*", "from pylab import *", text)
        lines = [(line, _MAGIC.match(line)) for line in text.split("\n")]
        text = "\n".join(f"{m[1] or m[2] or ''}pass" if m else line for line, m in lines)
    # Jupyter takes the indent of a cell's first line off every line.
    if indent := re.match(r"\n*([ \t]+)\S", text):
        text = re.sub(f"(?m)^{indent[1]}", "", text)
    return _python_3(text, source)


def _python_3(text: str, source: Source) -> str:
    try:
        _parse(text)
    except SyntaxError:
        if not _parses(text := _from_python_2(text)):
            raise
        source.assumptions.append("it is Python 2 and was converted; / divides as in Python 3")
    return text


def _from_python_2(text: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        from fissix.pgen2.parse import ParseError
        from fissix.pgen2.tokenize import TokenError
        from fissix.refactor import RefactoringTool

    tool = RefactoringTool([f"fissix.fixes.fix_{name}" for name in _FIXES + _FIXES_FOR_LISTS])
    try:
        return str(tool.refactor_string(text.expandtabs(8) + "\n", "source"))
    except (ParseError, TokenError, SyntaxError, RecursionError):
        return text


def _parse(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "too deeply nested", ("", 1, 1, "")) from None


def _parses(text: str) -> bool:
    try:
        _parse(text)
    except SyntaxError:
        return False
    return True
