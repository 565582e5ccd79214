"""Give every call the same quiet surroundings."""

from __future__ import annotations

import io
import random
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np


class Output(io.TextIOBase):
    """Keeps only the end of what is printed, and the warnings that the code gives."""

    def __init__(self) -> None:
        self.tail = ""
        self.warnings: list[warnings.WarningMessage] = []

    def write(self, text: str) -> int:
        self.tail = (self.tail + text)[-500:]
        return len(text)


@contextmanager
def quietly() -> Iterator[Output]:
    output: Any = Output()
    with redirect_stdout(output), redirect_stderr(output), np.errstate(all="ignore"):  # noqa: SIM117
        with warnings.catch_warnings(record=True) as output.warnings:
            warnings.simplefilter("default")
            yield output


@contextmanager
def alarm(seconds: float, ring: Callable[..., None]) -> Iterator[None]:
    """Call `ring` in the main thread after that time, and again and again in case it is ignored."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, ring)
        signal.setitimer(signal.ITIMER_REAL, seconds, 0.5)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        return

    # Windows has no alarms, and wakes a sleeper only for Ctrl-C.
    def interrupt() -> None:
        wait = seconds
        while not done.wait(wait):
            signal.raise_signal(signal.SIGINT)
            wait = 0.5

    done = threading.Event()
    signal.signal(signal.SIGINT, lambda *args: done.is_set() or ring())
    threading.Thread(target=interrupt, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def reseed(variables: Iterable[Any]) -> None:
    """The global generators, and any that the code keeps in module-level `variables`."""
    random.seed(0)
    np.random.seed(0)
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(0)
    for value in variables:
        if isinstance(value, (random.Random, np.random.RandomState)):
            value.seed(0)
        elif isinstance(value, np.random.Generator):
            value.bit_generator.state = type(value.bit_generator)(0).state


@contextmanager
def borrowed_generators() -> Iterator[None]:
    """Make `default_rng()` follow the global seed, and hand the generators back as they were."""
    source: Any = np.random.bit_generator
    torch = sys.modules.get("torch")
    entropy, python, numpy = source.randbits, random.getstate(), np.random.get_state()
    tensors = torch and torch.get_rng_state()
    source.randbits = random.getrandbits
    try:
        yield
    finally:
        source.randbits = entropy
        random.setstate(python)
        np.random.set_state(numpy)
        if torch:
            torch.set_rng_state(tensors)
