"""Conventions

Sound code differs from the reference in a few known ways, such as a cost without the half. The
checker identifies each from a closed list and holds the code to it. These laws are about
conventions that are sound in themselves but likely to mislead.
"""

from linreg_spec.laws import formulas
from linreg_spec.laws.conditions import KNOWN_START, PYTHON
from linreg_spec.laws.law import MUST, ONCE, SHOULD, Claims, Condition, law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.function import Trouble
from linreg_spec.laws.subject.roles import Role
from linreg_spec.methods.conventions import GRADIENTS, NO_HISTORY, Scale
from linreg_spec.numerics.ball import Unsuitable, exactly
from linreg_spec.numerics.problem import Problem

ALL_THAT_SHOW_THEM = [
    *formulas.IDS,
    "training.history-is-the-cost",
    "training.a-rise-is-not-convergence",
    "stop.not-on-a-rise",
]


def _has_cost(candidate: Candidate) -> bool:
    return Role.COST in candidate.functions or candidate[Role.FIT].conventions.history != NO_HISTORY


@law(
    "conventions.cost-and-gradient-match",
    SHOULD,
    [Role.DERIVATIVE, Role.DESCENT_STEP, Role.FIT],
    first_only=True,
    with_one_of=[Role.COST, Role.FIT],
    rests_on=["derivative.matches-formula", "cost.matches-formula", "training.history-is-the-cost"],
    only_if=[
        Condition("it computes no cost", _has_cost),
        Condition("its rate is hard-coded, which hides a factor", lambda c: not c.conventions.rate),
    ],
    examples=ONCE,
    otherwise="the gradient is not that of its cost, by a constant factor",
)
def cost_and_gradient_match(candidate: Candidate, problem: Problem) -> Claims:
    r"""The gradient is that of the cost that is reported, factor and all.

    $$\nabla (cJ) = c \, \nabla J$$

    A mean squared error goes with twice the mean gradient. Any other pair still descends to the
    same θ⋆, but fails a numerical gradient check, and its rate means something else than it seems.
    """
    cost = candidate[Role.COST if Role.COST in candidate.functions else Role.FIT].conventions.cost
    gradient = candidate.conventions.gradient
    subject = f"the gradient that goes with its cost ({cost.name})"
    yield exactly(subject, gradient.name, _gradient_of(cost))


def _gradient_of(cost: Scale) -> str:
    if cost.rooted:
        return "none on the list"
    return next(g.name for g in GRADIENTS if (g.times, g.summed) == (cost.times, cost.summed))


@law(
    "conventions.results-are-not-rounded",
    SHOULD,
    formulas.ROLES,
    rests_on=formulas.IDS,
    examples=ONCE,
    otherwise="it rounds its results",
)
def results_are_not_rounded(candidate: Candidate, problem: Problem) -> Claims:
    """Results keep all their digits.

    Four decimals are none at all for a slope of 0.00003. Round when printing.
    """
    found = candidate.conventions
    yield exactly("the decimals that it rounds to", found.decimals or found.history_decimals, None)


@law(
    "conventions.no-column-is-ignored",
    SHOULD,
    formulas.ROLES,
    rests_on=formulas.IDS,
    examples=ONCE,
    otherwise="it ignores the features beyond those that it was written for",
)
def no_column_is_ignored(candidate: Candidate, problem: Problem) -> Claims:
    """Code for one feature refuses a second, and does not ignore it.

    Otherwise its user gets a fit to part of the data, and no word of it.
    """
    yield exactly(
        "whether it ignores further columns", candidate.conventions.ignores_columns, False
    )


@law(
    "conventions.flat-arrays-do-not-broadcast",
    SHOULD,
    formulas.ROLES,
    rests_on=formulas.IDS,
    only_if=[
        PYTHON,
        KNOWN_START,
        Condition("its name and signature are not the reference's", lambda c: c.is_exact),
    ],
    examples=ONCE,
    otherwise="flat arrays broadcast against its columns in silence",
)
def flat_arrays_do_not_broadcast(candidate: Candidate, problem: Problem) -> Claims:
    """A function with the reference's name and signature is right for flat arrays, or refuses them.

    Its callers will pass flat arrays. If it wants columns, an m×1 array less a flat one broadcasts
    to m×m, and the result is wrong without an error.
    """
    try:
        with candidate.may_refuse(Trouble.RAISED):
            yield from formulas.is_right(candidate.changed(flat=True), problem)
    except Unsuitable:
        yield exactly("whether it broadcast in silence", False, expected=False)


@law(
    "conventions.are-as-required",
    MUST,
    [*formulas.ROLES, Role.SHOULD_STOP],
    rests_on=ALL_THAT_SHOW_THEM,
    only_if=[Condition("no convention is required of it", lambda c: c.required)],
    examples=ONCE,
)
def are_as_required(candidate: Candidate, problem: Problem) -> Claims:
    """It follows the conventions that the settings, or `--strict`, require.

    The other laws already hold it to those, wherever a call can show the difference. This one is
    for the rest, such as a trainer that takes no threshold.
    """
    for name, accepted in candidate.required.items():
        own = candidate.follows[name]
        yield exactly(f"its {name}", own, own if own in accepted else accepted[0])
