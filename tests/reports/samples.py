"""Reports to write out: real ones from short checks, and variations on them."""

import math
import sys
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from shlex import join
from tempfile import TemporaryDirectory

from linreg_spec.checking.session import Session
from linreg_spec.checking.settings import Settings
from linreg_spec.laws import LAWS
from linreg_spec.results import Change, Conversation, LawResult, Outcome, Report, Verdict

SOME_LAWS = ["cost.matches-formula", "cost.is-never-negative", "hygiene.arguments-stay", "stop"]
RIGHT = """
def cost(theta, X, y):
    return ((X @ theta - y) ** 2).sum() / (2 * len(y))

def derivative(theta, X, y):
    return X.T @ (X @ theta - y) / len(y)
"""
SOURCES = {
    "right": RIGHT,
    "wrong": RIGHT.replace("sum() / (2 * len(y))", "sum() / 2 * len(y)"),
    "warned": RIGHT.replace("    return X.T", "    y *= -1\n    return X.T").replace(
        "(X @ theta - y) /", "(X @ theta + y) /"
    ),
    "nan": RIGHT.replace("sum() /", "sum() * float('nan') /"),
    "unbound": "def train(job):\n    X, y, w, n = job\n    for _ in range(n):\n"
    "        w = w - 0.1 * X.T @ (X @ w - y)\n    return w\n",
}
HOSTILE = {
    "markup": '"\'></title></style></pre><script>document.title="ran"</script>'
    "<img src=missing.png onerror=\"document.title='ran'\">]]>&amp;<!--",
    "template": "{{ 7 * 7 }} `<b>` $x$",
    "formula": '=1+1;+1;"=1\t@SUM(A1)\n-1,=2',
    "escapes": "\x1b[2J\x1b]0;title\x07\x9b31m",
    "rich": "[bold red]loud[/bold red] [/nothing] :smile:",
    "controls": "a\x00\x08\r\x0c\x7f\u202e\uffffz",
    "surrogate": "caf\udce9",
    "long": "x" * 400,
}
CHANGE = Change(
    "cost, line 3",
    None,
    3,
    [SOURCES["wrong"].splitlines()[2]],
    [RIGHT.splitlines()[2]],
    "The sum is multiplied by the number of rows.",
)
_NOT_FREE_TEXT = {
    "parts",
    "id",
    "level",
    "outcome",
    "severity",
    "verdict",
    "options",
    "example",
    "curves",
}


@cache
def checked(name):
    session = Session(Settings(laws=SOME_LAWS, examples=6))
    if name == "broken":
        report = session.check_program(join([sys.executable, "-c", "print('hello')"]))
    else:
        with TemporaryDirectory() as folder:
            path = Path(folder, f"{name}.py")
            path.write_text(SOURCES[name])
            report = session.check_target(str(path))
    return replace(report, target=f"{name}.py")


def whole_class():
    return [checked(name) for name in (*SOURCES, "broken")]


def with_every_law():
    laws = [LawResult(law.id, law.level, Outcome.PASSED, ratio=0.25) for law in LAWS.values()]
    return replace(checked("right"), laws=laws)


def with_curves(**changes):
    report = checked("right")
    return replace(report, curves=replace(report.curves, **changes))


def diverging():
    path = [[30 - 30 * (-4.0) ** k, 20 * (-4.0) ** k - 20] for k in range(9)]
    costs = [455 * 16.0**k for k in range(9)]
    report = with_curves(
        path=[*path, [math.inf, -math.inf], [math.nan, math.nan]],
        costs=[*costs, math.inf, math.nan],
    )
    return replace(report, verdict=Verdict.FAILS)


def saying(text) -> Report:
    """A report with every section, and this in each place that can hold a candidate's words."""
    lists = {name: [""] for name in ("assumptions", "notes", "advice")}
    report = replace(checked("wrong"), conversation=Conversation("", "", ""), **lists)
    return _filled(replace(report, fix=[CHANGE]), text)


def _filled(value, text):
    if is_dataclass(value):
        free = [field.name for field in fields(value) if field.name not in _NOT_FREE_TEXT]
        return replace(value, **{name: _filled(getattr(value, name), text) for name in free})
    if isinstance(value, list):
        return [_filled(item, text) for item in value]
    if isinstance(value, dict):
        return {key: _filled(item, text) for key, item in value.items()}
    return text if isinstance(value, str) else value
