"""The specification in the terminal."""

import re
import textwrap
from collections.abc import Iterator

from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db
from rich.text import Text

from linreg_spec.laws import CHAPTERS
from linreg_spec.laws.law import Law
from linreg_spec.reports.law_parts import chapter_text, conditions, proofs, source

# What the converter has no character for.
_SPELLED = {
    r"\lVert": "‖",
    r"\rVert": "‖",
    r"^\top": "ᵀ",
    r"^\star": "⋆",
    "^2": "²",
    r"\implies": " ⟹ ",
    r"\le ": "≤ ",
    r"\ge ": "≥ ",
}


def listing(width: int) -> Iterator[Text]:
    for chapter, laws in CHAPTERS.items():
        yield Text(f"\n{chapter_text(chapter)[0]}", "bold")
        for law in laws:
            yield Text.assemble(f"  {law.id}  ", (law.level, "dim"))
            yield _paragraph(law.statement, width, "      ")
    yield Text("\n`linreg-spec laws ID` explains one law, or a whole chapter such as `cost`.")


def explanation(law: Law, width: int) -> Iterator[Text]:
    yield Text.assemble((law.id, "bold"), f"  {law.level}\n")
    yield _paragraph(law.statement, width) + "\n"
    if law.formula:
        yield Text(f"    {_formula(law.formula)}\n", "cyan")
    yield from (_paragraph(reason, width) + "\n" for reason in [*law.reasons, *proofs(law)])
    rests = f" Rests on {', '.join(law.rests_on)}." if law.rests_on else ""
    yield Text(_paragraph(conditions(law) + rests, width).plain + "\n", "dim")
    file, line, code = source(law.check, docstring=False)
    yield Text(f"The property, at {file}:{line}\n", "dim")
    yield Text(textwrap.indent(code, "    ") + "\n")


def _formula(latex: str) -> str:
    for command, character in _SPELLED.items():
        latex = latex.replace(command, character)
    context = get_default_latex_context_db()
    # By default a fraction loses its brackets, which changes its meaning.
    context.add_context_category("fractions", [MacroTextSpec("frac", "(%s)/(%s)")], prepend=True)
    text = LatexNodes2Text(context, strict_latex_spaces=True).latex_to_text(
        re.sub(r"\^\{(\S+?)\}", r"^(\1)", re.sub(r"_\{(\S+?)\}", r"_(\1)", latex))
    )
    return " ".join(re.sub(r"(?<![^\s/(^_])\((\w)\)", r"\1", text).split())


def _paragraph(text: str, width: int, indent: str = "") -> Text:
    return Text(
        textwrap.fill(text, min(width, 100), initial_indent=indent, subsequent_indent=indent)
    )
