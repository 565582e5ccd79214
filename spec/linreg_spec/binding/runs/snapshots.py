"""Sort a run's variables by how they move: the data, what may be θ, and the numbers it holds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, combinations, islice, permutations, product

import numpy as np

from linreg_spec.binding.hints import PARAMETERS, Hint, hint, names_the_past
from linreg_spec.binding.loading.facts import Container, Leaf, Leaves, Loop, Run
from linreg_spec.methods.rows import Indices
from linreg_spec.numerics.precision import FLOAT32, FLOAT64, Array, Precision
from linreg_spec.numerics.problem import Problem

_MOST_ENTRIES, _MOST_MOVERS, _MOST_CHOICES, _MOST_SETS = 512, 7, 2000, 20
_LARGE, _MANY_ROWS = 1e3, 10_000


def variable(path: str) -> str:
    """The variable that a path starts from, as the source names it."""
    found = re.match(r"self\.\w+|\w+", path)
    return found[0] if found else path


@dataclass(frozen=True)
class Pool:
    """The distinct columns of one length. The first is ones."""

    columns: Array
    tables: list[list[int]]
    """Which of them stand side by side in each variable."""
    hints: list[Hint | None]
    narrow: frozenset[int]
    given: int
    """The columns after so many are powers, which the loop may work out as it goes."""
    _choices: dict[tuple[int, ...], list[list[int]]] = field(default_factory=dict)

    @cached_property
    def gram(self) -> Array:
        known = np.nan_to_num(self.columns, posinf=0, neginf=0)
        return known.T @ known / len(known)

    def with_targets(self, y: Array) -> "Pool":
        columns = np.column_stack([self.columns[:, : self.given], y])
        hints = [*self.hints[: self.given], Hint.TARGETS]
        return Pool(columns, [], hints, self.narrow, self.given + 1)

    def choices(self, sizes: Sequence[int]) -> list[list[int]]:
        """A column for each entry of θ, whose variables have these sizes. The plainest first."""
        key, n = tuple(sizes), sum(sizes)
        if key not in self._choices:
            parts = islice(product(*map(self._runs, sizes)), 2 * _MOST_CHOICES)
            apart = (tuple(chain(*one)) for one in parts)
            listed = dict.fromkeys([*map(tuple, self._runs(n) if len(sizes) > 1 else []), *apart])
            # An intercept alone is no model of data that has features.
            listed.pop((0,) * (self.given > 2), None)
            distinct = [list(one) for one in listed if len(set(one)) == n][:_MOST_CHOICES]
            # A bias beside a column of ones only shares the intercept with it.
            shared = [list(one) for one in listed if one.count(0) == 2 and len(set(one)) == n - 1]
            self._choices[key] = distinct + shared[: 4 * (len(sizes) == 2 and n > 2)]
        return self._choices[key]

    def _runs(self, size: int) -> list[list[int]]:
        def side_by_side(width: int) -> list[list[int]]:
            whole = sorted(self.tables, key=lambda table: len(table) != width)
            return [t[i : i + width] for t in whole for i in range(len(t) - width + 1)]

        if size == 1:
            return [[index] for index in range(self.columns.shape[1])]
        found = side_by_side(size)
        found += [run for rest in side_by_side(size - 1) for run in ([0, *rest], [*rest, 0])]
        # Code such as `theta[0] + theta[1] * x` takes its columns from anywhere.
        loose = permutations(range(min(self.given, 3 + 16 // size)), size) if size <= 4 else ()
        return found + [list(one) for one in loose]


@dataclass(frozen=True)
class Guess:
    """Which variables are θ, and which columns are X and y."""

    paths: tuple[str, ...]
    pool: Pool
    columns: list[int]
    target: int
    known: float | None = None
    """A parameter that is held, and whose share has been taken from the targets."""

    @property
    def is_as_named(self) -> bool:
        hints = self.pool.hints
        features = {hints[j] for j in self.columns if j}
        return hints[self.target] == Hint.TARGETS and features == {Hint.FEATURES}

    @property
    def defies_the_names(self) -> bool:
        hints = self.pool.hints
        return hints[self.target] == Hint.FEATURES and Hint.TARGETS in (
            hints[j] for j in self.columns
        )

    @property
    def has_a_blank(self) -> bool:
        """It takes for a feature some zeros from elsewhere, which would suit any idle weight."""
        pool = self.pool
        blanks = {j for j in self.columns if not pool.columns[:, j].any()}
        others = {*self.columns} - blanks - {0}
        beside = {j for table in pool.tables if others & {*table} for j in table}
        # A vector of zeros may be meant for the ones, which is a doubt of its own.
        lone = {table[0] for table in pool.tables if len(table) == 1 and 0 not in self.columns}
        return bool(others and blanks - beside - lone)

    @property
    def order(self) -> list[int]:
        """Of θ's entries, with the intercept first as the catalogue has it."""
        return sorted(range(len(self.columns)), key=lambda j: self.columns[j] != 0)


class Watched:
    def __init__(self, run: Run, loop: Loop) -> None:
        self.run, self.loop = run, loop
        self.states: dict[int, Leaves] = {}
        self.last: Leaves = {}
        for snapshot in run.snapshots:
            self.last = {**self.last, **snapshot.leaves}
            if not snapshot.last:
                self.states[snapshot.step] = self.last
        self.first = self.states.get(0, self.last)
        early = [*list(self.states.values())[:3], self.last]
        self._second, self._third = early[min(1, len(early) - 1)], early[min(2, len(early) - 1)]

    def _is_fresh(self, path: str) -> bool:
        return variable(path) in self.loop.fresh and not path.endswith("[-1]")

    def is_stepped(self, path: str) -> bool:
        leaf, name = self.first[path], variable(path)
        # An object with an attribute that is stepped also holds counts.
        counts = name != path and leaf.whole and leaf.numbers.all() and not self.moves(path)
        # An intercept that the predictions leave out does not feed back, and is no running total.
        forgotten = name in self.loop.shifted and hint(leaf.name) == Hint.INTERCEPT
        # A table may get columns of predictions and errors, and is still the data.
        gains_columns = len(self._second[path].labels) > len(leaf.labels) > 1
        is_theta = name in self.loop.stepped and not (counts or gains_columns)
        return leaf.trainable or forgotten or is_theta

    def is_stuck(self, path: str) -> bool:
        """It is stepped in every pass, and stays as it is."""
        is_due = self.loop.unconditional and path in self.loop.stepped & self.loop.feeds
        return is_due and not self.moves(path) and hint(self.first[path].name) in PARAMETERS

    def seems_stepped(self, path: str) -> bool:
        """Where a call takes the steps, the source does not say what they move."""
        unseen = not self.loop.stepped and self.moves(path) and variable(path) in self.loop.feeds
        name = self.first[path].name
        return self.is_stepped(path) or (unseen and hint(name) in PARAMETERS and name[0] != "d")

    def feeds(self, path: str) -> bool:
        """What is inside an object may be read in ways that the source does not show."""
        name = variable(path)
        return name in self.loop.feeds or (name != path and not self.loop.stepped)

    def moves(self, path: str) -> bool:
        return self.last[path] is not self.first[path]

    @cached_property
    def pools(self) -> list[Pool]:
        """What the loop was given and does not overwrite, or sets to the same in every pass."""
        given = {p: leaf for p, leaf in self.first.items() if not self._is_fresh(p)}
        given = {p: leaf for p, leaf in given.items() if not (self.is_stepped(p) and self.moves(p))}
        steady = {p: leaf for p, leaf in self._second.items() if self._third[p] is leaf}
        # Once θ is NaN, so is all that comes of it, pass after pass.
        steady = {p: v for p, v in steady.items() if self.feeds(p) or not np.isnan(v.numbers).all()}
        # What grows is a history, unless it is a table that gains columns.
        grown = {
            p for p, leaf in given.items() if self._third[p].size > leaf.size and not leaf.labels
        }
        given = {p: leaf for p, leaf in given.items() if p not in grown}
        found = {p: leaf for p, leaf in (steady | given).items() if leaf.size > 1}
        # A single sample is told from a setting by being an array or a tensor.
        found = found or {
            p: leaf for p, leaf in given.items() if leaf.kind != Container.NUMBER and leaf.size
        }
        by_rows: dict[int, list[tuple[Leaf, Array]]] = {}
        # It may be given its rows only as a list of batches.
        stacks = {
            one.numbers.shape[:2]
            for p, one in found.items()
            if one.numbers.ndim == 3 and "[*]" in p
        }
        # Prefer what the steps read.
        for path in sorted(found, key=lambda path: variable(path) not in self.loop.feeds):
            values = np.squeeze(found[path].numbers)
            if values.shape[:2] in stacks:
                values = values.reshape(-1, *values.shape[2:])
            sides = [values.reshape(-1, 1)] if values.ndim < 2 else [values, values.T]
            for table in sides:
                if table.ndim == 2 and table.shape[1] <= _MOST_ENTRIES:
                    by_rows.setdefault(len(table), []).append((found[path], table))
        for rows, (leaf, table) in product(self._splits, [*chain(*by_rows.values())]):
            for part in _parts(table, rows):
                by_rows.setdefault(len(part), []).append((leaf, part))
        pools = (_pool(tables, self.loop.powers) for tables in by_rows.values())
        # What goes with an array that was too large to keep is of no use without it.
        pools = (pool for pool in pools if not self.run.large or len(pool.columns) < _MANY_ROWS)
        return sorted(filter(_holds_data, pools), key=lambda pool: -len(pool.columns))

    @property
    def _splits(self) -> list[Array]:
        """The rows that its steps may keep to: the first so many, or those of some indices."""
        held = [
            leaf
            for path, leaf in self._second.items()
            if leaf.whole and self.feeds(path) and self.last[path] is leaf
            if not self._is_fresh(path) and "batch" not in leaf.name.lower()
        ]
        counts = {*self.loop.constants, *(leaf.number for leaf in held if leaf.size == 1)}
        indices = [leaf.numbers for leaf in held if leaf.numbers.ndim == 1 and leaf.size > 1]
        return [
            *(np.arange(count) for count in sorted(counts) if count % 1 == 0 and count < 1e6),
            *(one for one in indices if len({*one}) == len(one) and one.min() >= 0),
        ]

    def keeps_to_the_first(self, column: Array) -> bool:
        """Its steps are given a column only as the start of a longer one."""
        given = (leaf for p, leaf in self.first.items() if self.feeds(p) and not self._is_fresh(p))
        tables = (np.atleast_2d(leaf.numbers) for leaf in given if leaf.numbers.ndim < 3)
        columns = (one for table in tables for side in (table, table.T) for one in side)
        lengths = [len(one) for one in columns if np.array_equal(one[: len(column)], column)]
        return min(lengths, default=0) > len(column)

    @property
    def has_few_rows(self) -> bool:
        """No more than θ has entries. They may only be such sums over its rows as XᵀX."""
        size = sum(self.first[path].size for path in self.movers if self.is_stepped(path))
        return bool(self.pools) and len(self.pools[0].columns) <= size

    @cached_property
    def computed(self) -> list[Array]:
        """The arrays that a pass works out afresh, as they stood after the second."""
        return [
            leaf.numbers.ravel()
            for p, leaf in self._third.items()
            if leaf is not self._second.get(p)
        ]

    def size(self, path: str) -> int:
        """A θ that starts as a plain 0 takes its size at the first step."""
        before, after = self.first[path].size, self._second[path].size
        by_row = any(after % len(pool.columns) == 0 for pool in self.pools[:1])
        return after if before == 1 and not by_row else before

    @cached_property
    def movers(self) -> list[str]:
        """What may be part of θ. One that should move and does not is among them."""
        found: dict[bytes, str] = {}
        for path in sorted(self.first, key=lambda path: not self.is_stepped(path)):
            leaf, name = self.first[path], variable(path)
            # A step's result may go to another variable than the one that it was made from.
            astray = bool(self.loop.stepped & self.loop.fresh) and hint(leaf.name) in PARAMETERS
            in_model = name in self.loop.added or (astray and path in self.loop.feeds)
            still = self.is_stepped(path) or (in_model and not leaf.numbers.any())
            grows = self.last[path].size > leaf.size and not self.is_stepped(path)
            if 0 < leaf.size <= _MOST_ENTRIES and not self._is_fresh(path) and not grows:
                # An optimiser holds the same tensors as its model.
                shared = leaf.trainable and self.last[path].numbers.any()
                if shared or (self.moves(path) and not self.is_stepped(path)):
                    seen = b"".join(state[path].numbers.tobytes() for state in self.states.values())
                    found.setdefault(seen + self.last[path].numbers.tobytes(), path)
                elif still and (leaf.size == 1 or self.is_stepped(path)):
                    found[path.encode()] = path
        return list(found.values())

    @property
    def reset(self) -> list[str]:
        """The terms of the predictions that each pass steps, but first sets afresh."""
        loop = self.loop
        # An optimiser's steps are not in the source.
        trained = {path for path, leaf in self.last.items() if leaf.trainable and leaf.size == 1}
        lost = loop.lost if loop.stepped else trained & loop.fresh
        return [
            path for path in self.last if path in lost and (path in loop.added or path in trained)
        ]

    @cached_property
    def parameters(self) -> list[str]:
        """The movers that are surely part of θ: each is stepped, or added to the predictions."""
        rows = {len(pool.columns) for pool in self.pools[:1]}
        found = {
            (self.first[path].numbers.tobytes(), self.last[path].numbers.tobytes()): path
            for path in self.movers[::-1]
            if (self.is_stepped(path) and (self.moves(path) or self.is_stuck(path)))
            or (
                variable(path) in self.loop.added
                and not self.is_stepped(path)
                and not self.moves(path)
            )
            if self.size(path) not in rows and not (self.last[path].whole and self.moves(path))
        }
        return list(found.values())

    @cached_property
    def theta_sets(self) -> list[tuple[str, ...]]:
        """What is stepped, and then the sets that are most like that."""

        def unlike(paths: tuple[str, ...]) -> tuple[int, int]:
            differing = sum((path in paths) != self.seems_stepped(path) for path in self.movers)
            return differing, sum(hint(self.first[path].name) not in PARAMETERS for path in paths)

        # A method's memory is stepped too, and there are no columns for that.
        return sorted(filter(self.pools_for, self._sets()), key=unlike)[:_MOST_SETS]

    def pools_for(self, paths: Sequence[str]) -> list[Pool]:
        """With a column for each entry. Fewer rows than that are only a table on its side."""
        n = sum(map(self.size, paths))
        is_tall = any(len(pool.columns) > n and pool.given > 2 for pool in self.pools[:1])
        wide = (pool for pool in self.pools if pool.columns.shape[1] >= n)
        return [pool for pool in wide if len(pool.columns) >= n or not is_tall]

    def _sets(self) -> Iterator[tuple[str, ...]]:
        movers = self.movers[:_MOST_MOVERS]
        stepped = tuple(sorted(filter(self.is_stepped, self.movers), key=_naturally))
        if stepped:
            yield stepped
        for count in (4, 3, 2, 1):
            for chosen in combinations(movers, count):
                vectors = sum(self.size(path) > 1 for path in chosen)
                if set(chosen) != set(stepped) and (not vectors or (vectors == 1 and count <= 2)):
                    yield chosen

    def thetas(self, paths: Sequence[str]) -> tuple[dict[int, Array], Array]:
        """At the head of each pass that was seen, and at the end."""

        def joined(state: Leaves) -> Array:
            parts = [state[path].numbers.ravel() for path in paths]
            sizes = map(self.size, paths)
            return np.concatenate(
                [p if p.size > 1 else p.repeat(n) for p, n in zip(parts, sizes, strict=True)]
            )

        found = {step: joined(state) for step, state in self.states.items()}
        last, count = joined(self.last), self.run.count
        if count - 1 in found and not self.run.error and not np.array_equal(last, found[count - 1]):
            found[count] = last
        return found, last

    def problem(self, guess: Guess, theta: Array) -> Problem:
        columns = guess.pool.columns
        return Problem(columns[:, guess.columns][:, guess.order], columns[:, guess.target], theta)

    def reads_more_than(self, guess: Guess) -> bool:
        """Its steps are given a number for each row or parameter, such as a weight or a prior."""
        used = guess.pool.columns[:, [*guess.columns, guess.target]]
        if (start := self.thetas(guess.paths)[0].get(0, np.empty(0))).size == len(guess.columns):
            # Predictions or residuals from before the loop are only stale.
            predictions = used[:, :-1] @ start
            used = np.c_[used, predictions, predictions - used[:, -1], used[:, -1] - predictions]
        given = {p: leaf for p, leaf in self.first.items() if self.feeds(p) and not self.moves(p)}
        others = (leaf for path, leaf in given.items() if path not in (*guess.paths, *self.movers))
        by_parameter = (one for one in others if 1 < one.size == start.size < len(used))
        return any(not np.isin(one.numbers, start).all() for one in by_parameter) or any(
            not np.isclose(used, leaf.numbers.reshape(-1, 1), 1e-12, 0).all(axis=0).any()
            for leaf in given.values()
            if leaf.size == len(used) > len(guess.columns) and not _are_positions(leaf)
        )

    def precision(self, guess: Guess) -> Precision:
        narrow = any(self.last[path].dtype == "float32" for path in guess.paths)
        return FLOAT32 if narrow or guess.pool.narrow & {*guess.columns, guess.target} else FLOAT64

    @cached_property
    def held(self) -> dict[str, Leaf]:
        """The single numbers that it reads and never changes."""
        state = self._second
        return {p: leaf for p, leaf in state.items() if leaf.size == 1 and self.last[p] is leaf}

    def values(self, parts: list[float | str]) -> list[float]:
        held = {path: leaf.number for path, leaf in self.held.items()}
        return [held.get(one, 0) if isinstance(one, str) else one for one in parts]

    @property
    def limits(self) -> list[list[float]]:
        """For each test of θ, the numbers that its limit is made of."""
        return [*map(self.values, self.loop.ending.thresholds)] if self.loop.ending else []

    @property
    def ceiling(self) -> float | None:
        """A large number that a test of θ reads: as its limit, or as a stand-in for infinity."""
        starts = (leaf for p, leaf in self.first.items() if variable(p) in self.loop.baselines)
        # A cost that was worked out is no round number.
        written = [v for leaf in starts for v in leaf.numbers.flat[:1] if v < np.inf and v % 1 == 0]
        return min((v for v in chain(written, *self.limits) if _LARGE < v < np.inf), default=None)

    @property
    def is_endless(self) -> bool:
        """We had to end it, and all that its tests read is numbers that stay as they are."""
        loop = self.loop
        is_fixed = set() < loop.tested <= self.held.keys()
        return self.run.cut and self.run.count > 2 and is_fixed and not loop.counted

    @property
    def stale(self) -> list[str]:
        """What its tests take for a value from the pass before, and no pass changes."""

        def stays(name: str) -> bool:
            seen = [path for path in self.last if variable(path) == name]
            moves = any(self.last[path] is not self.first.get(path) for path in seen)
            return not moves if seen else name not in self.loop.changed

        past = filter(names_the_past, sorted(self.loop.baselines))
        return [*filter(stays, past)] if self.run.count > 2 else []

    @property
    def threshold(self) -> float | None:
        """The largest that it holds, if a test on the data that it trains on is what ended it."""
        ending, values = self.loop.ending, self.values
        if not ending or self.run.cut or self.run.error or len(self.states) < 1:
            return None
        counted = any(self.run.count >= max(values(one), default=0) - 2 for one in ending.counts)
        small = [[value for value in one if 0 < value < 1] for one in self.limits]
        others = ending.measured - self.loop.feeds - self.loop.changed
        held_out = any(variable(p) in others and leaf.size > 1 for p, leaf in self.first.items())
        return None if counted or held_out or not all(small) else max(map(max, small))


def leaves_some_for_a_test(rows: Array | Indices, m: int) -> bool:
    """And is not a count that is one or two short."""
    return bool(len(rows) <= min(0.95 * m, m - 2) and rows.max() < m)


def _parts(table: Array, rows: Array) -> list[Array]:
    """For training and for testing, unless it is only a batch."""
    (m, width), taken = table.shape, rows.astype(int)
    if max(m / 2, width + 3) <= len(rows) and leaves_some_for_a_test(rows, m):
        return [table[taken], np.delete(table, taken, axis=0)]
    return []


def _holds_data(pool: Pool) -> bool:
    """Zeros are only room for a history."""
    return bool(pool.columns[:, 1:].any())


def _are_positions(leaf: Leaf) -> bool:
    return np.array_equal(np.sort(leaf.numbers.ravel()), np.arange(leaf.size))


def _naturally(path: str) -> list[str]:
    return [part.zfill(9) for part in re.split(r"(\d+)", path)]


def _pool(tables: list[tuple[Leaf, Array]], with_powers: bool) -> Pool:
    columns = [np.ones(len(tables[0][1]))]
    index, hints, narrow = {columns[0].tobytes(): 0}, list[Hint | None]([None]), set()

    def place(column: Array, leaf: Leaf, repeats: int = 0) -> int:
        key, said = column.tobytes() + bytes(repeats), hint(leaf.name)
        if key in index and {said, hints[index[key]]} == {Hint.FEATURES, Hint.TARGETS}:
            # Points on a line, once scaled, have the same x and y.
            key += b"again"
        if key not in index:
            index[key] = len(columns)
            columns.append(column)
            hints.append(said)
        if leaf.dtype == "float32":
            narrow.add(index[key])
        return index[key]

    def places(leaf: Leaf, table: Array) -> Iterator[int]:
        """A column that one table holds twice has two weights."""
        seen: Counter[bytes] = Counter()
        for column in table.T:
            yield place(column, leaf, seen[column.tobytes()] * bool(np.ptp(column)))
            seen[column.tobytes()] += 1

    placed = [[*places(*one)] for one in tables]
    given = len(columns)
    for leaf, table in tables[:2] if with_powers else ():
        if table.shape[1] == 1:
            placed.append([place(table[:, 0] ** power, leaf) for power in range(1, 6)])
    return Pool(np.column_stack(columns), placed, hints, frozenset(narrow), given)
