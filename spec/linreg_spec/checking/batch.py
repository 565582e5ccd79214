"""Check one target safely, and many in parallel."""

import io
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from linreg_spec.checking.session import Session
from linreg_spec.checking.sharing import without_paths
from linreg_spec.errors import UsageError
from linreg_spec.results import Report

J = TypeVar("J")
R = TypeVar("R")
Job = tuple[Session, str]


def guarded(check: Callable[[str], Report], target: str) -> Report:
    """One strange file must not cost a teacher the rest of the class."""
    try:
        report = check(target)
    except UsageError:
        raise
    except Exception as error:
        report = Report(target, summary=f"the checker itself failed on it: {error!r}")
    return without_paths(report)


def check_job(job: Job) -> Report:
    session, target = job
    return guarded(session.check_target, target)


@contextmanager
def in_parallel(
    work: Callable[[J], R], jobs: Sequence[J], processes: int | None
) -> Iterator[Iterator[tuple[int, R]]]:
    """Gives each result with its job's number, as it is done. Leaving stops whatever still runs."""
    # A forked checker starts with every import done, and keeps its examples from file to file.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    count = min(processes or _cores(), len(jobs))
    with scratch_folder() as scratch, context.Pool(count, _follow_parent, [scratch]) as pool:
        yield pool.imap_unordered(partial(_numbered, work), enumerate(jobs))


@contextmanager
def scratch_folder() -> Iterator[str]:
    folder = os.path.realpath(tempfile.mkdtemp(prefix="linreg-"))
    try:
        yield folder
    finally:
        _remove(folder)


def _remove(folder: str) -> None:
    # A worker that is being ended may write once more.
    for _ in range(3):
        shutil.rmtree(folder, ignore_errors=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _follow_parent(scratch: str) -> None:
    """Once stopped it cannot tidy up, so all that it makes goes in the parent's folder."""

    def leave_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            _remove(scratch)
            os._exit(1)

    tempfile.tempdir = scratch
    # Its errors go to the parent. All that it could print is that the parent has gone.
    sys.stderr = io.StringIO()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=leave_with_it, daemon=True).start()


def _numbered(work: Callable[[J], R], numbered: tuple[int, J]) -> tuple[int, R]:
    return numbered[0], work(numbered[1])
