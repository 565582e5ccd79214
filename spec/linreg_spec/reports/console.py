"""Where every command prints."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

from linreg_spec.reports.text import printable


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """The reader has gone, as `head` does. The work goes on, and keeps its exit status."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


def plain_console(*, stderr: bool = False) -> Console:
    """A console that reads no markup in what it prints."""
    return _Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(console: Console, *sentences: str, style: str | None = None) -> None:
    for sentence in sentences:
        console.print(printable(sentence), style=style, soft_wrap=True)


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
