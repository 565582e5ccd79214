"""Mark a class: points for each student and part, and a page of feedback for each."""

import argparse
from pathlib import Path

from linreg_spec.cli.common import loading_the_checker

EXAMPLES = """\
  linreg-spec mark export.zip --csv marks.csv
  linreg-spec mark class/ --config assignment.toml --feedback feedback/ --html class.html
  linreg-spec mark submission/ --config assignment.toml --gradescope results.json

exit status: 0 the marks were given, 2 bad input. Marking runs the code, confined."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "submissions",
        type=Path,
        metavar="FOLDER_OR_ZIP",
        help="from Moodle or Canvas, or with a folder or a file for each student",
    )
    add("--config", type=Path, metavar="FILE", help="the settings, with points under [marks]")
    add("--data-folder", metavar="DIR", help="the assignment's data, for every submission to find")
    add("--python", metavar="PATH", help="run the code with this interpreter")
    add("--timeout", type=float, metavar="SECONDS", help="the limit for one call (default 5)")
    add("--jobs", type=int, metavar="N", help="students at once (default: one for each core)")
    add = parser.add_argument_group("reports").add_argument
    add("--csv", type=Path, metavar="FILE", help="write a row for each student")
    add("--html", type=Path, metavar="FILE", help="write the marks and the commonest mistakes")
    add("--feedback", type=Path, metavar="DIR", help="write a page for each student")
    add(
        "--gradescope",
        type=Path,
        metavar="FILE",
        help="take it all as one submission, and write Gradescope's results",
    )
    add(
        "--show-fix",
        action=argparse.BooleanOptionalAction,
        help="show the fix, or only the line to mend (the default)",
    )


def run(arguments: argparse.Namespace) -> int:
    with loading_the_checker():
        from linreg_spec.cli.mark_run import run_mark
    return run_mark(arguments)
