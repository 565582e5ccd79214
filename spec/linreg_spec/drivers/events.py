"""What the probes told of one call, as the runs of its loops and the calls that it made."""

from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np

from linreg_spec.drivers.languages import LARGE, OPAQUE
from linreg_spec.drivers.outline import Outline, Site
from linreg_spec.worker.leaves import leaves, same
from linreg_spec.worker.survey import Definition
from linreg_spec.worker.wire import SELF, Message


def decoded(item: Message) -> Any:
    """For each object in a driver's JSON."""
    if "$shape" in item:
        numbers = ["NaN" if word == "NA" else word for word in item["values"].split()]
        values = np.array(numbers, dtype=item.get("dtype", "float64"))
        shape = [int(size) for size in item["$shape"]]
        return values.reshape(shape, order="F") if shape else values.item()
    if "$items" in item:
        return tuple(item["$items"])
    return OPAQUE if "$opaque" in item else LARGE if "$large" in item else item


def holds(value: Any, part: object) -> bool:
    if isinstance(value, (dict, SimpleNamespace)):
        value = list((value if isinstance(value, dict) else vars(value)).values())
    return value is part or (
        isinstance(value, (list, tuple)) and any(holds(v, part) for v in value)
    )


def as_variables(values: Any) -> dict[str, Any]:
    """These languages have one kind of number. A whole one may be a count."""

    def counted(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: counted(part) for key, part in value.items()}
        return (
            int(value)
            if isinstance(value, float) and value % 1 == 0 and abs(value) < 1e15
            else value
        )

    found = counted(values) if isinstance(values, dict) else {}
    if isinstance(found.get(SELF), dict):
        found[SELF] = SimpleNamespace(**found[SELF])
    return found


@dataclass
class Events:
    runs: list[Message] = field(default_factory=list)
    calls: list[tuple[Definition, dict[str, Any]]] = field(default_factory=list)
    """Each with the variables that it began with."""
    last: dict[int, dict[str, Message]] = field(default_factory=dict)
    """The variables of each loop as it ended."""


def read_events(
    outline: Outline, told: list[Any], cuts: list[float], first_id: int, own: bool
) -> Events:
    found, running = Events(), list[tuple[Message, dict[str, Message]]]()
    for kind, number, step, value in told:
        probed, step = outline.probed[int(number) - 1], int(step)
        if isinstance(probed, Definition):
            found.calls.append((probed, as_variables(outline.named(value))))
            for run, _ in running:
                run["called"].append(probed.id)
        elif isinstance(probed, Site):
            for run in (run for run, _ in running if run["loop"] == probed.loop.id):
                site = run["noted"].setdefault(number, {**outline.of_site(probed), "notes": []})
                site["notes"].append((step - 1, float(value)))
                run["sites"] = list(run["noted"].values())
        elif kind == "open":
            run = {"id": first_id + len(found.runs), "loop": probed.id, "own": own}
            run |= {"parent": running[-1][0]["id"] if running else None, "large": False}
            run |= {"snapshots": [], "sites": [], "noted": {}, "called": [], "children": []}
            for parent, _ in running[-1:]:
                parent["children"].append(run["id"])
            found.runs.append(run)
            running.append((run, {}))
        elif running and running[-1][0]["loop"] == probed.id:
            run, latest = running.pop() if kind == "close" else running[-1]
            variables = as_variables(outline.named(value))
            found.last[probed.id] = now = _numbers(variables)
            large = {name for name, one in variables.items() if holds(one, LARGE)}
            run["large"] |= bool(large - {change.name for change in probed.flow.changes})
            changed = {path: one for path, one in now.items() if not same(one, latest.get(path))}
            latest.update(changed)
            run["snapshots"].append({"step": step, "last": kind == "close", "leaves": changed})
            run.update(count=step, cut=step >= cuts[probed.id])
    found.runs = [{"count": 0, "cut": False} | run for run in found.runs]
    return found


def _numbers(variables: dict[str, Any]) -> dict[str, Message]:
    found = (pair for name, one in variables.items() for pair in leaves(one, name, name).items())
    return {path: leaf for path, leaf in found if "values" in leaf}
