"""Answer the checker's requests."""

from __future__ import annotations

import ast
from contextlib import ExitStack, nullcontext, suppress
from importlib import import_module
from typing import Any

import numpy as np

from . import flow
from .calling import Call, plotting_in
from .confinement import Confinement
from .effects import Effects
from .faults import OutOfTime
from .isolation import quietly, reseed
from .leaves import same
from .live import add_live
from .overlay import Overlay
from .recording import Record, leaves_of
from .retrying import Retrier
from .running import Program
from .standins import GRAPHS_REASON, Unavailable
from .survey import Definition
from .templates import Templates
from .watching import FIRST_STEPS, Enough, Glimpses
from .wire import LOOP, SELF, Message


class Handler:
    """With `live` objects it works in the checker's process. Otherwise it runs a program."""

    def __init__(self, scratch: str, live: Any = None, pins: Message | None = None) -> None:
        self._scratch, self._live, self._pins = scratch, live, pins
        self._confinement: Confinement | None = None
        self._effects, self._for_good = Effects(), ExitStack()

    def answer(self, request: Message) -> Message:
        apart = self._pins is None
        if self._confinement is None:
            load = request["load"]
            overlay = Overlay(self._scratch, load["folder"], finds=apart)
            self._confinement = Confinement(overlay, apart, load["network"])
            if apart:
                # The process is the code's alone, so nothing need be put back between requests.
                self._for_good.enter_context(self._confinement.in_force())
        with nullcontext() if apart else self._confinement.in_force(), quietly() as self._output:
            return {"id": request["id"], "result": getattr(self, f"_{request['call']}")(request)}

    def _hello(self, request: Message) -> Message:
        load = request["load"]
        program = self._program = Program(load["sources"], load["roots"], load["timeout"])
        survey, self._recorder = program.survey, program.recorder
        reseed([])
        try:
            target = program.run(load["module"], load["main"]) if load["module"] else self._live
            self._target = target
            roots = self._roots(target, load)
            named = {role: self._find(name) for role, name in load["roles"].items()}
            named.update({role: add_live(survey, one) for role, one in (self._pins or {}).items()})
        except (Exception, SystemExit, Unavailable) as error:
            known = isinstance(error, (LookupError, ModuleNotFoundError))
            return {"refusal": str(error.args[0]) if known else program.describe(error)["message"]}
        if not program.files:
            survey.find_loops()
        self._templates = Templates(program, load["arguments"])
        self._retrier = Retrier(survey, any(one.old_division for one in program.files.values()))
        assert self._confinement
        nodes = [node for tree in survey.trees.values() for node in ast.walk(tree)]
        imported = {node.name for node in nodes if isinstance(node, ast.alias)}
        nodes = nodes or [node for one in roots for node in one.nodes]
        top = [node for tree in survey.trees.values() for node in flow.within(tree)]
        return {
            "definitions": [survey.of_definition(one) for one in survey.definitions],
            "loops": [survey.of_loop(loop) for loop in survey.loops],
            "roots": [one.id for one in roots],
            "pins": {role: [one.id for one in found] for role, found in named.items()},
            "watched": bool(load["path"]),
            "reruns": bool(load["path"]),
            "stumbles": program.stumbles,
            "broken": [cell for parsed in program.files.values() for cell in parsed.broken],
            "python_2": [path for path, parsed in program.files.items() if parsed.python_2],
            "assumptions": program.assumptions,
            "found": self._confinement.overlay.found,
            "mentions": sorted(flow.mentioned(nodes) | imported),
            "holds_rows_out": flow.starts_midway(nodes),
            "lacking": program.lacking,
            "script_mentions": sorted(flow.mentioned(top)),
            "graphs": GRAPHS_REASON,
            "runs": len(self._recorder.runs),
            "dropped": sorted(self._recorder.dropped),
            "sums": self._recorder.tape.sums,
            "scaled": self._recorder.scaled.kept,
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
        there = f"; there are: {', '.join(known[:12])}" if known else ""
        raise LookupError(f"it has no function or class named {name}{there}")

    def _run(self, request: Message) -> Message:
        run, about = self._recorder.runs[request["number"]]
        sites = [{**run.loop.sites[site], "notes": notes} for site, notes in run.notes.items()]
        seen = {name: getattr(run, name) for name in ("count", "cut", "large", "snapshots")}
        return {**about, **seen, "sites": sites}

    def _records(self, request: Message) -> Message:
        found = [
            one.id
            for one in self._recorder.records
            if one.definition.id == request["definition"]
            if one.own or one.within in request["within"]
        ]
        return {"numbers": found}

    def _record(self, request: Message) -> Message:
        record = self._recorder.records[request["number"]]
        inputs = record.inputs()
        owner = record.owner or (type(record.given[SELF]) if SELF in record.given else None)
        return {
            "id": record.id,
            "definition": record.definition.id,
            "own": record.own,
            "owner": owner and owner.__name__,
            "anew": record.owner is not None,
            "inputs": inputs,
            "outputs": {
                p: one for p, one in record.outputs.items() if not same(one, inputs.get(p))
            },
            "error": record.error,
            "runs": record.runs,
            "called": sorted(record.called),
        }

    def _signature(self, request: Message) -> Message:
        definition = self._program.survey.definitions[request["definition"]]
        return {"ways": list(self._templates.ways(definition))}

    def _call(self, request: Message) -> Message:
        recorder, number, keep = self._recorder, request["record"], request["keep"]
        if number is None:
            record, new = self._templates.record(request), {}
        else:
            record, new = recorder.records[number], self._templates.made(request["values"])
        sizes = self._templates.sizes(record, *request["size"]) if request["size"] else {}
        record.given.update({p: size for p, size in sizes.items() if p not in record.given})
        new = {**sizes, **new}
        call = Call(record, new, request["omitted"])
        if request["show"]:
            return {"text": call.text()}
        kept = [recorder.like(record, Call(record, new, request["omitted"]).given)] if keep else []
        reply: Message = {"record": kept[0].id if keep else None}
        if request["dry"]:
            return reply
        before = leaves_of(call.given) if request["observe"] else {}
        reply.update(self._make(call, kept, request))
        if request["observe"]:
            reply["effects"] = self._effects.of(call, before, self._output)
        return reply

    def _checkpoint(self, request: Message) -> Message:
        """A run like this one, whose start is kept."""
        recorder, number = self._recorder, request["number"]
        loop = recorder.runs[number][0].loop
        holders = [one for one in recorder.records if number in one.runs]
        holders.sort(key=lambda one: (one.definition is not loop.definition, bool(one.owner)))
        if number not in recorder.starts and holders:
            first, recorder.keeps_starts = len(recorder.runs), True
            self._call({**request, "record": holders[0].id, "cuts": [(loop.id, 2 * FIRST_STEPS)]})
            recorder.keeps_starts = False
            number = next(
                (n for n, one in recorder.starts.items() if n >= first and one.loop is loop), None
            )
        if number not in recorder.starts:
            return {}
        found = leaves_of(recorder.starts[number].values).items()
        small = {
            path: leaf
            for path, leaf in found
            if np.size(leaf.get("values", ())) in range(1, 200_000)
        }
        return {"run": number, "leaves": dict(list(small.items())[:200])}

    def _retry(self, request: Message) -> Message:
        recorder, retrier, failed = self._recorder, self._retrier, False
        seen = Glimpses(
            request["loop"], request["paths"], request["most"], request.get("after", False)
        )
        recorder.glimpses = seen
        notes = retrier.notes = [] if request.get("notes") else None
        recorder.begin(own=False, recording=False, cuts=dict(request["cuts"]))
        try:
            with retrier.changed(request["patches"]):
                start, text = recorder.starts[request["run"]], request["text"]
                start.run(text, retrier.patcher.statements(text, start.loop.node), request["rows"])
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            failed = not isinstance(error, Enough)
        recorder.glimpses = retrier.notes = None
        return {
            "failed": failed,
            "states": [] if failed else seen.states + seen.last,
            "notes": notes or [],
        }

    def _rewatch(self, request: Message) -> Message:
        """Changed text is surveyed and watched as if it were the program's, and then forgotten."""
        recorder, survey = self._recorder, self._program.survey
        if not (start := recorder.starts.get(request["run"])):
            return {}
        most = request["most"]
        text = request["text"] or ast.unparse(start.loop.node)
        known, made, reply = len(survey.loops), len(recorder.runs), {}
        with suppress(Exception, SystemExit, Unavailable, OutOfTime):
            body = self._retrier.surveyed(text, start.loop)
            cuts = {one.id: most for one in survey.loops if one.goes_by_rows or one.id == known}
            recorder.begin(own=False, recording=True, cuts=cuts, closely=most > FIRST_STEPS)
            with self._retrier.changed(request["patches"], whole=True):
                start.run(text, body, request["rows"])
            reply["loops"] = [*map(survey.of_loop, survey.loops[known:])]
            reply["runs"] = [self._run({"number": n}) for n in range(made, len(recorder.runs))]
        del survey.loops[known:], recorder.runs[made:]
        return reply

    def _make(self, call: Call, kept: list[Record], request: Message) -> Message:
        recorder, record, error = self._recorder, call.record, None
        reseed([space.get(name) for name, space in record.spaces.items()])
        cuts = {int(loop): steps for loop, steps in request["cuts"]}
        recorder.begin(
            False, bool(kept), request["seconds"], cuts, request["reads"], request["closely"]
        )
        standing = {} if self._program.files else plotting_in(record.function)
        try:
            with self._retrier.changed(request["patches"]):
                recorder.during(kept, lambda: call.make(request["then"], standing))
        except KeyboardInterrupt:
            raise
        except BaseException as raised:
            error = self._program.describe(raised)
        outputs = call.outputs(request["wanted"])
        outputs.update({LOOP + path: leaf for path, leaf in recorder.last_variables.items()})
        for one in kept:
            one.outputs, one.instance = outputs, call.instance
        counts = [[run.loop.id, run.count] for run in recorder.latest]
        return {
            "error": error,
            "outputs": outputs,
            "nothing": call.result is None,
            "counts": counts,
        }
