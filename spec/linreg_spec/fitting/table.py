"""The one reader of users' tables. Whatever it leaves out, it says so."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from linreg_reference.descent import Array
from linreg_spec.errors import UsageError
from linreg_spec.fitting.aggregates import Mask, Rows
from linreg_spec.fitting.cells import EXAMPLES, Body, Column, read_blocks, read_body
from linreg_spec.fitting.identifiers import is_date, is_identifier, is_serial, is_unnamed
from linreg_spec.fitting.layout import Layout, find_layout
from linreg_spec.fitting.phrases import counted, shortened
from linreg_spec.fitting.summaries import find_summaries, sums_up_columns

MAX_FEATURES = 200


@dataclass(frozen=True)
class Dataset:
    X: Array
    y: Array
    features: list[str]
    target: str
    notes: list[str]
    rows_dropped: int = 0
    all_names: Sequence[str] = ()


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
    """Without `features`, take every other column that measures something in most rows."""
    layout = find_layout(path, [target, *(features or [])], decimal)
    target_at = layout.column(target)
    if features is None:
        positions = [i for i in range(len(layout.names)) if i != target_at]
    else:
        positions = _positions(layout, features, target_at)
    body = read_body(layout, [*positions, target_at], decimal)
    *chosen, target_column = body.columns
    left: list[str] = []  # Each column that is left out, with the reason.
    if features is None:
        # Headings, footers and totals leave cells empty, and so say nothing about a column.
        plain = np.isfinite(target_column.values())
        plain[list(body.labels)] = False
        chosen = [column for column in chosen if _holds_numbers(column, plain, left)]
    values = _stack(layout, [*chosen, target_column])
    keep, on_rows = _without_summaries(layout, body, values)
    notes = list(layout.notes)
    if features is None:
        taken = _choose_features(layout, [*chosen, target_column], values, keep, left, notes)
        if len(taken) < len(chosen):
            chosen, values = [chosen[j] for j in taken], values[:, [*taken, -1]]
        _check_twins(layout, target_column.name, [column.name for column in chosen], notes)
    missing = _strike_rows([*chosen, target_column], values, body.rows, keep)
    notes += [*on_rows, *(f"Dropped {reason}." for reason in missing)]
    if keep.sum() < 2:
        found = f"{path} has {counted(int(keep.sum()), 'usable row')}, and a fit needs at least 2."
        raise UsageError(" ".join([found, *notes]))
    if not keep.all():
        values = np.asfortranarray(values[keep])
    names, dropped = [column.name for column in chosen], len(keep) - len(values)
    X, y = values[:, :-1], values[:, -1]
    return Dataset(X, y, names, target_column.name, notes, dropped, layout.names)


def read_new_rows(path: Path, data: Dataset, decimal: str | None = None) -> NewRows:
    layout = find_layout(path, data.features, decimal)
    positions = _positions(layout, data.features)
    for feature, position in zip(data.features, positions, strict=True):
        if (name := layout.names[position]) != feature and name in data.all_names:
            raise UsageError(f"{path} has no column {feature!r}, and {name!r} is another one")
    body = read_body(layout, positions, decimal)
    X = _stack(layout, body.columns)
    summaries = find_summaries(X, body.labels, body.groupings, body.apart).found
    X[summaries] = np.nan
    reasons = [_summing_up(body, summaries)] if summaries.any() else []
    reasons += _strike_rows(body.columns, X, body.rows, ~summaries)
    notes = layout.notes + [f"No prediction for {reason}." for reason in reasons]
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


def _holds_numbers(column: Column, plain: Mask, left: list[str]) -> bool:
    """If it does not, it joins those `left` out."""
    is_number = np.isfinite(column.values())
    numbers, row_count = int(is_number.sum()), len(is_number)
    if is_unnamed(column.name):
        if numbers or column.examples:
            left.append(f"{column.name} (no name)" if column.name else "a column with no name")
    elif 2 * numbers > row_count or 2 * is_number[plain].sum() > plain.sum():
        return True
    elif column.examples:
        left.append(f"{column.name} (text such as {next(iter(column.examples.values()))!r})")
    else:
        left.append(f"{column.name} (empty in {counted(row_count - numbers, 'row')})")
    return False


def _choose_features(
    layout: Layout,
    columns: list[Column],
    values: Array,
    keep: Mask,
    left: list[str],
    notes: list[str],
) -> list[int]:
    """The positions of the `columns` that are no identifiers or totals. The target is last."""
    taken, counters = [], []
    in_file = sorted(range(len(columns)), key=lambda j: layout.names.index(columns[j].name))
    sample = values[np.flatnonzero(keep)[:1000]]
    sample = sample[~np.isnan(sample).any(axis=1)]
    for j, column in enumerate(columns[:-1]):
        numbers, at = values[:, j][keep & ~np.isnan(values[:, j])], in_file.index(j)
        sides = (sample[:, side] for side in (in_file[:at][::-1], in_file[at + 1 :]))
        if is_identifier(column.name, column.is_padded, numbers, sample, j):
            left.append(f"{column.name} (a row number or id)")
        elif len(columns) > 2 and is_date(column.name, numbers):
            left.append(f"{column.name} (dates)")
        elif any(sums_up_columns(column.name, sample[:, j], side) for side in sides):
            left.append(f"{column.name} (it sums up the columns beside it)")
        else:
            taken.append(j)
            if is_serial(numbers):
                counters.append(column.name)
    left_note = [f"Left out {', '.join(left)}."] if left else []
    if not taken:
        problem = f"{layout.path} has no column of numbers to use as a feature."
        raise UsageError(" ".join([problem, *layout.notes, *left_note]))
    names = [columns[j].name for j in taken]
    _positions(layout, names)  # Refuses too many, and two of one name.
    notes += [f"Took as features {', '.join(names)}.", *left_note]
    if counters and len(names) > 1:
        notes.append(
            f"{counters[0]} numbers the rows. If it is only a row number, "
            "name the others with --features."
        )
    return taken


def _check_twins(layout: Layout, target: str, features: list[str], notes: list[str]) -> None:
    for name in [target, *features]:
        if twin := next((twin for twin in layout.twins(name) if twin in features), None):
            twins = f"{name!r} and {twin!r} differ only in letter case or spacing"
            # Symbols such as t and T are two things. A word may well be the target over again.
            if name == target and len(name) > 2:
                raise UsageError(f"{layout.path}: {twins}; rename one, or give --features")
            notes.append(f"{twins}, and are read as two columns.")
            return


def _stack(layout: Layout, columns: list[Column]) -> Array:
    values = np.empty((sum(map(len, columns[0].blocks)), len(columns)), order="F")
    for j, column in enumerate(columns):
        if column.unclear:
            raise UsageError(f"{layout.path}, {column.unclear}")
        for row, text in column.examples.items():
            if text != column.name and text in (other.name for other in columns):
                raise UsageError(
                    f"{layout.path}, row {row}: a second header puts {text} under {column.name}; "
                    "keep one table in the file"
                )
        values[:, j] = column.values()
        column.blocks.clear()
    return values


def _without_summaries(layout: Layout, body: Body, values: Array) -> tuple[Mask, list[str]]:
    summaries = find_summaries(values, body.labels, body.groupings, body.apart)
    if summaries.strays:
        raise UsageError(
            f"{layout.path}, {_where(body.rows[summaries.strays])}: beyond a total that counts "
            "all the other rows. If that is data, delete the total; if it is not, delete it"
        )
    notes = [f"Dropped {_summing_up(body, summaries.found)}."] if summaries.found.any() else []
    if rows := summaries.doubtful:
        notes.append(
            f"Kept {_where(body.rows[rows])}: despite the label {body.labels[rows[0]]!r}, "
            "the numbers do not sum up other rows."
        )
    if rows := summaries.central:
        notes.append(
            f"Kept {_where(body.rows[rows])}, which is the average of the others, rounded. "
            "That may be luck; if it is not, delete the row."
        )
    return ~summaries.found, notes


def _summing_up(body: Body, found: Mask) -> str:
    labels = dict.fromkeys(repr(shortened(text)) for row, text in body.labels.items() if found[row])
    such_as = f", such as {', '.join(list(labels)[:EXAMPLES])}" if labels else ""
    rows = body.rows[found]
    return f"{counted(len(rows), 'row')} summing up others{such_as} ({_where(rows, most=10)})"


def _where(rows: Rows, most: int = EXAMPLES) -> str:
    if len(rows) == 1:
        return f"row {rows[0]}"
    more = ", …" if len(rows) > most else ""
    return f"rows {', '.join(map(str, rows[:most]))}{more}"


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
                reasons.append(
                    f"{counted(len(found), 'row')} where {column.name} is {problem}{such_as} "
                    f"({_where(found)})"
                )
    return reasons
