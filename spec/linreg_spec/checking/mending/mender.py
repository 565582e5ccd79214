"""Find a fix, and prove it: the mended file must pass the whole check, on fresh examples."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from typing import Protocol

from linreg_spec.binding.calls.plan import Plan
from linreg_spec.binding.coverage import Status, Why
from linreg_spec.binding.hints import Hint, hint
from linreg_spec.binding.loading.channel import Broken
from linreg_spec.binding.loading.target import Target
from linreg_spec.checking.findings import Examined
from linreg_spec.checking.mending.aims import goals_for
from linreg_spec.checking.mending.intent import is_kept, silences_a_penalty, suits_any_data
from linreg_spec.checking.mending.means import Means
from linreg_spec.checking.mending.unlisted import shows_a_slip
from linreg_spec.diagnosis.fixes import scaling_slips, slips
from linreg_spec.diagnosis.fixes.code import Code
from linreg_spec.diagnosis.fixes.drafting import Manuscript
from linreg_spec.diagnosis.fixes.search import MOST_EDITS, Fixer, Tries
from linreg_spec.laws.law import MUST
from linreg_spec.laws.runs import does_not_diverge
from linreg_spec.laws.subject.function import Error
from linreg_spec.laws.subject.roles import Role
from linreg_spec.results import Change, Outcome, Report, Verdict
from linreg_spec.worker.wire import GLOBAL

_MOST_TRIES, _MOST_PROOFS, _MOST_UNSCORED = 6000, 6, 3
_OF_NAMES = ("NameError", "AttributeError", "TypeError")
_NO_SLIPS = (Why.NOT_IMPLEMENTED, Why.DOES_NOT_PARSE, Why.TOO_LARGE)


class Examiner(Protocol):
    def examining(self, target: Target) -> AbstractContextManager[Examined]: ...


@dataclass(frozen=True)
class Mended:
    changes: list[Change]
    last: Report
    reports: list[Report]
    """Of the file on the way, with some of its faults mended."""


class Mender:
    def __init__(self, examiner: Examiner, first: Examined, seconds: float) -> None:
        self._examiner, self._first = examiner, first
        self._tries, self._proofs = Tries(_MOST_TRIES, seconds), _MOST_PROOFS
        self._tried: set[str] = set()

    def mended(self) -> Mended | None:
        target = self._first.found.target
        assert target
        if _is_beyond_edits(self._first):
            return None
        with suppress(Broken, SyntaxError, RecursionError):
            return self._mend(self._first, Manuscript.of(target))
        return None

    def _mend(self, examined: Examined, manuscript: Manuscript) -> Mended | None:
        for draft in self._drafts(examined, manuscript):
            if draft.text in self._tried or not (target := draft.target()):
                continue
            self._tried.add(draft.text)
            self._proofs -= 1
            with suppress(Broken), self._examiner.examining(target) as after:
                if after.report.conforms and self._is_fair(examined, draft, after):
                    return self._least(draft, after)
                # The gain may be a false trail, so it cannot have all the tries.
                with self._tries.halved():
                    if _has_gained(examined, after) and (rest := self._mend(after, draft)):
                        return replace(rest, reports=[after.report, *rest.reports])
            if self._proofs <= 0 or self._tries.are_late:
                break
        return None

    def _least(self, draft: Manuscript, after: Examined) -> Mended:
        """An edit may have helped the search along, and be no part of the fix."""
        for lesser in draft.lesser():
            if lesser.text not in self._tried and (target := lesser.target()):
                self._tried.add(lesser.text)
                with suppress(Broken), self._examiner.examining(target) as other:
                    if other.report.conforms and self._is_fair(self._first, lesser, other):
                        return self._least(lesser, other)
        return Mended(draft.changes(), after.report, [])

    def _is_fair(self, before: Examined, draft: Manuscript, after: Examined) -> bool:
        raised, changes, now = bool(_raising(self._first, None)), draft.changes(), Means(after)
        # A script goes on past a line that raises, so a fix could drop one in that way.
        if any(draft.lines[line - 1] not in draft.first for line in _raising(after, draft.file)):
            return False
        if _raising(after, None) and not (raised or self._first.found.facts.stumbles):
            return False
        if draft.only_typos:
            return True
        first = Means(self._first)
        if not (is_kept(first, now, raised) and suits_any_data(changes, now)):
            return False
        if silences_a_penalty(changes, first, now):
            return False
        # With right steps, other data is a fix only if it is the scaling that was meant.
        if _only_diverges(self._first) and not any(one.scaling for one in now.problems):
            return False
        earlier = [self._first] + [before] * (before is not self._first)
        unknown = (one for one in earlier if one.report.verdict == Verdict.NOT_CHECKED)
        return raised or all(shows_a_slip(Means(one), changes, now) for one in unknown)

    def _drafts(self, examined: Examined, manuscript: Manuscript) -> Iterator[Manuscript]:
        most, code = MOST_EDITS - len(manuscript.reasons), Code(manuscript.text)
        if most <= 0 or self._proofs <= 0 or self._tries.are_late:
            return
        # No goal can score these, since they are outside what is run again.
        lines = _raising(examined, manuscript.file)
        unknown = {one.unknown for one in _errors(examined)}
        entries = examined.found.binding.coverage.entries
        doubts = {one.why for one in entries}

        def doubted(*reasons: Why) -> set[int]:
            places = (one.place for one in entries if one.why in reasons)
            return {place.line for place in places if place and place.file == manuscript.file}

        stuck = doubted(Why.NEVER_COUNTS, Why.STALE)
        # Wrong results are not the work of a misspelling.
        raises = all(failure.error for _, failure in examined.report.failures("error")[:1])
        for edits in (
            slips.misspellings(code, lines, unknown) if lines and raises else (),
            slips.of_sizes(code, _sizes(examined), lines if raises else ()),
            slips.of_pairs(code) if Why.MIXES_ROWS in doubts else (),
            slips.of_draws(code, _missing_rows(examined)),
            slips.of_tests(code, stuck) if not examined.report.failures("error") else (),
            slips.of_settings(code, {one.detail for one in entries if one.why == Why.IGNORES}),
            slips.of_zeros(code) if Why.NO_ONES in doubts else (),
            slips.of_entries(code, doubted(Why.NOT_RUN)),
            scaling_slips.edits(code, doubted(Why.ODD_SCALING), _only_diverges(examined)),
        ):
            for edit in sorted(edits, key=lambda one: one.cost)[:_MOST_UNSCORED]:
                yield manuscript.edited(slice(None), edit)
        fixer = Fixer(manuscript.file, code, self._tries, _sound(examined), lines)
        yield from map(manuscript.with_draft, fixer.drafts(goals_for(examined), most))


def _is_beyond_edits(examined: Examined) -> bool:
    """Something keeps it from conforming that is no slip, such as a missing file or package."""
    faults = (one.fault for one in examined.found.facts.stumbles if not one.follows)
    lacking = {one.message for one in faults if one.is_a_lack}
    gaps = examined.found.binding.coverage.having(Status.UNEXPLAINED)
    return any(one.why in _NO_SLIPS or one.detail in lacking for one in gaps)


def _sound(examined: Examined) -> set[int]:
    runner = examined.found.runner
    failing = {one.function.place for one in runner.faults if one.law.level == MUST}
    places = {one.place for one in runner.checked if one.role != Role.FIT} - failing
    return {one.id for one in examined.watched.definitions if one.place in places}


def _errors(examined: Examined) -> list[Error]:
    """Those that the author's code raised. One that only draws a warning is no concern here."""
    found = examined.found
    errors = [one.error for one in found.runner.faults if one.law.level == MUST]
    errors += [one.trace.error for one in found.binding.runs]
    errors += [one.fault.error for one in found.facts.stumbles if one.fault.exception in _OF_NAMES]
    return [one for one in errors if one]


def _raising(examined: Examined, file: str | None) -> set[int]:
    """The lines at which they were raised."""
    places = filter(None, (one.place for one in _errors(examined)))
    return {place.line for place in places if file in (None, place.file)}


def _missing_rows(examined: Examined) -> set[int]:
    """The lines of the loops whose steps are right, and leave some rows out."""
    found = examined.found
    places = {one.place for one in found.binding.coverage.entries if one.why == Why.BATCH_SIZE}
    failed = (one for one in found.runner.own_runs.failed if not (one.in_steps or one.in_costs))
    places |= {one.trace.loop for one in failed if one.trace.descent and one.trace.descent.walk}
    loops = (loop for loop in found.facts.loops if loop.place in places)
    return {line for loop in loops for line in range(loop.line, loop.last_line + 1)}


def _only_diverges(examined: Examined) -> bool:
    failed = {law.id for law, _ in examined.report.failures("error")}
    doubts = examined.found.binding.coverage.having(Status.UNEXPLAINED)
    return failed == {does_not_diverge.id} and not doubts


def _sizes(examined: Examined) -> set[str]:
    """The globals that a failing function reads, and that hold a count."""
    plans = (one.function.caller for one in examined.found.runner.faults if one.law.level == MUST)
    inputs = (item for one in plans if isinstance(one, Plan) for item in one.record.inputs.items())
    return {
        leaf.name
        for path, leaf in inputs
        if path.startswith(GLOBAL)
        and leaf.size == 1
        and hint(leaf.name) not in (Hint.COUNT, Hint.RATE)
    }


def _has_gained(before: Examined, after: Examined) -> bool:
    def standing(one: Examined) -> tuple[int, list[str]]:
        failures = sorted(failure.diagnosis.summary for _, failure in one.report.failures("error"))
        return one.report.counts[Outcome.PASSED], failures or [one.report.summary]

    (passed, failures), (passed_now, failures_now) = standing(before), standing(after)
    # To be no longer understood is no gain.
    least = passed + (after.report.verdict == Verdict.NOT_CHECKED != before.report.verdict)
    # Nor is a crash that the edit brought in.
    if _raising(after, None) and not _raising(before, None) and not passed:
        return False
    return not after.report.conforms and passed_now >= least and failures != failures_now
