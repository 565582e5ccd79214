import pytest

import linreg_spec

from .sources import COST_LAW, save


@pytest.fixture(autouse=True)
def in_the_users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check():
    """Save a file and check it, by one law unless told otherwise."""

    def check(source, name="homework.py", **settings):
        return linreg_spec.check(save(name, source), **{"laws": [COST_LAW]} | settings)

    return check
