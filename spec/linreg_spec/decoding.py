"""How a user's file is turned into text, be it a table or a program."""

from linreg_spec.errors import UsageError


def encoding_of(data: bytes, name: str) -> str:
    import chardet

    encoding = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        # A table has few letters to go by, and DOS's code pages would garble its numbers too.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )["encoding"]
    if encoding is None:
        raise UsageError(f"{name} is not a text file, or holds control codes")
    return encoding
