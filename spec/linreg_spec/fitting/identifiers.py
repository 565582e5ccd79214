"""Columns that number the rows or name them, and measure nothing.

Three things can tell one: its name, values that are serial numbers, and having no effect on the
target. A name such as "id" is enough. Otherwise it takes two of the three.
"""

import re

import numpy as np

from linreg_reference.descent import Array

# These are matched against a name's words, in lower case, with single spaces.
_ID = re.compile(
    r"(?:.* )?(?:u*id|ids|pk)|id .*|(?:row|user|customer|student|order)id|level 0|.*[序编]号"
)
_MAY_BE_ID = re.compile(
    r"(?:.* )?(?:nº|n°|num|number|n[uú]m[eé]ro|#|№|key|ref|idx|serial|sku|zip|phone|identif\w+)"
    r"|(?:.* )?(?:\w{,5}no|\w+id|\w*(?:nr|nummer|code)|c[oó]digo)|(?:(?:df|row|orig\w*) )?index"
    r"|s ?n|lp|stt|№ п п|номер|.*(?:番号|번호|学号)"
    r"|row\w*|line|obs\w*|case|sample|record|entry|item|subject|participant|respondent|patient"
    r"|person|student|employee|customer|member|flat|house|apartment|property|listing|car|store"
    r"|order|invoice|account|ticket|roll"
)
_MEASURE = re.compile(
    r"(?![in]$)\w ?\d*|.*\b(?:time|hour|day|week|month|quarter|year|period|step|age|level|floor"
    r"|rank|dose)s?\b.*"
)
_DATE = re.compile(r"(?:\w+ )?(?:date|timestamp|\w*datum|fecha|дата|\w*日[期付])")
_UNNAMED = re.compile(r"|unnamed: ?\d+(?:[._][\w.]+)?|\.\.\.\d+", re.IGNORECASE)
YEARS = 1800, 2100


def is_unnamed(name: str) -> bool:
    """pandas and R make up names for such columns, and save them."""
    return bool(_UNNAMED.fullmatch(name))


def is_date(name: str, values: Array) -> bool:
    """A date that has lost its format is a number such as 45306 or 20240115."""
    return bool(_DATE.fullmatch(_words(name)) and len(values) and values.min() > 10_000)


def is_identifier(name: str, is_padded: bool, values: Array, rows: Array, at: int) -> bool:
    """`rows` are some of the table's, with this column `at` its place and the target last."""
    if len(values) < 2 or np.any(values % 1):
        return False
    words = _words(name)
    if _ID.fullmatch(words):
        return True
    is_only_feature = rows.shape[1] == 2
    if is_only_feature or _MEASURE.fullmatch(words):
        return False
    if not _MAY_BE_ID.fullmatch(words):
        is_code = is_padded and _are_distinct(values)
        return (is_code or is_serial(values)) and _has_no_effect(rows, at)
    # The count may start afresh in each group.
    if is_serial(values) or np.mean(np.diff(values) == 1) > 0.6:
        return True
    may_be_code = is_padded or values.min() >= 1000 or np.ptp(values) < 2 * len(values)
    return bool(may_be_code and _are_distinct(values) and _has_no_effect(rows, at))


def is_serial(values: Array) -> bool:
    """Whole numbers that count up, or lie so close that measured ones would have repeated.

    Years do both, and are none.
    """
    if len(values) < 5 or (YEARS[0] < values.min() and values.max() < YEARS[1]):
        return False
    if np.any(values % 1) or not _are_distinct(values):
        return False
    chance_of_no_repeat = np.prod(1 - np.arange(len(values)) / (np.ptp(values) + 1))
    return bool(chance_of_no_repeat < 0.002 or np.mean(np.diff(values) == 1) > 0.7)


def _words(name: str) -> str:
    spaced = re.sub("([a-z])([A-Z])", r"\1 \2", name)
    return " ".join(re.findall(r"[^\W_]+°?|[#№]", spaced)).lower()


def _are_distinct(values: Array) -> bool:
    return len(np.unique(values)) == len(values)


def _has_no_effect(rows: Array, at: int) -> bool:
    """Whether its t statistic is below 3, among rows enough to show an effect."""
    if (freedom := len(rows) - rows.shape[1]) < 3:
        return False
    others = np.delete(rows, [at, -1], axis=1)
    R = np.linalg.qr(np.column_stack([np.ones(len(rows)), others, rows[:, [at, -1]]]), mode="r")
    effect, noise = np.asarray(R)[-2:, -1]
    # In an exact fit, both are rounding error.
    return bool(abs(effect) * freedom**0.5 < max(3 * abs(noise), 1e-9 * np.ptp(rows[:, -1])))
