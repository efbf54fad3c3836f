"""What teachers put around the marks of a class: results, labels, summaries, keys and comments."""

import random

import pytest

from core.errors import InputError
from core.gradebook.choices import ChoiceNeededError

NAMES = [f"{first} {last}" for first in ("Ann", "Bo", "Cy", "Di") for last in ("Lee", "Ray", "Orr", "Fox")]
HEADINGS = ["Name", "Quiz", "Lab", "Essay", "Test"]
_draw = random.Random(1).randint
ROWS = [[name, *(_draw(top * 3 // 10, top) for top in (10, 10, 20, 20))] for name in NAMES]
CLASS = (HEADINGS[1:], {name: row for name, *row in ROWS})


def text(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def with_column(heading, cells, at=5):
    rows = zip([HEADINGS, *ROWS], [heading, *cells], strict=True)
    return text(*([*row[:at], cell, *row[at:]] for row, cell in rows))


TOTALS = [sum(row[1:]) for row in ROWS]
NO_ITEMS = {
    "Final mark": [round(total / 0.6) for total in TOTALS],
    "Yhteensä": [round(total / 0.6, 1) for total in TOTALS],
    "Ave": [total / 4 for total in TOTALS],
    "Final": [round(a + b + 1.5 * c + 2.5 * d) for _, a, b, c, d in ROWS],
    "Test %": [5 * row[4] for row in ROWS],
    "Progress": [row[4] - row[3] for row in ROWS],
    "Term grade": ["FDCBA"[min(max((total - 28) // 5, 0), 4)] for total in TOTALS],
    "Result": ["Pass" if total > 38 else "Fail" for total in TOTALS],
    "Place": [1 + sum(other > total for other in TOTALS) for total in TOTALS],
    "Cand No": [1000 + n * 371 % 997 for n in range(16)],
    "Parent phone": [f"555 {100 + n} 200" for n in range(16)],
    "Block": ["A", "B"] * 8,
    "Target grade": [4, 5, 6, 7] * 4,
}


@pytest.mark.parametrize("heading", NO_ITEMS)
def test_results_and_labels_are_no_items(read, marks, heading):
    book = read(with_column(heading, NO_ITEMS[heading]))
    assert (marks(book), book.cautions) == (CLASS, ())
    assert read(with_column(heading, NO_ITEMS[heading]), roles={heading.lower(): "item"}).scores.shape[1] == 5


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Final", [round(total / 0.6) + n * 7 % 9 - 4 for n, total in enumerate(TOTALS)]),
        ("Final", [row[4] for row in ROWS]),
        ("Lab result", NO_ITEMS["Result"]),
        ("Oral grade", list("ABCB" * 4)),
        ("Block", [n * 7 % 11 for n in range(16)]),
    ],
)
def test_work_under_such_a_heading_is_an_item(read, heading, cells):
    assert read(with_column(heading, cells)).items[-1].name == heading


def test_long_numbers_before_the_names_are_no_item_and_change_no_key(read, marks):
    book = read(with_column("Reg", NO_ITEMS["Cand No"], at=0))
    assert (marks(book), book.student_keys[0]) == (CLASS, "name:ann lee")


@pytest.mark.parametrize(
    "foot",
    [
        [["Pass mark", 5, 5, 10, 10]],
        [["% passing", 80, 75, 90, 66]],
        [[], ["Submitted", 16, 16, 16, 16], ["Missing", 0, 0, 0, 0]],
        [[], ["A", 3, 4, 2, 1], ["B", 5, 4, 6, 7]],
        [["Average", 6, 6, 13, 13], ["Last year", 6, 7, 12, 13]],
        [["Low", *(min(row[at] for row in ROWS) for at in range(1, 5))]],
        [["", "", "", "", "#DIV/0!"]] * 3,
        [["Ave", 7, 6, 13, 12]],
        [["Withdrawn"]],
    ],
)
def test_rows_under_the_class_are_no_students(read, marks, foot):
    assert marks(read(text(HEADINGS, *ROWS, *foot))) == CLASS


@pytest.mark.parametrize(
    "foot",
    [
        [["Sukarno", 5, 6, 11, 12]],
        [[], ["Eve Low", 5, 6, 11, 12]],
        [["Average", 6, 6, 13, 13], ["Eve de Wit (new)", 5, 6, 11, 12]],
    ],
)
def test_a_late_arrival_is_a_student(read, foot):
    assert read(text(HEADINGS, *ROWS, *foot)).students == (*NAMES, foot[-1][0])


@pytest.mark.parametrize("place", [0, len(NAMES)])
def test_a_student_with_a_single_name_may_have_full_marks(read, place):
    rows = [[name, *(min(mark + 3, 10) for mark in marks)] for name, *marks in ROWS]
    rows.insert(place, ["Sukarno", 10, 10, 10, 10])
    assert read(text(HEADINGS, *rows)).students == tuple(row[0] for row in rows)


@pytest.mark.parametrize(
    "head",
    [
        [HEADINGS, ["Worth", 10, 10, 20, 20]],
        [HEADINGS, ["Highest possible score", 10, 10, 20, 20]],
        [HEADINGS, ["", "out of 10", "max 10", "20 marks", "(/20)"]],
        [["Name", "Quiz - 10 pts", "Lab max 10", "Essay 20pts", "Test: 20 marks"]],
    ],
)
def test_more_spellings_of_maxima(read, marks, head):
    book = read(text(*head, *ROWS))
    assert (marks(book), [item.max_points for item in book.items]) == (CLASS, [10, 10, 20, 20])


def test_the_number_of_a_title_is_no_maximum(read):
    headings = ["Quiz 1 marks", "Quiz 2 marks", "Unit 3 points", "Test"]
    book = read(text(["Name", *headings], *ROWS))
    assert [(item.name, item.max_points) for item in book.items] == [(name, None) for name in headings]


@pytest.mark.parametrize("row", [["", "10%", "10%", "30%", "50%"], ["Weight %", 10, 10, 30, 50]])
def test_weights_are_neither_maxima_nor_a_student(read, marks, row):
    book = read(text(HEADINGS, row, *ROWS))
    assert (marks(book), {item.max_points for item in book.items}) == (CLASS, {None})


@pytest.mark.parametrize("headings", [["Band", "From"], ["", ""]])
def test_a_small_table_beside_the_class_holds_no_items(read, marks, headings):
    side = [headings, ["High", 90], ["Middle", 70], ["Low", 50], *[["", ""]] * 13]
    assert marks(read(text(*([*a, "", *b] for a, b in zip([HEADINGS, *ROWS], side, strict=True))))) == CLASS


def test_halves_and_percentages_among_points(read):
    book = read("Name,Quiz /20\nAnn Lee,7½\nBo Ray,85%\nCy Orr,12\nDi Fox,½\n")
    assert (book.scores[:, 0].tolist(), book.cautions) == ([7.5, 17, 12, 0.5], ())


def test_answers_are_marked_against_their_key(read, marks):
    book = read("Name,Q1,Q2,Q3,Essay\nKey,B,E,T,\nAnn Lee,b,E,F,7\nBo Ray,A,,T,4\n")
    assert marks(book)[1] == {"Ann Lee": [1, 1, 0, 7], "Bo Ray": [0, None, 1, 4]}
    assert [item.kind for item in book.items] == ["binary"] * 3 + ["marks"]


def test_answers_without_a_key_are_not_taken_for_grades(read):
    sheet = "Name,1,2,3\nAnn Lee,A,C,B\nBo Ray,D,C,A\n"
    with pytest.raises(ChoiceNeededError, match="“Key”") as question:
        read(sheet)
    books = [read(sheet, kinds=option.choices.kinds) for option in question.value.options]
    assert [book.items[0].kind for book in books] == ["categories", "ordinal"]
    assert books[1].scores[0].tolist() == [4, 2, 3]
    assert read(sheet.replace("1,2,3", "Q1,Q2,Q3")).scores[0].tolist() == [4, 2, 3]


@pytest.mark.parametrize("at", [1, 3, 5])
@pytest.mark.parametrize("apart", [1, 6])
@pytest.mark.parametrize("quotes", [('"', '"'), ('"nice', '"ok"'), (' "nice', ' "ok"')])
def test_stray_quotation_marks_hide_no_students(read, quotes, apart, at):
    comments = [""] * 16
    comments[2], comments[2 + apart] = quotes
    with pytest.raises(InputError, match="quotation mark opens in row 4"):
        read(with_column("Comment", comments, at))


def test_a_comment_may_have_lines_and_commas(read, marks):
    comment = '"Well done.\nRevise sets, maps, sums, ratios, roots, and powers"'
    assert marks(read(with_column("Comment", [comment] * 16))) == CLASS


def test_a_sheet_of_nothing_but_facts_names_them(read):
    with pytest.raises(InputError, match="facts about the student: “Group” and “Team”"):
        read("Name,Group,Team\nAnn Lee,7,15\nBo Ray,4,11\n")
