"""The one reader of users' tables. Whatever it leaves out, it says so."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linreg_reference.descent import Array
from linreg_spec.errors import UsageError
from linreg_spec.fitting.cells import EXAMPLES, Column, decimal_mark, read_blocks
from linreg_spec.fitting.layout import Layout, counted, find_layout, listed

MAX_FEATURES = 200
_SUMMARY_LABEL = re.compile(r"(grand )?totals?|sum|summe|gesamt|合计|总计", re.IGNORECASE)

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Dataset:
    X: Array
    y: Array
    features: list[str]
    target: str
    notes: list[str]
    rows_dropped: int = 0


@dataclass(frozen=True)
class NewRows:
    """Rows to predict. `X` has NaN where a feature is not a number."""

    X: Array
    positions: list[int]
    names: list[str]
    cells: pd.DataFrame
    notes: list[str]


def read_dataset(
    path: Path, target: str, features: Sequence[str] | None = None, decimal: str | None = None
) -> Dataset:
    """Without `features`, take every other column in which most rows hold a number."""
    layout = find_layout(path, [target, *(features or [])])
    target_at = layout.column(target)
    if features is None:
        positions = [i for i in range(len(layout.names)) if i != target_at]
    else:
        positions = _positions(layout, features, target_at)
    columns, rows, last_row = _read_columns(layout, [*positions, target_at], decimal)
    *chosen, target_column = columns
    notes = _title_note(layout)
    if features is None:
        chosen = _choose_features(layout, chosen, len(rows), notes)
    used = [*chosen, target_column]
    values = _stack(layout, used)
    keep = np.ones(len(rows), dtype=bool)
    if _ends_in_summary(values, last_row):
        keep[-1] = False
        notes.append(f"Dropped row {rows[-1]}, the last: it sums up the others.")
    notes += [f"Dropped {reason}." for reason in _strike_rows(used, values, rows, keep)]
    if keep.sum() < 2:
        found = f"{path} has {counted(int(keep.sum()), 'usable row')}, and a fit needs at least 2."
        raise UsageError(" ".join([found, *notes]))
    if not keep.all():
        values = np.asfortranarray(values[keep])
    names = [column.name for column in chosen]
    dropped = len(rows) - len(values)
    return Dataset(values[:, :-1], values[:, -1], names, target_column.name, notes, dropped)


def read_new_rows(path: Path, features: Sequence[str], decimal: str | None = None) -> NewRows:
    layout = find_layout(path, features)
    positions = _positions(layout, features)
    columns, rows, last_row = _read_columns(layout, positions, decimal)
    X = _stack(layout, columns)
    reasons = _strike_rows(columns, X, rows, np.ones(len(rows), dtype=bool))
    notes = _title_note(layout) + [f"No prediction for {reason}." for reason in reasons]
    if _ends_in_summary(X, last_row):
        X[-1] = np.nan
        notes.append(f"No prediction for row {rows[-1]}, the last: it sums up the others.")
    cells = pd.concat(read_blocks(layout, as_text=True)).fillna("")
    return NewRows(X, positions, layout.names, cells, notes)


def _positions(layout: Layout, features: Sequence[str], target_at: int | None = None) -> list[int]:
    _check_feature_count(len(features))
    positions = [layout.column(name) for name in features]
    for position in positions:
        if position == target_at:
            raise UsageError(f"{layout.names[position]} is the target, so it cannot be a feature")
        if positions.count(position) > 1:
            raise UsageError(f"the feature {layout.names[position]} is given twice")
    return positions


def _check_feature_count(count: int) -> None:
    if not 1 <= count <= MAX_FEATURES:
        raise UsageError(f"{count} features: name from 1 to {MAX_FEATURES} with --features")


def _read_columns(
    layout: Layout, positions: Sequence[int], decimal: str | None
) -> tuple[list[Column], Rows, list[str]]:
    """The columns at `positions`, the numbers of their rows, and the last row's cells."""
    decimal = decimal or decimal_mark(layout, positions)
    columns = [Column(layout.names[i]) for i in positions]
    rows, last_row = [], []
    for block in read_blocks(layout, decimal):
        if len(block):
            for column, position in zip(columns, positions, strict=True):
                column.add(block[position], decimal)
            rows.append(block.index.to_numpy())
            last_row = [str(cell) for cell in block.iloc[-1]]
    if not rows:
        raise UsageError(f"{layout.path} has a header and no rows")
    return columns, np.concatenate(rows), last_row


def _title_note(layout: Layout) -> list[str]:
    if layout.header_row == 1:
        return []
    return [f"Skipped {counted(layout.header_row - 1, 'row')} above the header."]


def _choose_features(
    layout: Layout, columns: list[Column], row_count: int, notes: list[str]
) -> list[Column]:
    chosen, left = [], []
    for column in columns:
        numbers = int(np.isfinite(column.values()).sum())
        if not column.name:
            left += ["a column with no name"] if numbers or column.examples else []
        elif numbers > row_count / 2:
            chosen.append(column)
        elif column.examples:
            left.append(f"{column.name} (text such as {next(iter(column.examples.values()))!r})")
        else:
            left.append(f"{column.name} (empty in {counted(row_count - numbers, 'row')})")
    left_note = [f"Left out {', '.join(left)}."] if left else []
    if not chosen:
        problem = f"{layout.path} has no column of numbers to use as a feature."
        raise UsageError(" ".join([problem, *left_note]))
    names = [column.name for column in chosen]
    _positions(layout, names)  # Refuses too many, and two of one name.
    notes += [f"Took as features {', '.join(names)}.", *left_note]
    return chosen


def _stack(layout: Layout, columns: list[Column]) -> Array:
    values = np.empty((sum(map(len, columns[0].blocks)), len(columns)), order="F")
    for j, column in enumerate(columns):
        if column.unclear:
            raise UsageError(f"{layout.path}, {column.unclear}")
        values[:, j] = column.values()
        column.blocks.clear()
    return values


def _ends_in_summary(values: Array, last_row: list[str]) -> bool:
    """The last row is labelled as a total, or is the sum of the others in every column."""
    if any(_SUMMARY_LABEL.fullmatch(cell.strip(" :：")) for cell in last_row):
        return True
    # In a few rows, as in 1, 2, 3, or with a value that stands alone, such a sum is chance.
    with np.errstate(over="ignore", invalid="ignore"):
        return all(
            np.count_nonzero(column) > 4
            and np.isclose(np.nansum(column[:-1]), column[-1], rtol=1e-9, atol=0)
            for column in values.T
        )


def _strike_rows(columns: list[Column], values: Array, rows: Rows, keep: Mask) -> list[str]:
    """Clear `keep` where a number is missing, and give the reasons. A row counts once."""
    reasons = []
    for column, numbers in zip(columns, values.T, strict=True):
        missing = rows[keep & np.isnan(numbers)]
        keep &= ~np.isnan(numbers)
        is_text = np.isin(missing, np.concatenate(column.text_rows))
        for problem, found in ("not a number", missing[is_text]), ("empty", missing[~is_text]):
            if len(found):
                texts = dict.fromkeys(repr(t) for row, t in column.examples.items() if row in found)
                such_as = f", such as {', '.join(texts)}" if texts else ""
                where = listed([str(row) for row in found[:EXAMPLES]])
                more = ", …" if len(found) > EXAMPLES else ""
                reasons.append(
                    f"{counted(len(found), 'row')} where {column.name} is {problem}{such_as} "
                    f"(row{'s' * (len(found) > 1)} {where}{more})"
                )
    return reasons
