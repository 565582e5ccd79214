"""How messages travel between the checker and its worker."""

from __future__ import annotations

import json
from binascii import a2b_base64, b2a_base64
from typing import Any

import numpy as np

# The worker writes this to stderr at each import, since that time is not the code's own.
IMPORTING = b"\0"

# A path says where a value is, such as `config['rate']`. One that starts otherwise than with these
# is in an argument.
CONSTRUCTOR, ATTRIBUTE, GLOBAL = "new:", "set:", "global:"
RESULT, FOLLOW_UP, LOOP, SELF = "return:", "then:", "loop:", "self"

Message = dict[str, Any]


def _packed(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value.item()
    doubles = b2a_base64(np.asarray(value, "<f8").tobytes(), newline=False)
    return {"$doubles": doubles.decode(), "shape": value.shape}


def _unpacked(item: Message) -> Any:
    if "$doubles" not in item:
        return item
    return np.frombuffer(a2b_base64(item["$doubles"]), "<f8").reshape(item["shape"])


_ENCODER = json.JSONEncoder(default=_packed, check_circular=False, separators=(",", ":"))
_DECODER = json.JSONDecoder(object_hook=_unpacked)


def pack(message: Message) -> bytes:
    """One line of JSON, with arrays as bytes: digits are slow to print."""
    return _ENCODER.encode(message).encode() + b"\n"


def unpack(line: bytes) -> Any:
    return _DECODER.decode(line.decode())
