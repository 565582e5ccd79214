"""Pieces of Markdown, as GitHub reads it."""

import re
import textwrap
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from linreg_spec.reports.textbook.example import show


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


def table(rows: Mapping[str, ArrayLike], heading: list[str] | None = None) -> str:
    """Without a heading, the first row is one."""
    lines = [[name, *map(show, np.asarray(values))] for name, values in rows.items()]
    if heading:
        lines.insert(0, ["", *heading])
    lines.insert(1, ["---", *["--:"] * (len(lines[0]) - 1)])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
