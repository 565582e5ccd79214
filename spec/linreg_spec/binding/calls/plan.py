"""How to call one definition with the laws' inputs, and how to read what comes back."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Any

import numpy as np
from msgspec.structs import asdict

from linreg_spec.binding.calls.slots import (
    FEATURES,
    ONES,
    TARGET,
    Quantity,
    Shape,
    Slot,
    View,
    gathered,
)
from linreg_spec.binding.calls.views import is_argument
from linreg_spec.binding.loading.facts import Container, Leaf, Leaves, Outcome, Record
from linreg_spec.binding.loading.program import Program
from linreg_spec.laws.subject.function import Effects, Error, Exchange, Function, Reply, Trouble
from linreg_spec.laws.subject.roles import SCALERS, TRAINERS, Arguments, Role
from linreg_spec.numerics.precision import FLOAT32, Array
from linreg_spec.worker.wire import FOLLOW_UP, GLOBAL, LOOP, RESULT, Message

MOST_NUMBERS = 2_000_000
# The reference's name for each, where it has one.
ARGUMENTS = {
    Quantity.THETA: "theta",
    Quantity.GRADIENT: "grad",
    Quantity.RATE: "alpha",
    Quantity.COUNT: "max_iterations",
    Quantity.THRESHOLD: "threshold",
    Quantity.COST_BEFORE: "cost_before",
    Quantity.COST_AFTER: "cost_after",
}


@dataclass(frozen=True)
class FollowUp:
    """A method to call on the object afterwards, such as its predictions for new rows."""

    method: str
    rows: Slot
    each: bool = False
    """It takes one row at a time."""


@dataclass(frozen=True)
class Reads:
    """The paths of its result's parts."""

    value: Slot | None = None
    theta: tuple[Slot, ...] = ()
    costs: str | None = None
    converged: str | None = None
    statistics: tuple[str, ...] = ()
    """A scaler's offset and scale."""
    ends: bool = False
    """The second of those is the greatest value."""
    then: FollowUp | None = None

    @property
    def paths(self) -> list[str]:
        slots = [*self.theta, *filter(None, [self.value])]
        listed = [*(slot.path for slot in slots), self.costs, self.converged, *self.statistics]
        return [*filter(None, listed), f"{FOLLOW_UP}0", f"{FOLLOW_UP}1"]


@dataclass(frozen=True, eq=False)
class Plan:
    program: Program
    record: Record
    view: View
    reads: Reads = Reads()
    loop: int | None = None
    """The loop that descends."""
    cuts: bool = False
    """It takes no count, so that loop is ended early."""
    answer: list[Outcome] | None = field(default=None, repr=False)
    """While its result is looked through, one call serves for every way to read it."""
    patches: list[Message] | None = None
    """Other text for some definitions."""

    def call(self, function: Function, args: Arguments) -> Reply:
        wide = "X" in args and len(args["X"]) < args["X"].shape[1]
        if wide and self.program.facts.needs_tall_tables:
            return Reply(
                error=Error("it is not meant for fewer rows than columns", Trouble.UNSUITED)
            )
        if self.answer is None:
            return self.reply(function, args, self.outcome(function, args, self.reads.paths))
        return self.reply(function, args, self.answered(function, args))

    def answered(self, function: Function, args: Arguments) -> Outcome:
        assert self.answer is not None
        if not self.answer:
            self.answer.append(self.outcome(function, args, None))
        return self.answer[0]

    def text(self, function: Function, exchange: Exchange) -> str:
        as_then = replace(function, dtypes=exchange.dtypes)
        text = self.outcome(as_then, exchange.args, [], show=True).text
        ended = f"# with its loop ended after {exchange.args.get('max_iterations')} steps\n"
        return ended * self.cuts + text

    def outcome(
        self, function: Function, args: Arguments, wanted: list[str] | None, **more: Any
    ) -> Outcome:
        then = self.reads.then
        batches = self._batches(function, args) if then else []
        # Not all code is meant for a count of 0: `until count == limit` would never end.
        cuts = self.cuts or (self.loop is not None and args.get("max_iterations") == 0)
        inside = wanted is None or any(path.startswith(LOOP) for path in wanted)
        return self.program.call(
            record=self.record.id,
            values=self.values(function, args),
            size=None if self.record.own or "X" not in args else self._size(args),
            then=then
            and {
                "method": then.method,
                "each": then.each,
                "batches": [self.leaf(function, then.rows, {"X": X}) for X in batches],
            },
            cuts=[(self.loop, args["max_iterations"])] if cuts else [],
            reads=self.loop if inside else None,
            wanted=wanted,
            observe=function.observe,
            patches=self.patches,
            **more,
        )

    def values(self, function: Function, args: Arguments) -> dict[str, Message]:
        others = {p: number(self.record.inputs[p], value) for p, value in function.settings.items()}
        return others | {slot.path: self.leaf(function, slot, args) for slot in self.view.slots}

    def _size(self, args: Arguments) -> list[int]:
        m, n = args["X"].shape
        return [m, n - (self.view.ones and not self.view.holds(ONES))]

    def _batches(self, function: Function, args: Arguments) -> list[Array]:
        if function.role in SCALERS:
            return [args["X"]]
        # The first row gives θ₀, the next n − 1 the slopes. The last two keep it from being square.
        n = args["X"].shape[1]
        rows = np.eye(n + 2, n)
        rows[:, 0], rows[n:, 1:] = 1, [[-1], [2]]
        return [rows, *([args["X_new"]] if "X_new" in args else [])]

    def _numbers(self, slot: Slot, args: Arguments) -> Array:
        quantity, lead = slot.quantity, int(not self.view.ones)
        X: Array = args["X"] if "X" in args else np.ones((1, len(args.get("theta", ()))))
        if quantity == Quantity.DATA:
            table = np.column_stack([np.ones((len(X), lead)), X, args.get("y", X[:, 0])])
            return slot.shaped(table[:, slot.indices(table.shape[1] - 2)])
        if slot.columns:
            vector = np.concatenate([np.zeros(lead), args[ARGUMENTS[quantity]]])
            return slot.shaped(vector[slot.indices(len(vector) - 1), None])
        if quantity in ARGUMENTS:
            return np.array(float(args[ARGUMENTS[quantity]]))
        if quantity in (Quantity.ROWS, Quantity.WIDTH, Quantity.FEATURE_COUNT):
            m, n = X.shape
            sizes = {Quantity.ROWS: m, Quantity.WIDTH: n}
            return np.array(float(sizes.get(quantity, n - self.view.ones)))
        predictions = X @ args.get("theta", np.zeros(X.shape[1]))
        if quantity != Quantity.PREDICTIONS:
            predictions = (predictions - args["y"]) * (1 if quantity == Quantity.RESIDUALS else -1)
        return slot.shaped(predictions[:, None])

    def leaf(self, function: Function, slot: Slot, args: Arguments) -> Message:
        """In the author's container and precision. The laws' numbers are whole only on request."""
        like, values = self.record.inputs[slot.path], self._numbers(slot, args)
        kind, name = like.kind, _reference_name(slot)
        dtype = "float32" if like.dtype == "float32" or function.declared == FLOAT32 else "float64"
        if (
            function.dtypes.get(name) == "int64"
            and kind != Container.TENSOR
            and not (values % 1).any()
        ):
            dtype = "int64"
        if kind == Container.NUMBER:
            counts = not name or slot.quantity == Quantity.COUNT
            dtype = like.dtype if counts else {"float64": "float", "int64": "int"}.get(dtype, dtype)
        if function.flat and name in ("theta", "y"):
            kind, values = Container.ARRAY, values.ravel()
        labels = like.labels if values.shape[1:] == (len(like.labels),) else []
        return {**asdict(like), "kind": kind, "dtype": dtype, "values": values, "labels": labels}

    def reply(self, function: Function, args: Arguments, outcome: Outcome) -> Reply:
        seen = outcome.effects
        slots = {slot.path: slot for slot in self.view.slots}
        changed = {
            self.record.inputs[path].name: _reference_name(slots[path])
            for path in seen.changed
            if path in slots and path.partition("[")[0].isidentifier()
        }
        effects = Effects(changed, seen.overwrote, seen.repeated, seen.warned)
        if outcome.error:
            return Reply(error=outcome.error.error, effects=effects)
        reply = self.read(function.role, args, outcome.outputs, outcome.nothing)
        gave = any(path in self.record.outputs for path in self.reads.paths)
        if reply.error and reply.error.kind == Trouble.NOTHING and gave and not outcome.counts:
            # It answers other calls, and left this one before any work, as a guard does.
            reply = Reply(error=replace(reply.error, kind=Trouble.REFUSED))
        return replace(reply, effects=effects)

    def read(self, role: Role, args: Arguments, outputs: Leaves, nothing: bool = False) -> Reply:
        reads = self.reads
        # What a call leaves as it was is still its answer.
        needed = [slot.path for slot in (*reads.theta, *filter(None, [reads.value]))]
        if reads.then:
            needed.append(f"{FOLLOW_UP}0")
        held = {p for p, leaf in outputs.items() if leaf.kind != Container.OPTION}
        held = {*outputs} if role == Role.SHOULD_STOP else held
        if not {*needed} <= held or (nothing and RESULT in needed):
            what = "it returned nothing" if nothing else "its result holds no numbers where it did"
            return Reply(error=Error(what, Trouble.NOTHING))
        if (size := sum(leaf.size for leaf in outputs.values())) > MOST_NUMBERS:
            return Reply(error=Error(f"its result holds {size:,} numbers", Trouble.SHAPE))
        narrow = any(outputs[path].dtype == "float32" for path in needed)
        return Reply(self._result(role, args, outputs), float32=narrow)

    def _result(self, role: Role, args: Arguments, outputs: Leaves) -> Any:
        reads = self.reads
        if role in SCALERS:
            return dict(self._scaled(args["X"].shape[1], outputs))
        if reads.value:
            leaf = outputs[reads.value.path]
            return (
                bool(leaf.option or leaf.numbers.any())
                if role == Role.SHOULD_STOP
                else leaf.numbers.ravel()
            )
        n = args["X"].shape[1] if "X" in args else len(args["theta"])
        if reads.theta:
            theta = self._theta(n, outputs)
        else:
            at = outputs[f"{FOLLOW_UP}0"].numbers.ravel()
            theta = np.concatenate([at[:1], at[1:n] - at[0]]) if at.size == n + 2 else at
        if role not in TRAINERS:
            return theta
        result: Arguments = {"theta": theta}
        for key, path in (("costs", reads.costs), ("predictions", f"{FOLLOW_UP}1")):
            if path in outputs:
                result[key] = outputs[path].numbers.ravel()
        if np.isposinf(result.get("costs", ())[:1]).any():
            # It stands for the cost before the first, so that a stop rule has two to compare.
            result["costs"] = result["costs"][1:]
        if reads.converged in outputs:
            result["converged"] = bool(outputs[reads.converged].option)
        return result

    def _theta(self, n: int, outputs: Leaves) -> Array:
        """One of the wrong size is passed on as it is, for the laws to say so."""
        slots, features = self.reads.theta, n - self.view.ones
        try:
            sizes = [slot.upright(outputs[slot.path].numbers, features).size for slot in slots]
        except IndexError:
            return np.zeros(0)
        if sizes != [len(slot.indices(features)) for slot in slots]:
            return np.concatenate([outputs[slot.path].numbers.ravel() for slot in slots])
        return gathered(slots, outputs, features)[0, int(not self.view.ones) : -1]

    def _scaled(self, n: int, outputs: Leaves) -> Iterator[tuple[str, Array]]:
        slot = self.reads.value
        assert slot
        values = outputs[slot.path].numbers
        if values.size % len(slot.indices(n)) == 0:
            values = gathered([slot], outputs, n)[:, 1:-1]
        yield "scaled", values
        if self.reads.statistics and all(path in outputs for path in self.reads.statistics):
            offset, scale = (outputs[path].numbers.ravel() for path in self.reads.statistics)
            yield from (("offset", offset), ("scale", scale - offset if self.reads.ends else scale))

    def aliases(self) -> Iterator[str]:
        """The globals that it may read in place of its arguments."""
        inputs = self.record.inputs
        for slot, twin in permutations(self.view.slots, 2):
            same = (slot.quantity, slot.columns) == (twin.quantity, twin.columns)
            same &= slot.quantity != Quantity.ROWS
            if same and slot.path.startswith(GLOBAL) and is_argument(twin.path):
                yield f"`{inputs[slot.path].name}` for `{inputs[twin.path].name}`"

    @property
    def inputs(self) -> frozenset[str]:
        names = {_reference_name(slot) for slot in self.view.slots} - {""}
        names |= {"y"} if self.view.holds(TARGET) else set()
        return frozenset(names | ({"max_iterations"} if self.cuts else set()))

    @property
    def signature(self) -> str:
        """Each of the author's names, with the reference's where that is another."""
        named = {
            self.record.inputs[slot.path].name: _reference_name(slot) or slot.quantity.name.lower()
            for slot in self.view.slots
        }
        order = [leaf.name for leaf in self.record.inputs.values()]
        return ", ".join(
            name if name == named[name] else f"{name}={named[name]}"
            for name in sorted(named, key=order.index)
        )

    @property
    def layout(self) -> str:
        view, inputs = self.view, self.record.inputs
        arrays = [slot for slot in view.slots if slot.shape != Shape.SCALAR]
        containers = dict.fromkeys(_CONTAINERS[inputs[slot.path].kind] for slot in arrays)
        words = [" and ".join(containers)]
        for slot in arrays:
            name, shape = _reference_name(slot), slot.shape
            if name == "X" and shape == Shape.TRANSPOSED:
                words.append("a sample in each column")
            elif name in ("theta", "y") and shape != Shape.FLAT:
                words.append(f"{name} as a {'column' if shape == Shape.UPRIGHT else 'row'}")
        if view.ones and view.has_features and not view.holds(ONES):
            words.append("it adds the intercept")
        return "; ".join(dict.fromkeys(filter(None, words)))


_CONTAINERS = dict.fromkeys(Container, "lists") | {
    Container.ARRAY: "arrays",
    Container.MATRIX: "np.matrix",
    Container.FRAME: "pandas",
    Container.SERIES: "pandas",
    Container.TENSOR: "tensors",
}


def number(like: Leaf, value: float) -> Message:
    dtype = {} if value % 1 == 0 and value < 1e9 else {"dtype": "float"}
    return {**asdict(like), "values": np.array(value), **dtype}


def _reference_name(slot: Slot) -> str:
    if slot.quantity == Quantity.DATA:
        return "y" if slot.columns == (TARGET,) else "X"
    return ARGUMENTS.get(slot.quantity, "")


def plan_of(function: Function) -> Plan:
    assert isinstance(function.caller, Plan)
    return function.caller


def features_alone(slot: Slot) -> Slot:
    columns = tuple(column for column in slot.columns if column != TARGET)
    return replace(slot, columns=columns or (FEATURES,))
