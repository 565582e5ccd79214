"""Recognise a descent by its numbers: a loop is one when they move as descent does."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import chain, islice

import numpy as np

from linreg_spec.binding.hints import Hint, hint, names_a_momentum
from linreg_spec.binding.loading.facts import Loop, Run
from linreg_spec.binding.loading.program import CURVES, PLAIN, Program
from linreg_spec.binding.runs.guessing import Guessing
from linreg_spec.binding.runs.snapshots import Guess, Watched, variable
from linreg_spec.binding.runs.walks import Walks
from linreg_spec.laws import runs
from linreg_spec.laws.attempt import holds
from linreg_spec.laws.subject.function import Place
from linreg_spec.laws.subject.trace import Descent, Trace
from linreg_spec.methods.conventions import Conventions
from linreg_spec.methods.identifying import identify, is_borne_out
from linreg_spec.methods.method import Method, Walk
from linreg_spec.methods.momentum import HeavyBall
from linreg_spec.mistakes import methods
from linreg_spec.mistakes.gradient_terms import intercept_frozen
from linreg_spec.mistakes.loops import closed_form
from linreg_spec.mistakes.matching.evidence import Explanation
from linreg_spec.mistakes.matching.recognising import in_descent, in_walk, is_held
from linreg_spec.mistakes.steps import does_nothing
from linreg_spec.numerics.precision import Array
from linreg_spec.worker.flow import PRODUCTS

_BOUNDS = {"where", "clip", "maximum", "minimum", "max", "min"}
_PRODUCTS = PRODUCTS | {"inner", "backward"}
MOST_WALKED = 16
# Few mistakes of batch descent could account for an epoch, and on more data they are slow to try.
_MOST_IN_EPOCHS = 5000
_LOOKED_INTO = 3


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
        if not (descent and penalty):
            return [one for one in others if 0 < one < np.inf][:4]
        # On some counts of rows, the steps are the same with the rate and the penalty exchanged.
        rates = {leaf.number for leaf in held if hint(leaf.name) == Hint.RATE}
        is_exchanged = penalty.strength in rates and descent.rate not in rates
        return [descent.rate if is_exchanged else penalty.strength]


class Recogniser:
    def __init__(
        self, program: Program, run: Run, loop: Loop | None = None, most_walked: int = MOST_WALKED
    ) -> None:
        """So many guesses at most are followed through the steps of another method."""
        self._most_walked = most_walked
        self._program, self._run, self._loop = program, run, loop or program.loops[run.loop]
        self.watched = Watched(run, self._loop)
        self._callees = program.family({*self._loop.fed_by})
        self.guessing = Guessing(self.watched, self._callees)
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
        for guess, pace in chain(self.guessing.near(), self.guessing.of_lessons()):
            for rate, gradient in self.guessing.rates_for(pace, len(guess.pool.columns)):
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
        return Walks(self._program, self.watched, self.guessing.best(self._most_walked))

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
        return bool(watched.states) and moves and not (self.is_one_epoch_of_many or self.has_layers)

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
    def _likely(self) -> list[Reading]:
        """Where its steps are not right, the roles that the run and the names bear out best."""
        if not self.watched.states or not self.guessing.rates:
            return []
        return [
            replace(
                self._reading(Kind.UNKNOWN, guess, self.guessing.rates[0]),
                # Predictions show X and θ. A name must then say which column is y.
                witnessed=witness + (guess.pool.hints[guess.target] == Hint.TARGETS) > 1,
            )
            for (witness, _), guess in self.guessing.ranked[:_LOOKED_INTO]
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
            or self.has_layers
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

    @property
    def unknown(self) -> Reading:
        return Reading(Kind.UNKNOWN, self.watched, self._bare)

    @property
    def _is_bounded(self) -> bool:
        return bool(self._loop.operations & _BOUNDS)

    @property
    def has_layers(self) -> bool:
        trained = [leaf.numbers for leaf in self.watched.last.values() if leaf.trainable]
        matrices = {one.tobytes(): one.shape for one in trained if one.ndim > 1 and one.size > 1}
        shapes = [*matrices.values()]
        # Two rows of as many weights are two models, since neither could feed the other.
        return len(shapes) > 1 and (len({*shapes}) > 1 or min(shapes[0]) > 1)

    def _leaves_state_out(self, guess: Guess, remembers: bool = False) -> bool:
        """All that is stepped, or added to the predictions, must be part of θ or a copy of one.

        But a method that `remembers` steps its memory too.
        """
        watched = self.watched
        # Two that a library trains may hold the same numbers throughout, and still be two.
        own = self._loop.feeds - self._loop.fresh
        trained = [path for path, leaf in watched.last.items() if leaf.trainable and path in own]
        if guess.has_a_blank or len(trained) > len(guess.paths):
            return True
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
            known=guess.known,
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
            if found := in_descent(descent, self.guessing.rates, reading is self.likeliest):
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
        doubtful |= not self._run.own and self._program.idles(self._run.id)
        # With no feature, any array that a descent on a formula reads would pass for targets.
        doubtful |= bool(np.all(descent.problem.X == 1))
        # A rate that is cut now and then makes the later steps fit no mistake exactly.
        doubtful |= self._loop.switches
        # It may take a step only where that gains, and on our data none did.
        doubtful |= found.mistake is does_nothing and self._loop.branches and not self._run.own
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

    @property
    def has_other_means(self) -> bool:
        """It goes by rows, takes a root, or holds a number besides its rate."""
        held, written = self.walks.constants.settings, self.walks.constants.written
        # Two variables may hold the same.
        numbers = [one for one in (*held, *{*written} - {*held}) if one % 0.5]
        by_rows = self._loop.indexed or bool(self._run.children)
        return by_rows or "sqrt" in self._loop.operations or len(numbers) > 1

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
