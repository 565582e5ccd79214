"""Find the listed method that takes a run's steps. This only finds: the laws judge.

A move's direction does not depend on the rate. So each rule is followed along the θ that were seen,
for every penalty at once. What is left are the rates that the steps took, which name the schedule.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import chain, islice, permutations, product

import numpy as np
from numpy.typing import NDArray

from linreg_spec.methods.adaptive import Adaptive, adaptive_rules
from linreg_spec.methods.clipping import Clip, clips
from linreg_spec.methods.conventions import GRADIENTS
from linreg_spec.methods.differences import differences
from linreg_spec.methods.method import Method, Walk
from linreg_spec.methods.momentum import Averaged, momenta
from linreg_spec.methods.penalty import Penalty, penalties
from linreg_spec.methods.rows import Batch, Order, Rows, arranged
from linreg_spec.methods.rule import PLAIN, Memory, Rule
from linreg_spec.methods.schedule import FIXED, Schedule, Time, schedules
from linreg_spec.methods.two_rates import TwoRates
from linreg_spec.numerics.precision import Array, norm

# A free search finds false matches, so there must be many more equations than choices.
_LEAST_STEPS, _MOST_JUDGED = 3, 12


@dataclass(frozen=True)
class Constants:
    """The numbers that a program holds. A method's own must be among them."""

    rates: Sequence[float]
    settings: Sequence[float]
    """Those that a variable holds. A penalty or a clip that none does is hidden."""
    written: Sequence[float] = ()
    idle: Sequence[float] = ()
    """Those that its steps do not read, though they may have been meant to."""
    takes_roots: bool = True
    """Without that, it follows no adaptive rule."""
    divides_costs: bool = False
    """Without that, it takes no finite differences."""
    named_rates: Sequence[float] = ()

    @property
    def meant(self) -> "Constants":
        return replace(self, settings=[*self.settings, *self.idle], idle=())

    @property
    def all(self) -> list[float]:
        return list(dict.fromkeys([*self.settings, *self.written]))


@dataclass(frozen=True)
class Choices:
    """Named as a method's fields are. The plainest come first."""

    rows: Sequence[Rows]
    penalty: Sequence[Penalty | None]
    clip: Sequence[Clip | None]
    rule: Sequence[Rule]
    schedule: Sequence[Schedule]

    @staticmethod
    def of(walk: Walk, constants: Constants) -> "Choices":
        m, sizes = walk.problem.m, {len(batch.rows) for batch in walk.batches}
        rows, held = arranged(list(walk.batches), m), constants.all
        strengths = [
            one for one in dict.fromkeys(constants.settings) if one not in {m, *sizes} - {1}
        ]
        # A batch that is asked for more rows than there are is short too.
        larger = [int(one) for one in held if one > m == rows.size and one % 1 == 0 and walk.epochs]
        by_size = [replace(rows, divisor=rows.size)] if len(sizes) > 1 else []
        return Choices(
            [rows, *by_size, *(Rows(size, Order.IN_ORDER, size) for size in larger)],
            [None, *penalties(strengths, rows.size < m)],
            [None, *clips(strengths)],
            [PLAIN, *momenta(held), *(adaptive_rules(held) if constants.takes_roots else ())],
            list(schedules(held, any(batch.place for batch in walk.batches))),
        )


def is_borne_out(walk: Walk, method: Method) -> bool:
    informative = 0
    for claim in walk.claims(method):
        if not claim.holds:
            return False
        informative += claim.informative
    return informative >= min(_LEAST_STEPS, max(len(walk.thetas) - 1, 2))


def identify(walk: Walk, constants: Constants, choices: Choices) -> Method | None:
    found = islice(Search(walk, constants, choices).methods(), _MOST_JUDGED)
    return next((method for method in found if is_borne_out(walk, method)), None)


class Search:
    """For a walk whose θ was seen before and after each of its steps.

    A *pull* is what a rule is given: the gradient in one unit, plus one penalty's slope, and
    perhaps clipped. All the pulls at a step are the rows of one array.
    """

    def __init__(self, walk: Walk, constants: Constants, choices: Choices) -> None:
        self._walk, self._constants, self._choices = walk, constants, choices
        self._pulls, self._slopes = cache(self._pull), cache(self._slope)
        self._seen, self._rates = cache(self._step), cache(self._rates_at)
        self._weighted, self._opens = cache(self._with_weights), cache(self._fits_the_first_move)

    def methods(self) -> Iterator[Method]:
        """Each comes near every step."""
        choices = self._choices
        for clip, rows in product(choices.clip, choices.rows):
            for rule in filter(partial(self._may_open, rows, clip), choices.rule):
                yield from filter(self._is_in_the_open, self._following(rows, clip, rule))
        yield from filter(self._is_in_the_open, self._proximal())
        if PLAIN not in choices.rule:
            return
        # These are few, so each is simply tried.
        for one in chain(self._by_differences(), self._with_two_rates()):
            if all(claim.holds for claim in self._walk.claims(one)):
                yield one

    def _may_open(self, rows: Rows, clip: Clip | None, rule: Rule) -> bool:
        opens = self._opens(rows, clip, isinstance(rule, Adaptive))
        # With a clip that does nothing at first, each rule would be followed over again.
        idle = clip and rule.name and not self._is_clipped(rows, clip).any()
        return opens and not idle

    def _fits_the_first_move(self, rows: Rows, clip: Clip | None, adaptive: bool) -> bool:
        """That is along the gradient, or by an adaptive rule has its signs."""
        first = self._walk.batches[0]
        (_, move, near), pulls = self._seen(first), self._pulls(rows, clip, first)
        if adaptive:
            agreements = abs(np.sign(pulls) @ np.sign(move))
            return bool(np.any(agreements >= np.count_nonzero(pulls, axis=1)))
        return bool(np.any(_along(pulls, move)[1] <= near))

    def may_start(self, move: Array) -> bool:
        """Whether another first move from the same θ could be one of a listed method."""
        first, choices = self._walk.batches[0], self._choices
        pulls = np.vstack([self._pulls(choices.rows[0], clip, first) for clip in choices.clip])
        rates, misses, lengths = _along(pulls, move)
        near = self._seen(first)[2] + 1e4 * self._walk.precision.u * norm(move)
        # An adaptive rule sets out by about as far in each entry.
        flat = np.ptp(abs(move)) < 0.01 * abs(move).max() and self._constants.takes_roots
        averaged = any(isinstance(rule, Averaged) for rule in choices.rule)
        opens = (misses <= near) & (
            self._is_a_rate(0, rates, 2 * near / lengths) | averaged & (rates > 0)
        )
        return bool(flat or opens.any())

    def _is_clipped(self, rows: Rows, clip: Clip) -> NDArray[np.bool_]:
        first = self._walk.batches[0]
        changed = self._pulls(rows, clip, first) != self._pulls(rows, None, first)
        return np.asarray(changed.any(axis=1))

    def _is_in_the_open(self, method: Method) -> bool:
        """The variable that holds the rate is not also the one that holds a penalty or a limit."""
        needed = [method.penalty and method.penalty.strength, method.clip and method.clip.limit]
        held = [*self._constants.settings, *self._constants.written]
        return method.rate not in needed or held.count(method.rate) > 1

    def _step(self, batch: Batch) -> tuple[Array, Array, float]:
        """θ before it, its move, and how near counts as near."""
        before, after = (self._walk.thetas[batch.step + k] for k in (0, 1))
        move, u = before.value - after.value, self._walk.precision.u
        noise = 256 * u * norm(before.value) + 2 * norm(before.radius + after.radius)
        return before.value, move, noise + max(1e4 * u, 1e-9) * norm(move)

    def _slope(self, batch: Batch) -> Array:
        return self._penalised(range(len(self._choices.penalty)), batch, self._seen(batch)[0])

    def _penalised(self, numbers: Iterable[int], batch: Batch, at: Array) -> Array:
        """The slope of each of these penalties."""
        listed = self._weighted(len(at), len(batch.rows))
        return np.array([p.slope(at, w) if p else 0 * at for p, w in (listed[i] for i in numbers)])

    def _with_weights(self, n: int, count: int) -> list[tuple[Penalty | None, Array]]:
        m = self._walk.problem.m
        return [(p, p.weights(n, m, count) if p else np.zeros(n)) for p in self._choices.penalty]

    def _multiples(self, rows: Rows, batch: Batch, at: Array) -> Array:
        problem = self._walk.problem
        data = rows.data(problem, batch)
        units = [Method(1, scale, rows).multiple(data.m, problem.m) for scale in GRADIENTS]
        return np.outer(units, data.plain_gradient(at))

    def _pull(self, rows: Rows, clip: Clip | None, batch: Batch) -> Array:
        """The gradient under each penalty and in each unit, a row for each."""
        if clip:
            return clip.nearest(self._pulls(rows, None, batch))
        theta = self._seen(batch)[0]
        pulls = self._slopes(batch)[:, None] + self._multiples(rows, batch, theta)
        return pulls.reshape(-1, len(theta))

    def _following(self, rows: Rows, clip: Clip | None, rule: Rule) -> Iterator[Method]:
        """Step by step, keep `alive` the pulls that give each move at some rate."""
        choices, memory, last = self._choices, Memory(), None
        alive = np.arange(len(choices.penalty) * len(GRADIENTS))
        if clip and rule.name:
            alive = alive[self._is_clipped(rows, clip)]
        rates = slack = np.empty((len(alive), 0))
        for k, batch in enumerate(self._walk.followed(rule)):
            theta, move, near = self._seen(batch)
            if last is None or (at := rule.ahead(theta, last)) is theta:
                g = self._pulls(rows, clip, batch)[alive]
            else:
                listed, units = np.divmod(alive, len(GRADIENTS))
                distinct, places = np.unique(listed, return_inverse=True)
                g = self._penalised(distinct, batch, at)[places]
                g = g + self._multiples(rows, batch, at)[units]
                g = clip.nearest(g) if clip else g
            coasting, pushed = (rule.move(g, memory, rate, batch.step + 1)[0] for rate in (0, 1))
            rate, miss, length = _along(pushed - coasting, move - coasting)
            fits = miss <= near
            if k < _LEAST_STEPS and fits.any():
                fits &= self._is_a_rate(k, rate, 2 * near / length)
            if not fits.any():
                return
            memory = rule.move(g, memory, rate[:, None], batch.step + 1)[1]
            memory = Memory(*(part[fits] if np.ndim(part) else part for part in memory))
            rates = np.column_stack([rates, rate])[fits]
            slack = np.column_stack([slack, 2 * near / length])[fits]
            alive, last = alive[fits], move
        found = [
            (schedule, alive[row], self._constants.rates[held])
            for row, held, schedule in self._scheduled(rates, slack)
        ]
        found.sort(key=lambda one: (one[0] > 0, one[1] >= len(GRADIENTS)))
        for schedule, index, held in found:
            penalty, scale = divmod(int(index), len(GRADIENTS))
            parts = (choices.penalty[penalty], clip, rule, choices.schedule[schedule])
            yield Method(held, GRADIENTS[scale], rows, *parts)

    def _rates_at(self, k: int) -> Array:
        return np.unique(np.append(np.outer(self._constants.rates, self._factors[:, k]), np.inf))

    def _is_a_rate(self, k: int, rates: Array, slack: Array) -> NDArray[np.bool_]:
        listed = self._rates(k)
        above = listed.searchsorted(np.fmin(rates - slack, np.inf))
        return listed[above] <= rates + slack

    def _scheduled(self, taken: Array, slack: Array) -> list[list[int]]:
        """Each row of `taken` rates, with each held rate and schedule that would give it."""
        held, listed = np.array(self._constants.rates), self._factors[:, : taken.shape[1]]
        # Most schedules start alike, so the last step rules out the most.
        misses = abs(np.outer(held, listed[:, -1]) - taken[:, -1:, None])
        found = np.argwhere(misses <= slack[:, -1:, None])
        row, rate, schedule = found.T
        due, taken, slack = held[rate, None] * listed[schedule], taken[row], slack[row]
        # One that stays as it is would only be a factor off the list.
        changes = np.any(abs(due - taken[:, :1]) > 4 * (slack + slack[:, :1]), axis=1)
        fits = np.all(abs(due - taken) <= slack, axis=1) & (changes | self._is_fixed[schedule])
        return list(found[fits].tolist())

    @cached_property
    def _is_fixed(self) -> NDArray[np.bool_]:
        return np.array([not one.name for one in self._choices.schedule])

    @cached_property
    def _factors(self) -> Array:
        time = Time(*np.array([(b.step, b.epoch, b.place) for b in self._walk.batches]).T)
        return np.array([schedule.factor(time) for schedule in self._choices.schedule])

    def _proximal(self) -> Iterator[Method]:
        """Its move is not affine in the rate, so each rate is tried."""
        choices, batch, problem = self._choices, self._walk.batches[0], self._walk.problem
        lassos = [p for p in choices.penalty if p and p.lasso and not p.at_zero]
        if not (lassos and PLAIN in choices.rule and FIXED in choices.schedule):
            return
        (theta, move, near), rows = self._seen(batch), choices.rows[0]
        weights = np.array([p.weights(problem.n, problem.m, len(batch.rows)) for p in lassos])
        slopes = self._multiples(rows, batch, theta)[:, None]
        for rate in self._constants.rates[:3]:
            after = lassos[0].shrunk(theta - rate * slopes, rate * weights)
            for scale, lasso in np.argwhere(np.linalg.norm(theta - move - after, axis=2) <= near):
                yield Method(rate, GRADIENTS[scale], rows, replace(lassos[lasso], proximal=True))

    def _by_differences(self) -> Iterator[Method]:
        constants, rows = self._constants, self._choices.rows[0]
        widths = constants.all if constants.divides_costs else []
        for one, rate, scale in product(differences(widths), constants.rates[:3], GRADIENTS):
            if rate != one.width or constants.settings.count(rate) > 1:
                yield Method(rate, scale, rows, differences=one)

    def _with_two_rates(self) -> Iterator[Method]:
        """Any other number in the place of a rate would be a slip."""
        X, rows = self._walk.problem.X, self._choices.rows[0]
        named = self._constants.named_rates if X.shape[1] > 1 and np.all(X[:, 0] == 1) else ()
        for (rate, other), scale in product(permutations(named, 2), GRADIENTS):
            yield Method(rate, scale, rows, rule=TwoRates(other))


def _along(pushes: Array, moves: Array) -> tuple[Array, Array, Array]:
    """For each push: the multiple of it that is nearest its move, the miss, and its length."""
    squares = np.einsum("ij,ij->i", pushes, pushes) + 1e-300
    multiples = (pushes * moves).sum(axis=1) / squares
    misses = moves - multiples[:, None] * pushes
    return multiples, np.sqrt(np.einsum("ij,ij->i", misses, misses)), np.sqrt(squares)
