"""Bind live code once, so that the laws can be run on it many times."""

from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from linreg_spec.binding.binder import Binder
from linreg_spec.binding.loading.channel import InProcess
from linreg_spec.binding.loading.program import Program
from linreg_spec.checking.own_runs import OwnRuns
from linreg_spec.checking.runner import Runner
from linreg_spec.checking.session import Session
from linreg_spec.laws.subject.describing import hold
from linreg_spec.laws.subject.function import Reply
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


def directly(function, module):
    """A function with the reference's signature needs no plan to call it, which halves the time."""
    return replace(function, caller=_Direct(getattr(module, function.role), function.caller))


@dataclass(frozen=True)
class _Direct:
    code: Any
    usual: Any

    def call(self, function, args):
        if function.observe:
            return self.usual.call(function, args)
        given = {name: _typed(function, name, value) for name, value in args.items()}
        try:
            result = self.code(**given)
        except (ArithmeticError, ValueError):
            return self.usual.call(function, args)
        if not isinstance(result, tuple):
            return Reply(np.asarray(result, dtype=float))
        first, second, third = (np.asarray(part, dtype=float) for part in result)
        if function.role == "fit":
            return Reply({"theta": first, "costs": second, "converged": bool(third)})
        return Reply({"scaled": first, "offset": second, "scale": third})

    def text(self, function, exchange):
        return self.usual.text(function, exchange)


def _typed(function, name, value):
    if not isinstance(value, np.ndarray):
        return value
    whole = name in function.dtypes and not (value % 1).any()
    return value.astype(function.dtypes[name] if whole else function.declared.dtype)


def runner(functions, settings):
    return Runner(functions, OwnRuns([], str, settings.required), settings, str, solve)
