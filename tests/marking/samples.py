"""Parts as a check would report them."""

from linreg_spec.marking.marks import mark
from linreg_spec.marking.submission import Submission
from linreg_spec.results import Part, Report, Standing

RIGHT, WRONG, BLANK, UNKNOWN = Standing


def part(role, standing=RIGHT, *, methods=(), calls=()):
    """It is named after its role."""
    return Part([role] * bool(role), [*methods], role, None, standing, "why", [*calls])


def marked(scheme, *files, student="student_01"):
    reports = [Report(f"{n}.py", summary="nothing", parts=parts) for n, parts in enumerate(files)]
    return mark(student, "", Submission(reports), scheme)
