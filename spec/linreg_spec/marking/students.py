"""Who handed in what, from the names that Moodle and Canvas give, or that the teacher gave."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from linreg_spec.binding.loading.target import SUFFIXES
from linreg_spec.errors import UsageError
from linreg_spec.marking.files import Room, is_clutter, is_environment, is_zip, unpack

CLASS_MEBIBYTES, CLASS_FILES = 4096, 100_000
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission(_[a-z]+)?_?(?P<file>.*)", re.S)
_CANVAS = re.compile(
    r"(?P<name>[^_]+)_(LATE_|late_)?(?P<id>\d+)_(\d+_|(?=(link|text)\.html))(?P<file>.+)", re.S
)
_DATA = (".csv", ".tsv", ".xlsx", ".xls", ".dat", ".data", ".mat", ".npy", ".npz")
_THE_TEACHERS = re.compile(r"(?i)__init__\.py|readme.*|requirements.*|.*\.toml")


@dataclass
class Student:
    name: str
    id: str = ""
    files: dict[str, Path] = field(default_factory=dict)
    """Each file under the name that its author gave it, or a folder."""


@dataclass
class Roster:
    students: list[Student]
    data: list[Path] = field(default_factory=list)
    """Tables that lie beside the submissions, for them all to read."""
    others: list[Path] = field(default_factory=list)


def one_student(path: Path) -> Roster:
    return Roster([Student(path.resolve().stem, files={path.name or ".": path})])


def read_class(path: Path, scratch: Path, is_ours: Callable[[Path], bool]) -> Roster:
    """`is_ours` tells the outputs and the data folder, should they lie among the submissions."""
    folder = path
    if is_zip(path):
        folder = scratch
        unpack(path, folder, Room(CLASS_MEBIBYTES, CLASS_FILES))
    elif path.is_file():
        return one_student(path)
    entries = _listed(folder)
    # Zipping a folder wraps the class in it, and so may unzipping.
    inner = _listed(entries[0]) if len(entries) == 1 and not _exported(entries[0]) else []
    if inner and (is_zip(path) or any(map(_exported, inner))):
        entries = inner
    roster, students = Roster([]), dict[tuple[str, str], Student]()
    for entry in entries:
        found = _exported(entry)
        if not found and (_THE_TEACHERS.fullmatch(entry.name) or is_ours(entry)):
            roster.others.append(entry)
        elif not found and _is_data(entry):
            roster.data.append(entry)
        else:
            name, number, file = found.group("name", "id", "file") if found else _plain(entry)
            name = unicodedata.normalize("NFC", name)
            student = students.setdefault((name, number), Student(name, number))
            student.files |= dict.fromkeys(_names(file or entry.name, found, student), entry)
    if not students:
        raise UsageError(f"{path} holds no submission")
    roster.students = sorted(students.values(), key=lambda one: (one.name.casefold(), one.id))
    namesakes = Counter(student.name for student in roster.students)
    for student in roster.students:
        if namesakes[student.name] > 1 and student.id:
            student.name += f" ({student.id})"
    return roster


def _listed(folder: Path) -> list[Path]:
    entries = sorted(folder.iterdir()) if folder.is_dir() else []
    return [one for one in entries if not (is_clutter(one.name) or is_environment(one))]


def _exported(entry: Path) -> re.Match[str] | None:
    return _MOODLE.fullmatch(entry.name) or (
        _CANVAS.fullmatch(entry.name) if entry.is_file() else None
    )


def _plain(entry: Path) -> tuple[str, str, str]:
    name = entry.name if entry.is_dir() else re.sub(r"(\.(py|ipynb|tar))?\.\w+$", "", entry.name)
    return name, "", entry.name


def _names(file: str, found: re.Match[str] | None, student: Student) -> list[str]:
    """Canvas numbers a file that is handed in again, but the other files use its first name."""
    first = re.sub(r"-\d+(\.\w+)$", r"\1", file) if found and found.re is _CANVAS else file
    names = [first] if first.lower().endswith(SUFFIXES) else [first, file]
    return [name for name in names if name not in student.files] or [f"_{len(student.files)}{file}"]


def _is_data(entry: Path) -> bool:
    if entry.suffix.lower() == ".txt" and entry.is_file():
        with entry.open("rb") as file:
            start = file.read(4096)
        return len(re.findall(rb"\d", start)) > len(start) / 4
    return entry.suffix.lower() in _DATA and entry.is_file()
