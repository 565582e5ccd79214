"""What `linreg-spec mark` does with its arguments."""

import argparse
import os
import pickle
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rich.console import Console

from linreg_spec.checking.batch import in_parallel, scratch_folder
from linreg_spec.checking.settings import Settings, read_settings
from linreg_spec.cli.common import INTERRUPTED
from linreg_spec.cli.outputs import check_outputs
from linreg_spec.errors import UsageError
from linreg_spec.marking.marks import Marks, Scheme, attempted, mark, one_point_each
from linreg_spec.marking.privacy import all_but
from linreg_spec.marking.students import Roster, one_student, read_class
from linreg_spec.marking.submission import Marker, Submission, data_in
from linreg_spec.reports import html_page, marks_files, terminal
from linreg_spec.reports.console import plain_console, progress_bar
from linreg_spec.reports.writing import write_all


def run_mark(arguments: argparse.Namespace) -> int:
    # No settings are looked for: the nearest might be a submission's, and could name code to run.
    names = ("data_folder", "python", "timeout", "show_fix")
    settings = read_settings(arguments.config, **{name: getattr(arguments, name) for name in names})
    _check_usage(arguments, settings)
    console = plain_console()
    with scratch_folder() as folder:
        scratch = Path(folder)
        roster = _roster(arguments, settings, scratch / "class")
        data = {Path(file.name): file.resolve() for file in roster.data}
        if settings.data_folder:
            data |= data_in(Path(settings.data_folder))
        files = [file for student in roster.students for file in student.files.values()]
        _protect_inputs(arguments, [*files, *data.values()])
        hidden = [scratch, *files, *_outputs(arguments)]
        if arguments.submissions.is_file():
            hidden.append(arguments.submissions)
        marker = Marker(settings, data, scratch, [*all_but(hidden), *data.values()])
        tried, finished = _check_all(marker, roster, arguments.jobs, console)
        rows = list[Marks]()
        write_all(_files(arguments, roster, scratch, settings.marks or one_point_each(tried), rows))
    passed_over = [path.name for path in (*roster.data, *roster.others)]
    console.print(terminal.marks(rows, passed_over), soft_wrap=True)
    return 0 if finished else INTERRUPTED


def _check_usage(arguments: argparse.Namespace, settings: Settings) -> None:
    source, data, feedback = arguments.submissions, settings.data_folder, arguments.feedback
    if not source.exists():
        raise UsageError(f"{source}: there is no such file or folder")
    if arguments.jobs is not None and arguments.jobs < 1:
        raise UsageError("--jobs must be at least 1")
    if data and not os.path.isdir(data):
        raise UsageError(f"the data folder {data} is not a folder")
    if data and source.resolve().is_relative_to(Path(data).resolve()):
        raise UsageError("the data folder holds the submissions, so each could read the others")
    if feedback and not (feedback.is_dir() or (feedback.parent.is_dir() and not feedback.exists())):
        raise UsageError(f"cannot write into {feedback}: it is no folder, and cannot become one")


def _outputs(arguments: argparse.Namespace) -> list[Path]:
    given = [arguments.csv, arguments.html, arguments.gradescope, arguments.feedback]
    return list(filter(None, given))


def _roster(arguments: argparse.Namespace, settings: Settings, scratch: Path) -> Roster:
    if arguments.gradescope:
        return one_student(arguments.submissions)
    data = settings.data_folder and Path(settings.data_folder).resolve()
    feedback = arguments.feedback and arguments.feedback.resolve()

    def is_ours(entry: Path) -> bool:
        unused = entry.resolve() == feedback and not any(entry.iterdir())
        return unused or entry.resolve() == data or marks_files.is_earlier_output(entry)

    return read_class(arguments.submissions, scratch, is_ours)


def _protect_inputs(arguments: argparse.Namespace, handed_in: list[Path]) -> None:
    inputs = [arguments.submissions, *filter(None, [arguments.config]), *handed_in]
    check_outputs([arguments.csv, arguments.html, arguments.gradescope], inputs)
    real = {path.resolve() for path in handed_in}
    for output in _outputs(arguments):
        path = output.resolve()
        if not real.isdisjoint([path, *path.parents]) or path == arguments.submissions.resolve():
            raise UsageError(f"cannot write {output}: it is among the files that were handed in")


def _check_all(
    marker: Marker, roster: Roster, processes: int | None, console: Console
) -> tuple[set[str], bool]:
    """Gives the parts that anyone attempted, and whether it got to the end.

    Each result waits on the disk, since the points may depend on what the others attempted.
    """
    tried, students = set[str](), roster.students
    with (
        suppress(KeyboardInterrupt),
        in_parallel(marker, students, processes) as finished,
        progress_bar(console, len(students)) as advance,
    ):
        for number, submission in finished:
            write_all([(marker.scratch / f"{number}.pickle", pickle.dumps(submission))])
            tried |= attempted(submission)
            advance("")
        return tried, True
    return tried, False


def _files(
    arguments: argparse.Namespace, roster: Roster, scratch: Path, scheme: Scheme, rows: list[Marks]
) -> Iterator[tuple[Path, str]]:
    """One at a time, so that only the marks stay in memory. It fills `rows` with those."""
    mistakes, pages = [], marks_files.page_names(student.name for student in roster.students)
    if arguments.feedback:
        arguments.feedback.mkdir(exist_ok=True)
    for number, (student, page) in enumerate(zip(roster.students, pages, strict=True)):
        saved = scratch / f"{number}.pickle"
        submission = Submission(problem="marking was interrupted before it")
        if saved.exists():
            submission = pickle.loads(saved.read_bytes())
        rows.append(marks := mark(student.name, student.id, submission, scheme))
        mistakes.append(html_page.mistakes_in(submission.reports, "error"))
        if arguments.feedback and saved.exists():
            yield arguments.feedback / page, html_page.feedback(marks, submission.reports)
        if arguments.gradescope:
            yield arguments.gradescope, marks_files.gradescope(marks, submission.reports)
    if arguments.csv:
        yield arguments.csv, marks_files.table(rows)
    if arguments.html:
        yield arguments.html, html_page.whole_class(rows, mistakes)
