"""Which rows sum up others: totals, subtotals, averages and the like.

A label only suggests one, since "Average" may be a grade and "Max" a student. The numbers decide,
and a row with no label must match too closely for luck.
"""

import math
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from linreg_reference.descent import Array
from linreg_spec.fitting.aggregates import PLAUSIBLE, Aggregates, Mask, Match, Rows, unusual

_KINDS = {
    "total": r"(?:(?:grand|sub|sous|zwischen|gesamt|del|eind)\W?)?"
    r"(?:tota+l[eit]?s?|sum(?:[ae]|m[ae])?|som(?:a|m[ae])?)|(?:ins)?gesamt(?:ergebnis)?"
    r"|razem|celkem|toplam|jumlah|összesen|yhteensä|итого?|всего|\w*(?:[合总總小][计計]|汇总|集計|[합소총]계)",
    "mean": r"averages?|avg|means?|all|overall|ergebnis|mittelwert|durchschnitt|ø|moyenne|m[eé]dia"
    r"|promedio|gemiddelde|średnia|průměr|ortalama|среднее|\w*(?:平均|평균)\w*",
    "median": r"m[eé]dian[ae]?|медиана|中位数|中央値",
    "least": r"min(?:imum)?|lowest|最小[值値]?",
    "most": r"max(?:imum)?|highest|最大[值値]?",
    "count": r"count|anzahl",
    "deviation": r"sd|std|st(?:an)?d?(?:ard)?\W*(?:dev|abw)\w*",
}
_LABEL = re.compile(
    "|".join(rf"\b(?P<{kind}>{words})\b" for kind, words in _KINDS.items()), re.IGNORECASE
)
LONGEST_LABEL = 60
# A match that luck would give less often than this, in the whole table, needs no label.
CERTAIN = 1e-3


@dataclass(frozen=True)
class Summaries:
    found: Mask
    doubtful: list[int]
    """Rows that a label calls a total or an average, and the numbers do not."""
    strays: list[int]
    """A few rows beyond a total of all the rest. They may be data, or more of its footer."""
    central: list[int]
    """The last row, if it is the rounded mean of the others and nothing else marks it."""


@lru_cache(maxsize=1000)
def label_kind(cell: str) -> str:
    found = _LABEL.search(cell.replace("_", " ")) if len(cell) <= LONGEST_LABEL else None
    return (found and found.lastgroup) or ""


def group_name(cell: str) -> str:
    """That of "North" and of "North Total" alike."""
    return _LABEL.sub("", cell).strip(" :：()-–").casefold()


def sums_up_columns(name: str, values: Array, beside: Array) -> bool:
    """Whether it is the total or the average of the first few columns `beside` it."""
    if label_kind(name) not in ("total", "mean") or len(np.unique(values)) < 3:
        return False
    sums = beside.cumsum(axis=1)
    options = np.hstack([sums[:, 1:], (sums / np.arange(1, sums.shape[1] + 1))[:, 1:]])
    return bool((np.abs(options.T - values) <= 0.01 * values.std()).all(axis=1).any())


def find_summaries(
    values: Array,
    labels: dict[int, str],
    groupings: Sequence[Rows] = (),
    apart: Mask | bool = False,
) -> Summaries:
    """`values` has the target last, and NaN for no number. `labels` go by position in it.

    Each of the `groupings` is an order of the rows in which those of one name come together.
    The rows `apart` differ from the rest in form, as does a fraction among whole numbers.
    """
    uses = Counter(labels.values())
    complete = np.asarray(~np.isnan(values).any(axis=1))
    apart = apart | unusual(np.column_stack([column != np.floor(column) for column in values.T]))
    matches: list[Match] = []
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        table = _aggregates(values, labels, apart)
        # The surest come first: once those rows are out, the rest are easier to tell.
        while True:
            new = _labelled(table, labels) or _unlabelled(table)
            for order in groupings:
                new = new or _regrouped(values, order[~table.found[order]], labels, apart)
            rows = [match.row for match in new]
            if not (rows := rows or _by_label_alone(values, complete, table.found, labels)):
                break
            table.remove(rows)
            matches += new
    kept = complete & ~table.found
    doubtful = [
        row
        for row in sorted(labels)
        if kept[row]
        if label_kind(labels[row]) == "total"
        or (uses[labels[row]] == 1 and _is_bare(labels[row], "mean"))
    ]
    rest = np.flatnonzero(kept)
    return Summaries(table.found, doubtful, _strays(matches, rest), _central(values, rest))


def _aggregates(values: Array, labels: dict[int, str], apart: Mask) -> Aggregates:
    return Aggregates(values, {row: label_kind(text) for row, text in labels.items()}, apart)


def _labelled(table: Aggregates, labels: dict[int, str]) -> list[Match]:
    uses = Counter(text for row, text in labels.items() if not table.found[row])
    best: list[Match] = []
    for step in (1, -1) if uses else ():
        matches = list(table.sweep(step, labelled=True))
        hits = defaultdict[str, list[Match]](list)
        for match in matches:
            hits[labels[match.row]].append(match)
        sound = {text for text in hits if _is_no_category(text, uses[text], hits[text], table)}
        sure = [m for m in matches if labels[m.row] in sound or _is_certain(m, table)]
        best = max(best, sure, key=len)
    return best


def _is_no_category(label: str, uses: int, hits: list[Match], table: Aggregates) -> bool:
    """The rows of a category such as "Average" match too, now and then."""
    kind = label_kind(label)
    if kind == "total" or (uses == 1 and not _is_bare(label, kind)):
        return 2 * len(hits) > uses
    chance = math.prod(hit.chance for hit in hits if hit.size > 1)
    is_footer = (
        uses == 1 and hits[0].size >= max(4, table.size - 8) and _is_at_an_end(hits[0], table, 8)
    )
    return len(hits) >= 0.75 * uses and (chance < PLAUSIBLE or is_footer)


def _unlabelled(table: Aggregates) -> list[Match]:
    best: list[Match] = []
    for step in 1, -1:
        matches = list(table.sweep(step, labelled=False))
        groups: list[Match] = []
        for match in matches:
            while groups and match.counts_matches and abs(match.row - groups[-1].row) <= match.size:
                groups.pop()
            if match.size < table.size - 1:
                groups.append(match)
        certain = [match for match in matches if _is_certain(match, table)]
        # A group of one row matches wherever a row is repeated, so it proves nothing.
        larger = sum(match.size > 1 for match in groups)
        is_series = (
            larger > max(0 if certain else 1, len(groups) / 2 - 1)
            and sum(match.size + 1 for match in groups) > 0.7 * table.size
            and math.prod(match.chance for match in groups) < CERTAIN
        )
        sure = groups if is_series else certain
        best = max(best, sure, key=len)
    return best


def _regrouped(values: Array, order: Rows, labels: dict[int, str], apart: Mask) -> list[Match]:
    """The totals of groups may stand together, away from their rows."""
    moved = {place: labels[row] for place, row in enumerate(order.tolist()) if row in labels}
    table = _aggregates(values[order], moved, apart[order])
    return [
        replace(match, row=int(order[match.row]), beyond=range(0))
        for match in _labelled(table, moved) or _unlabelled(table)
    ]


def _is_certain(match: Match, table: Aggregates) -> bool:
    tries = (1 if _is_at_an_end(match, table, 3) else table.size) / match.size
    return match.is_group and match.size >= 4 and match.chance * tries < CERTAIN


def _is_at_an_end(match: Match, table: Aggregates, within: int) -> bool:
    return min(match.row, len(table.found) - 1 - match.row) < within


def _by_label_alone(
    values: Array, complete: Mask, found: Mask, labels: dict[int, str]
) -> list[int]:
    """A summary may be out of date, or of rows that are not shown. Its place or size tells."""
    kept = np.flatnonzero(complete & ~found)
    named = [row for row in labels if complete[row] and not found[row]]
    totals = [row for row in named if label_kind(labels[row]) == "total"]
    plain = np.setdiff1d(kept, totals, assume_unique=True) if named else kept[:0]
    if not len(plain):
        return []
    sizes = np.abs(values[plain])
    largest, usual = sizes.max(axis=0), sizes.mean(axis=0)
    rows = [row for row in totals if np.mean(np.abs(values[row]) > largest) > 0.5]
    bare = [row for row in totals if _is_bare(labels[row], "total")]
    if len(bare) > 1 and np.mean(np.abs(values[bare]).mean(axis=0) > 1.8 * usual) > 0.5:
        rows += bare
    uses = Counter(labels[row] for row in named)
    for end, inward in (kept[0], 1), (kept[-1], -1):
        if uses[labels.get(end, "")] != 1:
            continue
        off = np.abs(values[end] - values[plain].mean(axis=0)) / values[plain].std(axis=0)
        is_central = _is_bare(labels[end], "mean") and not np.any(off > 0.5)
        follows_one = len(kept) > 1 and found[end + inward] and label_kind(labels[end]) == "mean"
        if end in bare or is_central or follows_one:
            rows.append(end)
    return sorted(set(rows))


def _is_bare(label: str, kind: str) -> bool:
    """It says nothing else, but for what is in brackets."""
    words = re.sub(r"\(.*\)", "", label).strip(" :：.*-")
    return bool(re.fullmatch(_KINDS[kind], words, re.IGNORECASE))


def _central(values: Array, kept: Rows) -> list[int]:
    if len(kept) < 5 or np.any(values[kept[-1]] % 1):
        return []
    is_mean = (
        abs(column[:-1].mean() - column[-1]) <= 0.5 and column.std() > 1
        for column in (values[kept, j] for j in range(values.shape[1]))
    )
    return [kept[-1]] if all(is_mean) else []


def _strays(matches: list[Match], kept: Rows) -> list[int]:
    smallest = min((match.size for match in matches), default=0)
    for match in matches:
        first, last = np.searchsorted(kept, [match.beyond.start, match.beyond.stop])
        if 0 < last - first <= 3 and 2 * (last - first) < smallest:
            return list(kept[first:last])
    return []
