"""Check your own code against the laws. With no target, check the reference."""

import argparse
import glob
import os
from contextlib import ExitStack
from pathlib import Path

from linreg_spec.cli.common import add_table_options, loading_the_checker

EXAMPLES = """\
  linreg-spec check homework.py
  linreg-spec check homework.ipynb --fixed mended.ipynb
  linreg-spec check exercises/ --csv verdicts.csv --html report.html
  linreg-spec check sklearn.linear_model:LinearRegression
  linreg-spec check gradientDescent.m
  linreg-spec check --exec 'node driver.js'
  linreg-spec check homework.py --data flats.csv --target price --alpha 0.01

exit status: 0 conforms, 1 fails, 2 not checked. Checking runs the code, confined."""

FORMATS = {"json": "JSON", "junit": "JUnit XML", "csv": "a row for each target", "html": "one page"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "targets",
        nargs="*",
        metavar="TARGET",
        help="a file, notebook, folder, module, or TARGET:name",
    )
    add("--exec", metavar="COMMAND", help="check a program that speaks the protocol")
    add(
        "--strict",
        action="store_true",
        default=None,
        help="accept only the reference's conventions, and fail on warnings",
    )
    add(
        "--precision",
        choices=["float64", "float32"],
        help="declare the precision that it computes in",
    )
    add(
        "--law",
        action="append",
        dest="laws",
        metavar="ID",
        help="run only this law or chapter; may be repeated",
    )
    add("--seed", type=int, help="draw other examples (default 0)")
    add("--examples", type=int, metavar="N", help="search N more examples for each law")
    add("--timeout", type=float, metavar="SECONDS", help="the limit for one call (default 5)")
    add(
        "--jobs",
        type=int,
        metavar="N",
        help="targets to check at once (default: one for each core)",
    )
    add(
        "--python",
        metavar="PATH",
        help="run the code with this interpreter, which needs only NumPy",
    )
    add(
        "--config",
        type=Path,
        metavar="FILE",
        help="read the settings from this file, not pyproject.toml",
    )
    add(
        "--replay", type=Path, metavar="FILE", help="run the counterexamples of a JSON report again"
    )
    add(
        "-v",
        "--verbose",
        action="store_true",
        help="show every warning, how the code was called, and every law",
    )
    add = parser.add_argument_group("your own data").add_argument
    add("--data", type=Path, metavar="TABLE", help="also run the laws on this table")
    add("--target", metavar="NAME", help="its column to predict")
    add_table_options(add)
    add("--alpha", type=float, help="say whether this rate is stable on the table")
    add = parser.add_argument_group("reports").add_argument
    for name, content in FORMATS.items():
        add(f"--{name}", type=Path, metavar="FILE", help=f"write {content}")
    add("--fixed", type=Path, metavar="FILE", help="write a mended copy, if a fix is found")
    add(
        "--show-fix",
        action=argparse.BooleanOptionalAction,
        help="show the fix (the default), or only the line to mend",
    )


def run(arguments: argparse.Namespace) -> int:
    targets = arguments.targets = [path for one in arguments.targets for path in _expanded(one)]
    is_one_file = len(targets) == 1 and os.path.isfile(targets[0]) and not arguments.replay
    with ExitStack() as stack:
        with loading_the_checker():
            from linreg_spec.binding.loading.channel import Worker

            if is_one_file and targets[0].endswith((".py", ".ipynb")) and not arguments.python:
                stack.enter_context(Worker.started_early())
            from linreg_spec.cli.check_run import run_check
        return run_check(arguments)


def _expanded(target: str) -> list[str]:
    """The shells of Windows leave a pattern such as *.py to the program."""
    is_pattern = {"*", "?"} & set(target) and not os.path.exists(target)
    return (sorted(glob.glob(target, recursive=True)) if is_pattern else []) or [target]
