"""The rows under a table's header, read by pandas a block at a time."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from linreg_reference.descent import Array
from linreg_spec.errors import UsageError
from linreg_spec.fitting.aggregates import Mask, Rows, unusual
from linreg_spec.fitting.layout import Layout
from linreg_spec.fitting.numbers import (
    ASK_FOR_MARK,
    UnclearNumber,
    find_decimal_mark,
    find_sign,
    is_number,
    may_be_thousands,
    read_number,
)
from linreg_spec.fitting.phrases import shortened
from linreg_spec.fitting.split_numbers import check_for_split_numbers
from linreg_spec.fitting.summaries import group_name, label_kind

BLOCK_CELLS = 500_000
SAMPLE_CELLS = 10_000
EXAMPLES = 3
MOST_GROUPINGS = 3
_PADDED = re.compile(r"0\d{2,}")
# Before 3.1 the default parser counted leading zeros among its 17 digits, and lost small numbers.
_EXACT: dict[str, Any] = (
    {"float_precision": "round_trip"}
    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
    else {}
)


@dataclass
class Column:
    """A column's numbers, with NaN wherever a cell is empty or holds something else."""

    name: str
    sign: str
    is_padded: bool
    """Whether its numbers have leading zeros, as 00417 has."""
    blocks: list[Array] = field(default_factory=list)
    text_rows: list[Rows] = field(default_factory=list)
    examples: dict[int, str] = field(default_factory=dict)
    unclear: str | None = None
    """Why a number cannot be trusted. It is an error only if the column is used."""

    def values(self) -> Array:
        return np.concatenate(self.blocks)

    def add(self, cells: "pd.Series[Any]", decimal: str | None) -> None:
        if cells.dtype.kind in "iuf":
            values = cells.to_numpy(dtype=float, copy=True)
        else:
            values = self._parse(cells, decimal)
        values[np.isinf(values)] = np.nan
        text = cells[np.isnan(values) & cells.notna().to_numpy()]
        self.blocks.append(values)
        self.text_rows.append(text.index.to_numpy())
        for row in text.drop_duplicates().index[: EXAMPLES - len(self.examples)]:
            self.examples[row] = shortened(str(text[row]))

    def doubt_thousands(self, first_cells: list[str], decimal: str) -> None:
        if not self.unclear and may_be_thousands(first_cells, values := self.values(), decimal):
            small = f"{values[np.nanargmax(values % 1 > 0)]:.3f}".replace(".", decimal)
            self.unclear = (
                f"column {self.name}: {np.nanmax(values[values % 1 == 0]):g} stands beside "
                f"{small}, whose {decimal!r} may mark thousands or decimals; {ASK_FOR_MARK}"
            )

    def _parse(self, cells: "pd.Series[Any]", decimal: str | None) -> Array:
        codes, distinct = pd.factorize(cells)
        # An empty cell has the code −1, and so takes the spare NaN at the end.
        values = np.full(len(distinct) + 1, np.nan)
        for code, cell in enumerate(distinct.tolist()):
            try:
                values[code] = read_number(str(cell), decimal, self.sign)
            except UnclearNumber as error:
                values[code] = 0  # Still a number, so that the column is not left out as text.
                self.unclear = self.unclear or (
                    f"row {cells.index[codes == code][0]}, column {self.name}: {error}"
                )
        return values[codes]


@dataclass(frozen=True)
class Body:
    columns: list[Column]
    rows: Rows
    """Numbered as in a spreadsheet."""
    labels: dict[int, str]
    """By position in `rows`: a cell, of any column, that may mark its row as a summary."""
    groupings: list[Rows]
    apart: Mask
    """The few rows that follow an empty one, or leave empty a cell that the others fill."""


def read_body(layout: Layout, positions: Sequence[int], given_decimal: str | None) -> Body:
    check_for_split_numbers(layout)
    first_rows = layout.first_rows[: SAMPLE_CELLS // len(positions)]
    samples = [[row[i] for row in first_rows if i < len(row)] for i in positions]
    decimal = given_decimal or find_decimal_mark(chain(*samples), layout.separator)
    columns = [
        Column(layout.names[i], find_sign(sample), any(map(_PADDED.fullmatch, sample)))
        for i, sample in zip(positions, samples, strict=True)
    ]
    rows, lacking, labels = [], [], dict[int, str]()
    for block in read_blocks(layout, decimal):
        if len(block):
            for column, position in zip(columns, positions, strict=True):
                column.add(block[position], decimal)
            rows.append(block.index.to_numpy())
            lacking.append(unusual(block.isna().to_numpy()))
            labels |= _cells_where(block, label_kind)
    if not rows:
        raise UsageError(f"{layout.path} has a header and no rows")
    if decimal and not given_decimal:
        for column, sample in zip(columns, samples, strict=True):
            column.doubt_thousands(sample, decimal)
    numbers = np.concatenate(rows)
    groupings = (
        list(islice(_groupings(block), MOST_GROUPINGS)) if len(block) == len(numbers) else []
    )
    places = np.searchsorted(numbers, list(labels)).tolist()
    apart = np.concatenate(lacking) | unusual(np.diff(numbers, prepend=numbers[0])[:, None] > 1)
    return Body(columns, numbers, dict(zip(places, labels.values(), strict=True)), groupings, apart)


def _groupings(block: pd.DataFrame) -> Iterator[Rows]:
    """For each column that names groups whose rows lie apart, the order that joins them."""
    for _, cells in block.select_dtypes(exclude=["number", "bool"]).items():
        codes, distinct = pd.factorize(cells.fillna("").astype(str))
        if len(distinct) <= min(0.8 * len(cells), SAMPLE_CELLS):
            groups = pd.factorize(distinct.map(group_name))[0][codes]
            if np.any(np.diff(groups) < 0) and not is_number(distinct[0]):
                yield np.argsort(groups, kind="stable")


def _cells_where(block: pd.DataFrame, holds: Callable[[str], object]) -> dict[int, str]:
    """By row, a cell of text for which something `holds`."""
    found: dict[int, str] = {}
    for _, cells in block.select_dtypes(exclude=["number", "bool"]).items():
        if chosen := [cell for cell in cells.dropna().unique().tolist() if holds(str(cell))]:
            cells = cells[cells.isin(chosen)]
            found = dict(zip(cells.index.tolist(), cells.tolist(), strict=True)) | found
    return found


def read_blocks(
    layout: Layout, decimal: str | None = None, *, as_text: bool = False
) -> Iterator[pd.DataFrame]:
    """The rows that are not empty, indexed by row number, with a column for each position."""
    width = len(layout.names)
    with layout.open() as file:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", pd.errors.ParserWarning)
                blocks = pd.read_csv(
                    file,
                    sep=layout.separator,
                    # With no known mark, pandas reads whole numbers only and leaves the rest to us.
                    decimal=decimal or "\x01",
                    dtype=str if as_text else None,
                    skiprows=layout.header_row,
                    # pandas drops surplus cells at the start of a block; a spare column shows them.
                    names=list(range(width + 1)),
                    index_col=False,
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    keep_default_na=False,
                    na_values=[""],
                    chunksize=BLOCK_CELLS // width,
                    low_memory=False,
                    **_EXACT,
                )
                for block in blocks:
                    block.index += layout.header_row + 1
                    _check_separators(layout, block)
                    yield block.iloc[~block.index.isin(layout.skipped), :width].dropna(how="all")
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise UsageError(
                f"{layout.path} has an unclosed quote, such as a ditto mark, or a row with more "
                f"cells than the {width} of its header, as an unquoted 1,210 makes "
                f"({str(error).strip()})"
            ) from None


def _check_separators(layout: Layout, block: pd.DataFrame) -> None:
    if joined := _cells_where(block, lambda cell: _hides_separators(cell, layout)):
        raise UsageError(
            f'{layout.path}, row {min(joined)}: a ditto mark or a stray quote (") joins what '
            "follows it into one cell; write out the value that it stands for"
        )
    width = len(layout.names)
    surplus = block[width].dropna()
    if len(surplus):
        raise UsageError(
            f"{layout.path}, row {surplus.index[0]}: more cells than the {width} of the header; "
            f"a value that holds {layout.separator!r} needs quotes, even as a thousands mark"
        )


def _hides_separators(cell: str, layout: Layout) -> bool:
    """Two ditto marks, or other stray quotes, make one cell of all that is between them."""
    mark = layout.separator
    if layout.sheet or "\n" not in cell:
        return not layout.sheet and cell == mark
    numbers = sum(map(is_number, re.split(f"[\n{mark}]", cell)))
    is_rows = numbers > 1 and cell.count(mark) >= (len(layout.names) - 1) * cell.count("\n")
    return is_rows or (numbers > 0 and (cell[0] == mark or (cell[0], cell[-1]) == ("\n", mark)))
