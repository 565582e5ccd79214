import re
from dataclasses import replace
from types import ModuleType
from xml.etree import ElementTree

import numpy as np
import pytest

from linreg_spec.laws import LAWS
from linreg_spec.laws.proved import PROVED
from linreg_spec.reports import law_text
from linreg_spec.reports.law_parts import conditions
from linreg_spec.reports.specification import PAGES
from linreg_spec.reports.textbook import example, figures, svg
from linreg_spec.reports.textbook.markdown import wrapped
from linreg_spec.reports.textbook.page import FIGURES, chapter
from tests.conftest import ROOT

SPEC = ROOT / "spec"
TEXT = (SPEC / "README.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r'<a id="(.+?)"></a>(.+?</sub>)', TEXT, re.DOTALL))


@pytest.mark.parametrize("page", PAGES)
def test_a_generated_page_is_current(page):
    advice = "run python -m linreg_spec.reports.specification"
    assert (ROOT / page).read_text(encoding="utf-8") == PAGES[page](), advice


def test_every_figure_is_shown_and_none_is_left_over():
    files = {f"figures/{file.name}" for file in (SPEC / "figures").iterdir()}
    assert files == FIGURES.keys() == set(re.findall(r"!\[.+\]\((.+)\)", TEXT))


def test_every_law_links_to_its_property():
    for name, law in LAWS.items():
        file, line = re.search(r"\[The property\]\((.+?)#L(\d+)\)", SECTIONS[name]).groups()
        lines = (SPEC / file).read_text(encoding="utf-8").splitlines()
        assert lines[int(line) - 1].startswith(f"def {law.check.__name__}(")


def test_just_the_proved_laws_are_marked():
    assert {name for name, text in SECTIONS.items() if "✓ Proved" in text} == PROVED.keys()


def test_a_law_with_no_roles_is_checked_on_runs():
    assert conditions(LAWS["run.takes-true-steps"]).startswith("Checked on the runs")


def test_a_sum_that_is_wrapped_does_not_become_a_list():
    assert wrapped("x" * 99 + " + y").splitlines()[1] == "y"


def glides(candidate, problem):
    """It glides.

    Momentum carries it.

    Rounding: Two roundings a step.
    """
    yield candidate.glide(problem)


NEW_LAW = replace(LAWS["model.matches-formula"], id="gliding.glides", check=glides)


def test_a_new_chapter_needs_no_lesson_and_its_rounding_is_folded():
    text = "\n\n".join(chapter(ModuleType("gliding", "Gliding\n\nDownhill."), [NEW_LAW]))
    shown, hidden = text.split("<details>")
    assert shown.startswith("## Gliding\n\nDownhill.")
    assert shown.endswith("Momentum carries it.\n\n")
    assert hidden.startswith("<summary>Rounding</summary>\n\nTwo roundings a step.\n\n</details>")


def test_the_terminal_shows_the_text_once_and_then_the_code():
    text = "\n".join(line.plain for line in law_text.explanation(NEW_LAW, 80))
    assert text.count("Two roundings a step.") == 1
    assert text.endswith(
        "    def glides(candidate, problem):\n        yield candidate.glide(problem)\n"
    )


def test_the_ellipses_of_the_bowl_are_contours_of_the_cost():
    panel = figures.bowl()[1]
    ellipses = ElementTree.fromstring(svg.picture([panel])).findall(".//{*}ellipse")
    unit = (panel.x.high - panel.x.low) / panel.width
    assert ellipses
    for ellipse in ellipses:
        x, y, degrees = map(float, re.findall(r"-?[\d.]+", ellipse.get("transform")))
        rx, ry = float(ellipse.get("rx")), float(ellipse.get("ry"))
        ends = np.array([rx, -rx, ry * 1j, -ry * 1j]) * np.exp(1j * np.radians(degrees))
        pixels = x + 1j * y + ends
        thetas = np.column_stack([pixels.real, -pixels.imag]) * unit + [panel.x.low, panel.y.high]
        heights = [example.cost(example.ROWS, theta) for theta in thetas]
        # Within what the cost changes over half a pixel, where the ellipse is steepest.
        assert np.ptp(heights) <= example.ROWS.L * rx * unit * unit / 2


@pytest.mark.parametrize("background", ["#ffffff", "#0d1117"])
def test_the_colours_show_on_light_and_dark_pages(background):
    """WCAG asks 3:1 of graphics."""

    def brightness(colour):
        channels = np.array(list(bytes.fromhex(colour[1:]))) / 255
        linear = np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    colours = {c for draw in FIGURES.values() for c in re.findall(r"#\w{6}", draw())}
    ratios = np.array([brightness(colour) / brightness(background) for colour in colours])
    assert np.maximum(ratios, 1 / ratios).min() >= 3
