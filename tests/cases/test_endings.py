"""A loop whose steps are right must also be able to end as its tests say."""

import pytest

from linreg_spec import check

pytestmark = pytest.mark.thorough

PROGRAM = """\
import numpy as np

x = np.linspace(0.1, 2, 30)
y = 3 * x + 1 + np.cos(9 * x)
w, b, done, previous, goal = 0.0, 0.0, 0, {start}, 0.4
{head}
    errors = w * x + b - y
    cost = np.mean(errors**2)
    w, b = w - 0.1 * np.mean(errors * x), b - 0.1 * np.mean(errors)
{tail}
"""
COUNTED, WHILE = "for _ in range(900):", "while done < 900:"
SETTLED = "    if abs(previous - cost) < 1e-6:\n        break\n"
GUARDED = "    if previous is not None and abs(previous - cost) < 1e-6:\n        break\n"


def checked(folder, head, tail, start="np.inf"):
    (path := folder / "program.py").write_text(PROGRAM.format(head=head, tail=tail, start=start))
    return check(path)


@pytest.mark.parametrize(
    ("head", "tail", "start", "mended"),
    [
        (COUNTED, SETTLED, "np.inf", "    previous = cost"),
        (COUNTED, GUARDED, "None", "    previous = cost"),
        (COUNTED, SETTLED + "    cost = previous", "0", "    previous = cost"),
        (COUNTED, SETTLED + "previous = cost", "0", "    previous = cost"),
        (WHILE, "    done =+ 1", "0", "    done += 1"),
        (WHILE, "    done + 1", "0", "    done += 1"),
        (WHILE, "", "0", "    done += 1"),
        (WHILE, "done += 1", "0", "    done += 1"),
    ],
)
def test_a_test_that_reads_what_never_changes_is_mended(tmp_path, head, tail, start, mended):
    report = checked(tmp_path, head, tail, start)
    assert report.verdict == "fails"
    assert [line for change in report.fix for line in change.after] == [mended]


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        (COUNTED, SETTLED + "    previous = cost"),
        (COUNTED, "    if abs(cost - goal) < 1e-6:\n        break"),
        (WHILE, "    done += 1"),
        ("while done < 10**9:", "    done += 1"),
    ],
)
def test_other_tests_conform(tmp_path, head, tail):
    assert checked(tmp_path, head, tail).conforms


TRAINER = """
import numpy as np

def descend(X, y, theta, alpha, steps, tolerance):
    previous, costs = {start}, [{start}]
    for _ in range(steps):
        errors = X @ theta - y
        cost = np.mean(errors**2)
        costs.append(cost)
        theta = theta - alpha * X.T @ errors / len(y)
        {first}
        {second}
    return theta{more}
"""
TEST, RENEWAL = "if abs(previous - cost) < tolerance: break", "previous = cost"


def trainer(folder, first, second=RENEWAL, start="np.inf", more=""):
    text = TRAINER.format(first=first, second=second, start=start, more=more)
    (path := folder / "trainer.py").write_text(text)
    return check(path)


@pytest.mark.parametrize("start", ["1e10", "1e6"])
def test_a_large_number_may_stand_for_infinity(tmp_path, start):
    assert trainer(tmp_path, "if previous - cost < tolerance: break", start=start).conforms


def test_a_history_may_open_with_infinity(tmp_path):
    assert trainer(tmp_path, "if costs[-2] - costs[-1] < tolerance: break", more=", costs").conforms


def test_a_rule_that_stops_at_once_is_not_disarmed(tmp_path):
    report = trainer(tmp_path, RENEWAL, TEST)
    moved = [line.strip() for change in report.fix for line in (*change.before, *change.after)]
    assert moved in ([RENEWAL] * 2, [TEST] * 2)
