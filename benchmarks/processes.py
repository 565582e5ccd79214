"""Time a whole Python process."""

import os
import subprocess
import sys
import time
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

RSS_UNITS_IN_MIB = 2**20 if sys.platform == "darwin" else 2**10


class Cost(NamedTuple):
    seconds: float
    cpu: float
    """The seconds of all its processes, which other load disturbs less."""
    memory: float
    """The peak of its largest process, in MiB."""


def measure(
    arguments: list[str], statuses: Container[int] = (0,), folder: Path | None = None
) -> Cost:
    start, null = time.perf_counter(), subprocess.DEVNULL
    command = [sys.executable, *arguments]
    process = subprocess.Popen(command, stdin=null, stdout=null, stderr=null, cwd=folder)
    _, ended, usage = os.wait4(process.pid, 0)
    if (status := os.waitstatus_to_exitcode(ended)) not in statuses:
        sys.exit(f"it exited with {status}: {arguments}")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, cpu, usage.ru_maxrss / RSS_UNITS_IN_MIB)
