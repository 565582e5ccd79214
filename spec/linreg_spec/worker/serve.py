"""Answer one JSON line with another, whatever the candidate does to the standard streams."""

from __future__ import annotations

import os
import sys

from . import wire
from .handler import Handler
from .isolation import borrowed_generators

MEMORY_LIMIT = 4 * 2**30


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        limit = MEMORY_LIMIT if hard == resource.RLIM_INFINITY else min(hard, MEMORY_LIMIT)
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    handler = Handler(os.getcwd())
    with borrowed_generators():
        for line in requests:
            replies.write(wire.pack(handler.answer(wire.unpack(line))))
            replies.flush()
