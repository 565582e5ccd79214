"""Watching real processes. The patience only keeps a broken test from hanging."""

import time
from pathlib import Path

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


def hanging_cost(flag):
    """A cost that starts a child, creates the file `flag`, and hangs."""
    return f"""
import subprocess, sys, time

def cost(theta, X, y):
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    open({str(Path(flag).absolute())!r}, "w")
    time.sleep(600)
"""
