"""The marks for a spreadsheet and for Gradescope, and the names of the pages of feedback."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from linreg_spec.marking.marks import Mark, Marks
from linreg_spec.reports import csv_file, terminal
from linreg_spec.reports.text import printable
from linreg_spec.results import Report, Standing

_OURS = re.compile(
    rb'\xef\xbb\xbf"student","score"|<!doctype html>.* linreg-spec</title>', re.DOTALL
)
_LONGEST_NAME = 50


def table(rows: Sequence[Marks]) -> str:
    parts = list(rows[0].parts)
    lines: list[list[Any]] = [["student", "score", "max_score", *parts, "review", "id"]]
    for row in rows:
        points = [row.score, row.most, *(mark.points for mark in row.parts.values())]
        lines.append([row.student, *map(_tidy, points), row.review, row.id])
    return csv_file.table(lines)


def gradescope(marks: Marks, reports: Sequence[Report]) -> str:
    said = [terminal.brief(report, offers_more=False).plain for report in reports]
    if marks.review:
        said.append(f"For the teacher to look at: {printable(marks.review)}")
    results = {
        "score": _tidy(marks.score or 0),
        "output": "\n\n".join(said),
        "output_format": "text",
        "tests": [_test(name, mark) for name, mark in marks.parts.items()],
    }
    return json.dumps(results, indent=1) + "\n"


def _test(name: str, mark: Mark) -> dict[str, Any]:
    """A part that was not checked has no score."""
    test = {
        "name": name if mark.points is not None else f"{name}: left for the teacher to mark",
        "status": "passed" if mark.standing == Standing.RIGHT else "failed",
        "score": _tidy(mark.points),
        "max_score": _tidy(mark.most),
        "output": printable(mark.reason),
        "output_format": "text",
        "visibility": "visible",
    }
    return {key: value for key, value in test.items() if value is not None}


def _tidy(points: float | None) -> float | None:
    if points is None:
        return None
    return int(points) if points % 1 == 0 else round(points, 6)


def page_names(students: Iterable[str]) -> Iterator[str]:
    """Safe on any disk, and distinct even where case is ignored."""
    taken = set[str]()
    for student in students:
        stem = re.sub(r"[^\w-]+", "_", student).strip("_-")[:_LONGEST_NAME] or "student"
        name, count = stem, 1
        while name.casefold() in taken:
            count += 1
            name = f"{stem}_{count}"
        taken.add(name.casefold())
        yield f"{name}.html"


def is_earlier_output(path: Path) -> bool:
    """A table or a page of marks, or a folder of such pages. It is nobody's submission."""
    files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    for file in files:
        if not (file.is_file() and file.suffix in (".csv", ".html")):
            return False
        with file.open("rb") as opened:
            if not _OURS.match(opened.read(2048)):
                return False
    return bool(files)
