import math
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linreg_spec.laws import LAWS
from linreg_spec.reports import html_page, html_plots
from tests.reports import samples
from tests.reports.reading import Page

FORMULAS = sum(bool(law.formula) for law in LAWS.values())


def test_the_diagnosis_comes_first_with_its_call():
    report = samples.checked("wrong")
    ((_, failure),) = report.failures("error")
    text = Page(html_page.render([report])).text
    parts = [failure.diagnosis.fix, failure.call, "Cost curve", "What was checked", "Conventions"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


def test_every_law_has_its_statement_formula_and_margin():
    page = Page(html_page.render([samples.with_every_law()]))
    assert all(law.statement.replace("`", "") in page.text for law in LAWS.values())
    assert len(page.all("math")) == FORMULAS
    assert page.text.count("margin 0.25") == len(LAWS)
    assert "\\" not in page.text, "some LaTeX was not converted"


def test_what_stopped_a_check_is_shown():
    broken, unbound = samples.checked("broken"), samples.checked("unbound")
    assert "Its replyhello" in Page(html_page.render([broken])).text
    assert unbound.adapter
    assert unbound.adapter in Page(html_page.render([unbound])).text


@pytest.mark.parametrize("count", [0, 1, 6])
def test_every_link_leads_to_one_place_in_the_page(count):
    page = Page(html_page.render(samples.whole_class()[:count]))
    ids = page.values("id")
    assert len(ids) == len(set(ids)) > 0
    assert {link["href"] for link in page.all("a")} <= {f"#{id}" for id in ids}


def test_mistakes_are_ranked_by_the_submissions_that_make_them():
    wrong, nan = samples.checked("wrong"), samples.checked("nan")
    twice = replace(wrong, laws=wrong.laws * 2)
    text = Page(html_page.render([nan, wrong, twice, samples.checked("right")])).text
    summaries = [report.failures("error")[0][1].diagnosis.summary for report in (wrong, nan)]
    assert re.findall(r"(\d) of 4\s+(.*)", text) == list(zip("21", summaries, strict=True))


def test_a_large_class_does_not_repeat_the_formulas():
    reports = [samples.with_every_law(), samples.checked("wrong")]
    small, large = (html_page.render(reports * count) for count in (1, 51))
    assert large.count("<math") == FORMULAS
    assert (len(large) - len(small)) / 100 < 9_000


def test_a_fragment_brings_no_ids_or_page_of_its_own():
    page = Page(html_page.fragment(samples.checked("wrong")))
    assert page.elements[0][0] == "div"
    assert not page.values("id") + page.values("href") + page.all("body")


def test_a_right_run_is_drawn_on_the_exact_one():
    plots = html_plots.draw(samples.checked("right").curves)
    assert [plot.candidate == plot.exact for plot in plots] == [True, True]
    assert all(plot.exact.line for plot in plots)


def test_a_diverging_run_leaves_the_plot_and_the_exact_one_stays():
    for plot in html_plots.draw(samples.diverging().curves):
        assert plot.candidate.exits
        assert "NaN" in plot.caption
        assert len(set(plot.exact.dots.split("M"))) > 6


def test_a_contour_has_one_cost():
    curves = samples.checked("right").curves
    _, plot = html_plots.draw(curves)
    through_start = plot.contours.split("M")[1 + html_plots.CONTOURS.index(1.0)]
    across, down = map(float, through_start.partition("A")[0].split())
    shares = across / html_plots.WIDTH, 1 - down / html_plots.HEIGHT
    theta = [a.low + s * (a.high - a.low) for a, s in zip((plot.x, plot.y), shares, strict=True)]
    cost = np.mean((np.array(curves.X) @ theta - curves.y) ** 2) / 2
    assert math.isclose(cost, curves.exact_costs[0], rel_tol=0.02)


NUMBERS = st.floats() | st.floats(-100, 1000)


@pytest.fixture(scope="module")
def curves():
    """A check runs Hypothesis, so it cannot be made inside a property."""
    return samples.checked("right").curves


@given(st.lists(st.tuples(NUMBERS, NUMBERS), max_size=11), st.lists(NUMBERS, max_size=11))
def test_any_numbers_are_drawn_inside_the_plot(curves, path, costs):
    for plot in html_plots.draw(replace(curves, path=path, costs=costs)):
        marks = plot.candidate.line + plot.candidate.dots + plot.candidate.exits
        assert not re.search("nan|inf", marks + plot.contours)
        for across, down in re.findall(r"[ML](-?\d+) (-?\d+)", marks):
            assert 0 <= int(across) <= html_plots.WIDTH
            assert 0 <= int(down) <= html_plots.HEIGHT
        assert len(plot.y.ticks) >= 2
