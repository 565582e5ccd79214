"""The parts of a law that both the specification and the terminal show."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

from linreg_spec.laws.law import Law
from linreg_spec.laws.proved import PROVED, Proof

ROUNDING = "Rounding:"


class Source(NamedTuple):
    file: str
    """From the root of its package."""
    line: int
    code: str


def chapter_text(chapter: ModuleType) -> tuple[str, list[str]]:
    title, *paragraphs = (inspect.getdoc(chapter) or "").split("\n\n")
    return title, [" ".join(paragraph.split()) for paragraph in paragraphs]


def reasons(law: Law) -> list[str]:
    return [text for text in law.reasons if not text.startswith(ROUNDING)]


def rounding(law: Law) -> list[str]:
    """The paragraphs that derive its tolerance."""
    marked = (text for text in law.reasons if text.startswith(ROUNDING))
    return [text.removeprefix(ROUNDING).lstrip() for text in marked]


def proofs(law: Law) -> list[str]:
    proof = PROVED.get(law.id, Proof())
    parts = {"SymPy, for every m and n": proof.identity, "z3, for all reals": proof.inequality}
    return [f"Proved by {tool}: {text}." for tool, text in parts.items() if text]


def conditions(law: Law) -> str:
    roles = (" or " if law.first_only else ", ").join(law.about)
    runs = "the runs that the program makes"
    if law.for_any:
        runs += ", of which one must obey it"
    partner = f", with {' or '.join(law.with_one_of)}" if law.with_one_of else ""
    unless = "; ".join(condition.otherwise for condition in law.only_if)
    checked = f"Checked on {roles or runs}{partner}."
    return f"{checked} Left out if {unless}." if unless else checked


def source(function: Callable[..., object], docstring: bool = True) -> Source:
    """From its `def` on, without any decorator."""
    block, first = inspect.getsourcelines(function)
    text = textwrap.dedent("".join(block))
    lines, node = text.splitlines(), ast.parse(text).body[0]
    if not docstring and isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
        del lines[node.body[0].lineno - 1 : node.body[0].end_lineno]
    file = function.__module__.replace(".", "/") + ".py"
    return Source(file, first + node.lineno - 1, "\n".join(lines[node.lineno - 1 :]))
