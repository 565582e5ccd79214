"""Read a scaler's result: the scaled features, and the offset and scale if it gives them."""

from __future__ import annotations

import numpy as np

from . import names
from .calling import Call
from .faults import nothing_in
from .parts import numbers, parts
from .wire import Message


def read_scaled(call: Call, reads: Message) -> Message:
    (m, n), role = call.args["X"].shape, call.offer.role
    X = next(value for slot, value in call.values.items() if slot.meaning == "X")
    result = call.result
    if call.offer.definition.method == "fit":
        result = call.instance.transform(X)
    found = parts(result, call.offer.definition.returns)
    if "scaled" not in reads:
        reads["scaled"] = next((k for k, p in found.items() if p.values.size >= m * n), None)
        stats = [k for k, p in found.items() if k != reads["scaled"] and p.values.size in (1, n)]
        spread_first = stats and names.says(found[stats[0]].name, "std|sigma|scale|range|max|dev")
        reads["statistics"] = (
            (stats[1::-1] if spread_first else stats[:2]) if len(stats) > 1 else []
        )
    scaled = found[reads["scaled"]].values if reads["scaled"] in found else numbers(X)
    if scaled.shape == (m, n + 1) and np.all(scaled[:, 0] == 1):
        scaled = scaled[:, 1:]
    if reads["scaled"] is None and np.array_equal(scaled.ravel(), call.args["X"].ravel()):
        raise nothing_in(call.result)
    answer = {"scaled": scaled}
    if reads["statistics"]:
        offset, scale = (found[key] for key in reads["statistics"])
        if "ends" not in reads:
            greatest = np.array_equal(scale.values.ravel(), call.args["X"].max(axis=0))
            reads["ends"] = greatest and not names.says(scale.name, "scale|range|span")
        ends = role == "minmax" and reads["ends"]
        answer["offset"] = offset.values.ravel()
        answer["scale"] = scale.values.ravel() - ends * offset.values.ravel()
        if names.says(scale.name, names.word("var|variances?")):
            answer["scale"] = np.sqrt(answer["scale"])
    return answer
