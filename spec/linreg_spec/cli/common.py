"""What several commands have in common."""

import argparse
import csv
import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

INTERRUPTED = 130


def add_table_options(add: Callable[..., argparse.Action]) -> None:
    add(
        "--features",
        type=_column_names,
        metavar="A,B",
        help="the columns to predict it from (default: every other column of numbers, but for ids)",
    )
    add(
        "--decimal",
        choices=[".", ","],
        metavar="MARK",
        help="the decimal mark, . or , (default: the one that the table shows)",
    )


def _column_names(text: str) -> list[str]:
    """Names between commas; one that holds a comma goes in double quotes."""
    (names,) = csv.reader([" ".join(text.split())], skipinitialspace=True)
    return [name for name in names if name]


@contextmanager
def loading_the_checker() -> Iterator[None]:
    # The matrices are tiny, so more threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # What is imported stays, so the collector need not look through it again and again.
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()
