"""Read Octave, and MATLAB as far as Octave runs it."""

import ast
import re
from pathlib import Path
from typing import ClassVar

from linreg_spec.drivers import syntax as build
from linreg_spec.drivers.reading import NUMBER, Reader
from linreg_spec.drivers.syntax import Piece, Syntax, call, name
from linreg_spec.worker import flow

_NAME = r"[A-Za-z_]\w*"
_SPACE = r"(?:[ \t]|\.\.\..*\n)"
_COMMENT = r"(?:[%#]\{[ \t]*\n(?s:.*?)\n[ \t]*[%#]\}|[%#].*)"
_END = r"end(?:for|parfor|while|if|switch|function|_try_catch|_unwind_protect)?\b"
_PART = r"(?:elseif|else|case|otherwise|catch|unwind_protect_cleanup)\b"
# A word, a space, and something that is no operator: `hold on`, `load data.txt`, `clear -x a`.
_COMMAND = rf"{_NAME}[ \t]+(?:[\w'\"]|[-./~]+[A-Za-z])[^\n;,%#]*"
_AS_IN_NUMPY = {
    **dict.fromkeys(["length", "numel", "rows"], "len"),
    **dict.fromkeys(["disp", "display", "fprintf", "printf"], "print"),
    **dict.fromkeys(["mldivide", "linsolve"], "solve"),
    "range": "ptp",
}
_POWER = 7


def read(text: str, path: Path) -> Syntax:
    return _Octave(text).file(path.stem)


class _Octave(Reader):
    OPERATORS: ClassVar = [
        r"\|\||&&",
        r"[|&]",
        r"[<>]=?|[=!~]=",
        r":(?![ \t]*[,)])",
        r"\.?[+-](?!=)",
        r"\.?[*/\\](?!=)",
        r"(?!)",
        r"\.?(?:\^|\*\*)(?!=)",
    ]

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._variables: set[str] = set()

    def blank(self) -> str:
        lines = r"|\n" if self.brackets[-1] == "(" else ""
        return f"(?:{_SPACE}|{_COMMENT}{lines})*"

    def goes_on(self) -> bool:
        """In a matrix, `a -b` is two entries."""
        return not (self.brackets[-1] == "[" and self.next > self.at and self.sees(r"[+-]\S"))

    def file(self, stem: str) -> Syntax:
        body: list[ast.stmt] = []
        while True:
            body += self._block()
            if self.next == len(self.text):
                return self.syntax.complete(body)
            function = self._function()
            piece = Piece(function.name, self.syntax.spans[function], private=True)
            # The first function of a file goes by the file's name, and brings the others with it.
            if not body:
                function.name = stem if re.fullmatch(_NAME, stem) else function.name
                piece = Piece(function.name, (piece.span[0], len(self.text)))
            self.syntax.references[function] = function.name
            self.syntax.pieces.append(piece)
            body.append(function)

    def _function(self) -> ast.FunctionDef:
        start = self.next
        self.expect(r"function\b")
        results = re.findall(_NAME, self.take(rf"(?:\[[^\]]*\]|{_NAME}){_SPACE}*="))
        declared = self.expect(_NAME)
        given = self.enclosed("(", r"\)", self._parameter, ",") if self.take(r"\(") else []
        self._variables, head = {*results, *(one for one, _ in given)}, self.at
        body = self._block()
        self.take(_END)
        # A result that is never set is an error only for a caller who asks for it.
        kept = {change.name for change in flow.changes(flow.within(ast.Module(body, [])))}
        while results[1:] and results[-1] not in kept.union(one for one, _ in given):
            results.pop()
        if results:
            body.append(ast.Return(build.together([*map(name, results)])))
        function = self.since(start, build.define(declared, given, body))
        self.syntax.bodies[function] = head, self.at
        return function

    def _parameter(self) -> tuple[str, ast.expr | None]:
        return self.expect(f"{_NAME}|~"), self.expression() if self.take("=") else None

    def _block(self) -> list[ast.stmt]:
        body: list[ast.stmt] = []
        while True:
            while self.take(r"[\s;,]+"):
                pass
            if self.next == len(self.text) or self.sees(rf"{_END}|{_PART}|(until|function)\b"):
                return body
            body.append(self._statement())

    def _statement(self) -> ast.stmt:
        start = self.next
        if keyword := self.take(r"(for|parfor|while|do)\b"):
            return self.since(start, self._loop(keyword))
        if keyword := self.take(r"(if|switch|try|unwind_protect)\b"):
            branches = self._branches(keyword)
            self.expect(_END)
            return self.since(start, branches)
        if self.take(r"global\b"):
            names = re.findall(_NAME, self.take(r"[^\n;%#=]*"))
            self._variables |= {*names}
            return ast.Global(names) if not self.take("=") else ast.Expr(self.expression())
        if self.take(r"(break|continue|return)\b"):
            return ast.Break()
        self.take(r"persistent\b")
        if self.sees(_NAME) not in self._variables and (command := self.take(_COMMAND)):
            words = command.split()
            return self.since(start, ast.Expr(call(words[0], *map(ast.Constant, words[1:]))))
        return self.since(start, self._simple())

    def _simple(self) -> ast.stmt:
        if counted := self.take(rf"{_NAME}(\+\+|--)|(\+\+|--){_NAME}"):
            return ast.AugAssign(name(counted.strip("+-")), ast.Add(), ast.Constant(1))
        left = self.expression()
        if not (operator := self.take(r"\.?[-+*/^]?=")):
            refuses = getattr(getattr(left, "func", None), "id", "") in ("error", "assert")
            return ast.Raise(left, None) if refuses else ast.Expr(left)
        target = self._target(left)
        if (sign := operator.strip(".=").replace("^", "**")) in build.ARITHMETIC:
            return ast.AugAssign(target, build.ARITHMETIC[sign](), self.expression())  # type: ignore[arg-type]
        return build.assign(target, self.expression())

    def _target(self, left: ast.expr) -> ast.expr:
        """Only assignment shows that a name is a variable, and that its brackets index it."""
        if isinstance(left, ast.List):
            return ast.Tuple([*map(self._target, left.elts)], ast.Load())
        if isinstance(left, ast.Call):
            return build.indexed_from_one(self._target(left.func), left.args)
        if isinstance(left, ast.Attribute):
            return build.member(self._target(left.value), left.attr)
        self._variables.add(getattr(left, "id", ""))
        return left

    def _loop(self, keyword: str) -> ast.stmt:
        loop: ast.For | ast.While = ast.While(ast.Constant(True), [], [])
        if keyword == "while":
            loop = ast.While(self.expression(), [], [])
        elif keyword != "do":
            enclosed = self.take(r"\(")
            counter = self._target(name(self.expect(_NAME)))
            self.expect("=")
            loop = ast.For(counter, self.expression(), [], [], lineno=1)
            if enclosed:
                self.expect(r"\)")
        head = self.at
        loop.body = self._block() or [ast.Pass()]
        self.syntax.bodies[loop] = head, self.at
        if self.expect(rf"{_END}|until\b") == "until":
            loop.body.append(ast.If(self.expression(), [ast.Break()], []))
        return loop

    def _branches(self, keyword: str) -> ast.stmt:
        tests = keyword in ("if", "elseif", "switch", "case")
        test, body = self.expression() if tests else ast.Constant(True), self._block()
        other = self.take(_PART)
        return ast.If(test, body or [ast.Pass()], [self._branches(other)] if other else [])

    def operation(self, operator: str, left: ast.expr, level: int) -> ast.expr:
        right = self.expression(level + 1)
        if operator in (":", "\\"):
            return call("range" if operator == ":" else "solve", left, right)
        # `*` also scales. After a transposition, it is a product of matrices.
        sides = (left, getattr(left, "right", None))
        if operator == "*" and any(getattr(side, "attr", "") == "T" for side in sides):
            operator = "@"
        return build.binary(operator.lstrip(".").replace("^", "**"), left, right)

    def operand(self) -> ast.expr:
        if self.take(r"~(?=[ \t]*[,\]])|:"):
            return ast.Slice()
        if sign := self.take(r"[-+!~]"):
            return build.unary(sign, self.expression(_POWER))
        value = self._atom()
        while self.brackets[-1] != "[" or self.next == self.at:
            if self.take(r"\.?'"):
                value = build.member(value, "T")
            elif self.take(r"[({]"):
                value = self._applied(value, self.enclosed("(", r"[)}]", self._assigned, ","))
            elif field := self.take(rf"\.{_NAME}|\.(?=\()"):
                value = build.member(value, field[1:] or "_")
            else:
                break
        return value

    def _atom(self) -> ast.expr:
        if digits := self.take(NUMBER + r"[ij]?"):
            return build.number(float(digits.rstrip("ij")))
        if text := self.take(r"'(?:[^'\n]|'')*'|\"(?:[^\"\\\n]|\\.|\"\")*\""):
            return ast.Constant(text[1:-1])
        if self.take(r"\("):
            return build.together(self.enclosed("(", r"\)", self._assigned, ","))
        if self.take(r"[\[{]"):
            entries = self.enclosed("[", r"[\]}]", self._entry, r"[\s;,]*[;,\n]")
            return build.listed(filter(None, entries))
        if self.take(r"@[ \t]*\("):
            given = self.enclosed("(", r"\)", self._parameter, ",")
            self._variables |= {one for one, _ in given}
            return build.inline(build.define("", given, [ast.Return(self.expression())]))
        word = self.expect(f"@?{_NAME}").lstrip("@")
        return ast.Constant(word == "true") if word in ("true", "false") else name(word)

    def _assigned(self) -> ast.expr:
        value = self.expression()
        return build.block([build.assign(value, self.expression())]) if self.take("=") else value

    def _entry(self) -> ast.expr | None:
        return None if self.sees(r"[;,\n]") else self.expression()

    def _applied(self, value: ast.expr, args: list[ast.expr]) -> ast.expr:
        if not isinstance(value, ast.Name) or value.id in self._variables:
            return build.indexed_from_one(value, args)
        if value.id == "size" and args:
            shape = build.member(args[0], "shape")
            return build.indexed_from_one(shape, args[1:]) if args[1:] else shape
        if value.id == "columns" and args:
            return build.width(args[0])
        if value.id == "sumsq" and args:
            return call("sum", build.binary("**", args[0], ast.Constant(2)))
        return call(_AS_IN_NUMPY.get(value.id, value.id), *args)
