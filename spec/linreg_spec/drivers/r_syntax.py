"""Read R."""

import ast
from pathlib import Path
from typing import ClassVar

from linreg_spec.drivers import syntax as build
from linreg_spec.drivers.reading import NUMBER, Reader
from linreg_spec.drivers.syntax import Block, Piece, Syntax, call, name
from linreg_spec.worker import flow

_NAME = r"(?:[^\W\d]|\.)[\w.]*|`[^`]+`"
_TEXT = r"\"(?:[^\"\\]|\\[\s\S])*\"|'(?:[^'\\]|\\[\s\S])*'"
_LINES = r"(?:\s|#.*)*"
_WORD_ENDS = r"(?![\w.])"
_CONSTANTS = {"TRUE": True, "FALSE": False, "T": True, "F": False, "NULL": None}
_AS_IN_NUMPY = {
    **dict.fromkeys(["length", "nrow", "NROW"], "len"),
    **dict.fromkeys(["seq", "seq_len", "seq_along"], "range"),
    **dict.fromkeys(["cat", "message"], "print"),
    **dict.fromkeys(["paste", "paste0", "sprintf"], "format"),
    **dict.fromkeys(["colSums", "rowSums"], "sum"),
    **dict.fromkeys(["colMeans", "rowMeans"], "mean"),
    **dict.fromkeys(["as.matrix", "as.vector", "as.numeric", "drop", "rep", "numeric"], "array"),
    **dict.fromkeys(["data.matrix", "as.double", "double", "unlist", "unname"], "array"),
    **dict.fromkeys(["ginv", "chol2inv", "qr.solve"], "inv"),
    "crossprod": "dot",
    "sd": "std",
    "range": "ptp",
    "plogis": "expit",
}
_MAPS = ("sapply", "lapply", "vapply", "apply")
_NOT, _SIGN = 6, 11
Argument = tuple[str, ast.expr]


def read(text: str, path: Path) -> Syntax:
    return _R(text).file()


class _R(Reader):
    OPERATORS: ClassVar = [
        r"=",
        r"<<?-",
        r"->>?",
        r"~|:=",
        r"\|\|?",
        r"&&?",
        r"[<>]=?|[=!]=",
        r"[+-]",
        r"[*/]",
        r"%[^%\n]*%|\|>",
        r":",
        r"\^|\*\*",
    ]

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._anonymous: dict[ast.AST, ast.FunctionDef] = {}

    def blank(self) -> str:
        return _LINES if self.brackets[-1] == "(" else r"(?:[^\S\n]|#.*)*"

    def file(self) -> Syntax:
        self.text += "\n}"
        self._without_dots(self.syntax.complete(self._statements()).tree)
        return self.syntax

    def _without_dots(self, tree: ast.Module) -> None:
        """In Python, `theta.old` would be a part of `theta`."""
        nodes = list(ast.walk(tree))
        variables = {change.name for change in flow.changes(nodes)}
        variables |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        names = {}
        for one in sorted(one for one in variables if "." in one):
            names[one] = one.replace(".", "_")
            while names[one] in variables:
                names[one] += "_"
            self.syntax.spellings[names[one]] = one
        for node in nodes:
            if isinstance(node, ast.Name):
                node.id = names.get(node.id, node.id)
            elif isinstance(node, (ast.arg, ast.keyword)) and node.arg:
                node.arg = names.get(node.arg, node.arg)
            elif isinstance(node, ast.Global):
                node.names = [names.get(one, one) for one in node.names]

    def _statements(self) -> list[ast.stmt]:
        values = self.enclosed("{", r"\}", self._line, r"[\n;]")
        return [statement for value in values if value for statement in self._as_statements(value)]

    def _line(self) -> ast.expr | None:
        return None if self.sees(r"[\n;]") else self.expression()

    def _as_statements(self, value: ast.expr) -> list[ast.stmt]:
        if isinstance(value, Block):
            return list(vars(value)["body"]) or [ast.Pass()]
        return [self.syntax.at(ast.Expr(value), self.syntax.spans[value])]

    def _following(self, loosest: int = 0) -> ast.expr:
        self.at += len(self.match(_LINES, self.at))
        return self.expression(loosest)

    def operation(self, operator: str, left: ast.expr, level: int) -> ast.expr:
        to_the_right = operator in ("=", "<-", "<<-", "^", "**")
        start, right = self.syntax.spans[left][0], self._following(level + (not to_the_right))
        if level <= 2:
            target, value = (right, left) if "->" in operator else (left, right)
            shared = operator in ("<<-", "->>")
            return build.block(self._assignment(start, target, value, shared))
        if operator == ":":
            return call("range", left, right)
        if operator in ("%>%", "|>") and isinstance(right, ast.Call):
            return ast.Call(right.func, [left, *right.args], [])
        spelt = {"%*%": "@", "^": "**", "%%": "%", "%/%": "/"}
        return build.binary(spelt.get(operator, operator), left, right)

    def _assignment(
        self, start: int, target: ast.expr, value: ast.expr, shared: bool
    ) -> list[ast.stmt]:
        if value in self._anonymous and isinstance(target, ast.Name):
            function = self.since(start, self._anonymous[value])
            function.name = target.id
            plain = target.id.replace(".", "_").isidentifier()
            self.syntax.references[function] = target.id if plain else f"`{target.id}`"
            self.syntax.pieces.append(Piece(target.id, (start, self.at)))
            return [function]
        # `a <- b <- 0`
        inner = vars(value)["body"] if isinstance(value, Block) else []
        chained = len(inner) == 1 and isinstance(inner[0], ast.Assign)
        made = self.since(start, build.assign(target, inner[0].value if chained else value))
        names = [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
        return [*[ast.Global(names[:1])] * shared, *inner * chained, made]

    def operand(self) -> ast.expr:
        start = self.next
        if sign := self.take(r"[-+!~?]"):
            return build.unary(sign, self._following(_SIGN if sign in "-+" else _NOT))
        if self.take(rf"function{_WORD_ENDS}|\\"):
            return self._function()
        if keyword := self.take(rf"(for|while|repeat){_WORD_ENDS}"):
            return build.block([self.since(start, self._loop(keyword))])
        if self.take(rf"if{_WORD_ENDS}"):
            test, body = self._arguments()[0][1], self._as_statements(self._following())
            other = self.take(rf"{_LINES}(?<![^\s}})])else{_WORD_ENDS}|else{_WORD_ENDS}")
            rest = self._as_statements(self._following()) if other else []
            return build.block([self.since(start, ast.If(test, body, rest))])
        value = self._atom()
        while True:
            if self.sees(r"\("):
                value = self._called(start, value, self._arguments())
            elif self.take(r"\["):
                twice = self.take(r"\[")
                indices = self.enclosed("(", r"\]\s*\]" if twice else r"\]", self._argument, ",")
                value = build.indexed_from_one(value, [one for _, one in indices])
            elif self.take(r"[$@]"):
                value = build.member(value, self.expect(f"{_NAME}|{_TEXT}").strip("`'\""))
            elif self.take(":::?"):
                value = name(self.expect(_NAME))
            else:
                return value

    def _atom(self) -> ast.expr:
        if digits := self.take(rf"0x[\da-fA-F]+L?|{NUMBER}[Li]?"):
            return build.number((float.fromhex if "x" in digits else float)(digits.rstrip("Li")))
        if text := self.take(_TEXT):
            return ast.Constant(text[1:-1])
        if self.take(r"\{"):
            return build.block(self._statements())
        if self.take(r"\("):
            return build.together(self.enclosed("(", r"\)", self.expression, ","))
        word = self.expect(_NAME).strip("`")
        if word in ("break", "next"):
            return build.block([ast.Break()])
        return ast.Constant(_CONSTANTS[word]) if word in _CONSTANTS else name(word)

    def _arguments(self) -> list[Argument]:
        self.expect(rf"{_LINES}\(")
        return self.enclosed("(", r"\)", self._argument, ",")

    def _argument(self) -> Argument:
        keyword = self.take(rf"(?:{_NAME}|{_TEXT})\s*=(?!=)")[:-1].strip().strip("`'\"")
        return keyword, ast.Slice() if self.sees(r"[,)\]]") else self.expression(1)

    def _body(self) -> tuple[list[ast.stmt], tuple[int, int]]:
        body = self._following()
        return self._as_statements(body), self.syntax.spans[body]

    def _function(self) -> ast.expr:
        given = [
            (keyword, value) if keyword else (getattr(value, "id", ""), None)
            for keyword, value in self._arguments()
        ]
        body, span = self._body()
        function = build.define("", [one for one in given if one[0] != "..."], _returning(body))
        self.syntax.bodies[function] = span
        self._anonymous[value := build.inline(function)] = function
        return value

    def _loop(self, keyword: str) -> ast.stmt:
        loop: ast.For | ast.While = ast.While(ast.Constant(True), [], [])
        if keyword == "while":
            loop = ast.While(self._arguments()[0][1], [], [])
        elif keyword == "for":
            self.expect(r"\(\s*")
            counter = name(self.expect(_NAME))
            self.expect(r"\s*in")
            items = self.enclosed("(", r"\)", self.expression, ",")
            loop = ast.For(counter, build.together(items), [], [], lineno=1)
        loop.body, self.syntax.bodies[loop] = self._body()
        return loop

    def _called(self, start: int, function: ast.expr, arguments: list[Argument]) -> ast.expr:
        function = name(str(function.value)) if isinstance(function, ast.Constant) else function
        called, args = getattr(function, "id", ""), [value for _, value in arguments]
        first = args[0] if args else ast.Constant(None)
        if called in ("library", "require"):
            self.syntax.pieces.append(Piece("", (start, self.at)))
        if called == "source" and isinstance(first, ast.Constant):
            self.syntax.includes.append(str(first.value))
        if called in ("return", "stop", "stopifnot"):
            ending = ast.Return(first) if called == "return" else ast.Raise(first, None)
            return build.block([self.since(start, ending)])
        if called == "list" and args and all(keyword for keyword, _ in arguments):
            return ast.Dict([ast.Constant(keyword) for keyword, _ in arguments], args)
        if called in _MAPS and len(args) > 1:
            applied = args[min(1 + (called == "apply"), len(args) - 1)]
            if applied in self._anonymous:
                return build.mapping(self._anonymous[applied], first)
            return self._called(start, applied, [("", first)])
        special: dict[str, ast.expr] = {
            "c": build.listed(args),
            "list": ast.Tuple(args, ast.Load()),
            "t": build.member(first, "T"),
            "dim": build.member(first, "shape"),
            "ncol": build.width(first),
        }
        if called in special:
            return special[called]
        named = [ast.keyword(keyword, value) for keyword, value in arguments if keyword]
        function = name(_AS_IN_NUMPY[called]) if called in _AS_IN_NUMPY else function
        return ast.Call(function, [value for keyword, value in arguments if not keyword], named)


def _returning(body: list[ast.stmt]) -> list[ast.stmt]:
    """A function returns the value of its last statement."""
    last = body[-1]
    if isinstance(last, ast.If):
        last.body, last.orelse = _returning(last.body), last.orelse and _returning(last.orelse)
    if isinstance(last, ast.Expr):
        return [*body[:-1], ast.Return(last.value)]
    return [*body, ast.Return(last.targets[0])] if isinstance(last, ast.Assign) else body
