"""The vectors of the other methods. As for the roles, an id keeps its inputs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from linreg_spec.laws.law import MUST
from linreg_spec.laws.subject.roles import Arguments
from linreg_spec.methods.adaptive import AdaGrad, Adam, RMSprop
from linreg_spec.methods.clipping import Clip
from linreg_spec.methods.method import Method, State, Walk
from linreg_spec.methods.momentum import HeavyBall, Nesterov
from linreg_spec.methods.penalty import Penalty
from linreg_spec.methods.rows import Batch, Order, Rows
from linreg_spec.methods.schedule import Form, Schedule
from linreg_spec.mistakes import METHOD_MISTAKES
from linreg_spec.mistakes.methods import Clues
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.precision import FLOAT64, PRECISIONS, Array
from linreg_spec.numerics.problem import Problem
from linreg_spec.vectors.cases import LINE, PLANE
from linreg_spec.vectors.digits import Digits
from linreg_spec.vectors.expecting import expected_of
from linreg_spec.vectors.exposing import CLEAR_MISS, ratio

RATE, _PASSES = 1 / 32, 4
# Each with the arguments that give its constants, as the reference names them.
METHODS: dict[str, tuple[Method, Arguments]] = {
    "minibatch": (Method(RATE, rows=Rows(2, Order.IN_ORDER)), {"batch_size": 2}),
    "stochastic": (Method(RATE, rows=Rows(1, Order.IN_ORDER)), {"batch_size": 1}),
    "ridge": (Method(RATE, penalty=Penalty(0.25, exempt=True)), {"penalty": 0.25}),
    "lasso": (Method(RATE, penalty=Penalty(0.25, exempt=True, lasso=True)), {"penalty": 0.25}),
    "momentum": (Method(RATE, rule=HeavyBall(0.9)), {"beta": 0.9}),
    "nesterov": (Method(RATE, rule=Nesterov(0.9)), {"beta": 0.9}),
    "adagrad": (Method(RATE, rule=AdaGrad(1e-8, False)), {"epsilon": 1e-8}),
    "rmsprop": (Method(RATE, rule=RMSprop(1e-8, False, 0.9)), {"beta": 0.9, "epsilon": 1e-8}),
    "adam": (
        Method(RATE, rule=Adam(1e-8, False, 0.9, 0.999)),
        {"beta1": 0.9, "beta2": 0.999, "epsilon": 1e-8},
    ),
    "clipped": (Method(RATE, clip=Clip(0.5, by_norm=True)), {"limit": 0.5}),
    "scheduled": (Method(RATE, schedule=Schedule(Form.INVERSE, 0.125)), {"decay": 0.125}),
    "polynomial": (Method(RATE / 256), {"degree": 3}),
}
# Every number is exact in float32. Small gradients show where ε stands, and pass a clip whole.
_DATA: dict[str, tuple[Any, Any]] = {
    "line": (LINE["X"], LINE["y"]),
    "plane": (PLANE["X"], PLANE["y"]),
    "negative-targets": (PLANE["X"], -PLANE["y"]),
    "small-targets": (PLANE["X"], PLANE["y"] / 2**27),
}


def records(name: str) -> list[Arguments]:
    return [_record(name, case, X, y) for case, (X, y) in _DATA.items()]


def _record(name: str, case: str, X: Array, y: Array) -> Arguments:
    method, constants = METHODS[name]
    data, count = {"X": X}, "epochs" if method.rows.name else "steps"
    if "degree" in constants:
        data, X = {"x": X[:, 1]}, np.vander(X[:, 1], constants["degree"] + 1, increasing=True)
    problem = Problem(X, y, np.zeros(X.shape[1]))
    walk = Walk(problem, list(_batches(problem.m, method.rows.size or problem.m)), {}, FLOAT64)
    in_digits = replace(method, rule=_in_digits(method.rule), schedule=_in_digits(method.schedule))
    exact = _end(walk, in_digits, np.array([Digits(0)] * problem.n))
    ends = {
        key: [*replace(walk, precision=p).replayed(method)][-1][-1] for key, p in PRECISIONS.items()
    }
    found = expected_of({key: {"theta": Ball(exact, end.radius)} for key, end in ends.items()})
    return {
        "id": f"{name}.{case}",
        "level": MUST,
        "args": {**data, "y": y, "alpha": method.rate, count: _PASSES, **constants},
        **found,
        "exposes": sorted(_exposed(walk, method, exact, found["tolerance"]["float64"]["theta"])),
    }


def _batches(m: int, size: int) -> Iterator[Batch]:
    epoch = np.split(np.arange(m), range(size, m, size))
    for step, rows in enumerate(epoch * _PASSES):
        yield Batch(step, *divmod(step, len(epoch)), rows, rows)


def _in_digits(part: Any) -> Any:
    return replace(part, **{k: Digits(v) for k, v in vars(part).items() if isinstance(v, float)})


def _end(walk: Walk, method: Method, start: Any) -> Array:
    state = State(start)
    for batch in walk.batches:
        state = method.step(walk.problem, batch, state)
    return np.array(state.theta, dtype=float)


def _exposed(walk: Walk, method: Method, exact: Array, tolerance: Array) -> Iterator[str]:
    start = walk.problem.theta
    for mistake in METHOD_MISTAKES.values():
        part = getattr(method, mistake.part)
        if wrong := part and mistake.compute(part, Clues(tuple(start), method.rate)):
            reached = _end(walk, replace(method, **{mistake.part: wrong}), start)
            if ratio(reached, exact, tolerance) > CLEAR_MISS:
                yield mistake.id
