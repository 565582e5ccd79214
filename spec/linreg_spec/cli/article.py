"""Reproduce the article's figures, and set them beside least squares."""

import argparse
from pathlib import Path

from linreg_spec.cli.outputs import check_outputs, plot_path

EXAMPLES = """\
  linreg-spec article
  linreg-spec article house_price.csv --plot article.png

exit status: 0 every figure was reproduced, 1 some differ, 2 bad input"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table",
        nargs="?",
        type=Path,
        metavar="CSV",
        help="the article's house_price.csv (default: five rows with the same moments)",
    )
    parser.add_argument(
        "--plot", type=plot_path, metavar="FILE", help="draw its figures as .png, .svg or .pdf"
    )


def run(arguments: argparse.Namespace) -> int:
    check_outputs([arguments.plot], filter(None, [arguments.table]))

    from linreg_spec.fitting.article import reproduce
    from linreg_spec.reports.article import print_article
    from linreg_spec.reports.console import plain_console, say

    result = reproduce(arguments.table)
    notes = []
    if arguments.plot:
        from linreg_spec.reports.fit_plots import save_plots

        has_rows = arguments.table is not None
        notes += save_plots(arguments.plot, result.descent, show_rows=has_rows)
        if not has_rows:
            notes.append("The scatter plots need the real rows, and are left out.")
    console = plain_console()
    print_article(console, result)
    say(console, *notes)
    return 0 if result.matches else 1
