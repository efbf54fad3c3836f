"""Numbers that stand for an absence, and real marks that look like them."""

import numpy as np
import pytest

QUIZ = [7, 4, 9, 10, 6, 8, 5, 7, 3, 9, 6, 8]
ESSAY = [15, 11, 18, 19, 9, 14, 12, 16, 8, 17, 13, 20]


def sheet(quiz, heading="Quiz", essay=ESSAY):
    rows = [f"P{n},{first},{second}\n" for n, (first, second) in enumerate(zip(quiz, essay, strict=True))]
    return f"Name,{heading},Essay\n" + "".join(rows)


def column(book, at=0):
    return [row[at] for row in book.to_dict()["scores"]]


@pytest.mark.parametrize("heading", ["Quiz", "Quiz /10"])
@pytest.mark.parametrize("code", [99, 999, 9999, 88, -1, -9, -99, -999, 85])
def test_a_code_or_a_slip_is_a_blank(read, code, heading):
    book = read(sheet([code, *QUIZ[1:-1], code], heading))
    assert column(book) == [None, *QUIZ[1:-1], None]
    assert np.count_nonzero(book.blanks) == 2
    assert f"“{code}” (2 cells in “Quiz”)" in book.cautions[0]
    assert book.reading.word_values == {str(code): None}


def test_several_codes_in_one_column(read):
    assert column(read(sheet([99, 999, -1, -99, *QUIZ[4:]]))) == [None] * 4 + QUIZ[4:]


def test_a_code_that_is_plain_in_one_item_is_one_where_most_were_absent(read):
    book = read(sheet([99, *QUIZ[1:]], essay=[99] * 9 + ESSAY[9:]))
    assert column(book, 1) == [None] * 9 + ESSAY[9:]


def test_the_same_number_is_a_mark_out_of_100(read):
    exam = [99, *(5 * mark for mark in ESSAY[1:])]
    book = read(sheet([99, *QUIZ[1:]], essay=exam))
    assert (column(book)[0], column(book, 1)) == (None, exam)


def test_right_or_wrong_with_a_code_is_binary(read):
    assert read(sheet([99, 1, 0, 1, 1, 0, 1, 1, 0, 1, 0, 1])).items[0].kind == "binary"


@pytest.mark.parametrize(
    ("heading", "quiz"),
    [
        ("Quiz /10", [12, 15, 20, *QUIZ[3:]]),
        ("Quiz /80", [88, *(8 * mark for mark in QUIZ[1:])]),
        ("Quiz /100", [99, *QUIZ[1:]]),
        ("Bonus /1", [5, 1, 0, 1, 1, 0, 1, 1, 0, 1, 0, 1]),
        ("Not yet due", [99] + [0] * 11),
        ("Question", [4, -1, 4, 0, -1, 4, 4, -1, 4, 4, 0, 4]),
        ("Question", [1, -1, 1, 0, 1, 1, 1, 0, 1, 1, 0, 1]),
        ("Quiz", [-1, -2.5, *QUIZ[2:]]),
        ("Quiz", [-9, -1, -4, *QUIZ[3:]]),
        ("Penalty", [-1, 0, 0, 0, -1, 0, 0, 0, 0, 0, 0, 0]),
        ("Hard test", [77, 4, 9, 25, 6, 8, 5, 17, 3, 9, 12, 8]),
        ("Posts", [1, 2, 1, 3, 140, 2, 5, 1, 9, 22, 4, 1]),
    ],
)
def test_extra_credit_and_negative_marking_stay(read, heading, quiz):
    book = read(sheet(quiz, heading))
    assert (column(book), book.cautions) == (quiz, ())


def test_minus_one_among_low_marks_stays_until_the_teacher_says_otherwise(read):
    quiz = [-1, 0, 1, 2, 1, 4, 6, 3, 2, 8, 5, 7]
    book = read(sheet(quiz))
    assert (column(book), book.reading.word_values) == (quiz, {"-1": -1})
    assert "negative marks" in book.cautions[0]
    assert column(read(sheet(quiz), word_values={"-1": None})) == [None, *quiz[1:]]


def test_the_teacher_says_what_a_number_is_worth(read):
    text = sheet([99, *QUIZ[1:]])
    for worth in (0, 99):
        book = read(text, word_values={"99": worth})
        assert (column(book)[0], book.cautions) == (worth, ())
    assert column(read(text, max_points={"quiz": 100}))[0] == 99
    assert column(read(sheet([0, *QUIZ[1:]]), word_values={"0": None}))[0] is None


def test_a_code_in_a_long_table_hides_no_later_attempt(read):
    rows = [f"P{n},Quiz,{mark}\nP{n},Essay,{ESSAY[n]}\n" for n, mark in enumerate([999, 999, *QUIZ[2:]])]
    book = read("Student,Assignment,Score\n" + "".join(rows) + "P0,Quiz,6\n")
    assert column(book) == [6, None, *QUIZ[2:]]
    assert np.nanmax(book.events.marks) == 20


@pytest.mark.parametrize(
    ("code", "rest"), [(-1, [1, 2, 3, 4, 2, 2, 1, 3, 4]), (-9, [0, 1, 1] * 3), (-1, list("ABC" * 3))]
)
def test_negative_codes_on_short_scales(read, code, rest):
    book = read(sheet([code] * 3 + rest))
    assert [mark is None for mark in column(book)] == [True] * 3 + [False] * 9


def test_an_item_with_nothing_but_codes_is_left_out(read):
    assert [item.name for item in read(sheet([-99] * 12)).items] == ["Essay"]


def test_a_percentage_that_passes_over_codes_is_no_item(read):
    rows = [f"P{n},{quiz},{ESSAY[n]},{(quiz + ESSAY[n]) / 0.3:.1f}\n" for n, quiz in enumerate(QUIZ)]
    book = read("Name,Quiz,Essay,Final mark\nAnn,999,15,50\n" + "".join(rows))
    assert [item.name for item in book.items] == ["Quiz", "Essay"]


@pytest.mark.parametrize(("top", "is_code"), [(5, True), (6, False), (8, False)])
def test_nine_is_a_code_only_among_ratings_up_to_five(read, top, is_code):
    answers = np.random.default_rng(0).integers(1, top + 1, (24, 6))
    answers[[3, 11], [0, 4]] = 9
    rows = [f"P{number}," + ",".join(map(str, row)) for number, row in enumerate(answers)]
    book = read("\n".join(["Name,Q1,Q2,Q3,Q4,Q5,Q6", *rows, ""]))
    np.testing.assert_array_equal(book.scores, np.where(is_code & (answers == 9), np.nan, answers))
    assert len(book.cautions) == is_code
