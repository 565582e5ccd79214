"""What a definition must be given: its parameters, their parts, and the globals that it reads."""

import ast
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from linreg_spec.drivers.languages import FORMULA, LISTENER, OMITTED, Code
from linreg_spec.drivers.outline import Outline
from linreg_spec.drivers.syntax import read_first
from linreg_spec.worker import flow
from linreg_spec.worker.leaves import leaves
from linreg_spec.worker.signatures import usage
from linreg_spec.worker.sizes import size_for
from linreg_spec.worker.survey import Definition
from linreg_spec.worker.wire import ATTRIBUTE, CONSTRUCTOR, GLOBAL, Message

UNKNOWN = Code("unknown")
EACH = "[*]"
_FEWEST_ROWS, _PAGE = 5, "document"
_MAKING_ARRAYS = ("array", "matrix", "ones", "zeros")
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.USub: operator.neg,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


@dataclass(frozen=True)
class Input:
    path: str
    value: Any
    """What it has, unless we give another."""
    parts: list[Message]
    """The facts of what may be given: itself, or what the code looks up in it."""

    @property
    def has_keys(self) -> bool:
        return any(one["path"] != self.path for one in self.parts)


class Inputs:
    def __init__(self, outline: Outline, fixed: Message) -> None:
        self._outline, self._survey, self._fixed = outline, outline.survey, fixed
        self._nodes = [node for tree in self._survey.trees.values() for node in ast.walk(tree)]
        self.references = {
            k: v for one in outline.files.values() for k, v in one.references.items()
        }
        self.of, self.globals = cache(self._of), cache(self._globals)

    def _of(self, definition: Definition) -> list[Input]:
        """In the order of the call: the constructor's, its own, and then the globals."""
        relatives = self._relatives(definition)
        built = [one for one in relatives if one.short_name == "__init__" and definition.takes_self]
        found = [one for maker in built for one in self._parameters(maker, CONSTRUCTOR)]
        found += [] if definition in built else self._parameters(definition, "")
        nodes = [node for one in self._family(definition) for node in one.nodes]
        for name in self._unset_attributes(definition):
            keys, _ = self._keys(f"self.{name}", nodes)
            parts = self._parts(ATTRIBUTE + name, name, UNKNOWN, nodes, keys)
            found.append(Input(ATTRIBUTE + name, UNKNOWN, parts))
        for name, scope in self.globals(definition).items():
            if self.size(definition, name, 7, 3) is None:
                if self.is_of_the_page(name) and _has_methods(name, nodes):
                    found.append(Input(GLOBAL + name, Code(_PAGE), []))
                    continue
                value = self._global(name, scope)
                settled = isinstance(value, (float, int, str, dict)) and not _may_count(value)
                parts = self._parts(GLOBAL + name, name, value, nodes, self._keys(name, nodes)[0])
                found.append(Input(GLOBAL + name, value, [] if settled and value != 0 else parts))
        return found

    def is_of_the_page(self, name: str, depth: int = 0) -> bool:
        """It is an element, or something that one gave. Nothing comes of drawing on it."""
        values = filter(None, _settings(name, self._nodes) * (depth < 3))
        return name == _PAGE or any(self.is_of_the_page(_root(one), depth + 1) for one in values)

    def _unset_attributes(self, definition: Definition) -> list[str]:
        """What it reads of its object and only some other method fills, as a setter of data."""

        def filled(methods: Iterable[Definition]) -> set[str]:
            changes = flow.changes(node for one in methods for node in one.nodes)
            fresh = (one for one in changes if one.name not in flow.variables(one.value))
            return {one.name for one in fresh if self._value(one.value) not in ([], None)}

        family = self._family(definition) * definition.takes_self
        callers = (one for one in family if one.short_name != "__init__")
        read = {name for one in callers for name in flow.variables(one.body)}
        # What training leaves cannot be made up.
        trainers = {loop.definition for loop in self._survey.loops}
        setters = (
            one for one in self._relatives(definition) if not trainers & {*self._family(one)}
        )
        unset = read & filled(setters) - filled(family)
        return sorted(name.removeprefix("self.") for name in unset if name.startswith("self."))

    def _relatives(self, definition: Definition) -> list[Definition]:
        owner = definition.owner
        return [one for one in self._survey.definitions if owner and one.owner == owner]

    def _family(self, definition: Definition) -> list[Definition]:
        built = [one for one in self._relatives(definition) if one.short_name == "__init__"]
        nodes = [node for one in (definition, *built) for node in one.nodes]
        return list(dict.fromkeys([definition, *built, *self._survey.reached(nodes)]))

    def _parameters(self, definition: Definition, prefix: str) -> Iterator[Input]:
        listed, skipped = definition.node.args, definition.takes_self
        nodes = [n for one in self._relatives(definition) * bool(prefix) for n in one.nodes]
        nodes = nodes or definition.nodes
        pairs = list(zip(listed.args, listed.kw_defaults, strict=True))[skipped:]
        for position, (parameter, default) in enumerate(pairs):
            name, passed = parameter.arg, self._passed(definition, position, parameter.arg)
            value = self._value(passed or default) if passed or default else UNKNOWN
            if value is UNKNOWN and default and not passed:
                value = OMITTED
            if value is UNKNOWN and _only_listens(name, nodes):
                value = LISTENER
            if value is UNKNOWN and self._is_a_formula(name, definition):
                value = FORMULA
            keys, fallbacks = self._keys(name, nodes)
            value = _with_fallbacks(value, {k: self._value(v) for k, v in fallbacks.items()}, keys)
            spelling = self._outline.spelt(name)
            value = self._fixed.get(spelling, value)
            parts = self._parts(prefix + name, name, value, nodes, keys * (value is not FORMULA))
            if [one["path"] for one in parts] == [prefix + name]:
                alias = getattr(passed, "id", "")
                fixed = spelling in self._fixed or value is FORMULA
                parts[0].update(name=spelling, alias=alias, fixed=fixed, optional=bool(default))
            yield Input(prefix + name, value, parts)

    def _is_a_formula(self, name: str, definition: Definition) -> bool:
        takers = self._outline.language.takes_formulas
        nodes = (node for one in self._family(definition) for node in one.nodes)
        calls = (n for n in nodes if isinstance(n, ast.Call) and _name(n.func) in takers)
        firsts = ([*call.args, *(word.value for word in call.keywords)][:1] for call in calls)
        return any(_name(one) == name for first in firsts for one in first)

    def written_sizes(self, definition: Definition) -> set[float]:
        """Of the arrays that it makes, where they are numbers in its text."""
        nodes = (node for one in self._family(definition) for node in one.nodes)
        calls = (n for n in nodes if isinstance(n, ast.Call) and _name(n.func) in _MAKING_ARRAYS)
        sizes = (one for call in calls for one in (*call.args, *(k.value for k in call.keywords)))
        return {size for size in flow.constants(sizes) if size > 1}

    def _parts(
        self, path: str, name: str, value: Any, nodes: list[ast.AST], keys: list[str]
    ) -> list[Message]:
        known = leaves(value, path, name)
        found = []
        for key in keys or [""]:
            called = key.rpartition("['")[2].removesuffix("']") or name
            facts = {"path": path + key, "name": called, **usage(called, nodes), "keys": []}
            leaf = known.get(path + key)
            if EACH in key:
                facts["usage"] = ["array"]
            elif (
                leaf
                and self._outline.spelt(name) not in self._fixed
                and _may_count(leaf.get("values"))
            ):
                # It may be the number of the author's rows, which are not the ones that we give.
                facts["usage"] = ["counted"]
            elif leaf or (not key and value is not UNKNOWN):
                facts.update(given=True, value=leaf)
            found.append(facts)
        return found

    def _passed(self, definition: Definition, position: int, name: str) -> ast.expr | None:
        """What the file's first call of it passes."""
        called = definition.owner if definition.short_name == "__init__" else definition.node.name
        for call in (node for node in self._nodes if isinstance(node, ast.Call)):
            if flow.mentioned([call.func]) == {called} and call not in definition.nodes:
                keyed = {word.arg: word.value for word in call.keywords}
                before = definition.parameters[definition.takes_self :][:position]
                placed = call.args[position - len({*before} & {*keyed}) :]
                return keyed.get(name) or next(iter(placed), None)
        return None

    def _value(self, node: ast.AST | None, depth: int = 0) -> Any:
        """Only a literal, a setting or a function. Data is ours to give."""
        if isinstance(node, ast.Name) and depth < 3:
            functions = [one for one in self._survey.named([node]) if one.node in self.references]
            if functions:
                return Code(self.references[functions[-1].node])
            settings = _settings(node.id, self._nodes)
            return self._value(settings[0], depth + 1) if len(settings) == 1 else UNKNOWN
        if isinstance(node, ast.Dict):
            values = [self._value(one, depth) for one in node.values]
            keys = (getattr(key, "value", "") for key in node.keys)
            return {k: v for k, v in zip(keys, values, strict=True) if v is not UNKNOWN}
        if isinstance(node, ast.List) and not node.elts:
            return []
        with suppress(LookupError, ArithmeticError, TypeError, ValueError):
            return _worked_out(node) if node else UNKNOWN
        return UNKNOWN

    def _global(self, name: str, scope: ast.AST) -> Any:
        values = [self._value(one) for one in _settings(name, flow.within(scope))]
        # One that is only declared gets its value from some function.
        return UNKNOWN if not values or values[-1] is None else values[-1]

    def _globals(self, definition: Definition) -> dict[str, ast.AST]:
        """Those that it reads before it sets them, each with the scope that they are in."""
        found: dict[str, ast.AST] = {}
        family, defined = self._family(definition), {d.node.name for d in self._survey.definitions}
        # Its data can then only come from another of a page's scripts.
        takes_nothing = not any(one.parameters[one.takes_self :] for one in family)
        takes_nothing &= not self._outline.language.finds_by_file
        for one in (one for one in family if one.enclosing not in [d.node for d in family]):
            tree = self._survey.trees[one.file]
            declared = {n for node in one.nodes if isinstance(node, ast.Global) for n in node.names}
            for name in read_first(one.body, {*one.parameters, *defined}):
                scopes = filter(
                    None, [one.enclosing, tree] * (not self._outline.language.finds_by_file)
                )
                scope = next((scope for scope in scopes if name in _set_in(scope)), None)
                if scope or name in declared or (takes_nothing and _is_indexed(name, one.nodes)):
                    found.setdefault(name, scope or tree)
        return found

    def shared(self, definition: Definition) -> list[str]:
        """The globals that it reads or sets."""
        nodes = [node for one in self._family(definition) for node in one.nodes]
        declared = [n for node in nodes if isinstance(node, ast.Global) for n in node.names]
        return list(dict.fromkeys([*self.globals(definition), *declared]))

    def size(self, definition: Definition, name: str, rows: int, columns: int) -> float | None:
        """A global that its author works out from the size of the data, for ours."""
        for value in filter(
            None, _settings(name, flow.within(self.globals(definition)[name]))[-1:]
        ):
            setting = ast.Assign([ast.Name(name, ast.Store())], value, lineno=1)
            scope = ast.fix_missing_locations(ast.Module([setting], []))
            tables: dict[str, Any] = {one: [] for one in flow.variables(value) - {"len"}}
            if flow.mentioned(ast.walk(value)) & {"len", "shape"}:
                return size_for(
                    name, scope, {**tables, "__builtins__": {"len": len}}, rows, columns
                )
        return None

    def _keys(
        self, name: str, nodes: list[ast.AST], depth: int = 0
    ) -> tuple[list[str], dict[str, ast.expr]]:
        """The paths that are looked up in a variable, here or in a function that is given it.

        And what the code takes in place of those that are missing.
        """
        aliases, found, fallbacks = {name: ""}, [], {}
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        for change in 2 * list(flow.changes(nodes)):
            path, whole = _path(change.value, aliases), _name(change.target)
            iterates = isinstance(change.statement, (ast.For, ast.comprehension))
            if path is not None and whole:
                aliases.setdefault(whole, path + EACH * iterates)
        for node in nodes:
            if node not in called:
                found.append(_path(node, aliases) or "")
            either = isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or)
            if either and (path := _path(node, aliases)) is not None:
                fallbacks[path] = vars(node)["values"][-1]
            for callee in self._survey.named([node.func]) if isinstance(node, ast.Call) else ():
                taken = callee.parameters[callee.takes_self :] * (depth < 3)
                for argument, parameter in zip(vars(node)["args"], taken, strict=False):
                    if (path := _path(argument, aliases)) is not None:
                        inner, _ = self._keys(parameter, callee.nodes, depth + 1)
                        found += [path + key for key in inner]
        keys = [k for k in dict.fromkeys(found) if k.endswith("']") and k.count(EACH) < 2]
        keys = [key for key in keys if key.startswith(EACH)] or keys
        return [k for k in keys if not any(other.startswith(f"{k}[") for other in keys)], fallbacks


def taken_as_rows(definition: Definition) -> set[str]:
    """The variables whose items it multiplies, if it only sums such products as in predicting."""
    nodes = definition.nodes
    if flow.operations(nodes) & {"Sub", "Div"}:
        return set()
    products = (n for n in nodes if isinstance(n, ast.BinOp) and isinstance(n.op, ast.Mult))
    factors = [side for one in products for side in (one.left, one.right)]
    loops = (node for node in nodes if isinstance(node, (ast.For, ast.comprehension)))
    whole = {_name(loop.target): _name(loop.iter) for loop in loops}
    return {
        _name(one.value) if isinstance(one, ast.Subscript) else whole.get(_name(one), "")
        for one in factors
    }


def _with_fallbacks(value: Any, fallbacks: dict[str, Any], keys: list[str]) -> Any:
    """`options.rate || 0.1` is a default, just as one in the signature is."""
    known = {path: one for path, one in fallbacks.items() if one is not UNKNOWN}
    if not keys:
        return known.get("", value) if value is UNKNOWN and known.get("") else value
    whole = known.get("")
    parts = {key[2:-2]: known[key] for key in keys if key in known and key.count("[") == 1}
    parts = (whole if isinstance(whole, dict) else {}) | parts
    return parts | (value if isinstance(value, dict) else {}) if parts else value


def _root(node: ast.AST) -> str:
    """The variable that a chain of calls and look-ups starts from."""
    inner = getattr(node, "func", None) or getattr(node, "value", None)
    return _name(node) or (_root(inner) if isinstance(inner, ast.AST) else "")


def _is_indexed(name: str, nodes: list[ast.AST]) -> bool:
    return any(isinstance(node, ast.Subscript) and _name(node.value) == name for node in nodes)


def _has_methods(name: str, nodes: list[ast.AST]) -> bool:
    return any(isinstance(node, ast.Call) and flow.variable(node.func) == name for node in nodes)


def _only_listens(name: str, nodes: list[ast.AST]) -> bool:
    """It is called, and never for a result."""
    calls = {n for n in nodes if isinstance(n, ast.Call) and _name(n.func) == name}
    return bool(calls) and calls <= {node.value for node in nodes if isinstance(node, ast.Expr)}


def _worked_out(node: ast.AST) -> Any:
    """A constant, or arithmetic on constants, in floats so that no power takes long."""
    if isinstance(node, ast.Constant):
        return node.value
    operands = [n for n in ast.iter_child_nodes(node) if isinstance(n, ast.expr)]
    return _OPERATORS[type(vars(node)["op"])](*(float(_worked_out(n)) for n in operands))


def _settings(name: str, nodes: Iterable[ast.AST]) -> list[ast.expr | None]:
    """What a variable is set to each time, or None where it is changed in another way."""
    changed = dict.fromkeys(one.statement for one in flow.changes(nodes) if one.name == name)
    return [
        statement.value
        if isinstance(statement, ast.Assign) and _name(statement.targets[0])
        else None
        for statement in changed
    ]


def _may_count(value: Any) -> bool:
    with suppress(TypeError, ValueError):
        return not isinstance(value, str) and float(value) >= _FEWEST_ROWS and float(value) % 1 == 0
    return False


def _name(node: ast.AST) -> str:
    """Of a whole variable."""
    own = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"
    return (flow.variable(node) or "") if own or isinstance(node, ast.Name) else ""


def _path(node: ast.AST, aliases: dict[str, str]) -> str | None:
    if whole := _name(node):
        return aliases.get(whole)
    if isinstance(node, ast.BoolOp):
        return _path(node.values[0], aliases)
    if not isinstance(node, (ast.Attribute, ast.Subscript)):
        return None
    base = _path(node.value, aliases)
    if base is None or getattr(node, "attr", "") in ("T", "shape"):
        return None
    if isinstance(node, ast.Attribute):
        return f"{base}[{node.attr!r}]"
    key = getattr(getattr(node.slice, "elts", [node.slice])[-1], "value", None)
    if isinstance(key, str):
        return f"{base}[{key!r}]"
    # A row of a table is still a table.
    return base if isinstance(node.slice, ast.Tuple) else base + EACH


def _set_in(scope: ast.AST) -> set[str]:
    given = {one.arg for one in getattr(getattr(scope, "args", None), "args", [])}
    return given | {change.name for change in flow.changes(flow.within(scope))}
