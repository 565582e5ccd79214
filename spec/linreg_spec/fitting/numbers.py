"""Numbers as people write them: 1234.5, 1,234.5, 1234,5, 1.234,5 and 1 234,5."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_OTHER_MARK = {".": ",", ",": "."}
_MARK_NAME = {".": "point", ",": "comma"}
_PATTERN = {
    mark: re.compile(
        rf"""[+-]? (?=\{mark}?\d)
        (?: \d* | [1-9]\d{{0,2}} ([{other}\ '’]) \d{{3}} (?:\1\d{{3}})* )
        (?: \{mark}\d* )? (?: [eE][+-]?\d+ )?""",
        re.VERBOSE,
    )
    for mark, other in _OTHER_MARK.items()
}
_ACCOUNTING_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
# Full-width digits and the typographic minus. NFKC would also turn 10² into 102.
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF0B, 0xFF1A)} | {
    ord(fancy): plain for fancy, plain in zip("−\u00a0\u202f\u2009", "-   ", strict=True)
}


class UnclearNumber(ValueError):
    """A cell whose value depends on a decimal mark that the table does not settle."""


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    text = cell.translate(_PLAIN).strip()
    if negative := _ACCOUNTING_NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    return {
        mark: float(re.sub(f"[{other} '’]", "", text).replace(mark, "."))
        for mark, other in _OTHER_MARK.items()
        if _PATTERN[mark].fullmatch(text)
    }


def find_decimal_mark(cells: Iterable[str], separator: str) -> str | None:
    """The mark that most telling cells use. 1,5 and 0.125 tell; 12 and 1,234 do not."""
    numbers = [(cell, values) for cell in cells if (values := readings(cell))]
    votes = Counter(mark for _, values in numbers if len(values) == 1 for mark in values)
    if votes:
        return votes.most_common(1)[0][0]
    # Between commas, 1.234 is what every program writes for a fraction.
    if separator == "," and not any("," in cell for cell, _ in numbers):
        return "."
    return None


def read_number(cell: str, decimal: str | None) -> float:
    """The cell's value, or NaN if it is no number."""
    values = readings(cell)
    if not values:
        return math.nan
    if decimal in values:
        return values[decimal]
    if decimal is not None:
        raise UnclearNumber(
            f"{cell!r} has a decimal {_MARK_NAME[_OTHER_MARK[decimal]]}, but the table is read "
            f"with a decimal {_MARK_NAME[decimal]}; write all its numbers in one way"
        )
    value, *others = set(values.values())
    if others:
        raise UnclearNumber(
            f"{cell!r} may be {values['.']:.15g} or {values[',']:.15g}; "
            "give the decimal mark with --decimal . or --decimal ,"
        )
    return value
