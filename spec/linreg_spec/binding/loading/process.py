"""A child process that answers a line with a line, and that never outlives the checker."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, cast

from linreg_spec.binding.loading.process_tree import ProcessTree, memory_in_use
from linreg_spec.worker.serve import MEMORY_LIMIT

REPLY_LIMIT = 32 * 2**20
KEPT_STDERR = 2000
IMPORT_ALLOWANCE = 30
# Linux refuses an allocation beyond the limit. Elsewhere, the memory in use has to be watched.
WATCHES_MEMORY = sys.platform != "linux"


class Silence(Exception):
    """No whole line came within the time limit."""


class Ended(Exception):
    """The process ended. The message says how."""


@dataclass(frozen=True)
class Confined:
    """It runs in a scratch folder, and where the kernel can see to it, writes nowhere else."""

    network: bool
    importing: bytes
    """What it writes to stderr as it imports something."""


def split_command(command: str) -> list[str]:
    """As the system's shell would. On Windows, a backslash or an apostrophe is part of a path."""
    if sys.platform != "win32":
        return shlex.split(command)
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape, lexer.quotes = True, "", "", '"'
    words = list(lexer)
    # Only a search finds the likes of npx.cmd.
    return [shutil.which(program) or program for program in words[:1]] + words[1:]


def _restrict_this_thread(scratch: str, network: bool) -> None:
    if sys.platform != "linux":
        return
    from py_landlock import AccessFs, Landlock, LandlockError

    # An older kernel has no Landlock, and leaves the worker's own guard as the only one.
    with suppress(LandlockError):
        rules = Landlock(strict=False).allow_read("/").allow_execute("/")
        rules.add_path_rule(scratch, access=~AccessFs(0))
        rules.add_path_rule(os.devnull, access=AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
        (rules.allow_all_network() if network else rules).apply()


class Process:
    def __init__(
        self,
        command: list[str],
        environment: dict[str, str] | None = None,
        confined: Confined | None = None,
    ) -> None:
        self._importing = confined.importing if confined else b""
        self._scratch = tempfile.TemporaryDirectory(prefix="linreg-", ignore_cleanup_errors=True)
        scratch = self._scratch.name
        temporary = dict.fromkeys(["TMPDIR", "TEMP", "TMP"], scratch)

        def start() -> ProcessTree:
            if confined:
                _restrict_this_thread(scratch, confined.network)
            return ProcessTree(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=scratch if confined else None,
                env=environment and environment | temporary,
            )

        try:
            # The kernel's limits hold for a thread and all that it starts, so this one is spent.
            with ThreadPoolExecutor(1) as thread:
                self._tree = thread.submit(start).result()
        except OSError:
            self._scratch.cleanup()
            raise
        self._tree.guard(scratch)
        self._child = self._tree.child
        self.scratch, self.pid = scratch, self._child.pid
        self._stdin, self._stdout = (
            cast(IO[bytes], self._child.stdin),
            cast(IO[bytes], self._child.stdout),
        )
        self._stderr = b""
        self._deadline: float | None = None
        self._began = self._imported = 0.0
        self._timed_out = self._too_large = False
        self._watches_memory = WATCHES_MEMORY and confined is not None
        self._closed = threading.Event()
        self._drain = threading.Thread(target=self._keep_stderr, daemon=True)
        self._drain.start()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def stderr(self) -> str:
        return self._stderr.decode(errors="replace")

    def exchange(self, line: bytes, timeout: float) -> bytes:
        """The time limit covers the write too: a child that stops reading would block it."""
        self._began = time.monotonic()
        self._deadline = self._began + timeout
        with suppress(OSError):
            self._stdin.write(line)
            self._stdin.flush()
        reply = self._stdout.readline(REPLY_LIMIT)
        if reply.endswith(b"\n") or len(reply) == REPLY_LIMIT:
            self._deadline = None
            return reply
        status = self._child.wait()
        self.close()
        if self._timed_out:
            raise Silence(reply[:200].decode(errors="replace"))
        if self._too_large:
            raise Ended(f"it took over {MEMORY_LIMIT / 2**30:g} GiB of memory")
        raise Ended(signal.strsignal(-status) if status < 0 else f"exit status {status}")

    def close(self) -> None:
        if self._closed.is_set():
            return
        self._closed.set()
        self._tree.close()
        self._child.wait()
        self._drain.join(1)
        for pipe in (self._stdin, self._stdout):
            with suppress(OSError):
                pipe.close()
        self._scratch.cleanup()

    def _watch(self) -> None:
        while not self._closed.wait(0.2 if self._watches_memory else 0.05):
            # A library may take seconds to import itself, inside the first call that uses it.
            excused = min(max(self._imported - self._began, 0), IMPORT_ALLOWANCE)
            if (deadline := self._deadline) and time.monotonic() > deadline + excused:
                self._timed_out = True
                self._tree.kill()
            elif self._watches_memory and memory_in_use(self.pid) > MEMORY_LIMIT:
                self._too_large = True
                self._tree.kill()

    def _keep_stderr(self) -> None:
        with cast(IO[bytes], self._child.stderr) as stream:
            while chunk := os.read(stream.fileno(), 65536):
                if self._importing and self._importing in chunk:
                    self._imported = time.monotonic()
                said = chunk.replace(self._importing, b"")
                self._stderr = (self._stderr + said)[-KEPT_STDERR:]
                if not said:
                    # A library imports a thousand modules. Waking for each would slow it down.
                    self._closed.wait(0.02)
