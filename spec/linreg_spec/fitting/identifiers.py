"""Columns that number the rows or name them, and measure nothing."""

import re

import numpy as np

from linreg_reference.descent import Array

# Matched against a name's words, in lower case, with single spaces.
_ID = re.compile(
    r"(?:.* )?(?:u*id|ids|pk)|id .*|(?:row|user|customer|student|order)id|.*(?:序号|编号)"
)
_NUMBER = re.compile(
    r"(?:.* )?(?:no|nr|nº|n°|num|number|nummer|n[uú]m[eé]ro|#|№|code|key|ref|index|idx|serial)"
    r"|(?:lfd|s|sl|sr)no|lp|stt|№ п п|номер|.*(?:番号|번호|学号)|level 0|"
    r"row\w*|line|obs\w*|case|sample|record|entry|item|subject|participant|respondent|patient"
    r"|person|student|employee|customer|flat|house|apartment|property|listing|car|store"
)
_MEASURE = re.compile(
    r".{,2}|.*(?:time|hour|day|week|month|quarter|year|period|step|age|level|floor|rank|dose).*",
    re.I,
)
_UNNAMED = re.compile(r"|unnamed: ?\d+(?:[._][\w.]+)?|\.\.\.\d+", re.IGNORECASE)


def is_unnamed(name: str) -> bool:
    """pandas and R make up names for such columns, and save them."""
    return bool(_UNNAMED.fullmatch(name))


def is_identifier(name: str, values: Array, alone: bool) -> bool:
    """An id says so. A "number" may count something, unless its values look like serials."""
    words = " ".join(
        re.findall(r"[^\W_]+°?|[#№]", re.sub("([a-z])([A-Z])", r"\1 \2", name))
    ).lower()
    says_id, says_number = _ID.fullmatch(words), _NUMBER.fullmatch(words) and not alone
    if not (says_id or says_number) or len(values) < 2 or np.any(values % 1):
        return False
    if says_id:
        return True
    if np.mean(np.diff(values) == 1) > 0.6:  # It may start afresh in each group.
        return True
    least, most = values.min(), values.max()
    is_serial = most - least < 2 * len(values) or (least >= 1000 and most < 1.5 * least)
    return bool(is_serial and len(np.unique(values)) == len(values))


def is_idle_counter(name: str, rows: Array) -> bool:
    """Whether the target, the last column, owes nothing to a row count in the first."""
    if _MEASURE.fullmatch(name) or not 2 < rows.shape[1] < len(rows) - 2:
        return False
    R = np.linalg.qr(
        np.column_stack([np.ones(len(rows)), rows[:, 1:-1], rows[:, [0, -1]]]), mode="r"
    )
    effect, noise = np.asarray(R)[-2:, -1]
    # Its t statistic is below 3.
    return bool(effect**2 * (len(rows) - rows.shape[1]) < 9 * noise**2)


def counts_rows(values: Array) -> bool:
    return len(values) > 4 and values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))
