"""The laws tell the methods apart, pass correct code, and name each mistake."""

from dataclasses import replace

import numpy as np
import pytest

from evidence.methods import false_alarms, rewrites, sensitivity
from evidence.methods.judging import DEFINING, METHODS, run_of, trial
from evidence.sensitivity import PROMISED
from linreg_spec.laws.attempt import holds, judged
from linreg_spec.methods.identifying import Choices, Constants, identify
from linreg_spec.mistakes import METHOD_MISTAKES
from linreg_spec.mistakes.matching.recognising import in_walk
from linreg_spec.numerics.ball import Ball
from linreg_spec.numerics.precision import PRECISIONS
from linreg_spec.numerics.problem import Problem
from tests.laws.wrong_methods import EDITS, edited

TRAINERS = [name for name in METHODS if name != "polynomial"]
X = np.random.default_rng(0).integers(-8, 9, (7, 3)) / 8
PROBLEM = Problem(X, X @ [4, -3, 2] + np.arange(7) / 4, np.zeros(3))
in_each_precision = pytest.mark.parametrize("precision", PRECISIONS.values(), ids=PRECISIONS)


def constants_of(run):
    return Constants([run.descent.rate], list(METHODS[run.name][1].values()))


@in_each_precision
@pytest.mark.parametrize("name", TRAINERS)
def test_each_method_passes_its_law_and_fails_those_of_the_others(name, precision):
    code, (_, constants) = getattr(rewrites, name), METHODS[name]

    def in_place_of(other):
        run = run_of(other, lambda *given, **_: code(*given, **constants), PROBLEM, precision)
        return judged(DEFINING[other].check(run))

    assert in_place_of(name).informative
    assert [other for other in TRAINERS if not in_place_of(other).failed] == [name]


@in_each_precision
@pytest.mark.parametrize("name", [name for name in TRAINERS if name != "minibatch"])
def test_each_method_is_identified(name, precision):
    run = run_of(name, getattr(rewrites, name), PROBLEM, precision)
    walk, constants = run.descent.walk, constants_of(run)
    found = identify(walk, constants, Choices.of(walk, constants))
    assert [part.name for part in found.parts] == [part.name for part in run.descent.method.parts]


def test_correct_code_raises_no_alarm():
    tally = false_alarms.measure([1], [rewrites])
    assert tally.alarms == []
    assert min(tally.examples.values()) > 300


@pytest.mark.parametrize("name", DEFINING)
def test_a_relative_error_of_1e_10_is_caught(name):
    assert sensitivity.is_caught(name, PROMISED)


def test_one_feature_alone_is_no_polynomial():
    short = edited("polynomial", ("range(degree + 1)", "range(2)"))
    assert trial("polynomial", short, PROBLEM).failed


def watched(mistake, precision):
    """With θ before each step, as a watched loop shows it."""
    name, *edits = EDITS[mistake]
    code, seen = edited(name, *edits), []
    derivative = code.__globals__["derivative"]

    def noting(theta, X, y):
        seen.append(np.array(theta))
        return derivative(theta.astype(X.dtype), X, y)

    # A clip shows these only on a gradient that is large both ways, or small.
    targets = {"clipping.one-side": X @ [8, -16, 4], "clipping.always-rescales": PROBLEM.y / 8}
    problem = replace(PROBLEM, y=targets.get(mistake, PROBLEM.y))
    run = run_of(name, code, problem, precision)
    code.__globals__["derivative"] = noting
    data = (values.astype(precision.dtype) for values in (X, problem.y))
    last = code(*data, run.descent.rate, run.steps, **METHODS[name][1])
    walk = replace(run.descent.walk, thetas=dict(enumerate(map(Ball, [*seen, last]))))
    if mistake == "rows.targets-apart":
        in_order = np.split(np.arange(7), [3, 6])
        walk = replace(walk, batches=[replace(b, targets=in_order[b.place]) for b in walk.batches])
    return replace(run, descent=run.descent.following(run.descent.method, walk))


@in_each_precision
@pytest.mark.parametrize("mistake", METHOD_MISTAKES)
def test_each_mistake_is_caught_and_named(mistake, precision):
    run = watched(mistake, precision)
    assert judged(DEFINING[run.name].check(run)).failed
    if mistake == "momentum.forgotten":
        # Its steps are plain descent. Only the code around them shows what was meant.
        wrong = METHOD_MISTAKES[mistake].compute(run.descent.method.rule, None)
        assert holds(run.descent.walk.claims(replace(run.descent.method, rule=wrong)))
    else:
        _, found = in_walk(run.descent.walk, replace(constants_of(run), written=[0.125]))
        assert found.mistake.id == mistake
