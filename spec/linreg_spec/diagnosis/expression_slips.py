"""The small changes to an expression that would mend a slip of the hand."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import combinations, product

from linreg_spec.binding.hints import Hint, hint
from linreg_spec.diagnosis.code import ATOM, POWER, PRODUCT, SIGN, SUM, Code, Edit, binding
from linreg_spec.worker import flow

_OPERATORS = {
    "+": "- *",
    "-": "+ *",
    "*": "/ @ ** + -",
    "/": "* -",
    "//": "/",
    "%": "/",
    "@": "*",
    "**": "*",
    "^": "**",
}
_COMPARISONS = {"<": "> <=", ">": "< >=", "<=": "< >=", ">=": "> <=", "==": "!=", "!=": "=="}
_NO_OPERANDS = (ast.Tuple, ast.List, ast.Slice, ast.Compare, ast.Starred)
_BESIDE = (
    ("*", PRODUCT, "the factor"),
    ("/", PRODUCT, "the division by"),
    ("+", SUM, "the term"),
    ("-", SUM, "the subtraction of"),
)
_ALIKE = [
    ("sum", "mean"),
    ("mean", "median"),
    ("mean", "std"),
    ("std", "var"),
    ("min", "max"),
    ("multiply", "dot"),
    ("add", "subtract"),
    ("square", "sqrt"),
    ("square", "abs"),
    ("sign", "abs"),
    ("zeros", "ones"),
    ("size", "len"),
]


@dataclass(frozen=True)
class Vocabulary:
    """What else might have been meant."""

    names: Sequence[str]
    idle: frozenset[str]
    """The variables that nothing reads."""
    phrases: Sequence[tuple[str, int]]
    """Short expressions that the code uses elsewhere, each with how tightly it binds."""
    numpy: str | None
    scalars: frozenset[str]
    indices: Sequence[str] = ()
    """What the code picks rows by."""


def edits(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    yield from _another_variable(code, node, words)
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return
    yield from _other_rows(code, node, words)
    yield from _operators(code, node, words)
    yield from _parentheses(code, node)
    yield from _nesting(code, node)
    yield from _counts(code, node, words)
    yield from _orders(code, node)
    yield from _too_much(code, node)
    if not isinstance(node, _NO_OPERANDS):
        yield from _left_out(code, node, words)


def is_variable(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) or (
        isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"
    )


def _another_variable(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    own, stored = code.of(node), isinstance(getattr(node, "ctx", None), ast.Store)
    if is_variable(node) or isinstance(node, (ast.Subscript, ast.Constant)):
        for name in (name for name in words.names if name != own):
            cost = 2.5 - (name in words.idle) - SequenceMatcher(None, own, name).ratio()
            cost += stored + 2 * (not is_variable(node))
            yield Edit(code.replaced(node, name), f"`{own}` stands where `{name}` belongs", cost)
    if is_variable(node) or isinstance(node, (ast.Subscript, ast.Call, ast.Attribute)):
        for phrase, binds in words.phrases if not stored else ():
            counts = own in words.scalars and phrase.startswith("len(")
            cost = 5 - 2 * max(SequenceMatcher(None, own, phrase).ratio(), counts)
            reason = f"`{own}` stands where `{phrase}` belongs"
            yield Edit(code.replaced(node, phrase, binds), reason, cost)


def _other_rows(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    """The features and the targets must be picked alike."""
    picked = node.value if isinstance(node, ast.Subscript) else None
    picked = _subject(node) if isinstance(node, ast.Call) else picked or node
    if picked and is_variable(picked) and hint(code.of(picked)) in (Hint.FEATURES, Hint.TARGETS):
        for index in words.indices if isinstance(code.parents[node], (ast.stmt, ast.Tuple)) else ():
            text = f"{code.of(picked)}[{index}]"
            yield Edit(code.replaced(node, text), f"the rows must be those of `{index}`", 2.2)


def _operators(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    if isinstance(node, (ast.BinOp, ast.Compare)):
        right = node.right if isinstance(node, ast.BinOp) else node.comparators[0]
        start, end = code.between(node.left, right)
        own = code.text[start:end]
        for rank, other in enumerate((_OPERATORS | _COMPARISONS).get(own, "").split()):
            reason = f"`{own}` stands where `{other}` belongs"
            # To divide by a quotient is to undo a factor that should not be there.
            nested = other == "/" and isinstance(getattr(code.parents[node], "op", None), ast.Div)
            yield Edit(code.spliced(start, end, other), reason, 1 + rank * 0.7 + 3.5 * nested)
        if own == "*" and words.numpy:
            text = f"{words.numpy}.dot({code.of(node.left)}, {code.of(right)})"
            yield Edit(code.replaced(node, text), "`*` is no matrix product", 3)
    if isinstance(node, ast.Call):
        end, own = code.span(node.func)[1], getattr(node.func, "attr", getattr(node.func, "id", ""))
        for other in (b for pair in _ALIKE for a, b in (pair, pair[::-1]) if a == own):
            reason = f"`{own}` stands where `{other}` belongs"
            yield Edit(code.spliced(end - len(own), end, other), reason, 1.8)
        if len(node.args) == 2 and own in ("dot", "matmul"):
            text = " * ".join(code.of(one, SIGN) for one in node.args)
            yield Edit(code.replaced(node, text, PRODUCT), "this is no matrix product", 3)
        if own == "sum" and (errors := _subject(node)):
            for name in (one for one in words.names if hint(one) == Hint.FEATURES):
                text = f"{name}.T @ {code.of(errors, SIGN)}"
                reason = f"the errors are not weighted by `{name}`"
                yield Edit(code.replaced(node, text, PRODUCT), reason, 3.7)
    if isinstance(code.parents[node], ast.Expr) and not isinstance(node, ast.Call):
        yield Edit(code.replaced(node, f"{code.of(node)}()"), "without `()`, it is not called", 0.5)


def _parentheses(code: Code, node: ast.expr) -> Iterator[Edit]:
    reason = "the parentheses are in the wrong place"
    if not isinstance(node, ast.BinOp):
        arguments = node.args if isinstance(node, ast.Call) else []
        for inner in (one for one in arguments if isinstance(one, ast.BinOp)):
            # f(a ∘ b) for f(a) ∘ b
            sign, (start, end) = _sign(code, inner), code.span(node)
            call = code.replaced(inner, code.of(inner.left))
            call = call[start : len(call) - len(code.text) + end]
            text = f"{call} {sign} {code.of(inner.right, binding(inner) + 1)}"
            yield Edit(code.replaced(node, text, binding(inner)), reason, 2.5)
        return
    sign, (start, end) = _sign(code, node), code.span(node)
    for side in (node.left, node.right):
        if (wide := code.with_parentheses(side)) != code.span(side) and binding(side) < ATOM:
            yield Edit(code.spliced(*wide, code.of(side)), reason, 2)
    if isinstance(left := node.left, ast.BinOp):
        # (a ∘ b) ∘ c, for a ∘ (b ∘ c)
        inside = (
            f"{code.of(left.right, binding(node))} {sign} {code.of(node.right, binding(node) + 1)}"
        )
        text = f"{code.of(left.left, binding(left))} {_sign(code, left)} ({inside})"
        # After a division, it is the likeliest slip of all.
        cost = 0.95 if isinstance(left.op, ast.Div) and isinstance(node.op, ast.Mult) else 1.5
        yield Edit(code.replaced(node, text, binding(left)), reason, cost)
    if isinstance(right := node.right, ast.BinOp):
        first = code.with_parentheses(right.left)[1]
        if code.with_parentheses(right) == code.span(right):
            text = f"({code.text[start:first]}){code.text[first:end]}"
            yield Edit(code.replaced(node, text, binding(right)), reason, 1.5)
    for side, other in ((node.left, node.right), (node.right, node.left)):
        if subject := _operand(side):
            # f(a) ∘ b, for f(a ∘ b)
            pair = [code.of(subject, binding(node) + 1), code.of(other, binding(node) + 1)]
            inside = f" {sign} ".join(pair if side is node.left else pair[::-1])
            whole, (first, last) = code.replaced(subject, inside, binding(node)), code.span(side)
            yield Edit(
                code.replaced(node, whole[first : len(whole) - len(code.text) + last]), reason, 2
            )


def _nesting(code: Code, node: ast.expr) -> Iterator[Edit]:
    """What is done to something, such as a sum or a square, is done at the wrong level."""

    def around(outer: ast.expr, inner: ast.expr, text: str) -> str:
        (start, end), (first, last) = code.span(outer), code.with_parentheses(inner)
        is_argument = inner in getattr(outer, "args", ())
        return code.text[start:first] + (text if is_argument else f"({text})") + code.text[last:end]

    if (middle := _operand(node)) and (core := _operand(middle)):
        # f(g(a)) for g(f(a))
        text = around(middle, core, around(node, middle, code.of(core)))
        reason = "these are done in the wrong order"
        yield Edit(code.replaced(node, text, binding(middle)), reason, 2)
    if not isinstance(node, ast.BinOp):
        return
    chained = isinstance(node.left, ast.BinOp) and binding(node.left) == binding(node)
    left = getattr(node.left, "right", node.left) if chained else node.left
    left = left.operand if isinstance(left, ast.UnaryOp) else left
    a, b, sign = _operand(left), _operand(node.right), _sign(code, node)
    if a and b and around(left, a, "") == around(node.right, b, ""):
        # f(a) ∘ f(b) for f(a ∘ b)
        inside = f"{code.of(a, binding(node))} {sign} {code.of(b, binding(node) + 1)}"
        start, end = code.with_parentheses(left)[0], code.with_parentheses(node.right)[1]
        yield Edit(code.spliced(start, end, around(left, a, inside)), f"`{sign}` comes first", 2)


def _operand(node: ast.expr) -> ast.expr | None:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        return node.left
    return _subject(node) if isinstance(node, ast.Call) else None


def _subject(call: ast.Call) -> ast.expr | None:
    return call.args[0] if call.args else getattr(call.func, "value", None)


def _sign(code: Code, node: ast.BinOp) -> str:
    return code.text[slice(*code.between(node.left, node.right))]


def _counts(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    parent, own = code.parents[node], code.of(node)
    if isinstance(node, ast.Constant) and isinstance(value := node.value, (int, float)):
        others = [value - 1, value + 1, *((0, 1, 2, -1) if value % 1 == 0 else (1, 2))]
        # A factor of 0 would take out a term unseen.
        others = [one for one in others if one or not isinstance(parent, (ast.BinOp, ast.UnaryOp))]
        others = [one for one in others if one != 1 or binding(parent) != POWER]
        for rank, other in enumerate(dict.fromkeys(others) if value in (0.5, *range(5)) else ()):
            reason = f"{own} stands where {other} belongs"
            yield Edit(code.replaced(node, str(other), SIGN), reason, 1.5 + rank / 4)
    if (
        isinstance(node, ast.BinOp)
        and isinstance(node.op, ast.Div)
        and code.of(node.left).isdigit()
    ):
        whole = code.replaced(node.left, f"{code.of(node.left)}.0")
        yield Edit(whole, "Python 2 drops the fraction when it divides whole numbers", 0.9)
    counted = (
        isinstance(parent, ast.Call) and "range" in code.of(parent.func) and node in parent.args
    )
    if counted or isinstance(parent, ast.Slice) or node is getattr(parent, "slice", None):
        for sign in "+-" * (not isinstance(node, (ast.Constant, ast.Slice, ast.Tuple))):
            yield Edit(code.replaced(node, f"{own} {sign} 1", SUM), "the count is off by one", 3)
    if counted and isinstance(parent, ast.Call) and len(parent.args) == 1:
        yield Edit(code.replaced(node, f"1, {own} + 1"), "the count must start at 1", 3.5)
    if isinstance(node, ast.Slice) and node.upper:
        lower, upper = node.lower and code.of(node.lower), code.of(node.upper)
        for first in [lower] if lower else words.names:
            reason = f"the slice must run from `{first}` to `{first} + {upper}`"
            yield Edit(code.replaced(node, f"{first}:{first} + {upper}"), reason, 3)


def _orders(code: Code, node: ast.expr) -> Iterator[Edit]:
    parts = [*getattr(node, "elts", []), *(node.args if isinstance(node, ast.Call) else [])]
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Add):
        parts = [node.left, node.right]
    if isinstance(node, ast.Call) and len(parts) == 1 and code.of(node.func).endswith(".dot"):
        parts.insert(0, node.func.value)  # type: ignore[attr-defined]
    yield from swapped(code, parts, binding(node) + 1 if isinstance(node, ast.BinOp) else 0)


def swapped(code: Code, parts: Sequence[ast.expr], least: int = 0) -> Iterator[Edit]:
    for first, second in combinations(parts[:7], 2):
        (a, b), (c, d) = (code.with_parentheses(one) for one in (first, second))
        text = code.of(second, least) + code.text[b:c] + code.of(first, least)
        reason = f"`{code.of(first)}` and `{code.of(second)}` are in the wrong order"
        yield Edit(code.spliced(a, d, text), reason, 2.2)


def _too_much(code: Code, node: ast.expr) -> Iterator[Edit]:
    kept: list[tuple[ast.expr, float]] = []
    if isinstance(node, ast.BinOp):
        # To take out a variable may only give another convention, and hide the slip in it.
        pairs = ((node.left, node.right), (node.right, node.left))
        is_passed = len(getattr(code.parents[node], "args", ())) > 2
        kept = [
            (one, 1.2 if isinstance(other, ast.Constant) else 3.9)
            for one, other in pairs
            # Without a whole term it would be another model.
            if is_passed or not (binding(node) == SUM and _is_a_term(code, other))
        ]
    elif isinstance(node, ast.UnaryOp):
        kept = [(node.operand, 1.2)]
    elif isinstance(node, (ast.Attribute, ast.Subscript)) and not is_variable(node):
        kept = [(node.value, 2.8)]
    elif isinstance(node, ast.Call) and (subject := _subject(node)):
        # Where the errors all have one sign, many another change would hide it as well.
        hides = "abs" in code.of(node.func) and not isinstance(code.parents[node], ast.Compare)
        kept = [(subject, 0.9 if hides else 2.8)]
    for part, cost in kept:
        reason = f"`{code.of(node)}` should be just `{code.of(part)}`"
        yield Edit(code.replaced(node, code.of(part), binding(part)), reason, cost)


def _is_a_term(code: Code, node: ast.expr) -> bool:
    own = code.of(node)
    is_the_intercept = hint(own) == Hint.INTERCEPT and code.of(code.parents[node]).count(own) == 1
    return binding(node) == PRODUCT or is_the_intercept


def miscounts(code: Code, node: ast.expr) -> Iterator[Edit]:
    """Of a count such as `len(y) - 1` or `X.shape[1]`."""
    if isinstance(node, ast.BinOp):
        yield from (edit for edit in _too_much(code, node) if edit.cost < 2)
    elif isinstance(node, ast.Constant) and isinstance(code.parents[node], ast.Subscript):
        other = int(not node.value)
        yield Edit(
            code.replaced(node, str(other)), f"{node.value!r} stands where {other} belongs", 1.5
        )


def _left_out(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    atom, parent = code.of(node, ATOM), code.parents[node]
    is_whole = isinstance(parent, ast.stmt)
    yield Edit(
        code.replaced(node, f"-{code.of(node, PRODUCT)}", PRODUCT),
        "a minus sign is left out",
        2.6 - is_whole / 5,
    )
    if isinstance(node, ast.Constant):
        return
    if isinstance(parent, ast.Compare):
        reason = "without `abs`, any negative number passes for a small one"
        yield Edit(code.replaced(node, f"abs({code.of(node)})"), reason, 0.9)
    for suffix, what, cost in (
        (".T", "the transpose is left out", 1.6),
        (".copy()", "without a copy, both names mean the same array", 2 if is_whole else 7),
        (".ravel()", "a column meets a flat array, and NumPy broadcasts them", 3.2),
        (".reshape(-1, 1)", "a flat array meets a column, and NumPy broadcasts them", 3.2),
        (".astype(float)", "an array of integers cannot hold fractions", 3.4 if is_whole else 7),
        (".sum()", "the sum over the rows is left out", 3.6),
        (".mean()", "the mean over the rows is left out", 3.6),
    ):
        if not flow.variables(node) <= words.scalars:
            yield Edit(code.replaced(node, atom + suffix), what, cost)
    yield Edit(code.replaced(node, f"{atom} ** 2", POWER), "the square is left out", 2.7)
    for text in (f"2 * {code.of(node, PRODUCT)}", f"{code.of(node, PRODUCT)} / 2"):
        yield Edit(code.replaced(node, text, PRODUCT), "a factor of 2 is amiss", 3.8)
    if isinstance(node, ast.Call) and not node.keywords:
        end, comma = code.span(node)[1] - 1, ", " * bool(node.args)
        for word in ("axis=0", "dtype=float"):
            yield Edit(code.spliced(end, end, comma + word), f"`{word}` is left out", 3.3)
    yield from _beside(
        code, node, [(name, ATOM) for name in words.names if name in words.idle], 3.5
    )


def omissions(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    """These are many, and each is less likely."""
    if isinstance(getattr(node, "ctx", None), ast.Store) or isinstance(node, _NO_OPERANDS):
        return
    own = code.of(node)
    yield from _beside(code, node, [(name, ATOM) for name in words.names], 5.5)
    yield from _beside(code, node, words.phrases, 6)
    for name in words.names if is_variable(node) else ():
        yield Edit(code.replaced(node, f"{own}[{name}]"), f"the index `{name}` is left out", 5.5)


def _beside(
    code: Code, node: ast.expr, others: Sequence[tuple[str, int]], cost: float
) -> Iterator[Edit]:
    parent = code.parents[node]
    for (other, binds), (rank, (sign, level, what)) in product(others, enumerate(_BESIDE)):
        text = f"{code.of(node, level)} {sign} {other if binds > level else f'({other})'}"
        # In a chain of the same operators, the end of the chain will do as well.
        again = isinstance(parent, ast.BinOp) and binding(parent) == level
        more = again - isinstance(parent, ast.stmt) / 2 + (not isinstance(node, ast.BinOp)) / 4
        # Factors go missing more often than terms do.
        more += rank / 4
        yield Edit(code.replaced(node, text, level), f"{what} `{other}` is left out", cost + more)
