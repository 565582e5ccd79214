"""What the readers of Octave and R share: a scanner, and operators by precedence."""

import ast
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import ClassVar, TypeVar

from linreg_spec.drivers.syntax import Node, Syntax, Unreadable

T = TypeVar("T")
NUMBER = r"(?:\d+(?:\.(?![*/\\^'])\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
_compiled = cache(re.compile)


class Reader(ABC):
    OPERATORS: ClassVar[list[str]]
    """A pattern for the binary operators of each precedence, the loosest first."""

    def __init__(self, text: str) -> None:
        self.syntax, self.text, self.at = Syntax(text), text, 0
        self.brackets = [""]
        """Those that are open. They decide what a space or a new line means."""

    @abstractmethod
    def blank(self) -> str:
        """The pattern of what is skipped here."""

    @abstractmethod
    def operand(self) -> ast.expr: ...

    @abstractmethod
    def operation(self, operator: str, left: ast.expr, level: int) -> ast.expr:
        """Read the right side, and join the two."""

    def goes_on(self) -> bool:
        return True

    def match(self, pattern: str, position: int) -> str:
        found = _compiled(pattern).match(self.text, position)
        return found[0] if found else ""

    @property
    def next(self) -> int:
        return self.at + len(self.match(self.blank(), self.at))

    def sees(self, pattern: str) -> str:
        return self.match(pattern, self.next)

    def take(self, pattern: str) -> str:
        if found := self.sees(pattern):
            self.at = self.next + len(found)
        return found

    def expect(self, pattern: str) -> str:
        if found := self.take(pattern):
            return found
        raise Unreadable(self.next)

    def since(self, start: int, node: Node) -> Node:
        return self.syntax.at(node, (start, self.at))

    def expression(self, loosest: int = 0) -> ast.expr:
        start = self.next
        left = self.since(start, self.operand())
        while self.goes_on():
            seen = [(self.sees(pattern), level) for level, pattern in enumerate(self.OPERATORS)]
            operator, level = max(seen, key=lambda pair: len(pair[0]))
            if not operator or level < loosest:
                break
            self.at = self.next + len(operator)
            left = self.since(start, self.operation(operator, left, level))
        return left

    def enclosed(self, bracket: str, closing: str, item: Callable[[], T], between: str) -> list[T]:
        """The items up to the closing bracket. The opening one has been read."""
        self.brackets.append(bracket)
        items = []
        while not self.take(closing):
            before = self.at
            items.append(item())
            if not self.take(between) and self.at == before:
                raise Unreadable(self.next)
        self.brackets.pop()
        return items
