"""Every loop and definition of a program: checked, unrelated, or unexplained."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from linreg_spec.binding.loading.facts import Site
from linreg_spec.laws.subject.function import Function, Place
from linreg_spec.laws.subject.trace import Descent, Trace
from linreg_spec.mistakes.matching.evidence import Explanation


class Status(Enum):
    CHECKED = auto()
    UNRELATED = auto()
    UNEXPLAINED = auto()
    """It may be a descent, a cost, a scaler, a solver or a prediction, and was not understood."""


class Why(StrEnum):
    """Each is completed by an entry's detail."""

    NONE = ""
    COMPUTES = "it computes {}"
    SCALES = "it scales by {}, which changes no prediction"
    ANOTHER_MODEL = "it is another kind of model{}"
    THROUGH_ITS_CALLER = "it was checked through its caller"
    NOT_IMPLEMENTED = "it is not implemented"
    UNAVAILABLE = "{}"
    RAISES = "it raises {}"
    NOT_RUN = "nothing runs it"
    DOES_NOT_PARSE = "it is not valid Python ({})"
    UNREADABLE = "it could not be read as {}"
    OTHER_METHOD = "it is no listed way to descend, or not quite"
    OTHER_LOSS = "it descends the absolute error or Huber's loss, and not the squared error"
    NO_DESCENT = (
        "its numbers do not move as any listed method does, and no known mistake explains them"
    )
    ODD_LAYOUT = "it is right only for {}, of which the file shows no sign"
    ONLY_NARROW = "it makes a weight for each feature, and its steps are wrong for more features"
    NOT_UNDERSTOOD = "it may be {}, but its results were not understood"
    HAS_A_CONTROL = "with another value of `{}` it follows no listed method"
    MIXES_ROWS = "its steps are right, but before them it parts the rows from their targets"
    UNPAIRS = "it parts the rows that it hands on from their targets"
    STOPS_EARLY = "its steps are right, but its own rule stops them while the cost is falling fast"
    ONE_PASS = "its step is right, but it always leaves its loop after the first"
    ONE_SHORT = "its steps are right, but there is one fewer than `{}` asks for"
    NEVER_STOPS = "its steps are right, but it goes on for ever after θ has come to rest"
    NEVER_COUNTS = "its steps are right, but nothing changes that could end its loop"
    STALE = "its steps are right, but its stop rule goes by `{}`, which is never brought up to date"
    NO_ONES = "its steps are right, but its data has zeros where the column of ones belongs"
    FIRST_ROWS = "its steps are right, but only for its first rows, and nothing uses the rest"
    ODD_SCALING = (
        "it takes a centre and a spread of the data, and does not scale each column by them"
    )
    OWN_STATISTICS = "it would scale `{}` by its own statistics, and the script did not get there"
    SHORT_BATCH = "its steps follow no listed method where the last batch is a short one"
    BATCH_SIZE = "its batches are not of the size that it sets, or do not make up an epoch"
    TOO_LARGE = "it reads an array of over 1,000,000 numbers"
    IGNORES = "it takes no notice of `{}`"
    OTHER_RESULT = "its steps are right, but what it returns is not the θ that they reach"
    SWAPPED = "the file passes it the slope for the intercept, and the intercept for the slope"
    BACKWARDS = "its steps fit the features to the targets, going by their names"
    BOTH_WAYS = "its rows are not scaled as in training, but another line's are, so it may be meant"
    NEVER_CALLED = "no way to call it was found{}"


@dataclass(frozen=True)
class Entry:
    name: str
    place: Place | None
    status: Status
    why: Why = Why.NONE
    detail: str = ""

    @property
    def reason(self) -> str:
        return self.why.format(self.detail)


@dataclass
class Coverage:
    entries: list[Entry] = field(default_factory=list)

    def settle(self) -> None:
        """What was not understood has been accounted for."""
        self.entries = [entry for entry in self.entries if entry.status != Status.UNEXPLAINED]

    def having(self, status: Status) -> list[Entry]:
        return [entry for entry in self.entries if entry.status == status]


@dataclass(frozen=True)
class Observed:
    """A run to judge, with the catalogued mistakes that account for its steps and its costs."""

    trace: Trace
    in_steps: Explanation | None = None
    in_costs: Explanation | None = None
    one_of_many: bool = False
    """The program also made runs that were not judged."""
    run: int | None = None
    """Its number in the worker, if it was watched."""


@dataclass
class Binding:
    """It is final before the first law runs."""

    functions: list[Function] = field(default_factory=list)
    runs: list[Observed] = field(default_factory=list)
    coverage: Coverage = field(default_factory=Coverage)
    unused_arguments: list[str] = field(default_factory=list)
    doubted_runs: list[int] = field(default_factory=list)
    """Those that may be of a descent, and were not understood."""
    doubted: list[Function] = field(default_factory=list)
    """Likewise, the functions that may be a part of one, or its cost."""
    doubted_costs: list[tuple[int, Site]] = field(default_factory=list)
    """Runs whose steps are right, each with what may be its cost."""

    @property
    def descents(self) -> list[Descent]:
        return [one.trace.descent for one in self.runs if one.trace.descent]
