"""Whatever a candidate is called, prints or raises, no format may act on it."""

import io
import json
import re
from xml.etree.ElementTree import fromstring

import pytest
from rich.console import Console

from linreg_spec.cli import main
from linreg_spec.reports import csv_file, html_page, json_file, junit, terminal
from linreg_spec.reports.text import printable
from tests.reports import samples
from tests.reports.reading import Page, csv_rows

UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e\ud800-\udfff\uffff]")
PAGES = {
    "single": lambda report: html_page.render([report]),
    "folder": lambda report: html_page.render([report, report]),
    "fragment": html_page.fragment,
}


@pytest.fixture(params=samples.HOSTILE.values(), ids=samples.HOSTILE)
def text(request):
    return request.param


def test_terminal(text):
    report, console = samples.saying(text), Console(file=io.StringIO(), color_system=None)
    console.print(
        terminal.full(report), terminal.brief(report), terminal.row(report), soft_wrap=True
    )
    shown = console.file.getvalue()
    assert not UNSAFE.search(shown)
    assert " ".join(printable(text).split()) in " ".join(shown.split())


def test_json(text):
    written = json_file.render([samples.saying(text)])
    assert written.isascii()
    assert json.loads(written)["reports"][0]["target"] == text


def test_junit(text):
    root = fromstring(junit.render([samples.saying(text)]).encode())
    plain = fromstring(junit.render([samples.saying("plain")]))
    assert [element.tag for element in root.iter()] == [element.tag for element in plain.iter()]
    assert root[0].get("name") == root.find(".//failure").get("message") == printable(text)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_csv(text, delimiter):
    written = csv_file.render([samples.saying(text)])
    heading, row = csv_rows(written, delimiter)
    assert not [cell for cell in heading + row if cell.lstrip().startswith(tuple("=+-@"))]
    assert not UNSAFE.search(written.replace("\r\n", ""))


@pytest.mark.parametrize("write", PAGES.values(), ids=PAGES)
def test_html(text, write):
    written = write(samples.saying(text))
    page, plain = Page(written), Page(write(samples.saying("plain")))
    assert not UNSAFE.search(written)
    assert printable(text) in page.text
    # The catalogue's explanations mark code with backticks.
    assert [element for element in page.elements if element != ("code", {})] == [
        element for element in plain.elements if element != ("code", {})
    ]


def test_from_a_hostile_file_to_every_format(tmp_path, monkeypatch, capsys):
    name, message = "=1+1 <b>[red]\x1b[2J.py", "".join(samples.HOSTILE.values())[:-400]
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(f"def cost(theta, X, y):\n    raise ValueError({message!a})\n")
    outputs = [f"--{kind}=out.{kind}" for kind in ("json", "junit", "csv", "html")]

    assert main(["check", name, "--law", "cost.matches-formula", *outputs]) == 1

    written = {path.suffix: path.read_text("utf-8") for path in tmp_path.glob("out.*")}
    for output in (*written.values(), capsys.readouterr().out):
        assert "document.title" in output
        assert not UNSAFE.search(output)
    assert json.loads(written[".json"])["reports"][0]["target"] == name
    assert fromstring(written[".junit"])[0].get("name") == printable(name)
    assert csv_rows(written[".csv"])[1][0] == f"'{printable(name)}"
    assert not Page(written[".html"]).all("script")
