"""What a name suggests. Hints order the trials, and settle what values cannot."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")
_GREEK = str.maketrans({"θ": "theta", "α": "alpha", "η": "eta", "β": "beta", "ε": "eps"})


class Hint(Enum):
    """Of a variable or parameter."""

    COST = auto()
    RATE = auto()
    THRESHOLD = auto()
    COUNT = auto()
    PREDICTIONS = auto()
    RESIDUALS = auto()
    FEATURES = auto()
    TARGETS = auto()
    POINTS = auto()
    INTERCEPT = auto()
    SLOPE = auto()
    THETA = auto()
    ROWS = auto()
    COLUMNS = auto()
    OFFSET = auto()
    SPREAD = auto()


class Purpose(Enum):
    """Of a definition."""

    METRIC = auto()
    STOP = auto()
    SCALER = auto()
    SOLVER = auto()
    TRAINER = auto()
    STEP = auto()
    GRADIENT = auto()
    COST = auto()
    MODEL = auto()


PARAMETERS = (Hint.THETA, Hint.SLOPE, Hint.INTERCEPT)
# Each pattern is matched against each word of a name. The first hint that fits one is taken.
_HINTS = {
    Hint.COST: r"costs?|loss(es)?|j|r?mse|sse",
    Hint.RATE: r"al(ph|f)a|lr|eta|rate|learn.*|stepsize",
    Hint.THRESHOLD: r"thresh.*|tol.*|eps.*|precision",
    Hint.COUNT: r".*iter.*|.*epoch.*|steps|rounds",
    Hint.PREDICTIONS: r".*pred.*|.*hat|h|hypothesis",
    Hint.RESIDUALS: r"err.*|resid.*",
    Hint.ROWS: r"samples|rows|examples",
    Hint.COLUMNS: r"cols|columns|dim.*|nfeatures",
    Hint.FEATURES: r"xs?|x(arr|mat|train|data)|features?|inputs?",
    Hint.TARGETS: r"ys?|y(arr|mat|train|data|true)|targets?|labels?|actuals?",
    Hint.POINTS: r"points|data|dataset|df",
    Hint.INTERCEPT: r"d?b|c|bias|intercept",
    Hint.SLOPE: r"d?w|m|k|slope",
    Hint.THETA: r"th?etas?|betas?|params?|parameters|weights?|ws|coef.*",
    Hint.OFFSET: r"mu|means?|offset|mins?|low",
    Hint.SPREAD: r"sigma|std.*|scale|range|maxs?|high",
}
_PURPOSES = {
    Purpose.METRIC: r"abs.*|mae|mape|l1|r2|score|accur.*|huber|entropy|log|plot|draw|show",
    Purpose.STOP: r"stop.*|converge.*",
    Purpose.SCALER: r"zscores?|minmax|normali[sz].*|standardi[sz].*|scale|scaler|scaling",
    Purpose.SOLVER: r"normal|closed|ols|lstsq|analytic.*|solve",
    Purpose.TRAINER: r"de[sc]+[ea]nt|b?gd|train.*|fit|regression|optimi[sz]e",
    Purpose.STEP: r"step|update",
    Purpose.GRADIENT: r"grad.*|deriv.*",
    Purpose.COST: r"cost|loss|j|r?mse|sse|objective",
    Purpose.MODEL: r"predict.*|hypothesis|h|model|forward",
}


def words(name: str) -> list[str]:
    """computeCostMulti → compute, cost, multi."""
    found = re.findall(r"[lr]\d|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.translate(_GREEK))
    return re.sub(r"\b(min|z) (max|scores?)\b", r"\1\2", " ".join(found).lower()).split()


def _first(patterns: dict[T, str], name: str) -> T | None:
    parts = words(name)
    return next((k for k, p in patterns.items() if any(re.fullmatch(p, w) for w in parts)), None)


@lru_cache(maxsize=4096)
def hint(name: str) -> Hint | None:
    counts = words(name)[:1] in (["n"], ["num"]) and _first(_HINTS, name) == Hint.FEATURES
    return Hint.COLUMNS if counts else _first(_HINTS, name)


@lru_cache(maxsize=4096)
def purpose(name: str) -> Purpose | None:
    spelt_out = re.search(r"squared? (err|resid)", " ".join(words(name)))
    return _first(_PURPOSES, name) or (Purpose.COST if spelt_out else None)


def hints_in(name: str) -> set[Hint | None]:
    """Of each of its words: `x_mean` is of the features, and is an offset."""
    return set(map(hint, words(name)))


def names_a_cost(name: str) -> bool:
    """And not one from another step, or a difference of two."""
    other = r"prev.*|old|last|best|min|diff.*|delta|change|grad.*|d[a-z]?|ratio"
    metric = purpose(name) == Purpose.METRIC
    return (
        hint(name) == Hint.COST
        and not metric
        and not any(re.fullmatch(other, w) for w in words(name))
    )


def names_the_past(name: str) -> bool:
    return any(re.match(r"prev|old|last|before|prior", word) for word in words(name))


def names_held_out_data(name: str) -> bool:
    is_held_out = any(re.fullmatch(r"test.*|val.*|new|eval.*|cv|dev", word) for word in words(name))
    return hint(name) in (Hint.FEATURES, Hint.TARGETS) and is_held_out


def names_training_data(name: str) -> bool:
    return hint(name) in (Hint.FEATURES, Hint.TARGETS) and not names_held_out_data(name)


def names_errors(name: str) -> bool:
    """And not their mean, which is a measure of bias."""
    return hint(name) == Hint.RESIDUALS and "mean" not in words(name)


def is_unqualified(name: str) -> bool:
    """`compute_cost` is just the cost, where `baseline_cost` may be anything."""
    filler = r"comp.*|calc.*|get|my|f|fn|func.*|linear|multi|batch"
    filler += r"|root|mean|sum|total|squared?|errors?"
    return all(purpose(word) or re.fullmatch(filler, word) for word in words(name))


def says_which(name: str) -> Hint | None:
    """Whether a name tells the slope from the intercept beyond doubt."""
    said = set(words(name))
    return (
        Hint.SLOPE if "slope" in said else Hint.INTERCEPT if said & {"intercept", "bias"} else None
    )


def names_a_momentum(name: str) -> bool:
    return bool({"momentum", "beta", "gamma"} & {*words(name)})


def names_a_penalty(name: str) -> bool:
    return any(re.fullmatch(r"lam.*|reg.*|penalt.*|l[12]|decay", word) for word in words(name))


def names_a_degree(name: str) -> bool:
    return bool({"degree", "degrees", "deg", "order"} & {*words(name)})


def names_an_inverse(name: str) -> bool:
    """Of a scaling."""
    return any(
        re.fullmatch(r"(de|un)(norm|scal|standard).*", word) for word in words(name)
    ) or words(name) == ["inverse", "transform"]
