import pytest

from evidence import false_alarms
from evidence.false_alarms import measure
from evidence.sensitivity import off_by

pytestmark = pytest.mark.thorough


def test_a_short_run_raises_no_alarm():
    tally = measure(seeds=[1], examples=2)
    assert tally.alarms == []
    assert tally.examples.total() > 10_000


def test_wrong_code_raises_an_alarm(monkeypatch):
    monkeypatch.setitem(false_alarms.CORRECT, "wrong", {"cost": off_by(1.001)["cost"]})
    tally = measure(seeds=[0], names=["wrong"], precisions=["float64"])
    assert tally.alarms == ["wrong, float64, seed 0: cost.matches-formula"]
    assert "cost.matches-formula" in tally.untried(["float64"])
