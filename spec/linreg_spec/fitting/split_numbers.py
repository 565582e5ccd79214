"""Find an unquoted 1,210 whose comma was taken for a separator."""

import csv
import re
import statistics
from itertools import islice

from linreg_spec.errors import UsageError
from linreg_spec.fitting.layout import Layout
from linreg_spec.fitting.numbers import is_number, magnitude

_SPLIT_NUMBER = re.compile(r"\D{0,4}([1-9]\d{0,2}),(\d{3})(?:\.\d+)?\D{0,4}")
_TAIL = re.compile(r"\d{3}(?:\.\d+)?\D{0,4}")
_REMARKS = re.compile(r"|.*(?:notes?|comments?|remarks?|description|details|info|memo)\W*", re.I)
_CODES = re.compile(r".*(?:id|code|no|nr|number|zip)\W*", re.I)


def check_for_split_numbers(layout: Layout) -> None:
    """An unquoted 1,210 moves the rest of its row along, unseen if the last column has room."""
    if layout.sheet or layout.separator != ",":
        return
    rows = _rows_to_compare(layout)
    for j in reversed(range(min(max(map(len, rows.values()), default=0), len(layout.names)) - 1)):
        if number := _split_row(rows, j, layout.names):
            raise UsageError(
                f"{layout.path}, row {number}, column {layout.names[j]}: "
                f"{','.join(rows[number][j : j + 2]).strip()} looks like one number that its "
                "unquoted thousands comma has split across two cells; "
                "write such numbers without commas, or in quotes"
            )


def _rows_to_compare(layout: Layout) -> dict[int, list[str]]:
    """The first rows, and later ones that reach further, each cut off after its last number."""
    first = enumerate(layout.first_rows, layout.header_row + 1)
    rows = {number: row[:end] for number, row in first if (end := _end_of_numbers(row))}
    end, last = max(map(len, rows.values()), default=0), len(layout.names) - 1
    has_room = end <= last and not all(any(row[last:]) for row in layout.first_rows)
    if rows and has_room and not layout.is_all_seen:
        with layout.open() as file:
            later = enumerate(csv.reader(file, skipinitialspace=True), 1)
            longer = (
                (number, row[: _end_of_numbers(row)])
                for number, row in islice(later, layout.header_row, None)
                if any(cell[:1].isdigit() for cell in row[end:]) and _end_of_numbers(row) > end
            )
            rows.update(islice(longer, 100))
    return rows


def _split_row(rows: dict[int, list[str]], j: int, names: list[str]) -> int | None:
    """A row whose cells `j` and `j + 1` are the head and the tail of one number, as 1 and 210."""
    end = max(map(len, rows.values()))
    long = [number for number, row in rows.items() if len(row) == end]
    pairs = {n: _SPLIT_NUMBER.fullmatch(",".join(rows[n][j : j + 2]).strip()) for n in long}
    if not (split := {number: pair for number, pair in pairs.items() if pair}):
        return None
    explains_long_rows = len(split) >= 0.8 * len(long)
    has_zeros = any(pair[2][0] == "0" for pair in split.values())
    if (
        explains_long_rows
        and has_zeros
        and end == len(names)
        and not _CODES.fullmatch(names[j + 1])
    ):
        return min(split)
    sizes = {n: size for n, row in rows.items() if j < len(row) and (size := magnitude(row[j]))}
    unmoved = [size for number, size in sizes.items() if len(rows[number]) < end]
    if not unmoved:
        last_filled = names[min(end, len(names)) - 1]
        return min(split) if explains_long_rows and _REMARKS.fullmatch(last_filled) else None
    usual = statistics.median(unmoved)
    heads = {n: head for n, pair in split.items() if 10 * (head := int(pair[1])) < usual}
    if not heads:
        return None
    others = [number for number in sizes if number not in heads]
    least, most = (pick(sizes[number] for number in others) for pick in (min, max))
    signs = [
        explains_long_rows and 2 * len(heads) > len(split),
        # The heads are far below the rest of their column, and the joined numbers would not be.
        30 * max(heads.values()) < least and 100 * min(heads.values()) < most,
        # The tails are unlike the rest of theirs.
        2 * sum(bool(_TAIL.fullmatch("".join(rows[n][j + 1 : j + 2]))) for n in others)
        < len(others),
    ]
    is_longer = 2 * len(unmoved) > len(others)
    return min(heads) if sum(signs) > 1 or (signs[1] and is_longer) else None


def _end_of_numbers(row: list[str]) -> int:
    return next((j for j in range(len(row), 0, -1) if is_number(row[j - 1])), 0)
