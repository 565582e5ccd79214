import psutil
import pytest

from linreg_spec.binding.loading.channel import Worker
from linreg_spec.checking.session import Session
from linreg_spec.checking.settings import Settings

SOURCE = """
import os
def cost(theta, X, y):
    return ((X @ theta - y) ** 2).mean() / 2 * len(os.environ.get("FACTOR", "1"))
"""


@pytest.mark.parametrize(("variables", "conforms"), [([], True), (["FACTOR"], False)])
def test_it_serves_only_the_usual_settings_and_is_ended(tmp_path, monkeypatch, variables, conforms):
    monkeypatch.setenv("FACTOR", "111")
    (file := tmp_path / "cost.py").write_text(SOURCE)
    before = set(psutil.Process().children())
    with Worker.started_early():
        early = set(psutil.Process().children()) - before
        report = Session(Settings(environment=variables), mends=False).check_target(str(file))
        assert report.conforms == conforms
        assert any(one.is_running() for one in early) == bool(variables)
    assert not any(one.is_running() for one in early)
