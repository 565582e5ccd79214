"""Fit a table of your own by gradient descent, and explain the result."""

import argparse
import math
import sys
from collections.abc import Callable
from pathlib import Path

from linreg_spec.cli.common import add_table_options
from linreg_spec.cli.outputs import check_outputs, plot_path
from linreg_spec.errors import UsageError

EXAMPLES = """\
  linreg-spec fit flats.csv --target price
  linreg-spec fit flats.csv --target price --features rooms,size --test-size 0.25 --plot fit.png
  linreg-spec fit flats.csv --target price --predict new.csv --output predicted.csv
  linreg-spec fit flats.csv --target price --scale none --no-intercept --alpha 1e-4

exit status: 0 converged, 1 did not converge, 2 bad input"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    positive = _number(float, "a number above 0", lambda value: 0 < value < math.inf)
    parser.add_argument(
        "table", type=Path, metavar="TABLE", help="a CSV file or a workbook, with a header row"
    )
    parser.add_argument("--target", required=True, metavar="NAME", help="the column to predict")
    add_table_options(parser.add_argument)

    training = parser.add_argument_group("training")
    training.add_argument(
        "--alpha", type=positive, help="the learning rate (default: half the largest stable one)"
    )
    training.add_argument(
        "--threshold",
        type=positive,
        help="stop when the cost falls by less in a step (default: go on to the solution)",
    )
    training.add_argument(
        "--scale",
        choices=["none", "zscore", "minmax"],
        default="zscore",
        help="how to scale the features (default: %(default)s)",
    )
    training.add_argument("--no-intercept", action="store_true", help="fit through the origin")
    training.add_argument(
        "--max-iterations",
        type=_number(int, "a whole number above 0", lambda value: value > 0),
        default=500_000,
        metavar="N",
        help="the most steps to take (default: %(default)s)",
    )
    training.add_argument(
        "--test-size",
        type=_number(float, "a share between 0 and 1", lambda value: 0 < value < 1),
        metavar="SHARE",
        help="hold out this share of the rows, such as 0.25, and score on them",
    )
    training.add_argument(
        "--seed",
        type=_number(int, "a whole number from 0 to 4294967295", lambda value: 0 <= value < 2**32),
        default=0,
        help="chooses the held-out rows (default: %(default)s)",
    )

    results = parser.add_argument_group("results")
    results.add_argument(
        "--predict",
        type=Path,
        metavar="FILE",
        help="predict this table's rows, as CSV on stdout; the report then goes to stderr",
    )
    results.add_argument(
        "--output", type=Path, metavar="FILE", help="write the predictions here instead"
    )
    results.add_argument("--json", type=Path, metavar="FILE", help="write the result as JSON")
    results.add_argument(
        "--plot", type=plot_path, metavar="FILE", help="draw the fit as .png, .svg or .pdf"
    )


def _number(
    kind: Callable[[str], float], expected: str, accept: Callable[[float], bool]
) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not accept(value := kind(text)):
            raise argparse.ArgumentTypeError(f"expected {expected}, got {text}")
        return value

    return number


def run(arguments: argparse.Namespace) -> int:
    if arguments.output and not arguments.predict:
        raise UsageError("--output is for predictions: name the rows to predict with --predict")
    check_outputs(
        [arguments.output, arguments.json, arguments.plot],
        filter(None, [arguments.table, arguments.predict]),
    )

    from linreg_spec.fitting.model import Settings, fit_dataset, hold_out
    from linreg_spec.fitting.table import read_dataset, read_new_rows
    from linreg_spec.reports.console import plain_console, say
    from linreg_spec.reports.fit import fit_json, print_fit, write_predictions
    from linreg_spec.reports.writing import replacing, write_all

    data = read_dataset(arguments.table, arguments.target, arguments.features, arguments.decimal)
    new_rows = held_out = None
    if arguments.predict:
        new_rows = read_new_rows(arguments.predict, data, arguments.decimal)
    if arguments.test_size:
        data, held_out = hold_out(data, arguments.test_size, arguments.seed)
    settings = Settings(
        alpha=arguments.alpha,
        threshold=arguments.threshold,
        scaling=arguments.scale,
        intercept=not arguments.no_intercept,
        max_iterations=arguments.max_iterations,
    )
    fitted = fit_dataset(data, settings)

    # Files come first, so that they are written even if the report's reader goes away.
    notes = []
    if arguments.json:
        write_all([(arguments.json, fit_json(fitted, held_out))])
    if arguments.plot:
        from linreg_spec.reports.fit_plots import save_plots

        notes += save_plots(arguments.plot, fitted)
    if new_rows and not fitted.converged:
        notes += ["", "No predictions were written, since descent did not converge."]
    elif new_rows:
        notes += ["", *(f"{arguments.predict}: {note}" for note in new_rows.notes)]
        if arguments.output:
            with (
                replacing(arguments.output) as draft,
                draft.open("w", encoding="utf-8", newline="") as file,
            ):
                write_predictions(file, fitted, new_rows)
            notes.append(f"Wrote the predictions to {arguments.output}.")

    predicts_to_stdout = bool(new_rows) and not arguments.output
    console = plain_console(stderr=predicts_to_stdout)
    print_fit(console, fitted, held_out)
    say(console, *notes)
    if new_rows and predicts_to_stdout and fitted.converged:
        write_predictions(sys.stdout, fitted, new_rows)
    return 0 if fitted.converged else 1
