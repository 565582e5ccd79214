import math

import pytest

from linreg_spec.errors import UsageError
from linreg_spec.fitting import cells, layout
from linreg_spec.fitting.numbers import read_number
from linreg_spec.fitting.table import read_dataset

CLEAN = "rooms,size,price\n1,40.5,1200.25\n2,-55,2300\n3,70.75,3100.5\n"
SEMICOLONS = CLEAN.replace(",", ";")
SAVED_AS = {
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": "rooms;size;price\n1;40,5;1.200,25\n2;-55;2.300\n3;70,75;3.100,5\n",
    "thousands commas": 'rooms,size,price\n1,40.5,"1,200.25"\n2,-55,"2,300"\n3,70.75,3100.5\n',
    "thousands spaces": SEMICOLONS.replace("2300", "2\u00a0300"),
    "accounting negative": CLEAN.replace("-55", "(55)"),
    "typographic minus": CLEAN.replace("-55", "−５５"),
    "title": f"Flats, by price\n\n{CLEAN}",
    "title that names a column": f"price,in euros\nsource,agent\nyear,last\nby,me\n{CLEAN}",
    "title of two lines": f'"Flats\nof the year",,\n{CLEAN}',
    "separator hint": f"sep=;\n{SEMICOLONS}",
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", " , "),
    "letter case": CLEAN.upper(),
    "units": CLEAN.replace("price\n", "price\n,m2,EUR\n"),
    "dollars": 'rooms,size,price\n1,40.5,"$1,200.25"\n2,-55," $ 2,300 "\n3,70.75,$3100.5\n',
    "euros": "rooms;size;price\n1;40,5;1.200,25 €\n2;-55;2.300,00 €\n3;70,75;3.100,50 €\n",
    "no cents": SEMICOLONS.replace(".", ",").replace("2300", "2.300,– kr"),
    "a currency's code": SEMICOLONS.replace(";1200", ";CHF 1'200").replace(";2300", ";CHF 2'300"),
    "negative money": CLEAN.replace("40.5", "£40.5").replace("-55", "-£55"),
    "negative money in brackets": CLEAN.replace("-55", "($55)"),
    "total": f"{CLEAN}Total,56.25,6600.75\n",
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_every_way_of_saving_gives_the_same_numbers(save, text):
    data = read_dataset(save(text), "price")
    assert data.X.tolist() == [[1, 40.5], [2, -55], [3, 70.75]]
    assert data.y.tolist() == [1200.25, 2300, 3100.5]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_encodings(save, encoding):
    data = read_dataset(save("面积,价格\n50,300\n多,1\n60,350\n", encoding=encoding), "价格")
    assert data.features == ["面积"]
    assert data.y.tolist() == [300, 350]
    assert "Dropped 1 row where 面积 is not a number, such as '多' (row 3)." in data.notes


@pytest.mark.parametrize(
    ("encoding", "header", "town"),
    [
        ("cp1251", "Район;Площадь;Цена", "Центральный"),
        ("cp932", "地区;面積;価格", "さいたま"),
        ("cp949", "지역;면적;가격", "강남구"),
        ("cp1252", "Stadt;Größe;Preis", "München"),
    ],
)
def test_other_scripts_keep_their_names(save, encoding, header, town):
    _, feature, target = header.split(";")
    text = f"{header}\n{town};50;300\n{town};60;350\n"
    assert read_dataset(save(text, encoding=encoding), target).features == [feature]


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1252", "Zimmer;Größe;Preis"),
        ("cp1252", "Pièces;Année;Prix"),
        ("cp1252", "Área;Tamaño;Precio"),
        ("cp1252", "Månad;Rum;Pris"),
        ("cp1252", "age;café;price"),
        ("cp1250", "Piętro;Pokoje;Wartość"),
        ("cp1254", "Yaş;Oda;Satış"),
        ("gbk", "房间;面积;价格"),
        ("utf-16-le", "房间;面积;价格"),
    ],
)
def test_a_few_letters_above_many_numbers_tell_the_encoding(save, encoding, header):
    rows = "".join(f"{i % 7};{i * 37 % 101}.5;{i * i}\r\n" for i in range(100))
    *features, target = header.split(";")
    assert read_dataset(save(f"{header}\r\n{rows}", encoding=encoding), target).features == features


def test_pounds_are_read_whatever_encoding_is_told(save):
    text = "x,y\n1,£137\n2,£250\n3,£391\n"
    assert read_dataset(save(text, encoding="cp1252"), "y").y.tolist() == [137, 250, 391]


def test_the_whole_file_tells_the_encoding(save):
    text = "x,y\n" + "1.0625,2.0625\n" * 20_000 + "多,1\n"
    assert "such as '多'" in read_dataset(save(text), "y").notes[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "a header and no rows"),
        ("x,y\n1,2\n", "1 usable row"),
        ("1,2\n3,4\n", "add a header"),
        ("x y\n1 2\n", "commas, semicolons or tabs"),
        ("x,yy\n1,2\n3,4\n", "Did you mean 'yy'"),
        ("x,y,y\n1,2,3\n4,5,6\n", "2 columns named 'y'"),
        ("x,x,y\n1,2,3\n4,5,6\n", "2 columns named 'x'"),
        ("x,y\na,2\nb,4\n", "no column of numbers.*text such as 'a'"),
        ("x,y\n1,2\n3,5,4\n", "row 3: more cells"),
        ("x,y\n1,5,2,5\n3,4\n", "more cells"),
        ('x,y\n1,2\n"3,4\n', "unclosed quote"),
        ("x;y\n1.234;2\n3;4\n", "row 2, column x: '1.234' may be 1.234 or 1234"),
        ('x,y\n1,2\n"1,234",4\n', "row 3, column x: '1,234' may be 1234 or 1.234"),
        ("x;y\n1,5;2,5\n3.5;4\n", "'3.5' has a decimal point"),
        ("PK\x03\x04" + "\x00\x01\x02" * 50, "not a workbook"),
        ("\x00\x01\x02" * 50, "not a text file"),
        ("x,y\n1,$2\n3,€4\n5,$6\n", r"row 3, column y: '€4' is not in \$"),
    ],
)
def test_bad_tables_get_a_message_that_names_the_cause(save, text, message):
    with pytest.raises(UsageError, match=message):
        read_dataset(save(text), "y")


@pytest.mark.parametrize(("decimal", "value"), [(".", 1.234), (",", 1234)])
def test_the_decimal_mark_can_be_given(save, decimal, value):
    assert read_dataset(save("x;y\n1.234;2\n3;4\n"), "y", decimal=decimal).X[0, 0] == value


@pytest.mark.parametrize(
    "cell", ["10²", "1_000", "1,2,3", "12 34", "5%", "-", "nan", "(-5)", "1-2"]
)
def test_what_only_looks_like_a_number_is_not_one(cell):
    assert math.isnan(read_number(cell, "."))


def test_leading_zeros_cost_no_digits(save):
    data = read_dataset(save("x,y\n0.00000000000000000123,2\n3,4\n"), "y")
    assert data.X[0, 0] == 1.23e-18


def test_nothing_is_left_out_without_a_word(save):
    text = ",x,city,rare,y\n0,1,Oslo,,2\n1,,Rome,,3\n\n2,inf,Bern,7,4\n3,4,Riga,,n/a\n"
    data = read_dataset(save(text + "4,5,Kyiv,,6\n5,6,Baku,,8\n"), "y")
    assert data.rows_dropped == 3
    assert data.notes == [
        "Took as features x.",
        "Left out a column with no name, city (text such as 'Oslo'), rare (empty in 5 rows).",
        "Dropped 1 row where x is not a number, such as 'inf' (row 5).",
        "Dropped 1 row where x is empty (row 3).",
        "Dropped 1 row where y is not a number, such as 'n/a' (row 6).",
    ]


def test_an_unlabelled_total_is_dropped_and_a_chance_sum_is_kept(save):
    assert len(read_dataset(save("x,y\n1,2\n2,5\n3,6\n4,9\n10,22\n"), "y").y) == 4
    assert len(read_dataset(save("state,x,y\ngood,1,2\nAverage,2,5\n"), "y").y) == 2
    assert len(read_dataset(save("x,y\n1,2\n2,4\n3,6\n"), "y").y) == 3


def test_faults_are_found_in_every_block(save, monkeypatch):
    monkeypatch.setattr(cells, "BLOCK_CELLS", 4)
    monkeypatch.setattr(cells, "SAMPLE_CELLS", 4)
    start = "x;y\n1;2\n3;4\n"
    assert read_dataset(save(f"{start}5,5;6\n"), "y").X[-1, 0] == 5.5
    with pytest.raises(UsageError, match="row 4: more cells"):
        read_dataset(save(f"{start}5;6;7\n"), "y")
    with pytest.raises(UsageError, match=r"row 4, column x: '1\.234' may be"):
        read_dataset(save(f"{start}1.234;6\n"), "y")


@pytest.mark.parametrize(
    ("module", "limit"), [(layout, "MAX_BYTES"), (layout, "MAX_COLUMNS"), (layout, "MAX_CELLS")]
)
def test_limits(save, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(UsageError, match="the limit of"):
        read_dataset(save(CLEAN), "price")


def test_the_house_file_loses_its_rows_of_many(houses):
    assert (len(houses.y), houses.rows_dropped) == (9147, 31)
    assert all("'多'" in note for note in houses.notes)
