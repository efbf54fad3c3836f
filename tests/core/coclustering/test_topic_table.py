import io

import pytest
import xlsxwriter

import core
from core.coclustering.topic_table import read_topics

EXPECTED = {"Algebra": ["q1 /5", "q2 /5"], "Shapes": ["q2 /5", "q3 /5", "q4 /5"]}
LAYOUTS = {
    "items down": "item,Algebra,Shapes\nQ1,1,0\nQ2,1,1\nQ3,0,1\nQ4,0,1",
    "items across": "skill,Q1,Q2,Q3,Q4\nAlgebra,1,1,0,0\nShapes,0,1,1,1",
    "ticks under a title": "Unit 4 skills,,\n\n,Algebra,Shapes\nq 01,x,\nq 02,X,✓\nq 03,-,yes\nq 04,,x",
    "with points": "No,Item,Points,Algebra,Shapes\n1,Q1,1,1,0\n2,Q2,1,1,1\n3,Q3,1,0,1\n4,Q4,1,0,1",
    "questions by number": "Question,Algebra,Shapes\n1,1,0\n2,1,1\n3,0,1\n4,0,1",
    "skills named last": "Q1,Q2,Q3,Q4,skill\n1,1,0,0,Algebra\n0,1,1,1,Shapes",
    "across, under a title": "Skills\nskill,Q1,Q2,Q3,Q4\nAlgebra,1,1,0,0\nShapes,0,1,1,1",
    "pairs": "Item,Topic\nQ1,Algebra\nQ2,algebra\nQ2,Shapes\nQ3,Shapes\nQ4,Shapes",
    "pairs without headings": "Q1,Algebra\nQ2,Algebra\nQ2,Shapes\nQ3,Shapes\nQ4,Shapes",
    "topic first": "Skill,Item\nAlgebra,Q1\nAlgebra,Q2\nShapes,Q2\nShapes,Q3\nShapes,Q4",
    "merged topics": "Topic,Item\nAlgebra,Q1\n,Q2\nShapes,Q2\n,Q3\n,Q4",
    "several in a cell": 'Item,Text,Topics\nQ1,Solve,Algebra\nQ2,Show,"Algebra, Shapes"\n'
    "Q3,Draw,Shapes\nQ4,Cut,Shapes",
    "two topic columns": "Item,Topic 1,Topic 2\nQ1,Algebra,\nQ2,Algebra,Shapes\nQ3,Shapes,\nQ4,Shapes,",
    "a row a pair": "item,skill,value\nQ1,Algebra,1\nQ1,Shapes,0\nQ2,Algebra,1\n"
    "Q2,Shapes,1\nQ3,Shapes,1\nQ4,Shapes,1",
    "items under topics": "Algebra,Shapes\nQ1,Q2\nQ2,Q3\n,Q4",
    "items in a cell": 'Topic,Items\nAlgebra,"Q1, Q2"\nShapes,Q2; Q3; Q4',
    "the export's headings": "item,topic\nQ1 /5,Algebra\nQ2 /5,Algebra;Shapes\nQ3 /5,Shapes\nQ4 /5,Shapes",
}


@pytest.fixture(scope="module")
def book():
    return core.read_gradebook(b"Name,Q1 /5,Q2 /5,Q3 /5,Q4 /5\nAda,1,2,3,4\nBen,4,3,2,2\nCy,5,5,1,0\n")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_topics(book, layout):
    table = read_topics(LAYOUTS[layout].encode(), book)
    assert (table.topics, table.notes) == (EXPECTED, ())


def test_a_workbook_is_read_from_the_sheet_with_the_items(book):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        workbook.add_worksheet().write_row(0, 0, ["Notes", "Q1 was hard"])
        sheet = workbook.add_worksheet()
        rows = [["", "Q1", "Q2", "Q3", "Q4"], ["Algebra", 1, 1, 0, 0], ["Shapes", False, True, True, True]]
        for number, row in enumerate(rows):
            sheet.write_row(number + 2, 1, row)
    assert read_topics(file.getvalue(), book).topics == EXPECTED


def test_what_does_not_match_is_named(book):
    table = read_topics(b"item,Algebra,Shapes,Proof\nQ9,0,0,1\nQ1,1,0,0\nQ2,0,1,0\nQ3,0,0,0", book)
    assert table.topics == {"Algebra": ["q1 /5"], "Shapes": ["q2 /5"]}
    assert table.notes == (
        "Not items of this class: “Q9”.",
        "Topics without an item: “Proof”.",
        "Items without a topic: “Q3” and “Q4”.",
    )


def test_a_name_that_fits_two_items_is_not_guessed(samples):
    book = core.read_gradebook(samples / "teacher_markbook.xlsx")
    table = read_topics(b"Q1,Recall\nAlgebra Q2,Recall\ngeometry q2,Proof", book)
    assert table.topics == {"Recall": ["algebra q2"], "Proof": ["geometry q2"]}
    assert table.notes[0] == "Passed over, since several items have that name: “Q1”."


def test_question_1_1_is_not_question_11():
    book = core.read_gradebook(b"Name,Q1.1,Q11\nAda,1,2\nBen,4,3\n")
    assert read_topics(b"q 1.1,Limits\nq 11,Series", book).topics == {"Limits": ["q1.1"], "Series": ["q11"]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"item,topic\nEssay,Writing", "no topic to any item.*“Q1” and “Q2”"),
        (b"Q1\nQ2\nQ3", "no topic to any item"),
        (b"Name,Q1,Q2,Q3,Q4\nAda,1,2,3,4\nBen,4,3,2,2\nCy,5,5,1,0", "no topic to any item"),
        (b"item,Algebra\nQ1,1\nQ2,l\nQ3,0\nQ4,1", "“l” stands where “Q2” meets “Algebra”"),
        (b"Algebra,Shapes\n1,0\n1,1\n0,1", "no topic to any item"),
        (b"%PDF-1.4", "a PDF, not a table"),
        (b"a,b\n" * 600_000, "up to 2 MB"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_used_says_why(book, data, message):
    with pytest.raises(core.InputError, match=message):
        read_topics(data, book)
