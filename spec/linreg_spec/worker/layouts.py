"""The ways in which code may want its arrays, and how ours are put into each."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from itertools import product
from typing import Any

import numpy as np

from . import names
from .offers import Offer
from .slots import held
from .standins import OldArray, OldMatrix
from .wire import SCALERS

FLAT = "flat arrays"
# Each form gives the container, the shape of θ and the shape of y.
FORMS = {
    FLAT: ("array", "flat", "flat"),
    "θ and y as columns": ("array", "column", "column"),
    "θ as a row, y as a column": ("array", "row", "column"),
    "θ as a row": ("array", "row", "flat"),
    "θ as a column": ("array", "column", "flat"),
    "y as a column": ("array", "flat", "column"),
    "θ and y as rows": ("array", "row", "row"),
    "np.matrix, θ as a column": ("matrix", "column", "column"),
    "np.matrix, θ as a row": ("matrix", "row", "column"),
    "np.matrix, y as a row": ("matrix", "column", "row"),
    "lists": ("list", "flat", "flat"),
    "a DataFrame and a Series": ("pandas", "flat", "flat"),
    "DataFrames": ("pandas", "flat", "column"),
    "DataFrames, θ as a column": ("pandas", "column", "column"),
    "DataFrames, θ as a row": ("pandas", "row", "column"),
    "a list of dicts": ("records", "flat", "flat"),
    "tensors": ("torch", "flat", "flat"),
    "tensors, θ and y as columns": ("torch", "column", "column"),
    "tensors, θ as a row": ("torch", "row", "column"),
    "a sample in each column": ("transposed", "flat", "flat"),
    "a sample in each column, θ as a column": ("transposed", "column", "row"),
    "a sample in each column, θ as a row": ("transposed", "row", "row"),
}
INTERCEPTS = {
    "caller": "X as given",
    "first": "it adds the intercept",
    "last": "it adds the intercept, last",
    "caller-last": "the column of ones last",
    "apart": "the intercept apart",
    "skips": "it skips a first column of ones",
}


@dataclass(frozen=True)
class Layout:
    form: str = FLAT
    intercept: str = "caller"
    single: bool = False
    """One feature, as a vector, with a scalar slope."""
    swapped: bool = False
    """Where names such as `a, b` do not tell the slope from the intercept: the second reading."""
    size: str = "rows"
    """What a count called `n` counts: rows, columns, or columns but for the ones."""
    old_arrays: bool = False
    labels: Sequence[str] = ()
    """The column names that the code looks up in a DataFrame, the target's last."""

    def __str__(self) -> str:
        words = [self.form, INTERCEPTS[self.intercept], *["one feature as a vector"] * self.single]
        return "; ".join(words)

    def matrix(self, X: Any) -> Any:
        container, _, target = FORMS[self.form]
        if self.intercept == "caller-last":
            X = np.roll(X, -1, axis=1)
        elif self.intercept == "skips":
            X = np.column_stack([np.ones(len(X), X.dtype), X])
        elif self.intercept != "caller":
            X = X[:, 1:]
        if self.single:
            return self.vector(X[:, 0], target)
        return self._labelled(
            self._contain(X.T if container == "transposed" else X), self.labels[:-1]
        )

    def targets(self, y: Any) -> Any:
        return self._labelled(self.vector(y, FORMS[self.form][2]), self.labels[-1:])

    def table(self, X: Any, y: Any) -> Any:
        table = np.column_stack([X[:, self.intercept != "caller" :], y])
        if FORMS[self.form][0] == "records":
            return [dict(zip(self.labels, row)) for row in table.tolist()]
        return self._labelled(self._contain(table), self.labels)

    def _labelled(self, frame: Any, labels: Sequence[str]) -> Any:
        if labels and frame.ndim == 2:
            frame.columns = [*frame.columns[: -len(labels)], *labels][-frame.shape[1] :]
        return frame

    def parameters(self, theta: Any) -> Any:
        theta = np.roll(theta, -1) if self.intercept.endswith("last") else theta
        return self.slopes(theta)

    def slopes(self, w: Any) -> Any:
        container, shape, _ = FORMS[self.form]
        if self.single and len(w) == 1:
            return self.scalar(w[0])
        if container == "pandas":
            return Layout().vector(w, shape)
        vector = self.vector(w, shape)
        return vector.requires_grad_() if container == "torch" else vector

    def scalar(self, value: Any) -> Any:
        if FORMS[self.form][0] == "torch":
            return self._contain(np.array([value])).requires_grad_()
        return value if value.dtype == np.float32 else value.item()

    def vector(self, values: Any, shape: str) -> Any:
        return self._contain(values.reshape({"flat": -1, "column": (-1, 1), "row": (1, -1)}[shape]))

    def _contain(self, values: Any) -> Any:
        container, values = FORMS[self.form][0], np.array(values, order="C")
        if container == "list":
            return values.tolist()
        if container == "matrix":
            return np.asmatrix(values).view(OldMatrix if self.old_arrays else np.matrix)
        if container == "pandas":
            pandas = import_module("pandas")
            return pandas.DataFrame(values) if values.ndim == 2 else pandas.Series(values)
        if container == "torch":
            torch = import_module("torch")
            return torch.tensor(values, dtype=torch.get_default_dtype())
        return values.view(OldArray) if self.old_arrays else values


def layouts(offer: Offer) -> Iterator[Layout]:
    """Every layout that the signature allows, the likeliest first."""
    has = held(offer.slots)
    if offer.role == "should_stop":
        yield Layout()
        return
    if has & {"b", "grad_b"} or offer.partner or keys_of_theta(offer):
        intercepts = ["apart"]
    elif offer.role in SCALERS and not offer.exact:
        intercepts = ["caller", "skips"]
    elif offer.role in SCALERS or not has & {"X", "points", "feature"}:
        intercepts = ["caller"]
    elif offer.definition.is_class or "points" in has:
        intercepts = ["first", "caller", "last", "caller-last"]
    else:
        intercepts = ["caller", "first", "last", "caller-last"]
    sizes = ["rows", "columns", "features"] if "size" in has else ["rows"]
    sizes = ["columns", "features"] if "columns" in has else sizes
    swaps = [False, True] if _order_is_open(offer) else [False]
    # A lone feature with no intercept would hide `*` written for a matrix product.
    plain = not (offer.exact or offer.definition.for_matrices)
    lone = offer.is_for_one_weight or (plain and bool(offer.names("theta")))
    for single, swapped, size, form, intercept in product(
        [False, True], swaps, sizes, _forms(offer), intercepts
    ):
        if single and (FORMS[form][0] == "transposed" or intercept in ("caller-last", "skips")):
            continue
        if single and intercept == "caller" and not (lone or offer.role in SCALERS):
            continue
        for labels in _labels(offer) if FORMS[form][0] in ("pandas", "records") else [[]]:
            yield Layout(form, intercept, single, swapped, size, labels=labels)


def keys_of_theta(offer: Offer) -> dict[str, str]:
    """For θ in a dict: which key is the intercept's, and which the slopes'."""
    keys = [key for owner, key in offer.definition.lookups if owner in offer.names("theta")]
    found = {key: kind for key in keys if (kind := names.coefficient(key))}
    return found if sorted(found.values()) == ["b", "w"] else {}


def columns_looked_up(offer: Offer) -> list[tuple[str, str]]:
    return [
        pair
        for pair in offer.definition.lookups
        if not names.coefficient(pair[1]) or not keys_of_theta(offer)
    ]


def _labels(offer: Offer) -> list[list[str]]:
    """The target's column is the one that is looked up in y, or else any of a table's."""
    looked_up = columns_looked_up(offer)
    targets = [label for owner, label in looked_up if owner in offer.names("y")][:1]
    labels = list(dict.fromkeys(label for _, label in looked_up if label not in targets))
    if "points" not in held(offer.slots):
        return [[*labels, *(targets or ["y"])]] if labels or targets else [[]]
    return [
        [*(other for other in labels if other != label), label] for label in labels[::-1][:4]
    ] or [[]]


def _forms(offer: Offer) -> list[str]:
    usable = ["torch"] * (offer.definition.imports("torch") and "torch" in sys.modules) + [
        "array",
        "list",
    ]
    if offer.role not in SCALERS:
        usable += ["matrix"] + ["transposed"] * (not offer.exact)
    # A DataFrame's own mean is by column, which would hide a mean of the whole matrix.
    frames = offer.definition.mentions(
        "^(i?loc|values|columns|to_numpy|apply|iterrows|itertuples)$"
    )
    named = any(names.says(name, "^df|frame") for name in offer.names("X", "points"))
    if frames or named or columns_looked_up(offer) or offer.definition.imports("pandas"):
        usable += ["pandas"] * (not offer.exact and find_spec("pandas") is not None)
    usable += ["records"] * bool(offer.names("points") and columns_looked_up(offer))
    forms = [form for container in usable for form in FORMS if FORMS[form][0] == container]
    if offer.role in SCALERS:
        return [form for form in forms if FORMS[form][1:] == ("flat", "flat")]
    return forms


def _order_is_open(offer: Offer) -> bool:
    """Names fix the order of a pair. Trying both orders would pass code that swaps them."""
    returned = offer.definition.returns
    pair = (
        [name for name in returned if isinstance(name, str)] if isinstance(returned, list) else []
    )
    if any(names.says(name, names.word("d?a")) for name in offer.names("w") + pair):
        return True
    told = {names.coefficient(name) for name in pair} - {None}
    apart = "b" in held(offer.slots) and offer.role not in ("cost", "model")
    return not told and (apart or (len(pair) > 1 and not offer.names("theta")))
