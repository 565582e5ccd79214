"""JavaScript that computes with the arrays of math.js or TensorFlow.js. These need npm."""

import shutil
import subprocess

import pytest

from tests.languages.test_files import HERE, check, mistake


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = shutil.copytree(HERE / "libraries", tmp_path_factory.mktemp("npm") / "libraries")
    install = ["npm", "install", "--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run([*install, "mathjs@15.3.0", "@tensorflow/tfjs@4.22.0"], cwd=made, check=True)
    return made


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("matrices.js", "math.subtract(theta", "math.add(theta"),
        ("formulas.js", "theta - rate", "theta + rate"),
        ("tensors.js", "weights.sub(", "weights.add("),
    ],
)
def test_a_librarys_arrays_are_made_and_read(name, right, wrong, folder):
    report = check(path := folder / name)
    assert report.conforms, report.summary
    path.write_text(path.read_text().replace(right, wrong))
    assert mistake(check(path)).endswith(".sign")


def test_a_compilers_helper_may_wrap_a_library(folder):
    text = (folder / "formulas.js").read_text().replace("theta + rate", "theta - rate")
    wrapped = text.replace(
        'import math from "mathjs"', 'const math = __importStar(require("mathjs"))'
    )
    assert wrapped != text
    (folder / "compiled.js").write_text(wrapped)
    assert check(folder / "compiled.js").conforms
