"""What a Markdown page holds: fenced blocks, links and anchors."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt


@dataclass(frozen=True)
class Block:
    language: str
    title: str | None
    text: str
    line: int


@cache
def _tokens(text):
    return MarkdownIt("commonmark").enable("table").parse(text)


def blocks(text):
    for token in _tokens(text):
        if token.type == "fence":
            language, title = re.match(r'(\S*)(?: title="(.+)")?', token.info).groups()
            yield Block(language, title, token.content, token.map[0] + 1)


def links(text):
    """The relative ones, images included."""
    inline = (child for token in _tokens(text) for child in token.children or [])
    addresses = (child.attrs.get("href") or child.attrs.get("src") for child in inline)
    return [address for address in addresses if address and not re.match(r"\w+:", address)]


def anchors(text):
    """As GitHub makes them from headings, and those written in HTML."""
    tokens, seen = _tokens(text), Counter()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(child.content for child in heading.children).lower()
            seen[re.sub(r"[^\w\- ]", "", words).replace(" ", "-")] += 1
    numbered = {f"{slug}-{n}" for slug, count in seen.items() for n in range(1, count)}
    return {*seen, *numbered, *re.findall(r'<a (?:id|name)="(.+?)"', text)}
