import re
from dataclasses import replace

import pytest

from linreg_spec.laws import LAWS
from linreg_spec.reports import html_page
from tests.marking.samples import UNKNOWN, marked, part
from tests.reports import samples

PHONE = 320
MARKUP = samples.HOSTILE["markup"]
NOTEBOOK = """<!doctype html><meta charset="utf-8"><title>notebook</title>
<div id="cell"><h1>a</h1><h2>b</h2><p class="badge bad"><a href="#">c</a><small>d</small></p>
<pre>e</pre><dl><dt>f<dd>g</dl><ul><li>h</ul><figure>i</figure></div>"""
LONG_NAME = "学生 طالب Étudiante " + "ü" * 150
MARKS = marked(
    {"cost": 2, "fit": 3, "minibatch": 0.5}, [part("cost"), part("fit", UNKNOWN)], student=LONG_NAME
)
PAGES = {
    "class": lambda: html_page.whole_class(
        [MARKS], [html_page.mistakes_in([samples.checked("wrong")], "error")]
    ),
    "feedback": lambda: html_page.feedback(MARKS, [samples.saying(samples.HOSTILE["long"])]),
    "fix": lambda: html_page.render([replace(samples.checked("wrong"), fix=[samples.CHANGE])]),
    "conforms": lambda: html_page.render([samples.with_every_law()]),
    "fails": lambda: html_page.render([samples.checked("wrong")]),
    "diverging": lambda: html_page.render([samples.diverging()]),
    "unbound": lambda: html_page.render([samples.checked("unbound")]),
    "broken": lambda: html_page.render([samples.checked("broken")]),
    "long words": lambda: html_page.render([samples.saying(samples.HOSTILE["long"])]),
    "folder": lambda: html_page.render(
        [samples.saying(samples.HOSTILE["long"]), *samples.whole_class()]
    ),
    "fragment": lambda: NOTEBOOK + html_page.fragment(samples.saying(samples.HOSTILE["long"])),
}


def boxes(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(e => e.getBoundingClientRect())")


def test_formulas_are_laid_out_as_mathematics(visit):
    page = visit(PAGES["conforms"]())
    formulas = boxes(page, "math")
    assert len(formulas) == sum(bool(law.formula) for law in LAWS.values())
    assert all(box["width"] > 30 and box["height"] > 10 for box in formulas)
    numerator, denominator = boxes(page, "[id='cost.matches-formula'] mfrac > *")
    assert numerator["bottom"] <= denominator["top"]


@pytest.mark.parametrize("name", ["conforms", "diverging"])
def test_both_runs_are_drawn_inside_each_plot(visit, name):
    page = visit(PAGES[name]())
    frames = boxes(page, "figure rect")
    assert len(frames) == 2
    for run in ("g.exact", "g.own"):
        for frame, line in zip(frames, boxes(page, f"{run} path:first-child"), strict=True):
            assert line["width"] > frame["width"] / 10
            assert line["height"] > frame["height"] / 10
            assert frame["left"] - 1 <= line["left"] < line["right"] <= frame["right"] + 1
            assert frame["top"] - 1 <= line["top"] < line["bottom"] <= frame["bottom"] + 1
    assert page.locator(".contours").is_visible()
    assert page.locator(".own .exits").count() == 2 * (name == "diverging")


@pytest.mark.parametrize("name", PAGES)
def test_nothing_overflows_a_phone(visit, name):
    page = visit(PAGES[name](), width=PHONE)
    page.locator("details").evaluate_all("all => all.forEach(e => e.open = true)")
    for sheet in ["", *page.locator(".sheet").evaluate_all("all => all.map(e => e.id)")]:
        page.evaluate("sheet => location.hash = sheet", sheet)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE, sheet


@pytest.mark.parametrize("count", [1, 2])
def test_injected_markup_does_not_run_even_without_the_policy(visit, count):
    html, policies = re.subn(
        '<meta http-equiv="Content-Security-Policy".*?>',
        "",
        html_page.render([samples.saying(MARKUP)] * count),
    )
    page = visit(html)
    assert policies == 1
    assert page.title().endswith("linreg-spec")
    assert page.locator("script, img").count() == 0
    assert MARKUP in page.inner_text("main")


def test_the_policy_stops_a_script_that_got_through(browser):
    page = browser.new_page(offline=True)
    page.set_content(PAGES["fails"]().replace("</main>", "<script>document.title='ran'</script>"))
    assert page.title() == "wrong.py: fails · linreg-spec"
    page.close()


def test_a_folder_leads_to_a_submission_then_to_a_law_and_back(visit):
    page = visit(html_page.render(samples.whole_class()), java_script_enabled=False)
    heading = page.locator("h1:visible")
    page.locator("table").get_by_role("link", name="wrong.py").click()
    assert heading.all_inner_texts() == ["wrong.py"]
    page.get_by_role("link", name="cost.matches-formula").first.click()
    assert page.locator("[id='cost.matches-formula'] math").is_visible()
    page.get_by_role("link", name="All submissions").click()
    assert heading.all_inner_texts() == ["6 submissions"]


def test_a_fragment_leaves_the_notebook_as_it_was(visit):
    styles = """all => all.map(e => getComputedStyle(e)).map(style =>
        [...style].map(name => name + style.getPropertyValue(name)).join())"""
    before = visit(NOTEBOOK).locator("#cell, #cell *").evaluate_all(styles)
    page = visit(NOTEBOOK + html_page.fragment(samples.saying(MARKUP)))
    assert page.locator("#cell, #cell *").evaluate_all(styles) == before
    assert page.title() == "notebook"
    assert page.inner_text(".linreg-spec h1") == MARKUP


@pytest.mark.parametrize(
    ("scheme", "media", "dark"),
    [("light", "screen", False), ("dark", "screen", True), ("dark", "print", False)],
)
def test_the_page_follows_the_theme_but_prints_on_white(visit, scheme, media, dark):
    page = visit(PAGES["fails"]())
    page.emulate_media(color_scheme=scheme, media=media)
    ink, paper = (
        int(re.search(r"\d+", page.evaluate(f"getComputedStyle(document.documentElement).{p}"))[0])
        for p in ("color", "backgroundColor")
    )
    assert (ink - paper if dark else paper - ink) > 180


@pytest.mark.parametrize("name", ["class", "feedback"])
def test_a_long_name_is_shown_whole_and_leaves_the_marks_in_sight(visit, name):
    page = visit(PAGES[name]())
    assert LONG_NAME in page.inner_text("main")
    [main] = boxes(page, "main")
    marks = boxes(page, ".marks td, .parts dd")
    assert len(marks) >= 3
    assert all(main["left"] <= box["left"] < box["right"] <= main["right"] + 1 for box in marks)


def test_a_fix_is_drawn_as_one_line_above_another(visit):
    page = visit(PAGES["fix"]())
    [removed], [added] = boxes(page, "del"), boxes(page, "ins")
    assert removed["bottom"] == pytest.approx(added["top"], abs=1)
    assert page.inner_text("ins") == samples.CHANGE.after[0]
