"""Parse a file with the interpreter that will run it."""

from __future__ import annotations

import ast
import re
import warnings
from dataclasses import dataclass, field

from . import flow
from .wire import Message


@dataclass
class Parsed:
    tree: ast.Module
    lines: list[str] = field(default_factory=list)
    broken: list[Message] = field(default_factory=list)
    python_2: bool = False
    old_division: bool = False


def parse(path: str, source: Message) -> Parsed:
    """Each cell comes in one or more readings, such as it is and as Python 2. The first that
    parses is taken."""
    parsed = Parsed(ast.Module([], []), python_2=source["python_2"])
    for readings in source["cells"]:
        errors = []
        for reading in readings:
            try:
                tree = _tree(reading["text"], path)
            except SyntaxError as error:
                errors.append(error)
                continue
            parsed.tree.body += ast.increment_lineno(tree, len(parsed.lines)).body
            parsed.python_2 |= reading["python_2"]
            break
        else:
            # The reading that gets furthest is the one that was meant.
            last = max(errors, key=lambda error: error.lineno or 1)
            line, text = len(parsed.lines) + (last.lineno or 1), readings[0]["text"]
            names = re.findall(r"\w+", " ".join(re.findall(_BINDING, text)))
            parsed.broken.append({"file": path, "line": line, "message": last.msg, "names": names})
        count = readings[0]["text"].count("\n") + 1
        parsed.lines += [*reading["text"].split("\n"), *[""] * count][:count]
    nodes = list(ast.walk(parsed.tree))
    set_here = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    imported = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    parsed.python_2 |= bool(flow.mentioned(nodes) - set_here - imported & {"xrange", "raw_input"})
    is_newer = any(isinstance(node, _ONLY_PYTHON_3) for node in nodes)
    parsed.old_division = parsed.python_2 and "division" not in imported and not is_newer
    return parsed


_ONLY_PYTHON_3 = (ast.JoinedStr, ast.MatMult, ast.AnnAssign, ast.NamedExpr, ast.Nonlocal)
# What a cell would have bound, as far as its text shows.
_BINDING = r"(?m)(?:\b(?:def|class|as|for) +\w+|\bimport .*|^[\w, \t]+(?=[-+*/]?=(?!=)))"


def _tree(text: str, path: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text, path)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "too deeply nested", (path, 1, 1, "")) from None
