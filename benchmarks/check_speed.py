"""Time `linreg-spec` against scikit-learn's estimator checks, as whole processes.

It needs Linux or macOS.
"""

import argparse
import itertools
import os
import shutil
import tempfile
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from processes import Cost, measure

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
COMMAND = ["-m", "linreg_spec"]
WRONG_COST = "def cost(theta, X, y):\n    return 1 / 2 * len(y) * sum((X @ theta - y) ** 2)\n"

# Only the first step of a check: the worker runs the script and watches it.
WATCH = """
import sys
from contextlib import closing
from linreg_spec.binding.loading.channel import Worker
from linreg_spec.binding.loading.target import locate
from linreg_spec.checking.session import Session
load = Session().load() | locate(sys.argv[1]).request() | {"timeout": 60}
with closing(Worker(load, None, [])) as worker:
    assert worker.greet()["runs"]
"""
# A file or a notebook as plain Python runs it, for as long as `check` would let it.
AS_A_SCRIPT = """
import sys
from pathlib import Path
from linreg_spec.binding.loading.source import read_source
text = "\\n".join(cell[-1].text for cell in read_source(Path(sys.argv[1])).cells)
start = "import signal; signal.alarm(30); from unittest.mock import Mock as get_ipython\\n"
Path(sys.argv[2]).write_text(start + text, "utf-8")
"""
ARRAYS = """
import numpy as np
X = np.column_stack([np.ones(1000), np.random.default_rng(0).normal(size=(1000, 4))])
y = X.sum(axis=1)
def cost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2
theta = np.zeros(5)
for step in range({steps}):
    gradient = X.T @ (X @ theta - y) / len(y)
    theta = theta - 1e-4 * gradient
    J = cost(X, y, theta)
"""
LOOPS = """
def descend(points, rate, steps):
    m = b = 0.0
    for step in range(steps):
        dm = db = 0.0
        for x, y in points:
            error = m * x + b - y
            dm += error * x / len(points)
            db += error / len(points)
        m, b = m - rate * dm, b - rate * db
    return m, b
descend([(i / 100, 2 + i / 30 + i % 3) for i in range(100)], 1e-4, {steps})
"""
STEPS = 50_000


def median(costs: Iterable[Sequence[float]]) -> Cost:
    return Cost(*np.median(list(costs), axis=0).tolist())


def show(name: str, cost: Cost, baseline: Cost) -> None:
    clock = f"{cost.seconds:6.2f} s, {cost.seconds / baseline.seconds:.2f} of the baseline"
    cpu = f"CPU {cost.cpu:5.2f} s, {cost.cpu / baseline.cpu:.2f}"
    print(f"{name:<32}{clock}; {cpu}; {cost.memory:.0f} MiB", flush=True)


def single_files(folder: Path) -> Cost:
    """The commands take turns, so that other load hits them all. Returns the baseline."""
    sound, failing = folder / "sound.py", folder / "failing.py"
    parts = (ROOT / "reference/linreg_reference" / name for name in ("descent.py", "scaling.py"))
    source = "".join(part.read_text("utf-8") for part in parts).replace("from .descent", "#")
    sound.write_text(source, "utf-8")
    failing.write_text(source + WRONG_COST, "utf-8")
    commands = {
        "baseline": (["-c", BASELINE], [0]),
        "a file with every role": ([*COMMAND, "check", str(sound)], [0]),
        "a failing file, with its fix": ([*COMMAND, "check", str(failing)], [1]),
        "--help": ([*COMMAND, "--help"], [0]),
    }
    first = measure(*commands["a file with every role"])
    rounds = [[measure(*command) for command in commands.values()] for _ in range(REPEATS)]
    medians = [median(costs) for costs in zip(*rounds, strict=True)]
    for name, cost in [*zip(commands, medians, strict=True), ("with an empty cache", first)]:
        show(name, cost, medians[0])
    return medians[0]


def submissions() -> Iterator[str]:
    """The styles of real code in turn: three that are sound, and then one that is faulty."""
    styles = tomllib.loads((STYLES / "expected.toml").read_text("utf-8"))
    sound, faulty = (
        itertools.cycle([n for n in styles if styles[n]["verdict"] == verdict and "/" not in n])
        for verdict in ("conforms", "fails")
    )
    return map(next, itertools.cycle([sound, sound, sound, faulty]))


def a_class(folder: Path, size: int, baseline: Cost) -> None:
    folder.mkdir()
    for number, name in zip(range(size), submissions(), strict=False):
        # No two files are the same, in name or in content.
        text = (STYLES / f"{name}.txt").read_bytes() + b"\n" * (number + 1)
        (folder / f"student{number}{Path(name).suffix}").write_bytes(text)
    marks = folder.with_suffix(".csv")
    seconds, cpu, memory = measure([*COMMAND, "mark", str(folder), "--csv", str(marks)])
    show(f"each of {size:,} students", Cost(seconds / size, cpu / size, memory), baseline)


def beyond_their_scripts(files: list[Path], folder: Path, baseline: Cost) -> None:
    def beyond(file: Path) -> Cost:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            copy = Path(shutil.copytree(file.parent, Path(scratch, "copy")))
            measure(["-c", AS_A_SCRIPT, str(file), str(copy / "as_a_script.py")])
            own = measure(["as_a_script.py"], range(-64, 256), copy)
        whole = measure([*COMMAND, "check", str(file)], [0, 1, 2])
        return Cost(whole.seconds - own.seconds, whole.cpu - own.cpu, whole.memory)

    show(f"the median of {len(files)} files", median(map(beyond, files)), baseline)


def watching(folder: Path, name: str, script: str) -> None:
    """The time of a few steps is taken from that of many, which leaves out starting up."""
    few, many = folder / "few.py", folder / "many.py"
    few.write_text(script.format(steps=20))
    many.write_text(script.format(steps=STEPS))
    commands = [[*way, str(file)] for way in ([], ["-c", WATCH]) for file in (few, many)]
    rounds = [[*map(measure, commands)] for _ in range(REPEATS)]
    plain_few, plain, watched_few, watched = map(median, zip(*rounds, strict=True))
    own = plain.cpu - plain_few.cpu
    added, grown = (watched.cpu - watched_few.cpu) / own - 1, watched.memory - watched_few.memory
    print(f"{'watching ' + name:<32}{added:+6.0%} on {own:.2f} s of CPU; {grown:+.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[100], help="of classes to mark")
    parser.add_argument(
        "--files",
        type=Path,
        nargs="+",
        default=[],
        metavar="PATH",
        help="also time these files and notebooks, or folders of them. Each runs once unconfined",
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=scratch, MPLBACKEND="agg")
        folder = Path(scratch)
        baseline = single_files(folder)
        watching(folder, "arrays", ARRAYS)
        watching(folder, "Python loops", LOOPS)
        for size in arguments.sizes:
            a_class(folder / f"class{size}", size, baseline)
        found = (file for path in arguments.files for file in (path, *path.rglob("*")))
        if files := [file.resolve() for file in found if file.suffix in (".py", ".ipynb")]:
            beyond_their_scripts(files, folder, baseline)


if __name__ == "__main__":
    main()
