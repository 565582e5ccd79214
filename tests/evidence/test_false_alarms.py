import pytest

from evidence import false_alarms
from evidence.false_alarms import CASES, PROMISED, Trial, summarise, trials, untried
from linreg_spec.laws import LAWS
from linreg_spec.numerics.precision import PRECISIONS
from linreg_spec.results import LawResult, Outcome

pytestmark = pytest.mark.thorough


def test_a_short_run_of_every_law_raises_no_alarm():
    results = [trial for case in CASES for trial in trials(case, seed=1, most=2)]
    assert [trial for trial in results if trial.law.outcome == "failed"] == []
    assert untried(results) == []


def test_the_plan_names_only_laws_and_chapters():
    assert false_alarms.EXAMPLES.keys() <= {*LAWS, *(law.partition(".")[0] for law in LAWS)}


def passes(examples):
    laws = [LawResult(law, "MUST", Outcome.PASSED, examples=examples, ratio=0.5) for law in LAWS]
    return [Trial("code", precision, law) for precision in PRECISIONS for law in laws]


ALARM = Trial("code", "float32", LawResult("model.is-linear", "MUST", Outcome.FAILED, ratio=2))


@pytest.mark.parametrize(
    ("results", "broken"),
    [
        pytest.param(passes(PROMISED), False, id="kept"),
        pytest.param([*passes(PROMISED), ALARM], True, id="an alarm"),
        pytest.param(passes(PROMISED)[1:], True, id="a law left out"),
        pytest.param(passes(1), True, id="too few examples"),
    ],
)
def test_the_exit_status_says_whether_the_promise_was_kept(results, broken):
    assert summarise(results) == broken
