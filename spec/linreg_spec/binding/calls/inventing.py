"""Make up calls of a definition that nothing calls. Each is then read like one that was seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from itertools import islice, product

import numpy as np

from linreg_spec.binding.calls.slots import Shape
from linreg_spec.binding.hints import PARAMETERS, Hint, hint, purpose
from linreg_spec.binding.loading.facts import Container, Definition, Outcome, Parameter, Usage, Way
from linreg_spec.binding.loading.program import Program
from linreg_spec.laws.subject.function import FATAL, Trouble
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.problem import Problem
from linreg_spec.numerics.strategies import conditioned
from linreg_spec.worker.wire import ATTRIBUTE, CONSTRUCTOR, Message

# No two of these, and no width, are equal, so that none can pass for another.
_ROWS, _COUNT, SEARCH_STEPS = 19, 23, 40
TURNING = {"T", "transpose", "vstack", "reshape"}
_FLAT, _UPRIGHT, _TRANSPOSED = Shape.FLAT, Shape.UPRIGHT, Shape.TRANSPOSED
_LIBRARIES = {Container.TENSOR: "torch", Container.FRAME: "pandas"}


class Kind(Enum):
    """Of a value. Which of two of a kind is which is left to the values to show."""

    TABLE = auto()
    POINTS = auto()
    SERIES = auto()
    THETA = auto()
    WEIGHTS = auto()
    NUMBER = auto()
    COUNT = auto()
    ROWS = auto()
    COLUMNS = auto()
    FUNCTION = auto()


_ARRAYS = [Kind.TABLE, Kind.SERIES, Kind.THETA, Kind.POINTS, Kind.WEIGHTS]
_HINTED = {
    Hint.FEATURES: [Kind.TABLE, Kind.SERIES],
    Hint.TARGETS: [Kind.SERIES],
    Hint.PREDICTIONS: [Kind.SERIES],
    Hint.RESIDUALS: [Kind.SERIES, Kind.NUMBER],
    Hint.POINTS: [Kind.POINTS, Kind.TABLE, Kind.SERIES],
    Hint.THETA: [Kind.THETA, Kind.WEIGHTS, Kind.NUMBER],
    Hint.SLOPE: [Kind.WEIGHTS, Kind.THETA, Kind.ROWS, Kind.NUMBER],
    Hint.INTERCEPT: [Kind.NUMBER, Kind.THETA],
    Hint.COUNT: [Kind.COUNT],
    Hint.ROWS: [Kind.ROWS],
    Hint.COLUMNS: [Kind.COLUMNS],
}
_USUAL: dict[Hint | None, float] = {Hint.THRESHOLD: 1e-9, Hint.RATE: 2.0**-7}
_DATA = (Hint.FEATURES, Hint.TARGETS, Hint.POINTS)
# How many parameters may be of a kind.
_MOST = dict.fromkeys(Kind, 1) | {Kind.SERIES: 3, Kind.THETA: 2, Kind.NUMBER: 9, Kind.FUNCTION: 9}
_MOST |= {Kind.COUNT: 3}


@dataclass(frozen=True)
class Scheme:
    """The shapes and the container of the arrays."""

    features: int = 2
    ones: bool = True
    """X holds a column of ones."""
    x: Shape = _UPRIGHT
    theta: Shape = _FLAT
    y: Shape = _FLAT
    container: Container = Container.ARRAY
    intercept: bool = True
    rows: int = _ROWS
    unusual: str = ""
    """What it is, if it is one that the file shows no sign of."""

    @property
    def is_square(self) -> bool:
        return self.rows == self.features + 1

    @property
    def is_narrow(self) -> bool:
        """It is of a width that the code may have been written for, and no sign of any other."""
        return (self.features, self.ones) not in ((2, True), (3, False)) and not self.is_square

    @property
    def has_a_written_count(self) -> bool:
        return self.rows != _ROWS and not self.is_square

    @property
    def is_mixed(self) -> bool:
        """Its θ and y disagree in shape, which would itself cause a broadcast."""
        return (self.theta == _FLAT) != (self.y == _FLAT)


@dataclass(frozen=True)
class Invention:
    outcome: Outcome
    scheme: Scheme
    request: Message


def inventions(
    program: Program,
    definition: Definition,
    way: Way,
    *,
    most: int,
    features: int | None = None,
    trained: int | None = None,
) -> Iterator[Invention]:
    """`trained` is a recorded call that left an object, and `features` the width that it knows."""
    wanted = [one for one in way.parameters if _is_open(one)]
    if trained is not None:
        wanted = [one for one in wanted if not one.path.startswith((CONSTRUCTOR, ATTRIBUTE))]
    if any(_hint(one) in _DATA and not one.optional for one in wanted):
        wanted = [one for one in wanted if not (one.optional and _hint(one) in _DATA)]
    stepped = {name for loop in program.loops_in(definition) for name in loop.stepped}
    assignments = _assignments(wanted, stepped)
    schemes = _schemes(program, definition, way, features)
    schemes = [one for one in schemes if _LIBRARIES.get(one.container) not in program.facts.lacking]
    pairs = sorted(
        product(enumerate(assignments), enumerate(schemes)),
        key=lambda pair: 6 * pair[0][1][0] + pair[1][0] + pair[0][0] / 10,
    )
    loops, seen, too_few = program.loops_of(definition), set(), 0
    for (_, (_, kinds)), (_, scheme) in pairs:
        if scheme.rows <= too_few:
            continue
        values = dict(_values(program, wanted, kinds, scheme))
        if (key := tuple(map(_outline, values.values()))) in seen:
            continue
        seen.add(key)
        request = {
            "definition": definition.id,
            "owner": way.owner,
            "trained": trained,
            "values": values,
            "size": [scheme.rows, scheme.features + scheme.ones],
            "cuts": [(loop.id, SEARCH_STEPS) for loop in loops],
            "wanted": None,
            "keep": True,
        }
        outcome = program.call(**request)
        runs = program.record(outcome.record).runs if loops and outcome.record is not None else []
        if any(map(program.idles, runs[:1])) and any(one.rows > scheme.rows for one in schemes):
            too_few = scheme.rows
            continue
        yield Invention(outcome, scheme, request)
        # No other arguments would fare better after one of these.
        ended = outcome.error and outcome.error.kind in (*FATAL, Trouble.FAULT, Trouble.UNAVAILABLE)
        if ended or len(seen) >= most:
            return


def _hint(parameter: Parameter) -> Hint | None:
    return hint(parameter.name) or hint(parameter.alias)


def _is_open(parameter: Parameter) -> bool:
    """The author's own value is kept, unless it is the data, suits only the author's data, or
    would make the run long."""
    if parameter.fixed or not parameter.given:
        return not parameter.fixed
    number = bool(parameter.value and parameter.value.kind == Container.NUMBER)
    counts = number and (Usage.COUNTED in parameter.usage or _hint(parameter) == Hint.COUNT)
    array = bool(parameter.value and parameter.value.size > 1) and not parameter.optional
    data = _hint(parameter) in _DATA and not number
    size = parameter.value.number if number and parameter.value else 0
    # A fraction counts nothing, whatever its name.
    counts &= not 0 < size < 1
    extreme = (0 < size < 1e-8 or size > 1e6) and _hint(parameter) in (Hint.RATE, None)
    return (
        array
        or data
        or extreme
        or (counts and size >= 0 and _hint(parameter) in (Hint.COUNT, None))
    )


def _kinds(parameter: Parameter, is_stepped: bool) -> list[Kind]:
    if Usage.CALLED in parameter.usage:
        return [Kind.FUNCTION]
    said = _hint(parameter)
    if is_stepped and said not in (*PARAMETERS, Hint.COUNT, None):
        # What the code does with it outranks its name.
        return [*_HINTED[Hint.THETA]]
    if Usage.COUNTED in parameter.usage and said != Hint.RATE:
        sizes = (
            [Kind.ROWS, Kind.COUNT] if said in (Hint.SLOPE, Hint.ROWS) else [Kind.COUNT, Kind.ROWS]
        )
        return (
            [Kind.COUNT]
            if said == Hint.COUNT
            else [*sizes, Kind.COLUMNS][:: -1 if said == Hint.COLUMNS else 1]
        )
    if parameter.value and parameter.value.kind == Container.NUMBER and said is None:
        return [Kind.NUMBER]
    usual = (
        _ARRAYS
        if Usage.ARRAY in parameter.usage
        else [Kind.NUMBER, *_ARRAYS, Kind.ROWS, Kind.COLUMNS, Kind.COUNT]
    )
    hinted = _HINTED.get(said, [Kind.NUMBER]) if said else []
    kinds = [kind for kind in hinted if kind in usual] or usual
    # A single letter says little.
    return list(dict.fromkeys(kinds + _ARRAYS[:3] * (len(parameter.name) == 1)))


def _assignments(
    parameters: Sequence[Parameter], stepped: set[str]
) -> list[tuple[float, tuple[Kind, ...]]]:
    """Each with how unlikely it is."""
    options = [_kinds(parameter, parameter.name in stepped) for parameter in parameters]
    found = []
    for kinds in islice(product(*options), 60_000):
        if any(kinds.count(kind) > _MOST[kind] for kind in kinds) or {Kind.TABLE, Kind.POINTS} <= {
            *kinds
        }:
            continue
        ranks = [
            listed.index(kind) * (1 if _hint(one) else 0.05)
            for one, listed, kind in zip(parameters, options, kinds, strict=True)
        ]
        has_data = Kind.POINTS in kinds or (
            Kind.SERIES in kinds and (Kind.TABLE in kinds or kinds.count(Kind.SERIES) > 1)
        )
        crowded = (kinds.count(Kind.SERIES) > 2) + 3 * (kinds.count(Kind.COUNT) > 1)
        apart = Kind.WEIGHTS in kinds and Kind.THETA in kinds
        found.append((sum(ranks) + 2 * (not has_data) + 2 * apart + crowded, kinds))
    return sorted(found, key=lambda pair: pair[0])[:150]


def _schemes(
    program: Program, definition: Definition, way: Way, features: int | None
) -> list[Scheme]:
    hints = {_hint(parameter) for parameter in way.parameters}
    mentions, family = program.facts.mentions, program.reach(definition)
    given_ones = not (way.owner or Hint.INTERCEPT in hints or Hint.POINTS in hints)
    widths = [Scheme(2, True), Scheme(3, False)][:: 1 if given_ones else -1]
    widths += [Scheme(1, False, _FLAT), Scheme(1, True), Scheme(1, False)]
    widths = [*(Scheme(features, ones) for ones in (False, True) if features), *widths]
    shapes = [(_FLAT, _FLAT), (_UPRIGHT, _UPRIGHT), (_TRANSPOSED, _UPRIGHT)]
    mixed = [(_UPRIGHT, _FLAT), (_FLAT, _UPRIGHT), (_TRANSPOSED, _FLAT)]

    def laid_out(
        bases: list[Scheme], pairs: list[tuple[Shape, Shape]], **more: object
    ) -> list[Scheme]:
        return [replace(base, theta=theta, y=y, **more) for theta, y in pairs for base in bases]  # type: ignore[arg-type]

    tensors = laid_out(widths, shapes, container=Container.TENSOR) * ("torch" in mentions)
    matrices = laid_out(widths[:2] + widths[3:4], shapes[1:], container=Container.MATRIX)
    signed = bool(mentions & {"matrix", "mat", "asmatrix"})
    found = [*tensors, *laid_out(widths, shapes), *matrices * signed]
    found += laid_out(widths, shapes[:1], container=Container.LIST) + laid_out(widths, mixed)
    if framed := mentions & {"pandas", "iloc", "loc", "columns", "values", "to_numpy"}:
        found += laid_out(widths, [*shapes, mixed[1]], container=Container.FRAME)
    for count in {len(one.columns) for one in way.parameters} & {1, 2, 3, 4, 5}:
        # The keys that it reads may be those of any dictionary.
        labelled = laid_out([Scheme(count - 1 or 1, False)], shapes[:1], container=Container.FRAME)
        found = labelled + found if framed or not way.owner else found + labelled
    # A width or a row count may be written into the code.
    written = [c for one in family for c in one.constants if c % 1 == 0]
    found += laid_out([Scheme(2, False), Scheme(3, True)], shapes[:2])
    lengths = [length for one in family for length in one.lengths]
    sizes = dict.fromkeys(
        int(c) + more for c in (*lengths, *written) if 3 <= c <= 30 for more in (-1, 0)
    )
    found += laid_out(
        [Scheme(size, ones) for size in sizes for ones in (True, False)][:8], shapes[:2]
    )
    counts = dict.fromkeys(
        int(c) // by for c in (*written, *way.globals) if c % 1 == 0 for by in (1, 2)
    )
    for rows in [count for count in counts if 5 <= count <= 2000 and count != _ROWS][:4]:
        found += laid_out(widths, shapes[:2], rows=rows)
    # It may draw more rows at a time than we give.
    kept = (one.value for one in way.parameters if one.value and not _is_open(one))
    for size in (one.number for one in kept if one.whole and one.size == 1):
        found += laid_out(widths[:2], shapes[:2], rows=2 * int(size) + 3) * (_ROWS < size <= 512)
    found.append(Scheme(1, False, _FLAT, intercept=False))
    # Code that takes rows for columns somewhere raises on all but a square table.
    found += laid_out([Scheme(6, True), Scheme(6, False)], shapes[:2], rows=7)
    if not signed:
        found += [replace(one, unusual="np.matrix") for one in matrices]
    turned = bool(program.facts.script_mentions & TURNING)
    across = [(_FLAT, _FLAT), (_UPRIGHT, _TRANSPOSED), (_TRANSPOSED, _TRANSPOSED)]
    return found + laid_out(
        widths[:2] + widths[-1:],
        across,
        x=_TRANSPOSED,
        unusual="a sample in each column" * (not turned),
    )


@cache
def _data(rows: int, features: int) -> Problem:
    problem = conditioned(np.random.default_rng(0), Domain(ones=True), 30, features + 1)
    more = np.random.default_rng(1).normal(size=(rows, features + 1))
    X = np.vstack([problem.X, more])[:rows]
    X[:, 0] = 1
    return Problem(X, X @ problem.theta[::-1] * 9 + 3 + more[:, 0], problem.theta)


def _values(
    program: Program, parameters: Sequence[Parameter], kinds: Sequence[Kind], scheme: Scheme
) -> Iterator[tuple[str, Message]]:
    data = _data(scheme.rows, scheme.features)
    table = data.X[:, int(not scheme.ones) :]
    series = [data.y, data.X @ data.theta, data.X[:, 1]]
    if Kind.TABLE not in kinds and Kind.POINTS not in kinds:
        series = [data.X[:, 1], data.y, data.X @ data.theta]
    theta, given = data.theta[int(not scheme.intercept) :], list[Kind]()
    # The targets first, wherever they stand.
    ranked = sorted(
        zip(parameters, kinds, strict=True), key=lambda pair: _hint(pair[0]) == Hint.PREDICTIONS
    )
    for place, (parameter, kind) in enumerate(ranked):
        match kind:
            case Kind.TABLE:
                value = _array(table, scheme.x, scheme, parameter)
            case Kind.POINTS:
                points = np.column_stack([table, data.y])
                value = _array(
                    points, _UPRIGHT if scheme.x == _FLAT else scheme.x, scheme, parameter
                )
            case Kind.SERIES:
                value = _array(series.pop(0)[:, None], scheme.y, scheme, parameter)
            case Kind.THETA | Kind.WEIGHTS:
                weights = theta if kind == Kind.THETA else data.theta[int(not scheme.ones) :]
                value = _parameters(weights / len(given := [*given, kind]), scheme, parameter)
            case Kind.FUNCTION:
                value = {"kind": "function", "definition": _callback(program, parameter)}
            case Kind.NUMBER:
                said = _hint(parameter)
                usual = _USUAL.get(said, 0.0031 * (place + 1))
                value = _number(usual, "float", scheme, said == Hint.INTERCEPT)
            case _:
                counts = {Kind.COUNT: _COUNT, Kind.ROWS: scheme.rows, Kind.COLUMNS: table.shape[1]}
                value = _number(counts[kind], "int", scheme)
        yield parameter.path, value


def _number(value: float, dtype: str, scheme: Scheme, trained: bool = False) -> Message:
    if trained and scheme.container == Container.TENSOR:
        return {
            "kind": Container.TENSOR,
            "dtype": "float32",
            "values": np.array([value]),
            "trainable": True,
        }
    return {"kind": Container.NUMBER, "dtype": dtype, "values": np.array(float(value))}


def _array(upright: Array, shape: Shape, scheme: Scheme, parameter: Parameter) -> Message:
    values = {_FLAT: upright.ravel(), _UPRIGHT: upright}.get(shape, upright.T)
    kind, labels = scheme.container, list[str | int]()
    if kind == Container.FRAME and values.ndim == 1:
        kind = Container.SERIES
    elif kind == Container.FRAME and parameter.columns:
        labels = [*range(values.shape[1]), *parameter.columns][-values.shape[1] :]
    dtype = "float32" if kind == Container.TENSOR else "float64"
    return {"kind": kind, "dtype": dtype, "values": values, "labels": labels}


def _parameters(theta: Array, scheme: Scheme, parameter: Parameter) -> Message:
    if parameter.keys:
        sizes = [1 if hint(key) == Hint.INTERCEPT else scheme.features for key in parameter.keys]
        bare = Parameter("", "", frozenset(), [])
        parts = {
            key: _parameters(theta[-size:] / (i + 1), scheme, bare)
            for i, (key, size) in enumerate(zip(parameter.keys, sizes, strict=True))
        }
        return {"kind": "dict", "parts": parts}
    if len(theta) == 1 and scheme.x == _FLAT:
        return _number(theta[0], "float", scheme, trained=True)
    container = Container.ARRAY if scheme.container == Container.FRAME else scheme.container
    return _array(theta[:, None], scheme.theta, replace(scheme, container=container), parameter) | {
        "trainable": container == Container.TENSOR
    }


def _callback(program: Program, parameter: Parameter) -> int | None:
    """The author's function of that name, or else one for what the name says."""
    usable = [one for one in program.definitions[::-1] if not one.owner and not one.replaced]
    named = [one for one in usable if one.name in (parameter.name, parameter.alias)]
    meant = [one for one in usable if purpose(one.name) == purpose(parameter.name) is not None]
    return next((one.id for one in named + meant), None)


def _outline(value: Message) -> object:
    parts = tuple(map(_outline, value.get("parts", {}).values()))
    values = value.get("values", np.zeros(0))
    whole = value.get("dtype") == "int" and float(values)
    return (
        value["kind"],
        values.shape,
        values.ndim == 2 and bool(np.all(values[:, 0] == 1)),
        whole,
        parts,
    )
