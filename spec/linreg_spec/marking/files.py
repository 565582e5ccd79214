"""Bring someone else's files into a scratch folder: within limits, and with nothing leading out."""

import os
import re
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import FileIO
from pathlib import Path
from typing import IO

from linreg_spec.errors import UsageError

DEEPEST_ZIP, DEEPEST_FOLDER = 3, 20
_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db", "desktop.ini"}
_UTF_8 = 0x800


@dataclass(frozen=True)
class Entry:
    name: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]


@dataclass
class Room:
    """What may still be brought in."""

    mebibytes: int
    most_files: int
    _size: int = 0
    _count: int = 0

    def take(self, entry: Entry) -> Entry:
        self._size, self._count = self._size + entry.size, self._count + 1
        if self._size > self.mebibytes * 2**20:
            raise UsageError(f"it holds more than the limit of {self.mebibytes:,} MiB")
        if self._count > self.most_files:
            raise UsageError(f"it holds more than the limit of {self.most_files:,} files")
        if len(entry.name) > DEEPEST_FOLDER:
            raise UsageError(f"its folders are nested past the limit of {DEEPEST_FOLDER}")
        return entry


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def is_environment(folder: Path) -> bool:
    return os.path.exists(folder / "pyvenv.cfg")


def unpack(archive: Path, folder: Path, room: Room) -> None:
    """All is counted before anything is written. `zipfile` reads no more than an entry declares."""
    try:
        with zipfile.ZipFile(archive) as opened:
            entries = [
                room.take(Entry(name, one.file_size, partial(opened.open, one)))
                for one in opened.infolist()
                if (name := _name_of(one)) and not any(map(is_clutter, name))
            ]
            _write(entries, folder)
    except UsageError as error:
        raise UsageError(f"{archive.name}: {error}") from None
    except Exception as error:
        # Each decompressor has errors of its own.
        cause = getattr(error, "strerror", None) or error
        if isinstance(error, RuntimeError) and not isinstance(error, NotImplementedError):
            cause = "it needs a password"
        raise UsageError(f"{archive.name} cannot be unpacked: {cause}") from None


def gather(sources: dict[str, Path], folder: Path, room: Room) -> None:
    """Copy files under new names, and the contents of folders. Then open the zips among them."""
    entries = (entry for name, path in sources.items() for entry in _entries(name, path))
    _write([room.take(entry) for entry in entries], folder)
    for depth in range(DEEPEST_ZIP + 1):
        for archive in sorted(filter(is_zip, folder.rglob("*"))):
            if depth == DEEPEST_ZIP:
                raise UsageError(f"its zips are nested past the limit of {DEEPEST_ZIP}")
            unpack(archive, _unused(archive.with_suffix("")), room)
            archive.unlink()


def _entries(name: str, path: Path) -> Iterator[Entry]:
    if path.is_file():
        yield Entry((name,), path.stat().st_size, partial(FileIO, path))
    for parent, folders, files in os.walk(path):
        kept = (one for one in folders if not is_environment(Path(parent, one)))
        folders[:] = [one for one in kept if not is_clutter(one)]
        # A link could lead to anyone's file.
        for file in (Path(parent, one) for one in files if not is_clutter(one)):
            if file.is_file() and not file.is_symlink():
                parts = file.relative_to(path).parts
                yield Entry(parts, file.stat().st_size, partial(FileIO, file))


def _name_of(entry: zipfile.ZipInfo) -> tuple[str, ...]:
    """Empty for a folder. Windows may write backslashes, and macOS does not declare its UTF-8."""
    name = entry.filename
    if not entry.flag_bits & _UTF_8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = re.split(r"[/\\]", re.sub(r'[:*?"<>|]', "_", name) if os.name == "nt" else name)
    return tuple(_short(part) for part in parts if part.strip(". ")) if parts[-1] else ()


def _short(name: str) -> str:
    """A disk takes 255 bytes. The two ends hold the student's id and the file's type."""
    data = name.encode()
    return name if len(data) <= 240 else (data[:150] + b"~" + data[-89:]).decode(errors="ignore")


def _write(entries: list[Entry], folder: Path) -> None:
    for entry in entries:
        # A browser or a course site may add an ending of its own.
        name = re.sub(r"(?i)(\.py|\.ipynb)\.(txt|json)$", r"\1", entry.name[-1])
        file = folder.joinpath(*entry.name[:-1], name)
        file.parent.mkdir(parents=True, exist_ok=True)
        with entry.open() as source, _unused(file).open("wb") as copy:
            shutil.copyfileobj(source, copy)


def _unused(path: Path) -> Path:
    while path.exists():
        path = path.with_stem(f"{path.stem}_")
    return path
