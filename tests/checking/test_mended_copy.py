"""A mended copy differs from its original in the fix alone."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linreg_spec.checking.mending.mended_copy import line_in_file, mended
from linreg_spec.errors import UsageError
from linreg_spec.results import Change

WRONG, RIGHT = '    return "é" * 2 * m  # \\n', '    return "é" / (2 * m)  # \\n'
SCRIPT = f"# Coût moyen, écrit à la fenêtre\x0c\ndef cost(m):\n{WRONG}\n\nprint(cost(3))"


def change(line, before, after, cell=None):
    return Change(f"line {line}", cell, line, before, after, "")


def notebook(source, version=4, **layout):
    """Its outputs and its Markdown hold the faulty line too."""
    cells = [
        {"cell_type": "markdown", "source": [WRONG]},
        {"cell_type": "code", "outputs": [{"source": [WRONG], "size": 1e-7}]}
        | {"source" if version == 4 else "input": source},
    ]
    content = {"cells": cells} if version == 4 else {"worksheets": [{"cells": cells}]}
    return json.dumps({"metadata": {"cells": []}, **content}, **layout)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("cp1252", ""), *((f"utf-{n}", "\ufeff") for n in ("8", "16-le", "16-be"))],
)
def test_a_script_keeps_its_encoding_and_line_endings(tmp_path, encoding, mark, ending):
    def saved(text):
        return (mark + text.replace("\n", ending)).encode(encoding)

    (path := tmp_path / "a.py").write_bytes(saved(SCRIPT))
    first = SCRIPT.split("\n")[0]
    fix = [change(3, [WRONG], [RIGHT]), change(1, [first], ["import math", first])]
    assert mended(path, fix) == saved("import math\n" + SCRIPT.replace(WRONG, RIGHT))
    assert path.read_bytes() == saved(SCRIPT)


def test_mixed_line_endings_stay_mixed(tmp_path):
    (path := tmp_path / "a.py").write_bytes(b"a\r\nb\nc\r\n")
    assert mended(path, [change(1, ["a", "b"], ["a", "B"])]) == b"a\r\nB\nc\r\n"


@pytest.mark.parametrize("version", [3, 4])
@pytest.mark.parametrize("split", [lambda text: text.splitlines(keepends=True), str])
@pytest.mark.parametrize(
    "layout", [{}, {"indent": 1, "ensure_ascii": False}, {"separators": (",", ":")}]
)
def test_a_notebook_keeps_its_outputs_and_layout(tmp_path, version, split, layout):
    def saved(text):
        return notebook(split(text), version, **layout).replace("\n", "\r\n").encode()

    (path := tmp_path / "a.ipynb").write_bytes(saved(f"def cost(m):\n{WRONG}"))
    fix = [change(2, [WRONG], ["    m = +m", RIGHT], cell=2)]
    assert mended(path, fix) == saved(f"def cost(m):\n    m = +m\n{RIGHT}")


LINES = st.lists(st.text('ab"\\n, é', max_size=5), max_size=3)


@given(LINES, LINES, LINES, LINES, st.integers(1, 9))
def test_any_lines_can_take_the_place_of_any(tmp_path_factory, head, before, after, tail, piece):
    head, fix = ["x", *head], [change(len(head) + 2, before, after, cell=2)]
    text, path = "\n".join(head + before + tail), tmp_path_factory.getbasetemp() / "any.ipynb"
    path.write_text(notebook([text[at : at + piece] for at in range(0, len(text), piece)]))
    source = json.loads(mended(path, fix))["cells"][1]["source"]
    assert "".join(source) == "\n".join(head + after + tail)


def test_a_file_that_has_changed_since_is_refused(tmp_path):
    (path := tmp_path / "a.py").write_text("a\nb\n")
    with pytest.raises(UsageError, match="no longer as it was checked"):
        mended(path, [change(2, ["c"], ["d"])])


def test_a_line_of_a_cell_is_found_in_the_notebooks_json(tmp_path):
    (path := tmp_path / "a.ipynb").write_text(text := notebook(["a\n", "b\n", "c"], indent=1))
    assert text.splitlines()[line_in_file(path, 2, 3) - 1].strip() == '"c"'
