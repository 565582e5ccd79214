"""Refuse an output path before any work is done, rather than lose the work or an input."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path

from linreg_spec.errors import UsageError


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    sources = list(inputs)
    wanted = [output for output in outputs if output is not None]
    for position, output in enumerate(wanted):
        if output.is_dir():
            raise UsageError(f"cannot write {output}: it is a folder")
        if not output.parent.is_dir():
            raise UsageError(f"cannot write {output}: there is no folder {output.parent}")
        for source in sources:
            if _same_file(output, source):
                raise UsageError(f"cannot write {output}: it would overwrite the input {source}")
        if output.suffix.lower() in (".py", ".ipynb"):
            raise UsageError(f"cannot write {output}: it would overwrite or pass for source code")
        if any(_same_file(output, earlier) for earlier in wanted[:position]):
            raise UsageError(f"two outputs would both be written to {output}")


def plot_path(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError("the name must end in .png, .svg or .pdf")
    return Path(text)


def _same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
