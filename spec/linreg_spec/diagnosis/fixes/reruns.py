"""Run a loop again from its start with its text changed, and see its first steps."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec.structs import replace as changed

from linreg_spec.binding.hints import Hint
from linreg_spec.binding.loading.facts import Glimpses, Leaves, Loop
from linreg_spec.binding.loading.program import Program
from linreg_spec.binding.runs.descents import MOST_WALKED, Recogniser
from linreg_spec.binding.runs.several_targets import for_each_target
from linreg_spec.binding.runs.snapshots import Guess
from linreg_spec.diagnosis.fixes.goals import READING, Goal, Texts, patches_of, scalars_of
from linreg_spec.laws.subject.trace import Descent
from linreg_spec.numerics.precision import Array

STEPS, FEW_ROWS = 3, 11


class Rerun:
    """A run of a loop that can be made again from its start."""

    def __init__(self, program: Program, number: int) -> None:
        """Raises `LookupError` if it cannot."""
        self.program, self.point = program, program.checkpoint(number)
        if self.point.run is None:
            raise LookupError
        run = program.run(self.point.run)
        self.loop, self.recogniser = program.loops[run.loop], Recogniser(program, run)
        # The slip may be just that it does not read its targets, or its rate.
        first = [changed(s, leaves=self.point.leaves | s.leaves) for s in run.snapshots[:1]]
        seen = changed(run, snapshots=first + run.snapshots[1:])
        # Or that it does not read one of its parameters.
        stepped = self.loop.stepped | self.loop.shifted
        loop = changed(self.loop, stepped=stepped, fresh=self.loop.fresh - self.loop.stepped)
        self.wider = Recogniser(program, seen, loop)

    def glimpses(self, texts: Texts, timed: bool = True, **request: object) -> Glimpses:
        request = {"loop": self.loop.id, "most": STEPS + 1, "rows": {}, "cuts": [], **request}
        patches = patches_of(texts) if timed else None
        return self.program.retry(run=self.point.run, text=texts[None], patches=patches, **request)

    def heeds(self, text: str, number: float) -> bool:
        """Its steps change with the variables that hold this number."""
        paths, scaled = self.recogniser.watched.movers, {"number": number}
        runs = (self.glimpses({None: text}, False, paths=paths, rows=one) for one in ({}, scaled))
        return len({*map(fingerprint, runs)}) > 1


class LoopGoal(Goal):
    loop: Loop
    _most_walked = MOST_WALKED

    def __init__(self, rerun: Rerun, **request: Any) -> None:
        self._rerun, self._watched, self.loop = rerun, rerun.recogniser.watched, rerun.loop
        self.definitions = rerun.program.family({*self.loop.uses, *self._watched.run.called})
        self.subject = self.loop, *(pool.given for pool in self._watched.pools[:1])
        self.scalars = scalars_of(rerun.point.leaves | self._watched.last)
        self._request = {"rows": {}, **request}
        if request.get("loop", self.loop.id) == self.loop.id:
            inner = map(rerun.program.run, self._watched.run.children[:1])
            passes = sum(run.count for run in inner)
            done = self.loop.operations | rerun.program.operations(self.definitions)
            if done & {"For", "Subscript"} and not self.loop.picks:
                # It may go through its table an entry at a time.
                passes += sum(pool.columns.size for pool in self._watched.pools[:1]) // 20
            self.work += passes * request.get("most", STEPS) / 100

    def _seen(self, texts: Texts, timed: bool = True, **rows: object) -> Glimpses:
        return self._rerun.glimpses(
            texts, timed, **self._request | {"rows": self._request["rows"] | rows}
        )

    def _cut(self, texts: Texts, m: int, kept: int) -> None:
        """Go on with only the first rows, if the loop then reads no others."""
        written = {*self.loop.constants, *(c for one in self.definitions for c in one.constants)}
        if m > 2 * kept and m not in written:
            whole, short = self._seen(texts, False), self._seen(texts, False, count=m, kept=kept)
            if whole.failed or not (short.failed or fingerprint(short) == fingerprint(whole)):
                self._request["rows"], self.work = {"count": m, "kept": kept}, 1

    def _descends(self, texts: Texts) -> bool:
        """As the binder reads it, and for other targets too: on a line, y can pass for 2x."""
        if not (descent := self._read(texts)):
            return False
        X, y = descent.problem.X, descent.problem.y
        shift = (np.std(y) or 1) * np.cos(2.4 * np.arange(len(y)))
        is_a_feature = (y == X.T).all(axis=1).any()
        return bool(is_a_feature or self._read(texts, targets=y.tolist(), shift=shift.tolist()))

    def _read(self, texts: Texts, **rows: object) -> Descent | None:
        rerun, before = self._rerun, self._watched.run
        self.surplus += READING * (1.5 if before.children or rerun.loop.picks else 1)
        request = {"text": texts[None], "patches": patches_of(texts), "rows": rows}
        program, run = rerun.program.rewatched(run=rerun.point.run, most=2 * STEPS, **request)
        if not run or run.count < min(STEPS, before.count):
            return None
        recogniser = Recogniser(program, run, most_walked=self._most_walked)
        each = for_each_target(program, recogniser.watched, or_wrong=False)
        may_be_other = rerun.recogniser.has_other_means or rerun.loop.picks or not rerun.loop.shifts
        reading = each[0] if each else recogniser.exact if may_be_other else recogniser.plain
        is_meant = reading and reading.guess and (rows or self._may_be_meant(reading.guess))
        return reading.trace.descent if reading and is_meant else None

    def _may_be_meant(self, guess: Guess) -> bool:
        """Where something is named as the targets, no edit fits the features or other data."""
        hints, pools = guess.pool.hints, self._rerun.wider.watched.pools
        said, aim = [hints[j] for j in guess.columns], hints[guess.target]
        fits_features = aim == Hint.FEATURES and Hint.FEATURES not in said
        first = guess.pool.columns[0, guess.target]
        is_new = aim is None and not any(first in one.columns[0] for one in self._watched.pools)
        has_targets = any(Hint.TARGETS in pool.hints for pool in pools)
        return not (guess.defies_the_names or (has_targets and (fits_features or is_new)))


def fingerprint(seen: Glimpses) -> bytes:
    return b"".join(leaf.numbers.tobytes() for state in seen.states for leaf in state.values())


def thetas_in(states: Sequence[Leaves], paths: Sequence[str], sizes: Sequence[int]) -> Array | None:
    with suppress(KeyError, ValueError):
        parts = [
            [np.broadcast_to(s[p].numbers.ravel(), n) for p, n in zip(paths, sizes, strict=True)]
            for s in states
        ]
        thetas = np.array([np.concatenate(one) for one in parts])
        return thetas if len(thetas) > 1 and np.isfinite(thetas).all() else None
    return None
