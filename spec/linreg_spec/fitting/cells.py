"""The rows under a table's header, read by pandas a block at a time."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linreg_reference.descent import Array
from linreg_spec.errors import UsageError
from linreg_spec.fitting.layout import Layout, shortened
from linreg_spec.fitting.numbers import UnclearNumber, find_decimal_mark, read_number

BLOCK_CELLS = 500_000
SAMPLE_CELLS = 10_000
EXAMPLES = 3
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
    blocks: list[Array] = field(default_factory=list)
    text_rows: list[NDArray[np.int64]] = field(default_factory=list)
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

    def _parse(self, cells: "pd.Series[Any]", decimal: str | None) -> Array:
        codes, distinct = pd.factorize(cells)
        # An empty cell has the code −1, and so takes the spare NaN at the end.
        values = np.full(len(distinct) + 1, np.nan)
        for code, cell in enumerate(distinct.tolist()):
            try:
                values[code] = read_number(str(cell), decimal)
            except UnclearNumber as error:
                values[code] = 0  # Still a number, so that the column is not left out as text.
                self.unclear = self.unclear or (
                    f"row {cells.index[codes == code][0]}, column {self.name}: {error}"
                )
        return values[codes]


def decimal_mark(layout: Layout, positions: Sequence[int]) -> str | None:
    rows = layout.first_rows[: SAMPLE_CELLS // len(positions)]
    cells = (row[i] for row in rows for i in positions if i < len(row))
    return find_decimal_mark(cells, layout.separator)


def read_blocks(
    layout: Layout, decimal: str | None = None, *, as_text: bool = False
) -> Iterator[pd.DataFrame]:
    """The rows that are not empty, indexed by row number, with a column for each position."""
    width = len(layout.names)
    with layout.path.open(encoding=layout.encoding, errors="replace") as file:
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
                    _check_width(layout, block)
                    yield block.iloc[:, :width].dropna(how="all")
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise UsageError(
                f"{layout.path} has an unclosed quote, or a row with more cells than the "
                f"{width} of its header ({str(error).strip()})"
            ) from None


def _check_width(layout: Layout, block: pd.DataFrame) -> None:
    width = len(layout.names)
    surplus = block[width].dropna()
    if len(surplus):
        raise UsageError(
            f"{layout.path}, row {surplus.index[0]}: more cells than the {width} of the header; "
            f"a value that holds {layout.separator!r} needs quotes"
        )
