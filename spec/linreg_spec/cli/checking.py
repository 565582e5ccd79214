"""What `linreg-spec check` does with its arguments."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from linreg_spec.binding.target import split_name, submissions
from linreg_spec.checking.batch import Job, checking_all, guarded
from linreg_spec.checking.own_data import MOST_FEATURES, OwnData
from linreg_spec.checking.session import REFERENCE, Session
from linreg_spec.checking.settings import Settings, find_settings, read_settings
from linreg_spec.cli.outputs import check_outputs
from linreg_spec.errors import UsageError
from linreg_spec.reports import terminal
from linreg_spec.reports.json_file import read_replays
from linreg_spec.reports.text import plain_console
from linreg_spec.results import Report, exit_status

INTERRUPTED = 130
_WRITERS = {"json": "json_file", "junit": "junit", "csv": "csv_file", "html": "html_page"}


def run_check(arguments: argparse.Namespace) -> int:
    _check_usage(arguments)
    targets = list(
        dict.fromkeys(file for target in arguments.targets for file in submissions(target))
    )
    config = _settings_file(arguments, targets)
    jobs = _jobs(arguments, targets, Session(_settings(arguments, config), _own_data(arguments)))
    outputs = {name: path for name in _WRITERS if (path := getattr(arguments, name))}
    sources = [Path(split_name(target)[0]) for _, target in jobs if not arguments.exec]
    inputs = [*sources, *filter(None, [arguments.data, arguments.replay, config])]
    check_outputs(outputs.values(), [path for path in inputs if os.path.exists(path)])
    console = plain_console()
    if len(jobs) == 1 and targets in ([], arguments.targets):
        session, target = jobs[0]
        reports = [_check_one(session, target, bool(arguments.exec), console)]
        reports[0].assumptions += (
            [f"the settings are those in {os.path.relpath(config)}"] if config else []
        )
        console.print(terminal.full(reports[0], arguments.verbose), soft_wrap=True)
    else:
        reports = _check_many(
            jobs, arguments.jobs or os.cpu_count() or 1, arguments.verbose, console
        )
    for name, path in outputs.items():
        text = import_module(f"linreg_spec.reports.{_WRITERS[name]}").render(reports)
        path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
    return exit_status(reports) if len(reports) == len(jobs) else INTERRUPTED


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
    names = ("strict", "precision", "seed", "examples", "laws", "timeout", "python")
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
    used = f"{len(table.y):,} rows, with an intercept"
    return OwnData(
        table.X,
        table.y,
        arguments.alpha,
        [f"Data from {arguments.data.name}: {used}.", *table.notes],
    )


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


def _progress(console: Console) -> Progress:
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def _check_one(session: Session, target: str, is_program: bool, console: Console) -> Report:
    with _progress(console) as progress:
        task = progress.add_task(
            "loading", total=sum(map(session.settings.selects, session.settings.catalogue))
        )
        session = replace(
            session, progress=lambda law: progress.update(task, advance=1, description=law)
        )
        return guarded(session.check_program if is_program else session.check_target, target)


def _check_many(
    jobs: Sequence[Job], processes: int, verbose: bool, console: Console
) -> list[Report]:
    done: dict[int, Report] = {}
    try:
        with checking_all(jobs, processes) as finished, _progress(console) as progress:
            task = progress.add_task("", total=len(jobs))
            for number, report in finished:
                done[number] = report
                console.print(
                    terminal.full(report) + "\n" if verbose else terminal.row(report),
                    soft_wrap=True,
                )
                progress.advance(task)
    except KeyboardInterrupt:
        pass
    reports = [done[number] for number in sorted(done)]
    if data := jobs[0][0].data:
        console.print(terminal.remarks(data.notes), soft_wrap=True)
    console.print(terminal.totals(reports, len(jobs)), soft_wrap=True)
    return reports
