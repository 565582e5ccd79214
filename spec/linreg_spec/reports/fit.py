"""The result of `fit`: for the terminal, as JSON, and as a CSV of predictions."""

import csv
import json
import math
from dataclasses import asdict
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from linreg_spec.fitting.advice import explain_columns, explain_run
from linreg_spec.fitting.descent import MOST_STEPS
from linreg_spec.fitting.model import Fitted, Line
from linreg_spec.fitting.numbers import readings
from linreg_spec.fitting.phrases import counted
from linreg_spec.fitting.table import Dataset, NewRows
from linreg_spec.reports.console import say
from linreg_spec.reports.text import printable, spreadsheet_cell

JSON_VERSION = 1


def figure_table(label: str, *headings: str) -> Table:
    """A column of labels, then columns of figures. A narrow terminal folds them, never cuts."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column(label, overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def print_fit(console: Console, fitted: Fitted, held_out: Dataset | None) -> None:
    data, settings = fitted.data, fitted.settings
    steps = counted(fitted.descent.steps, "step")
    if fitted.converged:
        say(console, f"CONVERGED to least squares in {steps}", style="bold green")
    else:
        stopped = "it would stop" if fitted.descent.foreseen else "stopped"
        verdict = f"DID NOT CONVERGE: {stopped} after {steps}. This is not a fit."
        say(console, verdict, style="bold red")
    say(console, *explain_run(fitted), "")
    rest = f", and held out {len(held_out.y):,}" if held_out else ""
    say(console, f"Used {counted(len(data.y), 'row')} to predict {data.target}{rest}.")
    say(console, *data.notes, *explain_columns(fitted), "")
    console.print(_coefficient_table(fitted, held_out))
    intercept = "an intercept" if settings.intercept else "no intercept"
    say(console, "", f"Rate {fitted.alpha:.3g}, scaling '{settings.scaling}', {intercept}.", "")
    console.print(_scaling_table(fitted))


def _coefficient_table(fitted: Fitted, held_out: Dataset | None) -> Table:
    table = figure_table("", "descent" if fitted.converged else "stopped at", "least squares")
    best = fitted.solution.nearest(fitted.coefficients)
    for name, *values in zip(fitted.parameter_names, fitted.coefficients, best, strict=True):
        table.add_row(printable(name), *(f"{value + 0:.8g}" for value in values))
    for label, part in ("", fitted.data), ("held-out ", held_out):
        if part:
            scores = [line.scores(part) for line in (fitted.line, fitted.best_line)]
            table.add_section()
            table.add_row(
                f"{label}R²", *("undefined" if s.r2 is None else f"{s.r2:.6g}" for s in scores)
            )
            table.add_row(f"{label}RMSE", *(f"{s.rmse:.6g}" for s in scores))
    return table


def _scaling_table(fitted: Fitted) -> Table:
    table = figure_table("scaling", "largest stable rate", "condition number", "steps to 6 digits")
    for scaling, spectrum in fitted.spectra.items():
        steps, condition = fitted.steps_needed(scaling), spectrum.condition_number
        table.add_row(
            scaling,
            f"{spectrum.max_stable_alpha:.3g}",
            f"{condition:,.0f}" if 100 <= condition < 1e9 else f"{condition:.3g}",
            f"over {MOST_STEPS:.0e}" if steps is None else f"{steps:,}",
        )
    return table


def fit_json(fitted: Fitted, held_out: Dataset | None) -> str:
    def describe(line: Line) -> dict[str, Any]:
        return {
            "intercept": line.intercept,
            "coefficients": dict(zip(fitted.data.features, line.slopes.tolist(), strict=True)),
            "scores": scores(line, fitted.data),
            "held_out_scores": scores(line, held_out) if held_out else None,
        }

    def scores(line: Line, data: Dataset) -> dict[str, float | None]:
        return {
            name: value if value is not None and math.isfinite(value) else None
            for name, value in asdict(line.scores(data)).items()
        }

    document = {
        "version": JSON_VERSION,
        "converged": fitted.converged,
        "target": fitted.data.target,
        "rows_used": len(fitted.data.y),
        "rows_held_out": len(held_out.y) if held_out else 0,
        "rows_dropped": fitted.data.rows_dropped,
        **describe(fitted.line),
        "least_squares": describe(fitted.best_line),
        "steps": fitted.descent.steps,
        "ending": fitted.descent.ending,
        "settings": asdict(fitted.settings) | {"alpha": fitted.alpha},
        "max_stable_alpha": fitted.spectrum.max_stable_alpha,
        "scalings": {
            scaling: {
                "max_stable_alpha": spectrum.max_stable_alpha,
                "condition_number": spectrum.condition_number,
                "steps_needed": fitted.steps_needed(scaling),
            }
            for scaling, spectrum in fitted.spectra.items()
        },
        "notes": [*explain_run(fitted), *fitted.data.notes, *explain_columns(fitted)],
    }
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def write_predictions(file: TextIO, fitted: Fitted, rows: NewRows) -> None:
    """The rows as given, with each feature as it was read and the prediction last."""
    heading = f"predicted_{fitted.data.target}"
    while heading in rows.names:
        heading += "_"
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(spreadsheet_cell, [*rows.names, heading]))
    for given, features, prediction in zip(
        rows.cells.to_numpy(), rows.X, fitted.line.predict(rows.X), strict=True
    ):
        cells = [cell.strip() if readings(cell) else spreadsheet_cell(cell) for cell in given]
        for position, value in zip(rows.positions, features.tolist(), strict=True):
            if math.isfinite(value):
                cells[position] = repr(value).removesuffix(".0")
        writer.writerow([*cells, f"{prediction:.12g}" if math.isfinite(prediction) else ""])
