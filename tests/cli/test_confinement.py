"""Checked code does no harm, and its own writes seem to it to succeed."""

import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import linreg_spec
from tests.binding.sources import COST, COST_LAW, NUMPY, cost_that_first, save

pytestmark = pytest.mark.thorough

CHANGES = {
    "open": "open('kept/a.txt', 'w').write('new'); assert open('kept/a.txt').read() == 'new'",
    "append": "open('kept/a.txt', 'a').write('er'); assert open('kept/a.txt').read() == 'older'",
    "absolute": "Path(__file__).resolve().with_name('kept').joinpath('a.txt').write_text('new')",
    "descriptor": "os.write(os.open('kept/a.txt', os.O_WRONLY | os.O_TRUNC), b'new')",
    "savetxt": "np.savetxt('kept/a.txt', [1.0]); assert np.loadtxt('kept/a.txt') == 1",
    "save": "np.save('kept/b', [2.0]); assert np.load('kept/b.npy') == 2",
    "remove": "os.remove('kept/a.txt'); assert not os.path.exists('kept/a.txt')",
    "rename": "os.rename('kept/a.txt', 'b.txt'); assert open('b.txt').read() == 'old'",
    "rmtree": "shutil.rmtree('kept'); os.makedirs('kept'); assert not os.listdir('kept')",
    "copy": "shutil.copy(__file__, 'kept/a.txt')",
    "copy2": "shutil.copy2(__file__, 'kept/b.txt'); assert os.path.isfile('kept/b.txt')",
    "abspath": "open(os.path.abspath('b'), 'w').write('new'); assert open('b').read() == 'new'",
    "reads": "assert os.path.exists('kept/a.txt') and Path('kept').resolve().is_dir()",
    "link": "open('link', 'w').write('new')",
    "chdir": "os.chdir('kept'); open('a.txt', 'w').write('new')",
}
IMPORTS = NUMPY + "import os, shutil, subprocess\nfrom pathlib import Path\n"


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture(autouse=True)
def kept(in_the_users_folder):
    Path("kept").mkdir()
    Path("kept/a.txt").write_text("old")
    with suppress(OSError, NotImplementedError):  # Windows lets few users make one.
        Path("link").symlink_to("kept/a.txt")


def check_script(script, **settings):
    """The report on a script that goes on to define a right cost. No file may change."""
    path = save("a.py", f"{IMPORTS}{script}\n{COST}")
    before = contents()
    report = linreg_spec.check(path, laws=[COST_LAW], **settings)
    assert contents() == before
    assert report.conforms
    return report


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_seems_to_succeed_and_touches_nothing(change):
    assert check_script(CHANGES[change]).notes == []


@pytest.mark.parametrize(
    "script",
    [
        "subprocess.run(['rm', 'kept/a.txt'])",
        "os.system('rm kept/a.txt')",
        "os.popen('rm kept/a.txt').read()",
        "import sqlite3; sqlite3.connect(__file__ + '.db').execute('create table t (a)')",
    ],
)
def test_what_cannot_be_led_aside_is_refused(script):
    check_script(script)


def has_landlock():
    from py_landlock import LandlockError, get_abi_version

    try:
        return get_abi_version() > 0
    except LandlockError:
        return False


@pytest.mark.skipif(sys.platform != "linux" or not has_landlock(), reason="it needs Landlock")
def test_the_kernel_stops_compiled_code():
    path = os.fsencode(Path("kept/a.txt").resolve())
    assert check_script(f"import ctypes; assert ctypes.CDLL(None).unlink({path}) == -1").notes == []


@pytest.mark.parametrize("network", [False, True])
def test_the_network_is_reached_only_if_the_settings_allow_it(network):
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"import socket; socket.create_connection({server.getsockname()}).close()"
        notes = check_script(script, network=network).notes
        server.setblocking(False)
        if network:
            server.accept()[0].close()
        else:
            assert "it needs the network" in notes[0]
            with pytest.raises(BlockingIOError):
                server.accept()


@pytest.mark.parametrize("allowed", [[], ["COURSE_*"]])
def test_it_sees_only_the_variables_that_are_allowed(allowed, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    script = f"assert ('COURSE_TOKEN' in os.environ) == {bool(allowed)}"
    assert check_script(script, environment=allowed).notes == []


def test_a_live_function_overwrites_nothing():
    namespace, before = {}, contents()
    exec(
        NUMPY + cost_that_first("np.savetxt('kept/a.txt', y)\nopen('log', 'w').close()"), namespace
    )
    (cost,) = (value for name, value in namespace.items() if "cost" in name)
    assert linreg_spec.check(cost=cost, laws=[COST_LAW]).conforms
    assert contents() == before
    Path("kept/a.txt").write_text("mine")
    assert Path("kept/a.txt").read_text() == "mine"
