"""What the source says of a function or a loop: what it computes with, and what feeds what."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from operator import mul, truediv
from typing import Any, Union

LOOPS = (ast.For, ast.While)
Function = Union[ast.FunctionDef, ast.Lambda]
Loop = Union[ast.For, ast.While]

_BRANCHES = (ast.If, ast.IfExp, getattr(ast, "Match", ast.If))
_SCALING = (ast.Mult, ast.Div, ast.MatMult, ast.FloorDiv)
_FOLDED: dict[type, Callable[[float, float], Any]] = {ast.Div: truediv, ast.Mult: mul, ast.Pow: pow}
_OPERATORS = {
    name: operator
    for operator, names in {
        "Add": "add",
        "Sub": "subtract sub",
        "Mult": "multiply mul",
        "Div": "divide div",
        "Pow": "power pow",
        "MatMult": "dot matmul mm vdot einsum",
    }.items()
    for name in names.split()
}
PRODUCTS = frozenset({"Mult", "MatMult"})
_RANGES = {"range", "xrange", "arange"}
SOLVING = {"inv", "pinv", "solve", "lstsq", "inverse", "getI"}
# How the libraries that differentiate by themselves take a step.
LIBRARY_STEPS = {"backward", "step", "apply_gradients", "assign_sub", "sub_"}


def within(node: ast.AST) -> Iterator[ast.AST]:
    """All below a node, in the order of the text, but for the functions and classes it defines."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield child
            yield from within(child)


def loops(scope: ast.AST) -> dict[Loop, list[ast.stmt]]:
    """In the order of the text, each with the statements that follow it in its block."""
    nodes = [scope, *within(scope)]
    blocks = (getattr(node, name, None) for node in nodes for name in ("body", "orelse"))
    following = {
        one: block[index + 1 :]
        for block in blocks
        if isinstance(block, list)
        for index, one in enumerate(block)
        if isinstance(one, LOOPS)
    }
    return {node: following.get(node, []) for node in nodes if isinstance(node, LOOPS)}


def parsable(text: str) -> str:
    """Some whole lines. If they are indented, they parse only as the body of a block."""
    lines = (line for line in text.split("\n") if line.partition("#")[0].strip())
    return "if 1:\n" * next(lines, "")[:1].isspace() + text


def statements(text: str) -> list[ast.stmt]:
    body: Any = ast.parse(whole := parsable(text)).body
    return list(body if whole == text else ast.increment_lineno(body[0], -1).body)


def variable(node: ast.AST) -> str | None:
    """`w` for `w[0]` or `w.data`, and `self.w` for an attribute of the object itself."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
        return f"self.{node.attr}"
    return variable(node.value) if isinstance(node, (ast.Attribute, ast.Subscript)) else None


def arguments(node: ast.AST) -> list[ast.expr]:
    return node.args if isinstance(node, ast.Call) else []


def last_part(name: str) -> str:
    """`w` for `self.w`, and `fit` for `Model.fit`."""
    return name.rpartition(".")[2]


def variables(node: ast.AST) -> set[str]:
    """Those that an expression reads."""
    if isinstance(node, ast.Name) or getattr(getattr(node, "value", None), "id", "") == "self":
        return set(filter(None, [variable(node)]))
    return set().union(*map(variables, ast.iter_child_nodes(node)))


def values(node: ast.AST) -> set[str]:
    """The variables whose values an expression reads, and not just their size."""
    measures = getattr(getattr(node, "func", None), "id", "") == "len"
    if measures or getattr(node, "attr", "") == "shape":
        return set()
    if isinstance(node, ast.Name) or getattr(getattr(node, "value", None), "id", "") == "self":
        return variables(node)
    return set().union(*map(values, ast.iter_child_nodes(node)))


def mentioned(nodes: Iterable[ast.AST]) -> set[str]:
    """Every name and attribute."""
    return {str(getattr(n, "id", None) or getattr(n, "attr", "")) for n in nodes} - {""}


def operation(node: ast.AST) -> str:
    """Its operator, or what it calls. `np.dot(a, b)` is `MatMult`, as `a @ b` is."""
    if isinstance(node, (ast.BinOp, ast.AugAssign)):
        return type(node.op).__name__
    called = "".join(mentioned([node.func])) if isinstance(node, ast.Call) else ""
    return _OPERATORS.get(called, called)


def operands(node: ast.AST) -> list[ast.expr]:
    """Of an operator, or of a function or a method that takes its place."""
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and len(node.args) == 1:
        return [node.func.value, *node.args]
    return arguments(node)


def operations(nodes: Iterable[ast.AST]) -> set[str]:
    """`square` stands for any way to square."""
    found = set()
    for node in nodes:
        if name := operation(node):
            found.add(name)
            found |= {"axis" for word in getattr(node, "keywords", ()) if word.arg == "axis"}
        elif isinstance(node, _BRANCHES):
            found.add("If")
        elif isinstance(node, (*LOOPS, ast.comprehension)):
            found.add("For")
        elif isinstance(node, ast.Subscript) and getattr(node.value, "attr", "") == "shape":
            found.add(f"shape[{ast.unparse(node.slice)}]")
        elif isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Compare):
            found.add("where")
        elif isinstance(node, ast.Subscript) and variables(node.slice):
            found.add("Subscript")
        elif isinstance(node, ast.Attribute) and node.attr == "I":
            found.add("inv")
        if _is_a_square(node):
            found.add("square")
    return found


def _is_a_square(node: ast.AST) -> bool:
    how, pair = operation(node), operands(node)
    if len(pair) != 2:
        return False
    if how == "Pow":
        return getattr(pair[1], "value", None) == 2
    return how in PRODUCTS and variables(pair[0]) - {"np", "numpy"} == variables(pair[1]) != set()


def constants(nodes: Iterable[ast.AST]) -> list[float]:
    """Those that are written out, or worked out from such alone, as `1 / 100` is."""
    numbers: list[Any] = []
    for node in nodes:
        if isinstance(node, ast.Constant):
            numbers.append(node.value)
        elif isinstance(node, ast.BinOp) and type(node.op) in _FOLDED:
            with suppress(ValueError, TypeError, ArithmeticError):
                left, right = (float(ast.literal_eval(side)) for side in (node.left, node.right))
                numbers.append(_FOLDED[type(node.op)](left, right))
    return list(dict.fromkeys(float(n) for n in numbers if type(n) in (int, float) and n < 1e300))


def starts_midway(nodes: list[ast.AST]) -> bool:
    """Some slice or range starts at a place that no loop moves, as the rows for a test do."""
    ranges = (arguments(n) for n in nodes if mentioned([getattr(n, "func", ast.Pass())]) & _RANGES)
    starts = [one[0] for one in ranges if one[1:]]
    starts += [node.lower for node in nodes if isinstance(node, ast.Slice) and node.lower]
    counters = set().union(*(variables(n.target) for n in nodes if isinstance(n, ast.For)))
    later = (one for one in starts if ast.unparse(one) not in ("0", "1", "-1"))
    return "tail" in mentioned(nodes) or any(not variables(one) & counters for one in later)


def added(nodes: Iterable[ast.AST]) -> set[str]:
    """The variables that are added to something as they are."""
    sums = (n for n in nodes if isinstance(n, ast.BinOp) and isinstance(n.op, (ast.Add, ast.Sub)))
    pairs = ((one.left, one.right) for one in sums)
    beside = (side for pair in pairs for side, other in (pair, pair[::-1]) if _multiplies(other))
    return set(filter(None, map(variable, beside)))


@dataclass
class Change:
    """One statement's effect on one variable."""

    target: ast.AST
    value: ast.AST
    statement: ast.AST
    increment: ast.AST | None = None
    """Where the new value is an old one plus or minus something: that something."""
    base: ast.AST | None = None

    @property
    def name(self) -> str:
        return variable(self.target) or ""


def changes(nodes: Iterable[ast.AST]) -> Iterator[Change]:
    for node in nodes:
        if isinstance(node, ast.AugAssign):
            adds = isinstance(node.op, (ast.Add, ast.Sub))
            whole = ast.BinOp(node.target, node.op, node.value)
            yield Change(node.target, whole, node, node.value if adds else None, node.target)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
            for target in getattr(node, "targets", None) or [node.target]:  # type: ignore[union-attr]
                yield from _paired(target, node.value, node)
        elif isinstance(node, (ast.For, ast.comprehension)):
            yield from _paired(node.target, node.iter, node)
        elif isinstance(node, (ast.Return, ast.Yield)) and node.value:
            yield from _paired(ast.Name("return"), node.value, node)
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            appends = mentioned([call.func]) == {"append"} and len(call.args) == 1
            target = getattr(call.func, "value", call.func) if appends else ast.Name("")
            yield from _paired(target, call.args[0] if appends else call, node)


def _paired(target: ast.AST, value: ast.AST, statement: ast.AST) -> Iterator[Change]:
    targets, values = (getattr(side, "elts", None) for side in (target, value))
    if targets or values:
        matched = targets and values and len(targets) == len(values)
        for i, one in enumerate(targets or [target]):
            for other in values[i : i + 1] if values and matched else values or [value]:
                yield from _paired(one, other, statement)
        return
    top = value
    # Through `[… for …]`, a conversion such as `float(…)`, and what is done to a step afterwards.
    while isinstance(top, ast.ListComp) or (isinstance(top, ast.Call) and _wraps(top, target)):
        top = top.elt if isinstance(top, ast.ListComp) else top.args[0]
    sides: list[Any] = operands(top)[:2] if operation(top) in ("Add", "Sub") else []
    while len(sides) == 2 and isinstance(getattr(sides[0], "op", None), (ast.Add, ast.Sub)):
        sides = [sides[0].left, ast.BinOp(sides[0].right, ast.Add(), sides[1])]
    sides = [target if _packs(side, target) else side for side in sides]
    sides.sort(key=lambda side: variable(side) != variable(target))
    base, increment = sides if len(sides) == 2 else (None, None)
    yield Change(target, value, statement, increment, base)


def _packs(node: ast.AST, target: ast.AST) -> bool:
    """As `np.array([b, m])` does, in `b, m = np.array([b, m]) - move`."""
    packed = node.args[0] if isinstance(node, ast.Call) and node.args else node
    return any(ast.unparse(one) == ast.unparse(target) for one in getattr(packed, "elts", ()))


def decays(change: Change) -> set[str]:
    """`gamma`, in `v = gamma * v + g`."""
    products = (n for n in ast.walk(change.value) if isinstance(getattr(n, "op", None), ast.Mult))
    pairs = ({variable(side) or "" for side in ast.iter_child_nodes(n)} for n in products)
    return set().union(*(pair - {"", change.name} for pair in pairs if change.name in pair))


def _wraps(call: ast.Call, target: ast.AST) -> bool:
    if not call.args:
        return False
    inner: Any = call.args[0]
    falls = isinstance(getattr(inner, "op", None), ast.Sub) and _multiplies(inner.right)
    steps = falls and ast.unparse(inner.left) == ast.unparse(target)
    return bool(steps or mentioned([call.func]) & {"float", "array", "list", "round"})


def _multiplies(node: ast.AST) -> bool:
    return any(
        isinstance(getattr(part, "op", None), _SCALING) or isinstance(part, ast.Call)
        for part in ast.walk(node)
    )


@dataclass
class Callee:
    """What calling some of the author's own functions may do."""

    reads: set[str] = field(default_factory=set)
    """Variables that are not its own."""
    shifts: bool = False
    """It adds a product to something, as a step does."""
    moves: bool = False
    """It does so to something that outlasts the call."""
    errs: bool = False
    """It multiplies a difference, as a gradient does."""


Callees = Callable[[ast.AST], Callee]


def shifts(change: Change) -> bool:
    base, increment = change.base, change.increment
    if increment is None or base is None or not variables(increment):
        return False
    itself = isinstance(change.statement, ast.AugAssign) or variable(base) == change.name
    return itself or _multiplies(increment) or change.name in variables(base)


class Flow:
    """What feeds what, in one function or one loop, whatever the order of its statements."""

    def __init__(self, node: ast.AST, callees: Callees) -> None:
        self.node, self._callees = node, callees
        self.nodes = list(within(node))
        self.changes = list(changes(self.nodes))
        self._by_name: dict[str, list[Change]] = {}
        for change in self.changes:
            self._by_name.setdefault(change.name, []).append(change)

    def sources(
        self, node: ast.AST, read: Callable[[ast.AST], set[str]] = variables
    ) -> tuple[set[str], list[ast.AST]]:
        """The variables that an expression depends on, and the expressions on the way."""
        names: set[str] = set()
        expressions, waiting = [], [node]
        while waiting:
            expressions.append(expression := waiting.pop())
            new = (read(expression) | self._callees(expression).reads) - names
            names |= new
            waiting += [
                change.value for name in sorted(new) for change in self._by_name.get(name, [])
            ]
        return names, expressions

    def feeds_back(self, change: Change) -> bool:
        """Whether what is added to a variable depends on that variable."""
        if change.increment is None or change.base is None:
            return change.name in self.sources(change.value, values)[0]
        depends = self.sources(change.increment, values)[0]
        bases = self.sources(change.base)[0] if variable(change.base) else set()
        if isinstance(self.node, LOOPS):
            return change.name in bases and change.name in depends
        return bool(bases & depends & {variable(change.base)})

    def is_lost(self, step: Change, feeds: set[str]) -> bool:
        """The next pass sets its variable afresh, before anything that `feeds` a step reads it."""
        line = vars(step.statement).get("lineno", 0)
        later = (c for c in self.changes if vars(c.statement).get("lineno", 0) > line)
        reads = (
            variables(one.value) | self._callees(one.value).reads
            for one in later
            if one.name in feeds or not one.name
        )
        is_fresh = step.base and variable(step.base) == step.name and step.name in self.fresh()
        return bool(is_fresh) and all(step.name not in names for names in reads)

    def compared(self, node: ast.AST) -> set[str]:
        """The variable that it copies, or those that both sides of a difference depend on."""
        if isinstance(node, ast.Name):
            return {node.id}
        pairs = (n for n in ast.walk(node) if isinstance(n, ast.BinOp) and type(n.op) is ast.Sub)
        return {v for n in pairs for v in self.sources(n.left)[0] & self.sources(n.right)[0]}

    def is_a_step(self, change: Change) -> bool:
        """It adds to a variable some multiple of what depends on that variable."""
        if change.increment is None or not self.feeds_back(change):
            return False
        feeding = [n for part in self.sources(change.increment)[1] for n in ast.walk(part)]
        # `theta[0] + theta[1] * x` only predicts. A step takes a difference, or passes θ on.
        calls = (node for node in feeding if isinstance(node, ast.Call))
        passes = (self.sources(call)[0] & variables(change.base or call) for call in calls)
        done = operations(feeding)
        return "Mult" in done and ("Sub" in done or any(passes))

    @cached_property
    def _inner(self) -> set[ast.AST]:
        """All that is inside a loop within it."""
        return {n for loop in self.nodes if isinstance(loop, LOOPS) for n in within(loop)}

    def counters(self) -> set[str]:
        """The variables that tell one pass of a loop from another."""
        own = [change for change in self.changes if change.statement not in self._inner]
        counted = {c.name for c in own if c.increment and not variables(c.increment)}
        return counted | variables(getattr(self.node, "target", ast.Pass()))

    def totals(self, steps: list[Change]) -> set[str]:
        """What only an inner loop adds to, and a step outside that is made of."""
        outer = [step for step in steps if step.statement not in self._inner]
        read = set().union(*(variables(step.increment or step.value) for step in outer))
        return read & {step.name for step in steps} - {step.name for step in outer}

    def exits(self) -> list[ast.expr]:
        """The tests that may end a loop, or that set a flag which does."""
        branches = [n for n in self.nodes if isinstance(n, ast.If) and n not in self._inner]
        tests = [self.node.test] if isinstance(self.node, ast.While) else []
        leaving = (ast.Break, ast.Return)
        tests += [
            b.test for b in branches if any(isinstance(n, leaving) for n in b.body + b.orelse)
        ]
        flags = set().union(*map(variables, tests))

        def raises_a_flag(branch: ast.If) -> bool:
            return any(c.name in flags and not values(c.value) for c in changes(branch.body))

        return tests + [branch.test for branch in branches if raises_a_flag(branch)]

    def conditional(self) -> set[str]:
        """The variables that only some passes may set."""
        branches = (node for node in self.nodes if isinstance(node, _BRANCHES))
        made = (change for branch in branches for change in changes(within(branch)))
        return {one.name for one in made if one.name or "print" not in variables(one.value)}

    def timing(self, feeds: set[str], stepped: set[str]) -> list[str | float]:
        """What the tests read by which a later pass steps otherwise, as when a rate is cut."""
        varying, nodes = self.counters() | {one.name for one in self.changes}, list[ast.AST]()
        inner = (one for one in self.nodes if isinstance(one, ast.For) and one is not self.node)
        # Each pass goes through these alike, as through the entries of θ.
        indices = set().union(*(variables(one.target) for one in inner)) - self.counters()
        for branch in (node for node in self.nodes if isinstance(node, ast.If)):
            read, setting = self.sources(branch.test)[0], [*changes(within(branch))]
            if set() < variables(branch.test) & varying <= indices:
                setting = [c for c in setting if c.name in variables(c.value) - self.fresh()]
            # What a pass works out from θ for itself alone, such as a clip, is no matter of time.
            names = feeds - stepped - (self.fresh() if read & stepped else set())
            if read & varying and any(one.name in names for one in setting):
                nodes += ast.walk(branch.test)
        return [*sorted(set().union(*map(variables, nodes))), *constants(nodes)]

    def keeps_the_best(self, stepped: set[str]) -> bool:
        """As a test of θ comes out, it keeps a copy of θ or counts its patience, and goes on."""
        for branch in (node for node in self.nodes if isinstance(node, ast.If)):
            sides = (branch.body, branch.orelse)
            leaves = any(isinstance(n, (ast.Break, ast.Return)) for side in sides for n in side)
            if not leaves and stepped & self.sources(branch.test)[0]:
                for change in changes(n for side in sides for n in side):
                    copies = variables(change.value) & stepped and change.name not in stepped
                    counts = change.increment and not variables(change.increment)
                    if counts or (copies and isinstance(change.statement, ast.Assign)):
                        return True
        return False

    def leftovers(self, steps: list[Change]) -> set[str]:
        """What is read after an inner loop that sets it afresh, so only its last pass counts."""
        found: set[str] = set()
        for loop in (node for node in self.nodes if isinstance(node, ast.For)):
            inside = set(within(loop))
            if not any(step.statement in inside for step in steps):
                later = [
                    c
                    for c in self.changes
                    if vars(c.statement).get("lineno", 0) > vars(loop)["end_lineno"]
                ]
                rebound = {c.name for c in later if c.name not in variables(c.value)}
                read = set().union(*(variables(change.value) for change in later))
                found |= Flow(loop, self._callees).fresh() & read - rebound
        return found

    def steps(self) -> list[Change]:
        """In a loop, the statements that may be steps of a descent.

        A loop over items computes something else for each item. A loop that converges computes the
        same thing again and again, from what it computed last.
        """
        counters = self.counters()
        found = []
        for change in self.changes:
            callee = self._callees(change.value)
            library = mentioned(n.func for n in ast.walk(change.value) if isinstance(n, ast.Call))
            moves = callee.moves or bool(library & LIBRARY_STEPS)
            shifted = callee.shifts or shifts(change) or self.is_a_step(change)
            if not (moves or shifted or self._hands_over(change)) or _by_item(change, counters):
                continue
            repeats = not counters & self.sources(change.value)[0]
            if change.base and change.increment and not callee.shifts:
                # The new value may get back to its base by way of a temporary.
                copies = {c.name for c in self.changes if variable(c.value) == change.name}
                read = self.sources(change.increment)[0]
                repeats &= variable(change.base) in {change.name, *copies, *read}
            if moves and change.increment and not self.feeds_back(change):
                # The call takes the step, and what it returns is only totalled.
                found.append(Change(ast.Name(""), change.increment, change.statement))
            elif moves or repeats or (change.name and self.feeds_back(change)):
                found.append(change)
        return found or [
            c for c in self.changes if self._overwrites(c) and not _by_item(c, counters)
        ]

    def _hands_over(self, change: Change) -> bool:
        """A call is given a variable and its gradient, and gives the variable's next value."""
        given = arguments(change.value)
        if not change.name or change.name not in map(variable, given):
            return False
        for names, parts in (self.sources(one) for one in given if variable(one) != change.name):
            done = operations(node for part in parts for node in ast.walk(part))
            errs = any(self._callees(part).errs for part in parts)
            if change.name in names and (errs or ("Sub" in done and done & PRODUCTS)):
                return True
        return False

    def strayed(self, following: list[ast.stmt]) -> list[Change]:
        """The steps just after a loop that works out their gradient afresh in every pass."""
        own, found = {change.name for change in self.changes}, []
        for change in changes(takewhile(lambda one: not hasattr(one, "body"), following[:4])):
            if change.increment and change.name not in own and self.is_a_step(change):
                read = self.sources(change.increment)[0]
                if read & self.fresh() and not read & self.counters():
                    found.append(change)
        return found

    def _overwrites(self, change: Change) -> bool:
        """It sets a variable to a multiple of what depends on it: a step that lost its base."""
        if isinstance(change.value, ast.Call) and self._callees(change.value).errs:
            return change.name in variables(change.value) - self.fresh()
        move: Any = change.value
        if change.base and change.increment and not variables(change.base):
            move = change.increment
        move = move.operand if isinstance(move, ast.UnaryOp) else move
        if not (change.name and isinstance(getattr(move, "op", None), (ast.Mult, ast.Div))):
            return False
        is_step = self.is_a_step(
            Change(change.target, change.value, change.statement, change.value, change.target)
        )
        others = (ast.Name(name) for name in variables(change.value) - {change.name})
        returns = any(change.name in self.sources(one)[0] for one in others)
        # To scale itself is no step, but to be read only for its errors is.
        parts = list(ast.walk(change.value))
        errors = (one for one in parts if isinstance(getattr(one, "op", None), ast.Sub))
        outside = {*parts}.difference(*map(ast.walk, errors))
        is_direct = change.name in map(variable, outside) and not returns
        return is_step and not is_direct and change.name not in self.fresh()

    def fresh(self) -> set[str]:
        """The variables that each pass of a loop sets before it reads them."""
        read: set[str] = set()
        fresh = variables(getattr(self.node, "target", ast.Pass()))
        for statement in self.node.body:  # type: ignore[attr-defined]
            if isinstance(statement, ast.Assign):
                read |= variables(statement.value) | self._callees(statement.value).reads
                whole = [c for c in changes([statement]) if ast.unparse(c.target) == c.name]
                fresh |= {change.name for change in whole} - read
            read |= variables(statement) | self._callees(statement).reads
        return fresh


def _by_item(change: Change, counters: set[str]) -> bool:
    """Each pass writes an entry of its own, and does not start from another's."""
    indices = [n.slice for n in ast.walk(change.target) if isinstance(n, ast.Subscript)]
    if not any(variables(index) & counters for index in indices):
        return False
    base = change.base
    chained = base and variable(base) == change.name
    return not (base and chained and ast.unparse(base) != ast.unparse(change.target))
