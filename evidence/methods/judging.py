"""Hold code with the signature of one of the reference's methods to that method's laws.

The method is given, and not identified, so this measures the laws alone.
"""

from dataclasses import dataclass, replace
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np

from linreg_spec.laws import penalty, polynomial, rows, rules, runs, schedule
from linreg_spec.laws.attempt import attempt, judged
from linreg_spec.laws.examples import pool
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import Function, Place, Reply
from linreg_spec.laws.subject.roles import SIGNATURES, Role
from linreg_spec.laws.subject.trace import Descent, Expansion, Trace
from linreg_spec.methods.conventions import Conventions
from linreg_spec.methods.method import Walk
from linreg_spec.methods.rows import Batch, Order, Rows
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.domain import Domain
from linreg_spec.numerics.precision import FLOAT64
from linreg_spec.numerics.problem import Problem
from linreg_spec.vectors.methods import METHODS as IN_ORDER

METHODS = IN_ORDER | {
    name: (replace(IN_ORDER[name][0], rows=drawn), constants)
    for name, drawn, constants in [
        ("minibatch", Rows(3, Order.EACH_EPOCH), {"batch_size": 3}),
        ("stochastic", Rows(1, Order.REPLACED), {}),
    ]
}
# The law that defines each of the reference's functions.
DEFINING = {
    **dict.fromkeys(["minibatch", "stochastic"], rows.each_step_is_exact),
    "ridge_cost": penalty.cost_matches_formula,
    "ridge_derivative": penalty.gradient_matches_formula,
    "ridge_solve": penalty.solves_the_ridge_equations,
    **dict.fromkeys(["ridge", "lasso"], penalty.each_step_holds_it),
    **dict.fromkeys(["momentum", "nesterov"], rules.momentum_follows_its_recurrence),
    **dict.fromkeys(["adagrad", "rmsprop", "adam"], rules.adaptive_follows_its_recurrence),
    "clipped": rules.clipping_cuts_the_gradient_back,
    "scheduled": schedule.sets_each_rate,
    "polynomial": polynomial.columns_are_the_monomials,
}
_HERE = Place(__file__, 1)


def using(code, derivative):
    """The same code, with another way to take the gradient."""
    scope = code.__globals__ | {"derivative": derivative}
    return FunctionType(code.__code__, scope, code.__name__, code.__defaults__, code.__closure__)


@cache
def problems(seed, precision=FLOAT64):
    """Of every kind that a formula is tried on, but for the largest."""
    candidate = penalised("ridge_derivative", None, precision)
    drawn = pool(penalty.gradient_matches_formula, candidate, seed)
    return [problem for _, problem in drawn if problem.X.size <= 100]


def trial(name, code, problem, precision=FLOAT64):
    law = DEFINING[name]
    if law.about:
        return attempt(law.check, penalised(name, code, precision), problem)
    if name != "polynomial":
        return judged(law.check(run_of(name, code, problem, precision)))
    run = curved_run(code, problem, precision)
    return judged(claim for one in (law, runs.takes_true_steps) for claim in one.check(run))


def run_of(name, code, problem, precision=FLOAT64, passes=6):
    """θ after each count of passes, with the rows that the reference's generator gives."""
    method, constants = METHODS[name]
    X, y = (values.astype(precision.dtype) for values in (problem.X, problem.y))
    # No single row makes this rate unstable.
    rate = float(precision.cast(0.7 / max(1, np.sum(problem.X**2, axis=1).max())))
    thetas = [np.array(code(X, y, rate, k, **constants), dtype=float) for k in range(passes + 1)]
    epochs = list(_epochs(method.rows, problem.m, passes))
    taken = [(e, k, rows) for e, epoch in enumerate(epochs) for k, rows in enumerate(epoch)]
    counts = [len(epoch) for epoch in epochs]
    walk = Walk(
        problem.at(thetas[0]),
        [Batch(step, e, k, rows, rows) for step, (e, k, rows) in enumerate(taken)],
        dict(zip(np.cumsum([0, *counts]).tolist(), map(Ball, thetas), strict=True)),
        precision,
        counts if name == "minibatch" else (),
    )
    descent = Descent(problem, rate, dict(enumerate(thetas)), precision=precision)
    descent = descent.following(replace(method, rate=rate), walk)
    return Trace(name, _HERE, _HERE, descent, passes, thetas[-1])


def _epochs(rows, m, count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        if rows.order == Order.EACH_EPOCH:
            yield np.split(rng.permutation(m), range(rows.size, m, rows.size))
        else:
            yield [np.array([rng.integers(m)]) if rows.name else np.arange(m)]


def curved_run(code, problem, precision=FLOAT64):
    """On the columns that reach the gradient. The feature has values enough to tell its powers."""
    (_, constants), seen = METHODS["polynomial"], []
    x = precision.cast(np.cos(np.arange(problem.m + 16) + problem.X[0, -1] % 1))
    y = np.resize(problem.y, len(x))

    def derivative(theta, X, y):
        seen.append(X)
        return code.__globals__["derivative"](theta, X, y)

    given, watched = [one.astype(precision.dtype) for one in (x, y)], using(code, derivative)
    thetas = {k: watched(*given, 0.25, k, **constants).astype(float) for k in range(4)}
    descent = Descent(
        Problem(seen[0].astype(float), y, thetas[0]), 0.25, thetas, precision=precision
    )
    expansion = Expansion(x[:, None], **constants)
    return Trace("polynomial", _HERE, _HERE, descent, 3, thetas[3], expansion=expansion)


def penalised(name, code, precision=FLOAT64):
    role, ridge = Role(name.removeprefix("ridge_")), METHODS["ridge"][0].penalty
    conventions = Conventions(Domain(precision=precision), penalty=ridge)
    inputs = frozenset(SIGNATURES[role])
    function = Function(
        role, name, inputs, _Direct(code), strength="penalty", conventions=conventions
    )
    return Candidate({role: function})


@dataclass(frozen=True)
class _Direct:
    code: Any

    def call(self, function, args):
        dtype = function.conventions.precision.dtype
        given = {name: value.astype(dtype) for name, value in args.items()}
        result = np.asarray(self.code(**given, **function.settings), dtype=float)
        return Reply({"theta": result} if function.role == Role.SOLVE else result)
