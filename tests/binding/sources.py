"""Small implementations to save as a user's files."""

import json
import textwrap
from pathlib import Path

COST_LAW, FIT_LAW = "cost.matches-formula", "training.first-steps"

NUMPY = "import numpy as np\n"
COST = """\
def cost(theta, X, y):
    return np.sum((X @ theta - y) ** 2) / (2 * len(y))
"""
MEAN_COST = COST.replace("(2 * len(y))", "len(y)")
WRONG_COST = COST.replace("(2 * len(y))", "2 * len(y)")
FIT = """\
def fit(X, y, alpha, max_iterations):
    theta = np.zeros(X.shape[1])
    for _ in range(max_iterations):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
    return theta
"""


def cost_that_first(does):
    """A sound cost, with more statements at the top of its body."""
    header, formula = COST.split("\n", 1)
    return f"{header}\n{textwrap.indent(does, '    ')}\n{formula}"


def notebook(*cells):
    """A cell that starts with a heading is Markdown."""
    code = {"cell_type": "code", "outputs": [], "execution_count": None}
    cells = [
        {"metadata": {}, "source": cell.splitlines(keepends=True)}
        | ({"cell_type": "markdown"} if cell.startswith("# ") else code)
        for cell in cells
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


def save(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
