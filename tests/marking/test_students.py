"""Each student gets one row, with all that they handed in and nothing that leads elsewhere."""

import io
import zipfile
from pathlib import Path

import pytest

from linreg_spec.errors import UsageError
from linreg_spec.marking.files import Room, gather, unpack
from linreg_spec.marking.students import read_class
from tests.binding.sources import save

MOODLE = {
    "student 一_11_assignsubmission_file_/main.py": "",
    "student 一_11_assignsubmission_file_/lib/helpers.py": "",
    "student 一_11_assignsubmission_onlinetext_/onlinetext.html": "",
    "student_b_12_assignsubmission_file_hw_1.py": "",
    "student_b_13_assignsubmission_file/hw.py.txt": "",
}
CANVAS = {
    "studenta_11_901_main.py": "",
    "studenta_11_902_helpers-2.py": "",
    "studentb_LATE_12_903_report.pdf": "",
    "studentc_13_link.html": "",
}
PLAIN = {
    "__init__.py": "",
    "a/__init__.py": "",
    "a/.ipynb_checkpoints/old.ipynb": "",
    "b.ipynb": "",
    "b.pdf": "",
    "c.v2.txt": "def cost(): pass",
    "flats.csv": "",
    "ex1data.txt": "6.1,17.5\n",
    "__MACOSX/._b.ipynb": "",
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def listing(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def gathered(sources, folder="copy"):
    gather(sources, Path(folder), Room(1, 10))
    return listing(folder)


@pytest.mark.parametrize("form", ["folder", "zip", "wrapped zip", "zip from Windows"])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            MOODLE,
            {
                "student 一": ["lib/helpers.py", "main.py", "onlinetext.html"],
                "student_b (12)": ["hw_1.py"],
                "student_b (13)": ["hw.py"],
            },
        ),
        (
            CANVAS,
            {
                "studenta": ["helpers.py", "main.py"],
                "studentb": ["report.pdf"],
                "studentc": ["link.html"],
            },
        ),
        (PLAIN, {"a": ["__init__.py"], "b": ["b.ipynb", "b.pdf"], "c.v2": ["c.v2.txt"]}),
    ],
    ids=["Moodle", "Canvas", "plain"],
)
def test_students_are_told_apart(form, files, expected):
    if form == "folder":
        source = [save(f"class/{name}", content) for name, content in files.items()] and "class"
    else:
        top, slash = "export/" * (form != "zip"), "\\" if "Windows" in form else "/"
        renamed = {(top + name).replace("/", slash): content for name, content in files.items()}
        source = save("class.zip", zipped(renamed))
    roster = read_class(Path(source), Path("scratch"), lambda path: False)
    assert {one.name: gathered(one.files, one.name) for one in roster.students} == expected
    assert [path.name for path in roster.data] == ["ex1data.txt", "flats.csv"] * (files is PLAIN)


def test_a_nested_zip_is_opened():
    path = save("a.zip", zipped({"code.zip": zipped({"hw.py": ""}), "hw.py": ""}))
    assert gathered({"a.zip": path}) == ["a/code/hw.py", "a/hw.py"]


def test_entries_stay_inside_the_folder(tmp_path):
    names = ["../up.py", "a/../../../over.py", f"{tmp_path}/absolute.py", "..\\back.py"]
    unpack(save("a.zip", zipped(dict.fromkeys(names, ""))), Path("deep/er/in"), Room(1, 10))
    assert len(listing("deep/er/in")) == len(names) == len(listing(".")) - 1


def test_a_name_too_long_for_the_disk_keeps_its_ends():
    save("class.zip", zipped({f"studenta_1_2_{'作业' * 60}.py": ""}))
    [student] = read_class(Path("class.zip"), Path("scratch"), lambda path: False).students
    assert student.name == "studenta"
    assert gathered(student.files)[0].endswith("作业.py")


def test_a_link_is_not_followed():
    save("a/own.py", "")
    Path("a/theirs.py").symlink_to(save("b/theirs.py", "").absolute())
    Path("a/all").symlink_to(Path("b").absolute())
    assert gathered({"a": Path("a")}) == ["own.py"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"big.py": " " * 2**21}), "limit of 1 MiB"),
        (zipped({f"{n}.py": "" for n in range(11)}), "limit of 10 files"),
        (zipped({"a/" * 21 + "a.py": ""}), "folders are nested past"),
        (zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({})})})}), "zips are nested"),
        (zipped({"a.py": "x" * 99})[:-30], "a.zip cannot be unpacked"),
    ],
    ids=["size", "count", "folders", "zips", "torn"],
)
def test_an_archive_past_a_limit_is_refused_before_it_is_unpacked(content, message):
    with pytest.raises(UsageError, match=message):
        gathered({"a.zip": save("a.zip", content)})
    assert not list(Path().rglob("*.py"))
