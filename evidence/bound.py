"""Bind live code once, so that the laws can be run on it many times."""

from contextlib import closing, contextmanager

import numpy as np

from linreg_spec.binding.binder import Binder
from linreg_spec.binding.channel import InProcess
from linreg_spec.binding.program import Program
from linreg_spec.checking.own_runs import OwnRuns
from linreg_spec.checking.runner import Runner
from linreg_spec.checking.session import Session
from linreg_spec.laws.subject.describing import hold
from linreg_spec.numerics.precision import PRECISIONS
from linreg_spec.numerics.scikit_learn import solve


@contextmanager
def bound(code, settings):
    """The functions of a module, or of a dict by role, as the laws see them."""
    target, roles = (None, code) if isinstance(code, dict) else (code, {})
    with closing(InProcess(target, roles, Session(settings).load())) as channel:
        with np.errstate(all="ignore"):
            binder = Binder(Program(channel), PRECISIONS.get(settings.precision), alone=False)
            functions = binder.bind(settings.arguments).functions
        yield [hold(function, settings.required) for function in functions]


def runner(functions, settings):
    return Runner(functions, OwnRuns([], str, settings.required), settings, str, solve)
