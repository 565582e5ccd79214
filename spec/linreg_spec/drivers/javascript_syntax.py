"""Read JavaScript, from tree-sitter's parse of it."""

import ast
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from linreg_spec.drivers import syntax as build
from linreg_spec.drivers.syntax import TEXT, Piece, Syntax, Unreadable, call, name
from linreg_spec.worker import flow

_FUNCTIONS = {"function_declaration", "function_expression", "arrow_function", "method_definition"}
_CLASSES = {"class_declaration", "class"}
_LOOPS = {"for_statement", "for_in_statement", "while_statement", "do_statement"}
_QUOTES = "'\""
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_AS_IN_NUMPY = {"push": "append", "sub": "subtract", "mul": "multiply", "slice": "copy"}
_AS_IN_NUMPY |= {"fill": "array", "Array": "array"}


def read(text: str, path: Path) -> Syntax:
    import tree_sitter
    import tree_sitter_javascript

    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_javascript.language()))
    # With one byte for each character, its positions are ours.
    plain = re.sub(r"[^\0-\x7f]", lambda found: " " if found[0].isspace() else "_", text)
    node = root = parser.parse(plain.encode()).root_node
    while node.has_error:
        if not (faulty := [child for child in node.children if child.has_error]):
            raise Unreadable(node.start_byte)
        node = faulty[0]
    reader = _JavaScript(_public(text, root), re.sub(r"\W", "_", path.stem))
    _keep_local(reader.syntax.complete(reader.statements(root)).tree)
    return reader.syntax


def _keep_local(tree: ast.Module) -> None:
    """A variable that lacks its `let` is still a function's own, unless its value is passed on."""
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    shared = flow.mentioned(flow.within(tree))
    for one in functions:
        shared.update(build.read_first(ast.Module(one.body, []), {a.arg for a in one.args.args}))
    for node in (node for node in ast.walk(tree) if isinstance(node, ast.Global)):
        node.names = [one for one in node.names if one in shared]


def _parts(node: Any) -> list[Any]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def _span(node: Any) -> tuple[int, int]:
    return node.start_byte, node.end_byte


def _may_train(node: Any) -> bool:
    """It loops, or assigns a product, outside the functions that it holds."""
    steps = node.type.endswith("assignment_expression") and b"*" in node.text
    inner = (one for one in _parts(node) if one.type not in _FUNCTIONS)
    return node.type in _LOOPS or steps or any(map(_may_train, inner))


def _public(text: str, root: Any) -> str:
    """With `_w` for each private `#w`, which no probe could read."""
    letters, waiting = list(text), [root]
    for node in waiting:
        waiting += node.named_children
        if node.type == "private_property_identifier":
            letters[node.start_byte] = "_"
    return "".join(letters)


class _Continuing(ast.NodeTransformer):
    """In a loop's body, `return` only ends the pass."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        if isinstance(node.value, build.Block):
            return list(vars(node.value)["body"])
        return [ast.Expr(node.value) if node.value else ast.Continue()]


class _JavaScript:
    def __init__(self, text: str, stem: str) -> None:
        self.syntax, self._stem = Syntax(text), stem
        self._classes: dict[str, ast.ClassDef] = {}
        self._owner: ast.ClassDef | None = None
        """The class that `this` is an object of."""
        self._declared: list[set[str]] = [set()]

    def _text(self, node: Any) -> str:
        return self.syntax.text[slice(*_span(node))] if node else ""

    def statements(self, node: Any) -> list[ast.stmt]:
        made = self._statements(node) if node else []
        for one in made:
            self.syntax.spans.setdefault(one, _span(node))
        return made

    def _statements(self, node: Any) -> list[ast.stmt]:
        kind, part = node.type, node.child_by_field_name
        if kind in _LOOPS:
            return self._loop(node)
        if kind == "expression_statement" and (loop := self._for_each(node)):
            return [loop]
        if kind in _FUNCTIONS | _CLASSES:
            return self._definition(self._text(part("name")) or "module.exports", node)
        if kind == "if_statement":
            body = self.statements(part("consequence")) or [ast.Pass()]
            return [
                ast.If(self.value(part("condition")), body, self.statements(part("alternative")))
            ]
        if kind == "return_statement":
            return [ast.Return(self.value(_parts(node)[0]) if _parts(node) else None)]
        if kind == "throw_statement":
            return [ast.Raise(self.value(_parts(node)[0]), None)]
        if kind == "import_statement":
            self._import(node)
            return []
        if kind == "variable_declarator":
            self._declared[-1] |= {*re.findall(r"[\w$]+", self._text(part("name")))}
            return self._assignment(part("name"), part("value"))
        if kind == "assignment_expression":
            return self._assignment(part("left"), part("right"))
        if kind in ("augmented_assignment_expression", "update_expression"):
            target = self.value(part("left") or part("argument"))
            operator = build.ARITHMETIC.get(self._text(part("operator"))[:-1], ast.BitOr)
            amount = self.value(part("right")) if part("right") else ast.Constant(1)
            return [ast.AugAssign(target, operator(), amount)]  # type: ignore[arg-type]
        if re.search(r"statement|declaration|clause|program|switch_|sequence", kind):
            return [one for child in _parts(node) for one in self.statements(child)]
        value = self.value(node)
        return vars(value)["body"] if isinstance(value, build.Block) else [ast.Expr(value)]

    def _import(self, node: Any) -> None:
        module = self._text(node.child_by_field_name("source"))
        for clause in _parts(node)[:-1]:
            for one in _parts(clause):
                names = re.sub(r"\s+as\s+", ":", self._text(one)).removeprefix("*:")
                default = ".default ?? m" if one.type == "identifier" else ""
                form = f"var {names} = (m => m{default})(require({module}))"
                self._piece(names, (node.start_byte,) * 2, form + TEXT)

    def _piece(self, called: str, span: tuple[int, int], form: str) -> None:
        self.syntax.pieces.append(Piece(called, span, form))

    def _assignment(self, target: Any, value: Any) -> list[ast.stmt]:
        path = self._text(target)
        if value and re.fullmatch(r"[\w$]+(\.[\w$]+)*", path):
            if value.type in _FUNCTIONS | _CLASSES:
                return self._definition(path, value)
            if held := self._held(path, value):
                return held
        if re.match(r"require\s*\(|Math(\.\w+)?$", self._text(value)) and "." not in path:
            self._piece(path, _span(value), f"var {path} = {TEXT}")
            return []
        if re.fullmatch(r"_\w+\(require\([^()]*\)\)", self._text(value)) and "." not in path:
            # A compiler's helper, which only gives a module its `default`.
            wrap = "m => ({ __proto__: m, default: m.default ?? m })"
            self._piece(
                path, _span(value.child_by_field_name("arguments")), f"var {path} = ({wrap}){TEXT}"
            )
            return []
        return self._unpacked(target, self.value(value) if value else ast.Constant(None))

    def _held(self, path: str, holder: Any) -> list[ast.stmt]:
        """The functions of an object that is written out."""
        made: list[ast.stmt] = []
        for one in _parts(holder) if holder.type == "object" else ():
            function = one.child_by_field_name("value") or one
            key = self._text(one.child_by_field_name("key") or one.child_by_field_name("name"))
            if function.type in _FUNCTIONS | _CLASSES:
                made += self._definition(f"{path}.{key.strip(_QUOTES)}", function) or [ast.Pass()]
        return made

    def _unpacked(self, pattern: Any, value: ast.expr) -> list[ast.stmt]:
        part = pattern.child_by_field_name
        if pattern.type.endswith("assignment_pattern"):
            return self._unpacked(
                part("left"), build.binary("??", value, self.value(part("right")))
            )
        if pattern.type == "pair_pattern":
            return self._unpacked(part("value"), value)
        if pattern.type == "object_pattern":
            keyed = ((one, re.split(r"[\s:=]", self._text(one))[0]) for one in _parts(pattern))
            return [s for one, key in keyed for s in self._unpacked(one, build.member(value, key))]
        return [build.assign(self.value(pattern), value)]

    def _definition(self, path: str, node: Any) -> list[ast.stmt]:
        """A function or a class, and the place that the code keeps it in."""
        holder, _, called = path.rpartition(".")
        if path == "module.exports":
            called = self._text(node.child_by_field_name("name")) or self._stem
            holder, path = "", called if called.isidentifier() else f"_{called}"
        owner = self._owner if holder == "this" else None
        owner = owner or self._classes.get(
            holder.removesuffix(".prototype") * ("prototype" in holder)
        )
        if holder != "this":
            levels = [path.rsplit(".", depth)[0] for depth in range(path.count("."), 0, -1)]
            made = "".join(f"globalThis.{level} ??= {{}}; " for level in levels)
            around = f"({{{TEXT}}}).{called}" if node.type == "method_definition" else f"({TEXT})"
            self._piece(path, _span(node), f"{made}globalThis.{path} = {around}")
        if owner:
            owner.body.append(self._function(called, node, owner))
            return []
        uses_this = re.search(r"\bthis\s*\.", self._text(node))
        builds = uses_this or f"{called}.prototype" in self.syntax.text
        if node.type in _CLASSES or (builds and holder in ("", "exports", "module.exports")):
            return [self._class(called, path, node)]
        function = self._function(called, node, None)
        # What `this` would be in a call of ours is not known.
        if not uses_this and holder != "this":
            self.syntax.references[function] = path
        return [function]

    def _class(self, called: str, path: str, node: Any) -> ast.ClassDef:
        made = self._classes[path] = ast.ClassDef(called, [], [], [], [])
        self.syntax.references[made] = path
        if node.type not in _CLASSES:
            made.body.append(self._function("__init__", node, made))
        for one in _parts(node.child_by_field_name("body")) if node.type in _CLASSES else ():
            function, part = one.child_by_field_name("value") or one, one.child_by_field_name
            key = self._text(part("name") or part("property"))
            if function.type in _FUNCTIONS:
                static = self._text(one).startswith("static")
                method = self._function(key.replace("constructor", "__init__"), function, made)
                if static:
                    del method.args.args[0], method.args.kw_defaults[0]
                    method.decorator_list.append(name("staticmethod"))
                    self.syntax.references[method] = f"{path}.{key}"
                made.body.append(method)
        return made

    def _function(self, called: str, node: Any, owner: ast.ClassDef | None) -> ast.FunctionDef:
        part, around = node.child_by_field_name, self._owner
        self._owner = owner or (around if node.type == "arrow_function" or not called else None)
        given: list[tuple[str, ast.expr | None]] = [("self", None)] * bool(owner)
        body: list[ast.stmt] = []
        self._declared.append({*re.findall(r"[\w$]+", self._text(part("parameters")))})
        for one in _parts(part("parameters")) or filter(None, [part("parameter")]):
            default = one.child_by_field_name("right")
            pattern = one.child_by_field_name("left") if default else one
            plain = pattern.type == "identifier"
            taken = self._text(pattern) if plain else f"argument{len(given) + 1}"
            body += [] if plain else self._unpacked(pattern, name(taken))
            given.append((taken, default and self.value(default)))
        inside = part("body")
        if inside.type == "statement_block":
            body += self.statements(inside)
        else:
            body.append(self.syntax.at(ast.Return(self.value(inside)), _span(inside)))
        declared = self._declared.pop() | {one for one, _ in given}
        self._declared[-1] |= set() if called else declared
        shared = sorted(_assigned(body) - declared - {"self"}) if called else []
        self._owner = around
        function = build.define(called, given, [*[ast.Global(shared)] * bool(shared), *body])
        self.syntax.bodies[function] = _span(inside)
        return self.syntax.at(function, _span(node))

    def _loop(self, node: Any) -> list[ast.stmt]:
        part = node.child_by_field_name
        before, test = self.statements(part("initializer")), part("condition")
        step, body = self.statements(part("increment")), self.statements(part("body"))
        loop: ast.For | ast.While
        if node.type == "for_in_statement":
            self._declared[-1].add("item")
            body[:0] = self._unpacked(part("left"), name("item"))
            self._declared[-1] |= {*re.findall(r"[\w$]+", self._text(part("left")))}
            loop = ast.For(name("item"), self.value(part("right")), body, [], lineno=1)
        elif len(step) == 1 and isinstance(step[0], ast.AugAssign):
            limits = [n for n in ast.walk(self.value(test)) if isinstance(n, ast.Compare)]
            bounds = [side for one in limits[:1] for side in (one.left, *one.comparators)]
            counter = step[0].target
            bounds = [side for side in bounds if ast.dump(side) != ast.dump(counter)]
            loop = ast.For(counter, call("range", *bounds), body or [ast.Pass()], [], lineno=1)
        else:
            loop = ast.While(self.value(test), [*body, *step] or [ast.Pass()], [])
        self.syntax.bodies[loop] = _span(part("body"))
        return [*before, self.syntax.at(loop, _span(node))]

    def _for_each(self, statement: Any) -> ast.For | None:
        """`items.forEach(item => …)` is a loop like any other."""
        part = _parts(statement)[0].child_by_field_name
        callee, applied = part("function"), _parts(part("arguments"))[:1]
        if not self._text(callee).endswith(".forEach") or {n.type for n in applied} - _FUNCTIONS:
            return None
        for function in applied:
            each = self._function("", function, None)
            item, *others = [name(one.arg) for one in each.args.args] or [name("_")]
            body = [*(build.assign(other, item) for other in others), *each.body]
            items = self.value(callee.child_by_field_name("object"))
            _Continuing().visit(loop := ast.For(item, items, body, [], lineno=1))
            self.syntax.bodies[loop] = self.syntax.bodies[each]
            self.syntax.callbacks.add(loop)
            return self.syntax.at(loop, _span(statement))
        return None

    def value(self, node: Any) -> ast.expr:
        return self.syntax.at(self._value(node), _span(node))

    def _value(self, node: Any) -> ast.expr:
        kind, part, text = node.type, node.child_by_field_name, self._text(node)
        if kind in _CONSTANTS:
            return ast.Constant(_CONSTANTS[kind])
        if kind == "number":
            with suppress(ValueError):
                return build.number(float(text))
        if kind == "string":
            return ast.Constant(text[1:-1])
        if kind == "this" or "identifier" in kind:
            return name("self" if kind == "this" else text)
        if kind == "binary_expression":
            sides = self.value(part("left")), self.value(part("right"))
            return build.binary(self._text(part("operator")), *sides)
        if kind == "unary_expression":
            return build.unary(self._text(part("operator")), self.value(part("argument")))
        if kind == "member_expression":
            holder, key = self.value(part("object")), self._text(part("property"))
            return call("len", holder) if key == "length" else build.member(holder, key)
        if kind == "subscript_expression":
            return ast.Subscript(self.value(part("object")), self.value(part("index")), ast.Load())
        if kind in ("call_expression", "new_expression"):
            return self._call(part("function") or part("constructor"), _parts(part("arguments")))
        if kind in _FUNCTIONS and len(self._declared) == 1 and _may_train(node):
            # The script hands it to an event or a timer, and so it is ours to call.
            return build.block(self._definition(f"callback{node.start_point.row + 1}", node))
        if kind in _FUNCTIONS:
            return build.inline(self._function("", node, None))
        if kind in _CLASSES or re.search("assignment_expression|update|sequence", kind):
            return build.block(self.statements(node))
        spread = [one for one in _parts(node) if one.type == "spread_element"]
        if kind == "object" and spread:
            own = (one for one in _parts(node) if one not in spread)
            return ast.BoolOp(ast.Or(), [*map(self.value, spread[::-1]), self._object(list(own))])
        if kind == "object":
            return self._object(_parts(node))
        parts = [*map(self.value, _parts(node))]
        if kind == "ternary_expression":
            return ast.IfExp(parts[0], parts[1], parts[2])
        return build.listed(parts) if kind.startswith("array") else build.together(parts)

    def _object(self, entries: list[Any]) -> ast.Dict:
        keys = [self._text(one.child_by_field_name("key") or one) for one in entries]
        values = [self.value(one.child_by_field_name("value") or one) for one in entries]
        return ast.Dict([ast.Constant(key.strip(_QUOTES)) for key in keys], values)

    def _call(self, callee: Any, arguments: list[Any]) -> ast.expr:
        function, path = self.value(callee), self._text(callee)
        applied = arguments[0] if arguments and arguments[0].type in _FUNCTIONS else None
        method = function.attr if isinstance(function, ast.Attribute) else ""
        if applied and method in ("map", "forEach", "reduce"):
            each = self._function("", applied, None)
            if method == "reduce":
                each.args.args[:2] = each.args.args[:2][::-1]
            mapped = build.mapping(each, vars(function)["value"])
            return call("sum", mapped) if method == "reduce" else mapped
        args = [*map(self.value, arguments)]
        if method in ("eval", "evaluate") and len(args) == 2:
            with suppress(SyntaxError):
                return _formula(self._text(arguments[0])[1:-1], args[1])
        if path.startswith("console."):
            return call("print", *args)
        if path.startswith("Math."):
            return call(method, *args)
        if method in ("toFixed", "toPrecision"):
            return call("round", vars(function)["value"], *args)
        if path == "Object.assign":
            return ast.BoolOp(ast.Or(), args[::-1])
        # `a.sub(b)` is `subtract(a, b)`.
        if method in ("sub", "mul") or (method in ("add", "subtract") and len(args) == 1):
            return call(_AS_IN_NUMPY.get(method, method), vars(function)["value"], *args)
        if method in _AS_IN_NUMPY:
            vars(function)["attr"] = _AS_IN_NUMPY[method]
        return ast.Call(name(_AS_IN_NUMPY[path]) if path in _AS_IN_NUMPY else function, args, [])


def _formula(text: str, scope: ast.expr) -> ast.expr:
    """One that math.js works out from a text, with the values that `scope` gives its names."""
    python = re.sub(r"\.([*/^])", r"\1", text).replace("^", "**").replace("'", ".T")
    keys = (vars(key)["value"] for key in getattr(scope, "keys", ()))
    given = dict(zip(keys, getattr(scope, "values", ()), strict=True))

    def filled(node: Any) -> Any:
        if isinstance(node, list):
            return [*map(filled, node)]
        if isinstance(node, ast.Name):
            return given.get(node.id) or name(node.id)
        if isinstance(node, ast.AST):
            return type(node)(**{key: filled(part) for key, part in ast.iter_fields(node)})
        return node

    return filled(ast.parse(python.strip(), mode="eval").body)  # type: ignore[no-any-return]


def _assigned(body: list[ast.stmt]) -> set[str]:
    changes = flow.changes(flow.within(ast.Module(body, [])))
    plain = (one for one in changes if isinstance(one.statement, (ast.Assign, ast.AugAssign)))
    return {one.name for one in plain if isinstance(one.target, ast.Name)}
