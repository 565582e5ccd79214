"""The checker in your own tests and notebooks."""

import inspect
import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from linreg_spec.binding.hints import Hint, hint
from linreg_spec.checking.session import REFERENCE, Session
from linreg_spec.checking.settings import Settings, find_settings, read_settings
from linreg_spec.checking.sharing import without_fix, without_paths
from linreg_spec.laws.subject.roles import ROLES
from linreg_spec.reports import terminal, wording
from linreg_spec.results import Outcome, Report, Verdict


class ShownReport(Report):
    """A report that prints as the command line prints it, and shows inline in a notebook."""

    def __repr__(self) -> str:
        return terminal.brief(self).plain

    def _repr_html_(self) -> str:
        from linreg_spec.reports.html_page import fragment

        return fragment(self)


def check(target: Any = None, /, **options: Any) -> ShownReport:
    """Check an implementation and return the report, which is true if it conforms.

    `target` is a path or a module's name, which runs in a worker process; or a module, a class,
    an estimator, a function, or a list of functions, which run in this one. Functions can also be
    named by role, as in `check(cost=my_cost, fit=my_trainer)`. Any other keyword is a setting,
    such as `strict=True`, or `config`, the path of a settings file.
    """
    if target is None and not options.keys() & ROLES:
        return _shown(_settings(options, None), Session.check_target, REFERENCE)
    roles = {str(role): options.pop(role) for role in ROLES if role in options}
    if isinstance(target, Mapping):
        target, roles = None, {**target, **roles}
    for role, function in roles.items():
        if role not in ROLES or not (callable(function) or hasattr(function, "fit")):
            raise TypeError(f"{role!r} must be one of {', '.join(ROLES)}, and be given a function")
    if isinstance(target, (str, os.PathLike)):
        if roles:
            raise TypeError("functions by role go with no path; `roles={...}` takes their names")
        path = os.fspath(target)
        return _shown(_settings(options, path), Session.check_target, path)
    if hasattr(target, "fit") and not isinstance(target, (type, ModuleType)):
        options["arguments"] = _options_of(target) | options.get("arguments", {})
    return _shown(
        _settings(options, ""), Session.check_objects, _name(target, roles), target, roles
    )


def _shown(settings: Settings, how: Callable[..., Report], *what: Any) -> ShownReport:
    report = without_paths(how(Session(settings), *what))
    return ShownReport(**vars(without_fix(report) if settings.show_fix is False else report))


class LawCheck:
    """One law's share of a check. Calling it passes, fails or skips the test."""

    def __init__(self, report: Callable[[], Report], law: str | None) -> None:
        self._report, self._law = report, law

    def __repr__(self) -> str:
        return self._law or "checked"

    def __call__(self) -> None:
        import pytest

        report = self._report()
        result = next((law for law in report.laws if law.id == self._law), None)
        if self._law is None:
            # Skips alone would be green, so the item `checked` fails if anything went unchecked.
            if report.verdict == Verdict.NOT_CHECKED:
                pytest.fail(repr(report), pytrace=False)
            return
        if result is None:
            pytest.skip("it was not run")
        if result.outcome == Outcome.PASSED:
            for note in report.notes:
                if note.startswith(f"{self._law} is listed"):
                    warnings.warn(note, stacklevel=2)
            return
        if result.severity == "error":
            pytest.fail(wording.law_failures(result), pytrace=False)
        if result.severity:
            pytest.xfail(result.note or f"warning: {result.failures[0].diagnosis.summary}")
        pytest.skip(f"{result.outcome}: {result.note}")


def parametrize_with_laws(target: Any = None, /, **options: Any) -> Any:
    """Make each law a pytest item. It takes what `check` takes.

    @parametrize_with_laws("my_regression.py")
    def test_law(law):
        law()
    """
    import pytest

    # The check runs once in each process, at the first item that is selected.
    report = cache(lambda: check(target, **options))
    given = {key: value for key, value in options.items() if key not in ROLES}
    path = os.fspath(target) if isinstance(target, (str, os.PathLike)) else ""
    settings = _settings(given, None if target is None and given == options else path)
    laws = filter(settings.selects, settings.catalogue)
    items = [LawCheck(report, law) for law in (*laws, None)]
    return pytest.mark.parametrize("law", items, ids=repr)


def _settings(options: dict[str, Any], target: str | None) -> Settings:
    """The reference, which is no target, is not held to a project's settings."""
    config = options.pop("config", None)
    if unknown := options.keys() - {option.name for option in fields(Settings)}:
        raise TypeError(f"{min(unknown)!r} is neither a role nor a setting")
    if config is None and target is not None:
        config = find_settings(target)
    return read_settings(config and Path(config), **options)


def _options_of(estimator: Any) -> dict[str, Any]:
    """The constructor's arguments, but for those that the laws must set themselves."""
    parameters = inspect.signature(type(estimator)).parameters
    held = {name: getattr(estimator, name) for name in parameters if hasattr(estimator, name)}

    def is_steered(name: str, value: Any) -> bool:
        # α is a rate to some and a penalty to others, so one that was chosen is kept.
        chosen = name == "alpha" and value != parameters[name].default
        steered = hint(name) in (Hint.RATE, Hint.COUNT, Hint.THRESHOLD)
        return steered and not (chosen or isinstance(value, (str, bool)))

    return {name: value for name, value in held.items() if not is_steered(name, value)}


def _name(target: Any, roles: dict[str, Any]) -> str:
    parts = [*(target if isinstance(target, (list, tuple)) else [target]), *roles.values()]
    return ", ".join(
        getattr(part, "__name__", type(part).__name__) for part in parts if part is not None
    )
