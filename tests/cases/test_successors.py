"""Old code gets what libraries have removed, and a mistake gets no such help."""

import pytest

from tests.cases.test_misreadings import DATA, checked

pytestmark = pytest.mark.thorough

SCRIPT = """
import pandas as pd

table = pd.DataFrame({{"x": x, "y": y}})
table.to_csv("table.txt", sep=" ", index=False)
{preparation}
w = b = 0.0
for _ in range(50):
    errors = w * np.ravel(feature) + b - y
    w, b = w - 0.1 * np.mean(errors * np.ravel(feature)), b - 0.1 * np.mean(errors)
"""


@pytest.mark.parametrize(
    ("preparation", "successor"),
    [
        ("feature = x - table.mean()[0]", "iloc"),
        ("feature = table.x[:, np.newaxis]", "iloc"),
        ("feature = table.drop('y', 1).values", "`axis=`"),
        ("feature = table.x.as_matrix()", "to_numpy"),
        ("feature = table[:9].append(table[9:]).x.values", "concat"),
        ("feature = pd.read_csv('table.txt', delim_whitespace=True).x.values", "`sep=`"),
    ],
)
def test_a_removed_feature_gets_its_successor(tmp_path, preparation, successor):
    report = checked(tmp_path, DATA + SCRIPT.format(preparation=preparation))
    assert report.conforms
    assert [one for one in report.assumptions if f"{successor} was supplied" in one]


@pytest.mark.parametrize("preparation", ["feature = x - table.x[9:][0]", "feature = table.x['y']"])
def test_what_never_worked_still_raises(tmp_path, preparation):
    report = checked(tmp_path, DATA + SCRIPT.format(preparation=preparation))
    assert not report.conforms
    assert not report.assumptions
