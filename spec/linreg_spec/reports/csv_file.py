"""A row for each submission, safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from linreg_spec.reports import wording
from linreg_spec.reports.text import printable, spreadsheet_cell
from linreg_spec.results import Outcome, Report


def render(reports: Sequence[Report]) -> str:
    heading = _row(Report("")).keys()
    return table([heading, *(_row(report).values() for report in reports)])


def table(rows: Iterable[Iterable[str | float | None]]) -> str:
    text = io.StringIO()
    cells = ([_cell(one) if isinstance(one, str) else one for one in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(cells)
    # The byte-order mark makes Excel read UTF-8.
    return "\ufeff" + text.getvalue()


def _row(report: Report) -> dict[str, str | int]:
    errors, counts = report.failures("error"), report.counts
    return {
        "target": report.target,
        "verdict": report.verdict.value,
        "summary": report.summary,
        "mistakes": " ".join(dict.fromkeys(f.diagnosis.mistake or "unnamed" for _, f in errors)),
        "failed_laws": " ".join(dict.fromkeys(law.id for law, _ in errors)),
        "conventions": ", ".join(
            f"{name} {choice}" for name, choice in wording.conventions(report).items()
        ),
        "warnings": counts["warning"],
        **{outcome.replace(" ", "_"): counts[outcome] for outcome in Outcome},
    }


def _cell(text: str) -> str:
    """Safe even if read with semicolons or tabs between cells, which undoes the quoting."""
    parts = re.sub("[\t\n]", " ", text).split(";")
    return ";".join(
        f"'{printable(part)}" if part.lstrip().startswith('"') else spreadsheet_cell(part)
        for part in parts
    )
