"""The command line: a module for each command.

Each imports its machinery only when run, so that --help is quick. That is why the work of `check`
and `mark` lies apart, in `check_run` and `mark_run`.
"""

import argparse
import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from linreg_spec.cli import article, check, fit, laws, mark, vectors
from linreg_spec.cli.common import INTERRUPTED
from linreg_spec.errors import UsageError

COMMANDS = {
    "check": check,
    "mark": mark,
    "laws": laws,
    "article": article,
    "fit": fit,
    "vectors": vectors,
}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="linreg-spec",
        description="Check linear regression by gradient descent against its mathematics.",
        epilog="example: linreg-spec check homework.py",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command in COMMANDS.items():
        subparser = commands.add_parser(
            name,
            help=command.__doc__,
            description=command.__doc__,
            epilog=f"examples:\n{command.EXAMPLES}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


@contextmanager
def _stopping_tidily() -> Iterator[None]:
    """A CI runner or `timeout` asks it to stop as Ctrl-C does, so that it leaves nothing behind."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe or a file its code page, which has no θ.
            utf_8 = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if utf_8 else None, errors="backslashreplace")
    parser = build_parser()
    arguments = parser.parse_args(argv)
    if arguments.version:
        from importlib.metadata import version

        print("linreg-spec", version("linreg-spec"))
        return 0
    if "run" not in arguments:
        parser.print_help()
        return 2
    try:
        with _stopping_tidily():
            status = int(arguments.run(arguments))
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except (UsageError, OSError) as error:
        from linreg_spec.reports.text import printable

        message = str(error)
        if isinstance(error, OSError) and error.filename and error.strerror:
            message = f"{error.filename}: {error.strerror}"
        print(f"linreg-spec: {printable(message)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED
