"""Processor time and peak memory of `linreg-spec fit`, against pandas and scikit-learn.

Run with `python benchmarks/fit_scale.py` on Linux or macOS.
"""

import statistics
import tempfile
from pathlib import Path

from processes import measure

SIZES = 100_000, 1_000_000
REPEATS = 3
# In a process of its own: a child's peak memory is never reported as less than its parent's.
WRITE_TABLE = """
import sys, numpy as np
random = np.random.default_rng(0)
X = random.normal(size=(int(sys.argv[2]), 10)) * np.logspace(0, 3, 10) + 50
y = X @ random.normal(size=10) + random.normal(size=len(X))
header = ",".join([*(f"x{j}" for j in range(10)), "y"])
np.savetxt(sys.argv[1], np.column_stack([X, y]), "%.8g", ",", header=header, comments="")
"""
BASELINE = """
import sys, pandas
from sklearn.linear_model import LinearRegression
table = pandas.read_csv(sys.argv[1])
print(LinearRegression().fit(table.drop(columns="y"), table["y"]).coef_)
"""


def cost(command: list[str]) -> tuple[float, float]:
    return measure(command)[1:]


def compare(table: str) -> list[list[float]]:
    """Medians for fit and for the baseline. They take turns, so that other load hits both."""
    commands = ["-m", "linreg_spec", "fit", table, "--target", "y"], ["-c", BASELINE, table]
    rounds = [[cost(command) for command in commands] for _ in range(REPEATS)]
    return [
        [statistics.median(figures) for figures in zip(*runs, strict=True)]
        for runs in zip(*rounds, strict=True)
    ]


def main() -> None:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        table = str(Path(folder, "table.csv"))
        for rows in SIZES:
            measure(["-c", WRITE_TABLE, table, str(rows)])
            (seconds, memory), (base_seconds, base_memory) = compare(table)
            times.append(seconds)
            print(
                f"{rows:>9,} rows: fit {seconds:.2f} s, {memory:.0f} MiB; "
                f"baseline {base_seconds:.2f} s, {base_memory:.0f} MiB; "
                f"ratios {seconds / base_seconds:.2f} in time, {memory / base_memory:.2f} in memory"
            )
    print(f"{SIZES[1] // SIZES[0]} times the rows take {times[1] / times[0]:.1f} times as long")


if __name__ == "__main__":
    main()
