"""Every command, installed as a user would install it and run outside the checkout."""

import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
TABLE = "size,price\n50,150\n60,185\n80,236\n100,305\n"


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def source(kind, folder):
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    run(sys.executable, "-m", "build", f"--{kind}", "--outdir", folder / "dist", cwd=ROOT)
    return next((folder / "dist").iterdir())


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """One for all three, since the dependencies take most of the time."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    return folder / "bin"


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_every_command_works(kind, environment, tmp_path):
    run(environment / "pip", "uninstall", "-y", "linreg-spec", cwd=tmp_path)
    run(environment / "pip", "install", source(kind, tmp_path), cwd=tmp_path)
    (tmp_path / "flats.csv").write_text(TABLE)

    def linreg_spec(arguments):
        return run(environment / "linreg-spec", *arguments.split(), cwd=tmp_path)

    assert linreg_spec("--version").startswith("linreg-spec ")
    assert linreg_spec("check --strict --html report.html --json report.json").startswith(
        "CONFORMS"
    )
    assert "<math" in (tmp_path / "report.html").read_text()
    shutil.copytree(ROOT / "tests" / "docs" / "files" / "submissions", tmp_path / "class")
    assert "3 students" in linreg_spec("mark class --feedback pages --html class.html")
    assert "step.never-raises-cost" in linreg_spec("laws")
    assert "11652" in linreg_spec("article --plot article.png").replace(",", "")
    assert "size" in linreg_spec("fit flats.csv --target price --plot fit.png")
    assert (tmp_path / "article.png").exists() and (tmp_path / "fit.png").exists()
    linreg_spec("vectors vectors")
    assert list((tmp_path / "vectors").glob("*.json"))


def test_the_readmes_first_command_works_in_a_fresh_clone(tmp_path):
    lines = (ROOT / "README.md").read_text(encoding="utf-8").splitlines()
    command = next(line for line in lines if line.startswith("python3 "))
    run("git", "clone", "-q", ROOT, tmp_path, cwd=ROOT)
    assert run("sh", "-c", command, cwd=tmp_path).startswith("CONFORMS")
