"""What the text of a program says: its definitions and loops, and where the probes go."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linreg_spec.drivers.languages import Language
from linreg_spec.drivers.syntax import TEXT, Block, Piece, Span, Syntax, Unreadable
from linreg_spec.worker import flow
from linreg_spec.worker.survey import Definition, Loop, Survey
from linreg_spec.worker.wire import Message


@dataclass(frozen=True)
class Site:
    loop: Loop
    value: ast.AST
    name: str


class _Survey(Survey):
    def add(self, name: str, file: str, node: Any, line: int, **more: Any) -> Definition:
        """In R, a dot is part of the name by which a function is called."""
        definition = super().add(name, file, node, line, **more)
        if "." in name and not definition.owner:
            self._by_name[definition.short_name].remove(definition)
            self._by_name.setdefault(name, []).append(definition)
        return definition


class Outline:
    """The `texts` of the files that were asked about, and of those that they may need."""

    def __init__(self, language: Language, texts: dict[str, str]) -> None:
        self.language, self.survey = language, _Survey()
        self.files: dict[str, Syntax] = {}
        self.broken: list[Message] = []
        for file, text in texts.items():
            try:
                self.files[file] = language.read(text, _as_called(file, texts))
            except (Unreadable, RecursionError) as error:
                line = Syntax(text).line(getattr(error, "position", 0))
                place = {"file": file, "line": line, "language": language.name}
                self.broken.append({**place, "message": "", "names": [file]})
            else:
                self.survey.add_file(file, self.files[file].tree)
        self._spellings = {k: v for one in self.files.values() for k, v in one.spellings.items()}
        self._names = {spelling: name for name, spelling in self._spellings.items()}
        self.survey.find_loops()
        self._add_other_loops()
        self._add_callbacks()
        self.sites = [site for loop in self.survey.loops for site in self._sites(loop)]
        self.probed: list[Loop | Definition | Site] = [
            *self.survey.loops,
            *self.survey.definitions,
            *self.sites,
        ]
        """A probe's number is its place here, counted from 1."""

    def spelt(self, name: str) -> str:
        """A variable of the tree, as its author writes it."""
        return self._spellings.get(name, name)

    def named(self, variables: Any) -> dict[str, Any]:
        """Those that a driver tells of, by their names in the tree."""
        told = variables if isinstance(variables, dict) else {}
        return {self._names.get(spelling) or spelling: value for spelling, value in told.items()}

    def _add_other_loops(self) -> None:
        """Without operators on vectors, a step is some call that takes θ and gives the next."""
        survey = self.survey
        known = {loop.node for loop in survey.loops}
        scopes = [(file, None, one.tree) for file, one in self.files.items()]
        for file, holder, scope in [*scopes, *((d.file, d, d.body) for d in survey.definitions)]:
            for node in (n for n in flow.within(scope) if isinstance(n, flow.LOOPS)):
                within = survey.flow_of(node, holder)
                steps = [one for one in within.changes if self._repeats(within, one)]
                if steps and node not in known:
                    survey.loops.append(Loop(len(survey.loops), file, node, holder, within, steps))

    def _add_callbacks(self) -> None:
        """A timer or a `map` may repeat a step that stands in no loop, and in no definition."""
        survey = self.survey
        for file, syntax in self.files.items():
            for statement in syntax.tree.body:
                loop = ast.copy_location(ast.While(ast.Constant(True), [statement], []), statement)
                within = survey.flow_of(loop, None)
                kinds = {type(node) for node in within.nodes}
                steps = [change for change in within.changes if within.is_a_step(change)]
                if steps and Block in kinds and not kinds & {*flow.LOOPS}:
                    survey.loops.append(Loop(len(survey.loops), file, loop, None, within, steps))

    def _repeats(self, within: flow.Flow, change: flow.Change) -> bool:
        names, parts = within.sources(change.value)
        nodes = [node for part in parts for node in ast.walk(part)]
        nodes += [node for one in self.survey.reached(nodes) for node in one.nodes]
        carried = change.name in names - within.fresh() and not names & within.counters()
        computes = flow.operations(nodes) & flow.PRODUCTS
        return bool(change.name and carried and computes and len(names) > 2)

    def _sites(self, loop: Loop) -> Iterator[Site]:
        """What it keeps or prints, and does not step by."""
        spans, feeds = self.files[loop.file].spans, self.survey.of_loop(loop)["feeds"]
        for change in loop.flow.changes:
            value = change.value
            printed = getattr(getattr(value, "func", None), "id", "") == "print"
            whole = isinstance(change.statement, ast.Expr) or any(
                target is change.target for target in getattr(change.statement, "targets", [])
            )
            if printed:
                calls = [node for node in ast.walk(value) if isinstance(node, ast.Call)]
                shown = [*vars(value)["args"], *(n for n in calls if self.survey.named([n.func]))]
                values = [one for one in dict.fromkeys(shown) if not isinstance(one, ast.Name)]
            else:
                values = [value] if whole and change.name and change.name not in feeds else []
            for one in values:
                if one in spans and flow.variables(one):
                    yield Site(loop, one, change.name)

    def of_site(self, site: Site) -> Message:
        feeding = [n for part in site.loop.flow.sources(site.value)[1] for n in ast.walk(part)]
        return {
            "name": site.name,
            "line": vars(site.value)["lineno"],
            "operations": sorted(flow.operations(feeding)),
            "sources": sorted(site.loop.flow.sources(site.value)[0]),
            "calls": sorted(flow.mentioned(n.func for n in feeding if isinstance(n, ast.Call))),
        }

    def pieces(self, home: str, inside: ast.AST | None) -> Iterator[Message]:
        """What to load for a call: the outermost definitions, then those `inside` a function."""
        files = sorted(self.files.items(), key=lambda pair: pair[0] == home)
        for holder in dict.fromkeys([None, inside]):
            for file, syntax in files:
                for piece in syntax.pieces:
                    if self._holder(file, piece) is holder and (file == home or not piece.private):
                        yield self.probed_text(file, piece)

    def probed_text(self, file: str, piece: Piece) -> Message:
        """On the line where it stands in its file."""
        text = piece.form.replace(TEXT, self._with_probes(file, piece.span))
        above = "\n" * (self.files[file].line(piece.span[0]) - 1)
        number = list(self.files).index(file)
        return {"name": piece.name, "file": f"linreg:{number}", "text": above + text}

    def _holder(self, file: str, piece: Piece) -> ast.AST | None:
        spans = self.files[file].spans
        around = [
            one.node
            for one in self.survey.definitions
            if one.file == file and spans[one.node] != piece.span
            if _holds(spans[one.node], piece.span)
        ]
        return max(around, key=spans.__getitem__, default=None)

    def _with_probes(self, file: str, span: Span) -> str:
        text, edits = self.files[file].text, []
        for order, ((start, end), form) in enumerate(self._forms(file)):
            if _holds(span, (start, end)):
                before, after = form.split(TEXT)
                # Where several meet, the inner ones close first and open last.
                edits += [(start, 1, -end, order, before), (end, 0, -start, -order, after)]
        parts, at = [], span[0]
        for position, *_, insertion in sorted(edits):
            parts += [text[at:position], insertion]
            at = position
        return "".join([*parts, text[at : span[1]]])

    def _forms(self, file: str) -> Iterator[tuple[Span, str]]:
        syntax, probes = self.files[file], self.language.probes
        numbered = [(str(number), one) for number, one in enumerate(self.probed, 1)]
        for number, one in numbered:
            if isinstance(one, Definition) and one.node in syntax.bodies:
                body = syntax.bodies[one.node]
                form = self.language.function_body(syntax.text[slice(*body)])
                yield body, form.replace("#", number)
        for number, one in numbered:
            if isinstance(one, Loop) and one.node in syntax.bodies:
                form = probes.callback if one.node in syntax.callbacks else probes.loop_body
                yield syntax.bodies[one.node], form.replace("#", number)
        for number, one in numbered:
            if isinstance(one, Loop) and one.node in syntax.bodies:
                yield syntax.spans[one.node], probes.loop.replace("#", number)
            if isinstance(one, Site) and one.loop.file == file:
                both = f"{one.loop.id + 1}, {number}"
                yield syntax.spans[one.value], probes.value.replace("#", both)


def _as_called(file: str, texts: dict[str, str]) -> Path:
    """On Windows and macOS, a call finds its function's file in any letter case."""
    path, others = Path(file), " ".join(text for name, text in texts.items() if name != file)
    calls = re.findall(rf"\b({re.escape(path.stem)}) *\(", others, re.IGNORECASE)
    return path.with_stem(calls[0]) if calls and path.stem not in calls else path


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]
