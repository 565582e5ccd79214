"""Numbers as the published formats write them."""

import json
import math
from typing import Any

import numpy as np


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
