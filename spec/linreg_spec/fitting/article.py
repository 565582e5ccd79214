"""Do what the article did, and set each result beside the one that it printed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression

from linreg_data import load_article
from linreg_spec.fitting.model import Fitted, Settings, fit_dataset, hold_out
from linreg_spec.fitting.table import Dataset, read_dataset

PRINTED_DECIMALS = 8


@dataclass(frozen=True)
class Figure:
    name: str
    published: float | None
    reproduced: float
    least_squares: float | None = None

    @property
    def differs(self) -> bool:
        if self.published is None:
            return False
        return round(float(self.reproduced), PRINTED_DECIMALS) != self.published


@dataclass(frozen=True)
class Reproduction:
    source: Path | None
    """None for the stand-in rows."""
    descent: Fitted
    with_intercept: Fitted
    figures: dict[str, list[Figure]]

    @property
    def matches(self) -> bool:
        return not any(figure.differs for group in self.figures.values() for figure in group)


def stand_in(article: dict[str, Any], key: str = "stand_in") -> Dataset:
    rows = np.array(article[key])
    return Dataset(rows[:, :-1], rows[:, -1], article["features"], article["target"], notes=[])


def reproduce(source: Path | None) -> Reproduction:
    article = load_article()
    if source is None:
        data, training = stand_in(article), stand_in(article, "training_stand_in")
    else:
        data = read_dataset(source, article["target"], article["features"])
        training, _ = hold_out(data, article["test_size"], article["split_seed"])
    settings = Settings(article["alpha"], article["threshold"], scaling="none", intercept=False)
    descent = fit_dataset(data, settings)
    sklearn = LinearRegression().fit(training.X, training.y)

    published, names = article["published"], article["features"]
    flats = np.array(published["flats"])
    flat_names = [", ".join(f"{value:g}" for value in flat) for flat in flats]
    line, best = descent.line, descent.best_line
    predictions = published["predictions"], line.predict(flats), best.predict(flats)
    figures = {
        "descent": [
            # The article does not count the step that ends its loop.
            Figure("iters", published["iters"], max(descent.descent.steps - 1, 0)),
            *map(Figure, names, published["theta"], line.slopes, best.slopes),
        ],
        "descent predicts": list(map(Figure, flat_names, *predictions)),
        "scikit-learn": [
            Figure("(intercept)", None, sklearn.intercept_),
            *map(Figure, names, published["sklearn_coefficients"], sklearn.coef_),
        ],
        "scikit-learn predicts": list(
            map(Figure, flat_names, published["sklearn_predictions"], sklearn.predict(flats))
        ),
    }
    return Reproduction(source, descent, fit_dataset(data, Settings()), figures)
