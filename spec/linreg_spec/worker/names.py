"""What the names of functions, parameters and results usually mean."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from functools import lru_cache

_GREEK = str.maketrans(
    {"θ": "theta", "Θ": "theta", "α": "alpha", "η": "eta", "β": "beta", "ε": "eps", "λ": "lambda"}
)


@lru_cache(maxsize=4096)
def snake(name: str) -> str:
    """computeCostMulti → compute_cost_multi, and theta0 → theta_0."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name.translate(_GREEK))
    return "_".join(words).lower()


def says(name: str, pattern: str) -> bool:
    return re.search(pattern, snake(name)) is not None


def word(choices: str) -> str:
    return f"(^|_)({choices})($|_)"


COST = rf"cost|loss|objective|squared?_?err|err.*squar|{word('j|r?mse|sse|rss|ssr')}"
COST += "|custo$|kosten|perdida|perte"
ERROR = word("err|errors?|erros?|erreur|fehler")
METRIC = rf"abs|percent|score|accur|huber|entropy|{word('mae|mape|r_2|l_1')}"
GRADIENT = (
    r"grad|gard|der[iv]|^der_|partial|jacob|backward|^d_?(j|l|e|f|cost|loss|mse|theta|w|b|m)($|_)"
)
DESCENT = rf"de[sc]+[ea]n[td]|desc|{word('b?gd')}"
TRAINER = rf"{DESCENT}|train|entren|trein|regres|optimi[sz]|minimi[sz]|learn|{word('fit')}"
MODEL = rf"predi|previs|h[iy]pot|model|forward|{word('h|f|hx|line|linear|y_?hat|estimate')}"
SOLVER = rf"normal_?eq|closed|lstsq|least_?sq|analytic|exact|solve|{word('ols|normal')}"
STOP = r"stop|converge"
ZSCORE = r"z_?score|standard"
MINMAX = r"min_?max|max_?min"
SCALER = rf"{ZSCORE}|{MINMAX}|normali[sz]|scal(e|ing)|feature_?norm"
UNDO = r"inverse|undo|^(un|de)_?(norm|scal|standard)|revers|restore"
HARNESS = rf"plot|draw|visual|animat|compar|cross|{word('show|test|main|demo|print|tune|search')}"
DRAFT = word("old|draft|bug(gy)?|wrong|broken|bad|incorrect|faulty|mistake|attempt|tmp|v_?1|unused")
OTHER_MODEL = r"logistic|sigmoid|softmax|perceptron|relu"
DIFFERENCES = r"(numeric|approx|estimat).*(grad|deriv)|(grad|deriv).*(numeric|approx)|finite_?diff"
OTHER_METHOD = (
    rf"{DIFFERENCES}|"
    r"stoch|mini_?batch|momentum|velocity|nesterov|rms_?prop|ada(grad|delta)|newton|ridge|lasso"
    rf"|elastic|regulari[sz]|poly|backtrack|line_?search|weighted|{word('sgd|adam|mbgd|lwr|reg|l_[12]')}"
)
SAMPLING = (
    r"shuffle|data_loader|weight_decay|permutation|^(choice|randint|sample|train_test_split)$"
)
NO_ARRAY = word(
    "model|net|network|optimi[sz]er|criterion|loss|callback|loader|file|filename|path|addr|csv"
)
SWITCH = r"method|solver|algo|mode|optimi[sz]er|gradient|descent|closed|normal_?eq|analytic|gd"

_STATE = (
    "init|initial|start|starting|current|curr|cur|now|in|old|guess|new|final|best|opt|val|value"
)
_DATA = "train|training|test|testing|val|valid|data|batch|values?|vals|arr|array|list|vec|vector"
_DATA += "|mat|matrix|set|norm|normalized|scaled|input|in|points|true|new|poly"


def _affixed(stems: str, affixes: str) -> str:
    return f"^(({affixes})_?)*({stems})(_?({affixes}))*$"


_THETA = "th?etas?|thetha|betas?|params?|parameters?|coeffs|coefficients"
_WEIGHTS = "w|ws|weights?|wts?|coeff?s?|coefficient"
_CALLBACK = "_?(f|fn|fun|func|function)$"

# The first pattern that a name fits gives its meaning.
_MEANINGS = {
    "ignored": r"every|interval|no_change|patience|freq|print|verbos|plot|^(log|debug|show)($|_)",
    "cost_function": rf"(cost|loss|error).*{_CALLBACK}|^compute_(cost|loss)",
    "gradient_function": rf"(grad|deriv).*{_CALLBACK}|^compute_grad",
    "model_function": rf"(model|predict|hypoth).*{_CALLBACK}",
    "penalty": r"^l_[12]($|_)|lamb|^lam$|^reg|penalt|momentum|decay|reduction|anneal",
    "batch": r"batch_?size",
    "alpha": rf"learn.*rat|step_?(size|len)|{word('lr|l_?rate|eta|rate|tasa|taxa|taux')}",
    "threshold": rf"thresh|precision|converg|^stop|^min_(delta|change)|{word('[ar]?tol[a-z]*')}",
    "max_iterations": rf"iter|epo[ck]|{word('steps|loops|rounds|cycles|itrs?|its|times')}",
    "predictions": r"pred|hat|^y_?(est|fit|calc)",
    "grad_b": r"^(d_?[jl]?_?d?|grad(ient)?_)(b|c|bias|intercept)$|^(b|bias)_grad",
    "grad": r"grad|deriv|^(d_?[jl]?_?d?)(w|m|theta)$",
    "X": _affixed("xs?|x_b|x_bias|x_aug|features?|inputs?|design", _DATA),
    "y": _affixed("ys?|targets?|labels?|actuals?|y_actual|y_real|response|observed", _DATA),
    "b": _affixed("b|bias|intercept|y_intercept|offset", _STATE),
    "w": _affixed(f"{_WEIGHTS}|slope?", f"{_STATE}|vec|vector"),
    "theta": _affixed(_THETA, f"{_STATE}|vec|vector|list|arr|array|values"),
    "numbered": _affixed(r"(th?eta|beta|w|b|t|a|weight)_(\d|zero|one)", _STATE),
    "feature": r"^x_\d$",
    "rows": r"^(n|m|num|no|number|total)_?(of_?)?(samples?|rows|examples|points|obs|data|train)",
    "size": r"^(n|num|no|number)_?(of_)?(input|val|elem|item)",
    "columns": r"^(n|num|no|number)_?(of_?)?(feat|col|var|param|dim)|^(in(put)?_)?dim|^in_fea",
    "seed": r"seed|random_state",
}

# These fill a gap only: `alpha` beside `learning_rate` is a penalty, `data` beside `y` is X.
_FALLBACKS = (
    ("alpha", r"al(ph|f|p)a"),
    ("X", r"^x_[a-z]+$|^[a-z]+_x$"),
    ("y", r"^(t|outputs?|prices?|truth|expected|y_?[a-z]|y_[a-z]+|[a-z]+_y)$"),
    ("points", _affixed("points|pts|data|data_?set|df|samples|rows|examples", "train|training")),
    ("predictions", r"^(h|hx|hypothesis|outputs?|out|estimates?)$"),
    ("grad", r"^g$"),
    ("max_iterations", r"^((max_|n_|num_)?(step|loop|count|cnt|it|repeat)|limit)$"),
    ("alpha", r"^(l|gamma|step)$"),
    ("threshold", rf"{word('eps|epsilon|ep|delta|e')}"),
)
_SPELLINGS = {"learning_rate": "alpha", "iterations": "max_iterations", "tolerance": "threshold"}
_TWINS = {"xy": ("X", "y"), **dict.fromkeys(["wb", "mb", "mc"], ("w", "b"))}
_SLOPE = _affixed("m|k|a|slope", _STATE)


def meaning(name: str) -> str | None:
    found = next((key for key, pattern in _MEANINGS.items() if says(name, pattern)), None)
    near = difflib.get_close_matches(snake(name), _SPELLINGS, 1, 0.8) if found is None else []
    return _SPELLINGS[near[0]] if near else found


def meanings(names: Iterable[str]) -> dict[str, str]:
    """The meaning of each name that has one, among the others: `m` beside `b` is a slope."""
    names = list(names)
    found = {name: known for name in names if (known := meaning(name))}

    def having(known: str) -> list[str]:
        return [name for name in names if found.get(name) == known]

    def free(pattern: str) -> list[str]:
        return [name for name in names if name not in found and says(name, pattern)]

    def fill(known: str, pattern: str) -> None:
        if not having(known):
            found.update(dict.fromkeys(free(pattern)[:1], known))

    for letters, pair in _TWINS.items():
        if not any(map(having, [*pair, "theta"] if "w" in pair else pair)):
            twins = _twins(
                [name for name in names if found.get(name) in (None, "predictions")], letters
            )
            found.update(zip(twins, pair))
    numbered = sorted(having("numbered"), key=number)
    if len(numbered) == 1 and not having("w") + having("b") + having("theta"):
        found[numbered[0]] = "theta"
    elif numbered:
        found.update({name: "w" if number(name) else "b" for name in numbered})
        if not having("b"):
            found[numbered[0]] = "b"
    if not having("b") and (having("w") or free(_SLOPE)):
        fill("b", _affixed("c", _STATE))
    if having("b") and not having("theta"):
        fill("w", _affixed("k|a", _STATE))
        fill("w", _SLOPE)
    for known, pattern in _FALLBACKS:
        fill(known, pattern)
    if not having("w"):
        fill("theta", "^(?!sample|class).*(theta|weight)")
    if having("y") and not having("X"):
        found.update(dict.fromkeys(having("points"), "X"))
    if not having("w") and not having("theta"):
        found.update(dict.fromkeys(having("b"), "theta"))
    if not having("b") and len(having("w")) == 1:
        found.update(dict.fromkeys(having("w"), "theta"))
    fill("rows", r"^(m|size|length)$")
    fill("columns", r"^d$")
    fill("rows" if having("columns") else "columns" if having("rows") else "size", r"^n$")
    return found


def _twins(names: list[str], letters: str) -> list[str]:
    """Such as `xvect` and `yvect`, or `my_w` and `my_b`: alike but for the telling letter."""
    lower = {name.lower(): name for name in names}
    for name in lower:
        other = re.sub(f"^{letters[0]}|(?<=_){letters[0]}$", letters[1], name, count=1)
        if other != name and other in lower:
            return [lower[name], lower[other]]
    return []


def number(name: str) -> int:
    digits = re.findall(r"\d", snake(name).replace("zero", "0").replace("one", "1"))
    return int(digits[-1]) if digits else 0


def coefficient(name: str) -> str | None:
    """Whether a result such as `dj_db` or `new_m` is the intercept ("b") or a slope ("w")."""
    if says(name, word(r"\d|zero|one")):
        return "w" if number(name) else "b"
    if says(name, rf"bias|intercept|{word('d?[bc]s?')}"):
        return "b"
    return "w" if says(name, rf"slope|weight|coef|{word('d?[wmka]s?')}") else None


def names_one_slope(name: str) -> bool:
    return says(name, f"{_SLOPE}|^m_") or meaning(name) == "numbered"
