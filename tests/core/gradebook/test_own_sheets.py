"""The general rules, on sheets as teachers type them."""

# The rows of a file cannot be wrapped.
# ruff: noqa: E501

import datetime

import pytest

from core.errors import InputError
from core.gradebook.choices import ChoiceNeededError
from core.gradebook.model import Blank
from core.gradebook.reading import read_gradebook

CLASS = (["Quiz", "Essay"], {"Ann Lee": [7, 15], "Bo Ray": [4.5, 11], "Cy Orr": [9, None]})
BODY = "Ann Lee,7,15\nBo Ray,4.5,11\nCy Orr,9,\n"
PLAIN = "Name,Quiz,Essay\n" + BODY

SAME_CLASS = {
    "title": "Year 9 marks\n\n" + PLAIN,
    "padded title": "Year 9 marks,,\n,,\n" + PLAIN,
    "details above": "Course:,Biology\nTeacher:,Ms Orr\nName,Year 9\n\n" + PLAIN,
    "a block of details as wide as the table": "Report,Grades,Autumn\nMade,today,admin\n,,\nOppilas,Quiz,Essay\n"
    + BODY,
    "a key below": PLAIN + ",,\nGrade boundaries,,\nA,8,\nB,6,\n",
    "other summaries": PLAIN + "Number of students,3,2\nQuestion average,6.83,13\nTop score,9,15\n",
    "a column of F and M": "Name,Kjønn,Quiz,Essay\nAnn Lee,F,7,15\nBo Ray,M,4.5,11\nCy Orr,F,9,\n",
    "separator line": "sep=,\n" + PLAIN,
    "code fence": f"```csv\n{PLAIN}```\n",
    "empty margin": "".join(f",{line},\n" for line in PLAIN.splitlines()),
    "empty column inside": "Name,,Quiz,Essay\nAnn Lee,,7,15\nBo Ray,,4.5,11\nCy Orr,,9,\n",
    "short last row": PLAIN.replace("9,\n", "9\n"),
    "trailing separators on rows only": "Name,Quiz,Essay\n" + BODY.replace("\n", ",\n"),
    "headings again": PLAIN.replace("Cy Orr", "Name,Quiz,Essay\nCy Orr"),
    "group dividers": PLAIN.replace("Ann Lee", "Group A,,\nAnn Lee").replace("Cy Orr", "Group B,,\nCy Orr"),
    "footnotes": PLAIN + "\nabs = absent,,\nMarked by Ms Orr,,\n",
    "summary rows": PLAIN + "Class average,6.83,13\nHighest,9,15\nLowest,4.5,11\nMedian,7,13\nStd dev,2,3\n",
    "max and min rows": PLAIN + "Mean,6.83,13\nMin,4.5,11\nMax,9,15\n",
    "french summary": PLAIN + "Moyenne de la classe,6.83,13\n",
    "unlabelled average": PLAIN + ",6.83,13\n",
    "freely labelled average": PLAIN + "Average for this lot,6.83,13\n",
    "no heading over names": ",Quiz,Essay\n" + BODY,
    "unknown heading over names": "Oppilas,Quiz,Essay\n" + BODY,
    "names last": "Quiz,Essay,Name\n7,15,Ann Lee\n4.5,11,Bo Ray\n9,,Cy Orr\n",
    "split names": "Surname,Forename,Quiz,Essay\nLee,Ann,7,15\nRay,Bo,4.5,11\nOrr,Cy,9,\n",
    "german split names": "Name;Vorname;Quiz;Essay\nLee;Ann;7;15\nRay;Bo;4,5;11\nOrr;Cy;9;\n",
    "quoted decimal comma": PLAIN.replace("4.5", '"4,50"'),
    "padded quotes": '"Name", "Quiz", "Essay"\n"Ann Lee", "7", "15"\n"Bo Ray", "4,5", "11"\n"Cy Orr", "9", ""\n',
    "other columns": "No.,Name,Age,Quiz,Essay,Total,%,Comment\n"
    "1,Ann Lee,14,7,15,22,73,Good\n2,Bo Ray,15,4.5,11,15.5,52,\n3,Cy Orr,14,9,,9,30,7\n",
    "named sum": "Name,Quiz,Essay,Autumn total\nAnn Lee,7,15,22\nBo Ray,4.5,11,15.5\nCy Orr,9,,9\n",
    "unknown id heading": "Ref,Name,Quiz,Essay\n204511,Ann Lee,7,15\n204871,Bo Ray,4.5,11\n209002,Cy Orr,9,\n",
    "students across": "Task,Ann Lee,Bo Ray,Cy Orr,Class average\nQuiz,7,4.5,9,6.83\nEssay,15,11,,13\nTotal,22,15.5,9,\n",
    "students across under Name": "Name,Ann Lee,Bo Ray,Cy Orr\nQuiz,7,4.5,9\nEssay,15,11,\n",
    "long": "Student,Assignment,Score\nAnn Lee,Quiz,7\nAnn Lee,Essay,15\nBo Ray,Quiz,4.5\nBo Ray,Essay,11\nCy Orr,Quiz,9\n",
    "long by shape": "Name,Was,Wieviel\nAnn Lee,Quiz,7\nBo Ray,Quiz,4.5\nCy Orr,Quiz,9\nAnn Lee,Essay,15\nBo Ray,Essay,11\n",
}


@pytest.mark.parametrize("habit", SAME_CLASS)
def test_habits_do_not_change_the_class(read, marks, habit):
    book = read(SAME_CLASS[habit])
    assert marks(book) == CLASS
    assert [item.max_points for item in book.items] == [None, None]
    assert book.cautions == ()


@pytest.mark.parametrize(
    "text",
    [
        "Name,Quiz /10,Essay/20\n" + BODY,
        "Name,Quiz (10),Essay [20]\n" + BODY,
        "Name,Quiz (out of 10),Essay (20 pts)\n" + BODY,
        "Name,Quiz,Essay\nOut of,10,20\n" + BODY,
        "Name,Quiz,Essay\nMax,/10,/20\n" + BODY,
        "Name,Quiz,Essay\nMax,10,20\n" + BODY,
        "Name,Quiz,Essay\n,10,20\n" + BODY,
        "Max marks,10,20\n" + PLAIN,
        PLAIN + "Points possible,10,20\n",
        "Name,Quiz,Essay\nAnn Lee,7/10,15 / 20\nBo Ray,4.5/10,11 / 20\nCy Orr,9/10,\n",
        "Name,Quiz,Out of,Essay,Out of\nAnn Lee,7,10,15,20\nBo Ray,4.5,10,11,20\nCy Orr,9,10,,20\n",
        "Task,Max,Ann Lee,Bo Ray,Cy Orr\nQuiz,10,7,4.5,9\nEssay,20,15,11,\n",
    ],
)
def test_stated_maxima(read, marks, text):
    book = read(text)
    assert marks(book) == CLASS
    assert [item.max_points for item in book.items] == [10, 20]


def test_brackets_that_are_no_maximum_stay_in_the_name(read):
    book = read("Name,Test (2024),Essay (2),Quiz 3/10,Lab (20%)\nAnn Lee,7,15,3,50\nBo Ray,4,11,2,70\n")
    assert [item.name for item in book.items] == ["Test (2024)", "Essay (2)", "Quiz 3/10", "Lab (20%)"]
    assert {item.max_points for item in book.items} == {None}


@pytest.mark.parametrize(
    "name", ["NA", "Null", "Max", "Min", "Mark", "Jo Mean", "Min Li", "<b>x</b>", "=SUM(A1)"]
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_awkward_names_are_students(read, name, place):
    rows = ["Ann,7,15", "Bo,4,11"]
    rows.insert(place, f"{name},5,16")
    book = read("\n".join(["Name,Quiz,Essay", *rows]))
    assert book.students[place] == name
    assert book.scores.shape == (3, 2)


def test_a_student_without_marks_stays(read):
    assert read(PLAIN + "Di Fox,,\n").students[-1] == "Di Fox"
    assert read("Name,ID,Quiz\nDi Fox,,\nAnn Lee,1,7\nBo Ray,2,4\n").students[0] == "Di Fox"


def test_the_best_student_without_an_id_is_not_a_row_of_maxima(read):
    book = read("Name,ID,Quiz,Essay\nDi Fox,,10,20\nAnn Lee,1,7,15\nBo Ray,2,4,11\nCy Orr,3,5,6\n")
    assert len(book.students) == 4


def test_titles_that_only_sound_like_totals_are_items(read):
    headings = ["Final Exam", "Lab: Total Internal Reflection", "Regression to the mean", "Final", "Score"]
    book = read(f"Name,{','.join(headings)}\nAnn Lee,7,15,3,9,1\nBo Ray,4,11,8,2,5\nCy Orr,5,6,7,1,3\n")
    assert [item.name for item in book.items] == headings


def test_unnamed_sums_and_subtotals_are_found(read):
    rows = [[n % 3, n % 4, n % 5, (n * 7) % 6] for n in range(1, 12)]
    lines = [f"{a},{b},{a + b},{c},{d},{c + d},{a + b + c + d}" for a, b, c, d in rows]
    book = read("\n".join(["a,b,part one,c,d,part two,both", *lines]))
    assert [item.name for item in book.items] == ["a", "b", "c", "d"]


def test_topics_over_two_rows(read):
    lower = read(",Algebra,,Shape,\nName,Q1,Q2,Q1,Q2\nAnn Lee,1,2,3,4\nBo Ray,2,2,1,0\n")
    upper = read("Name,Algebra,,Shape,\n,Q1,Q2,Q1,Q2\nAnn Lee,1,2,3,4\nBo Ray,2,2,1,0\n")
    for book in (lower, upper):
        assert [item.name for item in book.items] == ["Algebra Q1", "Algebra Q2", "Shape Q1", "Shape Q2"]
        assert [item.category for item in book.items] == ["Algebra", "Algebra", "Shape", "Shape"]


def test_repeated_headings_and_names_get_their_own_keys(read):
    book = read("Name,Quiz,Quiz\nAnn Lee,1,2\nAnn Lee,3,4\nBo Ray,5,6\n")
    assert book.scores.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert len(set(book.student_keys)) == 3
    assert len({item.key for item in book.items}) == 2


@pytest.mark.parametrize("corner", ["Name", "Oppilas", ""])
def test_numbered_questions_are_headings(read, corner):
    book = read(f"{corner},1,2,3\nAnn Lee,1,0,1\nBo Ray,0,0,1\n")
    assert [item.name for item in book.items] == ["1", "2", "3"]
    assert {item.kind for item in book.items} == {"binary"}


def test_a_table_without_headings_loses_no_student(read):
    book = read(BODY)
    assert (book.students, book.reading.heading_row) == (("Ann Lee", "Bo Ray", "Cy Orr"), 0)
    assert read("0,1,1\n1,1,0\n0,0,1\n").scores.shape == (3, 3)
    assert read("Ann Lee,A,B\nBo Ray,C,B+\nCy Orr,B,A\n").scores.shape == (3, 2)


def test_capitalised_subjects_are_not_taken_for_students(read):
    for side in (
        ["Ann", "Bo", "Cy"],
        ["Student 1", "Student 2", "Student 3"],
        ["ann lee", "bo ray", "cy orr"],
    ):
        rows = "".join(f"{name},{n},5,{9 - n}\n" for n, name in enumerate(side))
        assert read("Name,Map Skills,Art History,Creative Writing\n" + rows).students == tuple(side)


def test_why_each_blank_is_blank(read):
    words = ["", "-", "EX", "Absent", "N/A", "Needs Grading(7.00)", "Incomplete", "0", "sick"]
    book = read("Name,Quiz\n" + "".join(f"P{n},{word}\n" for n, word in enumerate([*words, "5"])))
    assert [Blank(reason).name for reason in book.blanks[:-1, 0]] == [
        *(
            "EMPTY",
            "EMPTY",
            "EXCUSED",
            "ABSENT",
            "NOT_ASSIGNED",
            "UNGRADED",
            "EMPTY",
            "NOT_BLANK",
            "UNREADABLE",
        )
    ]
    assert len(book.cautions) == 1
    assert "“sick”" in book.cautions[0]


@pytest.mark.parametrize("text", ["1_234", "inf", "1e999", "0x10", "7²", "1.2.3", "--5", "5-", "#DIV/0!"])
def test_what_only_looks_like_a_number_is_reported(read, text):
    book = read(f"Name,Quiz\nAnn Lee,{text}\nBo Ray,4\nCy Orr,5\n")
    assert book.blanks[0, 0] == Blank.UNREADABLE
    assert text in book.cautions[0]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,250.00", "7.5", "1,250"], [1250, 7.5, 1250]),
        (["1.250,00", "7,5", "1.250"], [1250, 7.5, 1250]),
        (["1,250", "0,375", "2"], [1.25, 0.375, 2]),
        (["1.250", "2.125", "2"], [1.25, 2.125, 2]),
        (["7,5", "7.5", "７.５"], [7.5, 7.5, 7.5]),
        (["−2", "+3", "1.5E+01"], [-2, 3, 15]),
        (["85 %", "72.5%", "100%"], [85, 72.5, 100]),
        (["A+", "b-", "F"], [4, 2.7, 0]),
        (["Pass", "FAIL", "Incomplete"], [1, 0, 0]),
        (["Often", "never", "Always"], [4, 1, 5]),
        (["Somewhat agree", "Neither agree nor disagree", "5 - Strongly agree"], [4, 3, 5]),
    ],
)
def test_spellings_of_marks(read, cells, values):
    book = read("Name,Quiz\n" + "".join(f'P{n},"{cell}"\n' for n, cell in enumerate(cells)))
    assert book.scores[:, 0].tolist() == values


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ('Name,Quiz\nAnn Lee,"1,250"\nBo Ray,4\n', [1250, 1.25]),
        ("Name;Quiz\nAnn Lee;1.250\nBo Ray;4\n", [1.25, 1250]),
        ("Name,Art,Quiz\nAnn Lee,B,7\nBo Ray,E,2\nCy Orr,F,1\n", [4, 3, 3, 7]),
        ("Name,I like it\nAnn Lee,Agree\nBo Ray,Somewhat agree\n", [6, 5]),
    ],
)
def test_an_ambiguous_value_is_asked_about_and_every_answer_settles_it(text, answers):
    with pytest.raises(ChoiceNeededError) as question:
        read_gradebook(text.encode())
    assert [read_gradebook(text.encode(), o.choices).scores[0, 0] for o in question.value.options] == answers


@pytest.mark.parametrize(
    "mangled", ["7-Oct", "07. Mai", "Oct-10", "10/7/2025", "45937", datetime.date(2025, 10, 7)]
)
def test_marks_that_excel_turned_into_dates_are_reported(xlsx, mangled):
    book = read_gradebook(xlsx(Marks=[["Name", "Quiz"], ["Ann Lee", mangled], ["Bo Ray", 4], ["Cy Orr", 6]]))
    assert book.blanks[:, 0].tolist() == [Blank.UNREADABLE, 0, 0]
    assert "Excel" in book.cautions[0]


def test_a_whole_column_of_mangled_marks_is_reported(read):
    book = read("Name,Quiz,Essay\nAnn Lee,7-Oct,4\nBo Ray,8-Oct,5\n")
    assert [item.name for item in book.items] == ["Essay"]
    assert "“Quiz”" in book.cautions[0]


def test_true_numbers_keep_their_point_beside_text_with_commas(xlsx):
    book = read_gradebook(xlsx(Noten=[["Name", "Test"], ["Ann Lee", 1.125], ["Bo Ray", "7,5"]]))
    assert book.scores[:, 0].tolist() == [1.125, 7.5]


@pytest.mark.parametrize(
    "dates",
    ["13/10/2025,3/11/2025", "10/13/25,11/3/25", "2025-10-13,2025-11-03", "13. Okt 2025,3rd November 2025"],
)
def test_item_dates(read, dates):
    assert [item.date for item in read(f"Name,Quiz,Essay\nDate,{dates}\n{BODY}").items] == [
        "2025-10-13",
        "2025-11-03",
    ]


def test_dates_that_could_go_either_way_are_not_guessed(read):
    text = f"Name,Quiz,Essay\nDate,01/02/2025,03/02/2025\n{BODY}"
    assert read(text).items[0].date is None
    assert "day first" in read(text).cautions[0]
    assert read(text, day_first=True).items[0].date == "2025-02-01"


def test_the_sheet_with_the_class_is_found_behind_other_tables(xlsx):
    boundaries = [["Band", "From", "To"], ["A", 80, 100], ["B", 60, 79]]
    marks = [["Name", "Quiz", "Essay"], ["Ann Lee", 7, 15], ["Bo Ray", 4, 11]]
    book = read_gradebook(xlsx(Empty=[], Notes=[["Key"], ["abs = absent"]], Bands=boundaries, Marks=marks))
    assert (book.reading.sheet, book.reading.sheets) == ("Marks", ("Empty", "Notes", "Bands", "Marks"))


def test_a_stray_separator_is_named_rather_than_shifting_marks(read):
    with pytest.raises(InputError, match="Row 3 has 4 cells"):
        read(PLAIN.replace("4.5", "4,5"))
    with pytest.raises(InputError, match="Row 4 has 4 cells"):
        read(PLAIN.replace("Cy Orr", "Orr, Cy"))


@pytest.mark.parametrize(
    ("name", "items", "attributes"),
    [
        (
            "holzinger_swineford",
            [f"x{n}" for n in range(1, 10)],
            {"sex", "ageyr", "agemo", "school", "grade"},
        ),
        ("bfi", [f"{trait}{n}" for trait in "ACENO" for n in range(1, 6)], {"gender", "education", "age"}),
        ("lsat6", ["Q1", "Q2", "Q3", "Q4", "Q5"], set()),
        ("carcinoma", list("ABCDEFG"), set()),
        ("user_knowledge", ["STG", "SCG", "STR", "LPR", "PEG"], {"UNS", "split"}),
    ],
)
def test_public_data_sets(reference, name, items, attributes):
    path = reference / "data" / f"{name}.csv"
    book = read_gradebook(path)
    assert ([item.name for item in book.items], set(book.attributes)) == (items, attributes)
    assert len(book.students) == len(path.read_text().splitlines()) - 1


def test_a_row_total_under_any_name_is_no_item(reference):
    book = read_gradebook(reference / "data" / "math_exam.csv")
    assert (book.scores.shape, book.items[-1].name) == ((729, 13), "lagrange")


def test_titles_that_are_also_facts_about_students(read):
    subjects = read("Name,Maths,Religion,Health\nAnn Lee,2,1,3\nBo Ray,4,2,2\n")
    assert [item.name for item in subjects.items] == ["Maths", "Religion", "Health"]
    marked = read("Name,Age,Group,Notes\nOut of,,20,10\nAnn Lee,14,15,7\nBo Ray,15,11,4\n")
    assert ([item.name for item in marked.items], list(marked.attributes)) == (["Group", "Notes"], ["Age"])


def test_free_text_in_a_survey_is_not_taken_for_names(read):
    book = read("Timestamp,Best part,I like it\n1/13/2025 9:00,labs,Agree\n1/13/2025 9:01,the trip,Neutral\n")
    assert book.students == ("1", "2")


def test_one_question_number_in_two_quizzes_is_two_items(read, marks):
    book = read("Student,Quiz,Question,Score\nAnn,A,1,1\nAnn,B,1,0\nBo,A,1,0\nBo,B,1,1\n")
    assert marks(book) == (["A 1", "B 1"], {"Ann": [1, 0], "Bo": [0, 1]})


@pytest.mark.parametrize("name", ["Zoë", "José Ñ", "Łukasz", "Зоя", "李雷", "Ann ✅", "O’Neil"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_a_single_foreign_letter_survives(name, encoding):
    assert read_gradebook(f"Name,Q\n{name},1\nBo,2\n".encode(encoding)).students[0] == name


@pytest.mark.parametrize("corner", ["", "Student"])
@pytest.mark.parametrize(
    "tasks", [("Fractions", "Decimals"), ("Still life", "Clay model"), ("Rivers", "Maps")]
)
def test_students_across_the_top_without_a_telling_corner(read, corner, tasks):
    names = ("Ann Lee", "Bo Ray", "Cy Orr", "Di Fox", "Ed Poe", "Flo Day")
    book = read(f"{corner},{','.join(names)}\n{tasks[0]},4,5,6,1,2,3\n{tasks[1]},3,3,1,2,5,5\n")
    assert (book.students, tuple(item.name for item in book.items)) == (names, tasks)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN + "Name,Lab,Exam\n" + BODY, "second table with other headings starts in row 5"),
        ("Name,Quiz,,Name,Quiz\nAnn Lee,1,,Cy Orr,3\nBo Ray,2,,Di Fox,4\n", "Columns A and D list different"),
    ],
)
def test_two_tables_on_one_sheet_are_not_read_as_one(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_coded_answers_among_the_facts_of_a_record_are_not_marks():
    lines = ["School,Sex,Age,Siblings,Religion,Nationality,Commute,Quiz A,Dating,Absences,P1,P2"]
    lines += [
        f"{'NS'[n % 2]},{'MF'[n % 3 == 0]},{15 + n % 3},{n % 4},{['None', 'Other'][n % 2]},"
        f"{['Irish', 'Welsh'][n % 2]},{n % 5},{n * 3 % 11},{['yes', 'no'][n % 2]},{n % 7},{n * 7 % 20},{n * 9 % 20}"
        for n in range(30)
    ]
    book = read_gradebook("\n".join(lines).encode())
    assert [item.name for item in book.items] == ["Quiz A", "P1", "P2"]
    assert {"Siblings", "Commute", "Dating"} <= set(book.attributes)
