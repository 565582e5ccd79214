"""Watching real processes. The patience only keeps a broken test from hanging."""

import time
from contextlib import suppress

import psutil

PATIENCE = 120


def eventually(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def all_ended(processes):
    def ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return eventually(lambda: all(map(ended, processes)))


HANGING_COST = """
import time

def cost(theta, X, y):
    with open("hanging", "w"):
        time.sleep(600)
"""


def is_hanging(checker):
    """Its worker has come as far as the sleep."""
    with suppress(psutil.Error):
        family = psutil.Process(checker.pid).children(recursive=True)
        return any(file.path.endswith("hanging") for one in family for file in one.open_files())
