"""A row for each submission, safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Sequence

from linreg_spec.checking.results import Outcome, Report
from linreg_spec.reports import wording
from linreg_spec.reports.text import spreadsheet_cell


def render(reports: Sequence[Report]) -> str:
    rows = [_row(report) for report in reports]
    # The byte-order mark makes Excel read UTF-8.
    text = io.StringIO("\ufeff")
    text.seek(1)
    writer = csv.DictWriter(text, list(_row(Report(""))), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _row(report: Report) -> dict[str, str | int]:
    errors, counts = report.failures("error"), report.counts
    texts = {
        "target": report.target,
        "verdict": report.verdict.value,
        "summary": report.summary,
        "mistakes": " ".join(dict.fromkeys(f.diagnosis.mistake or "unnamed" for _, f in errors)),
        "failed_laws": " ".join(dict.fromkeys(law.id for law, _ in errors)),
        "conventions": ", ".join(
            f"{name} {choice}" for name, choice in wording.conventions(report).items()
        ),
    }
    # Where semicolons separate cells, one inside a text must not start a formula either.
    safe = {key: ";".join(map(spreadsheet_cell, text.split(";"))) for key, text in texts.items()}
    return {
        **safe,
        "warnings": counts["warning"],
        **{outcome.replace(" ", "_"): counts[outcome] for outcome in Outcome},
    }
