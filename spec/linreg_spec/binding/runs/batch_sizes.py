"""Each step of a run is right for its batch. Are those the batches that its author asks for?"""

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from linreg_spec.binding.hints import words
from linreg_spec.binding.loading.program import Program
from linreg_spec.binding.runs.descents import Recogniser
from linreg_spec.laws.subject.trace import Descent


@dataclass(frozen=True)
class BatchSizes:
    program: Program
    recogniser: Recogniser
    descent: Descent

    @property
    def are_amiss(self) -> bool:
        slipped = self._is_a_count or self._is_one_an_epoch or self._is_the_last or self._slides
        return (slipped and self._size > 1) or self.skips_rows or self._is_left_over

    @property
    def skips_rows(self) -> bool:
        """Only a short last batch may be left out, where the size is one that it holds."""
        size, walk = self._size, self.descent.walk
        if not (walk and walk.epochs and size > 1):
            return False
        held = self.recogniser.walks.constants.all
        return size not in held and size + 1 in held and size * walk.epochs[0] < walk.problem.m

    @property
    def _is_a_count(self) -> bool:
        """It takes the size for the number of batches."""
        held = self.recogniser.watched.held.values()
        asked = (one.number for one in held if words(one.name) == ["batch", "size"])
        return any(one in self._steps_an_epoch and not 0 <= one - self._size < 3 for one in asked)

    @property
    def _is_one_an_epoch(self) -> bool:
        size, m, steps = self._size, self.descent.problem.m, self._steps_an_epoch
        # A loop inside it may go through all the batches, and step on none.
        idles = not steps and any(0 <= count * size - m < size for count in self._inner_passes)
        return (steps == [1] or idles) and 2 * size <= m

    @property
    def _is_the_last(self) -> bool:
        """A step that follows the loop over the batches takes only the short last one."""
        held, size = self.recogniser.watched.held.values(), self._size
        asked = {one.number for one in held if "batch" in words(one.name)} - {0}
        return size not in asked and any(self.descent.problem.m % one == size for one in asked)

    @property
    def _slides(self) -> bool:
        """Each small batch is the last one moved on by a row, which chance would not give."""
        batches = self.descent.walk.batches[:6] if self.descent.walk else []
        pairs = [(a.rows, b.rows) for a, b in pairwise(batches) if a.epoch == b.epoch]
        is_telling = len(pairs) > 3 and 2 < self._size <= self.descent.problem.m / 4
        return is_telling and all(np.array_equal(a[1:], b[:-1]) for a, b in pairs)

    @property
    def _is_left_over(self) -> bool:
        """All its data is the last of the batches that a loop inside it goes through."""
        m, tallest = self.descent.problem.m, self.recogniser.watched.pools[:1]
        pairs = product(self._inner_passes, tallest)
        return any(1 < count <= len(pool.columns) / m for count, pool in pairs)

    @property
    def _size(self) -> int:
        return self.descent.method.rows.size

    @property
    def _steps_an_epoch(self) -> list[int]:
        """Of the first, if it has epochs."""
        return [*self.descent.walk.epochs[:1]] if self.descent.walk else []

    @property
    def _inner_passes(self) -> list[int]:
        """Of the first loop inside it, if there is one."""
        return [self.program.run(one).count for one in self.recogniser.watched.run.children[:1]]
