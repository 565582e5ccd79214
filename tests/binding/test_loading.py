"""A file runs as its author runs it."""

import numpy as np
import pytest

import linreg_spec

from .sources import COST, COST_LAW, NUMPY, cost_that_first, notebook, save

RESIDUAL = "def residual(theta, X, y):\n    return X @ theta - y\n"
COST_OF_RESIDUAL = COST.replace("X @ theta - y", "residual(theta, X, y)")


def place_of_failure(report):
    [(_, failure)] = report.failures("error")
    return failure.place


def test_the_script_runs_as_main_and_goes_on_past_an_error(check):
    script = """
rate = float(input())
1 / 0
if __name__ == "__main__":
    TWO = 2
"""
    report = check(NUMPY + COST.replace("(2 *", "(TWO *") + script)
    assert report.conforms
    assert "ZeroDivisionError" in report.notes[0]


def test_a_data_file_is_found_by_its_name_and_that_is_printed(check):
    save("data/Two.txt", "2")
    script = "TWO = np.loadtxt('C:/Users/someone/Desktop/two.txt')\n"
    report = check(NUMPY + script + COST.replace("(2 *", "(TWO *"))
    assert report.conforms
    assert "Two.txt was read" in report.assumptions[0]


def test_a_notebook_does_not_answer_for_the_script_of_the_same_name(check):
    save("homework.py", NUMPY + COST.replace("(2 *", "(3 *"))
    assert check(notebook(NUMPY + COST), "homework.ipynb")


def test_plotting_does_nothing(check, tmp_path):
    imports = "import matplotlib.pyplot as plt\nimport seaborn as sns\n"
    draws = f"""\
figure, (left, right) = plt.subplots(1, 2)
sns.lineplot(y, ax=left)
plt.savefig({str(tmp_path / "plot.png")!r})
plt.show()"""
    assert check(NUMPY + imports + cost_that_first(draws))
    assert not (tmp_path / "plot.png").exists()


def test_a_missing_package_does_not_matter_if_it_is_unused(check):
    assert check(f"import absent_package, numpy as np\nfrom numpy import absent_name\n{COST}")


def test_a_missing_package_that_is_used_is_named_and_no_adapter_is_offered(check):
    report = check(NUMPY + "import absent_package\n" + cost_that_first("absent_package.log(y)"))
    assert report.verdict == "not checked"
    assert "absent_package, which is not installed" in report.summary
    assert not report.adapter


def test_an_undefined_name_fails_and_is_never_supplied(check):
    report = check(COST)
    assert report.verdict == "fails"
    assert "'np' is not defined" in report.summary
    assert place_of_failure(report) == "line 2"


@pytest.mark.parametrize(("count", "verdict"), [("len(y)", "conforms"), ("len(y) - 1", "fails")])
def test_a_global_row_count_is_worked_out_again(check, count, verdict):
    script = f"{NUMPY}y = np.loadtxt('y.txt')\nm = {count}\n"
    assert check(script + COST.replace("len(y)", "m")).verdict == verdict


def test_a_removed_feature_with_an_exact_successor_is_supplied_and_printed(check):
    report = check(NUMPY + "import time\n" + cost_that_first("time.clock(), np.mat(X)"))
    assert report.conforms
    assert "time.perf_counter was supplied" in repr(report)
    assert ("np.asmatrix was supplied" in repr(report)) != hasattr(np, "mat")


def test_any_other_removed_feature_is_not_checked(check):
    report = check(NUMPY + cost_that_first("np.rank(X)"))
    assert report.verdict == "not checked"
    assert "rank" in report.summary


def test_python_2_is_converted_and_that_is_printed(check):
    report = check(NUMPY + cost_that_first("for i in xrange(2): print 'row', i"))
    assert report.conforms
    assert "Python 2, and was converted" in repr(report)


def test_a_notebook_loads_without_its_magics_and_shell_lines(check, tmp_path):
    touch = f"touch {tmp_path / 'ran'}"
    cells = f"%matplotlib inline\n!{touch}\n{NUMPY}", f"%%bash\n{touch}", "np.sum?"
    assert check(notebook(*cells, f"%%time\n{COST}"), "homework.ipynb")
    assert not (tmp_path / "ran").exists()


def test_a_place_in_a_notebook_is_a_cell(check):
    cells = "# Homework", NUMPY, "%%time\n" + cost_that_first("lambada")
    assert place_of_failure(check(notebook(*cells), "homework.ipynb")) == "cell 3, line 3"


def test_a_definition_in_a_broken_cell_is_not_passed_over(check):
    report = check(notebook(NUMPY + COST, "def fit(X, y:\n    pass"), "homework.ipynb")
    assert report.verdict == "not checked"
    assert "(cell 2, line 1) was not checked: it is not valid Python" in report.summary


def test_a_sibling_that_exits_is_still_imported(check):
    save("week1/helpers.py", RESIDUAL + "raise SystemExit\n")
    assert check(f"{NUMPY}from helpers import residual\n{COST_OF_RESIDUAL}", "week1/homework.py")


def test_a_fault_in_a_sibling_is_placed_there(check):
    save("helpers.py", RESIDUAL.replace("- y", "- why"))
    report = check(f"{NUMPY}from helpers import residual\n{COST_OF_RESIDUAL}")
    assert place_of_failure(report) == "helpers.py, line 2"


@pytest.mark.parametrize("target", ["course", "course.linear", "course/linear.py"])
def test_a_package_loads_by_any_of_its_names(target):
    save("course/__init__.py", "from .linear import cost\n")
    save("course/helpers.py", RESIDUAL)
    save("course/linear.py", f"{NUMPY}from .helpers import residual\n{COST_OF_RESIDUAL}")
    assert linreg_spec.check(target, laws=[COST_LAW])


@pytest.mark.parametrize(
    ("encoding", "newline", "comment", "name"),
    [
        ("utf-8", "\r", "", "cost_θ"),
        ("utf-8-sig", "\r\n", "", "cost_θ"),
        ("utf-16", "\r\n", "", "cost_θ"),
        ("gbk", "\r\n", "计算损失函数，返回均方误差的一半", "cost_损失"),
        ("cp1251", "\r\n", "функция стоимости: половина средней ошибки", "cost_цена"),
        ("cp1252", "\r\n", "la moitié de l'erreur, déjà élevée au carré", "cost"),
        ("latin-1", "\n", "-*- coding: latin-1 -*-", "cost_carré"),
    ],
)
def test_any_encoding_and_line_ending_keeps_names_and_lines(
    check, encoding, newline, comment, name
):
    source = f"# {comment}\n{NUMPY}{COST.replace('cost', name)}"
    report = check(source.replace("\n", newline).encode(encoding))
    assert report.conforms
    assert [(bound.function, bound.place) for bound in report.bindings] == [(name, "line 3")]


@pytest.mark.parametrize("name", ["作业 一/线性 回归.v2.py", "numpy.py"])
def test_a_file_may_have_any_name(check, name):
    assert check(NUMPY + COST, name)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        pytest.param(
            "a.py", "\ndef cost(theta)\n", "(line 2) was not checked: it is not valid", id="syntax"
        ),
        pytest.param("a.py", bytes(range(256)), "not a text file", id="binary"),
        pytest.param("a.py", "", "no descent, cost", id="empty"),
        pytest.param("a.ipynb", "{", "not a valid notebook", id="notebook"),
        pytest.param("a.jl", "J = 0", "give its command to --exec", id="another language"),
        pytest.param("a.csv", "x,y", "`linreg-spec fit`", id="a table"),
    ],
)
def test_an_unreadable_file_is_not_checked(check, name, content, reason):
    report = check(content, name)
    assert report.verdict == "not checked"
    assert reason in report.summary
    assert "None" not in report.summary
