"""Put probes into a syntax tree. They keep the author's lines, and no program can name them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

from . import flow
from .survey import LIBRARIES, Loop, Survey


def probe(name: str, *args: Any) -> ast.Call:
    values = [arg if isinstance(arg, ast.AST) else ast.Constant(arg) for arg in args]
    owner, _, method = name.partition(".")
    function: ast.expr = ast.Name(f"@{owner}", ast.Load())
    return ast.Call(ast.Attribute(function, method, ast.Load()) if method else function, values, [])  # type: ignore[arg-type]


def _unless_outdated(statement: ast.stmt, otherwise: ast.stmt) -> ast.stmt:
    """If a library has dropped what the statement needs, do `otherwise`."""
    handler = ast.ExceptHandler(
        ast.Name("Exception", ast.Load()), None, [ast.Expr(probe("outdated")), otherwise]
    )
    return ast.copy_location(ast.Try([statement], [handler], [], []), statement)


class Instrumenter(ast.NodeTransformer):
    """It works on a copy. `originals` leads from each node of that to the one that was surveyed."""

    def __init__(self, survey: Survey, python_2: bool) -> None:
        self._definitions = {one.node: one for one in survey.definitions}
        self._loops = {one.node: one for one in survey.loops}
        self._survey, self._python_2 = survey, python_2
        self._reporting: tuple[Loop, flow.Flow] | None = None
        self._after: tuple[Loop, flow.Flow] | None = None
        self._originals: dict[ast.AST, Any] = {}
        self._around: list[Loop | None] = [None]

    def instrumented(self, statement: ast.stmt) -> ast.Module:
        module = self.visit(ast.Module([self._copy(statement)], []))
        return ast.fix_missing_locations(module)  # type: ignore[no-any-return]

    def _copy(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._copy(item) for item in node]
        if not isinstance(node, ast.AST):
            return node
        twin = type(node)(**{name: self._copy(value) for name, value in ast.iter_fields(node)})
        self._originals[twin] = node
        return ast.copy_location(twin, node)

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt):
            self._after = self._survey.sequels.get(self._originals.get(node, node))
        return super().visit(node)

    def _inside(self, node: ast.AST, loop: Loop | None) -> None:
        self._around.append(loop)
        self.generic_visit(node)
        self._around.pop()

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        definition = self._definitions.get(self._originals[node])
        outer, self._reporting = self._reporting, self._survey.reported(definition)
        self._inside(node, None)
        self._reporting = outer
        if definition:
            node.decorator_list.append(ast.copy_location(probe("define", definition.id), node))
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self._inside(node, None)
        definition = self._definitions.get(self._originals[node])
        return ast.Call(probe("define", definition.id), [node], []) if definition else node

    def visit_For(self, node: flow.Loop) -> ast.AST:
        loop = self._loops.get(self._originals[node])
        self._inside(node, loop)
        return self.watched(node, loop) if loop else node

    visit_While = visit_For

    def watched(self, node: flow.Loop, loop: Loop) -> ast.AST:
        head = ast.If(probe(f"run{loop.id}.is_cut"), [ast.Break()], [])
        node.body.insert(0, ast.fix_missing_locations(ast.copy_location(head, node.body[0])))
        item = ast.withitem(probe("watch", loop.id), ast.Name(f"@run{loop.id}", ast.Store()))
        around = ast.fix_missing_locations(ast.copy_location(ast.With([item], []), node))
        around.body.append(node)
        return around

    def visit_Assign(self, node: ast.Assign | ast.AugAssign) -> Any:
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        plain = isinstance(node, ast.Assign) and not isinstance(target, ast.Tuple)
        self.generic_visit(node)
        if added := _added_to_a_history(node):
            self._note_parts(added, flow.variable(target))
        elif plain:
            node.value = self._noted(node.value, flow.variable(target) or "")
        if not isinstance(target, ast.Subscript):
            return node
        kept = ast.copy_location(ast.Assign([ast.Name("@value", ast.Store())], node.value), node)
        node.value = ast.Name("@value", ast.Load())
        again = type(node)(**{**dict(ast.iter_fields(node)), "value": probe("one", node.value)})
        return [kept, _unless_outdated(node, ast.copy_location(again, node))]

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        if self._python_2 and isinstance(node.op, ast.Div):
            target: Any = self._copy(node.target)
            target.ctx = ast.Load()
            whole = ast.Assign([node.target], ast.BinOp(target, node.op, node.value))
            return self.visit(ast.copy_location(whole, node))
        return self.visit_Assign(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if self._python_2 and isinstance(node.op, ast.Div):
            return ast.copy_location(probe("divide", node.left, node.right), node)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr == "cuda":
            node.func.attr, node.args, node.keywords = "cpu", [], []
        converts = getattr(node.func, "id", "") in ("float", "int")
        takes_many = getattr(node.func, "attr", "") in ("fsum", "prod", "dist", "sumprod")
        if converts or (flow.variable(node.func) == "math" and not takes_many):
            node.args = [
                arg if isinstance(arg, ast.Starred) else probe("one", arg, True)
                for arg in node.args
            ]
        return node

    def visit_keyword(self, node: ast.keyword) -> ast.AST:
        if node.arg == "num_workers":
            # A data loader gives the same batches without other processes.
            return ast.keyword(node.arg, ast.Constant(0))
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        node.left = self.visit(node.left)
        node.comparators = [
            one if isinstance(one, ast.Constant) else self.visit(one) for one in node.comparators
        ]
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        """What is meant for a GPU is run on the processor. A test for a GPU stays false."""
        if isinstance(node.value, str) and re.fullmatch(r"cuda(:\d+)?", node.value):
            node.value = "cpu"
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        if not isinstance(call := node.value, ast.Call):
            return self.generic_visit(node)
        if getattr(call.func, "id", "") in ("input", "raw_input"):
            # Nothing reads the answer, so it is only a pause.
            return ast.copy_location(ast.Pass(), node)
        prints = getattr(call.func, "id", "") == "print"
        self.generic_visit(node)
        appends = getattr(call.func, "attr", "") == "append"
        self._note_parts(call, flow.variable(call.func) if appends else None)
        return _unless_outdated(node, ast.Pass()) if prints else node

    def _note_parts(self, node: ast.AST, name: str | None) -> None:
        """A list's `name` says what it holds only if that is one thing."""
        shown = [
            (at, k, s) for at, k, s in _shown(node) if not name or flow.variable(at[k]) != name
        ]
        for holder, key, label in shown:
            holder[key] = self._noted(holder[key], label or (name or "") * (len(shown) == 1))

    def _noted(self, value: ast.expr, name: str) -> ast.expr:
        loop, original = self._around[-1], self._originals.get(value, value)
        within = loop and loop.flow
        if after := not loop and self._after and _is_of_its_result(original, *self._after):
            loop, within = self._after
        if reports := not loop and self._reporting:
            loop, within = reports
        if not (loop and within and flow.variables(value)) or isinstance(value, ast.Starred):
            return value
        sources, parts = within.sources(original)
        feeding = [node for part in parts for node in ast.walk(part)]
        calls = [node.func for node in feeding if isinstance(node, ast.Call)]
        meant = {one.short_name for one in self._survey.named(calls) if not one.owner}
        loop.sites.append(
            {
                "name": name or called(original),
                "line": getattr(value, "lineno", loop.node.lineno),
                "operations": sorted(flow.operations(feeding)),
                "sources": sorted(sources),
                "compares": sorted(within.compared(original)),
                "calls": sorted(flow.mentioned(calls) | meant),
                "after": bool(after),
            }
        )
        note = ("note", loop.id) if reports else (f"run{loop.id}.note",)
        return ast.copy_location(probe(*note, len(loop.sites) - 1, value), value)


def _is_of_its_result(value: ast.AST, loop: Loop, sequel: flow.Flow) -> bool:
    """It is worked out from θ, and from nothing but what the loop's steps were made of."""
    names, parts = sequel.sources(value)
    calls = (node.func for part in parts for node in ast.walk(part) if isinstance(node, ast.Call))
    functions = {flow.variable(one) for one in calls if isinstance(one, ast.Name)}
    given = names - {change.name for change in sequel.changes} - functions - LIBRARIES
    return given <= loop.standing and any(one.name in given for one in loop.flow.changes)


def called(value: ast.AST) -> str:
    """`cost / m` is still called the cost."""
    divides = isinstance(value, ast.BinOp) and isinstance(value.op, ast.Div)
    return flow.variable(vars(value)["left"] if divides else value) or ""


def _added_to_a_history(node: ast.Assign | ast.AugAssign) -> ast.AST | None:
    """As in `h += [cost]`, `h = h + [cost]`, `h = np.append(h, cost)` and `h[k] = {…}`."""
    value = node.value
    last = getattr(value, "right", value if isinstance(node, ast.AugAssign) else None)
    if isinstance(last, ast.List) or isinstance(value, ast.Dict):
        return last or value
    appends = isinstance(value, ast.Call) and flow.mentioned([value.func]) == {"append"}
    return value if appends else None


def _shown(node: ast.AST) -> Iterator[tuple[Any, Any, str]]:
    """Where it holds the values that it shows or keeps, inside any formatting, and their keys."""
    places: list[tuple[Any, Any]] = []
    if isinstance(node, ast.Dict):
        keys = (str(getattr(key, "value", "")) for key in node.keys)
        yield from ((node.values, i, key) for i, key in enumerate(keys))
    if isinstance(node, ast.Call):
        places = [(node.args, i) for i in range(len(node.args))]
    elif isinstance(node, (ast.Tuple, ast.List)):
        places = [(node.elts, i) for i in range(len(node.elts))]
    elif isinstance(node, ast.JoinedStr):
        places = [(vars(p), "value") for p in node.values if isinstance(p, ast.FormattedValue)]
    elif isinstance(node, ast.BinOp):
        places = [(vars(node), "left"), (vars(node), "right")]
    for holder, key in places:
        yield from _shown(holder[key]) if _formats(holder[key]) else [(holder, key, "")]


def _formats(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return bool(flow.mentioned([node.func]) & {"format", "str", "round", "repr"})
    if isinstance(node, ast.BinOp):
        text = isinstance(getattr(node.left, "value", None), str)
        return text or _formats(node.left) or isinstance(node.right, ast.JoinedStr)
    return isinstance(node, (ast.Tuple, ast.List, ast.Dict, ast.JoinedStr))
