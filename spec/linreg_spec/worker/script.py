"""Split a script into what defines things and what does things. Only the first is run."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from . import names
from .usage import moves

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)

# Calls that touch the outside world, make data, train or draw.
_ACTION = re.compile(
    r"(read|load|fetch|download|make_(reg|class|blob)|fit|train|plot|save|write|parse_|gen).*"
    r"|.*open|input|raw_input|get|post|fromfile|system|run|Popen|connect|exit|figure|subplots"
    r"|rand.*|normal|uniform|choice|permutation|shuffle|sleep|mkdir|makedirs|remove|unlink"
)


@dataclass
class Script:
    statements: list[ast.stmt] = field(default_factory=list)
    variables: dict[str, str | None] = field(default_factory=dict)
    """Names that only the skipped code sets, each with the size that it holds, if it is one."""
    descent_line: int | None = None
    """Where skipped code seems to descend in a loop of its own."""

    @property
    def assigned(self) -> set[str]:
        assignments = [node for node in self.statements if isinstance(node, ASSIGNMENTS)]
        return {name for node in assignments for name in bound_names(node)}


def split(tree: ast.Module) -> Script:
    script = Script()
    functions = {node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    for statement in _unguarded(tree.body):
        if _only_defines(statement, functions, script):
            script.statements.append(statement)
            for name in bound_names(statement):
                script.variables.pop(name, None)
        else:
            _skip(statement, script)
    # A function that the script calls first may set these.
    shared = [
        name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names
    ]
    for name in set(shared) - script.assigned:
        script.variables.setdefault(name, None)
    script.statements = _needed(script.statements)
    return script


def packages(tree: ast.AST) -> set[str]:
    imported = [node.name for node in ast.walk(tree) if isinstance(node, ast.alias)]
    imported += [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    return {name.split(".")[0] for name in imported}


def bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, DEFINITIONS):
        return [statement.name]
    if isinstance(statement, IMPORTS):
        return [alias.asname or alias.name.split(".")[0] for alias in statement.names]
    nested = [child for child in ast.iter_child_nodes(statement) if isinstance(child, ast.stmt)]
    stored = [name.id for name in _names(statement) if isinstance(name.ctx, ast.Store)]
    return [name for child in nested for name in bound_names(child)] or stored


def _names(node: ast.AST) -> list[ast.Name]:
    return [child for child in ast.walk(node) if isinstance(child, ast.Name)]


def _unguarded(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Functions may rest on what the main guard sets, so its statements are sorted too.

    So are those of a `main()` that holds the whole program, its functions included.
    """
    functions = [node for node in body if isinstance(node, ast.FunctionDef)]
    mains = {
        function: function.body
        for function in functions
        if not function.args.args
        if any(isinstance(inner, ast.FunctionDef) and _descends(inner) for inner in function.body)
    }
    for statement in body:
        if isinstance(statement, ast.If) and "__name__ ==" in ast.unparse(statement.test):
            yield from statement.body + statement.orelse
        elif isinstance(statement, ast.FunctionDef) and statement in mains:
            yield from mains[statement]
        else:
            yield statement


def _only_defines(node: ast.stmt, functions: dict[str, ast.FunctionDef], script: Script) -> bool:
    if isinstance(node, (*DEFINITIONS, *IMPORTS, ast.Pass)):
        return True
    if isinstance(node, ast.Expr):
        return ast.unparse(node).startswith(("sys.path.", "torch.set_default_dtype("))
    if isinstance(node, ast.Try):
        return all(_only_defines(child, functions, script) for child in node.body)
    if isinstance(node, ast.If):
        branches = (_only_defines(child, functions, script) for child in node.body + node.orelse)
        return _is_constant(node.test, functions, script) and all(branches)
    if not isinstance(node, ASSIGNMENTS) or node.value is None:
        return False
    if isinstance(node.value, ast.Lambda):
        return True
    typed_in_data = any(names.meaning(name) in ("X", "y") for name in bound_names(node))
    return not typed_in_data and _is_constant(node, functions, script)


def _is_constant(node: ast.AST, functions: dict[str, ast.FunctionDef], script: Script) -> bool:
    reads = [name.id for name in _names(node) if isinstance(name.ctx, ast.Load)]
    return not any(name in script.variables for name in reads) and not _acts(node, functions)


def _acts(node: ast.AST, functions: dict[str, ast.FunctionDef]) -> bool:
    """Whether evaluating it loops or takes an action, in itself or in a function of the script."""
    if isinstance(node, (ast.For, ast.While)):
        return True
    if isinstance(node, (ast.Lambda, ast.FunctionDef)):
        return False
    if isinstance(node, ast.Call):
        called = ast.unparse(node.func).rsplit(".", 1)[-1]
        others = {name: function for name, function in functions.items() if name != called}
        body = functions[called].body if called in functions else []
        if any(_acts(statement, others) for statement in body):
            return True
        if not body and _ACTION.fullmatch(called):
            return True
    return any(_acts(child, functions) for child in ast.iter_child_nodes(node))


def _skip(statement: ast.stmt, script: Script) -> None:
    for name in _names(statement):
        if isinstance(name.ctx, ast.Store):
            script.variables[name.id] = None
    for node in ast.walk(statement):
        if isinstance(node, ast.Assign):
            script.variables.update(_sizes(node.targets[0], node.value))
        if isinstance(node, (ast.For, ast.While)) and _descends(node):
            script.descent_line = node.lineno


def _sizes(target: ast.expr, value: ast.expr) -> dict[str, str]:
    """`m = len(y)` and `m, n = X.shape` tell what their names hold."""
    text = ast.unparse(value)
    if isinstance(target, ast.Tuple) and re.search(r"\.shape(\(\w+\))?$", text):
        return dict(zip(map(ast.unparse, target.elts), ("rows", "columns")))
    size = r"(float\(|int\()?(len\([^()]*\)|[\w.\[\]']+\.(size|shape(\(\w+\))?\[\d\]))\)?"
    if not isinstance(target, ast.Name) or not re.fullmatch(size, text):
        return {}
    across = re.search(r"\[1\]\)?$|len\(\w+\[0\]\)|columns|theta|weights", text)
    return {target.id: "columns" if across else "rows"}


def _descends(loop: ast.AST) -> bool:
    """Something is moved by a rate or a gradient, or an optimizer takes a step."""
    nodes = list(ast.walk(loop))
    changes = [ast.unparse(change) for _, change in moves(nodes)]
    known = names.meanings(word for text in changes for word in re.findall(r"\w+", text)).values()
    calls = [ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)]
    stepped = any(call.endswith((".backward", ".apply_gradients")) for call in calls)
    return stepped or not {"alpha", "grad"}.isdisjoint(known)


def _needed(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Leave out the imports and computed values that no definition reaches: some take seconds."""

    def optional(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.ImportFrom):
            return (
                not statement.level and statement.module != "__future__" and not starred(statement)
            )
        computed = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call)
        return isinstance(statement, ast.Import) or (computed and not may_be_a_role(statement))

    def starred(statement: ast.ImportFrom) -> bool:
        return statement.names[0].name == "*"

    def may_be_a_role(statement: ast.stmt) -> bool:
        roles = "|".join([names.COST, names.GRADIENT, names.TRAINER, names.SCALER, "^model$|step"])
        return any(names.says(name, roles) for name in bound_names(statement))

    kept = [statement for statement in statements if not optional(statement)]
    while True:
        used = {name.id for statement in kept for name in _names(statement)}
        grown = [s for s in statements if s in kept or used.intersection(bound_names(s))]
        if len(grown) == len(kept):
            return grown
        kept = grown
