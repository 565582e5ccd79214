"""Answer the binder's requests as Python's worker does, by way of a driver that only calls."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

import numpy as np

from linreg_spec.drivers.events import Events, as_variables, holds, read_events
from linreg_spec.drivers.inputs import EACH, UNKNOWN, Inputs, taken_as_rows
from linreg_spec.drivers.languages import FORMULA, FRAME, LARGE, OMITTED, OPAQUE, Code
from linreg_spec.drivers.outline import Outline
from linreg_spec.drivers.script import Step, steps
from linreg_spec.drivers.syntax import Piece
from linreg_spec.worker import flow
from linreg_spec.worker.leaves import leaves, made, rebuilt, same
from linreg_spec.worker.recording import leaves_of, result_leaves
from linreg_spec.worker.survey import Definition, Loop
from linreg_spec.worker.watching import FIRST_STEPS, MOST_STEPS
from linreg_spec.worker.wire import (
    ATTRIBUTE,
    CONSTRUCTOR,
    FOLLOW_UP,
    GLOBAL,
    LOOP,
    RESULT,
    SELF,
    Message,
)

_DUE = [*range(FIRST_STEPS), *(2**k + more for k in range(3, 14) for more in (0, 1))]
# How many runs of a loop, or calls of a function, are told of.
_RUNS, _OWN_RUNS, _CLOSE_RUNS, _CLOSELY = 2, 6, 9, 160
_MOST_OWN_STEPS = 5000
_OF_ARRAYS = (ast.Call, ast.Subscript, ast.Attribute, ast.ListComp, ast.For, ast.Tuple, ast.List)
_AS_IT_WAS: Message = {"then": None, "reads": None, "cuts": [], "keep": True}


@dataclass
class Record:
    definition: Definition
    given: dict[str, Any]
    within: int | None = None
    """The call of ours in which it was made. It is made again when its result is asked for."""
    own: bool = False
    """The script made it. It too is made again."""
    containers: dict[str, str] = field(default_factory=dict)
    """What makes each array that is not passed as a plain one."""
    outcome: Message | None = None
    runs: list[int] = field(default_factory=list)
    called: set[int] = field(default_factory=set)
    instance: Any = None


class Handler:
    """`drive` takes the request that loads the code and one that calls it, and gives the reply."""

    def __init__(
        self, outline: Outline, load: Message, drive: Callable[[Message, Message], Message]
    ) -> None:
        self._outline, self._survey, self._load, self._drive = outline, outline.survey, load, drive
        self._inputs = Inputs(outline, load["arguments"])
        self._records: list[Record] = []
        self._runs: list[Message] = []
        self._stumbles: list[Message] = []
        self._dropped: set[int] = set()
        """The loops that the script may run more often than was seen."""
        self._loadings: dict[tuple[str, ast.AST | None], Message] = {}
        self._nodes = [node for tree in self._survey.trees.values() for node in ast.walk(tree)]
        self._mentions = flow.mentioned(self._nodes)

    def answer(self, request: Message) -> Message:
        return {"result": getattr(self, f"_answer_{request['call']}")(request)}

    def _answer_hello(self, request: Message) -> Message:
        survey, load = self._survey, self._load
        try:
            own = [one for one in survey.definitions if one.file in load["files"]]
            # A script may keep all its work in the files beside it.
            trees = (survey.trees[file] for file in load["files"] if file in survey.trees)
            own += survey.named(node for tree in trees for node in flow.within(tree))
            roots = self._find(load["only"]) if load["only"] else own
            pins = {role: self._find(name) for role, name in load["roles"].items()}
        except LookupError as error:
            return {"refusal": str(error)}
        if not (survey.definitions or survey.loops or self._outline.broken):
            return {"refusal": "it has no function to call, and no loop that may train"}
        top = [node for tree in survey.trees.values() for node in flow.within(tree)]
        for file in (file for file in load["files"] if file in self._outline.files):
            self._run_script(file)
        return {
            "definitions": [self._facts(one) for one in survey.definitions],
            "loops": [survey.of_loop(loop) for loop in survey.loops],
            "roots": [one.id for one in roots],
            "pins": {role: [one.id for one in found] for role, found in pins.items()},
            "watched": True,
            "runs": len(self._runs),
            "stumbles": [*self._stumbles, *self._left_to_a_library()],
            "graphs": _BY_A_LIBRARY,
            "dropped": sorted(self._dropped),
            "needs_tall_tables": self._outline.language.needs_tall_tables,
            "broken": self._outline.broken,
            "script_mentions": sorted(flow.mentioned(top)),
        }

    def _left_to_a_library(self) -> Iterator[Message]:
        fault = _unavailable(_BY_A_LIBRARY)
        for file, tree in self._survey.trees.items() if "tf" in self._mentions else ():
            calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
            for call in (one for one in calls if getattr(one.func, "attr", "") in _OPTIMISING):
                place = {"file": file, "line": call.lineno, "last_line": call.lineno}
                yield place | {"uses": [], "imports": False, "fault": fault, "follows": True}

    def _facts(self, definition: Definition) -> Message:
        facts = self._survey.of_definition(definition)
        short = {one.name: one.short_name for one in self._survey.definitions}
        changed = {change.name for change in flow.changes(definition.nodes)}
        kept = changed - {"", *definition.locals} | changed & {"return", *definition.parameters}
        return facts | {
            "operations": [short.get(one, one) for one in facts["operations"]],
            "shows_only": all(map(self._inputs.is_of_the_page, kept)),
        }

    def _run_script(self, file: str) -> None:
        """A statement that cannot be run shows nothing, and nor does any that needs it."""
        # With a copy, the definitions are loaded afresh before the script and after it.
        loading = dict(self._loading(file, None))
        lost: dict[str, Message] = {}
        for step in steps(self._outline, self._inputs, file):
            cause = next((lost[name] for name in sorted(step.reads & {*lost})), None)
            fault = cause or self._run_step(file, step, loading)
            lost = {name: why for name, why in lost.items() if name not in step.sets}
            if not fault:
                continue
            lost |= dict.fromkeys(step.sets, fault)
            self._dropped |= {loop.id for loop in self._survey.loops if step.matters}
            first, last = map(self._outline.files[file].line, step.span)
            self._stumbles.append(
                {"file": file, "line": first, "last_line": last, "uses": [], "imports": False}
                | {"fault": fault | {"kind": "unavailable"}, "follows": bool(cause)}
            )
            if fault["kind"] in ("hang", "crash"):
                return

    def _run_step(self, file: str, step: Step, loading: Message) -> Message | None:
        if step.obstacle:
            return _unavailable(step.obstacle)
        cuts: list[float] = [_MOST_OWN_STEPS] * len(self._outline.probed)
        statement = self._outline.probed_text(file, Piece("", step.span))
        watching = {"recording": step.matters, "cuts": cuts, "reads": 0, "due": _DUE}
        reply = self._drive(loading, {**_NO_CALL, **watching, "statement": statement})
        if fault := self._fault(reply["result"]):
            return fault
        told = reply["events"] if step.matters else []
        seen = read_events(self._outline, told, cuts, len(self._runs), own=True)
        if any(run["large"] for run in seen.runs):
            return _unavailable("its data is too large to watch")
        if any(run["cut"] and run["parent"] is not None for run in seen.runs):
            return _unavailable("it takes too many steps to watch")
        calls = list(self._calls_in(seen))
        if any(_lacks_its_data(one.given) for one in calls):
            return _unavailable("it has no data yet")
        self._runs += seen.runs
        loops = [run["loop"] for run in seen.runs]
        self._dropped |= {loop for loop in loops if loops.count(loop) >= _OWN_RUNS}
        for one in calls:
            earlier = sum(other.definition is one.definition for other in self._records)
            if earlier < _OWN_RUNS:
                self._records.append(replace(one, own=True))
        return None

    def _find(self, name: str) -> list[Definition]:
        current = [one for one in self._survey.definitions if not one.replaced]
        if found := [one for one in current if name in (one.name, one.owner)]:
            return found
        known = sorted({one.owner or one.name for one in current})
        there = f"; there are: {', '.join(known[:12])}" if known else ""
        raise LookupError(f"it has no function or class named {name}{there}")

    def _answer_signature(self, request: Message) -> Message:
        definition = self._survey.definitions[request["definition"]]
        if not self._reference(definition):
            return {"ways": []}
        parameters = [part for one in self._inputs.of(definition) for part in one.parts]
        owner = definition.owner if definition.takes_self else None
        return {"ways": [{"owner": owner, "parameters": parameters, "globals": []}]}

    def _reference(self, definition: Definition) -> str:
        """To the function, or for a method to its class."""
        node = definition.node
        if definition.takes_self:
            node = next(n for n in self._nodes if isinstance(n, ast.ClassDef) and node in n.body)
        return self._inputs.references.get(node, "")

    def _callee(self, record: Record) -> str:
        """What is written for one number, or for one row, is given each in turn."""
        definition, reference = record.definition, self._reference(record.definition)
        given = _at("", record.given)
        arrays = [isinstance(one, (np.ndarray, list)) for one in given.values()]
        if any(isinstance(node, _OF_ARRAYS) for node in definition.nodes):
            rows = taken_as_rows(definition)
            arrays = [name in rows and getattr(one, "ndim", 0) == 2 for name, one in given.items()]
        if any(arrays) and not definition.takes_self:
            return self._outline.language.by_entry(reference, arrays)
        return reference

    def _answer_run(self, request: Message) -> Message:
        return self._runs[request["number"]]

    def _answer_records(self, request: Message) -> Message:
        numbers = [
            number
            for number, one in enumerate(self._records)
            if one.definition.id == request["definition"]
            if (self._repeats(one) if one.own else one.within in request["within"])
        ]
        return {"numbers": numbers}

    def _repeats(self, record: Record) -> bool:
        """Whether a call of the script's can be made again. Its values may have lost something."""
        if record.outcome is None and not holds(record.given, LARGE):
            keyed = {one.path for one in self._inputs.of(record.definition) if one.has_keys}
            frames = {p: v for p, v in record.given.items() if _is_a_frame(v) and p not in keyed}
            # One whose columns are not looked up by name is a table, which may be of any width.
            tables = {path: np.column_stack([*frame.values()]) for path, frame in frames.items()}
            containers = dict.fromkeys(tables, FRAME)
            whole = replace(record, given=record.given | tables, containers=containers)
            if tables and not self._make(whole, _AS_IT_WAS, None)["error"]:
                vars(record).update(vars(whole))
            else:
                self._make_first(record, _AS_IT_WAS, None)
        return record.outcome is not None and not record.outcome["error"]

    def _answer_record(self, request: Message) -> Message:
        record = self._records[request["number"]]
        outcome = record.outcome or self._make_first(record, _AS_IT_WAS, None)
        definition, inputs = record.definition, leaves_of(record.given)
        return {
            "id": request["number"],
            "definition": definition.id,
            "own": record.own,
            "owner": definition.owner if definition.takes_self else None,
            "anew": definition.takes_self and SELF not in record.given,
            "inputs": inputs,
            "outputs": {p: v for p, v in outcome["outputs"].items() if not same(v, inputs.get(p))},
            "error": outcome["error"],
            "runs": record.runs,
            "called": sorted(record.called),
        }

    def _answer_call(self, request: Message) -> Message:
        new = {path: self._made(one) for path, one in request["values"].items()}
        new |= {path: np.atleast_1d(value) for path, value in new.items() if EACH in path}
        like = None if request["record"] is None else self._records[request["record"]]
        definition = like.definition if like else self._survey.definitions[request["definition"]]
        given = like.given if like else self._invented(definition, new, request["trained"])
        given = {path: rebuilt(value, path, new, {}) for path, value in given.items()}
        for name in self._inputs.globals(definition) if request["size"] else ():
            size = self._inputs.size(definition, name, *request["size"])
            given |= {} if size is None or GLOBAL + name in new else {GLOBAL + name: size}
        record = Record(definition, given | dict.fromkeys(request["omitted"], OMITTED))
        record.containers = like.containers if like else {}
        if request["show"]:
            return {"text": self._text(record)}
        number = len(self._records) if request["keep"] else None
        self._records += [record] * request["keep"]
        outcome = (self._make if like else self._make_first)(record, request, number)
        outputs, wanted = outcome["outputs"], request["wanted"]
        if like and like.outcome:
            if outcome["nothing"] and not (like.outcome["nothing"] or outcome["error"]):
                # In these languages, that is a usual way to give up.
                outcome = outcome | {"error": {"message": "it returned nothing", "kind": "refused"}}
            if _raised(outcome) and (width := self._written_width(like)) > _width(record):
                unsuited = {"message": f"it is written for {width} columns", "kind": "unsuited"}
                outcome = outcome | {"error": unsuited}
            outputs = {
                p: _shaped_like(v, like.outcome["outputs"].get(p)) for p, v in outputs.items()
            }
        kept = outputs if wanted is None else {p: outputs[p] for p in wanted if p in outputs}
        return {**outcome, "outputs": kept, "record": number}

    def _written_width(self, record: Record) -> int:
        """Its arrays may be written for the call's width. They grow here, but do not shrink."""
        width, sizes = _width(record), self._inputs.written_sizes(record.definition)
        return width * bool(sizes & {width, width + 1})

    def _make_first(self, record: Record, request: Message, number: int | None) -> Message:
        """What raises for plain arrays may be written for a data frame, or a library's arrays."""
        outcome = self._make(record, request, number)
        others = self._outline.language.containers(record.given, self._mentions)
        for containers in filter(None, others) if _raised(outcome) else ():
            trial = replace(record, containers=containers)
            # With a formula only a data frame can be meant, so its error is the one to tell.
            meant = holds(record.given, FORMULA)
            if meant or not self._make(trial, request | {"keep": True}, None)["error"]:
                record.containers = containers
                return self._make(record, request, number)
        return outcome

    def _made(self, wanted: Message) -> Any:
        if wanted["kind"] != "function":
            return made(wanted | {"kind": "array"} if wanted["kind"] == "matrix" else wanted)
        number = wanted["definition"]
        reference = number is not None and self._reference(self._survey.definitions[number])
        return Code(reference) if reference else OPAQUE

    def _invented(self, definition: Definition, new: Message, trained: int | None) -> Message:
        """Something to put the `new` values into."""
        given: Message = {}
        for one in self._inputs.of(definition):
            below = [path[len(one.path) :] for path in new if path.startswith(f"{one.path}[")]
            given[one.path] = OMITTED if one.value is UNKNOWN else one.value
            for path in below:
                given[one.path] = _with_room(given[one.path], re.findall(r"\[(.*?)\]", path))
        if trained is None or not definition.takes_self:
            return given
        own = {
            path: value
            for path, value in given.items()
            if not path.startswith((CONSTRUCTOR, ATTRIBUTE))
        }
        return {SELF: self._records[trained].instance, **own}

    def _make(self, record: Record, request: Message, number: int | None) -> Message:
        definition, keep = record.definition, request["keep"]
        given = self._outline.language.contained(record.given, record.containers)
        most = _MOST_OWN_STEPS if record.own else MOST_STEPS if keep else inf
        cuts, spelt = [most] * len(self._outline.probed), self._outline.spelt
        for loop, count in request["cuts"]:
            cuts[loop] = count
        then, closely = request["then"], bool(request.get("closely"))
        reply = self._drive(
            self._loading(definition.file, definition.enclosing),
            {
                "name": self._callee(record),
                "method": definition.short_name if definition.takes_self else "",
                "self": given.get(SELF),
                "attributes": _at(ATTRIBUTE, given),
                "built": tuple(_at(CONSTRUCTOR, given).values()),
                "args": tuple(_at("", given).values()),
                "globals": {spelt(name): value for name, value in _at(GLOBAL, given).items()},
                "shared": tuple(map(spelt, self._inputs.shared(definition))),
                "results": len(definition.returned),
                "then": then and {**then, "batches": tuple(map(self._made, then["batches"]))},
                "recording": keep,
                "cuts": cuts,
                "reads": 0 if request["reads"] is None else request["reads"] + 1,
                "due": [*range(_CLOSELY * closely), *_DUE] * keep,
                "runs": _CLOSE_RUNS if closely else _RUNS,
            },
        )
        result = reply["result"]
        events = read_events(self._outline, reply["events"], cuts, len(self._runs), record.own)
        after = self._after(record, result)
        returned = result_leaves(result.get("value"), definition)
        # A plain vector is what these languages keep a history in.
        returned |= {
            p: v | {"kind": "list"} for p, v in returned.items() if np.ndim(v.get("values", 0)) == 1
        }
        outputs = leaves_of(after) | returned
        for index, followed in enumerate(result.get("followed", [])):
            outputs |= leaves(followed, f"{FOLLOW_UP}{index}", "")
        outputs |= {LOOP + p: v for p, v in events.last.get(request["reads"], {}).items()}
        error = self._fault(result) or (
            _misfit(result, outputs) if keep and not record.own else None
        )
        if keep:
            self._keep(record, number, events, error)
        before = leaves_of(record.given) if request.get("observe") else {}
        warned = re.search("diverg|too (large|high|big)", result.get("printed", ""), re.IGNORECASE)
        record.instance, record.outcome = (
            after.get(SELF),
            {
                "error": error,
                "outputs": outputs,
                "nothing": result.get("value") is None,
                "counts": [(r["loop"], r["count"]) for r in events.runs if r["parent"] is None],
                "effects": {
                    "changed": [p for p, leaf in before.items() if not same(leaf, outputs.get(p))],
                    "warned": bool(warned),
                },
            },
        )
        return record.outcome

    def _after(self, record: Record, result: Message) -> Message:
        """What it was given, as the call left it."""
        after = dict(record.given)
        for prefix, key in (("", "args"), (CONSTRUCTOR, "built")):
            paths = [prefix + name for name in _at(prefix, record.given)]
            after.update(zip(paths, result.get(key, ()), strict=False))
        after |= {path: record.given[path] for path in record.containers}
        after |= {
            GLOBAL + name: v for name, v in self._outline.named(result.get("globals")).items()
        }
        return after | as_variables({SELF: result[SELF]} if result.get(SELF) is not None else {})

    def _keep(self, record: Record, number: int | None, seen: Events, error: Any) -> None:
        record.runs = [run["id"] for run in seen.runs]
        record.called = {one.id for one, _ in seen.calls if one is not record.definition}
        for run in seen.runs:
            loop = self._survey.loops[run["loop"]]
            lines = range(loop.node.lineno, (loop.node.end_lineno or 0) + 1)
            inside = error and any(f == loop.file and line in lines for f, line in error["stack"])
            self._runs.append(run | {"error": error if inside else None})
        for one in self._calls_in(seen) if number is not None else ():
            if one.definition != record.definition:
                self._records.append(replace(one, within=number))

    def _calls_in(self, seen: Events) -> Iterator[Record]:
        for callee, variables in seen.calls:
            if self._reference(callee) and callee.short_name != "__init__":
                given = {name: variables.get(name, OMITTED) for name in callee.parameters}
                reads = self._inputs.globals(callee)
                given |= {GLOBAL + name: variables[name] for name in reads if name in variables}
                # A function cannot be told of, but the text may say which it is.
                named = (one for one in self._inputs.of(callee) if isinstance(one.value, Code))
                known = (one for one in named if one.value not in (UNKNOWN, OMITTED, FORMULA))
                given |= {one.path: one.value for one in known if given.get(one.path) is OPAQUE}
                yield Record(callee, given)

    def _loading(self, file: str, enclosing: ast.AST | None) -> Message:
        private = any(one.private for one in self._outline.files[file].pieces)
        scope = file * private, enclosing
        if scope not in self._loadings:
            self._loadings[scope] = {
                "path": self._load["files"][0],
                "pieces": tuple(self._outline.pieces(*scope)),
                "names": tuple(
                    tuple(map(self._outline.spelt, self._watched(one))) or ("_",)
                    for one in self._outline.probed
                ),
                "mentions": tuple(sorted(self._mentions)),
            }
        return self._loadings[scope]

    def _watched(self, probed: object) -> Iterator[str]:
        """The variables that a probe reports."""
        if isinstance(probed, Definition):
            yield from [*probed.parameters, *self._inputs.globals(probed)]
        if isinstance(probed, Loop):
            nodes = probed.flow.nodes
            called = {node.func for node in nodes if isinstance(node, ast.Call)}
            names = {n.id for n in nodes if isinstance(n, ast.Name) and n not in called}
            callees = self._survey.named(nodes)
            yield from sorted(names.union(*map(self._inputs.shared, callees)))

    def _fault(self, result: Message) -> Message | None:
        if not (error := result.get("error")):
            return None
        # Octave names the function in which it was, and the others the file.
        files = {f"linreg:{number}": file for number, file in enumerate(self._outline.files)}
        files |= {one.name: one.file for one in self._survey.definitions}
        frames = ((at.partition(">")[0], line) for at, line in error.get("stack", ()))
        stack = [(files[at], int(line)) for at, line in frames if at in files]
        refusals = {
            (one.file, node.lineno)
            for one in self._survey.definitions
            for node in one.nodes
            if isinstance(node, ast.Raise)
        }
        kind = error.get("kind") or ("refused" if refusals & {*stack[-1:]} else "raised")
        message = " ".join(error["message"].split())[:300]
        if error.get("lacks") and self._is_never_set(message):
            kind = "fault"
        elif error.get("lacks"):
            how = map(self._outline.language.install_package.format, result.get("missing", ()))
            advice = "; ".join(f"`{one}` installs a package that it asks for" for one in how)
            kind, message = "unavailable", f"{message}; {advice or _ELSEWHERE}"
        return {"message": message, "kind": kind, "stack": stack}

    def _is_never_set(self, message: str) -> bool:
        """Where a function sees no globals, a name that it computes with can come from nowhere."""
        name = "".join(re.findall(r"^'(\w+)' undefined", message))
        definitions = self._survey.definitions
        sums = (node for one in definitions for node in one.nodes if isinstance(node, ast.BinOp))
        operands = flow.mentioned(side for one in sums for side in (one.left, one.right))
        operands -= {change.name for change in flow.changes(self._nodes)}
        operands -= {parameter for one in definitions for parameter in one.parameters}
        return self._outline.language.finds_by_file and name in operands

    def _text(self, record: Record) -> str:
        """The call as one could paste it."""
        language, definition = self._outline.language, record.definition
        given = language.contained(record.given, record.containers)

        def listed(prefix: str) -> str:
            values = _at(prefix, given).values()
            texts = [language.omitted if v is OMITTED else language.literal(v) for v in values]
            return ", ".join(texts).rstrip(", ")

        settings = [(self._outline.spelt(name), v) for name, v in _at(GLOBAL, given).items()]
        lines = [language.setting.format(name, language.literal(v)) for name, v in settings]
        called = self._callee(record)
        if SELF in given:
            state = language.literal(given[SELF])
            lines.append(f"model = Object.assign(Object.create({called}.prototype), {state})")
        elif definition.takes_self:
            lines.append(f"model = new {called}({listed(CONSTRUCTOR)})")
            attributes = _at(ATTRIBUTE, given).items()
            lines += [f"model.{name} = {language.literal(value)}" for name, value in attributes]
        called = f"model.{definition.short_name}" if definition.takes_self else called
        results = language.results(definition.returned)
        return "\n".join(
            [*lines, f"{results}{called}({listed('')})"][
                : len(lines) + (definition.short_name != "__init__")
            ]
        )


_OPTIMISING = ("minimize", "applyGradients", "compile")
_BY_A_LIBRARY = "it trains by an optimiser of TensorFlow.js, whose steps cannot be watched"
_ELSEWHERE = "put what it needs beside it, or pass it as an argument"
_NO_CALL: Message = {"globals": {}, "shared": (), "runs": _OWN_RUNS}


def _unavailable(reason: str) -> Message:
    return {"message": reason, "kind": "unavailable"}


def _lacks_its_data(given: Message) -> bool:
    """As on a page, before anything is clicked or typed."""
    values = [leaf["values"] for leaf in leaves_of(given).values() if "values" in leaf]
    sizes = [one.size for one in values if one.ndim]
    return (bool(sizes) and not any(sizes)) or any(np.isnan(one) for one in values if not one.ndim)


def _raised(outcome: Message) -> bool:
    return bool(outcome["error"]) and outcome["error"]["kind"] == "raised"


def _width(record: Record) -> int:
    """Of the widest table that it is given."""
    tables = (one for one in record.given.values() if isinstance(one, np.ndarray) and one.ndim == 2)
    return max((table.shape[1] for table in tables), default=0)


def _is_a_frame(value: Any) -> bool:
    columns = value.values() if isinstance(value, dict) else ()
    shapes = {one.shape if isinstance(one, np.ndarray) else () for one in columns}
    return [len(shape) for shape in shapes] == [1]


def _at(prefix: str, given: Message) -> Message:
    split = ((*path.rpartition(":"), value) for path, value in given.items() if path != SELF)
    return {name: value for head, colon, name, value in split if head + colon == prefix}


def _with_room(value: Any, steps: list[str]) -> Any:
    """With a place at the end of a path."""
    if not steps:
        return value
    if f"[{steps[0]}]" == EACH:
        return [_with_room(value[0] if isinstance(value, list) and value else None, steps[1:])] * 2
    parts, key = value if isinstance(value, dict) else {}, steps[0].strip("'")
    return {**parts, key: _with_room(parts.get(key), steps[1:])}


def _shaped_like(leaf: Message, earlier: Message | None) -> Message:
    """A history of one step is still a history."""
    if "values" not in leaf or not earlier or "values" not in earlier or leaf["values"].ndim:
        return leaf
    return leaf | {"values": np.array(leaf["values"], ndmin=earlier["values"].ndim)}


def _misfit(result: Message, outputs: dict[str, Message]) -> Message | None:
    """Where Python would refuse arguments of the wrong shape, these languages may carry on."""
    kept = [v for p, v in outputs.items() if p.startswith((RESULT, SELF, GLOBAL)) and "values" in v]
    lost = any(
        np.isnan(leaf["values"].ravel()[-1:]).any() and np.isnan(leaf["values"]).mean() >= 0.5
        for leaf in kept
    )
    message = result.get("recycled") or "its result is not a number" * lost
    return {"message": message, "kind": "raised", "stack": []} if message else None
