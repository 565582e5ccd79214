"""scikit-learn in a process of its own, which runs this file.

Importing it takes as long as all the laws together, so the command line has that done meanwhile.
"""

import gc
import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from linreg_spec.binding.process import Ended, Process, Silence
from linreg_spec.numerics.scikit_learn import Solver, solve


@contextmanager
def solving_elsewhere() -> Iterator[Solver]:
    with closing(Process([sys.executable, "-P", "-m", __name__])) as process:

        def ask(X: Any, y: Any, intercept: bool) -> list[float]:
            request = json.dumps([X.tolist(), y.tolist(), intercept]) + "\n"
            try:
                return list(json.loads(process.exchange(request.encode(), timeout=300)))
            except (Ended, Silence):
                raise OSError(f"scikit-learn could not be run: {process.stderr[-300:]}") from None

        yield ask


if __name__ == "__main__":
    gc.disable()
    solve([[0.0], [1.0]], [0.0, 1.0], intercept=True)
    gc.freeze()
    gc.enable()
    for line in sys.stdin:
        print(json.dumps(solve(*json.loads(line))), flush=True)
