"""One slip costs once, and what was not checked is never a zero."""

import json
from dataclasses import replace

import pytest

from linreg_spec.reports import html_page, marks_files, terminal
from linreg_spec.reports.text import printable
from tests.marking.samples import BLANK, UNKNOWN, WRONG, marked, part
from tests.reports.reading import Page, csv_rows
from tests.reports.samples import HOSTILE

SCHEME = {"cost": 2, "fit": 3, "ridge": 1}
COST, FIT = part("cost"), part("fit", calls=["cost"])
RIDGE = part("fit", methods=["ridge"])
CASES = {
    "all right": ([COST, FIT, RIDGE], [2, 3, 1]),
    "missing": ([COST], [2, 0, 0]),
    "left blank": ([COST, part("fit", BLANK)], [2, 0, 0]),
    "a wrong callee": ([part("cost", WRONG), FIT], [0, 3, 0]),
    "a wrong helper without points": (
        [part("model", WRONG), part("cost", calls=["model"]), part("fit", calls=["model"])],
        [0, 3, 0],
    ),
    "a wrong extra": ([COST, FIT, part("minmax", WRONG)], [2, 3, 0]),
    "a wrong method": ([COST, FIT, replace(RIDGE, standing=WRONG)], [2, 3, 0]),
    "a wrong cost of a method": (
        [COST, FIT, RIDGE, part("cost", WRONG, methods=["ridge"])],
        [2, 3, 0],
    ),
    "only the cost of a method": ([part("cost", methods=["ridge"])], [2, 0, 0]),
    "a method without points": ([part("fit", methods=["adam"])], [0, 3, 0]),
    "a cost that was not understood": ([part("cost", UNKNOWN), FIT], [None, 3, 0]),
    "a loop that was not understood": ([COST, part("fit", UNKNOWN)], [2, None, None]),
    "a file that could not be run": (None, [None, None, None]),
}


@pytest.mark.parametrize(("parts", "points"), CASES.values(), ids=CASES)
def test_points(parts, points):
    marks = marked(SCHEME, parts)
    assert [mark.points for mark in marks.parts.values()] == points
    assert bool(marks.review) == (None in points)


def test_a_role_counts_for_its_twin_unless_both_have_points():
    assert marked({"predict": 1}, [part("model")]).score == 1
    assert marked({"predict": 1, "model": 2}, [part("model")]).score == 2


def test_files_add_up_and_where_they_disagree_the_teacher_decides():
    marks = marked(SCHEME, [COST, part("fit", BLANK)], [part("cost", WRONG), FIT], [])
    assert [mark.points for mark in marks.parts.values()] == [None, 3, 0]
    assert "right in 0.py and wrong in 1.py" in marks.review


def test_a_zero_for_code_in_which_nothing_was_found_is_flagged():
    marks = marked(SCHEME, [])
    assert (marks.score, marks.review) == (0, "nothing")


def test_a_part_that_was_not_checked_has_no_number_in_any_file():
    marks = marked({"cost": 0.5, "fit": 3}, [COST, part("fit", UNKNOWN)])
    assert csv_rows(marks_files.table([marks])) == [
        ["student", "score", "max_score", "cost", "fit", "review", "id"],
        ["student_01", "0.5", "3.5", "0.5", "", "fit: why", ""],
    ]
    results = json.loads(marks_files.gradescope(marks, []))
    assert [test.get("score") for test in results["tests"]] == [0.5, None]
    assert (results["score"], results["output_format"]) == (0.5, "text")


def test_feedback_sets_a_reason_apart_from_its_standing():
    page = html_page.feedback(marked(SCHEME, [part("cost", WRONG)]), [])
    assert "<p>cost: why</p>" in page


@pytest.mark.parametrize("text", HOSTILE.values(), ids=HOSTILE)
def test_a_students_name_and_words_stay_text(text):
    def written(text):
        marks = marked(SCHEME, [replace(part("fit", UNKNOWN), reason=text)], student=text)
        return marks, [
            Page(html_page.feedback(marks, [])),
            Page(html_page.whole_class([marks], [])),
        ]

    (marks, pages), (_, plain_pages) = written(text), written("plain")
    for page, plain in zip(pages, plain_pages, strict=True):
        assert printable(text) in page.text
        assert [tag for tag, _ in page.elements] == [tag for tag, _ in plain.elements]
    assert not csv_rows(marks_files.table([marks]))[1][0].startswith(tuple("=+-@"))
    assert "\x1b" not in terminal.marks([marks], [text]).plain


def test_each_page_has_a_safe_name_of_its_own():
    names = list(marks_files.page_names(["a b", "A/B", "../..", "学生" * 99, "学生" * 98]))
    assert names[:3] == ["a_b.html", "A_B_2.html", "student.html"]
    assert len(set(names)) == 5
    assert max(len(name.encode()) for name in names) < 255
