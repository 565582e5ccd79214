"""The conversation with an implementation: in this process, in a worker, or in another language."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from linreg_spec import worker
from linreg_spec.binding.loading.process import REPLY_LIMIT, Confined, Ended, Process, Silence
from linreg_spec.numerics.json_numbers import plain
from linreg_spec.worker import wire
from linreg_spec.worker.handler import Handler
from linreg_spec.worker.wire import Message

PROTOCOL = 1
LOAD_TIMEOUT_FACTOR, TOTAL_TIMEOUT_FACTOR = 6, 24
_EARNED = 0.01
# What an interpreter needs in order to start, and to find its packages.
_INHERITED = [
    "PATH",
    "HOME",
    "USERPROFILE",
    "APPDATA",
    "SYSTEMROOT",
    "WINDIR",
    "LANG",
    "LC_*",
    "TZ",
]
_INHERITED += [
    "PYTHONHOME",
    "PYTHONUSERBASE",
    "PYTHONNOUSERSITE",
    "PYTHONUTF8",
    "PYENV_*",
    "OPENBLAS_*",
]
_INHERITED += ["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"]
_WORKER_ENVIRONMENT = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
    "JOBLIB_MULTIPROCESSING": "0",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}


@dataclass
class Broken(Exception):
    """The conversation failed, which says nothing about the mathematics."""

    reason: str
    request: str = ""
    reply: str = ""
    stderr: str = ""


class Channel(Protocol):
    def greet(self) -> Message:
        """The implementation's greeting. Raises `Broken`."""

    def ask(self, request: Message) -> Message:
        """A reply with a `result`, or with an `error` and its `kind`."""

    def broken(self, reason: str) -> Broken: ...

    def close(self) -> None: ...


class InProcess:
    """Live objects go through the worker's own handler, with no time limit."""

    def __init__(self, target: Any, pins: Message, load: Message) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="linreg-", ignore_cleanup_errors=True)
        self._handler, self._load = Handler(self._scratch.name, target, pins), load

    def greet(self) -> Message:
        return dict(self.ask({"call": "hello", "load": self._load})["result"])

    def ask(self, request: Message) -> Message:
        return self._handler.answer({"id": 0, **request})

    def broken(self, reason: str) -> Broken:
        return Broken(reason)

    def close(self) -> None:
        self._scratch.cleanup()


def encode(message: Message) -> bytes:
    return json.dumps(plain(message), separators=(",", ":")).encode() + b"\n"


class Driver:
    """Any program that speaks the protocol. If it falls silent or ends, it is not checked."""

    _ON_SILENCE = (
        "no reply within {:g} s: end each reply with a newline and flush your output, "
        "or raise --timeout"
    )
    _ON_END = "it ended without replying ({})"
    _encode: Callable[[Message], bytes] = staticmethod(encode)
    _decode: Callable[[bytes], Any] = staticmethod(json.loads)

    def __init__(self, command: list[str], timeout: float) -> None:
        self._command, self._timeout = command, timeout
        self._process: Process | None = None
        self._count, self._request, self._reply = 0, b"", b""
        self._spent = 0.0

    def greet(self) -> Message:
        greeting = self._hello({"args": {"protocol": PROTOCOL}}, 2 * self._timeout)
        if not isinstance(greeting, dict) or greeting.get("protocol") != PROTOCOL:
            raise self.broken(f'its greeting must declare "protocol": {PROTOCOL}')
        return greeting

    def ask(self, request: Message) -> Message:
        return self._exchange_or_break(request, self._timeout)

    def broken(self, reason: str) -> Broken:
        self.close()
        request, reply = (
            text[:400].decode(errors="replace") for text in (self._request, self._reply)
        )
        stderr = self._process.stderr if self._process else ""
        return Broken(reason, request.strip(), reply.strip(), stderr.strip())

    def close(self) -> None:
        if self._process:
            self._process.close()

    def _spawn(self) -> Process:
        return Process(self._command)

    def _hello(self, request: Message, timeout: float) -> Any:
        try:
            self._process = self._spawn()
        except OSError as error:
            raise Broken(f"{self._command[0]} could not be started: {error.strerror}") from None
        reply = self._exchange_or_break({"call": "hello", **request}, timeout)
        if reply.get("error") is not None:
            raise self.broken("it answered `hello` with an error")
        return reply["result"]

    def _exchange_or_break(self, request: Message, timeout: float) -> Message:
        try:
            return self._exchange(request, timeout)
        except Silence as partial:
            self._reply = str(partial).encode()
            raise self.broken(self._ON_SILENCE.format(timeout)) from None
        except Ended as how:
            raise self.broken(self._ON_END.format(how)) from None

    def _exchange(self, request: Message, timeout: float) -> Message:
        assert self._process
        self._count += 1
        self._request, self._reply = self._encode({"id": self._count, **request}), b""
        # Asking for many examples is asking for a long run, so each call earns a little time.
        if self._spent > TOTAL_TIMEOUT_FACTOR * self._timeout + self._count * _EARNED:
            limit = TOTAL_TIMEOUT_FACTOR * self._timeout
            raise Broken(f"its calls took over {limit:g} s in all; a longer --timeout allows more")
        began = time.monotonic()
        try:
            self._reply = self._process.exchange(self._request, timeout)
        finally:
            self._spent += time.monotonic() - began
        try:
            return parse_reply(self._reply, self._count, self._decode)
        except ValueError as error:
            raise self.broken(str(error)) from None


class _WorkerStart(NamedTuple):
    python: str = sys.executable
    variables: tuple[str, ...] = ()
    network: bool = False

    def process(self) -> Process:
        # The worker runs elsewhere, so relative entries would lose their meaning.
        entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        search = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, entries))}
        return Process(
            [self.python, str(Path(worker.__file__).parent)],
            inherited(self.variables) | _WORKER_ENVIRONMENT | search,
            Confined(self.network, wire.IMPORTING),
        )


class Worker(Driver):
    """Our own worker. Here a hang or a crash is the candidate's, and the worker starts afresh."""

    _ON_SILENCE = "it did not finish its script within {:g} s; a longer --timeout allows more"
    _ON_END = "it ended its process while its script ran ({})"
    _encode, _decode = staticmethod(wire.pack), staticmethod(wire.unpack)
    _early: ClassVar[list[Process]] = []

    def __init__(self, load: Message, python: str | None, variables: list[str]) -> None:
        self._start = _WorkerStart(python or sys.executable, tuple(variables), load["network"])
        super().__init__([self._start.python], load["timeout"])
        self._load, self._alive = load, False
        self._kept: list[Message] = []
        self._quickest: dict[int | None, float] = {}
        """The least time in which each recorded call has been made again."""

    def greet(self) -> Message:
        try:
            greeting = self._hello({"load": self._load}, self._timeout * LOAD_TIMEOUT_FACTOR)
        except Broken as broken:
            raise Broken(broken.reason, stderr=broken.stderr) from None
        self._alive = True
        return dict(greeting)

    def ask(self, request: Message) -> Message:
        if not self._alive:
            self.greet()
            # The calls that left records are made again, so that those keep their numbers.
            for earlier in self._kept:
                self._exchange_or_break(earlier, self._timeout)
        record, began = request.get("record"), time.monotonic()
        try:
            reply = self._exchange(request, self._timeout)
        except Silence:
            # What always takes a good part of the limit is slow, and not endless.
            is_slow = self._quickest.get(record, 0) > self._timeout / 10
            message = f"it did not return within {self._timeout:g} s"
            fault = {"message": message, "kind": "unavailable" if is_slow else "hang"}
        except Ended as how:
            fault = {"message": f"it ended its process ({how})", "kind": "crash"}
        else:
            took = time.monotonic() - began
            self._quickest[record] = min(took, self._quickest.get(record, took))
            if request.get("keep") or request["call"] == "signature":
                self._kept.append(request)
            return reply
        self._alive = False
        if request["call"] != "call":
            raise self.broken(fault["message"])
        return {"result": {"error": fault}}

    def _spawn(self) -> Process:
        if self._early and self._start == _WorkerStart():
            return self._early.pop()
        return self._start.process()

    @classmethod
    @contextmanager
    def started_early(cls) -> Iterator[None]:
        """The next one with the usual settings loads NumPy now, while the checker loads too."""
        with suppress(OSError):
            cls._early.append(_WorkerStart().process())
        try:
            yield
        finally:
            while cls._early:
                cls._early.pop().close()


def inherited(variables: Iterable[str]) -> dict[str, str]:
    allowed = (*_INHERITED, *variables)
    return {k: v for k, v in os.environ.items() if any(fnmatch(k, one) for one in allowed)}


def parse_reply(
    line: bytes, expected_id: int, decode: Callable[[bytes], Any] = json.loads
) -> Message:
    """Raises `ValueError`, with advice, for anything but the reply to the request."""
    if len(line) >= REPLY_LIMIT:
        raise ValueError(f"its reply is longer than the limit of {REPLY_LIMIT // 2**20} MiB")
    try:
        reply = decode(line)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        raise ValueError(
            "its reply is not one JSON object on one line: send other output to stderr, and "
            'numbers that are not finite as "NaN", "Infinity" or "-Infinity"'
        )
    if reply.get("id") != expected_id:
        raise ValueError(f'its reply must repeat the request\'s "id", {expected_id}')
    if "result" in reply and not reply.get("error"):
        # A typed language may send every field, and leave this one empty.
        reply.pop("error", None)
    if "result" not in reply and reply.get("error") is None:
        raise ValueError('its reply has neither "result" nor "error"')
    return reply
