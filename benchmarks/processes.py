"""Time a whole Python process."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

RSS_UNITS_IN_MIB = 2**20 if sys.platform == "darwin" else 2**10


class Cost(NamedTuple):
    seconds: float
    memory: float
    """The peak of its largest process, in MiB."""


def measure(arguments: list[str], status: int = 0) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ended) != status:
        sys.exit(f"did not exit with {status}: {arguments}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / RSS_UNITS_IN_MIB)
