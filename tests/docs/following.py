"""Follow a page as its reader would, block by block, in the current folder.

| Fence | What happens |
|---|---|
| `console` | Each `$ command` is run, and must print the lines under it. |
| `sh` | Each line is run, and must exit 0 or 1. So is a bare fence of our commands. |
| `python` | It is run. A page's Python shares one namespace. |
| `pycon` | It is run as a doctest. |
| `toml`, `json` | It must parse, and `[tool.linreg-spec]` must be valid. |
| with `title="name"` | It is saved under that name; Python is then not run. |

In output, `...` stands for any text and all white space is alike. A command that ends in
`# exits 2` must exit so. There is no shell.
"""

import doctest
import io
import json
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import NamedTemporaryFile

from linreg_spec.checking.settings import read_settings
from linreg_spec.cli import main
from tests.docs.pages import blocks

# These install or build something, and have tox environments of their own.
ELSEWHERE = {"cc", "cd", "git", "node", "npm", "octave-cli", "pip", "python", "python3", "tox"}
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def follow(text, find=lambda word: word):
    """`find` gives the path of a file that a command names and the folder does not hold."""
    namespace = {}
    for block in blocks(text):
        try:
            _follow(block, namespace, find)
        except Exception as error:
            error.add_note(f"in the block at line {block.line}")
            raise


def _follow(block, namespace, find):
    if block.title:
        Path(block.title).write_text(block.text, encoding="utf-8")
    untagged = "sh" if block.text.startswith(tuple(PROGRAMS)) else "text"
    match block.language or untagged:
        case "sh" if not block.title:
            for line in block.text.splitlines():
                _command(line, "...", find)
        case "console":
            before, *commands = re.split(r"(?m)^\$ ", block.text)
            assert not before, "a console block starts with `$ `"
            for command in commands:
                _command(*command.split("\n", 1), find)
        case "python":
            code = compile(block.text, block.title or "the page", "exec")
            if not block.title:
                exec(code, namespace)
        case "pycon":
            _doctest(block.text, namespace)
        case "json":
            json.loads(block.text)
        case "toml" if "linreg-spec" in tomllib.loads(block.text).get("tool", {}):
            # In this folder, since settings may name the page's other files.
            with NamedTemporaryFile("w", encoding="utf-8", suffix=".toml", dir=".") as file:
                print(block.text, file=file, flush=True)
                read_settings(Path(file.name))


def _command(line, shown, find):
    words = shlex.split(line, comments=True)
    if not words or words[0] in ELSEWHERE or "--exec" in words:
        return
    assert words[0] in PROGRAMS, f"no test runs `{line}`"
    status, printed = PROGRAMS[words[0]]([str(find(word)) for word in words[1:]])
    stated = re.search(r"# exits (\d+)", line)
    happened = f"`{line}` exited {status} and printed:\n{printed}"
    assert status in ([int(stated[1])] if stated else [0, 1]), happened
    assert doctest.OutputChecker().check_output(shown, printed, LOOSELY), happened


def _linreg_spec(arguments):
    """In this process, so that the imports are paid for once."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code
    return status, output.getvalue()


def _pytest(arguments):
    command = [sys.executable, "-m", "pytest", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    return done.returncode, done.stdout + done.stderr


PROGRAMS = {"linreg-spec": _linreg_spec, "pytest": _pytest}


def _doctest(text, namespace):
    test, said = doctest.DocTestParser().get_doctest(text, namespace, "the page", None, 0), []
    runner = doctest.DocTestRunner(verbose=False, optionflags=LOOSELY)
    assert not runner.run(test, out=said.append, clear_globs=False).failed, "".join(said)
    namespace.update(test.globs)
