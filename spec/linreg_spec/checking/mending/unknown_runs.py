"""How well a run does that was not understood. If it does well, its method may be unlisted."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from textwrap import dedent, indent

import numpy as np

from linreg_spec.binding.loading.facts import Leaves
from linreg_spec.binding.runs.descents import Recogniser
from linreg_spec.checking.findings import Examined
from linreg_spec.diagnosis.fixes.drafting import Manuscript
from linreg_spec.diagnosis.fixes.reruns import Rerun
from linreg_spec.laws.subject.trace import Descent
from linreg_spec.numerics.precision import Array

_MOST_PASSES, _MOST_ROWS_PASSED = 3000, 200_000


class UnknownRun:
    def __init__(self, examined: Examined, recogniser: Recogniser, mended: list[Descent]) -> None:
        """`mended` are the descents that the program makes after an edit."""
        self._examined, self._recogniser, self._mended = examined, recogniser, mended
        self._watched = recogniser.watched

    @cached_property
    def descent(self) -> Descent | None:
        """Its likeliest reading, unless the mended program solves another problem."""
        descent = self._recogniser.likeliest.trace.descent
        if not descent or descent.has_gaps:
            return None
        problem = descent.problem
        alike = [one.problem for one in self._mended if one.problem.m == problem.m]
        is_aimed = not alike or any(
            o.n == problem.n and np.array_equal(o.y, problem.y) for o in alike
        )
        is_whole = all(theta.shape == (problem.n,) for theta in descent.thetas.values())
        return descent if is_aimed and is_whole else None

    @property
    def is_unchanged(self) -> bool:
        """The edit has changed only how the loop is read, or when it cuts its rate."""
        states = [*self._watched.states.values(), self._watched.last]
        held = (one[path] for one in states for path in self._watched.movers if path in one)
        seen = np.concatenate([[], *(leaf.numbers.ravel() for leaf in held)])
        most = 2 if self._watched.loop.switches else None
        paths = ([*one.thetas.values()][:most] for one in self._mended)
        return any(np.isin(np.concatenate([[], *path]), seen).all() for path in paths)

    @property
    def ignores_theta(self) -> bool:
        """No method's steps do."""
        return not (self._watched.loop.feedback or self._watched.run.children)

    @property
    def gets_nearer(self) -> bool:
        return any(end < 0.8 * start for start, end, _ in self._gaps(self._watched.last))

    @property
    def arrives(self) -> bool:
        """At least squares, if it is let go on. Many a method does, and few slips do.

        A method does so from the other side too, when the targets are negated.
        """
        if not (self._is_there(self._watched.last) or self._is_there(self._continued(1))):
            return False
        mirrored = self._continued(-1)
        return not mirrored or self._is_there(mirrored, -1) or self._is_there(mirrored)

    @property
    def goes_downhill(self) -> bool:
        """Straight, at a pace that varies."""
        if not (self.descent and (steps := self.descent.pairs[:6])):
            return False
        X, y = self.descent.problem.X, self.descent.problem.y
        paces = np.array([(a - b) / (X.T @ (X @ a - y)) for _, a, b in steps])
        downhill = np.all(paces > 0) and np.allclose(paces, paces[:, :1], 1e-4, 0)
        falls = any(end < start for start, end, _ in self._gaps(self._watched.last))
        return bool(downhill and falls and not np.allclose(paces, paces[0], 1e-4, 0))

    def _is_there(self, state: Leaves, sign: int = 1) -> bool:
        return any(
            end <= max(min(least / 10, start / 100), 1e-5 * (start + least))
            for start, end, least in self._gaps(state, sign)
        )

    def _gaps(self, state: Leaves, sign: int = 1) -> list[tuple[float, float, float]]:
        """For each θ that it may hold: the cost's excess at the start and now, and its least."""
        if not self.descent:
            return []
        problem = replace(self.descent.problem, y=sign * self.descent.problem.y)
        best = np.linalg.lstsq(problem.X, problem.y, rcond=None)[0].astype(float)
        least = problem.plain_cost(best)
        start = problem.plain_cost(problem.theta) - least
        ends = (one for one in self._thetas(state) if one.shape == (problem.n,))
        return [(start, problem.plain_cost(theta) - least, least) for theta in ends]

    def _thetas(self, state: Leaves) -> list[Array]:
        """A velocity or an average may have been taken for θ."""
        guess, movers = self._recogniser.likeliest.guess, self._watched.movers
        assert guess
        found = [state[path].numbers.ravel() for path in movers if path in state]
        with suppress(KeyError, IndexError):
            parts = [state[path].numbers.ravel() for path in guess.paths]
            found.append(np.concatenate(parts)[guess.order])
        return found

    def _continued(self, sign: int) -> Leaves:
        """Its state after the loop is run again and again, with the targets times the sign."""
        run, target = self._watched.run, self._examined.found.target
        if not (self.descent and target and run.count) or run.cut:
            return {}
        y = self.descent.problem.y
        times = min(_MOST_PASSES, _MOST_ROWS_PASSED // len(y)) // run.count
        if times > 1 and (text := Manuscript.of(target).text_of(self._watched.loop)):
            with suppress(LookupError):
                again = f"for _ in range({times}):\n{indent(dedent(text), ' ')}"
                rows = {"targets": y.tolist(), "shift": ((sign - 1) * y).tolist()}
                request = {"paths": self._watched.movers, "most": times + 1, "rows": rows}
                rerun = Rerun(self._examined.watched, run.id)
                return rerun.glimpses({None: again}, False, **request).states[-1]
        return {}


def unknown_runs(before: Examined, after: Examined) -> list[UnknownRun]:
    program, mended = before.watched, after.found.binding.descents
    numbers = dict.fromkeys(before.found.binding.doubted_runs)
    recognisers = (Recogniser(program, program.run(number)) for number in numbers)
    return [UnknownRun(before, one, mended) for one in recognisers if not one.exact]
