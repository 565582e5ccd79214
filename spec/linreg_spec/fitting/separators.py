"""Separators that were not meant as such, and those that a stray quote has hidden."""

import csv
import re
import statistics
from itertools import islice

from linreg_spec.errors import UsageError
from linreg_spec.fitting.layout import Layout
from linreg_spec.fitting.numbers import is_number, readings, split_sign

_SPLIT_NUMBER = re.compile(r"\D{0,4}([1-9]\d{0,2}),(\d{3})(?:\.\d+)?\D{0,4}")
_FOR_REMARKS = re.compile(
    r"|.*(?:notes?|comments?|remarks?|description|details|info|memo)\W*", re.I
)
_FOR_CODES = re.compile(r".*(?:id|code|no|nr|number|zip)\W*", re.I)


def hides_separators(cell: str, layout: Layout) -> bool:
    """Two ditto marks, or other stray quotes, make one cell of all that is between them."""
    mark = layout.separator
    if layout.sheet or "\n" not in cell:
        return not layout.sheet and cell == mark
    numbers = sum(map(is_number, re.split(f"[\n{mark}]", cell)))
    is_rows = numbers > 1 and cell.count(mark) >= (len(layout.names) - 1) * cell.count("\n")
    return is_rows or (numbers > 0 and (cell[0] == mark or (cell[0], cell[-1]) == ("\n", mark)))


def check_for_split_numbers(layout: Layout) -> None:
    """An unquoted 1,210 moves the rest of its row along, unseen if the last column has room."""
    rows = dict(enumerate(layout.first_rows, layout.header_row + 1))
    ends = {number: end for number, row in rows.items() if (end := _end_of_numbers(row))}
    if layout.sheet or layout.separator != "," or not ends:
        return
    end = max(ends.values())
    last = len(layout.names) - 1
    if end <= last and not layout.is_all_seen and not all(any(row[last:]) for row in rows.values()):
        with layout.open() as file:
            later = enumerate(csv.reader(file, skipinitialspace=True), 1)
            longer = (
                (number, row)
                for number, row in islice(later, layout.header_row, None)
                if any(cell[:1].isdigit() for cell in row[end:]) and _end_of_numbers(row) > end
            )
            for number, row in islice(longer, 100):
                rows[number], ends[number] = row, _end_of_numbers(row)
        end = max(ends.values())
    long = [number for number in ends if ends[number] == end]
    short = [rows[number] for number in ends if ends[number] < end]
    for j in reversed(range(min(end - 1, last))):
        pairs = {n: _SPLIT_NUMBER.fullmatch(",".join(rows[n][j : j + 2]).strip()) for n in long}
        split = {number: pair for number, pair in pairs.items() if pair}
        if len(split) < 0.8 * len(long):
            continue
        # Where nothing has moved, the column holds whole numbers, such as 980 beside the 1.
        unmoved = (split_sign(row[j])[1] for row in short if j < len(row))
        whole = [abs(value) for cell in unmoved for value in readings(cell).values() if value]
        heads = statistics.median(int(pair[1]) for pair in split.values())
        if (
            statistics.median(whole) > 10 * heads
            if whole
            else _FOR_REMARKS.fullmatch(layout.names[min(end - 1, last)])
        ) or (
            end - 1 == last
            and any(pair[2][0] == "0" for pair in split.values())
            and not _FOR_CODES.fullmatch(layout.names[j + 1])
        ):
            number, pair = next(iter(split.items()))
            raise UsageError(
                f"{layout.path}, row {number}, column {layout.names[j]}: {pair[0]} looks like one "
                "number that its unquoted thousands comma has split across two cells; "
                "write such numbers without commas, or in quotes"
            )


def _end_of_numbers(row: list[str]) -> int:
    return next((j for j in range(len(row), 0, -1) if is_number(row[j - 1])), 0)
