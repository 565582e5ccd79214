"""List a program's definitions, and its loops that may descend, with what their source says."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any

from . import flow
from .endings import baselines, ending, tested
from .flow import Callee, Change, Flow
from .wire import Message


@dataclass(eq=False)
class Definition:
    id: int
    name: str
    file: str
    node: Any
    """None if its source cannot be had."""
    line: int
    owner: str | None = None
    """The class whose method it is."""
    enclosing: Any = None
    """The function in which it is defined."""
    function: Any = None
    """None until the program has defined it."""
    replaced: bool = False
    overridden: bool = False
    classes: list[type] = field(default_factory=list)
    """Those that have it as a method, once they exist."""

    @property
    def short_name(self) -> str:
        return flow.last_part(self.name)

    @cached_property
    def body(self) -> ast.Module:
        if isinstance(self.node, ast.Lambda):
            return ast.Module([ast.Return(self.node.body)], [])
        return ast.Module(getattr(self.node, "body", []), [])

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(flow.within(self.body))

    @cached_property
    def locals(self) -> set[str]:
        shared = {n for node in self.nodes if isinstance(node, ast.Global) for n in node.names}
        return {c.name for c in flow.changes(self.nodes) if isinstance(c.target, ast.Name)} - shared

    @cached_property
    def parameters(self) -> list[str]:
        listed = ast.walk(self.node.args) if self.node else ()
        return [node.arg for node in listed if isinstance(node, ast.arg)]

    @cached_property
    def takes_self(self) -> bool:
        decorators = flow.mentioned(getattr(self.node, "decorator_list", []))
        return self.owner is not None and "staticmethod" not in decorators

    @cached_property
    def returned(self) -> list[str]:
        """The variable that each part of its result comes from, where it is one."""
        values = [node.value for node in self.nodes if isinstance(node, ast.Return) and node.value]
        parts = getattr(values[-1], "elts", values[-1:]) if values else []
        inner = [
            getattr(part.func, "value", part) if isinstance(part, ast.Call) else part
            for part in parts
        ]
        return [flow.last_part(flow.variable(part) or "") for part in inner]


@dataclass(eq=False)
class Loop:
    id: int
    file: str
    node: flow.Loop
    definition: Definition | None
    flow: Flow
    steps: list[Change]
    following: list[ast.stmt] = field(default_factory=list)
    """The rest of its block."""
    sites: list[Message] = field(default_factory=list)
    """The places in it and after it whose values are noted, as they may be costs."""

    @cached_property
    def names(self) -> list[str]:
        nodes = [*self.flow.nodes, *(n for step in self.steps for n in ast.walk(step.value))]
        found = {(flow.variable(node) or "").partition(".")[0] for node in nodes}
        return sorted(found - {""})

    @cached_property
    def latest_entries(self) -> dict[str, tuple[str, str]]:
        """Where θ is kept in its own history: the entry that a step starts from, with the
        history's name and the entry that holds θ once the loop has ended."""
        found, counters = {}, self.flow.counters()
        grown = {c.name for c in self.flow.changes if isinstance(c.statement, ast.Expr)}
        for step in self.steps:
            name = step.base and flow.variable(step.base)
            copied = (one.value for one in self.flow.changes if one.name == name)
            sources = {flow.variable(one) for one in copied if isinstance(one, ast.Subscript)}
            for history in grown & {step.name, name, *sources} - {""}:
                found[f"{history}[-1]"] = str(history), f"{history}[-1]"
            if name == step.name and step.base and isinstance(self.node, ast.For):
                before, after = (_entry(side, counters) for side in (step.base, step.target))
                if before and after and before != after:
                    found[before] = step.name, after
        return found

    @cached_property
    def standing(self) -> set[str]:
        """θ, and all that its steps are made of which it does not work out afresh."""
        feeds = set().union(*(self.flow.sources(step.value)[0] for step in self.steps))
        stepped = {step.name for step in self.steps}
        changed = {change.name for change in self.flow.changes}
        return (feeds - changed) | ((stepped | feeds) & (changed - self.flow.fresh()))

    @cached_property
    def goes_by_rows(self) -> bool:
        """Each pass steps by what is its own, such as a batch."""
        looped = [step for step in self.steps if not step.name or self.flow.feeds_back(step)]
        return any(
            self.flow.counters() & self.flow.sources(step.value)[0] or not step.name
            for step in looped
        )


class Survey:
    def __init__(self) -> None:
        self.definitions: list[Definition] = []
        self.loops: list[Loop] = []
        self.sequels: dict[ast.AST, tuple[Loop, Flow]] = {}
        """Each statement that may work out the cost at which a loop ended."""
        self.trees: dict[str, ast.Module] = {}
        self._by_name: dict[str, list[Definition]] = {}
        self._files: dict[ast.AST, str] = {}
        self._names: dict[str, set[str]] = {}
        self._variables: dict[str, set[str]] = {}
        self._owners: dict[ast.AST, str] = {}
        self._bases: dict[str, set[str]] = {}
        self._given: dict[str, set[str]] = {}
        self._callees: dict[Definition, Callee] = {}
        self._uses: dict[Definition, list[Definition]] = {}

    def add_file(self, file: str, tree: ast.Module) -> None:
        self.trees[file] = tree
        self._files.update(dict.fromkeys(ast.walk(tree), file))
        self._names[file] = flow.mentioned(ast.walk(tree))
        given = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
        self._variables[file] = given | {change.name for change in flow.changes(ast.walk(tree))}
        self._add_scope(file, tree, None, None)
        for kind in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
            self._owners.update(dict.fromkeys(ast.walk(kind), kind.name))
            self._bases.setdefault(kind.name, set()).update(flow.mentioned(kind.bases))
        for call in (n for n in ast.walk(tree) if isinstance(n, ast.Call) and not n.keywords):
            if isinstance(call.func, ast.Name) and len(call.args) == 1:
                self._given.setdefault(call.func.id, set()).update(flow.variables(call.args[0]))

    def add(self, name: str, file: str, node: Any, line: int, **more: Any) -> Definition:
        definition = Definition(len(self.definitions), name, file, node, line, **more)
        self.definitions.append(definition)
        called_as = definition.owner if name.endswith(".__init__") else definition.short_name
        self._by_name.setdefault(str(called_as), []).append(definition)
        return definition

    def _add_scope(self, file: str, scope: ast.AST, owner: str | None, enclosing: Any) -> None:
        latest: dict[str, list[Definition]] = {}
        for node in (scope, *flow.within(scope)):
            for child in ast.iter_child_nodes(node):
                name, function = _defined(child)
                if name is None:
                    continue
                first = len(self.definitions)
                if function is None:
                    self._add_scope(file, child, name, enclosing)
                else:
                    full = f"{owner}.{name}" if owner else name
                    self.add(full, file, function, child.lineno, owner=owner, enclosing=enclosing)  # type: ignore[attr-defined]
                    self._add_scope(file, function, None, function)
                # Two in the branches of an `if` are alternatives, and neither is history.
                for earlier in latest.get(name, []) if node is scope else []:
                    earlier.replaced = True
                latest[name] = self.definitions[first:]

    def find_loops(self) -> None:
        for change in flow.changes(n for tree in self.trees.values() for n in ast.walk(tree)):
            if isinstance(change.target, ast.Name) and isinstance(change.value, ast.Name):
                # It may be another name for a function.
                functions = [one for one in self.named([change.value]) if not one.owner]
                self._by_name.setdefault(change.name, []).extend(functions)
        for file, tree in self.trees.items():
            self.add_loops(file, None, tree)
        for one in self.definitions:
            self.add_loops(one.file, one, one.body)
        for loop in self.loops:
            sequel = self._sequel(loop)
            self.sequels.update(dict.fromkeys(vars(sequel.node)["body"], (loop, sequel)))

    def add_loops(self, file: str, definition: Definition | None, scope: ast.AST) -> None:
        for node, following in flow.loops(scope).items():
            within = self.flow_of(node, definition)
            if steps := within.steps() + within.strayed(following):
                self.loops.append(
                    Loop(len(self.loops), file, node, definition, within, steps, following)
                )

    def reported(self, definition: Definition | None) -> tuple[Loop, Flow] | None:
        """A loop that calls it only to square something and keep or print that, and its flow."""
        if not definition or definition.returned or self._callee(definition).moves:
            return None
        beside = (loop for loop in self.loops if loop.file == definition.file)
        callers = (one for one in beside if definition in self.named(one.flow.nodes))
        loop = next(callers, None) if "square" in flow.operations(definition.nodes) else None
        return (loop, self.flow_of(definition.body, definition)) if loop else None

    def _sequel(self, loop: Loop) -> Flow:
        """The statements after a loop, for as long as θ and the data stay as it left them."""

        def leaves_them(statement: ast.stmt) -> bool:
            nodes = list(ast.walk(statement))
            moves = any(self._callee(one).moves for one in self.named(nodes))
            moves |= bool(flow.mentioned(nodes) & flow.LIBRARY_STEPS)
            return not moves and loop.standing.isdisjoint(c.name for c in flow.changes(nodes))

        after = takewhile(leaves_them, loop.following)
        simple: list[ast.stmt] = [one for one in after if isinstance(one, (ast.Assign, ast.Expr))]
        return self.flow_of(ast.Module(simple, []), loop.definition)

    def flow_of(self, node: ast.AST, definition: Definition | None) -> Flow:
        given = set(definition.parameters if definition else ())

        def callees(expression: ast.AST) -> Callee:
            calls = [call.func for call in ast.walk(expression) if isinstance(call, ast.Call)]
            found = [self._callee(one) for one in self.named(calls)]
            # A function that is passed in may do anything.
            passed = any(isinstance(call, ast.Name) and call.id in given for call in calls)
            return Callee(
                set().union(*(one.reads for one in found)),
                passed or any(one.shifts for one in found),
                any(one.moves for one in found),
                any(one.errs for one in found),
            )

        return Flow(node, callees)

    def named(self, nodes: Iterable[ast.AST]) -> list[Definition]:
        """The definitions that some code may refer to. `np.mean` is not the author's `mean`."""
        theirs = (n for n in nodes if getattr(vars(n).get("value"), "id", "") not in LIBRARIES)
        found = (
            one
            for node in theirs
            for name in flow.mentioned([node])
            for one in self._meant(name, node)
        )
        return sorted(set(found), key=lambda one: one.id)

    def _meant(self, name: str, node: ast.AST) -> list[Definition]:
        """A file's own function hides another file's of the same name."""
        file, listed = self._files.get(node), self._by_name.get(name, [])
        known = [one for one in listed if self._is_known(one, file)]
        if flow.variable(node) == f"self.{name}" and (owner := self._owners.get(node)):
            # A logistic model beside a linear one has methods of the same names.
            kin = (one for one in known if self._are_kin(one.owner, owner))
            known = [*kin] or known
        is_plain = isinstance(node, ast.Name)
        if is_plain and name in self._variables.get(str(file), ()):
            # A variable may hold a function of its name, but is not a method.
            known = [one for one in known if one.owner in (None, name)]
        own = any(one.file == file and not (one.owner or one.enclosing) for one in known)
        return [one for one in known if one.file == file] if is_plain and own else known

    def _are_kin(self, one: str | None, other: str) -> bool:
        """Some class is both of them, or inherits from both."""
        return any({one, other} <= self._lineage(kind) for kind in self._bases)

    def _lineage(self, kind: str) -> set[str]:
        found = [kind]
        for one in found:
            found += self._bases.get(one, set()) - {*found}
        return {*found}

    def _is_known(self, definition: Definition, file: str | None) -> bool:
        """A file does not mean the method of a class that it never names."""
        classes = {definition.owner, *(kind.__name__ for kind in definition.classes)}
        elsewhere = file and definition.owner and definition.file != file
        return not elsewhere or bool(classes & self._names[str(file)])

    def reached(self, nodes: Iterable[ast.AST]) -> list[Definition]:
        """Those that some code refers to, and all that they refer to in turn."""
        found = self.named(nodes)
        seen = set(found)
        for one in found:
            found += [other for other in self._used_by(one) if other not in seen]
            seen.update(self._used_by(one))
        return found

    def _used_by(self, definition: Definition) -> list[Definition]:
        if definition not in self._uses:
            self._uses[definition] = self.named(definition.nodes)
        return self._uses[definition]

    def _callee(self, definition: Definition) -> Callee:
        if definition in self._callees:
            return self._callees[definition]
        callee = self._callees[definition] = Callee()
        within, bound = self.flow_of(definition.body, definition), definition.locals
        named = {flow.variable(node) for node in definition.nodes}
        callee.reads |= set(filter(None, named)) - {"self", *bound, *definition.parameters}
        for change in (c for c in within.changes if flow.shifts(c) or within.is_a_step(c)):
            in_place = isinstance(change.statement, ast.AugAssign)
            callee.shifts = True
            callee.moves |= change.name not in bound or (
                in_place and change.name in definition.parameters
            )
        calls = [node.func for node in definition.nodes if isinstance(node, ast.Call)]
        callee.moves |= bool(flow.mentioned(calls) & flow.LIBRARY_STEPS)
        callee.errs = {"Sub", "Mult"} <= flow.operations(definition.nodes)
        for other in map(self._callee, self.named(calls)):
            callee.errs |= other.errs
            callee.reads |= other.reads
            callee.shifts |= other.shifts
            callee.moves |= other.moves
        return callee

    def of_definition(self, definition: Definition) -> Message:
        nodes, within = definition.nodes, self.flow_of(definition.body, definition)
        changed = {change.name for change in within.changes}
        private = {"", *definition.locals} - {"return", *definition.parameters}
        statements = [node for node in nodes if isinstance(node, ast.stmt) and not _is_idle(node)]
        # It may descend by calling itself with the next θ.
        calls = (node for node in nodes if isinstance(node, ast.Call))
        again = (
            c
            for c in calls
            if flow.variable(c.func) in (definition.name, f"self.{definition.short_name}")
        )
        recurs = any("Mult" in flow.operations(ast.walk(call)) for call in again)
        return {
            "id": definition.id,
            "name": definition.name,
            "file": definition.file,
            "line": definition.line,
            "last_line": getattr(definition.node, "end_lineno", None) or definition.line,
            # An empty method only says what its subclasses must have.
            "replaced": definition.replaced or (definition.overridden and not statements),
            "readable": definition.node is not None,
            "empty": definition.node is not None and not statements,
            "uses": [one.id for one in self._used_by(definition) if one is not definition],
            "operations": sorted(flow.operations(nodes)),
            "constants": flow.constants(nodes),
            "defaults": flow.constants(ast.walk(getattr(definition.node, "args", ast.Pass()))),
            "lengths": sorted({len(n.elts) for n in nodes if isinstance(n, ast.List)}),
            "attributes": sorted(flow.mentioned(n for n in nodes if isinstance(n, ast.Attribute))),
            "steps": recurs or any(map(within.is_a_step, within.changes)),
            "returns": "return" in changed,
            "yields": any(isinstance(node, ast.Yield) for node in nodes),
            "decides": _decides(within),
            "shows_only": definition.node is not None and changed <= private,
            "acts": any(isinstance(change.statement, ast.Expr) for change in within.changes),
            "options": self._options(nodes),
            "given": sorted(self._given.get(definition.name, ())),
        }

    def of_loop(self, loop: Loop) -> Message:
        within = loop.flow
        fed_back = [s for s in loop.steps if within.feeds_back(s)]
        # Beside a step that feeds back, one that does not is only a running total.
        looped = [s for s in loop.steps if not s.increment or s in fed_back] or loop.steps
        traced = [within.sources(step.value) for step in looped]
        feeding = [n for _, parts in traced for part in parts for n in ast.walk(part)]
        stepped = {step.name for step in loop.steps}
        cycle = [
            node
            for part in {part for _, parts in traced for part in parts}
            if stepped & within.sources(part)[0] or "" in stepped
            for node in ast.walk(part)
        ]
        feeds = set().union(*(names for names, _ in traced))
        own = [s for s in fed_back if s.increment]
        carried = [s for s in loop.steps if not s.name or s in fed_back]
        branches = bool(within.conditional() & (feeds | stepped))
        called = [node for one in self.reached(feeding) for node in one.nodes]
        targets = [change.target for change in within.changes if change.name in feeds]
        bases = {flow.variable(step.base) or step.name for step in own if step.base} & feeds
        # Where a call takes the steps, θ is among what that call reads.
        moved = set().union(*(within.sources(s.value)[0] for s in loop.steps if not s.name))
        moved -= within.counters()
        return {
            "id": loop.id,
            "file": loop.file,
            "line": loop.node.lineno,
            "last_line": loop.node.end_lineno,
            "step_line": min(
                vars(step.statement).get("lineno", vars(loop.node)["end_lineno"])
                for step in own or loop.steps
            ),
            "definition": loop.definition.id if loop.definition else None,
            "feedback": bool(carried),
            "shifts": bool(own),
            "once": any(isinstance(one, (ast.Break, ast.Return)) for one in loop.node.body),
            "counted": isinstance(loop.node, ast.For),
            "stepped": sorted({step.name for step in own or carried or loop.steps} - {""} | bases),
            "shifted": sorted({step.name for step in loop.steps} - within.fresh() - {""}),
            "totals": sorted(within.totals(loop.steps)),
            "fresh": sorted(within.fresh() | within.counters()),
            "lost": sorted({step.name for step in own if within.is_lost(step, feeds | stepped)}),
            "timing": within.timing(feeds, {step.name for step in own or carried} | bases),
            "feeds": sorted(feeds),
            "changed": sorted({change.name for change in within.changes}),
            "added": sorted(
                flow.added({*feeding, *called} - _running([*within.changes, *flow.changes(called)]))
            ),
            "indexed": bool(feeds & within.counters()),
            "leftovers": bool(within.leftovers(looped) & feeds),
            "keeps_the_best": within.keeps_the_best({step.name for step in carried}),
            "scales": sorted(set().union(*map(flow.decays, within.changes))),
            "unconditional": not branches and "If" not in flow.operations([*feeding, *called]),
            "branches": branches,
            "powers": "Pow" in flow.operations([*feeding, *called]),
            "operations": sorted(flow.operations(feeding) | {"where"} & flow.operations(targets)),
            "cycle": sorted(flow.operations(cycle)),
            "constants": flow.constants(feeding),
            "passed": self._passed(feeding),
            "fed_by": [one.id for one in self.named(feeding)],
            "cycle_through": [one.id for one in self.named(cycle)],
            "uses": [one.id for one in self.named(within.nodes)],
            "ending": ending(within, stepped | moved),
            "tested": sorted(tested(within)),
            "baselines": sorted(baselines(within, stepped | moved) - stepped - feeds),
            "constant": _shown_constants(within),
            "zeroed": [c.name for c in within.changes if getattr(c.value, "value", None) == 0],
        }

    def _passed(self, nodes: list[ast.AST]) -> list[float]:
        """A whole number that is given by its position alone may only be an index."""
        calls = [node for node in nodes if isinstance(node, ast.Call) and self.named([node.func])]
        given = [a for c in calls for a in c.args if isinstance(vars(a).get("value"), float)]
        return flow.constants([*given, *(word.value for c in calls for word in c.keywords)])

    def _options(self, nodes: list[ast.AST]) -> dict[str, list[Any]]:
        """The variables that choose between ways to train, with the values that they may have."""
        options: dict[str, list[Any]] = {}
        for test, body in _branches(nodes):
            inside = [node for part in body for node in ast.walk(part)]
            trains = any(isinstance(node, flow.LOOPS) for node in inside)
            trains |= bool(flow.operations(inside) & flow.SOLVING)
            called = self.named(inside)
            trains |= any(self._callee(one).moves or one.short_name == "__init__" for one in called)
            computes = any(isinstance(node, (ast.BinOp, ast.AugAssign)) for node in inside)
            computes |= bool(called) and any(isinstance(node, ast.Assign) for node in inside)
            for name, values in _tested(test):
                if trains or computes:
                    options.setdefault(name, []).extend(values)
        return options


LIBRARIES = {"np", "numpy", "torch", "pd", "math", "plt", "random"}


def _running(changes: Iterable[Change]) -> set[ast.AST]:
    """The sums by which a variable is added to, as a velocity is."""
    return {one.value for one in changes if one.base and flow.variable(one.base) == one.name}


def _entry(node: ast.AST, counters: set[str]) -> str | None:
    """`thetas[i]`, in `thetas[i][j]`."""
    while isinstance(node, ast.Subscript):
        if (indices := flow.variables(node.slice)) and indices <= counters:
            return ast.unparse(node)
        node = node.value
    return None


def _decides(within: Flow) -> bool:
    results = [change.value for change in within.changes if change.name == "return"]
    answers = (
        isinstance(one, ast.Compare) or isinstance(getattr(one, "value", None), bool)
        for one in results
    )
    return bool(results) and all(answers) and not any(map(within.is_a_step, within.changes))


def _shown_constants(within: Flow) -> dict[str, int]:
    shown = (one.value for one in within.changes if isinstance(one.statement, ast.Expr))
    computed = {one.name for one in within.changes if not isinstance(one.value, ast.Constant)}
    names = set().union(*map(flow.variables, shown)) - computed
    return {one.name: vars(one.value)["lineno"] for one in within.changes if one.name in names}


def _defined(node: ast.AST) -> tuple[str | None, Any]:
    """The name that a statement defines, and its function unless it is a class."""
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return node.name, node if isinstance(node, ast.FunctionDef) else None
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
        return getattr(node.targets[0], "id", None), node.value
    return None, None


def _is_idle(statement: ast.AST) -> bool:
    if isinstance(statement, ast.Raise):
        return "NotImplementedError" in flow.mentioned(ast.walk(statement))
    constant = isinstance(getattr(statement, "value", None), (ast.Constant, type(None)))
    bare = isinstance(statement, ast.Return) and getattr(statement.value, "value", None) is None
    return isinstance(statement, ast.Pass) or (
        constant and (bare or isinstance(statement, ast.Expr))
    )


def _branches(nodes: list[ast.AST]) -> Iterator[tuple[ast.AST, list[ast.stmt]]]:
    """Each test, with the code that it decides on."""
    for node in nodes:
        if isinstance(node, ast.If):
            yield node.test, [*node.body, *node.orelse]
        for case in getattr(node, "cases", ()):
            yield ast.Compare(vars(node)["subject"], [ast.Eq()], [case.pattern]), case.body


def _tested(test: ast.AST) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(test, (ast.BoolOp, ast.UnaryOp)):
        for part in getattr(test, "values", None) or [test.operand]:  # type: ignore[union-attr]
            yield from _tested(part)
        return
    subject = test
    values: list[Any] = [True, False]
    if isinstance(test, ast.Compare):
        given = [n.value for n in ast.walk(test.comparators[0]) if isinstance(n, ast.Constant)]
        words: list[Any] = [value for value in given if isinstance(value, str)]
        flag = any(isinstance(value, bool) for value in given)
        # The empty text stands for whatever else it may be given.
        subject, values = test.left, [*words, ""] if words else values * flag
    while isinstance(subject, ast.Call) and isinstance(subject.func, ast.Attribute):
        subject = subject.func.value
    if values and isinstance(subject, (ast.Name, ast.Attribute)):
        yield "".join(flow.mentioned([subject])), values
