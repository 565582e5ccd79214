"""The sample programs, with the exit statuses that each may get. The labels are model-labelled."""

import csv
import importlib.util
import shlex
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest

from linreg_spec.checking.session import Session
from linreg_spec.checking.settings import Settings
from linreg_spec.results import exit_status

HERE = Path(__file__).parent
STATUSES = {"conforms": 0, "fails": 1, "not checked": 2}


@dataclass(frozen=True)
class Sample:
    folder: Path
    name: str
    statuses: tuple[int, ...]
    seed: int = 0
    mistake: str | None = None
    warns: bool = False

    @property
    def source(self):
        path = self.folder / self.name
        return path if path.exists() else path.with_name(f"{path.name}.txt")

    def copy(self, to):
        """With all that lies beside it. The styles are kept as text, so that no tool edits them."""
        folder = shutil.copytree(self.folder, to / self.folder.name)
        for file in [*folder.rglob("*.py.txt"), *folder.rglob("*.ipynb.txt")]:
            file.rename(file.with_suffix(""))
        return folder / self.name

    def checked(self, path, mends=False):
        report = Session(Settings(seed=self.seed), mends=mends).check_target(str(path))
        return report, exit_status([report])


def _cases():
    for table in sorted(HERE.glob("*.tsv")):
        lines = table.read_text(encoding="utf-8").splitlines()
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            folder, _, name = row["case"].partition("/")
            seed = dict([shlex.split(row["options"]) or ["--seed", 0]])["--seed"]
            yield Sample(HERE / folder, name, tuple(map(int, row["exit"].split())), int(seed))


def _styles():
    folder = HERE.parent / "styles"
    for name, one in tomllib.loads((folder / "expected.toml").read_text(encoding="utf-8")).items():
        yield Sample(
            folder, name, (STATUSES[one["verdict"]],), 0, one.get("mistake"), one.get("warns")
        )


def samples(wanted=lambda sample: True):
    """As parameters of a test. Those that need PyTorch are marked, for `tox -e torch`."""
    absent = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="it needs PyTorch")
    return [
        pytest.param(
            sample,
            id=f"{sample.folder.name}/{sample.name}" + f"@{sample.seed}" * bool(sample.seed),
            marks=[pytest.mark.torch, absent] * (b"import torch" in sample.source.read_bytes()),
        )
        for sample in filter(wanted, [*_cases(), *_styles()])
    ]
