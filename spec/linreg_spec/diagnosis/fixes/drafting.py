"""The author's file with edits made to it: as a target to check, and as changes to show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from linreg_spec.binding.loading.facts import Loop
from linreg_spec.binding.loading.source import Reading, Source, parses, readings
from linreg_spec.binding.loading.target import Target
from linreg_spec.diagnosis.fixes.code import Edit
from linreg_spec.results import Change


@dataclass(frozen=True)
class Unit:
    """A definition, or a loop with the statements around it."""

    key: int | None
    rows: slice
    text: str
    idle: tuple[str, ...] = ()
    """The statements around a loop, which are run again only if they or their inputs change."""

    @property
    def to_run(self) -> str:
        text, changed = "\n" + self.text, set[str]()
        for statement in self.idle:
            targets, _, value = (re.findall(r"[\w.]+", part) for part in statement.partition("="))
            if "\n" + statement in text and changed.isdisjoint(value):
                text = text.replace("\n" + statement, "\n", 1)
            else:
                changed.update(targets)
        return text[1:]


@dataclass(frozen=True)
class Draft:
    units: tuple[Unit, ...]
    edits: tuple[tuple[Unit, Edit], ...] = ()
    """Each with its unit as it was before."""

    def edited(self, unit: Unit, edit: Edit) -> "Draft":
        units = tuple(replace(one, text=edit.text) if one is unit else one for one in self.units)
        return Draft(units, (*self.edits, (unit, edit)))

    @property
    def only_changes_depth(self) -> bool:
        """It takes lines into a block or out of one."""
        return all(
            _bare(unit.text) == _bare(edit.text) and len(unit.text) != len(edit.text)
            for unit, edit in self.edits
        )

    @property
    def cost(self) -> float:
        return sum(edit.cost for _, edit in self.edits)

    @property
    def texts(self) -> dict[int | None, str]:
        changed = {None, *(unit.key for unit, _ in self.edits)}
        return {unit.key: unit.to_run for unit in self.units if unit.key in changed}


@dataclass(frozen=True)
class Manuscript:
    """Its cells end to end, each as the Python 3 that was run, with the worker's line numbers."""

    original: Target
    first: tuple[str, ...]
    lines: tuple[str, ...]
    reasons: tuple[tuple[frozenset[str], str], ...] = ()
    """Each edit's, with the lines that it took out or put in."""
    only_typos: bool = True

    @staticmethod
    def of(target: Target) -> "Manuscript":
        lines = [line for cell in target.sources[str(target.path)].cells for line in _as_run(cell)]
        return Manuscript(target, tuple(lines), tuple(lines))

    @property
    def file(self) -> str:
        return str(self.original.path)

    @property
    def text(self) -> str:
        return "".join(self.lines)

    def text_of(self, loop: Loop) -> str:
        """Empty if it is in another file."""
        return "".join(self.lines[loop.line - 1 : loop.last_line]) * (loop.file == self.file)

    def edited(self, rows: slice, edit: Edit) -> "Manuscript":
        lines, new = list(self.lines), [line + "\n" for line in edit.text.split("\n")[:-1]]
        touched = frozenset(lines[rows]) ^ frozenset(new)
        lines[rows] = new
        reasons = (*self.reasons, (touched, edit.reason))
        only_typos = self.only_typos and edit.is_a_typo
        return replace(self, lines=tuple(lines), reasons=reasons, only_typos=only_typos)

    def with_draft(self, draft: Draft) -> "Manuscript":
        mended = self
        # From the end, so that the rows of those still to be changed stay where they are.
        for unit, edit in sorted(draft.edits, key=lambda one: -one[0].rows.start):
            rows = slice(unit.rows.start, unit.rows.start + unit.text.count("\n"))
            mended = mended.edited(rows, edit)
        return mended

    def lesser(self) -> Iterator["Manuscript"]:
        """Without each of several edits in turn, where it only rewrites lines of its own."""
        for reason in (
            self.reasons if self.reasons[1:] and len(self.first) == len(self.lines) else ()
        ):
            others = tuple(one for one in self.reasons if one is not reason)
            own = reason[0].difference(*(lines for lines, _ in others))
            pairs = zip(self.first, self.lines, strict=True)
            lines = tuple(old if {old, new} <= own else new for old, new in pairs)
            if lines != self.lines:
                yield replace(self, lines=lines, reasons=others)

    def changes(self) -> list[Change]:
        """Empty if it changes a line that is not the author's as it stands, such as a magic."""
        source, found = self.original.sources[self.file], []
        own = [line for cell in source.cells for line in cell[0].text.split("\n")]
        matcher = SequenceMatcher(None, self.first, self.lines, autojunk=False)
        for tag, a, b, c, d in (one for one in matcher.get_opcodes() if one[0] != "equal"):
            before, after = own[a:b], [line.removesuffix("\n") for line in self.lines[c:d]]
            if [line.expandtabs(8).rstrip() for line in before] != [
                line.expandtabs(8).rstrip() for line in self.first[a:b]
            ]:
                return []
            if any(line.startswith("\t") for line in own[max(a - 1, 0) : b + 1]):
                after = [_with_tabs(line) for line in after]
            touched = {*self.first[a:b], *self.lines[c:d]}
            reasons = [reason for lines, reason in self.reasons if lines & touched]
            # What is put in at the end of a block belongs to the cell of the line above.
            above = tag == "insert" and a > 0 and (after[0][:1].isspace() or a == len(own))
            cell, line = source.cell_and_line(a + 1 - above)
            if b > a and source.cell_and_line(b)[0] != cell:
                return []
            place = f"{f'cell {cell}, ' * bool(cell)}line {line + above}"
            reason = ", and ".join(dict.fromkeys(reasons or [self.reasons[-1][1]]))
            found.append(Change(place, cell, line + above, before, after, reason))
        return found

    def target(self) -> Target | None:
        """With just those changes made to the author's own text."""
        source, changes = self.original.sources[self.file], self.changes()
        cells = list(source.cells)
        for change in changes[::-1]:
            index = (change.cell or 1) - 1
            lines = cells[index][0].text.split("\n")
            lines[change.line - 1 : change.line - 1 + len(change.before)] = change.after
            cells[index] = readings("\n".join(lines))
        sources = {
            **self.original.sources,
            self.file: Source(cells, source.notebook, source.python_2),
        }
        return replace(self.original, sources=sources) if changes else None


def _bare(text: str) -> list[str]:
    return sorted(map(str.strip, text.split("\n")))


def _with_tabs(line: str) -> str:
    indent = len(line) - len(line.lstrip(" "))
    return "\t" * (indent // 8) + line[indent // 8 * 8 :]


def _as_run(cell: list[Reading]) -> list[str]:
    count = cell[0].text.count("\n") + 1
    text = next((reading.text for reading in cell if parses(reading.text)), "")
    return [line + "\n" for line in [*text.split("\n"), *[""] * count][:count]]
