"""What can be said of a file in another language with no interpreter."""

import ast
import re
from pathlib import Path

import pytest

from linreg_spec import check
from linreg_spec.binding.loading.target import locate, submissions
from linreg_spec.diagnosis.phrases import spoken
from linreg_spec.drivers.languages import LANGUAGES
from linreg_spec.mistakes import METHOD_MISTAKES, MISTAKES


@pytest.mark.parametrize(
    ("suffix", "text", "python"),
    [
        (".m", "t = 1; t(2) -= X' * r / size(X, 1)", "t = 1\nt[1] -= X.T @ r / X.shape[0]"),
        (".m", "a = [b -c, d - e; f' 'g%']  % note", "a = [b, -c, d - e, f.T, 'g%']"),
        (".m", "%{\na = (\n%}\nhold on\na = -b.^2 ...\n * 3.", "hold('on')\na = -b ** 2 * 3"),
        (".m", "do k++; until k > 2", "while True:\n k += 1\n if k == 2: break"),
        (".r", "t(X) %*% r /\n nrow(X) -> g", "g = X.T @ r / len(X)"),
        (".r", "if (a) {\n b = d$y[[1]]\n} else b <- -2^c", "if a: b = d.y[0]\nelse: b = -2 ** c"),
        (".r", "g <- sapply(x, function(v) v * w)", "g = [v * w for v in x]"),
        (".js", "for (let i = 0; i < n; i++) θ += 1", "i = 0\nfor i in range(n): θ += 1"),
        (".js", "const {x, y: t} = p[0]", "x = p[0].x\nt = p[0].y"),
        (".js", "s = r.reduce((a, e) => a + e)", "s = sum([a + e for a in range() for e in r])"),
    ],
)
def test_it_is_read_as_the_python_that_says_the_same(suffix, text, python):
    read = LANGUAGES[suffix].read(text, Path("a")).tree
    assert ast.unparse(read) == ast.unparse(ast.parse(python))


@pytest.mark.parametrize("suffix", [".m", ".r", ".js"])
def test_no_advice_is_left_in_python(suffix):
    python = re.compile(r"np\.|axis|\.shape| @ |range\(|\blen\(|Python|zero_grad")
    # These languages have no integer arrays, so those mistakes cannot be made.
    possible = [
        one for one in (MISTAKES | METHOD_MISTAKES).values() if not one.id.startswith("integers.")
    ]
    texts = [text for one in possible for text in (one.title, one.explanation, one.fix)]
    assert any(map(python.search, texts))
    assert [text for text in texts if python.search(spoken(text, LANGUAGES[suffix]))] == []


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("f.m", "function J = f(X)\n J = X;\nend", "apt install octave"),
        ("f.R", "f <- function(X) X", "apt install r-base-core"),
        ("f.js", "const f = (X) => X", "apt install nodejs"),
    ],
)
def test_a_missing_interpreter_is_named(name, text, advice, tmp_path, monkeypatch):
    (tmp_path / name).write_text(text)
    monkeypatch.setenv("PATH", str(tmp_path))
    report = check(tmp_path / name)
    assert report.verdict == "not checked" and advice in report.summary


def test_octave_files_of_one_folder_are_one_target(tmp_path):
    for name in ["ann/a.m", "ann/b.M", "ann/lib/c.m", "ann/lib/d.m", "bob/a.m", "c.R", "d.js"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("addpath('./lib');")
    found = [Path(one).relative_to(tmp_path).as_posix() for one in submissions(str(tmp_path))]
    assert found == ["ann", "bob/a.m", "c.R", "d.js"]


def test_a_file_brings_only_what_it_calls_or_includes(tmp_path):
    for name in ["cost.R", "other.R", "shared.R"]:
        (tmp_path / name).write_text("")
    (tmp_path / "fit.R").write_text('source("C:/work/shared.R"); f <- function(other) cost(1)')
    assert {Path(one).stem for one in locate(str(tmp_path / "fit.R")).texts} == {
        "fit",
        "cost",
        "shared",
    }
