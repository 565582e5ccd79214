from tests.cli.conftest import run, start  # noqa: F401
