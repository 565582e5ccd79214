"""What the user points the checker at, and the files that it needs."""

import ast
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from linreg_spec.binding.loading.source import Source, read_source, read_text
from linreg_spec.drivers.languages import LANGUAGES, Language, language_of
from linreg_spec.drivers.syntax import Unreadable
from linreg_spec.errors import UsageError
from linreg_spec.worker import flow
from linreg_spec.worker.wire import Message

_PYTHON = (".py", ".ipynb")
SUFFIXES = (*_PYTHON, *LANGUAGES)
_KINDS = ".py, .ipynb, .m, .R or .js"
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".dat", ".data")
_LARGEST_HELPER = 200_000
_NOT_SUBMISSIONS = {"__pycache__", "__MACOSX", "node_modules", "site-packages"}


@dataclass
class Target:
    module: str
    path: Path | None = None
    only: str | None = None
    roots: list[Path] = field(default_factory=list)
    sources: dict[str, Source] = field(default_factory=dict)
    language: Language | None = None
    """If it is not Python. Then `files` were asked about, and `texts` has those they need too."""
    files: list[str] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)
    script: "Target | None" = None
    """Another file, which imports it and is run in its place."""

    def request(self) -> Message:
        main = self.script or self
        return {
            "module": main.module,
            "main": main.path and str(main.path),
            "path": self.path and str(self.path),
            "only": self.only,
            "folder": str(main.path.parent if main.path else Path.cwd()),
            "roots": [str(root) for root in self.roots],
            "sources": {path: source.request() for path, source in self.sources.items()},
        }


def split_name(text: str) -> tuple[str, str | None]:
    """`file.py:name`, unless the colon is part of the file's own name."""
    head, colon, name = text.rpartition(":")
    named = colon and all(map(str.isidentifier, name.split("."))) and not os.path.exists(text)
    return (head, name) if named else (text, None)


def submissions(text: str) -> list[str]:
    """A folder stands for its files, at any depth. A package is one target, and so are the
    Octave files of one folder, which call each other by name."""
    folder = Path(text)
    if not os.path.isdir(text) or (folder / "__init__.py").exists():
        return [text]
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if name[0] != "." and name not in _NOT_SUBMISSIONS
            if not Path(parent, name, "pyvenv.cfg").exists()
        ]
        names = [name for name in files if name.lower().endswith(SUFFIXES)]
        own = [Path(parent, name) for name in names if not name.startswith((".", "__init__"))]
        octave = _octave_files(Path(parent))
        found += [path for path in own if path not in octave]
        found += [Path(parent)] if len(octave) > 1 else octave
        folders[:] = [name for name in folders if not _is_library(Path(parent, name), octave)]
    if not found:
        raise UsageError(f"{text} holds no {_KINDS} file")
    return [text if path == folder else str(path) for path in sorted(found)]


def _octave_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*.[mM]") if path.is_file())


def _is_library(folder: Path, users: list[Path]) -> bool:
    """Some of the files put it on Octave's path."""
    adds = rf"addpath\b.*\b{re.escape(folder.name)}\b".encode()
    with suppress(OSError):
        return any(re.search(adds, path.read_bytes()) for path in users)
    return False


def locate(text: str) -> Target:
    """The user's own files are run and watched. Anything else is imported."""
    where, only = split_name(text)
    if (
        not os.path.isfile(f"{where}/__init__.py")
        and where
        and (octave := _octave_files(Path(where)))
    ):
        return _in_another_language(Path(where).resolve(), [p.resolve() for p in octave], only)
    path = _own_file(where)
    if path and language_of(path):
        return _in_another_language(path, [path], only)
    if path is None:
        return Target(where, None, only, [Path.cwd()])
    packages = [] if path.name == "__init__.py" else [path.stem.replace(".", "_")]
    source, root = read_source(path), path.parent
    # A package need not have an `__init__.py`, but its relative imports tell how deep it is.
    depth = max((len(name) - len(name.lstrip(".")) for name in source.imports()), default=0)
    while ((root / "__init__.py").exists() or root in path.parents[:depth]) and root != root.parent:
        packages, root = [root.name, *packages], root.parent
    # A script may be run from its own folder, or as part of a project from one above it.
    roots = list(dict.fromkeys([root, path.parent, *root.parents[:2], Path.cwd()]))
    added = (Path(os.path.realpath(one / name)) for name in source.searched() for one in roots)
    roots = list(dict.fromkeys([*roots, *filter(os.path.isdir, added)]))
    target = Target(".".join(packages), path, only, roots, {str(path): source})
    _gather(target, path, {target.module})
    return target


def as_others_run_it(target: Target) -> Iterator[Target]:
    """With each script that imports it, from its own folder or the one above."""
    if not (path := target.path) or target.language:
        return
    near = (file for folder in path.parents[:2] for file in sorted(folder.glob("[!._]*")))
    for file in (one for one in near if one.suffix in _PYTHON and one != path):
        with suppress(UsageError, OSError):
            mentions = _is_a_helper(file) and path.stem.encode() in file.read_bytes()
            if mentions and str(path) in (script := locate(str(file))).sources:
                yield replace(target, script=script, roots=script.roots, sources=script.sources)


def _own_file(where: str) -> Path | None:
    is_module = re.fullmatch(r"\w+(\.\w+)*", where) and not where.lower().endswith(SUFFIXES)
    stem = where.replace(".", "/")
    options = [where, f"{where}/__init__.py"] if where else []
    options += [f"{stem}.py", f"{stem}/__init__.py"] if is_module else []
    path = next((Path(option).resolve() for option in options if os.path.isfile(option)), None)
    if path is None and not is_module:
        raise UsageError("there is no such file")
    if path and path.suffix.lower() in _TABLES:
        raise UsageError(
            "it is a table, not code: `linreg-spec fit` fits it, and --data checks your code on it"
        )
    if path and path.suffix.lower() not in (*SUFFIXES, ".txt", ""):
        raise UsageError(
            f"it is not a {_KINDS} file: for another language, write a driver as "
            "docs/other-languages.md shows, and give its command to --exec"
        )
    return path


def _in_another_language(path: Path, files: list[Path], only: str | None) -> Target:
    """With the files beside them that they include, or that are named for what they call."""
    language, folder = language_of(files[0]), files[0].parent
    assert language
    target = Target(path.stem, path, only, language=language, files=[*map(str, files)])
    waiting, beside = (
        list(files),
        [p for p in folder.iterdir() if p.suffix.lower() in language.suffixes],
    )
    for file in waiting:
        text = target.texts[str(file)] = read_text(file)
        with suppress(Unreadable, RecursionError):
            syntax = language.read(text, file)
            names = [re.split(r"[/\\]", name)[-1] for name in syntax.includes]
            nodes = list(ast.walk(syntax.tree))
            own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
            called = flow.mentioned(nodes) - own - {change.name for change in flow.changes(nodes)}
            called -= {node.arg for node in nodes if isinstance(node, ast.arg)}
            called -= {word for piece in syntax.pieces for word in re.findall(r"\w+", piece.name)}
            names += [one.name for one in beside if one.stem.lower() in map(str.lower, called)]
            needed = dict.fromkeys(folder / name for name in names)
            waiting += [one for one in needed if one not in waiting and _is_a_helper(one)]
    # What a file defines itself is loaded last, and so replaces the rest.
    target.texts = dict(reversed(target.texts.items()))
    return target


def _is_a_helper(path: Path) -> bool:
    """Anything larger is a copy of a library."""
    return os.path.isfile(path) and path.stat().st_size <= _LARGEST_HELPER


def _gather(target: Target, path: Path, also: set[str]) -> None:
    """Add the user's files that this one imports. One that cannot be read matters only if used."""
    for dotted in sorted(target.sources[str(path)].imports() | also):
        level = len(dotted) - len(dotted.lstrip("."))
        names = dotted[level:].split(".")
        roots = path.parents[level - 1 : level] if level else target.roots
        for depth in range(1, len(names) + 1):
            stem = "/".join(names[:depth])
            ends = ("/__init__.py", ".py", ".ipynb")
            files = [root / f"{stem}{end}" for root in roots for end in ends]
            # A name means one file, and the target's own name means the target.
            is_own = target.path in files or (not level and stem.replace("/", ".") == target.module)
            found = [target.path] if is_own and target.path else files
            for file in list(filter(os.path.isfile, found))[:1]:
                if str(file) not in target.sources:
                    with suppress(UsageError, OSError):
                        target.sources[str(file)] = read_source(file)
                        _gather(target, file, set())
