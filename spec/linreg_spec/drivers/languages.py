"""All that differs between the languages: how each is run, probed, written and spoken of."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np

from linreg_spec.drivers import javascript_syntax, octave_syntax, r_syntax
from linreg_spec.drivers.syntax import TEXT, Syntax
from linreg_spec.worker.wire import Message

FRAME = "data.frame"


@dataclass(frozen=True, slots=True)
class Code:
    """A function of the author's, by the text that refers to it."""

    text: str

    def __deepcopy__(self, memo: object) -> "Code":
        """Some are told apart by identity."""
        return self


class Verbatim(Code):
    """An expression of the language's own."""


OMITTED, OPAQUE, LARGE = Code("omitted"), Code("opaque"), Code("large")
FORMULA = Verbatim("y ~ .")
LISTENER = Code("listener")
"""A function that does nothing."""


@dataclass(frozen=True)
class Probes:
    """What goes around a part of the text. `#` stands for the probe's number."""

    loop: str
    loop_body: str
    function_body: str
    value: str
    callback: str = TEXT
    """The body of a function that is called for each item, as that of a loop."""


class Language(ABC):
    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    command: ClassVar[list[str]]
    """The last word is the driver."""
    install: ClassVar[str]
    install_package: ClassVar[str]
    probes: ClassVar[Probes]
    words: ClassVar[dict[object, str]]
    """For the values that are not numbers or texts."""
    infinity: ClassVar[str] = "Inf"
    setting: ClassVar[str] = "{0} = {1}"
    """How a global is given a value."""
    omitted: ClassVar[str] = ""
    needs_tall_tables: ClassVar[bool] = False
    """Its `sum` turns to go along a single row, and its `length` is that of the longer side."""
    finds_by_file: ClassVar[bool] = False
    """A function is found by its file's name, and sees no variable that it does not declare."""
    takes_formulas: ClassVar[frozenset[str]] = frozenset()
    """The functions whose first argument says which columns make the model."""
    changes_in_place: ClassVar[bool] = False
    """A call may change what it is given."""
    prompts: ClassVar[frozenset[str]] = frozenset()
    preparing: ClassVar[frozenset[str]] = frozenset()
    """The functions that a script calls in order to set something that it does not assign."""

    def __init__(self, exact: bool = False) -> None:
        self.exact = exact
        """It writes for the driver, and not for people."""

    def literal(self, value: Any) -> str:
        if value is None or value is OMITTED or value is LISTENER or isinstance(value, bool):
            return self.words[value]
        if isinstance(value, Verbatim):
            return value.text
        if isinstance(value, Code):
            return self.words[None] if value in (OPAQUE, LARGE) else self.handle(value.text)
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, (dict, SimpleNamespace)):
            return self.record(value if isinstance(value, dict) else vars(value))
        if isinstance(value, tuple):
            return self.sequence(value)
        if not isinstance(value, (list, np.ndarray)):
            return self.whole(value) if isinstance(value, int) else self.number(float(value))
        try:
            values = np.array(value, dtype=float)
        except (TypeError, ValueError):
            return self.sequence(value)
        return self.array(values, isinstance(value, list))

    def listed(self, values: Iterable[Any], between: str = ", ") -> str:
        return between.join(map(self.literal, values))

    def number(self, value: float) -> str:
        return repr(value).removesuffix(".0").replace("inf", self.infinity).replace("nan", "NaN")

    def whole(self, value: int) -> str:
        return self.number(float(value))

    def text(self, value: str) -> str:
        return json.dumps(value, ensure_ascii=False)

    def function_body(self, text: str) -> str:
        return self.probes.function_body

    def handle(self, reference: str) -> str:
        return reference

    def by_entry(self, reference: str, arrays: list[bool]) -> str:
        """A function of numbers, as one that takes arrays where those are true."""
        return reference

    def containers(self, given: Message, mentions: set[str]) -> Iterator[dict[str, str]]:
        """What else the code may want its arrays in. Each says what makes which argument."""
        yield from ()

    def contained(self, given: Message, containers: dict[str, str]) -> Message:
        made = {p: Verbatim(f"{make}({self.literal(given[p])})") for p, make in containers.items()}
        return given | made

    def results(self, names: list[str]) -> str:
        """What goes before a call to get all its results."""
        return ""

    @staticmethod
    @abstractmethod
    def read(text: str, path: Path) -> Syntax:
        """Raises `Unreadable`."""

    @abstractmethod
    def array(self, values: np.ndarray, plain: bool) -> str:
        """`plain` asks for what one gets by listing numbers, where that is something else."""

    @abstractmethod
    def sequence(self, values: Iterable[Any]) -> str: ...

    @abstractmethod
    def record(self, parts: dict[str, Any]) -> str: ...


class Octave(Language):
    name, suffixes = "Octave", (".m",)
    command: ClassVar = ["octave-cli", "--quiet", "--norc", "--no-history", "driver.m"]
    install = "install GNU Octave, as with `apt install octave`"
    install_package = "pkg install -forge {}"
    probes = Probes(
        f'unwind_protect, linreg_probe("open", #); {TEXT}; '
        'unwind_protect_cleanup, linreg_probe("close", #); end_unwind_protect',
        f'; if linreg_watching && linreg_probe("pass", #), break; end; {TEXT}',
        f'; global linreg_watching; if linreg_watching, linreg_probe("enter", #); end; {TEXT}',
        f"linreg_note(#, {TEXT})",
    )
    words: ClassVar = {None: "[]", True: "true", False: "false", OMITTED: '":"'}
    words |= {LISTENER: "@(varargin) []"}
    prompts = frozenset({"input", "inputdlg", "ginput"})
    preparing = frozenset({"eval", "load", "pkg", "rand", "randn", "rng"})
    setting = "global {0}; {0} = {1};"
    omitted, finds_by_file, needs_tall_tables = ":", True, True
    read = staticmethod(octave_syntax.read)

    def text(self, value: str) -> str:
        return '"' + re.sub(r'[\0-\x1f"\\]', lambda found: f"\\{ord(found[0]):03o}", value) + '"'

    def handle(self, reference: str) -> str:
        return f"@{reference}"

    def results(self, names: list[str]) -> str:
        return f"[{', '.join(names)}] = " if len(names) > 1 else ""

    def array(self, values: np.ndarray, plain: bool) -> str:
        rows = values if values.ndim == 2 else values.reshape((1, -1) if plain else (-1, 1))
        return f"[{'; '.join(', '.join(map(self.number, row)) for row in rows.tolist())}]"

    def sequence(self, values: Iterable[Any]) -> str:
        return f"{{{self.listed(values)}}}"

    def record(self, parts: dict[str, Any]) -> str:
        pairs = (f"{self.text(key)}, {{{self.literal(part)}}}" for key, part in parts.items())
        return f"struct({', '.join(pairs)})"


class R(Language):
    name, suffixes = "R", (".r",)
    command: ClassVar = ["Rscript", "--vanilla", "driver.R"]
    install = "install R, as with `apt install r-base-core`"
    install_package = 'install.packages("{}")'
    probes = Probes(
        f'{{.probe("open", #); tryCatch({TEXT}, finally = .probe("close", #))}}',
        f'{{if (.probe("pass", #)) break; {TEXT}}}',
        f'{{.probe("enter", #); {TEXT}}}',
        f".note(#, {TEXT})",
    )
    words: ClassVar = {None: "NULL", True: "TRUE", False: "FALSE", OMITTED: "quote(expr = )"}
    words |= {LISTENER: "function(...) NULL"}
    prompts = frozenset({"readline", "locator"})
    preparing = frozenset({"assign", "attach", "data", "eval", "list2env", "load", "set.seed"})
    takes_formulas = frozenset({"all.vars", "as.formula", "lm", "model.frame", "model.matrix"})
    setting = "{0} <- {1}"
    read = staticmethod(r_syntax.read)

    def number(self, value: float) -> str:
        # R may miss the last bit of a decimal.
        return value.hex() if self.exact and math.isfinite(value) else super().number(value)

    def whole(self, value: int) -> str:
        """A guard may ask `is.integer` of a count. The square of a larger one would overflow."""
        return f"{value}L" if self.exact and abs(value) < 2**15 else super().whole(value)

    def handle(self, reference: str) -> str:
        return f".GlobalEnv${reference}" if self.exact else reference

    def containers(self, given: Message, mentions: set[str]) -> Iterator[dict[str, str]]:
        shapes = {p: v.shape for p, v in given.items() if isinstance(v, np.ndarray) and v.ndim == 2}
        yield {path: FRAME for path, (rows, columns) in shapes.items() if rows > columns > 1}

    def contained(self, given: Message, containers: dict[str, str]) -> Message:
        """A formula takes the last column for the targets, and the others for the features."""
        given, formulas = dict(given), [path for path, one in given.items() if one is FORMULA]
        for path in (path for path in containers if np.ndim(given[path]) == 2):
            names = [f"V{j + 1}" for j in range(given[path].shape[1])]
            given[path] = dict(zip(names, given[path].T, strict=True))
            *features, target = names
            given |= dict.fromkeys(formulas, Verbatim(f"{target} ~ {' + '.join(features) or 1}"))
        return given

    def array(self, values: np.ndarray, plain: bool) -> str:
        entries = f"c({', '.join(map(self.number, values.ravel().tolist()))})"
        if values.ndim == 2 and values.size:
            return f"matrix({entries}, nrow = {len(values)}, byrow = TRUE)"
        return entries

    def sequence(self, values: Iterable[Any]) -> str:
        texts = [isinstance(one, str) for one in values]
        return f"{'c' if texts and all(texts) else 'list'}({self.listed(values)})"

    def record(self, parts: dict[str, Any]) -> str:
        shapes = {np.shape(one) if isinstance(one, np.ndarray) else () for one in parts.values()}
        table = [len(shape) for shape in shapes] == [1]
        pairs = (
            f"{key if key.isidentifier() and key[0] != '_' else self.text(key)} = {self.literal(v)}"
            for key, v in parts.items()
        )
        return f"{FRAME if table else 'list'}({', '.join(pairs)})"


class JavaScript(Language):
    name, suffixes = "JavaScript", (".js", ".mjs", ".cjs")
    command: ClassVar = ["node", "driver.cjs"]
    install = "install Node.js, as with `apt install nodejs`"
    install_package = "npm install {}"
    probes = Probes(
        f'try {{ $probe("open", #); {TEXT} }} finally {{ $probe("close", #, $ => eval($)) }}',
        f'{{ if ($probe("pass", #, $ => eval($))) break; {TEXT} }}',
        f'{{ $probe("enter", #, $ => eval($)); {TEXT} }}',
        f"$note(#, {TEXT})",
        f'{{ if ($probe("pass", #, $ => eval($))) return; {TEXT} }}',
    )
    words: ClassVar = {None: "null", True: "true", False: "false", OMITTED: "undefined"}
    words |= {LISTENER: "() => {}"}
    changes_in_place = True
    infinity, omitted = "Infinity", "undefined"
    read = staticmethod(javascript_syntax.read)

    def containers(self, given: Message, mentions: set[str]) -> Iterator[dict[str, str]]:
        arrays = [p for p, v in given.items() if isinstance(v, (np.ndarray, list)) and len(v)]
        for library, make in (("tf", "tensor"), ("math", "matrix")):
            yield dict.fromkeys(arrays * (library in mentions), f"{library}.{make}")

    def by_entry(self, reference: str, arrays: list[bool]) -> str:
        names = [f"a{place}" for place in range(len(arrays))]
        each = ", ".join(name + "[i]" * many for name, many in zip(names, arrays, strict=True))
        first = names[arrays.index(True)]
        return f"(({', '.join(names)}) => {first}.map((_, i) => {reference}({each})))"

    def function_body(self, text: str) -> str:
        returning = self.probes.function_body.replace(TEXT, f"return {TEXT}")
        return self.probes.function_body if text.startswith("{") else returning

    def array(self, values: np.ndarray, plain: bool) -> str:
        if values.ndim != 1:
            return self.sequence(values) if values.ndim else self.number(float(values))
        return f"[{', '.join(map(self.number, values.tolist()))}]"

    def sequence(self, values: Iterable[Any]) -> str:
        return f"[{self.listed(values)}]"

    def record(self, parts: dict[str, Any]) -> str:
        pairs = (
            f"{key if key.isidentifier() else self.text(key)}: {self.literal(part)}"
            for key, part in parts.items()
        )
        return f"{{{', '.join(pairs)}}}"


LANGUAGES = {suffix: one() for one in (Octave, R, JavaScript) for suffix in one.suffixes}


def language_of(path: Path) -> Language | None:
    return LANGUAGES.get(path.suffix.lower())
