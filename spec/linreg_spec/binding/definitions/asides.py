"""Set a formula aside for what it computes, when that is right and is no role's result."""

from contextlib import suppress

from linreg_spec.binding import measures
from linreg_spec.binding.calls.slots import paths
from linreg_spec.binding.conventions import identify
from linreg_spec.binding.coverage import Status, Why
from linreg_spec.binding.definitions.castings import Castings
from linreg_spec.binding.definitions.inquiry import Finding, Inquiry
from linreg_spec.binding.hints import Hint, hint, words
from linreg_spec.binding.loading.facts import Leaves, Record
from linreg_spec.laws.subject.function import CallFailed, Function
from linreg_spec.laws.subject.roles import SCALERS, Role
from linreg_spec.numerics.probes import probes
from linreg_spec.worker.wire import RESULT

_ROLE_SCALINGS = ("z-scores", "sample z-scores", "min-max")
_ON_SCALED_ROWS = {
    Role.MODEL: {measures.predicts: "predictions for scaled rows"},
    Role.COST: {
        measures.scores: "the cost on scaled rows",
        measures.gives_r_squared: "R² on scaled rows",
    },
}
_NAMES_A_SCALING = {"zscore", "standardize", "standardise", "minmax"}


def by_results(inquiry: Inquiry, function: Function, outputs: Leaves) -> Finding | None:
    """`outputs` are what it gave on the first probe."""
    role, problem = function.role, probes(function.conventions.domain)[0]
    results = [leaf.numbers for path, leaf in outputs.items() if path.startswith(RESULT)]
    if role in SCALERS and not _NAMES_A_SCALING & {*words(inquiry.definition.short_name)}:
        X = identify.arguments(role, problem)["X"]
        for values in (one for one in results if one.size == X.size):
            how = measures.other_scaling(X, values.reshape(X.shape))
            if how and how not in _ROLE_SCALINGS:
                return inquiry.finding(Status.UNRELATED, Why.SCALES, how)
    if not results or role in (Role.MODEL, *SCALERS) or inquiry.claims(Role.MODEL):
        return None
    is_no_cost = not (inquiry.claims(Role.COST) or inquiry.steers)
    if is_no_cost and measures.is_the_variance(problem, results[0]):
        return inquiry.finding(Status.UNRELATED, Why.COMPUTES, "the variance of the residuals")
    may_estimate = role == Role.DERIVATIVE and _compares_costs(inquiry)
    if may_estimate and measures.estimates(problem, results[0]):
        return inquiry.finding(Status.UNRELATED, Why.COMPUTES, "an estimate of the gradient")
    what = [measures.other_measure(problem, values) for values in results]
    # With a single weight, the whole gradient would pass for a part of it.
    if problem.n == 1 and what != [measures.SQUARES]:
        return None
    # An odd layout may spread out what its plainest call totals.
    plainest = [leaf.size for path, leaf in inquiry.returned.items() if path.startswith(RESULT)]
    one_number = results[0].size == 1 or plainest == [1]
    in_its_place = inquiry.claims(Role.DERIVATIVE) or (inquiry.claims(Role.COST) and one_number)
    in_its_place &= inquiry.claims(Role.DERIVATIVE) or not inquiry.steers
    # Where a name has several definitions to choose from, it does not say what each one is.
    named = (one for one in inquiry.program.definitions if one.name == inquiry.definition.name)
    in_its_place &= sum(not one.replaced for one in named) < 2
    if one_number and inquiry.totals_errors and what[0] in (measures.MEAN_ERROR, measures.PART):
        return None
    if all(what) and (what[0] == measures.PART or not in_its_place):
        return inquiry.finding(Status.UNRELATED, Why.COMPUTES, str(what[0]))
    return None


def _compares_costs(inquiry: Inquiry) -> bool:
    called = inquiry.program.operations(inquiry.family[1:])
    return "square" in called and {"Sub", "Div"} <= inquiry.definition.operations


def on_scaled_rows(inquiry: Inquiry, record: Record) -> Finding | None:
    """It scales new rows by statistics that it is given or keeps, and then predicts, or scores."""
    results = [leaf.numbers for path, leaf in record.outputs.items() if path.startswith(RESULT)]
    for one_row in (False, True) if len(results) == 1 else ():
        for role, view in Castings(inquiry, record).roles(one_row):
            problem = view.problem(record.inputs) if role in _ON_SCALED_ROWS else None
            spare = [leaf for p, leaf in record.inputs.items() if p not in paths(view.slots)]
            # An intercept is no statistic, though a slip may multiply by it.
            spare = [leaf for leaf in spare if hint(leaf.name) != Hint.INTERCEPT]
            if problem and problem.theta.all():
                for gives, what in _ON_SCALED_ROWS[role].items():
                    if gives(problem, spare, results[0]):
                        return inquiry.finding(Status.UNRELATED, Why.COMPUTES, what)
    return None


def as_affine(inquiry: Inquiry) -> Finding | None:
    """Any shift and stretch will do, unless the code sets out to give z-scores or min-max."""
    operations = inquiry.operations
    for suspect in (one for one in inquiry.suspects if one.function.role in SCALERS):
        function, problem = suspect.function, probes(suspect.function.conventions.domain)[0]
        # With a number of its own, it may scale to another range.
        by_its_ends = {"min", "max"} <= operations and {*inquiry.definition.constants} <= {0, 1}
        meant = inquiry.claims(Role.ZSCORE) and (operations & {"std", "var"} or by_its_ends)
        X = identify.arguments(function.role, problem)["X"]
        with suppress(CallFailed):
            free = inquiry.spare(suspect.plan) or not meant
            if free and measures.is_affine(X, identify.observe(function, problem)):
                return inquiry.finding(Status.UNRELATED, Why.SCALES, "a shift and a stretch")
    return None
