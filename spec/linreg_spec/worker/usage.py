"""What variables are, from what the code does with them. This needs no names, in any language."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from . import names

_COPIES = ("copy", "deepcopy", "array", "asarray", "float", "int", "list", "clone")


class Usage:
    """`inputs` are the names that a caller can set. The code may keep them under others."""

    def __init__(self, nodes: list[ast.AST], inputs: list[str]) -> None:
        self._nodes, self._origins = nodes, {name: name for name in inputs}
        for target, value in [*assignments(nodes), *_arguments(nodes)] * 2:
            while isinstance(value, ast.Call) and ast.unparse(value.func).endswith(_COPIES):
                value = value.args[0] if value.args else getattr(value.func, "value", value.func)
            if origin := self._origin(value):
                self._origins.setdefault(target, origin)

    @cached_property
    def steps(self) -> list[tuple[str | None, list[str]]]:
        """For each `a = a − r·…`: the input that it moves, and the inputs that it multiplies by."""
        return [
            (self._origin(moved), list(filter(None, map(self._origin, factors_of(change)))))
            for moved, change in moves(self._nodes)
        ]

    def meanings(self, known: dict[str, str], constants: set[str]) -> dict[str, str]:
        """For the inputs whose names say nothing, or mislead, as `eps` or `lam` for a rate does."""
        found: dict[str, str] = {}

        def fill(meaning: str, options: list[str], over: tuple[str, ...] = ()) -> None:
            free = [name for name in options if known.get(name) in (None, *over)]
            if meaning not in known.values():
                found.update(
                    dict.fromkeys([name for name in free if name not in found][:1], meaning)
                )

        factors = [
            name for _, names in self.steps for name in names if self._is_only_a_factor(name)
        ]
        fill("alpha", factors, over=("threshold", "penalty"))
        rates = {name for name, meaning in {**known, **found}.items() if meaning == "alpha"}
        if rates and not {"theta", "w"} & set(known.values()):
            moved = [name for name, by in self.steps if name and rates & set(by)]
            moved = sorted(dict.fromkeys(moved), key=lambda name: not self._is_multiplied(name))
            found.update(zip(moved, {1: ["theta"], 2: ["w", "b"]}.get(len(moved), [])))
        counts = self._counts()
        sizes = [name for name in self._divisors() if name not in constants or name in counts]
        fill("rows", [name for name in sizes if name not in counts], over=("max_iterations",))
        fill("rows", sizes * ("rows" not in found.values()))
        if rates:
            fill("max_iterations", self._counts(stepping=True)[:1])
            tests = [node for node in self._nodes if isinstance(node, ast.Compare)]
            fill("threshold", [name for test in tests for name in self._sides(test)])
        return found

    def _origin(self, node: ast.AST) -> str | None:
        is_a_name = isinstance(node, (ast.Name, ast.Attribute))
        return self._origins.get(ast.unparse(node)) if is_a_name else None

    def _within(self, node: ast.AST) -> list[str]:
        return list(filter(None, map(self._origin, ast.walk(node))))

    def _sides(self, test: ast.Compare) -> list[str]:
        ordered = isinstance(test.ops[0], (ast.Lt, ast.LtE, ast.Gt, ast.GtE))
        sides = [test.comparators[0], test.left]
        numbers = any(isinstance(side, ast.Constant) for side in sides)
        return list(filter(None, map(self._origin, sides))) if ordered and not numbers else []

    def _operands(self, *operators: type) -> Iterator[tuple[ast.expr, ast.expr]]:
        for node in self._nodes:
            if isinstance(node, ast.BinOp) and isinstance(node.op, operators):
                yield node.left, node.right

    def _is_multiplied(self, name: str) -> bool:
        products = [side for pair in self._operands(ast.Mult, ast.MatMult) for side in pair]
        calls = [n for n in self._nodes if isinstance(n, ast.Call) and "dot" in ast.unparse(n.func)]
        return name in map(self._origin, [*products, *(a for call in calls for a in call.args)])

    def _is_only_a_factor(self, name: str) -> bool:
        """It is never indexed, added, or compared with anything but a constant."""
        others = [side for pair in self._operands(ast.Add, ast.Sub, ast.MatMult) for side in pair]
        for node in self._nodes:
            if isinstance(node, (ast.Subscript, ast.Attribute)):
                others.append(node.value)
            elif isinstance(node, ast.Compare) and not isinstance(
                node.comparators[0], ast.Constant
            ):
                others += [node.left, *node.comparators]
        return name not in map(self._origin, others)

    def _divisors(self) -> list[str]:
        return [
            name
            for _, below in self._operands(ast.Div)
            for name in map(self._origin, factors_of(below))
            if name
        ]

    def _counts(self, stepping: bool = False) -> list[str]:
        """What bounds its loops, the outermost first."""
        loops = [node for node in self._nodes if isinstance(node, ast.For)]
        if stepping:
            loops = [one for one in loops if counts_steps(one) or any(moves(list(ast.walk(one))))]
        limits = [loop.iter for loop in loops]
        limits = [limit for limit in limits if "range(" in ast.unparse(limit)]
        sized = ("len(", ".shape", ".size")
        return [
            name
            for limit in limits
            if not any(word in ast.unparse(limit) for word in sized)
            for name in self._within(limit)
        ]


def moves(nodes: list[ast.AST]) -> Iterator[tuple[ast.expr, ast.expr]]:
    """What is moved, and by what, in `a -= change`, `a = a - change` or `new_a = a - change`."""
    for node in nodes:
        if isinstance(node, ast.AugAssign) and isinstance(node.op, (ast.Sub, ast.Add)):
            yield _whole(node.target), node.value
        elif isinstance(node, (ast.Assign, ast.Return)):
            for value in node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]:
                if isinstance(value, ast.BinOp) and isinstance(value.op, (ast.Sub, ast.Add)):
                    moved = _whole(value.left)
                    again = isinstance(node, ast.Assign) and ast.unparse(moved) in ast.unparse(
                        node.targets[0]
                    )
                    a_target = names.meaning(ast.unparse(moved).removeprefix("self.")) == "y"
                    if not a_target and (again or isinstance(value.op, ast.Sub)):
                        yield moved, value.right


def counts_steps(loop: ast.For | ast.While) -> bool:
    """Its limit is named as a count or is a large constant, or its variable is never used."""
    if isinstance(loop, ast.While):
        return not re.fullmatch(
            r"\w+ <=? (len\(.*|.*\.(shape|size)\b.*|[mn])", ast.unparse(loop.test)
        )
    limit = list(ast.walk(loop.iter))
    constants = [node.value for node in limit if isinstance(node, ast.Constant)]
    read = {ast.unparse(n) for part in loop.body for n in ast.walk(part) if isinstance(n, ast.Name)}
    plain = re.fullmatch(r"x?range\((0, )?[\w.]+\)", ast.unparse(loop.iter))
    fills_a_list = len(loop.body) == 1 and ".append(" in ast.unparse(loop)
    return (
        any(names.meaning(ast.unparse(node)) == "max_iterations" for node in limit)
        or any(type(value) is int and value >= 10 for value in constants)
        or ast.unparse(loop.iter).endswith("count()")
        or bool(plain and ast.unparse(loop.target) not in read and not fills_a_list)
    )


def descended(nodes: list[ast.AST]) -> set[str]:
    """What is moved by a multiple of something named as a rate."""
    scaled: set[str] = set()

    def holds_it(value: ast.expr) -> bool:
        return _holds_a_rate(value) or not scaled.isdisjoint(map(ast.unparse, factors_of(value)))

    for name, value in [*assignments(nodes)] * 2:
        scaled |= {name} if holds_it(value) else set()
    return {ast.unparse(moved) for moved, change in moves(nodes) if holds_it(change)}


def followed(nodes: list[ast.AST]) -> set[str]:
    """The functions whose results stand beside a rate in a move, at once or through a name."""
    results = {name: value for name, value in assignments(nodes) if isinstance(value, ast.Call)}
    scaled = [node for node in nodes if isinstance(node, ast.BinOp) and _holds_a_rate(node)]
    products = [factors_of(node) for node in scaled]
    factors = [factor for product in products if len(product) == 2 for factor in product]
    found = [results.get(ast.unparse(_whole(factor)), factor) for factor in factors]
    return {ast.unparse(n.func).rpartition(".")[2] for n in found if isinstance(n, ast.Call)}


def _holds_a_rate(change: ast.expr) -> bool:
    plain = [ast.unparse(one) for one in factors_of(change) if not isinstance(one, ast.Call)]
    return "alpha" in names.meanings(name.removeprefix("self.") for name in plain).values()


def factors_of(node: ast.expr) -> list[ast.expr]:
    """Of a product, leaving out what it is divided by."""
    if isinstance(node, ast.UnaryOp):
        return factors_of(node.operand)
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Mult, ast.MatMult, ast.Div)):
        return factors_of(node.left) + (
            [] if isinstance(node.op, ast.Div) else factors_of(node.right)
        )
    return [node]


def _whole(node: ast.expr) -> ast.expr:
    return _whole(node.value) if isinstance(node, ast.Subscript) else node


def assignments(nodes: list[ast.AST]) -> Iterator[tuple[str, ast.expr]]:
    for node in nodes:
        if isinstance(node, ast.Assign):
            target, value = node.targets[0], node.value
            paired = isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)
            for one, its in zip(target.elts, value.elts) if paired else [(target, value)]:  # type: ignore[attr-defined]
                yield ast.unparse(one), its


def _arguments(nodes: list[ast.AST]) -> Iterator[tuple[str, ast.expr]]:
    """What it passes to its own helpers, under their names for it."""
    helpers = {node.name: node.args.args for node in nodes if isinstance(node, ast.FunctionDef)}
    for node in nodes:
        if isinstance(node, ast.Call):
            parameters = helpers.get(ast.unparse(node.func).rpartition(".")[2], [])
            yield from zip((p.arg for p in parameters if p.arg != "self"), node.args)
