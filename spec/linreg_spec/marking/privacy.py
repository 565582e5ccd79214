"""Keep one submission from reading another, where the kernel can see to it."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def all_but(hidden: Iterable[Path]) -> list[Path]:
    """Landlock only allows, so list all that lies beside the way to what is hidden."""
    secret = {Path(os.path.realpath(path)) for path in hidden}
    ways = {folder for path in secret for folder in path.parents}
    ways = {folder for folder in ways if secret.isdisjoint([folder, *folder.parents])}
    closed, beside = secret | ways, []
    for folder in ways:
        with suppress(OSError):
            # What a link leads to is allowed, or not, where it really is.
            beside += [one for one in folder.iterdir() if not (one in closed or one.is_symlink())]
    return beside


def reading_only(readable: list[Path], work: Callable[[], T]) -> T:
    """The limit holds for a thread and all that it starts, so the work gets one of its own."""

    def limited() -> T:
        _limit_this_thread(readable)
        return work()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(limited).result()


def _limit_this_thread(readable: list[Path]) -> None:
    if sys.platform != "linux":
        return
    from py_landlock import AccessFs, Landlock, LandlockError

    # An older kernel refuses each time. A temporary file that has just gone spoils one try.
    for _ in range(3):
        with suppress(LandlockError, OSError):
            rules = Landlock(strict=False).allow_all_network().allow_all_scope()
            rules.add_path_rule("/", access=~AccessFs.READ_FILE)
            rules.add_path_rule(*filter(os.path.exists, readable), access=AccessFs.READ_FILE)
            rules.apply()
            return
