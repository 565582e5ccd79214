import pytest

from linreg_spec.laws import LAWS
from linreg_spec.reports.specification import PAGES
from tests.conftest import ROOT


@pytest.mark.parametrize("page", PAGES)
def test_a_generated_page_is_current(page):
    advice = "run python -m linreg_spec.reports.specification"
    assert (ROOT / page).read_text(encoding="utf-8") == PAGES[page](), advice


def test_every_law_has_an_anchor():
    text = (ROOT / "spec" / "README.md").read_text(encoding="utf-8")
    assert [law for law in LAWS if f'id="{law}"' not in text] == []
