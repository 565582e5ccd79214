"""Scripts whose data is not here, or is not saved as this computer would save it."""

import pytest

from linreg_spec import check
from linreg_spec.results import Verdict
from tests.binding.sources import FIT, NUMPY

pytestmark = pytest.mark.thorough

READS_ITS_TABLE = """
import csv
from pathlib import Path

rows = list(csv.reader({}))[1:]
x, y = np.array([row[1:] for row in rows], float).T
w = b = 0.0
for _ in range(500):
    errors = w * x + b - y
    w, b = w - 0.02 * np.mean(errors * x), b - 0.02 * np.mean(errors)
"""
SCALES_BY_A_LIBRARY = """
from sklearn.preprocessing import StandardScaler

X_train, X_test = np.load("absent.npy")
scaler = StandardScaler()
X_train = scaler.fit_transform(X_train)
X_test = scaler.{}(X_test)
"""


@pytest.mark.parametrize("lines", ['open("flats.csv")', 'Path("flats.csv").read_text().split()'])
def test_a_table_in_the_authors_code_page_is_read(tmp_path, lines):
    rows = ["地區,坪數,租金", *(f"臺北,{k},{2 * k + k % 3}" for k in range(1, 9))]
    (tmp_path / "flats.csv").write_text("\n".join(rows), encoding="big5")
    (tmp_path / "rent.py").write_text(NUMPY + READS_ITS_TABLE.format(lines))
    assert check(tmp_path / "rent.py").conforms


@pytest.mark.parametrize(
    ("method", "verdict"), [("transform", Verdict.CONFORMS), ("fit_transform", Verdict.NOT_CHECKED)]
)
def test_test_rows_that_would_be_scaled_alone_are_no_pass(tmp_path, method, verdict):
    (tmp_path / "work.py").write_text(NUMPY + FIT + SCALES_BY_A_LIBRARY.format(method))
    assert check(tmp_path / "work.py").verdict == verdict
