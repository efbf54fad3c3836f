"""Each decision in reading a file can be overruled."""

import numpy as np
import pytest

from core.errors import InputError
from core.gradebook.choices import ChoiceNeededError, Choices
from core.gradebook.reading import read_gradebook


@pytest.fixture
def canvas(samples):
    return lambda **choices: read_gradebook(samples / "canvas_gradebook.csv", **choices)


def test_stored_choices_stay_readable():
    stored = (
        '{"sheet":"Spring","heading_row":4,"swapped":false,"layout":"wide","roles":{"total":"item"},'
        '"max_points":{"quiz":10.0,"essay":null},"kinds":{"quiz":"ordinal"},"students":{"id:7":false},'
        '"repeats":"best","word_values":{"a":5.0,"e":null},"blanks":"zero","decimal_mark":",","day_first":true}'
    )
    assert Choices.model_validate_json(stored).model_dump_json() == stored


@pytest.mark.parametrize("choice", [{"shet": "A"}, {"blanks": "none"}, {"max_points": {"quiz": -1}}])
def test_a_bad_choice_is_named(canvas, choice):
    with pytest.raises(InputError, match=next(iter(choice))):
        canvas(**choice)


def test_roles_change_and_keys_do_not(canvas):
    before = canvas()
    after = canvas(roles={before.items[0].key: "attribute", "current score": "item"})
    assert [item.key for item in after.items] == [item.key for item in before.items[1:]] + ["current score"]
    assert after.attributes["Homework 1"][0] == "6.00"
    assert after.scores[0, -1] == 72.89
    assert after.student_keys == before.student_keys


def test_students_leave_and_come_back(canvas):
    before = canvas()
    (test_student,) = (entry.key for entry in before.left_out if "test student" in entry.reason)
    after = canvas(students={test_student: True, before.student_keys[0]: False})
    assert after.student_keys == (*before.student_keys[1:], test_student)
    assert before.students[0] in [entry.name for entry in after.left_out]


def test_row_numbers_do_not_shift_when_a_student_leaves(read):
    text = "a,b\n1,2\n3,4\n5,7\n"
    assert read(text, students={read(text).student_keys[0]: False}).students == ("2", "3")


def test_a_row_taken_for_maxima_can_be_a_student(read):
    text = "Name,Quiz,Essay\nMax,10,20\nAnn,7,15\nBo,4,11\n"
    assert "If this is a student" in read(text).cautions[0]
    book = read(text, students={"name:max": True})
    assert (book.students[0], book.items[0].max_points, book.cautions) == ("Max", None, ())


def test_maximum_and_kind(canvas):
    first, second = (item.key for item in canvas().items[:2])
    items = canvas(max_points={first: 12, second: None}, kinds={first: "counts"}).items
    assert (items[0].max_points, items[0].kind, items[1].max_points) == (12, "counts", None)


def test_blanks_as_zero_spare_the_excused(read):
    book = read("Name,Quiz\nA b,\nC d,abs\nE f,EX\nG h,N/A\nI j,Needs Grading\nK l,5\n", blanks="zero")
    assert book.to_dict()["scores"] == [[0], [0], [None], [None], [None], [5]]
    assert np.array_equal(book.blanks > 0, np.isnan(book.scores))


def test_what_words_are_worth(read):
    text = "Name,Art,Quiz,Effort\nAnn Lee,A,A,Good\nBo Ray,B,4,Poor\nCy Orr,abs,6,Good\n"
    assert read(text).reading.word_values == {"a": 4, "b": 3, "abs": None}
    book = read(text, word_values={"A": 10, "abs": 0, "good": 2, "Poor": 1})
    assert book.to_dict()["scores"] == [[10, None, 2], [3, 4, 1], [0, 6, 2]]


def test_text_made_an_item_becomes_categories(read):
    book = read(
        "Name,Quiz,Pet\nAnn Lee,1,dog\nBo Ray,2,Cat\nCy Orr,3,\n", roles={"pet": "item"}, blanks="zero"
    )
    assert (book.items[1].kind, book.items[1].levels) == ("categories", (("cat", 0), ("dog", 1)))
    assert book.to_dict()["scores"] == [[1, 1], [2, 0], [3, None]]


def test_sheet(samples):
    path = samples / "teacher_markbook.xlsx"
    assert read_gradebook(path, sheet="Spring").items[0].name == "Ratio Q1"
    for sheet in ("Winter", "Notes"):
        with pytest.raises(ChoiceNeededError):
            read_gradebook(path, sheet=sheet)


def test_swap_either_way(read, samples):
    book = read("Name,Quiz,Essay\nAnn Lee,7,15\nBo Ray,4,11\n", swapped=True)
    assert (book.students, book.scores.tolist()) == (("Quiz", "Essay"), [[7, 4], [15, 11]])
    unswapped = read_gradebook(samples / "teacher_students_in_columns.csv", swapped=False)
    assert (unswapped.scores.shape, unswapped.reading.swapped) == ((8, 14), False)


def test_heading_row(read):
    assert read("Ann Lee,1,2\nBo Ray,2,1\n", heading_row=0).scores.tolist() == [[1, 2], [2, 1]]
    assert [item.name for item in read("x,5,3\nAnn Lee,1,2\nBo Ray,2,1\n", heading_row=1).items] == ["5", "3"]
    with pytest.raises(InputError, match="Row 9 is empty"):
        read("Name,Quiz\nAnn Lee,1\n", heading_row=9)


def test_the_columns_of_a_long_table(read, samples):
    by_skill = read_gradebook(samples / "long_assistments.csv", roles={"skill_name": "item_name"})
    assert [item.name for item in by_skill.items] == ["Percent Of", "Ordering Fractions", "Equation Solving"]
    text = "a,b,c\n1,7,0.5\n1,8,1\n2,7,0\n"
    with pytest.raises(ChoiceNeededError) as question:
        read(text, layout="long")
    assert [column.key for column in question.value.reading.columns] == ["a", "b", "c"]
    roles = {"a": "id", "b": "item_name", "c": "mark"}
    assert read(text, roles=roles).to_dict()["scores"] == [[0.5, 1], [0, None]]
    assert read(text, roles=roles | {"item:7": "ignored"}).to_dict()["scores"] == [[1], [None]]


def test_staff_of_a_log_can_be_corrected(samples):
    path = samples / "moodle_logs.csv"
    (staff,) = (entry for entry in read_gradebook(path).left_out if "staff" in entry.reason)
    assert staff.name in read_gradebook(path, students={staff.key: True}).students


def test_a_class_listed_twice_is_asked_about():
    data = b"Name,Term,Maths,Art\nAnn Lee,1,5,6\nBo Ray,1,3,4\nAnn Lee,2,7,7\nBo Ray,2,2,2\n"
    with pytest.raises(ChoiceNeededError) as question:
        read_gradebook(data)
    best, separate = (read_gradebook(data, option.choices) for option in question.value.options[:2])
    assert (best.scores.tolist(), len(separate.students)) == ([[7, 7], [3, 4]], 4)


def test_totals_alone_can_be_made_items():
    data = b"Name,Total\nAnn Lee,55\nBo Ray,31\n"
    with pytest.raises(ChoiceNeededError, match="Totals are not read as items") as question:
        read_gradebook(data)
    assert read_gradebook(data, question.value.options[0].choices).scores.tolist() == [[55], [31]]
