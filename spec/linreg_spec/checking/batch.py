"""Check many targets in parallel, each in a worker of its own."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from linreg_spec.checking.session import Session
from linreg_spec.errors import UsageError
from linreg_spec.results import Report

Job = tuple[Session, str]


@contextmanager
def checking_all(jobs: Sequence[Job], processes: int) -> Iterator[Iterator[tuple[int, Report]]]:
    """Gives each report with its job's number, as it is done. Leaving stops whatever still runs."""
    # A forked checker starts with every import done, and keeps its examples from file to file.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with context.Pool(min(processes, len(jobs)), _follow_parent) as pool:
        yield pool.imap_unordered(_check, enumerate(jobs))


def _follow_parent() -> None:
    def leave_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_it, daemon=True).start()


def _check(numbered: tuple[int, Job]) -> tuple[int, Report]:
    number, (session, target) = numbered
    return number, guarded(session.check_target, target)


def guarded(check: Callable[[str], Report], target: str) -> Report:
    """One strange file must not cost a teacher the rest of the class."""
    try:
        return check(target)
    except UsageError:
        raise
    except Exception as error:
        return Report(target, summary=f"the checker itself failed on it: {error!r}")
