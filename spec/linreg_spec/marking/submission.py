"""Check all that one student handed in, on a copy that lies apart from everyone else's."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from linreg_spec.binding.loading.target import SUFFIXES, locate, submissions
from linreg_spec.checking.batch import check_job
from linreg_spec.checking.session import Session
from linreg_spec.checking.settings import Settings
from linreg_spec.checking.sharing import without_fix
from linreg_spec.errors import UsageError
from linreg_spec.marking.files import Room, gather
from linreg_spec.marking.privacy import reading_only
from linreg_spec.marking.students import Student
from linreg_spec.results import Part, Report

MEBIBYTES, FILES, PROGRAMS = 256, 5000, 30


@dataclass
class Submission:
    reports: list[Report] = field(default_factory=list)
    problem: str = ""
    """Why nothing in it could be checked."""


@dataclass(frozen=True)
class Marker:
    settings: Settings
    data: dict[Path, Path]
    """The assignment's files, each under the relative path that a submission finds it by."""
    scratch: Path
    readable: list[Path]

    def __call__(self, student: Student) -> Submission:
        """Whatever goes wrong costs only this student's row."""
        try:
            reports = self._staged(student)
        except (UsageError, OSError) as error:
            return Submission(problem=getattr(error, "strerror", None) or str(error))
        except Exception as error:
            return Submission(problem=f"the checker itself failed on it: {type(error).__name__}")
        return Submission(reports if self.settings.show_fix else [*map(without_fix, reports)])

    def _staged(self, student: Student) -> list[Report]:
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as stage:
            folder = Path(stage, "work", "submission")
            folder.mkdir(parents=True)
            gather(student.files, folder, Room(MEBIBYTES, FILES))
            targets = _targets(folder)
            self._supply_data(folder, targets)
            with self._inside(folder, stage):
                readable = [*self.readable, Path(stage)]
                return reading_only(readable, lambda: list(self._reports(targets)))

    def _supply_data(self, folder: Path, targets: list[str]) -> None:
        """Beside each program, where a file that is not at its path is looked for by name."""
        paths = [folder / target for target in targets]
        for beside in {path if path.is_dir() else path.parent for path in paths}:
            for name, file in self.data.items():
                with suppress(FileExistsError, NotADirectoryError):
                    (beside / name).parent.mkdir(parents=True, exist_ok=True)
                    _link(file, beside / name)

    @contextmanager
    def _inside(self, folder: Path, stage: str) -> Iterator[None]:
        """This process is the pool's own. It must import nothing from where it now stands."""
        sys.path[:] = map(os.path.abspath, sys.path)
        searched = [*os.environ.get("PYTHONPATH", "").split(os.pathsep), self.settings.data_folder]
        searched = list(dict.fromkeys(map(os.path.abspath, filter(None, searched))))
        os.environ["PYTHONPATH"], tempfile.tempdir = os.pathsep.join(searched), stage
        with chdir(folder):
            yield

    def _reports(self, targets: list[str]) -> Iterator[Report]:
        """A helper module is judged as its users use it, and alone only for the rest of it."""
        helpers = {file for target in targets for file in _imported(target)}
        seen = set[tuple[Path, int | None, int]]()
        for target in sorted(targets, key=lambda target: Path(target).resolve() in helpers):
            # Writing an adapter is no task for a student.
            report = replace(check_job((Session(self.settings), target)), adapter="")
            if Path(target).resolve() in helpers and seen:
                report.parts = [one for one in report.parts or [] if _key(target, one) not in seen]
                if not report.parts:
                    continue
            seen |= {key for one in report.parts or [] if (key := _key(target, one))}
            yield report


def _targets(folder: Path) -> list[str]:
    try:
        # Seen from above, an `__init__.py` does not make all of it one package.
        found = submissions(str(folder.parent))
    except UsageError:
        names = sorted(path.name for path in folder.rglob("*") if path.is_file())
        shown = [*names[:3], "…"] if len(names) > 3 else names
        held = f"only {', '.join(shown)}" if names else "nor any file"
        raise UsageError(f"it holds no code, {held}") from None
    if len(found) > PROGRAMS:
        raise UsageError(f"it holds more than the limit of {PROGRAMS} source files")
    return [os.path.relpath(target, folder) for target in found]


def data_in(folder: Path) -> dict[Path, Path]:
    """Its modules are imported from where they are, so that they are not marked as a student's."""
    files = (path for path in folder.rglob("[!.]*") if not path.name.lower().endswith(SUFFIXES))
    return {path.relative_to(folder): path.resolve() for path in files if path.is_file()}


def _link(file: Path, link: Path) -> None:
    if os.name == "posix":
        link.symlink_to(file)
    elif not link.exists():
        link.write_bytes(file.read_bytes())


def _imported(target: str) -> set[Path]:
    with suppress(UsageError, OSError, RecursionError):
        found = locate(target)
        return {*map(Path, [*found.sources, *found.texts])} - {found.path or Path()}
    return set()


def _key(target: str, part: Part) -> tuple[Path, int | None, int] | None:
    span = part.span
    return ((Path(target).parent / span.file).resolve(), span.cell, span.line) if span else None
