"""The article's figures beside the reproduced ones."""

from rich.console import Console

from linreg_spec.fitting.advice import explain_run
from linreg_spec.fitting.article import PRINTED_DECIMALS, Reproduction
from linreg_spec.fitting.phrases import counted
from linreg_spec.reports.console import say
from linreg_spec.reports.fit import figure_table


def print_article(console: Console, result: Reproduction) -> None:
    descent = result.descent
    if result.matches:
        say(console, "REPRODUCED: every published figure, to its last digit", style="bold green")
    else:
        say(console, "NOT REPRODUCED: the figures marked ≠ differ", style="bold red")
    if result.source is None:
        say(
            console,
            "Computed from five stand-in rows with the same moments as the article's flats.",
            "To use the real rows, give the path of house_price.csv.",
        )
    else:
        rows = counted(len(descent.data.y), "row")
        say(console, f"Computed from {rows} of {result.source}.", *descent.data.notes)

    table = figure_table("", "published", "reproduced", "least squares")
    for title, figures in result.figures.items():
        table.add_row(title, style="bold")
        for figure in figures:
            table.add_row(
                f"  {figure.name}",
                _printed(figure.published),
                ("≠ " if figure.differs else "") + _printed(figure.reproduced),
                _printed(figure.least_squares),
            )
        table.add_section()
    console.print()
    console.print(table)

    line = result.with_intercept.best_line
    terms = "".join(
        f" {'-' if slope < 0 else '+'} {_printed(abs(slope))} {name}"
        for slope, name in zip(line.slopes, descent.data.features, strict=True)
    )
    say(
        console,
        "",
        f"Predictions are for flats given as {', '.join(descent.data.features)}.",
        "The last column is where the article's descent is heading: all rows, no intercept.",
        *explain_run(descent)[:1],
        "scikit-learn gets three quarters of the rows, and an intercept.",
        "Least squares on all rows, with an intercept:",
        f"  {descent.data.target} = {_printed(line.intercept)}{terms}",
    )


def _printed(value: float | None) -> str:
    if value is None:
        return ""
    return str(value) if isinstance(value, int) else f"{value:.{PRINTED_DECIMALS}f}"
