"""Recognise a descent by its numbers: a loop is one when they move as descent does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, cached_property
from itertools import islice

import numpy as np

from linreg_spec.binding.facts import Loop, Run
from linreg_spec.binding.hints import Hint, hint, names_a_momentum, words
from linreg_spec.binding.program import CURVES, PLAIN, Program
from linreg_spec.binding.snapshots import Guess, Watched, variable
from linreg_spec.binding.walks import Walks
from linreg_spec.laws import runs
from linreg_spec.laws.attempt import holds
from linreg_spec.laws.subject.function import Place
from linreg_spec.laws.subject.trace import Descent, Trace
from linreg_spec.methods.conventions import GRADIENTS, Conventions, Scale
from linreg_spec.methods.identifying import identify, is_borne_out
from linreg_spec.methods.method import Method, Walk
from linreg_spec.methods.momentum import HeavyBall
from linreg_spec.mistakes import methods
from linreg_spec.mistakes.evidence import Explanation
from linreg_spec.mistakes.gradient_terms import intercept_frozen
from linreg_spec.mistakes.loops import closed_form
from linreg_spec.mistakes.recognising import in_descent, in_walk, is_held
from linreg_spec.numerics.precision import Array

# For finding. Only the laws judge.
_NEAR = 1e-2
_BOUNDS = {"where", "clip", "maximum", "minimum", "max", "min"}
_PRODUCTS = {"Mult", "MatMult", "dot", "matmul", "multiply", "einsum", "inner", "backward"}
MOST_WALKED = 16
# Few mistakes of batch descent could account for an epoch, and on more data they are slow to try.
_MOST_IN_EPOCHS = 5000
_MOST_POOLS, _MOST_WORK, _MOST_NEAR, _MOST_GUESSES, _LOOKED_INTO = 5, 400_000, 40, 250, 3


class Kind(Enum):
    RIGHT = auto()
    WRONG = auto()
    """Its roles are certain, and its steps are not those of descent."""
    GAPS = auto()
    """Its data has missing values, so its steps show nothing."""
    UNRELATED = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, eq=False)
class Reading:
    kind: Kind
    watched: Watched
    trace: Trace
    guess: Guess | None = None
    explanation: Explanation | None = None
    """The mistake that accounts for it, or the other method that it is."""
    witnessed: bool = False
    """The run shows its roles: a variable holds the residuals, or part of θ moves rightly."""

    @property
    def settings(self) -> list[float]:
        """The numbers that its loop reads and that may be a penalty."""
        descent, held = self.trace.descent, self.watched.held.values()
        penalty = descent and descent.method.penalty
        others = [leaf.number for leaf in held if hint(leaf.name) not in (Hint.COUNT, Hint.ROWS)]
        return [penalty.strength] if penalty else [one for one in others if 0 < one < np.inf][:4]


class Recogniser:
    def __init__(
        self, program: Program, run: Run, loop: Loop | None = None, most_walked: int = MOST_WALKED
    ) -> None:
        """So many guesses at most are followed through the steps of another method."""
        self._most_walked = most_walked
        self._program, self._run, self._loop = program, run, loop or program.loops[run.loop]
        self.watched, self._guesses = Watched(run, self._loop), cache(self._list_guesses)
        self._callees = program.family({*self._loop.fed_by})
        inside = self._loop.definition
        holder = [] if inside is None else [program.definitions[inside]]
        self._bare = Trace(
            holder[0].name if holder else "the loop",
            Place(self._loop.file, self._loop.step_line),
            self._loop.place,
            None,
            run.count,
            cut=run.cut,
            error=run.error.error if run.error and run.error.is_the_authors else None,
            own=run.own,
            threshold=self.watched.threshold,
            reaches=program.places([*holder, *program.family({*self._loop.uses, *run.called})]),
        )

    @cached_property
    def exact(self) -> Reading | None:
        """Every step that was seen is one of a listed method, at a rate that the program holds."""
        found = self.plain or self._by_another_method()
        return None if found and self._with_momentum_lost(found) else found

    @cached_property
    def plain(self) -> Reading | None:
        for guess, pace in self._near_guesses():
            for rate, gradient in self._rates_for(pace, len(guess.pool.columns)):
                reading = self._reading(Kind.RIGHT, guess, rate)
                assert reading.trace.descent
                trace = replace(
                    reading.trace, descent=replace(reading.trace.descent, gradient=gradient)
                )
                if not self._leaves_state_out(guess) and holds(runs.takes_true_steps.check(trace)):
                    return replace(reading, trace=trace)
        return None

    @cached_property
    def walks(self) -> Walks:
        return Walks(self._program, self.watched, self.best_guesses(self._most_walked))

    def _by_another_method(self) -> Reading | None:
        if not self._may_follow_a_method:
            return None
        for guess, walk in self.walks.likeliest():
            method = identify(walk, self.walks.constants, self.walks.choices(walk))
            if (
                method
                and method.parts
                and not self._leaves_state_out(guess, bool(method.rule.name))
            ):
                return self._following(Kind.RIGHT, guess, walk, method)
        return None

    @property
    def _may_follow_a_method(self) -> bool:
        """Parameters that stay still fit the start of countless methods, and none to the end."""
        watched = self.watched
        trained = [path for path in watched.movers if watched.first[path].trainable]
        moves = any(map(watched.moves, trained or watched.movers))
        return bool(watched.states) and moves and not self.is_one_epoch_of_many

    @property
    def is_one_epoch_of_many(self) -> bool:
        """Alone it would not show what happens to θ between the epochs."""
        rows = max((len(pool.columns) for pool in self.watched.pools), default=0)
        return self._run.parent is not None and self._loop.picks and self._run.count <= rows

    def _following(self, kind: Kind, guess: Guess, walk: Walk, method: Method) -> Reading:
        reading = self._reading(kind, guess, method.rate)
        assert reading.trace.descent
        descent = reading.trace.descent.following(method, walk)
        return replace(reading, trace=replace(reading.trace, descent=descent))

    def _with_momentum_lost(self, right: Reading) -> Reading | None:
        """A momentum that every step is made of, and that changes nothing, was not carried over."""
        descent, watched = right.trace.descent, self.watched
        assert descent and right.guess
        # Or else the velocity is kept, and the steps never read it.
        unused = any(not watched.feeds(p) and watched.size(p) > 1 for p in watched.movers)
        named = [
            leaf.number
            for path, leaf in watched.held.items()
            if names_a_momentum(leaf.name)
            if watched.feeds(path) or (unused and variable(path) in self._loop.scales)
            if 0 < leaf.number < 1
            if leaf.number not in descent.method.constants
        ]
        by_hand = not (self._loop.branches or "If" in self._program.operations(self._callees))
        if not (named and by_hand and self._loop.stepped) or descent.method.rule.name:
            return None
        meant = replace(descent.method, rule=HeavyBall(named[0]))
        for guess, walk in self.walks.likeliest():
            if is_borne_out(walk, descent.method) and not is_borne_out(walk, meant):
                found = Explanation(Conventions(), methods.forgotten)
                return replace(self._following(Kind.WRONG, guess, walk, meant), explanation=found)
        return None

    @cached_property
    def mistaken(self) -> Reading | None:
        """A catalogued mistake in another method accounts for every step."""
        if right := self.plain:
            return self._with_momentum_lost(right)
        if not self._may_follow_a_method:
            return None
        for guess, walk in islice(self.walks.likeliest(), _LOOKED_INTO):
            found = in_walk(walk, self.walks.constants.meant)
            # A rule that keeps a greatest value, as AMSGrad does, sets out like a faulty one.
            if found and found[0].rule.name and not found[0].clip and self._is_bounded:
                return None
            if found and not self._leaves_state_out(guess, remembers=True):
                return replace(
                    self._following(Kind.WRONG, guess, walk, found[0]), explanation=found[1]
                )
        right = self._by_another_method()
        return right and self._with_momentum_lost(right)

    @cached_property
    def reading(self) -> Reading:
        if self.is_unrelated and not self.exact:
            return replace(self.unknown, kind=Kind.UNRELATED)
        if self.exact:
            return self.exact
        wrong = None if self.plain else self._wrong()
        if not wrong or wrong.kind == Kind.UNKNOWN:
            return self.mistaken or wrong or self.likeliest
        # A part of θ may step rightly. It shows no fault, and must not stand for the whole.
        passes = wrong.kind == Kind.WRONG and holds(runs.takes_true_steps.check(wrong.trace))
        return self.likeliest if passes else wrong

    @cached_property
    def _ranked(self) -> list[tuple[tuple[float, ...], Guess]]:
        """Each with how far the run itself bears it out, and then how far the names do."""
        thetas = cache(lambda paths: self.watched.thetas(paths)[0])
        scored = [
            ((self._witness(g, thetas(g.paths)), self._named(g)), g) for g in self.best_guesses()
        ]
        return sorted(scored, key=lambda pair: pair[0], reverse=True)

    @cached_property
    def _likely(self) -> list[Reading]:
        """Where its steps are not right, the roles that the run and the names bear out best."""
        if not self.watched.states or not self.rates:
            return []
        return [
            replace(
                self._reading(Kind.UNKNOWN, guess, self.rates[0]),
                # Predictions show X and θ. A name must then say which column is y.
                witnessed=witness + (guess.pool.hints[guess.target] == Hint.TARGETS) > 1,
            )
            for (witness, _), guess in self._ranked[:_LOOKED_INTO]
        ]

    @property
    def likeliest(self) -> Reading:
        return self._likely[0] if self._likely else self.unknown

    @property
    def is_unrelated(self) -> bool:
        """It reads no data, multiplies nothing, searches by trial, or trains another model."""
        run = self._run
        no_data = run.count > 0 and not (
            self.watched.pools or run.error or run.large or run.children
        )
        loop = self._loop
        no_product = loop.shifts and not (loop.operations & _PRODUCTS or loop.fed_by)
        return (
            no_data
            or no_product
            or self._searches_by_trial
            or is_another_model(self._program, self._run.loop)
            or self._has_layers
        )

    @property
    def _searches_by_trial(self) -> bool:
        """The data only decides which of some fixed steps it takes."""
        loop = self._loop
        is_fixed = loop.operations <= {"Add", "Sub"} and loop.feeds & loop.changed <= loop.stepped
        return loop.branches and is_fixed and bool(loop.stepped)

    @property
    def adapts_its_rate(self) -> bool:
        """It may change the variable that holds its rate, if not on this data."""
        descent, loop = self.exact and self.exact.trace.descent, self._loop
        held = self.watched.held.items()
        rates = {variable(p) for p, leaf in held if descent and leaf.number == descent.rate}
        scheduled = descent and descent.method.schedule.name
        switches = bool(descent and not descent.method.parts) and loop.switches
        return switches or (bool(rates & loop.feeds & loop.changed - loop.fresh) and not scheduled)

    def skips_rows(self, descent: Descent) -> bool:
        """Only a short last batch may be left out, where the size is one that it holds."""
        size, walk = descent.method.rows.size, descent.walk
        if not (walk and walk.epochs and size > 1):
            return False
        held = self.walks.constants.all
        return size not in held and size + 1 in held and size * walk.epochs[0] < walk.problem.m

    def misses_its_batch_size(self, descent: Descent) -> bool:
        """It skips rows, takes one batch an epoch, or takes the size for the count."""
        size, counts = descent.method.rows.size, descent.walk.epochs[:1] if descent.walk else ()
        named = (one for one in self.watched.held.values() if words(one.name) == ["batch", "size"])
        as_a_count = any(one.number in counts and not 0 <= one.number - size < 3 for one in named)
        takes_one = [*counts] == [1] and 2 * size <= descent.problem.m
        # A step that follows the loop over the batches takes only the short last one.
        sizes = {one.number for one in self.watched.held.values() if "batch" in one.name}
        is_last = size not in sizes and any(descent.problem.m % one == size for one in sizes if one)
        return ((as_a_count or takes_one or is_last) and size > 1) or self.skips_rows(descent)

    @property
    def unknown(self) -> Reading:
        return Reading(Kind.UNKNOWN, self.watched, self._bare)

    @property
    def _is_bounded(self) -> bool:
        return bool(self._loop.operations & _BOUNDS)

    @property
    def _has_layers(self) -> bool:
        trained = [leaf.numbers for leaf in self.watched.last.values() if leaf.trainable]
        return len({one.tobytes() for one in trained if one.ndim > 1 and one.size > 1}) > 1

    @cached_property
    def rates(self) -> list[float]:
        """The numbers that feed its steps, the likeliest rate first."""
        loop, watched = self._loop, self.watched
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
        found += [value / self._run.targets for value in found]
        return [value for value in dict.fromkeys(found) if 0 < abs(value) < np.inf]

    def _rates_for(self, pace: float, rows: int) -> Iterator[tuple[float, Scale]]:
        # A rate that is worked out inside a call is not seen. It is taken to be a round number.
        named = any(hint(leaf.name) == Hint.RATE for leaf in self.watched.first.values())
        unseen = (
            self._loop.fed_by
            and not named
            and not any(rate % 1 and rate != 0.5 for rate in self.rates)
        )
        guessed = [float(f"{pace / float(one.factor(rows)):.2g}") for one in GRADIENTS if unseen]
        for held in self.rates + [rate for rate in guessed if rate > 0]:
            for rate in dict.fromkeys([held, abs(held)]):
                for gradient in GRADIENTS:
                    if abs(rate * float(gradient.factor(rows)) - pace) <= 5 * _NEAR * abs(pace):
                        yield rate, gradient

    def _early(self, paths: tuple[str, ...]) -> tuple[Array, Array] | None:
        """θ before each of the first steps, and the moves."""
        thetas, _ = self.watched.thetas(paths)
        early = [thetas[k] for k in range(4) if k in thetas]
        early = [
            theta for theta in early if theta.shape == early[0].shape and np.all(abs(theta) < 1e100)
        ]
        return (np.array(early[:-1]), np.diff(early, axis=0)) if len(early) > 1 else None

    def _near_guesses(self) -> Iterator[tuple[Guess, float]]:
        """Those whose gradients point along the first moves, each with the rate that fits."""
        watched = self.watched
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

    def _leaves_state_out(self, guess: Guess, remembers: bool = False) -> bool:
        """All that is stepped, or added to the predictions, must be part of θ or a copy of one.

        But a method that `remembers` steps its memory too.
        """
        watched = self.watched
        thetas, last = watched.thetas(guess.paths)
        latest = np.concatenate([last, *thetas.values()])
        if not all(np.isin(watched.last[path].numbers, latest).all() for path in watched.reset):
            return True
        for path in (path for path in watched.movers if path not in guess.paths):
            stepped, ended = watched.is_stepped(path), watched.last[path].numbers
            # Predictions may be kept for the next step, and a count is no parameter.
            by_row = ended.size == len(guess.pool.columns) > len(guess.columns)
            by_row &= not self._loop.shifts
            shaped = ended.size == watched.size(path) and not (by_row or watched.last[path].whole)
            copy = np.isin(np.nan_to_num(ended), np.nan_to_num(latest)).all()
            # One that is stepped and stays still is left out on purpose, as by an option.
            forgotten = not stepped or watched.last[path].trainable or watched.is_stuck(path)
            predicts = variable(path) in self._loop.added or watched.last[path].trainable
            if (
                stepped and shaped and not copy and (predicts or not remembers)
                if watched.moves(path)
                else forgotten
            ):
                return True
        return False

    def _reading(self, kind: Kind, guess: Guess, rate: float) -> Reading:
        thetas, last = self.watched.thetas(guess.paths)

        def ordered(theta: Array) -> Array:
            return theta[guess.order] if theta.size == len(guess.columns) else theta

        descent = Descent(
            self.watched.problem(guess, ordered(thetas[0])),
            rate,
            {step: ordered(theta) for step, theta in thetas.items()},
            precision=self.watched.precision(guess),
            whole=any(
                self.watched.last[path].whole and self.watched.last[path].size > 1
                for path in guess.paths
            ),
        )
        return Reading(
            kind, self.watched, replace(self._bare, descent=descent, last=ordered(last)), guess
        )

    def _wrong(self) -> Reading | None:
        witnessed = [None, *(reading for reading in self._likely if reading.witnessed)]
        for reading in self._likely:
            descent, guess = reading.trace.descent, reading.guess
            assert descent and guess
            if descent.has_gaps:
                after = descent.thetas.get(1, descent.problem.theta)
                return None if np.isfinite(after).all() else replace(reading, kind=Kind.GAPS)
            is_large = descent.problem.X.size > _MOST_IN_EPOCHS
            if is_large and (self.is_one_epoch_of_many or self.walks.are_epochs(descent.problem)):
                return None
            if found := in_descent(descent, self.rates, reading is self.likeliest):
                return self._explained(replace(reading, kind=Kind.WRONG), found)
            if _moves_by_its_cost(descent):
                return replace(reading, kind=Kind.WRONG, witnessed=True)
            if reading is witnessed[-1]:
                plain = self.has_plain_means(reading)
                return replace(self.likeliest, kind=Kind.WRONG) if plain else None
        return None

    def _explained(self, reading: Reading, found: Explanation) -> Reading:
        guess = reading.guess
        assert reading.trace.descent and found.mistake and guess
        rate = found.conventions.rate or reading.trace.descent.rate
        descent = replace(reading.trace.descent, rate=rate, gradient=found.conventions.gradient)
        reading = replace(reading, trace=replace(reading.trace, descent=descent), explanation=found)
        held = [leaf.number for path, leaf in self.watched.held.items() if self.watched.feeds(path)]
        others = [value for value in held if value % 1 and value != rate]
        fitted = found.mistake.typical is not None and not found.mistake.sizes
        seen = [theta for k, theta in descent.thetas.items() if k < 2]
        if found.mistake.other_method or is_held(found, held, descent.problem.m):
            return replace(reading, kind=Kind.UNKNOWN)
        # Such a mistake would fit many a wrong guess as well.
        doubtful = found.mistake.of_binding and (
            guess is not self.likeliest.guess or self.walks.go_by_rows
        )
        # A rate that is cut now and then makes the later steps fit no mistake exactly.
        doubtful |= self._loop.switches
        is_zeroed = (
            bool(self._loop.zeroed & self._loop.feeds)
            and not self._run.children
            and "For" not in self._loop.operations
        )
        # A parameter that is held still, or at a bound, would pass for one that is left out.
        doubtful |= (self._is_bounded or is_zeroed) and bool(0 in np.diff(seen, axis=0))
        doubtful |= found.mistake is closed_form or (fitted and "backward" in self._loop.operations)
        # With a second rate, the parameters may well move at different paces on purpose.
        doubtful |= any(abs(value / rate) in (0.5, 2) for value in others)
        doubtful |= fitted and not found.mistake.unless_held and not self._is_a_stale_count(found)
        # A search that moves one parameter at a time only sets out that way.
        last = reading.trace.last
        doubtful |= (
            found.mistake is intercept_frozen
            and last is not None
            and last[0] != descent.problem.theta[0]
        )
        # A script may hold a parameter still in order to show the other alone.
        doubtful |= (
            found.mistake is intercept_frozen
            and self._loop.definition is None
            and not all(map(self.watched.is_stepped, guess.paths))
        )
        # A model with no intercept may keep a place for one, which then stays 0.
        doubtful |= (
            found.mistake is intercept_frozen
            and not (self._run.own or descent.problem.theta[0] or guess.paths[1:])
            and not any(0 in table for table in guess.pool.tables)
        )
        return replace(reading, kind=Kind.UNKNOWN, explanation=None) if doubtful else reading

    def _is_a_stale_count(self, found: Explanation) -> bool:
        counts = [leaf.number for leaf in self.watched.held.values()] + self._loop.constants
        counts += [constant for one in self._callees for constant in one.constants]
        size = found.size or 0
        return self._run.own and any(
            count > 2 and count % 1 == 0 and abs(size * count - times) < 1e-3
            for count in counts
            for times in (1, 2)
        )

    def best_guesses(self, count: int | None = None, powers: bool = False) -> list[Guess]:
        """With `powers`, also those on columns that the loop may work out as it goes."""
        guesses = self._guesses(False) + (self._guesses(True) if powers else [])
        return sorted(guesses, key=self._named, reverse=True)[:count]

    def _list_guesses(self, of_powers: bool) -> list[Guess]:
        watched, found = self.watched, list[Guess]()
        for paths in watched.theta_sets:
            if len(found) > _MOST_GUESSES:
                break
            sizes = [watched.size(path) for path in paths]
            guesses = (
                Guess(paths, pool, columns, target)
                for pool in watched.pools
                for columns in pool.choices(sizes)
                if (max(columns) >= pool.given) == of_powers
                for target in range(1, pool.given)
                if target not in columns
            )
            found += islice(guesses, _MOST_GUESSES)
        return found

    def _witness(self, guess: Guess, thetas: dict[int, Array]) -> float:
        """3 if a variable holds its residuals, 2 if part of θ moves rightly, 1 for predictions."""
        seen = [thetas[k] for k in range(4) if k in thetas and thetas[k].size == len(guess.columns)]
        columns, found = guess.pool.columns, 0
        arrays = [array[:40] for array in self.watched.computed if array.size == len(columns)]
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
            rated = any(any(self._rates_for(abs(pace), len(columns))) for pace in paces[0][steady])
            found = max(found, 2 * rated)
        return found

    def _named(self, guess: Guess) -> float:
        watched, hints = self.watched, guess.pool.hints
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

    @property
    def has_other_means(self) -> bool:
        """It goes by rows, or holds a number besides its rate."""
        numbers = {one for one in self.walks.constants.all if one % 0.5}
        return self._loop.indexed or bool(self._run.children) or len(numbers) > 1

    def has_plain_means(self, reading: Reading) -> bool:
        """Nothing feeds its steps but what plain descent needs, so it is no other method."""
        if not (reading.guess and (descent := reading.trace.descent)):
            return False
        loop, program, theta = self._loop, self._program, reading.guess.paths
        called = {name for one in self._callees for name in (one.short_name, one.owner)}
        operations = (loop.operations | program.operations(self._callees)) - called
        m, n, rate = descent.problem.m, descent.problem.n, descent.rate
        held = [
            leaf
            for p, leaf in self.watched.held.items()
            if self.watched.feeds(p) and p not in theta
        ]
        sizes = {m, m - 1, n, n - 1} - {1}
        # A variable that holds anything else is a setting of some method, even if it is 1.
        settings = [
            leaf
            for leaf in held
            if abs(leaf.number) not in {0, rate, m, *(sizes if leaf.whole else ())}
        ]
        literals = {*loop.constants, *(c for one in self._callees for c in one.constants)}
        carried = [p for p in self.watched.movers if p not in theta and self.watched.feeds(p)]
        inner = any(
            other.file == loop.file and loop.line < other.line <= loop.last_line
            for other in program.loops
        )
        inner |= any(map(program.loops_in, self._callees))
        return (
            operations <= PLAIN
            # A square table may be XᵀX.
            and m > n
            and literals <= {0, 0.5, 1, 2, rate, *sizes}
            and not (settings or loop.indexed or inner or carried)
            and not self.watched.reads_more_than(reading.guess)
        )


def _moves_by_its_cost(descent: Descent) -> bool:
    """Some entry moves in proportion to the cost, which no method takes for a slope."""
    problem, u = descent.problem, descent.precision.u
    pairs = [(a, b) for _, a, b in descent.pairs[:4] if a.shape == b.shape == (problem.n,)]
    if len(pairs) < 3:
        return False
    costs, moves = (
        np.array([[problem.plain_cost(a)] for a, _ in pairs]),
        np.diff(pairs, axis=1)[:, 0],
    )
    ratios = moves / costs
    noise = (1e-9 + 100 * u * (1 + abs(pairs[0][0] / moves[0]))) * abs(ratios[0])
    # While the cost stays as it is, any steady move would do.
    varies = np.ptp(costs) / costs.max() * abs(ratios[0]) > 1e3 * noise
    return bool(np.any(varies & (np.ptp(ratios, axis=0) < noise)))


def is_another_model(program: Program, number: int) -> bool:
    loop = program.loops[number]
    return bool(CURVES & (loop.cycle | program.operations(program.family(loop.cycle_through))))
