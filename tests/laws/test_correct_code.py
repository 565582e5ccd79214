import pytest

from evidence.correct import IMPLEMENTATIONS
from linreg_spec import check


@pytest.mark.parametrize("name", IMPLEMENTATIONS)
def test_it_conforms_under_strict_to_every_law_that_applies(name):
    report = check(IMPLEMENTATIONS[name], strict=True)
    assert report.conforms, report
    assert {"cost", "derivative", "fit"} <= {bound.role for bound in report.bindings}
    assert [law.id for law in report.laws if law.outcome not in ("passed", "not applicable")] == []
