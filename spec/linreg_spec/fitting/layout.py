"""How a table was saved: its encoding, its separator and where its header is."""

import csv
import difflib
import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chardet

from linreg_spec.errors import UsageError
from linreg_spec.fitting.numbers import readings

MAX_BYTES = 2**30
MAX_COLUMNS = 1_000
MAX_CELLS = 100_000_000
HEAD_BYTES = 200_000
HEADER_WITHIN_ROWS = 50
SEPARATORS = ",;\t"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]


@dataclass(frozen=True)
class Layout:
    path: Path
    encoding: str
    separator: str
    header_row: int
    """Counted from 1, as a spreadsheet does."""
    names: list[str]
    first_rows: list[list[str]]

    def column(self, name: str) -> int:
        """The position of the column that the user means by `name`."""
        exact = [i for i, own in enumerate(self.names) if own and own == name.strip()]
        found = exact or [i for i, own in enumerate(self.names) if own and _key(own) == _key(name)]
        if len(found) > 1:
            raise UsageError(f"{self.path} has {len(found)} columns named {name!r}; rename them")
        if not found:
            raise UsageError(f"{self.path} has no column {name!r}. {self._hint(name)}")
        return found[0]

    def _hint(self, name: str) -> str:
        named = {_key(own): own for own in self.names if own}
        if all(readings(own) for own in named.values()):
            return "Its first row holds no names: add a header."
        if len(named) == 1 and _key(name) in next(iter(named)):
            return "Separate its columns with commas, semicolons or tabs."
        nearest = difflib.get_close_matches(_key(name), named, n=1, cutoff=0.5)
        guess = f"Did you mean {named[nearest[0]]!r}? " if nearest else ""
        return f"{guess}Its columns: {listed([shortened(own) for own in named.values()])}."


def find_layout(path: Path, wanted: Sequence[str]) -> Layout:
    """Take the separator and the row that give the best header, one with the `wanted` names."""
    encoding, head = _read_head(path)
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
        holds_numbers = any(readings(cell) for later in below for cell in later[:MAX_COLUMNS])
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
    header, *first_rows = splits[separator][index:]
    if len(header) > MAX_COLUMNS:
        raise UsageError(f"{path} has more than the limit of {MAX_COLUMNS:,} columns")
    if _count_lines(path) * len(header) > MAX_CELLS:
        raise UsageError(f"{path} has more than the limit of {MAX_CELLS:,} cells")
    if path.stat().st_size > HEAD_BYTES:
        first_rows = first_rows[:-1]  # It may have been cut in the middle of a number.
    names = [" ".join(name.split()) for name in header]
    return Layout(path, encoding, separator, index + 1, names, first_rows)


def _read_head(path: Path) -> tuple[str, str]:
    if not path.is_file():
        raise UsageError(f"{path} is not a regular file" if path.exists() else f"no file {path}")
    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MAX_BYTES // 2**30} GiB")
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    encoding = chardet.detect(head, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise UsageError(f"{path} is not a text file, or holds control codes; save it as CSV")
    return encoding, head.decode(encoding, errors="replace")


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(2**20), b"")
        return sum(block.count(b"\n") or block.count(b"\r") for block in blocks)


def _key(name: str) -> str:
    """Names match whatever their case, spaces, underscores and character width."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold())


def shortened(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:39]}…"


def listed(items: Sequence[str], most: int = 20) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
