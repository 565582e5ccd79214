"""Write test vectors: JSON cases that any language's own tests can run."""

import argparse
from pathlib import Path

from linreg_spec.cli.outputs import check_outputs
from linreg_spec.errors import UsageError

EXAMPLES = """\
  linreg-spec vectors test/vectors

Vectors written earlier are replaced. No other file is."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="where to write a file for each role and method"
    )


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"cannot write into {folder}: it is not a folder")

    from linreg_spec.reports.console import plain_console, say
    from linreg_spec.reports.writing import write_all
    from linreg_spec.vectors import is_vector_file, vector_files

    files = {folder / name: text for name, text in vector_files().items()}
    folder.mkdir(parents=True, exist_ok=True)
    check_outputs(files, [])
    for path in files:
        if path.exists() and not is_vector_file(path):
            raise UsageError(f"cannot write {path}: it exists, and is not a file of vectors")
    write_all(files.items())
    say(plain_console(), f"Wrote {len(files)} files of vectors to {folder}")
    return 0
