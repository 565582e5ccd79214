"""The small changes to an expression that would mend a slip of the hand."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations, pairwise, product
from typing import Any

from linreg_spec.binding.hints import PARAMETERS, Hint, hint
from linreg_spec.diagnosis.fixes.code import ATOM, POWER, PRODUCT, SIGN, SUM, Code, Edit, binding
from linreg_spec.worker import flow

_OPERATORS = {
    "+": "- * /",
    "-": "+ * /",
    "*": "/ @ ** + -",
    "/": "* - + //",
    "//": "/",
    "%": "/",
    "@": "*",
    "**": "*",
    "^": "**",
    "and": "or",
    "or": "and",
}
_COMPARISONS = {"<": "> <=", ">": "< >=", "<=": "< >=", ">=": "> <=", "==": "!=", "!=": "=="}
NO_COPY = "without a copy, both names mean the same array"
_NO_OPERANDS = (ast.Tuple, ast.List, ast.Slice, ast.Compare, ast.Starred)
# What may be left out beside a value, and the variables that most often are.
_BESIDE = (
    ("{0} * {1}", PRODUCT, "the factor", {Hint.FEATURES, Hint.RATE}),
    ("{0} / {1}", PRODUCT, "the division by", {Hint.ROWS, Hint.SPREAD}),
    ("{0} + {1}", SUM, "the term", {Hint.INTERCEPT}),
    ("{0} - {1}", SUM, "the subtraction of", {Hint.TARGETS, Hint.PREDICTIONS, Hint.OFFSET}),
    ("{1} - {0}", SUM, "the subtraction from", {Hint.TARGETS, *PARAMETERS}),
)
_MISPLACED = "the parentheses are in the wrong place"
_TOTALS = ["sum", "mean", "std", "max", "min", "var", "average", "median"]
_ALIKE = [
    _TOTALS,
    ["square", "abs", "sqrt", "sign"],
    ["subtract", "add", "dot", "multiply", "divide", "power", "matmul", "outer"],
    ["zeros", "ones"],
    ["any", "all"],
    ["size", "len"],
]


@dataclass(frozen=True)
class Vocabulary:
    """What else might have been meant."""

    names: Sequence[str] = ()
    functions: Mapping[str, list[str]] = field(default_factory=dict)
    """Each with its parameters."""
    numpy: str | None = None
    scalars: frozenset[str] = frozenset()
    idle: frozenset[str] = frozenset()
    """The variables that nothing reads."""
    made_of: Mapping[str, set[str]] = field(default_factory=dict)
    """The variables that each is worked out from."""
    phrases: Sequence[tuple[str, int]] = ()
    """Short expressions that the code uses elsewhere, each with how tightly it binds."""
    indices: Sequence[str] = ()
    """What the code picks rows by."""
    keys: Sequence[str] = ()
    """The texts that it looks things up by."""


def edits(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    yield from _another_variable(code, node, words)
    if isinstance(node, (ast.Name, ast.Subscript, ast.Call, ast.Attribute)):
        yield from _another_phrase(code, node, words)
    yield from _another_key(code, node, words)
    yield from _renamed_alike(code, node, words)
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return
    yield from other_rows(code, node, words)
    yield from _operators(code, node, words)
    yield from regrouped(code, node)
    yield from _reach(code, node)
    yield from _nesting(code, node)
    yield from _counts(code, node, words)
    yield from _orders(code, node, words)
    yield from _too_much(code, node)
    if not isinstance(node, _NO_OPERANDS):
        yield from _left_out(code, node, words)
    elif isinstance(node, ast.List) and node.elts and isinstance(code.parents[node], ast.Call):
        end, listed = code.span(node.elts[-1])[1], [*map(code.of, node.elts)]
        for name in (one for one in words.names if hint(one) in PARAMETERS and one not in listed):
            yield Edit(code.spliced(end, end, f", {name}"), f"`{name}` is left out", 2)


def is_variable(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) or (
        isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"
    )


@lru_cache(maxsize=4096)
def likeness(text: str, other: str) -> float:
    return SequenceMatcher(None, text.lower(), other.lower()).ratio()


def _another_variable(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    own, stored = code.of(node), isinstance(getattr(node, "ctx", None), ast.Store)
    parts = flow.variables(node) - {words.numpy}
    for name in (name for name in words.names if name != own):
        if len(parts) > 1 and parts <= words.made_of.get(name, set()) and not stored:
            # What is worked out again may see a parameter that has moved since.
            cost = 3.5 - len(parts) / len(words.made_of[name])
        elif is_variable(node) or isinstance(node, (ast.Subscript, ast.Constant)):
            cost = 2.5 + stored + 2 * (not is_variable(node)) - likeness(own, name)
            # Like is most often taken for like.
            cost += 0.8 * ((own in words.scalars) != (name in words.scalars) and is_variable(node))
            cost = min(cost, 1.4) if _is_an_index(code, node) and name in words.indices else cost
        else:
            continue
        reason = f"`{own}` stands where `{name}` belongs"
        is_a_typo = stored and own in words.idle and likeness(own, name) > 0.9
        cost -= (name in words.idle) + 2 * is_a_typo + _is_repeated(code, node)
        yield Edit(code.replaced(node, name), reason, cost, is_a_typo)


def _is_repeated(code: Code, node: ast.expr) -> bool:
    """Nobody means `a + a` or `a - a`."""
    whole = code.parents[node]
    is_a_sum = isinstance(whole, ast.BinOp) and binding(whole) == SUM
    return is_a_sum and code.of(vars(whole)["left"]) == code.of(vars(whole)["right"])


def _another_phrase(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    own, parent = code.of(node), code.parents[node]
    is_a_factor = isinstance(getattr(parent, "op", None), ast.Mult)
    is_indexed = isinstance(parent, ast.Subscript) and node is parent.value
    for phrase, binds in words.phrases:
        is_alike = binds == ATOM and phrase.startswith(f"{flow.variable(node)}.")
        if isinstance(getattr(node, "ctx", None), ast.Store) and not is_alike:
            continue
        counts = own in words.scalars and phrase.startswith("len(")
        is_an_entry = phrase.startswith(f"{own}[") and not is_indexed
        # Each term of a gradient is weighted by a feature.
        weights = is_a_factor and binds == ATOM and _said(phrase) == Hint.FEATURES
        cost = 5 - 2 * max(likeness(own, phrase), counts) - 1.6 * (is_an_entry or weights)
        reason = f"`{own}` stands where `{phrase}` belongs"
        yield Edit(code.replaced(node, phrase, binds), reason, cost)


def _renamed_alike(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    """In a whole expression, as `m` and `b` may stand for `m_now` and `b_now`, or the reverse."""
    if isinstance(code.parents[node], ast.expr):
        return
    parts = sorted((one for one in ast.walk(node) if is_variable(one)), key=code.span)
    twins: dict[tuple[str, str], dict[str, str]] = {}
    for own, name in product(dict.fromkeys(map(code.of, parts)), words.names):
        for stem in {own, name, own[:-1]} - {""} if own != name else ():
            if stem in own and stem in name:
                forms = own.replace(stem, "*", 1), name.replace(stem, "*", 1)
                twins.setdefault(forms, {})[own] = name
    for pairs in (pairs for _, pairs in sorted(twins.items()) if len(pairs) > 1):
        text = code.text
        for one in parts[::-1]:
            start, end = code.span(one)
            text = text[:start] + pairs.get(code.of(one), code.of(one)) + text[end:]
        old, new = (" and ".join(f"`{one}`" for one in side) for side in (pairs, pairs.values()))
        yield Edit(text, f"{old} stand where {new} belong", 2.2)


def key_of(node: ast.AST) -> ast.Constant | None:
    key = getattr(node, "slice", None)
    return key if isinstance(key, ast.Constant) and isinstance(key.value, str) else None


def _another_key(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    if key := key_of(node):
        own = code.of(key)
        for other in (own[0] + one + own[0] for one in words.keys if one != key.value):
            reason = f"`{own}` stands where `{other}` belongs"
            yield Edit(code.replaced(key, other), reason, 2.5 - likeness(own, other))


def other_rows(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    """The features and the targets must be picked alike."""
    picked = node.value if isinstance(node, ast.Subscript) else None
    picked = _subject(node) if isinstance(node, ast.Call) else picked or node
    if picked and is_variable(picked) and hint(code.of(picked)) in (Hint.FEATURES, Hint.TARGETS):
        is_whole = isinstance(code.parents[node], (ast.stmt, ast.Tuple))
        for index in words.indices:
            text = code.replaced(node, f"{code.of(picked)}[{index}]")
            cost = 3.3 if not is_whole else 1.2 if isinstance(node, ast.Subscript) else 2.2
            yield Edit(text, f"the rows must be those of `{index}`", cost)


def _operators(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    if isinstance(node, (ast.BinOp, ast.Compare, ast.BoolOp)):
        sides = [one for one in ast.iter_child_nodes(node) if isinstance(one, ast.expr)]
        for left, right in pairwise(sides):
            start, end = code.between(left, right)
            own = code.text[start:end]
            for rank, other in enumerate((_OPERATORS | _COMPARISONS).get(own, "").split()):
                if other == "//" and isinstance(code.parents[node], (ast.BinOp, ast.AugAssign)):
                    # It would only round a small factor down to nothing.
                    continue
                if _lifts_a_cap(code, node, other):
                    continue
                reason = f"`{own}` stands where `{other}` belongs"
                # To divide by a quotient is to undo a factor that should not be there.
                nested = other == "/" and type(getattr(code.parents[node], "op", 0)) is ast.Div
                squares = other == "**" and code.of(right) == "2"
                cost = 1 + 0.7 * rank * (not squares) + 3.5 * nested
                # People write a step as a subtraction, so its sign is better mended elsewhere.
                cost += 2.2 * (own + other == "-+" and _is_stepped(code, node, left))
                yield Edit(code.spliced(start, end, other), reason, cost)
            if own == "*" and words.numpy:
                text = f"{words.numpy}.dot({code.of(left)}, {code.of(right)})"
                yield Edit(code.replaced(node, text), "`*` is no matrix product", 3)
    if isinstance(node, ast.Call):
        end, own = code.span(node.func)[1], getattr(node.func, "attr", getattr(node.func, "id", ""))
        alike = [one for kind in (*_ALIKE, words.functions) if own in kind for one in kind]
        for rank, other in enumerate(one for one in alike if one != own):
            reason = f"`{own}` stands where `{other}` belongs"
            cost = 0.9 if other in ("any", "all") else 1.8 + rank / 4
            yield Edit(code.spliced(end - len(own), end, other), reason, cost)
        if len(node.args) == 2 and own in ("dot", "matmul"):
            text = " * ".join(code.of(one, SIGN) for one in node.args)
            yield Edit(code.replaced(node, text, PRODUCT), "this is no matrix product", 3)
        if own == "sum" and (errors := _subject(node)):
            for name in (one for one in words.names if hint(one) == Hint.FEATURES):
                text = f"{name}.T @ {code.of(errors, SIGN)}"
                reason = f"the errors are not weighted by `{name}`"
                yield Edit(code.replaced(node, text, PRODUCT), reason, 3.7)
    if isinstance(node, ast.Attribute) and not is_variable(node):
        is_idle = isinstance(code.parents[node], ast.Expr)
        text = code.replaced(node, f"{code.of(node)}()")
        yield Edit(text, "without `()`, it is not called", 0.5 if is_idle else 3, is_idle)


def _lifts_a_cap(code: Code, test: ast.expr, word: str) -> bool:
    """A loop may need all its tests of one threshold to end, but not a count as well."""
    prolongs = "or" if isinstance(code.parents[test], ast.While) else "and"
    if word != prolongs or not isinstance(test, ast.BoolOp):
        return False
    parts = [{*flow.variables(one), *flow.constants(ast.walk(one))} for one in test.values]
    return isinstance(code.parents[test], (ast.While, ast.If)) and not set.intersection(*parts)


def _is_stepped(code: Code, value: ast.expr, base: ast.expr) -> bool:
    return code.of(base) in map(code.of, getattr(code.parents[value], "targets", []))


def regrouped(code: Code, node: ast.expr) -> Iterator[Edit]:
    """In a whole expression, a pair of parentheses put in or taken out, or one of a pair moved."""
    if isinstance(code.parents[node], ast.expr):
        return
    parts = [one for one in ast.walk(node) if isinstance(one, ast.BinOp)]
    sides = [code.with_parentheses(side) for one in parts for side in (one.left, one.right)]
    spans = [*product(sorted({a for a, _ in sides}), sorted({b for _, b in sides}))]
    for a, b in sorted({*spans} - {*map(code.span, parts), *sides}):
        if _is_arithmetic(code.text[a:b]):
            # After a division, it is the likeliest slip of all.
            cost = 0.95 if code.text[:a].rstrip().endswith("/") else 1.5
            yield Edit(code.spliced(a, b, f"({code.text[a:b]})"), _MISPLACED, cost + (b - a) / 1e4)
    for one in (one for one in parts if code.with_parentheses(one) != code.span(one)):
        first, last = code.with_parentheses(one)
        bare = code.spliced(first, last, f"\0{code.text[first + 1 : last - 1]}\0")
        yield Edit(bare.replace("\0", ""), _MISPLACED, 2)
        for a, b in spans:
            shares_an_end = (a == code.span(one)[0]) != (b == code.span(one)[1])
            if shares_an_end and _is_arithmetic(bare[a:b].replace("\0", "")):
                yield Edit(f"{bare[:a]}({bare[a:b]}){bare[b:]}".replace("\0", ""), _MISPLACED, 1.4)
    for call in (one for one in ast.walk(node) if isinstance(one, ast.Call) and one.args):
        end = code.span(call)[1]
        for later in sorted({b for _, b in sides if b > end}):
            if _is_arithmetic(f"0{code.text[end:later]}"):
                yield Edit(code.spliced(end - 1, later, f"{code.text[end:later]})"), _MISPLACED, 2)


def _is_arithmetic(text: str) -> bool:
    with suppress(SyntaxError):
        whole: Any = ast.parse(f"[{text}]", mode="eval").body
        return [*map(type, getattr(whole, "elts", ()))] == [ast.BinOp]
    return False


def _reach(code: Code, node: ast.expr) -> Iterator[Edit]:
    """A call or a power takes in too much, or too little."""
    operands = [_operand(node), *(node.args[1:2] if isinstance(node, ast.Call) else ())]
    for inner in (one for one in operands if isinstance(one, ast.BinOp)):
        # f(a ∘ b), for f(a) ∘ b or a ∘ f(b)
        sign, level = code.sign(inner), binding(inner)
        left, right = (_around(code, node, inner, one) for one in (inner.left, inner.right))
        for text in (
            f"{left} {sign} {code.of(inner.right, level + 1)}",
            f"{code.of(inner.left, level)} {sign} {right}",
        ):
            yield Edit(code.replaced(node, text, level), _MISPLACED, 2.5)
    if isinstance(node, ast.BinOp):
        sign = code.sign(node)
        for side, other in ((node.left, node.right), (node.right, node.left)):
            if subject := _operand(side):
                # f(a) ∘ b, for f(a ∘ b)
                pair = [code.of(subject, binding(node) + 1), code.of(other, binding(node) + 1)]
                inside = f" {sign} ".join(pair if side is node.left else pair[::-1])
                text = _around(code, side, subject, inside)
                yield Edit(code.replaced(node, text, binding(side)), _MISPLACED, 2)


def _around(code: Code, outer: ast.expr, inner: ast.expr, new: str | ast.expr) -> str:
    """The text of a call or a power, with something else for its operand."""
    (start, end), (first, last) = code.span(outer), code.with_parentheses(inner)
    text = new if isinstance(new, str) else code.of(new)
    is_bare = inner in flow.arguments(outer) or text.isidentifier()
    return code.text[start:first] + (text if is_bare else f"({text})") + code.text[last:end]


def _nesting(code: Code, node: ast.expr) -> Iterator[Edit]:
    """What is done to something, such as a sum or a square, is done at the wrong level."""
    if (middle := _operand(node)) and (core := _operand(middle)):
        # f(g(a)) for g(f(a))
        text = _around(code, middle, core, _around(code, node, middle, core))
        reason = "these are done in the wrong order"
        yield Edit(code.replaced(node, text, binding(middle)), reason, 2)
    if not isinstance(node, ast.BinOp):
        return
    chained = isinstance(node.left, ast.BinOp) and binding(node.left) == binding(node)
    left = getattr(node.left, "right", node.left) if chained else node.left
    left = left.operand if isinstance(left, ast.UnaryOp) else left
    a, b, sign = _operand(left), _operand(node.right), code.sign(node)
    if a and b and _around(code, left, a, "") == _around(code, node.right, b, ""):
        # f(a) ∘ f(b) for f(a ∘ b)
        inside = f"{code.of(a, binding(node))} {sign} {code.of(b, binding(node) + 1)}"
        start, end = code.with_parentheses(left)[0], code.with_parentheses(node.right)[1]
        text = code.spliced(start, end, _around(code, left, a, inside))
        yield Edit(text, f"`{sign}` comes first", 2)


def _operand(node: ast.expr) -> ast.expr | None:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        return node.left
    subject = _subject(node) if isinstance(node, ast.Call) else None
    return getattr(subject, "elt", subject)


def _subject(call: ast.Call) -> ast.expr | None:
    return call.args[0] if call.args else getattr(call.func, "value", None)


def _counts(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    parent, own, is_index = code.parents[node], code.of(node), _is_an_index(code, node)
    if isinstance(node, ast.Constant) and isinstance(value := node.value, (int, float)):
        others = [abs(value - 1), value + 1, 0, 1, 2, -1] if value % 1 == 0 else [1, 2]
        # A factor of 0 would take out a term unseen.
        others = [one for one in others if one or not isinstance(parent, (ast.BinOp, ast.UnaryOp))]
        others = [one for one in others if one != 1 or binding(parent) != POWER]
        is_small = is_index or value in (0.5, *range(5))
        for rank, other in enumerate(dict.fromkeys(others) if is_small else ()):
            reason = f"{own} stands where {other} belongs"
            yield Edit(
                code.replaced(node, str(other), SIGN if other < 0 else ATOM), reason, 1.5 + rank / 4
            )
    for other in (0, 1, -1) if is_index and is_variable(node) else ():
        yield Edit(code.replaced(node, str(other)), f"`{own}` stands where {other} belongs", 3.6)
    if (
        isinstance(node, ast.BinOp)
        and isinstance(node.op, ast.Div)
        and code.of(node.left).isdigit()
    ):
        whole = code.replaced(node.left, f"{code.of(node.left)}.0")
        yield Edit(whole, "Python 2 drops the fraction when it divides whole numbers", 0.9)
    counted = _is_counted(code, node)
    if counted or is_index:
        for sign in "+-" * (not isinstance(node, (ast.Constant, ast.Slice, ast.Tuple))):
            yield Edit(code.replaced(node, f"{own} {sign} 1", SUM), "the count is off by one", 3)
    if counted and isinstance(parent, ast.Call) and len(parent.args) == 1:
        yield Edit(code.replaced(node, f"1, {own} + 1"), "the count must start at 1", 3.5)
    for part in ("1:", ":-1", ":") if isinstance(node, ast.Slice) else ():
        yield Edit(code.replaced(node, part), f"`{own}` stands where `{part}` belongs", 2.2)
    if isinstance(node, ast.Slice) and node.upper:
        lower, upper = node.lower and code.of(node.lower), code.of(node.upper)
        for first in [lower] if lower else words.names:
            reason = f"the slice must run from `{first}` to `{first} + {upper}`"
            yield Edit(code.replaced(node, f"{first}:{first} + {upper}"), reason, 3)
        if lower and (size := upper.removeprefix(f"{lower} + ")) != upper:
            text = code.replaced(node, f"{lower} * {size}:({lower} + 1) * {size}")
            yield Edit(text, f"`{lower}` counts batches, and not rows", 1.3)


def _is_an_index(code: Code, node: ast.expr) -> bool:
    parent = code.parents[node]
    return node is getattr(parent, "slice", None) or (
        isinstance(parent, (ast.Tuple, ast.Slice)) and type(code.parents[parent]) is ast.Subscript
    )


def _is_counted(code: Code, node: ast.expr) -> bool:
    parent = code.parents[node]
    return isinstance(parent, ast.Call) and "range" in code.of(parent.func) and node in parent.args


def _orders(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    parts = [*getattr(node, "elts", []), *(node.args if isinstance(node, ast.Call) else [])]
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Add):
        parts = [node.left, node.right]
    if isinstance(node, ast.Call) and len(parts) == 1 and code.of(node.func).endswith(".dot"):
        parts.insert(0, node.func.value)  # type: ignore[attr-defined]
    least = binding(node) + 1 if isinstance(node, ast.BinOp) else 0
    yield from swapped(code, parts, least, receivers=_receivers(code, node, words))
    if not isinstance(code.parents[node], ast.expr) and not all(map(is_variable, parts or [node])):
        parts = [one for one in ast.walk(node) if isinstance(one, ast.expr) and is_variable(one)]
        read = (one for one in parts if code.of(one) in words.names)
        yield from swapped(code, sorted(read, key=code.span), cost=2.4)


def _receivers(code: Code, node: ast.expr, words: Vocabulary) -> Sequence[str]:
    """The variables that a call's arguments go to."""
    called = "".join(flow.mentioned([getattr(node, "func", ast.Pass())]))
    targets = getattr(getattr(code.parents[node], "target", None), "elts", [])
    if called == "zip":
        return [*map(code.of, targets)]
    # A function that is passed in may be any whose parameters have just these names.
    given = [*map(code.of, flow.arguments(node))]
    return words.functions.get(called, given * (given in map(list, words.functions.values())))


def swapped(
    code: Code,
    parts: Sequence[ast.expr],
    least: int = 0,
    cost: float = 2.2,
    receivers: Sequence[str] = (),
) -> Iterator[Edit]:
    """Two slips can cancel, so an order is the more natural if it suits the `receivers`' names."""
    meant = dict(zip(parts, map(hint, receivers), strict=False))
    for first, second in combinations(parts[:7], 2):
        (a, b), (c, d) = (code.with_parentheses(one) for one in (first, second))
        text = code.of(second, least) + code.text[b:c] + code.of(first, least)
        reason = f"`{code.of(first)}` and `{code.of(second)}` are in the wrong order"
        said = [_said(code.of(one)) for one in (first, second)]
        due = [meant.get(first), meant.get(second)]
        bias = all(said) * (said != said[::-1]) * (3 * (said == due) - 1.2 * (said[::-1] == due))
        yield Edit(code.spliced(a, d, text), reason, cost + bias)


def _too_much(code: Code, node: ast.expr) -> Iterator[Edit]:
    kept: list[tuple[ast.expr, float]] = []
    if isinstance(node, ast.BinOp):
        # To take out a variable may only give another convention, and hide the slip in it.
        pairs = ((node.left, node.right), (node.right, node.left))
        is_passed = len(flow.arguments(code.parents[node])) > 2
        for one, other in pairs:
            is_plain = isinstance(other, ast.Constant) or _is_counted(code, node)
            # The intercept's line is often copied from the slope's.
            is_copied = binding(other) == ATOM and _said(code.of(other)) == Hint.FEATURES
            # Without a whole term it would be another model.
            if is_passed or not (binding(node) == SUM and _is_a_term(code, other)):
                kept.append((one, 1.2 if is_plain else 2.4 if is_copied else 3.9))
    elif isinstance(node, ast.UnaryOp):
        kept = [(node.operand, 1.2)]
    elif isinstance(node, (ast.Attribute, ast.Subscript)) and not is_variable(node):
        kept = [(node.value, 2.8)]
    elif isinstance(node, ast.Call) and (subject := _subject(node)):
        # Where the errors all have one sign, many another change would hide it as well.
        hides = "abs" in code.of(node.func) and not isinstance(code.parents[node], ast.Compare)
        kept = [(subject, 0.9 if hides else 2.8 if node.args else 1.5)]
        # An option, such as an axis or a stride.
        for before, last in pairwise(sorted([*node.args, *node.keywords], key=code.span)):
            text = code.spliced(code.with_parentheses(before)[1], code.span(last)[1], "")
            yield Edit(text, f"`{code.of(last)}` does not belong here", 3.4)
    for part, cost in kept:
        reason = f"`{code.of(node)}` should be just `{code.of(part)}`"
        yield Edit(code.replaced(node, code.of(part), binding(part)), reason, cost)


def _said(text: str) -> Hint | None:
    """Of a variable, of an entry of one, or of its size."""
    is_a_size = text.startswith("len(") or ".shape" in text
    return Hint.ROWS if is_a_size else hint(text.partition("[")[0])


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
        each = [term for side in _compared_alike(code, node) for term in _terms(side)]
        for rank, terms in enumerate((each, [node])):
            text = code.text
            for one in terms[::-1]:
                start, end = code.with_parentheses(one)
                text = f"{text[:start]}abs({code.of(one)}){text[end:]}"
            yield Edit(text, reason, 0.9 + 3 * rank)
    multiplies = _multiplies_matrices(parent) or getattr(parent, "attr", "") == "dot"
    for suffix, what, cost in (
        (".T", "the transpose is left out", 1.6 if multiplies else 3.3),
        (".copy()", NO_COPY, 2 if is_whole else 7),
        (".ravel()", "a column meets a flat array, and NumPy broadcasts them", 3.2),
        (".reshape(-1, 1)", "a flat array meets a column, and NumPy broadcasts them", 3.2),
        (".astype(float)", "an array of integers cannot hold fractions", 3.4 if is_whole else 7),
        (".sum()", "the sum over the rows is left out", 3.6),
        (".mean()", "the mean over the rows is left out", 3.6),
    ):
        if not flow.variables(node) <= words.scalars:
            # Its author may have written just that elsewhere.
            is_usual = is_variable(node) and atom + suffix in code.text
            yield Edit(code.replaced(node, atom + suffix), what, cost / (1 + is_usual))
    if words.numpy and _multiplies_matrices(node):
        inverse = f"{words.numpy}.linalg.inv({code.of(node)})"
        yield Edit(code.replaced(node, inverse), "the inverse is left out", 3.3)
    yield Edit(code.replaced(node, f"{atom} ** 2", POWER), "the square is left out", 2.7)
    yield Edit(code.replaced(node, f"{atom} ** 0.5", POWER), "the square root is left out", 3.9)
    for text in (f"2 * {code.of(node, PRODUCT)}", f"{code.of(node, PRODUCT)} / 2"):
        yield Edit(code.replaced(node, text, PRODUCT), "a factor of 2 is amiss", 3.8)
    if isinstance(node, ast.Call) and {one.arg for one in node.keywords} <= {"keepdims"}:
        end, comma = code.span(node)[1] - 1, ", " * bool(node.args or node.keywords)
        for word in ("axis=0", "axis=1", "dtype=float"):
            yield Edit(code.spliced(end, end, comma + word), f"`{word}` is left out", 3.3)
    yield from _beside(code, node, words, likely=True)


def _compared_alike(code: Code, side: ast.expr) -> list[ast.expr]:
    """It, and what the rest of its condition holds to the same limit with no `abs`."""
    test = code.parents[side]
    if not isinstance(test, ast.Compare) or side is not test.left:
        return [side]
    if not isinstance(condition := code.parents[test], ast.BoolOp):
        return [side]
    clauses = (one for one in condition.values if isinstance(one, ast.Compare))
    limit = code.of(test.comparators[0])
    alike = (one.left for one in clauses if code.of(one.comparators[0]) == limit)
    return [one for one in alike if one is side or "abs" not in code.of(one)]


def _multiplies_matrices(node: ast.AST) -> bool:
    return flow.operation(node) == "MatMult"


def _terms(node: ast.expr) -> Iterator[ast.expr]:
    """What it is a total of. Their signs would cancel inside an `abs` around it all."""
    op, called = getattr(node, "op", None), flow.mentioned([getattr(node, "func", node)])
    if isinstance(node, ast.BinOp) and isinstance(op, (ast.Add, ast.Div)):
        yield from _terms(node.left)
        yield from _terms(node.right) if isinstance(op, ast.Add) else ()
    elif isinstance(node, ast.Call) and called & {*_TOTALS, "dot"}:
        yield from _terms([_subject(node) or node.func, *node.args][-1])
    else:
        yield from _terms(node.elt) if hasattr(node, "elt") else [node]


def omissions(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    """These are many, and each is less likely."""
    if isinstance(getattr(node, "ctx", None), ast.Store) or isinstance(node, _NO_OPERANDS):
        return
    own = code.of(node)
    yield from _beside(code, node, words, likely=False)
    for name in words.names if is_variable(node) else ():
        yield Edit(code.replaced(node, f"{own}[{name}]"), f"the index `{name}` is left out", 5.5)


def _beside(code: Code, node: ast.expr, words: Vocabulary, likely: bool) -> Iterator[Edit]:
    parent, others = code.parents[node], [*((name, ATOM) for name in words.names), *words.phrases]
    for (other, binds), (rank, (form, level, what, usual)) in product(others, enumerate(_BESIDE)):
        if likely != (other in words.idle or (binds == ATOM and _said(other) in usual)):
            continue
        own = code.of(node, level + form.endswith("{0}"))
        text = form.format(own, other if binds > level else f"({other})")
        cost = 2.9 if likely else 5.5 if other.isidentifier() else 6
        # In a chain of the same operators, the end of the chain will do as well.
        cost += isinstance(parent, ast.BinOp) and binding(parent) == level
        # Factors go missing more often than terms do.
        cost += (rank + (not isinstance(node, ast.BinOp))) / 4 - isinstance(parent, ast.stmt) / 2
        yield Edit(code.replaced(node, text, level), f"{what} `{other}` is left out", cost)
