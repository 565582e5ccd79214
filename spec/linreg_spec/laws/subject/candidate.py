"""The candidate as a law sees it.

Results come in the reference's units, as balls: the radius is the most by which sound code could
differ from the exact value, so a law's tolerance follows from the arithmetic that it does.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from operator import and_
from typing import Any

import numpy as np

from linreg_spec.laws.subject import history, training
from linreg_spec.laws.subject.describing import describe
from linreg_spec.laws.subject.function import (
    FATAL,
    CallFailed,
    Effects,
    Exchange,
    Function,
    Trouble,
)
from linreg_spec.laws.subject.roles import TRAINERS, Arguments, Role
from linreg_spec.laws.subject.training import Run
from linreg_spec.methods.batch import Path
from linreg_spec.methods.conventions import CALLERS, DEVIATIONS, Conventions
from linreg_spec.numerics import bounds, oracle
from linreg_spec.numerics.ball import Ball, Units, Unsuitable, require
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import Array, Precision, half_unit
from linreg_spec.numerics.problem import Problem
from linreg_spec.numerics.scikit_learn import Solver, solve


@dataclass(frozen=True)
class Step:
    before: Problem
    """The data, and the θ that the step left. A trainer may have a start of its own."""
    after: Ball
    alpha: float


@dataclass(frozen=True)
class Candidate:
    """The functions that one law needs. The first is its subject."""

    functions: Mapping[Role, Function]
    scikit_learn: Solver = solve

    @cached_property
    def subject(self) -> Function:
        return next(iter(self.functions.values()))

    @property
    def role(self) -> Role:
        return self.subject.role

    @property
    def conventions(self) -> Conventions:
        return self.subject.conventions

    @property
    def follows(self) -> Mapping[str, str]:
        """The conventions that it was seen to follow, by name, whatever it is held to."""
        return describe(self.subject, self.subject.found or self.conventions)

    @property
    def required(self) -> Mapping[str, Sequence[str]]:
        return self.subject.required

    @property
    def aliases(self) -> Sequence[str]:
        return self.subject.aliases

    @property
    def precision(self) -> Precision:
        return self.conventions.precision

    @cached_property
    def domain(self) -> Domain:
        joint = reduce(and_, (function.conventions.domain for function in self.functions.values()))
        # A scaler's one column is a feature, which a trainer takes beside its ones.
        return replace(joint, columns=2) if joint.ones and joint.columns == 1 else joint

    @property
    def log(self) -> list[Exchange]:
        return self.subject.log

    @property
    def effects(self) -> Effects:
        """What its last call did besides giving a result, if it was `watched`."""
        return self.log[-1].reply.effects

    @property
    def began(self) -> Array | None:
        """Where its last run started."""
        return self.log[-1].start

    @property
    def is_exact(self) -> bool:
        """It has the reference's name and signature, and so makes all the reference's promises."""
        return self.subject.exact

    @property
    def is_capped(self) -> bool:
        """Its trainer, if it has one, can be told how many steps to take."""
        return Role.FIT not in self.functions or self.functions[Role.FIT].takes("max_iterations")

    @property
    def chooses_theta(self) -> bool:
        """Whether the subject can be asked about any θ."""
        return self.role not in TRAINERS or self.conventions.start == CALLERS

    def __getitem__(self, role: Role) -> "Candidate":
        """The same candidate with another subject."""
        return replace(self, functions={role: self.functions[role], **self.functions})

    def changed(self, **changes: Any) -> "Candidate":
        functions = {role: replace(f, memory=None, **changes) for role, f in self.functions.items()}
        return replace(self, functions=functions)

    def afresh(self) -> "Candidate":
        """Like any that is changed, it makes each call, even one that has been made before."""
        return self.changed()

    def watched(self) -> "Candidate":
        return self.changed(observe=True)

    def with_integers(self, *names: str) -> "Candidate":
        return self.changed(dtypes={**self.subject.dtypes, **dict.fromkeys(names, "int64")})

    @property
    def takes_a_penalty(self) -> bool:
        return self.subject.strength is not None

    def at_strength(self, strength: float) -> "Candidate":
        key = self.subject.strength
        return self.changed(settings={**self.subject.settings, key: strength}) if key else self

    def own(self, problem: Problem, **more: float) -> Ball:
        """A formula's result, in its own units."""
        return self._result(
            self.subject.call(theta=problem.theta, X=problem.X, y=problem.y, **more)
        )

    @contextmanager
    def may_refuse(self, *also: Trouble) -> Iterator[None]:
        """If it raises on purpose, the example says nothing."""
        try:
            yield
        except CallFailed as failure:
            raise Unsuitable if failure.kind in (Trouble.REFUSED, *also) else failure from None

    def model(self, problem: Problem) -> Ball:
        predictions = self.subject.call(theta=problem.theta, X=problem.X)
        return self._result(predictions).widened(bounds.model(problem, self.precision))

    def cost(self, problem: Problem) -> Ball:
        own, scale = self.own(problem), self.conventions.cost
        of_the_root = self.precision.gamma(1) * abs(own.value) * scale.rooted
        standard = scale.standard(own.widened(of_the_root), problem.m)
        return standard.widened(bounds.cost(problem, self.precision))

    def cost_units(self, problem: Problem) -> Units:
        return partial(self.conventions.cost.own, m=problem.m)

    def gradient(self, problem: Problem) -> tuple[Problem, Ball]:
        """The gradient and where it was taken. Without a function for it, from the first step."""
        if self.role in (Role.DESCENT_STEP, Role.FIT):
            step = self.step(problem, problem.alpha)
            return step.before, (Ball(step.before.theta) - step.after) / step.alpha
        own = Ball(self.subject.call(theta=problem.theta, X=problem.X, y=problem.y))
        gradient = self.conventions.gradient.standard(own, problem.m)
        return problem, gradient.widened(bounds.derivative(problem, self.precision))

    def gradient_units(self, problem: Problem) -> Units:
        return partial(self.conventions.gradient.own, m=problem.m)

    def step(self, problem: Problem, alpha: float) -> Step:
        """One step, as long as the reference's at this rate."""
        theta, precision = problem.theta, self.precision
        if self.role == Role.FIT:
            run = self.train(problem, alpha, 1)
            require(run.steps == 1)
            before = problem.at(run.path.start.value)
            rounding = bounds.descent_step(before, run.path.alpha, precision)
            unseen = max(run.path.rho, 1) * run.path.error(0)
            return Step(before, run.theta.widened(rounding + unseen), run.path.alpha)
        rate, effective = training.own_rate(self.subject, problem, alpha)
        if self.role == Role.DESCENT_STEP:
            after = self.subject.call(theta=theta, X=problem.X, y=problem.y, alpha=rate)
            rounding = bounds.descent_step(problem, float(effective), precision)
            return Step(problem, Ball(after, rounding), float(effective))
        exact = oracle.derivative(problem)
        grad = precision.cast(exact.value)
        after = self.subject.call(theta=theta, grad=grad, alpha=rate)
        given = rate * (abs(grad - exact.value) + exact.radius)
        return Step(problem, Ball(after, bounds.step(theta, grad, rate, precision) + given), rate)

    def should_stop(self, before: float, after: float, threshold: float) -> bool:
        return bool(self.subject.call(cost_before=before, cost_after=after, threshold=threshold))

    def train(
        self, problem: Problem, alpha: float, steps: int, threshold: float | None = None
    ) -> Run:
        return training.train(self.subject, problem, alpha, steps, threshold)

    def start(self, problem: Problem) -> Array:
        """The θ that its first step would leave."""
        is_trainer = self.role == Role.FIT
        return training.start(self.subject, problem).value if is_trainer else problem.theta

    def path(self, problem: Problem, alpha: float) -> Path:
        """The exact descent that it should follow."""
        return training.path(self.subject, problem, alpha)

    def history(self, run: Run) -> tuple[Array, Ball]:
        """The costs that it recorded, and those that its conventions promise."""
        costs, steps = history.compared(self.subject, run)
        return costs, history.expected(self.subject, run, steps)

    def speaks_up(self, problem: Problem, alpha: float, steps: int) -> bool:
        """Whether such a run raises, warns, or ends at a finite θ marked as not converged."""
        trainer = self.watched().subject
        rate, _ = training.own_rate(trainer, problem, alpha)
        try:
            result = training.call(trainer, problem, rate, steps)
        except CallFailed as failure:
            if failure.kind in FATAL:
                raise
            return True
        gave_up = np.isfinite(result["theta"]).all() and result.get("converged") is False
        return bool(gave_up or self.effects.warned)

    def fit_briefly(self, problem: Problem, **more: Any) -> Arguments:
        """A trainer's or solver's raw result, for the laws that do not ask where it should end."""
        rate, _ = training.own_rate(self.subject, problem, problem.alpha)
        count = max(problem.steps, self.conventions.fewest_steps)
        return training.call(self.subject, problem, rate, count, **more)

    def reading(self, theta: Array) -> Ball:
        return training.reading(self.subject, theta)

    def solution(self, problem: Problem) -> Ball:
        """Its least-squares solution. A trainer descends for as long as that should take."""
        if self.role == Role.SOLVE:
            require(problem.condition < 1e12)
            require(np.isfinite(allowed := bounds.solver(problem, self.precision)))
            return self.reading(self.fit_briefly(problem)["theta"]).widened(allowed)
        require(problem.L > 0)
        values = problem.spectrum[0][problem.spectrum[0] > 1e-12 * problem.L]
        require(values[0] > problem.L / 150)
        # The best fixed rate, kept well short of the limit. It damps the error by ρ a step.
        alpha = min(2 / (values[0] + problem.L), 1.75 / problem.L)
        rho = max(abs(1 - alpha * values).max(), 0.1)
        steps = int(np.log(self.precision.u) / np.log(rho)) + 1
        run = self.train(problem, alpha, steps)
        remaining = run.path.theta(run.steps) - Ball.of(problem.optimum)
        return run.theta.widened(abs(remaining.value) + remaining.radius)

    def again(self, X: Array) -> Array:
        """θ from its last training run once more, on other features."""
        return np.asarray(self.subject.call(**{**self.log[-1].args, "X": X})["theta"])

    def scale(self, X: Array) -> Arguments:
        """`scaled`, and `offset` and `scale` if it returns them."""
        return dict(self.subject.call(X=X))

    def exact_scaling(self, X: Array, power: int = 2, guard: bool = True) -> Ball:
        """The scaled columns, with the error that a sound scaler may make."""
        precision, conventions = self.precision, self.conventions
        require(np.all(np.ptp(X, axis=0) ** 2 * precision.u > precision.tiny))
        if self.role == Role.MINMAX:
            z, rounding = oracle.minmax(X), bounds.minmax(X, precision)
        else:
            require(np.all(precision.gamma(len(X) + 8) * bounds.offset(X) ** power <= 0.01))
            z = oracle.zscore(X, DEVIATIONS.index(conventions.deviation))
            rounding = bounds.zscore(X, z.value, precision, power)
        guarded = bounds.guard(X, z.value) if guard and conventions.guarded else 0
        return z.widened(rounding + guarded + half_unit(conventions.decimals))

    def _result(self, values: Array) -> Ball:
        return Ball(values, half_unit(self.conventions.decimals))
