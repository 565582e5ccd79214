"""The tutorial that this project specifies: its settings, its printed figures and its errors."""

import json
from importlib.resources import files
from typing import Any


def load_article() -> dict[str, Any]:
    """`stand_in` is five rows with the mean moments of the real ones; the target comes last."""
    return dict(json.loads((files("linreg_data") / "article.json").read_text(encoding="utf-8")))


ARTICLE_ERRORS = (
    (
        "It stops far from the optimum",
        r"It ends at $\theta = (13.13, 12.44, 6.59)$, and least squares on the same rows is "
        r"$(10.96, 45.00, 6.25)$. The condition number of $X^\top X / m$ is 69,746, so the cost "
        "falls by less than the threshold of 0.01 a step while most of the way along the flattest "
        "direction is still to go.",
    ),
    (
        "It never stops on divergence",
        "Its loop has no cap, and ends only when the cost falls by a little. Above the largest "
        r"stable rate, $2/L = 1.83 \times 10^{-4}$ on its data, the cost rises until it is not a "
        "number, and the loop runs for ever. Doubling its rate is enough.",
    ),
    (
        "It has no intercept",
        "Its text promises four parameters, but its code adds no column of ones and fits three. "
        "With an intercept, least squares on all rows is "
        r"$-76.79 + (27.91, 76.51, 6.18) \cdot x$.",
    ),
    (
        "Its comparison is unequal",
        "Descent gets all 9,147 rows and no intercept. scikit-learn gets 6,860 of them and an "
        r"intercept, $-71.75$. The two solve different problems, so they would disagree even if "
        "descent had converged.",
    ),
    (
        "Its count is one short",
        "It prints 11,652 iterations and makes 11,653 updates: the step that ends the loop is not "
        "counted, and its cost is not recorded.",
    ),
    (
        "Its threshold depends on the units",
        "The cost is in the square of the target's unit, and the threshold is a fixed 0.01. "
        "With the same prices divided by 10,000, it stops after one update.",
    ),
    (
        "Its scaling advice breaks its code",
        "Z-scored features have mean zero, so without an intercept the predictions have mean zero "
        r"too, and $R^2 = -1.93$. With an intercept and $\alpha = 1/L$, the same stop rule ends "
        r"after 36 updates. Nor do z-scores lie between $-1$ and $1$, as it promises: on its data "
        "they reach 16.9.",
    ),
    (
        "Its picture of several local minima does not apply",
        r"This cost is convex, since its second derivative $X^\top X / m$ has no negative "
        "eigenvalue. With independent columns it has one minimum, and descent at a stable rate "
        "reaches it from every start.",
    ),
    (
        "Its functions broadcast in silence",
        r"They expect $\theta$ and $y$ as columns. Given a flat $y$, NumPy makes "
        r"$X\theta - y$ an $m \times m$ matrix, and the cost is wrong with no error.",
    ),
)
