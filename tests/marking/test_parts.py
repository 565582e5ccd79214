"""Each function and loop is judged apart from those that it calls."""

import pytest

from linreg_spec import check
from tests.binding.sources import save
from tests.conftest import ROOT

pytestmark = pytest.mark.thorough

SUBMISSIONS = ROOT / "examples" / "class" / "submissions"
FUNCTIONS, SCRIPT = (next(SUBMISSIONS.glob(f"student_0{n}_*/*.py")).read_text() for n in (1, 5))
SUM = "np.sum(errors**2) / (2 * len(y))"


@pytest.mark.parametrize(
    ("source", "edits", "not_right"),
    [
        (FUNCTIONS, {"errors = X @ theta - y": "pass", f"return {SUM}": ""}, {"cost"}),
        (FUNCTIONS, {"/ X.std": "* X.std"}, {"zscore"}),
        (SCRIPT, {"errors**2) / 2": "errors**2) / 2 * len(y) ** 2"}, {"cost"}),
    ],
    ids=["a blank cost spoils the history", "a wrong scaler spoils the run", "a script's cost"],
)
def test_one_slip_touches_one_part(tmp_path, source, edits, not_right):
    for old, new in edits.items():
        source = source.replace(old, new)
    save(tmp_path / "flats.csv", (SUBMISSIONS.parent / "data" / "flats.csv").read_bytes())
    parts = check(save(tmp_path / "a.py", source)).parts
    assert {part.roles[0] for part in parts if part.standing != "right"} == not_right
    assert {part.roles[0] for part in parts} == {"zscore", "cost", "fit"}
