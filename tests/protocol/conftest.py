import json
import shlex
import sys
from pathlib import Path

import pytest

from linreg_spec.binding.loading import channel
from linreg_spec.checking.session import Session
from linreg_spec.checking.settings import Settings

from .driver import answer


@pytest.fixture
def command(tmp_path):
    """The command that runs some lines of Python, with all of driver.py at hand."""

    def write(source):
        folder = str(Path(__file__).parent)
        header = f"import os, sys\nsys.path.insert(0, {folder!r})\nfrom driver import *\n"
        (tmp_path / "program.py").write_text(header + source)
        return shlex.join([sys.executable, str(tmp_path / "program.py")])

    return write


@pytest.fixture(scope="session")
def converse():
    """Check driver.py in this process. `send` turns a request and its sound reply into a line."""

    def check(greeting, send, **settings):
        class Pipe:
            stderr = "ready"

            def exchange(self, line, timeout):
                request = json.loads(line)
                sent = send(request, answer(request, greeting))
                return sent if isinstance(sent, bytes) else json.dumps(sent).encode() + b"\n"

            def close(self):
                pass

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(channel.Driver, "_spawn", lambda self: Pipe())
            return Session(Settings(**settings)).check_program("driver")

    return check
