import numpy as np
from numpy.testing import assert_allclose

from linreg_data import load_article
from linreg_spec.fitting.article import stand_in
from linreg_spec.fitting.model import hold_out

PRINTED = """11652 13.13249986 12.44090090 6.59238776 16.94375062 61.37684120 6.59171506
348.60040077 410.84618941 423.04210675 660.51356193 545.52867125
329.56288307 395.61491088 407.80958374 649.06939779 530.28364952"""


def assert_reproduced(result):
    assert result.status == 0
    assert [result.out.count(figure) for figure in PRINTED.split()] == [2] * 17


def test_the_stand_ins_give_every_printed_digit(command, tmp_path):
    result = command("article", "--plot", tmp_path / "article.png")
    assert_reproduced(result)
    assert "five stand-in rows" in result.out
    assert (tmp_path / "article.png").read_bytes().startswith(b"\x89PNG")


def test_the_real_rows_give_every_printed_digit(command, datasets):
    result = command("article", datasets / "house_price.csv")
    assert_reproduced(result)
    assert "9,147 rows" in result.out


def test_other_rows_do_not(command, save):
    rows = "".join(f"{i % 3},{i % 2},{40 + 9 * i},{300 + i * i}\n" for i in range(12))
    result = command("article", save(f"rooms,halls,size,price\n{rows}"))
    assert result.status == 1
    assert result.out.startswith("NOT REPRODUCED")


def test_the_stand_ins_have_the_moments_of_the_real_rows(houses):
    def mean_moments(data):
        rows = np.column_stack([np.ones(len(data.y)), data.X, data.y])
        return rows.T @ rows / len(rows)

    article = load_article()
    training, _ = hold_out(houses, article["test_size"], article["split_seed"])
    assert (len(houses.y), len(training.y)) == (article["rows"], article["training_rows"])
    for key, real in ("stand_in", houses), ("training_stand_in", training):
        assert_allclose(mean_moments(stand_in(article, key)), mean_moments(real), rtol=1e-12)
