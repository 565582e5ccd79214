"""The time of `linreg-spec check` against scikit-learn's estimator checks, as whole processes.

Run with `python benchmarks/check_speed.py [FILES ...]` on Linux or macOS. Each FILES is the size
of a folder to check.
"""

import itertools
import os
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from processes import measure

ROOT = Path(__file__).parent.parent
STYLES = ROOT / "tests" / "styles"
REPEATS = 5
BASELINE = """
import warnings
from sklearn.linear_model import SGDRegressor
from sklearn.utils.estimator_checks import check_estimator
warnings.simplefilter("ignore")
check_estimator(SGDRegressor(), on_fail=None)
"""
CHECK = ["-m", "linreg_spec", "check"]


def timed(arguments: list[str], status: int) -> tuple[float, float, float]:
    """Seconds by the clock; those of all its processes, which other load disturbs less; and MiB."""
    before, cost, after = os.times(), measure(arguments, status), os.times()
    return cost.seconds, sum(after[2:4]) - sum(before[2:4]), cost.memory


def shown(name: str, times: Sequence[float], baseline: Sequence[float]) -> str:
    (clock, cpu, memory), (base_clock, base_cpu, _) = times, baseline
    by_clock = f"{clock:6.2f} s, {clock / base_clock:.2f} of the baseline"
    return f"{name:<24}{by_clock}; CPU {cpu:5.2f} s, {cpu / base_cpu:.2f}; {memory:.0f} MiB"


def single_files(folder: Path) -> Sequence[float]:
    """The commands take turns, so that other load hits them all. Returns the baseline."""
    sound, failing = folder / "sound.py", folder / "failing.py"
    parts = [
        (ROOT / "reference" / "linreg_reference" / name) for name in ("descent.py", "scaling.py")
    ]
    source = "".join(part.read_text("utf-8") for part in parts).replace("from .descent", "#")
    sound.write_text(source, "utf-8")
    wrong_cost = "def cost(theta, X, y):\n    return 1 / 2 * len(y) * sum((X @ theta - y) ** 2)\n"
    failing.write_text(source + wrong_cost, "utf-8")
    commands = {
        "baseline": (["-c", BASELINE], 0),
        "a file with every role": ([*CHECK, str(sound)], 0),
        "a failing file": ([*CHECK, str(failing)], 1),
        "--help": (["-m", "linreg_spec", "--help"], 0),
    }
    first = timed([*CHECK, str(sound)], 0)
    rounds = [[timed(*command) for command in commands.values()] for _ in range(REPEATS)]
    medians = np.median(rounds, axis=0).tolist()
    for name, times in [*zip(commands, medians, strict=True), ("with an empty cache", first)]:
        print(shown(name, times, medians[0]), flush=True)
    return medians[0]


def a_class(folder: Path, size: int, baseline: Sequence[float]) -> None:
    """The implementations in the styles of real code, sound and faulty, over and over."""
    styles = tomllib.loads((STYLES / "expected.toml").read_text())
    alone = [name for name in styles if "/" not in name]
    folder.mkdir()
    for number, name in zip(range(size), itertools.cycle(alone)):
        shutil.copy(STYLES / f"{name}.txt", folder / f"s{number}_{name}")
    clock, cpu, memory = timed([*CHECK, str(folder)], status=1)
    print(
        shown(f"each of {size:,} files", (clock / size, cpu / size, memory), baseline), flush=True
    )


def main(sizes: list[int]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        baseline = single_files(Path(folder))
        for size in sizes:
            a_class(Path(folder, str(size)), size, baseline)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [100])
