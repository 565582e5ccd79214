"""The JSON report: the result model as it is, with a version. `report.schema.json` describes it."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from linreg_spec.checking.replay import Replay
from linreg_spec.errors import UsageError
from linreg_spec.numerics.json_numbers import plain
from linreg_spec.results import Report

FORMAT, VERSION = "linreg-spec-report", 1


def render(reports: Sequence[Report]) -> str:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "reports": [asdict(report) for report in reports],
    }
    return json.dumps(plain(document), allow_nan=False) + "\n"


def read_replays(path: Path) -> list[Replay]:
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError("its format is another")
        if document["version"] != VERSION:
            raise ValueError(
                f"its version is {document['version']!r}, and this release reads {VERSION}"
            )
        replays = [Replay.of(report) for report in document["reports"]]
    except (KeyError, TypeError, ValueError, RecursionError, OverflowError) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else error
        raise UsageError(f"{path} is not a report written by --json: {reason}") from None
    if not any(replay.saved for replay in replays):
        raise UsageError(f"{path} holds no counterexample to replay")
    return [replay for replay in replays if replay.saved]
