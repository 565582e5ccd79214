"""Keep users' text as text, wherever it is written."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# GitHub Actions obeys a line of the log that starts with the one, or holds the other.
_COMMAND = re.compile(r"^[^\S\n]*::|##\[", re.MULTILINE)


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal or a CI runner, or break XML."""
    text = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
    return _COMMAND.sub(lambda found: f"{found[0][:-1]}\\x{ord(found[0][-1]):x}", text)


def spreadsheet_cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless a quote comes first."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """The reader has gone, as `head` does. The work goes on, and keeps its exit status."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


def plain_console(*, stderr: bool = False) -> Console:
    """A console that reads no markup in what it prints."""
    return _Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def progress_bar(console: Console, total: int, text: str = "") -> Iterator[Callable[[str], None]]:
    """Gives what takes it one step on, with a new text."""
    if not console.is_terminal:
        yield lambda text: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=console, transient=True) as progress:
        task = progress.add_task(text, total=total)
        yield lambda text: progress.update(task, advance=1, description=text)
