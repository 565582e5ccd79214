"""The specification as one page to learn from."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import ModuleType

from linreg_data import ARTICLE_ERRORS
from linreg_spec.laws import CHAPTERS
from linreg_spec.laws.law import Law
from linreg_spec.reports import law_parts
from linreg_spec.reports.law_parts import chapter_text, source
from linreg_spec.reports.textbook.lessons import LESSONS, Lesson
from linreg_spec.reports.textbook.markdown import anchor, folded, wrapped
from linreg_spec.reports.textbook.svg import Panel, picture

_PREFACE = """\
# Linear regression by gradient descent

<!-- Generated from linreg_spec/laws by `python -m linreg_spec.reports.specification`. -->

Given rows of features X and their targets y, find the weights θ whose predictions Xθ come closest.
Gradient descent does it by measuring how wrong θ is, the cost J, and stepping downhill along the
gradient g, again and again. This page builds that method up, and states what must be true of any
program that follows it. It is the specification that `linreg-spec check` tests.

## Four invariants

If you read nothing else, read these. [`tests/test_invariants.py`](../tests/test_invariants.py)
states each as a Hypothesis test of a few lines."""

# By the law that states each in full.
INVARIANTS = {
    "step.never-raises-cost": (
        "**The cost does not rise at a small rate.** Small means at most 1/L, where L is the "
        "cost's greatest curvature, so it depends on the data."
    ),
    "derivative.loop-and-matrix-agree": (
        "**The loop and matrix gradients agree.** They are the same sums in another order, so "
        "only rounding separates them."
    ),
    "scaling.predictions-do-not-depend-on-it": (
        "**Predictions do not depend on feature scaling.** It changes θ and the way there, but "
        "with an intercept it changes nothing that a converged fit predicts."
    ),
    "least-squares.agrees-with-scikit-learn": (
        "**Descent converges to scikit-learn's least squares.** The cost is a bowl, with one "
        "lowest point if no feature is a combination of the others."
    ),
}

_GUIDE = """\
Most chapters show [the reference's code](../reference/linreg_reference), work an example by hand
to four digits, and then give their laws. Breaking a **MUST** law makes code wrong. Breaking a
**SHOULD** law earns a warning. Each law links to its property, the code that tests it.

Where a law is marked as proved, [`tests/proofs`](../tests/proofs) proves by machine just what the
mark says, in exact arithmetic. The argument from there to the law, by induction or eigenvector by
eigenvector, is not checked by machine. Nor is any bound on rounding."""

_ROUNDING = (
    "Floating point is not exact, so each law says how much error it allows, and why. One "
    "operation errs by a factor of at most 1 ± u, where u is 2⁻⁵³ in float64 and 2⁻²⁴ in float32, "
    "and k operations by at most γ(k) = ku/(1 − ku). Bars, as in |X|, take each entry's absolute "
    "value, and norms are Euclidean. Each bound also has a tiny term for underflow. Expected "
    "values are worked out in exact rational arithmetic. The notes share the letters c, S, K and "
    "B, which are defined under [cost.matches-formula](#cost.matches-formula)."
)


def textbook() -> str:
    titles = [*(chapter_text(chapter)[0] for chapter in CHAPTERS), "The article's errors"]
    invariants = (
        wrapped(f"{i}. {text} See {_link(name)}.").replace("\n", "\n   ")
        for i, (name, text) in enumerate(INVARIANTS.items(), 1)
    )
    parts = [
        _PREFACE,
        "\n".join(invariants),
        "## Contents",
        "\n".join(f"{i}. [{title}](#{anchor(title)})" for i, title in enumerate(titles, 1)),
        _GUIDE,
        folded("Rounding: the notation of the folded notes", [_ROUNDING]),
        *(part for module, laws in CHAPTERS.items() for part in chapter(module, laws)),
        *_article(titles[-1]),
    ]
    return "\n\n".join(parts) + "\n"


def chapter(module: ModuleType, laws: Sequence[Law]) -> Iterator[str]:
    title, paragraphs = chapter_text(module)
    yield f"## {title}"
    yield from map(wrapped, paragraphs)
    yield from _lesson(LESSONS.get(module.__name__.rpartition(".")[2], Lesson()))
    for law in laws:
        yield from _law(law)


def _lesson(lesson: Lesson) -> Iterator[str]:
    if lesson.code:
        code = "\n\n\n".join(source(function).code for function in lesson.code)
        file, line, _ = source(lesson.code[0])
        yield f"In [the reference](../reference/{file}#L{line}):"
        yield f"```python\n{code}\n```"
    if lesson.example:
        first, *others = lesson.example()
        yield from map(wrapped, [f"**By hand.** {first}", *others])
    if lesson.figure:
        titles = "; ".join(panel.title for panel in lesson.figure())
        yield f"![{titles}]({_file(lesson.figure)})"
        yield wrapped(f"*{inspect.getdoc(lesson.figure)}*")


def _law(law: Law) -> Iterator[str]:
    yield f'<a id="{law.id}"></a>\n\n### `{law.id}`'
    yield wrapped(f"**{law.level}.** {law.statement}")
    if law.formula:
        yield f"```math\n{law.formula}\n```"
    yield from map(wrapped, law_parts.reasons(law))
    yield from (wrapped(f"✓ {proof}") for proof in law_parts.proofs(law))
    if rounding := law_parts.rounding(law):
        yield folded("Rounding", rounding)
    file, line, _ = source(law.check)
    rests = f" Rests on {', '.join(map(_link, law.rests_on))}." if law.rests_on else ""
    yield f"<sub>[The property]({file}#L{line}). {law_parts.conditions(law)}{rests}</sub>"


def _link(law: str) -> str:
    return f"[{law}](#{law})"


def _article(title: str) -> Iterator[str]:
    yield f"## {title}"
    yield wrapped(
        "The method comes from a tutorial that predicts the prices of Beijing flats, which "
        "[`linreg-spec article`](../docs/article.md) reproduces. Where the two differ, this "
        "specification follows the mathematics. A test shows each of these errors."
    )
    yield "\n".join(f"- **{name.rstrip('.')}.** {text}" for name, text in ARTICLE_ERRORS)


def _file(figure: Callable[[], Sequence[Panel]]) -> str:
    return f"figures/{figure.__name__.replace('_', '-')}.svg"


def _drawn(figure: Callable[[], Sequence[Panel]]) -> str:
    return picture(figure())


FIGURES: dict[str, Callable[[], str]] = {
    _file(lesson.figure): partial(_drawn, lesson.figure)
    for lesson in LESSONS.values()
    if lesson.figure
}
