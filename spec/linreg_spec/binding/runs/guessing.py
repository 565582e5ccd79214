"""Which of a run's variables may be θ, X, y and the rate, the likeliest first."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice, permutations, product

import numpy as np

from linreg_spec.binding.hints import Hint, hint
from linreg_spec.binding.loading.facts import Definition, Leaf
from linreg_spec.binding.runs.snapshots import Guess, Pool, Watched
from linreg_spec.methods.conventions import GRADIENTS, Scale
from linreg_spec.numerics.precision import Array

# For finding. Only the laws judge.
_NEAR = 1e-2
_MOST_POOLS, _MOST_WORK, _MOST_NEAR, _MOST_GUESSES = 5, 400_000, 40, 250
_MOST_FOR_A_LINE, _KNOWN = 5, 0.1


class Guessing:
    def __init__(self, watched: Watched, callees: list[Definition]) -> None:
        """`callees` are the definitions whose results its steps are made of."""
        self._watched, self._callees = watched, callees
        self._guesses = cache(self._list_guesses)

    def best(self, count: int | None = None, powers: bool = False) -> list[Guess]:
        """With `powers`, also those on columns that the loop may work out as it goes."""
        guesses = self._guesses(False) + (self._guesses(True) if powers else [])
        return sorted(guesses, key=self._named, reverse=True)[:count]

    def _list_guesses(self, of_powers: bool) -> list[Guess]:
        watched, found = self._watched, list[Guess]()
        for paths in watched.theta_sets:
            if len(found) > _MOST_GUESSES:
                break
            sizes = [watched.size(path) for path in paths]
            guesses = (
                Guess(paths, pool, columns, target)
                for pool in watched.pools_for(paths)
                for columns in pool.choices(sizes)
                if (max(columns) >= pool.given) == of_powers
                for target in range(1, pool.given)
                if target not in columns
            )
            found += islice(guesses, _MOST_GUESSES)
        return found

    @cached_property
    def ranked(self) -> list[tuple[tuple[float, ...], Guess]]:
        """Each with how far the run itself bears it out, and then how far the names do."""
        thetas = cache(lambda paths: self._watched.thetas(paths)[0])
        scored = [((self._witness(g, thetas(g.paths)), self._named(g)), g) for g in self.best()]
        return sorted(scored, key=lambda pair: pair[0], reverse=True)

    def _witness(self, guess: Guess, thetas: dict[int, Array]) -> float:
        """3 if a variable holds its residuals, 2 if part of θ moves rightly, 1 for predictions."""
        seen = [thetas[k] for k in range(4) if k in thetas and thetas[k].size == len(guess.columns)]
        columns, found = guess.pool.columns, 0
        arrays = [array[:40] for array in self._watched.computed if array.size == len(columns)]
        for theta in (theta for theta in seen[1:3] if theta.any()):
            predictions = columns[:40, guess.columns] @ theta
            residuals = predictions - columns[:40, guess.target]
            for level, expected in ((3, residuals), (3, -residuals), (1, predictions)):
                close = (
                    np.abs(array - expected).max() <= 1e-5 * np.abs(predictions).max()
                    for array in arrays
                )
                found = max(found, level * any(close))
        if len(seen) > 2 and found < 2:
            rows = guess.pool.gram[guess.columns]
            slopes = np.array(seen[:-1]) @ rows[:, guess.columns] - rows[:, guess.target]
            paces = -np.diff(seen, axis=0) / slopes
            steady = np.ptp(paces, axis=0) < 1e-7 * abs(paces[0])
            rated = any(any(self.rates_for(abs(pace), len(columns))) for pace in paces[0][steady])
            found = max(found, 2 * rated)
        return found

    def _named(self, guess: Guess) -> float:
        watched, hints = self._watched, guess.pool.hints
        score = 2.0 * (hints[guess.target] == Hint.TARGETS) - (hints[guess.target] == Hint.FEATURES)
        score += all(hints[j] != Hint.TARGETS for j in guess.columns) + (0 in guess.columns)
        score += sum(
            1 if watched.seems_stepped(path) else -0.5 * watched.moves(path) for path in guess.paths
        )
        score += 0.25 * (guess.columns[0] == 0 and len(guess.paths) == 1) + 0.01 * guess.target
        features = [j for j in guess.columns if j]
        score += 1.05 * any(
            features[1:] and features == [*filter(None, t)] for t in guess.pool.tables
        )
        entries = [hint(watched.first[p].name) for p in guess.paths for _ in range(watched.size(p))]
        intercepts = {said for said, j in zip(entries, guess.columns, strict=True) if j == 0}
        score += (Hint.INTERCEPT in intercepts) - (
            Hint.SLOPE in intercepts and len(guess.paths) > 1
        )
        return score + 3 * (guess.pool is watched.pools[0])

    def near(self) -> Iterator[tuple[Guess, float]]:
        """Those whose gradients point along the first moves, each with the rate that fits."""
        watched = self._watched
        for paths in watched.theta_sets:
            if not (early := self._early(paths)) or not early[1].any():
                continue
            thetas, moves = early
            noise = (
                1e-6
                * np.linalg.norm(thetas)
                * any(watched.last[p].dtype == "float32" for p in paths)
            )
            allowed = _NEAR * np.linalg.norm(moves) + noise
            for pool in watched.pools[:_MOST_POOLS]:
                choices = pool.choices([watched.size(path) for path in paths])
                choices = choices[: _MOST_WORK // (moves.size * pool.given)]
                # For every choice of columns, and every column as the target, at once.
                index = np.array(choices, dtype=int).reshape(len(choices), thetas.shape[1])
                pulls = thetas @ pool.gram[index[:, :, None], index[:, None, :]]
                slopes = pulls[..., None] - pool.gram[index, : pool.given][:, None]
                slopes = slopes.reshape(len(choices), moves.size, pool.given)
                paces = -(moves.ravel() @ slopes) / np.sum(slopes**2, axis=1)
                misses = np.linalg.norm(moves.reshape(-1, 1) + slopes * paces[:, None], axis=1)
                near = np.argwhere(misses <= allowed)
                for row, target in sorted(
                    near.tolist(), key=lambda at: misses[at[0], at[1]] > allowed / 100
                )[:_MOST_NEAR]:
                    if target and target not in choices[row]:
                        yield Guess(paths, pool, choices[row], target), float(paces[row, target])

    def of_lessons(self) -> Iterator[tuple[Guess, float]]:
        """Its author may show descent on less than a whole problem. Each guess has its rate."""
        watched = self._watched
        paths = tuple(filter(watched.is_stepped, watched.movers))
        is_small = 0 < len(paths) == sum(map(watched.size, paths)) <= 2
        is_shown = watched.loop.definition is None or (watched.run.own and watched.pools)
        if is_small and is_shown and (early := self._early(paths)):
            for guess in (self._beside_a_known if watched.pools else self._on_one_row)(paths):
                rows = guess.pool.gram[guess.columns]
                slope = rows[:, guess.columns] @ early[0][0] - rows[:, guess.target]
                yield guess, float(-early[1][0] @ slope / (slope @ slope))

    def _beside_a_known(self, paths: tuple[str, ...]) -> Iterator[Guess]:
        """One parameter of a line is given, and leaves the other what remains of the targets.

        One that was only forgotten would not be a fraction that is near its best value, or that
        is typed to four or five digits.
        """
        if len(paths) != 1:
            return
        numbers = [*(one.number for one in self._read), *self._watched.loop.constants]
        pool, held = self._watched.pools[0], [number for number in numbers if number % 1]
        means = pool.gram[0]
        for x, y in permutations(range(1, min(pool.given, _MOST_FOR_A_LINE)), 2):
            line = [0, x]
            slope = (pool.gram[x, y] - means[x] * means[y]) / (pool.gram[x, x] - means[x] ** 2)
            best = means[y] - slope * means[x], slope
            for value, j in product(held, range(2)):
                is_typed = float(f"{value:.3g}") != value == float(f"{value:.5g}")
                if is_typed or abs(value - best[j]) < _KNOWN * abs(best[j]):
                    rest = pool.with_targets(pool.columns[:, y] - value * pool.columns[:, line[j]])
                    yield Guess(paths, rest, [line[1 - j]], rest.given - 1, value)

    def _on_one_row(self, paths: tuple[str, ...]) -> Iterator[Guess]:
        """Its feature and its target are plain numbers."""
        for x, y in permutations(self._read[:_MOST_FOR_A_LINE], 2):
            hints = [None, hint(x.name), hint(y.name)]
            pool = Pool(np.array([[1, x.number, y.number]]), [], hints, frozenset(), 3)
            for columns in ([[1]], [[0, 1], [1, 0]])[len(paths) - 1] * (abs(x.number) != 1):
                yield Guess(paths, pool, columns, 2)

    @property
    def _read(self) -> list[Leaf]:
        return [leaf for path, leaf in self._watched.held.items() if self._watched.feeds(path)]

    def _early(self, paths: tuple[str, ...]) -> tuple[Array, Array] | None:
        """θ before each of the first steps, and the moves."""
        thetas, _ = self._watched.thetas(paths)
        early = [thetas[k] for k in range(4) if k in thetas]
        early = [
            theta for theta in early if theta.shape == early[0].shape and np.all(abs(theta) < 1e100)
        ]
        return (np.array(early[:-1]), np.diff(early, axis=0)) if len(early) > 1 else None

    @cached_property
    def rates(self) -> list[float]:
        """The numbers that feed its steps, the likeliest rate first."""
        loop, watched = self._watched.loop, self._watched
        counts = (Hint.COUNT, Hint.ROWS, Hint.COLUMNS)
        feeding = {
            path: leaf
            for path, leaf in watched.held.items()
            if watched.feeds(path)
            if not (
                leaf.whole and (hint(leaf.name) in counts or 2 < leaf.number == watched.run.count)
            )
        }
        variables = sorted(
            feeding.values(), key=lambda leaf: (hint(leaf.name) != Hint.RATE, leaf.whole)
        )
        literals = [*loop.constants, *(c for one in self._callees for c in one.constants)]
        values = [*(leaf.number for leaf in variables), *literals]
        fractions = [
            value for value in values if 0 < abs(value) < np.inf and value % 1 and value != 0.5
        ]
        named = [
            leaf.number for leaf in variables if hint(leaf.name) == Hint.RATE or not leaf.whole
        ]
        # One of several that it was given in turn.
        listed = [
            float(value)
            for path, leaf in watched.first.items()
            if 1 < leaf.size <= 12 and hint(leaf.name) == Hint.RATE
            for value in leaf.numbers.flat
        ]
        found = [*named[:1], *fractions, *named] + ([] if fractions else listed)
        found += [] if fractions or any(hint(v.name) == Hint.RATE for v in variables) else values
        found += [value / self._watched.run.targets for value in found]
        return [value for value in dict.fromkeys(found) if 0 < abs(value) < np.inf]

    def rates_for(self, pace: float, rows: int) -> Iterator[tuple[float, Scale]]:
        # A rate that is worked out inside a call is not seen. It is taken to be a round number.
        named = any(hint(leaf.name) == Hint.RATE for leaf in self._watched.first.values())
        unseen = (
            self._watched.loop.fed_by
            and not named
            and not any(rate % 1 and rate != 0.5 for rate in self.rates)
        )
        guessed = [float(f"{pace / float(one.factor(rows)):.2g}") for one in GRADIENTS if unseen]
        for held in self.rates + [rate for rate in guessed if rate > 0]:
            for rate in dict.fromkeys([held, abs(held)]):
                for gradient in GRADIENTS:
                    if abs(rate * float(gradient.factor(rows)) - pace) <= 5 * _NEAR * abs(pace):
                        yield rate, gradient
