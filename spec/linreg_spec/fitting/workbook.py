"""A workbook's sheets as CSV, so that one reader serves both."""

import io
import re

import pandas as pd

from linreg_spec.errors import UsageError

# A zip archive (.xlsx, .ods), and the container of the older .xls.
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_BYTES = 50 * 2**20


def read_sheets(data: bytes, name: str, decimal: str) -> dict[str, bytes]:
    """Numbers are written with `decimal`, the mark that those stored as text are read with."""
    from python_calamine import CalamineError

    if len(data) > MAX_BYTES:
        raise UsageError(f"{name} is larger than the limit of {MAX_BYTES >> 20} MiB for a workbook")
    try:
        sheets = pd.read_excel(
            io.BytesIO(data), None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except (CalamineError, ValueError, OverflowError) as error:
        raise UsageError(f"{name} is not a workbook that can be read: {error}") from None

    def text(cell: object) -> str:
        if not isinstance(cell, float):
            return str(cell)
        # With a fourth decimal, it cannot be taken for thousands.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell)).replace(".", decimal)

    return {
        title: sheet.map(text).to_csv(header=False, index=False).encode()
        for title, sheet in sheets.items()
    }
