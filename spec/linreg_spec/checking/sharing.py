"""What a report leaves out before anyone sees it: a withheld fix, and this computer's paths."""

import os
import re
import sys
import tempfile
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from linreg_spec.binding.loading.target import split_name
from linreg_spec.results import Diagnosis, Report

T = TypeVar("T")

# What the user typed or wrote, and what holds only numbers.
_LEFT_ALONE = {"target", "before", "after", "example", "inputs", "expected", "actual", "curves"}


def without_fix(report: Report) -> Report:
    """It still shows the lines to change."""
    laws = [
        replace(
            law,
            failures=[replace(f, diagnosis=_hint(f.diagnosis)) for f in law.failures],
        )
        for law in report.laws
    ]
    fix = [replace(change, after=change.before, reason="") for change in report.fix]
    return replace(report, laws=laws, fix=fix, fix_withheld=True)


def _hint(diagnosis: Diagnosis) -> Diagnosis:
    """The catalogue's explanations often spell out what belongs there."""
    return replace(diagnosis, fix="", explanation=diagnosis.explanation * (not diagnosis.mistake))


def without_paths(report: Report) -> Report:
    """An exception's message may spell out where the file, a library or the scratch folder is."""
    typed = Path(split_name(report.target)[0])
    short = {
        Path.home(): "~",
        Path(sys.base_prefix): "python",
        Path(sys.prefix): "python",
        Path.cwd(): ".",
    }
    if os.path.exists(typed):
        # A script may well name a folder above its own.
        for up, folder in enumerate(typed.resolve().parents[:3]):
            short[folder] = os.path.normpath(typed.parent.joinpath(*[".."] * up))
    names = {str(folder): name for folder, name in short.items() if folder != folder.parent}
    temporary = re.escape(os.path.realpath(tempfile.gettempdir()))
    scratch = re.compile(rf"{temporary}[/\\]linreg-\w+[/\\]files(?=[/\\])")
    libraries = r"(?:[A-Z]:)?[/\\][^\s'\"()]*-packages"
    longest_first = map(re.escape, sorted(names, key=len, reverse=True))
    folders = "|".join([libraries, rf"{temporary}[/\\]linreg-\w+", *longest_first])
    pattern = re.compile(rf"(?<![\w.~/])({folders})(?:([/\\])|(?![\w.-]))")

    def shortened(found: re.Match[str]) -> str:
        name = names.get(found[1], ".")
        return "" if name == "." and found[2] else name + (found[2] or "")

    return _each_text(report, lambda text: pattern.sub(shortened, scratch.sub("", text)))


def _each_text(value: T, change: Callable[[str], str]) -> T:
    changed: Any = value
    if type(value) is str:
        changed = change(str(value))
    elif isinstance(value, list):
        changed = [_each_text(item, change) for item in value]
    elif is_dataclass(value) and not isinstance(value, type):
        names = [one.name for one in fields(value) if one.name not in _LEFT_ALONE]
        changed = replace(value, **{n: _each_text(getattr(value, n), change) for n in names})
    return changed  # type: ignore[no-any-return]
