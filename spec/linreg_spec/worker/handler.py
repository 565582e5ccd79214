"""Answer the checker's requests."""

from __future__ import annotations

import ast
import inspect
import re
from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np

from . import flow
from .calling import Call, plotting_in
from .confinement import Confinement
from .isolation import Output, quietly, reseed
from .leaves import leaves, made
from .live import add_live
from .overlay import Overlay
from .recording import Record, leaves_of
from .running import Program
from .signatures import Signatures
from .sizes import size_for
from .standins import GRAPHS_REASON, Missing, Unavailable
from .survey import Definition
from .watching import surroundings
from .wire import GLOBAL, LOOP, SELF, Message


class Handler:
    """With `live` objects it works in the checker's process. Otherwise it runs a program."""

    def __init__(self, scratch: str, live: Any = None, pins: Message | None = None) -> None:
        self._scratch, self._live, self._pins = scratch, live, pins
        self._confinement: Confinement | None = None
        self._earlier: tuple[Any, Any] | None = None

    def answer(self, request: Message) -> Message:
        if self._confinement is None:
            load, apart = request["load"], self._pins is None
            overlay = Overlay(self._scratch, load["folder"], finds=apart)
            self._confinement = Confinement(overlay, apart, load["network"])
        with self._confinement.in_force(), quietly() as self._output:
            return {"id": request["id"], "result": getattr(self, f"_{request['call']}")(request)}

    def _hello(self, request: Message) -> Message:
        load = request["load"]
        program = self._program = Program(load["sources"], load["roots"], load["timeout"])
        survey, self._recorder = program.survey, program.recorder
        reseed([])
        try:
            target = program.run(load["module"], load["path"]) if load["module"] else self._live
            self._target = target
            roots = self._roots(target, load)
            named = {role: self._find(name) for role, name in load["roles"].items()}
            named.update({role: add_live(survey, one) for role, one in (self._pins or {}).items()})
        except (Exception, SystemExit, Unavailable) as error:
            known = isinstance(error, (LookupError, ModuleNotFoundError))
            return {"refusal": str(error.args[0]) if known else program.describe(error)["message"]}
        if not program.files:
            survey.find_loops()
        self._signatures = Signatures(survey, program.namespaces, load["arguments"])
        assert self._confinement
        nodes = [node for tree in survey.trees.values() for node in ast.walk(tree)]
        calls = (node.func for node in nodes if isinstance(node, ast.Call))
        self._appended = {
            flow.variable(one) for one in calls if getattr(one, "attr", "") == "append"
        }
        top = [node for tree in survey.trees.values() for node in flow.within(tree)]
        return {
            "definitions": [survey.of_definition(one) for one in survey.definitions],
            "loops": [survey.of_loop(loop) for loop in survey.loops],
            "roots": [one.id for one in roots],
            "pins": {role: [one.id for one in found] for role, found in named.items()},
            "watched": bool(load["path"]),
            "stumbles": program.stumbles,
            "broken": [cell for parsed in program.files.values() for cell in parsed.broken],
            "python_2": [path for path, parsed in program.files.items() if parsed.python_2],
            "assumptions": program.assumptions,
            "found": self._confinement.overlay.found,
            "mentions": sorted(
                flow.mentioned(nodes or [n for d in roots for n in d.nodes])
                | {n.name for n in nodes if isinstance(n, ast.alias)}
            ),
            "script_mentions": sorted(flow.mentioned(top)),
            "graphs": GRAPHS_REASON,
            "runs": len(self._recorder.runs),
            "dropped": sorted(self._recorder.dropped),
        }

    def _roots(self, target: Any, load: Message) -> list[Definition]:
        """The definitions that the user asks about. Those that they use come with them."""
        survey, path = self._program.survey, load["path"]
        if load["only"]:
            return self._find(load["only"])
        if not path:
            return add_live(survey, target)
        nodes = list(ast.walk(survey.trees[path]))
        imported = [ast.Name(node.name) for node in nodes if isinstance(node, ast.alias)]
        exported = [ast.Name(name) for name in vars(target) if path.endswith("__init__.py")]
        names = flow.mentioned([*nodes, *imported, *exported])
        named = survey.named([*nodes, *imported, *exported])
        classes = [d for d in survey.definitions if names & {k.__name__ for k in d.classes}]
        return [d for d in survey.definitions if d.file == path or d in named or d in classes]

    def _find(self, name: str) -> list[Definition]:
        """`name`, `Class.method` or `module:name`."""
        survey, (module, _, name) = self._program.survey, name.rpartition(":")
        value = import_module(module) if module else self._target
        kind, _, method = name.partition(".")
        own = [
            one
            for one in survey.definitions
            if one.file in survey.trees and not one.replaced
            if one.name == name
            or (kind in [k.__name__ for k in one.classes] and method in ("", one.short_name))
        ]
        found = own or add_live(survey, getattr(value, kind, None), kind)
        if found := [one for one in found if not method or one.short_name == method]:
            return found
        known = sorted({one.name.partition(".")[0] for one in survey.definitions})
        there = f"; there are: {', '.join(known[:12])}" * bool(known)
        raise LookupError(f"it has no function or class named {name}{there}")

    def _run(self, request: Message) -> Message:
        run, about = self._recorder.runs[request["number"]]
        sites = [{**run.loop.sites[site], "notes": notes} for site, notes in run.notes.items()]
        return {
            **about,
            "count": run.count,
            "cut": run.cut,
            "snapshots": run.snapshots,
            "sites": sites,
        }

    def _records(self, request: Message) -> Message:
        found = [
            one
            for one in self._recorder.records
            if one.definition.id == request["definition"]
            and (one.own or one.within in request["within"])
        ]
        return {"numbers": [one.id for one in found]}

    def _record(self, request: Message) -> Message:
        record = self._recorder.records[request["number"]]
        inputs = record.inputs()
        return {
            "id": record.id,
            "definition": record.definition.id,
            "own": record.own,
            "owner": (record.owner or type(record.given[SELF])).__name__
            if record.owner or SELF in record.given
            else None,
            "anew": record.owner is not None,
            "inputs": inputs,
            "outputs": {
                p: leaf for p, leaf in record.outputs.items() if not _same(leaf, inputs.get(p))
            },
            "error": record.error,
            "runs": record.runs,
            "called": sorted(record.called),
        }

    def _signature(self, request: Message) -> Message:
        definition = self._program.survey.definitions[request["definition"]]
        if definition.function is None:
            self._program.define_alone(definition)
        owners: list[type | None] = [*definition.classes] if definition.takes_self else [None]
        return {
            "ways": [
                {
                    "owner": owner and owner.__name__,
                    "parameters": [facts for facts, _ in self._signatures.of(definition, owner)],
                    "globals": [
                        v
                        for _, v in surroundings(
                            [definition.function], self._recorder.files
                        ).values()
                        if type(v) in (int, float)
                    ],
                }
                for owner in (owners if definition.function else [])
            ]
        }

    def _template(self, request: Message) -> Record:
        """A call that nothing made: the parameters have their defaults, or no value yet."""
        definition = self._program.survey.definitions[request["definition"]]
        owner = next((k for k in definition.classes if k.__name__ == request["owner"]), None)
        listed = self._signatures.of(definition, owner)
        given = {facts["path"]: value for facts, value in listed}
        if request["trained"] is not None and owner:
            given = {
                SELF: self._recorder.records[request["trained"]].instance,
                **{p: v for p, v in given.items() if ":" not in p},
            }
            owner = None
        around = surroundings([definition.function, owner, *given.values()], self._recorder.files)
        given = {
            p: v
            for p, v in given.items()
            if v is not inspect.Parameter.empty or p in request["values"]
        }
        # A global that it appends to is meant to outlast the call, so it stays shared.
        for name, (_, value) in around.items():
            if "values" in leaves(value, "", "").get("", {}) and name not in self._appended:
                given[GLOBAL + name] = value
        spaces = {name: space for name, (space, _) in around.items()}
        return Record(-1, definition, definition.function, given, spaces, owner)

    def _call(self, request: Message) -> Message:
        recorder, number = self._recorder, request["record"]
        record = self._template(request) if number is None else recorder.records[number]
        new = {path: self._made(value) for path, value in request["values"].items()}
        sizes = self._sizes(record, request["size"])
        new = {**sizes, **new}
        record.given.update(
            {path: value for path, value in sizes.items() if path not in record.given}
        )
        call, keep, observe = (
            Call(record, new, request["omitted"]),
            request["keep"],
            request["observe"],
        )
        if request["show"]:
            return {"text": call.text()}
        kept = []
        if keep:
            template = Call(record, new, request["omitted"]).given
            kept = [
                recorder.new_record(
                    record.definition,
                    record.function,
                    template,
                    spaces=record.spaces,
                    owner=record.owner,
                )
            ]
        if request["dry"]:
            return {"record": kept[0].id}
        before = leaves_of(call.given) if observe else {}
        reseed([space.get(name) for name, space in record.spaces.items()])
        cuts = {int(loop): steps for loop, steps in request["cuts"]}
        recorder.begin(
            own=False,
            calls=keep,
            loops=keep,
            cuts=cuts,
            reads=request["reads"],
            seconds=request["seconds"],
        )
        standing = {} if self._program.files else plotting_in(record.function)
        reply: Message = {"record": kept[0].id if keep else None}
        try:
            recorder.during(kept, lambda: call.make(request["then"], standing))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            reply["error"] = self._program.describe(error)
        outputs = reply["outputs"] = call.outputs(request["wanted"])
        outputs.update({LOOP + path: leaf for path, leaf in recorder.last_variables.items()})
        reply["nothing"] = call.result is None
        reply["counts"] = [[run.loop.id, run.count] for run in recorder.latest]
        for one in kept:
            one.outputs, one.instance = outputs, call.instance
        if observe:
            reply["effects"] = self._effects(call, before, self._output)
        return reply

    def _made(self, value: Message) -> Any:
        if value["kind"] != "function":
            return made(value)
        if value["definition"] is None:
            return Missing("it must be given a function, and the file shows none for it")
        definition = self._program.survey.definitions[value["definition"]]
        return self._program.namespaces.get(definition.file, {}).get(
            definition.name, definition.function
        )

    def _sizes(self, record: Record, size: list[int] | None) -> dict[str, Any]:
        """The globals that the author works out from the size of the data, for ours."""
        definition, found = record.definition, {}
        scopes = [definition.enclosing, self._program.survey.trees.get(definition.file)]
        for name, space in record.spaces.items() if size else ():
            for scope in (
                filter(None, scopes) if isinstance(space.get(name), (int, float, Missing)) else ()
            ):
                if (value := size_for(name, scope, space, *size or ())) is not None:
                    found[GLOBAL + name] = value
                    break
        return found

    def _effects(self, call: Call, before: dict[str, Message], output: Output) -> Message:
        """What a call did besides giving its result."""

        def held(kept: Any) -> dict[str, Message]:
            return leaves(dict(enumerate(kept)), "", "")

        after, earlier, kept = leaves_of(call.given), self._earlier, (call.result, call.instance)
        self._earlier = kept, held(kept)
        now = held(earlier[0]) if earlier else {}
        return {
            "changed": [path for path, leaf in before.items() if not _same(leaf, after.get(path))],
            "overwrote": bool(
                earlier and any(not _same(leaf, now.get(p)) for p, leaf in earlier[1].items())
            ),
            "repeated": _repeated_arrays(call),
            "warned": _warned(output),
        }


def _same(one: Message, other: Message | None) -> bool:
    if other is None or "values" not in one or "values" not in other:
        return one == other if other and "values" not in one and "values" not in other else False
    return bool(np.array_equal(one["values"], other["values"], equal_nan=True))


def _repeated_arrays(call: Call) -> int:
    """How many of the lists that it keeps hold one array over and over."""
    parts = [call.result, *(call.result if isinstance(call.result, tuple) else ())]
    with suppress(TypeError):
        parts += vars(call.instance).values()
    lists = [part for part in parts if isinstance(part, list) and len(part) > 2]
    return sum(isinstance(one[-1], np.ndarray) and one[-1] is one[-2] is one[-3] for one in lists)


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
