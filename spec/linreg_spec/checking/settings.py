"""The options of a check, from `[tool.linreg-spec]`, the command line or the API."""

import difflib
import os
import shutil
import tomllib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, get_origin

import msgspec

from linreg_spec.binding.loading.target import split_name
from linreg_spec.checking.own_laws import laws_in
from linreg_spec.errors import UsageError
from linreg_spec.laws import LAWS
from linreg_spec.laws.law import Law
from linreg_spec.laws.subject.describing import CHOICES, STRICT
from linreg_spec.laws.subject.roles import ROLES

SETTINGS_VERSION = 1
MOST_EXAMPLES = 100_000
_METHODS = "minibatch stochastic ridge lasso momentum nesterov adagrad rmsprop adam clipping"
PARTS = (*map(str, ROLES), *_METHODS.split(), "differences", "two-rates", "schedule", "polynomial")
Name = Annotated[str, msgspec.Meta(min_length=1)]
_IN_WORDS = {
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list of names",
    dict: "a table of texts",
}


@dataclass(frozen=True)
class Settings:
    strict: bool = False
    precision: str = ""
    seed: int = 0
    examples: int = 0
    """How many more Hypothesis searches for each law, after the fixed pool."""
    laws: list[Name] = field(default_factory=list)
    law_modules: list[Name] = field(default_factory=list)
    """Files or modules with laws of the user's own."""
    timeout: float = 5.0
    python: str = ""
    roles: dict[str, Name] = field(default_factory=dict)
    conventions: dict[str, Name] = field(default_factory=dict)
    arguments: dict[str, Any] = field(default_factory=dict)
    required_roles: list[Name] = field(default_factory=list)
    known_failures: dict[str, Name] = field(default_factory=dict)
    environment: list[Name] = field(default_factory=list)
    """More variables for the checked code to see. `*` stands for any text."""
    network: bool = False
    show_fix: bool | None = None
    """By default `check` shows it, and `mark` does not."""
    marks: dict[str, float] = field(default_factory=dict)
    data_folder: str = ""

    def __post_init__(self) -> None:
        for option in fields(self):
            self._check_type(option.name, option.type)
        _among([*self.roles, *self.required_roles], ROLES, "role")
        _among(self.marks, PARTS, "role or method")
        if not all(0 <= points < 1e6 for points in self.marks.values()):
            raise UsageError("each part under [marks] needs a number of points, 0 or more")
        laws = self.catalogue
        _among(self.known_failures, laws, "law")
        _among(self.laws, [*laws, *{law.partition(".")[0] for law in laws}], "law or chapter")
        _among(self.conventions, CHOICES, "convention")
        for name, accepted in self.required.items():
            _among(accepted, CHOICES.get(name, accepted), f"{name} convention")
        if not 0 <= self.examples <= MOST_EXAMPLES:
            raise UsageError(f"examples must be between 1 and {MOST_EXAMPLES:,}")
        if not 0 < self.timeout < 1e6:
            raise UsageError("timeout must be a positive number of seconds")
        if self.seed < 0:
            raise UsageError("seed must not be negative")

    def _check_type(self, name: str, kind: Any) -> None:
        value = getattr(self, name)
        try:
            msgspec.convert(value, kind)
        except msgspec.ValidationError:
            wanted = _IN_WORDS.get(get_origin(kind) or kind, "true or false")
            wanted = "a table of points, such as cost = 2" if name == "marks" else wanted
            wanted += ", with each law's id in quotes" * (name == "known_failures")
            raise UsageError(f"{name.replace('_', '-')} must be {wanted}, not {value!r}") from None

    @property
    def catalogue(self) -> dict[str, Law]:
        """The specification's laws, and then the user's own."""
        laws = dict(LAWS)
        for module in self.law_modules:
            for law in laws_in(module):
                if laws.setdefault(law.id, law) is not law:
                    raise UsageError(f"{module}: there is a law named {law.id!r} already")
        return laws

    @property
    def required(self) -> dict[str, Sequence[str]]:
        """The conventions that the code is held to, whatever it follows."""
        pinned = self.conventions | ({"precision": self.precision} if self.precision else {})
        return (STRICT if self.strict else {}) | {name: [choice] for name, choice in pinned.items()}

    def selects(self, law: str) -> bool:
        return not self.laws or law in self.laws or law.partition(".")[0] in self.laws


def find_settings(target: str = "") -> Path | None:
    """The nearest `pyproject.toml` above the target, or else above here, if it has our table."""
    path = Path(split_name(target)[0]).absolute()
    for start in [path, Path.cwd()] if os.path.exists(path) else [Path.cwd()]:
        files = (folder / "pyproject.toml" for folder in (start, *start.parents))
        nearest = next((file for file in files if file.is_file()), None)
        if nearest and b"linreg" in nearest.read_bytes() and _our_table(_toml(nearest)) is not None:
            return nearest
    return None


def read_settings(path: Path | None, **overrides: Any) -> Settings:
    """A file of its own may hold the settings at its top level."""
    table: Any = _toml(path) if path else {}
    if "tool" in table or (path and path.name == "pyproject.toml"):
        beside = {key: table[key] for key in ["marks"] if key in table}
        table = _our_table(table)
        table = beside | table if isinstance(table, dict) else table
    if not isinstance(table, dict):
        raise UsageError(f"{path} has no [tool.linreg-spec] table")
    options = {key.lower().replace("-", "_"): value for key, value in table.items()}
    try:
        if options.pop("version", SETTINGS_VERSION) != SETTINGS_VERSION:
            raise UsageError(f"this release reads settings of version {SETTINGS_VERSION}")
        names = [option.name.replace("_", "-") for option in fields(Settings)]
        _among([key.replace("_", "-") for key in options], names, "setting")
        if path and isinstance(modules := options.get("law_modules"), list):
            options["law_modules"] = [_beside(path, module) for module in modules]
        Settings(**options)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    if path and os.path.dirname(options.get("python", "")):
        options["python"] = str(path.parent / options["python"])
    if path and options.get("data_folder"):
        options["data_folder"] = str(path.parent / options["data_folder"])
    options |= {key: value for key, value in overrides.items() if value is not None}
    if options.get("python"):
        options["python"] = _interpreter(os.fspath(options["python"]))
    return Settings(**options)


def _beside(settings: Path, module: Any) -> Any:
    """A file is found from the settings, and so is a module if it lies there."""
    if not isinstance(module, str):
        return module
    file = settings.parent / (
        module if module.endswith(".py") else module.replace(".", "/") + ".py"
    )
    return str(file.absolute()) if module.endswith(".py") or file.is_file() else module


def _interpreter(name: str) -> str:
    if not (found := shutil.which(name)):
        raise UsageError(f"there is no interpreter at {name}")
    # Not resolved: a virtual environment's interpreter is a link.
    return os.path.abspath(found)


def _our_table(document: dict[str, Any]) -> Any:
    tools = document.get("tool")
    return tools.get("linreg-spec", tools.get("linreg_spec")) if isinstance(tools, dict) else None


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8, which TOML requires") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None


def _among(given: Iterable[str], known: Collection[str], what: str) -> None:
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            # A chapter stands for its laws.
            listed = sorted({one.partition(".")[0] for one in known})
            hint = f"did you mean {near[0]}?" if near else f"there are: {', '.join(listed)}"
            raise UsageError(f"there is no {what} named {name!r}; {hint}")
