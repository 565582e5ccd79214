"""What `linreg-spec check` does with its arguments."""

import argparse
import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from rich.console import Console
from rich.text import Text

from linreg_spec.binding.loading.target import locate, split_name, submissions
from linreg_spec.checking.batch import Job, check_job, guarded, in_parallel
from linreg_spec.checking.mending.mended_copy import mended
from linreg_spec.checking.own_data import MOST_FEATURES, OwnData
from linreg_spec.checking.session import REFERENCE, Session
from linreg_spec.checking.settings import Settings, find_settings, read_settings
from linreg_spec.checking.sharing import without_fix
from linreg_spec.cli.common import INTERRUPTED
from linreg_spec.cli.outputs import check_outputs, is_named_in
from linreg_spec.drivers.languages import language_of
from linreg_spec.errors import UsageError
from linreg_spec.reports import github, terminal
from linreg_spec.reports.console import plain_console, progress_bar, say
from linreg_spec.reports.json_file import read_replays
from linreg_spec.reports.writing import write_all
from linreg_spec.results import Report, exit_status

_WRITERS = {"json": "json_file", "junit": "junit", "csv": "csv_file", "html": "html_page"}


def run_check(arguments: argparse.Namespace) -> int:
    _check_usage(arguments)
    targets = list(
        dict.fromkeys(file for target in arguments.targets for file in submissions(target))
    )
    config = _settings_file(arguments, targets)
    settings = _settings(arguments, config)
    jobs = _jobs(arguments, targets, Session(settings, _own_data(arguments)))
    alone = len(jobs) == 1 and targets in ([], arguments.targets)
    if arguments.fixed and not (alone and targets):
        raise UsageError("--fixed needs one TARGET, a file or a notebook")
    if arguments.fixed and settings.show_fix is False:
        raise UsageError("--fixed would give away a fix that is withheld; add --show-fix")
    outputs = {name: path for name in _WRITERS if (path := getattr(arguments, name))}
    _protect_inputs(arguments, list(outputs.values()), jobs, config)
    console = plain_console()
    if alone:
        session, target = jobs[0]
        report = _as_shown(_check_one(session, target, bool(arguments.exec), console), settings)
        if config:
            report.assumptions.append(f"the settings are those in {os.path.relpath(config)}")
        view = terminal.full if arguments.verbose else terminal.brief
        _show(report, view(report), console)
        reports = [report]
    else:
        reports = _check_many(jobs, arguments.jobs, arguments.verbose, console)
    write_all(
        (path, import_module(f"linreg_spec.reports.{_WRITERS[name]}").render(reports))
        for name, path in outputs.items()
    )
    if arguments.fixed:
        say(console, _write_fixed(reports[0], arguments.fixed))
    return exit_status(reports) if len(reports) == len(jobs) else INTERRUPTED


def _protect_inputs(
    arguments: argparse.Namespace, reports: list[Path], jobs: list[Job], config: Path | None
) -> None:
    code = [Path(split_name(target)[0]) for _, target in jobs]
    with suppress(ValueError, OSError):
        if arguments.exec:
            code = [Path(word.rpartition("=")[2]) for word in shlex.split(arguments.exec)]
        elif arguments.fixed:
            found = locate(jobs[0][1])
            code += map(Path, [*found.sources, *found.texts])
    code = list(filter(os.path.isfile, code))
    inputs = [*code, *filter(None, [arguments.data, arguments.replay, config])]
    inputs += map(Path, jobs[0][0].settings.law_modules)
    inputs += [path for path in reports if is_named_in(path, code)]
    check_outputs(reports, filter(os.path.exists, inputs), code=arguments.fixed)


def _as_shown(report: Report, settings: Settings) -> Report:
    return without_fix(report) if settings.show_fix is False else report


def _show(report: Report, text: Text, console: Console) -> None:
    console.print(text, soft_wrap=True)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for line in github.annotations(report):
            console.print(line, soft_wrap=True)


def _write_fixed(report: Report, copy: Path) -> str:
    if not report.fix:
        return f"{copy} was not written: {_why_no_fix(report)}."
    original = locate(report.target).path
    assert original
    write_all([(copy, mended(original, report.fix))])
    return f"Wrote the mended copy to {copy}."


def _why_no_fix(report: Report) -> str:
    if report.conforms:
        return "it needs no fix"
    if language_of(Path(report.target)):
        return "fixes are sought only in Python"
    return "no fix was found" if report.bindings else "nothing in it was checked"


def _check_usage(arguments: argparse.Namespace) -> None:
    about_data = [arguments.target, arguments.features, arguments.decimal, arguments.alpha]
    counts = [count for count in (arguments.jobs, arguments.examples) if count is not None]
    if arguments.exec is not None and arguments.targets:
        raise UsageError("give a TARGET or --exec, not both")
    if arguments.python and not (arguments.targets or arguments.replay):
        raise UsageError("--python needs a TARGET to run")
    if arguments.exec == "":
        raise UsageError("--exec needs a command")
    if arguments.data and not arguments.target:
        raise UsageError("--data needs --target, the column to predict")
    if not arguments.data and any(option is not None for option in about_data):
        raise UsageError("--target, --features and --alpha go with --data, as does --decimal")
    if arguments.data and arguments.replay:
        raise UsageError("--replay runs the saved examples alone, so it takes no --data")
    if arguments.alpha is not None and not 0 < arguments.alpha < 1e300:
        raise UsageError("--alpha must be a positive number")
    if min(counts, default=1) < 1:
        raise UsageError("--jobs and --examples must be at least 1")


def _settings_file(arguments: argparse.Namespace, targets: list[str]) -> Path | None:
    """In a class's folder, no submission's own settings count."""
    if arguments.config or not (targets or arguments.exec or arguments.replay):
        return arguments.config  # type: ignore[no-any-return]
    alone = len(targets) == 1 and targets == arguments.targets
    return find_settings(targets[0] if alone else "")


def _settings(arguments: argparse.Namespace, config: Path | None) -> Settings:
    names = ("strict", "precision", "seed", "examples", "laws", "timeout", "python", "show_fix")
    return read_settings(config, **{name: getattr(arguments, name) for name in names})


def _own_data(arguments: argparse.Namespace) -> OwnData | None:
    if not arguments.data:
        return None
    from linreg_spec.fitting.table import read_dataset

    table = read_dataset(arguments.data, arguments.target, arguments.features, arguments.decimal)
    if len(table.features) > MOST_FEATURES:
        raise UsageError(
            f"--data takes at most {MOST_FEATURES} features; choose some with --features"
        )
    used = f"Data from {arguments.data.name}: {len(table.y):,} rows, with an intercept."
    return OwnData(table.X, table.y, arguments.alpha, [used, *table.notes])


def _jobs(arguments: argparse.Namespace, targets: list[str], session: Session) -> list[Job]:
    named = [arguments.exec] if arguments.exec else targets
    if not arguments.replay:
        return [(session, target) for target in named or [REFERENCE]]
    replays = read_replays(arguments.replay)
    if len(named) == 1 == len(replays):
        replays = [replace(replays[0], target=named[0])]
    replays = [replay for replay in replays if not named or replay.target in named]
    if not replays:
        raise UsageError(f"{arguments.replay} holds no counterexample for these targets")
    return [(session.replaying(replay), replay.target) for replay in replays]


def _check_one(session: Session, target: str, is_program: bool, console: Console) -> Report:
    laws = sum(map(session.settings.selects, session.settings.catalogue))
    with progress_bar(console, laws, "loading") as advance:
        session = replace(session, progress=advance)
        return guarded(session.check_program if is_program else session.check_target, target)


def _check_many(
    jobs: Sequence[Job], processes: int | None, verbose: bool, console: Console
) -> list[Report]:
    done: dict[int, Report] = {}
    try:
        with (
            in_parallel(check_job, jobs, processes) as finished,
            progress_bar(console, len(jobs)) as advance,
        ):
            for number, report in finished:
                done[number] = shown = _as_shown(report, jobs[0][0].settings)
                text = terminal.full(shown) + "\n" if verbose else terminal.row(shown)
                _show(shown, text, console)
                advance("")
    except KeyboardInterrupt:
        pass
    reports = [done[number] for number in sorted(done)]
    if data := jobs[0][0].data:
        say(console, *data.notes)
    console.print(terminal.totals(reports, len(jobs)), soft_wrap=True)
    return reports
