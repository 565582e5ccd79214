"""The result of a check. Every report is written from this, and the JSON report is just this."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Verdict(StrEnum):
    CONFORMS = "conforms"
    FAILS = "fails"
    NOT_CHECKED = "not checked"


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    BLOCKED = "blocked"
    NOT_APPLICABLE = "not applicable"
    COULD_NOT_RUN = "could not run"


class Standing(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    BLANK = "not implemented"
    UNKNOWN = "not checked"


@dataclass
class Span:
    """Lines of a file, or of one cell of a notebook. All count from 1."""

    file: str
    """From the target's folder."""
    cell: int | None
    line: int
    last_line: int


@dataclass
class Diagnosis:
    summary: str
    mistake: str | None = None
    """Its id in the catalogue, if it is there."""
    explanation: str = ""
    fix: str = ""
    alike: list[str] = field(default_factory=list)
    """Other mistakes that give the same results."""


@dataclass
class Failure:
    role: str
    function: str
    place: str
    diagnosis: Diagnosis
    example: dict[str, Any]
    """What the law was given. `--replay` gives it again."""
    inputs: dict[str, Any]
    """The arguments of the call that went wrong, in the reference's terms."""
    call: str = ""
    subject: str = ""
    relation: str = ""
    expected: Any = None
    actual: Any = None
    error: str = ""
    span: Span | None = None


@dataclass
class LawResult:
    id: str
    level: str
    outcome: Outcome
    note: str = ""
    examples: int = 0
    informative: int = 0
    ratio: float | None = None
    """The worst error, as a part of its bound."""
    failures: list[Failure] = field(default_factory=list)
    severity: str | None = None
    """For a failed law: error, warning, or known."""
    remote: bool = False
    """It warns of an input or a use that the program does not have."""


@dataclass
class Change:
    """Whole lines of the author's own text. Either side may be empty."""

    place: str
    cell: int | None
    """In a notebook, counted from 1 over all its cells."""
    line: int
    """Of the first line in `before`, counted from 1 in its cell or file."""
    before: list[str]
    after: list[str]
    reason: str
    """One plain sentence on what was wrong."""


@dataclass
class Bound:
    role: str
    function: str
    place: str
    call: str
    layout: str
    conventions: dict[str, str]
    methods: list[str] = field(default_factory=list)
    """Empty for plain batch descent."""


@dataclass
class Part:
    """A function or a loop by itself: it is right if its only fault is in what it calls."""

    roles: list[str]
    """One; or, if it was not checked, those that its name suggests."""
    methods: list[str]
    name: str
    span: Span | None
    standing: Standing
    reason: str = ""
    calls: list[str] = field(default_factory=list)


@dataclass
class Conversation:
    """The last that was said before it broke down."""

    request: str
    reply: str
    stderr: str


@dataclass
class Curves:
    """A short run on one small problem of two parameters, beside the exact one."""

    X: list[list[float]]
    y: list[float]
    exact_path: list[list[float]]
    exact_costs: list[float]
    path: list[list[float]]
    costs: list[float]
    cost_steps: list[int]


@dataclass
class Report:
    target: str
    verdict: Verdict = Verdict.NOT_CHECKED
    summary: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    bindings: list[Bound] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    """About the user's own data and rate."""
    laws: list[LawResult] = field(default_factory=list)
    adapter: str = ""
    conversation: Conversation | None = None
    curves: Curves | None = None
    fix: list[Change] = field(default_factory=list)
    """With all of these changes to the target, and no other, it conforms."""
    fix_withheld: bool = False
    """Then `fix` only shows the lines, and changes nothing."""
    parts: list[Part] | None = None
    """None if the target could not be run."""

    @property
    def conforms(self) -> bool:
        return self.verdict == Verdict.CONFORMS

    def __bool__(self) -> bool:
        """So that `assert check(...)` means what it seems to."""
        return self.conforms

    def failures(self, severity: str) -> list[tuple[LawResult, Failure]]:
        """Two laws may find the same thing in the same place, and then the first has it."""
        found: dict[object, tuple[LawResult, Failure]] = {}
        for law in (law for law in self.laws if law.severity == severity):
            for one in law.failures:
                found.setdefault((one.function, one.place, one.diagnosis.summary), (law, one))
        return list(found.values())

    @property
    def counts(self) -> Counter[str]:
        """Laws by outcome. A failure that is only a warning, or is known, counts as that."""
        return Counter(
            law.severity if law.severity in ("warning", "known") else law.outcome.value
            for law in self.laws
        )

    @property
    def worst_ratio(self) -> float | None:
        passed = [law.ratio for law in self.laws if law.outcome == Outcome.PASSED and law.ratio]
        return max(passed, default=None)


def exit_status(reports: Iterable[Report]) -> int:
    verdicts = {report.verdict for report in reports}
    return 1 if Verdict.FAILS in verdicts else 0 if verdicts == {Verdict.CONFORMS} else 2
