"""The conversation with an implementation: in this process, in a worker, or in another language."""

import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from linreg_spec import worker
from linreg_spec.candidate.offer import declared_offers
from linreg_spec.candidate.process import REPLY_LIMIT, Ended, Process, Silence
from linreg_spec.numerics.precision import FLOAT32, FLOAT64, Precision
from linreg_spec.worker import wire
from linreg_spec.worker.handler import Handler
from linreg_spec.worker.wire import Message

LOAD_TIMEOUT_FACTOR, TOTAL_TIMEOUT_FACTOR = 6, 24
_EARNED = 0.01
_WORKER_ENVIRONMENT = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}
# A lost exponent or too few digits changes one of these. The last two need all 17, and all 9.
_ECHO = [0.1, 1 / 3, -2.0, 1.2345678901234567e-20, 9.876543210987654e20, 0.1 + 0.2, 1000.00006]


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
        self._handler, self._load = Handler(target, pins), load

    def greet(self) -> Message:
        reply = self.ask({"call": "hello", "load": self._load})
        if "error" in reply:
            raise Broken(reply["error"])
        return dict(reply["result"])

    def ask(self, request: Message) -> Message:
        return self._handler.answer({"id": 0, **request})

    def broken(self, reason: str) -> Broken:
        return Broken(reason)

    def close(self) -> None:
        pass


class Program:
    """Any program that speaks the protocol. If it falls silent or ends, it is not checked."""

    _ON_SILENCE = (
        "no reply within {:g} s: end each reply with a newline and flush your output, "
        "or raise --timeout"
    )
    _ON_END = "it ended without replying ({})"
    _encode: Callable[[Message], bytes] = staticmethod(wire.encode)
    _decode: Callable[[bytes], Any] = staticmethod(json.loads)

    def __init__(self, command: list[str], timeout: float) -> None:
        self._command, self._timeout = command, timeout
        self._process: Process | None = None
        self._count, self._request, self._reply = 0, b"", b""
        self._spent = 0.0

    def greet(self) -> Message:
        greeting = self._hello({})
        try:
            offers = declared_offers(greeting)
        except ValueError as error:
            raise self.broken(str(error)) from None
        self._check_echo(offers[0].precision or FLOAT64)
        return greeting

    def ask(self, request: Message) -> Message:
        plain = {key: request[key] for key in ("call", "args")}
        reply = self._exchange_or_break(plain, self._timeout)
        if reply.get("error") is not None:
            return {"error": str(reply["error"])[:500], "kind": "raised"}
        return {"result": reply["result"]}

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
        return Process(self._command, {}, in_scratch=False)

    def _hello(self, extra: Message) -> Message:
        try:
            self._process = self._spawn()
        except OSError as error:
            raise Broken(f"{self._command[0]} could not be started: {error.strerror}") from None
        hello = {"call": "hello", "args": {"protocol": wire.PROTOCOL}, **extra}
        reply = self._exchange_or_break(
            hello, self._timeout * LOAD_TIMEOUT_FACTOR if extra else 2 * self._timeout
        )
        if reply.get("error") is not None:
            raise (
                Broken(reply["error"])
                if extra
                else self.broken("it answered `hello` with an error")
            )
        greeting = reply["result"]
        if not isinstance(greeting, dict) or greeting.get("protocol") != wire.PROTOCOL:
            raise self.broken(f'its greeting must declare "protocol": {wire.PROTOCOL}')
        return greeting

    def _check_echo(self, precision: Precision) -> None:
        """Digits lost on the way would otherwise be blamed on the mathematics."""
        echoed = self.ask({"call": "echo", "args": {"value": _ECHO}}).get("result")
        try:
            values = np.array(echoed, dtype=float).reshape(len(_ECHO))
        except (TypeError, ValueError, OverflowError):
            raise self.broken("`echo` must return its argument `value` as it is") from None
        if np.array_equal(precision.cast(values), precision.cast(_ECHO)):
            return
        if np.array_equal(values, FLOAT32.cast(_ECHO)):
            raise self.broken('numbers came back as float32: declare "precision": "float32"')
        raise self.broken(
            "numbers changed on the way back: read them exactly, and print them with 17 "
            'significant digits (9 if the greeting declares "precision": "float32")'
        )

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


class Worker(Program):
    """Our own worker. Here a hang or a crash is the candidate's, and the worker starts afresh."""

    _ON_SILENCE = "it did not finish loading within {:g} s; a longer --timeout allows more"
    _ON_END = "it ended its process while loading ({})"
    _encode, _decode = staticmethod(wire.pack), staticmethod(wire.unpack)

    def __init__(self, load: Message, python: str | None, timeout: float) -> None:
        super().__init__([python or sys.executable, str(Path(worker.__file__).parent)], timeout)
        self._load, self._alive = load, False

    def greet(self) -> Message:
        try:
            greeting = self._hello({"load": self._load})
        except Broken as broken:
            raise Broken(broken.reason, stderr=broken.stderr) from None
        self._alive = True
        return greeting

    def ask(self, request: Message) -> Message:
        if not self._alive:
            self.greet()
        try:
            return self._exchange(request, self._timeout)
        except Silence:
            reply = {"error": f"it did not return within {self._timeout:g} s", "kind": "hang"}
        except Ended as how:
            reply = {"error": f"it ended its process ({how})", "kind": "crash"}
        self._alive = False
        return reply

    def _spawn(self) -> Process:
        # The worker runs elsewhere, so relative entries would lose their meaning.
        entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        search = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, entries))}
        return Process(self._command, _WORKER_ENVIRONMENT | search, True, wire.IMPORTING)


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
