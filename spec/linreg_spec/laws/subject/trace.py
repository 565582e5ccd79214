"""One run of a loop, as a law sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from linreg_spec.laws.subject.function import Error, Place
from linreg_spec.laws.subject.new_rows import NewRows
from linreg_spec.methods.conventions import HALF_MEAN, MEAN, Scale
from linreg_spec.methods.differences import Differences
from linreg_spec.methods.method import Method, Walk
from linreg_spec.methods.momentum import HeavyBall
from linreg_spec.methods.penalty import Penalty
from linreg_spec.numerics.ball import Claim
from linreg_spec.numerics.precision import FLOAT64, Array, Precision
from linreg_spec.numerics.problem import Problem


@dataclass(frozen=True)
class Costs:
    """The costs that one line of a loop computed, each with the θ that it should be the cost of."""

    place: Place
    values: Array
    thetas: Sequence[Array]
    problem: Problem
    """The data that they are on, which may be held out from the training."""
    scale: Scale = HALF_MEAN
    decimals: int | None = None
    penalty: Penalty | None = None


@dataclass(frozen=True)
class Expansion:
    """What a trainer built its columns from."""

    features: Array
    degree: int | None = None
    """The one that it was asked for."""


@dataclass(frozen=True, eq=False)
class Descent:
    """The X and y that reached a loop, its rate, and θ at the head of the steps that were seen."""

    problem: Problem
    rate: float
    thetas: Mapping[int, Array]
    gradient: Scale = MEAN
    precision: Precision = FLOAT64
    whole: bool = False
    """θ is kept in integers."""
    known: float | None = None
    """A parameter of a line that it holds still. Its share has been taken from the targets."""
    walk: Walk | None = None
    """Its steps one by one, where it is not plain batch descent. A pass may then be an epoch."""
    other: Method | None = None

    def following(self, method: Method, walk: Walk) -> "Descent":
        described = replace(self, problem=walk.problem, rate=method.rate, gradient=method.gradient)
        return replace(described, walk=walk, other=method)

    @property
    def method(self) -> Method:
        return replace(self.other or Method(self.rate), gradient=self.gradient)

    @cached_property
    def claims(self) -> list[Claim]:
        """That each step of its walk is one of its method. Each part's law asks the same."""
        return list(self.walk.claims(self.method)) if self.walk else []

    @property
    def alpha(self) -> Fraction:
        """The rate at which the reference would take the same steps."""
        return Fraction(self.rate) * self.gradient.factor(self.problem.m)

    @property
    def has_gaps(self) -> bool:
        return not (np.isfinite(self.problem.X).all() and np.isfinite(self.problem.y).all())

    @property
    def has_a_limit(self) -> bool:
        """Whether it is known just which rates diverge."""
        return all(isinstance(part, (HeavyBall, Differences)) for part in self.method.parts)

    @cached_property
    def limit(self) -> float:
        """Of its rate, in its own units."""
        stretch = self.method.rule.stretch if isinstance(self.method.rule, HeavyBall) else 1
        return 2 * stretch / ((self.problem.L or 1e-300) * self.gradient.factor(self.problem.m))

    @cached_property
    def pairs(self) -> list[tuple[int, Array, Array]]:
        """The steps that were seen whole, while their numbers were far from overflow."""
        largest = float(np.finfo(self.precision.dtype).max) ** 0.25
        return [
            (k, theta, self.thetas[k + 1])
            for k, theta in self.thetas.items()
            if k + 1 in self.thetas and np.all(abs(theta) < largest)
        ]


@dataclass(frozen=True, eq=False)
class Trace:
    name: str
    place: Place
    """Of the line that steps."""
    loop: Place
    descent: Descent | None
    """None if it raised before its numbers could be told apart."""
    steps: int = 0
    last: Array | None = None
    cut: bool = False
    """The checker ended it early."""
    error: Error | None = None
    costs: Sequence[Costs] = ()
    own: bool = True
    """The program made it, on its own data."""
    reaches: frozenset[Place] = field(default_factory=frozenset)
    """The definition that holds the loop, and those that it calls."""
    expansion: Expansion | None = None
    threshold: float | None = None
    """If that, and not a count, is what ended it."""
    ignored: Sequence[str] | None = None
    """If its trainer reads data that is global: the data that it was passed, and did not use."""
    new_rows: Sequence[NewRows] = ()
    """Those that the program then predicted from, with the θ that it reached."""
