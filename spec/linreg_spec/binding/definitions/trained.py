"""A trainer's steps are right. Is what it hands back, or keeps, the θ that they reached?"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from linreg_spec.binding.calls.pairing import are_paired_otherwise
from linreg_spec.binding.calls.slots import View
from linreg_spec.binding.definitions.trainings import Training
from linreg_spec.binding.hints import Hint, hint, says_which, words
from linreg_spec.binding.measures import is_affine
from linreg_spec.numerics.precision import Array
from linreg_spec.numerics.probes import mismatch
from linreg_spec.numerics.problem import Problem
from linreg_spec.worker.wire import LOOP, RESULT, SELF


class Trained:
    def __init__(self, one: Training) -> None:
        assert one.reading and one.descent and one.reading.trace.last is not None
        self._reading, self._trace, self._record = one.reading, one.reading.trace, one.record
        self._inner, self._theta = one.descent.problem, one.reading.trace.last
        self._keeps_the_best, outputs = one.keeps_the_best, one.record.outputs
        self._results = [v.numbers.ravel() for p, v in outputs.items() if p.startswith(RESULT)]
        singles = (leaf for leaf in outputs.values() if leaf.size == 1)
        self._intercepts = [v.number for v in singles if says_which(v.name) == Hint.INTERCEPT]

    def reworks(self, view: View) -> bool:
        """It was seen to leave out some rows, or to work out its intercept without descent."""
        raw, inner = view.problem(self._record.inputs), self._inner
        return raw is not None and (
            inner.m < raw.m or bool(self.later_intercept) or _is_centred(inner) > _is_centred(raw)
        )

    def mixes_up_rows(self, view: View) -> bool:
        raw = view.problem(self._record.inputs)
        return raw is not None and are_paired_otherwise(raw, self._inner)

    @property
    def stops_while_falling(self) -> bool:
        """Before its count, and with a cost that is still twice the least."""
        trace, problem, held = self._trace, self._inner, self._reading.watched.held.values()
        counted = trace.cut or any(one.number == trace.steps for one in held if hint(one.name))
        least = problem.plain_cost(problem.nearest_optimum(self._theta))
        floor = 2 * least + 1e-3 * problem.plain_cost(problem.theta)
        return not counted and problem.plain_cost(self._theta) > floor

    @property
    def later_intercept(self) -> float:
        """The one that it gives beside a descent on centred features, or else 0."""
        return self._intercepts[0] if self._intercepts and _is_centred(self._inner) else 0.0

    def misplaces_its_intercept(self, view: View) -> bool:
        """One that is worked out afterwards must put the line through the means."""
        raw, theta = view.problem(self._record.inputs), self._theta
        if not (raw and self.later_intercept):
            return False
        due = raw.y.mean() - raw.X[:, -len(theta) :].mean(axis=0) @ theta
        return not np.isclose(self.later_intercept, due)

    @property
    def gives_another_theta(self) -> bool:
        return self._misnames_its_intercept or self._loses_its_intercept or self._unscales_wrongly

    @property
    def _misnames_its_intercept(self) -> bool:
        """What it calls that is one of the slopes that it reached, or it is among the slopes."""
        theta, ones = self._theta, np.flatnonzero(np.all(self._inner.X == 1, axis=0))
        if [*ones] != [0] or theta[0] in theta[1:]:
            return False
        outputs = self._record.outputs.values()
        slopes = (one.numbers.ravel() for one in outputs if one.size == len(theta) - 1 > 1)
        is_among = any(theta[0] in one and len({*one} & {*theta}) == len(one) for one in slopes)
        return is_among or any(one in theta[1:] for one in self._intercepts)

    @property
    def _loses_its_intercept(self) -> bool:
        """It hands back the weights that it reached, and keeps the intercept nowhere."""
        theta, X, outputs = self._theta, self._inner.X, self._record.outputs
        has_one = len(theta) > 1 and np.all(X[:, 0] == 1) and np.isfinite(theta).all() and theta[0]
        returns_the_rest = any(np.array_equal(one, theta[1:]) for one in self._results)
        kept = (leaf.numbers for path, leaf in outputs.items() if not path.startswith(LOOP))
        return bool(has_one and returns_the_rest) and not any(theta[0] in one for one in kept)

    @property
    def _unscales_wrongly(self) -> bool:
        """It scales its data, and keeps as θ what is for neither the scaled data nor the raw."""
        inner, theta, guess = self._inner, self._theta, self._reading.guess
        kept = [
            value
            for path, leaf in self._record.outputs.items()
            if (guess and path in guess.paths)
            or (path.startswith(SELF) and leaf.size <= inner.n and _names_coefficients(leaf.name))
            for value in leaf.numbers.flat
            if value and value not in theta
        ]
        if not kept or self.later_intercept or self._keeps_the_best or not np.isfinite(theta).all():
            return False
        given = [leaf.numbers for leaf in self._record.inputs.values()]
        X, y = np.column_stack([_raw(one, given) for one in inner.X.T]), _raw(inner.y, given)
        is_as_given = np.array_equal(X, inner.X) and np.array_equal(y, inner.y)
        if is_as_given or not Problem(X, y, theta).condition < 1e14:
            return False
        pairs = product((X, inner.X), (inner.y, y))
        allowed = [self._theta_for(Problem(*pair, theta))[0] for pair in pairs]
        return not _are_among(kept, np.ravel([theta, *allowed]))

    def _theta_for(self, raw: Problem, level: float = 0) -> tuple[Array, Array]:
        """The one that gives from the raw rows what θ does from the scaled, and what that is."""
        units = np.polyfit(self._inner.y, raw.y, 1)
        predictions = np.polyval(units, self._inner.X @ self._theta + level)
        return np.linalg.lstsq(raw.X, predictions, rcond=None)[0], np.asarray(predictions, float)

    @property
    def returns_what_it_reached(self) -> bool:
        trace, theta, watched = self._trace, self._theta, self._reading.watched
        small = [one for one in self._results if one.size <= theta.size]
        if trace.cut or trace.error or sum(one.size for one in small) < theta.size:
            return True
        best = [watched.last[p].numbers.ravel() for p in watched.movers if self._keeps_the_best]
        is_the_best = best and np.isin(np.concatenate(small), np.concatenate(best)).all()
        return bool(is_the_best) or _are_among(theta, np.concatenate(self._results))

    def returns_it(self, views: Sequence[View]) -> bool:
        """As it is, or so that it predicts from the raw rows what θ does from the scaled."""
        if self.returns_what_it_reached:
            return True
        inner, inputs = self._inner, self._record.inputs
        raws = filter(None, (view.problem(inputs) for view in views))
        comparable = [raw for raw in raws if raw.m == inner.m and is_affine(raw.y, inner.y)]
        returned = np.concatenate([one for one in self._results if one.size <= inner.n])
        if is_centred := _is_centred(inner):
            comparable += [
                Problem(np.c_[np.ones(r.m), r.X], r.y, np.r_[0, r.theta]) for r in comparable
            ]
        for raw in comparable:
            # Centred features leave the targets' mean to be added afterwards.
            theta, expected = self._theta_for(raw, inner.y.mean() * is_centred)
            # With collinear features, many a θ predicts the same.
            orders = [np.roll(returned[: raw.n], by) for by in (0, 1) if returned.size >= raw.n]
            predicts_alike = any(mismatch(raw.X @ one, expected) < 1e-3 for one in orders)
            if predicts_alike or _are_among(theta, returned):
                return True
        # It shuffled or split its rows, or read its own. Then only its steps can be judged.
        return not comparable and inner.scaling is not None

    @property
    def predicts_rightly(self) -> bool:
        """What it returns for each row of some other table that it was given is Xθ."""
        trace, problem, theta = self._trace, self._inner, self._theta
        ones = bool(np.all(problem.X[:, 0] == 1))
        given = [leaf.numbers for path, leaf in self._record.inputs.items() if path.isidentifier()]
        tables = [one.reshape(len(one), -1) for one in given if one.ndim and len(one) > theta.size]
        tables = [
            np.c_[np.ones((len(X), int(ones and X.shape[1] < theta.size))), X] for X in tables
        ]
        tables = [X for X in tables if X.shape[1] == theta.size and len(X) != problem.m]
        for values in self._results:
            expected = [X @ theta for X in tables if len(X) == values.size]
            history = abs(values.size - trace.steps) <= 1 or trace.cut
            if expected and not history and min(mismatch(values, one) for one in expected) > 1e-4:
                return False
        return True


def _are_among(values: Sequence[float] | Array, others: Array) -> bool:
    """But for rounding to three decimals."""
    return all(np.isclose(others, one, 1e-3, 1e-3, equal_nan=True).any() for one in values)


def _names_coefficients(name: str) -> bool:
    return bool({"coef", "intercept"} & {*words(name)})


def _raw(scaled: Array, given: Sequence[Array]) -> Array:
    """The column among some arrays that this one was scaled from, or else itself."""
    tables = (one.reshape(len(one), -1) for one in given if one.shape[:1] == scaled.shape)
    columns = (column for table in tables for column in table.T)
    others = (one for one in columns if not np.array_equal(one, scaled))
    return next((one for one in others if is_affine(one, scaled)), scaled)


def _is_centred(problem: Problem) -> bool:
    return np.allclose(problem.X.mean(axis=0), 0)
