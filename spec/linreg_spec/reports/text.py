"""Keep users' text as text, wherever it is written."""

import re

_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# GitHub Actions obeys a line of the log that starts with the one, or holds the other.
_COMMAND = re.compile(r"^[^\S\n]*::|##\[", re.MULTILINE)


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal or a CI runner, or break XML."""
    text = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
    return _COMMAND.sub(lambda found: f"{found[0][:-1]}\\x{ord(found[0][-1]):x}", text)


def spreadsheet_cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless a quote comes first."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
