import warnings

import pytest
from pytest import approx

from linreg_spec.cli.outputs import check_outputs
from linreg_spec.errors import UsageError
from linreg_spec.fitting.model import Settings, fit_dataset
from linreg_spec.fitting.table import read_dataset
from linreg_spec.reports import fit_plots

# y = 1 + 2a + 3b
TABLE = "a,b,y\n1,1,6\n2,1,8\n3,2,13\n4,5,24\n5,3,20\n6,1,16\n7,4,27\n8,2,23\n"
HOUSE_FEATURES = ("--features", "rooms,halls,size")


def test_the_defaults_give_least_squares_on_the_houses(fit, datasets):
    result = fit(datasets / "house_price.csv", *HOUSE_FEATURES, target="price")
    assert (result.status, result.json["converged"], result.json["rows_used"]) == (0, True, 9147)
    assert result.json["intercept"] == approx(-76.78838188, abs=5e-9)
    assert result.json["coefficients"] == approx(
        {"rooms": 27.91365023, "halls": 76.50600046, "size": 6.18406514}, abs=5e-9
    )


def test_the_articles_settings_give_its_theta_and_are_not_a_fit(fit, datasets):
    settings = ["--alpha", 1e-4, "--threshold", 0.01, "--scale", "none", "--no-intercept"]
    result = fit(datasets / "house_price.csv", *HOUSE_FEATURES, *settings, target="price")
    assert (result.status, result.json["converged"]) == (1, False)
    assert result.json["coefficients"] == approx(
        {"rooms": 13.13249986, "halls": 12.4409009, "size": 6.59238776}, abs=5e-9
    )
    assert f"{result.json['max_stable_alpha']:.3g}" == "0.000183"
    assert "halls: 12.440901 for 45.003154" in result.out


@pytest.mark.parametrize("alpha", [3, 1e300])
def test_a_rate_that_diverges_is_explained_and_predicts_nothing(fit, save, tmp_path, alpha):
    plot = tmp_path / "fit.png"
    result = fit(save(TABLE), "--alpha", alpha, "--predict", save(TABLE, "new.csv"), "--plot", plot)
    assert (result.status, result.json["ending"], result.out) == (1, "diverged", "")
    assert f"must be below {result.json['max_stable_alpha']:.3g}" in result.err


def test_a_run_that_is_cut_short_says_what_it_needs(fit, save):
    result = fit(save(TABLE), "--max-iterations", 3)
    needed = result.json["scalings"]["zscore"]["steps_needed"]
    assert result.status == 1
    assert f"need about {needed} steps (see --max-iterations)" in result.out


def test_a_run_that_cannot_converge_is_not_made(fit, save):
    table = save("a,b,y\n1,1.000001,2\n2,2,5\n3,3.000001,5\n4,4,9\n")
    result = fit(table, "--max-iterations", 10**9)
    assert (result.status, result.json["steps"]) == (1, 10**9)
    assert "it would stop after 1,000,000,000 steps" in result.out
    assert "Nearly collinear: a, b" in result.out


def test_a_column_to_predict_from_is_not_mistaken_for_its_twin(fit, save):
    table = save(TABLE.replace("a,b", "t,T"))
    result = fit(table, "--features", "t", "--predict", save("T\n1\n", "new.csv"))
    assert result.status == 2
    assert "no column 't', and 'T' is another one" in result.err


def test_held_out_rows_are_scored(fit, save):
    report = fit(save(TABLE), "--test-size", 0.25).json
    assert (report["rows_used"], report["rows_held_out"]) == (6, 2)
    assert report["held_out_scores"] == approx({"r2": 1, "rmse": 0})


def test_predictions_keep_every_row_and_keep_text_as_text(fit, save):
    new = save("name;B;a\n=cmd();1;-0,5\nsecond;many;2\n007;2;10\n", "new.csv")
    result = fit(save(TABLE), "--predict", new)
    assert result.out == "name,B,a,predicted_y\n'=cmd(),1,-0.5,3\nsecond,many,2,\n007,2,10,27\n"
    assert "No prediction for 1 row where B is not a number" in result.err


def test_a_row_of_totals_gets_no_prediction(fit, save):
    result = fit(save(TABLE), "--predict", save("name,a,b\nx,1,2\nTotal,1,2\n", "new.csv"))
    assert result.out.splitlines()[1:] == ["x,1,2,9", "Total,1,2,"]
    assert "No prediction for 1 row summing up others, such as 'Total' (row 3)" in result.err


def test_predictions_go_to_a_file(fit, save, tmp_path):
    fit(save(TABLE), "--predict", save("a,b\n1,2\n", "new.csv"), "--output", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "a,b,predicted_y\n1,2,9\n"


def test_names_are_not_markup_escapes_or_mathematics(fit, save, tmp_path):
    table = save(TABLE.replace("a,b", "[/red]\x1b[2J,$\\oops{$") + "1,1,6\n" * 20)
    result = fit(table, "--plot", tmp_path / "fit.svg")
    assert "[/red]\\x1b[2J" in result.out
    assert "\x1b" not in result.out
    assert "$\\oops{$" in (tmp_path / "fit.svg").read_text()


@pytest.mark.parametrize("steps", [1, 6, 30, 150])
def test_the_cost_of_any_run_has_steps_to_read_and_its_least_in_sight(save, steps):
    settings = Settings(alpha=0.05, max_iterations=steps)
    cost = fit_plots.draw(fit_dataset(read_dataset(save(TABLE), "y"), settings)).axes[0]
    (first, last), (low, high) = cost.get_xlim(), cost.get_ylim()
    assert sum(first <= tick <= last for tick in cost.get_xticks()) >= 2
    assert low < -0.02 * high


def test_a_missing_font_is_one_note(fit, save, tmp_path, monkeypatch):
    monkeypatch.setattr(fit_plots, "_installed_chinese_fonts", list)
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        result = fit(save("面积,y\n1,2\n2,5\n"), "--no-intercept", "--plot", tmp_path / "fit.png")
    assert result.out.count("have no font") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--alpha", "nan"], "above 0"),
        (["--test-size", "1"], "between 0 and 1"),
        (["--test-size", "0.99"], "too few rows"),
        (["--features", "a,y"], "is the target"),
        (["--features", "a,A"], "given twice"),
        (["--features", ""], "0 features"),
        (["--plot", "fit.txt"], ".png"),
        (["--output", "out.csv"], "--predict"),
        (["--predict", "absent.csv"], "no file absent.csv"),
    ],
)
def test_bad_options(fit, save, options, message):
    result = fit(save(TABLE), *options)
    assert (result.status, result.json) == (2, None)
    assert message in result.err


def test_no_output_overwrites_an_input(command, save, tmp_path):
    table = save(TABLE)
    (tmp_path / "soft").symlink_to(table)
    (tmp_path / "hard").hardlink_to(table)
    for output in table, tmp_path / "soft", tmp_path / "hard":
        assert "overwrite" in command("fit", table, "--target", "y", "--json", output).err
    assert table.read_text() == TABLE


@pytest.mark.parametrize(
    ("names", "message"),
    [(["a", "./a"], "two outputs"), (["."], "is a folder"), (["absent/a"], "no folder")],
)
def test_outputs_that_cannot_be_written(tmp_path, names, message):
    with pytest.raises(UsageError, match=message):
        check_outputs([None, *(tmp_path / name for name in names)], [])
