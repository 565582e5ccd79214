"""Name a mistake, but only when its wrong computation predicts what the candidate returns."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from linreg_spec.laws.law import SHOULD, Law
from linreg_spec.laws.subject.function import Exchange, Function, Trouble
from linreg_spec.laws.subject.roles import DESCENDING, Role
from linreg_spec.methods import conventions as listed
from linreg_spec.methods.conventions import COSTS, DEVIATIONS, GRADIENTS, Conventions
from linreg_spec.mistakes import MISTAKES, Mistake
from linreg_spec.mistakes.implementation import PARTS
from linreg_spec.mistakes.matching.predicting import RAISED, Made, Observation
from linreg_spec.results import Diagnosis

_MOST_OBSERVATIONS = 30
_MOST_WORK = 2_000_000
# Counted in steps and not in seconds, so that the same command gives the same diagnosis.
_MOST_STEPS = 40_000


@dataclass(frozen=True)
class Explanation:
    conventions: Conventions
    mistake: Mistake | None = None
    """None if the mistakes already known explain it."""
    size: float | None = None
    alike: tuple[Mistake, ...] = ()

    def diagnosis(self) -> Diagnosis:
        assert self.mistake
        alike = [other.id for other in self.alike]
        title = self.mistake.title.format(p=self.size)
        return Diagnosis(title, self.mistake.id, self.mistake.explanation, self.mistake.fix, alike)


class Evidence:
    """Calls of one function, on inputs that no mistake's size was fitted to but for one."""

    def __init__(
        self,
        function: Function,
        exchanges: Sequence[Exchange],
        keys: tuple[str, ...],
        known: Made = (),
        guessed: bool = False,
    ) -> None:
        """With `guessed` roles, sound code may be so far off that being nearer shows nothing."""
        self._loosest = max(20, 1e-9 / function.conventions.precision.u) if guessed else 1e9
        self.function, self.known, self._keys = function, tuple(known), keys
        seen = [
            Observation(function, exchange, keys)
            for exchange in exchanges
            if exchange.role == function.role
        ]
        seen = [one for one in seen if one.trouble in (None, Trouble.RAISED, Trouble.REFUSED)]
        seen = sorted((one for one in seen if one.work < _MOST_WORK), key=lambda one: one.work)
        gaps = [one.gap(one.predicted(function.conventions, self.known)) for one in seen]
        pairs = list(zip(seen, gaps, strict=True))
        # Wrong numbers come first: they rule out the most, for the least work.
        wrong = _spread([(one, gap) for one, gap in pairs if gap > 1 and one.actual is not RAISED])
        raised = [(one, gap) for one, gap in pairs if gap > 1 and one.actual is RAISED]
        self._ranked = wrong + _spread(raised) + _spread([pair for pair in pairs if pair[1] <= 1])
        self.wrong = [one for one, _ in wrong]
        self._steps_left = _MOST_STEPS

    @property
    def explained(self) -> bool:
        """The mistakes already known account for everything that was seen."""
        return bool(self._ranked) and all(gap <= 1 for _, gap in self._ranked)

    def predicts(self, conventions: Conventions, made: Made = ()) -> bool:
        """Every call agrees to rounding, or a thousand times better than with sound code."""
        made = (*self.known, *made)
        for one, gap in self._ranked:
            self._steps_left -= one.steps
            allowed = max(1, min(gap / 1000, self._loosest))
            if self._steps_left < 0 or not one.gap(one.predicted(conventions, made)) <= allowed:
                return False
        return True

    def explain(
        self,
        law: Law | None = None,
        own: bool = False,
        sound_parts: Container[str] = (),
        fewest: int = 2,
    ) -> Explanation | None:
        """In a program's `own` calls, what is otherwise a warning may spoil the result."""
        if len(self.wrong) < fewest:
            return None
        warns = law is not None and law.level == SHOULD
        suspects = [one for one in self._suspects(law, own) if one.part not in sound_parts]
        held = self.function.conventions
        options = [held] if warns else list(variants(self.function, "costs" in self._keys))
        sound = [other for other in options[1:] if self.predicts(other)]
        if sound and (self.known or law is None):
            # It follows another convention, which a known mistake or a poor probe had hidden.
            return None
        # A sum divided by n is a mean divided by the wrong count, not a sum with a divisor.
        for conventions in sorted(options, key=lambda other: other.gradient not in GRADIENTS[:2]):
            if conventions in sound or self._steps_left < 0:
                continue
            found = [
                (mistake, size)
                for mistake in suspects
                if conventions == held or not mistake.sizes or mistake.other_method
                for size in self._size_that_predicts(mistake, conventions)
            ]
            if found:
                # A mistake with no size to fit is the simpler account.
                (mistake, size), *others = sorted(found, key=lambda pair: pair[1] is not None)
                alike = tuple(other for other, its_size in others if its_size is None)
                return Explanation(self._plainest(conventions, mistake, size), mistake, size, alike)
        return None

    def _suspects(self, law: Law | None, own: bool) -> list[Mistake]:
        """The mistakes that could have broken this law, and that are not too slow to try."""
        found = _mistakes_of(self.function)
        if law and law.level == SHOULD:
            found = [one for one in found if law.id in one.warned_by]
        elif not own:
            found = [one for one in found if not one.warned_by]
        if min(len(one.exchange.args.get("X", ())) for one in self.wrong) ** 2 > _MOST_WORK:
            # A broadcast takes the square of the rows to work out.
            found = [one for one in found if not one.of_layout]
        trains = self.function.role == Role.FIT
        if trains and self._keys == ("theta",) and not self.function.takes("threshold"):
            found = [one for one in found if one.part not in ("cost", "should_stop")]
        if law and law.id == "training.cap-holds":
            # Its first steps were right, and long runs are slow to predict.
            parts = ("budget", "rate", "fit") if "converged" in self._keys else ("budget", "rate")
            found = [one for one in found if one.part in parts]
        return sorted(found, key=lambda one: not (own and one.warned_by))

    def _plainest(self, found: Conventions, mistake: Mistake, size: float | None) -> Conventions:
        """Where the mistake hides the convention, its example is worked in the reference's."""
        for name, plain in (("cost", COSTS[0]), ("gradient", GRADIENTS[0])):
            other = replace(found, **{name: plain})  # type: ignore[arg-type]
            hidden = name not in self.function.required and not (
                name == "gradient" and self.function.resembles
            )
            if hidden and self.predicts(other, [(mistake, size)]):
                found = other
        return found

    def _size_that_predicts(self, mistake: Mistake, conventions: Conventions) -> list[float | None]:
        sizes: Sequence[float | None] = mistake.sizes or [None]
        if mistake.typical is not None and not mistake.sizes:
            sizes = self._fitted(mistake, conventions)
        return next(([size] for size in sizes if self.predicts(conventions, [(mistake, size)])), [])

    def _fitted(self, mistake: Mistake, conventions: Conventions) -> list[float]:
        """The secant method on one call. The others then have to confirm the size."""
        one = max(
            self.wrong[:8], key=lambda one: (np.isfinite(one.actual).all(), min(one.work, 600))
        )

        def miss(size: float) -> np.ndarray:
            return one.predicted(conventions, [*self.known, (mistake, size)]) - one.actual

        with suppress(ValueError), np.errstate(all="ignore"):
            sizes = [0.0, float(mistake.typical or 0)]
            misses = [miss(size) for size in sizes]
            for _ in range(6):
                slope = misses[-1] - misses[-2]
                share = float(np.dot(misses[-1], slope) / np.dot(slope, slope))
                step = (sizes[-1] - sizes[-2]) * share
                if not abs(step) > 1e-5 * abs(sizes[-1]) or not np.isfinite(step):
                    break
                sizes.append(sizes[-1] - step)
                misses.append(miss(sizes[-1]))
            if sizes[-1] > 0:
                roundest_first = (float(f"{sizes[-1]:.{digits}g}") for digits in (1, 3, 5))
                return list(dict.fromkeys(roundest_first))
        return []


def _spread(pairs: list[tuple[Observation, float]]) -> list[tuple[Observation, float]]:
    """A sample from the smallest call to the largest. A stop rule's calls cost next to nothing."""
    if all(one.exchange.role == Role.SHOULD_STOP for one, _ in pairs):
        return pairs
    picks = np.linspace(0, len(pairs) - 1, min(len(pairs), _MOST_OBSERVATIONS)).round()
    return [pairs[int(index)] for index in picks]


def explain_side_effect(
    function: Function, law: Law, exchanges: Sequence[Exchange]
) -> Explanation | None:
    """Every value is right. The mistake must predict what the worker saw change."""
    if law.id == "hygiene.earlier-results-stay":
        seen = [{"result"} for exchange in exchanges if exchange.reply.effects.overwrote]
    else:
        seen = [
            set(changed.values())
            for exchange in exchanges
            if (changed := exchange.reply.effects.changed)
        ]
    for mistake in _mistakes_of(function):
        if len(seen) > 1 and all(changed <= mistake.changes for changed in seen):
            return Explanation(function.conventions, mistake)
    return None


def _mistakes_of(function: Function) -> list[Mistake]:
    return [
        mistake
        for part in PARTS[function.role]
        for mistake in MISTAKES.values()
        if mistake.part == part
    ]


def variants(function: Function, costs: bool) -> Iterator[Conventions]:
    """Wrong code hides its conventions, so the others are tried too unless they are required."""
    held, role, required = function.conventions, function.role, function.required
    has_cost = role == Role.COST or (
        role == Role.FIT and held.history != listed.NO_HISTORY and costs
    )
    has_gradient = role in DESCENDING and not function.resembles

    def options(
        name: str, current: object, others: Sequence[object], applies: bool
    ) -> list[object]:
        return list(dict.fromkeys([current, *(others if applies and name not in required else ())]))

    whole = held.history in listed.WHOLE_HISTORIES
    choices = {
        "rate": options("rate", held.rate, function.rates[:6], bool(held.rate) and has_gradient),
        "start": options(
            "start",
            held.start,
            [listed.CALLERS if function.takes("theta") else listed.ZEROS],
            role == Role.FIT and (held.start != listed.ZEROS or not function.resembles),
        ),
        "history": options(
            "history", held.history, listed.WHOLE_HISTORIES, has_cost and role == Role.FIT and whole
        ),
        "cost": options("cost", held.cost, COSTS, has_cost),
        "gradient": options("gradient", held.gradient, GRADIENTS, has_gradient),
        "deviation": options("deviation", held.deviation, DEVIATIONS, role == Role.ZSCORE),
    }
    for values in product(*choices.values()):
        yield replace(held, **dict(zip(choices, values, strict=True)))  # type: ignore[arg-type]
