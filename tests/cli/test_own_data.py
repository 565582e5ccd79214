"""`check --data`: wrong code is told apart from a wrong rate."""

import shlex

import pytest

from tests.binding.sources import COST_LAW, FIT, FIT_LAW, NUMPY, cost_that_first, save

# With the ones, XᵀX/m is diag(1, 100), so the limit is 2/100.
TABLE = "x,y\n-10,1\n10,4\n-10,2\n10,6\n"
DATA = "--data table.csv --target y"


@pytest.fixture(autouse=True)
def files(in_the_users_folder):
    save("table.csv", TABLE)
    save("trainer.py", NUMPY + FIT)


def test_right_code_with_a_diverging_rate_conforms_and_gets_the_limit(run):
    result = run(f"check trainer.py {DATA} --alpha 0.03")
    assert result.status == 0
    assert "Your code is right, and this rate, 0.03, diverges" in result.out
    assert "above 0.02 " in result.out


def test_a_stable_rate_is_called_stable(run):
    result = run(f"check trainer.py --law {FIT_LAW} {DATA} --alpha 0.019")
    assert "0.019 is stable" in result.out
    assert "diverges" not in result.out


@pytest.mark.parametrize(("law", "status"), [(FIT_LAW, 1), (COST_LAW, 2)])
def test_wrong_code_is_never_called_right(run, law, status):
    save("uphill.py", NUMPY + FIT.replace("- alpha", "+ alpha"))
    result = run(f"check uphill.py --law {law} {DATA} --alpha 0.03")
    assert result.status == status
    assert "diverges" in result.out
    assert "code is right" not in result.out


def test_the_limit_follows_the_gradient_convention(run):
    save("summed.py", NUMPY + FIT.replace(" / len(y)", ""))
    save("table.csv", TABLE.replace("10,", "10.001,"))
    out = run(f"check summed.py --law {FIT_LAW} {DATA}").out
    limit = out.partition("any rate above ")[2].split()[0].rstrip(".")
    assert float(limit) == 0.02 / 4
    assert ".e" not in limit


def test_a_fault_that_only_the_table_shows_is_found(run):
    save("a.py", NUMPY + cost_that_first("y = np.where(y == 98765.5, 0, y)"))
    save("table.csv", TABLE + "3,98765.5\n")
    line = f"check a.py --law {COST_LAW}"
    assert (run(line).status, run(f"{line} {DATA}").status) == (0, 1)


def test_a_misspelt_column_is_refused(run):
    result = run(f"check trainer.py --law {FIT_LAW} --data table.csv --target z")
    assert (result.status, result.out) == (2, "")
    assert "no column 'z'" in result.err


def test_the_house_prices_give_the_limit_and_the_rows_dropped(run, datasets):
    table = shlex.quote(str(datasets / "house_price.csv"))
    columns = "--target price --features rooms,halls,size"
    result = run(f"check trainer.py --law {FIT_LAW} --data {table} {columns} --alpha 0.01")
    assert result.status == 0
    assert "any rate above 1.83e-4" in result.out
    assert "9,147 rows" in result.out
    assert "多" in result.out
