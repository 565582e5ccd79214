"""How messages travel between the checker and its worker."""

from __future__ import annotations

import json
from base64 import b64decode, b64encode
from typing import Any

import numpy as np

# The worker writes this to stderr at each import, since that time is not the code's own.
IMPORTING = b"\0"

# A path says where a value is, such as `config['rate']`. One that starts otherwise than with these
# is in an argument.
CONSTRUCTOR, ATTRIBUTE, GLOBAL = "new:", "set:", "global:"
RESULT, FOLLOW_UP, LOOP, SELF = "return:", "then:", "loop:", "self"

Message = dict[str, Any]


def pack(message: Message) -> bytes:
    """One line of JSON, with arrays as bytes: digits are slow to print."""

    def packed(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value.item()
        return {"$doubles": b64encode(value.astype("<f8").tobytes()).decode(), "shape": value.shape}

    return json.dumps(message, default=packed).encode() + b"\n"


def unpack(line: bytes) -> Any:
    def unpacked(item: Message) -> Any:
        if "$doubles" not in item:
            return item
        return np.frombuffer(b64decode(item["$doubles"]), "<f8").reshape(item["shape"])

    return json.loads(line, object_hook=unpacked)
