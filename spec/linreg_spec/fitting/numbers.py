"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, 1,23,456 and $1,234."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np

from linreg_reference.descent import Array

ASK_FOR_MARK = "give the decimal mark with --decimal . or --decimal ,"
_OTHER_MARK = {".": ",", ",": "."}
_MARK_NAME = {".": "point", ",": "comma"}
_PATTERN = {
    mark: re.compile(
        rf"""[+-]? (?=\{mark}?\d)
        (?: \d* | [1-9]\d{{0,2}} ([{other}\ '’]) \d{{3}} (?:\1\d{{3}})*
            | (?=\d+,) [1-9]\d? (?:\{other}\d\d)+ \{other}\d{{3}} )
        (?: \{mark}\d* )? (?: [eE][+-]?\d+ )?""",
        re.VERBOSE,
    )
    for mark, other in _OTHER_MARK.items()
}
# Japanese and Korean encodings have their currency's sign where others have the backslash.
_CURRENCY = (
    r"[A-Z]{0,3}[$\\¢-¥֏฿₠-⃀＄￡￥元円원]|(?i:USD|EUR|GBP|CHF|euros?)|R(?= |$)"
    r"|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RUB|BRL|MXN|ZAR|KRW|TRY|AED|TL|RM"
    r"|(?:kr|Fr|Rs|Rp|руб|грн)\.?|zł|Kč|Ft|lei"
)
# Any other lone character outside ASCII may be a currency sign in an encoding that was misjudged.
_SIGN = rf"{_CURRENCY}|[^\x00-\x7f\d\s’]"
_DIGITS = r"[\d.,'’ eE+()-]"
_BARE = re.compile(f"{_DIGITS}+")
_SIGNED = re.compile(rf"([-+(]?) *(?:({_SIGN}) *({_DIGITS}+)|({_DIGITS}*[\d-]) *({_SIGN})(\)?))")
_DOUBTFUL = re.compile(r"-?[1-9]\d{0,2}([.,]\d{3})?")
_ACCOUNTING_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
# Full-width digits and the typographic minus. NFKC would also turn 10² into 102.
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF0B, 0xFF1A)} | {
    ord(fancy): plain for fancy, plain in zip("−–\u00a0\u202f\u2009", "--   ", strict=True)
}


class UnclearNumber(ValueError):
    """A cell whose value depends on a decimal mark or a currency that the table does not settle."""


def _plain(cell: str) -> str:
    return (cell if cell.isascii() else cell.translate(_PLAIN)).strip()


def split_sign(cell: str) -> tuple[str, str]:
    """A currency sign or the like, if there is one at either end, and the rest."""
    found = _SIGNED.fullmatch(_plain(cell))
    if not found or (sign := found[2] or found[5]).isnumeric():
        return "", cell
    rest = found[1] + (found[3] or found[4] + found[6])
    # The accounting format shows zero as a dash.
    return sign, "0" if rest == "-" else rest


def is_currency(sign: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, sign))


def is_number(cell: str) -> bool:
    return bool(readings(split_sign(cell)[1]))


def magnitude(cell: str) -> float | None:
    """Roughly, while the decimal mark is not yet known. None if it is no number."""
    return next(map(abs, readings(split_sign(cell)[1]).values()), None)


def find_sign(cells: Iterable[str]) -> str:
    """A column's currency. Any other sign counts only if every number has it."""
    signs = Counter(sign for sign, rest in map(split_sign, cells) if readings(rest))
    return next(
        (sign for sign, _ in signs.most_common() if is_currency(sign) or len(signs) == 1), ""
    )


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    if not _BARE.fullmatch(text := _plain(cell)):
        return {}
    # In 120,- the dash stands for no cents, and is no minus.
    text = re.sub(r"(?<=\d[.,])-+$", "00", text)
    if negative := _ACCOUNTING_NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    return {
        mark: float(re.sub(f"[{other} '’]", "", text).replace(mark, "."))
        for mark, other in _OTHER_MARK.items()
        if _PATTERN[mark].fullmatch(text)
    }


def find_decimal_mark(cells: Iterable[str], separator: str) -> str | None:
    """The mark that most telling cells use. 1,5 and 0.125 tell; 12 and 1,234 do not."""
    numbers = [
        (sign, rest, values) for sign, rest in map(split_sign, cells) if (values := readings(rest))
    ]
    votes = Counter(mark for *_, values in numbers if len(values) == 1 for mark in values)
    if votes:
        return votes.most_common(1)[0][0]
    # Between commas, 1.234 is what every program writes for a fraction, and $1,234 for money.
    with_comma = [is_currency(sign) for sign, rest, _ in numbers if "," in rest]
    money_with_point = any(is_currency(sign) and "." in rest for sign, rest, _ in numbers)
    return "." if separator == "," and all(with_comma) and not money_with_point else None


def may_be_thousands(first_cells: Iterable[str], values: Array, decimal: str) -> bool:
    """Whether a column read as 980 and 1.21 may mean 980 and 1210, whatever the others show."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not len(sizes) or sizes.min() < 1 or sizes.max() >= 1000:
        return False
    texts = [
        rest.strip() for _, rest in map(split_sign, first_cells) if any(readings(rest).values())
    ]
    if not all(_DOUBTFUL.fullmatch(text) and _OTHER_MARK[decimal] not in text for text in texts):
        return False
    whole, fractions = sizes[sizes % 1 == 0], sizes[sizes % 1 != 0]
    if all(decimal in text for text in texts):
        return bool(len(whole) and len(fractions) and whole.max() > 3 * fractions.max())
    # No program writes 980 without its zeros and 1.210 with one.
    if any(decimal in text and text.endswith("0") for text in texts):
        return True
    is_long = np.round(fractions, 1) != fractions
    return bool(is_long.any() and whole.max() > 3 * np.median(fractions))


def read_number(cell: str, decimal: str | None, sign: str = "") -> float:
    """The cell's value, or NaN if it is no number. `sign` is that of its column."""
    own, rest = split_sign(cell)
    values = readings(rest)
    if values and own != sign and is_currency(own) and is_currency(sign):
        raise UnclearNumber(f"{cell!r} is not in {sign}, as others are; convert it")
    if not values or not (own in ("", sign) or is_currency(own)):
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
            f"{cell!r} may be {values['.']:.15g} or {values[',']:.15g}; {ASK_FOR_MARK}"
        )
    return value
