"""How a table was saved: its sheet or encoding, its separator and where its header is."""

import csv
import difflib
import io
import re
import statistics
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TextIO

import pandas as pd

from linreg_spec.decoding import encoding_of
from linreg_spec.errors import UsageError
from linreg_spec.fitting.numbers import is_number, magnitude
from linreg_spec.fitting.phrases import counted, listed, shortened

MAX_BYTES = 2**30
MAX_WORKBOOK_BYTES = 50 * 2**20
MAX_COLUMNS = 1_000
MAX_CELLS = 100_000_000
HEAD_LENGTH = 200_000
HEADER_WITHIN_ROWS = 50
SEPARATORS = ",;\t"
# A zip archive (.xlsx, .ods), and the container of the older .xls.
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Digits and separators are the same in every code page, and would drown a table's few letters.
_BLANK_FIGURES = bytes.maketrans(bytes([*b"\r\n", *range(ord(" "), ord("@"))]), b"\t" * 34)


@dataclass(frozen=True)
class Layout:
    path: Path
    encoding: str
    separator: str
    header_row: int
    """Counted from 1, as a spreadsheet does."""
    names: list[str]
    first_rows: list[list[str]]
    is_all_seen: bool
    """Whether `first_rows` are all that there are."""
    skipped: list[int]
    """The rows that only number the columns."""
    notes: list[str]
    sheet: bytes | None = None
    """From a workbook, as CSV."""

    def open(self) -> TextIO:
        source = self.path.open("rb") if self.sheet is None else io.BytesIO(self.sheet)
        return io.TextIOWrapper(source, self.encoding, errors="replace")

    def has(self, name: str) -> bool:
        return _key(name) in map(_key, self.names)

    def twins(self, name: str) -> list[str]:
        """The other names that differ from it only as `column` lets a name differ."""
        return [own for own in self.names if own != name and _key(own) == _key(name)]

    def column(self, name: str) -> int:
        """The position of the column that the user means by `name`."""
        exact = [i for i, own in enumerate(self.names) if own and own == name.strip()]
        found = exact or [i for i, own in enumerate(self.names) if own and _key(own) == _key(name)]
        if len(found) > 1:
            names = " or ".join(dict.fromkeys(repr(self.names[i]) for i in found))
            raise UsageError(f"{self.path} has {len(found)} columns named {names}; rename them")
        if not found:
            raise UsageError(f"{self.path} has no column {name!r}. {self._hint(name)}")
        return found[0]

    def _hint(self, name: str) -> str:
        named = {_key(own): own for own in self.names if own}
        if all(map(is_number, named.values())):
            return "Its first row holds no names: add a header."
        if len(named) == 1 and _key(name) in next(iter(named)):
            return "Separate its columns with commas, semicolons or tabs."
        nearest = difflib.get_close_matches(_key(name), named, n=1, cutoff=0.5)
        guess = f"Did you mean {named[nearest[0]]!r}? " if nearest else ""
        columns = f"{guess}Its columns: {listed([shortened(own) for own in named.values()])}."
        return " ".join([columns, *self.notes])


def find_layout(path: Path, wanted: Sequence[str], decimal: str | None) -> Layout:
    """Of a workbook, take the first sheet with most of the `wanted` names."""
    if not path.is_file():
        raise UsageError(f"{path} is not a regular file" if path.exists() else f"no file {path}")
    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MAX_BYTES // 2**30} GiB")
    data = path.read_bytes()
    if not data.startswith(_WORKBOOK_SIGNATURES):
        encoding = encoding_of(data.translate(_BLANK_FIGURES), str(path))
        return _text_layout(path, data, encoding, wanted)
    sheets = {
        title: replace(_text_layout(path, sheet, "utf-8", wanted), sheet=sheet)
        for title, sheet in _sheets_as_csv(data, str(path), decimal or ".").items()
        if sheet.strip()
    }
    if not sheets:
        raise UsageError(f"{path} is empty")
    title = max(sheets, key=lambda title: sum(map(sheets[title].has, wanted)))
    if others := [repr(other) for other in sheets if other != title]:
        sheets[title].notes.insert(0, f"Read the sheet {title!r}, and not {listed(others)}.")
    return sheets[title]


def _sheets_as_csv(data: bytes, name: str, decimal: str) -> dict[str, bytes]:
    """So that one reader serves both kinds of file.

    Numbers are written with `decimal`, the mark that those stored as text are read with.
    """
    from python_calamine import CalamineError

    if len(data) > MAX_WORKBOOK_BYTES:
        raise UsageError(
            f"{name} is larger than a workbook's limit of {MAX_WORKBOOK_BYTES >> 20} MiB"
        )
    try:
        sheets = pd.read_excel(
            io.BytesIO(data), None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except (CalamineError, ValueError, OverflowError) as error:
        raise UsageError(f"{name} is not a workbook that can be read: {error}") from None

    def text(cell: object) -> str:
        if not isinstance(cell, float):
            return str(cell)
        # With a fourth decimal, it cannot be taken for thousands.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell)).replace(".", decimal)

    return {
        title: sheet.map(text).to_csv(header=False, index=False).encode()
        for title, sheet in sheets.items()
    }


def _text_layout(path: Path, data: bytes, encoding: str, wanted: Sequence[str]) -> Layout:
    head = io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace").read(HEAD_LENGTH)
    separator, header_row, (header, *rows) = _find_header(path, head, wanted)
    if len(header) > MAX_COLUMNS:
        raise UsageError(f"{path} has more than the limit of {MAX_COLUMNS:,} columns")
    if (data.count(b"\n") or data.count(b"\r")) * len(header) > MAX_CELLS:
        raise UsageError(f"{path} has more than the limit of {MAX_CELLS:,} cells")
    if not (is_all_seen := len(head) < HEAD_LENGTH):
        rows = rows[:-1]  # It may have been cut in the middle of a number.
    names = [" ".join(name.split()) for name in header]
    notes = (
        [f"Skipped {counted(header_row - 1, 'row')} above the header."] if header_row > 1 else []
    )
    counting = _counting_row(rows)
    skipped = [number for number, row in enumerate(rows, header_row + 1) if row == counting]
    rows = [[] if row == counting else row for row in rows]
    if skipped:
        notes.append(f"Skipped row {listed(list(map(str, skipped)))}, which numbers the columns.")
    if not (encoding.lower().startswith("utf") or data.isascii()):
        notes.append(f"Read it as {encoding}; if its text looks garbled, save it as UTF-8.")
    return Layout(path, encoding, separator, header_row, names, rows, is_all_seen, skipped, notes)


def _find_header(path: Path, head: str, wanted: Sequence[str]) -> tuple[str, int, list[list[str]]]:
    """The separator and the row that best give the `wanted` names, and the rows from there on."""
    try:
        splits = {
            separator: list(
                csv.reader(
                    io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True
                )
            )
            for separator in SEPARATORS
        }
    except csv.Error as error:
        raise UsageError(f"{path} has an unclosed quote or an overlong cell: {error}") from None
    keys = {_key(name) for name in wanted}

    def merit(choice: tuple[str, int]) -> tuple[int, bool, int]:
        separator, index = choice
        row, *below = splits[separator][index : index + 4]
        holds_numbers = any(is_number(cell) for later in below for cell in later[:MAX_COLUMNS])
        words = sum(any(letter.isalpha() for letter in cell) for cell in row)
        return len(keys.intersection(map(_key, row))), holds_numbers, words

    choices = [
        (separator, index)
        for separator, rows in splits.items()
        for index, row in enumerate(islice(rows, HEADER_WITHIN_ROWS))
        if any(cell.strip() for cell in row)
    ]
    if not choices:
        raise UsageError(f"{path} is empty, or its first {HEADER_WITHIN_ROWS} rows are")
    separator, index = max(choices, key=merit)
    return separator, index + 1, splits[separator][index:]


def _counting_row(rows: list[list[str]]) -> list[str] | None:
    """Forms put 1, 2, 3, 4 under the header. Data that begins so fits its columns."""
    first = next((row for row in rows[:3] if sum(map(is_number, row)) > 1), [])
    cells = {j: cell.strip() for j, cell in enumerate(first) if is_number(cell)}
    if not cells or any(cell.strip("()") != str(i) for i, cell in enumerate(cells.values(), 1)):
        return None
    below = [row for row in rows[rows.index(first) : HEADER_WITHIN_ROWS] if row != first]

    def is_foreign(j: int) -> bool:
        filled = [row[j] for row in below if j < len(row) and row[j].strip()]
        sizes = [size for cell in filled if (size := magnitude(cell)) is not None]
        if not sizes or "(" in cells[j]:
            return bool(filled)
        # The longer the count, the less likely it is data.
        return (min(sizes) if len(cells) < 4 else statistics.median(sizes[:5])) > 10 * len(cells)

    return first if len(below) > 2 and any(map(is_foreign, cells)) else None


def _key(name: str) -> str:
    """Names match whatever their case, spaces, underscores and character width."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold())
