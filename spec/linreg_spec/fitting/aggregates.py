"""Find the rows that equal the sum, the mean or another statistic of the rows beside them."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from linreg_reference.descent import Array

MOST_COLUMNS = 6
# How many rows are tried in vain, and how far back a group may start with nothing to mark it.
REACH = 100
# A match that luck would give more often than this is none, unless a label bears it out.
PLAUSIBLE = 0.1
# How much less often luck gives a match in a row that differs in form; and again, at an end.
APART = 0.02
# Sums and means are tried for every row, and these where a label names them.
STATISTICS: dict[str, Callable[[Array], Array]] = {
    "median": lambda rows: np.nanmedian(rows, axis=0),
    "least": lambda rows: np.nanmin(rows, axis=0),
    "most": lambda rows: np.nanmax(rows, axis=0),
    "count": lambda rows: np.isfinite(rows).sum(axis=0) + 0.0,
    "deviation": lambda rows: np.array([np.nanstd(rows, axis=0, ddof=d) for d in (0, 1)]),
}

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Match:
    row: int
    size: int
    """How many rows it sums up."""
    chance: float
    """How often luck would give so close a match, in that many rows."""
    is_group: bool = True
    """Those rows begin where the table does, or at another summary."""
    counts_matches: bool = False
    """It takes the matches among those rows for data, so that they were luck."""
    beyond: range = range(0)
    """The rows after it, if it sums up all that come before."""


class Aggregates:
    """A *tally* of rows has, for each column: its numbers, those not zero, their sum and squares.

    `values` has the target last, and NaN for no number. `kinds` is what each label calls its row.
    The rows `apart` differ from the rest in form.
    """

    def __init__(self, values: Array, kinds: dict[int, str], apart: Mask) -> None:
        sample = values[:: len(values) // 1000 + 1]
        variety = [len(np.unique(column)) for column in sample.T[:-1]]
        self._columns = [*np.argsort(variety)[1 - MOST_COLUMNS :], -1]
        self._values, self._kinds, self._apart = values, kinds, apart
        self.found: Mask = np.zeros(len(values), dtype=bool)
        sample = sample[:, self._columns]
        sample = sample[~np.isnan(sample).any(axis=1)]
        self._centre, self._spread = np.zeros((2, len(self._columns)))
        if len(sample):
            self._centre = np.median(sample, axis=0)
            # What the other columns predict of a column is no further evidence.
            own = np.abs(np.diag(np.linalg.qr(sample - sample.mean(axis=0), mode="r")))
            self._spread[: len(own)] = own / math.sqrt(len(sample))
        self._whole = self._tally(np.arange(len(values)))

    @property
    def size(self) -> int:
        return int(self._whole[0].max())

    def remove(self, rows: Sequence[int]) -> None:
        self._whole = self._whole - self._tally(np.array(rows))
        self.found[rows] = True

    def sweep(self, step: int, labelled: bool) -> Iterator[Match]:
        """Down the table or up it, try the rows with a label, or else those without."""
        order = np.arange(len(self.found))[::step]
        summary = self.found[order]
        marked = np.isin(order, list(self._kinds)) if labelled else self._stand_out(order)
        stops = [*np.flatnonzero(marked | summary).tolist(), len(order)]
        passed = matched = 0 * self._whole
        starts, misses = [passed], Counter[str | None]()
        at = done = group = after_summary = 0
        horizon = 0 if labelled else REACH
        while at < len(order):
            row, rest = int(order[at]), order[at:]
            kind, match = self._kinds.get(row), None
            tried = not labelled or (kind and (misses[kind] < REACH or len(rest) < REACH))
            if tried or summary[at]:
                if len(rest) < at - done:
                    passed = self._whole - self._tally(rest)
                else:
                    passed = passed + self._tally(order[done:at])
                done, before, own = at, passed - matched, self._tally(rest[:1])
                group = after_summary if at > after_summary else group
            if tried and not summary[at]:
                # Totals nest. With that much choice, a category would often match an average.
                nested = starts[-2 if labelled and kind != "total" else -REACH :]
                groups = np.array([*(before - [starts[0], *nested]), self._whole - own, passed])
                recent = self._terms(order[max(at - REACH, 0) : at][::-1]).cumsum(axis=0)
                match = self._sum_or_mean(row, groups, recent, labelled)
                if labelled and not match and kind in STATISTICS:
                    spans = [slice(group, at), slice(at if len(rest) < 20 else 0)]
                    blocks = [order[span][~summary[span]] for span in spans]
                    match = self._statistic(row, STATISTICS[kind], blocks)
                misses[kind] = 0 if match else misses[kind] + 1
            if match:
                beyond = range(row + 1, len(order)) if step > 0 else range(row)
                covers = match.size in (before[0].max(), passed[0].max())
                yield replace(match, beyond=beyond) if covers else match
                matched, summary[at] = matched + own, True
                horizon = horizon and at + REACH + 5 * match.size
            if summary[at]:
                if at > after_summary:
                    starts.append(before)
                after_summary = at + 1
            elif tried and kind == "total":
                starts.append(before + own)
            at = at + 1 if at < horizon else stops[bisect_right(stops, at)]

    def _stand_out(self, order: Rows) -> Mask:
        """The last rows, and those that dwarf all before, as the first of some subtotals does."""
        size = np.nan_to_num(np.abs(self._values[order, -1]))
        marked = np.append(False, size[1:] > 1.5 * np.maximum.accumulate(size)[:-1])
        marked[-REACH:] = True
        return marked

    def _sum_or_mean(self, row: int, groups: Array, recent: Array, labelled: bool) -> Match | None:
        """`groups` start where the table or an earlier summary does, and `recent` anywhere.

        The last of the `groups` is all the rows passed, with those that matched. `error`, `close`
        and `luck` are indexed by reading (a sum, a mean, or some of each), by group and by column.
        """
        count, not_zero, total, squares = np.concatenate([groups, recent]).transpose(1, 0, 2)
        cells = self._cells([row])[0]
        step = _last_digit(cells)
        mean = total / count
        error = np.abs([total + count * self._centre - cells, mean + self._centre - cells])
        rounding = np.array([np.sqrt(count + 1) / 2, 0 * count + 0.6]) * np.minimum(step, 1)
        close = (error <= rounding + 1e-9 * np.abs(cells)) & (count > 0)
        # A row may also add up some columns and average others.
        error = np.array([*error, np.where(close[0], error[0], error[1])])
        close = np.array([*close, close[0] | close[1]])
        # In a steady stretch of rows, the next is near their mean anyway.
        nearby = np.sqrt(np.abs(squares / count - mean**2) + (cells - self._centre - mean) ** 2)
        spread = np.minimum(nearby, self._spread)
        # Nor is a value any evidence if it is zero, or common in the rows around.
        around = self._cells(np.arange(max(row - REACH, 0), min(row + REACH, len(self.found))))
        telling = close & (not_zero > 1) & (cells != 0) & ((around == cells).sum(axis=0) <= 2)
        luck = np.where(telling, np.fmin((step + 2 * error) / spread / 2.5, 1), 1)
        size, numbers, agree = count.max(axis=1), np.isfinite(cells).sum(), close.sum(axis=2)
        is_group = np.arange(len(size)) < len(groups)
        chance = luck.prod(axis=2) * 2.0 ** (numbers - agree) * size ** np.where(is_group, 1, 2)
        chance[2] *= 2.0**numbers
        at_an_end = min(row, len(self.found) - 1 - row) < 3
        if self._apart[row] and numbers > 1:
            chance[(agree == numbers) & is_group & (size > 1)] *= APART ** (1 + at_an_end)
        exact = (error <= 1e-9 * np.abs(cells)).sum(axis=2) == len(cells)
        # Many rows add up to far more than most do, so that such a sum is never luck.
        stands_out = telling[0, :, -1] & np.all(np.abs(cells) > 3 * np.abs(self._centre))
        is_sum = (size == self.size - 1) | (stands_out & (is_group | at_an_end))
        is_sum &= exact[0] & (not_zero.min(axis=1) >= 4)
        chance[0, is_sum], is_group[is_sum] = 0, True
        if labelled:
            good = (is_group & (2 * agree > numbers)) | ((agree > 1) & (chance < PLAUSIBLE / 10))
        else:
            good = (chance < PLAUSIBLE) & close[..., -1] & (2 * agree >= numbers) & (agree > 1)
            good |= (chance == 0) | (is_group & exact & (size == 1))
        good &= size > 0
        if not good.any():
            return None
        best = np.where(good, chance, np.inf).min(axis=0).argmin()
        counts_matches = bool(best >= len(groups) - 1)
        return Match(row, int(size[best]), chance[good].min(), is_group[best], counts_matches)

    def _statistic(
        self, row: int, statistic: Callable[[Array], Array], blocks: list[Rows]
    ) -> Match | None:
        cells = self._cells([row])[0]
        for block in blocks:
            if len(block) > 1:
                error = np.abs(np.atleast_2d(statistic(self._cells(block))) - cells).min(axis=0)
                close = error <= 0.51 * np.minimum(_last_digit(cells), 1) + 1e-9 * np.abs(cells)
                if 2 * close.sum() > np.isfinite(cells).sum():
                    return Match(row, len(block), 0.3 ** close.sum())
        return None

    def _cells(self, rows: Rows | list[int]) -> Array:
        return self._values[np.asarray(rows)[:, None], self._columns]

    def _terms(self, rows: Rows) -> Array:
        cells = self._cells(rows)
        counts = ~np.isnan(cells) & ~self.found[rows, None]
        centred = np.where(counts, cells - self._centre, 0)
        return np.stack([counts, counts & (cells != 0), centred, centred**2], axis=1)

    def _tally(self, rows: Rows) -> Array:
        parts = np.array_split(rows, len(rows) // 5000 + 1)
        return np.asarray(sum(self._terms(part).sum(axis=0) for part in parts))


def unusual(traits: Mask) -> Mask:
    """The rows with a trait that few have. Each column is a trait."""
    return np.asarray(traits[:, traits.mean(axis=0) <= 0.3].any(axis=1))


def _last_digit(cells: Array) -> Array:
    """What the last digit of each is worth: 0.01 in 2.75, and 100 in 2400."""
    digits = (Decimal(f"{cell:.12g}").normalize() for cell in np.nan_to_num(cells))
    return np.array([10.0 ** int(number.as_tuple().exponent) for number in digits])
