"""Pieces of Markdown, as GitHub reads it."""

import re
import textwrap


def wrapped(paragraph: str) -> str:
    """A table is left as it is."""
    if paragraph.startswith("| "):
        return paragraph
    text = textwrap.fill(paragraph, 100, break_on_hyphens=False, break_long_words=False)
    # At the start of a line, these pieces of a formula would begin a list or a quotation.
    return re.sub(r"\n([-+*>]|1[.)]) ", r" \1\n", text)


def anchor(title: str) -> str:
    return re.sub(r"[^\w-]", "", title.lower().replace(" ", "-"))


def folded(summary: str, paragraphs: list[str]) -> str:
    opening = f"<details><summary>{summary}</summary>"
    return "\n\n".join([opening, *map(wrapped, paragraphs), "</details>"])
