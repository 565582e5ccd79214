"""A file or notebook with a fix applied, and every other byte as it was."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from linreg_spec.decoding import encoding_of
from linreg_spec.errors import UsageError
from linreg_spec.results import Change

# Codecs that leave the mark in the text, so that it is written back in the same byte order.
_MARKED = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
_LINE_END = re.compile(r"(\r\n|\n|\r)")
# In a notebook, a line's end is an escape, and then perhaps the start of the list's next string.
_ESCAPED_LINE_END = re.compile(r'((?:\\r\\n|\\n|\\r)(?:"\s*,\s*")?)|\\.')
_SPACE = re.compile(r"[\s,:\ufeff]*")


def mended(path: Path, fix: Sequence[Change]) -> bytes:
    text, encoding = _read(path)
    # From the last to the first, so that each finds its lines where they were.
    for change in sorted(fix, key=lambda one: (one.cell or 0, one.line))[::-1]:
        start, end = _source_of(text, change.cell) if change.cell else (0, len(text))
        edited = _edited(text[start:end], change, only_ascii=text.isascii())
        text = text[:start] + edited + text[end:]
    try:
        return text.encode(encoding, "surrogateescape")
    except UnicodeEncodeError:
        raise UsageError(f"the fix cannot be written in the file's encoding, {encoding}") from None


def line_in_file(path: Path, cell: int, line: int) -> int:
    """Where a notebook's JSON holds a line of a cell."""
    text, _ = _read(path)
    start, end = _source_of(text, cell)
    earlier = _lines(text[start:end], _ESCAPED_LINE_END)[: line - 1]
    return 1 + text.count("\n", 0, start) + sum(ending.count("\n") for _, ending in earlier)


def _read(path: Path) -> tuple[str, str]:
    data = path.read_bytes()
    marked = (name for name in _MARKED if data.startswith(codecs.encode("\ufeff", name)))
    encoding = next(marked, None) or encoding_of(data, str(path))
    return data.decode(encoding, "surrogateescape"), encoding


def _edited(source: str, change: Change, only_ascii: bool) -> str:
    escaped = change.cell is not None
    lines = _lines(source, _ESCAPED_LINE_END if escaped else _LINE_END)
    span = slice(change.line - 1, change.line - 1 + len(change.before))
    old = [text for text, _ in lines[span]]
    plain = ["".join(json.loads(f'["{text}"]')) if escaped else text for text in old]
    if [text.removeprefix("\ufeff") for text in plain] != change.before:
        raise UsageError(f"{change.place} is no longer as it was checked")
    written = dict(zip(change.before, (text.removeprefix("\ufeff") for text in old), strict=True))
    new = [
        written.get(text, json.dumps(text, ensure_ascii=only_ascii)[1:-1] if escaped else text)
        for text in change.after
    ]
    # New lines end as their neighbours do, and the last of all goes on having no ending.
    nearby = (ending for _, ending in [*lines[span], *lines] if ending)
    usual = next(nearby, "\\n" if escaped else "\n")
    endings = [ending for _, ending in lines[span]] + [usual] * len(new)
    lines[span] = zip(new, endings, strict=False)
    *body, (last, _) = lines or [("", "")]
    whole = "".join(text + (ending or usual) for text, ending in body) + last
    return "\ufeff" + whole.replace("\ufeff", "", 1) if source.startswith("\ufeff") else whole


def _lines(source: str, line_end: re.Pattern[str]) -> list[tuple[str, str]]:
    """Each with its ending."""
    lines, start = [], 0
    for found in line_end.finditer(source):
        if found[1]:
            lines.append((source[start : found.start()], found[1]))
            start = found.end()
    return [*lines, (source[start:], "")]


def _source_of(notebook: str, cell: int) -> tuple[int, int]:
    """Between the first and the last quote of a cell's source. Version 3 has worksheets."""
    top = _members(notebook, notebook.index("{"))
    sheets = [top]
    if "worksheets" in top:
        sheets = [_members(notebook, at) for at, _ in _values(notebook, top["worksheets"][0])]
    cells = [at for sheet in sheets for at, _ in _values(notebook, sheet["cells"][0])]
    members = _members(notebook, cells[cell - 1])
    start, end = members.get("input") or members["source"]
    return notebook.index('"', start, end) + 1, notebook.rindex('"', start, end)


def _members(text: str, opening: int) -> dict[str, tuple[int, int]]:
    spans = _values(text, opening)
    return {json.loads(text[start:end]): next(spans) for start, end in spans}


def _values(text: str, opening: int) -> Iterator[tuple[int, int]]:
    """Where each item of a JSON array lies, or each key and value of an object."""
    end, decoder = opening + 1, json.JSONDecoder()
    while (space := _SPACE.match(text, end)) and text[space.end()] not in "]}":
        end = decoder.raw_decode(text, space.end())[1]
        yield space.end(), end
