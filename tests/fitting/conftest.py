import json
from types import SimpleNamespace

import pytest

from linreg_spec.cli import main
from linreg_spec.fitting.table import read_dataset


@pytest.fixture
def save(tmp_path):
    def save(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def command(capsys):
    def command(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return command


@pytest.fixture
def fit(command, tmp_path):
    """Run `fit`, and read its JSON too."""

    def fit(table, *options, target="y"):
        report = tmp_path / "report.json"
        result = command("fit", table, "--target", target, "--json", report, *options)
        result.json = json.loads(report.read_text()) if report.exists() else None
        return result

    return fit


@pytest.fixture(scope="session")
def houses(datasets):
    return read_dataset(datasets / "house_price.csv", "price", ["rooms", "halls", "size"])
