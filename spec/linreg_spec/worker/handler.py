"""Answer the protocol's requests for a Python candidate."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import numpy as np

from . import faults
from .calling import Call
from .isolation import Output, quietly, reseed
from .layouts import Layout
from .loading import Importer, Loaded
from .offers import Offer
from .parts import numbers, parts, repeated_arrays
from .reading import read
from .script import DEFINITIONS
from .standins import Unavailable
from .survey import summary, survey
from .wire import PROTOCOL, Message

MOST_NUMBERS = 2_000_000
_ARRAYS = ("theta", "grad", "X", "y", "X_new")


class Handler:
    """With no `target`, the greeting names the file or module to load."""

    def __init__(self, target: Any = None, pins: Message | None = None) -> None:
        self._target, self._pins = target, pins or {}
        self._loaded = Loaded()
        self._offers: list[Offer] = []
        self._given: dict[str, Any] = {}
        self._earlier: tuple[Any, Any] | None = None

    def answer(self, request: Message) -> Message:
        with quietly() as output:
            reply = (
                self._greet(request) if request["call"] == "hello" else self._call(request, output)
            )
        return {"id": request["id"], **reply}

    def _greet(self, request: Message) -> Message:
        load, loaded = request["load"], self._loaded
        self._given = load["arguments"]
        try:
            if load.get("module"):
                importer = Importer(load["sources"], load["roots"], loaded)
                self._target = importer.load(load["module"], load["path"])
            pins = {**load["roles"], **self._pins}
            self._offers = survey(self._target, pins, self._given, loaded, load.get("only"))
            offered = [summary(offer) for offer in self._offers]
        except (Exception, SystemExit, Unavailable) as error:
            known = isinstance(error, (faults.Misfit, Unavailable, ModuleNotFoundError))
            return {"error": str(error) if known else f"{type(error).__name__}: {error}"}
        script = loaded.scripts.get(load.get("path") or "")
        greeting = {
            "protocol": PROTOCOL,
            "offers": offered,
            "assumptions": loaded.assumptions,
            "broken": loaded.broken,
            "given": [
                slot.name for o in self._offers for slot in o.slots if slot.meaning == "given"
            ],
            "defines": not script or any(isinstance(s, DEFINITIONS) for s in script.statements),
            "descent_line": script.descent_line if script and not load.get("only") else None,
        }
        return {"result": greeting}

    def _call(self, request: Message, output: Output) -> Message:
        via = request["via"]
        offer, layout = self._offers[via["offer"]], Layout(**via["layout"])
        args = {key: _decoded(key, value, request) for key, value in request["args"].items()}
        if request["call"] == "show":
            return {"result": Call(offer, layout, args, self._given).text()}
        reads = dict(via.get("reads", {}))
        reply: Message = {}
        try:
            try:
                self._attempt(Call(offer, layout, args, self._given), reads, request, reply)
            except Exception as error:
                if layout.old_arrays or not faults.wants_old_arrays(error):
                    raise
                layout = replace(layout, old_arrays=True)
                self._attempt(Call(offer, layout, args, self._given), reads, request, reply)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            reply.update(faults.describe(error, offer.definition, self._loaded))
        if request.get("observe"):
            reply["via"] = {**via, "layout": vars(layout), "reads": reads}
            reply["warned"] = _warned(output)
        return reply

    def _attempt(self, call: Call, reads: Message, request: Message, reply: Message) -> None:
        observe = request.get("observe")
        before = {slot: numbers(value) for slot, value in call.values.items() if observe}
        reseed(spaces[0][name] for name, spaces in call.offer.definition.globals.items())
        with call.made():
            result = reply["result"] = read(call, reads)
        size = sum(map(np.size, result.values())) if isinstance(result, dict) else np.size(result)
        if size > MOST_NUMBERS:
            del reply["result"]
            raise faults.Misfit(
                f"its result holds {size:,} numbers, which is far too many", "shape"
            )
        if isinstance(result, dict) and getattr(result.get("theta"), "dtype", "") == np.float32:
            reply["float32"] = True
        if observe:
            reply["changed"] = [
                slot.name
                for slot, values in before.items()
                if slot.place != "global" and not _same(values, numbers(call.values[slot]))
            ]
            reply["repeated"] = repeated_arrays(call.result, call.instance)
            reply["overwrote"] = self._overwrote_earlier(call)

    def _overwrote_earlier(self, call: Call) -> bool:
        def snapshot(kept: Any) -> list[Any]:
            return [part.values for item in kept for part in parts(item).values()]

        earlier, kept = self._earlier, (call.result, call.instance)
        self._earlier = kept, snapshot(kept)
        if earlier is None:
            return False
        now = snapshot(earlier[0])
        return len(now) != len(earlier[1]) or not all(map(_same, now, earlier[1]))


def _decoded(key: str, value: Any, request: Message) -> Any:
    if key in _ARRAYS:
        return np.array(value, dtype=float).astype(request.get("dtypes", {}).get(key, float))
    return float(value) if isinstance(value, str) else value


def _same(one: Any, other: Any) -> bool:
    if one is None or other is None:
        return one is other
    return bool(np.array_equal(one, other, equal_nan=True))


def _warned(output: Output) -> bool:
    """Whether the code itself spoke of trouble. NumPy's notices of overflow do not count."""
    notices = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
    own = [
        warning
        for warning in output.warnings
        if not issubclass(warning.category, notices)
        and "encountered in" not in str(warning.message)
    ]
    return bool(own or re.search("diverg|too (large|high|big)", output.tail, re.IGNORECASE))
