"""A view of the disk in which every change lands in a scratch folder, and seems to succeed."""

from __future__ import annotations

import builtins
import contextlib
import errno
import io
import os
import pathlib
import re
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_OPTIONS_OF_OPEN = ("buffering", "encoding", "errors", "newline", "closefd", "opener")
_MOST_FOLDERS, _ANCESTORS = 500, 3


class Overlay:
    """Paths keep their meaning for the code. Only the functions that touch the disk are led aside.

    `folder` is where the code believes that it runs. With `finds`, a file that is not at its path
    is looked for by its name there.
    """

    def __init__(self, scratch: str, folder: str, finds: bool) -> None:
        self.scratch = os.path.realpath(scratch)
        self.found: dict[str, str] = {}
        self.busy = threading.local()
        self._root = os.path.join(self.scratch, "files")
        self._cwd = self._folder = folder
        self._finds = finds
        self._gone: set[str] = set()
        self._by_name: dict[str, str] | None = None
        self._replacements = self._all_replacements()

    @contextlib.contextmanager
    def in_place(self, thread: int | None) -> Iterator[None]:
        """For one thread, or for all. What compiled code writes to a bare name is safe too."""
        self._thread, before = thread, os.getcwd()
        self._enter(self._cwd)
        for space, name, _, replacement in self._replacements:
            _put(space, name, replacement)
        try:
            yield
        finally:
            for space, name, real, _ in self._replacements:
                _put(space, name, real)
            os.chdir(before)

    def holds(self, path: str) -> bool:
        return (path + os.sep).startswith(self.scratch + os.sep) or path == os.devnull

    def _all_replacements(self) -> list[tuple[Any, str, Any, Any]]:
        reads, changes = self._reading, self._changing
        of_os = {
            **dict.fromkeys(["stat", "lstat", "access"], reads),
            **dict.fromkeys(["chmod", "utime", "truncate"], changes),
            **dict.fromkeys(["remove", "unlink", "rmdir"], self._remove),
            **dict.fromkeys(["rename", "replace"], self._rename),
            "open": self._open_descriptor,
            "mkdir": self._mkdir,
            "listdir": self._listdir,
            "scandir": self._scandir,
            "chdir": lambda real, path: self._enter(self._named(path)),
            "getcwd": lambda real: self._cwd,
        }
        places: list[tuple[Any, Any, Any]] = [(os, name, how) for name, how in of_os.items()]
        places += [(builtins, "open", self._open), (io, "open", self._open)]
        places += [(shutil, "rmtree", self._remove)]
        if hasattr(io, "text_encoding"):
            # pathlib would name an encoding that the code leaves unsaid.
            places += [(io, "text_encoding", lambda real, encoding, *_: encoding)]
        if sys.platform == "win32":
            # There, these go to the system by themselves.
            tests = ["exists", "lexists", "isfile", "isdir", "islink"]
            places += [(os.path, name, reads) for name in tests]
            places += [(os.path, "abspath", lambda real, path: self._named(path))]
            winapi = sys.modules["_winapi"]
            if hasattr(winapi, "CopyFile2"):
                places.append((winapi, "CopyFile2", self._copy))
        # These took their own references to the real functions as they were imported.
        openers = sys.modules["numpy.lib._datasource"]._file_openers._file_openers
        places += [(openers, None, self._open)]
        accessor = getattr(pathlib, "_normal_accessor", None)
        places += [(accessor, name, of_os[name]) for name in of_os if hasattr(accessor, name)]
        found = []
        for space, name, how in places:
            real = space[name] if isinstance(space, dict) else getattr(space, name)
            found.append((space, name, real, self._led_aside(real, how)))
        return found

    def _led_aside(self, real: Callable[..., Any], how: Callable[..., Any]) -> Callable[..., Any]:
        def replacement(*args: Any, **options: Any) -> Any:
            args = args or tuple(options.pop(key) for key in ("file", "path") if key in options)
            by_descriptor = (args and isinstance(args[0], int)) or options.get("dir_fd") is not None
            other_thread = self._thread not in (None, threading.get_ident())
            if by_descriptor or other_thread or getattr(self.busy, "now", False):
                return real(*args, **options)
            self.busy.now = True
            try:
                return how(real, *args, **options)
            except OSError as error:
                error.filename = os.fspath(args[0]) if args else None
                raise
            finally:
                self.busy.now = False

        # A class that keeps it as an attribute must not turn it into a method.
        return _Function(replacement)

    def _named(self, path: Any) -> str:
        """The path as the code means it: absolute, and outside the overlay."""
        full = os.path.normpath(os.path.join(self._cwd, os.fsdecode(path)))
        if not full.startswith(self._root + os.sep):
            return full
        inside = full[len(self._root) :]
        if os.name == "nt":
            # The first folder stands for a drive, or else for a server.
            drive, _, rest = inside[1:].partition(os.sep)
            return f"{drive}:{os.sep}{rest}" if len(drive) == 1 else os.sep + inside
        return inside

    def _shadow(self, named: str) -> str:
        inside = named.replace(":", "", os.name == "nt").lstrip(os.sep)
        return named if self.holds(named) else os.path.join(self._root, inside)

    def _shows(self, named: str) -> bool:
        """Whether the real file shows through."""
        removed = any((named + os.sep).startswith(gone + os.sep) for gone in self._gone)
        return not removed and os.path.lexists(named)

    def _current(self, named: str) -> str:
        shadow = self._shadow(named)
        return named if self._shows(named) and not os.path.isfile(shadow) else shadow

    def _readable(self, path: Any) -> str:
        named = self._named(path)
        current = self._current(named)
        if self._finds and not os.path.lexists(current) and named not in self._gone:
            return self._find(os.fsdecode(path)) or current
        return current

    def _writable(self, path: Any, keep: bool) -> str:
        named = self._named(path)
        shadow = self._shadow(named)
        os.makedirs(os.path.dirname(shadow), exist_ok=True)
        if not os.path.lexists(shadow) and self._shows(named):
            if os.path.isdir(named):
                os.mkdir(shadow)
            elif keep and os.path.isfile(named):
                shutil.copyfile(named, shadow)
        return shadow

    def _find(self, path: str) -> str | None:
        """Where a project above the file, or the file's own folder, has what the path names."""
        parts = [part for part in re.split(r"[\\/]", path) if part not in ("", ".", "..")]
        if not parts or not os.path.splitext(parts[-1])[1] or path.startswith(sys.prefix):
            return None
        if self._by_name is None:
            self._by_name = {}
            for parent, folders, files in islice(os.walk(self._folder), _MOST_FOLDERS):
                folders[:] = sorted(name for name in folders if not name.startswith("."))
                for name in files:
                    self._by_name.setdefault(name.lower(), os.path.join(parent, name))
        above = [str(parent) for parent in pathlib.Path(self._folder).parents][:_ANCESTORS]
        options = [
            os.path.join(folder, *parts[start:])
            for folder in (self._folder, *above)
            for start in range(len(parts) - (len(parts) > 1))
        ]
        options.append(self._by_name.get(parts[-1].lower(), ""))
        found = next(filter(os.path.isfile, options), None)
        if found:
            self.found[parts[-1]] = os.path.relpath(found, self._folder)
        return found

    def _enter(self, named: str) -> None:
        """Another computer's folder is taken to be the code's own."""
        self._cwd = named if os.path.isdir(self._current(named)) else self._folder
        os.makedirs(self._shadow(self._cwd), exist_ok=True)
        os.chdir(self._shadow(self._cwd))

    def _reading(self, real: Any, path: Any, *args: Any, **options: Any) -> Any:
        return real(self._readable(path), *args, **options)

    def _changing(self, real: Any, path: Any, *args: Any, **options: Any) -> Any:
        return real(self._writable(path, keep=True), *args, **options)

    def _open(self, real: Any, path: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        if not set(mode) & set("wax+"):
            options |= zip(_OPTIONS_OF_OPEN, args)
            if self._finds and "b" not in mode and not options.get("encoding"):
                # The encoding that it leaves unsaid is that of its author's computer.
                options["errors"] = options.get("errors") or "replace"
            return real(self._readable(path), mode, **options)
        where = self._writable(path, keep="w" not in mode)
        # An opener is the code's own, and is guarded like the rest of it.
        self.busy.now = False
        return real(where, mode, *args, **options)

    def _open_descriptor(self, real: Any, path: Any, flags: int, *args: Any, **options: Any) -> Any:
        if not flags & WRITING:
            return real(self._readable(path), flags, *args, **options)
        afresh = flags & os.O_TRUNC and flags & os.O_CREAT
        return real(self._writable(path, keep=not afresh), flags, *args, **options)

    def _copy(self, real: Any, source: Any, destination: Any, flags: int) -> None:
        shutil.copyfile(self._readable(source), self._writable(destination, keep=False))

    def _mkdir(self, real: Any, path: Any, *args: Any, **options: Any) -> None:
        named = self._named(path)
        if self._shows(named):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
        os.makedirs(self._shadow(named))

    def _remove(self, real: Any, path: Any, *args: Any, **options: Any) -> None:
        named = self._named(path)
        hidden = self._shows(named) and not self.holds(named)
        if hidden:
            self._gone.add(named)
        if not hidden or os.path.lexists(self._shadow(named)):
            real(self._shadow(named), *args, **options)

    def _rename(self, real: Any, source: Any, destination: Any, **options: Any) -> None:
        named = self._named(source)
        if os.path.isdir(named) and self._shows(named) and not self.holds(named):
            shutil.copytree(named, self._shadow(named), dirs_exist_ok=True)
        real(self._writable(source, keep=True), self._writable(destination, keep=False))
        self._gone.update([named] * (not self.holds(named)))

    def _listdir(self, real: Any, path: Any = ".") -> list[str]:
        return sorted(entry.name for entry in self._scandir(os.scandir, path))

    def _scandir(self, real: Any, path: Any = ".") -> _Entries:
        named = self._named(path)
        with real(self._current(named)) as listed:
            entries = {e.name: e for e in listed if os.path.join(named, e.name) not in self._gone}
        if os.path.isdir(self._shadow(named)):
            with real(self._shadow(named)) as listed:
                entries.update((entry.name, entry) for entry in listed)
        return _Entries(entries[name] for name in sorted(entries))


class _Function:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self._function(*args, **options)


class _Entries(contextlib.nullcontext):  # type: ignore[type-arg]
    def __init__(self, entries: Iterator[Any]) -> None:
        super().__init__(self)
        self._entries = entries

    def __iter__(self) -> _Entries:
        return self

    def __next__(self) -> Any:
        return next(self._entries)

    def close(self) -> None:
        pass


def _put(space: Any, name: str, value: Any) -> None:
    if isinstance(space, dict):
        space[name] = value
    else:
        setattr(space, name, value)
