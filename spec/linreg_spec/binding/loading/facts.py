"""What the worker reports, as types. Every reply is checked against these."""

from enum import StrEnum
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import Struct, field

from linreg_spec.laws.subject.function import Error, Place, Trouble
from linreg_spec.numerics.precision import Array
from linreg_spec.worker.faults import OutOfTime
from linreg_spec.worker.flow import last_part

T = TypeVar("T")
Option = str | bool | None
_NO_NUMBERS = np.zeros(0)
DRAWS = {"randint", "randrange", "integers", "choice", "choices", "sample", "permutation"}


class Container(StrEnum):
    NUMBER = "number"
    ARRAY = "array"
    MATRIX = "matrix"
    LIST = "list"
    TUPLE = "tuple"
    ARRAYS = "arrays"
    FRAME = "frame"
    SERIES = "series"
    TENSOR = "tensor"
    OPTION = "option"


class Leaf(Struct, frozen=True, eq=False):
    """A number or an array, and what holds it. Or an option, which has no numbers."""

    kind: Container
    name: str = ""
    values: Any = field(default_factory=lambda: _NO_NUMBERS)
    dtype: str = "float64"
    labels: list[str | int] = []
    trainable: bool = False
    option: Option = None

    @property
    def numbers(self) -> Array:
        return self.values  # type: ignore[no-any-return]

    @property
    def size(self) -> int:
        return int(self.values.size)

    @property
    def number(self) -> float:
        return float(self.values.flat[0])

    @property
    def whole(self) -> bool:
        return "int" in self.dtype


Leaves = dict[str, Leaf]


class Fault(Struct, frozen=True):
    message: str
    kind: Trouble
    exception: str = ""
    unknown: str = ""
    in_library: bool = False
    """It came from a library whose behaviour has changed between versions."""
    stack: list[tuple[str, int]] = []

    @property
    def error(self) -> Error:
        place = Place(*self.stack[-1]) if self.stack else None
        return Error(self.message, self.kind, self.exception, place, self.unknown)

    @property
    def is_a_lack(self) -> bool:
        """Of something here. An unknown name, or a run without end, may rather be a slip."""
        is_unavailable = self.kind == Trouble.UNAVAILABLE
        return is_unavailable and not self.unknown and self.exception != OutOfTime.__name__

    @property
    def is_the_authors(self) -> bool:
        return self.kind != Trouble.UNAVAILABLE and not self.in_library


class Definition(Struct, frozen=True, eq=False):
    id: int
    name: str
    file: str
    line: int
    last_line: int
    replaced: bool
    readable: bool
    empty: bool
    uses: list[int]
    operations: frozenset[str]
    constants: list[float]
    lengths: list[int]
    """Of the lists that it writes out."""
    attributes: frozenset[str]
    steps: bool
    """It adds to a variable something that depends on that variable."""
    returns: bool
    acts: bool
    """It makes a call and drops the result, as in printing."""
    shows_only: bool
    """It returns nothing, and changes nothing that outlasts the call."""
    options: dict[str, list[Option]]
    defaults: list[float] = []
    given: list[str] = []
    """The variables in those of its calls that have one argument."""
    yields: bool = False
    decides: bool = False
    """It steps nothing, and returns only how some things compare."""

    @property
    def place(self) -> Place:
        return Place(self.file, self.line)

    @property
    def short_name(self) -> str:
        return last_part(self.name)

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def is_a_fit(self) -> bool:
        return bool(self.owner) and self.short_name in ("fit", "train")


class Site(Struct, frozen=True):
    """A place in or after a loop whose value was noted."""

    name: str
    line: int
    operations: frozenset[str]
    calls: list[str]
    notes: list[tuple[int, float]]
    """Each with its step."""
    sources: frozenset[str] = frozenset()
    compares: frozenset[str] = frozenset()
    """The variables that it keeps or takes a difference of, to compare a step with the next."""
    after: bool = False
    """It follows the loop, and is worked out from the θ that the loop reached."""


class Ending(Struct, frozen=True):
    """What a loop's tests are made of: for each, some numbers and the names of variables."""

    counts: list[list[float | str]]
    thresholds: list[list[float | str]]
    measured: frozenset[str]
    """The variables that go into what is compared with a threshold."""


class Loop(Struct, frozen=True, eq=False):
    """One that may descend. All but its place is about what feeds its steps."""

    id: int
    file: str
    line: int
    last_line: int
    step_line: int
    definition: int | None
    counted: bool
    feedback: bool
    shifts: bool
    """It steps in its own body, and not only through a call."""
    indexed: bool
    stepped: frozenset[str]
    shifted: frozenset[str]
    """Those too that are stepped by what does not depend on them."""
    fresh: frozenset[str]
    feeds: frozenset[str]
    changed: frozenset[str]
    added: frozenset[str]
    operations: frozenset[str]
    constants: list[float]
    fed_by: list[int]
    cycle: frozenset[str]
    """The operations between one θ and the next."""
    cycle_through: list[int]
    uses: list[int]
    passed: list[float] = []
    """The numbers that it writes out for a parameter, which makes them settings."""
    totals: frozenset[str] = frozenset()
    """What an inner loop adds to for the steps outside it: a gradient, though never set back."""
    lost: frozenset[str] = frozenset()
    """What it steps in vain, since the next pass sets that afresh."""
    timing: list[float | str] = []
    """The numbers and variables that decide at which passes its rate is cut."""
    once: bool = False
    """Its first pass always leaves it."""
    leftovers: bool = False
    """Its steps read what the last pass of an inner loop left behind."""
    branches: bool = False
    """What its steps are made of may depend on a condition."""
    powers: bool = False
    """Its steps take some, here or in what it calls."""
    unconditional: bool = False
    """No condition, here or in what it calls, can keep a step from being taken."""
    scales: frozenset[str] = frozenset()
    """The variables that some variable is multiplied by on its way to its own next value."""
    keeps_the_best: bool = False
    """It may return an earlier θ, or stop once it runs out of patience."""
    ending: Ending | None = None
    tested: frozenset[str] = frozenset()
    """The variables that decide whether it ends."""
    baselines: frozenset[str] = frozenset()
    """Of those, the ones that something of θ is measured from."""
    zeroed: frozenset[str] = frozenset()
    """What it sets to 0, as it would a total."""
    constant: dict[str, int] = {}
    """What it prints or keeps, and only ever sets to a written number: each with that line."""

    @property
    def switches(self) -> bool:
        """A later pass may step otherwise than the first, under some condition."""
        by_count = self.indexed and "Subscript" not in self.operations
        return bool(self.timing) or (by_count and not (self.unconditional or self.branches))

    @property
    def picks(self) -> bool:
        """Each pass may take other rows, by its counter or by a draw."""
        return self.indexed or bool(self.operations & DRAWS)

    @property
    def place(self) -> Place:
        return Place(self.file, self.line)


class Stumble(Struct, frozen=True):
    """A statement of the script that raised."""

    file: str
    line: int
    fault: Fault
    imports: bool
    follows: bool
    """It only used what an earlier one failed to give."""
    last_line: int
    uses: list[int]
    repeats: bool = False
    """It holds a loop, or calls something that does."""
    scales: list[str] = []
    """The variables that a library would have scaled by their own statistics."""


class BrokenCell(Struct, frozen=True):
    file: str
    line: int
    message: str
    names: list[str]
    language: str = ""
    """If it is not Python."""


class Sum(Struct, frozen=True):
    """One that the program worked out after a loop. Each term is one array, or two multiplied."""

    file: str
    line: int
    terms: list[list[Any]]


class Scaled(Struct, frozen=True):
    """What a statement made of some data by its statistics."""

    file: str
    line: int
    data: Leaf
    result: Leaf


class Greeting(Struct, frozen=True):
    refusal: str = ""
    definitions: list[Definition] = []
    loops: list[Loop] = []
    roots: list[int] = []
    pins: dict[str, list[int]] = {}
    watched: bool = False
    reruns: bool = False
    """A loop can be run again from its start, with changes."""
    needs_tall_tables: bool = False
    stumbles: list[Stumble] = []
    broken: list[BrokenCell] = []
    python_2: list[str] = []
    assumptions: list[str] = []
    found: dict[str, str] = {}
    mentions: frozenset[str] = frozenset()
    lacking: frozenset[str] = frozenset()
    """Of the libraries whose containers a call may be given, those that are not installed."""
    holds_rows_out: bool = True
    """It may keep the later rows of a table for a test."""
    script_mentions: frozenset[str] = frozenset()
    graphs: str = ""
    """The reason that is given wherever a graph library is used."""
    runs: int = 0
    dropped: list[int] = []
    sums: list[Sum] = []
    scaled: list[Scaled] = []


class Snapshot(Struct, frozen=True):
    step: int
    last: bool
    leaves: Leaves


class Run(Struct, frozen=True, eq=False):
    id: int
    loop: int
    parent: int | None
    own: bool
    count: int
    cut: bool
    large: bool
    """It reads an array that is too large to keep."""
    snapshots: list[Snapshot]
    sites: list[Site]
    called: frozenset[int]
    children: list[int]
    error: Fault | None = None
    targets: int = 1
    """Where it is seen for one target of so many. A mean over them all divides its rate."""


class Record(Struct, frozen=True, eq=False):
    id: int
    definition: int
    own: bool
    owner: str | None
    anew: bool
    """Its object is built afresh for the call."""
    inputs: Leaves
    outputs: Leaves
    error: Fault | None
    runs: list[int]
    called: frozenset[int]


class Numbers(Struct, frozen=True):
    numbers: list[int]


class Usage(StrEnum):
    CALLED = "called"
    COUNTED = "counted"
    ARRAY = "array"


class Parameter(Struct, frozen=True):
    path: str
    name: str
    usage: frozenset[Usage]
    keys: list[str]
    columns: list[str] = []
    """If it is a table, the labels that the code looks for in it."""
    alias: str = ""
    """The name of what the file passes for it."""
    fixed: bool = False
    """The settings give it."""
    optional: bool = False
    given: bool = False
    value: Leaf | None = None


class Way(Struct, frozen=True):
    """To call a definition: for a method, on an object of one class."""

    owner: str | None
    parameters: list[Parameter]
    globals: list[float]
    """The numbers among the globals that it may read."""


class Signature(Struct, frozen=True):
    ways: list[Way]


class Effects(Struct, frozen=True):
    changed: list[str] = []
    overwrote: bool = False
    repeated: int = 0
    warned: bool = False


class Outcome(Struct, frozen=True):
    record: int | None = None
    error: Fault | None = None
    outputs: Leaves = {}
    nothing: bool = False
    counts: list[tuple[int, int]] = []
    """Each loop that ran, and for how many steps."""
    effects: Effects = Effects()
    text: str = ""


class Checkpoint(Struct, frozen=True):
    """A run that can be made again, and all that was in scope when it began."""

    run: int | None = None
    leaves: Leaves = {}


class Glimpses(Struct, frozen=True):
    """Of a loop that was run again: some variables at its first steps, and what it showed."""

    failed: bool
    states: list[Leaves]
    notes: list[tuple[str, float]]


class Rewatched(Struct, frozen=True):
    """A loop that was changed, and what it then did. Both are empty if it raised."""

    loops: list[Loop] = []
    runs: list[Run] = []


def checked(reply: object, kind: type[T]) -> T:
    """Raises `msgspec.ValidationError`."""
    return msgspec.convert(reply, kind)
