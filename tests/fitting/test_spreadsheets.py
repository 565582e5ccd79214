"""Tables as people make them give the clean table's result, or a message that names the cause."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from linreg_spec.errors import UsageError
from linreg_spec.fitting import cells, layout
from linreg_spec.fitting.summaries import find_summaries
from linreg_spec.fitting.table import read_dataset

TABLES = Path(__file__).parent / "tables"
FLATS = pd.read_csv(TABLES / "flats.csv")
NUMBERS = ["rooms", "size", "price"]


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("flats", "Took as features rooms, size."),
        ("idcol", "id (a row number or id)"),
        ("subtotals", "(rows 5, 9, 13, 15, 16)"),
        ("total_first", "summing up others, such as 'Total' (row 2)"),
        ("total_then_source", "summing up others, such as 'Total' (row 12)"),
    ],
)
def test_the_clean_result(fit, name, says):
    result = fit(TABLES / f"{name}.csv", target="price")
    assert (result.status, result.json["rows_used"]) == (0, 10)
    assert result.json["coefficients"]["rooms"] == approx(41.46, abs=0.005)
    assert says in result.out


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ditto", "row 3: a ditto mark"),
        ("thousands_dot", "980 stands beside 1.210"),
        ("thousands_unquoted_short", "row 2, column price: 1,210 looks like one number"),
    ],
)
def test_a_refusal_that_names_the_cause(fit, name, cause):
    result = fit(TABLES / f"{name}.csv", target="price")
    assert result.status == 2
    assert cause in result.err


def test_the_decimal_mark_settles_points_for_thousands(fit):
    report = fit(TABLES / "thousands_dot.csv", "--decimal", ",", target="price").json
    assert report["coefficients"]["rooms"] == approx(29.53, abs=0.005)


def test_a_column_named_total_and_rows_that_add_up_are_data(fit):
    result = fit(TABLES / "collinear_columns.csv", target="total")
    assert (result.status, result.json["rows_used"]) == (0, 12)
    assert "Collinear: p, q." in result.out


def summary(label, statistic, rows=FLATS):
    return pd.DataFrame([{"district": label, **rows[NUMBERS].agg(statistic).round(2)}])


def by_district(label, statistic, above=False):
    return [
        part
        for name, rows in FLATS.groupby("district", sort=False)
        for part in [rows, summary(label.format(name), statistic, rows)][:: -1 if above else 1]
    ]


def text_of(parts):
    return pd.concat(parts).to_csv(index=False, lineterminator="\n")


FOOTER = {"Sum": "sum", "Average": "mean", "Median": "median", "Max": "max", "St. dev.": "std"}
SUMMED_UP = {
    "a footer": [FLATS, *(summary(*line) for line in FOOTER.items())],
    "at both ends": [summary("Total", "sum"), FLATS, summary("Mean", "mean")],
    "sorted in": [FLATS[:4], summary("Total", "sum"), FLATS[4:]],
    "out of date": [FLATS, summary("TOTAL:", "sum", FLATS[2:] * 2)],
    "averages of groups": [*by_district("Average", "mean"), summary("Average", "mean")],
    "averages of averages": [*by_district("{} avg", "mean"), summary("Overall", "median")],
    "a pivot table": [*by_district("{}", "sum", above=True), summary("Grand Total", "sum")],
    "no labels": [*by_district("", "sum"), summary("", "sum")],
    "an average with no label": [FLATS, summary("", "mean")],
    "an unknown word": [summary("Kokku", "sum"), FLATS],
    "an average out of date": [FLATS, summary("Average", "mean", FLATS[1:])],
    "one subtotal alone": [FLATS[:6], summary("", "sum", FLATS[:6]), FLATS[6:]],
    "a mix": [FLATS, summary("Town", {"rooms": "mean", "size": "mean", "price": "sum"})],
    "group averages at the foot": [FLATS, *by_district("{} average", "mean")[1::2]],
    "a second table of sums": [FLATS, *by_district("{}", "sum")[1::2]],
    "groups at the foot": [FLATS, *by_district("Total {}", "sum")[1:6:2], summary("Total", "sum")],
}


@pytest.mark.parametrize("features", [None, ["rooms", "size"]])
@pytest.mark.parametrize("parts", SUMMED_UP.values(), ids=SUMMED_UP)
def test_summaries_are_dropped_wherever_they_stand(save, parts, features):
    data = read_dataset(save(text_of(parts)), "price", features)
    assert np.column_stack([data.X, data.y]).tolist() == FLATS[NUMBERS].to_numpy().tolist()
    assert any("summing up others" in note for note in data.notes)


@pytest.mark.parametrize("label", ["", "Subtotal"])
def test_subtotals_all_through_a_long_table(save, label):
    values = np.random.default_rng(0).uniform(1, 99, (3, 150, 3)).round(1)
    groups = [pd.DataFrame(rows, columns=NUMBERS).assign(district="a") for rows in values]
    parts = [part for rows in groups for part in (rows, summary(label, "sum", rows))]
    assert read_dataset(save(text_of(parts)), "price").y.tolist() == values[..., 2].ravel().tolist()


@pytest.mark.parametrize(
    "names",
    [
        ["Good", "Average", "Poor", "Average", "Good"] * 2,
        [*"ABCDEFGHI", "Max"],
        [*"ABCD", "Total", *"EFGH", "Total Recall"],
    ],
)
def test_names_that_only_look_like_labels_are_data(save, names):
    flats = FLATS.assign(district=names)
    for parts in [flats], [flats, summary("Class average", "mean")]:
        assert read_dataset(save(text_of(parts)), "price").y.tolist() == FLATS["price"].tolist()


def test_rows_that_add_up_by_luck_are_data():
    random = np.random.default_rng(0)
    for rows in 6, 12, 40:
        count = random.integers(1, 6, rows)
        invoice = np.column_stack([count, count * random.choice([9.99, 4.5], rows)])
        for values in invoice, random.integers(0, 4, (rows, 3)) + 0.0:
            assert not find_summaries(values, {}).found.any()


def test_a_pivot_table_with_a_group_of_one_row(save):
    groups = FLATS[:9], FLATS[9:]
    parts = [part for rows in groups for part in (summary("Area", "sum", rows), rows)]
    data = read_dataset(save(text_of([*parts, summary("Grand Total", "sum")])), "price")
    assert data.y.tolist() == FLATS["price"].tolist()


def test_repeated_measures_of_a_subject_are_data():
    subjects = np.random.default_rng(0).normal(size=(12, 3))
    assert not find_summaries(subjects.repeat(4, axis=0), {}).found.any()


@pytest.mark.parametrize(
    ("header", "row", "end"),
    [
        ("who,x,y", "Ann,{},{}", ",3,3"),
        ("id,x,y", "7,{},{}", ",3,3"),
        ("x,y", "{},{}", "\n3,3"),
        ("x,y", "{},{}", "3.2,3"),
    ],
    ids=["no name", "no id", "after an empty row", "a fraction"],
)
def test_a_rough_average_is_told_by_its_form(save, header, row, end):
    pairs = [(1, 2), (5, 4), (3, 3), (3, 1), (4, 5), (3, 3)]
    lines = [header, *(row.format(*pair) for pair in pairs), end]
    assert read_dataset(save("\n".join(lines)), "y").y.tolist() == [y for _, y in pairs]


def test_a_rough_average_that_nothing_marks_is_pointed_out(save):
    data = read_dataset(save("x,y\n1,2\n9,8\n4,7\n7,3\n2,1\n5,4\n"), "y")
    assert data.notes[-1].startswith("Kept row 7, which is the average of the others")


def test_a_lucky_match_does_not_hide_the_total():
    values = np.random.default_rng(0).uniform(1, 99, (30, 3)).round(1)
    values[9] = values[7:9].mean(axis=0)
    found = find_summaries(np.vstack([values, values.sum(axis=0), values.mean(axis=0)]), {}).found
    assert np.flatnonzero(found).tolist() == [30, 31]


@pytest.mark.parametrize("under", ["1,2,3,4", "A,1,2,3", "(1),(2),(3),(4)", ",,m2,EUR\n1,2,3,4"])
def test_a_row_that_numbers_the_columns(save, under):
    data = read_dataset(save(text_of([FLATS]).replace("\n", f"\n{under}\n", 1)), "price")
    assert data.y.tolist() == FLATS["price"].tolist()
    assert "numbers the columns" in data.notes[0]


@pytest.mark.parametrize("names", ["x,y", "a,b,y", "a,b,c,y"])
def test_data_may_begin_by_counting(save, names):
    rows = np.outer(range(1, 51), range(1, names.count(",") + 2))
    text = pd.DataFrame(rows, columns=names.split(",")).to_csv(index=False)
    assert read_dataset(save(text), "y").y.tolist() == rows[:, -1].tolist()


def test_a_row_below_the_total_is_not_taken_on_trust(save):
    with pytest.raises(UsageError, match="row 13: beyond a total"):
        read_dataset(
            save(text_of([FLATS, summary("Total", "sum"), summary("Goal", "max")])), "price"
        )


COUNTING, SCATTERED = list(range(1, 11)), [7, 3, 31, 4, 15, 9, 26, 5, 35, 8]


@pytest.mark.parametrize(
    ("name", "values", "is_feature"),
    [
        ("Unnamed: 0", SCATTERED, False),
        ("flat_id", SCATTERED, False),
        ("CustomerID", SCATTERED, False),
        ("S.No.", COUNTING, False),
        ("#", COUNTING, False),
        ("Flat", COUNTING[::-1], False),
        ("Invoice number", [20_000 + value for value in SCATTERED], False),
        ("序号", COUNTING, False),
        ("Nr.", [1, 2, 3, 4, 5, 6, 1, 2, 3, 4], False),
        ("Kundennummer", [3_000 * value for value in SCATTERED], False),
        ("empid", COUNTING[::-1], False),
        ("Proband", [100 + value for value in COUNTING], False),
        ("Proband", [3, 9, 1, 6, 10, 2, 7, 5, 8, 4], False),
        ("Proband", [f"{value:04}" for value in SCATTERED], False),
        ("Sale date", [45_300 + value for value in SCATTERED], False),
        ("Sales to date", [45_300 + value for value in SCATTERED], True),
        ("Jahr", [2010 + value for value in COUNTING], True),
        ("Week number", COUNTING, True),
        ("lipid", SCATTERED, True),
        ("population", [3_000 * value for value in SCATTERED], True),
        ("Total", FLATS["size"] + FLATS["price"], False),
        ("Total area", FLATS["size"] + SCATTERED, True),
        ("month", COUNTING, True),
        ("No. of floors", COUNTING, True),
        ("UV index", SCATTERED, True),
        ("paid", SCATTERED, True),
        ("ID", [value / 4 for value in SCATTERED], True),
    ],
)
def test_identifiers_and_totals_are_features_only_on_request(save, name, values, is_feature):
    table = save(text_of([FLATS.assign(**{name: values})]))
    assert read_dataset(table, "price").features == ["rooms", "size", *[name] * is_feature]
    assert read_dataset(table, "price", [name]).features == [name]


@pytest.mark.parametrize(("effect", "features"), [(0, []), (500, ["Wohnung"])])
def test_a_counter_of_unknown_name_is_a_feature_if_the_target_follows_it(save, effect, features):
    flats = FLATS.assign(Wohnung=COUNTING, price=FLATS["price"] + effect * np.array(COUNTING))
    data = read_dataset(save(text_of([flats[["Wohnung", *NUMBERS]]])), "price")
    assert data.features == [*features, "rooms", "size"]
    assert "row number" in data.notes[-1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1.5,980\n2.5,1.215\n3.5,2.705\n", "980 stands beside 1.215"),
        ("x;y\n1,5;980\n2,5;450,000\n3,5;12,500\n", "may mark thousands"),
        ("x,y,\n1,1,210\n2,2,890\n3,4,705\n", "row 2, column y: 1,210"),
        ("x,y,z\n850,70\n1,200,95\n900,75\n", "row 3, column x: 1,200"),
        ("x,y,z\n1,850,5\n2,900\n3,1,210\n4,700\n5,990,8\n6,640\n", "row 4, column y: 1,210"),
        ("x,y,z\n1,$1,210\n2,$2,050\n", r"\$1,210"),
        ('x,y,town\n1,2,Oslo\n2,3,"\n3,5,"\n4,6,Rome\n', "row 3: a ditto mark"),
        ('a,b,x,y,z\nu,v,1,2,3\n",",2,3,4\nu,w,3,5,6\n', "row 3: a ditto mark"),
        ("x,y\n1,2\n2,3\ny,x\n5,3\n6,4\n", "row 4: a second header puts y under x"),
        ('town,x,y\nOslo,1,2\n",2,3\nRome,3,5\n', "ditto mark"),
    ],
)
def test_cells_that_would_be_misread(save, text, cause):
    with pytest.raises(UsageError, match=cause):
        read_dataset(save(text), "y")


@pytest.mark.parametrize(
    ("last", "cause"), [("9,1.215\n", "stands beside 1.215"), ("9,1,215\n", "1,215 looks like")]
)
def test_one_such_cell_far_down(save, monkeypatch, last, cause):
    monkeypatch.setattr(layout, "HEAD_LENGTH", 40)
    monkeypatch.setattr(cells, "SAMPLE_CELLS", 12)
    with pytest.raises(UsageError, match=cause):
        read_dataset(save("x,y,z\n" + "1,700\n2,980\n" * 9 + last), "y")


@pytest.mark.parametrize(
    ("text", "y"),
    [
        ("x,y\n1,2\n2,1.234\n3,3.456\n", [2, 1.234, 3.456]),
        ("x,y\n1,980\n2,1.215\n3,0.5\n", [980, 1.215, 0.5]),
        ("x,y\n1,210\n2,890\n3,705\n", [210, 890, 705]),
        ("y,x,id\n2,818,7\n5,340,\n90,512,\n400,207,\n60,130,\n", [2, 5, 90, 400, 60]),
        ("y,x,notes\n1,210,\n2,890,new\n3,705,\n", [1, 2, 3]),
        ('x,y,at\n1,2,"12 High St,\nFlat 3, Leeds"\n2,3,"5"" pipe"\n', [2, 3]),
    ],
)
def test_cells_that_only_look_like_those(save, text, y):
    assert read_dataset(save(text), "y").y.tolist() == y


def test_names_that_differ_only_in_letter_case(save):
    table = save(text_of([FLATS.assign(Price=FLATS["price"] / 1000)]))
    with pytest.raises(UsageError, match="'price' and 'Price' differ only in letter case"):
        read_dataset(table, "price")
    assert read_dataset(table, "Price", ["size"]).y[0] == 1.2105
    assert read_dataset(save("t,T\n1,2\n2,5\n"), "T").y.tolist() == [2, 5]


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_workbook(tmp_path, decimal):
    flats = FLATS.assign(price=[1.215, 980, *FLATS["price"][2:]], sold=pd.Timestamp("2020-01-31"))
    with pd.ExcelWriter(tmp_path / "flats.xlsx") as book:
        pd.DataFrame({"About": ["Flats sold"]}).to_excel(book, sheet_name="Cover")
        pd.concat([flats, summary("Total", "sum", flats)]).to_excel(
            book, sheet_name="Sales", startrow=2, startcol=1
        )
    data = read_dataset(tmp_path / "flats.xlsx", "price", decimal=decimal)
    assert np.column_stack([data.X, data.y]).tolist() == flats[NUMBERS].to_numpy().tolist()
    assert data.notes[0] == "Read the sheet 'Sales', and not 'Cover'."
    assert "(row 14)" in data.notes[-1]
