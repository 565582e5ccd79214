"""scikit-learn's solution, for the law that compares with it.

Importing it takes as long as all the laws together, so the command line has that done meanwhile
in another process, which runs this file.
"""

import gc
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from linreg_spec.candidate.process import Ended, Process, Silence

Solver = Callable[[Any, Any, bool], list[float]]


def solve(X: Any, y: Any, intercept: bool) -> list[float]:
    """θ, with the intercept first if there is one."""
    from sklearn.linear_model import LinearRegression

    fitted = LinearRegression(fit_intercept=intercept).fit(X, y)
    return [float(fitted.intercept_)] * intercept + fitted.coef_.tolist()  # type: ignore[no-any-return]


@contextmanager
def solving_elsewhere() -> Iterator[Solver]:
    with closing(Process([sys.executable, "-P", "-m", __name__], {}, in_scratch=False)) as process:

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
