"""What both sides of the protocol share: its roles, and how numbers travel."""

from __future__ import annotations

import json
import math
from base64 import b64decode, b64encode
from typing import Any

import numpy as np

PROTOCOL = 1
# Our worker writes this to stderr at each import, since that time is not the code's own.
IMPORTING = b"\0"

Message = dict[str, Any]

# The reference's signatures, and those of the three roles that it has no function for.
SIGNATURES = {
    "fit": ("X", "y", "alpha", "threshold", "max_iterations"),
    "solve": ("X", "y"),
    "predict": ("X", "y", "X_new"),
    "descent_step": ("theta", "X", "y", "alpha"),
    "derivative": ("theta", "X", "y"),
    "derivative_loop": ("theta", "X", "y"),
    "gradient_step": ("theta", "grad", "alpha"),
    "cost": ("theta", "X", "y"),
    "model": ("theta", "X"),
    "should_stop": ("cost_before", "cost_after", "threshold"),
    "zscore": ("X",),
    "minmax": ("X",),
}
ROLES = tuple(SIGNATURES)
TRAINERS = ("fit", "solve", "predict")
DESCENDING = ("fit", "descent_step", "derivative", "derivative_loop")
SCALERS = ("zscore", "minmax")


def plain(value: Any) -> Any:
    """Lists for arrays, and strings for the numbers that JSON lacks."""
    if isinstance(value, (np.ndarray, np.generic)):
        finite = np.isfinite(value).all()
        return value.tolist() if finite else plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value


def encode(message: Message) -> bytes:
    return json.dumps(plain(message), separators=(",", ":")).encode() + b"\n"


def pack(message: Message) -> bytes:
    """Between the checker and its own worker, arrays travel as bytes: digits are slow to print."""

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
