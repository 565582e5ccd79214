"""Counts, lists and names as a message gives them."""

from collections.abc import Sequence


def shortened(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:39]}…"


def listed(items: Sequence[str], most: int = 20) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
