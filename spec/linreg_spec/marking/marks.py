"""From how each function and loop stands, to the points for each part of the assignment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from linreg_spec.checking.settings import PARTS
from linreg_spec.laws.subject.roles import Role
from linreg_spec.marking.submission import Submission
from linreg_spec.results import Part, Report, Standing

Scheme = Mapping[str, float]
# Each does the other's job, and counts for it unless it has points of its own.
_STANDS_FOR: dict[str, str] = {
    Role.DERIVATIVE_LOOP: Role.DERIVATIVE,
    Role.DERIVATIVE: Role.DERIVATIVE_LOOP,
    Role.GRADIENT_STEP: Role.DESCENT_STEP,
    Role.DESCENT_STEP: Role.GRADIENT_STEP,
    Role.MODEL: Role.PREDICT,
    Role.PREDICT: Role.MODEL,
}
_HELPERS = {Role.COST, Role.MODEL, Role.DERIVATIVE, Role.DERIVATIVE_LOOP}
_JUDGED = (Standing.RIGHT, Standing.WRONG)


@dataclass(frozen=True)
class Mark:
    standing: Standing
    reason: str
    most: float

    @property
    def points(self) -> float | None:
        """None is for the teacher to fill in."""
        earned = self.most if self.standing == Standing.RIGHT else 0
        return None if self.standing == Standing.UNKNOWN else earned


@dataclass(frozen=True)
class Marks:
    student: str
    id: str
    parts: dict[str, Mark]
    review: str
    """What the teacher should look at, if anything."""

    @property
    def score(self) -> float | None:
        """Of the parts that were marked."""
        given = [mark.points for mark in self.parts.values() if mark.points is not None]
        return sum(given) if given else None

    @property
    def most(self) -> float:
        return sum(mark.most for mark in self.parts.values())


def attempted(submission: Submission) -> set[str]:
    parts = [part for report in submission.reports for part in report.parts or []]
    return {name for one in parts if one.standing in _JUDGED for name in one.roles + one.methods}


def one_point_each(names: set[str]) -> Scheme:
    return {name: 1 for name in PARTS if name in names}


def mark(student: str, number: str, submission: Submission, scheme: Scheme) -> Marks:
    files = {report.target: _parts_of(report) for report in submission.reports}
    parts = {}
    for name, most in scheme.items():
        found = {target: _in_file(name, one, scheme) for target, one in files.items()}
        standing, reason = _agreed(found) if found else (Standing.UNKNOWN, submission.problem)
        parts[name] = Mark(standing, reason, most)
    every = [part for one in files.values() for part in one]
    doubts = [submission.problem, *(_said(one) for one in _having(Standing.UNKNOWN, every))]
    doubts += [one.reason for one in parts.values() if one.standing == Standing.UNKNOWN]
    if submission.reports and not every:
        doubts.append(submission.reports[0].summary)
    return Marks(student, number, parts, "; ".join(dict.fromkeys(filter(None, doubts))))


def _in_file(name: str, parts: Sequence[Part], scheme: Scheme) -> tuple[Standing, str]:
    judged = [part for part in parts if part.standing in _JUDGED]
    own = [part for part in judged if name in _counts_for(part, scheme)]
    # A trainer with a penalty is a trainer too, where there is no plain one.
    own = own or [part for part in judged if name in part.roles]
    charged = [one for one in _having(Standing.WRONG, parts) if _payer(one, parts, scheme) == name]
    if wrong := _having(Standing.WRONG, own) + charged:
        return Standing.WRONG, _said(wrong[0])
    # A method's cost or gradient alone does not earn the method's points.
    if any(
        not _HELPERS.issuperset(part.roles) or not part.methods or name in part.roles
        for part in own
    ):
        return Standing.RIGHT, ""
    unknown = _having(Standing.UNKNOWN, parts)
    for part in _having(Standing.BLANK, parts) + unknown:
        if {name, _STANDS_FOR.get(name)} & {*part.roles}:
            return part.standing, _said(part)
    # A training that was not understood may hold any part.
    for part in unknown:
        if not part.roles or Role.FIT in part.roles:
            return Standing.UNKNOWN, _said(part)
    return Standing.BLANK, ""


def _counts_for(part: Part, scheme: Scheme) -> list[str]:
    role = part.roles[0]
    roles = [name for name in (role, _STANDS_FOR.get(role, "")) if name in scheme]
    return [method for method in part.methods if method in scheme] or roles[:1]


def _payer(wrong: Part, parts: Sequence[Part], scheme: Scheme) -> str | None:
    """A fault in a helper that has no points costs once: the cheapest part that relies on it."""
    if _counts_for(wrong, scheme):
        return None
    callers = [part for part in parts if wrong.name in part.calls]
    names = [name for part in callers for name in _counts_for(part, scheme)]
    return min(names, key=lambda name: scheme[name], default=None)


def _agreed(by_file: Mapping[str, tuple[Standing, str]]) -> tuple[Standing, str]:
    where = {standing: target for target, (standing, _) in by_file.items()}
    if Standing.RIGHT in where and Standing.WRONG in where:
        right, wrong = where[Standing.RIGHT], where[Standing.WRONG]
        return Standing.UNKNOWN, f"a part is right in {right} and wrong in {wrong}"
    order = [Standing.RIGHT, Standing.WRONG, Standing.UNKNOWN, Standing.BLANK]
    standing, reason = min(by_file.values(), key=lambda one: (order.index(one[0]), not one[1]))
    if standing == Standing.BLANK and not reason:
        return standing, "none was found"
    return standing, reason


def _having(standing: Standing, parts: Iterable[Part]) -> list[Part]:
    return [part for part in parts if part.standing == standing]


def _parts_of(report: Report) -> list[Part]:
    """A file that could not be run is one part, which may hold anything."""
    if report.parts is None:
        return [Part([], [], report.target, None, Standing.UNKNOWN, report.summary)]
    return report.parts


def _said(part: Part) -> str:
    return f"{part.name}: {part.reason}"
