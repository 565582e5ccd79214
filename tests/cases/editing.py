"""Edit the syntax tree of a script, or of a notebook's cells."""

import ast
import builtins
import json
import warnings

import numpy as np
import pandas as pd

# What a library looks up or offers under these names must keep them.
_OF_LIBRARIES = {*dir(np), *dir(np.ndarray), *dir(pd.DataFrame), *dir(list), *dir(dict)}
_OF_LIBRARIES |= {"forward", "weight", "bias", "step", "grad", "coef_", "intercept_"}


class Code:
    """Raises `SyntaxError` or `ValueError` unless all of it is plain Python 3."""

    def __init__(self, path):
        self._text = path.read_text(encoding="utf-8")
        self._notebook = json.loads(self._text) if ".ipynb" in path.name else None
        cells = self._notebook.get("cells", []) if self._notebook else []
        self._cells = [cell for cell in cells if cell["cell_type"] == "code"]
        texts = ["".join(cell["source"]) for cell in self._cells] or [self._text]
        with warnings.catch_warnings(action="ignore"):
            self.trees = [ast.parse(text) for text in texts]
        self.nodes = [node for tree in self.trees for node in ast.walk(tree)]

    def save(self, path):
        texts = list(map(ast.unparse, self.trees))
        for cell, text in zip(self._cells, texts, strict=False):
            cell["source"] = text
        path.write_text(json.dumps(self._notebook) if self._cells else texts[0], encoding="utf-8")

    def having(self, *kinds):
        return [node for node in self.nodes if isinstance(node, kinds)]


def is_plain_python(sample):
    try:
        return bool(Code(sample.source).having(ast.BinOp))
    except (SyntaxError, ValueError):
        return False


def rename(code):
    """Give every function, class, variable and attribute of its own a name that says nothing."""
    defined = [node.name for node in code.having(ast.FunctionDef, ast.ClassDef)]
    stored = [n for n in code.having(ast.Name, ast.Attribute) if isinstance(n.ctx, ast.Store)]
    members = [*code.having(ast.ClassDef)]
    members = {getattr(node, "name", "") for kind in members for node in kind.body}
    members |= {n.attr for n in stored if getattr(getattr(n, "value", None), "id", "") == "self"}
    fields = [node.target.id for node in code.having(ast.AnnAssign) if hasattr(node.target, "id")]
    own = [*defined, *(getattr(n, "id", "") for n in stored), *members]
    own += [node.arg for node in code.having(ast.arg)]
    kept = {"self", "", *fields, *dir(builtins), *(members & _OF_LIBRARIES)}
    kept |= {(node.asname or node.name).split(".")[0] for node in code.having(ast.alias)}
    own = [name for name in dict.fromkeys(own) if name not in kept and not name.startswith("__")]
    new = {name: f"q{number}" for number, name in enumerate(own)}

    for call in code.having(ast.Call):
        ours = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
        for word in call.keywords if ours in defined else ():
            word.arg = new.get(word.arg, word.arg)
    for node in code.having(ast.Global, ast.Nonlocal):
        node.names = [new.get(name, name) for name in node.names]
    for node in code.having(ast.Attribute):
        node.attr = new.get(node.attr, node.attr) if node.attr in members else node.attr
    for kind, field in [
        (ast.Name, "id"),
        (ast.arg, "arg"),
        (ast.FunctionDef | ast.ClassDef, "name"),
    ]:
        for node in code.having(kind):
            setattr(node, field, new.get(getattr(node, field), getattr(node, field)))


def steps(code):
    """The subtractions that train: `a -= b * c`, and `a = a - b * c`."""
    found = [(node, "value") for node in code.having(ast.AugAssign)]
    for node in code.having(ast.Assign):
        if isinstance(node.value, ast.BinOp):
            same = ast.unparse(node.targets[0]) == ast.unparse(node.value.left)
            found += [(node.value, "right")] * same
    return [
        (node, field)
        for node, field in found
        if isinstance(node.op, ast.Sub)
        if any(isinstance(part, ast.Mult) for part in ast.walk(getattr(node, field)))
    ]


def plant(step, slip):
    """`slip` is an expression in which `{}` stands for what was subtracted."""
    node, field = step
    setattr(node, field, ast.parse(slip.format(ast.unparse(getattr(node, field)))).body[0].value)
