"""What each chapter shows before its laws."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import linreg_reference as reference
from linreg_reference import methods
from linreg_reference.estimator import GradientDescentRegressor
from linreg_reference.scaling import _rescale
from linreg_spec.reports.textbook import by_hand, figures
from linreg_spec.reports.textbook.svg import Panel


class Lesson(NamedTuple):
    code: Sequence[Callable[..., object]] = ()
    example: Callable[[], Iterable[str]] | None = None
    figure: Callable[[], Sequence[Panel]] | None = None


# By the name of the chapter's module. A chapter with no lesson has just its text and its laws.
LESSONS = {
    "model": Lesson([reference.model], by_hand.model),
    "cost": Lesson([reference.cost], by_hand.cost, figures.bowl),
    "derivative": Lesson([reference.derivative, reference.derivative_loop], by_hand.derivative),
    "step": Lesson([reference.gradient_step], by_hand.step, figures.rates),
    "stop": Lesson([reference.should_stop], by_hand.stop),
    "training": Lesson([reference.fit], by_hand.training, figures.learning_curves),
    "least_squares": Lesson([GradientDescentRegressor._descend], by_hand.least_squares),
    "scaling": Lesson(
        [reference.zscore, reference.minmax, _rescale], by_hand.scaling, figures.scaling
    ),
    "hygiene": Lesson(example=by_hand.hygiene),
    "conventions": Lesson(example=by_hand.conventions),
    "runs": Lesson(example=by_hand.runs),
    "rows": Lesson([methods.minibatch, methods.stochastic], by_hand.rows),
    "penalty": Lesson(
        [
            methods.ridge_cost,
            methods.ridge_derivative,
            methods.ridge,
            methods.ridge_solve,
            methods.lasso,
        ],
        by_hand.penalty,
    ),
    "rules": Lesson(
        [
            methods.momentum,
            methods.nesterov,
            methods.adagrad,
            methods.rmsprop,
            methods.adam,
            methods.clipped,
        ],
        by_hand.rules,
    ),
    "schedule": Lesson([methods.scheduled], by_hand.schedule),
    "polynomial": Lesson([methods.polynomial], by_hand.polynomial),
}
