"""Turn a failed attempt into a small example and a diagnosis."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial

import numpy as np

from linreg_spec.diagnosis.measuring import measure
from linreg_spec.laws import LAWS, formulas
from linreg_spec.laws.attempt import Attempt, attempt
from linreg_spec.laws.conventions import are_as_required, flat_arrays_do_not_broadcast
from linreg_spec.laws.examples import pool
from linreg_spec.laws.law import MUST, SHOULD, Law, Property, Topic
from linreg_spec.laws.shrinking import shrink
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.describing import describe
from linreg_spec.laws.subject.function import FATAL, Place, Trouble
from linreg_spec.laws.subject.roles import Role
from linreg_spec.methods import conventions as listed
from linreg_spec.mistakes import MISTAKES
from linreg_spec.mistakes.matching import estimators
from linreg_spec.mistakes.matching.evidence import Evidence, Explanation, explain_side_effect
from linreg_spec.mistakes.matching.predicting import Made, compared_parts
from linreg_spec.numerics.json_numbers import plain
from linreg_spec.numerics.probes import SHAPES, probes
from linreg_spec.numerics.problem import Costs, Example
from linreg_spec.numerics.strategies import cost_pairs
from linreg_spec.results import Diagnosis, Failure

Locate = Callable[[Place | None], str]
# A change over the threshold, and one under it, tell the stop rules apart.
_TELLING_PAIRS = (Costs(9.0, 1.0, 4.0), Costs(9.0, 8.0, 4.0))
_SIDE_EFFECTS = ("hygiene.arguments-stay", "hygiene.earlier-results-stay")


def explain(
    law: Law,
    candidate: Candidate,
    first: Attempt,
    seed: int,
    known: Made,
    locate: Locate,
    shrinks: bool = True,
) -> tuple[Failure, Explanation | None]:
    fatal = first.error is not None and first.error.kind in FATAL
    final, found = first, None
    if not fatal:
        final = _smallest(law, candidate, first) if shrinks else first
        found = find_mistake(law, candidate, [first, final], seed, known)
    named = found.diagnosis() if found and found.mistake else None
    diagnosis = named or _described(law, candidate, final)
    return _failure(law, candidate, final, diagnosis, locate), found


def find_mistake(
    law: Law, candidate: Candidate, failed: Sequence[Attempt], seed: int, known: Made
) -> Explanation | None:
    """The failed attempts, and the law on fresh examples of all its kinds, are the evidence."""
    function, attempts = candidate.subject, list(failed)
    if function.role == Role.PREDICT:
        return estimators.explain(function)
    if not _may_be_named(law):
        return None
    least = 2 * (sum(law.examples.values()) < 2)
    trials: list[tuple[Property, Example]] = [
        (law.check, example) for _, example in pool(law, candidate, seed, least)
    ]
    if isinstance(base := failed[0].example, Costs):
        # A mistake must also predict the answers that are right.
        others = [
            other
            for other in LAWS.values()
            if function.role in other.about and other.level == MUST and cost_pairs in other.examples
        ]
        pairs = [*(example for _, example in trials[:12]), *_TELLING_PAIRS]
        trials = [(other.check, pair) for other in others for pair in pairs]
    elif law.level == MUST:
        # The same size and scale as the example that failed, in case no other shows the fault.
        trials.append((law.check, replace(base, y=base.y[::-1], theta=-base.theta)))
        if function.role != Role.FIT or function.takes("max_iterations"):
            # Several steps, since one cannot tell a wrong gradient from a wrong loop.
            trials += [(formulas.is_right, problem) for problem in probes(candidate.domain, 1)]
    for check, example in trials:
        attempts.append(attempt(check, candidate, example))
        if attempts[-1].error and attempts[-1].error.kind in FATAL:
            break
    exchanges = [exchange for one in attempts for exchange in one.exchanges]
    if law.id in _SIDE_EFFECTS:
        return explain_side_effect(function, law, exchanges)
    subject = failed[-1].claims[-1].subject if failed[-1].claims else ""
    if subject == Topic.START:
        function = function.following(start=listed.ZEROS)
    evidence = Evidence(function, exchanges, compared_parts(function, subject), known)
    if known and evidence.explained:
        return Explanation(function.conventions)
    found = evidence.explain(None if law is flat_arrays_do_not_broadcast else law)
    if not found and function.role == Role.FIT and not function.exact and law.level == MUST:
        # On the law's smaller examples, a threshold of its own may have cut the runs short.
        lasting = [*failed[-1:], *attempts[-len(SHAPES) :]]
        exchanges = [exchange for one in lasting for exchange in one.exchanges]
        found = Evidence(function, exchanges, compared_parts(function, subject), known).explain(law)
    return found or (
        estimators.explain(function) if function.predicts and law.level == MUST else None
    )


def _may_be_named(law: Law) -> bool:
    if law is flat_arrays_do_not_broadcast or law.id not in LAWS:
        return law.id in LAWS
    if law.level == SHOULD:
        return any(law.id in mistake.warned_by for mistake in MISTAKES.values())
    return law is not are_as_required


def _smallest(law: Law, candidate: Candidate, first: Attempt) -> Attempt:
    """One that fails in the same way, and if possible with a number to look at and not NaN."""
    kind, fatal = first.error and first.error.kind, False

    def fails(example: Example, finite: bool) -> bool:
        nonlocal fatal
        if fatal:
            return False
        one = attempt(law.check, candidate, example)
        fatal = one.error is not None and one.error.kind in FATAL
        alike = one.failed and (one.error and one.error.kind) == kind
        return alike and (not finite or _is_finite(one))

    if not first.exchanges:
        return first
    for finite in dict.fromkeys([True, _is_finite(first)]):
        example = shrink(law, candidate, first, partial(fails, finite=finite))
        if (
            example is not first.example
            and (final := attempt(law.check, candidate, example)).failed
        ):
            return final
    return first


def _is_finite(one: Attempt) -> bool:
    actual = one.claims[-1].actual if one.claims else None
    return not isinstance(actual, np.ndarray) or bool(np.isfinite(actual).all())


def _described(law: Law, candidate: Candidate, final: Attempt) -> Diagnosis:
    if final.error:
        raised = final.error.kind in (Trouble.RAISED, Trouble.REFUSED, Trouble.FAULT)
        summary = f"it raises {final.error}" if raised else str(final.error)
        fix = "end its loop; or, if it is only slow, give a longer --timeout"
        summary = f"{law.otherwise}: {summary}" if law.otherwise else summary
        return Diagnosis(summary, fix=fix * (final.error.kind == Trouble.HANG))
    if differing := _other_conventions(law, candidate, final):
        explanation = "That is a sound convention, but --strict or the settings require another."
        return Diagnosis("; ".join(differing), explanation=explanation)
    if law.otherwise:
        return Diagnosis(law.otherwise)
    claim = final.claims[-1]
    if not isinstance(claim.actual, np.ndarray):
        return Diagnosis(f"{claim.subject} is {claim.actual}, not {claim.expected}")
    measured = measure(law, candidate, final)
    return Diagnosis(measured or f"it gets {claim.subject} wrong")


def _other_conventions(law: Law, candidate: Candidate, final: Attempt) -> list[str]:
    """How it departs from what is required, if that alone is why it failed."""
    function = candidate.subject
    own = function.found or function.conventions
    if own == function.conventions:
        return []
    as_found = Candidate({**candidate.functions, function.role: replace(function, conventions=own)})
    applies = all(condition.holds(as_found) for condition in law.only_if)
    if applies and attempt(law.check, as_found, final.example).failed:
        return []
    found, held = describe(function, own), describe(function, function.conventions)
    differing = [name for name in found if found[name] != held.get(name, found[name])]
    return [f"its {name} is “{found[name]}”, not “{held[name]}”" for name in differing]


def _failure(
    law: Law, candidate: Candidate, final: Attempt, diagnosis: Diagnosis, locate: Locate
) -> Failure:
    own = (one for one in reversed(final.exchanges) if one.role == candidate.role)
    exchange = final.error.exchange if final.error else next(own, None)
    function = candidate.functions[exchange.role] if exchange else candidate.subject
    raised_at = final.error.error.place if final.error else None
    failure = Failure(
        function.role,
        function.name,
        locate(raised_at or function.place),
        diagnosis,
        example=plain(asdict(final.example)),
        inputs=plain(exchange.args) if exchange else {},
        error=str(final.error or ""),
    )
    if exchange:
        failure.call = function.caller.text(function, exchange)
    if not final.error:
        claim = final.claims[-1]
        failure.subject, failure.relation = claim.subject, claim.relation
        failure.expected, failure.actual = plain(claim.expected), plain(claim.actual)
    return failure
