"""What the rest of a file does with one of its definitions."""

from __future__ import annotations

import ast
import re

from .usage import assignments, followed


class Callers:
    def __init__(self, name: str, parameters: list[str], file: list[ast.AST]) -> None:
        self._name, self._parameters, self._file = name, parameters, file
        self._all_calls = [node for node in file if isinstance(node, ast.Call)]
        self._calls = [call for call in self._all_calls if ast.unparse(call.func) == name]

    def give(self, parameter: str) -> list[str]:
        """What they pass for the parameter, and what those names were set to."""
        pairs = [pair for call in self._calls for pair in zip(self._parameters, call.args)]
        pairs += [(str(word.arg), word.value) for call in self._calls for word in call.keywords]
        texts = [ast.unparse(value) for name, value in pairs if name == parameter]
        return texts + [ast.unparse(value) for n, value in assignments(self._file) if n in texts]

    @property
    def give_columns(self) -> bool:
        """They give it single columns, or hand it to something that will."""
        given = [ast.unparse(call.args[0]) for call in self._calls if call.args]
        passed = [ast.unparse(argument) for call in self._all_calls for argument in call.args]
        column = r"\[(:, ?\w+|'[^']*'|\w+)\](\.values)?$|^[yY]"
        return self._name in passed or any(re.search(column, text) for text in given)

    @property
    def want_no_result(self) -> bool:
        bare = {node.value for node in self._file if isinstance(node, ast.Expr)}
        return set() < set(self._calls) <= bare

    @property
    def follow_it(self) -> bool:
        """They multiply what it returns by a rate, as one does a gradient."""
        return self._name in followed(self._file)

    @property
    def variables(self) -> dict[str, str]:
        """What the top level of the file assigns, as text."""
        body = [node for tree in self._file[:1] for node in ast.iter_child_nodes(tree)]
        return {name: ast.unparse(value) for name, value in assignments(body)}
