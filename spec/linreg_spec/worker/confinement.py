"""Refuse what the overlay cannot lead aside: other writes, the network, and other programs."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .overlay import WRITING, Overlay

# Each event, with the number of paths that its arguments start with.
_CHANGES = {
    **dict.fromkeys(["os.rename", "os.link", "os.symlink"], 2),
    **dict.fromkeys(["os.mkdir", "os.remove", "os.rmdir", "os.truncate", "os.utime"], 1),
    **dict.fromkeys(["os.chmod", "os.chown", "os.chflags", "os.setxattr", "os.removexattr"], 1),
    **dict.fromkeys(["_winapi.CopyFile2", "_winapi.CreateJunction"], 2),
    "sqlite3.connect": 1,
}
_NETWORK = {"connect", "bind", "sendto", "sendmsg", "getaddrinfo", "gethostbyname", "gethostbyaddr"}
_NETWORK = {f"socket.{name}" for name in _NETWORK}
_PROGRAMS = {"system", "exec", "spawn", "posix_spawn", "fork", "forkpty", "startfile", "kill"}
_PROGRAMS = {f"os.{name}" for name in (*_PROGRAMS, "killpg")}
_PROGRAMS |= {"subprocess.Popen", "_winapi.CreateProcess", "webbrowser.open"}
_WATCHED = {"open", *_CHANGES, *_NETWORK, *_PROGRAMS}


class Forbidden(PermissionError):
    """Libraries that only probe their surroundings expect an `OSError`, and carry on."""


class Confinement:
    """With `whole_process`, it is a worker's. Otherwise it guards one thread's files alone."""

    _active: Confinement | None = None
    _hooked = False

    def __init__(self, overlay: Overlay, whole_process: bool, network: bool) -> None:
        self.overlay, self._whole, self._network = overlay, whole_process, network
        self._thread: int | None = None
        if not Confinement._hooked:
            Confinement._hooked = True
            sys.addaudithook(Confinement._audit)
        if whole_process:
            # A command such as `clear` fails quietly, as one that is not installed would.
            os.system = lambda command: 1
            if os.name == "posix":
                # This way to start a program raises no event.
                vars(__import__("_posixsubprocess"))["fork_exec"] = _start_no_program

    @contextmanager
    def in_force(self) -> Iterator[None]:
        self._thread = None if self._whole else threading.get_ident()
        with self.overlay.in_place(self._thread):
            Confinement._active = self
            try:
                yield
            finally:
                Confinement._active = None

    @staticmethod
    def _audit(event: str, args: tuple[Any, ...]) -> None:
        self = Confinement._active
        if self and event in _WATCHED and self._thread in (None, threading.get_ident()):
            self._allow(event, args)

    def _allow(self, event: str, args: tuple[Any, ...]) -> None:
        if event in _PROGRAMS and self._whole:
            _start_no_program()
        if event in _NETWORK and not self._network:
            raise Forbidden("it needs the network, which `network = true` in the settings allows")
        if getattr(self.overlay.busy, "now", False):
            return
        if event == "open":
            paths = args[: bool(args[2] & WRITING) and not isinstance(args[0], int)]
        else:
            paths = args[: _CHANGES.get(event, 0)]
        if not all(map(self._is_scratch, paths)):
            raise Forbidden("it changes a file in a way that cannot be led to a scratch folder")

    def _is_scratch(self, path: Any) -> bool:
        """A descriptor, or a path that starts from one, could be any file."""
        if isinstance(path, int):
            return False
        path = os.fsdecode(path)
        if path in ("", ":memory:"):
            return True
        self.overlay.busy.now = True
        try:
            return os.path.isabs(path) and self.overlay.holds(os.path.realpath(path))
        finally:
            self.overlay.busy.now = False


def _start_no_program(*args: Any) -> None:
    raise Forbidden("it starts another program, which checked code may not do")
