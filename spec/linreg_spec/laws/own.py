"""The decorator for laws of one's own."""

import inspect
import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from linreg_spec.errors import UsageError
from linreg_spec.laws import LAWS
from linreg_spec.laws import law as specification
from linreg_spec.laws.law import BRIEF, Claims, Law, Level, Property
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import CallFailed
from linreg_spec.laws.subject.roles import Role
from linreg_spec.numerics.ball import Claim, Unsuitable
from linreg_spec.numerics.choices import Kind
from linreg_spec.numerics.strategies import cost_pairs

_OF_EACH_KIND = 8


def law(
    id: str,
    about: str | Sequence[str],
    *,
    level: str = "MUST",
    examples: Sequence[Kind[Any]] = (),
    rests_on: Sequence[str] = (),
) -> Callable[[Property], Law]:
    """Make a law of a function that takes a candidate and a problem, and yields claims.

    It is checked on each function that has a role named in `about`. `examples` lists members of
    `linreg_spec.strategies`. It is blocked if a law of the specification that it `rests_on` fails.
    The docstring's first paragraph is its statement.
    """
    roles = [Role(role) for role in ([about] if isinstance(about, str) else about)]
    if not roles or not re.fullmatch(r"[\w-]+\.[\w-]+", id):
        raise ValueError(f"{id!r} needs a role, and an id such as 'ours.cost-is-even'")
    if unknown := set(rests_on) - LAWS.keys():
        raise ValueError(f"{id} rests on {min(unknown)!r}, which is no law of the specification")
    if not all(isinstance(kind, Kind) for kind in examples):
        raise ValueError(f"{id}: examples must list strategies such as `gaussian`, uncalled")
    usual: dict[Kind[Any], int] = {cost_pairs: 30} if roles == [Role.SHOULD_STOP] else {**BRIEF}
    plan = dict.fromkeys(examples, _OF_EACH_KIND) or usual
    make = specification.law(id, Level(level), roles, rests_on=rests_on, examples=plan)
    return lambda check: make(_blamed(id, check))


def _blamed(id: str, check: Property) -> Property:
    """An error in the law is no fault of the code that it checks."""
    if not inspect.isgeneratorfunction(check):
        raise ValueError(f"{id} must yield its claims, as in `yield equal(...)`")

    @wraps(check)
    def claims(candidate: Candidate, example: Any) -> Claims:
        try:
            for claim in check(candidate.afresh(), example):
                if not isinstance(claim, Claim):
                    raise TypeError(f"it yields {claim!r}, which is not a claim")
                yield claim
        except (Unsuitable, CallFailed):
            raise
        except (
            ArithmeticError,
            AssertionError,
            AttributeError,
            LookupError,
            NameError,
            TypeError,
            ValueError,
        ) as error:
            raise UsageError(f"the law {id} raised {type(error).__name__}: {error}") from error

    return claims
