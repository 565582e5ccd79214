"""The edits that would mend a statement which scales data, and which no goal can score."""

import ast
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from linreg_spec.binding.hints import Hint, hint, hints_in
from linreg_spec.diagnosis.fixes import expression_slips
from linreg_spec.diagnosis.fixes.code import Code, Edit
from linreg_spec.diagnosis.fixes.expression_slips import Vocabulary
from linreg_spec.worker import flow
from linreg_spec.worker.scalings import CENTRES, SPREADS, Scaling, scalings, subject_of


def edits(code: Code, lines: Collection[int], diverges: bool) -> Iterator[Edit]:
    """In a whole file: of the scalings on some lines, or of any where right steps diverge."""
    for one in (one for one in scalings(code.root) if one.statement.lineno in lines):
        if foreign := [*_foreign(code, one)]:
            yield from foreign
        elif _is_well_formed(one):
            yield from _axes(code, one)
        else:
            yield from (e for e in _forms(code, one) if _mends_the_form(e, one.statement.lineno))
    if not diverges:
        return
    for statement in (n for n in ast.walk(code.root) if isinstance(n, ast.Assign)):
        if _divides_a_part(statement.value):
            yield from expression_slips.regrouped(code, statement.value)


def _divides_a_part(value: ast.expr) -> bool:
    """As in `x - mean / std`, and in `(x - least) / most - least`."""
    differences = (n for n in ast.walk(value) if isinstance(getattr(n, "op", None), ast.Sub))
    for nodes in ([*ast.walk(one)] for one in differences):
        said = set().union(*map(hints_in, flow.mentioned(nodes)))
        if "Div" in flow.operations(nodes) and said & {Hint.OFFSET, Hint.SPREAD}:
            return True
    return False


def _foreign(code: Code, scaling: Scaling) -> Iterator[Edit]:
    """A line that was copied may keep a statistic of other data."""
    data = code.of(scaling.data)
    for subject in map(subject_of, scaling.statistics):
        if ast.unparse(subject) != ast.unparse(scaling.data):
            reason = f"`{code.of(subject)}` stands where `{data}` belongs"
            yield Edit(code.replaced(subject, data), reason, 1)


def _is_well_formed(scaling: Scaling) -> bool:
    """It is `(data - centre) / spread`, where a spread may be a range, or have a guard."""

    def computes(node: ast.expr, names: set[str]) -> bool:
        return bool(flow.mentioned([getattr(scaling.meaning(node), "func", ast.Pass())]) & names)

    def is_a_spread(node: ast.expr) -> bool:
        match _parts(scaling.meaning(node)):
            case "Sub", most, least:
                return computes(most, {"max", "amax"}) and computes(least, {"min", "amin"})
            case "Add", spread, ast.Constant():
                return is_a_spread(spread)
        return computes(node, SPREADS - {"var"})

    match _parts(scaling.value):
        case "Div", top, spread if is_a_spread(spread):
            match _parts(top):
                case "Sub", data, centre:
                    return data is scaling.data and computes(centre, CENTRES)
    return False


def _parts(node: ast.expr) -> tuple[Any, ...]:
    return flow.operation(node), *flow.operands(node)


def _mends_the_form(edit: Edit, line: int) -> bool:
    with suppress(SyntaxError):
        found = scalings(Code(edit.text).root)
        return any(one.statement.lineno == line and _is_well_formed(one) for one in found)
    return False


def _forms(code: Code, scaling: Scaling) -> Iterator[Edit]:
    parts = [one for one in ast.walk(scaling.value) if isinstance(one, ast.expr)]
    named = {code.of(one): scaling.meaning(one) for one in parts if scaling.meaning(one) is not one}
    words = Vocabulary(names=[name for name in named if name.isidentifier()])
    for node in dict.fromkeys([*parts, *named.values(), *scaling.statistics]):
        yield from expression_slips.edits(code, node, words)
    if len(named) == 2:
        (name, first), (_, second) = sorted(named.items(), key=lambda one: code.span(one[1]))
        is_a_centre = bool(flow.mentioned([getattr(first, "func", first)]) & CENTRES)
        is_misnamed = (hint(name) == Hint.OFFSET) != is_a_centre
        yield from expression_slips.swapped(code, [first, second], cost=0.5 if is_misnamed else 3)


def _axes(code: Code, scaling: Scaling) -> Iterator[Edit]:
    """Each statistic along the other axis, or along the first. Where they agree, all at once."""
    every, singly = code.text, {}
    for call in sorted({*scaling.statistics}, key=code.span, reverse=True):
        given = [*call.args, *(word.value for word in call.keywords if word.arg in ("axis", "dim"))]
        axis = next((one for one in given if isinstance(one, ast.Constant)), None)
        end = code.span(call)[1] - 1
        start, end = code.span(axis) if axis else (end, end)
        text = (
            str(int(not axis.value)) if axis else ", " * bool(call.args or call.keywords) + "axis=0"
        )
        edit = Edit(
            code.spliced(start, end, text), "the statistics must be those of each column", 2
        )
        every = every[:start] + text + every[end:]
        singly[edit] = axis and axis.value
    yield from singly if len({*singly.values()}) > 1 else [replace(edit, text=every)]
