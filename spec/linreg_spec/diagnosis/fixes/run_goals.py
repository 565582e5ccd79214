"""Goals for a loop whose steps are right: its rows, its stop rule and its cost."""

import re
from collections.abc import Sequence
from itertools import chain, takewhile

import numpy as np

from linreg_spec.binding.loading.facts import Leaves, Site
from linreg_spec.binding.runs.batch_sizes import BatchSizes
from linreg_spec.binding.runs.costs import of_epoch
from linreg_spec.binding.runs.snapshots import Guess
from linreg_spec.diagnosis.fixes.goals import (
    ONE_USUAL_EDIT,
    RAISES,
    RUNS,
    SOLVED,
    Score,
    Texts,
)
from linreg_spec.diagnosis.fixes.reruns import (
    FEW_ROWS,
    STEPS,
    LoopGoal,
    Rerun,
    fingerprint,
    thetas_in,
)
from linreg_spec.laws.subject.trace import Descent
from linreg_spec.methods.conventions import COSTS
from linreg_spec.methods.penalty import penalties
from linreg_spec.numerics.precision import FLOAT64, Array

# A number, or a variable that is read.
_TOKEN = re.compile(r"\d+\.?\d*(?:[eE]-?\d+)?|(?:self\.)?[^\W\d]\w*+(?!\s*=[^=])")


class EpochGoal(LoopGoal):
    """In a loop whose steps are right, the target of each row bears on the first epoch."""

    dearest = ONE_USUAL_EDIT

    def __init__(self, rerun: Rerun, guess: Guess, descent: Descent) -> None:
        super().__init__(rerun, paths=guess.paths, most=2)
        self.is_one_short = BatchSizes(rerun.program, rerun.recogniser, descent).skips_rows
        """Otherwise its batches are right, and only their count is not."""
        self._y = guess.pool.columns[:, guess.target]
        self._size = descent.method.rows.size + self.is_one_short
        # A count of batches that was worked out before the loop would not suit fewer rows.
        counts = {*descent.walk.epochs[:1]} - {len(self._y)} if descent.walk else set()
        self._can_be_cut = all(leaf.number not in counts for leaf in self._watched.held.values())

    def score(self, texts: Texts, timed: bool = True) -> Score:
        if not timed and self._can_be_cut:
            self._cut(texts, len(self._y), self._size * max(3, FEW_ROWS // self._size))
        y, missed = self._y[: self._request["rows"].get("kept")], 0
        if (seen := self._seen(texts, timed)).failed:
            return Score(RAISES)
        # Rows are most often lost at either end.
        for row in [0, *range(len(y) - 1, 0, -1)][: 2 * self._size + FEW_ROWS]:
            shift = (np.arange(len(y)) == row) * (np.std(y) or 1)
            other = self._seen(texts, targets=y.tolist(), shift=shift.tolist())
            missed += fingerprint(other) == fingerprint(seen)
            if missed > len(y) % self._size:
                return Score(RUNS, fingerprint(seen))
        return Score(SOLVED, fingerprint(seen))


class StopGoal(LoopGoal):
    """A loop that stopped too soon takes the same steps, and goes on."""

    is_of_a_stop = True

    def __init__(self, rerun: Rerun, steps: int) -> None:
        guess = rerun.recogniser.reading.guess
        self._paths, self._most = guess.paths if guess else (), steps + 2 * STEPS
        super().__init__(rerun, paths=self._paths, most=self._most)

    def score(self, texts: Texts, timed: bool = True) -> Score:
        sizes = [*map(self._watched.size, self._paths)]
        thetas = thetas_in(self._seen(texts, timed).states, self._paths, sizes)
        if not timed:
            self._first = thetas
        if thetas is None or self._first is None or len(thetas) < self._most:
            return Score(RUNS)
        if not np.array_equal(thetas[:2], self._first[:2]):
            return Score(RUNS)
        if not (self.loop.ending and self.loop.ending.thresholds):
            return Score(SOLVED)
        # A rule that could never hold would go on too.
        seen = self._seen({**texts, None: _TOKEN.sub(self._without_limit, texts[None])}, timed)
        return Score(SOLVED if not seen.failed and len(seen.states) < self._most else RUNS)

    def _without_limit(self, token: re.Match[str]) -> str:
        assert self.loop.ending
        text, parts = token[0], {part for one in self.loop.ending.thresholds for part in one}
        is_a_limit = (
            0 < float(text) < 1 and float(text) in parts if text[0].isdigit() else text in parts
        )
        return "1e30" if is_a_limit else text


class CostGoal(LoopGoal):
    """What a loop whose steps are right calls its cost is that."""

    def __init__(self, rerun: Rerun, descent: Descent, site: Site, sure: bool) -> None:
        assert rerun.recogniser.reading.guess
        self._guess, self._descent = rerun.recogniser.reading.guess, descent
        seen = takewhile(bool, (of_epoch(descent, k, strictly=True) for k in range(STEPS)))
        epochs = [*filter(None, seen)] if descent.method.rows.name else []
        most = len(epochs) + 1 if 0 < len(epochs) < STEPS - 1 else STEPS
        super().__init__(rerun, paths=self._guess.paths, most=most, notes=True, after=site.after)
        self.sure, self.name, problem = sure, site.name, descent.problem
        self.last_line, self.is_by_batch = site.line * site.after, bool(epochs)
        # A cost that follows the loop is not mended by making it that of the start.
        early = [theta for k, theta in descent.thetas.items() if site.after <= k <= STEPS]
        costs = [*map(problem.plain_cost, early)]
        self._right = np.array([scale.own(costs, problem.m) for scale in COSTS])
        if penalty := descent.method.penalty:
            # Otherwise a change that only silenced a wrong penalty would do.
            added = [
                [one.cost(theta, problem.m, FLOAT64).value for theta in early]
                for one in penalties([penalty.strength])
                if not one.at_zero
            ]
            self._right = self._right + np.array(added)[:, None]
        self._right = np.concatenate([self._right, *chain(*epochs)], axis=None)
        self._before: set[float] = set()

    def score(self, texts: Texts, timed: bool = True) -> Score:
        seen = self._seen(texts, timed)
        values = np.array([value for name, value in seen.notes if name == self.name])
        if not timed and self.is_by_batch:
            self._right = np.append(self._right, self._between_epochs(seen.states))
        right = np.isclose(self._right, values[:, None], 1e-5, 0).any(axis=1)
        if not timed:
            self._steps, self._count = fingerprint(seen), len(values)
            self._before = {*values[right]}
        if seen.failed or fingerprint(seen) != self._steps:
            return Score(RAISES)
        # The cost at the start alone is also that of much that ignores θ.
        fewest = 1 if self.last_line else min(len(values), 2)
        is_live = len(values) >= self._count and len({*values[right]}) >= fewest
        is_right = right.all() and right.size if self.name else {*values[right]} - self._before
        return Score(SOLVED if is_live and is_right else RUNS, values.tobytes())

    def _between_epochs(self, states: Sequence[Leaves]) -> Array:
        """The costs on all the rows. Only the first few of the steps that lead there are known."""
        guess, problem = self._guess, self._descent.problem
        thetas = thetas_in(states, guess.paths, [*map(self._watched.size, guess.paths)])
        if thetas is None or self._descent.method.penalty:
            return np.empty(0)
        costs = [*map(problem.plain_cost, thetas[:, guess.order])]
        return np.ravel([scale.own(costs, problem.m) for scale in COSTS])
