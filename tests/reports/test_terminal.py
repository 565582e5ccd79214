"""The report says little, and `-v` says the rest."""

from dataclasses import replace

import pytest

from linreg_spec import check
from linreg_spec.reports import html_page, terminal
from tests.binding.sources import save
from tests.reports import samples
from tests.reports.reading import Page

TRAINER = """
import numpy as np

def train(X, y, theta, alpha, steps):
    for _ in range(steps):
        theta -= alpha * X.T @ (X @ theta - y) / len(y)
    return theta

X, y, start = np.array([[1.0, -1], [1, 0], [1, 2]]), np.array([1.0, 2, 5]), np.zeros(2)
"""


@pytest.mark.thorough
@pytest.mark.parametrize("rates", [[0.3], [0.01, 0.3]])
def test_a_warning_is_shown_only_if_it_bears_on_the_files_own_run(tmp_path, rates):
    calls = "".join(f"print(train(X, y, start, {rate}, 100))\n" for rate in rates)
    report = check(save(tmp_path / "a.py", TRAINER + calls))
    brief, full = terminal.brief(report).plain, terminal.full(report).plain
    assert ("changes the caller's θ" in brief) == (len(rates) > 1)
    assert "changes the caller's θ" in full
    assert "when the rate is too large" in full
    assert "when the rate is too large" not in brief
    assert "warnings about other inputs" in brief


@pytest.mark.parametrize(("name", "most"), [("right", 12), ("warned", 12), ("wrong", 24)])
def test_however_much_there_is_to_say_it_fits(name, most):
    report = samples.checked(name)
    crowded = replace(report, notes=["a note"] * 30, assumptions=["two\nlines"] * 3)
    lines = terminal.brief(crowded).plain.splitlines()
    assert most - 3 <= len(lines) <= most
    assert "more remarks" in lines[-1]
    assert terminal.full(crowded).plain.count("a note") == 30


def test_the_page_folds_away_the_laws_that_do_not_apply():
    shown, _, folded = html_page.render([samples.checked("right")]).partition('class="folded"')
    assert "cost.matches-formula" in Page(shown).values("id")
    assert "stop.on-a-tie" not in Page(shown).values("id")
    assert "stop.on-a-tie" in Page(folded).values("id")
