"""The conversation with a program in Octave, R or JavaScript, through the driver for it."""

import json
import os
import shutil
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from linreg_spec import drivers
from linreg_spec.binding.loading.channel import LOAD_TIMEOUT_FACTOR, Broken, Driver, inherited
from linreg_spec.binding.loading.process import Confined, Ended, Process, Silence
from linreg_spec.binding.loading.source import SIZE_LIMIT
from linreg_spec.binding.loading.target import Target
from linreg_spec.drivers.events import decoded
from linreg_spec.drivers.handler import Handler
from linreg_spec.drivers.outline import Outline
from linreg_spec.worker.serve import MEMORY_LIMIT
from linreg_spec.worker.wire import IMPORTING, Message

_FOR_PACKAGES = ["R_HOME", "R_LIBS*", "NODE_PATH", "OCTAVE_HOME", "OCTAVE_PATH"]
# R's messages tell what is missing only if they are in English.
_ENVIRONMENT = {"LANGUAGE": "en", "LC_ALL": "C.UTF-8", "OMP_NUM_THREADS": "1"}


class Interpreter(Driver):
    """As with the worker, a hang or a crash is the candidate's, and the driver starts afresh."""

    _ON_SILENCE = "its definitions did not load within {:g} s; a longer --timeout allows more"
    _ON_END = "its process ended while its definitions were loaded ({})"
    _decode = staticmethod(partial(json.loads, object_hook=decoded, parse_int=float))

    def __init__(self, target: Target, load: Message, variables: list[str]) -> None:
        assert target.language
        self._language, self._target = target.language, target
        *command, driver = self._language.command
        super().__init__([*command, str(Path(drivers.__file__).with_name(driver))], load["timeout"])
        self._load: Message = load | {"files": target.files}
        self._variables = variables
        self._loaded: Message | None = None
        write = type(self._language)(exact=True).literal
        self._encode = lambda message: write(message).encode() + b"\n"

    def greet(self) -> Message:
        if not shutil.which(program := self._command[0]):
            raise Broken(f"it needs {program}, which is not on PATH: {self._language.install}")
        self._handler = Handler(
            Outline(self._language, self._target.texts), self._load, self._drive
        )
        return dict(self.ask({"call": "hello"})["result"])

    def ask(self, request: Message) -> Message:
        return self._handler.answer(request)

    def _drive(self, loading: Message, call: Message) -> Message:
        if self._loaded is None:
            self._process = self._spawn()
        if self._loaded is not loading:
            self._exchange_or_break(
                {"call": "load", **loading}, self._timeout * LOAD_TIMEOUT_FACTOR
            )
            self._loaded = loading
        try:
            return self._exchange({"call": "call", **call}, self._timeout)
        except Silence:
            error = {"message": f"it did not return within {self._timeout:g} s", "kind": "hang"}
        except Ended as how:
            error = {"message": f"it ended its process ({how})", "kind": "crash"}
        self._loaded = None
        return {"result": {"error": error}, "events": []}

    def _spawn(self) -> Process:
        environment = inherited([*_FOR_PACKAGES, *self._variables]) | _ENVIRONMENT
        process = Process(self._command, environment, Confined(self._load["network"], IMPORTING))
        if sys.platform == "linux":
            import resource

            with suppress(OSError, ValueError):
                resource.prlimit(process.pid, resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
        self._copy_data(process.scratch)
        return process

    def _copy_data(self, scratch: str) -> None:
        """The files beside the code that it names."""
        texts = self._target.texts
        with suppress(OSError):
            for one in os.scandir(Path(self._target.files[0]).parent):
                named = any(one.name in text for text in texts.values()) and "." in one.name
                data = not one.name.lower().endswith(self._language.suffixes)
                if named and data and one.is_file() and one.stat().st_size <= SIZE_LIMIT:
                    shutil.copyfile(one, Path(scratch, one.name))
