"""The catalogue gives its examples in Python. This says them in the language of the file."""

import re

from linreg_spec.drivers.languages import JavaScript, Language, Octave, R
from linreg_spec.results import Report

_COLUMNS = (Octave, R, JavaScript)
_PHRASES = {
    "X @ theta": ("X * theta", "X %*% theta", "the sum of row[j] * theta[j] for each row"),
    "theta @ X": ("theta' * X", "theta %*% X", "X[j][i] * theta[j]"),
    "X.T @ residual": ("X' * residual", "t(X) %*% residual", "the sum of residual[i] * X[i][j]"),
    "r @ r": ("r' * r", "sum(r^2)", "the sum of r[i] ** 2"),
    "`*` stands": ("`.*` stands", "`*` stands", "`*` stands"),
    "On arrays `*`": ("`.*`", "`*`", "It"),
    "len(theta)": ("length(theta)", "length(theta)", "theta.length"),
    "len(y)": ("length(y)", "length(y)", "y.length"),
    "X.shape[0]": ("size(X, 1)", "nrow(X)", "X.length"),
    "X.shape[1]": ("size(X, 2)", "ncol(X)", "X[0].length"),
    "m, n = X.shape": ("[m, n] = size(X)", "dim(X)", "X.length, X[0].length"),
    "X.size": ("numel(X)", "length(X)", "X.flat().length"),
    "np.sum(r)**2": ("sum(r)^2", "sum(r)^2", "sum(r) ** 2"),
    "np.linalg.norm": ("norm", "norm", "Math.hypot"),
    "np.sign": ("sign", "sign", "Math.sign"),
    "np.mean": ("mean", "mean", "mean"),
    "`np.sum` with no axis": ("A second `sum`", "`sum` of a matrix", "One total"),
    "** 2, not * 2": (".^ 2, not * 2", "^ 2, not * 2", "** 2, not * 2"),
    "The formula counts rows from 1, and Python from 0.": (
        "Its loop starts at row 2.",
        "Its loop starts at row 2.",
        "The formula counts rows from 1, and JavaScript from 0.",
    ),
    "at row 0": ("at row 1", "at row 1", "at row 0"),
    "range(m - 1)": ("1:m-1", "1:(m - 1)", "i < m - 1"),
    "range(m)": ("1:m", "seq_len(m)", "0 <= i < m"),
    "range(1, count)": ("1:count-1", "2:count", "i = 1; i < count"),
    "range(count + 1)": ("0:count", "0:count", "i = 0; i <= count"),
    "while i <= count": ("while i <= count", "while (i <= count)", "while (i <= count)"),
    "range(count)": ("1:count", "seq_len(count)", "0 <= i < count"),
    "m // block": ("floor(m / block)", "m %/% block", "Math.floor(m / block)"),
    "is indented into": ("is inside",) * 3,
    "`=` in place of `+=`": (
        "`s = x` for `s = s + x`",
        "`s <- x` for `s <- s + x`",
        "`=` for `+=`",
    ),
    "with +=": ("with s = s + x", "with s <- s + x", "with +="),
    "-=, not =-": ("theta = theta - …", "theta <- theta - …", "-=, not =-"),
    " `temp = theta` is no copy.": ("", "", " `temp = theta` is no copy."),
    "0 <= before - after < threshold": ("after <= before && before - after < threshold",) * 3,
    "rows only: axis=0": (
        "rows only: sum(…, 1)",
        "rows only: colSums(…)",
        "rows, for each j apart",
    ),
    "columns: axis=0": ("columns: mean(X, 1)", "columns: apply(X, 2, …)", "columns"),
    "with axis=0": ("down each column",) * 3,
    "`axis=1`": ("Dimension 2", "`apply(X, 1, …)`", "Going along a row"),
    "With no axis,": ("Taken over X(:),", "Taken over all of X,", "Taken over all of X,"),
    ", as in `MSELoss`": ("",) * 3,
    ", as a missing `zero_grad` does": ("",) * 3,
    "An m×1 array less a flat one": ("A column less a row",) * 3,
    "A default argument such as `costs=[]` is made once, and so is a class attribute.": (
        "It is kept in a variable that outlasts the call.",
    )
    * 3,
}
_ANY = re.compile("|".join(map(re.escape, sorted(_PHRASES, key=len, reverse=True))))


def spoken(text: str, language: Language) -> str:
    return _ANY.sub(lambda found: _PHRASES[found[0]][_COLUMNS.index(type(language))], text)


def reword(report: Report, language: Language) -> None:
    for said in (failure.diagnosis for law in report.laws for failure in law.failures):
        texts = (spoken(text, language) for text in (said.summary, said.explanation, said.fix))
        said.summary, said.explanation, said.fix = texts
    report.summary = spoken(report.summary, language)
