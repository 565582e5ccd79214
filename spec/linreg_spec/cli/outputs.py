"""Refuse an output path before any work is done, rather than lose the work or an input."""

import argparse
import os
import re
from collections.abc import Iterable
from pathlib import Path

from linreg_spec.errors import UsageError

_CODE = (".py", ".ipynb", ".m", ".r", ".js", ".mjs", ".cjs")


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path], code: Path | None = None
) -> None:
    """`code` is one more output, and the only one that may be named like source code."""
    sources = list(inputs)
    wanted = [output for output in (*outputs, code) if output is not None]
    for position, output in enumerate(wanted):
        if output.is_dir():
            raise UsageError(f"cannot write {output}: it is a folder")
        if not output.parent.is_dir():
            raise UsageError(f"cannot write {output}: there is no folder {output.parent}")
        for source in sources:
            if _same_file(output, source):
                raise UsageError(f"cannot write {output}: it would overwrite the input {source}")
        if output.suffix.lower() in _CODE and output is not code:
            raise UsageError(f"cannot write {output}: it would overwrite or pass for source code")
        if any(_same_file(output, earlier) for earlier in wanted[:position]):
            raise UsageError(f"two outputs would both be written to {output}")


def is_named_in(output: Path, code: Iterable[Path]) -> bool:
    """A file that exists, and that some code names in quotes, is likely to be its data."""
    name = re.compile(rb"""['"/\\]%b\\?['"]""" % re.escape(os.fsencode(output.name)))
    return output.is_file() and any(name.search(file.read_bytes()) for file in code)


def plot_path(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError("the name must end in .png, .svg or .pdf")
    return Path(text)


def _same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
