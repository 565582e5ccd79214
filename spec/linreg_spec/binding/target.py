"""What the user points the checker at, and the files that it needs."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from linreg_spec.binding.source import Source, read_source
from linreg_spec.errors import UsageError
from linreg_spec.worker.wire import Message

SUFFIXES = (".py", ".ipynb")
_NOT_SUBMISSIONS = {"__pycache__", "__MACOSX", "node_modules", "site-packages"}


@dataclass
class Target:
    module: str
    path: Path | None = None
    only: str | None = None
    roots: list[Path] = field(default_factory=list)
    sources: dict[str, Source] = field(default_factory=dict)

    def request(self) -> Message:
        return {
            "module": self.module,
            "path": self.path and str(self.path),
            "only": self.only,
            "folder": str(self.path.parent if self.path else Path.cwd()),
            "roots": [str(root) for root in self.roots],
            "sources": {path: source.request() for path, source in self.sources.items()},
        }


def split_name(text: str) -> tuple[str, str | None]:
    """`file.py:name`, unless the colon is part of the file's own name."""
    head, colon, name = text.rpartition(":")
    named = colon and all(map(str.isidentifier, name.split("."))) and not os.path.exists(text)
    return (head, name) if named else (text, None)


def submissions(text: str) -> list[str]:
    """A folder stands for its files, at any depth. A package is one target."""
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
        found += [Path(parent, name) for name in names if not name.startswith((".", "__init__"))]
    if not found:
        raise UsageError(f"{text} holds no .py or .ipynb file")
    return [str(path) for path in sorted(found)]


def locate(text: str) -> Target:
    """The user's own files are run and watched. Anything else is imported."""
    where, only = split_name(text)
    path = _own_file(where)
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
    target = Target(".".join(packages), path, only, roots, {str(path): source})
    _gather(target, path, {target.module})
    return target


def _own_file(where: str) -> Path | None:
    is_module = re.fullmatch(r"\w+(\.\w+)*", where) and not where.lower().endswith(SUFFIXES)
    stem = where.replace(".", "/")
    options = [where, f"{where}/__init__.py"] if where else []
    options += [f"{stem}.py", f"{stem}/__init__.py"] if is_module else []
    path = next((Path(option).resolve() for option in options if os.path.isfile(option)), None)
    if path is None and not is_module:
        raise UsageError("there is no such file")
    if path and path.suffix.lower() not in (*SUFFIXES, ".txt", ""):
        raise UsageError("it is not a .py or .ipynb file; for another language, use --exec")
    return path


def _gather(target: Target, path: Path, also: set[str]) -> None:
    """Add the user's files that this one imports. One that cannot be read matters only if used."""
    for dotted in sorted(target.sources[str(path)].imports() | also):
        level = len(dotted) - len(dotted.lstrip("."))
        names = dotted[level:].split(".")
        for root in path.parents[level - 1 : level] if level else target.roots:
            for depth in range(1, len(names) + 1):
                stem = "/".join(names[:depth])
                files = [root / f"{stem}{end}" for end in ("/__init__.py", ".py", ".ipynb")]
                # A name means one file, and a notebook's own name means the notebook.
                found = [target.path] if target.path in files else files
                for file in list(filter(os.path.isfile, found))[:1]:
                    if str(file) not in target.sources:
                        with suppress(UsageError, OSError):
                            target.sources[str(file)] = read_source(file)
                            _gather(target, file, set())
